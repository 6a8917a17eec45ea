//! Comparisons of sums, whose diagrams are built at once. Adders would need one for each bit of each partial sum.

use fud3_sim_ir::{BinaryOp, UnaryOp};
use rustc_hash::FxHashMap;

use crate::bdd::{Builder, FALSE, NodeId, TRUE};
use crate::blast::Forced;
use crate::term::{Node, Term, Terms, Variable};

/// The most terms of one sum, where one that is shared counts each time.
const MAX_TERMS: usize = 1 << 16;
/// No sum comes near this.
const VAST: i128 = 1 << 100;

/// A constant, and a weight for each of some bits of variables.
#[derive(Default)]
struct Sum {
    constant: i128,
    weights: FxHashMap<(Variable, u32), i128>,
}

/// It holds if `sum % modulus < bound`.
pub(crate) struct Linear {
    sum: Sum,
    modulus: i128,
    bound: i128,
}

impl Sum {
    /// One that equals a term but for multiples of 2 to its width.
    fn congruent(terms: &Terms, term: Term, forced: &Forced) -> Option<Self> {
        let constant = |term| terms.as_constant(term)?.to_u64().map(i128::from);
        let mut sum = Self::default();
        let mut pending = vec![(term, 1_i128)];
        for _ in 0..MAX_TERMS {
            let Some((term, factor)) = pending.pop() else { return Some(sum) };
            let width = Some(terms.width(term)).filter(|&width| width <= 64)?;
            match *terms.node(term) {
                Node::Constant(_) => sum.constant = sum.constant.wrapping_add(factor.wrapping_mul(constant(term)?)),
                Node::Variable(variable) => sum.add(&Self::of_bits(variable, 0, width, forced), factor),
                Node::Slice(a, offset, _) if let Node::Variable(variable) = *terms.node(a) => {
                    sum.add(&Self::of_bits(variable, offset, width, forced), factor)
                }
                Node::Slice(a, 0, _) => pending.push((a, factor)),
                Node::Extend(a, _, signed) => sum.add(&Self::exact(terms, a, signed, forced)?, factor),
                Node::Unary(UnaryOp::Negate, a) => pending.push((a, factor.wrapping_neg())),
                Node::Binary(BinaryOp::Add, a, b) => pending.extend([(a, factor), (b, factor)]),
                Node::Binary(BinaryOp::Sub, a, b) => pending.extend([(a, factor), (b, factor.wrapping_neg())]),
                Node::Binary(BinaryOp::Mul, a, b) => {
                    let (other, scale) = constant(b).map(|scale| (a, scale)).or_else(|| Some((b, constant(a)?)))?;
                    pending.push((other, factor.wrapping_mul(scale)));
                }
                _ => return None,
            }
        }
        None
    }

    /// One that equals a term, if that never wraps around.
    fn exact(terms: &Terms, term: Term, signed: bool, forced: &Forced) -> Option<Self> {
        let mut sum = Self::congruent(terms, term, forced)?;
        let modulus = 1 << terms.width(term);
        let least = if signed { -modulus / 2 } else { 0 };
        sum.reduce(modulus, signed);
        let low = sum.constant + sum.weights.values().map(|&weight| weight.min(0)).sum::<i128>();
        let span: i128 = sum.weights.values().map(|weight| weight.abs()).sum();
        let above_least = (low - least).rem_euclid(modulus);
        sum.constant += least + above_least - low;
        (above_least + span < modulus).then_some(sum)
    }

    fn of_bits(variable: Variable, offset: u32, width: u32, forced: &Forced) -> Self {
        let mut sum = Self::default();
        for bit in 0..width {
            match forced.get(&(variable, offset + bit)) {
                Some(&value) => sum.constant += i128::from(value) << bit,
                None => _ = sum.weights.insert((variable, offset + bit), 1 << bit),
            }
        }
        sum
    }

    fn add(&mut self, other: &Self, factor: i128) {
        self.constant = self.constant.wrapping_add(other.constant.wrapping_mul(factor));
        for (&bit, weight) in &other.weights {
            let total = self.weights.entry(bit).or_default();
            *total = total.wrapping_add(weight.wrapping_mul(factor));
        }
    }

    /// Brings each weight as near to 0 as it can be. Half the modulus is negative if that is the weight of a sign.
    fn reduce(&mut self, modulus: i128, signed: bool) {
        self.constant = self.constant.rem_euclid(modulus);
        let least = i128::from(!signed) - modulus / 2;
        for weight in self.weights.values_mut() {
            *weight = least + weight.wrapping_sub(least).rem_euclid(modulus);
        }
    }
}

impl Linear {
    /// `None` unless the term compares a sum.
    pub fn of(terms: &Terms, term: Term, forced: &Forced) -> Option<Self> {
        let Node::Binary(op @ (BinaryOp::Equal | BinaryOp::Less | BinaryOp::SignedLess), a, b) = *terms.node(term)
        else {
            return None;
        };
        let is_sum = |term| matches!(terms.node(term), Node::Binary(BinaryOp::Add | BinaryOp::Sub, ..));
        if !is_sum(a) && !is_sum(b) {
            return None;
        }
        let [mut left, mut right] = [Sum::congruent(terms, a, forced)?, Sum::congruent(terms, b, forced)?];
        let modulus = 1 << terms.width(a);
        let signed = op == BinaryOp::SignedLess;
        // With this added, signed values are in the order of unsigned ones.
        let bias = if signed { modulus / 2 } else { 0 };
        left.reduce(modulus, signed);
        right.reduce(modulus, signed);
        let (mut sum, bound) = if op == BinaryOp::Equal {
            left.add(&right, -1);
            (left, 1)
        } else if right.weights.is_empty() {
            left.constant += bias;
            (left, (right.constant + bias) % modulus)
        } else if left.weights.is_empty() {
            let least = (left.constant + bias) % modulus + 1;
            right.constant += bias - least;
            (right, modulus - least)
        } else {
            let mut gap = Sum::exact(terms, b, signed, forced)?;
            gap.add(&Sum::exact(terms, a, signed, forced)?, -1);
            gap.constant -= 1;
            return Some(Self { sum: gap, modulus: VAST, bound: VAST / 2 });
        };
        sum.reduce(modulus, signed);
        Some(Self { sum, modulus, bound })
    }

    /// It has a node for each level and each partial sum that leaves the outcome open.
    pub fn build(&self, builder: &mut Builder, level_of: impl Fn(Variable, u32) -> u32) -> NodeId {
        let weights = self.sum.weights.iter().filter(|(_, weight)| **weight != 0);
        let mut weights: Vec<_> =
            weights.map(|(&(variable, bit), &weight)| (level_of(variable, bit), weight)).collect();
        weights.sort_unstable();
        let least = self.sum.constant + weights.iter().map(|&(_, weight)| weight.min(0)).sum::<i128>();
        let span = weights.iter().map(|(_, weight)| weight.abs()).sum();
        self.below(builder, &weights, least.rem_euclid(self.modulus), span, &mut FxHashMap::default())
    }

    /// The diagram for the remaining bits, which make the sum anything from `least` to `least + span`.
    fn below(
        &self,
        builder: &mut Builder,
        weights: &[(u32, i128)],
        least: i128,
        span: i128,
        known: &mut FxHashMap<(usize, i128), NodeId>,
    ) -> NodeId {
        if least + span < self.bound {
            return TRUE;
        }
        if least >= self.bound && least + span < self.modulus {
            return FALSE;
        }
        if let Some(&node) = known.get(&(weights.len(), least)) {
            return node;
        }
        if !builder.spend() {
            return FALSE;
        }
        let (level, weight) = weights[0];
        let children = [(-weight).max(0), weight.max(0)].map(|added| {
            self.below(builder, &weights[1..], (least + added) % self.modulus, span - weight.abs(), known)
        });
        let node = builder.node(level, children);
        known.insert((weights.len(), least), node);
        node
    }
}
