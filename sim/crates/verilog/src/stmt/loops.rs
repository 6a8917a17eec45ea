//! Loops, and the jumps out of them.

use fud3_sim_ir::{self as ir, BinaryOp, Builtin, Label, Place, Stmt, UnaryOp};
use fud3_sim_verilog_syntax::ast;
use fud3_source::Span;

use crate::build;
use crate::elaborator::Elaborator;
use crate::error::{Result, error};
use crate::expr::{Operand, array_position, ordered_key, packed_element};
use crate::frame::Loop;
use crate::scope::{Declaration, ScopeKind, Slot};
use crate::types::Type;

/// The statements, in a block if something jumps to its end.
fn labelled(label: Option<Label>, body: Vec<Stmt>, out: &mut Vec<Stmt>) {
    match label {
        Some(label) => out.push(Stmt::Block(label, body)),
        None => out.extend(body),
    }
}

impl<'a> Elaborator<'a> {
    /// Lowers a whole loop, which `break` leaves.
    fn breakable(
        &mut self,
        out: &mut Vec<Stmt>,
        lower: impl FnOnce(&mut Self, &mut Vec<Stmt>) -> Result<()>,
    ) -> Result<()> {
        let mut body = Vec::new();
        self.frame.jumps.loops.push(Loop::default());
        lower(self, &mut body)?;
        labelled(self.frame.jumps.loops.pop().and_then(|it| it.exit), body, out);
        Ok(())
    }

    /// Lowers one round of a loop, which `continue` leaves.
    fn round(
        &mut self,
        out: &mut Vec<Stmt>,
        lower: impl FnOnce(&mut Self, &mut Vec<Stmt>) -> Result<()>,
    ) -> Result<()> {
        let mut body = Vec::new();
        let outer = self.frame.round_start.replace(self.frame.locals.len());
        lower(self, &mut body)?;
        self.frame.round_start = outer;
        labelled(self.frame.jumps.loops.last().and_then(|it| it.next), body, out);
        Ok(())
    }

    /// `break`, or `continue` if the loop goes on.
    pub(super) fn leave_round(&mut self, ends_loop: bool, span: Span, out: &mut Vec<Stmt>) -> Result<()> {
        let fresh = self.new_label();
        let Some(Loop { exit, next }) = self.frame.jumps.loops.last_mut() else {
            return error(span, "this is not inside a loop of the same thread");
        };
        out.push(Stmt::Exit(*if ends_loop { exit } else { next }.get_or_insert(fresh)));
        Ok(())
    }

    pub fn push_while(&self, condition: ir::Expr, body: Vec<Stmt>, span: Span, out: &mut Vec<Stmt>) {
        out.push(Stmt::While { condition, body, location: self.location(span) });
    }

    fn loop_condition(&mut self, condition: Option<&ast::Expr>) -> Result<ir::Expr> {
        condition.map_or(Ok(build::boolean(true)), |condition| self.condition(condition))
    }

    pub(super) fn while_loop(
        &mut self,
        condition: Option<&ast::Expr>,
        body: &'a ast::Stmt,
        span: Span,
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        self.breakable(out, |this, out| {
            let (condition, mut round) = (this.loop_condition(condition)?, Vec::new());
            this.round(&mut round, |this, out| this.stmt(body, out))?;
            this.push_while(condition, round, span, out);
            Ok(())
        })
    }

    pub(super) fn do_while(
        &mut self,
        body: &'a ast::Stmt,
        condition: &ast::Expr,
        span: Span,
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        self.breakable(out, |this, out| {
            let (mut round, mut leave) = (Vec::new(), Vec::new());
            this.round(&mut round, |this, out| this.stmt(body, out))?;
            this.leave_round(true, span, &mut leave)?;
            build::branch([(build::not(this.condition(condition)?), leave)], Vec::new(), &mut round);
            this.push_while(build::boolean(true), round, span, out);
            Ok(())
        })
    }

    pub(super) fn repeat(
        &mut self,
        count: &ast::Expr,
        span: Span,
        out: &mut Vec<Stmt>,
        body: impl FnOnce(&mut Self, &mut Vec<Stmt>) -> Result<()>,
    ) -> Result<()> {
        let (left, more) = self.countdown(count, out)?;
        self.breakable(out, |this, out| {
            let mut round = vec![build::increment(&left, -1)];
            this.round(&mut round, body)?;
            this.push_while(more, round, span, out);
            Ok(())
        })
    }

    /// A local that holds a count, and the test of whether any of it is left.
    pub(super) fn countdown(&mut self, count: &ast::Expr, out: &mut Vec<Stmt>) -> Result<(Place, ir::Expr)> {
        let count = self.integral(count)?;
        let signed = count.ty.is_signed();
        let left = self.frame.temporary(count.finish(), out);
        let more = if signed {
            build::binary(BinaryOp::SignedLess, build::zero(left.ty.clone()), left.to_expr())
        } else {
            build::unary(UnaryOp::Any, left.to_expr())
        };
        Ok((left, more))
    }

    pub(super) fn for_loop(&mut self, syntax: &'a ast::For, span: Span, out: &mut Vec<Stmt>) -> Result<()> {
        if syntax.decls.is_empty() {
            return self.counted_loop(syntax, span, out);
        }
        let table = self.table(syntax, |collector| {
            syntax.decls.iter().try_for_each(|decl| collector.variables(decl))?;
            collector.named_blocks(&syntax.body)
        })?;
        let scope = self.add_scope(self.inner_scope(ScopeKind::Block, table), span)?;
        self.within(scope, |this| {
            // The loop's own variables are automatic, but those of the blocks inside it need not be.
            let inherited = std::mem::replace(&mut this[scope].automatic, true);
            this.enter(out)?;
            this[scope].automatic = inherited;
            this.counted_loop(syntax, span, out)
        })
    }

    fn counted_loop(&mut self, syntax: &'a ast::For, span: Span, out: &mut Vec<Stmt>) -> Result<()> {
        for init in &syntax.init {
            self.stmt(init, out)?;
        }
        self.breakable(out, |this, out| {
            let (condition, mut round) = (this.loop_condition(syntax.condition.as_ref())?, Vec::new());
            this.round(&mut round, |this, out| this.stmt(&syntax.body, out))?;
            syntax.step.iter().try_for_each(|step| this.stmt(step, &mut round))?;
            this.push_while(condition, round, span, out);
            Ok(())
        })
    }

    pub(super) fn foreach(&mut self, syntax: &'a ast::Foreach, span: Span, out: &mut Vec<Stmt>) -> Result<()> {
        let array = self.operand(&syntax.array)?;
        if syntax.indices.iter().all(Option::is_none) {
            return Ok(());
        }
        let table = self.table(syntax, |collector| {
            syntax
                .indices
                .iter()
                .flatten()
                .try_for_each(|&index| collector.declare(index, Declaration::Counter).map(drop))?;
            collector.named_blocks(&syntax.body)
        })?;
        let scope = self.add_scope(self.inner_scope(ScopeKind::Block, table), span)?;
        self.within(scope, |this| this.breakable(out, |this, out| this.foreach_from(syntax, 0, array, out)))
    }

    /// The loops over one dimension and those after it.
    fn foreach_from(
        &mut self,
        syntax: &'a ast::Foreach,
        dimension: usize,
        array: Operand,
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        let span = syntax.array.span;
        if syntax.indices[dimension..].iter().all(Option::is_none) {
            return self.round(out, |this, out| this.stmt(&syntax.body, out));
        }
        let Some(name) = syntax.indices[dimension] else {
            let inner = match &array.ty {
                Type::Packed(packed) => packed.dimension().0,
                Type::Array(element, _) if element.bit_count().is_some() => Type::clone(element),
                ty => return error(span, format!("`foreach` cannot skip a dimension of a {ty}")),
            };
            let stand_in = ir::Expr::local(self.frame.add_local(inner.lower()), inner.lower());
            return self.foreach_from(syntax, dimension + 1, Operand::new(inner, stand_in), out);
        };
        let slot = self[self.scope].table.slots[&name.name];
        self.for_each_element(array, span, out, |this, element, index, out| {
            let (scope, ty) = (this.scope, index.ty.lower());
            this[scope].slots[slot] = Slot::Done(this.declare_procedural(slot, index.ty.clone()));
            out.push(Stmt::Assign(Place::local(this.bind_local(slot)?.0, ty), index.finish()));
            this.foreach_from(syntax, dimension + 1, element, out)
        })
    }

    /// Adds a loop over an array of any kind, from left to right. `body` is given an element and its index.
    pub fn for_each_element(
        &mut self,
        array: Operand,
        span: Span,
        out: &mut Vec<Stmt>,
        body: impl FnOnce(&mut Self, Operand, Operand, &mut Vec<Stmt>) -> Result<()>,
    ) -> Result<()> {
        let (ty, mut array) = (array.ty.clone(), array.finish());
        if build::place(&array).is_none() {
            array = self.frame.shared(array, out);
        }
        let fixed = match &ty {
            Type::Packed(packed) => Some(packed.dimension().1),
            Type::Array(_, range) => Some(*range),
            _ => None,
        };
        let counter = self.frame.temporary(build::int(fixed.map_or(0, |range| range.left.into())), out);
        let (at, mut index, mut counted) = (counter.to_expr(), Operand::int(counter.to_expr()), array.clone());
        let element = match &ty {
            Type::Packed(packed) => packed_element(array, packed, at.clone()),
            Type::Text => Operand::unsigned(self.builtin(ir::Type::Bits(8), Builtin::Byte, [array, at.clone()], span)),
            Type::Array(element, range) => {
                Operand::new(Type::clone(element), array.element(array_position(at.clone(), *range)))
            }
            Type::Dynamic(element) | Type::Queue(element, _) => {
                Operand::new(Type::clone(element), array.element(at.clone()))
            }
            Type::Associative(element, key) => {
                let keys = self.builtin(ir::Type::List(key.lower().into()), Builtin::Keys, [array.clone()], span);
                counted = self.frame.temporary(keys, out).to_expr();
                let stored = counted.clone().element(at.clone());
                index = Operand::new(Type::clone(key), ordered_key(stored.clone(), key));
                Operand::new(Type::clone(element), array.element(stored))
            }
            _ => return error(span, format!("a {ty} has no elements to go through")),
        };
        let step = if fixed.is_some_and(|range| range.descends()) { -1 } else { 1 };
        let more = match fixed {
            Some(range) => build::not(build::binary(BinaryOp::Equal, at, build::int(i64::from(range.right) + step))),
            None => {
                build::binary(BinaryOp::SignedLess, at, self.builtin(ir::Type::INT, Builtin::Length, [counted], span))
            }
        };
        let mut round = Vec::new();
        body(self, element, index, &mut round)?;
        round.push(build::increment(&counter, step));
        self.push_while(more, round, span, out);
        Ok(())
    }
}
