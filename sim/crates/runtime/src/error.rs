//! Why a run could not go on, or what a design reported as wrong.

use std::fmt;

use fud3_sim_ir::{Design, Location};

/// Displays as `file:line: message`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RunError {
    pub message: String,
    pub location: Option<Location>,
    /// The name of the location's file, where it is known.
    pub file: Option<String>,
}

impl RunError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), location: None, file: None }
    }

    pub(crate) fn at(design: &Design, location: Location, message: impl Into<String>) -> Self {
        let file = design.files.get(location.file as usize).cloned();
        Self { message: message.into(), location: Some(location), file }
    }
}

impl fmt::Display for RunError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (Some(file), Some(location)) = (&self.file, self.location) {
            write!(f, "{file}:{}: ", location.line)?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for RunError {}
