//! Two-state values of any width.

use std::fmt;

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

use crate::words;

/// The least significant word comes first, and bits above the width are zero.
#[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Bits {
    width: u32,
    words: SmallVec<[u64; 2]>,
}

impl Clone for Bits {
    // The derived one would copy word by word, through an iterator.
    fn clone(&self) -> Self {
        Self { width: self.width, words: SmallVec::from_slice(&self.words) }
    }
}

impl Bits {
    /// The widest vector that a design may hold.
    pub const MAX_WIDTH: u32 = 1 << 24;

    #[inline]
    pub fn zero(width: u32) -> Self {
        Self::from_u64(width, 0)
    }

    #[inline]
    pub fn ones(width: u32) -> Self {
        if width <= 64 {
            return Self::from_u64(width, u64::MAX);
        }
        Self { width, words: smallvec![u64::MAX; words::count(width)] }.trimmed()
    }

    #[inline]
    pub fn from_bool(value: bool) -> Self {
        Self::from_u64(1, value.into())
    }

    /// Drops the bits that do not fit.
    #[inline]
    pub fn from_u64(width: u32, value: u64) -> Self {
        if width <= 64 {
            Self { width, words: SmallVec::from_buf_and_len([value & words::mask(width), 0], 1) }
        } else {
            Self::from_words(width, &[value])
        }
    }

    /// Two's complement, extended or cut to the width.
    pub fn from_i64(width: u32, value: i64) -> Self {
        Self::from_u64(64, value as u64).sign_extend(width)
    }

    /// Drops the bits that do not fit, and takes missing words as zero.
    pub fn from_words(width: u32, words: &[u64]) -> Self {
        let count = words::count(width);
        let mut words = SmallVec::from_slice(&words[..count.min(words.len())]);
        words.resize(count, 0);
        Self { width, words }.trimmed()
    }

    /// The last byte is the least significant, as in a Verilog string. Drops the bits that do not fit.
    pub fn from_bytes(width: u32, bytes: &[u8]) -> Self {
        let mut bits = Self::zero(width);
        for (word, chunk) in bits.words.iter_mut().zip(bytes.rchunks(8)) {
            *word = chunk.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
        }
        bits.trimmed()
    }

    /// Reads digits in a radix from 2 to 36, and drops the bits that do not fit. `None` if there is no digit, or
    /// anything but digits and underscores.
    pub fn parse(width: u32, digits: &str, radix: u32) -> Option<Self> {
        let values = || digits.chars().filter(|&c| c != '_').map(|c| c.to_digit(radix));
        values().next()??;
        if width <= 64 {
            let word = values()
                .try_fold(0u64, |word, digit| Some(word.wrapping_mul(radix.into()).wrapping_add(digit?.into())))?;
            return Some(Self::from_u64(width, word));
        }
        let values: Vec<u8> = values().map(|digit| Some(digit? as u8)).collect::<Option<_>>()?;
        Some(Self::from_big(width, &BigUint::from_radix_be(&values, radix)?))
    }

    /// The nearest integer, halves away from zero, cut to the width. Zero for what is not finite.
    pub fn from_f64(width: u32, value: f64) -> Self {
        if !value.is_finite() {
            return Self::zero(width);
        }
        let size = value.abs().round();
        let mut bits = Self::zero(width);
        if size < 2f64.powi(64) {
            bits.set_slice(0, &Self::from_u64(64, size as u64));
        } else {
            let exponent = (size.to_bits() >> 52) as u32 - 1075;
            bits.set_slice(exponent, &Self::from_u64(53, size.to_bits() | 1 << 52));
        }
        if value < 0.0 { bits.negated() } else { bits }
    }

    #[inline]
    pub fn width(&self) -> u32 {
        self.width
    }

    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// The least significant 64 bits.
    #[inline]
    pub fn low_word(&self) -> u64 {
        self.words[0]
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        self.words[1..].iter().all(|&word| word == 0).then(|| self.words[0])
    }

    /// The signed value, if it fits.
    pub fn to_i64(&self) -> Option<i64> {
        if self.width <= 64 {
            return Some(words::signed(self.words[0], self.width));
        }
        let value = self.words[0] as i64;
        (Self::from_i64(self.width, value) == *self).then_some(value)
    }

    pub fn to_f64(&self, signed: bool) -> f64 {
        if signed && self.is_negative() {
            return -self.negated().to_f64(false);
        }
        let dropped = self.significant_bits().saturating_sub(64);
        // One sticky bit stands for all that is dropped, so that the result is rounded once.
        let sticky = dropped > 0 && !self.slice(0, dropped).is_zero();
        (self.slice(dropped, 64).low_word() | u64::from(sticky)) as f64 * 2f64.powi(dropped as i32)
    }

    /// Its bytes as a string, which has none that is zero.
    pub fn to_text(&self) -> Vec<u8> {
        self.to_bytes().into_iter().filter(|&byte| byte != 0).collect()
    }

    /// The most significant byte comes first.
    pub fn to_bytes(&self) -> Vec<u8> {
        (0..self.width.div_ceil(8) as usize).rev().map(|at| (self.words[at / 8] >> (at % 8 * 8)) as u8).collect()
    }

    /// The unsigned value in lower-case digits of a radix from 2 to 36, without leading zeros.
    pub fn to_radix(&self, radix: u32) -> String {
        match (self.to_u64(), radix) {
            (Some(word), 2) => format!("{word:b}"),
            (Some(word), 10) => word.to_string(),
            (Some(word), 16) => format!("{word:x}"),
            _ => self.to_big().to_str_radix(radix),
        }
    }

    pub fn to_decimal(&self, signed: bool) -> String {
        if signed && self.is_negative() { format!("-{}", self.negated().to_radix(10)) } else { self.to_radix(10) }
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    #[inline]
    pub fn is_ones(&self) -> bool {
        if self.width <= 64 {
            return self.words[0] == words::mask(self.width);
        }
        self.count_ones() == self.width
    }

    /// Whether the most significant bit is set.
    #[inline]
    pub fn is_negative(&self) -> bool {
        self.width > 0 && self.bit(self.width - 1)
    }

    pub fn count_ones(&self) -> u32 {
        self.words.iter().map(|word| word.count_ones()).sum()
    }

    /// The width without leading zeros.
    pub fn significant_bits(&self) -> u32 {
        let top = self.words.iter().rposition(|&word| word != 0);
        top.map_or(0, |at| at as u32 * 64 + 64 - self.words[at].leading_zeros())
    }

    /// Bits past the width read as 0.
    #[inline]
    pub fn bit(&self, at: u32) -> bool {
        self.words.get(at as usize / 64).is_some_and(|word| word >> (at % 64) & 1 == 1)
    }

    /// A write past the width is dropped.
    pub fn set_bit(&mut self, at: u32, value: bool) {
        if at < self.width {
            words::deposit(&mut self.words, at, 1, value.into());
        }
    }

    /// `width` bits from `offset` up. Bits past the end read as 0.
    #[inline]
    pub fn slice(&self, offset: u32, width: u32) -> Self {
        Self::select_words(&self.words, offset.into(), width)
    }

    /// Like [`slice`](Self::slice), from an offset that may be negative.
    pub fn select(&self, offset: i64, width: u32) -> Self {
        Self::select_words(&self.words, offset, width)
    }

    /// Like [`select`](Self::select), from a vector that is stored elsewhere.
    #[inline]
    pub fn select_words(source: &[u64], offset: i64, width: u32) -> Self {
        if width <= 64 {
            return Self::from_u64(width, words::window(source, offset));
        }
        let word = |at| words::window(source, offset.saturating_add(at as i64 * 64));
        Self { width, words: (0..words::count(width)).map(word).collect() }.trimmed()
    }

    /// Writes `value` from `offset` up. Bits past the end are dropped.
    pub fn set_slice(&mut self, offset: u32, value: &Self) {
        let width = value.width.min(self.width.saturating_sub(offset));
        words::copy(&mut self.words, offset, &value.words, width);
    }

    /// The most significant part comes first.
    pub fn concat<'a>(parts: impl IntoIterator<Item = &'a Self, IntoIter: Clone>) -> Self {
        let parts = parts.into_iter();
        let mut bits = Self::zero(parts.clone().map(Self::width).sum());
        let mut offset = bits.width;
        for part in parts {
            offset -= part.width;
            bits.set_slice(offset, part);
        }
        bits
    }

    /// Copies of this, as many as fill `width`.
    pub fn repeat(&self, width: u32) -> Self {
        if self.width == 1 {
            return if self.bit(0) { Self::ones(width) } else { Self::zero(width) };
        }
        let mut bits = Self::zero(width);
        for offset in (0..width).step_by(self.width.max(1) as usize) {
            bits.set_slice(offset, self);
        }
        bits
    }

    /// Cuts the value if `width` is smaller.
    pub fn zero_extend(&self, width: u32) -> Self {
        Self::from_words(width, &self.words)
    }

    /// Cuts the value if `width` is smaller.
    pub fn sign_extend(&self, width: u32) -> Self {
        if width <= self.width || !self.is_negative() {
            return self.zero_extend(width);
        }
        let mut bits = Self::ones(width);
        bits.set_slice(0, self);
        bits
    }

    pub(crate) fn negated(&self) -> Self {
        let mut carry = true;
        self.map_words(|_, word| {
            let sum;
            (sum, carry) = (!word).overflowing_add(carry.into());
            sum
        })
    }

    /// A value of the same width, from each word and its position, least significant first.
    pub(crate) fn map_words(&self, mut f: impl FnMut(usize, u64) -> u64) -> Self {
        let mut bits = self.clone();
        for (at, word) in bits.words.iter_mut().enumerate() {
            *word = f(at, *word);
        }
        bits.trimmed()
    }

    pub(crate) fn to_big(&self) -> BigUint {
        BigUint::new(self.words.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]).collect())
    }

    pub(crate) fn from_big(width: u32, value: &BigUint) -> Self {
        Self::from_words(width, &value.to_u64_digits())
    }

    fn trimmed(mut self) -> Self {
        let last = self.words.len() - 1;
        self.words[last] &= words::mask(self.width - last as u32 * 64);
        self
    }
}

/// As a Verilog literal: `8'h2a`.
impl fmt::Display for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}'h{}", self.width, self.to_radix(16))
    }
}
