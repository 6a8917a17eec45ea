//! Errors and warnings about sources, with their places looked up.

use std::fmt;
use std::ops::Range;

use fud3_source::{Kind, Severity, Sources};

/// An error or a warning about the sources. It prints as it is drawn for a terminal, with the lines that it marks.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it stops the compile.
    pub severity: Severity,
    /// Whether the source is wrong, or only needs what the simulator lacks.
    pub kind: Kind,
    /// What `-Wno-NAME` and `lint_off` call it.
    pub name: Option<&'static str>,
    /// What is wrong, in one line.
    pub message: String,
    /// The first label is where it is wrong. There may be none.
    pub labels: Vec<Label>,
    /// What may mend it.
    pub help: Option<String>,
    drawn: String,
}

/// A remark on a place in a file. What comes from a macro is placed at the macro's use.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Label {
    /// The file's name, as it was given or included.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, in characters.
    pub column: u32,
    /// The bytes of the file's text in UTF-8, after any byte-order mark.
    pub range: Range<u32>,
    /// It may be empty.
    pub message: String,
}

impl Diagnostic {
    pub(crate) fn new(found: fud3_source::Diagnostic, sources: &Sources, color: bool) -> Self {
        let drawn = sources.render(&found, color);
        let fud3_source::Diagnostic { severity, kind, name, message, labels, help } = found;
        let labels = labels.into_iter().filter_map(|(span, message)| {
            let span = sources.origin(span);
            let fud3_source::Place { file, line, column } = sources.place(span)?;
            Some(Label { file: file.to_owned(), line, column, range: span.start..span.end, message })
        });
        Self { severity, kind, name, message, labels: labels.collect(), help, drawn }
    }

    /// Whether its severity is [`Severity::Error`].
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.drawn.trim_end())
    }
}
