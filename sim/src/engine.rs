//! The choice of engine, and the hand-over from the interpreter to machine code.

use std::str::FromStr;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, PoisonError};

pub use fud3_sim_jit::CodeCache;
use fud3_sim_jit::{Jit, Optimizations};
use fud3_sim_passes::{PASSES, Role};
use fud3_sim_runtime::Accelerator;
use rustc_hash::FxHashMap;

use crate::executable::Executable;
use crate::{Error, Result, stack};

/// What runs a design. All give the same results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// The interpreter, until another thread has compiled machine code.
    #[default]
    Auto,
    /// Machine code, all compiled before time moves on from 0.
    Jit,
    /// The reference interpreter, on the design as it was written.
    Interpreter,
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "auto" => Ok(Self::Auto),
            "jit" => Ok(Self::Jit),
            "interp" => Ok(Self::Interpreter),
            _ => Err(Error::new(format!("there is no engine `{name}`; there are auto, jit and interp"))),
        }
    }
}

/// All that decides which machine code a simulation gets.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Recipe {
    pub engine: Engine,
    pub prune: bool,
    pub stress: bool,
    pub waves: bool,
    pub disabled: Vec<String>,
}

impl Recipe {
    /// Fails if it switches off something that is unknown.
    pub fn check(&self) -> Result<()> {
        let passes = PASSES.iter().filter(|pass| pass.role != Role::Lowering).map(|pass| pass.name);
        let known: Vec<&str> = passes.chain(Optimizations::NAMES.iter().copied()).collect();
        match self.disabled.iter().find(|name| *name != "all" && !known.contains(&name.as_str())) {
            Some(name) => {
                Err(Error::new(format!("there is no optimization `{name}`; there are {} and all", known.join(", "))))
            }
            None => Ok(()),
        }
    }

    pub fn skipped_passes(&self) -> Vec<&'static str> {
        let is_disabled = |name: &str| self.disabled.iter().any(|disabled| disabled == name);
        let is_reference = self.engine == Engine::Interpreter || is_disabled("all");
        let skipped =
            PASSES.iter().filter(|pass| is_disabled(pass.name) || is_reference && pass.role == Role::Optimization);
        skipped.map(|pass| pass.name).collect()
    }

    pub fn options(&self) -> fud3_sim_jit::Options {
        let mut options = fud3_sim_jit::Options::default();
        options.waves = self.waves;
        options.eager = self.engine == Engine::Jit;
        options.stress = self.stress;
        options.optimizations = Optimizations::ALL;
        options.optimizations.dead_state = self.prune;
        for name in &self.disabled {
            options.optimizations = match name.as_str() {
                "all" => Optimizations::NONE,
                _ => options.optimizations.with(name, false).unwrap_or(options.optimizations),
            };
        }
        options
    }
}

/// A design's compilers. Simulations with the same recipe share one, so that a sweep compiles once.
#[derive(Default)]
pub(crate) struct Compilers(Mutex<FxHashMap<Recipe, Jit>>);

/// Supplies one simulation with machine code.
#[derive(Clone)]
pub(crate) struct Supplier {
    pub executable: Arc<Executable>,
    pub recipe: Recipe,
    pub cache: Option<Arc<dyn CodeCache>>,
    pub simulation: Sender<Box<dyn Accelerator>>,
}

impl Supplier {
    /// Only [`Engine::Jit`] waits for the compiler, or fails if that does.
    pub fn supply(&self) -> Result<()> {
        if self.recipe.engine == Engine::Interpreter {
            return Ok(());
        }
        let jit = self.compiler();
        let simulation = self.simulation.clone();
        let is_cached = self.recipe.engine == Engine::Auto && stack::large(|| jit.is_cached());
        // A simulation that has ended takes no more offers.
        let offer = move || jit.accelerator().map(|code| drop(simulation.send(code)));
        match self.recipe.engine {
            Engine::Jit => stack::large(offer).map_err(Error::new)?,
            _ if is_cached => drop(stack::large(offer)),
            _ => stack::in_background("jit", move || drop(offer())),
        }
        Ok(())
    }

    /// Supplies code that keeps every signal, if a waveform has begun since the last supply.
    pub fn follow_recording(&mut self) {
        if !std::mem::replace(&mut self.recipe.waves, true) {
            // The interpreter can go on without it.
            let _ = self.supply();
        }
    }

    pub fn compiler(&self) -> Jit {
        let shared = &self.executable;
        let mut compilers = shared.compilers.0.lock().unwrap_or_else(PoisonError::into_inner);
        let compiler = compilers.entry(self.recipe.clone()).or_insert_with(|| {
            let mut options = self.recipe.options();
            if let Some(cache) = self.cache.clone() {
                options.cache = Some(Arc::new(Scoped { design: shared.name().to_owned(), cache }));
            }
            Jit::new(Arc::clone(shared.ir()), options)
        });
        compiler.clone()
    }
}

/// The part of a cache that belongs to one design.
struct Scoped {
    design: String,
    cache: Arc<dyn CodeCache>,
}

impl CodeCache for Scoped {
    fn get(&self, key: &str) -> Option<Vec<u8>> {
        self.cache.get(&format!("{} {key}", self.design))
    }

    fn put(&self, key: &str, bytes: &[u8]) {
        self.cache.put(&format!("{} {key}", self.design), bytes);
    }
}
