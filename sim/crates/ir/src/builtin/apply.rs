//! What the builtins on reals and text compute, for a front end's constants and for a run alike.

use crate::{BinaryOp, Bits, Builtin, Logic, ObjectOp, RealBinary, RealUnary, Type, UnaryOp, Value};

impl Builtin {
    /// The result of a comparison, or of an operation on reals or text that cannot fail. `ty` gives the width of a
    /// vector. Any other builtin has none here.
    pub fn apply(&self, arguments: &[Value], ty: &Type) -> Option<Value> {
        use Value::{Bits as Vector, Real, Text};
        let width = ty.width().unwrap_or(0);
        let index = |bits: &Bits| usize::try_from(bits.low_word() as i32).ok();
        Some(match (self, arguments) {
            (Self::Strength(op), _) => op.apply(arguments)?.with_states_of(ty),
            (Self::Equal, [a, b]) if ty.is_logic() => Logic::from_truth(a.equals(b)).into(),
            (Self::Equal, [a, b]) => Bits::from_bool(a == b).into(),
            (Self::Object(ObjectOp::Serial), [object]) => Bits::from_u64(64, object.handle().serial()).into(),
            (Self::CeilLog2, [vector]) => {
                vector.as_bits().map_or_else(|| Value::zero(ty), ceil_log2).with_states_of(ty)
            }
            (Self::RealUnary(op), &[Real(a)]) => Real(op.apply(a)),
            (Self::RealBinary(op), &[Real(a), Real(b)]) => Real(op.apply(a, b)),
            (Self::RealLess, [Real(a), Real(b)]) => Bits::from_bool(a < b).into(),
            (Self::RealLessOrEqual, [Real(a), Real(b)]) => Bits::from_bool(a <= b).into(),
            (Self::RealFromInteger { signed }, [Vector(bits)]) => Real(bits.to_f64(*signed)),
            (Self::RealToInteger, &[Real(a)]) if !a.is_finite() => Value::zero(ty),
            (Self::RealToInteger, &[Real(a)]) => Vector(Bits::from_f64(width, a)).with_states_of(ty),
            (Self::RealFromBits, [Vector(bits)]) if bits.width() == 32 => {
                Real(f32::from_bits(bits.low_word() as u32).into())
            }
            (Self::RealFromBits, [Vector(bits)]) => Real(f64::from_bits(bits.low_word())),
            (Self::RealToBits, &[Real(a)]) if width == 32 => Bits::from_u64(32, (a as f32).to_bits().into()).into(),
            (Self::RealToBits, &[Real(a)]) => Bits::from_u64(width, a.to_bits()).into(),
            (Self::TextFromBits, [Vector(bits)]) => Text(bits.to_text()),
            (Self::TextToBits, [Text(text)]) => Bits::from_bytes(width, text).into(),
            (Self::Compare { ignore_case: false }, [Text(a), Text(b)]) => int(a.cmp(b) as i32),
            (Self::Compare { .. }, [Text(a), Text(b)]) => {
                int(a.to_ascii_lowercase().cmp(&b.to_ascii_lowercase()) as i32)
            }
            (Self::WithByte, [Text(text), Vector(at), Vector(byte)]) => {
                let mut text = text.clone();
                if let Some(old) = index(at).and_then(|at| text.get_mut(at))
                    && !byte.is_zero()
                {
                    *old = byte.low_word() as u8;
                }
                Text(text)
            }
            (Self::Substring, [Text(text), Vector(first), Vector(last)]) => {
                let part = index(first).zip(index(last)).and_then(|(first, last)| text.get(first..=last));
                Text(part.unwrap_or_default().to_vec())
            }
            (Self::ToUpper, [Text(text)]) => Text(text.to_ascii_uppercase()),
            (Self::ToLower, [Text(text)]) => Text(text.to_ascii_lowercase()),
            (Self::ParseInteger { radix }, [Text(text)]) => {
                leading_integer(text.trim_ascii_start(), *radix, width).into()
            }
            (Self::ParseReal, [Text(text)]) => Real(leading_real(text.trim_ascii_start())),
            _ => return None,
        })
    }
}

fn int(value: i32) -> Value {
    Bits::from_i64(32, value.into()).into()
}

fn ceil_log2(bits: &Bits) -> Value {
    if bits.is_zero() {
        return int(0);
    }
    int(BinaryOp::Sub.apply(bits, &Bits::from_u64(bits.width(), 1)).significant_bits() as i32)
}

/// Outside radix 10, an X or a Z is a digit that reads as 0.
fn leading_integer(text: &[u8], radix: u32, width: u32) -> Bits {
    let (is_negative, text) = match text {
        [sign @ (b'+' | b'-'), rest @ ..] if radix == 10 => (*sign == b'-', rest),
        _ => (false, text),
    };
    let known = text.iter().map(|byte| if radix != 10 && b"xXzZ?".contains(byte) { '0' } else { char::from(*byte) });
    let digits: String = known.take_while(|&digit| digit.is_digit(radix) || digit == '_').collect();
    let value = Bits::parse(width, &digits, radix).unwrap_or_else(|| Bits::zero(width));
    if is_negative { UnaryOp::Negate.apply(&value) } else { value }
}

fn leading_real(text: &[u8]) -> f64 {
    let length = text.iter().take_while(|byte| byte.is_ascii_digit() || b"+-.eE".contains(byte)).count();
    (1..=length).rev().find_map(|length| str::from_utf8(&text[..length]).ok()?.parse().ok()).unwrap_or(0.0)
}

impl RealUnary {
    pub fn apply(self, a: f64) -> f64 {
        match self {
            Self::Negate => -a,
            Self::Abs => a.abs(),
            Self::Floor => a.floor(),
            Self::Ceil => a.ceil(),
            Self::Truncate => a.trunc(),
            Self::Sqrt => a.sqrt(),
            Self::Exp => a.exp(),
            Self::Ln => a.ln(),
            Self::Log10 => a.log10(),
            Self::Sin => a.sin(),
            Self::Cos => a.cos(),
            Self::Tan => a.tan(),
            Self::Asin => a.asin(),
            Self::Acos => a.acos(),
            Self::Atan => a.atan(),
            Self::Sinh => a.sinh(),
            Self::Cosh => a.cosh(),
            Self::Tanh => a.tanh(),
            Self::Asinh => a.asinh(),
            Self::Acosh => a.acosh(),
            Self::Atanh => a.atanh(),
        }
    }
}

impl RealBinary {
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Rem => a % b,
            Self::Pow => a.powf(b),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Atan2 => a.atan2(b),
            Self::Hypot => a.hypot(b),
        }
    }
}
