//! The specialized versions of a clock loop's cycle, which grow in the background while runs use them.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use fud3_sim_netlist::{Cycle, Knowledge, Plan, Profile, State};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::Error;
use crate::code::Code;
use crate::compiled::Model;
use crate::shared::Shared;
use crate::version::{self, Compiler, Description, Version};

/// Past either, the code no longer fits any cache and further states run unspecialized.
const MAX_VERSIONS: usize = 8192;
const MAX_CODE_BYTES: usize = 16 << 20;
/// Lanes may have this many times as many versions, since each of theirs is short.
const LANE_ALLOWANCE: usize = 4;
/// The commonest states come first and in small batches, so that a run gains from them early.
const FIRST_BATCH: usize = 32;
const MAX_BATCH: usize = 512;

#[derive(Clone, Default)]
pub(crate) struct Automaton {
    /// `None` until a run has been profiled.
    pub plan: Option<Arc<Plan>>,
    /// Under one plan, only ever added to.
    pub versions: Vec<Arc<Version>>,
    code_bytes: usize,
    /// The states to compile next.
    wanted: Vec<State>,
}

impl Automaton {
    fn new(plan: Plan, wanted: Vec<State>) -> Self {
        Self { plan: Some(Arc::new(plan)), wanted, ..Self::default() }
    }

    pub fn is_full(&self) -> bool {
        let allowance = if matches!(self.plan.as_deref(), Some(Plan::Lanes(_))) { LANE_ALLOWANCE } else { 1 };
        self.versions.len() >= allowance * MAX_VERSIONS || self.code_bytes >= MAX_CODE_BYTES
    }

    fn add(&mut self, descriptions: Vec<Description>) -> Result<(), Error> {
        self.code_bytes += descriptions.iter().map(Description::code_bytes).sum::<usize>();
        self.versions.extend(version::load(descriptions, self.versions.len())?.into_iter().map(Arc::new));
        Ok(())
    }
}

/// What a run asks of the threads that compile.
pub(crate) enum Request {
    /// Build the graphs, which a profile needs.
    Model,
    /// Make a new plan.
    Plan(Profile),
    /// Compile these states of this plan, and any that are still wanted.
    States(Arc<Plan>, Vec<State>),
}

pub(crate) struct Specializer {
    /// What its cycle takes to be known, and the loop for that. Without it, the cycle is the model's own.
    pub assumed: Option<(Knowledge, Code)>,
    cycle: OnceLock<Cycle>,
    cache_name: String,
    automaton: Mutex<Automaton>,
    /// Counts the changes of the automaton, so that runs notice one without a lock.
    edition: AtomicU64,
    is_busy: AtomicBool,
}

impl Specializer {
    pub fn new(shared: &Shared, assumed: Option<(Knowledge, Code)>) -> Self {
        let cache_name = format!("versions, given {:?}", assumed.as_ref().map(|(knowledge, _)| knowledge));
        let recall = || {
            let (plan, descriptions, wanted) = shared.recall(&cache_name)?;
            let mut automaton = Automaton::new(plan, wanted);
            automaton.add(descriptions).ok().map(|()| automaton)
        };
        let automaton = Mutex::new(recall().unwrap_or_default());
        Self {
            assumed,
            cycle: OnceLock::new(),
            cache_name,
            automaton,
            edition: AtomicU64::new(1),
            is_busy: AtomicBool::new(false),
        }
    }

    /// Only on the pool, unless it has been [built](Self::built_cycle).
    pub fn cycle<'a>(&'a self, model: &'a Model) -> &'a Cycle {
        let general = model.looped_cycle();
        self.assumed.as_ref().map_or(general, |(knowledge, _)| self.cycle.get_or_init(|| general.assuming(knowledge)))
    }

    pub fn built_cycle<'a>(&'a self, shared: &'a Shared) -> Option<&'a Cycle> {
        if self.assumed.is_some() { self.cycle.get() } else { shared.built_model()?.cycle.as_ref() }
    }

    pub fn automaton(&self) -> MutexGuard<'_, Automaton> {
        self.automaton.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub fn edition(&self) -> u64 {
        self.edition.load(Ordering::Acquire)
    }

    pub fn is_busy(&self) -> bool {
        self.is_busy.load(Ordering::Acquire)
    }

    /// Whether an earlier process left states to compile.
    pub fn has_backlog(&self) -> bool {
        !self.automaton().wanted.is_empty()
    }

    /// Does nothing if another request is being served. A failure only means that runs stay as fast as they are.
    pub fn submit(self: &Arc<Self>, shared: &Arc<Shared>, request: Request) {
        if self.is_busy.swap(true, Ordering::AcqRel) {
            return;
        }
        let this = self.clone();
        let owned = shared.clone();
        shared.spawn(move || {
            if this.serve(&owned, request).is_ok() {
                this.is_busy.store(false, Ordering::Release);
            }
        });
    }

    fn serve(&self, shared: &Arc<Shared>, request: Request) -> Result<(), Error> {
        let model = shared.model();
        let mut automaton = self.automaton().clone();
        let cycle = self.cycle(model);
        match request {
            Request::Model => return Ok(()),
            Request::Plan(profile) => {
                let plan = if shared.options.stress { Profile::plan_regardless } else { Profile::plan };
                let (plan, wanted) = plan(&profile, cycle, shared.options.optimizations.lanes);
                automaton = Automaton::new(plan, wanted);
                self.publish(shared, &automaton);
            }
            Request::States(plan, states) if automaton.plan.as_ref() == Some(&plan) => {
                let known: FxHashSet<&State> = automaton
                    .versions
                    .iter()
                    .map(|version| &version.description.state)
                    .chain(&automaton.wanted)
                    .collect();
                let new: Vec<State> = states.into_iter().filter(|state| !known.contains(state)).collect();
                automaton.wanted.extend(new);
            }
            Request::States(..) => {}
        }
        let plan = automaton.plan.clone().unwrap_or_default();
        let compiler = Compiler::new(&model.netlist, cycle, &plan);
        // With no run and no handle left, nobody is waiting for more.
        while !automaton.wanted.is_empty() && Arc::strong_count(shared) > 1 {
            // Each batch stores all versions again, so batches grow with their number.
            let size = automaton.versions.len().clamp(FIRST_BATCH, MAX_BATCH).max(automaton.versions.len() / 4);
            let batch: Vec<State> = automaton.wanted.drain(..size.min(automaton.wanted.len())).collect();
            automaton.add(batch.into_par_iter().map(|state| compiler.compile(state)).collect::<Result<_, _>>()?)?;
            if automaton.is_full() {
                automaton.wanted.clear();
            }
            self.publish(shared, &automaton);
        }
        Ok(())
    }

    /// Each batch is cached as it is done, so that a series of short runs gets as far as one long run.
    fn publish(&self, shared: &Shared, automaton: &Automaton) {
        *self.automaton() = automaton.clone();
        self.edition.fetch_add(1, Ordering::Release);
        let descriptions: Vec<&Description> = automaton.versions.iter().map(|version| &version.description).collect();
        if let Some(plan) = &automaton.plan {
            shared.remember(&self.cache_name, &(&**plan, descriptions, &automaton.wanted));
        }
    }
}
