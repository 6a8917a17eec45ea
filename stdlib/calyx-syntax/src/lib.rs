//! The syntax of Calyx: text to a [`tree`]. It knows nothing of files, or of what a name refers to.

mod lexer;
#[cfg(test)]
mod tests;
mod text;
pub mod tree;

lalrpop_util::lalrpop_mod!(grammar);

use std::ops::Range;

use lalrpop_util::ParseError;

use lexer::{Lexer, Token};
use text::Text;

/// What is wrong with a text, and the offset at which it starts.
#[derive(Debug)]
pub struct Mistake {
    pub at: usize,
    pub message: String,
}

impl Mistake {
    fn new(at: usize, message: impl Into<String>) -> Mistake {
        Mistake { at, message: message.into() }
    }
}

/// Parses a file. Its offsets count from `base`, so that one number can place a thing among several files.
pub fn parse(text: &str, base: usize) -> Result<Vec<tree::Item>, Mistake> {
    let text = Text { text, base };
    grammar::FileParser::new().parse(text, Lexer::new(text)).map_err(|error| match error {
        ParseError::User { error } => error,
        ParseError::UnrecognizedEof { location, expected } => {
            Mistake::new(location.max(base), format!("expected {}, but the file ends", choices(&expected)))
        }
        ParseError::UnrecognizedToken { token: (start, _, end), expected } => {
            let found: String = text.get(start, end).chars().take_while(|&c| c != '\n').take(40).collect();
            Mistake::new(start, format!("expected {}, found `{found}`", choices(&expected)))
        }
        ParseError::InvalidToken { location } | ParseError::ExtraToken { token: (location, ..) } => {
            Mistake::new(location, "this does not belong here")
        }
    })
}

/// Lists the tokens that the parser expected. Where a name may stand, so may every keyword.
fn choices(expected: &[String]) -> String {
    let tokens: Vec<&str> = expected.iter().map(|token| token.trim_matches('"')).collect();
    let takes_name = tokens.contains(&"a name") && !tokens.contains(&"import") || tokens.contains(&"seq");
    let mut shown = Vec::new();
    for token in tokens {
        let is_keyword = token.bytes().all(|byte| byte.is_ascii_lowercase());
        if token.starts_with("a ") {
            shown.push(token.to_owned());
        } else if !(is_keyword && takes_name) {
            shown.push(format!("`{token}`"));
        }
    }
    match shown.pop() {
        None => "the end of the file".to_owned(),
        Some(last) if shown.is_empty() => last,
        Some(last) => format!("{} or {last}", shown.join(", ")),
    }
}

/// A file that a program names.
pub struct Mention {
    /// The name's bytes, without its quotes.
    pub range: Range<usize>,
    /// Whether the file is Calyx, and not the Verilog of an `extern`.
    pub is_import: bool,
}

/// The files that a text names. The text need not parse, since it may be meant for a newer compiler.
pub fn mentions(text: &str) -> Vec<Mention> {
    let mut found = Vec::new();
    let mut previous = None;
    for (start, token, end) in Lexer::new(Text { text, base: 0 }).flatten() {
        if token == Token::String && matches!(previous, Some(Token::Import | Token::Extern)) {
            found.push(Mention { range: start + 1..end - 1, is_import: previous == Some(Token::Import) });
        }
        previous = Some(token);
    }
    found
}
