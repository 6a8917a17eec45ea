//! A text that the preprocessor is reading.

use std::sync::Arc;

use fud3_source::Span;

use super::scan::{continues_name, end_of_atom, end_of_trivia, end_while, starts_name};
use crate::{Result, fail};

/// A file or an expansion.
#[derive(Default)]
pub(super) struct Input {
    pub file: u32,
    pub text: Arc<str>,
    pub at: usize,
}

impl Input {
    pub fn span(&self, start: usize) -> Span {
        Span { file: self.file, start: start as u32, end: self.at as u32 }
    }

    pub fn rest(&self) -> &[u8] {
        &self.text.as_bytes()[self.at..]
    }

    pub fn skip_trivia(&mut self) {
        self.at = end_of_trivia(&self.text, self.at);
    }

    pub fn word(&mut self) -> &str {
        let start = self.at;
        self.at = end_while(&self.text, start, continues_name);
        &self.text[start..self.at]
    }

    /// A name, with whatever ``` `` ``` pastes onto it.
    pub fn pasted_name(&mut self) -> String {
        let mut name = self.word().to_owned();
        while self.rest().starts_with(b"``") {
            self.at += 2;
            name += self.word();
        }
        name
    }

    /// The name that a directive is about.
    pub fn operand(&mut self, directive: Span) -> Result<String> {
        self.skip_trivia();
        if self.rest().starts_with(b"\\") {
            let start = self.at;
            self.at = end_of_atom(&self.text, start);
            let name = self.text[start + 1..self.at].to_owned();
            // The space ends the name, and does not part it from its arguments.
            self.at += usize::from(self.rest().starts_with(b" ("));
            return Ok(name);
        }
        let name = self.pasted_name();
        if !name.bytes().next().is_some_and(starts_name) {
            return fail(directive, "expected the name of a macro after this directive");
        }
        Ok(name)
    }
}
