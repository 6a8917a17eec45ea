//! A record of some stretches of the cycles of a running design.

use super::samples::Samples;
use crate::action::{self, Target};
use crate::cycle::Cycle;
use crate::graph::{Op, Slot};

/// A register with more values than this holds data, not control.
const MAX_VALUES: usize = 1024;
/// What happens in no more than one cycle of so many is not worth planning for.
pub(super) const SELDOM: u32 = 64;
/// A profile is taken in so many stretches, so that it sees more than one phase of a run.
const STRETCHES: u32 = 16;
/// The pause after each is for this much work, in nodes, and for at most this many stretches' time.
const PAUSE_WORK: usize = 50_000_000;
const MAX_PAUSE: u32 = 15;

pub struct Profile {
    pub(super) registers: Vec<History>,
    pub(super) samples: Samples,
    pub(super) cycles: u32,
    length: u32,
}

/// The values that one register took.
pub(super) struct History {
    pub slot: Slot,
    pub width: u32,
    /// Each is a cycle and the value from then on.
    pub changes: Vec<(u32, u64)>,
    /// The latest of those values, kept here to be compared with cheaply.
    last: Option<u64>,
}

impl History {
    pub fn at(&self, cycle: u32) -> u64 {
        self.changes[self.changes.partition_point(|&(from, _)| from <= cycle) - 1].1
    }

    /// Sorted.
    pub fn values(&self) -> Vec<u64> {
        let mut values: Vec<u64> = self.changes.iter().map(|&(_, value)| value).collect();
        values.sort_unstable();
        values.dedup();
        values
    }
}

impl Profile {
    /// For this many cycles.
    pub fn new(cycle: &Cycle, length: u32) -> Self {
        let graph = &cycle.graph;
        let cone = graph.cone(action::roots(&cycle.actions).into_iter().chain([cycle.declines]));
        let read = |id| if let Op::Word(slot) = graph[id].op { Some((slot, graph.width(id))) } else { None };
        let mut slots: Vec<_> = graph.ids().filter(|id| cone[id.index()]).filter_map(read).collect();
        action::for_each_write(&cycle.actions, &mut |write, _| {
            if let Target::Word(slot @ Slot::State(_)) = write.target {
                slots.push((slot, graph.width(write.value)));
            }
        });
        slots.retain(|&(slot, _)| action::memory_of(&cycle.memories, slot).is_none());
        slots.sort_unstable();
        slots.dedup();
        let registers = slots.into_iter().map(|(slot, width)| History { slot, width, changes: Vec::new(), last: None });
        Self { registers: registers.collect(), samples: Samples::new(graph), cycles: 0, length }
    }

    pub fn is_complete(&self) -> bool {
        self.cycles >= self.length
    }

    pub(super) fn is_busy(&self, register: &History) -> bool {
        register.changes.len() as u32 > self.cycles / SELDOM
    }

    /// How many cycles should pass unrecorded before the next is.
    pub fn pause(&self, cycle: &Cycle) -> u64 {
        let stretch = self.length.div_ceil(STRETCHES);
        let cycles = (PAUSE_WORK / cycle.graph.len()).min((stretch * MAX_PAUSE) as usize);
        if stretch > 1 && self.cycles.is_multiple_of(stretch) { cycles as u64 } else { 0 }
    }

    /// Notes the state from which a cycle is about to run.
    pub fn record(&mut self, cycle: &Cycle, state: &[u64], scratch: &[u64]) {
        for register in &mut self.registers {
            let value = register.slot.read(state, scratch);
            if register.last.replace(value) != Some(value) {
                register.changes.push((self.cycles, value));
            }
        }
        // One cycle of so many, at an irregular place so as not to keep step with a loop of the design.
        let step = self.length.div_ceil(Samples::COUNT);
        if self.cycles % step == (self.cycles / step).wrapping_mul(0x9e37_79b9).rotate_left(16) % step {
            self.samples.take(cycle, state, scratch);
        }
        self.cycles += 1;
        if self.cycles.is_power_of_two() || self.is_complete() {
            let is_control =
                |register: &History| register.width <= MAX_VALUES.ilog2() || register.values().len() <= MAX_VALUES;
            self.registers.retain(is_control);
        }
    }
}
