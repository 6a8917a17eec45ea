//! All that a system task may touch. It sees no thread and no event, and evaluates nothing.

use fud3_sim_ir::{Format, Location, Type, Value};

use super::{Datum, SystemState, TimeFormat};
use crate::RunError;
use crate::host::{Host, bad_descriptor};
use crate::program::Program;
use crate::store::{Address, Store};

pub(crate) struct Context<'a> {
    pub program: &'a Program,
    pub host: &'a mut Host,
    pub store: &'a mut Store,
    pub state: &'a mut SystemState,
    pub time: u64,
}

impl Context<'_> {
    pub fn error(&self, location: Location, message: impl Into<String>) -> RunError {
        RunError::at(&self.program.design, location, message)
    }

    /// Assigns what a task has read to one of its places.
    pub(super) fn deliver(&mut self, (address, ty): &(Address, &Type), datum: Datum) {
        self.store.write(self.program, address, datum.into_value(ty));
    }

    pub fn render(&self, format: &Format, values: &[Value]) -> Vec<u8> {
        let default = TimeFormat::new(self.program.design.precision);
        format.print(values, self.state.time_format.as_ref().unwrap_or(&default))
    }

    pub fn print(&mut self, file: u32, format: &Format, values: &[Value]) -> Result<(), RunError> {
        self.print_by(file, |line, time| format.print_to(line, values, time))
    }

    /// Prints what `render` makes.
    #[inline]
    pub fn print_by(&mut self, file: u32, render: impl FnOnce(&mut Vec<u8>, &TimeFormat)) -> Result<(), RunError> {
        let default = TimeFormat::new(self.program.design.precision);
        let mut line = std::mem::take(&mut self.host.line);
        line.clear();
        render(&mut line, self.state.time_format.as_ref().unwrap_or(&default));
        let written = self.host.write(file, &line);
        self.host.line = line;
        check_output(written)
    }

    /// Tells the user of something that the design did not print.
    pub fn notice(&mut self, location: Location, message: &str) -> Result<(), RunError> {
        check_output(self.host.write_err(format!("{}: {message}\n", self.program.design.describe(location)).as_bytes()))
    }

    pub fn warn(&mut self, location: Location, message: &str) -> Result<(), RunError> {
        self.notice(location, &format!("warning: {message}"))
    }

    /// Makes the run fail in the end, and marks the time in its waveform.
    pub fn add_failure(&mut self, location: Location, message: impl Into<String>) {
        let failure = self.error(location, message);
        self.host.waves.mark_failure(self.time, &failure);
        self.state.failures.add(failure);
    }

    /// A system task could not do its work. The run goes on, and fails in the end.
    pub fn task_failed(&mut self, location: Location, message: &str) -> Result<(), RunError> {
        self.add_failure(location, message);
        self.notice(location, &format!("error: {message}"))
    }

    /// Warns of a file that is not open, since what is written to it is lost.
    pub fn check_open(&mut self, file: u32, location: Location) -> Result<(), RunError> {
        if self.host.files.is_open(file) {
            return Ok(());
        }
        self.host.files.error = Some(bad_descriptor());
        self.warn(location, &format!("no file is open as {file:#x}"))
    }
}

/// A design whose output is lost must not run on.
pub(crate) fn check_output(result: std::io::Result<()>) -> Result<(), RunError> {
    result.map_err(|error| RunError::new(format!("cannot write the simulation's output: {error}")))
}
