//! What C needs of a simulation when it has the main loop, or must save what it can.

use std::path::PathBuf;

use super::Simulation;
use crate::RunError;
use crate::foreign::Access;
use crate::interpreter::Interpreter;
use crate::wave::Waves;

/// A waveform of every signal that is sampled only when its owner says so, and at the times that it names.
pub struct Trace {
    waves: Waves,
    time: u64,
}

impl Simulation {
    /// Lends the state between two time steps, even after an error. Nothing runs that is sensitive to a write.
    pub fn visit<T>(&mut self, visitor: impl FnOnce(&mut Access<'_, '_>) -> T) -> T {
        let foreign = self.host.options.foreign.clone();
        let mut interpreter = Interpreter::new(&self.program, &mut self.host, std::mem::take(&mut self.state));
        interpreter.foreign = foreign.as_deref();
        let result = visitor(&mut Access(&mut interpreter));
        self.state = interpreter.state;
        result
    }

    /// Runs up to `time`, where the [foreign code](crate::Options::foreign) has a time step whatever is due.
    pub fn evaluate_at(&mut self, time: u64) -> Result<(), RunError> {
        self.with_scheduler(|scheduler| scheduler.evaluate_at(time))
    }

    /// When the design next has something to do.
    pub fn next_time(&mut self) -> Option<u64> {
        self.state.events.next_live_time(&self.state.threads)
    }

    /// Closes every output, for a process that is about to die.
    pub fn salvage(&mut self) {
        self.host.salvage(self.state.time);
    }
}

impl Trace {
    pub fn new(path: PathBuf) -> Self {
        let mut waves = Waves::default();
        waves.record_everything(path);
        Self { waves, time: 0 }
    }

    pub fn sample(&mut self, simulation: &Simulation, time: u64) -> Result<(), RunError> {
        self.time = self.time.max(time);
        self.waves.sample(&simulation.program, self.time, &simulation.state.store.values)
    }

    pub fn flush(&mut self) {
        self.waves.flush();
    }

    pub fn close(mut self) -> Result<(), RunError> {
        self.waves.close(self.time)
    }
}
