//! The values of a run. Every write goes through the [`Store`], which tells whoever is sensitive to it.
//!
//! Nothing here runs any of the design's code: a write only marks logic, lists and an accelerator for the scheduler.

mod address;
mod forces;
mod frames;
mod heap;
mod inputs;
mod journal;
mod modes;
mod pulses;
mod settling;
mod unknowns;
mod values;
mod waits;

use fud3_sim_ir::{Bits, Hold, Type, Value, VarId, words};

use self::address::follow_to_write;
pub(crate) use self::address::{Address, FrameId, Root, Step, Window, follow};
pub(crate) use self::forces::Force;
use self::forces::Forces;
pub(crate) use self::frames::{Frame, Frames, Outputs};
pub(crate) use self::heap::{Heap, Marks};
pub(crate) use self::inputs::{Inputs, Role, Unsettled};
use self::journal::Journal;
pub(crate) use self::modes::Cell;
use self::settling::Settling;
use self::unknowns::Unknowns;
pub(crate) use self::values::Values;
use self::waits::Waits;
pub(crate) use self::waits::{Sample, ThreadId, Ticket, Waiter};
use crate::program::{Home, ListId, PlainTrigger, Program};

#[derive(Clone, Default)]
pub(crate) struct Store {
    pub values: Values,
    pub writer: Writer,
    pub settling: Settling,
    pub waits: Waits,
    pub inputs: Inputs,
    journal: Journal,
    forces: Forces,
    /// Only during the first time step.
    unknowns: Option<Unknowns>,
    /// Whether each write needs more than its usual checks: at time 0, or while anything is forced.
    is_careful: bool,
}

/// What is running, which decides when others hear of its writes.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Writer {
    #[default]
    Other,
    Thread(ThreadId),
    /// With `journal`, others hear of its changes only once it has ended, and only of those that last.
    Comb {
        rank: u32,
        journal: bool,
    },
}

impl Store {
    pub fn new(program: &Program) -> Self {
        Self {
            values: Values::new(program),
            settling: Settling::new(program),
            waits: Waits::new(program),
            ..Self::default()
        }
    }

    pub fn write(&mut self, program: &Program, address: &Address, value: Value) {
        match (address, value) {
            (_, Value::Bits(bits)) => self.write_bits(program, address, &bits),
            (Address::Words { var, at, .. }, value) => drop(self.write_array(program, *var, *at, &value)),
            (Address::Object { .. }, value) => self.modify(program, address, |stored| {
                let differs = *stored != value;
                *stored = value;
                differs
            }),
            _ => {}
        }
    }

    pub fn write_bits(&mut self, program: &Program, address: &Address, bits: &Bits) {
        match address {
            Address::Nowhere => {}
            Address::Words { var, at, window } => window.for_each_word(bits.words(), |word, mask, value| {
                self.write_word(program, *var, at + word, mask, value)
            }),
            Address::Object { window, .. } => self.modify(program, address, |stored| match stored {
                Value::Bits(stored) => window.write(stored, bits),
                _ => false,
            }),
            Address::Parts(parts) => parts.iter().for_each(|part| self.write_bits(program, part, bits)),
        }
    }

    /// Returns the word after the last.
    fn write_array(&mut self, program: &Program, var: VarId, at: usize, value: &Value) -> usize {
        match value {
            Value::Items(items) => items.iter().fold(at, |at, item| self.write_array(program, var, at, item)),
            Value::Bits(bits) => bits.words().iter().fold(at, |at, &word| {
                self.write_word(program, var, at, u64::MAX, word);
                at + 1
            }),
            _ => at,
        }
    }

    /// Changes a value outside the layout where it is. `change` returns whether it did.
    pub fn modify(&mut self, program: &Program, address: &Address, change: impl FnOnce(&mut Value) -> bool) {
        let Address::Object { root, path, .. } = address else { return };
        let is_journalled = matches!(self.writer, Writer::Comb { journal: true, .. });
        let stored = match *root {
            Root::Local(frame, local) => match self.values.frames[frame].values.get_mut(local.index()) {
                Some(stored) => stored,
                None => return,
            },
            Root::Property { object, index, .. } => {
                match self.values.heap.get_mut(object).and_then(|object| object.properties.get_mut(index as usize)) {
                    Some(stored) => stored,
                    None => return,
                }
            }
            Root::Var(var, _) if self.forces.holds_object(var) => return,
            Root::Var(var, slot) => {
                let stored = &mut self.values.objects[slot as usize];
                if is_journalled {
                    self.journal.note_object(var, stored);
                }
                stored
            }
        };
        let mut grew = false;
        let changed = follow_to_write(stored, path, &mut grew).is_some_and(change);
        if let Root::Property { changes, .. } = *root
            && (changed || grew)
        {
            self.count_change(program, changes);
        }
        if let Root::Var(var, _) = *root
            && (changed || grew)
            && !is_journalled
        {
            self.announce_all(program, var);
        }
    }

    /// Tells whoever is sensitive to a property that it has changed in some object.
    #[inline]
    pub fn count_change(&mut self, program: &Program, changes: VarId) {
        let is_watched =
            !program.lists.of_var[changes.index()].is_empty() || program.logic.readers(changes).next().is_some();
        if is_watched && let Home::Words(at) = program.homes[changes.index()] {
            let count = self.values.words[at as usize] + 1;
            self.write_word(program, changes, at as usize, u32::MAX.into(), count);
        }
    }

    /// Writes the bits of `mask` in one word of the layout.
    #[inline(always)]
    pub fn write_word(&mut self, program: &Program, var: VarId, at: usize, mask: u64, value: u64) {
        let word = &mut self.values.words[at];
        let difference = (*word ^ value) & mask;
        if self.is_careful {
            self.flip_carefully(program, var, at, difference);
        } else if difference != 0 {
            *word ^= difference;
            self.changed(program, var, at, difference);
        }
    }

    #[cold]
    fn flip_carefully(&mut self, program: &Program, var: VarId, at: usize, difference: u64) {
        let difference = difference & !self.forces.held_bits(at);
        self.values.words[at] ^= difference;
        let is_by_logic = match self.writer {
            Writer::Comb { .. } => true,
            Writer::Other => program.logic.deferred.contains(&var),
            Writer::Thread(_) => false,
        };
        if !is_by_logic {
            self.make_known(program, var);
        }
        if difference != 0 {
            self.changed(program, var, at, difference);
        }
    }

    fn changed(&mut self, program: &Program, var: VarId, at: usize, difference: u64) {
        match self.writer {
            Writer::Comb { journal: true, .. } => self.journal.note_word(var, at, difference),
            _ => self.announce(program, var, at, difference),
        }
    }

    /// Tells logic, lists and an accelerator that these bits of this word have changed.
    #[inline]
    fn announce(&mut self, program: &Program, var: VarId, at: usize, difference: u64) {
        program.logic.for_each_reader(var, at as u32, difference, |rank| self.settling.wake(rank));
        self.inputs.note_change(var, at, difference, matches!(self.writer, Writer::Thread(_)));
        self.alert_lists(program, var);
    }

    /// Tells logic and lists that any part of the variable may have changed.
    pub fn announce_all(&mut self, program: &Program, var: VarId) {
        program.logic.readers(var).for_each(|rank| self.settling.wake(rank));
        self.alert_lists(program, var);
    }

    /// Announces the changes that the process which has just ended did not undo.
    pub fn announce_journal(&mut self, program: &Program) {
        let mut flips = std::mem::take(&mut self.journal.flips);
        flips.sort_unstable_by_key(|&(at, ..)| at);
        for word in flips.chunk_by(|a, b| a.0 == b.0) {
            let (at, var, _) = word[0];
            let difference = word.iter().fold(0, |difference, (_, _, flipped)| difference ^ flipped);
            if difference != 0 {
                self.announce(program, var, at, difference);
            }
        }
        flips.clear();
        self.journal.flips = flips;
        while let Some((var, old)) = self.journal.old_objects.pop() {
            if matches!(program.homes[var.index()], Home::Object(slot) if self.values.objects[slot as usize] != old) {
                self.announce_all(program, var);
            }
        }
    }

    #[inline(always)]
    fn alert_lists(&mut self, program: &Program, var: VarId) {
        let lists = &program.lists.of_var[var.index()];
        if !lists.is_empty() {
            self.alert(program, lists, var);
        }
    }

    fn alert(&mut self, program: &Program, lists: &[ListId], var: VarId) {
        for &id in lists {
            if !self.waits.has_waiters(id) {
                continue;
            }
            self.waits.last_cause = Some(var);
            match (self.writer, &program.lists.all[id as usize].plain) {
                // A thread may undo its write before it suspends, and the pulse still counts.
                (Writer::Thread(_), Some(triggers)) => self.check_plain_list(program, id, triggers),
                _ => self.waits.alert(id),
            }
        }
    }

    /// Samples a list of plain triggers, and notes each waiter for which one fires.
    pub fn check_plain_list(&mut self, program: &Program, id: ListId, triggers: &[PlainTrigger]) {
        let mut waiters = self.waits.lend(id);
        waiters.retain_mut(|waiter| {
            let mut fired = false;
            for (trigger, last) in triggers.iter().zip(&mut waiter.samples) {
                fired |= last.advance(self.sample(trigger), trigger.edge);
            }
            !fired || self.waits.fire(&program.lists.all[id as usize], waiter)
        });
        self.waits.give_back(id, waiters);
    }

    #[inline]
    pub fn sample(&self, &PlainTrigger { var, at, offset, width, .. }: &PlainTrigger) -> Sample {
        let stored = &self.values.words[at..];
        let is_unknown = self.is_unknown(var);
        if width <= 64 {
            return Sample { word: words::window(stored, offset.into()) & words::mask(width), large: None, is_unknown };
        }
        Sample { word: 0, large: Some(Box::new(Bits::select_words(stored, offset.into(), width).into())), is_unknown }
    }
}

/// Forces and time 0, which both need a closer look at each write.
impl Store {
    #[inline]
    pub fn is_careful(&self) -> bool {
        self.is_careful
    }

    fn review_care(&mut self) {
        self.is_careful = self.unknowns.is_some() || !self.forces.all().is_empty();
    }

    pub fn forces(&self) -> &[Force] {
        self.forces.all()
    }

    pub fn add_force(&mut self, force: Force) {
        self.forces.add(force, &mut self.values.frames);
        self.review_care();
    }

    pub fn release(&mut self, address: &Address, ty: &Type, hold: Hold) {
        self.forces.release(address, ty, hold, &mut self.values.frames);
        self.review_care();
    }

    /// Gives the bits that a force holds their value. Returns whether any changed.
    pub fn write_forced(&mut self, program: &Program, force: &Force, value: Value) -> bool {
        let before = self.values.read(&force.address, &force.value.ty);
        let held = self.forces.unlock(force, &value);
        self.write(program, &force.address, value);
        self.forces.relock(held);
        self.values.read(&force.address, &force.value.ty) != before
    }

    pub fn begin_time_zero(&mut self, program: &Program) {
        self.unknowns = Some(Unknowns::new(program));
        self.review_care();
    }

    pub fn end_time_zero(&mut self) {
        self.unknowns = None;
        self.waits.forget_unknowns();
        self.review_care();
    }

    #[inline]
    pub fn is_unknown(&self, var: VarId) -> bool {
        self.unknowns.as_ref().is_some_and(|unknowns| unknowns.contains(var))
    }

    /// Once logic has settled: makes known the outputs of the processes whose inputs are.
    pub fn resolve_outputs(&mut self, program: &Program) {
        while let Some(rank) = self.unknowns.as_mut().and_then(Unknowns::take_resolved) {
            program.logic.outputs[rank as usize].iter().for_each(|&var| self.make_known(program, var));
        }
    }

    fn make_known(&mut self, program: &Program, var: VarId) {
        if self.unknowns.as_mut().is_some_and(|unknowns| unknowns.remove(program, var)) {
            self.alert_lists(program, var);
        }
    }
}
