//! One text, and its lines.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::Span;

#[derive(Clone, Debug)]
pub struct SourceFile {
    pub name: String,
    pub text: Arc<str>,
    /// The directive that brought it in.
    pub included_at: Option<Span>,
    /// If the file was generated: where its pieces start, in order, and what each was made from.
    pub(crate) stems: Vec<(u32, Span)>,
    newlines: OnceLock<Vec<u32>>,
    /// Kept, so that drawing a file's thousandth warning does not read the file again.
    pub(crate) drawable: OnceLock<Arc<ariadne::Source>>,
}

/// A place as people cite it. It prints as `file:line:column`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place<'a> {
    pub file: &'a str,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, in characters.
    pub column: u32,
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl SourceFile {
    pub fn new(name: impl Into<String>, text: impl Into<Arc<str>>) -> Self {
        Self {
            name: name.into(),
            text: text.into(),
            included_at: None,
            stems: Vec::new(),
            newlines: OnceLock::new(),
            drawable: OnceLock::new(),
        }
    }

    /// The line of the byte at `offset`, counted from 1.
    pub fn line(&self, offset: u32) -> u32 {
        self.newlines().partition_point(|&at| at < offset) as u32 + 1
    }

    /// The bytes of a line, without its newline. A line past the last is empty.
    pub fn line_range(&self, line: u32) -> Range<usize> {
        let end_of = |index: u32| self.newlines().get(index as usize).map_or(self.text.len(), |&at| at as usize);
        let end = end_of(line.saturating_sub(1));
        let start = line.checked_sub(2).map_or(0, |above| end.min(end_of(above) + 1));
        start..end
    }

    /// Where the byte at `offset` is.
    pub fn place(&self, offset: u32) -> Place<'_> {
        let line = self.line(offset);
        let before = &self.text[self.line_range(line).start..self.text.floor_char_boundary(offset as usize)];
        let before = if line == 1 { without_mark(before) } else { before };
        Place { file: &self.name, line, column: before.chars().count() as u32 + 1 }
    }

    fn newlines(&self) -> &[u32] {
        self.newlines.get_or_init(|| self.text.match_indices('\n').map(|(at, _)| at as u32).collect())
    }
}

/// An editor may hand over a text with its byte-order mark, which takes no column.
pub(crate) fn without_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}
