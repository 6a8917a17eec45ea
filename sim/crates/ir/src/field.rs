//! The fields of Yosys's `$print`, which follow Python's `format` and not Verilog's `$display`.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::format::field_size;
use crate::{Bits, UnaryOp};

/// A field as Yosys spells it, such as `=08h+#_s`, `< 6c` or `U`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    pub justify: Justify,
    /// An ASCII character.
    pub fill: char,
    pub width: u32,
    pub kind: FieldKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Justify {
    Left,
    Right,
    /// The fill goes between the sign and the digits.
    Numeric,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FieldKind {
    Integer(Notation),
    /// Bytes, the most significant first. Those that are zero are left out.
    Text,
    /// A code point of Unicode.
    Character,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notation {
    /// `b`, `o`, `d`, `h`, or `H` for capitals.
    pub base: char,
    /// What stands before a number that is not negative: `+` or a space.
    pub plus: Option<char>,
    /// Whether `0x` or its like stands before the digits.
    pub shows_base: bool,
    /// Whether `_` parts the digits, in threes for decimal and otherwise in fours.
    pub is_grouped: bool,
    pub signed: bool,
}

impl Field {
    pub fn parse(mut written: &[u8]) -> Option<Self> {
        if written == b"U" {
            return Some(Self { justify: Justify::Left, fill: ' ', width: 0, kind: FieldKind::Character });
        }
        let text = &mut written;
        let justify = match text.split_off_first()? {
            b'<' => Justify::Left,
            b'>' => Justify::Right,
            b'=' => Justify::Numeric,
            _ => return None,
        };
        let fill = text.split_off_first().copied().filter(u8::is_ascii)?.into();
        let width = field_size(text).ok()?.unwrap_or(0);
        let kind = match take(text, b"c") {
            Some(_) => FieldKind::Text,
            None => FieldKind::Integer(Notation::parse(text)?),
        };
        text.is_empty().then_some(Self { justify, fill, width, kind })
    }

    pub fn print(self, bits: &Bits) -> Vec<u8> {
        let (prefix, body) = match self.kind {
            FieldKind::Integer(notation) => integer(self, notation, bits),
            FieldKind::Text => (Vec::new(), bits.to_bytes().into_iter().filter(|&byte| byte != 0).collect()),
            FieldKind::Character => {
                let character = char::from_u32(bits.low_word() as u32).unwrap_or(char::REPLACEMENT_CHARACTER);
                (Vec::new(), character.to_string().into_bytes())
            }
        };
        let fill = vec![self.fill as u8; (self.width as usize).saturating_sub(prefix.len() + body.len())];
        match self.justify {
            Justify::Left => [prefix, body, fill].concat(),
            Justify::Right => [fill, prefix, body].concat(),
            Justify::Numeric => [prefix, fill, body].concat(),
        }
    }
}

/// The sign with the base, and the digits. A negative number has a minus sign in every base.
fn integer(field: Field, notation: Notation, bits: &Bits) -> (Vec<u8>, Vec<u8>) {
    let (radix, base) = match notation.base {
        'b' => (2, "0b"),
        'o' => (8, "0o"),
        'd' => (10, "0d"),
        'h' => (16, "0x"),
        _ => (16, "0X"),
    };
    let (sign, mut digits) = if notation.signed && bits.is_negative() {
        (Some('-'), UnaryOp::Negate.apply(bits).to_radix(radix))
    } else {
        (notation.plus, bits.to_radix(radix))
    };
    if notation.base == 'H' {
        digits.make_ascii_uppercase();
    }
    let mut prefix = String::from_iter(sign);
    if notation.shows_base {
        prefix += base;
    }
    if !notation.is_grouped {
        return (prefix.into(), digits.into());
    }
    // Zeros that fill the field are grouped as digits are.
    let has_zeros = field.justify == Justify::Numeric && field.fill == '0';
    let width = if has_zeros { (field.width as usize).saturating_sub(prefix.len()) } else { 0 };
    (prefix.into(), grouped(digits.into(), if radix == 10 { 3 } else { 4 }, width))
}

fn grouped(mut digits: Vec<u8>, size: usize, width: usize) -> Vec<u8> {
    let mut text = Vec::new();
    while !digits.is_empty() || text.len() < width {
        if text.len() % (size + 1) == size {
            text.push(b'_');
        }
        text.push(digits.pop().unwrap_or(b'0'));
    }
    text.reverse();
    text
}

impl Notation {
    fn parse(text: &mut &[u8]) -> Option<Self> {
        Some(Self {
            base: take(text, b"bodhH")?,
            plus: take(text, b"-+ ").filter(|&sign| sign != '-'),
            shows_base: take(text, b"#").is_some(),
            is_grouped: take(text, b"_").is_some(),
            signed: take(text, b"us")? == 's',
        })
    }
}

/// Takes the next byte, if it is one of these.
fn take(text: &mut &[u8], choices: &[u8]) -> Option<char> {
    let byte = *text.first().filter(|byte| choices.contains(byte))?;
    *text = &text[1..];
    Some(byte.into())
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let justify = match self.justify {
            Justify::Left => '<',
            Justify::Right => '>',
            Justify::Numeric => '=',
        };
        let Self { fill, width, .. } = self;
        match self.kind {
            FieldKind::Character => write!(f, "U"),
            FieldKind::Text => write!(f, "{justify}{fill}{width}c"),
            FieldKind::Integer(Notation { base, plus, shows_base, is_grouped, signed }) => {
                let sign = plus.unwrap_or('-');
                let prefix = if shows_base { "#" } else { "" };
                let groups = if is_grouped { "_" } else { "" };
                let signedness = if signed { 's' } else { 'u' };
                write!(f, "{justify}{fill}{width}{base}{sign}{prefix}{groups}{signedness}")
            }
        }
    }
}
