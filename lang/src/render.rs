//! Draws diagnostics.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use fud3_source::SourceFile;
use fud3_source::draw::{Mark, Report};

use crate::{Diagnostic, Label, Source};

/// Draws a diagnostic with the lines that it points at. The text ends with a newline.
pub fn render(diagnostic: &Diagnostic, color: bool) -> String {
    let files: Vec<_> = diagnostic.labels.iter().map(|label| prepared(&label.place.source)).collect();
    let marks = diagnostic.labels.iter().zip(&files).map(|(Label { place, message }, file)| Mark {
        file,
        range: place.span.start..place.span.end,
        message,
    });
    let Diagnostic { severity, message, notes, help, .. } = diagnostic;
    let marks = marks.collect();
    Report { severity: *severity, name: None, message, marks, notes, help: help.as_deref() }.draw(color)
}

/// The source as a drawable file. The latest few are kept, or each of a file's many mistakes would scan all its text.
fn prepared(source: &Source) -> Rc<SourceFile> {
    const KEPT: usize = 8;
    thread_local! {
        static LATEST: RefCell<Vec<(Source, Rc<SourceFile>)>> = RefCell::default();
    }
    LATEST.with_borrow_mut(|latest| {
        let is_same = |known: &Source| known.name == source.name && Arc::ptr_eq(&known.text, &source.text);
        if let Some((_, file)) = latest.iter().find(|(known, _)| is_same(known) || known == source) {
            return Rc::clone(file);
        }
        let file = Rc::new(SourceFile::new(&*source.name, masked(&source.text)));
        latest.truncate(KEPT - 1);
        latest.insert(0, (source.clone(), Rc::clone(&file)));
        file
    })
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
