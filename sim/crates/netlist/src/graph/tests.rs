//! Random expressions, built with every rule on, against the IR's own arithmetic.

use fastrand::Rng;
use fud3_sim_ir::{BinaryOp, Bits, UnaryOp};

use super::{Graph, Slot, Words, word_widths};

struct Pool {
    rng: Rng,
    graph: Graph,
    state: Vec<u64>,
    values: Vec<(Words, Bits)>,
}

impl Pool {
    fn width(&mut self) -> u32 {
        self.rng.choice([1, 1, 1, 2, 3, 8, 31, 32, 33, 63, 64, 65, 128, 150]).unwrap()
    }

    fn bits(&mut self, width: u32) -> Bits {
        match self.rng.u32(..6) {
            0 => Bits::zero(width),
            1 => Bits::ones(width),
            2 => Bits::from_u64(width, 1 << self.rng.u32(..8)),
            3 => Bits::from_u64(width, self.rng.u64(..70)),
            _ => Bits::from_words(width, &[(); 3].map(|()| self.rng.u64(..))),
        }
    }

    /// A constant, a new input, or a recent value made to fit.
    fn operand(&mut self, width: u32) -> (Words, Bits) {
        let bits = self.bits(width);
        if self.rng.u32(..4) == 0 {
            return (self.graph.wide_constant(&bits), bits);
        }
        if self.values.is_empty() || self.rng.u32(..6) == 0 {
            let slots = (self.state.len() as u32..).map(Slot::State).zip(word_widths(width));
            self.state.extend(bits.words());
            return (slots.map(|(slot, width)| self.graph.word(slot, width)).collect(), bits);
        }
        let (words, bits) = self.values[self.rng.usize(self.values.len().saturating_sub(5)..self.values.len())].clone();
        if bits.width() >= width {
            let offset = self.rng.u32(..=bits.width() - width);
            return (self.graph.wide_slice(&words, offset, width), bits.slice(offset, width));
        }
        let signed = self.rng.bool();
        let extended = if signed { bits.sign_extend(width) } else { bits.zero_extend(width) };
        (self.graph.wide_resize(&words, width, signed), extended)
    }

    fn operation(&mut self) -> Option<(Words, Bits)> {
        use BinaryOp::*;
        use UnaryOp::*;
        let width = self.width();
        let other = self.width();
        let (a, a_bits) = self.operand(width);
        match self.rng.u32(..10) {
            0 => {
                let op = self.rng.choice([Not, Not, Negate, Any, All, Parity, CountOnes])?;
                Some((self.graph.wide_unary(op, &a), op.apply(&a_bits)))
            }
            1 => {
                let (low, low_bits) = self.operand(other);
                Some((self.graph.pack(low.into_iter().chain(a)), Bits::concat([&a_bits, &low_bits])))
            }
            2 | 3 => {
                let (b, b_bits) = self.operand(width);
                let (condition, holds) = self.operand(1);
                Some((self.graph.wide_mux(condition[0], &a, &b), if holds.is_zero() { b_bits } else { a_bits }))
            }
            4 => {
                let (selector, number) = self.operand(3);
                let arms: Vec<_> = (0..self.rng.usize(2..10)).map(|_| self.operand(width.min(64))).collect();
                let picked = self.graph.pick(selector[0], &arms.iter().map(|arm| arm.0[0]).collect::<Vec<_>>());
                Some(([picked][..].into(), arms[super::arm(number.low_word(), arms.len())].1.clone()))
            }
            _ => {
                let power = Pow { signed_base: self.rng.bool(), signed_exponent: self.rng.bool() };
                let arithmetic = [Add, Sub, Mul, Div, SignedDiv, Rem, SignedRem, power, ShiftLeft, ShiftRight];
                let logic = [And, And, Or, Or, Xor, SignedShiftRight, Equal, Equal, Less, SignedLess];
                let op = self.rng.choice([arithmetic, logic].concat())?;
                let (b, b_bits) = self.operand(if op.takes_amount() { other } else { width });
                Some((self.graph.wide_binary(op, &a, &b)?, op.apply(&a_bits, &b_bits)))
            }
        }
    }
}

#[test]
fn simplified_words_compute_what_the_ir_does() {
    for seed in 0..600 {
        let graph = Graph::new(seed % 8 != 0);
        let mut pool = Pool { rng: Rng::with_seed(seed), graph, state: Vec::new(), values: Vec::new() };
        for _ in 0..60 {
            let value = pool.operation();
            pool.values.extend(value);
        }
        let values = pool.graph.evaluate(&pool.state, &[]);
        for id in pool.graph.ids() {
            assert_eq!(values[id.index()] & !pool.graph.possible(id), 0, "seed {seed}: {:?}", pool.graph[id]);
        }
        for (n, (words, expected)) in pool.values.iter().enumerate() {
            let got: Vec<u64> = words.iter().map(|word| values[word.index()]).collect();
            assert_eq!(
                (pool.graph.wide_width(words), &got[..]),
                (expected.width(), expected.words()),
                "seed {seed}, {n}"
            );
        }
    }
}
