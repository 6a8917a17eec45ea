//! The simulation's side of a waveform: finds the words that have changed, and passes them on in batches.

use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::mpsc::{self, SyncSender};
use std::thread::JoinHandle;

use fud3_sim_ir::{Value, words};

use super::outline::{Outline, Track};
use super::writer::{self, Batch, Mark, Step};
use crate::machine::State;

/// How many changes make a batch.
const BATCH: usize = 1 << 15;
/// How many words are compared at once, with vector instructions, before any is looked at by itself.
const STRETCH: usize = 16;

pub(super) struct Recorder {
    /// The shown words of the layout, in order. They and then the reals are numbered as cells.
    runs: Vec<Range<usize>>,
    reals: Vec<usize>,
    /// The last value of each cell.
    cells: Vec<u64>,
    /// Room for the changes of one time step.
    scratch: Vec<(u32, u64)>,
    last_time: Option<u64>,
    batch: Batch,
    batches: SyncSender<Batch>,
    writer: JoinHandle<io::Result<()>>,
}

impl Recorder {
    pub fn new(path: &Path, outline: Outline, limit: Option<u64>) -> io::Result<Self> {
        let position = |track: Track| match track {
            Track::Vector { at, .. } | Track::Event { at } => (false, at),
            Track::Real { slot } => (true, slot),
        };
        let mut order: Vec<usize> = (0..outline.tracks.len()).collect();
        order.sort_by_key(|&track| position(outline.tracks[track]));
        let (mut runs, mut reals, mut owners) = (Vec::<Range<usize>>::new(), Vec::new(), Vec::new());
        for index in order {
            let count = words::count(outline.tracks[index].width());
            owners.extend(std::iter::repeat_n(index as u32, count));
            match (position(outline.tracks[index]), runs.last_mut()) {
                ((true, slot), _) => reals.push(slot),
                ((_, at), Some(run)) if run.end == at => run.end += count,
                ((_, at), _) => runs.push(at..at + count),
            }
        }
        let (cells, scratch) = (vec![0; owners.len()], vec![(0, 0); owners.len() + 1]);
        let (batches, receiver) = mpsc::sync_channel(4);
        let writer = writer::start(path, &outline, &owners, limit, receiver)?;
        Ok(Self { runs, reals, cells, scratch, last_time: None, batch: Batch::default(), batches, writer })
    }

    /// Returns false if the writer has given up.
    pub fn sample(&mut self, state: &State, mark: Option<Mark>) -> bool {
        if Some(state.time) < self.last_time {
            return true;
        }
        self.last_time = Some(state.time);
        let count = self.find_changes(state);
        if count > 0 || mark.is_some() {
            self.batch.changes.extend_from_slice(&self.scratch[..count]);
            self.batch.steps.push(Step { time: state.time, changes: count, mark });
        }
        self.batch.changes.len() + self.batch.steps.len() < BATCH || self.send()
    }

    pub fn flush(&mut self) {
        self.batch.flush = true;
        self.send();
    }

    pub fn finish(mut self, time: u64) -> io::Result<()> {
        self.batch.steps.push(Step { time: time.max(self.last_time.unwrap_or(0)), changes: 0, mark: None });
        self.send();
        drop(self.batches);
        self.writer.join().unwrap_or_else(|_| Err(io::Error::other("its writer has crashed")))
    }

    fn find_changes(&mut self, state: &State) -> usize {
        let (mut count, mut cell, cells, scratch) = (0, 0, &mut self.cells[..], &mut self.scratch[..]);
        for run in &self.runs {
            let (stretches, rest) = state.words[run.clone()].as_chunks::<STRETCH>();
            for now in stretches {
                let last = &mut cells[cell..cell + STRETCH];
                if last.iter().zip(now).fold(0, |differences, (last, now)| differences | last ^ now) != 0 {
                    count += note_changes(cell, last, now, &mut scratch[count..count + STRETCH]);
                }
                cell += STRETCH;
            }
            count += note_changes(cell, &mut cells[cell..], rest, &mut scratch[count..]);
            cell += rest.len();
        }
        for (cell, &slot) in (cell..).zip(&self.reals) {
            let now = if let Value::Real(real) = state.objects[slot] { real.to_bits() } else { 0 };
            count += note_changes(cell, &mut cells[cell..], &[now], &mut scratch[count..]);
        }
        count
    }

    fn send(&mut self) -> bool {
        let next = Batch { changes: Vec::with_capacity(self.batch.changes.len()), ..Batch::default() };
        self.batches.send(std::mem::replace(&mut self.batch, next)).is_ok()
    }
}

/// Brings the cells from `first` on up to date, and returns how many changes it has put in `changes`.
#[inline(always)]
fn note_changes(first: usize, last: &mut [u64], now: &[u64], changes: &mut [(u32, u64)]) -> usize {
    let mut count = 0;
    for ((cell, last), &now) in (first as u32..).zip(last).zip(now) {
        // Which words change is unpredictable, so this has no branch.
        changes[count] = (cell, now);
        count += usize::from(std::mem::replace(last, now) != now);
    }
    count
}
