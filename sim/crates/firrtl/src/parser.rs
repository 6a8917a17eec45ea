//! Recursive descent over the tokens. This file has the cursor that the others share.

mod circuit;
mod expr;
mod literal;
mod memory;
mod stmt;
mod types;

use fud3_source::Span;
use rustc_hash::FxHashMap;

use crate::ast::{Circuit, Name};
use crate::lexer::{Token, TokenKind, tokenize};
use crate::types::Ty;
use crate::{Result, fail, limits};

pub(crate) fn parse(file: u32, text: &str) -> Result<Circuit<'_>> {
    Parser { text, tokens: tokenize(file, text)?, at: 0, depth: 0, aliases: FxHashMap::default() }.circuit()
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    at: usize,
    depth: u32,
    aliases: FxHashMap<&'a str, Ty<'a>>,
}

impl<'a> Parser<'a> {
    fn token(&self) -> Token {
        self.ahead(0)
    }

    fn ahead(&self, distance: usize) -> Token {
        self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    fn slice(&self, span: Span) -> &'a str {
        &self.text[span.start as usize..span.end as usize]
    }

    /// What is between the first and the last character.
    fn inside(&self, span: Span) -> &'a str {
        &self.text[span.start as usize + 1..span.end as usize - 1]
    }

    /// The text of a token, which is empty at the end.
    fn peek_at(&self, distance: usize) -> &'a str {
        let token = self.ahead(distance);
        if token.kind == TokenKind::End { "" } else { self.slice(token.span) }
    }

    fn peek(&self) -> &'a str {
        self.peek_at(0)
    }

    fn advance(&mut self) -> Span {
        let span = self.token().span;
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        span
    }

    /// From `start` to the end of the last token that was taken.
    fn since(&self, start: Span) -> Span {
        Span { end: self.tokens[self.at.saturating_sub(1)].span.end.max(start.end), ..start }
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek() == text;
        self.at += usize::from(is_next);
        is_next
    }

    /// For what may also begin the next statement.
    fn eat_on_line(&mut self, text: &str) -> bool {
        !self.token().starts_line && self.eat(text)
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    /// What is missing at the end of a line is reported there.
    fn expected<T>(&self, wanted: &str) -> Result<T> {
        match self.token() {
            Token { kind: TokenKind::End, span, .. } => fail(span, format!("expected {wanted}, but the file ends")),
            Token { starts_line: true, .. } if self.at > 0 => {
                fail(self.tokens[self.at - 1].span, format!("expected {wanted} after this"))
            }
            _ => self.misplaced(wanted),
        }
    }

    fn misplaced<T>(&self, wanted: &str) -> Result<T> {
        fail(self.token().span, format!("expected {wanted}, but found `{:.40}`", self.peek()))
    }

    fn name(&mut self) -> Result<Name<'a>> {
        let text = match self.token() {
            Token { kind: TokenKind::Word, .. } => self.peek(),
            Token { kind: TokenKind::Escaped, span, .. } if self.peek() != "``" => self.inside(span),
            _ => return self.expected("a name"),
        };
        Ok(Name { text, span: self.advance() })
    }

    /// Before version 3, the name of a field could be a bare number.
    fn field_name(&mut self) -> Result<Name<'a>> {
        match self.token().kind {
            TokenKind::Number => Ok(Name { text: self.peek(), span: self.advance() }),
            _ => self.name(),
        }
    }

    fn count(&mut self) -> Result<u64> {
        let Ok(count) = self.peek().parse() else { return self.expected("a decimal number of at most 64 bits") };
        self.advance();
        Ok(count)
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.depth;
        self.deepen()?;
        let parsed = fud3_sim_ir::with_stack(|| parse(self));
        self.depth = outer;
        parsed
    }

    /// Counts a level until the enclosing [`nested`](Self::nested) ends.
    fn deepen(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            return fail(self.token().span, format!("this is nested more than {} deep", limits::NESTING));
        }
        Ok(())
    }

    /// Ends a line, and tells whether the next is indented further than `indent`.
    fn is_within(&self, indent: u32) -> Result<bool> {
        if self.token().starts_line { Ok(self.token().indent > indent) } else { self.misplaced("the end of the line") }
    }

    /// Skips the rest of the line, and the lines after it that are indented further than `indent`.
    fn skip_block(&mut self, indent: u32) {
        while !self.token().starts_line || self.token().indent > indent {
            self.advance();
        }
    }
}
