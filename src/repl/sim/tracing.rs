//! The commands that lead from a value to its cause.

use anyhow::{Result, bail};
use fud3_sim::debug::{Difference, Link, Place, Trail};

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
    let debugger = &session.live.debugger;
    list(session, debugger.drivers(&session.written(argument).term(debugger)?)?, &format!("nothing drives {argument}"))
}

pub(super) fn readers(session: &mut Session, argument: &str) -> Result<()> {
    let debugger = &session.live.debugger;
    list(session, debugger.readers(&session.written(argument).term(debugger)?)?, &format!("nothing reads {argument}"))
}

fn list(session: &Session, places: Vec<Place>, if_none: &str) -> Result<()> {
    if places.is_empty() {
        return report::print(format!("{if_none}\n"));
    }
    for Place { file, line, scope } in places {
        // A source that a step has made is in no folder of the user's.
        let source = std::fs::read(session.live.folder.join(&file)).unwrap_or_default();
        let text =
            String::from_utf8_lossy(&source).lines().nth(line as usize - 1).map(|text| format!(": {}", text.trim()));
        let within = if scope == session.scope { String::new() } else { format!(" in {}", session.relative(&scope)) };
        report::print(format!("{file}:{line}{within}{}\n", text.unwrap_or_default()))?;
    }
    Ok(())
}

/// Leaves the open design in the cycle in which it parts from the other.
pub(super) fn compare(repl: &mut Repl<'_>, session: &mut Session, argument: &str) -> Result<()> {
    let mut other = Live::build(repl, &Subject::parse(argument)?)?;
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
