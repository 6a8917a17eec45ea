//! Tells what has been typed at a prompt, and whether more has to follow.

use crate::syntax::lexer::{Lexeme, Lexer};
use crate::syntax::recover::{attempt, unmatched_bracket};
use crate::syntax::split::{Chunk, starts_declaration};
use crate::syntax::token::Token;
use crate::syntax::tree::Tree;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Phrase {
    /// Nothing but space and comments.
    Empty,
    Expression,
    /// As they would stand in a file. One that is typed on one line may leave out its `;`, and
    /// `name = value` its `let`.
    Declarations(String),
    /// The start of a phrase. While a bracket or a literal `is_open`, not even a blank line ends it.
    Unfinished {
        is_open: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Progress {
    /// There is a mistake at this offset.
    Stopped(u32),
    RanOut,
    Whole,
}

fn progress(tokens: &[Lexeme]) -> Progress {
    match attempt(tokens, &mut Tree::default()).map_err(|stop| tokens.get(stop.at)) {
        Ok(_) => Progress::Whole,
        Err(None | Some((_, Token::Unclosed, _))) => Progress::RanOut,
        Err(Some(&(start, ..))) => Progress::Stopped(start),
    }
}

fn progress_as_declarations(text: &str) -> Progress {
    let mut chunk = Chunk::default();
    loop {
        chunk.read(text, chunk.end);
        match progress(&chunk.tokens) {
            _ if chunk.tokens.is_empty() => return Progress::Whole,
            Progress::Whole => {}
            short => return short,
        }
    }
}

/// Decides what `text` is. A phrase with a mistake is whole, unless `may_continue` and more
/// text could mend it.
pub fn classify(text: &str, may_continue: bool) -> Phrase {
    let tokens: Vec<Lexeme> = Lexer::new(text, 0).collect();
    let (as_declarations, as_expression) = match tokens[..] {
        [] if may_continue && text.trim_start().starts_with("##") => return Phrase::Unfinished { is_open: false },
        [] => return Phrase::Empty,
        [(start, Token::Name, _), (_, Token::Equals, _), ..] => {
            let (comments, code) = text.split_at(start as usize);
            return classify(&format!("{comments}let {code}"), may_continue);
        }
        // `let` at the end of its line starts a `let … in`.
        [(_, Token::Let, end), (start, ..), ..] => (!text[end as usize..start as usize].contains('\n'), true),
        _ => (starts_declaration(text), !starts_declaration(text)),
    };
    let declarations = as_declarations.then(|| progress_as_declarations(text));
    let expression = as_expression.then(|| progress(&Chunk::whole(text, Token::StartExpression).tokens));
    let first = tokens[0].0 as usize;
    let last = tokens[tokens.len() - 1].2 as usize;
    if declarations == Some(Progress::RanOut) && !(may_continue && text[first..last].contains('\n')) {
        let ended = format!("{};{}", &text[..last], &text[last..]);
        if progress_as_declarations(&ended) == Progress::Whole {
            return Phrase::Declarations(ended);
        }
    }
    if may_continue && declarations.max(expression) == Some(Progress::RanOut) {
        let is_open = tokens[tokens.len() - 1].1 == Token::Unclosed || unmatched_bracket(&tokens).is_some();
        Phrase::Unfinished { is_open }
    } else if declarations >= expression {
        Phrase::Declarations(text.to_owned())
    } else {
        Phrase::Expression
    }
}
