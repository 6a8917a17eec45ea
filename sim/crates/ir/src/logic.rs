//! Four-state vectors, and what each operator makes of X and Z (IEEE 1800-2017 11.4).

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{BinaryOp, Bits, UnaryOp};

/// The bits of a vector that are in some state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Plane {
    Ones,
    /// X or Z.
    Unknown,
    /// Z.
    Floating,
}

/// What a net makes of two drivers where neither is Z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wiring {
    /// X, unless they agree.
    Wire,
    And,
    Or,
    /// The first, since the second is only a pull.
    Pull,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Logic {
    /// Zero wherever a bit is X or Z.
    ones: Bits,
    /// The masks of X and of Z, unless both are zero.
    unknown: Option<Box<[Bits; 2]>>,
}

fn and(a: &Bits, b: &Bits) -> Bits {
    BinaryOp::And.apply(a, b)
}

fn or(a: &Bits, b: &Bits) -> Bits {
    BinaryOp::Or.apply(a, b)
}

fn not(a: &Bits) -> Bits {
    UnaryOp::Not.apply(a)
}

impl Logic {
    /// From three masks of one width, no two of which share a bit.
    pub fn new(ones: Bits, x: Bits, z: Bits) -> Self {
        let is_known = x.is_zero() && z.is_zero();
        Self { ones, unknown: (!is_known).then(|| Box::new([x, z])) }
    }

    pub fn x(width: u32) -> Self {
        Self::new(Bits::zero(width), Bits::ones(width), Bits::zero(width))
    }

    pub fn z(width: u32) -> Self {
        Self::new(Bits::zero(width), Bits::zero(width), Bits::ones(width))
    }

    /// From the two planes that the [`Layout`](crate::Layout) stores.
    #[inline]
    pub fn from_planes(value: Bits, known: &Bits) -> Self {
        if known.is_ones() {
            return value.into();
        }
        let unknown = not(known);
        Self::new(and(&value, known), and(&not(&value), &unknown), and(&value, &unknown))
    }

    /// The bits that are 1 or Z, and those that are 0 or 1.
    pub fn planes(&self) -> [Bits; 2] {
        match self.unknown.as_deref() {
            None => [self.ones.clone(), Bits::ones(self.width())],
            Some([x, z]) => [or(&self.ones, z), not(&or(x, z))],
        }
    }

    /// As [`Bits::parse`]. In a radix that is a power of two a digit may be X, Z or `?`, and the first such fills the
    /// width above it. In decimal, one of those may stand alone.
    pub fn parse(width: u32, digits: &str, radix: u32) -> Option<Self> {
        if let Some(bits) = Bits::parse(width, digits, radix) {
            return Some(bits.into());
        }
        let digits = digits.replace('_', "").replace('?', "z").to_ascii_lowercase();
        let radix = if digits.len() == 1 { 2 } else { radix };
        let written =
            u32::try_from(digits.len()).ok()?.checked_mul(radix.ilog2()).filter(|_| radix.is_power_of_two())?;
        let mask = |state: char| {
            let full = char::from_digit(radix - 1, radix)?;
            let mask: String = digits.chars().map(|digit| if digit == state { full } else { '0' }).collect();
            Some(Bits::parse(written, &mask, radix)?.sign_extend(width))
        };
        Some(Self::new(Bits::parse(width, &digits.replace(['x', 'z'], "0"), radix)?, mask('x')?, mask('z')?))
    }

    /// One bit, as `0`, `1`, `x` or `z`.
    pub fn digit(&self, at: u32) -> char {
        match self.unknown.as_deref() {
            Some([x, _]) if x.bit(at) => 'x',
            Some([_, z]) if z.bit(at) => 'z',
            _ if self.ones.bit(at) => '1',
            _ => '0',
        }
    }

    /// A character for each bit, the most significant first.
    pub fn to_binary(&self) -> String {
        (0..self.width()).rev().map(|at| self.digit(at)).collect()
    }

    /// The one character that stands for bits of which some are X or Z: in lower case if all are, and in upper case if
    /// only some (IEEE 1800-2017 21.2.1.4).
    pub fn unknown_digit(&self) -> Option<char> {
        let [x, z] = self.unknown.as_deref()?;
        Some(match (x.is_ones(), z.is_ones(), x.is_zero()) {
            (true, ..) => 'x',
            (_, true, _) => 'z',
            (.., true) => 'Z',
            _ => 'X',
        })
    }

    /// All its digits in a radix with this many bits to each, at most four.
    pub fn to_digits(&self, size: u32) -> String {
        let digit = |at: u32| {
            let group = self.rearrange(|bits| bits.slice(at, size.min(self.width() - at)));
            group.unknown_digit().unwrap_or_else(|| b"0123456789abcdef"[group.ones.low_word() as usize].into())
        };
        (0..self.width()).step_by(size as usize).rev().map(digit).collect()
    }

    pub fn to_decimal(&self, signed: bool) -> String {
        self.unknown_digit().map_or_else(|| self.ones.to_decimal(signed), String::from)
    }

    pub fn plane(&self, plane: Plane) -> Bits {
        match plane {
            Plane::Ones => self.ones.clone(),
            Plane::Unknown => self.unknowns(),
            Plane::Floating => self.z_mask(),
        }
    }

    #[inline]
    pub fn into_ones(self) -> Bits {
        self.ones
    }

    pub fn from_i64(width: u32, value: i64) -> Self {
        Bits::from_i64(width, value).into()
    }

    /// One bit, which is X for `None`.
    pub fn from_truth(truth: Option<bool>) -> Self {
        truth.map_or_else(|| Self::x(1), |truth| Bits::from_bool(truth).into())
    }

    /// X under the mask, and elsewhere as `bits`.
    fn masked(bits: &Bits, x: Bits) -> Self {
        Self::new(and(bits, &not(&x)), x, Bits::zero(bits.width()))
    }

    #[inline]
    pub fn width(&self) -> u32 {
        self.ones.width()
    }

    /// Its bits, with X and Z as 0.
    #[inline]
    pub fn ones(&self) -> &Bits {
        &self.ones
    }

    /// Its bits, if none is X or Z.
    #[inline]
    pub fn known(&self) -> Option<&Bits> {
        self.unknown.is_none().then_some(&self.ones)
    }

    pub fn x_mask(&self) -> Bits {
        self.unknown.as_ref().map_or_else(|| Bits::zero(self.width()), |masks| masks[0].clone())
    }

    pub fn z_mask(&self) -> Bits {
        self.unknown.as_ref().map_or_else(|| Bits::zero(self.width()), |masks| masks[1].clone())
    }

    /// The bits that are X or Z, if there are any.
    pub fn unknown_mask(&self) -> Option<Bits> {
        self.unknown.as_ref().map(|masks| or(&masks[0], &masks[1]))
    }

    fn unknowns(&self) -> Bits {
        self.unknown_mask().unwrap_or_else(|| Bits::zero(self.width()))
    }

    fn zeros(&self) -> Bits {
        not(&or(&self.ones, &self.unknowns()))
    }

    pub fn to_i64(&self, signed: bool) -> Option<i64> {
        let bits = self.known()?;
        if signed { bits.to_i64() } else { bits.to_u64()?.try_into().ok() }
    }

    /// Whether it is other than zero, unless X or Z leave that open.
    pub fn truth(&self) -> Option<bool> {
        if self.ones.is_zero() { self.known().map(|_| false) } else { Some(true) }
    }

    /// Moves the bits about, whatever their values.
    pub fn rearrange(&self, moved: impl Fn(&Bits) -> Bits) -> Self {
        match &self.unknown {
            None => moved(&self.ones).into(),
            Some(masks) => Self::new(moved(&self.ones), moved(&masks[0]), moved(&masks[1])),
        }
    }

    pub fn resize(&self, width: u32, signed: bool) -> Self {
        if signed && width > self.width() {
            return self.rearrange(|bits| bits.sign_extend(width));
        }
        self.rearrange(|bits| bits.slice(0, width))
    }

    /// The bits from an offset up. Those that do not exist are X.
    pub fn select(&self, offset: i64, width: u32) -> Self {
        let selected = self.rearrange(|bits| bits.select(offset, width));
        if offset >= 0 && offset + i64::from(width) <= self.width().into() {
            return selected;
        }
        let missing = not(&Bits::ones(self.width()).select(offset, width));
        Self::new(selected.ones.clone(), or(&selected.x_mask(), &missing), selected.z_mask())
    }

    /// Replaces the bits from an offset up, as far as they exist.
    pub fn set(&mut self, offset: i64, value: &Self) {
        let start = offset.max(0);
        let end = (offset + i64::from(value.width())).min(self.width().into());
        if start >= end {
            return;
        }
        let value = value.select(start - offset, (end - start) as u32);
        self.ones.set_slice(start as u32, &value.ones);
        if self.unknown.is_some() || value.unknown.is_some() {
            let mut x = self.x_mask();
            let mut z = self.z_mask();
            x.set_slice(start as u32, &value.x_mask());
            z.set_slice(start as u32, &value.z_mask());
            *self = Self::new(self.ones.clone(), x, z);
        }
    }

    /// One or more parts, the most significant first.
    pub fn concat(parts: &[Self]) -> Self {
        let ones = Bits::concat(parts.iter().map(Self::ones));
        if parts.iter().all(|part| part.unknown.is_none()) {
            return ones.into();
        }
        let join = |mask: fn(&Self) -> Bits| Bits::concat(&parts.iter().map(mask).collect::<Vec<_>>());
        Self::new(ones, join(Self::x_mask), join(Self::z_mask))
    }

    pub fn unary(&self, op: UnaryOp) -> Self {
        match op {
            _ if self.unknown.is_none() => op.apply(&self.ones).into(),
            UnaryOp::Not => Self::masked(&not(&self.ones), self.unknowns()),
            UnaryOp::Any => Self::from_truth(self.truth()),
            UnaryOp::All if !self.zeros().is_zero() => Self::from_truth(Some(false)),
            UnaryOp::CountOnes => op.apply(&self.ones).into(),
            _ => Self::x(op.result_width(self.width())),
        }
    }

    pub fn binary(&self, op: BinaryOp, right: &Self) -> Self {
        use BinaryOp::*;
        let all_x = || Self::x(op.result_width(self.width()));
        let either = || or(&self.unknowns(), &right.unknowns());
        match (op, self.known(), right.known()) {
            (Div | SignedDiv | Rem | SignedRem, _, Some(b)) if b.is_zero() => all_x(),
            (Pow { signed_exponent: true, .. }, Some(a), Some(b)) if a.is_zero() && b.is_negative() => all_x(),
            (_, Some(a), Some(b)) => op.apply(a, b).into(),
            (ShiftLeft | ShiftRight | SignedShiftRight, _, Some(b)) => self.rearrange(|bits| op.apply(bits, b)),
            (And, ..) => {
                let zeros = or(&self.zeros(), &right.zeros());
                Self::masked(&not(&zeros), and(&either(), &not(&zeros)))
            }
            (Or, ..) => {
                let ones = or(&self.ones, &right.ones);
                Self::masked(&ones, and(&either(), &not(&ones)))
            }
            (Xor, ..) => Self::masked(&Xor.apply(&self.ones, &right.ones), either()),
            (Equal, ..) => self.binary(Xor, right).unary(UnaryOp::Any).unary(UnaryOp::Not),
            _ => all_x(),
        }
    }

    /// The value of `?:` under an unknown condition: X wherever the two do not agree on a 0 or a 1.
    pub fn merge(&self, other: &Self) -> Self {
        let differ = BinaryOp::Xor.apply(&self.ones, &other.ones);
        Self::masked(&self.ones, or(&differ, &or(&self.unknowns(), &other.unknowns())))
    }

    /// What a net with these two drivers carries. A driver that is Z leaves it to the other.
    pub fn resolve(&self, wiring: Wiring, other: &Self) -> Self {
        let driven = match wiring {
            Wiring::Wire => self.merge(other),
            Wiring::And => self.binary(BinaryOp::And, other),
            Wiring::Or => self.binary(BinaryOp::Or, other),
            Wiring::Pull => self.clone(),
        };
        driven.replaced(&other.z_mask(), self).replaced(&self.z_mask(), other)
    }

    /// The same, but as `other` wherever the mask is set.
    fn replaced(&self, mask: &Bits, other: &Self) -> Self {
        let blend = |own: Bits, others: Bits| or(&and(&own, &not(mask)), &and(&others, mask));
        Self::new(
            blend(self.ones.clone(), other.ones.clone()),
            blend(self.x_mask(), other.x_mask()),
            blend(self.z_mask(), other.z_mask()),
        )
    }

    /// The same, with 0 wherever the mask is set.
    pub fn without(&self, mask: &Bits) -> Self {
        let kept = not(mask);
        self.rearrange(|bits| and(bits, &kept))
    }
}

impl From<Bits> for Logic {
    #[inline]
    fn from(ones: Bits) -> Self {
        Self { ones, unknown: None }
    }
}

/// As a Verilog literal: `4'b10xz`, or `8'bx` if every bit is the same.
impl fmt::Display for Logic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.unknown_digit() {
            Some(digit @ ('x' | 'z')) => write!(f, "{}'b{digit}", self.width()),
            Some(_) => write!(f, "{}'b{}", self.width(), self.to_binary()),
            None => write!(f, "{}'b{}", self.width(), self.ones.to_radix(2)),
        }
    }
}
