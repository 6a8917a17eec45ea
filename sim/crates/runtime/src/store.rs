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
mod values;
mod waits;

use fud3_sim_ir::{Bits, Hold, Logic, LogicWord, Type, Value, VarId, words};

use self::address::follow_to_write;
pub(crate) use self::address::{Address, Field, FrameId, Root, Step, Window, follow};
pub(crate) use self::forces::Force;
use self::forces::Forces;
pub(crate) use self::frames::{Frame, Frames, Outputs};
pub(crate) use self::heap::{Heap, Marks};
pub(crate) use self::inputs::{Inputs, Role};
use self::journal::Journal;
pub(crate) use self::modes::Cell;
use self::settling::Settling;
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
            (_, Value::Bits(bits)) => self.write_vector(program, address, &bits.into()),
            (_, Value::Logic(logic)) => self.write_vector(program, address, &logic),
            (Address::Words { var, at, .. }, value) => drop(self.write_array(program, *var, *at, &value)),
            (Address::Object { .. }, value) => self.modify(program, address, |stored| {
                let differs = *stored != value;
                *stored = value;
                differs
            }),
            _ => {}
        }
    }

    /// X and Z become 0 where there are only two states.
    pub fn write_vector(&mut self, program: &Program, address: &Address, value: &Logic) {
        match *address {
            Address::Nowhere => {}
            Address::Words { var, at, window } if window.gap == 0 => {
                let write = |word, mask, value| self.write_word(program, var, at + word, mask, value);
                window.for_each_word(value.ones().words(), write);
            }
            Address::Words { var, at, window } => {
                window.for_each_field(var, at, value, |field, word| self.write_field(program, field, word));
            }
            Address::Object { window, .. } => self.modify(program, address, |stored| window.write(stored, value)),
            Address::Parts(ref parts) => parts.iter().for_each(|part| self.write_vector(program, part, value)),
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
            Value::Logic(logic) => {
                let window = Window::whole(&Type::Logic(logic.width()));
                self.write_vector(program, &Address::Words { var, at, window }, logic);
                at + 2 * window.gap as usize
            }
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

    /// Writes the bits of `mask` in one word of a vector of two states in the layout.
    #[inline(always)]
    pub fn write_word(&mut self, program: &Program, var: VarId, at: usize, mask: u64, value: u64) {
        let difference = (self.values.words[at] ^ value) & self.unforced(at, mask);
        if difference != 0 {
            self.values.words[at] ^= difference;
            self.changed(program, var, at, 0, [difference, 0]);
        }
    }

    /// Both planes change before anyone hears of it, or a list would see an edge on the way.
    #[inline(always)]
    pub fn write_field(&mut self, program: &Program, Field { var, gap, at, mask }: Field, word: LogicWord) {
        let mask = self.unforced(at, mask);
        let known_at = at + gap as usize;
        let words = &mut self.values.words;
        let differences = [(words[at] ^ word.value) & mask, (words[known_at] ^ word.known) & mask];
        if differences != [0, 0] {
            words[at] ^= differences[0];
            words[known_at] ^= differences[1];
            self.changed(program, var, at, known_at, differences);
        }
    }

    /// Writes bits of any word of the layout, of either plane.
    pub fn write_any_word(&mut self, program: &Program, at: usize, mask: u64, value: u64) {
        let var = program.layout().owner(at);
        match program.layout().value_word(var, at) {
            Some(value_at) => {
                let field = Field { var, gap: (at - value_at) as u32, at: value_at, mask };
                self.write_field(program, field, LogicWord { value: self.values.words[value_at], known: value });
            }
            None => self.write_word(program, var, at, mask, value),
        }
    }

    #[inline(always)]
    fn unforced(&self, at: usize, mask: u64) -> u64 {
        if self.has_forces() { mask & !self.forces.held_bits(at) } else { mask }
    }

    /// The differences are those of a word and of its known plane.
    fn changed(&mut self, program: &Program, var: VarId, at: usize, known_at: usize, [value, known]: [u64; 2]) {
        if !matches!(self.writer, Writer::Comb { journal: true, .. }) {
            return self.announce(program, var, at, value | known);
        }
        self.journal.note_word(var, at, value);
        if known != 0 {
            self.journal.note_word(var, known_at, known);
        }
    }

    /// Tells logic, lists and an accelerator that these bits of this word have changed.
    #[inline]
    fn announce(&mut self, program: &Program, var: VarId, at: usize, difference: u64) {
        if !self.inputs.role(var).has_all_readers {
            program.logic.for_each_reader(var, at as u32, difference, |rank| self.settling.wake(rank));
        }
        self.inputs.note_change(var, at, difference, matches!(self.writer, Writer::Thread(_)));
        self.alert_lists(program, var);
    }

    /// Tells logic and lists that any part of the variable may have changed.
    pub fn announce_all(&mut self, program: &Program, var: VarId) {
        if !self.inputs.role(var).has_all_readers {
            program.logic.readers(var).for_each(|rank| self.settling.wake(rank));
        }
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
                self.announce(program, var, program.layout().value_word(var, at).unwrap_or(at), difference);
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
    pub fn sample(&self, &PlainTrigger { at, gap, offset, width, .. }: &PlainTrigger) -> Sample {
        let value = &self.values.words[at..];
        let known = (gap > 0).then(|| &value[gap as usize..]);
        if width <= 64 {
            let field = |plane| words::window(plane, offset.into()) & words::mask(width);
            return Sample {
                word: LogicWord { value: field(value), known: known.map_or(words::mask(width), field) },
                large: None,
            };
        }
        let field = |plane| Bits::select_words(plane, offset.into(), width);
        Sample::large(Logic::from_planes(field(value), &known.map_or_else(|| Bits::ones(width), field)).into())
    }
}

/// Forces.
impl Store {
    #[inline]
    pub fn has_forces(&self) -> bool {
        !self.forces.all().is_empty()
    }

    pub fn forces(&self) -> &[Force] {
        self.forces.all()
    }

    pub fn add_force(&mut self, force: Force) {
        self.forces.add(force, &mut self.values.frames);
    }

    pub fn release(&mut self, address: &Address, ty: &Type, hold: Hold) {
        self.forces.release(address, ty, hold, &mut self.values.frames);
    }

    /// Gives the bits that a force holds their value. Returns whether any changed.
    pub fn write_forced(&mut self, program: &Program, force: &Force, value: Value) -> bool {
        let before = self.values.read(&force.address, &force.value.ty);
        let held = self.forces.unlock(force, &value);
        self.write(program, &force.address, value);
        self.forces.relock(held);
        self.values.read(&force.address, &force.value.ty) != before
    }
}
