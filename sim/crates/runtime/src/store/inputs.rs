//! What an attached accelerator has yet to be told of the changes to its inputs.

use std::sync::Arc;

use fud3_sim_ir::VarId;

use super::pulses::Pulses;

/// What an accelerator does with a variable.
#[derive(Clone, Copy, Default)]
pub(crate) struct Role {
    pub is_input: bool,
    /// An input that a list of plain triggers has, so that even a pulse of it counts.
    pub is_trigger: bool,
    /// Whether it stands in for all the logic that reads the variable.
    pub has_all_readers: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Inputs {
    /// By variable, while an accelerator is attached.
    roles: Option<Arc<[Role]>>,
    /// Those that have changed since it last settled, and by variable whether each is among them.
    changed: Vec<VarId>,
    is_changed: Vec<bool>,
    /// Whether it must settle, for their sake or for its own.
    pub is_unsettled: bool,
    pulses: Pulses,
}

impl Inputs {
    pub fn new(roles: Arc<[Role]>) -> Self {
        Self { is_changed: vec![false; roles.len()], roles: Some(roles), ..Self::default() }
    }

    pub fn is_attached(&self) -> bool {
        self.roles.is_some()
    }

    #[inline]
    pub fn role(&self, var: VarId) -> Role {
        self.roles.as_ref().map_or(Role::default(), |roles| roles[var.index()])
    }

    #[inline]
    pub fn needs_settling(&self) -> bool {
        self.is_unsettled
    }

    #[inline]
    pub(super) fn note_change(&mut self, var: VarId, at: usize, difference: u64, is_by_thread: bool) {
        let role = self.role(var);
        if !role.is_input {
            return;
        }
        if role.is_trigger {
            self.pulses.note(at, difference, is_by_thread);
        }
        self.is_unsettled = true;
        if !std::mem::replace(&mut self.is_changed[var.index()], true) {
            self.changed.push(var);
        }
    }

    #[inline]
    pub fn changed(&self) -> &[VarId] {
        &self.changed
    }

    #[inline]
    pub fn mark_settled(&mut self) {
        self.is_unsettled = false;
        while let Some(var) = self.changed.pop() {
            self.is_changed[var.index()] = false;
        }
    }

    /// Takes each word with the bits that have pulsed.
    #[inline]
    pub fn take_pulses(&mut self) -> impl Iterator<Item = (usize, u64)> {
        self.pulses.take()
    }
}
