//! `s_vpi_value`, and the conversions between its formats and the design's values (IEEE 1800-2017 38.15).

#![allow(non_upper_case_globals)]

use fud3_sim_ir::{Bits, Type, UnaryOp, Value};

use super::errors::Result;
use super::names::*;
use crate::c::{Text, Time};
use crate::vector::Vector;

/// Its union is one word here: an integer in the low half, a real, or an address.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct CValue {
    pub format: i32,
    word: u64,
}

/// What a [`CValue`] points to. It is good until the buffer is next used.
#[derive(Default)]
pub(super) struct Buffer {
    text: Vec<u8>,
    words: Vec<[u32; 2]>,
    time: Time,
}

impl Buffer {
    fn keep_text(&mut self, text: Vec<u8>) -> u64 {
        self.text = text;
        self.text.push(0);
        self.text.as_ptr().expose_provenance() as u64
    }
}

impl CValue {
    /// Takes a value in the format that it has.
    pub fn fill(&mut self, value: &Value, signed: bool, buffer: &mut Buffer) -> Result<()> {
        if self.format == vpiObjTypeVal {
            self.format = match value {
                Value::Real(_) => vpiRealVal,
                Value::Text(_) => vpiStringVal,
                _ if Vector::width_of(value) == 1 => vpiScalarVal,
                _ if Vector::width_of(value) == 32 && signed => vpiIntVal,
                _ => vpiVectorVal,
            };
        }
        self.word = match (self.format, value) {
            (vpiSuppressVal, _) => 0,
            (vpiRealVal, Value::Real(real)) => real.to_bits(),
            (vpiStringVal, Value::Real(real)) => buffer.keep_text(real.to_string().into()),
            (vpiStringVal, Value::Text(text)) => buffer.keep_text(text.clone()),
            (_, Value::Real(real)) => self.word_of(Vector::known(Bits::from_f64(64, *real)), true, buffer)?,
            (_, Value::Text(text)) => {
                let bits = Bits::from_bytes(8 * text.len().max(1) as u32, text);
                self.word_of(Vector::known(bits), false, buffer)?
            }
            _ => self.word_of(Vector::of(value).ok_or(NOT_SINGLE)?, signed, buffer)?,
        };
        Ok(())
    }

    fn word_of(self, vector: Vector, signed: bool, buffer: &mut Buffer) -> Result<u64> {
        Ok(match self.format {
            vpiBinStrVal => buffer.keep_text(vector.to_digits(1)),
            vpiOctStrVal => buffer.keep_text(vector.to_digits(3)),
            vpiHexStrVal => buffer.keep_text(vector.to_digits(4)),
            vpiDecStrVal => buffer.keep_text(vector.to_decimal(signed)),
            vpiStringVal => buffer.keep_text(vector.ones().to_text()),
            vpiScalarVal => vector.scalar(0).into(),
            vpiIntVal if signed && vector.width() < 32 => vector.ones().sign_extend(32).low_word(),
            vpiIntVal => vector.ones().low_word(),
            vpiRealVal => vector.ones().to_f64(signed).to_bits(),
            vpiVectorVal => {
                buffer.words.clear();
                buffer.words.extend((0..vector.width().div_ceil(32) as usize).map(|position| vector.word(position)));
                buffer.words.as_ptr().expose_provenance() as u64
            }
            vpiTimeVal => {
                buffer.time.kind = Time::TICKS;
                buffer.time.set(vector.ones().low_word(), || 1.0);
                std::ptr::from_ref(&buffer.time).expose_provenance() as u64
            }
            format => return Err(unsupported(format)),
        })
    }

    /// # Safety
    ///
    /// It must point to what its format says, for a value of this type.
    pub unsafe fn read(self, ty: &Type) -> Result<Value> {
        let mut value = Value::zero(ty);
        // SAFETY: the caller has promised it.
        unsafe {
            match (self.format, ty) {
                (vpiRealVal, Type::Real) => value = Value::Real(f64::from_bits(self.word)),
                (vpiStringVal, Type::Text) => value = Value::Text(Text::at(self.word).bytes().to_vec()),
                (vpiVectorVal, Type::Real | Type::Text) => return Err("only a vector takes a `vpiVectorVal`".into()),
                (_, Type::Real) => value = Value::Real(self.vector(64)?.ones().to_f64(true)),
                (_, Type::Text) => value = Value::Text(self.vector(1 << 15)?.ones().to_text()),
                _ => self.vector(ty.width().ok_or(NOT_SINGLE)?)?.assign_to(&mut value),
            }
        }
        Ok(value)
    }

    /// # Safety
    ///
    /// As for [`read`](Self::read).
    unsafe fn vector(self, width: u32) -> Result<Vector> {
        // SAFETY: the caller has promised it, for the formats that use it.
        let text = || unsafe { Text::at(self.word) };
        let wrong = || format!("`{}` is not a number in its format", text().string());
        let digits = |size| Vector::from_digits(width, text().bytes(), size).ok_or_else(wrong);
        Ok(match self.format {
            vpiBinStrVal => digits(1)?,
            vpiOctStrVal => digits(3)?,
            vpiHexStrVal => digits(4)?,
            vpiDecStrVal => decimal(width, text().string().trim()).ok_or_else(wrong)?,
            vpiStringVal => Vector::known(Bits::from_bytes(width, text().bytes())),
            // After the four states come `vpiH`, `vpiL` and `vpiDontCare`.
            vpiScalarVal => {
                Vector::from_scalar(width, *[0, 1, 2, 3, 1, 0].get(self.word as u32 as usize).unwrap_or(&3))
            }
            vpiIntVal => Vector::known(Bits::from_i64(width, (self.word as i32).into())),
            vpiRealVal => Vector::known(Bits::from_f64(width, f64::from_bits(self.word))),
            vpiVectorVal | vpiTimeVal if self.word == 0 => return Err("the value is a null pointer".into()),
            vpiVectorVal => {
                let words = std::ptr::with_exposed_provenance::<[u32; 2]>(self.word as usize);
                // SAFETY: the caller has promised as many words as the width needs.
                Vector::from_words(width, (0..width.div_ceil(32) as usize).map(|n| unsafe { words.add(n).read() }))
            }
            vpiTimeVal => {
                // SAFETY: the caller has promised it.
                let time = unsafe { std::ptr::with_exposed_provenance::<Time>(self.word as usize).read() };
                Vector::known(Bits::from_u64(width, time.ticks(|| 1.0)))
            }
            format => return Err(unsupported(format)),
        })
    }
}

const NOT_SINGLE: &str = "an array or a struct has no one value";

fn decimal(width: u32, text: &str) -> Option<Vector> {
    match text.strip_prefix('-') {
        _ if matches!(text, "x" | "X" | "z" | "Z") => Vector::from_digits(width, text.as_bytes(), 1),
        Some(digits) => Some(Vector::known(UnaryOp::Negate.apply(&Bits::parse(width, digits, 10)?))),
        None => Bits::parse(width, text, 10).map(Vector::known),
    }
}

fn unsupported(format: i32) -> String {
    format!("the value format {format} is not supported")
}
