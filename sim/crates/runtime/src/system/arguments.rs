//! What a system task is given, and what it gives back.

use std::borrow::Cow;

use fud3_sim_ir::{Bits, Location, Logic, Type, UnaryOp, Value};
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
        Value::Logic(logic) => logic.ones().to_text().into(),
        _ => Cow::default(),
    }
}

/// What a system task has read, before it is known what will hold it.
pub(super) enum Datum {
    /// Digits, which may be X or Z.
    Digits {
        digits: String,
        radix: u32,
        is_negative: bool,
    },
    Real(f64),
    Bytes(Vec<u8>),
    Vector(Logic),
}

impl Datum {
    pub fn into_value(self, ty: &Type) -> Value {
        match (self, ty) {
            (Self::Bytes(bytes), Type::Text) => Value::Text(bytes),
            (Self::Real(real), Type::Real) => Value::Real(real),
            (datum, Type::Bits(width) | Type::Logic(width)) => {
                Value::Logic(datum.into_logic(*width)).with_states_of(ty)
            }
            (datum, Type::Real) => Value::Real(datum.into_logic(1100).ones().to_f64(true)),
            (datum, Type::Text) => Value::Text(datum.into_logic(64).ones().to_text()),
            _ => Value::zero(ty),
        }
    }

    fn into_logic(self, width: u32) -> Logic {
        match self {
            Self::Digits { digits, radix, is_negative } => {
                let logic = Logic::parse(width, &digits, radix).unwrap_or_else(|| Logic::x(width));
                if is_negative { logic.unary(UnaryOp::Negate) } else { logic }
            }
            Self::Real(real) => Bits::from_f64(width, real).into(),
            Self::Bytes(bytes) => Bits::from_bytes(width, &bytes).into(),
            Self::Vector(logic) => logic.resize(width, false),
        }
    }
}
