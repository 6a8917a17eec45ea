//! Checks a formula by taking its derivatives during the run.

use std::collections::BTreeMap;

use crate::property::{Attempt, Machine};
use crate::{Formula, Letter, Verdict};

/// The open attempts of one assertion. Those with the same future are kept as one, with a count.
#[derive(Clone)]
pub struct Attempts<L> {
    machine: Option<Machine<L>>,
    /// The local variables of the attempts that start at the next step.
    queued: Vec<L>,
    open: BTreeMap<Attempt<L>, Group>,
}

#[derive(Clone, Copy)]
struct Group {
    count: u64,
    /// When the oldest of them began.
    began: u64,
}

/// How many attempts came to each verdict at one step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Verdicts {
    pub failures: u64,
    pub passes: u64,
    pub vacuous: u64,
    /// When the oldest of those that failed began.
    pub began: u64,
}

impl<L> Default for Attempts<L> {
    fn default() -> Self {
        Self { machine: None, queued: Vec::new(), open: BTreeMap::new() }
    }
}

impl<L: Clone + Ord> Attempts<L> {
    /// Has an attempt start at the next step.
    pub fn queue(&mut self, locals: L) {
        self.queued.push(locals);
    }

    /// Drops the attempts that have started.
    pub fn abandon(&mut self) {
        self.open.clear();
    }

    /// How many different futures it keeps.
    pub fn size(&self) -> usize {
        self.queued.len() + self.open.len()
    }

    /// Takes a step at this time. The formula must be the same at each.
    pub fn step<T: Letter<Locals = L>>(
        &mut self,
        formula: &Formula,
        time: u64,
        letter: &mut T,
    ) -> Result<Verdicts, T::Error> {
        let machine = self.machine.get_or_insert_with(|| Machine::new(formula));
        let new = self.queued.drain(..).map(|locals| (machine.start(locals), Group { count: 1, began: time }));
        let mut verdicts = Verdicts::default();
        for (attempt, group) in std::mem::take(&mut self.open).into_iter().chain(new) {
            let outcome = machine.step(&attempt, letter)?;
            outcome.verdict.into_iter().for_each(|verdict| verdicts.add(verdict, group));
            if let Some(next) = outcome.next {
                let merged = self.open.entry(next).or_insert(Group { count: 0, ..group });
                merged.count += group.count;
                merged.began = merged.began.min(group.began);
            }
        }
        Ok(verdicts)
    }

    /// The failures if the run ends now.
    pub fn at_end(&self) -> Verdicts {
        let mut verdicts = Verdicts::default();
        for (_, &group) in self.open.iter().filter(|(attempt, _)| attempt.fails_at_end()) {
            verdicts.add(Verdict::Fail, group);
        }
        verdicts
    }
}

impl Verdicts {
    fn add(&mut self, verdict: Verdict, group: Group) {
        if verdict == Verdict::Fail && (self.failures == 0 || group.began < self.began) {
            self.began = group.began;
        }
        let count = match verdict {
            Verdict::Fail => &mut self.failures,
            Verdict::Pass => &mut self.passes,
            Verdict::Vacuous => &mut self.vacuous,
        };
        *count += group.count;
    }
}
