//! Calls of pure functions of C. A kernel makes them itself, through addresses that an engine leaves in the scratch.

use fud3_sim_ir::foreign::{CType, Import};
use fud3_sim_ir::{Argument, Builtin, Call, Location, Plane, Type};
use serde::{Deserialize, Serialize};

use super::{Lower, Lowering};
use crate::graph::{Graph, NodeId, Op, Operands, Planes, Words};
use crate::refusal::Refusal;

/// A place from which C is called.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CallSite {
    /// The name in C.
    pub function: String,
    pub location: Location,
    /// The first of the two scratch words that [`Op::Call`] needs.
    pub entry: u32,
}

/// An arm of a branch that the lowering is in.
pub(super) struct Turn {
    pub selector: NodeId,
    pub arm: usize,
    pub arms: usize,
}

impl Lowering<'_, '_> {
    /// Whether the present statement runs.
    pub(super) fn is_reached(&mut self) -> NodeId {
        let mut guard = self.staying();
        for &Turn { selector, arm, arms } in &self.turns {
            let is_taken = self.cx.graph.chooses(selector, arm, arms);
            guard = self.cx.graph.binary(Op::And, guard, is_taken);
        }
        guard
    }

    pub(super) fn call_c(&mut self, import: &Import, call: &Call<Builtin>, result: &Type) -> Lower<Words> {
        let returns_bits = import.function.result.as_ref().is_some_and(|ty| *ty != CType::Scalar { four_state: true });
        let Some(width) = result.width().filter(|_| self.cx.calls && import.is_pure && returns_bits) else {
            return Err(Refusal::call(call));
        };
        // Even a pure function may crash on what the conditions around its call keep from it.
        let mut guard = self.is_reached();
        if self.cx.bench.is_some() {
            let goes_on = self.cx.graph.not(self.exited());
            guard = self.cx.graph.binary(Op::And, guard, goes_on);
        }
        let mut operands = Operands::from_iter([guard]);
        for (formal, argument) in import.function.formals.iter().zip(&call.arguments) {
            let (Argument::In(value), Some(_)) = (argument, formal.ty.width()) else { return Err(Refusal::call(call)) };
            let value = self.planes(value)?;
            operands.extend(as_in_c(&mut self.cx.graph, &formal.ty, &value));
        }
        let entry = self.cx.scratch.allocate(2);
        self.calls.push(CallSite { function: import.function.name.clone(), location: call.location, entry });
        let graph = &mut self.cx.graph;
        let value = Words::from_iter([graph.add(Op::Call(entry), width, &operands)]);
        Ok(if result.is_logic() { graph.planes(value, &Type::Bits(width)).into_words() } else { value })
    }
}

/// The words of a register or of memory in which C takes a value (IEEE 1800-2017 H.7).
fn as_in_c(graph: &mut Graph, ty: &CType, value: &Planes) -> Words {
    let (CType::Scalar { four_state: true } | CType::Vector { four_state: true, .. }) = ty else {
        let ones = graph.plane(Plane::Ones, value);
        let is_signed = matches!(ty, CType::Integer { signed: true, .. });
        return if is_signed { graph.wide_resize(&ones, 64, true) } else { ones };
    };
    let [ones, bval, z] = [Plane::Ones, Plane::Unknown, Plane::Floating].map(|plane| graph.plane(plane, value));
    let x = graph.each(Op::Xor, &bval, &z);
    let aval = graph.each(Op::Or, &ones, &x);
    let half = if matches!(ty, CType::Scalar { .. }) { 1 } else { 32 };
    let width = graph.wide_width(&aval).next_multiple_of(half);
    let planes = [aval, bval].map(|plane| graph.wide_resize(&plane, width, false));
    let pair = |offset| {
        let halves = planes.each_ref().map(|plane| graph.wide_slice(plane, offset, half)[0]);
        graph.concat(&halves)
    };
    (0..width).step_by(half as usize).map(pair).collect()
}
