//! Finds a module's list of ports, in either style of header.

use fud3_sim_verilog_syntax::Symbol;
use fud3_sim_verilog_syntax::ast::{self, Direction, ExprKind, Ident, TypeKind};

use super::Collector;
use crate::error::{Result, error};
use crate::scope::{Declaration, Port, PortTarget};

impl<'a> Collector<'a, '_> {
    pub(super) fn ansi_port(&mut self, port: &'a ast::AnsiPort) -> Result<()> {
        match port {
            ast::AnsiPort::Data(decl) => {
                if let TypeKind::Named(None, name) = decl.ty.kind
                    && self.survey.modules.get(&name.name).is_some_and(|it| it.kind == ast::ModuleKind::Interface)
                    && !self.table.slots.contains_key(&name.name)
                {
                    return self.interface_ports(Some(name), None, &decl.names);
                }
                self.ports(decl)?;
                decl.names.iter().for_each(|it| self.add_named_port(it.name.name, decl.direction));
                Ok(())
            }
            ast::AnsiPort::Interface { interface, modport, names } => self.interface_ports(*interface, *modport, names),
        }
    }

    fn interface_ports(
        &mut self,
        interface: Option<Ident>,
        modport: Option<Ident>,
        names: &'a [ast::Declarator],
    ) -> Result<()> {
        for declarator in names {
            let port = self.table.ports.len();
            self.declare(declarator.name, Declaration::InterfacePort { interface, modport, declarator, port })?;
            self.add_named_port(declarator.name.name, Direction::Ref);
        }
        Ok(())
    }

    pub(super) fn add_named_port(&mut self, name: Symbol, direction: Direction) {
        self.add_port(Some(name), PortTarget::Slot(self.table.slots[&name]), direction);
    }

    fn add_port(&mut self, name: Option<Symbol>, target: PortTarget<'a>, direction: Direction) {
        let number = self.table.ports.len();
        if let PortTarget::Slot(slot) = target
            && let Declaration::Variable(variable) = &mut self.table.entries[slot].declaration
        {
            variable.port.get_or_insert(number);
        }
        self.table.port_numbers.extend(name.map(|name| (name, number)));
        self.table.ports.push(Port { name, target, direction });
    }

    pub(super) fn listed_port(&mut self, port: &'a ast::ListedPort) -> Result<()> {
        let (target, direction) = match &port.expr {
            None => (PortTarget::Nothing, Direction::Input),
            Some(expr) => {
                let (slot, direction) = self.port_variable(expr)?;
                let whole = matches!(expr.kind, ExprKind::Name(_));
                (if whole { PortTarget::Slot(slot) } else { PortTarget::Expr(expr) }, direction)
            }
        };
        self.add_port(port.name.map(|name| name.name), target, direction);
        Ok(())
    }

    /// The slot and the direction of the first variable in a port's expression.
    fn port_variable(&mut self, expr: &ast::Expr) -> Result<(usize, Direction)> {
        let name = match &expr.kind {
            ExprKind::Name(name) => *name,
            ExprKind::Index(base, _) => return self.port_variable(base),
            ExprKind::Slice(slice) => return self.port_variable(&slice.base),
            ExprKind::Concat(parts) if !parts.is_empty() => return self.port_variable(&parts[0]),
            _ => return error(expr.span, "a port is a name, a part of one, or a concatenation of them"),
        };
        if let Some(&slot) = self.table.slots.get(&name)
            && let Declaration::Variable(variable) = self.table.entries[slot].declaration
        {
            if let Some(direction) = variable.direction {
                return Ok((slot, direction));
            }
            if let TypeKind::Named(None, interface) = variable.ty.kind
                && self.survey.modules.contains_key(&interface.name)
            {
                self.table.entries[slot].declaration = Declaration::InterfacePort {
                    interface: Some(interface),
                    modport: None,
                    declarator: variable.declarator,
                    port: self.table.ports.len(),
                };
                return Ok((slot, Direction::Ref));
            }
        }
        error(expr.span, format!("port `{}` is not declared as `input`, `output` or `inout`", &self.names[name]))
    }
}
