//! The process in which a design runs with C. It is this program again, so that whatever C does to it, there is
//! another left to say so.

use std::ffi::OsString;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use fud3_executor::{Executor, Options};
use fud3_sim::foreign::{self, Code, Ending};
use fud3_sim::{CodeCache, Design, Settings};
use fud3_stdlib::{MachineCode, Run};
use rustix::process::{Pid, Signal};
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::{files, interrupt, report};

/// The first argument of that process. The second names its [`Launch`], and the rest are for C.
pub(super) const FLAG: &str = "--sim-host";
const STACK: usize = 1 << 30;
/// How long the process has to end by itself after an interruption, and between two requests that it do so.
const PATIENCE: Duration = Duration::from_secs(2);

/// What the process is to do. A relative path starts from the file that holds this.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Launch {
    pub bench: PathBuf,
    pub libraries: Vec<PathBuf>,
    pub run: Run,
    pub has_harness: bool,
    pub is_traced: bool,
    /// Whether machine code is kept in the user's cache.
    pub is_cached: bool,
    /// Where it leaves the flags with which the sources must be compiled again, if they must.
    pub more_flags: Option<PathBuf>,
}

impl Launch {
    /// Runs it in a new process, and gives the exit code. `folder` is a private one.
    pub fn supervise(&self, folder: &Path, variables: &[(String, OsString)]) -> Result<u8> {
        let file = folder.join("launch.json");
        std::fs::write(&file, serde_json::to_vec(self)?)?;
        let mut command = Command::new(std::env::current_exe()?);
        command.arg0("fud3").arg(FLAG).arg(file).args(&self.run.plusargs).envs(variables.iter().cloned());
        let mut child = command.spawn().context("cannot start the simulator's process")?;
        let pid = Pid::from_child(&child);
        let (sender, receiver) = std::sync::mpsc::channel();
        std::thread::spawn(move || sender.send(child.wait()));
        let mut asked = None;
        let status = loop {
            if let Ok(status) = receiver.recv_timeout(PATIENCE / 20) {
                break status?;
            }
            // A terminal interrupts both processes, but `kill` only this one.
            if interrupt::cancel().is_cancelled() && asked.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
                asked = None;
                rustix::process::kill_process(pid, Signal::TERM).ok();
            }
        };
        match (status.code(), status.signal()) {
            (Some(code), _) => Ok(code as u8),
            (_, Some(signal_hook::consts::SIGPIPE)) => Ok(141),
            (_, signal) => {
                let name = signal.and_then(signal_hook::low_level::signal_name).unwrap_or("a signal");
                bail!("the simulation was ended by {name}")
            }
        }
    }
}

/// Does not return if this is such a process.
pub(crate) fn run_if_asked() {
    let mut words = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
    let (Some(program), Some(FLAG), Some(file)) = (words.next(), words.next().as_deref(), words.next()) else { return };
    let arguments = std::iter::once(program).chain(words).collect();
    // C may have registered work for the exit that expects the thread on which it ran.
    let work = move || {
        let ended = run(file.as_ref(), arguments);
        let code = ended.inspect_err(|error| report::line(format_args!("error: {error:#}"))).unwrap_or(1);
        std::process::exit(code)
    };
    let ended =
        std::thread::Builder::new().name("sim".into()).stack_size(STACK).spawn(work).map(|thread| thread.join());
    if let Err(error) = ended {
        report::line(format_args!("error: cannot start the simulator's thread: {error}"));
    }
    std::process::exit(1)
}

fn run(file: &Path, arguments: Vec<String>) -> Result<i32> {
    let read = |path: &Path| std::fs::read(path).with_context(|| format!("cannot read {}", path.display()));
    let launch: Launch =
        serde_json::from_slice(&read(file)?).context("this program is of another fud3; build it again")?;
    let folder = std::path::absolute(file)?.with_file_name("");
    let design = Design::from_bytes(&read(&folder.join(&launch.bench))?)?;
    let libraries = launch.libraries.iter().map(|library| folder.join(library)).collect();
    let Launch { run, has_harness, is_traced, .. } = launch;
    let cache = if launch.is_cached { code_cache() } else { None };
    // A harness has the main loop, and its own ideas about signals.
    let _catching = if has_harness { None } else { Some(interrupt::catch()?) };
    if !has_harness {
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL)).ok();
    }

    let base = run.apply(Settings::new()).map_err(|error| anyhow!(error))?;
    if run.explain {
        report::line(fud3_stdlib::explanation(&design, &base).map_err(|error| anyhow!(error))?);
    }
    let settings = move || {
        let mut settings = Settings::new().shell(true).stdin(std::io::stdin()).cancel(interrupt::cancel().flag());
        settings = run.wave_path.iter().fold(settings, Settings::waveform);
        settings = cache.iter().cloned().fold(settings, Settings::code_cache);
        run.apply(settings).expect("it has been applied once above")
    };
    match foreign::run(&design, &Code { libraries, arguments, has_harness, is_traced }, settings)? {
        Ending::Exit(code) => Ok(code),
        Ending::Recompile(flags) => {
            let Some(path) = launch.more_flags else {
                bail!("a system function does not give an `integer`; compile the design with {}", flags.join(" "));
            };
            std::fs::write(path, flags.join("\n"))?;
            Ok(1)
        }
    }
}

/// A run can do without one.
pub(crate) fn code_cache() -> Option<Arc<dyn CodeCache>> {
    let mut options = Options::new(files::current_folder().ok()?);
    (options.cache, options.cache_limit) = Config::load(&[]).ok()?.cache().ok()?;
    Some(Arc::new(MachineCode(Executor::new(options).ok()?.memo().ok()?)))
}
