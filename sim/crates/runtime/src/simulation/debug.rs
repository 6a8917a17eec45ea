//! What a debugger needs of a simulation, beyond what a test does.

use std::path::PathBuf;
use std::sync::Arc;

use fud3_sim_ir::{Class, Handle, Value, VarId};

use super::{Simulation, Status};
use crate::host::Bookmarks;
use crate::scheduler::Scheduler;
use crate::state::State;
use crate::{Program, RunError};

/// An earlier state of one simulation, with its place in each open file.
pub struct Checkpoint {
    state: State,
    files: Bookmarks,
}

impl Simulation {
    /// As [`run_until`](Self::run_until), but pauses after a time step that leaves `alarm` set, or with
    /// `on_failure` one that reports a failure. An accelerator runs at full speed, and so notices the alarm only
    /// if a thread waits for it.
    pub fn run_until_alarm(&mut self, time: u64, alarm: VarId, on_failure: bool) -> Result<Status, RunError> {
        let word = self.program.layout().offset(alarm).ok_or_else(|| RunError::new("an alarm must be a vector"))?;
        let tolerated = if on_failure { self.state.system.failures.count() } else { u64::MAX };
        let mut stop = |scheduler: &mut Scheduler<'_>| {
            let state = &scheduler.interpreter.state;
            Ok(state.store.values.words[word] != 0 || state.system.failures.count() > tolerated)
        };
        self.with_scheduler(|scheduler| scheduler.run(time, Some(&mut stop), true))
    }

    /// The class and the properties of an object, or `None` for a null handle.
    pub fn object(&self, handle: Handle) -> Option<(&Class, &[Value])> {
        let object = self.state.store.values.heap.get(handle)?;
        Some((&self.program.design.classes[object.class.index()], &object.properties))
    }

    /// How many delays have yet to end.
    pub fn pending_events(&self) -> usize {
        self.state.events.pending()
    }

    /// Goes on as another program, which differs only in what clocked processes write to the same registers.
    /// Checkpoints stay good, and the accelerator is dropped.
    pub fn switch_to(&mut self, program: Arc<Program>) -> Result<(), RunError> {
        if !self.program.has_layout_of(&program) {
            return Err(RunError::new("the other program lays out its state differently"));
        }
        self.with_scheduler(|scheduler| scheduler.detach())?;
        self.replace_program(program);
        Ok(())
    }

    pub fn checkpoint(&mut self) -> Result<Checkpoint, RunError> {
        let state = self.snapshot()?.state;
        Ok(Checkpoint { state, files: self.host.files.bookmarks().map_err(lost_place)? })
    }

    /// Goes back to a checkpoint of this simulation. What has been added to its files since is cut off.
    pub fn rewind(&mut self, checkpoint: &Checkpoint) -> Result<(), RunError> {
        self.acceleration.abandon();
        self.state = checkpoint.state.clone();
        self.error = None;
        self.host.files.go_back(&checkpoint.files).map_err(lost_place)
    }

    /// Records every signal from now on, as [`Options::wave`](crate::Options::wave) does from time 0.
    pub fn start_recording(&mut self, path: PathBuf) -> Result<(), RunError> {
        self.with_scheduler(|scheduler| scheduler.detach())?;
        self.host.waves.record_everything(path);
        self.host.waves.sample(&self.program, self.state.time, &self.state.store.values)
    }

    pub fn stop_recording(&mut self) -> Result<(), RunError> {
        std::mem::take(&mut self.host.waves).close(self.state.time)
    }
}

fn lost_place(error: std::io::Error) -> RunError {
    RunError::new(format!("cannot keep the place in a file that the design has open: {error}"))
}
