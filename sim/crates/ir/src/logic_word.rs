//! Four-state vectors of at most 64 bits, which fit in two registers. [`Logic`] has the same rules for any width.

use crate::words::{mask, signed};
use crate::{BinaryOp, Bits, Logic, Plane, UnaryOp, Wiring};

/// Both planes as the [`Layout`](crate::Layout) stores them, with zeros above the width. So the default is all X.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LogicWord {
    /// Set for 1 and for Z.
    pub value: u64,
    /// Set for 0 and for 1.
    pub known: u64,
}

impl LogicWord {
    pub const X: Self = Self { value: 0, known: 0 };

    #[inline(always)]
    pub fn known(value: u64, width: u32) -> Self {
        Self { value, known: mask(width) }
    }

    #[inline]
    pub fn of(logic: &Logic) -> Self {
        match logic.known() {
            Some(bits) => Self::known(bits.low_word(), bits.width()),
            None => {
                let [value, known] = logic.planes();
                Self { value: value.low_word(), known: known.low_word() }
            }
        }
    }

    #[inline]
    pub fn to_logic(self, width: u32) -> Logic {
        Logic::from_planes(Bits::from_u64(width, self.value), &Bits::from_u64(width, self.known))
    }

    #[inline(always)]
    pub fn is_known(self, width: u32) -> bool {
        self.known == mask(width)
    }

    #[inline(always)]
    pub fn ones(self) -> u64 {
        self.value & self.known
    }

    #[inline(always)]
    pub fn zeros(self) -> u64 {
        !self.value & self.known
    }

    #[inline(always)]
    pub fn plane(self, plane: Plane, width: u32) -> u64 {
        match plane {
            Plane::Ones => self.ones(),
            Plane::Unknown => !self.known & mask(width),
            Plane::Floating => self.value & !self.known,
        }
    }

    /// Moves the bits about. Where `moved` brings in a zero, the result is X.
    #[inline(always)]
    pub fn map(self, moved: impl Fn(u64) -> u64) -> Self {
        Self { value: moved(self.value), known: moved(self.known) }
    }

    #[inline(always)]
    fn from_levels(ones: u64, zeros: u64) -> Self {
        Self { value: ones, known: ones | zeros }
    }

    #[inline(always)]
    pub fn unary(self, op: UnaryOp, width: u32) -> Self {
        if self.is_known(width) {
            return Self::known(op.apply_word(self.value, width), op.result_width(width));
        }
        match op {
            UnaryOp::Not => Self::from_levels(self.zeros(), self.ones()),
            UnaryOp::Any => Self::from_levels((self.ones() != 0).into(), 0),
            UnaryOp::All => Self::from_levels(0, (self.zeros() != 0).into()),
            UnaryOp::CountOnes => Self::known(self.ones().count_ones().into(), 32),
            UnaryOp::Negate | UnaryOp::Parity => Self::X,
        }
    }

    #[inline(always)]
    pub fn binary(self, op: BinaryOp, width: u32, right: Self, right_width: u32) -> Self {
        use BinaryOp::*;
        let both = self.known & right.known;
        let apply = |left| op.apply_word(left, width, right.value, right_width);
        match op {
            And => Self::from_levels(self.ones() & right.ones(), self.zeros() | right.zeros()),
            Or => Self::from_levels(self.ones() | right.ones(), self.zeros() & right.zeros()),
            Xor => Self { value: (self.value ^ right.value) & both, known: both },
            Equal if (self.value ^ right.value) & both != 0 => Self::known(0, 1),
            _ if !right.is_known(right_width) => Self::X,
            ShiftLeft | ShiftRight | SignedShiftRight => {
                Self { value: apply(self.value), known: !apply(!self.known & mask(width)) & mask(width) }
            }
            _ if !self.is_known(width) => Self::X,
            Div | SignedDiv | Rem | SignedRem if right.value == 0 => Self::X,
            Pow { signed_exponent: true, .. } if self.value == 0 && signed(right.value, right_width) < 0 => Self::X,
            _ => Self::known(apply(self.value), op.result_width(width)),
        }
    }

    /// As [`Logic::merge`].
    #[inline]
    pub fn merge(self, other: Self) -> Self {
        Self::from_levels(self.ones() & other.ones(), self.zeros() & other.zeros())
    }

    /// As [`Logic::resolve`].
    #[inline]
    pub fn resolve(self, wiring: Wiring, other: Self) -> Self {
        let driven = match wiring {
            Wiring::Wire => self.merge(other),
            Wiring::And => self.binary(BinaryOp::And, 64, other, 64),
            Wiring::Or => self.binary(BinaryOp::Or, 64, other, 64),
            Wiring::Pull => self,
        };
        let only_other = self.plane(Plane::Floating, 64);
        let only_self = other.plane(Plane::Floating, 64) & !only_other;
        let both = !(only_self | only_other);
        Self {
            value: self.value & only_self | other.value & only_other | driven.value & both,
            known: self.known & only_self | other.known & only_other | driven.known & both,
        }
    }
}
