//! The one error type.

use std::fmt;

use crate::Diagnostic;

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A mistake in the sources, a failure of the run, or a request that makes no sense for the design.
///
/// Its text is complete, with the file and line where there are any.
#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    text: String,
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self { text: message.to_string(), diagnostics: Vec::new() }
    }

    pub(crate) fn in_sources(diagnostics: Vec<Diagnostic>) -> Self {
        let drawn: Vec<String> = diagnostics.iter().map(Diagnostic::to_string).collect();
        Self { text: drawn.join("\n"), diagnostics }
    }

    /// If compiling failed: every error and warning, with its places.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// The same text, so that a test which unwraps an error shows it as it was drawn.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl std::error::Error for Error {}

impl From<fud3_sim_runtime::RunError> for Error {
    fn from(error: fud3_sim_runtime::RunError) -> Self {
        Self::new(error)
    }
}
