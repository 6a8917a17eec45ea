//! From text to declarations.
//!
//! A file is [`split`] into declarations. Each is parsed into a [`tree`] as written, which is
//! then [`lower`]ed into a [`Decl`].

mod explain;
pub(crate) mod lexer;
mod lower;
pub(crate) mod recover;
mod reparse;
mod spans;
pub(crate) mod split;
pub(crate) mod token;
pub(crate) mod tree;

lalrpop_util::lalrpop_mod!(grammar, "/syntax/grammar.rs");

use std::sync::Arc;

pub(crate) use lower::operator::precedence;
pub use reparse::reparse;
pub use spans::Spans;
pub use token::is_name;

use crate::ast::{Decl, DeclKind};
use crate::{Diagnostic, Name, Span, limits};
use lower::Lowering;
use split::Chunk;
use token::Token;
use tree::Tree;

/// The declarations of a file, as far as they could be read, and its syntax errors.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Parsed {
    pub items: Vec<Item>,
    pub diagnostics: Vec<Diagnostic<Span>>,
}

/// A declaration, with what is kept apart from its meaning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    pub decl: Arc<Decl>,
    pub spans: Spans,
    /// The `##` lines before it, without the marks.
    pub doc: Option<Name>,
}

/// Parses a file. A byte-order mark and CRLF line ends are allowed.
pub fn parse(text: &str) -> Parsed {
    if let Some(refusal) = refuse_size(text) {
        return Parsed { items: Vec::new(), diagnostics: vec![refusal] };
    }
    // `c.x` reads differently after `import … as c`, and that import may come last.
    let mut modules = Vec::new();
    let (parsed, is_late) = parse_from(text, 0, &mut modules, |_| false);
    if is_late { parse_from(text, 0, &mut modules, |_| false).0 } else { parsed }
}

/// Parses declarations from `start` until the next would be read from an offset that `is_far_enough`.
/// Also says whether a name was added to `modules` after it could have been used.
fn parse_from(
    text: &str,
    start: u32,
    modules: &mut Vec<Name>,
    mut is_far_enough: impl FnMut(u32) -> bool,
) -> (Parsed, bool) {
    let mut parsed = Parsed::default();
    let mut chunk = Chunk { end: start, ..Chunk::default() };
    let mut tree = Tree::default();
    let mut names = lower::Names::with_capacity_and_hasher((text.len() / 16).min(1024), Default::default());
    let mut has_code = false;
    let mut is_late = false;
    loop {
        let start = chunk.end;
        chunk.read(text, start);
        if chunk.tokens.is_empty() {
            break;
        }
        if parsed.diagnostics.len() >= limits::SYNTAX_ERRORS {
            let error = Diagnostic::error("too many mistakes");
            let here = Span::new(chunk.tokens[0].0, chunk.tokens[0].2);
            parsed.diagnostics.push(error.label(here, "the file is not read past this point"));
            break;
        }
        if is_far_enough(start) {
            break;
        }
        let root = recover::attempt(&chunk.tokens, &mut tree).ok().or_else(|| {
            if let Some(next) = split::next_by_layout(text, Span::new(chunk.span().start, chunk.end)) {
                chunk.read(&text[..next as usize], start);
            }
            recover::parse_mending(text, chunk.tokens.clone(), &mut tree, &mut parsed.diagnostics)
        });
        let lowering = Lowering::new(text, &tree, modules, &mut names, &mut parsed.diagnostics);
        let Some((decl, spans)) = lowering.declaration(root.as_ref(), &chunk) else {
            continue;
        };
        match &decl.kind {
            DeclKind::Import { alias: Some(alias), .. } if !modules.contains(&alias.text) => {
                modules.push(alias.text.clone());
                is_late |= has_code;
            }
            DeclKind::Import { .. } => {}
            _ => has_code = true,
        }
        parsed.items.push(Item { decl: Arc::new(decl), spans, doc: doc(text, &chunk) });
    }
    (parsed, is_late)
}

/// Parses an expression into exactly one item: a `let` whose name is empty.
///
/// `modules` are the names that `import … as` has bound.
pub fn parse_expression(text: &str, modules: &[Name]) -> Parsed {
    parse_phrase(text, Token::StartExpression, modules)
}

/// Parses a type, as the annotation of a `let` whose name is empty.
pub(crate) fn parse_type(text: &str) -> Parsed {
    parse_phrase(text, Token::StartType, &[])
}

fn parse_phrase(text: &str, marker: Token, modules: &[Name]) -> Parsed {
    let mut diagnostics = Vec::from_iter(refuse_size(text));
    let text = if diagnostics.is_empty() { text } else { "0" };
    let chunk = Chunk::whole(text, marker);
    let mut tree = Tree::default();
    let root = recover::parse_mending(text, chunk.tokens.clone(), &mut tree, &mut diagnostics);
    let mut names = lower::Names::default();
    let lowered = Lowering::new(text, &tree, modules, &mut names, &mut diagnostics).declaration(root.as_ref(), &chunk);
    let item = lowered.map(|(decl, spans)| Item { decl: Arc::new(decl), spans, doc: None });
    Parsed { items: Vec::from_iter(item), diagnostics }
}

fn refuse_size(text: &str) -> Option<Diagnostic<Span>> {
    (text.len() > limits::FILE_SIZE).then(|| {
        let message = format!("a description may be at most {} MiB", limits::FILE_SIZE >> 20);
        Diagnostic::error(message).label(Span::default(), "this one is larger")
    })
}

/// The last run of `##` lines before the declaration.
fn doc(text: &str, chunk: &Chunk) -> Option<Name> {
    let mut lines = Vec::new();
    let mut previous_end = 0;
    for comment in chunk.comments.iter().take_while(|comment| comment.start < chunk.span().start) {
        let Some(line) = text[comment.range()].strip_prefix("##") else {
            continue;
        };
        if line.starts_with('#') {
            continue;
        }
        if !lines.is_empty() && text[previous_end..comment.start as usize].matches('\n').count() > 1 {
            lines.clear();
        }
        lines.push(line.strip_prefix(' ').unwrap_or(line));
        previous_end = comment.end as usize;
    }
    (!lines.is_empty()).then(|| lines.join("\n").into())
}
