//! Operations on values of at most one machine word, and what each computes.

use serde::{Deserialize, Serialize};

/// A word that a kernel reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Slot {
    /// Of the design's state, which the interpreter shares.
    State(u32),
    /// Of the engine's own.
    Scratch(u32),
}

impl Slot {
    #[inline]
    pub fn read(self, state: &[u64], scratch: &[u64]) -> u64 {
        match self {
            Slot::State(word) => state[word as usize],
            Slot::Scratch(word) => scratch[word as usize],
        }
    }

    #[inline]
    pub fn write(self, state: &mut [u64], scratch: &mut [u64], value: u64) {
        match self {
            Slot::State(word) => state[word as usize] = value,
            Slot::Scratch(word) => scratch[word as usize] = value,
        }
    }
}

/// Words of the state that are addressed by a computed index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Memory {
    pub base: u32,
    pub len: u32,
}

impl Memory {
    pub(crate) fn contains(self, slot: Slot) -> bool {
        matches!(slot, Slot::State(word) if (self.base..self.base + self.len).contains(&word))
    }
}

/// Every operation is total and has no effect, so it may be computed ahead of need or not at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Const(u64),
    /// The slot as it was when the kernel began.
    Word(Slot),
    /// A word of the state as a process sees it, until linking finds what drives it.
    Net(u32),
    /// The word at an index, or 0 past the end.
    Read(Memory),
    /// If the first operand is 1, what a pure function of C gives for the others, and otherwise 0. These two words of
    /// the scratch hold code and its context, and the code takes the context and the address of the arguments.
    Call(u32),
    Not,
    And,
    Or,
    Xor,
    Add,
    Sub,
    Mul,
    /// The upper half of the product of two whole words.
    MulHigh,
    Div,
    SignedDiv,
    Rem,
    SignedRem,
    ShiftLeft,
    ShiftRight,
    SignedShiftRight,
    Equal,
    Less,
    SignedLess,
    CountOnes,
    SignExtend,
    /// The bits from this offset up.
    Slice(u32),
    /// The least significant part comes first.
    Concat,
    /// The first operand numbers one of the others; past the end, the last.
    Pick,
}

/// The lowest `width` bits.
pub const fn mask(width: u32) -> u64 {
    if width >= 64 { u64::MAX } else { (1 << width) - 1 }
}

fn signed(value: u64, width: u32) -> i64 {
    (value << (64 - width)) as i64 >> (64 - width)
}

impl Op {
    /// The result for operands given as values with their widths, or `None` if it depends on the state.
    pub(crate) fn apply(self, width: u32, operands: &[(u64, u32)]) -> Option<u64> {
        let (a, a_width) = operands.first().copied().unwrap_or((0, 1));
        let (b, b_width) = operands.get(1).copied().unwrap_or((0, 1));
        let signed_a = signed(a, a_width);
        let signed_b = signed(b, b_width);
        let value = match self {
            Op::Word(_) | Op::Net(_) | Op::Read(_) | Op::Call(_) => return None,
            Op::Const(value) => value,
            Op::Not => !a,
            Op::And => a & b,
            Op::Or => a | b,
            Op::Xor => a ^ b,
            Op::Add => a.wrapping_add(b),
            Op::Sub => a.wrapping_sub(b),
            Op::Mul => a.wrapping_mul(b),
            Op::MulHigh => ((u128::from(a) * u128::from(b)) >> 64) as u64,
            Op::Div | Op::SignedDiv | Op::Rem | Op::SignedRem if b == 0 => 0,
            Op::Div => a / b,
            Op::SignedDiv => signed_a.wrapping_div(signed_b) as u64,
            Op::Rem => a % b,
            Op::SignedRem => signed_a.wrapping_rem(signed_b) as u64,
            Op::ShiftLeft | Op::ShiftRight if b >= 64 => 0,
            Op::ShiftLeft => a << b,
            Op::ShiftRight => a >> b,
            Op::SignedShiftRight => (signed_a >> b.min(63)) as u64,
            Op::Equal => u64::from(a == b),
            Op::Less => u64::from(a < b),
            Op::SignedLess => u64::from(signed_a < signed_b),
            Op::CountOnes => a.count_ones().into(),
            Op::SignExtend => signed_a as u64,
            Op::Slice(offset) => a >> offset,
            Op::Concat => operands.iter().rev().fold(0u64, |high, &(low, width)| high.unbounded_shl(width) | low),
            Op::Pick => operands[1 + arm(a, operands.len() - 1)].0,
        };
        Some(value & mask(width))
    }
}

/// Which of `count` arms a selector chooses.
pub(crate) fn arm(selector: u64, count: usize) -> usize {
    selector.min(count as u64 - 1) as usize
}

/// The runs of ones in a mask, as offsets and widths, lowest first.
pub(crate) fn runs(mut bits: u64) -> impl Iterator<Item = (u32, u32)> {
    std::iter::from_fn(move || {
        let offset = (bits != 0).then(|| bits.trailing_zeros())?;
        let width = (bits >> offset).trailing_ones();
        bits &= !(mask(width) << offset);
        Some((offset, width))
    })
}
