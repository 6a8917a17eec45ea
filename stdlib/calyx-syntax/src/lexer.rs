//! Text to tokens, within the limits that keep later recursion off the end of the stack.

use logos::{FilterResult, Logos};

use crate::Mistake;
use crate::text::Text;

const MAX_BRACKETS: usize = 1000;
const MAX_OPERATORS: usize = 100_000;

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"[ \t\r\n\f]+")]
#[logos(skip(r"//[^\n]*", allow_greedy = true))]
#[rustfmt::skip]
pub(crate) enum Token {
    #[token("/*", comment)] Comment,
    #[regex("[_a-zA-Z]", word)] Name,
    #[regex("[0-9]+")] Number,
    #[regex(r"-[0-9]+|-?[0-9]+\.[0-9]+")] Real,
    #[regex("[0-9]+'[0-9a-zA-Z_]*")] Literal,
    #[regex(r#""[^"]*""#)] String,
    /// The text of `metadata` or `sourceinfo`.
    #[token("#{", table)] Table,
    /// The Verilog of an inline primitive, with its braces.
    Body,

    Cells, Comb, Component, Control, Else, Extern, Fsm, Group, If, Import, Invoke,
    Par, Primitive, Ref, Repeat, Seq, Static, While, Wires, With,

    #[token("(")] OpenParenthesis, #[token(")")] CloseParenthesis,
    #[token("[")] OpenBracket, #[token("]")] CloseBracket,
    #[token("{")] OpenBrace, #[token("}")] CloseBrace,
    #[token("<")] Less, #[token(">")] Greater, #[token("<=")] AtMost, #[token(">=")] AtLeast,
    #[token("==")] Equal, #[token("!=")] Unequal,
    #[token("!")] Not, #[token("&")] And, #[token("|")] Or,
    #[token("=")] Assign, #[token("?")] Question, #[token("->")] Arrow, #[token("=>")] FatArrow,
    #[token(".")] Dot, #[token(",")] Comma, #[token(":")] Colon, #[token(";")] Semicolon,
    #[token("@")] At, #[token("%")] Percent,
}

/// A name may hold `-`, but not that of an arrow after it.
fn word(lexer: &mut logos::Lexer<'_, Token>) -> Token {
    let rest = lexer.remainder();
    let length = rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_-'".contains(byte)).count();
    let ends_in_arrow = rest[..length].ends_with('-') && rest[length..].starts_with('>');
    lexer.bump(length - usize::from(ends_in_arrow));
    match lexer.slice() {
        "cells" => Token::Cells,
        "comb" => Token::Comb,
        "component" => Token::Component,
        "control" => Token::Control,
        "else" => Token::Else,
        "extern" => Token::Extern,
        "fsm" => Token::Fsm,
        "group" => Token::Group,
        "if" => Token::If,
        "import" => Token::Import,
        "invoke" => Token::Invoke,
        "par" => Token::Par,
        "primitive" => Token::Primitive,
        "ref" => Token::Ref,
        "repeat" => Token::Repeat,
        "seq" => Token::Seq,
        "static" => Token::Static,
        "while" => Token::While,
        "wires" => Token::Wires,
        "with" => Token::With,
        _ => Token::Name,
    }
}

/// Takes the text up to and with `end`, or else all of it. Returns whether there was an `end`.
fn through(lexer: &mut logos::Lexer<'_, Token>, end: &str) -> bool {
    let found = lexer.remainder().find(end);
    lexer.bump(found.map_or(lexer.remainder().len(), |at| at + end.len()));
    found.is_some()
}

fn comment(lexer: &mut logos::Lexer<'_, Token>) -> FilterResult<(), ()> {
    if through(lexer, "*/") { FilterResult::Skip } else { FilterResult::Error(()) }
}

fn table(lexer: &mut logos::Lexer<'_, Token>) -> bool {
    through(lexer, "}#")
}

pub(crate) struct Lexer<'a> {
    tokens: logos::Lexer<'a, Token>,
    base: usize,
    brackets: usize,
    /// The operators since the last `;` or `,`.
    operators: usize,
    /// The keyword of the definition that is being read.
    definition: Option<Token>,
}

impl<'a> Lexer<'a> {
    pub fn new(text: Text<'a>) -> Self {
        Lexer { tokens: Token::lexer(text.text), base: text.base, brackets: 0, operators: 0, definition: None }
    }

    /// Follows the nesting, and tells an inline primitive's body from a brace.
    fn track(&mut self, token: Token) -> Result<Token, String> {
        let is_outermost = self.brackets == 0;
        match token {
            Token::Component | Token::Extern | Token::Primitive if is_outermost => {
                self.definition.get_or_insert(token);
            }
            Token::OpenBrace if is_outermost && self.opens_verilog() => return self.body(),
            Token::OpenBrace | Token::OpenBracket | Token::OpenParenthesis => self.brackets += 1,
            Token::CloseBrace | Token::CloseBracket | Token::CloseParenthesis => {
                self.brackets = self.brackets.saturating_sub(1);
            }
            Token::Not | Token::And | Token::Or => self.operators += 1,
            Token::Semicolon | Token::Comma => self.operators = 0,
            _ => {}
        }
        if self.brackets > MAX_BRACKETS {
            return Err(format!("brackets are nested more than {MAX_BRACKETS} deep"));
        }
        if self.operators > MAX_OPERATORS {
            return Err(format!("a guard has more than {MAX_OPERATORS} operators"));
        }
        Ok(token)
    }

    /// At a `{` outside all brackets: a definition's body starts, unless this is a set in `<"pos"={1}>`.
    fn opens_verilog(&mut self) -> bool {
        let before = &self.tokens.source()[..self.tokens.span().start];
        !before.trim_end().ends_with('=') && self.definition.take() == Some(Token::Primitive)
    }

    fn body(&mut self) -> Result<Token, String> {
        let mut open = 1;
        let end = self.tokens.remainder().bytes().position(|byte| {
            open += i64::from(byte == b'{') - i64::from(byte == b'}');
            open == 0
        });
        self.tokens.bump(end.ok_or("this primitive's Verilog has no closing `}`")? + 1);
        Ok(Token::Body)
    }

    fn stray(&self) -> String {
        match self.tokens.slice().as_bytes() {
            [b'/', b'*', ..] => "this comment has no closing `*/`".to_owned(),
            [b'#', b'{', ..] => "this table has no closing `}#`".to_owned(),
            [b'"', ..] => "this string has no closing `\"`".to_owned(),
            _ => {
                let character = self.tokens.source()[self.tokens.span().start..].chars().next().unwrap_or_default();
                format!("`{}` is not part of Calyx", character.escape_debug())
            }
        }
    }
}

impl Iterator for Lexer<'_> {
    type Item = Result<(usize, Token, usize), Mistake>;

    fn next(&mut self) -> Option<Self::Item> {
        let token = match self.tokens.next()? {
            Ok(token) => self.track(token),
            Err(()) => Err(self.stray()),
        };
        let start = self.base + self.tokens.span().start;
        let end = self.base + self.tokens.span().end;
        Some(token.map(|token| (start, token, end)).map_err(|message| Mistake::new(start, message)))
    }
}
