//! The latest value of each track, as the writer of a waveform knows it.

use fud3_sim_ir::words;

use super::outline::{Outline, Shape, Source, Track};

#[derive(Clone, Copy)]
pub(super) enum Sample<'a> {
    Known {
        width: u32,
        words: &'a [u64],
    },
    /// Some bits are X or Z. The planes are those of the layout.
    Mixed {
        width: u32,
        value: &'a [u64],
        known: &'a [u64],
    },
    Unknown {
        width: u32,
    },
    Real(f64),
}

impl Sample<'_> {
    /// Appends a character for each bit, or the bytes of a real.
    pub fn spell(self, out: &mut Vec<u8>) {
        match self {
            Self::Known { width, words } => {
                let top = width.div_ceil(8) as usize - 1;
                let spare = width.wrapping_neg() as usize % 8;
                out.extend_from_slice(&binary(byte(words, top))[spare..]);
                (0..top).rev().for_each(|n| out.extend(binary(byte(words, n))));
            }
            Self::Mixed { width, value, known } => {
                let bit = |plane: &[u64], at: u32| (plane[at as usize / 64] >> (at % 64) & 1) as usize;
                out.extend((0..width).rev().map(|at| b"xz01"[bit(known, at) << 1 | bit(value, at)]));
            }
            Self::Unknown { width } => out.extend(std::iter::repeat_n(b'x', width as usize)),
            Self::Real(real) => out.extend(real.to_le_bytes()),
        }
    }
}

pub(super) struct Values {
    /// Each with its first cell.
    tracks: Vec<(Track, usize)>,
    pub cells: Vec<u64>,
    /// False before the first values, and while dumping is off.
    pub are_known: bool,
}

impl Values {
    /// `owners` has the track of each cell.
    pub fn new(outline: &Outline, owners: &[u32]) -> Self {
        let mut tracks: Vec<_> = outline.tracks.iter().map(|&track| (track, 0)).collect();
        owners.iter().enumerate().rev().for_each(|(cell, &track)| tracks[track as usize].1 = cell);
        let mut cells = vec![0; owners.len()];
        for &(track, cell) in &tracks {
            if let Source::Constant(first) = track.source {
                let count = track.words();
                cells[cell..][..count].copy_from_slice(&outline.constants[first..][..count]);
            }
        }
        Self { tracks, cells, are_known: false }
    }

    pub fn is_event(&self, track: usize) -> bool {
        self.tracks[track].0.shape == Shape::Event
    }

    pub fn all(&self) -> impl Iterator<Item = Sample<'_>> {
        (0..self.tracks.len()).map(|track| self.get(track))
    }

    pub fn get(&self, track: usize) -> Sample<'_> {
        let (track, cell) = self.tracks[track];
        match (track.shape, self.are_known) {
            (Shape::Real, true) => Sample::Real(f64::from_bits(self.cells[cell])),
            (Shape::Real, false) => Sample::Real(f64::NAN),
            (Shape::Vector(width), true) => Sample::Known { width, words: &self.cells[cell..][..words::count(width)] },
            (Shape::Logic(width), true) => {
                let (value, known) = self.cells[cell..][..track.words()].split_at(words::count(width));
                match known.iter().map(|word| word.count_ones()).sum() {
                    count if count == width => Sample::Known { width, words: value },
                    0 if value.iter().all(|&word| word == 0) => Sample::Unknown { width },
                    _ => Sample::Mixed { width, value, known },
                }
            }
            _ => Sample::Unknown { width: track.width() },
        }
    }
}

/// Counted from the least significant.
pub(super) fn byte(words: &[u64], n: usize) -> u8 {
    (words[n / 8] >> (n % 8 * 8)) as u8
}

/// The eight digits of a byte. The product has a copy of it at every ninth bit, which puts each bit at the top of a
/// byte of its own.
fn binary(byte: u8) -> [u8; 8] {
    let spread = u64::from(byte).wrapping_mul(0x8040_2010_0804_0201) >> 7 & 0x0101_0101_0101_0101;
    (spread | 0x3030_3030_3030_3030).to_le_bytes()
}
