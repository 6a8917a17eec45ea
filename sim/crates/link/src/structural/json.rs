//! Places in JSON text.

use fud3_source::{Diagnostic, Span};
use serde::Deserialize;

/// JSON that is a file or a part of one.
#[derive(Clone, Copy)]
pub struct Json<'a> {
    pub text: &'a str,
    pub span: Span,
}

impl<'a> Json<'a> {
    /// A mistake is reported at its place, after the words `context`.
    pub fn parse<T: Deserialize<'a>>(self, context: &str) -> Result<T, Diagnostic> {
        serde_json::from_str(self.text).map_err(|error| {
            let line: usize = self.text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            let last = self.text.trim_end().len().saturating_sub(1);
            let start = self.text.floor_char_boundary((line + error.column().saturating_sub(1)).min(last));
            let culprit = &self.text[start..self.text.ceil_char_boundary(start + 1)];
            let message = error.to_string();
            let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
            Diagnostic::error(self.part(culprit).span, format!("{context}: {message:.200}"))
        })
    }

    /// `text` must be a slice of this one's, as a borrowed `RawValue` is.
    pub fn part(self, text: &'a str) -> Self {
        let start = self.span.start + (text.as_ptr().addr() - self.text.as_ptr().addr()) as u32;
        Self { text, span: Span { file: self.span.file, start, end: start + text.len() as u32 } }
    }
}
