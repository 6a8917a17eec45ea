//! The commands that move through time, and what is said at each stop.

use anyhow::{Context, Result, bail};
use fud3_sim::debug::{Radix, Reason, Stop, Trigger};

use super::Session;
use super::breakpoints::Breakpoint;
use crate::report::{self, Exit};

pub(super) fn count(text: &str) -> Result<u64> {
    text.replace('_', "").parse().ok().with_context(|| format!("expected a number of cycles, and found `{text}`"))
}

fn count_or_one(text: &str) -> Result<u64> {
    if text.is_empty() { Ok(1) } else { count(text) }
}

/// The condition after `until`, if the argument starts so.
fn until(session: &Session, argument: &str) -> Result<Option<Breakpoint>> {
    match argument.split_once(' ').unwrap_or((argument, "")) {
        ("until", "") => bail!("a condition must follow `until`"),
        ("until", condition) => Breakpoint::parse(session, condition, Trigger::IsTrue).map(Some),
        _ => Ok(None),
    }
}

pub(super) fn step(session: &mut Session, argument: &str) -> Result<()> {
    forward(session, count_or_one(argument)?, None)
}

pub(super) fn run(session: &mut Session, argument: &str) -> Result<()> {
    match until(session, argument)? {
        None if argument.starts_with(|c: char| c.is_ascii_digit()) => step(session, argument),
        None if !argument.is_empty() => bail!("write `run`, or `run until {argument}`"),
        goal => forward(session, u64::MAX, goal),
    }
}

/// Runs to the cycle whose values the first check to fail saw. A run that passes starts over.
pub(super) fn to_failure(session: &mut Session) -> Result<()> {
    let debugger = &mut session.live.debugger;
    let stop = debugger.forward(u64::MAX, &[])?;
    let failure = match (&stop.reason, &stop.failure) {
        (Reason::Interrupted, _) => return session.tell(stop, &[]),
        (Reason::Broken(error), _) => error,
        (_, Some(failure)) => failure,
        (_, None) => {
            debugger.restart()?;
            return report::print("cycle 0: the design runs to its end, and reports no failure\n");
        }
    };
    let is_before = matches!(stop.reason, Reason::Broken(_)) || debugger.back_to_failure()?;
    let when = if is_before { "just before" } else { "in the cycle of" };
    report::print(format!("cycle {}: {when} the failure at {failure}\n", debugger.cycle()))
}

fn forward(session: &mut Session, cycles: u64, goal: Option<Breakpoint>) -> Result<()> {
    let stops: Vec<_> = session.breakpoints.iter().chain(&goal).cloned().collect();
    let debugger = &mut session.live.debugger;
    let watches: Vec<_> = stops.iter().map(|stop| stop.watch(debugger)).collect::<Result<_>>()?;
    let stop = debugger.forward(cycles, &watches)?;
    let is_over = stop.hits.is_empty() && matches!(stop.reason, Reason::Finished | Reason::Idle);
    session.tell(stop, &stops)?;
    match goal {
        Some(goal) if is_over => bail!("the run is over, and `{}` {}", goal.written.text, goal.never()),
        _ => Ok(()),
    }
}

pub(super) fn back(session: &mut Session, argument: &str) -> Result<()> {
    if argument == "attempt" {
        let stop = session.live.debugger.back_to_attempt()?;
        return session.tell(stop, &[]);
    }
    let Some(goal) = until(session, argument)? else {
        let cycle = session.live.debugger.cycle().saturating_sub(count_or_one(argument)?);
        return go_to(session, &cycle.to_string());
    };
    let debugger = &mut session.live.debugger;
    let stop = debugger.back_until(goal.watch(debugger)?)?;
    if stop.hits.is_empty() && stop.reason != Reason::Interrupted {
        bail!("`{}` {} before cycle {}", goal.written.text, goal.never(), debugger.cycle());
    }
    session.tell(stop, &[goal])
}

pub(super) fn go_to(session: &mut Session, argument: &str) -> Result<()> {
    let stop = session.live.debugger.go_to(count(argument)?)?;
    session.tell(stop, &[])
}

pub(super) fn reset(session: &mut Session, _: &str) -> Result<()> {
    let stop = session.live.debugger.restart()?;
    session.tell(stop, &[])
}

impl Session {
    pub(super) fn tell_if_eventful(&mut self, stop: Stop) -> Result<()> {
        if stop.reason == Reason::Arrived && stop.failure.is_none() { Ok(()) } else { self.tell(stop, &[]) }
    }

    /// Says where the design is and why, with the watched values. `stops` are what it was watched for.
    pub(super) fn tell(&mut self, Stop { reason, hits, failure }: Stop, stops: &[Breakpoint]) -> Result<()> {
        let debugger = &mut self.live.debugger;
        let mut reasons = Vec::new();
        for hit in hits {
            let Breakpoint { number, written, .. } = &stops[hit.watch];
            let what = match hit.before {
                _ if written.is_line() => format!("{} has run", written.text),
                Some(before) => {
                    let now = debugger.show(&written.term(debugger)?, Radix::Natural)?;
                    format!("{} changed from {before} to {now}", written.text)
                }
                None => written.text.clone(),
            };
            reasons.push(number.map_or(String::new(), |number| format!("breakpoint {number}, ")) + &what);
        }
        match reason {
            Reason::Finished => reasons.push("finished".into()),
            Reason::Idle => reasons.push("nothing more will happen".into()),
            Reason::Interrupted => reasons.push("interrupted".into()),
            Reason::Arrived | Reason::Broken(_) => {}
        }
        let separator = if reasons.is_empty() { "" } else { ": " };
        report::print(format!("cycle {}{separator}{}\n", debugger.cycle(), reasons.join("; ")))?;
        self.show_watched()?;
        match (reason, failure) {
            (Reason::Interrupted, _) => bail!(Exit(130)),
            (Reason::Broken(error), _) => bail!(error),
            (_, Some(failure)) => bail!("the design failed: {failure}"),
            _ => Ok(()),
        }
    }
}
