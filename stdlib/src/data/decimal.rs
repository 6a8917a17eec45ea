//! Decimal numbers, read and written exactly.

use num_bigint::{BigInt, BigUint, Sign};
use num_integer::Integer;
use num_traits::{One, Zero};

/// `digits * 10^exponent`, with no zero at either end of `digits`.
pub(super) struct Decimal {
    negative: bool,
    digits: String,
    exponent: i64,
}

impl Decimal {
    /// Reads `-12`, `+.5` or `1.25e-3`.
    pub fn parse(text: &str) -> Option<Decimal> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = [whole, fraction].concat();
        if all.is_empty() || !all.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let trimmed = all.trim_end_matches('0');
        let exponent = i64::from(exponent.parse::<i32>().ok()?);
        Some(Decimal {
            negative: text.starts_with('-'),
            digits: trimmed.trim_start_matches('0').to_owned(),
            exponent: exponent + whole.len() as i64 - trimmed.len() as i64,
        })
    }

    pub fn is_whole(&self) -> bool {
        self.digits.is_empty() || self.exponent >= 0
    }

    /// The nearest integer to `self * 2^shift`, with ties to even.
    /// `None` if that is far beyond `width` bits, so that `1e999999999` costs nothing.
    pub fn scaled(&self, shift: u32, width: u32) -> Option<BigInt> {
        let magnitude = self.digits.len() as i64 + self.exponent;
        if self.digits.is_empty() || magnitude < -i64::from(shift) - 1 {
            return Some(BigInt::ZERO);
        }
        if magnitude > i64::from(width) / 3 + 2 {
            return None;
        }
        let number = self.digits.parse::<BigUint>().ok()? << shift;
        let power = BigUint::from(10u8).pow(u32::try_from(self.exponent.abs()).ok()?);
        let rounded = if self.exponent >= 0 {
            number * power
        } else {
            let (quotient, remainder) = number.div_rem(&power);
            let twice = remainder << 1u8;
            let up = twice > power || twice == power && quotient.is_odd();
            quotient + u8::from(up)
        };
        Some(BigInt::from_biguint(if self.negative { Sign::Minus } else { Sign::Plus }, rounded))
    }
}

/// `word / 2^shift` in full, as Python's `decimal` prints it: with an exponent below 10^-6.
pub(super) fn fixed_point(word: &BigInt, shift: u32) -> String {
    if word.is_zero() {
        return "0".to_owned();
    }
    let twos = word.trailing_zeros().unwrap_or(0).min(shift.into()) as u32;
    let places = (shift - twos) as usize;
    let digits = ((word.magnitude() >> twos) * BigUint::from(5u8).pow(shift - twos)).to_string();
    let sign = if word.sign() == Sign::Minus { "-" } else { "" };
    match places.checked_sub(digits.len()) {
        None if places == 0 => format!("{sign}{digits}"),
        None => {
            let (whole, fraction) = digits.split_at(digits.len() - places);
            format!("{sign}{whole}.{fraction}")
        }
        Some(zeros @ ..6) => format!("{sign}0.{}{digits}", "0".repeat(zeros)),
        Some(zeros) => format!("{sign}{}.{}E-{}", &digits[..1], &digits[1..], zeros + 1),
    }
}

/// The shortest digits that identify a finite float, as Python's `repr` prints them.
pub(super) fn float(value: impl std::fmt::LowerExp + std::fmt::Display) -> String {
    let scientific = format!("{value:e}");
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    match exponent.parse::<i32>().unwrap_or(0) {
        -4..16 => {
            let plain = value.to_string();
            if plain.contains('.') { plain } else { plain + ".0" }
        }
        exponent => format!("{mantissa}e{exponent:+03}"),
    }
}

pub(super) fn power_of_two(exponent: u32) -> BigInt {
    BigInt::one() << exponent
}
