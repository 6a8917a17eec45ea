//! Why a request to the workspace failed.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use fud3_lang::{Diagnostic, Name};

/// One or more mistakes. It prints them in full, without colour.
#[derive(Clone, Debug, PartialEq, Eq, salsa::SalsaValue)]
pub struct Error(Arc<(ErrorKind, Vec<Diagnostic>)>);

/// The failures that a caller may want to do more about than print.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No state claims this file's extension.
    UnknownState(PathBuf),
    /// These required options are read but not set.
    MissingOptions(Vec<Name>),
    /// The description called `throw`, or an `assert` failed.
    Thrown,
    /// Evaluation read a file whose making failed, with this log.
    StepFailed(Name),
    /// The flag of [`Workspace::set_interrupt`](crate::Workspace::set_interrupt) was raised.
    Interrupted,
    Other,
}

impl Error {
    pub fn kind(&self) -> &ErrorKind {
        &self.0.0
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0.1
    }

    pub(crate) fn new(kind: ErrorKind, diagnostic: Diagnostic) -> Self {
        Error(Arc::new((kind, vec![diagnostic])))
    }

    pub(crate) fn from_all(diagnostics: Vec<Diagnostic>) -> Self {
        Error(Arc::new((ErrorKind::Other, diagnostics)))
    }

    pub(crate) fn amend(self, change: impl FnMut(Diagnostic) -> Diagnostic) -> Self {
        let (kind, diagnostics) = Arc::unwrap_or_clone(self.0);
        Error(Arc::new((kind, diagnostics.into_iter().map(change).collect())))
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Error::new(ErrorKind::Other, diagnostic)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let drawn = self.diagnostics().iter().map(|it| fud3_lang::render(it, false));
        f.write_str(drawn.collect::<String>().trim_end())
    }
}

impl std::error::Error for Error {}

/// "`a`, `b` and `c`", or with another last word.
pub(crate) fn listed(names: impl IntoIterator<Item = impl fmt::Display>, last: &str) -> String {
    let names: Vec<_> = names.into_iter().map(|name| format!("`{name}`")).collect();
    match names.split_last() {
        Some((end, rest)) if !rest.is_empty() => format!("{} {last} {end}", rest.join(", ")),
        _ => names.concat(),
    }
}
