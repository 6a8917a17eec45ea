//! Writes, and how those who care hear of them.

use fud3_sim_ir::{Bits, Value, VarId};

use super::address::{Address, Root, Step, Window, follow_to_write};
use super::{Machine, Running};

impl Machine<'_> {
    pub(crate) fn write(&mut self, address: &Address, value: Value) {
        match (address, value) {
            (_, Value::Bits(bits)) => self.write_bits(address, &bits),
            (Address::Words { var, at, .. }, value) => drop(self.write_array(*var, *at, &value)),
            (Address::Object { root, path, .. }, value) => self.change_object(*root, path, |stored| {
                let differs = *stored != value;
                *stored = value;
                differs
            }),
            _ => {}
        }
    }

    pub(crate) fn write_bits(&mut self, address: &Address, bits: &Bits) {
        match address {
            Address::Nowhere => {}
            Address::Words { var, at, window } => {
                window.for_each_word(bits.words(), |word, mask, value| self.store(*var, at + word, mask, value));
            }
            Address::Object { root, path, window } => self.change_object(*root, path, |stored| match stored {
                Value::Bits(stored) => overwrite(stored, *window, bits),
                _ => false,
            }),
            Address::Parts(parts) => parts.iter().for_each(|part| self.write_bits(part, bits)),
        }
    }

    /// Returns the word after the last.
    fn write_array(&mut self, var: VarId, at: usize, value: &Value) -> usize {
        match value {
            Value::Items(items) => items.iter().fold(at, |at, item| self.write_array(var, at, item)),
            Value::Bits(bits) => bits.words().iter().fold(at, |at, &word| {
                self.store(var, at, u64::MAX, word);
                at + 1
            }),
            _ => at,
        }
    }

    /// Changes a list or a map where it is. `change` returns whether it did.
    pub(crate) fn modify(&mut self, address: &Address, change: impl FnOnce(&mut Value) -> bool) {
        if let Address::Object { root, path, .. } = address {
            self.change_object(*root, path, change);
        }
    }

    fn change_object(&mut self, root: Root, path: &[Step], change: impl FnOnce(&mut Value) -> bool) {
        let journal = matches!(self.running, Running::Comb { journal: true, .. });
        let stored = match root {
            Root::Local(frame, local) => &mut self.state.frames[frame].values[local.index()],
            Root::Var(var, _) if self.state.forces.holds_object(var) => return,
            Root::Var(var, slot) => {
                let stored = &mut self.state.objects[slot as usize];
                if journal {
                    self.state.settling.note_object(var, stored);
                }
                stored
            }
        };
        let mut grew = false;
        let changed = follow_to_write(stored, path, &mut grew).is_some_and(change);
        if let Root::Var(var, _) = root
            && (changed || grew)
            && !journal
        {
            self.announce_all(var);
        }
    }

    /// Writes the bits of `mask` in one word of the layout.
    #[inline(always)]
    pub(super) fn store(&mut self, var: VarId, at: usize, mask: u64, value: u64) {
        let word = &mut self.state.words[at];
        let difference = (*word ^ value) & mask;
        if self.is_careful {
            self.store_carefully(var, at, difference);
        } else if difference != 0 {
            *word ^= difference;
            self.changed(var, at, difference);
        }
    }

    #[cold]
    fn store_carefully(&mut self, var: VarId, at: usize, difference: u64) {
        let difference = difference & !self.state.forces.held_bits(at);
        self.state.words[at] ^= difference;
        let is_by_logic = match self.running {
            Running::Comb { .. } => true,
            Running::Other => self.program.logic.deferred.contains(&var),
            Running::Thread(_) => false,
        };
        if !is_by_logic {
            self.make_known(var);
        }
        if difference != 0 {
            self.changed(var, at, difference);
        }
    }

    fn changed(&mut self, var: VarId, at: usize, difference: u64) {
        match self.running {
            Running::Comb { journal: true, .. } => self.state.settling.note_word(var, at, difference),
            _ => self.announce(var, at, difference),
        }
    }

    /// Tells those who care that these bits of this word have changed.
    #[inline]
    pub(super) fn announce(&mut self, var: VarId, at: usize, difference: u64) {
        let settling = &mut self.state.settling;
        self.program.logic.for_each_reader(var, at as u32, difference, |rank| settling.wake(rank));
        self.acceleration.note_change(var, at, difference, matches!(self.running, Running::Thread(_)));
        self.alert_sensors(var);
    }

    /// Tells those who care that any part of the variable may have changed.
    pub(super) fn announce_all(&mut self, var: VarId) {
        self.program.logic.readers(var).for_each(|rank| self.state.settling.wake(rank));
        self.alert_sensors(var);
    }
}

/// Returns whether anything changed.
fn overwrite(stored: &mut Bits, window: Window, value: &Bits) -> bool {
    if window.low >= window.high {
        return false;
    }
    let width = window.high - window.low;
    let new = value.select(i64::from(window.low) - window.offset, width);
    let differs = stored.slice(window.low, width) != new;
    stored.set_slice(window.low, &new);
    differs
}
