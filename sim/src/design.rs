//! A compiled design, and what all its simulations share.

use std::fmt;
use std::sync::{Arc, OnceLock};

use fud3_sim_ir as ir;
use fud3_sim_jit::Jit;
use fud3_sim_runtime::Program;

use crate::engine::Compilers;
use crate::signals::Signals;
use crate::{Error, Result, Settings, Simulation, saved, stack};

/// A design that is ready to run. Clones are cheap, and share its machine code.
#[derive(Clone)]
pub struct Design(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub program: Arc<Program>,
    pub compilers: Compilers,
    warnings: Vec<String>,
    signals: OnceLock<Signals>,
    digest: OnceLock<blake3::Hash>,
}

impl Design {
    pub(crate) fn new(design: ir::Design, warnings: Vec<String>) -> Result<Self> {
        Ok(Self(Arc::new(Shared {
            program: Arc::new(Program::new(Arc::new(design))?),
            compilers: Compilers::default(),
            warnings,
            signals: OnceLock::new(),
            digest: OnceLock::new(),
        })))
    }

    /// Starts a simulation, and runs its time 0.
    pub fn start(&self, settings: Settings) -> Result<Simulation> {
        Simulation::start(self.clone(), settings)
    }

    /// What compiling it warned of, each drawn with its place. They are not saved.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// One tick of its time is 10 to this power, in seconds.
    pub fn precision(&self) -> i32 {
        self.0.ir().precision.into()
    }

    /// Why a run may be slow: a line for each block of logic that machine code leaves to the interpreter, with
    /// its place and the reason. It compiles the design to find out.
    pub fn interpreted(&self) -> Result<Vec<String>> {
        let design = self.0.ir();
        let refused = stack::large(|| Jit::new(Arc::clone(design), Default::default()).refused());
        let explain = |(process, reason): (ir::ProcessId, String)| {
            let process = &design.processes[process.index()];
            let (place, scope) = (design.describe(process.location), design.scope_path(process.scope));
            format!("{place}: this process in `{scope}` {reason}")
        };
        Ok(refused.map_err(Error::new)?.into_iter().map(explain).collect())
    }

    /// The design as versioned text, which [`Sources`](crate::Sources) reads under a name that ends in `.ir`.
    pub fn to_ir(&self) -> String {
        stack::large(|| self.0.ir().to_string())
    }

    /// The design in a form that only this version of the simulator loads.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (bytes, digest) = stack::large(|| saved::save(self.0.ir()));
        let _ = self.0.digest.set(digest);
        bytes
    }

    /// Loads what [`to_bytes`](Self::to_bytes) gave, and ignores anything after that.
    ///
    /// Damage is noticed, but a forgery is not: trust a saved design as you would a program.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        stack::large(|| {
            let (design, digest) = saved::load(bytes)?;
            let design = Self::new(design, Vec::new())?;
            let _ = design.0.digest.set(digest);
            Ok(design)
        })
    }

    /// Whether these bytes start as a saved design of any version does.
    pub fn is_saved(bytes: &[u8]) -> bool {
        bytes.starts_with(saved::MAGIC)
    }

    /// Whether loading these bytes would give this very design. It is much quicker than loading them.
    pub fn is_saved_in(&self, bytes: &[u8]) -> bool {
        saved::header(bytes).is_ok_and(|(digest, _)| digest == self.0.digest())
    }
}

impl Shared {
    pub fn ir(&self) -> &Arc<ir::Design> {
        self.program.design()
    }

    pub fn signals(&self) -> &Signals {
        self.signals.get_or_init(|| Signals::of(self.ir()))
    }

    pub fn digest(&self) -> blake3::Hash {
        *self.digest.get_or_init(|| stack::large(|| saved::save(self.ir())).1)
    }
}

impl fmt::Debug for Design {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Design").field("files", &self.0.ir().files).finish_non_exhaustive()
    }
}
