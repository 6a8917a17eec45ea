//! A compiled design, and what all its simulations share.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use fud3_sim_ir as ir;
use fud3_sim_passes as passes;
use rustc_hash::FxHashMap;

use crate::executable::Executable;
use crate::saved::{self, Saved};
use crate::{Error, Result, Settings, Simulation, stack};

/// A design that is ready to run. Clones are cheap, and share its machine code.
#[derive(Clone)]
pub struct Design(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    /// The design as it was written. Bytes take a fraction of the room of its tree.
    written: Saved,
    /// What the passes make of it by default.
    usual: Arc<Executable>,
    others: Mutex<FxHashMap<passes::Options, Arc<Executable>>>,
    warnings: Vec<String>,
}

impl Design {
    pub(crate) fn new(design: ir::Design, warnings: Vec<String>) -> Result<Self> {
        Self::prepare(Saved::of(&design), design, warnings)
    }

    fn prepare(written: Saved, design: ir::Design, warnings: Vec<String>) -> Result<Self> {
        let usual = lower(&written, design, &passes::Options::default())?;
        Ok(Self(Arc::new(Shared { written, usual, others: Mutex::default(), warnings })))
    }

    /// Starts a simulation, and runs its time 0.
    pub fn start(&self, settings: Settings) -> Result<Simulation> {
        let executable = self.0.executable(&settings.passes()?)?;
        Simulation::start(executable, Some(self.0.written.digest), settings)
    }

    /// What compiling it warned of, each drawn with its place. They are not saved.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// One tick of its time is 10 to this power, in seconds.
    pub fn precision(&self) -> i32 {
        self.0.ir().precision.into()
    }

    /// The design as it was written, in versioned text, which [`Sources`](crate::Sources) reads under a name that ends
    /// in `.ir`.
    pub fn to_ir(&self) -> String {
        stack::large(|| self.0.written().to_string())
    }

    /// The design in a form that only this version of the simulator loads.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.written.bytes.clone()
    }

    /// Loads what [`to_bytes`](Self::to_bytes) gave, and ignores anything after that.
    ///
    /// Damage is noticed, but a forgery is not: trust a saved design as you would a program.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let written = Saved::read(bytes)?;
        stack::large(|| {
            let design = written.design()?;
            Self::prepare(written, design, Vec::new())
        })
    }

    /// Whether these bytes start as a saved design of any version does.
    pub fn is_saved(bytes: &[u8]) -> bool {
        bytes.starts_with(saved::MAGIC)
    }

    /// Whether loading these bytes would give this very design. It is much quicker than loading them.
    pub fn is_saved_in(&self, bytes: &[u8]) -> bool {
        saved::header(bytes).is_ok_and(|(digest, _)| digest == self.0.written.digest)
    }
}

impl Shared {
    /// The design after the usual passes.
    pub fn ir(&self) -> &Arc<ir::Design> {
        self.usual.ir()
    }

    pub fn signals(&self) -> &crate::signals::Signals {
        self.usual.signals()
    }

    /// It needs a large stack.
    pub fn written(&self) -> ir::Design {
        self.written.design().expect("these bytes have been made from a design, or loaded before")
    }

    pub fn executable(&self, options: &passes::Options) -> Result<Arc<Executable>> {
        if *options == passes::Options::default() {
            return Ok(self.usual.clone());
        }
        let mut others = self.others.lock().unwrap_or_else(PoisonError::into_inner);
        if !others.contains_key(options) {
            others.insert(options.clone(), stack::large(|| lower(&self.written, self.written(), options))?);
        }
        Ok(others[options].clone())
    }
}

/// `design` is what `written` holds.
fn lower(written: &Saved, mut design: ir::Design, options: &passes::Options) -> Result<Arc<Executable>> {
    verify(&design, "the front ends");
    passes::run(&mut design, options, |pass, design| verify(design, pass.name)).map_err(Error::new)?;
    Executable::new(design, Some(format!("{} {options:?}", written.digest)))
}

/// In tests and debug builds, a malformed design is caught where it arises.
fn verify(design: &ir::Design, maker: &str) {
    if cfg!(debug_assertions)
        && let Err(fault) = design.verify()
    {
        panic!("after {maker}: {fault}");
    }
}

impl fmt::Debug for Design {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Design").field("files", &self.0.ir().files).finish_non_exhaustive()
    }
}
