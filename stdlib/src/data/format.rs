//! How a number of the data file becomes a memory's word, and back.

use std::fmt::Write;

use num_bigint::{BigInt, Sign};
use num_traits::ToPrimitive;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::decimal::{self, Decimal, power_of_two};
use crate::text::shorten;

const MAX_WIDTH: u32 = 1 << 20;
/// Room for the widest word in binary, and still quick to convert.
const MAX_DIGITS: usize = MAX_WIDTH as usize + 16;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Format {
    kind: Kind,
    signed: bool,
    pub width: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Kind {
    Integer,
    Fixed { fraction: u32 },
    Float,
}

impl Format {
    pub fn unsigned(width: u32) -> Format {
        Format { kind: Kind::Integer, signed: false, width }
    }

    /// Reads the `format` object, and returns a warning with it if there is cause for one.
    pub fn from_json(json: &Value) -> Result<(Format, Option<String>), String> {
        let size = |key: &str| match json.get(key) {
            None => Ok(None),
            Some(value) => match value.as_f64() {
                Some(size) if size.fract() == 0.0 && (0.0..=MAX_WIDTH.into()).contains(&size) => Ok(Some(size as u32)),
                _ => Err(format!(
                    "`{key}` is {}, and must be a whole number up to {MAX_WIDTH}",
                    shorten(&value.to_string())
                )),
            },
        };
        let width = size("width")?;
        let needs_width = || width.ok_or("the format needs a `width`");
        let mut warning = None;
        let (kind, width) = match json["numeric_type"].as_str() {
            Some("bitnum") => (Kind::Integer, needs_width()?),
            Some("ieee754_float") if matches!(needs_width()?, 32 | 64) => (Kind::Float, needs_width()?),
            Some("ieee754_float") => return Err("the `width` of a float must be 32 or 64".into()),
            Some("fixed_point") => {
                let whole = size("int_width")?;
                let stated = size("frac_width")?;
                let (width, fraction) = split_point(width, whole, stated)?;
                if stated.is_some_and(|stated| stated != fraction) {
                    warning = Some(format!("`frac_width` is ignored, since `width` less `int_width` is {fraction}"));
                }
                (Kind::Fixed { fraction }, width)
            }
            _ => {
                let found = json.get("numeric_type").map_or("missing".into(), |kind| shorten(&kind.to_string()));
                return Err(format!(
                    "`numeric_type` is {found}, and must be \"bitnum\", \"fixed_point\" or \"ieee754_float\""
                ));
            }
        };
        let signed = json["is_signed"].as_bool().ok_or("the format needs `is_signed`, true or false")?;
        if width == 0 {
            return Err("the format has a width of 0".into());
        }
        Ok((Format { kind, signed, width }, warning))
    }

    /// `None` for a float.
    pub fn fraction_bits(self) -> Option<u32> {
        match self.kind {
            Kind::Integer => Some(0),
            Kind::Fixed { fraction } => Some(fraction),
            Kind::Float => None,
        }
    }

    /// Whether a word that is narrower than its memory is extended by its sign.
    pub fn is_twos_complement(self) -> bool {
        self.signed && self.kind != Kind::Float
    }

    /// Appends a line of hex for a memory of `width` bits. `value` is a number or a string's text.
    pub fn encode(self, value: &str, width: u32, hex: &mut String) -> Result<(), String> {
        if let Some(word) = self.encode_small(value, width) {
            let _ = writeln!(hex, "{word:X}");
            return Ok(());
        }
        let number = self.read(value).map_err(|reason| format!("{} {reason}", shorten(value)))?;
        if !self.fits(&number, self.width) {
            return Err(format!("{} {}", shorten(value), self.out_of_range()));
        }
        if !self.fits(&number, width) {
            return Err(format!("{} does not fit the memory's {width} bits", shorten(value)));
        }
        let word = if number.sign() == Sign::Minus { number + power_of_two(width) } else { number };
        let _ = writeln!(hex, "{word:X}");
        Ok(())
    }

    /// The usual case, without big numbers.
    fn encode_small(self, value: &str, width: u32) -> Option<u64> {
        if self.kind != Kind::Integer || width > 64 {
            return None;
        }
        let number: i128 = value.parse().ok()?;
        let top = number >> (width.min(self.width) - u32::from(self.signed));
        (top == 0 || top == -1 && self.signed).then_some(number as u64 & (u64::MAX >> (64 - width)))
    }

    fn fits(self, number: &BigInt, width: u32) -> bool {
        match (self.is_twos_complement(), number.sign()) {
            (true, Sign::Minus) => (number + 1u8).bits() < width.into(),
            (true, _) => number.bits() < width.into(),
            (false, sign) => sign != Sign::Minus && number.bits() <= width.into(),
        }
    }

    /// The word as an integer, whose range is yet to be checked.
    fn read(self, value: &str) -> Result<BigInt, String> {
        if value.len() > MAX_DIGITS {
            return Err("has too many digits".into());
        }
        if let Some(bits) = raw_bits(value) {
            return Ok(self.with_sign(bits, self.width));
        }
        let fraction = match self.kind {
            Kind::Float => return self.read_float(value).map(BigInt::from),
            Kind::Fixed { fraction } => fraction,
            Kind::Integer => 0,
        };
        let number = Decimal::parse(value).ok_or("is not a number")?;
        if self.kind == Kind::Integer && !number.is_whole() {
            return Err("is not a whole number".into());
        }
        number.scaled(fraction, self.width).ok_or_else(|| self.out_of_range())
    }

    fn read_float(self, value: &str) -> Result<u64, String> {
        // Parsed at its own width, since rounding twice can be wrong.
        let parsed = match self.width {
            32 => value.parse().map(|x: f32| (x.to_bits().into(), x.into())),
            _ => value.parse().map(|x: f64| (x.to_bits(), x)),
        };
        let (bits, number) = parsed.map_err(|_| "is not a number")?;
        let overflows = number.is_infinite() && value.contains(|c: char| c.is_ascii_digit());
        if overflows || number < 0.0 && !self.signed {
            return Err(self.out_of_range());
        }
        Ok(bits)
    }

    fn with_sign(self, bits: BigInt, width: u32) -> BigInt {
        let negative = self.is_twos_complement() && bits.bits() == u64::from(width);
        if negative { bits - power_of_two(width) } else { bits }
    }

    fn out_of_range(self) -> String {
        let sign = if self.signed { "signed" } else { "unsigned" };
        let width = self.width;
        let (name, fraction) = match self.kind {
            Kind::Float => return format!("does not fit the format: {sign} {width}-bit float"),
            Kind::Fixed { fraction } => (format!("fixed point of {}.{fraction} bits", width - fraction), fraction),
            Kind::Integer => (format!("{width}-bit integer"), 0),
        };
        let mut message = format!("does not fit the format: {sign} {name}");
        if width <= 64 {
            let end = power_of_two(width - u32::from(self.signed));
            let low = if self.signed { -&end } else { BigInt::ZERO };
            let [low, high] = [low, end - 1u8].map(|word| decimal::fixed_point(&word, fraction));
            let _ = write!(message, ", from {low} to {high}");
        }
        message
    }

    /// Appends the JSON of a word of `width` bits. Fails if the hex holds unknown bits.
    pub fn print(self, hex: &str, width: u32, json: &mut String) -> Option<()> {
        if self.kind == Kind::Integer
            && width <= 64
            && let Ok(word) = u64::from_str_radix(hex, 16)
        {
            let negative = self.signed && word >> (width - 1) == 1;
            return write!(json, "{}", i128::from(word) - (i128::from(negative) << width)).ok();
        }
        let number = self.with_sign(BigInt::parse_bytes(hex.as_bytes(), 16)?, width);
        match self.kind {
            Kind::Integer => write!(json, "{number}").ok(),
            Kind::Fixed { fraction } => write!(json, "\"{}\"", decimal::fixed_point(&number, fraction)).ok(),
            Kind::Float => match self.print_float(&number) {
                Some(text) => json.write_str(&text).ok(),
                None => write!(json, "\"0x{number:x}\"").ok(),
            },
        }
    }

    /// `None` for bits that only their hex can name, such as a NaN with a payload.
    fn print_float(self, word: &BigInt) -> Option<String> {
        let bits = word.to_u64()?;
        let single = self.width == 32;
        let narrow = if single { f32::from_bits(bits.try_into().ok()?) } else { 0.0 };
        let wide = if single { narrow.into() } else { f64::from_bits(bits) };
        let usual_nan = if single { f32::NAN.to_bits().into() } else { f64::NAN.to_bits() };
        match wide {
            _ if wide.is_nan() => (bits == usual_nan).then(|| "\"nan\"".into()),
            _ if wide.is_infinite() => Some(format!("\"{wide}\"")),
            _ if single => Some(decimal::float(narrow)),
            _ => Some(decimal::float(wide)),
        }
    }
}

/// The width and the fraction's bits, from any two of the three sizes.
fn split_point(width: Option<u32>, whole: Option<u32>, fraction: Option<u32>) -> Result<(u32, u32), &'static str> {
    match (width, whole, fraction) {
        (Some(width), Some(whole), _) => Ok((width, width.checked_sub(whole).ok_or("`int_width` exceeds `width`")?)),
        (Some(width), None, Some(fraction)) if fraction > width => Err("`frac_width` exceeds `width`"),
        (Some(width), None, Some(fraction)) => Ok((width, fraction)),
        (None, Some(whole), Some(fraction)) => Ok((whole + fraction, fraction)),
        _ => Err("fixed point needs two of `width`, `int_width` and `frac_width`"),
    }
}

/// `0x1F` and `0b101` give a word's bits, whatever its format.
fn raw_bits(value: &str) -> Option<BigInt> {
    let (radix, digits) = match value.split_at_checked(2)? {
        ("0x" | "0X", digits) => (16, digits),
        ("0b" | "0B", digits) => (2, digits),
        _ => return None,
    };
    if digits.starts_with(['-', '+']) {
        return None;
    }
    BigInt::parse_bytes(digits.as_bytes(), radix)
}
