//! Gives each declared name its meaning.

pub(super) mod data_type;
mod enumeration;
mod nettype;
mod parameter;
pub(super) mod variable;

use fud3_sim_verilog_syntax::ast::{ForwardKind, Ident};

use super::draft::{Entity, Scope, ScopeKind};
use super::hierarchy::{generate, instance, interface};
use super::lookup::{self, Found};
use super::{Compilation, Context, checker, clocking, expr, stmt, subroutine};
use crate::error::{Result, Rule, declared_twice};
use crate::scope::{Declaration, Verification};
use crate::typed::{Parameter, VariableId};

/// What a slot stands for, worked out now if this is the first time of asking.
pub(super) fn resolve<'a>(compilation: &'a Compilation<'a>, found: Found<'a>) -> Result<Entity<'a>> {
    let work_out = || declare(Context::new(compilation, found.scope), found.slot);
    found.scope.slots[found.slot].get_or_init(work_out).unwrap_or_else(|| {
        let name = found.entry().name.map_or("this generate block", |name| &compilation.names[name]);
        Rule::Circular.fail(found.entry().span, format!("`{name}` is defined in terms of itself"))
    })
}

/// The variable in a slot of the current scope.
pub(super) fn variable_in(cx: Context, slot: usize) -> Result<VariableId> {
    match resolve(cx.compilation, Found { scope: cx.scope, slot })? {
        Entity::Variable(variable) => Ok(variable),
        _ => Rule::Kind.fail(cx.scope.table.entries[slot].span, "this is not a variable"),
    }
}

fn declare(cx: Context<'_>, slot: usize) -> Result<Entity<'_>> {
    let entry = cx.scope.table.entries[slot];
    let name = || Ident { name: entry.name.expect("only a generate construct has no name"), span: entry.span };
    let local = |scope| Entity::Scope(scope, None);
    match entry.declaration {
        Declaration::Variable(syntax) => variable::declared(cx, &syntax).map(Entity::Variable),
        Declaration::Implicit => variable::implicit(cx, name()),
        Declaration::Result(ty) => variable::result(cx, name(), ty).map(Entity::Variable),
        Declaration::Signal(signal) => Ok(Entity::Variable(variable::signal(cx, signal, entry.span))),
        Declaration::Parameter(decl, declarator) => parameter::declared(cx, slot, decl, declarator),
        Declaration::Fixed(setting) => parameter::fixed(cx, slot, name(), setting),
        Declaration::Typedef(ty, declarator) => data_type::defined(cx, ty, declarator).map(Entity::Type),
        Declaration::Nettype(it) => data_type::defined(cx, &it.ty, &it.declarator).map(Entity::Type),
        Declaration::EnumMember(syntax) => enumeration::member(cx, slot, syntax),
        Declaration::Genvar | Declaration::Counter => Ok(Entity::Genvar),
        Declaration::Subroutine(syntax) => subroutine::open(cx, syntax, slot).map(local),
        Declaration::Block(block) => stmt::block::open(cx, block, entry.span).map(local),
        Declaration::Verification(it) => clocking::declared(cx, it),
        Declaration::Instance(all, one) if let Some(it) = checker::find(cx, all.module) => {
            checker::open(cx, it, all, one)
        }
        Declaration::Instance(instances, syntax) => instance::declared(cx, instances, syntax),
        Declaration::Nested(module) => instance::nested(cx, module),
        Declaration::External(external) => instance::external(cx, external),
        Declaration::Generate(item, number) => generate::construct(cx, item, slot, number),
        Declaration::Level(level) => generate::level(cx, level).map(local),
        Declaration::InterfacePort(port) => interface::port(cx, port),
        Declaration::Modport(modport) => {
            let table = cx.compilation.table(modport, |collector| collector.modport(modport));
            let scope = Scope { id: cx.scope.id, name: entry.name, ..cx.scope.inner(ScopeKind::Modport, table) };
            scope.add(cx.compilation, None, entry.span).map(local)
        }
        // A use of one of these goes straight to what it stands for.
        Declaration::Import(_)
        | Declaration::Class(_)
        | Declaration::Let(_)
        | Declaration::ModportPort(_)
        | Declaration::Gate => Ok(Entity::Absent),
    }
}

/// Checks the declarations of the current scope, whether or not anything uses them. Variables are left to what holds
/// them.
pub(super) fn check_all(cx: Context) {
    let scope = cx.scope;
    // Most of a package's constants and types go unused.
    let optional = cx.with(|flags| flags.is_optional |= scope.body.definition.is_package());
    for (slot, entry) in scope.table.entries.iter().enumerate() {
        let found = Found { scope, slot };
        match entry.declaration {
            Declaration::Parameter(..) | Declaration::Fixed(_) | Declaration::Counter => {
                if let Some(Entity::Constant(value)) = optional.recover(resolve(cx.compilation, found)) {
                    let name = entry.name.map_or("", |name| cx.name(name)).to_owned();
                    scope.edit(|scope| scope.parameters.push(Parameter { name, value: (*value).clone() }));
                }
            }
            Declaration::Typedef(..) | Declaration::Nettype(_) => _ = optional.recover(resolve(cx.compilation, found)),
            Declaration::InterfacePort(_) => _ = cx.recover(resolve(cx.compilation, found)),
            Declaration::Verification(Verification::Clocking(_)) => _ = cx.recover(clocking::check(cx, found)),
            Declaration::Modport(_) => _ = cx.recover(check_modport(cx, found)),
            Declaration::Import(_) => _ = optional.recover(check_import(cx, found)),
            _ => {}
        }
    }
    for import in &scope.table.wildcards {
        optional.recover(lookup::package(cx.compilation, import.package));
    }
    for export in scope.table.exports.iter().copied().flatten() {
        optional.recover(export.name.map_or(Ok(()), |name| check_export(cx, export.package, name)));
    }
    for &(kind, name) in &scope.table.forward_typedefs {
        optional.recover(check_forward_typedef(cx, kind, name));
    }
}

fn check_modport<'a>(cx: Context<'a>, found: Found<'a>) -> Result<()> {
    let Entity::Scope(scope, _) = resolve(cx.compilation, found)? else { return Ok(()) };
    let ports = scope.table.entries.iter().filter_map(|entry| match entry.declaration {
        Declaration::ModportPort(port) => Some(expr::name::modport_port(cx, port)),
        _ => None,
    });
    let ports = cx.all(ports);
    let Declaration::Modport(modport) = found.entry().declaration else { return ports.map(drop) };
    let imports = modport.ports.iter().filter(|port| port.direction.is_none()).map(|port| {
        lookup::find(cx, port.name, lookup::Seeking::Anything)?
            .map_or_else(|| lookup::undeclared(cx, port.name, Rule::Undeclared), Ok)
    });
    cx.both(ports, cx.all(imports)).map(drop)
}

/// A name may be imported again, but only for the same thing.
fn check_import<'a>(cx: Context<'a>, found: Found<'a>) -> Result<()> {
    let imported = |found: Found<'a>| match found.entry().declaration {
        Declaration::Import(import) if let Some(name) = import.name => {
            lookup::find_in_package(cx.compilation, import.package, name)
        }
        _ => Ok(found),
    };
    let Some(name) = found.entry().name else { return Ok(()) };
    let first = Found::in_scope(cx.scope, name).unwrap_or(found);
    if imported(found)? != imported(first)? {
        return Err(declared_twice(cx.name(name), found.entry().span, first.entry().span).into());
    }
    Ok(())
}

/// A package may export only what it imports (IEEE 1800-2017 26.6).
fn check_export(cx: Context, package: Ident, name: Ident) -> Result<()> {
    let exported = lookup::find_in_package(cx.compilation, package, name)?;
    let is_imported = match Found::in_scope(cx.scope, name.name).map(|own| own.entry().declaration) {
        Some(Declaration::Import(import)) => lookup::find_in_package(cx.compilation, import.package, name)? == exported,
        Some(_) => false,
        None => cx.scope.table.wildcards.iter().any(|import| import.package.name == package.name),
    };
    if !is_imported {
        let message = format!(
            "`{}::{}` is not imported here, so it cannot be exported",
            cx.name(package.name),
            cx.name(name.name)
        );
        return Rule::Declaration.fail(name.span, message);
    }
    Ok(())
}

fn check_forward_typedef(cx: Context, kind: Option<ForwardKind>, name: Ident) -> Result<()> {
    let text = cx.name(name.name);
    let found = lookup::find(cx, name, lookup::Seeking::Anything)?;
    if found.is_some_and(|found| matches!(found.entry().declaration, Declaration::Class(_)))
        && matches!(kind, None | Some(ForwardKind::Class))
    {
        return Ok(());
    }
    let Some(Entity::Type(ty)) = found.map(|found| resolve(cx.compilation, found)).transpose()? else {
        return Rule::Declaration.fail(name.span, format!("the type `{text}` is never defined"));
    };
    let promised = match kind {
        Some(ForwardKind::Enum) if ty.enumeration().is_none() => "an enum",
        Some(ForwardKind::Class) if ty.class().is_none() => "a class",
        Some(ForwardKind::Struct) if ty.record().is_none_or(|record| record.is_union) => "a struct",
        Some(ForwardKind::Union) if ty.record().is_none_or(|record| !record.is_union) => "a union",
        _ => return Ok(()),
    };
    Rule::Declaration.fail(name.span, format!("`{text}` is declared as {promised} here, and defined as something else"))
}
