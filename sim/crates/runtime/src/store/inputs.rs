//! What an attached accelerator has yet to be told of the changes to its inputs.

use std::sync::Arc;

use fud3_sim_ir::VarId;

use super::pulses::Pulses;

/// What an accelerator does with a variable.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Role {
    #[default]
    None,
    Input,
    /// An input that a list of plain triggers has, so that even a pulse of it counts.
    Trigger,
}

/// Which inputs have changed since the accelerator last settled.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Unsettled {
    #[default]
    None,
    One(VarId),
    Any,
}

#[derive(Clone, Default)]
pub(crate) struct Inputs {
    /// By variable, while an accelerator is attached.
    roles: Option<Arc<[Role]>>,
    pub unsettled: Unsettled,
    pulses: Pulses,
}

impl Inputs {
    pub fn new(roles: Arc<[Role]>) -> Self {
        Self { roles: Some(roles), ..Self::default() }
    }

    pub fn is_attached(&self) -> bool {
        self.roles.is_some()
    }

    #[inline]
    pub fn role(&self, var: VarId) -> Role {
        self.roles.as_ref().map_or(Role::None, |roles| roles[var.index()])
    }

    #[inline]
    pub fn needs_settling(&self) -> bool {
        self.unsettled != Unsettled::None
    }

    #[inline]
    pub(super) fn note_change(&mut self, var: VarId, at: usize, difference: u64, is_by_thread: bool) {
        match self.role(var) {
            Role::None => return,
            Role::Input => {}
            Role::Trigger => self.pulses.note(at, difference, is_by_thread),
        }
        self.unsettled = if self.needs_settling() { Unsettled::Any } else { Unsettled::One(var) };
    }

    /// Takes each word with the bits that have pulsed.
    #[inline]
    pub fn take_pulses(&mut self) -> impl Iterator<Item = (usize, u64)> {
        self.pulses.take()
    }
}
