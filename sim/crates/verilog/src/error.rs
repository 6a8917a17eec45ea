//! The kinds of mistake, and the list of those that a phase has found.

use std::cell::RefCell;
use std::rc::Rc;

use fud3_source::{Diagnostic, Span};
use rustc_hash::FxHashSet;

use crate::limits;

/// Whatever depends on a faulty declaration fails with that declaration's own error, which is reported once. So one
/// mistake causes no others.
pub(crate) type Error = Rc<Diagnostic>;

pub(crate) type Result<T> = std::result::Result<T, Error>;

macro_rules! rules {
    ($($(#[$about:meta])* $rule:ident $name:literal,)*) => {
        /// What an error is called. Unlike a warning, none can be switched off.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Rule {
            $($(#[$about])* $rule,)*
        }

        impl Rule {
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$rule => $name,)*
                }
            }
        }
    };
}

rules! {
    Undeclared "UNDECLARED",
    /// No system task or function has this name.
    UnknownTask "UNKNOWNTASK",
    Redeclared "REDECLARED",
    /// Something is defined in terms of itself.
    Circular "CIRCULAR",
    /// A name stands for the wrong sort of thing, such as a type where a value is needed.
    Kind "WRONGKIND",
    Declaration "DECLARATION",
    Type "TYPE",
    Constant "CONSTANT",
    /// A size, a bound or a count is impossible.
    Range "RANGE",
    Assignment "ASSIGNMENT",
    Argument "ARGUMENT",
    Port "PORT",
    Parameter "PARAMETER",
    Hierarchy "HIERARCHY",
    /// A rule of inheritance or of protection is broken.
    Class "CLASS",
    Timing "TIMING",
    Jump "JUMP",
    /// An automatic variable is used where it may no longer exist.
    Lifetime "LIFETIME",
    Format "FORMAT",
    Limit "LIMIT",
    /// `$error` or `$fatal` at elaboration.
    User "USERERROR",
}

impl Rule {
    #[cold]
    pub fn at(self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(span, message).named(self.name())
    }

    #[cold]
    pub fn fail<T>(self, span: Span, message: impl Into<String>) -> Result<T> {
        Err(self.at(span, message).into())
    }

    pub fn unplaced(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::unplaced(message).named(self.name())
    }
}

/// Refuses something that the standard allows.
#[cold]
pub(crate) fn unsupported<T>(span: Span, what: &str) -> Result<T> {
    Err(refusal(span, what).into())
}

pub(crate) fn refusal(span: Span, what: &str) -> Diagnostic {
    Diagnostic::unsupported(span, format!("{what} is not supported"))
}

pub(crate) fn declared_twice(name: &str, again: Span, first: Span) -> Diagnostic {
    Rule::Redeclared.at(again, format!("`{name}` is declared twice")).label(first, "first declared here")
}

/// Diagnostics, each noted once for all the bodies and generate blocks that share its place.
#[derive(Default)]
pub(crate) struct Report(RefCell<Entries>);

#[derive(Default)]
struct Entries {
    diagnostics: Vec<Diagnostic>,
    /// An error is known by its place and its name. Anything else needs its message too.
    seen: FxHashSet<(Option<Span>, Option<&'static str>, String)>,
    errors: usize,
}

impl Report {
    pub fn error(&self, diagnostic: Diagnostic) {
        let mut entries = self.0.borrow_mut();
        let span = diagnostic.span();
        let detail = if span.is_some() { String::new() } else { diagnostic.message.clone() };
        if entries.errors < limits::ERRORS && entries.seen.insert((span, diagnostic.name, detail)) {
            entries.errors += 1;
            entries.diagnostics.push(diagnostic);
        }
    }

    /// Notes what flags and waivers may switch off, and so does not stop the work, whatever its severity.
    pub fn lint(&self, diagnostic: Diagnostic) {
        let mut entries = self.0.borrow_mut();
        if entries.seen.insert((diagnostic.span(), diagnostic.name, diagnostic.message.clone())) {
            entries.diagnostics.push(diagnostic);
        }
    }

    /// As [`lint`](Self::lint), but once for its place, whichever instance the message names.
    pub fn lint_once(&self, diagnostic: Diagnostic) {
        let mut entries = self.0.borrow_mut();
        if entries.seen.insert((diagnostic.span(), diagnostic.name, String::new())) {
            entries.diagnostics.push(diagnostic);
        }
    }

    pub fn has_errors(&self) -> bool {
        self.0.borrow().errors > 0
    }

    pub fn take(&self) -> Vec<Diagnostic> {
        self.0.take().diagnostics
    }
}
