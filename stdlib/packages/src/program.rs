//! Runs outside programs, so that they can be watched and interrupted.

use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read, Seek};
use std::os::unix::fs::FileExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use fud3_executor::Cancel;

use crate::secrets;

/// How much of the end of a program's log is shown when it fails.
const TAIL_BYTES: u64 = 4096;
/// A stream is read this far past what was needed, so that its program can tell whether its input was whole.
const MAX_PADDING: u64 = 16 << 20;
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

/// What the user may want to see of the work. No text holds a URL's credentials.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// Slow work starts, such as "fetching lib".
    Began(&'a str),
    /// The latest line from the program at work.
    Progress(&'a str),
    /// That program has ended.
    Paused,
    Warning(&'a str),
}

/// Who hears of the work, and who may stop it.
#[derive(Clone, Copy)]
pub(crate) struct Runner<'a> {
    pub cancel: &'a Cancel,
    pub report: &'a (dyn Fn(Event<'_>) + Send + Sync),
}

/// A program ended with an error.
#[derive(Debug)]
pub(crate) struct Failed {
    pub program: String,
    pub log: String,
    pub stdout: Vec<u8>,
}

impl fmt::Display for Failed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` failed", self.program)?;
        self.log.lines().try_for_each(|line| write!(f, "\n  {line}"))
    }
}

impl std::error::Error for Failed {}

impl Runner<'_> {
    pub fn begin(&self, work: &str) {
        (self.report)(Event::Began(&secrets::hide(work)));
    }

    pub fn warn(&self, warning: &str) {
        (self.report)(Event::Warning(&secrets::hide(warning)));
    }

    pub fn check(&self) -> Result<()> {
        ensure!(!self.cancel.is_cancelled(), "interrupted");
        Ok(())
    }

    /// Runs a program whose standard output is only a log.
    pub fn run(&self, command: &mut Command) -> Result<()> {
        let log = tempfile::tempfile()?;
        if self.succeeds(command.stdout(log.try_clone()?), &log)? {
            return Ok(());
        }
        Err(Failed { program: name(command), log: tail(&log), stdout: Vec::new() }.into())
    }

    /// Runs a program for its standard output.
    pub fn output(&self, command: &mut Command) -> Result<Vec<u8>> {
        let log = tempfile::tempfile()?;
        let mut printed = tempfile::tempfile()?;
        let succeeded = self.succeeds(command.stdout(printed.try_clone()?), &log)?;
        let mut stdout = Vec::new();
        printed.rewind()?;
        printed.read_to_end(&mut stdout)?;
        if succeeded { Ok(stdout) } else { Err(Failed { program: name(command), log: tail(&log), stdout }.into()) }
    }

    /// Runs a program while `read` takes as much of its standard output as it needs.
    pub fn stream(&self, command: &mut Command, read: impl FnOnce(&mut dyn Read) -> Result<()>) -> Result<()> {
        let log = tempfile::tempfile()?;
        let mut child = start(command.stdout(Stdio::piped()), &log)?;
        let mut printed = BufReader::new(child.stdout.take().expect("it is piped"));
        let outcome =
            read(&mut printed).and_then(|()| Ok(io::copy(&mut printed.by_ref().take(MAX_PADDING), &mut io::sink())?));
        if outcome.as_ref().is_ok_and(|&rest| rest < MAX_PADDING) {
            let failed = || Failed { program: name(command), log: tail(&log), stdout: Vec::new() };
            return if child.wait()?.success() { Ok(()) } else { Err(failed().into()) };
        }
        child.kill().and_then(|()| child.wait())?;
        outcome.map(drop)
    }

    fn succeeds(&self, command: &mut Command, log: &File) -> Result<bool> {
        let mut child = start(command, log)?;
        let mut pause = Duration::from_millis(1);
        let status = loop {
            if self.cancel.is_cancelled() {
                break child.kill().and_then(|()| child.wait());
            }
            if let Some(status) = child.try_wait().transpose() {
                break status;
            }
            std::thread::sleep(pause);
            pause = LONGEST_PAUSE.min(pause * 3 / 2);
            // A program that has said nothing may be asking for a password, and must keep the terminal.
            if let Some(line) = tail(log).lines().last() {
                (self.report)(Event::Progress(line.trim()));
            }
        };
        (self.report)(Event::Paused);
        self.check()?;
        Ok(status?.success())
    }
}

fn start(command: &mut Command, log: &File) -> Result<Child> {
    match command.stderr(log.try_clone()?).spawn() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!("this takes `{}`, which is not on PATH; install it, and try again", name(command))
        }
        child => child.with_context(|| format!("cannot run `{}`", name(command))),
    }
}

fn name(command: &Command) -> String {
    std::path::Path::new(command.get_program()).file_name().unwrap_or_default().display().to_string()
}

/// The last lines of a log, as a terminal would show them.
fn tail(log: &File) -> String {
    let start = log.metadata().map_or(0, |metadata| metadata.len().saturating_sub(TAIL_BYTES));
    let mut bytes = vec![0; TAIL_BYTES as usize];
    let size = log.read_at(&mut bytes, start).unwrap_or(0);
    let text = String::from_utf8_lossy(&bytes[..size]);
    // A line that is cut may have lost the start of a URL, by which its secret would be known.
    let whole = text.lines().skip(usize::from(start > 0));
    let shown = whole.filter_map(|line| line.rsplit('\r').find(|part| !part.trim().is_empty()));
    let plain = |line: &str| secrets::hide(&line.trim_end().replace(char::is_control, " "));
    shown.map(plain).collect::<Vec<_>>().join("\n")
}
