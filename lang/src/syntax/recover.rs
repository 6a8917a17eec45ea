//! Runs the parser, and after each mistake mends the tokens and runs it again.
//!
//! Mending knows about brackets, which the parser's own recovery does not: skipping to the next
//! `;` could stop inside a nested record, and report its `}` as a second mistake.

use std::ops::Range;

use lalrpop_util::ParseError;

use super::explain;
use super::grammar::RootParser;
use super::lexer::Lexeme;
use super::token::Token;
use super::tree::{Root, Tree};
use crate::{Diagnostic, Span};

/// Each costs one more pass over the declaration.
const MAX_MISTAKES: usize = 20;

/// Where the parser stopped, and what it could have taken there.
pub struct Stop {
    /// The index of the token, or the number of tokens if they ran out.
    pub at: usize,
    expected: Vec<String>,
}

impl Stop {
    /// `terminal` is spelled as in the grammar.
    pub fn expects(&self, terminal: &str) -> bool {
        self.expected.iter().any(|name| name.trim_matches('"') == terminal)
    }
}

pub fn attempt(tokens: &[Lexeme], tree: &mut Tree) -> Result<Root, Stop> {
    tree.clear();
    let mut taken = 0;
    let stream = tokens.iter().copied().inspect(|_| taken += 1);
    match RootParser::new().parse(tree, stream) {
        Ok(root) => Ok(root),
        Err(ParseError::UnrecognizedEof { expected, .. }) => Err(Stop { at: taken, expected }),
        Err(ParseError::UnrecognizedToken { expected, .. }) => Err(Stop { at: taken - 1, expected }),
        Err(_) => Err(Stop { at: taken.saturating_sub(1), expected: Vec::new() }),
    }
}

/// Reports every mistake that it can, and returns the declaration if enough of it is left to check.
pub fn parse_mending(
    text: &str,
    mut tokens: Vec<Lexeme>,
    tree: &mut Tree,
    diagnostics: &mut Vec<Diagnostic<Span>>,
) -> Option<Root> {
    let mut is_whole = true;
    let mut mended_to = 0;
    for _ in 0..MAX_MISTAKES {
        let stop = match attempt(&tokens, tree) {
            Ok(root) => return is_whole.then_some(root),
            Err(stop) if stop.at < mended_to => break,
            Err(stop) => stop,
        };
        let slip = Slip::find(text, &tokens, &stop);
        diagnostics.push(explain::syntax_error(text, &tokens, &stop, slip));
        let (range, replacement) = match slip {
            Some(Slip::MissingSemicolon(at)) => (at..at, Some(Token::Semicolon)),
            Some(Slip::Swapped(wanted)) => (stop.at..stop.at + 1, Some(wanted)),
            None if unmatched_bracket(&tokens).is_none() => skip(&tokens, stop.at)?,
            None => break,
        };
        is_whole &= replacement.is_some();
        // A token that was wrong is wrong again only if the mending made it so.
        mended_to = range.start + if replacement == Some(Token::Skipped) { 2 } else { 1 };
        let start = tokens[range.start - 1].2;
        let end = tokens[range.clone()].last().map_or(start, |last| last.2.max(start));
        tokens.splice(range, replacement.map(|token| (start, token, end)));
    }
    None
}

/// A common mistake, whose correction is plain.
#[derive(Clone, Copy)]
pub enum Slip {
    /// Before the token with this index.
    MissingSemicolon(usize),
    /// The token that stopped the parser should be this one.
    Swapped(Token),
}

impl Slip {
    fn find(text: &str, tokens: &[Lexeme], stop: &Stop) -> Option<Slip> {
        if !stop.expects(";") || stop.at == 0 {
            return None;
        }
        let token = |at: usize| tokens.get(at).map(|lexeme| lexeme.1);
        match token(stop.at) {
            Some(Token::Comma) => Some(Slip::Swapped(Token::Semicolon)),
            None | Some(Token::CloseBrace | Token::In | Token::Inherit) => Some(Slip::MissingSemicolon(stop.at)),
            // In `a = 1 b.c = 2`, `b.c` has been read as an argument.
            Some(Token::Equals) if token(stop.at - 1) == Some(Token::Name) => {
                let mut at = stop.at - 1;
                while at > 2 && token(at - 1) == Some(Token::Dot) {
                    at -= 2;
                }
                let is_inside = enclosing(tokens, at).is_some();
                let next_declaration = token(at - 1) == Some(Token::Name)
                    && Token::declaration(&text[tokens[at - 1].0 as usize..tokens[at - 1].2 as usize]).is_some();
                (token(at - 1)?.can_end_expression() && is_inside && !next_declaration)
                    .then_some(Slip::MissingSemicolon(at))
            }
            _ => None,
        }
    }
}

/// The index of the first bracket that has no partner.
pub fn unmatched_bracket(tokens: &[Lexeme]) -> Option<usize> {
    let mut open = Vec::new();
    for (at, &(_, token, _)) in tokens.iter().enumerate() {
        if token.closes() {
            let Some(opener) = open.pop() else {
                return Some(at);
            };
            let (_, opening, _): Lexeme = tokens[opener];
            if !pairs(opening, token) {
                return Some(opener);
            }
        }
        if token.opens() {
            open.push(at);
        }
    }
    open.pop()
}

fn pairs(opening: Token, closing: Token) -> bool {
    use Token::*;
    matches!(
        (opening, closing),
        (OpenParen, CloseParen)
            | (OpenBracket, CloseBracket)
            | (OpenBrace, CloseBrace)
            | (TextHead | TextMiddle, TextMiddle | TextTail)
    )
}

/// The first of `indices` that is outside any group passed on the way, and either ends the group
/// around them or is `wanted`. `let … in` is a group too.
fn scan(tokens: &[Lexeme], mut indices: impl Iterator<Item = usize>, forward: bool, wanted: &[Token]) -> Option<usize> {
    let mut depth = 0_u32;
    indices.find(|&at| {
        let token = tokens[at].1;
        let opens = token.opens() || (token == Token::Let && at > 0);
        let closes = token.closes() || token == Token::In;
        let (enters, leaves) = if forward { (opens, closes) } else { (closes, opens) };
        if depth == 0 && (leaves || wanted.contains(&token)) {
            return true;
        }
        depth = depth + u32::from(enters) - u32::from(leaves);
        false
    })
}

/// The bracket or `let` that is open at the token with index `at`.
pub fn enclosing(tokens: &[Lexeme], at: usize) -> Option<usize> {
    scan(tokens, (0..at).rev(), false, &[])
}

/// The tokens to leave out around a mistake, and what to put there. That is the value of a
/// binding, an element of a list or the inside of brackets, or failing those a whole binding.
fn skip(tokens: &[Lexeme], at: usize) -> Option<(Range<usize>, Option<Token>)> {
    let opener = enclosing(tokens, at).map(|opener| tokens[opener].1);
    let has_bindings = matches!(opener, None | Some(Token::OpenBrace | Token::Let));
    let separators: &[Token] = match opener {
        Some(Token::OpenBracket) => &[Token::Comma],
        _ if has_bindings => &[Token::Semicolon],
        _ => &[],
    };
    let start = scan(tokens, (0..at).rev(), false, separators).map_or(1, |before| before + 1);
    let end = scan(tokens, at..tokens.len(), true, separators)?;
    if !has_bindings {
        return Some((start..end, Some(Token::Skipped)));
    }
    let is_terminated = tokens[end].1 == Token::Semicolon;
    match scan(tokens, start..at, true, &[Token::Equals]) {
        Some(equals) => Some((equals + 1..end, Some(Token::Skipped))),
        None => opener.map(|_| (start..end + usize::from(is_terminated), None)),
    }
}
