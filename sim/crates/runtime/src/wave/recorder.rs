//! The simulation's side of a waveform: finds the words that have changed, and passes them on in batches.

use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle};

use fud3_sim_ir::{Value, words};

use super::outline::{Outline, Track};
use super::writer::{Batch, Mark, Step, Writer};
use crate::machine::State;

/// How many changes make a batch.
const BATCH: usize = 1 << 15;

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
        let writer = Writer::new(path, outline, owners, limit)?;
        let (batches, receiver) = mpsc::sync_channel(4);
        let writer = thread::Builder::new().name("waveform".into()).spawn(move || writer.run(receiver))?;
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
        let (mut count, mut cell) = (0, 0);
        let mut compare = |values: &[u64]| {
            for (last, &now) in self.cells[cell..].iter_mut().zip(values) {
                // Which words change is unpredictable, so this has no branch.
                self.scratch[count] = (cell as u32, now);
                count += usize::from(std::mem::replace(last, now) != now);
                cell += 1;
            }
        };
        self.runs.iter().for_each(|run| compare(&state.words[run.clone()]));
        for &slot in &self.reals {
            compare(&[if let Value::Real(real) = state.objects[slot] { real.to_bits() } else { 0 }]);
        }
        count
    }

    fn send(&mut self) -> bool {
        let next = Batch { changes: Vec::with_capacity(self.batch.changes.len()), ..Batch::default() };
        self.batches.send(std::mem::replace(&mut self.batch, next)).is_ok()
    }
}
