//! Follows an X or a Z back, through logic and through time, to where it began.

use fud3_sim_ir::{Design, Expr, Node, Plane, Process, ProcessKind, Signal, UnaryOp, Usage, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::blame::{Bit, Cause, Replay, is_unknown, is_unpacked_part};
use super::term::Kind;
use super::{Debugger, Radix, Reason, Term, Trigger, Watch};
use crate::{Error, Result};

/// How many signals are followed before it gives up.
const MAX_LINKS: usize = 1000;

/// The way that an unknown value has come.
pub struct Trail {
    /// From the signal that was asked about, backwards.
    pub links: Vec<Link>,
    pub origin: String,
}

pub struct Link {
    pub cycle: u64,
    pub signal: String,
    pub value: String,
    /// The file and line of what gave it that value, or else of its declaration.
    pub place: String,
}

impl Debugger {
    /// Looks into earlier cycles, and comes back to the present one.
    pub fn why(&mut self, term: &Term) -> Result<Trail> {
        let present = self.cycle();
        let design = self.names.hierarchy.design.0.ir().clone();
        let trail = Search::new(self, &design).follow(term);
        self.go_to(present)?;
        trail
    }
}

struct Search<'a> {
    debugger: &'a mut Debugger,
    design: &'a Design,
    writers: FxHashMap<VarId, Vec<&'a Process>>,
    /// The bits that the trail has passed, each with its cycle.
    seen: FxHashSet<(Bit, u64)>,
    /// The registers on the trail that have never been known.
    unset: FxHashSet<(VarId, Vec<usize>)>,
}

/// What gave a bit its value, and from what.
type Step<'a> = (Option<&'a Process>, Cause);

impl<'a> Search<'a> {
    fn new(debugger: &'a mut Debugger, design: &'a Design) -> Self {
        let mut writers = FxHashMap::<_, Vec<_>>::default();
        for process in &design.processes {
            for var in Usage::of_process(design, process).writes {
                writers.entry(var).or_default().push(process);
            }
        }
        Self { debugger, design, writers, seen: FxHashSet::default(), unset: FxHashSet::default() }
    }

    fn follow(&mut self, term: &Term) -> Result<Trail> {
        let expr = term.scalar()?.expr;
        if Node::Expr(&expr).any(&mut |node| matches!(node, Node::Expr(part) if is_unpacked_part(part))) {
            return Err(Error::new("`why` does not look into a queue or an unpacked struct; try `drivers`"));
        }
        let run = &mut self.debugger.run;
        let cause = Replay::new(self.design, &mut |var, index| run.peek(var, index).ok()).cause_of(&expr, 0);
        let mut cause = cause.ok_or_else(|| Error::new(format!("`{}` holds no X or Z", term.text())))?;
        let mut links = Vec::new();
        loop {
            let bit = match cause {
                Cause::Made(origin) => return Ok(Trail { links, origin: origin.into() }),
                _ if self.seen.len() == MAX_LINKS => return Ok(Trail { links, origin: "it goes further back".into() }),
                Cause::Read(bit) => bit,
            };
            let cycle = self.debugger.cycle();
            let named = self.name(&bit)?;
            let writer;
            (writer, cause) = self.step(&bit)?;
            let location = writer.map_or(self.design.vars[bit.var.index()].location, |process| process.location);
            let place = self.design.describe(location);
            links.extend(named.map(|(signal, value)| Link { cycle, signal, value, place }));
        }
    }

    /// Leaves the debugger in the cycle in which the cause is to be looked at.
    fn step(&mut self, bit: &Bit) -> Result<Step<'a>> {
        let cycle = self.debugger.cycle();
        let is_new = self.seen.insert((bit.clone(), cycle));
        if is_new && let Some(step) = self.replay(bit, ProcessKind::is_logic) {
            return Ok(step);
        }
        let is_clocked = |kind: &ProcessKind| matches!(kind, ProcessKind::Clocked(_));
        if self.go_back_until_known(bit)? {
            if let Some(step) = self.replay(bit, is_clocked) {
                return Ok(step);
            }
            self.debugger.go_to(self.debugger.cycle() + 1)?;
            if self.debugger.cycle() < cycle
                && let Some(step) = self.replay(bit, ProcessKind::is_logic)
            {
                return Ok(step);
            }
            let writer = self.writers_of(bit.var).first().copied();
            return Ok((writer, Cause::Made("it was written between two edges of the clock, or poked")));
        }
        if cycle > 0 && self.unset.insert((bit.var, bit.index.clone())) {
            self.debugger.go_to(cycle - 1)?;
            match self.replay(bit, is_clocked) {
                Some((_, Cause::Read(source))) if self.unset.contains(&(source.var, source.index.clone())) => {}
                Some(step) => return Ok(step),
                None => {}
            }
        }
        let is_floating =
            self.debugger.run.peek(bit.var, &bit.index)?.to_logic().is_some_and(|it| it.digit(bit.at) == 'z');
        Ok((None, Cause::Made(if is_floating { "nothing drives it" } else { "it has had no value since the start" })))
    }

    fn writers_of(&self, var: VarId) -> Vec<&'a Process> {
        self.writers.get(&var).cloned().unwrap_or_default()
    }

    /// Asks the processes of some kind that write a bit.
    fn replay(&mut self, bit: &Bit, is_asked: impl Fn(&ProcessKind) -> bool) -> Option<Step<'a>> {
        self.writers_of(bit.var).into_iter().filter(|process| is_asked(&process.kind)).find_map(|process| {
            let run = &mut self.debugger.run;
            let mut peek = |var, index: &[usize]| run.peek(var, index).ok();
            Some((Some(process), Replay::new(self.design, &mut peek).cause_in(&process.body, bit)?))
        })
    }

    /// Returns whether there is such a cycle.
    fn go_back_until_known(&mut self, bit: &Bit) -> Result<bool> {
        let whole = Expr::var(bit.var, self.design.vars[bit.var.index()].ty.clone());
        let vector = bit.index.iter().fold(whole, |array, &index| array.element(Expr::number(64, index as u64)));
        let is_known = Expr::unary(UnaryOp::Not, vector.slice(bit.at, 1).plane(Plane::Unknown));
        let stop = self.debugger.back_until(Watch::new(Term::vector("", is_known, false), Trigger::IsTrue)?)?;
        if stop.reason == Reason::Interrupted {
            return Err(Error::new("interrupted"));
        }
        let value = self.debugger.run.peek(bit.var, &bit.index)?.to_logic();
        Ok(value.is_some_and(|value| !is_unknown(&value, bit.at)))
    }

    /// The name and the value of the vector that holds a bit, unless the compiler made it.
    fn name(&mut self, bit: &Bit) -> Result<Option<(String, String)>> {
        let path = self.design.var_path(bit.var);
        let names = &self.debugger.names;
        let Some(Signal { first_indices, .. }) = names.hierarchy.design.0.signals().get(&path) else { return Ok(None) };
        let mut term = names.term("", &path)?;
        for (dimension, &index) in bit.index.iter().enumerate() {
            let index = index as i64 + i64::from(first_indices.get(dimension).copied().unwrap_or(0));
            // A memory that has its data file's shape goes by its name alone.
            let Ok(element) = term.select(&Term::new(&index.to_string(), Kind::Number)) else { break };
            term = element;
        }
        Ok(Some((term.text().to_owned(), self.debugger.show(&term, Radix::Natural)?)))
    }
}
