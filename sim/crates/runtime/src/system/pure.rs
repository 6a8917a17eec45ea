//! The builtins on reals and text, which depend on nothing but their arguments.

use fud3_sim_ir::{BinaryOp, Bits, Builtin, RealBinary, RealUnary, Type, Value};

use super::scan::{Input, read_digits, read_real};
use super::{Arguments, containers, int};

pub(crate) fn compute(callee: &Builtin, mut arguments: Arguments<'_>, ty: &Type) -> Result<Value, String> {
    let width = ty.width().unwrap_or(0);
    let (a, b) = (arguments.real(0), arguments.real(1));
    let bits = arguments.values.first().and_then(Value::as_bits);
    Ok(match (callee, bits) {
        (Builtin::Equal, _) => Bits::from_bool(arguments.values.first() == arguments.values.get(1)).into(),
        (Builtin::CeilLog2, Some(bits)) if bits.is_zero() => int(0),
        (Builtin::CeilLog2, Some(bits)) => {
            int(BinaryOp::Sub.apply(bits, &Bits::from_u64(bits.width(), 1)).significant_bits() as i32)
        }
        (Builtin::RealUnary(op), _) => Value::Real(unary(*op, a)),
        (Builtin::RealBinary(op), _) => Value::Real(binary(*op, a, b)),
        (Builtin::RealLess, _) => Bits::from_bool(a < b).into(),
        (Builtin::RealLessOrEqual, _) => Bits::from_bool(a <= b).into(),
        (Builtin::RealFromInteger { signed }, Some(bits)) => Value::Real(bits.to_f64(*signed)),
        (Builtin::RealToInteger, _) => Bits::from_f64(width, a).into(),
        (Builtin::RealFromBits, Some(bits)) if bits.width() == 32 => {
            Value::Real(f32::from_bits(bits.low_word() as u32).into())
        }
        (Builtin::RealFromBits, Some(bits)) => Value::Real(f64::from_bits(bits.low_word())),
        (Builtin::RealToBits, _) if width == 32 => Bits::from_u64(32, (a as f32).to_bits().into()).into(),
        (Builtin::RealToBits, _) => Bits::from_u64(width, a.to_bits()).into(),
        _ => match on_text(callee, &arguments, width) {
            Some(value) => value,
            None => containers::compute(callee, &mut arguments, ty)?,
        },
    })
}

fn on_text(callee: &Builtin, arguments: &Arguments<'_>, width: u32) -> Option<Value> {
    let text = arguments.text(0);
    Some(match callee {
        Builtin::TextFromBits => Value::Text(text.into_owned()),
        Builtin::TextToBits => Bits::from_bytes(width, &text).into(),
        Builtin::Compare { ignore_case: false } => int(text.cmp(&arguments.text(1)) as i32),
        Builtin::Compare { .. } => int(text.to_ascii_lowercase().cmp(&arguments.text(1).to_ascii_lowercase()) as i32),
        Builtin::WithByte => {
            let (mut text, byte) = (text.into_owned(), arguments.int(2) as u8);
            if let Some(old) = text.get_mut(arguments.int(1) as usize).filter(|_| byte != 0) {
                *old = byte;
            }
            Value::Text(text)
        }
        Builtin::Substring => {
            let range = usize::try_from(arguments.int(1)).ok().zip(usize::try_from(arguments.int(2)).ok());
            Value::Text(range.and_then(|(first, last)| text.get(first..=last)).unwrap_or_default().to_vec())
        }
        Builtin::ToUpper => Value::Text(text.to_ascii_uppercase()),
        Builtin::ToLower => Value::Text(text.to_ascii_lowercase()),
        Builtin::ParseInteger { radix } => {
            let digits = read_digits(&mut Input::text(text.trim_ascii_start()), *radix);
            digits.map_or_else(|| Bits::zero(width), |digits| digits.into_bits(width)).into()
        }
        Builtin::ParseReal => Value::Real(read_real(&mut Input::text(text.trim_ascii_start())).unwrap_or(0.0)),
        _ => return None,
    })
}

fn unary(op: RealUnary, a: f64) -> f64 {
    match op {
        RealUnary::Negate => -a,
        RealUnary::Abs => a.abs(),
        RealUnary::Floor => a.floor(),
        RealUnary::Ceil => a.ceil(),
        RealUnary::Truncate => a.trunc(),
        RealUnary::Sqrt => a.sqrt(),
        RealUnary::Exp => a.exp(),
        RealUnary::Ln => a.ln(),
        RealUnary::Log10 => a.log10(),
        RealUnary::Sin => a.sin(),
        RealUnary::Cos => a.cos(),
        RealUnary::Tan => a.tan(),
        RealUnary::Asin => a.asin(),
        RealUnary::Acos => a.acos(),
        RealUnary::Atan => a.atan(),
        RealUnary::Sinh => a.sinh(),
        RealUnary::Cosh => a.cosh(),
        RealUnary::Tanh => a.tanh(),
        RealUnary::Asinh => a.asinh(),
        RealUnary::Acosh => a.acosh(),
        RealUnary::Atanh => a.atanh(),
    }
}

fn binary(op: RealBinary, a: f64, b: f64) -> f64 {
    match op {
        RealBinary::Add => a + b,
        RealBinary::Sub => a - b,
        RealBinary::Mul => a * b,
        RealBinary::Div => a / b,
        RealBinary::Rem => a % b,
        RealBinary::Pow => a.powf(b),
        RealBinary::Min => a.min(b),
        RealBinary::Max => a.max(b),
        RealBinary::Atan2 => a.atan2(b),
        RealBinary::Hypot => a.hypot(b),
    }
}
