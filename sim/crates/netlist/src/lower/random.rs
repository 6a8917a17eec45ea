//! `$random` and `$urandom` in a test bench. A kernel steps the seed, and calls the engine for the number.

use fud3_sim_ir::{Argument, Builtin, Call, Place};

use super::{Lower, Lowering};
use crate::graph::{NodeId, Op, Words};
use crate::kernel::Timing;
use crate::refusal::Refusal;

/// Of the standard's generator (IEEE 1800-2017 annex N).
const FIRST_SEED: u64 = 259_341_593;
const MULTIPLIER: u64 = 69_069;

pub(super) fn is_random(call: &Call<Builtin>) -> bool {
    matches!(call.callee, Builtin::Random | Builtin::UnsignedRandom | Builtin::RandomRange)
}

impl Lowering<'_, '_> {
    pub(super) fn random(&mut self, call: &Call<Builtin>) -> Lower<Words> {
        let Some([signed, unsigned]) = self.cx.bench.and_then(|vars| vars.seeds.as_ref()) else {
            return Err(Refusal::call(call));
        };
        let all = [0, u64::MAX].map(|bound| self.cx.graph.constant(bound, 32));
        let number = match (&call.callee, &call.arguments[..]) {
            (Builtin::UnsignedRandom, []) => self.draw(unsigned, all)?,
            (Builtin::RandomRange, [Argument::In(a), Argument::In(b)]) if !a.ty.is_logic() && !b.ty.is_logic() => {
                let bounds = [self.value(a)?[0], self.value(b)?[0]];
                self.draw(unsigned, bounds)?
            }
            (Builtin::Random, []) => self.draw(signed, all)?,
            (Builtin::Random, [Argument::Ref(seed)]) if seed.ty.width() == Some(32) && seed.to_expr().only_reads() => {
                self.draw(seed, all)?
            }
            _ => return Err(Refusal::call(call)),
        };
        let sign = if call.callee == Builtin::Random { 1 << 31 } else { 0 };
        Ok(Words::from_iter([self.cx.graph.with(Op::Xor, number, sign)]))
    }

    /// A number between two unsigned bounds.
    fn draw(&mut self, place: &Place, [a, b]: [NodeId; 2]) -> Lower<NodeId> {
        let seed = self.value(&place.to_expr().two_state())?[0];
        let entry = *self.draw.get_or_insert_with(|| self.cx.scratch.allocate(2));
        let graph = &mut self.cx.graph;
        let always = graph.flag(true);
        let number = graph.add(Op::Call(entry), 32, &[always, seed, a, b]);

        let is_zero = graph.with(Op::Equal, seed, 0);
        let first = graph.constant(FIRST_SEED, 32);
        let start = graph.mux(is_zero, first, seed);
        let product = graph.with(Op::Mul, start, MULTIPLIER);
        let stepped = graph.with(Op::Add, product, 1);
        let is_certain = graph.binary(Op::Equal, a, b);
        let mut next = Words::from_iter([graph.mux(is_certain, seed, stepped)]);
        if place.ty.is_logic() {
            next.push(graph.constant(u64::MAX, 32));
        }
        self.assign(place, &next, Timing::Now)?;
        Ok(number)
    }
}
