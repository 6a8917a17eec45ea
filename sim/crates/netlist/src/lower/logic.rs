//! Expressions of four states.

use fud3_sim_ir::{Bits, Expr, ExprKind};

use super::expr::TOO_WIDE;
use super::{Lower, Lowering};
use crate::graph::{NodeId, Op, Planes, Words};

impl Lowering<'_, '_> {
    /// A vector of either kind.
    pub(super) fn planes(&mut self, expr: &Expr) -> Lower<Planes> {
        let words = self.value(expr)?;
        Ok(self.cx.graph.planes(words, &expr.ty))
    }

    /// An index or an offset, and whether it is known.
    pub(super) fn position(&mut self, expr: &Expr) -> Lower<(Words, NodeId)> {
        let planes = self.planes(expr)?;
        let is_known = self.cx.graph.is_known(&planes);
        Ok((planes.value, is_known))
    }

    /// An unsigned index, which is all ones if it is larger than that, or unknown.
    pub(super) fn index(&mut self, expr: &Expr) -> Lower<NodeId> {
        let (index, is_known) = self.position(expr)?;
        let graph = &mut self.cx.graph;
        let index = graph.saturate(&index);
        if graph.value(is_known) == Some(1) {
            return Ok(index);
        }
        let index = graph.resize(index, 32);
        let past_the_end = graph.constant(u64::MAX, 32);
        Ok(graph.mux(is_known, index, past_the_end))
    }

    /// The result of an operator that gives four states, if this is one whose planes depend on each other.
    pub(super) fn logic_operator(&mut self, expr: &Expr) -> Lower<Option<Planes>> {
        let width = expr.width();
        Ok(Some(match &expr.kind {
            ExprKind::FourState(bits) => self.planes(bits)?,
            ExprKind::Concat(parts) => {
                let parts = parts.iter().map(|part| self.planes(part)).collect::<Lower<Vec<_>>>()?;
                let graph = &mut self.cx.graph;
                let value = graph.pack(parts.iter().rev().flat_map(|part| part.value.clone()));
                Planes { value, known: graph.pack(parts.iter().rev().flat_map(|part| part.known.clone())) }
            }
            ExprKind::Repeat(part) => self.planes(part)?.map(|plane| self.cx.graph.repeat(plane, width)),
            ExprKind::SignExtend(short) => {
                self.planes(short)?.map(|plane| self.cx.graph.wide_resize(plane, width, true))
            }
            ExprKind::ZeroExtend(short) => {
                let Planes { value, known } = self.planes(short)?;
                let graph = &mut self.cx.graph;
                let set = graph.flag(true);
                let above = graph.fill(set, width - short.width());
                Planes {
                    value: graph.wide_resize(&value, width, false),
                    known: graph.pack(known.into_iter().chain(above)),
                }
            }
            ExprKind::Unary(op, operand) => {
                let operand = self.planes(operand)?;
                self.cx.graph.logic_unary(*op, &operand)
            }
            ExprKind::Binary(op, a, b) => {
                let a = self.planes(a)?;
                let b = self.planes(b)?;
                self.cx.graph.logic_binary(*op, &a, &b).ok_or(TOO_WIDE)?
            }
            ExprKind::Resolve(wiring, a, b) => {
                let a = self.planes(a)?;
                let b = self.planes(b)?;
                self.cx.graph.resolve(*wiring, &a, &b)
            }
            ExprKind::Choose(arms, otherwise) => self.choose_planes(arms, otherwise)?,
            _ => return Ok(None),
        }))
    }

    /// Bits from a computed offset. Those that do not exist are X.
    pub(super) fn select_planes(&mut self, whole: &Planes, offset: &[NodeId], width: u32) -> Lower<Planes> {
        let graph = &mut self.cx.graph;
        let whole_width = graph.wide_width(&whole.value);
        let is_negative = graph.sign(offset);
        let distance = graph.saturate(offset);
        let is_inside =
            graph.possible(is_negative) == 0 && graph.possible(distance) + u64::from(width) <= whole_width.into();
        let value = self.select_words(&whole.value, offset, width)?;
        if !is_inside {
            return Ok(Planes { value, known: self.select_words(&whole.known, offset, width)? });
        }
        // Zeros stay zeros under any shift, which ones do not.
        let unknown = self.cx.graph.inverse(&whole.known);
        let unknown = self.select_words(&unknown, offset, width)?;
        Ok(Planes { value, known: self.cx.graph.inverse(&unknown) })
    }

    fn choose_planes(&mut self, arms: &[(Expr, Expr)], otherwise: &Expr) -> Lower<Planes> {
        let Some(((condition, then), rest)) = arms.split_first() else { return self.planes(otherwise) };
        let condition = self.planes(condition)?;
        let graph = &mut self.cx.graph;
        let is_false = graph.low_bits(&condition)[0];
        let is_true = graph.binary(Op::And, condition.value[0], condition.known[0]);
        let unknown = graph.wide_constant(&Bits::zero(then.width()));
        let unknown = Planes { value: unknown.clone(), known: unknown };
        // Under an unknown condition both arms run.
        let mut values = [unknown.clone(), unknown];
        self.branch(is_false, 2, |this, skipped| {
            if skipped == 0 {
                values[0] = this.planes(then)?;
            }
            Ok(())
        })?;
        self.branch(is_true, 2, |this, skipped| {
            if skipped == 0 {
                values[1] = this.choose_planes(rest, otherwise)?;
            }
            Ok(())
        })?;
        let [then, otherwise] = &values;
        let graph = &mut self.cx.graph;
        let chosen = graph.planes_mux(condition.value[0], then, otherwise);
        if graph.value(condition.known[0]) == Some(1) {
            return Ok(chosen);
        }
        let merged = graph.merge(then, otherwise);
        Ok(graph.planes_mux(condition.known[0], &chosen, &merged))
    }

    /// A choice between arrays under a condition of four states.
    pub(super) fn choose_elements(
        &mut self,
        condition: &Expr,
        then: &[NodeId],
        otherwise: &[NodeId],
        stride: usize,
    ) -> Lower<Words> {
        let condition = self.planes(condition)?;
        let graph = &mut self.cx.graph;
        let mut words = Words::new();
        for (then, otherwise) in then.chunks(stride).zip(otherwise.chunks(stride)) {
            let is_same = graph.wide_equal(then, otherwise);
            let stands = graph.binary(Op::Or, condition.known[0], is_same);
            for (&then, &otherwise) in then.iter().zip(otherwise) {
                let chosen = graph.mux(condition.value[0], then, otherwise);
                words.extend(graph.only_if(stands, &[chosen]));
            }
        }
        Ok(words)
    }
}
