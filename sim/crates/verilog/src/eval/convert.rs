//! Converts values between types, and to and from streams of bits.

use std::collections::VecDeque;

use fud3_sim_ir::Bits;

use super::expr::value;
use super::{Machine, Outcome, operator};
use crate::operator::Size;
use crate::typed::{Expr, Logic, Stream, Type, Value};

/// The value that an assignment to this type takes.
pub(super) fn assigned(m: &mut Machine, operand: &Expr, to: &Type) -> Outcome<Value> {
    if operand.ty.is_packed() && to.is_packed() {
        let bits = operator::sized(m, operand, Size::assigned(&operand.ty, to.width()))?;
        return Ok(convert(bits.into(), &operand.ty, to));
    }
    Ok(convert(value(m, operand)?, &operand.ty, to))
}

pub(super) fn convert(value: Value, from: &Type, to: &Type) -> Value {
    match (value, to) {
        (_, Type::Void) => Value::VOID,
        (Value::Bits(bits), Type::Packed(packed)) => in_states(bits.resize(packed.width, from.is_signed()), to),
        (Value::Bits(bits), Type::Real) => Value::Real(bits.ones().to_f64(from.is_signed())),
        (Value::Bits(bits), Type::Text) => Value::Text(bits.ones().to_text()),
        (Value::Real(real), Type::Packed(packed)) => Bits::from_f64(packed.width, real).into(),
        (Value::Text(text), Type::Packed(packed)) => Bits::from_bytes(packed.width, &text).into(),
        (Value::Items(mut items), Type::Array(element, range)) => {
            items.resize_with(range.size() as usize, || Value::default_of(element));
            Value::Items(items)
        }
        (Value::Items(mut items), Type::Queue(_, Some(bound))) => {
            items.truncate(*bound as usize);
            Value::Items(items)
        }
        (value, _) => value,
    }
}

/// A two-state type holds X and Z as 0.
pub(super) fn in_states(bits: Logic, ty: &Type) -> Value {
    if ty.is_two_state() && bits.known().is_none() { bits.ones().clone().into() } else { bits.into() }
}

pub(super) fn stream(m: &mut Machine, stream: &Stream, ty: &Type) -> Outcome<Value> {
    let mut bits = Bitstream::default();
    for item in &stream.items {
        bits.append(&value(m, item)?);
    }
    if let Some(size) = stream.reversed {
        bits.0 = bits.0.make_contiguous().rchunks(size as usize).flatten().copied().collect();
    }
    Ok(bits.take(ty, 0))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Digit {
    Zero,
    One,
    X,
    Z,
}

/// The bits of values, from left to right.
#[derive(Default)]
pub(super) struct Bitstream(pub VecDeque<Digit>);

impl Bitstream {
    pub fn of(value: &Value) -> Self {
        let mut bits = Self::default();
        bits.append(value);
        bits
    }

    fn append(&mut self, value: &Value) {
        match value {
            Value::Bits(bits) => {
                let masks = [(bits.ones().clone(), Digit::One), (bits.x_mask(), Digit::X), (bits.z_mask(), Digit::Z)];
                let digit = |at| masks.iter().find(|(mask, _)| mask.bit(at)).map_or(Digit::Zero, |&(_, digit)| digit);
                self.0.extend((0..bits.width()).rev().map(digit));
            }
            Value::Text(text) => text.iter().for_each(|&byte| self.append(&Bits::from_u64(8, byte.into()).into())),
            Value::Items(items) => items.iter().for_each(|item| self.append(item)),
            Value::Real(_) | Value::Map(_) => {}
        }
    }

    pub fn has_unknown(&self) -> bool {
        self.0.iter().any(|digit| matches!(digit, Digit::X | Digit::Z))
    }

    /// Undoes the reversal of slices that `<<` makes.
    pub fn unreverse(&mut self, size: u32) {
        self.0 = self.0.make_contiguous().chunks(size as usize).rev().flatten().copied().collect();
    }

    /// Takes a value off the front, with zeros where the stream is too short. A queue or a string takes all but the
    /// `reserved` bits.
    pub fn take(&mut self, ty: &Type, reserved: usize) -> Value {
        match ty {
            Type::Packed(packed) => in_states(self.take_bits(packed.width), ty),
            Type::Array(element, range) => Value::Items(range.indices().map(|_| self.take(element, 0)).collect()),
            Type::Record(record) => Value::Items(record.fields.iter().map(|field| self.take(&field.ty, 0)).collect()),
            _ => {
                let element = ty.indexed().unwrap_or(Type::BIT);
                let mut items = VecDeque::new();
                while self.0.len() > reserved {
                    items.push_back(self.take(&element, reserved));
                }
                if !ty.is_text() {
                    return Value::Items(items);
                }
                Value::Text(items.into_iter().flat_map(|byte| byte.into_logic().ones().to_text()).collect())
            }
        }
    }

    fn take_bits(&mut self, width: u32) -> Logic {
        let [mut ones, mut x, mut z] = [(); 3].map(|()| Bits::zero(width));
        for at in (0..width).rev() {
            match self.0.pop_front() {
                Some(Digit::One) => ones.set_bit(at, true),
                Some(Digit::X) => x.set_bit(at, true),
                Some(Digit::Z) => z.set_bit(at, true),
                Some(Digit::Zero) | None => {}
            }
        }
        Logic::new(ones, x, z)
    }
}
