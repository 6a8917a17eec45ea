//! Checks how each instance of a stub is connected, and adds it to the design.

use std::rc::Rc;

use fud3_sim_ir::{self as ir, SignalKind, VarId};
use fud3_sim_link::{External, Lowered};
use fud3_sim_verilog_syntax::ast::{Direction, Ident};
use fud3_source::{Diagnostic, Span};

use super::stub::{Level, Stub};
use crate::elaborator::Elaborator;
use crate::error::{Result, error, fail};
use crate::scope::{Entity, PortTarget, ScopeId, ScopeKind, Storage, Variable};
use crate::types::Type;

impl<'a> Elaborator<'a> {
    /// Notes the instances of stubs in a scope and below it, whose variables are all declared.
    pub fn find_foreign(&mut self, scope: ScopeId) {
        if self.options.imported.stubs.is_empty() {
            return;
        }
        if let Some((stub, span)) = self.stub(scope) {
            let outcome = self.within(scope, |this| this.add_foreign(stub, span));
            self.within(scope, |this| this.recover(outcome));
        }
        self.children(scope).into_iter().for_each(|child| self.find_foreign(child));
    }

    /// The stub that a scope is an instance of, and the place of that instance.
    fn stub(&self, scope: ScopeId) -> Option<(&'a Stub, Span)> {
        let (ScopeKind::Instance(site), Some(module)) = (&self[scope].kind, self[scope].module) else { return None };
        let stub = self.options.imported.stubs.get(&module.name.name)?;
        (stub.lowered.definition.span == module.name.span).then_some((stub, site.span))
    }

    fn add_foreign(&mut self, stub: &'a Stub, span: Span) -> Result<()> {
        let lowered = &*stub.lowered;
        for (parameter, test) in lowered.module.parameters.iter().zip(&stub.unchanged) {
            if !self.constant_condition(test)? {
                let (module, name) = (&lowered.definition.name, &parameter.name);
                let message = format!("`{module}` was built with another value of `{name}`, which cannot change");
                return fail(Diagnostic::error(span, message).label(lowered.definition.span, "it is defined here"));
            }
        }
        let module = *self.modules.entry(&lowered.definition.name).or_insert_with(|| {
            self.design.modules.push(lowered.to_ir());
            ir::ModuleId(self.design.modules.len() as u32 - 1)
        });
        let inputs = self.bind(self.scope, &stub.inputs)?;
        let location = self.location(span);
        let mut placed = ir::Instance { module, scopes: Vec::new(), inputs, stand_ins: Vec::new(), location };
        self.bind_level(self.scope, &stub.root, lowered, &mut placed)?;
        self.warn_of_widths(&lowered.definition.name)?;
        lowered.module.warnings.iter().for_each(|warning| self.report(warning.clone()));
        self.design.instances.push(placed);
        Ok(())
    }

    fn bind(&mut self, scope: ScopeId, names: &[(Ident, VarId)]) -> Result<Vec<(VarId, VarId)>> {
        let pair = |&(name, own): &(Ident, VarId)| match self.lookup_member(scope, name)? {
            Entity::Variable(Variable { storage: Storage::Var(var), .. }) => Ok((own, var)),
            _ => unreachable!("a stub declares whole variables"),
        };
        names.iter().map(pair).collect()
    }

    fn bind_level(
        &mut self,
        scope: ScopeId,
        level: &Level,
        lowered: &Lowered,
        placed: &mut ir::Instance,
    ) -> Result<()> {
        placed.scopes.push((level.scope, self[scope].level));
        placed.stand_ins.extend(self.bind(scope, &level.stand_ins)?);
        for (name, inner) in &level.inner {
            let block = self.scope_in(scope, *name)?;
            self.bind_level(block, inner, lowered, placed)?;
        }
        for &(name, number) in &level.externals {
            let (instance, external) = (self.scope_in(scope, name)?, &lowered.module.externals[number]);
            self.check_external(instance, external, &lowered.module.design)?;
            placed.scopes.push((external.scope, self[instance].level));
        }
        Ok(())
    }

    fn scope_in(&mut self, scope: ScopeId, name: Ident) -> Result<ScopeId> {
        match self.lookup_member(scope, name)? {
            Entity::Scope(inner) => Ok(inner),
            _ => unreachable!("a stub has no arrays of blocks or instances"),
        }
    }

    /// Other languages do not pad or turn around a port, as Verilog would.
    fn check_external(&mut self, instance: ScopeId, external: &External, design: &ir::Design) -> Result<()> {
        let table = Rc::clone(&self[instance].table);
        for signal in &design.scopes[external.scope.index()].signals {
            let number = self.names.find(&signal.name).and_then(|name| table.port_numbers.get(&name));
            let Some(port) = number.map(|&number| &table.ports[number]) else { continue };
            let subject = format!("the port `{}` of `{}`", signal.name, external.module);
            let (ty, span) = match port.target {
                PortTarget::Slot(slot) if let Some(ty) = self.port_type(instance, slot)? => {
                    (ty, table.entries[slot].span)
                }
                PortTarget::Expr(expr) => (self.within(instance, |this| this.type_of(expr))?, expr.span),
                _ => return error(external.span, format!("{subject} is not a net")),
            };
            let (there, here) = (ty.lower(), &design.vars[signal.var.index()].ty);
            let problem = match (port.direction, signal.kind) {
                (Direction::Input, SignalKind::Output) => "is an input, but is an output here".to_owned(),
                (Direction::Output, SignalKind::Input) => "is an output, but is an input here".to_owned(),
                _ if there == *here => continue,
                _ => format!("has {}, but has {} here", size(&there), size(here)),
            };
            return fail(Diagnostic::error(external.span, format!("{subject} {problem}")).label(span, "the port"));
        }
        Ok(())
    }

    fn port_type(&mut self, instance: ScopeId, slot: usize) -> Result<Option<Type>> {
        Ok(match self.resolve(instance, slot)? {
            Entity::Variable(variable) => Some(variable.ty),
            _ => None,
        })
    }

    /// The widths of the current instance's ports are often inferred, so its user may well have guessed wrong.
    fn warn_of_widths(&mut self, module: &str) -> Result<()> {
        let (instance, table) = (self.scope, Rc::clone(&self[self.scope].table));
        let (Some(parent), ScopeKind::Instance(site)) = (self[instance].parent, &self[instance].kind) else {
            return Ok(());
        };
        let connections = if site.share.count == 1 { site.connections.clone() } else { Vec::new() };
        for (port, connection) in table.ports.iter().zip(connections) {
            let outside = connection.with_expr(|expr| (self.within(parent, |this| this.named_entity(expr)), expr.span));
            if let (Some((Ok(Some(Entity::Variable(outside))), span)), PortTarget::Slot(slot)) = (outside, port.target)
                && let (Some(name), Some(inside)) = (port.name, self.port_type(instance, slot)?)
                && inside.width() != outside.ty.width()
            {
                let (name, inside, outside) = (&self.names[name], size(&inside.lower()), size(&outside.ty.lower()));
                let message = format!("the port `{name}` of `{module}` has {inside}, but this has {outside}");
                self.report(Diagnostic::warning(span, message));
            }
        }
        Ok(())
    }
}

fn size(ty: &ir::Type) -> String {
    match ty {
        ir::Type::Bits(1) => "1 bit".to_owned(),
        ir::Type::Bits(width) => format!("{width} bits"),
        ir::Type::Array(element, length) => format!("{length} elements of {}", size(element)),
        _ => format!("the type {ty}"),
    }
}
