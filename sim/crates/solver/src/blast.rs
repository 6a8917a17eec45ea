//! Turns terms into circuits of one kind of gate, the multiplexer. A word is its bits, the least significant first.

use fud3_sim_ir::{BinaryOp, UnaryOp};
use rustc_hash::FxHashMap;

use crate::term::{Node, Term, Terms, Variable};

pub(crate) trait Gates {
    type Bit: Copy + PartialEq;

    fn constant(&self, value: bool) -> Self::Bit;

    fn input(&mut self, variable: Variable, bit: u32) -> Self::Bit;

    fn choose(&mut self, condition: Self::Bit, a: Self::Bit, b: Self::Bit) -> Self::Bit;

    /// Whether the circuit has grown too large, so that nothing more should be built.
    fn is_full(&self) -> bool;

    fn not(&mut self, a: Self::Bit) -> Self::Bit {
        self.choose(a, self.constant(false), self.constant(true))
    }

    fn and(&mut self, a: Self::Bit, b: Self::Bit) -> Self::Bit {
        self.choose(a, b, self.constant(false))
    }

    fn or(&mut self, a: Self::Bit, b: Self::Bit) -> Self::Bit {
        self.choose(a, self.constant(true), b)
    }

    fn xor(&mut self, a: Self::Bit, b: Self::Bit) -> Self::Bit {
        let not_b = self.not(b);
        self.choose(a, not_b, b)
    }
}

/// The bits of variables that can have only one value. An `int` from 0 to 100 then takes an adder of 7 bits.
pub(crate) type Forced = FxHashMap<(Variable, u32), bool>;

/// The words of the terms that have been built.
pub(crate) type Words<G> = FxHashMap<Term, Vec<<G as Gates>::Bit>>;

/// The one bit of a test, unless the gates fill up.
pub(crate) fn blast<G: Gates>(
    gates: &mut G,
    terms: &Terms,
    test: Term,
    forced: &Forced,
    words: &mut Words<G>,
) -> Option<G::Bit> {
    for term in terms.cone_without(&[test], |term| words.contains_key(&term)) {
        let word = match terms.node(term).map(|operand| &words[&operand][..]) {
            Node::Constant(bits) => (0..bits.width()).map(|bit| gates.constant(bits.bit(bit))).collect(),
            Node::Variable(variable) => (0..variable.width)
                .map(|bit| match forced.get(&(variable, bit)) {
                    Some(&value) => gates.constant(value),
                    None => gates.input(variable, bit),
                })
                .collect(),
            Node::Unary(op, a) => unary(gates, op, a),
            Node::Binary(op, a, b) => binary(gates, op, a, b),
            Node::Slice(a, offset, width) => a[offset as usize..][..width as usize].to_vec(),
            Node::Concat(high, low) => [low, high].concat(),
            Node::Extend(a, width, signed) => {
                extended(a, width as usize, if signed { sign::<G>(a) } else { gates.constant(false) })
            }
            Node::Choose(condition, a, b) => choose(gates, condition[0], a, b),
        };
        if gates.is_full() {
            return None;
        }
        words.insert(term, word);
    }
    Some(words[&test][0])
}

fn sign<G: Gates>(a: &[G::Bit]) -> G::Bit {
    a[a.len() - 1]
}

fn extended<B: Copy>(a: &[B], width: usize, fill: B) -> Vec<B> {
    a.iter().copied().chain(std::iter::repeat(fill)).take(width).collect()
}

fn number<G: Gates>(g: &G, width: usize, value: bool) -> Vec<G::Bit> {
    extended(&[g.constant(value)], width, g.constant(false))
}

fn choose<G: Gates>(g: &mut G, condition: G::Bit, a: &[G::Bit], b: &[G::Bit]) -> Vec<G::Bit> {
    a.iter().zip(b).map(|(&a, &b)| g.choose(condition, a, b)).collect()
}

fn inverted<G: Gates>(g: &mut G, a: &[G::Bit]) -> Vec<G::Bit> {
    a.iter().map(|&bit| g.not(bit)).collect()
}

fn any<G: Gates>(g: &mut G, a: &[G::Bit]) -> G::Bit {
    a.iter().fold(g.constant(false), |any, &bit| g.or(bit, any))
}

fn unary<G: Gates>(g: &mut G, op: UnaryOp, a: &[G::Bit]) -> Vec<G::Bit> {
    match op {
        UnaryOp::Not => inverted(g, a),
        UnaryOp::Negate => negated_if(g, g.constant(true), a),
        UnaryOp::Any => vec![any(g, a)],
        UnaryOp::All => vec![a.iter().fold(g.constant(true), |all, &bit| g.and(bit, all))],
        UnaryOp::Parity => vec![a.iter().fold(g.constant(false), |odd, &bit| g.xor(bit, odd))],
        UnaryOp::CountOnes => {
            let zero = number(g, a.len().ilog2() as usize + 1, false);
            let count = a.iter().fold(zero.clone(), |count, &bit| add(g, &count, &zero, bit));
            extended(&count, 32, g.constant(false))
        }
    }
}

fn binary<G: Gates>(g: &mut G, op: BinaryOp, a: &[G::Bit], b: &[G::Bit]) -> Vec<G::Bit> {
    let pairs = a.iter().copied().zip(b.iter().copied());
    match op {
        BinaryOp::And => pairs.map(|(a, b)| g.and(a, b)).collect(),
        BinaryOp::Or => pairs.map(|(a, b)| g.or(a, b)).collect(),
        BinaryOp::Xor => pairs.map(|(a, b)| g.xor(a, b)).collect(),
        BinaryOp::Add => add(g, a, b, g.constant(false)),
        BinaryOp::Sub => subtract(g, a, b),
        BinaryOp::Mul => multiply(g, a, b),
        BinaryOp::Div => divide(g, a, b).0,
        BinaryOp::Rem => divide(g, a, b).1,
        BinaryOp::SignedDiv | BinaryOp::SignedRem => {
            let [dividend, divisor] = [a, b].map(|it| negated_if(g, sign::<G>(it), it));
            let (quotient, remainder) = divide(g, &dividend, &divisor);
            if op == BinaryOp::SignedRem {
                return negated_if(g, sign::<G>(a), &remainder);
            }
            let is_negative = g.xor(sign::<G>(a), sign::<G>(b));
            negated_if(g, is_negative, &quotient)
        }
        BinaryOp::Pow { signed_base, signed_exponent } => power(g, a, b, signed_base, signed_exponent),
        BinaryOp::ShiftLeft => {
            let reversed: Vec<_> = a.iter().rev().copied().collect();
            shift_right(g, reversed, b, g.constant(false)).into_iter().rev().collect()
        }
        BinaryOp::ShiftRight => shift_right(g, a.to_vec(), b, g.constant(false)),
        BinaryOp::SignedShiftRight => shift_right(g, a.to_vec(), b, sign::<G>(a)),
        BinaryOp::Equal => vec![equal(g, a, b)],
        BinaryOp::Less => vec![less(g, a, b)],
        BinaryOp::SignedLess => {
            let differ = g.xor(sign::<G>(a), sign::<G>(b));
            let unsigned = less(g, a, b);
            vec![g.choose(differ, sign::<G>(a), unsigned)]
        }
    }
}

fn equal<G: Gates>(g: &mut G, a: &[G::Bit], b: &[G::Bit]) -> G::Bit {
    a.iter().zip(b).fold(g.constant(true), |so_far, (&a, &b)| {
        let differ = g.xor(a, b);
        g.choose(differ, g.constant(false), so_far)
    })
}

fn less<G: Gates>(g: &mut G, a: &[G::Bit], b: &[G::Bit]) -> G::Bit {
    a.iter().zip(b).fold(g.constant(false), |so_far, (&a, &b)| {
        let differ = g.xor(a, b);
        g.choose(differ, b, so_far)
    })
}

fn add<G: Gates>(g: &mut G, a: &[G::Bit], b: &[G::Bit], mut carry: G::Bit) -> Vec<G::Bit> {
    let digit = |(&a, &b)| {
        let differ = g.xor(a, b);
        let sum = g.xor(differ, carry);
        carry = g.choose(differ, carry, a);
        sum
    };
    a.iter().zip(b).map(digit).collect()
}

fn subtract<G: Gates>(g: &mut G, a: &[G::Bit], b: &[G::Bit]) -> Vec<G::Bit> {
    let inverse = inverted(g, b);
    add(g, a, &inverse, g.constant(true))
}

fn negated_if<G: Gates>(g: &mut G, condition: G::Bit, a: &[G::Bit]) -> Vec<G::Bit> {
    // The bits above the lowest one that is set are inverted.
    let mut has_one = g.constant(false);
    let digit = |&bit| {
        let flips = g.and(condition, has_one);
        has_one = g.or(bit, has_one);
        g.xor(flips, bit)
    };
    a.iter().map(digit).collect()
}

fn multiply<G: Gates>(g: &mut G, a: &[G::Bit], b: &[G::Bit]) -> Vec<G::Bit> {
    let zero = g.constant(false);
    // Each bit of the second that may be set costs an adder.
    let cost = |it: &[G::Bit]| it.iter().filter(|&&bit| bit != zero).count();
    let [a, b] = if cost(a) < cost(b) { [b, a] } else { [a, b] };
    let mut product = vec![zero; a.len()];
    for (shift, &bit) in b.iter().enumerate().filter(|&(_, &bit)| bit != zero) {
        if g.is_full() {
            break;
        }
        let row: Vec<_> = a.iter().map(|&it| g.and(bit, it)).collect();
        let upper = add(g, &product[shift..], &row, zero);
        product[shift..].copy_from_slice(&upper);
    }
    product
}

/// The quotient and the remainder, which are both 0 for a divisor of 0.
fn divide<G: Gates>(g: &mut G, a: &[G::Bit], b: &[G::Bit]) -> (Vec<G::Bit>, Vec<G::Bit>) {
    let zero = g.constant(false);
    // The remainder is no wider than the divisor.
    let width = b.iter().rposition(|&bit| bit != zero).map_or(1, |top| top + 2);
    let divisor = extended(b, width, zero);
    let is_defined = any(g, b);
    let mut remainder = vec![zero; width];
    let mut quotient = vec![zero; a.len()];
    for at in (0..a.len()).rev() {
        if g.is_full() {
            break;
        }
        remainder.rotate_right(1);
        remainder[0] = a[at];
        let is_short = less(g, &remainder, &divisor);
        let reduced = subtract(g, &remainder, &divisor);
        remainder = choose(g, is_short, &remainder, &reduced);
        quotient[at] = g.choose(is_short, zero, is_defined);
    }
    let remainder: Vec<_> = remainder.iter().map(|&bit| g.and(is_defined, bit)).collect();
    (quotient, extended(&remainder, a.len(), zero))
}

fn power<G: Gates>(
    g: &mut G,
    base: &[G::Bit],
    exponent: &[G::Bit],
    signed_base: bool,
    signed_exponent: bool,
) -> Vec<G::Bit> {
    let one = number(g, base.len(), true);
    let used = exponent.iter().rposition(|&bit| bit != g.constant(false)).map_or(0, |top| top + 1);
    let mut result = one.clone();
    let mut square = base.to_vec();
    for (at, &bit) in exponent[..used].iter().enumerate() {
        if at > 0 {
            square = multiply(g, &square, &square);
        }
        let product = multiply(g, &result, &square);
        result = choose(g, bit, &product, &result);
    }
    if !signed_exponent {
        return result;
    }
    // Only 1 and -1 have a reciprocal, and those are their own.
    let is_one = equal(g, base, &one);
    let is_minus_one = if signed_base { unary(g, UnaryOp::All, base)[0] } else { g.constant(false) };
    let is_unit = g.or(is_one, is_minus_one);
    let is_kept = g.choose(sign::<G>(exponent), is_unit, g.constant(true));
    result.iter().map(|&bit| g.and(is_kept, bit)).collect()
}

fn shift_right<G: Gates>(g: &mut G, mut a: Vec<G::Bit>, amount: &[G::Bit], fill: G::Bit) -> Vec<G::Bit> {
    for (stage, &bit) in amount.iter().enumerate() {
        let distance = 1_usize.checked_shl(stage as u32).unwrap_or(usize::MAX).min(a.len());
        let shifted = extended(&a[distance..], a.len(), fill);
        a = choose(g, bit, &shifted, &a);
    }
    a
}
