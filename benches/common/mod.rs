//! Runs whole processes and measures them, for every benchmark.

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Instant;

/// What a process printed and cost, with all that it started.
pub struct Run {
    pub stdout: String,
    pub seconds: f64,
    /// The largest resident size of any one process.
    pub megabytes: f64,
}

/// Panics unless the command succeeds.
#[expect(unsafe_code, reason = "the standard library does not tell what a child has used")]
#[expect(clippy::zombie_processes, reason = "wait4 reaps it")]
pub fn run(command: &mut Command) -> Run {
    let start = Instant::now();
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let mut stdout = String::new();
    child.stdout.take().unwrap().read_to_string(&mut stdout).unwrap();
    let mut status = -1;
    // SAFETY: `rusage` is plain numbers, and the call only fills it and `status`.
    let usage = unsafe {
        let mut usage = std::mem::zeroed::<libc::rusage>();
        libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage);
        usage
    };
    let seconds = start.elapsed().as_secs_f64();
    assert!(status == 0, "{command:?} failed:\n{stdout}");
    Run { stdout, seconds, megabytes: usage.ru_maxrss as f64 / if cfg!(target_os = "macos") { 1e6 } else { 1e3 } }
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
