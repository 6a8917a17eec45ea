//! Connects ports: as one variable where nothing can tell, and otherwise by a continuous assignment.

use std::rc::Rc;

use fud3_sim_ir::{self as ir, VarId};
use fud3_sim_verilog_syntax::ast::{self, Direction, ExprKind, Ident, NetKind};
use fud3_source::Span;

use super::{Connection, Share};
use crate::build;
use crate::elaborator::Elaborator;
use crate::error::{Result, error, unsupported};
use crate::expr::Operand;
use crate::scope::{Access, Declaration, Entity, Port, PortTarget, ScopeId, Storage, VariableSyntax};
use crate::types::Type;

impl<'a> Elaborator<'a> {
    /// The storage that a port of the current instance shares with its connection, if it can.
    pub fn join_port(&mut self, syntax: &VariableSyntax, ty: &Type) -> Result<Option<Storage>> {
        let instance = self.scope;
        let (Some(port), Some(parent), Some(site)) = (syntax.port, self[instance].parent, self.site(instance)) else {
            return Ok(None);
        };
        let (connection, share) = (site.connections[port], site.share);
        let joined = connection.with_expr(|expr| {
            self.within(parent, |this| match syntax.direction {
                Some(Direction::Inout | Direction::Ref) => this.join_both_ways(expr, ty, share).map(Some),
                _ => Ok(this.join_one_way(expr, syntax, ty).map(Storage::Var)),
            })
        });
        let storage = joined.transpose()?.flatten();
        if let (Some(_), Some(site)) = (&storage, self.site(instance)) {
            site.connections[port] = Connection::Joined;
        }
        Ok(storage)
    }

    fn join_one_way(&mut self, expr: &ast::Expr, port: &VariableSyntax, ty: &Type) -> Option<VarId> {
        let name = match expr.kind {
            ExprKind::Name(name) | ExprKind::Member(_, Ident { name, .. }) => name,
            _ => return None,
        };
        // A mistake is reported when the connection is lowered.
        let Entity::Variable(outside) = self.named_entity(expr).ok()?? else { return None };
        let Storage::Var(var) = outside.storage else { return None };
        let is_output = port.direction == Some(Direction::Output);
        // A force on the driven side must not reach back to the driver.
        let driven = if is_output { name } else { port.declarator.name.name };
        if !outside.ty.is_stored_like(ty) || self.survey.forced.contains(&driven) || !port.delays.is_empty() {
            return None;
        }
        let wiring = &mut self.wiring[var.index()];
        let is_plain = |net: Option<NetKind>| net.is_none_or(|net| matches!(net, NetKind::Wire | NetKind::Uwire));
        if !is_output {
            return is_plain(port.net).then_some(var);
        }
        if outside.access == Access::ReadOnly || wiring.delays.is_some() {
            return None;
        }
        if port.net.is_some() {
            return (is_plain(port.net) || outside.access == Access::Net).then_some(var);
        }
        // The first value of a shared variable is taken before those of the instance's other variables.
        let starts_simply =
            port.declarator.init.as_ref().is_none_or(|it| matches!(it.kind, ExprKind::Int(_) | ExprKind::Fill(_)));
        let is_free = is_plain(wiring.net) && (!wiring.claimed || self.is_claimed_here(expr));
        (starts_simply && is_free).then(|| {
            self.wiring[var.index()].claimed = true;
            var
        })
    }

    /// Whether a connection is itself an output variable, which passes on its claim to drive the net above.
    fn is_claimed_here(&self, expr: &ast::Expr) -> bool {
        let ExprKind::Name(name) = expr.kind else { return false };
        std::iter::successors(Some(self.scope), |&scope| self[scope].outer)
            .find_map(|scope| self[scope].table.slots.get(&name).map(|&slot| self[scope].table.entries[slot]))
            .is_some_and(|entry| matches!(entry.declaration, Declaration::Variable(it) if it.net.is_none() && it.direction == Some(Direction::Output)))
    }

    fn join_both_ways(&mut self, expr: &ast::Expr, ty: &Type, share: Share) -> Result<Storage> {
        let view = self.view(expr)?;
        let Storage::View(whole) = view.storage else { return Ok(view.storage) };
        let part = share_of(Operand::new(view.ty, Rc::unwrap_or_clone(whole)), ty, share, expr.span)?;
        if !part.ty.is_stored_like(ty) {
            return unsupported(
                expr.span,
                &format!("connecting a {} to an `inout` or `ref` port that is a {ty}", part.ty),
            );
        }
        Ok(match part.finish() {
            ir::Expr { kind: ir::ExprKind::Var(var), .. } => Storage::Var(var),
            other => Storage::View(Rc::new(other)),
        })
    }

    /// Lowers the connections of an instance that are not joined.
    pub fn connect_ports(&mut self, instance: ScopeId) {
        let table = Rc::clone(&self[instance].table);
        for (number, port) in table.ports.iter().enumerate() {
            let Some(site) = self.site(instance) else { return };
            let (connection, share, span) = (site.connections[number], site.share, site.span);
            match port.target {
                PortTarget::Slot(slot) if !matches!(table.entries[slot].declaration, Declaration::Variable(_)) => {
                    continue;
                }
                PortTarget::Nothing => continue,
                _ => {}
            }
            let default = table.default_of(port);
            let parent = self[instance].parent.unwrap_or(instance);
            let connection = match connection {
                Connection::Joined => continue,
                Connection::Name(name) if default.is_some() && !self.is_declared_in(parent, name) => Connection::Absent,
                other => other,
            };
            let connected =
                connection.with_expr(|expr| self.within(parent, |this| this.connect(instance, port, expr, share)));
            let outcome = connected.unwrap_or_else(|| {
                let default = default.filter(|_| matches!(connection, Connection::Absent));
                self.within(instance, |this| this.leave_open(port, default, span))
            });
            self.recover(outcome);
        }
    }

    fn is_declared_in(&mut self, scope: ScopeId, name: Ident) -> bool {
        !matches!(self.within(scope, |this| this.lookup(name)), Ok(None))
    }

    fn leave_open(&mut self, port: &Port, default: Option<&ast::Expr>, span: Span) -> Result<()> {
        let pull = self[self.scope].module.and_then(|module| module.unconnected_drive);
        match default {
            Some(value) => self.connect(self.scope, port, value, Share::WHOLE),
            None if pull == Some(true) && port.direction == Direction::Input => {
                self.connect(self.scope, port, &ast::Expr { kind: ExprKind::Fill(ast::Fill::One), span }, Share::WHOLE)
            }
            None => Ok(()),
        }
    }

    fn connect(&mut self, instance: ScopeId, port: &Port, outside: &ast::Expr, share: Share) -> Result<()> {
        let span = outside.span;
        self.continuous(span, |this, out| {
            let inside = this.within(instance, |this| match port.target {
                PortTarget::Expr(expr) => this.operand(expr),
                PortTarget::Slot(slot) => this.slot_operand(slot),
                PortTarget::Nothing => error(span, "this port leads nowhere"),
            })?;
            if share.count == 1 {
                this.lint_connection(port, &inside.ty, outside);
            }
            match port.direction {
                Direction::Input if share.count == 1 => {
                    let value = this.driven_value(outside, &inside.ty)?;
                    this.drive(inside, value, &[], span, out)
                }
                Direction::Input => {
                    let part = share_of(this.operand_for(outside, Some(&inside.ty))?, &inside.ty, share, span)?;
                    let value = this.convert(part, &inside.ty, span)?;
                    this.drive(inside, value, &[], span, out)
                }
                Direction::Output if share.count == 1 => this.drive_from(outside, inside, out),
                Direction::Output => {
                    let part = share_of(this.target(outside)?, &inside.ty, share, span)?;
                    let value = this.convert(inside, &part.ty, span)?;
                    this.drive(part, value, &[], span, out)
                }
                Direction::Inout | Direction::Ref => unsupported(span, "an `inout` port that is not one whole net"),
            }
        })
    }
}

/// The part of a connection that goes to one of an array of instances (IEEE 1800-2017 23.3.3.5).
pub(crate) fn share_of(mut whole: Operand, port: &Type, mut share: Share, span: Span) -> Result<Operand> {
    while let Type::Array(element, range) = &whole.ty
        && dimensions(&whole.ty) > dimensions(port)
        && let Some(position) = share.split(range.len())
    {
        let stored = if range.descends() { range.len() as u32 - 1 - position } else { position };
        whole = Operand::new(Type::clone(element), build::element(whole.finish(), build::int(stored.into())));
    }
    let (width, each) = (whole.ty.width(), port.width());
    if share.count == 1 || width == each || each == 0 || width == 0 || whole.is_unsized() {
        return Ok(whole);
    }
    if u64::from(width) != u64::from(each) * u64::from(share.count) {
        let (count, all) = (share.count, u64::from(each) * u64::from(share.count));
        return error(span, format!("an array of {count} instances needs {each} or {all} bits here, not {width}"));
    }
    let offset = (share.count - 1 - share.position) * each;
    Ok(Operand::new(Type::vector(each, false), build::slice(whole.finish(), offset, each)))
}

fn dimensions(ty: &Type) -> usize {
    ty.element().map_or(0, |element| 1 + dimensions(element))
}
