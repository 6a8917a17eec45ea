//! Lays out sequences, and finds each comment a place.
//!
//! Comments are taken in order as the tree is walked. One stays at the end of the line of the
//! item before it, or else goes on a line of its own before the next item or expression.

use std::rc::Rc;

use pretty::{Arena, DocAllocator, DocBuilder};

use crate::Span;
use crate::syntax::tree::Tree;

pub type Doc<'a> = DocBuilder<'a, Arena<'a>>;

pub const INDENT: isize = 2;

pub struct Layout<'a> {
    pub arena: &'a Arena<'a>,
    pub text: &'a str,
    /// Of the declaration at hand.
    pub tree: Rc<Tree>,
    /// The comments that are not placed yet.
    pub comments: &'a [Span],
}

/// Items and comments, with line breaks between them.
pub struct Sequence<'a> {
    doc: Option<Doc<'a>>,
    separator: Doc<'a>,
}

impl<'a> Sequence<'a> {
    pub fn new(separator: Doc<'a>) -> Self {
        Sequence { doc: None, separator }
    }

    pub fn finish(self) -> Doc<'a> {
        self.doc.unwrap_or_else(|| self.separator.0.nil())
    }
}

/// The brackets around a sequence, and how it is punctuated.
#[derive(Clone, Copy)]
pub struct Brackets {
    pub open: &'static str,
    pub close: &'static str,
    /// Whether there are spaces inside the brackets, on one line.
    pub is_padded: bool,
    pub has_commas: bool,
}

impl Brackets {
    pub const RECORD: Brackets = Brackets { open: "{", close: "}", is_padded: true, has_commas: false };
    pub const LIST: Brackets = Brackets { open: "[", close: "]", is_padded: false, has_commas: true };
    pub const PORTS: Brackets = Brackets { open: "(", close: ")", ..Brackets::LIST };
    pub const PATTERN: Brackets = Brackets { has_commas: true, ..Brackets::RECORD };
}

impl<'a> Layout<'a> {
    pub fn spelling(&self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    pub fn word(&self, text: &'a str) -> Doc<'a> {
        self.arena.text(text)
    }

    /// The source's own text.
    pub fn copy(&self, span: Span) -> Doc<'a> {
        let text = self.spelling(span);
        match text.split_once('\n') {
            None => self.word(text),
            Some((first, _)) => self.word(first) + self.unmeasured(&text[first.len()..]),
        }
    }

    pub fn dotted(&self, path: &[Span]) -> Doc<'a> {
        self.arena.intersperse(path.iter().map(|&key| self.copy(key)), ".")
    }

    /// Text that does not count towards the width, and that breaks every group around it.
    fn unmeasured(&self, text: &'a str) -> Doc<'a> {
        self.weightless(text) + self.breaks_groups()
    }

    pub fn weightless(&self, text: &'a str) -> Doc<'a> {
        let text = self.arena.alloc(pretty::Doc::BorrowedText(text));
        DocBuilder(self.arena, pretty::Doc::RenderLen(0, text).into())
    }

    fn breaks_groups(&self) -> Doc<'a> {
        self.arena.nil().flat_alt(self.arena.hardline())
    }

    pub fn has_comment_before(&self, offset: u32) -> bool {
        self.comments.first().is_some_and(|comment| comment.start < offset)
    }

    fn take_comment_before(&mut self, offset: u32) -> Option<Span> {
        self.has_comment_before(offset).then(|| self.comments.split_off_first().copied())?
    }

    /// Drops the comments inside a literal that is copied whole.
    pub fn skip_comments_before(&mut self, offset: u32) {
        while self.take_comment_before(offset).is_some() {}
    }

    /// The comments before `offset`, each ending its line.
    pub fn leading(&mut self, offset: u32) -> Doc<'a> {
        let mut doc = self.arena.nil();
        while let Some(comment) = self.take_comment_before(offset) {
            doc = doc + self.unmeasured(self.spelling(comment)) + self.arena.hardline();
        }
        doc
    }

    /// A comment inside what ends at `end`, or after it on its line.
    pub fn trailing(&mut self, end: u32) -> Doc<'a> {
        let after = self.text[end as usize..].trim_start_matches([' ', '\t', ',']);
        match self.take_comment_before((self.text.len() - after.len()) as u32 + 1) {
            Some(comment) => self.weightless(" ") + self.unmeasured(self.spelling(comment)),
            None => self.arena.nil(),
        }
    }

    /// Adds `doc`, which starts at `start`, and keeps a blank line before it.
    fn push(&self, sequence: &mut Sequence<'a>, start: u32, doc: Doc<'a>) {
        let before = &self.text[..start as usize];
        let has_blank_line = before[before.trim_end().len()..].matches('\n').count() > 1;
        sequence.doc = Some(match sequence.doc.take() {
            None => doc,
            Some(earlier) if has_blank_line => earlier + self.unmeasured("\n") + self.arena.hardline() + doc,
            Some(earlier) => earlier + sequence.separator.clone() + doc,
        });
    }

    pub fn comments_before(&mut self, sequence: &mut Sequence<'a>, offset: u32) {
        while let Some(comment) = self.take_comment_before(offset) {
            self.push(sequence, comment.start, self.unmeasured(self.spelling(comment)));
        }
    }

    pub fn item(&mut self, sequence: &mut Sequence<'a>, span: Span, draw: impl FnOnce(&mut Self) -> Doc<'a>) {
        self.comments_before(sequence, span.start);
        let doc = draw(self) + self.trailing(span.end);
        self.push(sequence, span.start, doc);
    }

    /// Items in brackets: on one line if they fit and the first starts on the line of the
    /// opening bracket, or else one a line. The result is not yet a group.
    pub fn bracketed(
        &mut self,
        brackets: Brackets,
        whole: Span,
        items: &[Span],
        mut draw: impl FnMut(&mut Self, usize) -> Doc<'a>,
    ) -> Doc<'a> {
        let arena = self.arena;
        let mut sequence = Sequence::new(arena.line());
        for (index, &span) in items.iter().enumerate() {
            let comma = match index + 1 == items.len() {
                _ if !brackets.has_commas || self.spelling(span) == "..." => arena.nil(),
                true => arena.text(",").flat_alt(arena.nil()),
                false => arena.text(","),
            };
            self.item(&mut sequence, span, |this| draw(this, index) + comma);
        }
        self.comments_before(&mut sequence, whole.end);
        let padding = if brackets.is_padded { arena.line() } else { arena.line_() };
        let Some(inside) = sequence.doc else {
            return self.word(brackets.open) + if brackets.is_padded { " " } else { "" } + brackets.close;
        };
        let is_spread =
            items.first().is_some_and(|first| self.text[whole.start as usize..first.start as usize].contains('\n'));
        let spread = if is_spread { self.breaks_groups() } else { arena.nil() };
        self.word(brackets.open) + spread + (padding.clone() + inside).nest(INDENT) + padding + brackets.close
    }
}
