//! The preprocessor's result: one text, and where each piece of it came from.

use fud3_source::{Diagnostic, Span};

#[derive(Debug, Default)]
pub(crate) struct Expanded {
    pub text: String,
    /// The directives and macro uses that were wrong and so left no text, each with its offset.
    pub mistakes: Vec<(usize, Diagnostic)>,
    pieces: Vec<Piece>,
}

/// Starts at `at` in the text, and lasts until the next piece.
#[derive(Clone, Copy, Debug)]
struct Piece {
    at: u32,
    from: Span,
}

impl Expanded {
    /// The whole of a file, unchanged.
    pub fn verbatim(file: u32, text: &str) -> Self {
        Self::standing_for(Span { file, start: 0, end: text.len() as u32 }, text)
    }

    /// A text that all maps into `from`.
    pub fn standing_for(from: Span, text: &str) -> Self {
        let mut expanded = Self::default();
        expanded.push(text, from);
        expanded
    }

    pub fn push(&mut self, text: &str, from: Span) {
        self.pieces.push(Piece { at: self.text.len() as u32, from });
        self.text.push_str(text);
    }

    /// Removes and returns the text from `start` on.
    pub fn split_off(&mut self, start: usize) -> String {
        let kept = self.pieces.partition_point(|piece| (piece.at as usize) < start);
        self.pieces.truncate(kept);
        self.mistakes.iter_mut().rev().take_while(|(at, _)| *at > start).for_each(|(at, _)| *at = start);
        self.text.split_off(start)
    }

    /// Where the text from `start` to `end` came from. Calls come in the order of the text, and `cursor`
    /// keeps the piece that they have reached.
    #[inline]
    pub fn span(&self, cursor: &mut usize, start: usize, end: usize) -> Span {
        while self.pieces.get(*cursor + 1).is_some_and(|next| next.at as usize <= start) {
            *cursor += 1;
        }
        let Some(&Piece { at, from }) = self.pieces.get(*cursor) else {
            return Span::default();
        };
        let place = |offset: usize| (from.start + (offset as u32 - at)).min(from.end);
        Span { file: from.file, start: place(start), end: place(end) }
    }
}
