//! The commands that lead from a value to its cause.

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::{Result, bail};
use fud3_sim::debug::{Difference, Link, Place, Role, Trail};

use super::route::Subject;
use super::{Live, Session};
use crate::repl::Repl;
use crate::report;

/// How many of the signals on which two runs part are shown.
const DIFFERENCES: usize = 8;

impl Session {
    /// A full name as it is written in the present scope.
    fn relative<'a>(&self, path: &'a str) -> &'a str {
        path.strip_prefix(&self.scope).and_then(|rest| rest.strip_prefix('.')).unwrap_or(path)
    }
}

pub(super) fn why(session: &mut Session, argument: &str) -> Result<()> {
    let term = session.written(argument).term(&session.live.debugger)?;
    let Trail { links, origin } = session.live.debugger.why(&term)?;
    for Link { cycle, signal, value, place } in links {
        report::print(format!("cycle {cycle}: {} = {value}, from {place}\n", session.relative(&signal)))?;
    }
    report::print(format!("{origin}\n"))
}

pub(super) fn drivers(session: &mut Session, argument: &str) -> Result<()> {
    list(session, argument, Role::Driver)
}

pub(super) fn readers(session: &mut Session, argument: &str) -> Result<()> {
    list(session, argument, Role::Reader)
}

fn list(session: &Session, signal: &str, role: Role) -> Result<()> {
    let mut texts = HashMap::<String, Rc<str>>::new();
    let mut source = |file: &str| {
        // A source that a step has made is in no folder of the user's.
        let read =
            || String::from_utf8_lossy(&std::fs::read(session.live.folder.join(file)).unwrap_or_default()).into();
        texts.entry(file.into()).or_insert_with(read).clone()
    };
    let debugger = &session.live.debugger;
    let places = debugger.users(&session.written(signal).term(debugger)?, role, &mut source)?;
    if places.is_empty() {
        return report::print(format!("nothing {} {signal}\n", if role == Role::Driver { "drives" } else { "reads" }));
    }
    for Place { file, line, scope } in places {
        let text = source(&file).lines().nth(line as usize - 1).map(|text| format!(": {}", text.trim()));
        let within = if scope == session.scope { String::new() } else { format!(" in {}", session.relative(&scope)) };
        report::print(format!("{file}:{line}{within}{}\n", text.unwrap_or_default()))?;
    }
    Ok(())
}

/// Leaves the open design in the cycle in which it parts from the other.
pub(super) fn compare(repl: &mut Repl<'_>, session: &mut Session, argument: &str) -> Result<()> {
    let mut subject = Subject::parse(argument)?;
    subject.clock = subject.clock.or_else(|| session.subject.clock.clone());
    let mut other = Live::build(repl, &subject)?;
    other.debugger.silence();
    other.debugger.start()?;
    let differences = session.live.debugger.part_from(&mut other.debugger)?;
    let cycle = session.live.debugger.cycle();
    if differences.is_empty() {
        bail!("the two runs agree until one ends, in cycle {cycle}");
    }
    report::print(format!("cycle {cycle}: the runs part\n"))?;
    for Difference { signal, ours, theirs } in differences.iter().take(DIFFERENCES) {
        report::print(format!("  {} = {ours}, and {theirs} in {argument}\n", session.relative(signal)))?;
    }
    if differences.len() > DIFFERENCES {
        report::print(format!("  and {} more\n", differences.len() - DIFFERENCES))?;
    }
    Ok(())
}
