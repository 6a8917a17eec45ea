//! Draws a diagnostic with the macro uses and includes that led to it.

use crate::draw::{Mark, Report};
use crate::{Diagnostic, SourceFile, Sources, Span};

const MOST_ANCESTORS: usize = 8;

impl Sources {
    /// The diagnostic as people read it, ending in a newline.
    pub fn render(&self, diagnostic: &Diagnostic, color: bool) -> String {
        let trail: Vec<Span> =
            diagnostic.span().into_iter().flat_map(|span| self.ancestors(span)).take(MOST_ANCESTORS).collect();
        let expansions: Vec<_> = trail.iter().rev().filter_map(|&span| Some((self.expanded(span)?, span))).collect();
        let includes = trail.iter().filter_map(|span| self.files.get(span.file as usize)?.included_at);

        let mut marks = Vec::new();
        for (span, message) in &diagnostic.labels {
            marks.extend(self.mark(*span, if message.is_empty() { "here" } else { message }));
        }
        marks.extend(expansions.iter().map(|(text, span)| first_line(text, *span, "in this expansion")));
        marks.extend(includes.filter_map(|span| self.mark(span, "included from here")));

        let Diagnostic { severity, name, message, help, .. } = diagnostic;
        Report { severity: *severity, name: *name, message, marks, notes: &[], help: help.as_deref() }.draw(color)
    }

    fn mark<'a>(&'a self, span: Span, message: &'a str) -> Option<Mark<'a>> {
        let span = self.origin(span);
        Some(first_line(self.files.get(span.file as usize)?, span, message))
    }

    /// The text of the macro's expansion that `span` is in, as a file to draw.
    fn expanded(&self, span: Span) -> Option<SourceFile> {
        let expansion = self.expansion(span.file)?;
        let depth = self.ancestors(span).take_while(|span| self.expansion(span.file).is_some()).count();
        let name = format!("{} (macro level {depth})", self.text(expansion.used_at));
        Some(SourceFile::new(name, expansion.text.clone()))
    }
}

fn first_line<'a>(file: &'a SourceFile, span: Span, message: &'a str) -> Mark<'a> {
    let start = file.text.floor_char_boundary(span.start as usize);
    let end = file.text.ceil_char_boundary(span.end as usize).max(start);
    let end = file.text[start..end].find(['\r', '\n']).map_or(end, |length| start + length);
    Mark { file, range: start as u32..end as u32, message }
}
