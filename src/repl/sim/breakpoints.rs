//! What a run stops for.

use anyhow::{Result, ensure};
use fud3_sim::debug::{Debugger, Trigger, Watch};

use super::{Session, Written};
use crate::report;

#[derive(Clone)]
pub(super) struct Breakpoint {
    /// None for the goal of an `until`.
    pub number: Option<u64>,
    pub written: Written,
    trigger: Trigger,
}

impl Breakpoint {
    /// `for_condition` is the trigger unless the text asks for a change.
    pub fn parse(session: &Session, text: &str, for_condition: Trigger) -> Result<Self> {
        let changing = match text.strip_prefix("change ") {
            // A signal may be called `change`.
            Some(rest) if session.written(text).term(&session.live.debugger).is_err() => Some(rest.trim()),
            _ => None,
        };
        let written = session.written(changing.unwrap_or(text.trim()));
        let term = written.term(&session.live.debugger)?;
        ensure!(
            !term.is_number(),
            "`{text}` never changes; write a line as `FILE:{text}`, or a cycle as `cycle == {text}`"
        );
        let is_change = changing.is_some() || written.is_line() || !term.is_bit();
        Ok(Self { number: None, written, trigger: if is_change { Trigger::Changes } else { for_condition } })
    }

    pub fn watch(&self, debugger: &Debugger) -> Result<Watch> {
        Ok(Watch::new(self.written.term(debugger)?, self.trigger)?)
    }

    pub fn never(&self) -> &'static str {
        match self.trigger {
            _ if self.written.is_line() => "never ran",
            Trigger::Changes => "never changed",
            _ => "was never true",
        }
    }

    fn describe(&self) -> String {
        let event = match self.trigger {
            _ if self.written.is_line() => "runs",
            Trigger::Changes => "changes",
            _ => "becomes true",
        };
        format!("breakpoint {}: when {} {event}\n", self.number.unwrap_or(0), self.written.text)
    }
}

pub(super) fn set(session: &mut Session, argument: &str) -> Result<()> {
    if argument.is_empty() {
        let all: String = session.breakpoints.iter().map(Breakpoint::describe).collect();
        return report::print(if all.is_empty() { "no breakpoints\n" } else { &all });
    }
    let number = session.breakpoints.last().and_then(|last| last.number).unwrap_or(0) + 1;
    let breakpoint = Breakpoint { number: Some(number), ..Breakpoint::parse(session, argument, Trigger::BecomesTrue)? };
    breakpoint.watch(&session.live.debugger)?;
    let description = breakpoint.describe();
    session.breakpoints.push(breakpoint);
    report::print(description)
}

pub(super) fn delete(session: &mut Session, argument: &str) -> Result<()> {
    let before = session.breakpoints.len();
    session.breakpoints.retain(|breakpoint| !argument.is_empty() && breakpoint.number != argument.parse().ok());
    ensure!(
        argument.is_empty() || session.breakpoints.len() < before,
        "there is no breakpoint {argument}; `break` lists them"
    );
    Ok(())
}
