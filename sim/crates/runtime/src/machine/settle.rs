//! Runs the combinational processes whose inputs have changed, until none is left.

use std::collections::BTreeMap;

use fud3_sim_ir::words::{mask, window};
use fud3_sim_ir::{Value, VarId};

use super::{Flow, Machine, Running, Unwind};
use crate::program::{Home, Program};
use crate::system::Failure;

/// How often one settling may go back to an earlier process. A loop through the bits of a vector needs a sweep
/// for each bit.
const MAX_SWEEPS: u32 = 100_000;

#[derive(Clone, Default)]
pub(super) struct Settling {
    /// A bit for each rank that must run.
    awake: Vec<u64>,
    /// A bit for each rank that the interpreter runs, and no accelerator.
    ours: Vec<u64>,
    /// Whether any of `awake` is set.
    is_needed: bool,
    /// The bits that the running process has flipped, by word.
    flips: Vec<(usize, VarId, u64)>,
    /// What the other variables that it has written were before.
    old_objects: Vec<(VarId, Value)>,
    /// The ranks that failed when they last ran, each with what it has yet to report.
    failures: BTreeMap<u32, Vec<Failure>>,
}

impl Settling {
    pub fn new(program: &Program) -> Self {
        let words = program.logic.ranked.len().div_ceil(64);
        Self { awake: vec![0; words], ours: vec![u64::MAX; words], ..Self::default() }
    }

    #[inline]
    pub fn wake(&mut self, rank: u32) {
        let (word, bit) = (rank as usize / 64, 1 << (rank % 64));
        let ours = self.ours[word] & bit;
        self.awake[word] |= ours;
        self.is_needed |= ours != 0;
    }

    /// Whether any process failed when it last ran.
    pub fn is_failing(&self) -> bool {
        !self.failures.is_empty()
    }

    pub fn is_ours(&self, rank: u32) -> bool {
        self.ours[rank as usize / 64] >> (rank % 64) & 1 == 1
    }

    pub fn set_ours(&mut self, rank: u32, is_ours: bool) {
        fud3_sim_ir::words::deposit(&mut self.ours, rank, 1, is_ours.into());
    }

    #[inline]
    pub fn note_word(&mut self, var: VarId, at: usize, difference: u64) {
        match self.flips.last_mut() {
            Some((last, _, flipped)) if *last == at => *flipped ^= difference,
            _ => self.flips.push((at, var, difference)),
        }
    }

    pub fn note_object(&mut self, var: VarId, old: &Value) {
        if self.old_objects.iter().all(|(noted, _)| *noted != var) {
            self.old_objects.push((var, old.clone()));
        }
    }

    /// The first of these ranks that must run.
    fn first_awake(&self, ranks: std::ops::Range<u32>) -> Option<u32> {
        ranks.clone().step_by(64).find_map(|at| {
            let bits = window(&self.awake, at.into()) & mask(ranks.end - at);
            (bits != 0).then(|| at + bits.trailing_zeros())
        })
    }

    /// Clears and returns the first rank from `from` on that must run.
    #[inline]
    fn take_next(&mut self, from: u32) -> Option<u32> {
        let mut word = from as usize / 64;
        let mut bits = self.awake.get(word)? & u64::MAX << (from % 64);
        while bits == 0 {
            word += 1;
            bits = *self.awake.get(word)?;
        }
        self.awake[word] ^= bits & bits.wrapping_neg();
        Some(word as u32 * 64 + bits.trailing_zeros())
    }
}

impl Machine<'_> {
    /// Brings all combinational logic up to date, the accelerator's too.
    #[inline]
    pub(super) fn settle(&mut self) -> Flow {
        let mut sweeps = 0;
        loop {
            self.settle_accelerator();
            if self.is_careful {
                self.apply_forces()?;
            }
            if !self.state.settling.is_needed && !self.acceleration.needs_settling() {
                return Ok(());
            }
            let last = self.sweep()?;
            sweeps += 1;
            if sweeps > MAX_SWEEPS
                && let Some(rank) = last
            {
                return Err(self.never_settles(rank));
            }
        }
    }

    /// Runs each process that must, in rank order, and returns the first that ran. A loop goes round until it has
    /// settled, so that a latch behind it sees none of the values on the way.
    fn sweep(&mut self) -> Flow<Option<u32>> {
        let mut first = None;
        let mut from = 0;
        let mut count = 0;
        let mut rounds = 0;
        while let Some(rank) = self.state.settling.take_next(from) {
            self.run_comb(rank)?;
            first = first.or(Some(rank));
            from = rank + 1;
            count += 1;
            if let Some((start, last)) = self.program.logic.ranked[rank as usize].feedback
                && self.state.settling.first_awake(from..last + 1).is_none()
            {
                match self.state.settling.first_awake(start..from) {
                    Some(again) if rounds == MAX_SWEEPS || self.spend(std::mem::take(&mut count))? => {
                        return Err(self.never_settles(again));
                    }
                    Some(again) => {
                        from = again;
                        rounds += 1;
                    }
                    None => rounds = 0,
                }
            }
        }
        self.state.settling.is_needed = self.state.settling.awake.iter().any(|&bits| bits != 0);
        match first {
            Some(rank) if self.spend(count)? && self.state.settling.is_needed => Err(self.never_settles(rank)),
            _ => Ok(first),
        }
    }

    #[inline(always)]
    pub(super) fn run_comb(&mut self, rank: u32) -> Flow {
        let comb = self.program.logic.ranked[rank as usize];
        if !self.state.settling.failures.is_empty() {
            self.state.settling.failures.remove(&rank);
        }
        let outer = std::mem::replace(&mut self.running, Running::Comb { rank, journal: !comb.is_direct });
        let ran = self.run_process(&self.program.design.processes[comb.process.index()]);
        self.running = Running::Other;
        if !comb.is_direct {
            self.announce_journal();
        }
        self.running = outer;
        ran
    }

    /// Announces the changes that the process which has just ended did not undo.
    fn announce_journal(&mut self) {
        let mut flips = std::mem::take(&mut self.state.settling.flips);
        flips.sort_unstable_by_key(|&(at, ..)| at);
        for word in flips.chunk_by(|a, b| a.0 == b.0) {
            let difference = word.iter().fold(0, |difference, (_, _, flipped)| difference ^ flipped);
            if difference != 0 {
                self.announce(word[0].1, word[0].0, difference);
            }
        }
        flips.clear();
        self.state.settling.flips = flips;
        while let Some((var, old)) = self.state.settling.old_objects.pop() {
            if matches!(self.program.homes[var.index()], Home::Object(slot) if self.state.objects[slot as usize] != old)
            {
                self.announce_all(var);
            }
        }
    }

    /// Keeps a failure of a combinational process for the end of the time step. Hands any other back.
    pub(crate) fn defer(&mut self, failure: Failure) -> Option<Failure> {
        let Running::Comb { rank, .. } = self.running else { return Some(failure) };
        self.state.settling.failures.entry(rank).or_default().push(failure);
        None
    }

    #[inline]
    pub(super) fn report_deferred(&mut self) -> Flow {
        if !self.state.settling.is_failing() {
            return Ok(());
        }
        let pending: Vec<_> = self.state.settling.failures.values_mut().map(std::mem::take).collect();
        for failures in pending {
            let reported = failures.into_iter().try_for_each(|failure| self.report(failure));
            self.end_process(reported)?;
        }
        Ok(())
    }

    /// The first process of a late sweep was woken by a later one, so it is part of the loop.
    #[cold]
    fn never_settles(&mut self, rank: u32) -> Unwind {
        let (design, logic) = (&self.program.design, &self.program.logic);
        let outputs = &logic.outputs[rank as usize];
        let culprit = outputs.iter().find(|&&var| logic.readers(var).next().is_some()).or(outputs.first());
        let name = culprit.map_or("this logic".into(), |&var| format!("`{}`", design.var_path(var)));
        let location = design.processes[logic.ranked[rank as usize].process.index()].location;
        self.fail_at(
            location,
            format!("{name} is in a combinational loop that never settles, at time {}", self.state.time),
        )
    }
}
