//! Finds a module's list of ports, in either style of header.

use fud3_sim_verilog_syntax::ast::{self, Direction, ExprKind, Ident, TypeKind};
use fud3_source::Diagnostic;
use rustc_hash::FxHashSet;

use super::{Collector, Declaration, InterfacePort, Port, PortTarget};
use crate::error::Rule;

pub(super) fn ansi_port<'a>(collector: &mut Collector<'a>, port: &'a ast::AnsiPort) {
    let (interface, modport, names) = match port {
        ast::AnsiPort::Interface { interface, modport, names } => (*interface, *modport, names),
        ast::AnsiPort::Data(decl) => match decl.ty.kind {
            TypeKind::Named(None, name) if collector.is_interface(name) => (Some(name), None, &decl.names),
            _ => {
                collector.ports(decl, true);
                return decl.names.iter().for_each(|it| collector.table.add_named_port(it.name, decl.direction));
            }
        },
    };
    for declarator in names {
        let port = InterfacePort { interface, modport, declarator, number: collector.table.ports.len() };
        collector.declare(declarator.name, Declaration::InterfacePort(port));
        collector.table.add_named_port(declarator.name, Direction::Ref);
    }
}

/// Adds the ports of an older header, once the items have declared them.
pub(super) fn listed_ports<'a>(collector: &mut Collector<'a>, ports: &'a [ast::ListedPort]) {
    let mut listed = FxHashSet::default();
    for port in ports {
        let mut slots = Vec::new();
        let found = port.expr.as_ref().map(|expr| port_variables(collector, expr, &mut slots));
        let (target, direction) = match (&port.expr, found) {
            (Some(ast::Expr { kind: ExprKind::Name(_), .. }), Some(Ok(direction))) => {
                (PortTarget::Slot(slots[0]), direction)
            }
            (Some(expr), Some(Ok(direction))) => (PortTarget::Expr(expr), direction),
            (_, failed) => {
                collector.table.mistakes.extend(failed.and_then(Result::err).map(|mistake| *mistake));
                (PortTarget::Nothing, Direction::Input)
            }
        };
        listed.extend(slots);
        collector.table.add_port(Port { name: port.name.map(|name| name.name), span: port.span, target, direction });
    }
    refuse_unlisted(collector, |slot, _| listed.contains(&slot));
}

/// Refuses each declaration of a port that the header does not have.
pub(super) fn refuse_unlisted(collector: &mut Collector, is_listed: impl Fn(usize, Direction) -> bool) {
    for (slot, entry) in collector.table.entries.iter().enumerate() {
        if let Declaration::Variable(variable) = entry.declaration
            && let Some(direction) = variable.direction
            && !is_listed(slot, direction)
        {
            let name = &collector.names[variable.declarator.name.name];
            collector.table.mistakes.push(Rule::Port.at(entry.span, format!("`{name}` is not in the list of ports")));
        }
    }
}

/// Notes the slots of the variables in a port's expression, and gives the direction of the first.
fn port_variables(
    collector: &mut Collector,
    expr: &ast::Expr,
    slots: &mut Vec<usize>,
) -> Result<Direction, Box<Diagnostic>> {
    let name = match &expr.kind {
        ExprKind::Name(name) => Ident { name: *name, span: expr.span },
        ExprKind::Index(base, _) => return port_variables(collector, base, slots),
        ExprKind::Slice(slice) => return port_variables(collector, &slice.base, slots),
        ExprKind::Concat(parts) if !parts.is_empty() => {
            let directions: Result<Vec<_>, _> = parts.iter().map(|it| port_variables(collector, it, slots)).collect();
            return Ok(directions?[0]);
        }
        _ => {
            return Err(Rule::Port.at(expr.span, "a port is a name, a part of one, or a concatenation of them").into());
        }
    };
    if let Some(&slot) = collector.table.slots.get(&name.name)
        && let Declaration::Variable(variable) = collector.table.entries[slot].declaration
    {
        slots.push(slot);
        if let Some(direction) = variable.direction {
            return Ok(direction);
        }
        if let TypeKind::Named(None, interface) = variable.ty.kind
            && collector.is_interface(interface)
        {
            let number = collector.table.ports.len();
            let port =
                InterfacePort { interface: Some(interface), modport: None, declarator: variable.declarator, number };
            collector.table.entries[slot].declaration = Declaration::InterfacePort(port);
            return Ok(Direction::Ref);
        }
    }
    let text = &collector.names[name.name];
    Err(Rule::Port.at(name.span, format!("port `{text}` is not declared as `input`, `output` or `inout`")).into())
}
