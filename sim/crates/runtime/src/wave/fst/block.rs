//! A block of value changes in an FST file.
//!
//! `fst-writer` keeps all changes in one linked list, and sorting that out takes several times as long as the
//! simulation. Here each signal has a buffer of its own.

use crate::wave::outline::Track;

const KIND: u8 = 8;
const LZ4: u8 = b'4';

#[derive(Default)]
pub(super) struct Block {
    signals: Vec<Signal>,
    /// The present value of every signal, and that at the block's start: a character a bit, or a real's bytes.
    values: Vec<u8>,
    frame: Vec<u8>,
    times: Vec<u64>,
    /// The bytes of all changes.
    pub size: usize,
}

struct Signal {
    /// Where its value is.
    at: usize,
    changes: Vec<u8>,
    /// The position in `times` of its last change.
    last: u64,
}

impl Block {
    pub fn new(tracks: &[Track]) -> Self {
        let mut block = Self::default();
        for track in tracks {
            block.signals.push(Signal { at: block.values.len(), changes: Vec::new(), last: 0 });
            match track {
                Track::Real { .. } => block.values.extend(f64::NAN.to_le_bytes()),
                _ => block.values.extend(std::iter::repeat_n(b'x', track.width() as usize)),
            }
        }
        Self { frame: block.values.clone(), ..block }
    }

    pub fn add_time(&mut self, time: u64) {
        self.times.push(time);
        self.size += size_of::<u64>();
    }

    /// Unless `is_binary`, the value is all X, or the bytes of a real.
    pub fn add_change(&mut self, signal: usize, value: &[u8], is_binary: bool) {
        let Signal { at, changes, last } = &mut self.signals[signal];
        let now = self.times.len() as u64 - 1;
        let (wait, before) = (now - std::mem::replace(last, now), changes.len());
        match (value, is_binary) {
            ([digit], true) => varint(changes, wait << 2 | u64::from(digit & 1) << 1),
            ([_], false) => varint(changes, wait << 4 | 1),
            (_, true) => {
                varint(changes, wait << 1);
                pack(changes, value);
            }
            (_, false) => {
                varint(changes, wait << 1 | 1);
                changes.extend_from_slice(value);
            }
        }
        self.values[*at..*at + value.len()].copy_from_slice(value);
        self.size += changes.len() - before;
    }

    /// Returns the block's bytes, and starts the next.
    pub fn take(&mut self) -> Vec<u8> {
        let mut body = Vec::new();
        let (start, end) = (self.times.first(), self.times.last());
        body.extend(
            [start, end, Some(&(self.size as u64))].map(|word| word.unwrap_or(&0).to_be_bytes()).as_flattened(),
        );
        [self.frame.len(), self.frame.len(), self.signals.len()]
            .into_iter()
            .for_each(|size| varint(&mut body, size as u64));
        body.extend_from_slice(&self.frame);
        self.write_changes(&mut body);
        self.write_times(&mut body);
        self.frame.clone_from(&self.values);
        self.size = 0;
        [&[KIND][..], &(body.len() as u64 + 8).to_be_bytes(), &body].concat()
    }

    /// Each signal's changes, then an index of how far each lies past the last, with runs of those that have none.
    fn write_changes(&mut self, body: &mut Vec<u8>) {
        varint(body, self.signals.len() as u64);
        let (mut index, mut previous) = (Vec::new(), body.len());
        body.push(LZ4);
        for run in self.signals.chunk_by(|a, b| a.changes.is_empty() && b.changes.is_empty()) {
            let changes = &run[0].changes;
            if changes.is_empty() {
                varint(&mut index, (run.len() as u64) << 1);
                continue;
            }
            signed_varint(&mut index, ((body.len() - previous) as u64) << 1 | 1);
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
        let (mut table, mut previous, count) = (Vec::new(), 0, self.times.len());
        self.times.drain(..).for_each(|time| varint(&mut table, time - std::mem::replace(&mut previous, time)));
        let compressed = miniz_oxide::deflate::compress_to_vec_zlib(&table, 1);
        let stored = if compressed.len() < table.len() { &compressed } else { &table };
        body.extend_from_slice(stored);
        body.extend([table.len(), stored.len(), count].map(|size| (size as u64).to_be_bytes()).as_flattened());
    }
}

/// Eight digits to a byte, from the top. The product gathers the low bit of each in its top byte.
fn pack(out: &mut Vec<u8>, digits: &[u8]) {
    let (whole, rest) = digits.as_chunks();
    let gather =
        |chunk: &[u8; 8]| (u64::from_le_bytes(*chunk) & 0x0101_0101_0101_0101).wrapping_mul(0x8040_2010_0804_0201);
    out.extend(whole.iter().map(|chunk| (gather(chunk) >> 56) as u8));
    if !rest.is_empty() {
        out.push(rest.iter().fold(0, |byte, digit| byte << 1 | digit & 1) << (8 - rest.len()));
    }
}

fn varint(out: &mut Vec<u8>, value: u64) {
    groups(out, value, 0x80);
}

/// A positive number, whose last group must not look negative.
fn signed_varint(out: &mut Vec<u8>, value: u64) {
    groups(out, value, 0x40);
}

#[inline]
fn groups(out: &mut Vec<u8>, mut value: u64, last_below: u64) {
    while value >= last_below {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}
