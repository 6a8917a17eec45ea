//! Cuts a file into declarations, so that a mistake in one cannot spread to the next.

use super::lexer::{Lexeme, Lexer};
use super::token::Token;
use crate::Span;

/// The tokens of one declaration, and the comments before and inside it.
#[derive(Default)]
pub struct Chunk {
    pub tokens: Vec<Lexeme>,
    pub comments: Vec<Span>,
    /// Where the next declaration may start.
    pub end: u32,
}

impl Chunk {
    /// Takes the first declaration at or after `start`. There are no tokens if none is left.
    pub fn read(&mut self, text: &str, start: u32) {
        self.tokens.clear();
        self.end = text.len() as u32;
        let mut lexer = Lexer::new(text, start);
        let mut boundary = Boundary::default();
        for (start, mut token, end) in lexer.by_ref() {
            if self.tokens.is_empty() {
                token = Token::declaration(&text[start as usize..end as usize]).unwrap_or(token);
            }
            self.tokens.push((start, token, end));
            if boundary.is_reached(&self.tokens) {
                self.end = end_of(text, Span::new(start, end));
                break;
            }
        }
        self.comments = lexer.comments;
    }

    /// Takes all of `text`, as the kind of phrase that `marker` selects.
    pub fn whole(text: &str, marker: Token) -> Chunk {
        let mut lexer = Lexer::new(text, 0);
        let tokens = std::iter::once((0, marker, 0)).chain(lexer.by_ref()).collect();
        Chunk { tokens, comments: lexer.comments, end: text.len() as u32 }
    }

    pub fn span(&self) -> Span {
        match (self.tokens.first(), self.tokens.last()) {
            (Some(first), Some(last)) => Span::new(first.0, last.2.max(first.0)),
            _ => Span::new(self.end, self.end),
        }
    }
}

/// Where a declaration ends whose tokens end with `span`. A `;` right after a body is allowed.
pub fn end_of(text: &str, span: Span) -> u32 {
    span.end + u32::from(text.as_bytes()[span.end as usize - 1..].starts_with(b"};"))
}

/// Tells which `;` or `}` ends a declaration. For one without mistakes, this is exact.
#[derive(Default)]
struct Boundary {
    brackets: u32,
    lets: u32,
    /// Each `assert` outside any bracket or `let` has a `;` of its own.
    asserts: u32,
}

impl Boundary {
    fn is_reached(&mut self, tokens: &[Lexeme]) -> bool {
        let token = tokens[tokens.len() - 1].1;
        self.brackets = (self.brackets + u32::from(token.opens())).saturating_sub(token.closes().into());
        match token {
            _ if self.brackets > 0 => {}
            Token::CloseBrace => return ends_with_body(tokens),
            Token::Let if tokens.len() > 2 => self.lets += 1,
            Token::In => self.lets = self.lets.saturating_sub(1),
            _ if self.lets > 0 => {}
            Token::Assert => self.asserts += 1,
            Token::Semicolon if self.asserts > 0 => self.asserts -= 1,
            Token::Semicolon => return true,
            _ => {}
        }
        false
    }
}

fn ends_with_body(tokens: &[Lexeme]) -> bool {
    match tokens {
        [_, _, (_, Token::Equals, _), ..] => false,
        [(_, keyword, _), ..] => !matches!(keyword, Token::Let | Token::Target | Token::Test | Token::Option),
        [] => false,
    }
}

/// Where the line is that looks like the start of the next declaration, if `within` holds one.
///
/// A declaration that lacks a closing quote or bracket swallows those after it, so after a
/// mistake the layout is a better guide than the tokens.
pub fn next_by_layout(text: &str, within: Span) -> Option<u32> {
    let start = within.start as usize;
    let own_line = &text[text[..start].rfind('\n').map_or(0, |newline| newline + 1)..start];
    let indentation = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let mut offset = start;
    let mut docs = None;
    for line in text[start..].split_inclusive('\n') {
        let is_later = offset > start;
        if is_later && indentation(line) <= indentation(own_line) && starts_declaration(line) {
            return Some(docs.unwrap_or(offset) as u32);
        }
        docs = (is_later && line.trim_start().starts_with("##")).then(|| docs.unwrap_or(offset));
        offset += line.len();
        if offset >= within.end as usize {
            break;
        }
    }
    None
}

/// Whether `text` starts with a declaration's keyword and then a name or a path.
pub fn starts_declaration(text: &str) -> bool {
    let mut tokens = Lexer::new(text, 0);
    let keyword = tokens.next().and_then(|(start, _, end)| Token::declaration(&text[Span::new(start, end).range()]));
    let mut next = || tokens.next().map(|lexeme| lexeme.1);
    match (keyword, next()) {
        (Some(Token::Import), Some(Token::Text)) => true,
        // These words are common names of functions, and `test x` is a call.
        (Some(Token::Test), Some(Token::Name)) => next() == Some(Token::Equals),
        (Some(Token::Package | Token::Environment), Some(Token::Name)) => next() == Some(Token::OpenBrace),
        (keyword, second) => keyword.is_some() && second == Some(Token::Name),
    }
}
