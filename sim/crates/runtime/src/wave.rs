//! Waveforms.
//!
//! After each time step the shown words are compared with a copy, so no write pays for being recorded. Another
//! thread turns the changes into a file.

mod fst;
mod notes;
mod outline;
mod recorder;
mod values;
mod vcd;
mod writer;

use std::path::PathBuf;

use fud3_sim_ir::{ScopeId, VarId};

use self::notes::Failures;
use self::outline::{Outline, Selection};
use self::recorder::Recorder;
use self::writer::Mark;
use crate::store::Values;
use crate::{Program, RunError};

#[derive(Default)]
pub(crate) struct Waves {
    pub path: Option<PathBuf>,
    /// What has been asked for, until the time step ends and the file is begun.
    selection: Option<Selection>,
    recorder: Option<Recorder>,
    is_overridden: bool,
    is_off: bool,
    /// What the present time step does, beside its changes.
    mark: Option<Mark>,
    /// The size past which a VCD file stops growing.
    pub limit: Option<u64>,
    failures: Failures,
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

    /// Whether the caller has asked for everything, so that the design has no say.
    pub fn is_overridden(&self) -> bool {
        self.is_overridden
    }

    pub fn has_begun(&self) -> bool {
        self.recorder.is_some()
    }

    /// A depth of 0 has no limit.
    pub fn select(&mut self, scopes: &[ScopeId], signals: &[(ScopeId, VarId)], depth: u32) {
        self.selection.get_or_insert_default().add(scopes, signals, depth);
    }

    pub fn switch(&mut self, is_on: bool) {
        if self.is_off == is_on {
            self.is_off = !is_on;
            self.mark = Some(if is_on { Mark::On } else { Mark::Off });
        }
    }

    /// Has the present time step write every value.
    pub fn repeat_all(&mut self) {
        if !self.is_off {
            self.mark = self.mark.or(Some(Mark::All));
        }
    }

    pub fn mark_failure(&mut self, time: u64, failure: &RunError) {
        if !self.has_begun() {
            // A waveform may yet begin in this time step.
            self.failures.forget_before(time);
        }
        self.failures.add(time, failure);
    }

    pub fn flush(&mut self) {
        self.recorder.iter_mut().for_each(Recorder::flush);
    }

    /// Records the time step that has just ended.
    pub fn sample(&mut self, program: &Program, time: u64, values: &Values) -> Result<(), RunError> {
        if let (Some(selection), Some(path)) = (self.selection.take(), &self.path) {
            let recorder = Recorder::new(path, Outline::new(program, &selection), self.limit);
            self.recorder = Some(recorder.map_err(|error| self.error(error))?);
            self.failures.forget_before(time);
            self.mark = Some(if self.is_off { Mark::Off } else { Mark::Start });
        }
        let mark = self.mark.take();
        let Some(recorder) = &mut self.recorder else { return Ok(()) };
        if recorder.sample(time, values, mark) { Ok(()) } else { self.close(time) }
    }

    pub fn close(&mut self, time: u64) -> Result<(), RunError> {
        let Some(recorder) = self.recorder.take() else { return Ok(()) };
        recorder.finish(time, self.failures.notes()).map_err(|error| self.error(error))
    }

    fn error(&self, error: std::io::Error) -> RunError {
        RunError::new(format!("cannot write the waveform {}: {error}", self.path.clone().unwrap_or_default().display()))
    }
}

/// A power of ten of seconds, such as `10ns`.
pub(crate) fn time_unit(power: i8) -> String {
    let power = power.clamp(-15, 2);
    let unit = ["fs", "ps", "ns", "us", "ms", "s"][(power.div_euclid(3) + 5) as usize];
    format!("{}{unit}", 10u32.pow(power.rem_euclid(3) as u32))
}
