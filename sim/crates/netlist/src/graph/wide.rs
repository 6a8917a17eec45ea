//! Values of any width, as straight-line operations on their words.

use fud3_sim_ir::{BinaryOp, Bits, UnaryOp};
use smallvec::{SmallVec, smallvec};

use super::{Graph, NodeId, Op, mask};

/// A vector, least significant word first, with all but the last word full. Or an array's vectors in a row.
pub(crate) type Words = SmallVec<[NodeId; 4]>;

/// Longer multiplications and shifts grow with the square of their length, and are left to the interpreter.
const MAX_QUADRATIC_WORDS: usize = 64;

impl Graph {
    pub fn wide_width(&self, value: &[NodeId]) -> u32 {
        value.last().map_or(0, |&top| (value.len() as u32 - 1) * 64 + self.width(top))
    }

    pub fn wide_constant(&mut self, bits: &Bits) -> Words {
        word_widths(bits.width()).zip(bits.words()).map(|(width, &word)| self.constant(word, width)).collect()
    }

    /// `width` copies of one bit.
    pub fn fill(&mut self, bit: NodeId, width: u32) -> Words {
        word_widths(width).map(|width| self.sign_extend(bit, width)).collect()
    }

    /// Copies of a vector, as many as fill `width`.
    pub fn repeat(&mut self, part: &[NodeId], width: u32) -> Words {
        match self.wide_width(part) {
            1 => self.fill(part[0], width),
            each => self.pack(part.repeat((width / each) as usize)),
        }
    }

    pub fn zeros(&mut self, width: u32) -> Words {
        word_widths(width).map(|width| self.constant(0, width)).collect()
    }

    /// Joins nodes of any widths, least significant first.
    pub fn pack(&mut self, parts: impl IntoIterator<Item = NodeId>) -> Words {
        let mut words = Words::new();
        let mut word = Words::new();
        let mut used = 0;
        for part in parts {
            let width = self.width(part);
            let room = 64 - used;
            word.push(self.slice(part, 0, width.min(room)));
            used = (used + width) % 64;
            if width >= room {
                words.push(self.concat(&std::mem::take(&mut word)));
                word.extend((width > room).then(|| self.slice(part, room, width - room)));
            }
        }
        words.extend((used > 0).then(|| self.concat(&word)));
        words
    }

    pub fn wide_slice(&mut self, value: &[NodeId], offset: u32, width: u32) -> Words {
        let touched = &value[offset as usize / 64..(offset + width).div_ceil(64) as usize];
        let pieces = self.pieces(touched, offset % 64, width);
        self.pack(pieces)
    }

    /// Truncates, or extends with the sign bit or zeros.
    pub fn wide_resize(&mut self, value: &[NodeId], width: u32, signed: bool) -> Words {
        let own = self.wide_width(value);
        if width <= own {
            return self.wide_slice(value, 0, width);
        }
        let top = if signed { self.sign(value) } else { self.flag(false) };
        let extension = self.fill(top, width - own);
        self.pack(value.iter().copied().chain(extension))
    }

    pub fn sign(&mut self, value: &[NodeId]) -> NodeId {
        let top = value[value.len() - 1];
        self.slice(top, self.width(top) - 1, 1)
    }

    pub fn wide_mux(&mut self, condition: NodeId, then: &[NodeId], otherwise: &[NodeId]) -> Words {
        then.iter().zip(otherwise).map(|(&then, &otherwise)| self.mux(condition, then, otherwise)).collect()
    }

    /// An unsigned number in at most 32 bits, where all ones stands for any that is larger.
    pub fn saturate(&mut self, value: &[NodeId]) -> NodeId {
        let width = self.wide_width(value);
        if width <= 32 {
            return value[0];
        }
        let low = self.slice(value[0], 0, 32);
        let high = self.wide_slice(value, 32, width - 32);
        let large = self.nonzero(&high);
        let most = self.constant(u64::MAX, 32);
        self.mux(large, most, low)
    }

    fn nonzero(&mut self, value: &[NodeId]) -> NodeId {
        let zeros = self.zeros(self.wide_width(value));
        let zero = self.wide_equal(value, &zeros);
        self.not(zero)
    }

    pub fn wide_unary(&mut self, op: UnaryOp, value: &[NodeId]) -> Words {
        match op {
            UnaryOp::Not => value.iter().map(|&word| self.not(word)).collect(),
            UnaryOp::Negate => {
                let zeros = self.zeros(self.wide_width(value));
                self.carry_chain(Op::Sub, &zeros, value)
            }
            UnaryOp::Any => smallvec![self.nonzero(value)],
            UnaryOp::All => {
                let ones: Words = value.iter().map(|&word| self.constant(u64::MAX, self.width(word))).collect();
                smallvec![self.wide_equal(value, &ones)]
            }
            UnaryOp::Parity => {
                let count = self.count_ones(value);
                smallvec![self.slice(count, 0, 1)]
            }
            UnaryOp::CountOnes => smallvec![self.count_ones(value)],
        }
    }

    fn count_ones(&mut self, value: &[NodeId]) -> NodeId {
        let none = self.constant(0, 32);
        value.iter().fold(none, |sum, &word| {
            let count = self.add(Op::CountOnes, 32, &[word]);
            self.binary(Op::Add, sum, count)
        })
    }

    /// `None` for an operation that is too long to write out.
    pub fn wide_binary(&mut self, op: BinaryOp, a: &[NodeId], b: &[NodeId]) -> Option<Words> {
        let mut each = |op| Some(a.iter().zip(b).map(|(&a, &b)| self.binary(op, a, b)).collect());
        match op {
            BinaryOp::And => each(Op::And),
            BinaryOp::Or => each(Op::Or),
            BinaryOp::Xor => each(Op::Xor),
            BinaryOp::Div if a.len() == 1 => each(Op::Div),
            BinaryOp::SignedDiv if a.len() == 1 => each(Op::SignedDiv),
            BinaryOp::Rem if a.len() == 1 => each(Op::Rem),
            BinaryOp::SignedRem if a.len() == 1 => each(Op::SignedRem),
            BinaryOp::Div | BinaryOp::SignedDiv | BinaryOp::Rem | BinaryOp::SignedRem => None,
            BinaryOp::Add => Some(self.carry_chain(Op::Add, a, b)),
            BinaryOp::Sub => Some(self.carry_chain(Op::Sub, a, b)),
            BinaryOp::Mul => self.multiply(a, b),
            BinaryOp::Pow { signed_exponent, .. } => self.power(a, b, signed_exponent),
            BinaryOp::ShiftLeft => self.shift_left(a, b),
            BinaryOp::ShiftRight => self.shift_right(a, b, self.wide_width(a)),
            BinaryOp::SignedShiftRight => self.signed_shift_right(a, b),
            BinaryOp::Equal => Some(smallvec![self.wide_equal(a, b)]),
            BinaryOp::Less => Some(smallvec![self.wide_less(Op::Less, a, b)]),
            BinaryOp::SignedLess => Some(smallvec![self.wide_less(Op::SignedLess, a, b)]),
        }
    }

    pub fn wide_equal(&mut self, a: &[NodeId], b: &[NodeId]) -> NodeId {
        let all = self.flag(true);
        a.iter().zip(b).fold(all, |all, (&a, &b)| {
            let equal = self.binary(Op::Equal, a, b);
            self.binary(Op::And, all, equal)
        })
    }

    /// `top` compares the most significant words.
    fn wide_less(&mut self, top: Op, a: &[NodeId], b: &[NodeId]) -> NodeId {
        let mut less = None;
        for (n, (&x, &y)) in a.iter().zip(b).enumerate() {
            let here = self.binary(if n + 1 == a.len() { top } else { Op::Less }, x, y);
            let tied = self.binary(Op::Equal, x, y);
            less = Some(less.map_or(here, |below| self.mux(tied, below, here)));
        }
        less.expect("a vector has a word")
    }

    /// Adds or subtracts.
    fn carry_chain(&mut self, op: Op, a: &[NodeId], b: &[NodeId]) -> Words {
        let wrapped = |graph: &mut Self, before, after| match op {
            Op::Add => graph.binary(Op::Less, after, before),
            _ => graph.binary(Op::Less, before, after),
        };
        let mut result = Words::new();
        let mut carry = self.flag(false);
        for (&x, &y) in a.iter().zip(b) {
            let partial = self.binary(op, x, y);
            let carried = self.resize(carry, self.width(x));
            let word = self.binary(op, partial, carried);
            result.push(word);
            if result.len() < a.len() {
                let carries = [wrapped(self, x, partial), wrapped(self, partial, word)];
                carry = self.any(carries);
            }
        }
        result
    }

    fn multiply(&mut self, a: &[NodeId], b: &[NodeId]) -> Option<Words> {
        if let (&[a], &[b]) = (a, b) {
            return Some(smallvec![self.binary(Op::Mul, a, b)]);
        }
        let width = self.wide_width(a);
        let len = a.len();
        if len > MAX_QUADRATIC_WORDS / 4 {
            return None;
        }
        let [a, b] = [a, b].map(|value| self.wide_resize(value, 64 * len as u32, false));
        let mut product = self.zeros(64 * len as u32);
        for (n, &digit) in b.iter().enumerate() {
            for (op, start) in [(Op::Mul, n), (Op::MulHigh, n + 1)] {
                let row: Words = a[..len - start].iter().map(|&word| self.binary(op, word, digit)).collect();
                let sum = self.carry_chain(Op::Add, &product[start..], &row);
                product[start..].copy_from_slice(&sum);
            }
        }
        Some(self.wide_slice(&product, 0, width))
    }

    /// By squaring, for an exponent that cannot be negative.
    fn power(&mut self, base: &[NodeId], exponent: &[NodeId], signed: bool) -> Option<Words> {
        let (&[mut square], &[exponent]) = (base, exponent) else { return None };
        let possible = self.possible(exponent);
        if signed && possible >> (self.width(exponent) - 1) != 0 {
            return None;
        }
        let mut result = self.constant(1, self.width(square));
        for n in 0..64 - possible.leading_zeros() {
            let bit = self.slice(exponent, n, 1);
            let product = self.binary(Op::Mul, result, square);
            result = self.mux(bit, product, result);
            square = self.binary(Op::Mul, square, square);
        }
        Some(smallvec![result])
    }

    pub fn shift_left(&mut self, value: &[NodeId], amount: &[NodeId]) -> Option<Words> {
        let amount = self.saturate(amount);
        if let &[word] = value {
            return Some(smallvec![self.binary(Op::ShiftLeft, word, amount)]);
        }
        let (words, whole, bits) = self.shift_parts(value, amount, value.len())?;
        let moved: Words = (0..words.len()).map(|n| self.nth(whole, words[..=n].iter().rev())).collect();
        let ops = [Op::ShiftLeft, Op::ShiftRight];
        let shifted: Words = (0..moved.len()).map(|n| self.funnel(ops, moved[n], moved[..n].last(), bits)).collect();
        Some(self.wide_slice(&shifted, 0, self.wide_width(value)))
    }

    /// The lowest `width` bits of the shifted value.
    pub fn shift_right(&mut self, value: &[NodeId], amount: &[NodeId], width: u32) -> Option<Words> {
        let amount = self.saturate(amount);
        if let &[word] = value {
            let shifted = self.binary(Op::ShiftRight, word, amount);
            return Some(self.wide_resize(&[shifted], width, false));
        }
        let len = width.div_ceil(64) as usize;
        let (words, whole, bits) = self.shift_parts(value, amount, len)?;
        // An aligned field never straddles two words.
        let spans = len + usize::from(self.possible(bits) + u64::from(width) > 64 * len as u64);
        let moved: Words = (0..spans).map(|n| self.nth(whole, words.iter().skip(n))).collect();
        let ops = [Op::ShiftRight, Op::ShiftLeft];
        let shifted: Words = (0..len).map(|n| self.funnel(ops, moved[n], moved.get(n + 1), bits)).collect();
        Some(self.wide_slice(&shifted, 0, width))
    }

    fn signed_shift_right(&mut self, value: &[NodeId], amount: &[NodeId]) -> Option<Words> {
        if let &[word] = value {
            let amount = self.saturate(amount);
            return Some(smallvec![self.binary(Op::SignedShiftRight, word, amount)]);
        }
        let width = self.wide_width(value);
        let sign = self.sign(value);
        let signs = self.fill(sign, width);
        let positive = self.wide_binary(BinaryOp::Xor, value, &signs)?;
        let shifted = self.shift_right(&positive, amount, width)?;
        self.wide_binary(BinaryOp::Xor, &shifted, &signs)
    }

    /// The value in full words, and the amount as whole words and the bits left over.
    fn shift_parts(&mut self, value: &[NodeId], amount: NodeId, results: usize) -> Option<(Words, NodeId, NodeId)> {
        if value.len() * results > MAX_QUADRATIC_WORDS.pow(2) {
            return None;
        }
        let amount = self.resize(amount, 32);
        let words = self.wide_resize(value, 64 * value.len() as u32, false);
        Some((words, self.slice(amount, 6, 26), self.with(Op::And, amount, mask(6))))
    }

    /// One of the full words, or zero past their end.
    fn nth<'a>(&mut self, n: NodeId, words: impl Iterator<Item = &'a NodeId>) -> NodeId {
        let arms: Words = words.copied().chain([self.constant(0, 64)]).collect();
        self.pick(n, &arms)
    }

    /// Shifts a word one way, and fills the gap from its neighbour.
    fn funnel(&mut self, [forth, back]: [Op; 2], word: NodeId, neighbour: Option<&NodeId>, bits: NodeId) -> NodeId {
        let shifted = self.binary(forth, word, bits);
        let Some(&neighbour) = neighbour else { return shifted };
        let all = self.constant(64, 32);
        let rest = self.binary(Op::Sub, all, bits);
        let filling = self.binary(back, neighbour, rest);
        self.binary(Op::Or, shifted, filling)
    }
}

/// The widths of the words of a vector.
pub(crate) fn word_widths(width: u32) -> impl Iterator<Item = u32> + Clone {
    (0..width.div_ceil(64)).map(move |n| (width - 64 * n).min(64))
}
