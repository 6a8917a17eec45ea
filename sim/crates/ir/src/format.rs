//! The formats of `$display` and its family, parsed once.

mod print;

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

pub use self::print::TimeFormat;
use crate::{Bits, Expr, Field, Type};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Format {
    pub pieces: Vec<Piece>,
    /// The hierarchical name of the calling scope, for `%m` and messages.
    pub scope: String,
    /// The time unit of the calling scope is 10 to this power, in seconds.
    pub time_unit: i8,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Piece {
    Text(Vec<u8>),
    /// Prints the next value.
    Value(Spec),
    /// Prints the next value, a vector, by the rules of Yosys.
    Field(Field),
    /// The next value is text, a format for all that follow it. Those that it leaves take the conversion `bare`.
    RunTime {
        signed: Vec<bool>,
        bare: char,
    },
}

/// A conversion such as `%-8.2f`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spec {
    /// The letter, as written.
    pub conversion: char,
    pub left: bool,
    pub plus: bool,
    /// Whether the width was written with a leading zero. `%0d` has this, and no width.
    pub zero: bool,
    pub width: Option<u32>,
    pub precision: Option<u32>,
    /// Whether the value is signed.
    pub signed: bool,
    /// Whether the value came without a format.
    pub bare: bool,
}

/// An argument of a printing task, as it was written.
#[derive(Clone, Debug)]
pub enum Printed {
    /// Nothing between two commas.
    Empty,
    /// A string literal: a format, unless an earlier format prints it.
    Literal(Vec<u8>),
    /// Bits, a real, or anything else. Text that no format prints is itself a format, if values follow it.
    Value { value: Expr, signed: bool },
    /// `$realtime`, which without a format prints with this many decimals.
    RealTime { value: Expr, decimals: u32 },
}

impl Format {
    /// The widest field, and the most decimals, that a format may ask for.
    pub const MAX_FIELD: u32 = 1 << 20;

    /// The format of a call with these arguments, and the values to pass with it. `bare` is the conversion (`d`,
    /// `b`, `o` or `h`) of a value that has no format.
    pub fn new(arguments: Vec<Printed>, bare: char, scope: String, time_unit: i8) -> Result<(Self, Vec<Expr>), String> {
        let mut format = Self { pieces: Vec::new(), scope, time_unit };
        let mut values = Vec::new();
        let mut arguments = VecDeque::from(arguments);
        while let Some(argument) = arguments.pop_front() {
            let spec = Spec { conversion: bare, bare: true, ..Spec::default() };
            match argument {
                Printed::Empty => format.push_text(b" "),
                Printed::Literal(text) => {
                    for piece in Self::parse(&text, &format.scope)? {
                        values.extend(format.push_piece(piece, &mut arguments));
                    }
                }
                Printed::Value { value, .. } if value.ty == Type::Text && !arguments.is_empty() => {
                    let (rest, signed): (Vec<_>, _) = arguments.drain(..).map(Printed::into_run_time_value).unzip();
                    format.pieces.push(Piece::RunTime { signed, bare });
                    values.push(value);
                    values.extend(rest);
                }
                Printed::Value { value, signed } => {
                    format.pieces.push(Piece::Value(Spec { signed, ..spec }));
                    values.push(value);
                }
                Printed::RealTime { value, decimals } => {
                    format.pieces.push(Piece::Value(Spec {
                        conversion: 'f',
                        precision: Some(decimals),
                        ..Spec::default()
                    }));
                    values.push(value);
                }
            }
        }
        Ok((format, values))
    }

    /// A format that prints this text, and no values.
    pub fn message(text: &str, scope: String) -> Self {
        Self { pieces: vec![Piece::Text(text.into())], scope, time_unit: 0 }
    }

    pub fn push_text(&mut self, text: &[u8]) {
        match self.pieces.last_mut() {
            Some(Piece::Text(last)) => last.extend_from_slice(text),
            _ => self.pieces.push(Piece::Text(text.to_vec())),
        }
    }

    /// Splits a format into text and conversions.
    pub fn parse(mut text: &[u8], scope: &str) -> Result<Vec<Piece>, String> {
        let mut pieces = Vec::new();
        while let Some(at) = text.iter().position(|&byte| byte == b'%') {
            pieces.push(Piece::Text(text[..at].to_vec()));
            text = &text[at + 1..];
            let spec = Spec::parse(&mut text)?;
            pieces.push(match spec.conversion.to_ascii_lowercase() {
                '%' => Piece::Text(b"%".to_vec()),
                'm' => Piece::Text(spec.pad(scope.as_bytes())),
                'l' => Piece::Text(spec.pad(format!("work.{scope}").as_bytes())),
                _ => Piece::Value(spec),
            });
        }
        pieces.push(Piece::Text(text.to_vec()));
        pieces.retain(|piece| !matches!(piece, Piece::Text(text) if text.is_empty()));
        Ok(pieces)
    }

    /// How many values it prints.
    pub fn value_count(&self) -> usize {
        let count = |piece: &Piece| match piece {
            Piece::Text(_) => 0,
            Piece::Value(_) | Piece::Field(_) => 1,
            Piece::RunTime { signed, .. } => 1 + signed.len(),
        };
        self.pieces.iter().map(count).sum()
    }

    pub(crate) fn may_print_time(&self) -> bool {
        self.pieces.iter().any(|piece| match piece {
            Piece::Text(_) | Piece::Field(_) => false,
            Piece::Value(spec) => spec.conversion.eq_ignore_ascii_case(&'t'),
            Piece::RunTime { .. } => true,
        })
    }

    /// Returns the value that the piece takes from the arguments.
    fn push_piece(&mut self, piece: Piece, arguments: &mut VecDeque<Printed>) -> Option<Expr> {
        match piece {
            Piece::Value(spec) if let Some(argument) = arguments.pop_front() => {
                let (value, signed) = argument.into_value();
                self.pieces.push(Piece::Value(Spec { signed, ..spec }));
                return Some(value);
            }
            Piece::Value(spec) => self.push_text(spec.missing().as_bytes()),
            Piece::Text(text) => self.push_text(&text),
            Piece::Field(_) | Piece::RunTime { .. } => self.pieces.push(piece),
        }
        None
    }
}

impl Printed {
    /// A literal stays text, since it may turn out to be a format.
    fn into_run_time_value(self) -> (Expr, bool) {
        match self {
            Self::Empty => (Expr::text(" "), false),
            Self::Literal(text) => (Expr::text(text), false),
            _ => self.into_value(),
        }
    }

    fn into_value(self) -> (Expr, bool) {
        let literal = |text: &[u8]| Expr::bits(Bits::from_bytes(8 * text.len().max(1) as u32, text));
        match self {
            Self::Empty => (literal(b" "), false),
            Self::Literal(text) => (literal(&text), false),
            Self::Value { value, signed } => (value, signed),
            Self::RealTime { value, .. } => (value, true),
        }
    }
}

impl Spec {
    /// Reads what follows a `%`.
    fn parse(text: &mut &[u8]) -> Result<Self, String> {
        let mut spec = Self::default();
        loop {
            match text.first() {
                Some(b'-') => spec.left = true,
                Some(b'+') => spec.plus = true,
                _ => break,
            }
            *text = &text[1..];
        }
        if let Some(rest) = text.strip_prefix(b"0") {
            spec.zero = true;
            *text = rest;
        }
        spec.width = field_size(text)?;
        if let Some(rest) = text.strip_prefix(b".") {
            *text = rest;
            spec.precision = Some(field_size(text)?.unwrap_or(0));
        }
        // A `%` at the very end stands for itself.
        spec.conversion = text.split_off_first().map_or('%', |&byte| byte.into());
        if !"%bcdefghlmopstuvxz".contains(spec.conversion.to_ascii_lowercase()) {
            return Err(format!("`%{}` is not a format", spec.conversion.escape_default()));
        }
        Ok(spec)
    }

    /// Fills the field with spaces.
    pub fn pad(&self, text: &[u8]) -> Vec<u8> {
        let spaces = vec![b' '; (self.width.unwrap_or(0) as usize).saturating_sub(text.len())];
        if self.left { [text, &spaces].concat() } else { [&spaces, text].concat() }
    }

    /// What is printed if no value is left for it.
    pub fn missing(&self) -> String {
        let width = self.width.map(|width| width.to_string()).unwrap_or_default();
        format!("<%{}{width}{}>", if self.zero { "0" } else { "" }, self.conversion)
    }
}

pub(crate) fn field_size(text: &mut &[u8]) -> Result<Option<u32>, String> {
    let digits;
    (digits, *text) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let size = digits.iter().fold(0u32, |size, digit| size.saturating_mul(10).saturating_add((digit - b'0').into()));
    if size > Format::MAX_FIELD {
        return Err(format!("a field of a format may be at most {} characters wide", Format::MAX_FIELD));
    }
    Ok((!digits.is_empty()).then_some(size))
}
