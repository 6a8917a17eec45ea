//! The latest value of each track, as the writer of a waveform knows it.

use fud3_sim_ir::words;

use super::outline::Track;

#[derive(Clone, Copy)]
pub(super) enum Sample<'a> {
    Known { width: u32, words: &'a [u64] },
    Unknown { width: u32 },
    Real(f64),
}

impl Sample<'_> {
    /// Appends a character for each bit, or the bytes of a real.
    pub fn spell(self, out: &mut Vec<u8>) {
        match self {
            Self::Known { width, words } => {
                let (top, spare) = (width.div_ceil(8) as usize - 1, width.wrapping_neg() as usize % 8);
                out.extend_from_slice(&binary(byte(words, top))[spare..]);
                (0..top).rev().for_each(|n| out.extend(binary(byte(words, n))));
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
    pub fn new(tracks: &[Track], owners: &[u32]) -> Self {
        let mut tracks: Vec<_> = tracks.iter().map(|&track| (track, 0)).collect();
        owners.iter().enumerate().rev().for_each(|(cell, &track)| tracks[track as usize].1 = cell);
        Self { tracks, cells: vec![0; owners.len()], are_known: false }
    }

    pub fn is_event(&self, track: usize) -> bool {
        matches!(self.tracks[track].0, Track::Event { .. })
    }

    pub fn all(&self) -> impl Iterator<Item = Sample<'_>> {
        (0..self.tracks.len()).map(|track| self.get(track))
    }

    pub fn get(&self, track: usize) -> Sample<'_> {
        match (self.tracks[track], self.are_known) {
            ((Track::Real { .. }, cell), true) => Sample::Real(f64::from_bits(self.cells[cell])),
            ((Track::Real { .. }, _), false) => Sample::Real(f64::NAN),
            ((Track::Vector { width, .. }, cell), true) => {
                Sample::Known { width, words: &self.cells[cell..][..words::count(width)] }
            }
            ((other, _), _) => Sample::Unknown { width: other.width() },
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
