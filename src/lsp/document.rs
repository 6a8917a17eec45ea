//! An open file, and the protocol's positions: lines, and UTF-16 units within a line.

use std::path::PathBuf;
use std::sync::Arc;

use fud3_lang::Span;
use lsp_types::{Position, Range, TextDocumentContentChangeEvent};

pub(super) struct Document {
    pub(super) path: PathBuf,
    pub(super) version: i32,
    pub(super) lines: Lines,
}

impl Document {
    pub(super) fn new(path: PathBuf, version: i32, text: String) -> Self {
        Document { path, version, lines: Lines::new(text.into()) }
    }

    pub(super) fn apply(
        &mut self,
        TextDocumentContentChangeEvent { range, mut text, .. }: TextDocumentContentChangeEvent,
    ) {
        if let Some(range) = range {
            let [start, end] = [range.start, range.end].map(|position| self.lines.offset(position) as usize);
            text = [&self.lines.text[..start], &text, &self.lines.text[end.max(start)..]].concat();
        }
        self.lines = Lines::new(text.into());
    }
}

/// A text, with where its lines start.
pub(super) struct Lines {
    text: Arc<str>,
    starts: Vec<usize>,
}

impl Lines {
    pub(super) fn new(text: Arc<str>) -> Self {
        let breaks = text.match_indices(['\n', '\r']).filter(|&(at, _)| !text[at..].starts_with("\r\n"));
        let starts = std::iter::once(0).chain(breaks.map(|(at, _)| at + 1)).collect();
        Lines { text, starts }
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    /// A position past the end of its line, or of the text, means that end.
    pub(super) fn offset(&self, position: Position) -> u32 {
        let Some(&start) = self.starts.get(position.line as usize) else { return self.text.len() as u32 };
        let mut offset = start;
        let mut units = 0;
        for character in self.text[start..].chars().take_while(|character| !matches!(character, '\n' | '\r')) {
            units += character.len_utf16();
            if units > position.character as usize {
                break;
            }
            offset += character.len_utf8();
        }
        offset as u32
    }

    fn position(&self, offset: u32) -> Position {
        let offset = self.text.floor_char_boundary(offset as usize);
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        Position::new(line as u32, self.text[self.starts[line]..offset].encode_utf16().count() as u32)
    }

    pub(super) fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }
}
