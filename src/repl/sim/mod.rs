//! `:sim`: a design that is open in the simulator, with a prompt and commands of its own.

mod breakpoints;
mod commands;
mod dialect;
mod listing;
mod moves;
mod notation;
mod route;
mod run;
mod tracing;
mod values;
mod wave;

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use fud3_sim::debug::{Debugger, Options, Radix, Reason, Term, file_and_line};
use fud3_sim::{Design, Settings};
use fud3_stdlib::{Activity, MAIN, Memories};
use tempfile::TempDir;

pub(super) use self::commands::{answer, is_command};
pub(super) use self::dialect::Prompt;
use self::{breakpoints::Breakpoint, route::Subject};
use super::Repl;
use crate::{interrupt, report};

/// The edges for which the harness of a Calyx program holds its reset.
const HARNESS_RESET_EDGES: u64 = 4;
/// In a Calyx program, a memory stands for its words, a cell for its output and a group for its probe.
const CALYX_SUFFIXES: &[&str] = &[".mem", ".mem.mem", ".out", "$active.out"];

pub(super) struct Session {
    subject: Subject,
    live: Live,
    /// Where names start.
    scope: String,
    breakpoints: Vec<Breakpoint>,
    watched: Vec<(Written, Radix)>,
}

/// What a reload replaces.
struct Live {
    debugger: Debugger,
    /// For a Calyx program.
    activity: Option<Activity>,
    /// The name of the data file.
    data: Option<String>,
    /// Where the names of its sources start.
    folder: PathBuf,
    /// Holds the memories' files.
    _folder: TempDir,
    /// Holds the files of `sim.files`.
    _files: TempDir,
}

/// An expression, kept as text so that it outlasts a reload.
#[derive(Clone, PartialEq)]
struct Written {
    scope: String,
    text: String,
}

pub(super) fn open(repl: &mut Repl<'_>, argument: &str) -> Result<()> {
    let _catching = interrupt::catch()?;
    let subject = Subject::parse(argument)?;
    let is_case = subject.is_case(repl)?;
    let mut live = Live::build(repl, &subject)?;
    let stop = live.debugger.start()?;
    let scope = if live.activity.is_some() { MAIN.to_owned() } else { live.debugger.names.hierarchy.top() };
    let session = Session { subject, live, scope, breakpoints: Vec::new(), watched: Vec::new() };
    if repl.run.quiet == 0 {
        report::line(session.introduction(repl.input.is_terminal()));
    }
    let session = repl.session.insert(Rc::new(RefCell::new(session)));
    let session = &mut *session.borrow_mut();
    if is_case && stop.reason == Reason::Arrived && stop.failure.is_none() {
        return moves::to_failure(session);
    }
    session.tell_if_eventful(stop)
}

/// If the design no longer builds, the old one stays open.
pub(super) fn reload(repl: &mut Repl<'_>, _: &str) -> Result<()> {
    let Some(session) = repl.session.clone() else { bail!("no design is open; `:sim` opens one") };
    let _catching = interrupt::catch()?;
    let session = &mut *session.borrow_mut();
    let mut live = Live::build(repl, &session.subject)?;
    let (stop, lost) = live.debugger.resume(&session.live.debugger)?;
    lost.iter().for_each(report::warning);
    session.live = live;
    if session.live.debugger.names.scope("", &session.scope).is_err() {
        session.scope = session.live.debugger.names.hierarchy.top();
    }
    let debugger = &session.live.debugger;
    let survives = |written: &Written, outcome: Result<()>| {
        outcome.inspect_err(|error| report::warning(format!("no longer watching `{}`: {error}", written.text))).is_ok()
    };
    session.breakpoints.retain(|it| survives(&it.written, it.watch(debugger).map(drop)));
    session.watched.retain(|(written, _)| survives(written, written.term(debugger).map(drop)));
    session.tell(stop, &[])
}

impl Live {
    fn build(repl: &Repl<'_>, subject: &Subject) -> Result<Self> {
        let made = subject.build(&mut *repl.project()?, repl.run)?;
        let design = Design::from_bytes(&made.design)?;
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let mut settings: Settings = made.settings.cancel(interrupt::cancel().flag());
        settings = crate::sim::host::code_cache().into_iter().fold(settings, Settings::code_cache);
        let mut options = Options { clock: subject.clock.clone(), reset_edges: 0 };
        let data = made.data.as_ref().map(|(name, _)| name.clone());
        let mut notations = Vec::new();
        if made.has_harness {
            let text = made.data.map(|(_, bytes)| fud3_executor::decode_text(bytes));
            let memories = Memories::stage(&made.design, data.as_deref().zip(text), folder.path())?;
            memories.warnings.iter().for_each(report::warning);
            settings = settings.plusarg(format!("DATA={}", folder.path().display()));
            (options.reset_edges, notations) = (HARNESS_RESET_EDGES, memories.notations);
        }
        let mut debugger = Debugger::open(&design, settings, &options)?;
        if made.has_harness {
            debugger.names.suffixes = CALYX_SUFFIXES;
        }
        for (name, notation) in notations {
            debugger.names.set_notation(&format!("{MAIN}.{name}"), Arc::new(notation::AsInDataFile(notation)));
        }
        let activity = made.has_harness.then(|| Activity::of(&debugger.names.hierarchy));
        Ok(Self {
            debugger,
            activity,
            data,
            folder: repl.project()?.folder.clone(),
            _folder: folder,
            _files: made.files,
        })
    }
}

impl Written {
    fn is_line(&self) -> bool {
        file_and_line(&self.text).is_some()
    }

    fn term(&self, debugger: &Debugger) -> Result<Term> {
        match <[Term; 1]>::try_from(debugger.parse(&self.scope, &self.text)?) {
            Ok([term]) => Ok(term),
            Err(terms) => bail!("expected one expression, and `{}` is {}", self.text, terms.len()),
        }
    }
}

impl Session {
    /// Builds the design again with a counter on each line, which a breakpoint can watch.
    fn count_lines(&mut self, repl: &Repl<'_>) -> Result<()> {
        if !self.subject.counts_lines {
            let subject = Subject { counts_lines: true, ..self.subject.clone() };
            let mut live = Live::build(repl, &subject)?;
            live.debugger.resume(&self.live.debugger)?;
            self.live = live;
            self.subject = subject;
        }
        Ok(())
    }

    fn written(&self, text: &str) -> Written {
        Written { scope: self.scope.clone(), text: text.into() }
    }

    fn terms(&self, text: &str) -> Result<Vec<Term>> {
        Ok(self.live.debugger.parse(&self.scope, text)?)
    }

    fn introduction(&self, is_terminal: bool) -> String {
        let Live { debugger, activity, data, .. } = &self.live;
        let clocking = &debugger.clocking;
        let facts = match (&clocking.clock, data) {
            (_, Some(data)) => format!("The memories hold {data}."),
            _ if activity.is_some() => "The memories hold zeros, since sim.data is not set.".into(),
            (None, _) => "There is no clock, so a cycle is only a step in time.".into(),
            (Some(clock), _) if !clocking.is_driven => format!("The clock is {clock}."),
            (Some(clock), _) if clocking.resets.is_empty() => format!("The REPL drives the clock {clock}."),
            (Some(clock), _) => {
                format!("The REPL drives the clock {clock}, and has pulsed {}.", clocking.resets.join(" and "))
            }
        };
        facts + if is_terminal { " Type help for the commands." } else { "" }
    }
}
