//! Splits text into tokens. logos reads the code; the insides of literals are scanned here.
//!
//! `"a${f { x = 1; }}b"` becomes a head `"a${`, the tokens of the call, and a tail `}b"`. To
//! tell the two `}` apart, each open literal counts the braces opened since its `${`.

use logos::Logos;

use super::token::Token;
use crate::Span;

/// A token with its start and end, as lalrpop wants it.
pub type Lexeme = (u32, Token, u32);

/// The four kinds of literal that take `${}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Literal {
    String,
    Indented,
    Command,
    Path,
}

impl Literal {
    /// The kind of the literal that `text` starts with.
    pub fn starting(text: &str) -> Literal {
        match text.as_bytes().first() {
            Some(b'"') => Literal::String,
            Some(b'\'') => Literal::Indented,
            Some(b'`') => Literal::Command,
            _ => Literal::Path,
        }
    }

    pub fn quote(self) -> &'static str {
        match self {
            Literal::String => "\"",
            Literal::Indented => "''",
            Literal::Command => "`",
            Literal::Path => "",
        }
    }

    /// Finds the end of the piece that `text` starts with. Returns its length, with what ends
    /// it, and whether that is a `${`.
    fn scan(self, text: &str) -> Option<(usize, bool)> {
        let mut at = 0;
        loop {
            at += match (self, text.as_bytes().get(at..)?) {
                (_, [b'$', b'{', ..]) => return Some((at + 2, true)),
                (Literal::Path, _) => match text[at..].chars().next() {
                    Some(c) if c.is_alphanumeric() || "/._+-*?".contains(c) => c.len_utf8(),
                    _ => return Some((at, false)),
                },
                (Literal::String | Literal::Indented, [b'$', b'$', ..]) => 2,
                (Literal::String | Literal::Command, [b'\\', ..]) => 2,
                (Literal::String, [b'"', ..]) | (Literal::Command, [b'`', ..]) => {
                    return Some((at + 1, false));
                }
                (Literal::Indented, [b'\'', b'\'', b'\'' | b'$', ..]) => 3,
                (Literal::Indented, [b'\'', b'\'', b'\\', ..]) => 4,
                (Literal::Indented, [b'\'', b'\'', ..]) => return Some((at + 2, false)),
                _ => 1,
            };
        }
    }
}

/// The innermost literal whose `${` is still open after `tokens`.
pub fn open_literal(text: &str, tokens: &[Lexeme]) -> Option<Literal> {
    let mut open = Vec::new();
    for &(start, token, _) in tokens {
        match token {
            Token::TextHead => open.push(Literal::starting(&text[start as usize..])),
            Token::TextTail => drop(open.pop()),
            _ => {}
        }
    }
    open.pop()
}

struct OpenLiteral {
    kind: Literal,
    quote: Span,
    braces: u32,
}

pub struct Lexer<'s> {
    code: logos::Lexer<'s, Token>,
    open: Vec<OpenLiteral>,
    /// The comments passed so far.
    pub comments: Vec<Span>,
}

impl<'s> Lexer<'s> {
    /// Reads `text` from the offset `start` to its end.
    pub fn new(text: &'s str, start: u32) -> Self {
        let mut code = Token::lexer(text);
        code.bump(start as usize);
        Lexer { code, open: Vec::new(), comments: Vec::new() }
    }

    fn span(&self) -> Span {
        let range = self.code.span();
        Span::new(range.start as u32, range.end as u32)
    }

    fn lexeme(&self, token: Token) -> Lexeme {
        (self.span().start, token, self.span().end)
    }

    fn unclosed(&mut self, opener: Span) -> Lexeme {
        self.code.bump(self.code.remainder().len());
        (opener.start, Token::Unclosed, opener.end)
    }

    fn piece(&mut self, literal: OpenLiteral, interrupted: Token, finished: Token) -> Lexeme {
        let Some((length, continues)) = literal.kind.scan(self.code.remainder()) else {
            return self.unclosed(literal.quote);
        };
        self.code.bump(length);
        if continues {
            self.open.push(literal);
        }
        self.lexeme(if continues { interrupted } else { finished })
    }

    fn close_brace(&mut self) -> Lexeme {
        if let Some(literal) = self.open.pop_if(|literal| literal.braces == 0) {
            return self.piece(literal, Token::TextMiddle, Token::TextTail);
        }
        if let Some(literal) = self.open.last_mut() {
            literal.braces -= 1;
        }
        self.lexeme(Token::CloseBrace)
    }

    fn comment_length(&self) -> Option<usize> {
        let rest = self.code.remainder();
        if self.code.slice() == "#" {
            Some(rest.split('\n').next().unwrap_or_default().trim_end().len())
        } else {
            rest.find("*/").map(|end| end + 2)
        }
    }
}

impl Iterator for Lexer<'_> {
    type Item = Lexeme;

    fn next(&mut self) -> Option<Lexeme> {
        loop {
            return Some(match self.code.next()?.unwrap_or(Token::Unknown) {
                Token::Comment => match self.comment_length() {
                    Some(length) => {
                        self.code.bump(length);
                        self.comments.push(self.span());
                        continue;
                    }
                    None => self.unclosed(self.span()),
                },
                Token::Quote => {
                    let kind = Literal::starting(self.code.slice());
                    let literal = OpenLiteral { kind, quote: self.span(), braces: 0 };
                    self.piece(literal, Token::TextHead, Token::Text)
                }
                Token::CloseBrace => self.close_brace(),
                token => {
                    if let (Token::OpenBrace, Some(literal)) = (token, self.open.last_mut()) {
                        literal.braces += 1;
                    }
                    self.lexeme(token)
                }
            });
        }
    }
}
