//! The other side of a waveform: puts changed words together into values, for a file of either format.

use std::io;
use std::path::Path;
use std::sync::mpsc::Receiver;

use super::fst::Fst;
use super::outline::{Outline, Track};
use super::vcd::Vcd;

#[derive(Default)]
pub(super) struct Batch {
    pub steps: Vec<Step>,
    /// Cells and their new values, for one step after another.
    pub changes: Vec<(u32, u64)>,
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
pub(super) trait Sink: Send {
    /// Times only grow.
    fn time(&mut self, time: u64) -> io::Result<()>;

    /// Begins or ends a list of all values.
    fn mark(&mut self, mark: Option<Mark>);

    /// `digits` has a character for each bit.
    fn vector(&mut self, track: usize, digits: &[u8]) -> io::Result<()>;

    fn real(&mut self, track: usize, value: f64) -> io::Result<()>;

    fn flush(&mut self) -> io::Result<()>;

    fn finish(self: Box<Self>) -> io::Result<()>;
}

pub(super) struct Writer {
    sink: Box<dyn Sink>,
    /// Each with its first cell.
    tracks: Vec<(Track, usize)>,
    /// The track of each cell.
    owners: Vec<u32>,
    cells: Vec<u64>,
    time: Option<u64>,
    digits: Vec<u8>,
}

impl Writer {
    pub fn new(path: &Path, outline: Outline, owners: Vec<u32>, limit: Option<u64>) -> io::Result<Self> {
        let sink: Box<dyn Sink> = match path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("fst") => Box::new(Fst::create(path, &outline)?),
            _ => Box::new(Vcd::create(path, &outline, limit)?),
        };
        let mut tracks: Vec<_> = outline.tracks.iter().map(|&track| (track, 0)).collect();
        owners.iter().enumerate().rev().for_each(|(cell, &track)| tracks[track as usize].1 = cell);
        Ok(Self { sink, tracks, cells: vec![0; owners.len()], owners, time: None, digits: Vec::new() })
    }

    pub fn run(mut self, batches: Receiver<Batch>) -> io::Result<()> {
        for batch in batches {
            let mut changes = &batch.changes[..];
            for step in &batch.steps {
                self.step(step, changes.split_off(..step.changes).unwrap_or_default())?;
            }
            if batch.flush {
                self.sink.flush()?;
            }
        }
        self.sink.finish()
    }

    fn step(&mut self, step: &Step, changes: &[(u32, u64)]) -> io::Result<()> {
        if self.time.replace(step.time) != Some(step.time) {
            self.sink.time(step.time)?;
        }
        for (index, &(cell, value)) in changes.iter().enumerate() {
            self.cells[cell as usize] = value;
            let track = self.owners[cell as usize];
            let is_complete = changes.get(index + 1).is_none_or(|&(next, _)| self.owners[next as usize] != track);
            if is_complete && (step.mark.is_none() || matches!(self.tracks[track as usize].0, Track::Event { .. })) {
                self.value(track as usize)?;
            }
        }
        step.mark.map_or(Ok(()), |mark| self.all_values(mark))
    }

    fn all_values(&mut self, mark: Mark) -> io::Result<()> {
        self.sink.mark(Some(mark));
        for track in 0..self.tracks.len() {
            match self.tracks[track].0 {
                Track::Event { .. } => {}
                Track::Vector { width, .. } if mark == Mark::Off => {
                    self.sink.vector(track, &vec![b'x'; width as usize])?
                }
                Track::Real { .. } if mark == Mark::Off => self.sink.real(track, f64::NAN)?,
                _ => self.value(track)?,
            }
        }
        self.sink.mark(None);
        Ok(())
    }

    fn value(&mut self, track: usize) -> io::Result<()> {
        let (kind, cell) = self.tracks[track];
        match kind {
            Track::Real { .. } => self.sink.real(track, f64::from_bits(self.cells[cell])),
            Track::Event { .. } => self.sink.vector(track, b"1"),
            Track::Vector { width: 1, .. } => self.sink.vector(track, &[b'0' + self.cells[cell] as u8]),
            Track::Vector { width, .. } => {
                self.digits.clear();
                for byte in (0..width.div_ceil(8) as usize).rev() {
                    self.digits.extend(binary((self.cells[cell + byte / 8] >> (byte % 8 * 8)) as u8));
                }
                self.sink.vector(track, &self.digits[self.digits.len() - width as usize..])
            }
        }
    }
}

/// The eight digits of a byte. The product has a copy of it at every ninth bit, which puts each bit at the top of a
/// byte of its own.
fn binary(byte: u8) -> [u8; 8] {
    let spread = u64::from(byte).wrapping_mul(0x8040_2010_0804_0201) >> 7 & 0x0101_0101_0101_0101;
    (spread | 0x3030_3030_3030_3030).to_le_bytes()
}
