//! Variables and nets.

use std::rc::Rc;

use fud3_sim_ir::{self as ir, SignalKind};
use fud3_sim_verilog_syntax::Lint;
use fud3_sim_verilog_syntax::ast::{self, Direction, Ident, Lifetime, NetKind, TypeKind};
use fud3_source::Span;

use super::data_type;
use crate::check::Context;
use crate::check::draft::{Definition, Entity};
use crate::check::expr::{self, target};
use crate::check::lookup::{self, Seeking};
use crate::error::{Result, Rule};
use crate::foreign;
use crate::scope::VariableSyntax;
use crate::typed::{Expr, ExprKind, Net, Range, Reference, RouteId, Type, Variable, VariableId, VariableKind};

/// A variable of the scope that is being checked.
pub fn add(cx: Context, name: &str, span: Span, ty: Type, kind: VariableKind) -> VariableId {
    cx.home.body.add_variable(plain(cx, name, span, ty, kind))
}

fn plain(cx: Context, name: &str, span: Span, ty: Type, kind: VariableKind) -> Variable {
    let name = name.to_owned();
    Variable {
        name,
        span,
        scope: cx.home.id,
        ty,
        kind,
        direction: None,
        is_const: false,
        is_integer: false,
        initial: None,
    }
}

pub fn net(kind: NetKind) -> VariableKind {
    VariableKind::Net(Net { kind, delays: Vec::new(), is_implicit: false, resolver: None })
}

pub fn read(cx: Context, route: Option<RouteId>, id: VariableId, span: Span) -> Expr {
    let variable = Reference { route, id };
    Expr::new(cx.variable(variable).ty.clone(), ExprKind::Variable(variable), span)
}

pub(super) fn declared<'a>(cx: Context<'a>, syntax: &VariableSyntax<'a>) -> Result<VariableId> {
    let Ident { name, span } = syntax.declarator.name;
    let name = cx.name(name);
    let ty = type_of(cx, syntax)?;
    // An event is a handle, so a task that is given one waits for the original.
    let is_reference = syntax.direction.is_some_and(|direction| direction == Direction::Ref || ty == Type::Event);
    let is_automatic = syntax.lifetime.map_or(cx.scope.automatic, |lifetime| lifetime == Lifetime::Automatic);
    let kind = match syntax.net {
        _ if cx.scope.class().is_some() && syntax.lifetime.is_none() => VariableKind::Property,
        _ if cx.scope.is_procedural() && (is_automatic || is_reference) => VariableKind::Automatic,
        _ if cx.scope.is_procedural() => VariableKind::Static,
        _ if syntax.lifetime == Some(Lifetime::Automatic) => {
            return Rule::Lifetime.fail(span, format!("`{name}` cannot be automatic outside a block or a subroutine"));
        }
        _ if let Some(net) = super::nettype::net(cx, syntax.ty, &ty)? => VariableKind::Net(net),
        Some(_) if !is_port_only(syntax) && !fits_net(&ty) => {
            return Rule::Type.fail(span, format!("a net cannot be a {ty}"));
        }
        Some(_)
            if let (Some(Direction::Inout), Some(value)) = (syntax.direction, &syntax.declarator.init)
                && syntax.port_type.is_none() =>
        {
            return Rule::Port.fail(value.span, format!("`{name}` is an `inout` port, so it cannot have a default"));
        }
        Some(kind) => net(kind),
        None if syntax.direction == Some(Direction::Inout) => {
            return Rule::Port.fail(span, format!("`{name}` is an `inout` port, so it must be a net"));
        }
        None => VariableKind::Static,
    };
    let is_integer = matches!(
        syntax.ty.kind,
        TypeKind::Byte | TypeKind::ShortInt | TypeKind::Int | TypeKind::LongInt | TypeKind::Integer
    );
    let variable = Variable {
        direction: syntax.direction,
        is_const: syntax.constant,
        is_integer,
        ..plain(cx, name, span, ty, kind)
    };
    Ok(cx.home.body.add_variable(variable))
}

/// An input is a net by default, whatever its type.
fn is_port_only(syntax: &VariableSyntax) -> bool {
    syntax.direction == Some(Direction::Input) && syntax.port_type.is_none()
}

fn fits_net(ty: &Type) -> bool {
    match ty {
        Type::Packed(_) | Type::Real => true,
        Type::Array(element, _) => fits_net(element),
        Type::Record(record) => record.fields.iter().all(|field| fits_net(&field.ty)),
        _ => false,
    }
}

fn type_of<'a>(cx: Context<'a>, syntax: &VariableSyntax<'a>) -> Result<Type> {
    let is_vector = matches!(syntax.ty.kind, TypeKind::Implicit | TypeKind::Logic | TypeKind::Bit);
    let ranged_port = syntax.port_type.filter(|port| !port.packed.is_empty());
    // Older designs often give a port's range only once.
    let written = match ranged_port {
        Some(port) if is_vector && syntax.ty.packed.is_empty() => port,
        _ => syntax.ty,
    };
    let ty = data_type::declared(cx, written, syntax.declarator)?;
    if ty == Type::Void {
        return Rule::Type.fail(written.span, "a variable cannot be `void`");
    }
    if let Some(port) = ranged_port {
        let name = cx.name(syntax.declarator.name.name);
        let message = if !is_vector && syntax.ty.packed.is_empty() {
            Some(format!("`{name}` is declared with a range, and then with a type that takes none"))
        } else {
            let differ = data_type::data_type(cx, port)?.width() != data_type::data_type(cx, written)?.width();
            differ.then(|| format!("`{name}` is declared with two different widths"))
        };
        if let Some(message) = message {
            return Err(Rule::Port.at(written.span, message).label(port.span, "the port's range").into());
        }
    }
    if let Some(port) = ranged_port
        && ranges(cx, port)? != ranges(cx, written)?
    {
        let message =
            format!("`{}` is declared with another range than its port", cx.name(syntax.declarator.name.name));
        cx.lint(Lint::NonStd.error(syntax.declarator.name.span, message));
    }
    let signed = syntax.port_type.is_some_and(|port| port.signed == Some(true) || syntax.ty.signed == Some(true));
    Ok(if signed { ty.with_sign(true) } else { ty })
}

fn ranges<'a>(cx: Context<'a>, ty: &'a ast::DataType) -> Result<Vec<Range>> {
    ty.packed.iter().map(|dimension| data_type::fixed_range(cx, dimension)).collect()
}

pub(super) fn implicit(cx: Context<'_>, name: Ident) -> Result<Entity<'_>> {
    if lookup::find(cx, name, Seeking::Anything)?.is_some_and(|found| !std::ptr::eq(found.scope, cx.scope)) {
        return Ok(Entity::Absent);
    }
    let text = cx.name(name.name);
    lookup::imports_are_sound(cx)?;
    let Some(kind) = cx.scope.body.definition.module().and_then(|module| module.default_net) else {
        return lookup::undeclared(cx, name, Rule::Undeclared);
    };
    let known = cx.scope.outward().flat_map(|scope| lookup::names_in(cx.compilation, scope));
    let warning = Lint::Implicit.at(name.span, format!("`{text}` is not declared, so it is a net of one bit"));
    // Each suggestion looks at every name, and a netlist may have thousands of implicit nets.
    cx.lint(if cx.scope.table.entries.len() < 1000 { warning.suggest(text, known) } else { warning });
    let net = VariableKind::Net(Net { kind, delays: Vec::new(), is_implicit: true, resolver: None });
    Ok(Entity::Variable(add(cx, text, name.span, Type::BIT, net)))
}

pub(super) fn result<'a>(cx: Context<'a>, name: Ident, ty: &'a ast::DataType) -> Result<VariableId> {
    let ty = data_type::data_type(cx.inside(cx.scope.outer.unwrap_or(cx.scope)), ty)?;
    let kind = if cx.scope.automatic { VariableKind::Automatic } else { VariableKind::Static };
    Ok(add(cx, cx.name(name.name), name.span, ty, kind))
}

/// A signal of the black box that is being checked. An output is a net that a stand-in drives, so that whatever it is
/// connected to knows of the driver.
pub(super) fn signal(cx: Context, signal: &ir::Signal, span: Span) -> VariableId {
    let direction = match signal.kind {
        _ if cx.scope.parent().is_some() => None,
        SignalKind::Input => Some(Direction::Input),
        SignalKind::Output => Some(Direction::Output),
        _ => None,
    };
    let kind = if direction.is_some() { net(NetKind::Wire) } else { VariableKind::Static };
    let variable = Variable { direction, ..plain(cx, &signal.name, span, signal_type(cx, signal), kind) };
    let id = cx.home.body.add_variable(variable);
    if direction != Some(Direction::Output) {
        cx.home.body.note_foreign(|black_box| black_box.variables.push((id, signal.var)));
    }
    id
}

/// A variable that stands for a signal of the black box that is being checked, under a name that no source can spell.
pub fn stand_in(cx: Context, owner: &str, signal: &ir::Signal, kind: VariableKind, span: Span) -> Expr {
    let id = add(cx, &format!("{owner} {}", signal.name), span, signal_type(cx, signal), kind);
    cx.home.body.note_foreign(|black_box| black_box.variables.push((id, signal.var)));
    cx.home.edit(|scope| scope.variables.push(id));
    read(cx, None, id, span)
}

fn signal_type(cx: Context, signal: &ir::Signal) -> Type {
    let Definition::Foreign(foreign) = cx.home.body.definition else { unreachable!("only a black box has signals") };
    foreign::type_of(signal, &foreign.lowered.module.design).expect("the outline has no signal without a type")
}

/// Checks the value in a variable's declaration, and gives it to the variable.
pub fn initialize<'a>(cx: Context<'a>, id: VariableId, syntax: &'a ast::Expr) -> Result<()> {
    let variable = Reference { route: None, id };
    let ty = cx.variable(variable).ty.clone();
    let value = expr::assigned(cx, syntax, &ty)?;

    // A function that only constants call starts afresh each time, so there this is left for lowering to find.
    if !cx.variable(variable).is_automatic() && cx.scope.subroutine().is_none() {
        target::refuse_automatic(cx, &value, "the first value of a static variable")?;
    }
    cx.home.body.typed.borrow_mut().variables[id.index()].initial = Some(Rc::new(value));
    Ok(())
}
