//! A design as text, for people to read and for tests to write.
//!
//! ```text
//! (fud3-ir 3)
//! (var clk#0 "clk" 1 (init 1'h0))
//! (var n#1 "n" 8)
//! (process thread (while 1'h1 (delay 64'h5) (assign clk#0 (not clk#0))))
//! (process (clocked (rise clk#0)) (update n#1 (add n#1 8'h1)))
//! ```
//!
//! Each list starts with the name of what it is. `name#3` is variable 3, whose name is only a reminder, and `%3` is
//! local 3. A type is written only where the operands do not give it. `@0:12:3` is line 12 and column 3 of file 0, and may be left
//! out. A comment runs from `;` to the end of its line.

mod parse;
mod parse_code;
mod print;
mod print_code;
mod source;
mod tree;

use std::fmt;
use std::str::FromStr;

pub use self::source::{External, Text};
use crate::{
    BinaryOp, Design, Edge, Hold, Join, Location, Plane, Severity, SignalKind, Style, Type, UnaryOp, When, Wiring,
    with_stack,
};

/// What is printed. Each version has all that the last one had, so every one from 1 on is read.
const VERSION: u32 = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    pub line: u32,
    pub message: String,
}

impl fmt::Display for Design {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        with_stack(|| print::design(self).try_for_each(|item| writeln!(f, "{item}")))
    }
}

/// Accepts only a design that passes [`Design::verify`].
impl FromStr for Design {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        with_stack(|| {
            let mut design = parse::design(&tree::read(text)?)?;
            let forget = |at: &mut Location| {
                if at.file == parse::UNPLACED {
                    *at = Location::default();
                }
            };
            design.relocate(forget);
            design.modules.iter_mut().for_each(|module| module.design.relocate(forget));
            Ok(design)
        })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        print::ty(self).fmt(f)
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for ParseError {}

/// What is written as one word.
trait Keyword: Copy + PartialEq + 'static {
    const ALL: &[(&str, Self)];

    fn keyword(self) -> &'static str {
        Self::ALL.iter().find(|(_, value)| *value == self).map_or("?", |(word, _)| word)
    }

    fn from_keyword(word: &str) -> Option<Self> {
        Self::ALL.iter().find(|(known, _)| *known == word).map(|(_, value)| *value)
    }
}

macro_rules! keywords {
    ($($Type:ident { $($word:literal => $Variant:ident $({ $($fields:tt)* })?),* $(,)? })*) => {$(
        impl Keyword for $Type {
            const ALL: &[(&str, Self)] = &[$(($word, Self::$Variant $({ $($fields)* })?)),*];
        }
    )*};
}

keywords! {
    UnaryOp { "not" => Not, "neg" => Negate, "any" => Any, "all" => All, "parity" => Parity, "ones" => CountOnes }
    BinaryOp {
        "and" => And, "or" => Or, "xor" => Xor, "add" => Add, "sub" => Sub, "mul" => Mul,
        "div" => Div, "sdiv" => SignedDiv, "rem" => Rem, "srem" => SignedRem,
        "shl" => ShiftLeft, "shr" => ShiftRight, "sshr" => SignedShiftRight,
        "eq" => Equal, "lt" => Less, "slt" => SignedLess,
        "pow" => Pow { signed_base: false, signed_exponent: false },
        "spow" => Pow { signed_base: true, signed_exponent: false },
        "pows" => Pow { signed_base: false, signed_exponent: true },
        "spows" => Pow { signed_base: true, signed_exponent: true },
    }
    Plane { "two-state" => Ones, "unknown" => Unknown, "floating" => Floating }
    Wiring { "wire" => Wire, "wand" => And, "wor" => Or, "pull" => Pull }
    Style { "continuous" => Continuous, "procedural" => Procedural, "waiting" => Waiting }
    Edge { "rise" => Rise, "fall" => Fall, "change" => Change }
    Join { "all" => All, "any" => Any, "none" => None }
    Hold { "assign" => Assign, "force" => Force }
    When { "now" => Now, "strobe" => Strobe, "monitor" => Monitor }
    Severity { "info" => Info, "warning" => Warning, "error" => Error, "fatal" => Fatal }
    SignalKind { "input" => Input, "output" => Output, "net" => Net, "variable" => Variable, "event" => Event }
}
