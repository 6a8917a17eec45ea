//! Running one action, from staging its inputs to storing its result.

mod attempt;
mod context;
mod dependencies;
mod depfile;
mod failure;
mod lasting;
mod launch;
mod listings;
mod native;
mod observer;
mod scripts;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use attempt::Attempt;
pub use context::Context;
pub use native::Native;

use crate::engine::{Engine, Setback, Stale};
use crate::plan::{Keyed, Plan, Recipe};
use crate::store::Entry;
use crate::{Action, Cancel, Error, Failure, history, lock};

/// Compilers recurse deeply. Only the part that is used takes memory.
pub(crate) const STACK: usize = 256 << 20;

/// What passes between the coordinator and an action while it runs.
#[derive(Default)]
pub(crate) struct Signals {
    pub cancel: Cancel,
    timed_out: AtomicBool,
    progress: Mutex<Option<(u64, &'static str)>>,
}

impl Signals {
    pub fn time_out(&self) {
        self.timed_out.store(true, Ordering::SeqCst);
        self.cancel.cancel();
    }

    pub fn set_progress(&self, count: u64, unit: &'static str) {
        *lock(&self.progress) = Some((count, unit));
    }

    pub fn take_progress(&self) -> Option<(u64, &'static str)> {
        lock(&self.progress).take()
    }
}

pub(crate) enum Ending {
    /// `unsteady` is set if a second run gave something else.
    Done {
        entry: Arc<Entry>,
        log: Vec<u8>,
        unsteady: Option<Failure>,
    },
    Failed(Failure),
    Stale(Stale),
    /// With what it had printed.
    Cancelled(Vec<u8>),
}

/// Why an attempt gave no result.
enum Trouble {
    Problem(String),
    Stale(Stale),
    Cancelled,
}

impl From<Error> for Trouble {
    fn from(error: Error) -> Self {
        Self::Problem(error.to_string())
    }
}

impl From<Setback> for Trouble {
    fn from(setback: Setback) -> Self {
        match setback {
            Setback::Stale(stale) => Self::Stale(stale),
            Setback::Error(error) => error.into(),
        }
    }
}

/// An action that must run, with all that it needs.
pub(crate) struct Job<'a> {
    pub keyed: &'a Keyed,
    pub action: &'a Action,
    /// The action with its paths as the user wrote them, which on a worker is not where its files are.
    pub spelled: &'a Action,
    pub recipe: &'a Recipe<'a>,
    pub signals: &'a Signals,
    pub plan: &'a Plan<'a>,
    pub engine: &'a Engine,
    pub natives: &'a [Arc<dyn Native>],
}

impl<'a> Job<'a> {
    pub fn new(
        keyed: &'a Keyed,
        signals: &'a Signals,
        plan: &'a Plan<'a>,
        engine: &'a Engine,
        natives: &'a [Arc<dyn Native>],
    ) -> Self {
        let action = &plan.graph[keyed.id];
        Self { keyed, action, spelled: action, recipe: plan.recipe(keyed.id), signals, plan, engine, natives }
    }

    pub fn run(&self) -> Ending {
        match catch_unwind(AssertUnwindSafe(|| self.try_run())) {
            Ok(ended) => ended.unwrap_or_else(|ending| *ending),
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                self.failed(format!("internal error: {}", text.unwrap_or("a panic")))
            }
        }
    }

    fn try_run(&self) -> Result<Ending, Box<Ending>> {
        let Engine { options, files, .. } = self.engine;
        let (entry, log) = Attempt::run(self, false)?;
        let mut unsteady = None;
        if options.check_determinism && self.recipe.is_cached() {
            unsteady = self.compare(&entry, &Attempt::run(self, true)?.0);
        }
        if let Some(tool) = self.recipe.tools.values().find(|tool| !tool.is_unchanged(files)) {
            return Ok(Ending::Stale(Stale::Source(tool.path().into())));
        }
        if self.recipe.is_cached() && unsteady.is_none() && !entry.is_fleeting {
            self.remember(&entry).map_err(|error| self.failed(error.to_string()))?;
        }
        Ok(Ending::Done { entry: Arc::new(entry), log, unsteady })
    }

    pub fn remember(&self, entry: &Entry) -> Result<(), Error> {
        self.engine.store.put_result(self.keyed.key, entry)?;
        history::record(self.keyed, entry, self.plan, self.engine);
        Ok(())
    }

    fn compare(&self, first: &Entry, second: &Entry) -> Option<Failure> {
        let outputs = self.action.rule.outputs.iter().zip(first.outputs.iter().zip(&second.outputs));
        let differing: Vec<_> =
            outputs.filter(|(_, (a, b))| a != b).map(|(output, _)| format!("`{}`", output.port)).collect();
        let problem = format!("it is not deterministic: two runs differ in {}", differing.join(" and "));
        (!differing.is_empty()).then(|| self.failure(problem))
    }

    pub fn failed(&self, problem: String) -> Ending {
        Ending::Failed(self.failure(problem))
    }

    pub fn failure(&self, problem: String) -> Failure {
        let op = self.action.rule.op.clone();
        Failure {
            action: self.keyed.id,
            op,
            problem,
            command: None,
            log: Vec::new(),
            hints: Vec::new(),
            found: Default::default(),
            outputs: Vec::new(),
        }
    }
}
