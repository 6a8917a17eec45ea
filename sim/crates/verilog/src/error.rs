//! How elaboration gives up on a construct.

use fud3_source::{Diagnostic, Span};

/// The diagnostic is boxed to keep the results of the hot paths small.
pub(crate) type Result<T> = std::result::Result<T, Box<Diagnostic>>;

#[cold]
pub(crate) fn error<T>(span: Span, message: impl Into<String>) -> Result<T> {
    fail(Diagnostic::error(span, message.into()))
}

#[cold]
pub(crate) fn fail<T>(diagnostic: Diagnostic) -> Result<T> {
    Err(Box::new(diagnostic))
}

/// Refuses something that the standard allows.
#[cold]
pub(crate) fn unsupported<T>(span: Span, what: &str) -> Result<T> {
    fail(Diagnostic::unsupported(span, format!("{what} is not supported")))
}

/// Offers the candidate that is nearest to a misspelled name, if one is near.
pub(crate) fn suggest<'n>(diagnostic: Diagnostic, name: &str, candidates: impl Iterator<Item = &'n str>) -> Diagnostic {
    diagnostic.suggest(name, candidates)
}
