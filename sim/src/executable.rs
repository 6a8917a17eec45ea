//! A design that has been through the passes, and what all its simulations share.

use std::sync::{Arc, OnceLock};

use fud3_sim_ir as ir;
use fud3_sim_runtime::Program;

use crate::engine::Compilers;
use crate::saved::Saved;
use crate::signals::Signals;
use crate::{Result, stack};

pub(crate) struct Executable {
    pub program: Arc<Program>,
    pub compilers: Compilers,
    signals: OnceLock<Signals>,
    name: OnceLock<String>,
}

impl Executable {
    /// `name` tells it from all others in a cache of machine code. Without one, it goes by its digest.
    pub fn new(design: ir::Design, name: Option<String>) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            program: Arc::new(Program::new(Arc::new(design))?),
            compilers: Compilers::default(),
            signals: OnceLock::new(),
            name: name.map_or_else(OnceLock::new, OnceLock::from),
        }))
    }

    pub fn ir(&self) -> &Arc<ir::Design> {
        self.program.design()
    }

    pub fn signals(&self) -> &Signals {
        self.signals.get_or_init(|| Signals::of(self.ir()))
    }

    pub fn name(&self) -> &str {
        self.name.get_or_init(|| stack::large(|| Saved::of(self.ir())).digest.to_string())
    }
}
