//! Numbers as they are typed: `42`, `-7`, `0x2a`, `0b101`, `0o52`, `8'h2a`, and a data file's `1.5`.

use fud3_sim_ir::{Bits, UnaryOp};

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

/// In as few bits as it needs, and whether it is negative.
pub(super) fn integer(text: &str) -> Result<(Bits, bool)> {
    let magnitude = text.strip_prefix('-').unwrap_or(text);
    let (radix, digits) = based(magnitude).unwrap_or((10, magnitude));
    let bits = Bits::parse(4 * digits.len() as u32 + 1, digits, radix);
    let bits = bits.ok_or_else(|| Error::new(format!("`{text}` is not a whole number")))?;
    let needed = bits.significant_bits().max(1);
    if magnitude.split_once('\'').and_then(|(size, _)| size.parse().ok()).is_some_and(|size: u32| size < needed) {
        return Err(Error::new(format!("`{text}` has more bits than its size")));
    }
    Ok(match text.starts_with('-') && !bits.is_zero() {
        true => (UnaryOp::Negate.apply(&bits.slice(0, needed + 1)), true),
        false => (bits.slice(0, needed), false),
    })
}

impl Scalar {
    /// The bits that it has when it equals a number. A number with a radix gives them as they are.
    pub fn read(&self, number: &str, name: &str) -> Result<Bits> {
        match self.notation.as_ref().filter(|_| based(number.trim_start_matches('-')).is_none()) {
            Some(notation) => {
                let hex =
                    notation.read(&number.replace('_', "")).map_err(|why| Error::new(format!("`{name}`: {why}")))?;
                Ok(Bits::parse(self.expr.width(), &hex, 16).unwrap_or_else(|| Bits::zero(self.expr.width())))
            }
            None => {
                let (bits, signed) = integer(number)?;
                self.fit(&bits, signed, number, name)
            }
        }
    }

    /// A value fits if it does so as an unsigned number, or in two's complement.
    pub fn fit(&self, bits: &Bits, signed: bool, text: &str, name: &str) -> Result<Bits> {
        let (width, is_negative) = (self.expr.width(), signed && bits.is_negative());
        let needed =
            if is_negative { UnaryOp::Not.apply(bits).significant_bits() + 1 } else { bits.significant_bits() };
        if needed > width {
            let plural = if width == 1 { "" } else { "s" };
            return Err(Error::new(format!("`{text}` does not fit in the {width} bit{plural} of `{name}`")));
        }
        let room = width.max(bits.width());
        Ok(if is_negative { bits.sign_extend(room) } else { bits.zero_extend(room) }.slice(0, width))
    }
}
