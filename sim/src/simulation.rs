//! One run of a design.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};

use fud3_sim_ir::{Bits, Logic, Value};
use fud3_sim_runtime::{self as runtime, Status};

use crate::engine::Supplier;
use crate::executable::Executable;
use crate::signals::Vector;
use crate::{Error, Result, Settings};

/// A design at some time. Time counts in ticks of [`Design::precision`](crate::Design::precision).
///
/// Signals go by their hierarchical names, such as `top.core.regs[3]`.
pub struct Simulation {
    pub(crate) run: runtime::Simulation,
    /// The digest of the design as it was written, unless the debugger has added to it.
    origin: Option<blake3::Hash>,
    supplier: Supplier,
    /// Gives the supplier to the hook that notices when a waveform begins.
    hand_over: mpsc::Sender<Supplier>,
}

/// The whole state of a simulation between two time steps, apart from open files and what has been printed.
#[derive(Clone)]
pub struct Snapshot {
    state: runtime::Snapshot,
    executable: Arc<Executable>,
    origin: Option<blake3::Hash>,
}

impl Snapshot {
    /// The time at which it was taken.
    pub fn time(&self) -> u64 {
        self.state.time()
    }
}

impl Simulation {
    pub(crate) fn start(executable: Arc<Executable>, origin: Option<blake3::Hash>, settings: Settings) -> Result<Self> {
        let Settings { mut options, recipe, cache, cancel } = settings;
        recipe.check()?;
        // The supplier needs the simulation, which needs this hook.
        let (hand_over, handed) = mpsc::channel::<Supplier>();
        let mut watch = options.on_progress;
        options.on_progress = Box::new(move |progress| {
            if progress.recording
                && let Ok(mut supplier) = handed.try_recv()
            {
                supplier.follow_recording();
            }
            if cancel.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { watch(progress) }
        });
        let run = runtime::Simulation::new(executable.program.clone(), options);
        let supplier = Supplier { executable, recipe, cache, simulation: run.accelerators() };
        let mut this = Self { run, origin, supplier, hand_over };
        // A bench that might call `$dumpvars` has usually decided by the end of time 0.
        if this.run.run_until(0)? != Status::Finished {
            this.ask_for_machine_code()?;
        }
        Ok(this)
    }

    fn ask_for_machine_code(&mut self) -> Result<()> {
        self.supplier.recipe.waves |= self.run.is_recording();
        self.supplier.supply()?;
        let _ = self.hand_over.send(self.supplier.clone());
        Ok(())
    }

    /// The present time.
    pub fn time(&self) -> u64 {
        self.run.time()
    }

    /// Whether machine code is running the design just now.
    pub fn is_compiled(&self) -> bool {
        self.run.is_accelerated()
    }

    /// The specialized versions of each clock's cycle that have been compiled so far, as text for people.
    pub fn versions(&self) -> Result<String> {
        self.supplier.compiler().versions().map_err(Error::new)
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

    /// What the run has covered. Cover groups always count. The other kinds need
    /// [`Sources::covered`](crate::Sources::covered), and are there once the run has [ended](Self::end).
    pub fn coverage(&self) -> crate::coverage::Coverage {
        self.run.coverage()
    }

    /// The bits of a signal. It is an error if they do not fit, or if any is X or Z.
    pub fn peek(&mut self, signal: &str) -> Result<u64> {
        let too_wide = || Error::new(format!("the value of `{signal}` takes more than 64 bits"));
        self.peek_bits(signal)?.to_u64().ok_or_else(too_wide)
    }

    /// The bits of a signal of any width, least significant word first.
    pub fn peek_wide(&mut self, signal: &str) -> Result<Vec<u64>> {
        Ok(self.peek_bits(signal)?.words().to_vec())
    }

    /// A character for each bit of a signal, `0`, `1`, `x` or `z`, the most significant first.
    pub fn peek_logic(&mut self, signal: &str) -> Result<String> {
        Ok(self.peek_vector(signal)?.to_binary())
    }

    /// As [`poke`](Self::poke), from what [`peek_logic`](Self::peek_logic) gives. An X or a Z at the top fills the
    /// bits above it. In a signal of two states, both become 0.
    pub fn poke_logic(&mut self, signal: &str, digits: &str) -> Result<()> {
        let Vector { var, index, width } = self.vector(signal)?;
        let logic = Logic::parse(width, digits, 2).filter(|_| digits.replace('_', "").len() <= width as usize);
        let logic =
            logic.ok_or_else(|| Error::new(format!("`{digits}` is no value for the {width} bits of `{signal}`")))?;
        Ok(self.run.poke(var, &index, logic.into())?)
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
        Ok(Snapshot { state: self.run.snapshot()?, executable: self.supplier.executable.clone(), origin: self.origin })
    }

    /// Goes back or forth to a snapshot of any simulation of the same design.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        if Arc::ptr_eq(&self.supplier.executable, &snapshot.executable) || self.origin != snapshot.origin {
            return Ok(self.run.restore(&snapshot.state)?);
        }
        // Other settings have run other passes, and the state fits only the design that those made.
        self.run.adopt(&snapshot.state)?;
        self.supplier.executable = snapshot.executable.clone();
        self.supplier.simulation = self.run.accelerators();
        self.ask_for_machine_code()
    }

    fn vector(&self, signal: &str) -> Result<Vector> {
        let executable = &self.supplier.executable;
        executable.signals().vector(executable.ir(), signal)
    }

    fn peek_vector(&mut self, signal: &str) -> Result<Logic> {
        let Vector { var, index, .. } = self.vector(signal)?;
        Ok(self.run.peek(var, &index)?.to_logic().expect("the signal is a vector"))
    }

    fn peek_bits(&mut self, signal: &str) -> Result<Bits> {
        let logic = self.peek_vector(signal)?;
        logic.known().cloned().ok_or_else(|| Error::new(format!("`{signal}` is {logic}; `peek_logic` reads X and Z")))
    }
}
