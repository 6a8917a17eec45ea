//! Bits, and the values of parameters and attributes.

use std::fmt;

use fud3_sim_ir::Bits;
use fud3_sim_link::Literal;
use serde::de::{Error, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Bit {
    Zero,
    One,
    /// An `x` or a `z`, which reads as 0.
    Unknown,
    Net(u32),
    /// One that is not in the netlist, such as the input of the register in a memory's port.
    Added(u32),
}

#[derive(PartialEq)]
pub(crate) enum Constant {
    /// The digits `0`, `1`, `x` and `z`. The most significant comes first.
    Digits(Box<[u8]>),
    Text(Vec<u8>),
    Real(f64),
}

impl Bit {
    pub fn is_constant(self) -> bool {
        matches!(self, Self::Zero | Self::One | Self::Unknown)
    }
}

impl From<bool> for Bit {
    fn from(value: bool) -> Self {
        if value { Self::One } else { Self::Zero }
    }
}

impl Constant {
    /// The least significant comes first.
    fn digits(&self) -> impl ExactSizeIterator<Item = &u8> {
        if let Self::Digits(digits) = self { digits.iter().rev() } else { [].iter().rev() }
    }

    pub fn len(&self) -> usize {
        self.digits().len()
    }

    /// Those past the end are 0.
    pub fn bit(&self, at: usize) -> bool {
        self.digits().nth(at) == Some(&b'1')
    }

    pub fn is_set(&self) -> bool {
        self.digits().any(|&digit| digit == b'1')
    }

    /// The width must be one that a vector can have.
    pub fn slice(&self, offset: usize, width: usize) -> Bits {
        to_bits((offset..offset + width).map(|at| self.bit(at)))
    }

    /// Up to 32 of its bits.
    pub fn field(&self, offset: usize, width: usize) -> usize {
        (0..width).map(|at| usize::from(self.bit(offset + at)) << at).sum()
    }

    /// If it is digits, and the value fits.
    pub fn to_u32(&self) -> Option<u32> {
        let fits = matches!(self, Self::Digits(_)) && self.digits().skip(32).all(|&digit| digit != b'1');
        fits.then(|| self.field(0, 32) as u32)
    }

    pub fn to_text(&self) -> Vec<u8> {
        match self {
            Self::Text(text) => text.clone(),
            _ => (0..self.len().div_ceil(8))
                .rev()
                .map(|at| self.field(8 * at, 8) as u8)
                .filter(|&byte| byte != 0)
                .collect(),
        }
    }

    /// The netlist does not say which are signed. Those of 32 bits are taken for Verilog's integers. It writes a real
    /// as text with six decimals.
    pub fn to_literal(&self) -> Literal {
        match self {
            Self::Text(text) => real(text).map_or_else(|| Literal::Text(text.clone()), Literal::Real),
            Self::Real(real) => Literal::Real(*real),
            Self::Digits(digits) => {
                let width = digits.len().clamp(1, Bits::MAX_WIDTH as usize);
                Literal::Integer { bits: self.slice(0, width), signed: width == 32 }
            }
        }
    }
}

fn real(text: &[u8]) -> Option<f64> {
    let text = std::str::from_utf8(text).ok()?;
    text.parse().ok().filter(|real: &f64| real.is_finite() && format!("{real:.6}") == text)
}

/// The least significant comes first. There must be one at least.
pub(crate) fn to_bits(levels: impl ExactSizeIterator<Item = bool>) -> Bits {
    let mut bits = Bits::zero(levels.len() as u32);
    levels.zip(0..).filter(|&(level, _)| level).for_each(|(_, at)| bits.set_bit(at, true));
    bits
}

/// Yosys writes a byte past ASCII as `\uFFFFFFC3`, which JSON reads as one character and four digits.
pub(crate) fn bytes(text: &str) -> Vec<u8> {
    let mut pieces = text.split("\u{ffff}FF");
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2).unwrap_or(("", piece));
        bytes.extend(u8::from_str_radix(digits, 16).into_iter().chain(rest.bytes()));
    }
    bytes
}

impl<'de> Deserialize<'de> for Bit {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(BitVisitor)
    }
}

struct BitVisitor;

impl Visitor<'_> for BitVisitor {
    type Value = Bit;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"the number of a bit, or "0", "1", "x" or "z""#)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Bit, E> {
        number.try_into().map(Bit::Net).map_err(|_| E::invalid_value(Unexpected::Unsigned(number), &self))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Bit, E> {
        match text {
            "0" => Ok(Bit::Zero),
            "1" => Ok(Bit::One),
            "x" | "z" => Ok(Bit::Unknown),
            _ => Err(E::invalid_value(Unexpected::Str(text), &self)),
        }
    }
}

impl<'de> Deserialize<'de> for Constant {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ConstantVisitor)
    }
}

struct ConstantVisitor;

impl Visitor<'_> for ConstantVisitor {
    type Value = Constant;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string or a number")
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Constant, E> {
        match i32::try_from(number) {
            Ok(short) => self.visit_u64((short as u32).into()),
            Err(_) => self.visit_u64(number as u64),
        }
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Constant, E> {
        self.visit_str(&format!("{number:032b}"))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Constant, E> {
        Ok(Constant::Real(number))
    }

    /// Text that could be taken for digits has one more space at its end.
    fn visit_str<E: Error>(self, text: &str) -> Result<Constant, E> {
        Ok(match text.trim_start_matches(['0', '1', 'x', 'z']) {
            "" => Constant::Digits(text.as_bytes().into()),
            rest if rest.bytes().all(|byte| byte == b' ') => Constant::Text(text[..text.len() - 1].into()),
            _ => Constant::Text(bytes(text)),
        })
    }
}
