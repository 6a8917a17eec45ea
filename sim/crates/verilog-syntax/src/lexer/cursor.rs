//! A place in the text that is being lexed.

use crate::preprocess::scan::{end_of_trivia, end_while};

pub(super) struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
}

impl<'a> Cursor<'a> {
    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    #[inline]
    pub fn take_while(&mut self, test: impl Fn(u8) -> bool) -> &'a str {
        let start = self.at;
        self.at = end_while(self.text, start, test);
        &self.text[start..self.at]
    }

    #[inline]
    pub fn skip_trivia(&mut self) {
        self.at = end_of_trivia(self.text, self.at);
    }

    /// The next operand of a directive.
    pub fn operand(&mut self, test: impl Fn(u8) -> bool) -> &'a str {
        self.skip_trivia();
        self.take_while(test)
    }
}
