//! Errors and warnings as values.

use crate::{Span, nearest};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub kind: Kind,
    /// What flags and waivers call it, such as `WIDTHTRUNC`.
    pub name: Option<&'static str>,
    pub message: String,
    /// The first label marks the mistake; the others give context.
    pub labels: Vec<(Span, String)>,
    pub help: Option<String>,
}

/// Whether a diagnostic stops the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    /// The work goes on.
    Warning,
    /// The work has no result.
    Error,
}

/// Whose fault a diagnostic is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// The source breaks a rule of its language, or is unlikely to mean what it says.
    Mistake,
    /// The source is legal, and needs a feature that is not built.
    Unsupported,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self::unplaced(message).label(span, "")
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    /// Refuses something that the language allows.
    pub fn unsupported(span: Span, message: impl Into<String>) -> Self {
        Self { kind: Kind::Unsupported, ..Self::error(span, message) }
    }

    /// An error that belongs to no place in the sources.
    pub fn unplaced(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            kind: Kind::Mistake,
            name: None,
            message: message.into(),
            labels: Vec::new(),
            help: None,
        }
    }

    pub fn named(mut self, name: &'static str) -> Self {
        self.name = Some(name);
        self
    }

    pub fn label(mut self, span: Span, message: impl Into<String>) -> Self {
        self.labels.push((span, message.into()));
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Asks "did you mean …?" if one of the candidates is close to `name`.
    pub fn suggest<S: AsRef<str>>(self, name: &str, candidates: impl IntoIterator<Item = S>) -> Self {
        match nearest(name, candidates) {
            Some(near) => self.help(format!("did you mean `{}`?", near.as_ref())),
            None => self,
        }
    }

    /// Where the mistake is.
    pub fn span(&self) -> Option<Span> {
        self.labels.first().map(|&(span, _)| span)
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn is_unsupported(&self) -> bool {
        self.kind == Kind::Unsupported
    }
}
