//! Functions on numbers.

use std::cmp::Ordering;

use fud3_lang::Name;
use fud3_lang::ast::BinaryOp;

use super::builtins;
use super::lists::extreme;
use super::strings::excerpt;
use crate::constant::{parse_int, whole};
use crate::machine::{Eval, Value, checked_float, fail};

builtins! { m;
    /// Reads a whole number: decimal, or after `0x`, `0o` or `0b`. White space around it is allowed.
    "toInt": "String -> Int", r#"toInt "0x1F""# = |text: Name| match parse_int(&text) {
        Some(value) => value,
        None => return fail(format!("cannot read \"{}\" as an Int of 64 bits", excerpt(&text))),
    };
    /// A number as a `Float`, or the one that a string spells.
    "toFloat": "Text a => a -> Float", r#"toFloat "2.5e1""# = |value: Value| match value {
        Value::String(text) => match text.trim().parse::<f64>() {
            Ok(value) if value.is_finite() => Value::Float(value),
            _ => return fail(format!("cannot read \"{}\" as a Float", excerpt(&text))),
        },
        number => Value::Float(number.cast()?),
    };
    /// The greatest `Int` that is not above the number.
    "floor": "Number a => a -> Int", "floor (-1.5)" = |number: Value| rounded(number, f64::floor)?;
    /// The least `Int` that is not below the number.
    "ceil": "Number a => a -> Int", "ceil 1.2" = |number: Value| rounded(number, f64::ceil)?;
    /// The nearest `Int`. A half goes away from zero.
    "round": "Number a => a -> Int", "round 2.5" = |number: Value| rounded(number, f64::round)?;
    /// The number without its sign.
    "abs": "Number a => a -> a", "abs (-3)" = |number: Value| match number {
        Value::Int(..0) => m.operate(BinaryOp::Subtract, Value::Int(0), number)?,
        Value::Float(value) => Value::Float(value.abs()),
        _ => number,
    };
    /// The smaller of the two.
    "min": "Ordered a => a -> a -> a", "min 1 2" = |a, b| extreme(m, &[a.clone(), b.clone()], Ordering::Less)?;
    /// The larger of the two.
    "max": "Ordered a => a -> a -> a", "max 1 2" = |a, b| extreme(m, &[a.clone(), b.clone()], Ordering::Greater)?;
    /// The remainder that is never negative, where `%` takes the sign of `a`.
    "mod": "Int -> Int -> Int", "mod (-1) 8" = |a: i64, b: i64| {
        if b == 0 { return fail("division by zero") } else { a.wrapping_rem_euclid(b) }
    };
    /// `base` multiplied by itself `exponent` times.
    "pow": "Number a => a -> Int -> a", "pow 2 10" = |base: Value, exponent: i64| power(base, exponent)?;
    /// The square root.
    "sqrt": "Number a => a -> Float", "sqrt 2.25" = |number: f64| checked_float(number.sqrt())?;
    /// The bits that it takes to address `count` things, as Verilog's `$clog2`.
    "clog2": "Int -> Int", "clog2 1000" = |count: i64| i64::from(i64::BITS - (count.max(1) - 1).leading_zeros());
    /// The bits that are set in both.
    "bitAnd": "Int -> Int -> Int", "bitAnd 12 10" = |a: i64, b: i64| a & b;
    /// The bits that are set in either.
    "bitOr": "Int -> Int -> Int", "bitOr 12 10" = |a: i64, b: i64| a | b;
    /// The bits that are set in just one.
    "bitXor": "Int -> Int -> Int", "bitXor 12 10" = |a: i64, b: i64| a ^ b;
    /// The number with that many digits after the point.
    "toFixed": "Number a => Int -> a -> String", "toFixed 2 (2.0 / 3)" = |digits: i64, number: f64| {
        let text = format!("{number:.*}", precision(digits)?);
        // A small negative number rounds to a plain zero.
        text.strip_prefix('-').filter(|size| size.chars().all(|c| "0.".contains(c))).unwrap_or(&text).to_owned()
    };
    /// The number as a power of ten, with that many digits after the point.
    "toScientific": "Number a => Int -> a -> String", "toScientific 1 1234" = |digits: i64, number: f64| {
        format!("{number:.*e}", precision(digits)?)
    };
    /// The nearest `Float` with that many digits after the point, for a table or for JSON.
    "roundTo": "Number a => Int -> a -> Float", "roundTo 2 (2.0 / 3)" = |digits: i64, number: f64| {
        checked_float(format!("{number:.*}", precision(digits)?).parse().unwrap_or(number) + 0.0)?
    };
    /// The number in hexadecimal, with no prefix.
    "toHex": "Int -> String", "toHex 255" = |number: i64| format!("{}{:x}", if number < 0 { "-" } else { "" }, number.unsigned_abs());
}

fn precision(digits: i64) -> Eval<usize> {
    match digits {
        0..=100 => Ok(digits as usize),
        _ => fail(format!("a number is shown with 0 to 100 digits after the point, not {digits}")),
    }
}

fn rounded(number: Value<'_>, round: fn(f64) -> f64) -> Eval<i64> {
    let Value::Float(value) = number else { return number.cast() };
    whole(round(value)).map_or_else(|| fail(format!("overflow: {value:?} does not fit in an Int of 64 bits")), Ok)
}

fn power(base: Value<'_>, exponent: i64) -> Eval<Value<'_>> {
    let Value::Int(base) = base else { return checked_float(base.cast::<f64>()?.powf(exponent as f64)) };
    if exponent < 0 {
        return fail("an Int has no negative powers; make the base a Float");
    }
    // Past 64, only the parity of the exponent matters to a result that fits.
    match base.checked_pow(exponent.min(64 + exponent % 2) as u32) {
        Some(result) => Ok(Value::Int(result)),
        None => fail(format!("overflow: {base} to the power {exponent} does not fit in an Int of 64 bits")),
    }
}
