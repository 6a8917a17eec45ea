//! Integer, real and time literals.

use super::cursor::Cursor;
use super::directive::unit_exponent;
use crate::ast::{ExprKind, Fill, GeneralBits, IntBits, IntLiteral};
use crate::preprocess::scan::{continues_name, end_of_trivia, end_while};

const MAX_WIDTH: u32 = 1 << 24;
/// Converting decimal digits takes quadratic time.
const MAX_DECIMAL_DIGITS: usize = 100_000;

fn is_decimal(byte: u8) -> bool {
    byte.is_ascii_digit() || byte == b'_'
}

/// The `'sh` of a literal.
#[derive(Clone, Copy)]
struct Base {
    signed: bool,
    radix: u32,
}

impl Base {
    fn at(text: &[u8]) -> Option<Self> {
        let (signed, letter) = match *text {
            [b'\'', b's' | b'S', letter, ..] => (true, letter),
            [b'\'', letter, ..] => (false, letter),
            _ => return None,
        };
        let radix = match letter.to_ascii_lowercase() {
            b'b' => 2,
            b'o' => 8,
            b'd' => 10,
            b'h' => 16,
            _ => return None,
        };
        Some(Self { signed, radix })
    }
}

/// A literal that starts with a digit.
pub(super) fn number(cursor: &mut Cursor<'_>, follows_hash: bool) -> Result<ExprKind, String> {
    let start = cursor.at;
    let digits = cursor.take_while(is_decimal);
    let is_real = fraction_and_exponent(cursor);
    let real = |end: usize| cursor.text[start..end].replace('_', "").parse().map_err(|_| "this is not a number");
    let suffix = &cursor.text[cursor.at..end_while(cursor.text, cursor.at, continues_name)];
    if let Some(unit) = unit_exponent(suffix) {
        let time = ExprKind::Time(real(cursor.at)?, unit);
        cursor.at += suffix.len();
        return Ok(time);
    }
    if is_real {
        return Ok(ExprKind::Real(real(cursor.at)?));
    }
    let next = end_of_trivia(cursor.text, cursor.at);
    // In `#1 'h0` the number is a delay, not a size.
    let is_delay = next > cursor.at && follows_hash;
    if let Some(base) = Base::at(&cursor.text.as_bytes()[next..])
        && !is_delay
    {
        let size = small_value(digits, 10).filter(|size| (1..=u64::from(MAX_WIDTH)).contains(size));
        let size = size.ok_or_else(|| format!("a literal has from 1 to {MAX_WIDTH} bits"))?;
        cursor.at = next;
        return based(cursor, Some(size as u32), base);
    }
    let literal = integer(None, Base { signed: true, radix: 10 }, digits)?;
    Ok(ExprKind::Int(literal))
}

/// Steps over the rest of a real number, and returns whether there was any.
fn fraction_and_exponent(cursor: &mut Cursor<'_>) -> bool {
    let start = cursor.at;
    if let [b'.', b'0'..=b'9', ..] = cursor.rest() {
        cursor.at = end_while(cursor.text, cursor.at + 1, is_decimal);
    }
    if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = cursor.rest() {
        cursor.at = end_while(cursor.text, cursor.at + 2, is_decimal);
    }
    cursor.at > start
}

/// The literal that the apostrophe at the cursor starts, if it starts one.
pub(super) fn unsized_number(cursor: &mut Cursor<'_>) -> Result<Option<ExprKind>, String> {
    if let Some(base) = Base::at(cursor.rest()) {
        return based(cursor, None, base).map(Some);
    }
    let fill = match cursor.rest().get(1) {
        Some(b'0') => Fill::Zero,
        Some(b'1') => Fill::One,
        Some(b'x' | b'X') => Fill::X,
        Some(b'z' | b'Z') => Fill::Z,
        _ => return Ok(None),
    };
    cursor.at += 2;
    Ok(Some(ExprKind::Fill(fill)))
}

fn based(cursor: &mut Cursor<'_>, size: Option<u32>, base: Base) -> Result<ExprKind, String> {
    cursor.at = end_of_trivia(cursor.text, cursor.at + 2 + usize::from(base.signed));
    let digits = match cursor.rest().first() {
        Some(b'0'..=b'9') if base.radix == 10 => cursor.take_while(is_decimal),
        _ => cursor.take_while(|byte| byte.is_ascii_hexdigit() || b"_xXzZ?".contains(&byte)),
    };
    if digits.bytes().all(|byte| byte == b'_') {
        return Err("expected the digits of this number".into());
    }
    let literal = integer(size, base, digits)?;
    Ok(ExprKind::Int(literal))
}

/// The value of digits that are all known and fit in a word.
fn small_value(digits: &str, radix: u32) -> Option<u64> {
    digits.bytes().filter(|&byte| byte != b'_').try_fold(0_u64, |value, byte| {
        value.checked_mul(radix.into())?.checked_add(char::from(byte).to_digit(radix)?.into())
    })
}

fn integer(size: Option<u32>, base: Base, digits: &str) -> Result<IntLiteral, String> {
    // An unsized decimal number stays positive, however large.
    let width = |needed: u32| size.unwrap_or((needed + u32::from(base.signed && base.radix == 10)).max(32));
    let literal = |width, bits| IntLiteral { width, sized: size.is_some(), signed: base.signed, bits };
    if let Some(value) = small_value(digits, base.radix) {
        let width = width(u64::BITS - value.leading_zeros());
        return Ok(literal(width, IntBits::Small(value & (u64::MAX >> 64_u32.saturating_sub(width)))));
    }
    let digits: Vec<u8> = digits.bytes().filter(|&byte| byte != b'_').map(|d| d.to_ascii_lowercase()).collect();
    if digits.len() > if base.radix == 10 { MAX_DECIMAL_DIGITS } else { MAX_WIDTH as usize } {
        return Err("this number has too many digits".into());
    }
    let (mut bits, written) = match (base.radix, digits.as_slice()) {
        (10, [b'x' | b'z' | b'?']) => binary_digits(&digits, 2)?,
        (10, _) => (decimal_digits(&digits)?, 0),
        (radix, _) => binary_digits(&digits, radix)?,
    };
    let width = width([&bits.ones, &bits.x, &bits.z].map(|mask| significant_bits(mask)).into_iter().fold(0, u32::max));
    resize(&mut bits.ones, width, None);
    resize(&mut bits.x, width, (digits[0] == b'x').then_some(written));
    resize(&mut bits.z, width, matches!(digits[0], b'z' | b'?').then_some(written));
    let is_small = significant_bits(&bits.ones) <= 64 && bits.x.iter().chain(&bits.z).all(|&word| word == 0);
    Ok(literal(width, if is_small { IntBits::Small(bits.ones[0]) } else { IntBits::General(Box::new(bits)) }))
}

fn digit_value(digit: u8, radix: u32) -> Result<u32, String> {
    let digit = char::from(digit);
    digit.to_digit(radix).ok_or_else(|| format!("`{digit}` is not a digit in base {radix}"))
}

/// The masks for digits of 1, 3 or 4 bits each, and how many bits they spell.
fn binary_digits(digits: &[u8], radix: u32) -> Result<(GeneralBits, u32), String> {
    let step = radix.ilog2() as usize;
    let zeros = vec![0; (digits.len() * step).div_ceil(64)];
    let mut bits = GeneralBits { ones: zeros.clone(), x: zeros.clone(), z: zeros };
    for (index, &digit) in digits.iter().rev().enumerate() {
        let (mask, value) = match digit {
            b'x' => (&mut bits.x, radix - 1),
            b'z' | b'?' => (&mut bits.z, radix - 1),
            _ => (&mut bits.ones, digit_value(digit, radix)?),
        };
        for bit in 0..step {
            let position = index * step + bit;
            mask[position / 64] |= u64::from(value >> bit & 1) << (position % 64);
        }
    }
    Ok((bits, (digits.len() * step) as u32))
}

fn decimal_digits(digits: &[u8]) -> Result<GeneralBits, String> {
    let mut ones: Vec<u64> = Vec::new();
    for chunk in digits.chunks(19) {
        let mut carry = 0;
        for &digit in chunk {
            carry = carry * 10 + u128::from(digit_value(digit, 10)?);
        }
        let scale = 10_u128.pow(chunk.len() as u32);
        for word in &mut ones {
            carry += u128::from(*word) * scale;
            *word = carry as u64;
            carry >>= 64;
        }
        if carry != 0 {
            ones.push(carry as u64);
        }
    }
    Ok(GeneralBits { ones, x: Vec::new(), z: Vec::new() })
}

fn significant_bits(mask: &[u64]) -> u32 {
    let top = mask.iter().rposition(|&word| word != 0);
    top.map_or(0, |top| (top as u32 + 1) * 64 - mask[top].leading_zeros())
}

/// Cuts or extends a mask to `width` bits, setting all those from `ones_from` up.
fn resize(mask: &mut Vec<u64>, width: u32, ones_from: Option<u32>) {
    mask.resize(width.div_ceil(64) as usize, 0);
    if let Some(first) = ones_from {
        for (index, word) in mask.iter_mut().enumerate().skip(first as usize / 64) {
            *word |= u64::MAX << first.saturating_sub(index as u32 * 64);
        }
    }
    if let Some(top) = mask.last_mut() {
        *top &= u64::MAX >> (width.wrapping_neg() % 64);
    }
}
