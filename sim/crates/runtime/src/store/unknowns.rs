//! Time 0, as a four-state simulator would see it.
//!
//! There, a variable's first value is a change from X, which test benches count on: `initial reset_n = 0` must
//! reach `always @(negedge reset_n)`. So through the first time step, a vector without an initial value is unknown
//! until it is written, and the outputs of a combinational process are unknown until all its inputs are known.

use fud3_sim_ir::{Var, VarId};

use crate::program::Program;

#[derive(Clone)]
pub(super) struct Unknowns {
    /// By variable.
    is_unknown: Vec<bool>,
    /// For each rank, how many of its inputs are unknown.
    unknown_inputs: Vec<u32>,
    /// The ranks whose inputs have become known since logic last settled.
    resolved: Vec<u32>,
}

impl Unknowns {
    pub fn new(program: &Program) -> Self {
        let logic = &program.logic;
        let starts_unknown = |var: &Var| var.initial.is_none() && var.ty.width().is_some();
        let is_unknown: Vec<bool> = program.design.vars.iter().map(starts_unknown).collect();
        let mut unknown_inputs = vec![0; logic.ranked.len()];
        for var in (0..is_unknown.len()).filter(|&var| is_unknown[var]) {
            logic.readers(VarId(var as u32)).for_each(|rank| unknown_inputs[rank as usize] += 1);
        }
        let resolved = (0..logic.ranked.len() as u32).filter(|&rank| unknown_inputs[rank as usize] == 0).collect();
        Self { is_unknown, unknown_inputs, resolved }
    }

    pub fn contains(&self, var: VarId) -> bool {
        self.is_unknown[var.index()]
    }

    /// Returns whether the variable was unknown.
    pub fn remove(&mut self, program: &Program, var: VarId) -> bool {
        if !std::mem::take(&mut self.is_unknown[var.index()]) {
            return false;
        }
        for rank in program.logic.readers(var) {
            self.unknown_inputs[rank as usize] -= 1;
            if self.unknown_inputs[rank as usize] == 0 {
                self.resolved.push(rank);
            }
        }
        true
    }

    /// A rank whose inputs have all become known.
    pub fn take_resolved(&mut self) -> Option<u32> {
        self.resolved.pop()
    }
}
