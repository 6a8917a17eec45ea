//! The other side of a waveform: puts changed words together into values, for a file of either format.

use std::io;
use std::path::Path;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, JoinHandle};

use super::fst::Fst;
use super::outline::{Outline, Shape};
use super::values::{Sample, Values};
use super::vcd::Vcd;

/// How many batches may wait, so that the simulation goes on while a block of the file is compressed.
const QUEUED: usize = 32;

#[derive(Default)]
pub(super) struct Batch {
    pub steps: Vec<Step>,
    /// Cells and their new values, for one step after another.
    pub changes: Vec<(u32, u64)>,
    /// Comments, which follow the steps.
    pub notes: Vec<String>,
    pub flush: bool,
}

pub(super) struct Step {
    pub time: u64,
    /// How many there are.
    pub changes: usize,
    pub mark: Option<Mark>,
}

/// A reason to write every value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mark {
    Start,
    All,
    On,
    /// Every value is written as unknown.
    Off,
}

/// A format of file.
pub(super) trait Sink: Send + 'static {
    /// Times only grow. The values are those from before this one.
    fn time(&mut self, time: u64, values: &Values) -> io::Result<()>;

    /// Begins or ends a list of all values.
    fn mark(&mut self, mark: Option<Mark>);

    fn change(&mut self, track: usize, sample: Sample) -> io::Result<()>;

    /// Nearly every change is to a vector of at most one word.
    fn change_word(&mut self, track: usize, width: u32, word: u64) -> io::Result<()> {
        self.change(track, Sample::Known { width, words: &[word] })
    }

    fn note(&mut self, text: &str);

    fn flush(&mut self) -> io::Result<()>;

    fn finish(self) -> io::Result<()>;
}

/// Fills a file from the batches that it is sent.
pub(super) struct Thread {
    batches: SyncSender<Batch>,
    /// They come back empty, since fresh memory costs more than filling it does.
    spares: Receiver<Batch>,
    handle: JoinHandle<io::Result<()>>,
}

impl Thread {
    /// `owners` has the track of each cell.
    pub fn start(path: &Path, outline: &Outline, owners: &[u32], limit: Option<u64>) -> io::Result<Self> {
        match path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("fst")) {
            true => Self::spawn(Writer::new(Fst::create(path, outline)?, outline, owners)),
            false => Self::spawn(Writer::new(Vcd::create(path, outline, limit)?, outline, owners)),
        }
    }

    fn spawn(mut writer: Writer<impl Sink>) -> io::Result<Self> {
        let (batches, received) = mpsc::sync_channel(QUEUED);
        let (returned, spares) = mpsc::channel();
        let handle = thread::Builder::new().name("waveform".into()).spawn(move || {
            for mut batch in received {
                writer.write(&mut batch)?;
                _ = returned.send(batch);
            }
            writer.sink.finish()
        })?;
        Ok(Self { batches, spares, handle })
    }

    /// Leaves an empty batch. Returns false if the thread has given up.
    pub fn send(&self, batch: &mut Batch) -> bool {
        self.batches.send(std::mem::replace(batch, self.spares.try_recv().unwrap_or_default())).is_ok()
    }

    pub fn finish(self) -> io::Result<()> {
        drop(self.batches);
        self.handle.join().unwrap_or_else(|_| Err(io::Error::other("its writer has crashed")))
    }
}

struct Writer<S> {
    sink: S,
    values: Values,
    /// By cell.
    owners: Vec<Owner>,
    time: Option<u64>,
}

#[derive(Clone, Copy)]
struct Owner {
    track: u32,
    /// Its width, if it is a vector that has no other cell.
    narrow: Option<u8>,
}

impl<S: Sink> Writer<S> {
    fn new(sink: S, outline: &Outline, owners: &[u32]) -> Self {
        let owner = |&track: &u32| match outline.tracks[track as usize].shape {
            Shape::Vector(width @ 1..=64) => Owner { track, narrow: Some(width as u8) },
            _ => Owner { track, narrow: None },
        };
        Self { sink, values: Values::new(outline, owners), owners: owners.iter().map(owner).collect(), time: None }
    }

    /// Empties the batch.
    fn write(&mut self, batch: &mut Batch) -> io::Result<()> {
        let mut changes = &batch.changes[..];
        for step in batch.steps.drain(..) {
            self.step(&step, changes.split_off(..step.changes).unwrap_or_default())?;
        }
        batch.changes.clear();
        batch.notes.drain(..).for_each(|note| self.sink.note(&note));
        if std::mem::take(&mut batch.flush) { self.sink.flush() } else { Ok(()) }
    }

    fn step(&mut self, step: &Step, changes: &[(u32, u64)]) -> io::Result<()> {
        if self.time.replace(step.time) != Some(step.time) {
            self.sink.time(step.time, &self.values)?;
        }
        for (index, &(cell, word)) in changes.iter().enumerate() {
            self.values.cells[cell as usize] = word;
            let Owner { track, narrow } = self.owners[cell as usize];
            let is_complete =
                || changes.get(index + 1).is_none_or(|&(next, _)| self.owners[next as usize].track != track);
            match (track as usize, narrow, step.mark) {
                (track, Some(width), None) => self.sink.change_word(track, width.into(), word)?,
                (track, ..) if self.values.is_event(track) => self.sink.change_word(track, 1, 1)?,
                (track, _, None) if is_complete() => match self.values.get(track) {
                    Sample::Known { width, words: &[word] } => self.sink.change_word(track, width, word)?,
                    sample => self.sink.change(track, sample)?,
                },
                _ => {}
            }
        }
        step.mark.map_or(Ok(()), |mark| self.all_values(mark))
    }

    fn all_values(&mut self, mark: Mark) -> io::Result<()> {
        self.values.are_known = mark != Mark::Off;
        self.sink.mark(Some(mark));
        for (track, sample) in self.values.all().enumerate().filter(|&(track, _)| !self.values.is_event(track)) {
            self.sink.change(track, sample)?;
        }
        self.sink.mark(None);
        Ok(())
    }
}
