//! The helper: a small process that confines itself once and then starts one command after
//! another, so that each costs no more than a plain spawn. It kills what a command leaves behind,
//! and the command itself if the executor goes away, however that happens.

use std::ffi::OsString;
use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind, PipeReader, Read};
use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitOptions, kill_process, kill_process_group, wait};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};

use super::platform::{self, Orphans};
use super::protocol::{self, Launch, Layer, Redirection, Reply, Setup};
use crate::Stream;
use crate::jobs::Jobs;
use crate::log::Log;

/// Set in a helper's environment.
pub(super) const MARK: &str = "FUD3_HELPER";

/// How long a command that is told to stop has to do so. Make and Ninja use it to give their tokens back.
const GRACE: Duration = Duration::from_secs(1);

/// Call this first in `main`. Commands are started by a small helper, which is this program run
/// again; in the helper, this does not return.
pub fn run_helper_if_asked() {
    if std::env::var_os(MARK).is_some() {
        let served = Helper::start().and_then(Helper::serve);
        std::process::exit(i32::from(served.is_err()));
    }
    // Make names its jobserver by descriptors, whose numbers might later be put to other use.
    Jobs::inherited();
}

struct Helper {
    executor: UnixStream,
    /// Readable after a signal.
    signals: UnixStream,
    terminated: Arc<AtomicBool>,
    stdin: OwnedFd,
    console: bool,
    /// The variables that name the jobserver.
    jobserver: Vec<(&'static str, OsString)>,
    orphans: Option<Orphans>,
}

impl Helper {
    fn start() -> io::Result<Self> {
        let executor = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
        let mut setup: Setup = protocol::receive(&executor)?;
        std::env::set_current_dir(&setup.folder)?;
        let stdin = match setup.stdin {
            #[expect(unsafe_code, reason = "a descriptor passed by number")]
            // SAFETY: the executor left this descriptor open for us, and nothing else here owns it.
            Some(number) => unsafe { OwnedFd::from_raw_fd(number) },
            None => File::open("/dev/null")?.into(),
        };
        let (signals, alarm) = UnixStream::pair()?;
        let terminated = Arc::default();
        for signal in [SIGHUP, SIGTERM] {
            signal_hook::flag::register(signal, Arc::clone(&terminated))?;
        }
        // Ctrl-C reaches a console's helper too, which must stay to clean up.
        for signal in [SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
            signal_hook::low_level::pipe::register(signal, alarm.try_clone()?)?;
        }
        let flags = std::env::var("MAKEFLAGS").ok();
        let fifo = flags.as_ref().and_then(|flags| flags.rsplit_once("fifo:"));
        setup.policy.writable.extend(fifo.map(|(_, path)| path.into()));
        let orphans = Orphans::adopt();
        let mut missing = platform::confine(&setup, &executor)?;
        missing.extend(orphans.is_none().then_some(Layer::Orphans));
        protocol::send(&executor, &missing)?;
        let jobserver = flags.map_or_else(Vec::new, jobserver_variables);
        Ok(Self { executor, signals, terminated, stdin, console: setup.policy.console, jobserver, orphans })
    }

    fn serve(self) -> io::Result<()> {
        let mut requests = io::BufReader::new(&self.executor);
        while !self.terminated.load(Ordering::Relaxed) {
            let launch = protocol::receive(&mut requests)?;
            let log = Log::default();
            let problem = match self.run(&launch, &log) {
                Ok(status) => describe(status),
                Err(error) => Some(error.to_string()),
            };
            protocol::send(&self.executor, &Reply { problem, log: log.take() })?;
        }
        Ok(())
    }

    fn run(&self, launch: &Launch, log: &Log) -> io::Result<ExitStatus> {
        // Holding the writing end means that the pipe never reads as closed, which would make
        // `poll` spin under a command that closes its output.
        let (mut output, input) = io::pipe()?;
        rustix::io::ioctl_fionbio(&output, true)?;
        let mut child = self.spawn(launch, input.as_fd())?;
        let status = self.watch(&mut child, &mut output, log);
        if status.is_err() {
            self.ask_to_stop(&child, &mut output, log);
        }
        self.kill_all(&mut child);
        while drain(&mut output, log) {}
        status
    }

    fn spawn(&self, launch: &Launch, log: impl AsFd) -> io::Result<Child> {
        let copy = |stream: &dyn AsFd| stream.as_fd().try_clone_to_owned();
        let mut streams = match self.console {
            true => [copy(&self.stdin)?, copy(&io::stdout())?, copy(&io::stderr())?],
            false => [copy(&self.stdin)?, copy(&log)?, copy(&log)?],
        };
        for redirection in &launch.redirects {
            redirect(&mut streams, redirection)?;
        }
        let start = |command: &mut Command| {
            command.args(&launch.arguments[1..]).env_clear();
            command.envs(self.jobserver.iter().cloned());
            command.envs(launch.env.iter().map(|(name, value)| (name, value)));
            if !self.console {
                command.process_group(0);
            }
            command.stdin(copy(&streams[0])?).stdout(copy(&streams[1])?).stderr(copy(&streams[2])?).spawn()
        };
        let mut tries = 0;
        let started = loop {
            match start(Command::new(&launch.program).arg0(&launch.arguments[0])) {
                // Some process still has the new program open for writing, but not for long.
                Err(error) if error.kind() == ErrorKind::ExecutableFileBusy && tries < 100 => tries += 1,
                // A shell would take a file with no `#!` line as a script.
                Err(error) if Errno::from_io_error(&error) == Some(Errno::NOEXEC) => {
                    break start(Command::new("/bin/sh").arg(&launch.program));
                }
                started => break started,
            }
            std::thread::sleep(Duration::from_millis(tries));
        };
        started.map_err(|error| naming("start", launch.program.as_ref(), &error))
    }

    /// Collects the output until the command ends or must be stopped.
    fn watch(&self, child: &mut Child, output: &mut PipeReader, log: &Log) -> io::Result<ExitStatus> {
        loop {
            let sources = [self.executor.as_fd(), self.signals.as_fd(), output.as_fd()];
            let mut sources = sources.map(|source| PollFd::from_borrowed_fd(source, PollFlags::IN));
            rustix::io::retry_on_intr(|| poll(&mut sources, None))?;
            let [hung_up, signalled, printed] = sources.map(|source| !source.revents().is_empty());
            if hung_up || self.terminated.load(Ordering::Relaxed) {
                return Err(io::Error::other("it was stopped"));
            }
            if printed {
                drain(output, log);
            }
            if signalled
                && (&self.signals).read(&mut [0; 64])? > 0
                && let Some(status) = child.try_wait()?
            {
                return Ok(status);
            }
        }
    }

    fn ask_to_stop(&self, child: &Child, output: &mut PipeReader, log: &Log) {
        let ask = if self.console { kill_process } else { kill_process_group };
        let _ = ask(Pid::from_child(child), Signal::TERM);
        let deadline = Instant::now() + GRACE;
        // Waiting fails once there is no child left.
        while Instant::now() < deadline && wait(WaitOptions::NOHANG).is_ok() {
            if !drain(output, log) {
                std::thread::sleep(Duration::from_millis(1));
            }
        }
    }

    fn kill_all(&self, child: &mut Child) {
        if !self.console {
            let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
        }
        if let Ok(None) = child.try_wait() {
            let _ = child.kill().and_then(|()| child.wait());
        }
        // Each death hands us the next generation, until there is no child to wait for.
        while let Ok(reaped) = wait(WaitOptions::NOHANG) {
            if reaped.is_none() {
                let orphans = self.orphans.iter().flat_map(Orphans::list);
                let killed = orphans.filter(|&pid| kill_process(pid, Signal::KILL).is_ok());
                if killed.count() == 0 {
                    break;
                }
                let _ = wait(WaitOptions::empty());
            }
        }
    }
}

/// Make before 4.4 knows a jobserver only by its descriptors, and Ninja only by a path, so both are given.
/// Make takes what follows `--` for a variable, and Ninja heeds the last that it finds. Cargo would pass the
/// path on to make, but looks at a variable of its own first.
fn jobserver_variables(flags: String) -> Vec<(&'static str, OsString)> {
    let reading_end = flags.rsplit_once('=').and_then(|(_, ends)| ends.split_once(',')?.0.parse().ok());
    let for_all = match reading_end.and_then(platform::pipe_path) {
        Some(path) => format!("{flags} -- --jobserver-auth=fifo:{path}"),
        None => flags.clone(),
    };
    vec![("MAKEFLAGS", for_all.into()), ("CARGO_MAKEFLAGS", flags.into())]
}

/// Moves one bufferful to the log, and says whether there was any.
fn drain(output: &mut PipeReader, log: &Log) -> bool {
    let mut buffer = [0; 16 << 10];
    let size = output.read(&mut buffer).unwrap_or(0);
    log.add(&buffer[..size]);
    size > 0
}

fn redirect(streams: &mut [OwnedFd; 3], redirection: &Redirection) -> io::Result<()> {
    let number = |stream| if stream == Stream::Stdout { 1 } else { 2 };
    let open = |options: &mut OpenOptions, path: &Path| match path.to_str() {
        // These mean the command's streams, not the helper's.
        Some("/dev/stdin") => streams[0].try_clone(),
        Some("/dev/stdout") => streams[1].try_clone(),
        Some("/dev/stderr") => streams[2].try_clone(),
        _ => options.open(path).map(OwnedFd::from).map_err(|error| naming("open", path, &error)),
    };
    let (number, stream) = match redirection {
        Redirection::Read(path) => (0, open(File::options().read(true), path.as_ref())?),
        Redirection::Write { stream, path, append } => {
            let mut options = File::options();
            options.write(true).create(true).append(*append).truncate(!append);
            (number(*stream), open(&mut options, path.as_ref())?)
        }
        Redirection::Merge(stream) => (number(*stream), streams[3 - number(*stream)].try_clone()?),
    };
    streams[number] = stream;
    Ok(())
}

fn naming(doing: &str, path: &Path, error: &io::Error) -> io::Error {
    io::Error::other(format!("cannot {doing} {}: {error}", path.display()))
}

fn describe(status: ExitStatus) -> Option<String> {
    match (status.code(), status.signal()) {
        (Some(0), _) => None,
        (Some(code), _) => Some(format!("exit status {code}")),
        (None, signal) => {
            let name = signal.and_then(signal_hook::low_level::signal_name);
            Some(format!("killed by {}", name.unwrap_or("a signal")))
        }
    }
}
