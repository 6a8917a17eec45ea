//! The changes that a combinational process has made so far. Others hear only of those that outlast the process.

use fud3_sim_ir::{Value, VarId};

#[derive(Clone, Default)]
pub(super) struct Journal {
    /// The bits that have flipped, by word.
    pub flips: Vec<(usize, VarId, u64)>,
    /// What the variables outside the layout were before.
    pub old_objects: Vec<(VarId, Value)>,
}

impl Journal {
    #[inline]
    pub fn note_word(&mut self, var: VarId, at: usize, difference: u64) {
        match self.flips.last_mut() {
            Some((last, _, flipped)) if *last == at => *flipped ^= difference,
            _ => self.flips.push((at, var, difference)),
        }
    }

    pub fn note_object(&mut self, var: VarId, old: &Value) {
        if self.old_objects.iter().all(|(noted, _)| *noted != var) {
            self.old_objects.push((var, old.clone()));
        }
    }
}
