//! Gives each declared name its meaning.

mod data_type;
mod enumeration;
mod parameter;
mod variable;

use std::rc::Rc;

use fud3_sim_verilog_syntax::ast::Ident;

pub(crate) use data_type::{check_width, packed_array};
pub(crate) use enumeration::enum_member_names;
pub(crate) use variable::{Initializer, Procedural, Wiring};

use crate::elaborator::Elaborator;
use crate::error::{Result, error};
use crate::scope::{Declaration, Entity, ScopeId, ScopeKind, Slot};

impl<'a> Elaborator<'a> {
    /// Works out a slot of the current scope, which was in the state `before`.
    pub fn declare(&mut self, slot: usize, before: &Slot<'a>) -> Result<Entity> {
        let entry = self[self.scope].table.entries[slot];
        let name = || Ident { name: entry.name.expect("only a generate construct has no name"), span: entry.span };
        match entry.declaration {
            Declaration::Variable(syntax) => self.declare_variable(slot, syntax),
            Declaration::Implicit => self.declare_implicit(name()),
            Declaration::Result(ty) => self.declare_result(slot, ty),
            Declaration::Parameter(decl, declarator) => self.declare_parameter(decl, declarator, before),
            Declaration::Typedef(ty, declarator) => self.defined_type(ty, declarator).map(Entity::Type),
            Declaration::EnumMember(syntax) => self.declare_enum_member(slot, syntax),
            Declaration::Import(import) => self.lookup_in_package(import.package, name()),
            Declaration::Genvar | Declaration::Counter => Ok(Entity::Genvar),
            Declaration::Subroutine(routine) => self.open_subroutine(routine).map(Entity::Scope),
            Declaration::Let(syntax) => self.open_let(syntax).map(Entity::Scope),
            Declaration::Block(block) => self.open_block(block, entry.span).map(Entity::Scope),
            Declaration::Instance(instances, instance) => self.declare_instance(instances, instance),
            Declaration::Nested(module) => self.open_alone(module, Some(self.scope)).map(Entity::Scope),
            Declaration::Generate(item, number) => self.declare_generate(item, slot, number),
            Declaration::InterfacePort { interface, modport, declarator, port } => {
                self.declare_interface_port(interface, modport, declarator, port)
            }
            Declaration::Modport(modport) => self.open_modport(modport).map(Entity::Scope),
            Declaration::ModportPort(port) => self.declare_modport_port(port),
            Declaration::Gate => error(entry.span, "a gate has no value and nothing inside it"),
        }
    }

    /// Declares the variables of a scope and of those below it, so that they are numbered as they are written.
    pub fn declare_all(&mut self, scope: ScopeId) {
        let table = Rc::clone(&self[scope].table);
        // Most of a package's constants go unused, while a mistake in a module's own should be reported.
        let is_package = matches!(self[scope].kind, ScopeKind::Package);
        for (slot, entry) in table.entries.iter().enumerate() {
            let is_due = match entry.declaration {
                Declaration::Variable(_) | Declaration::Implicit | Declaration::InterfacePort { .. } => true,
                Declaration::Import(_) => true,
                // It gives its enum the name that `$typename` shows.
                Declaration::Typedef(..) if self.names.find("$typename").is_some() => true,
                Declaration::Parameter(..) | Declaration::Typedef(..) => !is_package,
                _ => false,
            };
            if is_due && !matches!(self[scope].slots[slot], Slot::Done(_)) {
                let outcome = self.resolve(scope, slot).map(drop);
                self.within(scope, |this| this.recover(outcome));
            }
        }
        for import in &table.wildcards {
            let outcome = self.package(import.package).map(drop);
            self.recover(outcome);
        }
        self.children(scope).into_iter().for_each(|child| self.declare_all(child));
    }
}
