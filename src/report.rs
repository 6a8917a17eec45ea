//! Messages on standard error, and the exit code.

use std::fmt::{self, Display};
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use clap::ValueEnum;
use fud3_lang::Diagnostic;

/// A failure that has said all that it has to say, and ends the program with this code.
#[derive(Debug)]
pub(crate) struct Exit(pub u8);

impl Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "exit code {}", self.0)
    }
}

impl std::error::Error for Exit {}

/// Mistakes in a description or a request, as an error.
#[derive(Debug)]
pub(crate) struct Mistakes(pub Vec<Diagnostic>);

impl Display for Mistakes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|mistake| f.write_str(&fud3_lang::render(mistake, false)))
    }
}

impl std::error::Error for Mistakes {}

impl From<Diagnostic> for Mistakes {
    fn from(mistake: Diagnostic) -> Self {
        Self(vec![mistake])
    }
}

/// Whether standard error takes colours.
pub(crate) fn color() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
    !is_set("NO_COLOR") && (is_set("CLICOLOR_FORCE") || io::stderr().is_terminal() && !is_dumb)
}

/// Writes a line. With standard error closed, there is nobody left to tell that it failed.
pub(crate) fn line(text: impl Display) {
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub(crate) enum LogLevel {
    Off,
    Error,
    Warn,
    Info,
    Debug,
    Trace,
}

impl LogLevel {
    pub fn apply(self) {
        if self < Self::Warn {
            hide_warnings();
        }
    }
}

static HIDES_WARNINGS: AtomicBool = AtomicBool::new(false);

pub(crate) fn hide_warnings() {
    HIDES_WARNINGS.store(true, Ordering::Relaxed);
}

/// The warnings for the next page of `--report`. Some are given before its build begins.
static WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());
const MAX_WARNINGS: usize = 200;

pub(crate) fn keep_warning(warning: &Diagnostic) {
    let text = fud3_lang::render(warning, false).trim_end().to_owned();
    let mut kept = WARNINGS.lock().unwrap_or_else(PoisonError::into_inner);
    if kept.len() < MAX_WARNINGS && !kept.contains(&text) {
        kept.push(text);
    }
}

pub(crate) fn take_warnings() -> Vec<String> {
    std::mem::take(&mut WARNINGS.lock().unwrap_or_else(PoisonError::into_inner))
}

pub(crate) fn diagnostic(diagnostic: &Diagnostic) {
    if !diagnostic.is_error() {
        keep_warning(diagnostic);
    }
    if diagnostic.is_error() || !HIDES_WARNINGS.load(Ordering::Relaxed) {
        line(fud3_lang::render(diagnostic, color()).trim_end());
    }
}

/// Says what slow work has begun, unless warnings are hidden too.
pub(crate) fn status(text: impl Display) {
    if !HIDES_WARNINGS.load(Ordering::Relaxed) {
        line(text);
    }
}

pub(crate) fn warning(text: impl Display) {
    diagnostic(&Diagnostic::warning(text.to_string()));
}

/// The first error. A second is only a warning, since it must not hide the first.
pub(crate) fn both(first: anyhow::Result<()>, second: anyhow::Result<()>) -> anyhow::Result<()> {
    if let (Err(_), Err(error)) = (&first, &second) {
        warning(format_args!("{error:#}"));
    }
    first.and(second)
}

/// Shows an error, and gives the exit code that goes with it.
pub(crate) fn failure(error: &anyhow::Error) -> ExitCode {
    if let Some(Exit(code)) = error.downcast_ref() {
        return ExitCode::from(*code);
    }
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        let _ = usage.print();
        return ExitCode::from(u8::from(usage.use_stderr()));
    }
    if is_closed_pipe(error) {
        return ExitCode::from(141);
    }
    diagnostics(error).iter().for_each(diagnostic);
    ExitCode::FAILURE
}

pub(crate) fn diagnostics(error: &anyhow::Error) -> Vec<Diagnostic> {
    let of_workspace = error.downcast_ref().map(fud3_evaluator::Error::diagnostics);
    match of_workspace.or(error.downcast_ref().map(|Mistakes(mistakes)| &mistakes[..])) {
        Some(mistakes) => mistakes.to_vec(),
        None => vec![Diagnostic::error(format!("{error:#}"))],
    }
}

/// The reader of standard output has had enough, as `head` does. That deserves no message.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = match error.downcast_ref() {
        Some(fud3_executor::Error::Io { error, .. }) => Some(error),
        _ => error.downcast_ref::<io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// Writes to standard output. Unlike `print!`, it does not panic when that fails.
pub(crate) fn print(text: impl AsRef<[u8]>) -> anyhow::Result<()> {
    let mut stdout = io::stdout().lock();
    let written = stdout.write_all(text.as_ref()).and_then(|()| stdout.flush());
    anyhow::Context::context(written, "cannot write to standard output")
}
