//! Text macros: reading a definition, reading the arguments of a use, and substituting them.

use std::sync::Arc;

use super::scan::{
    continues_name, end_of_atom, end_of_line, end_of_string, end_of_trivia, end_while, is_space, starts_name,
};
use crate::waivers::meta_comment;

#[derive(Debug)]
pub(super) struct Macro {
    /// `None` if the macro takes no parentheses.
    pub formals: Option<Vec<Formal>>,
    pub body: Arc<str>,
}

#[derive(Debug)]
pub(super) struct Formal {
    name: String,
    default: Option<String>,
}

impl Macro {
    pub fn plain(body: &str) -> Self {
        Self { formals: None, body: body.into() }
    }

    /// Reads what follows a macro's name in its definition, and returns where that ends.
    pub fn define(text: &str, at: usize) -> Result<(Self, usize), String> {
        if text.as_bytes().get(at) != Some(&b'(') {
            let (body, end) = logical_line(text, at);
            return Ok((Self::plain(trim(&body)), end));
        }
        let (formals, at) = arguments(text, at).ok_or("this macro's list of arguments is never closed")?;
        let (body, end) = logical_line(text, at);
        let formals = match formals.as_slice() {
            [only] if only.is_empty() => Vec::new(),
            formals => formals.iter().map(|formal| Formal::parse(formal)).collect::<Result<_, _>>()?,
        };
        Ok((Self { formals: Some(formals), body: trim(&body).into() }, end))
    }

    /// Whether the body holds only the start of a string (IEEE 1800-2017 22.5.1).
    pub fn has_open_string(&self) -> bool {
        let body = &*self.body;
        let mut quoting = false;
        let mut at = 0;
        while at < body.len() {
            at = match body.as_bytes()[at..] {
                [b'`', b'\\', b'`', b'"', ..] => at + 4,
                [b'`', b'"', ..] => {
                    quoting = !quoting;
                    at + 2
                }
                _ if quoting => body.ceil_char_boundary(at + 1),
                [b'"', ..] if end_of_string(body, at).is_err() => return true,
                _ => end_of_atom(body, at),
            };
        }
        false
    }

    /// The body with `actuals` in place of the formal arguments. Stops early once it is longer than `limit`.
    pub fn substitute(&self, actuals: &[String], limit: usize) -> Result<String, String> {
        let bindings = self.bind(actuals)?;
        let body = &*self.body;
        let mut text = String::with_capacity(body.len());
        let mut quoting = false;
        let mut at = 0;
        while at < body.len() && text.len() <= limit {
            let end = match body.as_bytes()[at..] {
                [b'`', b'\\', b'`', b'"', ..] => at + 4,
                [b'`', b'"', ..] => {
                    quoting = !quoting;
                    at + 2
                }
                [byte, ..] if continues_name(byte) => end_while(body, at, continues_name),
                [b'\\', next, ..] if quoting && next.is_ascii() && next != b'`' => at + 2,
                [b'"', ..] if !quoting => end_of_atom(body, at),
                _ => body.ceil_char_boundary(at + 1),
            };
            let piece = &body[at..end];
            text.push_str(bindings.iter().find(|(name, _)| *name == piece).map_or(piece, |(_, value)| value));
            at = end;
        }
        Ok(text)
    }

    fn bind<'a>(&'a self, actuals: &'a [String]) -> Result<Vec<(&'a str, &'a str)>, String> {
        let formals = self.formals.as_deref().unwrap_or_default();
        let given = if formals.is_empty() && actuals == [""] { 0 } else { actuals.len() };
        let miscount = || format!("this macro takes {} argument(s), but is given {given}", formals.len());
        if given > formals.len() {
            return Err(miscount());
        }
        let bind = |(index, formal): (usize, &'a Formal)| {
            let actual = actuals.get(index);
            let value = actual.filter(|actual| !actual.is_empty()).or(formal.default.as_ref()).or(actual);
            Ok((formal.name.as_str(), value.ok_or_else(miscount)?.as_str()))
        };
        formals.iter().enumerate().map(bind).collect()
    }
}

impl Formal {
    fn parse(text: &str) -> Result<Self, String> {
        let (name, default) = match text.split_once('=') {
            Some((name, default)) => (name.trim(), Some(trim(default).to_owned())),
            None => (text, None),
        };
        if !name.bytes().next().is_some_and(starts_name) || !name.bytes().all(continues_name) {
            return Err(format!("`{name}` cannot name an argument of a macro"));
        }
        Ok(Self { name: name.to_owned(), default })
    }
}

/// Trims white space, but for the one character that ends an escaped name.
fn trim(text: &str) -> &str {
    let text = text.trim_ascii_start();
    let trimmed = text.trim_ascii_end();
    let last_word = trimmed.rsplit(|c: char| c.is_ascii_whitespace()).next().unwrap_or_default();
    let escaped = last_word.contains('\\') && !last_word.contains('"') && trimmed.len() < text.len();
    &text[..trimmed.len() + usize::from(escaped)]
}

/// The rest of the line and of the lines that continue it, without comments but Verilator's, and where it ends.
fn logical_line(text: &str, mut at: usize) -> (String, usize) {
    let mut line = String::new();
    let mut quoting = false;
    loop {
        let blanks = |at| end_while(text, at, |byte| byte != b'\n' && is_space(byte));
        let (piece, end) = match text.as_bytes()[at..] {
            [] | [b'\n', ..] => return (line + " ", at),
            [b'\\', ..] if text.as_bytes().get(blanks(at + 1)) == Some(&b'\n') => ("\n", blanks(at + 1) + 1),
            [b'`', b'\\', b'`', b'"', ..] => ("`\\`\"", at + 4),
            [b'`', b'"', ..] => {
                quoting = !quoting;
                ("`\"", at + 2)
            }
            [b'/', b'/', ..] if !quoting => {
                let end = end_of_line(text, at);
                let continued = end < text.len() && text[at..end].trim_ascii_end().ends_with('\\');
                if continued { ("\n", end + 1) } else { ("", end) }
            }
            [b'/', b'*', ..] if !quoting => {
                let end = end_of_atom(text, at);
                (if meta_comment(&text[at..end]).is_some() { &text[at..end] } else { " " }, end)
            }
            [b'"', ..] if !quoting => (&text[at..end_of_atom(text, at)], end_of_atom(text, at)),
            _ => {
                let end = text.ceil_char_boundary(at + 1);
                (&text[at..end], end)
            }
        };
        line.push_str(piece);
        at = end;
    }
}

/// The comma-separated texts within the parentheses that open at `open`, and the offset after them.
pub(super) fn arguments(text: &str, open: usize) -> Option<(Vec<String>, usize)> {
    let mut arguments = Vec::new();
    let mut argument = String::new();
    let mut depth = 0_usize;
    let mut quoting = false;
    let mut at = end_of_trivia(text, open + 1);
    loop {
        let mut end = at + 1;
        match text.as_bytes()[at..] {
            [] => return None,
            [b'`', b'\\', b'`', b'"', ..] => end = at + 4,
            [b'`', b'"', ..] => {
                quoting = !quoting;
                end = at + 2;
            }
            _ if quoting => end = text.ceil_char_boundary(end),
            [last @ (b',' | b')'), ..] if depth == 0 => {
                arguments.push(trim(&argument).to_owned());
                if last == b')' {
                    return Some((arguments, end));
                }
                argument.clear();
                at = end;
                continue;
            }
            [b'/', b'/' | b'*', ..] | [b'\\', b'\r' | b'\n', ..] => {
                argument.push(' ');
                at = end_of_atom(text, at);
                continue;
            }
            [b'(' | b'[' | b'{', ..] => depth += 1,
            [b')' | b']' | b'}', ..] => depth = depth.saturating_sub(1),
            _ => end = end_of_atom(text, at),
        }
        argument.push_str(&text[at..end]);
        at = end;
    }
}

pub(super) fn end_of_definition(text: &str, at: usize) -> usize {
    logical_line(text, at).1
}
