//! Lays out strings, paths and commands, of which only the indentation may change.

use pretty::DocAllocator;

use super::layout::{Doc, INDENT, Layout};
use crate::Span;
use crate::syntax::lexer::Literal;
use crate::syntax::tree::NodeId;

impl<'a> Layout<'a> {
    pub fn literal(&mut self, span: Span, pieces: &[(Span, NodeId)], last_piece: Span) -> Doc<'a> {
        // Comments before the literal that are still to be placed cannot wait for those inside it.
        let comments = self.leading(span.start);
        self.skip_comments_before(span.end);
        comments + self.reindented(span, pieces, last_piece).unwrap_or_else(|| self.copy(span))
    }

    /// A literal that starts on its second line, and whose common indentation means nothing.
    fn reindented(&self, span: Span, pieces: &[(Span, NodeId)], last_piece: Span) -> Option<Doc<'a>> {
        let text = self.spelling(span);
        let kind = Some(Literal::starting(text)).filter(|kind| matches!(kind, Literal::Indented | Literal::Command))?;
        let quote = kind.quote();
        let (body, last) = text[quote.len()..text.len() - quote.len()].strip_prefix('\n')?.rsplit_once('\n')?;
        // A line break inside `${}` is code, or part of another literal.
        let breaks_inside = |(index, &(piece, _)): (usize, &(Span, NodeId))| {
            let next = pieces.get(index + 1).map_or(last_piece, |next| next.0);
            self.spelling(Span::new(piece.end, next.start)).contains('\n')
        };
        let spaces = |line: &str| line.len() - line.trim_start_matches(' ').len();
        if spaces(last) < last.len() || pieces.iter().enumerate().any(breaks_inside) {
            return None;
        }
        let common = body.split('\n').filter(|line| spaces(line) < line.len()).map(spaces).min()?;
        let lines = body.split('\n').map(|line| match line.get(common..).unwrap_or_default() {
            "" => self.weightless("\n"),
            line => self.arena.hardline() + self.word(line),
        });
        Some(self.word(quote) + self.arena.concat(lines).nest(INDENT) + self.arena.hardline() + quote)
    }
}
