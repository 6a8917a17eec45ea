//! The values of the parameters of a class or of a virtual interface, which decide what type it is.

use fud3_sim_verilog_syntax::ast;

use crate::check::Context;
use crate::check::declare::resolve;
use crate::check::draft::{Entity, Override, Scope, ScopeKind};
use crate::check::hierarchy::instance::parameter_names;
use crate::check::lookup::Found;
use crate::error::{Result, Rule};
use crate::limits;
use crate::typed::{Type, Value};

pub(super) type Key = Vec<(Type, Option<Value>)>;

/// What each entry of the header of a class stands for.
pub(super) fn of_class<'a>(
    cx: Context<'a>,
    outer: &'a Scope<'a>,
    syntax: &'a ast::Class,
    args: &'a [ast::Arg],
) -> Result<Vec<Entity<'a>>> {
    if syntax.params.is_empty() && args.is_empty() {
        return Ok(Vec::new());
    }
    let compilation = cx.compilation;
    // One parameter may depend on another, so they are worked out in a scope that has nothing else.
    let table = compilation.table(&syntax.params, |collector| collector.class_header(syntax));
    let header = compilation.arenas.scopes.alloc(Scope { id: outer.id, ..outer.inner(ScopeKind::Block, table) });
    if compilation.arenas.scopes.len() >= limits::SCOPES {
        return compilation.stop(Rule::Limit.at(syntax.name.span, "this class is given parameters too many times"));
    }
    give(cx, header, cx.name(syntax.name.name), args)?;
    (0..table.entries.len()).map(|slot| resolve(compilation, Found { scope: header, slot })).collect()
}

/// Overrides the parameters of a scope with arguments that stand in the current one.
pub(super) fn give<'a>(cx: Context<'a>, scope: &'a Scope<'a>, owner: &str, args: &'a [ast::Arg]) -> Result<()> {
    let table = scope.table;
    for (position, arg) in args.iter().enumerate() {
        let slot = match arg.name {
            Some(name) => table.parameter(name.name).ok_or_else(|| {
                let text = cx.name(name.name);
                Rule::Parameter
                    .at(name.span, format!("`{owner}` has no parameter `{text}`"))
                    .suggest(text, parameter_names(cx, table))
            })?,
            None if let Some(&slot) = table.parameters.get(position) => slot,
            None => {
                return Rule::Parameter
                    .fail(arg.span, format!("`{owner}` has only {} parameters", table.parameters.len()));
            }
        };
        if let Some(value) = &arg.value
            && scope.overrides.borrow_mut().insert(slot, Override::Syntax(value, cx.scope)).is_some()
        {
            return Rule::Parameter.fail(arg.span, "this parameter is given twice");
        }
    }
    Ok(())
}

pub(super) fn key(values: &[Entity]) -> Key {
    let part = |value: &Entity| match value {
        Entity::Type(ty) => Some((ty.clone(), None)),
        Entity::Constant(value) => Some((value.ty.clone(), Some(value.as_constant()?.value.clone()))),
        _ => None,
    };
    values.iter().filter_map(part).collect()
}

/// A name with the values of its parameters.
pub(super) fn spelled(name: &str, values: &[Entity]) -> String {
    if values.is_empty() {
        return name.to_owned();
    }
    let spell = |(ty, value): (Type, Option<Value>)| match value {
        None => ty.class().map_or_else(|| ty.spelling(), |class| class.name.clone()),
        Some(Value::Bits(bits)) => bits.ones().to_decimal(ty.is_signed()),
        Some(Value::Real(real)) => real.to_string(),
        Some(Value::Text(text)) => format!("{:?}", String::from_utf8_lossy(&text)),
        Some(_) => "…".to_owned(),
    };
    let values = key(values).into_iter().map(spell).collect::<Vec<_>>().join(",");
    format!("{name}#({})", if values.len() > limits::CLASS_NAME { "…" } else { &values })
}
