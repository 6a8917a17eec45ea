//! Counts work, so that the caller hears from a run often and an endless time step is noticed.

use crate::RunError;
use crate::host::{Host, Progress};
use crate::system::check_output;

/// How much work is done between two looks at the caller and the limits.
pub(crate) const CHECK_INTERVAL: u64 = 1 << 16;

/// Work is in loop rounds, calls and process runs.
pub(crate) struct Budget {
    spent: u64,
    next_check: u64,
    /// What had been spent when this time step began.
    step_start: u64,
    is_interrupted: bool,
}

impl Budget {
    pub fn new() -> Self {
        Self { spent: 0, next_check: CHECK_INTERVAL, step_start: 0, is_interrupted: false }
    }

    #[inline]
    pub fn add(&mut self, work: u64) {
        self.spent += work;
    }

    #[inline]
    pub fn needs_check(&self) -> bool {
        self.spent >= self.next_check
    }

    #[inline]
    pub fn begin_step(&mut self) {
        self.step_start = self.spent;
    }

    #[inline]
    pub fn is_interrupted(&self) -> bool {
        self.is_interrupted
    }

    /// Tells the caller of the progress. Returns whether this time step has had more than its share.
    ///
    /// An interruption waits for the end of the time step, so that the run can go on later, but not for ever.
    pub fn check(&mut self, host: &mut Host, progress: Progress) -> Result<bool, RunError> {
        self.next_check = self.spent + CHECK_INTERVAL;
        let in_step = self.spent - self.step_start;
        if self.is_interrupted && in_step > 64 * CHECK_INTERVAL {
            return Err(RunError::new(format!("interrupted in the middle of time {}", progress.time)));
        }
        check_output(host.options.out.flush())?;
        self.is_interrupted |= (host.options.on_progress)(progress).is_break();
        Ok(in_step > host.options.step_limit)
    }
}
