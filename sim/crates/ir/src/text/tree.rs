//! Nested lists of words and strings: how they are read, and laid out in lines.

use std::fmt::{self, Write};
use std::iter::Peekable;
use std::str::Bytes;

use super::ParseError;

const MAX_DEPTH: usize = 20_000;
const LINE_WIDTH: usize = 120;

pub(super) struct Tree {
    pub kind: Kind,
    /// Where it was read.
    pub line: u32,
}

pub(super) enum Kind {
    Word(String),
    Text(Vec<u8>),
    List(Vec<Tree>),
}

pub(super) fn word(word: impl ToString) -> Tree {
    Tree { kind: Kind::Word(word.to_string()), line: 0 }
}

pub(super) fn text(text: impl AsRef<[u8]>) -> Tree {
    Tree { kind: Kind::Text(text.as_ref().to_vec()), line: 0 }
}

pub(super) fn list(head: impl ToString, rest: impl IntoIterator<Item = Tree>) -> Tree {
    Tree { kind: Kind::List(std::iter::once(word(head)).chain(rest).collect()), line: 0 }
}

impl Tree {
    /// Adds to the end of a list.
    pub fn and(mut self, more: impl IntoIterator<Item = Tree>) -> Self {
        if let Kind::List(items) = &mut self.kind {
            items.extend(more);
        }
        self
    }

    /// What is left of `room` after it has been written on one line.
    fn room_after(&self, room: usize) -> Option<usize> {
        match &self.kind {
            Kind::Word(word) => room.checked_sub(word.len()),
            Kind::Text(text) => room.checked_sub(text.len() + 2),
            Kind::List(items) => {
                items.iter().try_fold(room.checked_sub(1)?, |room, item| item.room_after(room.checked_sub(1)?))
            }
        }
    }

    /// A list that is too long keeps its leading words on its first line, and gives each other item a line.
    fn write(&self, f: &mut fmt::Formatter<'_>, indent: usize) -> fmt::Result {
        let items = match &self.kind {
            Kind::Word(word) => return f.write_str(word),
            Kind::Text(text) => return write!(f, "\"{}\"", text.escape_ascii()),
            Kind::List(items) => items,
        };
        let fits = self.room_after(LINE_WIDTH - indent).is_some();
        let inner = (indent + 2).min(LINE_WIDTH / 2);
        let mut is_broken = false;
        for (position, item) in items.iter().enumerate() {
            is_broken |= !fits && matches!(item.kind, Kind::List(_));
            match position {
                0 => f.write_char('(')?,
                _ if is_broken => write!(f, "\n{:inner$}", "")?,
                _ => f.write_char(' ')?,
            }
            item.write(f, inner)?;
        }
        f.write_char(')')
    }
}

impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, 0)
    }
}

pub(super) fn read(text: &str) -> Result<Vec<Tree>, ParseError> {
    let mut bytes = text.trim_start_matches('\u{feff}').bytes().peekable();
    let mut items = Vec::new();
    let mut open = Vec::new();
    let mut line = 1;
    let error = |line, message: &str| ParseError { line, message: message.into() };
    while let Some(byte) = bytes.next() {
        match byte {
            b'\n' => line += 1,
            b';' => while bytes.next_if(|&byte| byte != b'\n').is_some() {},
            b'(' if open.len() == MAX_DEPTH => {
                return Err(error(line, &format!("lists nest more than {MAX_DEPTH} deep")));
            }
            b'(' => open.push((std::mem::take(&mut items), line)),
            b')' => {
                let (outer, line) = open.pop().ok_or_else(|| error(line, "this `)` closes nothing"))?;
                let list = Tree { kind: Kind::List(std::mem::replace(&mut items, outer)), line };
                items.push(list);
            }
            b'"' => {
                let text = read_text(&mut bytes).ok_or_else(|| error(line, "this string is not well formed"))?;
                items.push(Tree { kind: Kind::Text(text), line });
            }
            _ if byte.is_ascii_whitespace() => {}
            _ => {
                let mut word = vec![byte];
                word.extend(std::iter::from_fn(|| {
                    bytes.next_if(|byte| !byte.is_ascii_whitespace() && !b"()\";".contains(byte))
                }));
                items.push(Tree { kind: Kind::Word(String::from_utf8_lossy(&word).into()), line });
            }
        }
    }
    open.last().map_or(Ok(items), |(_, line)| Err(error(*line, "this `(` is never closed")))
}

fn read_text(bytes: &mut Peekable<Bytes<'_>>) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    loop {
        text.push(match bytes.next()? {
            b'"' => return Some(text),
            b'\n' => return None,
            b'\\' => match bytes.next()? {
                b'n' => b'\n',
                b'r' => b'\r',
                b't' => b'\t',
                b'x' => u8::from_str_radix(str::from_utf8(&[bytes.next()?, bytes.next()?]).ok()?, 16).ok()?,
                quoted @ (b'\\' | b'\'' | b'"') => quoted,
                _ => return None,
            },
            byte => byte,
        });
    }
}
