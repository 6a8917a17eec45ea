//! Mistakes as values.

pub use fud3_source::Severity;

use crate::Location;

/// A remark attached to a place.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label<Place> {
    pub place: Place,
    pub message: String,
}

/// A message about a description.
///
/// The parser places it by [`Span`](crate::Span) and the checker by [`Site`](crate::ast::Site).
/// [`Diagnostic::map`] turns either into a [`Location`], which can be drawn.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Diagnostic<Place = Location> {
    pub severity: Severity,
    pub message: String,
    /// The first label is where the mistake is. There may be none.
    pub labels: Vec<Label<Place>>,
    pub notes: Vec<String>,
    pub help: Option<String>,
}

impl<Place> Diagnostic<Place> {
    pub fn error(message: impl Into<String>) -> Self {
        Diagnostic {
            severity: Severity::Error,
            message: message.into(),
            labels: Vec::new(),
            notes: Vec::new(),
            help: None,
        }
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Diagnostic { severity: Severity::Warning, ..Self::error(message) }
    }

    pub fn label(mut self, place: impl Into<Place>, message: impl Into<String>) -> Self {
        self.labels.push(Label { place: place.into(), message: message.into() });
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Asks "did you mean …?" if one of the candidates is close to `name`.
    pub fn suggest<S: AsRef<str>>(self, name: &str, candidates: impl IntoIterator<Item = S>) -> Self {
        match crate::nearest(name, candidates) {
            Some(near) => self.help(format!("did you mean `{}`?", near.as_ref())),
            None => self,
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The same message, with each place translated.
    pub fn map<Other>(self, mut translate: impl FnMut(Place) -> Other) -> Diagnostic<Other> {
        let Diagnostic { severity, message, labels, notes, help } = self;
        let labels =
            labels.into_iter().map(|Label { place, message }| Label { place: translate(place), message }).collect();
        Diagnostic { severity, message, labels, notes, help }
    }
}
