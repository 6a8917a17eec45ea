//! What a clock loop takes over from the scheduler, and the words in which it keeps that.
//!
//! The words follow those of the design's layout. The scheduler fills them before the loop runs, and reads them back.

use fud3_sim_ir::{LocalId, Node, ProcessId, RoutineId, Stmt, Type, VarId, walk};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Bench {
    /// How many words the state has, with these.
    pub words: usize,
    /// The free clocks that the loop drives.
    pub clocks: Vec<VarId>,
    /// With several clocks the loop goes by time steps. With one it goes by whole cycles, and has no timetable.
    pub timetable: Option<Timetable>,
    /// The clocked processes that are interpreted outside the loop, and run within it.
    pub processes: Vec<ProcessId>,
    /// In the order in which they run.
    pub strands: Vec<Strand>,
    /// The locals of each frame that have words, with the first of those.
    pub frames: Vec<Vec<(LocalId, Type, u32)>>,
    /// Each has a word that says whether the scheduler must hear of a change.
    pub watched: Vec<(VarId, u32)>,
    pub queues: Vec<QueueWords>,
    /// The seeds of `$random` and of `$urandom`.
    pub seeds: Option<[u32; 2]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Timetable {
    /// The time of the last step, of the next, and of the latest that may run.
    pub last: u32,
    pub next: u32,
    pub until: u32,
    pub clocks: Vec<ClockWords>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ClockWords {
    /// The time of its next edge, and whether that is in the next step.
    pub edge: u32,
    pub is_due: u32,
    /// How long it stays low, and high.
    pub durations: [u32; 2],
}

/// The code of a thread: a process, or one branch of a fork that it reaches.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Strand {
    pub process: ProcessId,
    /// Holds the number of the site at which the thread waits. Past the last, it waits elsewhere.
    pub position: u32,
    pub sites: Vec<Site>,
}

/// A wait for a clock, after the calls that lead to it.
pub type Site = Vec<Stop>;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Stop {
    /// `None` in the body of the process.
    pub routine: Option<RoutineId>,
    /// Its place among the [`stops`] of that body.
    pub number: u32,
    /// Its place in [`Bench::frames`].
    pub frame: u32,
}

/// The front of a queue and all that is pushed to it, in a ring.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct QueueWords {
    pub var: VarId,
    pub ring: u32,
    /// How many elements have left the ring, and how many have entered it.
    pub head: u32,
    pub tail: u32,
    /// Where the elements belong that are not in the ring, or past every tail, and how many they are.
    pub gap: u32,
    pub hidden: u32,
}

impl QueueWords {
    pub const CAPACITY: u32 = 256;
}

/// The waits for events and the calls of a body, in order.
pub fn stops(body: &[Stmt]) -> Vec<&Stmt> {
    let mut stops = Vec::new();
    walk(body, &mut |node| {
        if let Node::Stmt(stmt @ (Stmt::Await(_) | Stmt::Call(_))) = node {
            stops.push(stmt);
        }
    });
    stops
}
