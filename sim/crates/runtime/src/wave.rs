//! Waveforms.
//!
//! After each time step the shown words are compared with a copy, so no write pays for being recorded. Another
//! thread turns the changes into a file.

mod fst;
mod outline;
mod recorder;
mod values;
mod vcd;
mod writer;

use std::path::PathBuf;

use fud3_sim_ir::Builtin;

use self::outline::{Outline, Selection};
use self::recorder::Recorder;
use self::writer::Mark;
use crate::machine::{Flow, Machine, State};
use crate::system::Arguments;
use crate::{Program, RunError};

#[derive(Default)]
pub(crate) struct Waves {
    path: Option<PathBuf>,
    /// What has been asked for, until the time step ends and the file is begun.
    selection: Option<Selection>,
    recorder: Option<Recorder>,
    /// Whether the caller has asked for everything, so that the design has no say.
    is_overridden: bool,
    is_off: bool,
    /// What the present time step does, beside its changes.
    mark: Option<Mark>,
    /// The size past which a VCD file stops growing.
    limit: Option<u64>,
}

impl Waves {
    pub fn record_everything(&mut self, path: PathBuf) {
        if self.recorder.is_none() {
            *self = Self {
                path: Some(path),
                selection: Some(Selection::everything()),
                is_overridden: true,
                ..Self::default()
            };
        }
    }

    #[inline]
    pub fn is_recording(&self) -> bool {
        self.recorder.is_some() && !self.is_off || self.selection.is_some() || self.mark.is_some()
    }

    /// Records the time step that has just ended.
    pub fn sample(&mut self, program: &Program, state: &State) -> Result<(), RunError> {
        if let (Some(selection), Some(path)) = (self.selection.take(), &self.path) {
            let recorder = Recorder::new(path, Outline::new(program, &selection), self.limit);
            self.recorder = Some(recorder.map_err(|error| self.error(error))?);
            self.mark = Some(if self.is_off { Mark::Off } else { Mark::Start });
        }
        let mark = self.mark.take();
        let Some(recorder) = &mut self.recorder else { return Ok(()) };
        if recorder.sample(state, mark) { Ok(()) } else { self.close(state.time) }
    }

    pub fn close(&mut self, time: u64) -> Result<(), RunError> {
        self.recorder.take().map_or(Ok(()), |recorder| recorder.finish(time)).map_err(|error| self.error(error))
    }

    fn error(&self, error: std::io::Error) -> RunError {
        RunError::new(format!("cannot write the waveform {}: {error}", self.path.clone().unwrap_or_default().display()))
    }
}

impl Machine<'_> {
    pub(crate) fn dump(&mut self, callee: &Builtin, arguments: &Arguments<'_>) -> Flow {
        let waves = &mut self.host.waves;
        match callee {
            _ if waves.is_overridden => {}
            Builtin::DumpFile | Builtin::DumpVars { .. } if waves.recorder.is_some() => {
                return self
                    .warn(arguments.location, "the waveform was begun at an earlier time, so this call is ignored");
            }
            Builtin::DumpFile => self.host.waves.path = Some(self.host.path(&arguments.text(0), true)),
            Builtin::DumpVars { scopes, signals } => {
                waves.selection.get_or_insert_default().add(scopes, signals, arguments.int(0).max(0) as u32);
                if waves.path.is_none() {
                    self.host.waves.path = Some(self.host.path(b"dump.vcd", true));
                }
            }
            Builtin::SetDump(is_on) if waves.is_off == *is_on => {
                waves.is_off = !is_on;
                waves.mark = Some(if *is_on { Mark::On } else { Mark::Off });
            }
            Builtin::DumpAll if !waves.is_off => waves.mark = waves.mark.or(Some(Mark::All)),
            Builtin::DumpFlush => waves.recorder.iter_mut().for_each(Recorder::flush),
            Builtin::DumpLimit => waves.limit = u64::try_from(arguments.int(0)).ok(),
            _ => {}
        }
        Ok(())
    }
}

/// A power of ten of seconds, such as `10ns`.
pub(crate) fn time_unit(power: i8) -> String {
    let power = power.clamp(-15, 2);
    let unit = ["fs", "ps", "ns", "us", "ms", "s"][(power.div_euclid(3) + 5) as usize];
    format!("{}{unit}", 10u32.pow(power.rem_euclid(3) as u32))
}
