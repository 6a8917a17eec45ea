//! Printing, reports and the end of a run.

use fud3_sim_ir::{Format, Location, Severity, Value};

use super::format::Printer;
use super::{Arguments, STDOUT, TimeFormat};
use crate::RunError;
use crate::machine::{Flow, Machine};

/// How many failures are kept for the caller. All are printed and counted.
const KEPT_FAILURES: usize = 100;

/// A report that is yet to be made.
#[derive(Clone)]
pub(crate) struct Failure {
    severity: Severity,
    message: Vec<u8>,
    scope: String,
    location: Location,
}

impl Machine<'_> {
    pub(crate) fn render(&self, format: &Format, values: &[Value]) -> Vec<u8> {
        let default = TimeFormat::new(self.program.design.precision);
        Printer { format, time: self.state.time_format.as_ref().unwrap_or(&default), out: Vec::with_capacity(128) }
            .print(values)
    }

    pub(crate) fn print(&mut self, file: u32, format: &Format, values: &[Value]) -> Flow {
        let written = self.host_write(file, &self.render(format, values));
        self.check_output(written)
    }

    /// Tells the user of something that the design did not print.
    pub(crate) fn notice(&mut self, location: Location, message: &str) -> Flow {
        let written =
            self.host.write_err(format!("{}: {message}\n", self.program.design.describe(location)).as_bytes());
        self.check_output(written)
    }

    pub(crate) fn warn(&mut self, location: Location, message: &str) -> Flow {
        self.notice(location, &format!("warning: {message}"))
    }

    pub(crate) fn report_call(&mut self, severity: Severity, format: &Format, arguments: &Arguments<'_>) -> Flow {
        let message = self.render(format, &arguments.values);
        let failure = Failure { severity, message, scope: format.scope.clone(), location: arguments.location };
        match severity {
            Severity::Info | Severity::Warning => self.report(failure),
            _ if self.is_constant => Err(self.fail_at(failure.location, String::from_utf8_lossy(&failure.message))),
            _ => self.defer(failure).map_or(Ok(()), |failure| self.report(failure)),
        }
    }

    pub(crate) fn report(&mut self, Failure { severity, message, scope, location }: Failure) -> Flow {
        let (design, name) = (&self.program.design, format!("{severity:?}").to_uppercase());
        let head = format!("{name}: {}: ", design.describe(location));
        let tail = format!("\n{:indent$}  Time: {}  Scope: {scope}\n", "", self.state.time, indent = name.len());
        let written = self.host_write(STDOUT, &[head.as_bytes(), &message, tail.as_bytes()].concat());
        self.check_output(written)?;
        if severity >= Severity::Error {
            let message = if message.is_empty() { format!("${}", name.to_lowercase()).into() } else { message };
            self.count_failure(location, String::from_utf8_lossy(&message).trim_end());
        }
        if severity == Severity::Fatal { Err(self.finish()) } else { Ok(()) }
    }

    /// A system task could not do its work. The run goes on, and fails in the end.
    pub(crate) fn task_failed(&mut self, location: Location, message: &str) -> Flow {
        self.count_failure(location, message);
        self.notice(location, &format!("error: {message}"))
    }

    fn count_failure(&mut self, location: Location, message: &str) {
        self.state.failure_count += 1;
        if self.state.failures.len() < KEPT_FAILURES {
            self.state.failures.push(RunError::at(&self.program.design, location, message));
        }
    }

    pub(crate) fn stop_call(&mut self, arguments: &Arguments<'_>) -> Flow {
        if !self.host.options.stop_ok {
            let advice = "if that is how this bench passes, use `--stop-ok` or the option `sim.stop-ok`";
            self.count_failure(arguments.location, &format!("$stop was called; {advice}"));
        }
        self.finish_call("$stop", arguments)
    }

    pub(crate) fn finish_call(&mut self, name: &str, arguments: &Arguments<'_>) -> Flow {
        if self.host.options.announce_finish && !self.state.is_finishing && arguments.optional_int(0) != Some(0) {
            let tick = crate::wave::time_unit(self.program.design.precision);
            self.notice(arguments.location, &format!("{name} called at {} ({tick})", self.state.time))?;
        }
        Err(self.finish())
    }

    pub(crate) fn set_time_format(&mut self, arguments: &Arguments<'_>) -> Flow {
        let size = |index| u32::try_from(arguments.int(index)).ok().filter(|&size| size <= Format::MAX_FIELD);
        self.state.time_format = match (arguments.optional_int(0), size(1), size(3)) {
            (None, ..) => None,
            (Some(unit @ -15..=2), Some(decimals), Some(width)) => {
                Some(TimeFormat { unit: unit as i8, decimals, suffix: arguments.text(2).into(), width })
            }
            _ => {
                let message = "$timeformat takes a unit from -15 to 2, and sizes that are neither negative nor huge";
                return Err(self.fail_at(arguments.location, message));
            }
        };
        Ok(())
    }
}
