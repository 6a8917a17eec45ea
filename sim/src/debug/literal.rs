//! Numbers as they are typed: `42`, `-7`, `0x2a`, `0b101`, `0o52`, `8'h2a`, `4'b1x0z`, `'x`, `"ok"`, and a data file's `1.5`.

use fud3_sim_ir::{Bits, Logic, UnaryOp};

use super::operators::MAX_WIDTH;
use super::term::Scalar;
use crate::{Error, Result};

/// The radix and the digits, if the text names its radix.
fn based(text: &str) -> Option<(u32, &str)> {
    let rest = match text.split_once('\'') {
        Some((size, rest)) if size.bytes().all(|byte| byte.is_ascii_digit()) => rest.trim_start_matches(['s', 'S']),
        _ => text.strip_prefix('0')?,
    };
    let (letter, digits) = rest.split_at_checked(1)?;
    match letter {
        "x" | "X" | "h" | "H" => Some((16, digits)),
        "d" | "D" => Some((10, digits)),
        "o" | "O" => Some((8, digits)),
        "b" | "B" => Some((2, digits)),
        _ => None,
    }
}

/// What comes before the `'` of `8'h2a`, if anything does.
fn size(magnitude: &str) -> Option<&str> {
    magnitude.split_once('\'').map(|(size, _)| size).filter(|size| !size.is_empty())
}

/// In its size, or else in as few bits as it needs; and whether it is signed.
pub(super) fn integer(text: &str) -> Result<(Bits, bool)> {
    if let Some(string) = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        let hex: String = string.bytes().map(|byte| format!("{byte:02x}")).collect();
        return Ok((Bits::parse(4 * hex.len().max(2) as u32, &hex, 16).unwrap_or_else(|| Bits::zero(8)), false));
    }
    let magnitude = text.strip_prefix('-').unwrap_or(text);
    let (radix, digits) = based(magnitude).unwrap_or((10, magnitude));
    let bits = Bits::parse(4 * digits.len() as u32 + 1, digits, radix);
    let bits = bits.ok_or_else(|| Error::new(format!("`{text}` is not a whole number")))?;
    let needed = bits.significant_bits().max(1);
    let (bits, signed) = match size(magnitude).map(str::parse::<u32>) {
        None => (bits.slice(0, needed), false),
        Some(Ok(size @ ..=MAX_WIDTH)) if size >= needed => {
            (Bits::from_words(size, bits.words()), magnitude.contains(['s', 'S']))
        }
        Some(Ok(..=MAX_WIDTH)) => return Err(Error::new(format!("`{text}` has more bits than its size"))),
        Some(_) => return Err(Error::new(format!("`{text}` has more than {MAX_WIDTH} bits"))),
    };
    if !text.starts_with('-') || bits.is_zero() {
        return Ok((bits, signed));
    }
    let wider = if signed { bits.sign_extend(bits.width() + 1) } else { bits.zero_extend(bits.width() + 1) };
    Ok((UnaryOp::Negate.apply(&wider), true))
}

/// A number with a digit that is X or Z. With no size of its own, it has at least this many bits.
pub(super) fn unknown(text: &str, width: u32) -> Option<Logic> {
    let (radix, digits) = match text.strip_prefix('\'') {
        Some(fill) if fill.len() == 1 => (2, fill),
        _ => based(text)?,
    };
    let width = match size(text) {
        Some(size) => size.parse().ok().filter(|size| (1..=MAX_WIDTH).contains(size))?,
        None => width.max(digits.replace('_', "").len() as u32 * radix.ilog2()),
    };
    Logic::parse(width, digits, radix).filter(|logic| logic.known().is_none())
}

/// `~N` for a number with no size. It has ones all the way up, which makes it `-N - 1`.
pub(super) fn inverted(text: &str) -> Option<String> {
    if size(text.trim_start_matches('-')).is_some() {
        return None;
    }
    let (bits, signed) = integer(text).ok()?;
    Some(UnaryOp::Not.apply(&if signed { bits } else { bits.zero_extend(bits.width() + 1) }).to_decimal(true))
}

impl Scalar {
    /// The bits that it has when it equals a number. A number with a radix gives them as they are.
    pub fn read(&self, number: &str, name: &str) -> Result<Logic> {
        let width = self.expr.width();
        match unknown(number, width) {
            Some(_) if !self.expr.ty.is_logic() => Err(Error::new(format!("`{name}` has two states, and no X or Z"))),
            Some(logic) if logic.ones().significant_bits() > width => {
                self.fit(logic.ones(), false, number, name).map(Logic::from)
            }
            Some(logic) => Ok(logic.resize(width, false)),
            None => self.read_known(number, name).map(Logic::from),
        }
    }

    fn read_known(&self, number: &str, name: &str) -> Result<Bits> {
        if let Some(value) = self.form.as_ref().and_then(|form| form.value(number)) {
            return Ok(value.clone());
        }
        match &self.notation {
            Some(notation) if based(number.trim_start_matches('-')).is_none() => {
                let hex =
                    notation.read(&number.replace('_', "")).map_err(|why| Error::new(format!("`{name}`: {why}")))?;
                Ok(Bits::parse(self.expr.width(), &hex, 16).unwrap_or_else(|| Bits::zero(self.expr.width())))
            }
            _ if number.starts_with(char::is_alphabetic) => {
                Err(Error::new(format!("`{number}` is not a value of `{name}`")))
            }
            _ => {
                let (bits, signed) = integer(number)?;
                self.fit(&bits, signed, number, name)
            }
        }
    }

    pub fn fit(&self, bits: &Bits, signed: bool, text: &str, name: &str) -> Result<Bits> {
        let width = self.expr.width();
        let plural = if width == 1 { "" } else { "s" };
        fitted(bits, signed, width)
            .ok_or_else(|| Error::new(format!("`{text}` does not fit in the {width} bit{plural} of `{name}`")))
    }
}

/// A value fits a width if it does so as an unsigned number, or in two's complement.
pub(super) fn fitted(bits: &Bits, signed: bool, width: u32) -> Option<Bits> {
    let room = width.max(bits.width());
    let is_negative = signed && bits.is_negative();
    let needed = if is_negative { UnaryOp::Not.apply(bits).significant_bits() + 1 } else { bits.significant_bits() };
    (needed <= width).then(|| if is_negative { bits.sign_extend(room) } else { bits.zero_extend(room) }.slice(0, width))
}
