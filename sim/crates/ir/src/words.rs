//! Bit fields in slices of words, least significant word first.

/// How many words hold a vector.
#[inline]
pub fn count(width: u32) -> usize {
    width.div_ceil(64).max(1) as usize
}

/// The low `width` bits of a word.
#[inline]
pub fn mask(width: u32) -> u64 {
    if width >= 64 { u64::MAX } else { (1 << width) - 1 }
}

/// The two's complement value of a vector of at most 64 bits.
#[inline]
pub fn signed(word: u64, width: u32) -> i64 {
    let spare = 64 - width;
    (word.wrapping_shl(spare) as i64).wrapping_shr(spare)
}

/// The 64 bits from `offset` up. Those that do not exist read as 0.
#[inline]
pub fn window(words: &[u64], offset: i64) -> u64 {
    let word = |at: i64| words.get(at as usize).copied().unwrap_or(0);
    let at = offset >> 6;
    let shift = offset & 63;
    if shift == 0 { word(at) } else { word(at) >> shift | word(at + 1) << (64 - shift) }
}

/// Writes the low `width` bits of `value`, at most 64, from `offset` up. Returns whether any changed.
#[inline]
pub fn deposit(words: &mut [u64], offset: u32, width: u32, value: u64) -> bool {
    let at = offset as usize / 64;
    let shift = offset % 64;
    let mask = mask(width);
    let low = (words[at] ^ value << shift) & mask << shift;
    words[at] ^= low;
    if shift + width <= 64 {
        return low != 0;
    }
    let high = (words[at + 1] ^ value >> (64 - shift)) & mask >> (64 - shift);
    words[at + 1] ^= high;
    low | high != 0
}

/// Writes the low `width` bits of `source` from `offset` up. Returns whether any changed.
pub fn copy(words: &mut [u64], offset: u32, source: &[u64], width: u32) -> bool {
    let mut changed = false;
    for (done, &word) in (0..width).step_by(64).zip(source) {
        changed |= deposit(words, offset + done, (width - done).min(64), word);
    }
    changed
}
