//! Counts the processes that write each variable.

use fud3_sim_ir::{Design, ProcessKind, Usage};

#[derive(Clone, Copy, Default)]
pub(crate) struct Writers {
    pub threads: u32,
    /// The processes of every other kind.
    pub hardware: u32,
}

impl Writers {
    /// One for each variable.
    pub fn of(design: &Design) -> Vec<Self> {
        let mut all = vec![Self::default(); design.vars.len()];
        for process in &design.processes {
            for var in Usage::of_process(design, process).writes {
                let Self { threads, hardware } = &mut all[var.index()];
                *if process.kind == ProcessKind::Thread { threads } else { hardware } += 1;
            }
        }
        all
    }

    pub fn count(self) -> u32 {
        self.threads + self.hardware
    }
}
