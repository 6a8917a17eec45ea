//! The specialized versions of one clock's cycle, which grow in the background while runs use them.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use fud3_sim_netlist::{Key, Next, Profile};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::code::{self, Code};
use crate::codegen::{self, Object, Shape};
use crate::shared::{Shared, on_pool, pool};

/// Past either, the code no longer fits any cache and further states run unspecialized.
const MAX_VERSIONS: usize = 8192;
const MAX_CODE_BYTES: usize = 16 << 20;
/// The commonest states come first and in small batches, so that a run gains from them early.
const FIRST_BATCH: usize = 32;
const MAX_BATCH: usize = 512;

/// The values of a key's registers.
pub(crate) type State = Box<[u64]>;

#[derive(Serialize, Deserialize)]
pub(crate) struct Description {
    pub state: State,
    pub outcome: Range<u32>,
    /// The registers that may change, by their place in the key.
    pub changes: Vec<(u32, Next)>,
    object: Object,
}

pub(crate) struct Version {
    pub description: Description,
    pub code: Arc<Code>,
}

#[derive(Clone, Default)]
pub(crate) struct Automaton {
    /// `None` until a run has been profiled. Empty if specializing does not pay.
    pub key: Option<Arc<Key>>,
    /// Under one key, only ever added to.
    pub versions: Vec<Arc<Version>>,
    /// The states to compile next.
    wanted: Vec<State>,
}

impl Automaton {
    pub fn is_full(&self) -> bool {
        let bytes =
            self.versions.iter().flat_map(|version| &version.description.object.parts).map(|part| part.code.len());
        self.versions.len() >= MAX_VERSIONS || bytes.sum::<usize>() >= MAX_CODE_BYTES
    }

    fn add(&mut self, descriptions: Vec<Description>) -> Result<(), Error> {
        let objects: Vec<&Object> = descriptions.iter().map(|description| &description.object).collect();
        let codes = code::load(&objects, |n| format!("version {}", self.versions.len() + n))?;
        let versions = descriptions
            .into_iter()
            .zip(codes.into_iter().map(Arc::new))
            .map(|(description, code)| Version { description, code });
        self.versions.extend(versions.map(Arc::new));
        Ok(())
    }
}

/// What a run asks of the threads that compile.
pub(crate) enum Request {
    /// Build the graphs, which a profile needs.
    Model,
    /// Choose a new key.
    Key(Profile),
    /// Compile these states of this key, and any that are still wanted.
    States(Arc<Key>, Vec<State>),
}

pub(crate) struct Specializer {
    pub clock: usize,
    automaton: Mutex<Automaton>,
    /// Counts the changes of the automaton, so that runs notice one without a lock.
    edition: AtomicU64,
    is_busy: AtomicBool,
}

impl Specializer {
    pub fn new(shared: &Shared, clock: usize) -> Self {
        let recall = || {
            let (key, descriptions, wanted) = shared.recall(&cache_name(clock))?;
            let mut automaton = Automaton { key: Some(Arc::new(key)), versions: Vec::new(), wanted };
            automaton.add(descriptions).ok().map(|()| automaton)
        };
        let automaton = Mutex::new(recall().unwrap_or_default());
        Self { clock, automaton, edition: AtomicU64::new(1), is_busy: AtomicBool::new(false) }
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
        let (this, shared, eager) = (self.clone(), shared.clone(), shared.options.eager);
        let job = move || {
            if this.serve(&shared, request).is_ok() {
                this.is_busy.store(false, Ordering::Release);
            }
        };
        _ = if eager { on_pool(job) } else { pool().map(|pool| pool.spawn(job)) };
    }

    fn serve(&self, shared: &Arc<Shared>, request: Request) -> Result<(), Error> {
        let (model, mut automaton) = (shared.model(), self.automaton().clone());
        let cycle = &model.cycles[self.clock];
        match request {
            Request::Model => return Ok(()),
            Request::Key(profile) => {
                let (key, states) = profile.choose(cycle, shared.options.stress).unwrap_or_default();
                let wanted = states.into_iter().map(Vec::into_boxed_slice).collect();
                automaton = Automaton { key: Some(Arc::new(key)), versions: Vec::new(), wanted };
                self.publish(shared, &automaton);
            }
            Request::States(key, states) if automaton.key.as_ref() == Some(&key) => {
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
        let key = automaton.key.clone().unwrap_or_default();
        // With no run and no handle left, nobody is waiting for more.
        while !automaton.wanted.is_empty() && Arc::strong_count(shared) > 1 {
            let size = automaton.versions.len().clamp(FIRST_BATCH, MAX_BATCH).min(automaton.wanted.len());
            let batch: Vec<State> = automaton.wanted.drain(..size).collect();
            let compile = |state: State| {
                let version = cycle.version(&model.netlist, &key, &state);
                let changes =
                    (0..).zip(version.next).filter(|&(n, next)| next != Next::Const(state[n as usize])).collect();
                let shape = Shape::Link { first: version.outcome.start, words: version.outcome.len() as u32 };
                let object = codegen::compile(&version.kernel, shape)?;
                Ok(Description { state, outcome: version.outcome, changes, object })
            };
            automaton.add(batch.into_par_iter().map(compile).collect::<Result<_, Error>>()?)?;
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
        if let Some(key) = &automaton.key {
            shared.remember(&cache_name(self.clock), &(&**key, descriptions, &automaton.wanted));
        }
    }
}

fn cache_name(clock: usize) -> String {
    format!("versions of clock {clock}")
}
