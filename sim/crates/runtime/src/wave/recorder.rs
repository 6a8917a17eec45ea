//! The simulation's side of a waveform: finds the words that have changed, and passes them on in batches.

use std::io;
use std::path::Path;

use fud3_sim_ir::{Bits, Value};

use super::outline::{ObjectPart, Outline, Source};
use super::writer::{Batch, Mark, Step, Thread};
use crate::store::Values;

/// How many changes make a batch.
const BATCH: usize = 1 << 14;
const WINDOW: usize = u64::BITS as usize;

/// The shown words of the layout, in order, then those of objects and then the parameters are numbered as cells.
pub(super) struct Recorder {
    windows: Vec<Window>,
    object_words: Vec<ObjectWord>,
    last_time: Option<u64>,
    batch: Batch,
    writer: Thread,
}

/// Consecutive words of the layout, which are compared together.
struct Window {
    at: usize,
    /// A bit for each word that is shown.
    shown: u64,
    cells: [u32; WINDOW],
    last: [u64; WINDOW],
}

/// A word of a real, or of a member of an unpacked struct.
struct ObjectWord {
    part: ObjectPart,
    word: usize,
    cell: u32,
    last: u64,
}

impl ObjectWord {
    fn read(&self, values: &Values) -> Option<u64> {
        let mut value = &values.objects[self.part.slot];
        for &position in &self.part.positions {
            let Value::Items(items) = value else { return None };
            value = items.get(position)?;
        }
        match value {
            Value::Real(real) => Some(real.to_bits()),
            Value::Bits(bits) => bits.words().get(self.word).copied(),
            Value::Logic(logic) => logic.planes().iter().flat_map(Bits::words).nth(self.word).copied(),
            _ => None,
        }
    }
}

impl Window {
    fn add_changes(&mut self, words: &[u64], changes: &mut Vec<(u32, u64)>) {
        let now = &words[self.at..][..=self.shown.ilog2() as usize];
        if *now == self.last[..now.len()] {
            return;
        }
        // Which words change is unpredictable, so they are found without a branch.
        let changed = now.iter().zip(&self.last).rev().fold(0, |bits, (now, last)| bits << 1 | u64::from(now != last));
        self.last[..now.len()].copy_from_slice(now);
        let mut left = changed & self.shown;
        changes.extend((0..left.count_ones()).map(|_| {
            let n = left.trailing_zeros() as usize % WINDOW;
            left &= left - 1;
            (self.cells[n], self.last[n])
        }));
    }
}

impl Recorder {
    pub fn new(path: &Path, outline: Outline, limit: Option<u64>) -> io::Result<Self> {
        let mut order: Vec<usize> = (0..outline.tracks.len()).collect();
        order.sort_by_key(|&track| outline.tracks[track].source);
        let mut windows = Vec::new();
        let mut object_words = Vec::new();
        let mut owners = Vec::new();
        for index in order {
            let track = outline.tracks[index];
            for word in 0..track.words() {
                let cell = owners.len() as u32;
                match track.source {
                    Source::Layout(first) => show(&mut windows, first + word, cell),
                    Source::Object(part) => {
                        let part = outline.objects[part].clone();
                        object_words.push(ObjectWord { part, word, cell, last: 0 });
                    }
                    Source::Constant(_) => {}
                }
                owners.push(index as u32);
            }
        }
        let writer = Thread::start(path, &outline, &owners, limit)?;
        Ok(Self { windows, object_words, last_time: None, batch: Batch::default(), writer })
    }

    /// Returns false if the writer has given up.
    pub fn sample(&mut self, time: u64, values: &Values, mark: Option<Mark>) -> bool {
        if Some(time) < self.last_time {
            return true;
        }
        self.last_time = Some(time);
        let before = self.batch.changes.len();
        let Batch { steps, changes, .. } = &mut self.batch;
        self.windows.iter_mut().for_each(|window| window.add_changes(&values.words, changes));
        for word in &mut self.object_words {
            let now = word.read(values).unwrap_or(0);
            if std::mem::replace(&mut word.last, now) != now {
                changes.push((word.cell, now));
            }
        }
        if changes.len() > before || mark.is_some() {
            steps.push(Step { time, changes: changes.len() - before, mark });
        }
        changes.len() + steps.len() < BATCH || self.writer.send(&mut self.batch)
    }

    pub fn flush(&mut self) {
        self.batch.flush = true;
        self.writer.send(&mut self.batch);
    }

    pub fn finish(mut self, time: u64, notes: Vec<String>) -> io::Result<()> {
        self.batch.notes = notes;
        self.batch.steps.push(Step { time: time.max(self.last_time.unwrap_or(0)), changes: 0, mark: None });
        self.writer.send(&mut self.batch);
        self.writer.finish()
    }
}

/// Words come in order.
fn show(windows: &mut Vec<Window>, at: usize, cell: u32) {
    if windows.last().is_none_or(|window| at >= window.at + WINDOW) {
        windows.push(Window { at, shown: 0, cells: [0; WINDOW], last: [0; WINDOW] });
    }
    let window = windows.last_mut().expect("one has room");
    window.shown |= 1 << (at - window.at);
    window.cells[at - window.at] = cell;
}
