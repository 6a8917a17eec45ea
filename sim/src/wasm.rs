//! A design as WebAssembly.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering;

use crate::{Design, Error, Result, Settings, stack};

impl Design {
    /// A WebAssembly module that runs the design by itself, from the end of time 0. `docs/webassembly.md` says how
    /// to drive it.
    ///
    /// Time 0 runs now, under `settings`, and what it prints goes into the module. It is an error, which names the
    /// feature and its place, if the design is a test bench that goes on past time 0.
    pub fn to_wasm(&self, settings: Settings) -> Result<Vec<u8>> {
        let Settings { mut options, cancel, .. } = settings;
        options.on_progress =
            Box::new(
                move |_| {
                    if cancel.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                },
            );
        stack::large(|| fud3_sim_wasm::compile(self.0.ir(), options)).map_err(Error::new)
    }
}
