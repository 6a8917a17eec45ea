//! Draws diagnostics.

use fud3_source::SourceFile;
use fud3_source::draw::{Mark, Report};

use crate::{Diagnostic, Label, Source};

/// Draws a diagnostic with the lines that it points at. The text ends with a newline.
pub fn render(diagnostic: &Diagnostic, color: bool) -> String {
    let mut files: Vec<(&Source, SourceFile)> = Vec::new();
    for Label { place, .. } in &diagnostic.labels {
        if files.iter().all(|(known, _)| **known != place.source) {
            files.push((&place.source, SourceFile::new(&*place.source.name, masked(&place.source.text))));
        }
    }
    let marks = diagnostic.labels.iter().filter_map(|Label { place, message }| {
        let (_, file) = files.iter().find(|(known, _)| **known == place.source)?;
        Some(Mark { file, range: place.span.start..place.span.end, message })
    });
    let Diagnostic { severity, message, notes, help, .. } = diagnostic;
    let marks = marks.collect();
    Report { severity: *severity, name: None, message, marks, notes, help: help.as_deref() }.draw(color)
}

/// The text with stars for each URL's user, password and query, since messages end up in logs.
fn masked(text: &str) -> String {
    let mut masked = text.to_owned();
    for (at, separator) in text.match_indices("://") {
        let start = at + separator.len();
        let url = text[start..].split(|c: char| c.is_whitespace() || c == '"' || c == '`').next().unwrap_or_default();
        let user = 0..url.rfind('@').unwrap_or(0);
        let query = url.find('?').map_or(url.len(), |mark| mark + 1)..url.len();
        for secret in [user, query] {
            masked.replace_range(start + secret.start..start + secret.end, &"*".repeat(secret.len()));
        }
    }
    masked
}
