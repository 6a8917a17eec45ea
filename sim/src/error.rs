//! The one error type.

use std::fmt;

use fud3_source::{Diagnostic, Sources};

const WAY_ROUND: &str =
    "Icarus may take this: build `--to bench-log --through icarus-bench`, or `--to dat --through icarus`";

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A mistake in the sources, a failure of the run, or a request that makes no sense for the design.
///
/// Its text is complete, with the file and line where there are any.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(String);

impl Error {
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self(message.to_string())
    }

    pub(crate) fn drawn(mistakes: &[Diagnostic], sources: &Sources, color: bool) -> Self {
        let mut drawn = String::new();
        for mistake in mistakes {
            let mut mistake = mistake.clone();
            if mistake.is_unsupported() {
                mistake.help.get_or_insert_with(|| WAY_ROUND.to_owned());
            }
            drawn += &sources.render(&mistake, color);
        }
        Self::new(drawn.trim_end())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The same text, so that a test which unwraps an error shows it as it was drawn.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl From<fud3_sim_runtime::RunError> for Error {
    fn from(error: fud3_sim_runtime::RunError) -> Self {
        Self::new(error)
    }
}
