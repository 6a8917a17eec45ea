//! Interface ports and modports (IEEE 1800-2017 25).

use std::rc::Rc;

use fud3_sim_verilog_syntax::ast::{self, Direction, Ident, ModuleKind};
use fud3_source::Span;

use super::Share;
use crate::elaborator::Elaborator;
use crate::error::{Result, error, unsupported};
use crate::expr::Meaning;
use crate::frame::Mode;
use crate::scope::{Access, Entity, Scope, ScopeArray, ScopeId, ScopeKind, Storage, Variable};
use crate::types::Range;

/// What an interface port asks of its connection.
#[derive(Clone, Copy)]
struct Wanted {
    interface: Option<Ident>,
    modport: Option<Ident>,
    span: Span,
}

impl<'a> Elaborator<'a> {
    pub fn declare_interface_port(
        &mut self,
        interface: Option<Ident>,
        modport: Option<Ident>,
        declarator: &ast::Declarator,
        port: usize,
    ) -> Result<Entity> {
        let (ranges, _) = self.copies(declarator.name.span, &declarator.unpacked)?;
        let (name, parent) = (&self.names[declarator.name.name], self[self.scope].parent);
        let site = self.site(self.scope).expect("only an instance has ports");
        let (connection, share, span) = (site.connections[port], site.share, site.span);
        let connected = parent.and_then(|parent| {
            connection.with_expr(|expr| Ok::<_, Box<_>>((self.within(parent, |this| this.meaning(expr))?, expr.span)))
        });
        let Some((meaning, span)) = connected.transpose()? else {
            return error(span, format!("interface port `{name}` is not connected"));
        };
        let entity = match meaning {
            Meaning::Scope(scope) => Entity::Scope(scope),
            Meaning::Scopes(array) => share_of(Entity::Scopes(array), share, ranges.len()),
            _ => return error(span, format!("port `{name}` needs an interface")),
        };
        self.fit_interfaces(&entity, &ranges, Wanted { interface, modport, span })
    }

    /// Numbers an array of interfaces as the port does, and views each through the port's modport.
    fn fit_interfaces(&mut self, entity: &Entity, ranges: &[Range], wanted: Wanted) -> Result<Entity> {
        match (entity, ranges) {
            (&Entity::Scope(scope), []) => self.fit_interface(scope, wanted),
            (Entity::Scopes(array), [range, inner @ ..]) if array.elements.len() as u64 == range.len() => {
                let mut fitted = ScopeArray::default();
                for (index, element) in range.indices().zip(&array.elements) {
                    fitted.push(index, self.fit_interfaces(element, inner, wanted)?);
                }
                Ok(Entity::Scopes(Rc::new(fitted)))
            }
            _ => error(wanted.span, "the port has another number of interfaces than this"),
        }
    }

    fn fit_interface(&mut self, scope: ScopeId, wanted: Wanted) -> Result<Entity> {
        let whole = match self[scope] {
            Scope { kind: ScopeKind::Modport, parent: Some(interface), .. } => interface,
            _ => scope,
        };
        let fits = matches!(self[whole].kind, ScopeKind::Instance(_))
            && self[whole].module.is_some_and(|module| {
                module.kind == ModuleKind::Interface && wanted.interface.is_none_or(|it| it.name == module.name.name)
            });
        if !fits {
            let kind = wanted.interface.map_or(String::new(), |it| format!(" `{}`", &self.names[it.name]));
            return error(wanted.span, format!("the port needs an interface{kind}, and this is not one"));
        }
        wanted.modport.map_or(Ok(Entity::Scope(scope)), |modport| self.lookup_member(whole, modport))
    }

    pub fn open_modport(&mut self, modport: &'a ast::Modport) -> Result<ScopeId> {
        let table = self.table(modport, |collector| collector.modport(modport))?;
        self.add_scope(self.inner_scope(ScopeKind::Modport, table), modport.name.span)
    }

    pub fn declare_modport_port(&mut self, port: &ast::ModportPort) -> Result<Entity> {
        let interface = self[self.scope].parent.expect("a modport is inside an interface");
        let mut entity = match &port.expr {
            None => {
                self.within(interface, |this| this.lookup(port.name))?.map_or_else(|| self.undeclared(port.name), Ok)?
            }
            Some(expr) => Entity::Variable(self.within(interface, |this| this.view(expr))?),
        };
        if let (Entity::Variable(variable), Some(Direction::Input)) = (&mut entity, port.direction) {
            variable.access = Access::ReadOnly;
        }
        Ok(entity)
    }

    /// A variable that stands for an expression.
    pub(super) fn view(&mut self, expr: &ast::Expr) -> Result<Variable> {
        let (operand, frame) = self.framed(Mode::Run, |this| this.operand(expr))?;
        if !frame.locals.is_empty() {
            return unsupported(expr.span, "a port expression of this kind");
        }
        Ok(Variable {
            ty: operand.ty.clone(),
            access: operand.access,
            storage: Storage::View(Rc::new(operand.finish())),
        })
    }
}

/// The part of an array of interfaces that goes to one of an array of instances.
fn share_of(mut entity: Entity, mut share: Share, port_dimensions: usize) -> Entity {
    fn dimensions(entity: &Entity) -> usize {
        match entity {
            Entity::Scopes(array) => 1 + array.elements.first().map_or(0, dimensions),
            _ => 0,
        }
    }
    while let Entity::Scopes(array) = &entity
        && dimensions(&entity) > port_dimensions
        && let Some(position) = share.split(array.elements.len() as u64)
    {
        entity = array.elements[position as usize].clone();
    }
    entity
}
