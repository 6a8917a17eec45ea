//! Gives the compiler's errors a file, a line and a column.
//!
//! A place is an offset into all the files of a program, laid end to end. The IR holds places as indices
//! into a global table of the Calyx crates, which has no lock. So that table holds only offsets, which
//! mean nothing without their program, and only this file touches it.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use calyx_ir::Attributes;
use calyx_utils::{Error, FileIdx, GPosIdx, GlobalPositionTable};
use fud3_executor::{File, decode_text};
use rustc_hash::FxHashMap;

use crate::text;

/// The offset of an error that has no place. No file starts there.
const NOWHERE: usize = 0;

struct Positions {
    file: FileIdx,
    /// Programs share their entries, so the table does not grow with each compilation.
    known: FxHashMap<usize, GPosIdx>,
}

fn positions() -> MutexGuard<'static, Positions> {
    static POSITIONS: LazyLock<Mutex<Positions>> = LazyLock::new(|| {
        let file = GlobalPositionTable::as_mut().add_file(String::new(), String::new());
        Mutex::new(Positions { file, known: FxHashMap::default() })
    });
    POSITIONS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Attributes that hold only a place.
pub(super) fn place(offset: usize) -> Attributes {
    let Positions { file, known } = &mut *positions();
    let add = || GPosIdx(GlobalPositionTable::as_mut().add_pos(*file, offset, offset));
    Attributes::default().add_span(*known.entry(offset).or_insert_with(add))
}

/// An error in the source text.
pub(super) fn error_at(offset: usize, message: impl ToString) -> Error {
    error_on(&place(offset), message)
}

/// An error in the part of the IR that has these attributes.
pub(super) fn error_on(attributes: &Attributes, message: impl ToString) -> Error {
    Error::misc(message).with_pos(attributes)
}

fn offset_of(error: &Error) -> usize {
    let _lock = positions();
    error.location().1
}

#[derive(Clone)]
pub(super) struct Source {
    pub file: File,
    /// What the user calls it.
    pub name: String,
    pub text: String,
}

impl Source {
    pub fn new(file: File, name: String, bytes: Vec<u8>) -> Source {
        Source { file, name, text: decode_text(bytes) }
    }

    /// The first whole occurrence of `word` outside a line comment.
    fn find(&self, word: &str) -> Option<usize> {
        let joins = |c: char| c.is_alphanumeric() || c == '_';
        let mut found = self.text.match_indices(word).map(|(at, _)| at);
        found.find(|&at| {
            let line = self.text[..at].rsplit('\n').next().unwrap_or_default();
            !line.ends_with(joins) && !line.contains("//") && !self.text[at + word.len()..].starts_with(joins)
        })
    }

    fn excerpt(&self, offset: usize, message: &str) -> String {
        let (line, column) = text::line_and_column(&self.text, offset);
        let shown = text::shorten(self.text.lines().nth(line - 1).unwrap_or_default().trim());
        format!("{}:{line}:{column}: {message}\n    {shown}", self.name)
    }
}

/// A line and a column count from 1.
pub(super) struct Place {
    pub file: String,
    pub line: usize,
    pub column: usize,
}

/// The files of one program, each with the offset of its first byte. The first is the root.
#[derive(Default)]
pub(super) struct SourceMap(Vec<(usize, Source)>);

impl SourceMap {
    /// Returns the file's first offset.
    pub fn add(&mut self, source: Source) -> usize {
        let end = self.0.last().map_or(NOWHERE, |(base, last)| base + last.text.len());
        self.0.push((end + 1, source));
        end + 1
    }

    /// Where the part of the IR with these attributes was written.
    pub fn place_of(&self, attributes: &Attributes) -> Option<Place> {
        let offset = offset_of(&error_on(attributes, ""));
        let (base, source) = self.0.iter().rfind(|(base, _)| *base <= offset)?;
        let (line, column) = text::line_and_column(&source.text, offset - base);
        Some(Place { file: source.name.clone(), line, column })
    }

    pub fn describe(&self, error: &Error) -> String {
        let offset = offset_of(error);
        let message = error.message();
        if let Some((base, source)) = self.0.iter().rfind(|(base, _)| *base <= offset) {
            return source.excerpt(offset - base, &message);
        }
        match self.0.first() {
            Some((_, root)) if !message.starts_with("calyx.args") => {
                self.guess(&message).unwrap_or_else(|| format!("{}: {message}", root.name))
            }
            _ => message,
        }
    }

    /// Some passes of the Calyx crates give no place. Their messages quote a name, or list assignments.
    fn guess(&self, message: &str) -> Option<String> {
        let quoted = message.split('`').skip(1).step_by(2).filter_map(|rest| rest.split('\'').next());
        let assigned = message.split(" = ").skip(1).filter_map(|rest| rest.split([';', ' ']).next());
        let mut names = quoted.chain(assigned).filter(|name| name.starts_with(char::is_alphabetic));
        names.find_map(|name| self.0.iter().find_map(|(_, source)| Some(source.excerpt(source.find(name)?, message))))
    }
}
