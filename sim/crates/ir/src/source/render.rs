//! Draws a diagnostic, with the macro uses and includes that led to it.

use std::fmt::Write;
use std::ops::Range;

use ariadne::{Color, Config, IndexType, Label, Report, ReportKind};

use super::{Diagnostic, Severity, Sources, Span};

/// Generated code has lines of many kilobytes, which are named and not drawn.
const LONGEST_DRAWN: usize = 1000;
const MOST_ANCESTORS: usize = 8;

/// A label, placed in a file or in the text of an expansion.
struct Mark<'a> {
    name: String,
    text: &'a str,
    range: Range<usize>,
    message: String,
}

impl Mark<'_> {
    fn place(&self) -> (String, Range<usize>) {
        (self.name.clone(), self.range.clone())
    }

    fn is_drawable(&self) -> bool {
        let start = self.text[..self.range.start].rfind('\n').unwrap_or(0);
        let rest = &self.text[self.range.end..];
        self.range.end + rest.find('\n').unwrap_or(rest.len()) - start <= LONGEST_DRAWN
    }
}

impl Sources {
    /// The diagnostic as people read it, ending in a newline.
    pub fn render(&self, diagnostic: &Diagnostic, color: bool) -> String {
        let marks = self.marks(diagnostic);
        if marks.is_empty() || !marks.iter().all(Mark::is_drawable) {
            return self.render_plain(diagnostic);
        }
        let (kind, tint) = match diagnostic.severity {
            Severity::Warning => (ReportKind::Warning, Color::Yellow),
            Severity::Error => (ReportKind::Error, Color::Red),
        };
        let config = Config::new().with_color(color).with_index_type(IndexType::Byte);
        let mut report = Report::build(kind, marks[0].place()).with_config(config).with_message(&diagnostic.message);
        for (order, mark) in marks.iter().enumerate() {
            let label = Label::new(mark.place()).with_message(&mark.message).with_order(order as i32);
            report.add_label(label.with_color(if order == 0 { tint } else { Color::Blue }));
        }
        report.with_helps(&diagnostic.help);
        let texts = ariadne::sources(marks.iter().map(|mark| (mark.name.clone(), mark.text)));
        let mut drawn = Vec::new();
        match report.finish().write(texts, &mut drawn) {
            Ok(()) => String::from_utf8_lossy(&drawn).into_owned(),
            Err(_) => self.render_plain(diagnostic),
        }
    }

    fn render_plain(&self, diagnostic: &Diagnostic) -> String {
        let mut text = format!("{:?}: {}\n", diagnostic.severity, diagnostic.message);
        for (span, message) in &diagnostic.labels {
            let (file, line) = self.line(*span);
            if let Some(file) = self.files.get(file as usize) {
                let excerpt: String = self.text(*span).chars().take_while(|&c| c != '\n').take(60).collect();
                let label = format!("  at {}:{line}: `{excerpt}` {message}", file.name);
                let _ = writeln!(text, "{}", label.trim_end());
            }
        }
        if let Some(help) = &diagnostic.help {
            let _ = writeln!(text, "  Help: {help}");
        }
        text
    }

    fn marks(&self, diagnostic: &Diagnostic) -> Vec<Mark<'_>> {
        let mut marks = Vec::new();
        for (span, message) in &diagnostic.labels {
            let message = if message.is_empty() { "here" } else { message };
            marks.extend(self.mark(self.origin(*span), message));
        }
        let Some(&(culprit, _)) = diagnostic.labels.first() else {
            return marks;
        };
        let mut trail: Vec<Span> = self.ancestors(culprit).take(MOST_ANCESTORS).collect();
        let includes = trail.iter().filter_map(|span| self.files.get(span.file as usize)?.included_at);
        let includes: Vec<Span> = includes.map(|span| self.origin(span)).collect();
        trail.retain(|span| self.expansion(span.file).is_some());
        marks.extend(trail.iter().rev().filter_map(|&span| self.mark(span, "in this expansion")));
        marks.extend(includes.iter().filter_map(|&span| self.mark(span, "included from here")));
        marks
    }

    /// Marks the first line of `span`.
    fn mark(&self, span: Span, message: &str) -> Option<Mark<'_>> {
        let name = match self.expansion(span.file) {
            Some(expansion) => {
                // ariadne tells texts apart by name, and a macro may be expanded within itself.
                let depth = self.ancestors(span).take_while(|span| self.expansion(span.file).is_some());
                let name = self.text(expansion.used_at);
                format!("{name} (macro level {})", depth.count())
            }
            None => self.files.get(span.file as usize)?.name.clone(),
        };
        let text = self.whole_text(span.file);
        let start = text.floor_char_boundary(span.start as usize);
        let end = text.ceil_char_boundary(span.end as usize).max(start);
        let end = text[start..end].find(['\r', '\n']).map_or(end, |length| start + length);
        Some(Mark { name, text, range: start..end, message: message.to_owned() })
    }
}
