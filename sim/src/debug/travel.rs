//! The moves from one cycle to another.

use std::path::Path;

use fud3_sim_ir::Bits;
use fud3_sim_runtime::Status;

use super::run::Journey;
use super::{Debugger, Radix, Sample, Term, Trigger, Watch};
use crate::{Error, Result};

/// How a move ended.
pub struct Stop {
    pub reason: Reason,
    /// The watches that fired in this cycle.
    pub hits: Vec<Hit>,
    /// The first `$error`, `$fatal` or failed assertion on the way.
    pub failure: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// At the cycle that was asked for, or at a hit or a failure.
    Arrived,
    Finished,
    /// Nothing more will happen, unless something is poked.
    Idle,
    Interrupted,
    /// The next time step ends in this error.
    Broken(String),
}

pub struct Hit {
    /// Its place among the watches.
    pub watch: usize,
    /// For a change, the value in the cycle before.
    pub before: Option<String>,
}

impl Debugger {
    /// Runs to cycle 0.
    pub fn start(&mut self) -> Result<Stop> {
        let started = self.run.run_until(0);
        if started.is_err() {
            // What it printed helps to find the error, which is the one to tell.
            let _ = self.output.publish(0);
        }
        let status = started?;
        self.edge = self.get(self.watcher.edges)?;
        self.first_edge = self.first_edge.max(self.edge);
        if status == Status::Finished {
            self.remember()?;
            self.finish()?;
        }
        self.publish(0, false)?;
        self.advance(self.first_edge, false)
    }

    /// Runs silently to the cycle at which another version of the design is, with its pokes. It also gives a
    /// complaint for each poke that no longer fits.
    pub fn resume(&mut self, earlier: &Self) -> Result<(Stop, Vec<String>)> {
        let lost = self.adopt_pokes(earlier);
        self.output.fresh_from = u64::MAX;
        let mut stop = self.start()?;
        if stop.reason == Reason::Arrived {
            stop = self.go_to(earlier.cycle())?;
        }
        self.output.fresh_from = self.run.time().saturating_add(1);
        Ok((stop, lost))
    }

    /// Goes to cycle 0, and forgets the pokes and what has been printed.
    pub fn restart(&mut self) -> Result<Stop> {
        self.history.truncate(|moment| moment.edge <= self.first_edge && moment.pokes_done == 0);
        self.recall()?;
        self.pokes.clear();
        let stop = self.advance(self.first_edge, false)?;
        self.output.fresh_from = self.run.time().saturating_add(1);
        Ok(stop)
    }

    /// Goes back or forth, and stops for nothing on the way.
    pub fn go_to(&mut self, cycle: u64) -> Result<Stop> {
        let edge = cycle.saturating_add(self.first_edge);
        if edge < self.edge {
            self.history.truncate(|moment| moment.edge <= edge);
            self.recall()?;
        }
        self.advance(edge, false)
    }

    /// Runs this many cycles, or up to the first later one in which a watch fires or the design fails.
    pub fn forward(&mut self, cycles: u64, watches: &[Watch]) -> Result<Stop> {
        let target = self.edge.saturating_add(cycles);
        // The watcher would find a condition that holds already in this very cycle, so it watches for a rise.
        let mut rises = watches.to_vec();
        let levels = rises.iter_mut().filter(|watch| watch.trigger == Trigger::IsTrue);
        levels.for_each(|watch| watch.trigger = Trigger::BecomesTrue);
        self.install(&rises)?;
        let before = self.prime()?;
        if self.is_finished || cycles == 0 {
            return self.advance(self.edge, false);
        }
        let mut stop = self.advance(self.edge + 1, true)?;
        stop.hits = self.hits(watches, &before)?;
        let goes_on = stop.reason == Reason::Arrived && stop.hits.is_empty() && stop.failure.is_none();
        if goes_on && self.edge < target { self.advance(target, true) } else { Ok(stop) }
    }

    /// Goes to the latest earlier cycle in which the watch fires. If there is none, it stays where it is.
    pub fn back_until(&mut self, watch: Watch) -> Result<Stop> {
        let origin = self.cycle();
        let watches = [watch];
        self.install(&watches)?;
        let mut end = origin;
        while end > 0 {
            let checkpoint = self.history.edge_before(self.first_edge + end - 1);
            let start = checkpoint.map_or(0, |edge| edge.saturating_sub(self.first_edge));
            let mut stop = self.go_to(start)?;
            if stop.reason != Reason::Interrupted {
                self.prime()?;
                stop = self.go_to(end)?;
            }
            if stop.reason == Reason::Interrupted {
                return Ok(stop);
            }
            if let Some(edge) = self.get(self.watcher.last_fired)?.checked_sub(1) {
                stop = self.go_to(edge - self.first_edge)?;
                let before = self.last_seen()?;
                stop.hits = self.hits(&watches, &before)?;
                if stop.hits.is_empty() && self.cycle() + 1 < origin {
                    stop = self.go_to(self.cycle() + 1)?;
                    stop.hits = self.hits(&watches, &before)?;
                }
                if !stop.hits.is_empty() || stop.reason == Reason::Interrupted {
                    return Ok(stop);
                }
                end = edge - self.first_edge;
            } else {
                // A change in the first cycle of a stretch shows only against the stretch before.
                end = if start == 0 { 0 } else { start + 1 };
            }
        }
        self.go_to(origin)
    }

    /// Goes from the cycle of the first failure to the one whose values its check saw, and says whether it went back.
    /// A check at an edge saw the cycle before, and one between two edges saw its own.
    pub fn back_to_failure(&mut self) -> Result<bool> {
        let cycle = self.cycle();
        if cycle == 0 {
            return Ok(false);
        }
        self.go_to(cycle - 1)?;
        self.set(self.watcher.target, u64::MAX)?;
        let edge = self.run.time().saturating_add(1);
        let is_at_edge = self.run.run_until(edge).is_err() || self.run.failure_count() > 0;
        self.recall()?;
        if !is_at_edge {
            self.go_to(cycle)?;
        }
        Ok(is_at_edge)
    }

    /// Goes back to the cycle whose values the latest attempt of an assertion to fail sampled first.
    pub fn back_to_attempt(&mut self) -> Result<Stop> {
        let attempt = self.run.last_failed_attempt().ok_or(Error::new("no concurrent assertion has failed so far"))?;
        // Most attempts are short, and a short way back is cheap.
        let mut stride = 1;
        loop {
            let stop = self.go_to(self.cycle().saturating_sub(stride))?;
            if stop.reason == Reason::Interrupted {
                return Ok(stop);
            }
            if self.run.time() < attempt.began || self.cycle() == 0 {
                break;
            }
            stride *= 2;
        }
        let mut before = self.cycle();
        while stride > 1 {
            stride /= 2;
            let stop = self.go_to(before + stride)?;
            if stop.reason == Reason::Interrupted {
                return Ok(stop);
            }
            if self.run.time() < attempt.began {
                before = self.cycle();
            }
        }
        self.go_to(before)
    }

    /// The values of some terms in each of the last cycles, up to the present one.
    pub fn samples(&mut self, terms: &[(Term, Radix)], cycles: u64) -> Result<Vec<Vec<Sample>>> {
        let mut rows = vec![Vec::new(); terms.len()];
        terms.iter().try_for_each(|(term, radix)| self.sample(term, *radix).map(drop))?;
        for cycle in (self.cycle() + 1).saturating_sub(cycles)..=self.cycle() {
            if self.go_to(cycle)?.reason == Reason::Interrupted {
                return Err(self.interrupted());
            }
            for ((term, radix), row) in terms.iter().zip(&mut rows) {
                row.push(self.sample(term, *radix)?);
            }
        }
        Ok(rows)
    }

    /// Replays the cycles from `first` to the present one into a VCD or FST file.
    pub fn record(&mut self, path: &Path, first: u64) -> Result<()> {
        let cycle = self.cycle();
        let time = self.run.time();
        let pokes = self.pokes_done;
        if first == 0 {
            self.history.truncate(|_| false);
            self.recall()?;
        } else if self.go_to(first)?.reason == Reason::Interrupted {
            return Err(self.interrupted());
        }
        self.remember()?;
        self.set(self.watcher.target, u64::MAX)?;
        self.set(self.watcher.is_armed, 0)?;
        self.reinstall()?;
        let replayed = self.replay_into(path, time, pokes);
        let closed = self.run.stop_recording();
        self.output.discard();
        match replayed {
            Ok(()) => self.edge = self.get(self.watcher.edges)?,
            Err(_) => self.recall()?,
        }
        self.reinstall()?;
        self.go_to(cycle)?;
        replayed.and(closed.map_err(Error::from))
    }

    /// A waveform cannot take back an edge, so this goes by the times that the pokes are known to have.
    fn replay_into(&mut self, path: &Path, end: u64, pokes: usize) -> Result<()> {
        self.run.start_recording(path.into())?;
        self.compile(true)?;
        loop {
            let poke = self.pokes[..pokes].get(self.pokes_done).map(|poke| poke.time);
            if self.run.run_until(poke.unwrap_or(end))? == Status::Interrupted {
                self.cancel.store(false, std::sync::atomic::Ordering::Relaxed);
                return Err(Error::new("interrupted"));
            }
            match poke {
                Some(_) => self.apply_next_poke()?,
                None => return Ok(()),
            }
        }
    }

    fn interrupted(&self) -> Error {
        Error::new(format!("interrupted at cycle {}", self.cycle()))
    }

    /// Runs to a later edge, and makes the pokes on the way.
    pub(super) fn advance(&mut self, target: u64, is_armed: bool) -> Result<Stop> {
        let mut journey = Journey { target, is_armed, interrupted: None };
        // A bench that changes a signal in the very time step of an edge is seen to by the watcher one cycle early.
        // These are the values from before such an alarm.
        let mut early: Option<Vec<Bits>> = None;
        let (reason, hits) = loop {
            let poke = self.pokes.get(self.pokes_done).map(|poke| poke.cycle.saturating_add(self.first_edge));
            let goal = poke.unwrap_or(u64::MAX).min(if early.is_some() { self.edge + 1 } else { u64::MAX });
            let reason = self.run_to(goal, is_armed && early.is_none(), &mut journey)?;
            let is_poked = poke.is_some_and(|edge| edge <= self.edge) && !self.is_finished;
            if is_poked && matches!(reason, Reason::Arrived | Reason::Idle) {
                self.replay_poke()?;
                continue;
            }
            let mut hits = Vec::new();
            if is_armed {
                let (before, was_early) = match early.take() {
                    Some(before) => (before, true),
                    None => (self.last_seen()?, false),
                };
                hits = self.hits(&self.watcher.watches.clone(), &before)?;
                early = (!was_early).then_some(before);
            }
            match reason {
                Reason::Arrived if hits.is_empty() && self.edge < journey.target => {}
                Reason::Arrived if hits.is_empty() && journey.interrupted.is_some() => {
                    break (Reason::Interrupted, hits);
                }
                // The edge that fails is past the goal.
                Reason::Broken(_) if self.edge >= target => break (Reason::Arrived, hits),
                _ => break (reason, hits),
            }
        };
        if !self.is_finished {
            self.remember()?;
        }
        Ok(Stop { reason, hits, failure: self.failure.take() })
    }

    /// Tells the watcher the present values, against which it looks for changes, and gives them.
    fn prime(&mut self) -> Result<Vec<Bits>> {
        let watches = self.watcher.watches.clone();
        let values: Vec<_> = watches.iter().map(|watch| self.bits(&watch.value)).collect::<Result<_>>()?;
        for (slot, &word) in self.watcher.slots.clone().into_iter().zip(values.iter().flat_map(Bits::words)) {
            self.set(slot, word)?;
        }
        self.set(self.watcher.last_fired, 0)?;
        Ok(values)
    }

    /// The watched values at the last edge.
    fn last_seen(&mut self) -> Result<Vec<Bits>> {
        let widths: Vec<_> = self.watcher.watches.iter().map(|watch| watch.value.width()).collect();
        let mut slots = self.watcher.slots.clone().into_iter();
        let seen = |width: u32| {
            let words = slots.by_ref().take(width.div_ceil(64) as usize).map(|slot| self.get(slot));
            Ok(Bits::from_words(width, &words.collect::<Result<Vec<_>>>()?))
        };
        widths.into_iter().map(seen).collect()
    }

    fn hits(&mut self, watches: &[Watch], before: &[Bits]) -> Result<Vec<Hit>> {
        let mut hits = Vec::new();
        for (index, (watch, before)) in watches.iter().zip(before).enumerate() {
            if watch.fires(before, &self.bits(&watch.value)?) {
                let before = (watch.trigger == Trigger::Changes).then(|| watch.describe(before)).transpose()?;
                hits.push(Hit { watch: index, before });
            }
        }
        Ok(hits)
    }
}
