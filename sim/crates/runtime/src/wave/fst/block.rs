//! A block of value changes in an FST file.
//!
//! Each signal has a buffer of its own. The crate `fst-writer` keeps all changes in one linked list, and sorting that
//! out takes several times as long as the simulation.

use super::{framed, signed_varint, varint};
use crate::wave::values::{Sample, Values, byte};

const KIND: u8 = 8;
const LZ4: u8 = b'4';

pub(super) struct Block {
    signals: Vec<Signal>,
    /// The value of every signal at its start.
    frame: Vec<u8>,
    times: Vec<u64>,
    /// The bytes of all changes.
    pub size: usize,
}

#[derive(Clone, Default)]
struct Signal {
    changes: Vec<u8>,
    /// The position in `times` of its last change.
    last: u64,
}

impl Block {
    pub fn new(signals: usize) -> Self {
        Self { signals: vec![Signal::default(); signals], frame: Vec::new(), times: Vec::new(), size: 0 }
    }

    pub fn add_time(&mut self, time: u64, before: &Values) {
        if self.times.is_empty() {
            before.all().for_each(|sample| sample.spell(&mut self.frame));
        }
        self.times.push(time);
        self.size += size_of::<u64>();
    }

    pub fn add_change(&mut self, signal: usize, sample: Sample) {
        self.add(signal, |changes, wait| match sample {
            Sample::Known { width: 1, words } => varint(changes, wait << 2 | words[0] << 1),
            Sample::Unknown { width: 1 } => varint(changes, wait << 4 | 1),
            Sample::Mixed { width: 1, .. } => varint(changes, wait << 4 | 3),
            Sample::Known { width, words } => {
                varint(changes, wait << 1);
                pack(changes, width, words);
            }
            Sample::Mixed { .. } | Sample::Unknown { .. } | Sample::Real(_) => {
                varint(changes, wait << 1 | 1);
                sample.spell(changes);
            }
        });
    }

    /// The same as `add_change`. Widths and waits are unpredictable, so it writes whole words and cuts them back.
    #[inline]
    pub fn add_word(&mut self, signal: usize, width: u32, word: u64) {
        self.add(signal, |changes, wait| {
            let (head, bytes) = std::hint::select_unpredictable(
                width == 1,
                (wait << 2 | word << 1, 0),
                (wait << 1, width.div_ceil(8) as usize),
            );
            if head >> 14 == 0 {
                let is_long = u64::from(head >= 0x80);
                push_first(changes, (head & 0x7f | is_long << 7 | head >> 7 << 8).to_le_bytes(), 1 + is_long as usize);
            } else {
                varint(changes, head);
            }
            push_first(changes, (word << (64 - width)).to_be_bytes(), bytes);
        });
    }

    /// `write` gets the signal's changes, and how many times have passed since the last.
    #[inline]
    fn add(&mut self, signal: usize, write: impl FnOnce(&mut Vec<u8>, u64)) {
        let Signal { changes, last } = &mut self.signals[signal];
        let now = self.times.len() as u64 - 1;
        let before = changes.len();
        write(changes, now - std::mem::replace(last, now));
        self.size += changes.len() - before;
    }

    /// Returns the block's bytes, and starts the next.
    pub fn take(&mut self) -> Vec<u8> {
        let mut body = Vec::new();
        let start = self.times.first();
        let end = self.times.last();
        body.extend(
            [start, end, Some(&(self.size as u64))].map(|word| word.unwrap_or(&0).to_be_bytes()).as_flattened(),
        );
        [self.frame.len(), self.frame.len(), self.signals.len()]
            .into_iter()
            .for_each(|size| varint(&mut body, size as u64));
        body.append(&mut self.frame);
        self.write_changes(&mut body);
        self.write_times(&mut body);
        self.size = 0;
        framed(KIND, &body)
    }

    /// Each signal's changes, then an index of how far each lies past the last, with runs of those that have none.
    fn write_changes(&mut self, body: &mut Vec<u8>) {
        varint(body, self.signals.len() as u64);
        let mut index = Vec::new();
        let mut previous = body.len();
        body.push(LZ4);
        for run in self.signals.chunk_by(|a, b| a.changes.is_empty() && b.changes.is_empty()) {
            let changes = &run[0].changes;
            if changes.is_empty() {
                varint(&mut index, (run.len() as u64) << 1);
                continue;
            }
            signed_varint(&mut index, ((body.len() - previous) as i64) << 1 | 1);
            previous = body.len();
            let compressed = Some(lz4_flex::compress(changes)).filter(|compressed| compressed.len() < changes.len());
            varint(body, compressed.as_ref().map_or(0, |_| changes.len() as u64));
            body.extend_from_slice(compressed.as_ref().unwrap_or(changes));
        }
        body.extend_from_slice(&index);
        body.extend((index.len() as u64).to_be_bytes());
        for signal in &mut self.signals {
            signal.changes.clear();
            signal.last = 0;
        }
    }

    fn write_times(&mut self, body: &mut Vec<u8>) {
        let mut table = Vec::new();
        let mut previous = 0;
        let count = self.times.len();
        self.times.drain(..).for_each(|time| varint(&mut table, time - std::mem::replace(&mut previous, time)));
        let compressed = miniz_oxide::deflate::compress_to_vec_zlib(&table, 1);
        let stored = if compressed.len() < table.len() { &compressed } else { &table };
        body.extend_from_slice(stored);
        body.extend([table.len(), stored.len(), count].map(|size| (size as u64).to_be_bytes()).as_flattened());
    }
}

/// Eight bits to a byte, from the top.
fn pack(out: &mut Vec<u8>, width: u32, words: &[u64]) {
    let below = |n: usize| n.checked_sub(1).map_or(0, |n| byte(words, n));
    let moved = |n| u16::from_be_bytes([byte(words, n), below(n)]) << (width.wrapping_neg() % 8);
    out.extend((0..width.div_ceil(8) as usize).rev().map(|n| (moved(n) >> 8) as u8));
}

#[inline]
fn push_first(out: &mut Vec<u8>, bytes: [u8; 8], count: usize) {
    let end = out.len() + count;
    out.extend_from_slice(&bytes);
    out.truncate(end);
}
