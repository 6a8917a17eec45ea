//! The values that tokens spell.

use std::num::{IntErrorKind, NonZeroU64};

use lalrpop_util::ParseError;

use crate::Mistake;
use crate::lexer::Token;
use crate::tree::{Literal, Word};

pub(crate) type Parsed<T> = Result<T, ParseError<usize, Token, Mistake>>;

pub(crate) fn refuse<T>(at: usize, message: impl Into<String>) -> Parsed<T> {
    Err(ParseError::User { error: Mistake::new(at, message) })
}

/// A file's text, whose first byte has the offset `base`.
#[derive(Clone, Copy)]
pub(crate) struct Text<'a> {
    pub text: &'a str,
    pub base: usize,
}

impl<'a> Text<'a> {
    pub fn get(self, start: usize, end: usize) -> &'a str {
        &self.text[start - self.base..end - self.base]
    }

    pub fn word(self, start: usize, end: usize) -> Word {
        Word { id: self.get(start, end).into(), at: start }
    }

    pub fn string(self, start: usize, end: usize) -> Word {
        Word { at: start, ..self.word(start + 1, end - 1) }
    }

    pub fn number(self, start: usize, end: usize) -> Parsed<u64> {
        self.get(start, end).parse().or_else(|_| refuse(start, "this number does not fit in 64 bits"))
    }

    pub fn latency(self, start: usize, end: usize) -> Parsed<NonZeroU64> {
        NonZeroU64::new(self.number(start, end)?).map_or_else(|| refuse(start, "a latency is at least 1"), Ok)
    }

    pub fn literal(self, start: usize, end: usize) -> Parsed<Literal> {
        let quote = start + self.get(start, end).find('\'').unwrap_or_default();
        let width = self.number(start, quote)?;
        let (radix, kind, digits) = match self.get(quote + 1, end).split_at_checked(1) {
            Some(("b", digits)) => (2, "binary", digits),
            Some(("o", digits)) => (8, "octal", digits),
            Some(("d", digits)) => (10, "decimal", digits),
            Some(("x", digits)) => (16, "hexadecimal", digits),
            _ => return refuse(start, "a literal's base is `b`, `o`, `d` or `x`, as in `8'xff`"),
        };
        match u64::from_str_radix(digits, radix) {
            Ok(_) if width == 0 => refuse(start, "a literal has at least 1 bit"),
            Ok(value) if u64::from(u64::BITS - value.leading_zeros()) <= width => Ok(Literal { width, value }),
            Ok(value) => refuse(start, format!("{value} does not fit in a literal of width {width}")),
            Err(error) if *error.kind() == IntErrorKind::PosOverflow => {
                refuse(start, "a literal's value has at most 64 bits; join larger ones with `std_cat`")
            }
            Err(_) => refuse(start, format!("expected {kind} digits after the base")),
        }
    }
}
