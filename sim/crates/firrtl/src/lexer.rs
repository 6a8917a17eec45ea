//! Splits a circuit into tokens, each of which knows how far its line is indented.
//!
//! Commas are white space, as they were before version 4. So are source locators, `@[…]`. No word is reserved.

use fud3_source::Span;

use crate::{Result, fail};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Word,
    /// An identifier in backticks.
    Escaped,
    /// An optional sign, a digit, and any further letters and digits.
    Number,
    /// In double quotes.
    Text,
    /// In single quotes.
    RawText,
    Symbol,
    /// `%[…]`.
    Annotations,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: TokenKind,
    pub span: Span,
    pub indent: u32,
    pub starts_line: bool,
}

/// The last token is an `End`.
pub(crate) fn tokenize(file: u32, text: &str) -> Result<Vec<Token>> {
    let span = |start: usize, end: usize| Span { file, start: start as u32, end: end as u32 };
    let mut tokens = Vec::<Token>::new();
    let mut at = 0;
    let mut line_start = 0;
    let mut indent = None;
    while at < text.len() {
        let rest = &text.as_bytes()[at..];
        let unclosed = |what: &str| fail(span(at, at + 1), format!("this {what} is not closed"));
        let (kind, length) = match rest {
            [b'\n' | b'\r', ..] => {
                (line_start, indent) = (at + 1, None);
                (None, 1)
            }
            [b' ' | b'\t' | b',', ..] => (None, 1),
            [b';', ..] => (None, rest.iter().position(is_line_end).unwrap_or(rest.len())),
            [b'@', b'[', ..] => (None, closed_by(b']', rest).map_or_else(|| unclosed("source locator"), Ok)?),
            [b'"', ..] => (Some(TokenKind::Text), closed_by(b'"', rest).map_or_else(|| unclosed("string"), Ok)?),
            [b'\'', ..] => (Some(TokenKind::RawText), closed_by(b'\'', rest).map_or_else(|| unclosed("string"), Ok)?),
            [b'`', ..] => (Some(TokenKind::Escaped), closed_by(b'`', rest).map_or_else(|| unclosed("name"), Ok)?),
            [b'%', b'[', ..] => {
                (Some(TokenKind::Annotations), bracketed(rest).map_or_else(|| unclosed("list of annotations"), Ok)?)
            }
            [b'0'..=b'9', ..] | [b'-' | b'+', b'0'..=b'9', ..] => (Some(TokenKind::Number), word(rest)),
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (Some(TokenKind::Word), word(rest)),
            [b'<', b'=' | b'-', ..] | [b'=', b'>', ..] | [b'{', b'|', ..] | [b'|', b'}', ..] => {
                (Some(TokenKind::Symbol), 2)
            }
            [symbol, ..] if b"()[]{}<>:.=".contains(symbol) => (Some(TokenKind::Symbol), 1),
            _ => {
                let end = text.ceil_char_boundary(at + 1);
                return fail(span(at, end), format!("`{}` has no meaning in FIRRTL", text[at..end].escape_debug()));
            }
        };
        if let Some(kind) = kind {
            let starts_line = indent.is_none();
            let indent = *indent.get_or_insert((at - line_start) as u32);
            tokens.push(Token { kind, span: span(at, at + length), indent, starts_line });
        }
        at += length;
    }
    let span = tokens.last().map_or(span(0, 0), |last| last.span);
    tokens.push(Token { kind: TokenKind::End, span, indent: 0, starts_line: true });
    Ok(tokens)
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// A hyphen may join letters, as in `read-latency`.
fn word(text: &[u8]) -> usize {
    let goes_on = |at: &usize| match text[*at..] {
        [b'-', next, ..] => next.is_ascii_alphabetic(),
        [byte, ..] => byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$',
        [] => false,
    };
    1 + (1..).take_while(goes_on).count()
}

/// The length up to and including `closer`, if that is on this line.
fn closed_by(closer: u8, text: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        match text.get(at).filter(|byte| !is_line_end(byte))? {
            b'\\' if !is_line_end(text.get(at + 1)?) => at += 2,
            &byte if byte == closer => return Some(at + 1),
            _ => at += 1,
        }
    }
}

/// The length up to the end of the first square brackets, which hold JSON.
fn bracketed(text: &[u8]) -> Option<usize> {
    let mut at = 0;
    let mut depth = 0;
    loop {
        match text.get(at)? {
            b'"' => at += closed_by(b'"', &text[at..])? - 1,
            b'[' => depth += 1,
            b']' if depth == 1 => return Some(at + 1),
            b']' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}
