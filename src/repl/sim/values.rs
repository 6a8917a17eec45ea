//! The commands that read and write signals.

use anyhow::{Result, bail, ensure};
use fud3_sim::debug::{Radix, Term};

use super::Session;
use crate::report;

impl Session {
    fn equation(&mut self, term: &Term, radix: Radix) -> Result<String> {
        Ok(format!("{} = {}", term.text(), self.live.debugger.show(term, radix)?))
    }

    pub(super) fn watched_terms(&self) -> Result<Vec<(Term, Radix)>> {
        self.watched.iter().map(|(written, radix)| Ok((written.term(&self.live.debugger)?, *radix))).collect()
    }

    pub(super) fn show_watched(&mut self) -> Result<()> {
        for (term, radix) in self.watched_terms()? {
            report::print(format!("  {}\n", self.equation(&term, radix)?))?;
        }
        Ok(())
    }
}

pub(super) fn peek(session: &mut Session, argument: &str, radix: Radix) -> Result<()> {
    session.terms(argument)?.iter().try_for_each(|term| report::print(session.equation(term, radix)? + "\n"))
}

pub(super) fn poke(session: &mut Session, argument: &str) -> Result<()> {
    let terms = match argument
        .split_once('=')
        .filter(|(place, value)| !place.ends_with(['!', '<', '>']) && !value.starts_with('='))
    {
        Some((place, value)) => [session.terms(place)?, session.terms(value)?].concat(),
        None => session.terms(argument)?,
    };
    let [place, value] = &terms[..] else { bail!("write `poke SIGNAL VALUE`, or `poke MEMORY [VALUE, ...]`") };
    let (stop, dropped) = session.live.debugger.poke(place, value)?;
    if dropped > 0 {
        report::warning(format!("this drops the pokes of later cycles, {dropped} in all"));
    }
    session.tell_if_eventful(stop)
}

pub(super) fn pokes(session: &mut Session, _: &str) -> Result<()> {
    let all: String = session.live.debugger.pokes().map(|(cycle, text)| format!("cycle {cycle}: {text}\n")).collect();
    report::print(if all.is_empty() { "no pokes\n" } else { &all })
}

pub(super) fn expect(session: &mut Session, argument: &str) -> Result<()> {
    let condition = session.written(argument).term(&session.live.debugger)?;
    if session.live.debugger.holds(&condition)? {
        return Ok(());
    }
    let mut facts = Vec::new();
    for operand in condition.operands() {
        let fact = session.equation(operand, Radix::Natural)?;
        facts.extend((!facts.contains(&fact)).then_some(fact));
    }
    let but = if facts.is_empty() { String::new() } else { format!(", but {}", facts.join(" and ")) };
    bail!("expected `{argument}` in cycle {}{but}", session.live.debugger.cycle())
}

pub(super) fn watch(session: &mut Session, argument: &str, radix: Radix) -> Result<()> {
    for term in session.terms(argument)? {
        session.equation(&term, radix)?;
        let written = session.written(term.text());
        session.watched.retain(|watched| watched.0 != written);
        session.watched.push((written, radix));
    }
    ensure!(!session.watched.is_empty(), "nothing is watched; write `watch EXPR...`");
    session.show_watched()
}

pub(super) fn unwatch(session: &mut Session, argument: &str) -> Result<()> {
    let is_named = |session: &Session, text: &str| session.watched.iter().any(|watched| watched.0.text == text);
    let named = match is_named(session, argument) {
        true => vec![argument.to_owned()],
        false => session.terms(argument)?.iter().map(|term| term.text().to_owned()).collect(),
    };
    if let Some(stranger) = named.iter().find(|text| !is_named(session, text)) {
        bail!("`{stranger}` is not watched");
    }
    session.watched.retain(|watched| !named.is_empty() && !named.contains(&watched.0.text));
    Ok(())
}
