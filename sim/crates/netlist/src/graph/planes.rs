//! Vectors of four states, as operations on their two planes.
//!
//! Each rule is written so that a known plane of all ones folds away, and leaves the operation of two states.

use fud3_sim_ir::{BinaryOp, Bits, Plane, Type, UnaryOp, Wiring};

use super::{Graph, NodeId, Op, Words};

/// As the layout stores them.
#[derive(Clone)]
pub(crate) struct Planes {
    /// Set for 1 and for Z.
    pub value: Words,
    /// Set for 0 and for 1.
    pub known: Words,
}

impl Planes {
    pub fn into_words(self) -> Words {
        self.value.into_iter().chain(self.known).collect()
    }

    /// Moves the bits about. Where `moved` brings in a zero, the result is X.
    pub fn map(&self, mut moved: impl FnMut(&[NodeId]) -> Words) -> Self {
        Self { value: moved(&self.value), known: moved(&self.known) }
    }
}

impl Graph {
    /// A vector of this type, which may have two states.
    pub fn planes(&mut self, words: Words, ty: &Type) -> Planes {
        if ty.is_logic() {
            let (value, known) = words.split_at(words.len() / 2);
            return Planes { value: value.into(), known: known.into() };
        }
        Planes { known: self.wide_constant(&Bits::ones(self.wide_width(&words))), value: words }
    }

    pub fn plane(&mut self, plane: Plane, planes: &Planes) -> Words {
        match plane {
            Plane::Ones => self.each(Op::And, &planes.value, &planes.known),
            Plane::Unknown => self.inverse(&planes.known),
            Plane::Floating => {
                let unknown = self.inverse(&planes.known);
                self.each(Op::And, &planes.value, &unknown)
            }
        }
    }

    /// The bits that are 0.
    pub fn low_bits(&mut self, planes: &Planes) -> Words {
        let inverse = self.inverse(&planes.value);
        self.each(Op::And, &inverse, &planes.known)
    }

    /// One bit: whether none is X or Z.
    pub fn is_known(&mut self, planes: &Planes) -> NodeId {
        self.wide_unary(UnaryOp::All, &planes.known)[0]
    }

    pub fn each(&mut self, op: Op, a: &[NodeId], b: &[NodeId]) -> Words {
        a.iter().zip(b).map(|(&a, &b)| self.binary(op, a, b)).collect()
    }

    pub fn inverse(&mut self, words: &[NodeId]) -> Words {
        self.wide_unary(UnaryOp::Not, words)
    }

    /// Zero, unless the condition holds.
    pub fn only_if(&mut self, condition: NodeId, words: &[NodeId]) -> Words {
        let zeros = self.zeros(self.wide_width(words));
        self.wide_mux(condition, words, &zeros)
    }

    /// All X, unless the condition holds.
    fn known_if(&mut self, condition: NodeId, value: Words) -> Planes {
        self.planes(value, &Type::BIT).map(|plane| self.only_if(condition, plane))
    }

    /// One bit, which `settled` decides whatever the unknown bits of its operands are.
    fn verdict(&mut self, value: NodeId, is_known: NodeId, settled: NodeId) -> Planes {
        Planes { value: [value][..].into(), known: [self.binary(Op::Or, is_known, settled)][..].into() }
    }

    pub fn logic_unary(&mut self, op: UnaryOp, a: &Planes) -> Planes {
        let is_known = self.is_known(a);
        let ones = self.plane(Plane::Ones, a);
        match op {
            UnaryOp::Not => Planes { value: self.low_bits(a), known: a.known.clone() },
            UnaryOp::Any => {
                let any = self.wide_unary(op, &ones)[0];
                self.verdict(any, is_known, any)
            }
            UnaryOp::All => {
                let all = self.wide_unary(op, &ones)[0];
                let zeros = self.low_bits(a);
                let has_zero = self.wide_unary(UnaryOp::Any, &zeros)[0];
                self.verdict(all, is_known, has_zero)
            }
            UnaryOp::CountOnes => {
                let count = self.wide_unary(op, &ones);
                self.planes(count, &Type::INT)
            }
            UnaryOp::Negate | UnaryOp::Parity => {
                let value = self.wide_unary(op, &a.value);
                self.known_if(is_known, value)
            }
        }
    }

    /// `None` for an operation that is too long to write out.
    pub fn logic_binary(&mut self, op: BinaryOp, a: &Planes, b: &Planes) -> Option<Planes> {
        use BinaryOp::*;
        if matches!(op, And | Or | Xor) {
            return Some(self.bitwise(op, a, b));
        }
        let value = self.wide_binary(op, &a.value, &b.value)?;
        let mut is_known = self.is_known(b);
        if matches!(op, ShiftLeft | ShiftRight | SignedShiftRight) {
            let unknown = self.inverse(&a.known);
            let unknown = self.wide_binary(op, &unknown, &b.value)?;
            let shifted = Planes { value, known: self.inverse(&unknown) };
            return Some(shifted.map(|plane| self.only_if(is_known, plane)));
        }
        let is_left_known = self.is_known(a);
        is_known = self.binary(Op::And, is_known, is_left_known);
        if op.is_division() {
            let divides = self.wide_unary(UnaryOp::Any, &b.value)[0];
            is_known = self.binary(Op::And, is_known, divides);
        }
        if op != Equal {
            return Some(self.known_if(is_known, value));
        }
        let differences = self.bitwise(Xor, a, b).value;
        let differs = self.wide_unary(UnaryOp::Any, &differences)[0];
        let is_equal = self.binary(Op::And, is_known, value[0]);
        Some(self.verdict(is_equal, is_known, differs))
    }

    fn bitwise(&mut self, op: BinaryOp, a: &Planes, b: &Planes) -> Planes {
        let both = self.each(Op::And, &a.known, &b.known);
        if op == BinaryOp::Xor {
            let value = self.each(Op::Xor, &a.value, &b.value);
            return Planes { value: self.each(Op::And, &value, &both), known: both };
        }
        let [a_ones, b_ones] = [a, b].map(|planes| self.plane(Plane::Ones, planes));
        if op == BinaryOp::Or {
            let value = self.each(Op::Or, &a_ones, &b_ones);
            return Planes { known: self.each(Op::Or, &both, &value), value };
        }
        let [a_zeros, b_zeros] = [a, b].map(|planes| self.low_bits(planes));
        let zeros = self.each(Op::Or, &a_zeros, &b_zeros);
        Planes { value: self.each(Op::And, &a_ones, &b_ones), known: self.each(Op::Or, &both, &zeros) }
    }

    pub fn identical(&mut self, a: &Planes, b: &Planes) -> NodeId {
        let known = self.wide_equal(&a.known, &b.known);
        let value = self.wide_equal(&a.value, &b.value);
        self.binary(Op::And, known, value)
    }

    /// X wherever the two do not agree on a 0 or a 1.
    pub fn merge(&mut self, a: &Planes, b: &Planes) -> Planes {
        let both = self.each(Op::And, &a.known, &b.known);
        let differences = self.each(Op::Xor, &a.value, &b.value);
        let same = self.inverse(&differences);
        let known = self.each(Op::And, &both, &same);
        Planes { value: self.each(Op::And, &a.value, &known), known }
    }

    pub fn planes_mux(&mut self, condition: NodeId, then: &Planes, otherwise: &Planes) -> Planes {
        Planes {
            value: self.wide_mux(condition, &then.value, &otherwise.value),
            known: self.wide_mux(condition, &then.known, &otherwise.known),
        }
    }

    pub fn resolve(&mut self, wiring: Wiring, a: &Planes, b: &Planes) -> Planes {
        let driven = match wiring {
            Wiring::Wire => self.merge(a, b),
            Wiring::And => self.bitwise(BinaryOp::And, a, b),
            Wiring::Or => self.bitwise(BinaryOp::Or, a, b),
            Wiring::Pull => a.clone(),
        };
        let unless_b_floats = self.where_floating(b, a, &driven);
        self.where_floating(a, b, &unless_b_floats)
    }

    /// `then` in the bits where `tested` is Z, and `otherwise` in the rest.
    fn where_floating(&mut self, tested: &Planes, then: &Planes, otherwise: &Planes) -> Planes {
        let floating = self.plane(Plane::Floating, tested);
        let mut blend = |then: &[NodeId], otherwise: &[NodeId]| {
            (0..floating.len()).map(|n| self.blend(otherwise[n], then[n], floating[n])).collect()
        };
        Planes { value: blend(&then.value, &otherwise.value), known: blend(&then.known, &otherwise.known) }
    }
}
