//! The format strings of `printf` and its family.

use fud3_sim_ir::{Format, Piece, Spec};
use fud3_source::Span;

use crate::ground::TermId;
use crate::{Result, fail};

pub(crate) struct Message(pub Vec<Part>);

pub(crate) enum Part {
    Text(Vec<u8>),
    Value(Spec, TermId),
    Time,
    /// The path of the instance.
    Scope,
}

impl Message {
    pub fn plain(text: impl Into<Vec<u8>>) -> Self {
        Self(vec![Part::Text(text.into())])
    }

    /// `format` still has its escapes, since one of them keeps `{{` from beginning a substitution.
    /// Those came with version 5.
    pub fn new(format: &str, values: &[TermId], version: u64, span: Span) -> Result<Self> {
        let mut parts = Vec::new();
        let mut rest = format;
        let mut unused = values.iter();
        let wrong_count = || fail(span, format!("this format does not print the {} values it is given", values.len()));
        while let Some(at) = next_placeholder(rest, version >= 5) {
            parts.push(Part::Text(unescape(&rest[..at])));
            let length = match rest[at..].strip_prefix('%') {
                Some(after) => after.find(|c: char| !c.is_ascii_digit()).map_or(after.len(), |digits| digits + 1) + 1,
                None => rest[at..].find("}}").map_or(2, |end| end + 2),
            };
            let placeholder;
            (placeholder, rest) = rest[at..].split_at(rest[at..].ceil_char_boundary(length));
            parts.push(match placeholder {
                "%%" => Part::Text(b"%".into()),
                "{{SimulationTime}}" => Part::Time,
                "{{HierarchicalModuleName}}" | "%m" => Part::Scope,
                "{{" => Part::Text(b"{{".into()),
                _ => match Format::parse(placeholder.as_bytes(), "").as_deref() {
                    Ok(&[Piece::Value(spec)]) if "bcdhosx".contains(spec.conversion) => match unused.next() {
                        Some(&value) => Part::Value(spec, value),
                        None => return wrong_count(),
                    },
                    _ => return fail(span, format!("`{placeholder:.40}` is not a placeholder of FIRRTL")),
                },
            });
        }
        parts.push(Part::Text(unescape(rest)));
        if unused.next().is_some() { wrong_count() } else { Ok(Self(parts)) }
    }

    pub fn values(&self) -> impl Iterator<Item = TermId> {
        self.0.iter().filter_map(|part| if let Part::Value(_, value) = part { Some(*value) } else { None })
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|part| matches!(part, Part::Text(text) if text.is_empty()))
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.0.iter().any(|part| matches!(part, Part::Text(text) if String::from_utf8_lossy(text).contains(word)))
    }

    /// A report ends its own line.
    pub fn without_line_end(mut self) -> Self {
        if let Some(Part::Text(last)) = self.0.last_mut() {
            last.pop_if(|byte| *byte == b'\n');
        }
        self
    }
}

fn next_placeholder(format: &str, has_substitutions: bool) -> Option<usize> {
    let mut at = 0;
    loop {
        match format.as_bytes().get(at..)? {
            [b'%', ..] => return Some(at),
            [b'{', b'{', ..] if has_substitutions => return Some(at),
            [b'\\', ..] => at += 2,
            _ => at += 1,
        }
    }
}

/// Chisel escapes as Java does, and CIRCT writes a byte as two hexadecimal digits. A backslash before any other
/// character stands for that character.
pub(crate) fn unescape(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    while !rest.is_empty() {
        // A character beyond 16 bits is two escapes in a row.
        let units: Vec<u16> = std::iter::from_fn(|| take_hexadecimal(&mut rest, b"\\u", 4)).collect();
        bytes.extend(String::from_utf16_lossy(&units).bytes());
        let (byte, length) = match rest {
            [] => break,
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [b'\\', b'b', ..] => (8, 2),
            [b'\\', b'f', ..] => (12, 2),
            &[b'\\', other, ..] => take_hexadecimal(&mut rest, b"\\", 2).map_or((other, 2), |byte| (byte as u8, 0)),
            &[byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes
}

/// Takes `prefix` and the digits after it off the text, if they are there.
fn take_hexadecimal(text: &mut &[u8], prefix: &[u8], count: usize) -> Option<u16> {
    let (digits, rest) = text.strip_prefix(prefix)?.split_at_checked(count)?;
    let value = digits.iter().try_fold(0, |value, &digit| Some(value * 16 + char::from(digit).to_digit(16)?))?;
    *text = rest;
    Some(value as u16)
}
