//! Runs a design's kernels as machine code, through Cranelift.
//!
//! A [`Jit`] compiles a design once, and gives each run of it an [`Accelerator`]. Runs that go on for long add
//! specialized code, which all of them then share.

mod automaton;
mod call;
mod chain;
mod clock;
mod code;
mod codegen;
mod compiled;
mod dispatch;
mod engine;
mod listing;
mod lockstep;
mod misses;
mod recut;
mod shared;
mod speculation;
mod steps;
mod version;

use std::sync::Arc;

use fud3_sim_ir::{Design, ProcessId};
pub use fud3_sim_netlist::Optimizations;
use fud3_sim_runtime::Accelerator;

use crate::engine::Engine;
use crate::shared::{Shared, on_pool};

/// A design and the machine code for it.
#[derive(Clone)]
pub struct Jit(Arc<Shared>);

#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Options {
    pub optimizations: Optimizations,
    /// Keeps every named signal up to date, for a waveform.
    pub waves: bool,
    pub cache: Option<Arc<dyn CodeCache>>,
    /// A run waits for specialized code, instead of going on while it is compiled.
    pub eager: bool,
    /// Specializes after a few cycles, on whatever it can and whether or not that pays. For tests.
    pub stress: bool,
}

/// Keeps the machine code of one design from one process to the next. What it returns is run, so it must return
/// only what it was given, by this build.
pub trait CodeCache: Send + Sync {
    fn get(&self, key: &str) -> Option<Vec<u8>>;
    fn put(&self, key: &str, bytes: &[u8]);
}

#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("machine code cannot be generated for this processor: {0}")]
    Processor(String),
    #[error("generating machine code failed: {0}")]
    Codegen(String),
    #[error("the system gave no memory or thread for machine code: {0}")]
    System(String),
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::System(error.to_string())
    }
}

impl Jit {
    /// Compiles nothing yet.
    pub fn new(design: Arc<Design>, options: Options) -> Self {
        Self(Arc::new(Shared::new(design, options)))
    }

    /// Whether [`accelerator`](Self::accelerator) would return at once. Looks in the cache.
    pub fn is_cached(&self) -> bool {
        self.0.is_cached()
    }

    /// For one run. The first call compiles the design, on all cores.
    pub fn accelerator(&self) -> Result<Box<dyn Accelerator>, Error> {
        Ok(Box::new(Engine::new(self.0.clone(), self.0.compiled()?)))
    }

    /// The combinational and clocked processes that stay in the interpreter, each with the reason, which
    /// continues "this process". Compiles the design if that is not done.
    pub fn refused(&self) -> Result<Vec<(ProcessId, String)>, Error> {
        Ok(self.0.compiled()?.interface.refused.clone())
    }

    /// The kernels that are not specialized, as text.
    pub fn kernels(&self) -> Result<String, Error> {
        on_pool(|| self.0.listing().kernels())
    }

    /// The specialized versions that runs have led to so far, as text.
    pub fn versions(&self) -> Result<String, Error> {
        let Some(specializer) = self.0.specializer() else { return Ok(String::new()) };
        let automaton = specializer.automaton().clone();
        on_pool(|| self.0.listing().versions(&specializer, &automaton))
    }
}
