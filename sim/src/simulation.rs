//! One run of a design.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering;
use std::sync::mpsc;

use fud3_sim_ir::{Bits, Value};
use fud3_sim_runtime::{self as runtime, Snapshot, Status};

use crate::engine::Supplier;
use crate::signals::Vector;
use crate::{Design, Error, Result, Settings};

/// A design at some time. Time counts in ticks of [`Design::precision`].
///
/// Signals go by their hierarchical names, such as `top.core.regs[3]`.
pub struct Simulation {
    pub(crate) run: runtime::Simulation,
    design: Design,
}

impl Simulation {
    pub(crate) fn start(design: Design, settings: Settings) -> Result<Self> {
        let Settings { mut options, mut recipe, cache, cancel } = settings;
        recipe.check()?;
        // The supplier needs the simulation, which needs this hook.
        let (hand_over, handed) = mpsc::channel::<Supplier>();
        options.on_progress = Box::new(move |progress| {
            if progress.recording
                && let Ok(mut supplier) = handed.try_recv()
            {
                supplier.follow_recording();
            }
            if cancel.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let mut run = runtime::Simulation::new(design.0.program.clone(), options);
        // A bench that might call `$dumpvars` has usually decided by the end of time 0.
        if run.run_until(0)? != Status::Finished {
            recipe.waves = run.is_recording();
            let supplier = Supplier { design: design.clone(), recipe, cache, simulation: run.accelerators() };
            supplier.supply()?;
            let _ = hand_over.send(supplier);
        }
        Ok(Self { run, design })
    }

    /// The present time.
    pub fn time(&self) -> u64 {
        self.run.time()
    }

    /// Whether machine code is running the design just now.
    pub fn is_compiled(&self) -> bool {
        self.run.is_accelerated()
    }

    /// Runs until `$finish`, or until nothing is left to happen, and then [ends](Self::end) the simulation.
    pub fn run(&mut self) -> Result<()> {
        match self.run.run_until(u64::MAX)? {
            Status::Interrupted => Err(Error::new("interrupted")),
            _ => self.end(),
        }
    }

    /// Runs every time step in the next `ticks`. They pass even if the design is idle, as one with a poked clock is.
    pub fn run_for(&mut self, ticks: u64) -> Result<Status> {
        let until = self.time().saturating_add(ticks);
        let status = self.run.run_until(until)?;
        if status == Status::Idle && until < u64::MAX {
            self.run.idle_until(until);
        }
        Ok(status)
    }

    /// Runs the next time step in which anything happens.
    pub fn step(&mut self) -> Result<Status> {
        Ok(self.run.step()?)
    }

    /// Runs the `final` blocks, closes files and waveforms, and [checks](Self::check) for failures.
    pub fn end(&mut self) -> Result<()> {
        self.run.end()?;
        self.check()
    }

    /// Fails if the design has reported a failure: `$error`, `$fatal`, `$stop`, an assertion, or a memory file that
    /// could not be read or written.
    pub fn check(&self) -> Result<()> {
        match (self.run.failures().first(), self.run.failure_count()) {
            (None, _) => Ok(()),
            (Some(only), 1) => Err(Error::new(only)),
            (Some(first), count) => Err(Error::new(format!("{first} (the first of {count} failures)"))),
        }
    }

    /// The bits of a signal. It is an error if they do not fit.
    pub fn peek(&mut self, signal: &str) -> Result<u64> {
        let too_wide = || Error::new(format!("the value of `{signal}` takes more than 64 bits"));
        self.peek_bits(signal)?.to_u64().ok_or_else(too_wide)
    }

    /// The bits of a signal of any width, least significant word first.
    pub fn peek_wide(&mut self, signal: &str) -> Result<Vec<u64>> {
        Ok(self.peek_bits(signal)?.words().to_vec())
    }

    /// Assigns to a signal, and runs all that follows from that at the present time.
    pub fn poke(&mut self, signal: &str, value: u64) -> Result<()> {
        self.poke_wide(signal, &[value])
    }

    /// As [`poke`](Self::poke), least significant word first.
    pub fn poke_wide(&mut self, signal: &str, words: &[u64]) -> Result<()> {
        let Vector { var, index, width } = self.vector(signal)?;
        let top = words.iter().rposition(|&word| word != 0);
        if top.is_some_and(|top| top as u64 * 64 + u64::from(words[top].ilog2()) >= width.into()) {
            return Err(Error::new(format!("the value does not fit in the {width} bits of `{signal}`")));
        }
        Ok(self.run.poke(var, &index, Value::Bits(Bits::from_words(width, words)))?)
    }

    /// The whole state, apart from open files and what has been printed.
    pub fn snapshot(&mut self) -> Result<Snapshot> {
        Ok(self.run.snapshot()?)
    }

    /// Goes back or forth to a snapshot of any simulation of the same design.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        Ok(self.run.restore(snapshot)?)
    }

    fn vector(&self, signal: &str) -> Result<Vector> {
        self.design.0.signals().vector(self.design.0.ir(), signal)
    }

    fn peek_bits(&mut self, signal: &str) -> Result<Bits> {
        let Vector { var, index, width } = self.vector(signal)?;
        Ok(self.run.peek(var, &index)?.as_bits().cloned().unwrap_or_else(|| Bits::zero(width)))
    }
}
