//! The formatter. It changes layout and nothing else, and checks that it has not.

mod declaration;
mod expr;
mod layout;
mod literal;

use std::rc::Rc;

use pretty::{Arena, DocAllocator};

use crate::syntax::lexer::Lexer;
use crate::syntax::recover;
use crate::syntax::split::Chunk;
use crate::syntax::tree::Tree;
use crate::{Diagnostic, Span, parse};
use layout::{Layout, Sequence};

const WIDTH: usize = 100;

/// Lays a file out in the standard way. It keeps comments, single blank lines, a byte-order mark
/// and CRLF line ends. A file with syntax errors is refused.
pub fn format(text: &str) -> Result<String, Vec<Diagnostic<Span>>> {
    let before = parse(text);
    if !before.diagnostics.is_empty() {
        return Err(before.diagnostics);
    }
    let body = text.trim_start_matches('\u{feff}');
    let mut formatted = lay_out(&body.replace("\r\n", "\n")).unwrap_or_default();
    if text.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n")) {
        formatted = formatted.replace('\n', "\r\n");
    }
    if body.len() < text.len() {
        formatted.insert(0, '\u{feff}');
    }
    let after = parse(&formatted);
    let is_faithful = after.diagnostics.is_empty()
        && before.items.iter().map(|item| &item.decl).eq(after.items.iter().map(|item| &item.decl))
        && comment_words(text).eq(comment_words(&formatted));
    if is_faithful {
        return Ok(formatted);
    }
    let error = Diagnostic::error("this file cannot be formatted without changing it");
    Err(vec![error.label(Span::default(), "it is left as it is")])
}

fn comments(text: &str) -> Vec<Span> {
    let mut lexer = Lexer::new(text, 0);
    lexer.by_ref().for_each(drop);
    lexer.comments
}

fn comment_words(text: &str) -> impl Iterator<Item = &str> {
    comments(text).into_iter().flat_map(|comment| text[comment.range()].split_whitespace())
}

fn lay_out(text: &str) -> Option<String> {
    let arena = Arena::new();
    let mut chunk = Chunk::default();
    let comments = comments(text);
    let mut layout = Layout { arena: &arena, text, tree: Rc::default(), comments: &comments };
    let mut declarations = Sequence::new(arena.hardline());
    chunk.read(text, 0);
    while !chunk.tokens.is_empty() {
        let mut tree = Tree::default();
        let root = recover::attempt(&chunk.tokens, &mut tree).ok()?;
        layout.tree = Rc::new(tree);
        let span = Span::new(chunk.span().start, chunk.end);
        layout.item(&mut declarations, span, |layout| layout.declaration(&root));
        chunk.read(text, span.end);
    }
    layout.comments_before(&mut declarations, u32::MAX);
    let mut formatted = String::new();
    declarations.finish().render_fmt(WIDTH, &mut formatted).ok()?;
    if !formatted.is_empty() {
        formatted.push('\n');
    }
    Some(formatted)
}
