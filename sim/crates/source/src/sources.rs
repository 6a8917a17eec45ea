//! The texts that a front end has read, and spans in them.

use std::sync::Arc;

use crate::{Place, SourceFile};

/// A range of bytes in one of the [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// A file or a macro's expansion; [`Sources::line`] finds the file either way.
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn contains(self, other: Self) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }
}

/// Set in the number of an expansion, which keeps the numbers of files dense.
const EXPANSION: u32 = 1 << 31;

/// The texts that a front end has read.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub files: Vec<SourceFile>,
    expansions: Vec<Expansion>,
}

#[derive(Clone, Debug)]
pub(crate) struct Expansion {
    pub text: Arc<str>,
    pub used_at: Span,
}

impl Sources {
    /// Adds a file, and returns its number for [`Span::file`].
    pub fn add(&mut self, name: impl Into<String>, text: impl Into<Arc<str>>) -> u32 {
        self.add_included(name.into(), text.into(), None)
    }

    /// Adds a file that another may have included.
    pub fn add_included(&mut self, name: String, text: Arc<str>, included_at: Option<Span>) -> u32 {
        let mut file = SourceFile::new(name, text);
        file.included_at = included_at;
        self.files.push(file);
        self.files.len() as u32 - 1
    }

    /// Adds the text that the macro named at `used_at` stands for.
    pub fn add_expansion(&mut self, text: Arc<str>, used_at: Span) -> u32 {
        self.expansions.push(Expansion { text, used_at });
        (self.expansions.len() as u32 - 1) | EXPANSION
    }

    /// Says that a file was generated from others, in which its places are then reported. Each piece of it lasts
    /// from its offset to that of the next.
    pub fn stem_from(&mut self, file: u32, mut pieces: Vec<(u32, Span)>) {
        pieces.sort_by_key(|&(offset, _)| offset);
        self.files[file as usize].stems = pieces;
    }

    pub(crate) fn expansion(&self, file: u32) -> Option<&Expansion> {
        self.expansions.get(file.checked_sub(EXPANSION)? as usize)
    }

    fn whole_text(&self, file: u32) -> &str {
        match self.expansion(file) {
            Some(expansion) => &expansion.text,
            None => self.files.get(file as usize).map_or("", |file| &file.text),
        }
    }

    pub fn text(&self, span: Span) -> &str {
        let range = span.start as usize..span.end as usize;
        self.whole_text(span.file).get(range).unwrap_or_default()
    }

    /// The macro use or the include that brought in the text of `span`.
    fn parent(&self, span: Span) -> Option<Span> {
        match self.expansion(span.file) {
            Some(expansion) => Some(expansion.used_at),
            None => self.files.get(span.file as usize)?.included_at,
        }
    }

    pub(crate) fn ancestors(&self, span: Span) -> impl Iterator<Item = Span> {
        std::iter::successors(Some(span), |&span| self.parent(span))
    }

    /// The place in a file that `span` stems from: itself, the outermost macro use, or what that was generated from.
    pub fn origin(&self, mut span: Span) -> Span {
        while let Some(expansion) = self.expansion(span.file) {
            span = expansion.used_at;
        }
        let stems = self.files.get(span.file as usize).map_or(&[][..], |file| &file.stems);
        let piece = stems.partition_point(|&(offset, _)| offset <= span.start).saturating_sub(1);
        stems.get(piece).map_or(span, |&(_, stem)| stem)
    }

    /// Whether `span` stems from within `outer`, or from a file that is included there.
    pub fn stems_from(&self, span: Span, outer: Span) -> bool {
        let including = |&span: &Span| self.parent(span).map(|parent| self.origin(parent));
        std::iter::successors(Some(self.origin(span)), including).any(|span| outer.contains(span))
    }

    /// The span from the start of `first` to the end of `last`, in the innermost text that has both.
    pub fn join(&self, first: Span, last: Span) -> Span {
        let shared = self.ancestors(first).find_map(|first| {
            let last = self.ancestors(last).find(|last| last.file == first.file)?;
            Some(Span { end: last.end.max(first.end), ..first })
        });
        shared.unwrap_or(first)
    }

    /// An index into [`Sources::files`], and a line counted from 1.
    pub fn line(&self, span: Span) -> (u32, u32) {
        let span = self.origin(span);
        (span.file, self.files.get(span.file as usize).map_or(0, |file| file.line(span.start)))
    }

    /// Where in a file `span` starts, or the macro use that it stems from.
    pub fn place(&self, span: Span) -> Option<Place<'_>> {
        let span = self.origin(span);
        Some(self.files.get(span.file as usize)?.place(span.start))
    }

    /// A line of a file, counted from 1, without its indentation.
    pub fn span_of_line(&self, file: u32, line: u32) -> Span {
        let source = &self.files[file as usize];
        let range = source.line_range(line);
        let end = range.end;
        Span { file, start: (end - source.text[range].trim_start().len()) as u32, end: end as u32 }
    }
}
