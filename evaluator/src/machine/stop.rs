//! How an evaluation ends early, and the chain of calls that a failure gathers on its way out.

use fud3_lang::ast::{Expr, ExprId};
use fud3_lang::{Diagnostic, Location};

use super::Frame;
use crate::db::Db;
use crate::{Error, ErrorKind};

pub(crate) type Eval<T> = Result<T, Stop>;

pub(crate) enum Stop {
    Failed(Box<Failure>),
    /// A made file has to be read first. [`Machine::awaited`](super::Machine::awaited) says which.
    Waiting,
}

pub(crate) struct Failure {
    error: Error,
    /// Whether it still lacks a position, which the innermost expression will give it.
    unplaced: bool,
    /// The innermost first, each with how often it stands in a row.
    chain: Vec<(String, Location, usize)>,
    /// The calls between the innermost and the last of `chain`.
    omitted: usize,
}

/// Longer chains lose their middle.
const SHOWN: usize = 12;

pub(crate) fn fail<T>(message: impl Into<String>) -> Eval<T> {
    Err(Diagnostic::error(message).into())
}

pub(crate) fn throw<T>(message: impl Into<String>) -> Eval<T> {
    Err(Error::new(ErrorKind::Thrown, Diagnostic::error(message)).into())
}

impl From<Diagnostic> for Stop {
    fn from(diagnostic: Diagnostic) -> Self {
        Error::from(diagnostic).into()
    }
}

impl From<&Error> for Stop {
    fn from(error: &Error) -> Self {
        error.clone().into()
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Stop::Failed(Box::new(Failure {
            unplaced: error.diagnostics().iter().all(|it| it.labels.is_empty()),
            error,
            chain: Vec::new(),
            omitted: 0,
        }))
    }
}

impl Stop {
    pub(crate) fn kind(&self) -> Option<&ErrorKind> {
        match self {
            Stop::Failed(failure) => Some(failure.error.kind()),
            Stop::Waiting => None,
        }
    }

    /// Notes that the failure came out of `expr`: as its place if it has none, or else as a call.
    #[cold]
    pub(crate) fn out_of<'db>(self, db: &'db dyn Db, frame: &Frame<'db>, expr: ExprId) -> Self {
        match &self {
            Stop::Failed(failure) if !failure.unplaced && matches!(frame.decl[expr], Expr::Apply { .. }) => {
                self.within(called(db, frame, expr), frame.def.locate(db, expr))
            }
            _ => self.placed(db, frame, expr),
        }
    }

    /// Makes `expr` the place of the failure, if it has none.
    #[cold]
    pub(crate) fn placed<'db>(mut self, db: &'db dyn Db, frame: &Frame<'db>, expr: ExprId) -> Self {
        if let Stop::Failed(failure) = &mut self
            && std::mem::take(&mut failure.unplaced)
        {
            let place = frame.def.locate(db, expr);
            failure.error = failure.error.clone().amend(|it| it.label(place.clone(), "while evaluating this"));
        }
        self
    }

    /// Adds a link, such as "op `sort`", to the chain.
    pub(crate) fn within(mut self, what: String, place: Location) -> Self {
        let Stop::Failed(failure) = &mut self else { return self };
        match failure.chain.last_mut() {
            Some(last) if last.1.span == place.span && last.0 == what => last.2 += 1,
            _ => failure.chain.push((what, place, 1)),
        }
        if failure.chain.len() > SHOWN {
            failure.omitted += failure.chain.remove(SHOWN / 2).2;
        }
        self
    }

    /// The error to report, where nothing can be built to end a wait.
    pub(crate) fn into_error(self) -> Error {
        let Stop::Failed(failure) = self else {
            let message = "this value is known only after a file has been built";
            let help = "evaluation runs no tool; use the value in a target, and build that";
            return Diagnostic::error(message).help(help).into();
        };
        let Failure { error, chain, omitted, .. } = *failure;
        let link = |(what, place, count): &(String, Location, usize)| match count {
            1 => format!("in {what}, at {place}"),
            _ => format!("in {what}, at {place} ({count} times)"),
        };
        let mut lines: Vec<_> = chain.iter().map(link).collect();
        if omitted > 0 {
            lines.insert(SHOWN / 2, format!("… {omitted} more calls …"));
        }
        if lines.is_empty() { error } else { error.amend(|diagnostic| diagnostic.note(lines.join("\n"))) }
    }
}

/// Names a call by its function as written, if that is just a name.
fn called<'db>(db: &'db dyn Db, frame: &Frame<'db>, mut expr: ExprId) -> String {
    while let Expr::Apply { function, .. } = frame.decl[expr] {
        expr = function;
    }
    let place = frame.def.locate(db, expr);
    match place.source.text.get(place.span.range()) {
        Some(name) if name.split('.').all(fud3_lang::is_name) => format!("a call of `{name}`"),
        _ => "a call".into(),
    }
}
