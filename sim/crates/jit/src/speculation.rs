//! Runs a clock's cycles on the assumption that what has stayed known will go on so, and falls back where it does not.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use fud3_sim_netlist::scratch::{STATUS, Status};
use fud3_sim_netlist::{Knowledge, Survey};

use crate::Error;
use crate::automaton::Specializer;
use crate::call::Buffers;
use crate::clock::Clock;
use crate::code::{self, Code};
use crate::codegen::{self, Object, Shape};
use crate::compiled::Compiled;
use crate::shared::Shared;

/// In cycles.
#[derive(Clone, Copy)]
struct Patience {
    /// Before the first survey: the run should be past its reset.
    warm_up: u64,
    survey: u64,
    /// How many may run without the assumption before it is revised. It doubles with each revision.
    tolerance: u64,
}

const USUAL: Patience = Patience { warm_up: 2_000, survey: 8_192, tolerance: 100_000 };
const STRESS: Patience = Patience { warm_up: 2, survey: 4, tolerance: 4 };

/// A survey looks at the reads of memories in one cycle of this many.
const READ_INTERVAL: u64 = 32;

/// What leaving the assumed code and coming back costs, in cycles without it.
const FALLBACK_COST: u64 = 16;

/// How many cycles pass between two looks at whether the assumption holds again.
const STRIDE: u64 = 64;

const CACHE_NAME: &str = "what the clock loop keeps known";

/// The assumption that all runs of a design share, and the code for it.
pub(crate) struct Speculator {
    current: Mutex<Option<Arc<Specializer>>>,
    /// Counts the changes of `current`, so that runs notice one without a lock.
    edition: AtomicU64,
    is_busy: AtomicBool,
}

impl Speculator {
    pub fn new(shared: &Shared) -> Self {
        let current = if shared.speculates() {
            let recalled = shared.recall::<(Knowledge, Object)>(CACHE_NAME);
            recalled.and_then(|(knowledge, object)| load(shared, knowledge, &object).ok())
        } else {
            Some(Arc::new(Specializer::new(shared, None)))
        };
        Self { current: Mutex::new(current), edition: AtomicU64::new(1), is_busy: AtomicBool::new(false) }
    }

    pub fn current(&self) -> Option<Arc<Specializer>> {
        self.current.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Builds the graphs that a survey needs, and compiles for any knowledge. A failure only means that runs stay as
    /// fast as they are.
    fn submit(self: &Arc<Self>, shared: &Arc<Shared>, knowledge: Option<Knowledge>) {
        if self.is_busy.swap(true, Ordering::AcqRel) {
            return;
        }
        let this = self.clone();
        let owned = shared.clone();
        shared.spawn(move || {
            owned.model();
            if knowledge.is_none_or(|knowledge| this.compile(&owned, knowledge).is_ok()) {
                this.is_busy.store(false, Ordering::Release);
            }
        });
    }

    fn compile(&self, shared: &Shared, knowledge: Knowledge) -> Result<(), Error> {
        let model = shared.model();
        let kernel = model.looped_cycle().assuming(&knowledge).kernel(&model.netlist);
        let object = codegen::compile(&kernel, Shape::Loop)?;
        shared.remember(CACHE_NAME, &(&knowledge, &object));
        *self.current.lock().unwrap_or_else(PoisonError::into_inner) = Some(load(shared, knowledge, &object)?);
        self.edition.fetch_add(1, Ordering::Release);
        Ok(())
    }
}

fn load(shared: &Shared, knowledge: Knowledge, object: &Object) -> Result<Arc<Specializer>, Error> {
    let code = code::load(&[object], |_| "known loop".into())?.remove(0);
    Ok(Arc::new(Specializer::new(shared, Some((knowledge, code)))))
}

/// One run's view of the clock loop.
pub(crate) struct Speculation {
    shared: Arc<Shared>,
    speculator: Arc<Speculator>,
    patience: Patience,
    edition: u64,
    /// Runs the cycles of which its knowledge holds.
    assumed: Option<Clock>,
    survey: Option<Survey>,
    /// The cycles that the survey has yet to see.
    survey_left: u64,
    /// Since the assumption was made: the cycles that ran under it, and the cost of those that did not.
    hits: u64,
    misses: u64,
}

impl Speculation {
    pub fn new(shared: Arc<Shared>, speculator: Arc<Speculator>) -> Self {
        let patience = if shared.options.stress { STRESS } else { USUAL };
        Self {
            shared,
            speculator,
            patience,
            edition: 0,
            assumed: None,
            survey: None,
            survey_left: 0,
            hits: 0,
            misses: 0,
        }
    }

    /// Runs until the limit or a raised status, and returns the cycles that were done.
    pub fn run(
        &mut self,
        compiled: &Compiled,
        general: &Code,
        buffers: &mut Buffers,
        state: &mut [u64],
        limit: u64,
    ) -> u64 {
        let mut done = 0;
        while done < limit && buffers.status() == Status::Quiet as u64 {
            if self.speculator.edition.load(Ordering::Acquire) != self.edition {
                self.update();
            }
            let mut stride = STRIDE;
            let mut has_declined = false;
            if let Some(clock) = &mut self.assumed
                && clock.knowledge().is_none_or(|knowledge| knowledge.holds(state))
            {
                let cycles = clock.run(&compiled.starter, general, buffers, state, limit - done);
                done += cycles;
                self.hits += cycles;
                self.survey_left = self.survey_left.saturating_sub(cycles).max(1);
                if clock.knowledge().is_none() || buffers.status() != Status::Declined as u64 {
                    break;
                }
                // Only the cycle without the assumption can tell whether the scheduler is needed.
                buffers.scratch[STATUS as usize] = Status::Quiet as u64;
                stride = 1;
                has_declined = true;
            }
            if self.survey.is_some() {
                self.record(buffers, state, has_declined);
                stride = 1;
            }
            let begun = buffers.run(general, state, stride.min(limit - done));
            let cycles = begun - u64::from(buffers.status() == Status::Declined as u64);
            done += cycles;
            self.misses += if has_declined { cycles * FALLBACK_COST } else { cycles };
            self.review(state);
        }
        done
    }

    fn update(&mut self) {
        self.edition = self.speculator.edition.load(Ordering::Acquire);
        self.assumed = self.speculator.current().map(|specializer| Clock::new(self.shared.clone(), specializer));
        self.survey = None;
        self.hits = 0;
        self.misses = 0;
    }

    fn record(&mut self, buffers: &Buffers, state: &[u64], has_declined: bool) {
        let (Some(survey), Some(model)) = (&mut self.survey, self.shared.built_model()) else { return };
        if has_declined || self.survey_left % READ_INTERVAL == 1 {
            survey.see_reads(model.looped_cycle(), model.netlist.layout(), state, &buffers.scratch);
        }
        self.survey_left = self.survey_left.saturating_sub(1);
    }

    /// After some cycles without the assumption: goes on with a survey, or starts one if those cost too much.
    fn review(&mut self, state: &[u64]) {
        if let Some(survey) = &mut self.survey {
            survey.see_words(state);
            if self.survey_left == 0 {
                self.speculator.submit(&self.shared, Some(survey.knowledge()));
                self.survey = None;
            }
            return;
        }
        let knowledge = self.assumed.as_ref().and_then(Clock::knowledge);
        let tolerance = if knowledge.is_some() { self.patience.tolerance } else { self.patience.warm_up };
        if self.misses < tolerance.max(self.hits / 16) || self.speculator.is_busy.load(Ordering::Acquire) {
            return;
        }
        let Some(model) = self.shared.built_model() else { return self.speculator.submit(&self.shared, None) };
        let cycle = model.looped_cycle();
        self.survey = Some(knowledge.map_or_else(|| Survey::new(cycle, model.netlist.layout()), Survey::again));
        self.survey_left = self.patience.survey;
        self.patience.tolerance *= if knowledge.is_some() { 2 } else { 1 };
    }
}
