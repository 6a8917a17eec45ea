//! What a system task is given, and what it gives back.

use std::borrow::Cow;

use fud3_sim_ir::{Bits, Location, Type, Value};
use smallvec::SmallVec;

use crate::store::Address;

/// The arguments of a call. Values and places are counted apart.
pub(crate) struct Arguments<'c> {
    pub values: SmallVec<[Value; 3]>,
    pub places: Vec<(Address, &'c Type)>,
    pub location: Location,
}

impl<'c> Arguments<'c> {
    pub fn new(location: Location) -> Self {
        Self { values: SmallVec::new(), places: Vec::new(), location }
    }

    pub fn optional_int(&self, index: usize) -> Option<i32> {
        Some(self.values.get(index)?.as_bits()?.low_word() as i32)
    }

    pub fn int(&self, index: usize) -> i32 {
        self.optional_int(index).unwrap_or(0)
    }

    pub fn file(&self, index: usize) -> u32 {
        self.int(index) as u32
    }

    pub fn text(&self, index: usize) -> Cow<'_, [u8]> {
        self.values.get(index).map(text_of).unwrap_or_default()
    }

    /// Moves a value out.
    pub fn take(&mut self, index: usize) -> Value {
        self.values.get_mut(index).map_or_else(unit, |value| std::mem::replace(value, unit()))
    }
}

pub(crate) fn unit() -> Value {
    Value::Items(Default::default())
}

pub(crate) fn int(value: i32) -> Value {
    Bits::from_u64(32, value as u64).into()
}

/// A vector is text without its zero bytes.
pub(super) fn text_of(value: &Value) -> Cow<'_, [u8]> {
    match value {
        Value::Text(text) => text.into(),
        Value::Bits(bits) => bits.to_text().into(),
        _ => Cow::default(),
    }
}

/// What a system task has read, before it is known what will hold it.
pub(super) enum Datum {
    /// Lower-case digits, in which an unknown one has become 0.
    Digits {
        digits: String,
        radix: u32,
        is_negative: bool,
    },
    Real(f64),
    Bytes(Vec<u8>),
}

impl Datum {
    pub fn into_value(self, ty: &Type) -> Value {
        match (self, ty) {
            (Self::Bytes(bytes), Type::Text) => Value::Text(bytes),
            (Self::Real(real), Type::Real) => Value::Real(real),
            (datum, Type::Bits(width)) => datum.into_bits(*width).into(),
            (datum, Type::Real) => Value::Real(datum.into_bits(1100).to_f64(true)),
            (datum, Type::Text) => Value::Text(text_of(&datum.into_bits(64).into()).into_owned()),
            _ => Value::zero(ty),
        }
    }

    pub fn into_bits(self, width: u32) -> Bits {
        match self {
            Self::Digits { digits, radix, is_negative } => {
                let bits = Bits::parse(width, &digits, radix).unwrap_or_else(|| Bits::zero(width));
                if is_negative { fud3_sim_ir::UnaryOp::Negate.apply(&bits) } else { bits }
            }
            Self::Real(real) => Bits::from_f64(width, real),
            Self::Bytes(bytes) => Bits::from_bytes(width, &bytes),
        }
    }
}
