//! What is due: non-blocking updates in this time step, and events at later times.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use fud3_sim_ir::{LogicWord, Value, VarId};
use rustc_hash::FxHashMap;

use crate::WordWrite;
use crate::program::Program;
use crate::store::{Address, Field, Marks, Store, Ticket};
use crate::threads::Threads;

/// The most work that one time step may queue without doing any, in words of non-blocking assignments.
const MAX_BACKLOG: usize = 1 << 24;
/// What counts for work that is kept in a box of its own, beside the words of its value.
const BOXED: usize = 16;

#[derive(Clone, Default)]
pub(crate) struct EventQueue {
    /// What this time step has queued, beside the plain words in `updates`.
    backlog: usize,
    updates: Vec<Update>,
    events: BinaryHeap<Timed>,
    /// How many events there have been. Those of one time happen in the order in which they were made.
    serial: u64,
    /// The write that each inertial assignment has pending, by the address of its statement.
    drives: FxHashMap<usize, Drive>,
}

#[derive(Clone)]
enum Update {
    Word { var: VarId, at: usize, mask: u64, value: u64 },
    Field(Field, LogicWord),
    Other(Box<(Address, Value)>),
    Words(Vec<WordWrite>),
}

#[derive(Clone)]
struct Drive {
    serial: u64,
    address: Address,
    value: Value,
}

#[derive(Clone)]
struct Timed {
    time: u64,
    serial: u64,
    event: Event,
}

#[derive(Clone)]
enum Event {
    Wake(Ticket),
    Update(Box<Update>),
    Drive(usize),
}

/// A time that is `None` lies past the end of time, so what is due then never happens.
impl EventQueue {
    #[inline]
    pub fn update_word(&mut self, var: VarId, at: usize, mask: u64, value: u64) {
        self.updates.push(Update::Word { var, at, mask, value });
    }

    #[inline]
    pub fn update_field(&mut self, field: Field, word: LogicWord) {
        self.updates.push(Update::Field(field, word));
    }

    pub fn update(&mut self, address: Address, value: Value) {
        match (&address, &value) {
            (Address::Words { var, at, window }, Value::Bits(bits)) if window.gap == 0 => {
                window.for_each_word(bits.words(), |word, mask, value| self.update_word(*var, at + word, mask, value));
            }
            (Address::Words { var, at, window }, Value::Logic(logic)) if window.gap > 0 => {
                window.for_each_field(*var, *at, logic, |field, word| self.update_field(field, word));
            }
            _ => {
                self.add_backlog(size(&value));
                self.updates.push(Update::Other(Box::new((address, value))));
            }
        }
    }

    /// Counts work that is put off, and keeps so many words until then.
    pub fn add_backlog(&mut self, words: usize) {
        self.backlog += BOXED + words;
    }

    pub fn end_step(&mut self) {
        self.backlog = 0;
    }

    #[inline]
    pub fn is_overfull(&self) -> bool {
        self.backlog + self.updates.len() > MAX_BACKLOG
    }

    pub fn update_at(&mut self, time: Option<u64>, address: Address, value: Value) {
        self.add_backlog(size(&value));
        self.add(time, Event::Update(Box::new(Update::Other(Box::new((address, value))))));
    }

    pub fn update_words_at(&mut self, time: Option<u64>, writes: Vec<WordWrite>) {
        self.add(time, Event::Update(Box::new(Update::Words(writes))));
    }

    #[inline]
    pub fn wake_at(&mut self, time: Option<u64>, thread: Ticket) {
        self.add(time, Event::Wake(thread));
    }

    /// Replaces the write that `driver` has pending, unless that is of the same value.
    pub fn drive_at(&mut self, time: Option<u64>, driver: usize, address: Address, value: Value) {
        if self.drives.get(&driver).is_none_or(|pending| pending.value != value) {
            self.add(time, Event::Drive(driver));
            self.drives.insert(driver, Drive { serial: self.serial, address, value });
        }
    }

    #[inline]
    pub fn next_time(&self) -> Option<u64> {
        self.events.peek().map(|next| next.time)
    }

    /// The time of each event, with the thread that it wakes, if it does.
    pub fn scheduled(&self) -> impl Iterator<Item = (u64, Option<Ticket>)> {
        self.events.iter().map(|timed| (timed.time, if let Event::Wake(it) = timed.event { Some(it) } else { None }))
    }

    /// Makes a thread wake at a later time, as if it had gone to sleep just now.
    pub fn postpone(&mut self, thread: Ticket, time: u64) {
        self.events.retain(|timed| !matches!(timed.event, Event::Wake(woken) if woken == thread));
        self.wake_at(Some(time), thread);
    }

    /// The threads that a delay wakes at the next time.
    pub fn next_sleepers(&self) -> impl Iterator<Item = Ticket> {
        let time = self.next_time();
        self.events.iter().filter_map(move |timed| match timed.event {
            Event::Wake(thread) if Some(timed.time) == time => Some(thread),
            _ => None,
        })
    }

    /// How many delays have yet to end.
    pub fn pending(&self) -> usize {
        self.events.len()
    }

    /// When something next happens. What has been cancelled does not keep a run alive.
    #[inline]
    pub fn next_live_time(&mut self, threads: &Threads) -> Option<u64> {
        loop {
            let next = self.events.peek()?;
            let is_live = match next.event {
                Event::Wake(thread) => threads.is_valid(thread),
                Event::Update(_) => true,
                Event::Drive(driver) => self.is_pending(driver, next.serial),
            };
            if is_live {
                return Some(next.time);
            }
            self.events.pop();
        }
    }

    /// Lets the events of a time happen. Returns whether there were any.
    #[inline]
    pub fn release(&mut self, time: u64, program: &Program, store: &mut Store, threads: &mut Threads) -> bool {
        let any = self.next_time() == Some(time);
        while self.next_time() == Some(time)
            && let Some(Timed { serial, event, .. }) = self.events.pop()
        {
            match event {
                Event::Wake(thread) => threads.wake(thread),
                Event::Update(update) => self.updates.push(*update),
                Event::Drive(driver) => {
                    if self.is_pending(driver, serial)
                        && let Some(drive) = self.drives.remove(&driver)
                    {
                        store.write(program, &drive.address, drive.value);
                    }
                }
            }
        }
        any
    }

    /// Applies the non-blocking assignments. Returns whether there were any.
    #[inline]
    pub fn commit(&mut self, program: &Program, store: &mut Store) -> bool {
        if self.updates.is_empty() {
            return false;
        }
        for update in self.updates.drain(..) {
            match update {
                Update::Word { var, at, mask, value } => store.write_word(program, var, at, mask, value),
                Update::Field(field, word) => store.write_field(program, field, word),
                Update::Other(update) => store.write(program, &update.0, update.1),
                Update::Words(writes) => {
                    for WordWrite { at, mask, value } in writes {
                        // Most writes change nothing, which saves the search for their variable.
                        if (store.values.words[at] ^ value) & mask != 0 {
                            store.write_any_word(program, at, mask, value);
                        }
                    }
                }
            }
        }
        true
    }

    pub fn has_updates(&self) -> bool {
        !self.updates.is_empty()
    }

    /// Marks the objects that the pending writes keep alive.
    pub fn mark(&self, marks: &mut Marks) {
        let later = self.events.iter().filter_map(|timed| match &timed.event {
            Event::Update(update) => Some(&**update),
            _ => None,
        });
        for update in self.updates.iter().chain(later) {
            if let Update::Other(write) = update {
                marks.address(&write.0);
                marks.value(&write.1);
            }
        }
        for drive in self.drives.values() {
            marks.address(&drive.address);
            marks.value(&drive.value);
        }
    }

    fn is_pending(&self, driver: usize, serial: u64) -> bool {
        self.drives.get(&driver).is_some_and(|drive| drive.serial == serial)
    }

    #[inline]
    fn add(&mut self, time: Option<u64>, event: Event) {
        self.serial += 1;
        if let Some(time) = time {
            self.events.push(Timed { time, serial: self.serial, event });
        }
    }
}

/// The earliest is the greatest.
impl Ord for Timed {
    fn cmp(&self, other: &Self) -> Ordering {
        (other.time, other.serial).cmp(&(self.time, self.serial))
    }
}

impl PartialOrd for Timed {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Timed {
    fn eq(&self, other: &Self) -> bool {
        self.serial == other.serial
    }
}

impl Eq for Timed {}

/// Roughly, in words.
fn size(value: &Value) -> usize {
    match value {
        Value::Bits(bits) => bits.words().len(),
        Value::Logic(logic) => 2 * logic.ones().words().len(),
        Value::Real(_) | Value::Handle(_) => 1,
        Value::Text(text) => text.len() / 8,
        Value::Items(items) => items.iter().map(|item| 1 + size(item)).sum(),
        Value::Map(entries) => entries.values().map(|item| 2 + size(item)).sum(),
    }
}
