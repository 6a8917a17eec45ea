//! Draws diagnostics.

use fud3_source::SourceFile;
use fud3_source::draw::{Mark, Report};

use crate::{Diagnostic, Label, Source};

/// Draws a diagnostic with the lines that it points at. The text ends with a newline.
pub fn render(diagnostic: &Diagnostic, color: bool) -> String {
    let mut files: Vec<(&Source, SourceFile)> = Vec::new();
    for Label { place, .. } in &diagnostic.labels {
        if files.iter().all(|(known, _)| **known != place.source) {
            files.push((&place.source, SourceFile::new(&*place.source.name, place.source.text.clone())));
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
