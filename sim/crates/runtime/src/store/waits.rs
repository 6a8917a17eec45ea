//! Who waits at each sensitivity list, and what each waiter last saw there.

use fud3_sim_ir::{Edge, LogicWord, ProcessId, Value, VarId};
use smallvec::SmallVec;

use super::address::FrameId;
use crate::program::{ListId, Program, SensitivityList};

pub(crate) type ThreadId = u32;

/// Wakes a thread from one particular suspension. It is void once anything else has woken the thread.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Ticket {
    pub thread: ThreadId,
    pub turn: u64,
}

#[derive(Clone, Default)]
pub(crate) struct Waits {
    /// By list.
    queues: Vec<Queue>,
    /// The lists to sample once logic has settled.
    alerted: Vec<ListId>,
    /// The clocked processes that have been triggered, perhaps more than once.
    pub triggered: Vec<ProcessId>,
    /// The threads that run after those processes.
    pub woken: Vec<Ticket>,
    /// At time 0, processes start in order, and those from this one on do not yet wait for an edge.
    pub first_unstarted: Option<ProcessId>,
    /// The last variable that alerted a list, to name when time never passes.
    pub last_cause: Option<VarId>,
}

#[derive(Clone, Default)]
struct Queue {
    waiters: Vec<Waiter>,
    is_alerted: bool,
}

#[derive(Clone)]
pub(crate) struct Waiter {
    /// `None` for the list's clocked processes, which always wait.
    pub thread: Option<(Ticket, FrameId)>,
    /// One for each trigger.
    pub samples: SmallVec<[Sample; 2]>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Sample {
    pub word: LogicWord,
    /// The value, if it is more than a word.
    pub large: Option<Box<Value>>,
}

impl Sample {
    pub fn large(value: Value) -> Self {
        Self { word: LogicWord::X, large: Some(Box::new(value)) }
    }

    /// Moves on to a new sample, and returns whether that makes the edge.
    #[inline]
    pub fn advance(&mut self, now: Self, edge: Edge) -> bool {
        if now == *self {
            return false;
        }
        let before = std::mem::replace(self, now).word;
        match edge {
            Edge::Change => true,
            Edge::Rise => before.zeros() | self.word.ones() != 0,
            Edge::Fall => before.ones() | self.word.zeros() != 0,
        }
    }
}

impl Waits {
    pub fn new(program: &Program) -> Self {
        Self { queues: vec![Queue::default(); program.lists.all.len()], ..Self::default() }
    }

    #[inline]
    pub fn add(&mut self, list: ListId, waiter: Waiter) {
        self.queues[list as usize].waiters.push(waiter);
    }

    #[inline]
    pub fn has_waiters(&self, list: ListId) -> bool {
        !self.queues[list as usize].waiters.is_empty()
    }

    pub fn threads(&self, list: ListId) -> impl Iterator<Item = ThreadId> {
        self.queues[list as usize].waiters.iter().filter_map(|waiter| Some(waiter.thread?.0.thread))
    }

    /// Stops watching for the list's clocked processes.
    pub fn disarm(&mut self, list: ListId) {
        self.queues[list as usize].waiters.clear();
    }

    /// Forgets a thread that no longer waits at a list.
    pub fn dismiss(&mut self, list: ListId, thread: Ticket) {
        self.queues[list as usize].waiters.retain(|waiter| waiter.thread.is_none_or(|(ticket, _)| ticket != thread));
    }

    #[inline]
    pub fn alert(&mut self, list: ListId) {
        if !std::mem::replace(&mut self.queues[list as usize].is_alerted, true) {
            self.alerted.push(list);
        }
    }

    /// An accelerator makes its changes in an order of its own, which must not decide which thread wakes first.
    #[inline]
    pub fn sort_alerted(&mut self, program: &Program) {
        self.alerted.sort_by_key(|&id| program.lists.all[id as usize].reads_hardware.then_some(id));
    }

    /// Takes the alerted list at a position. Sampling one may alert more, so only the end empties them.
    #[inline]
    pub fn take_alerted(&mut self, position: usize) -> Option<ListId> {
        let Some(&list) = self.alerted.get(position) else {
            self.alerted.clear();
            return None;
        };
        self.queues[list as usize].is_alerted = false;
        Some(list)
    }

    /// Lends out the waiters of a list, to be sampled and [given back](Self::give_back).
    #[inline]
    pub fn lend(&mut self, list: ListId) -> Vec<Waiter> {
        std::mem::take(&mut self.queues[list as usize].waiters)
    }

    #[inline]
    pub fn give_back(&mut self, list: ListId, waiters: Vec<Waiter>) {
        self.queues[list as usize].waiters = waiters;
    }

    /// Notes that a waiter's trigger has fired. Returns whether the waiter goes on waiting.
    #[inline]
    pub fn fire(&mut self, list: &SensitivityList, waiter: &Waiter) -> bool {
        if let Some((thread, _)) = waiter.thread {
            self.woken.push(thread);
            return false;
        }
        let started = match self.first_unstarted {
            Some(first) if !list.is_level() => list.processes.partition_point(|&process| process < first),
            _ => list.processes.len(),
        };
        self.triggered.extend_from_slice(&list.processes[..started]);
        true
    }
}
