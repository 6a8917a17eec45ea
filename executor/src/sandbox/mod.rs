//! Sandboxes: private folders, each with a helper that starts commands in it. Both are costly
//! to make and cheap to empty, so they are used again and again.

mod helper;
pub(crate) mod platform;
mod policy;
mod protocol;

use std::io::{self, BufRead, BufReader, ErrorKind};
use std::net::Shutdown;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard};
use std::time::Duration;

pub use helper::run_helper_if_asked;
pub(crate) use policy::Policy;
pub(crate) use protocol::{Launch, Redirection, Reply};
use protocol::{Layer, Setup};

use crate::engine::Engine;
use crate::layout::{HOME, OUTPUTS, RESERVED, TEMPORARY};
use crate::{Cancel, Error, disk, lock};

/// The folders that every command finds, parents first.
const SKELETON: [&str; 5] = [RESERVED, OUTPUTS, HOME, TEMPORARY, ".fud3/in"];

const MAX_IDLE: usize = 64;

/// A child holds its parent's open files until it starts its own program, and meanwhile none that
/// is open for writing can be run (ETXTBSY). So no helper starts while a program is being written.
static SPAWNING: RwLock<()> = RwLock::new(());

pub(crate) fn writing_program() -> RwLockReadGuard<'static, ()> {
    SPAWNING.read().unwrap_or_else(PoisonError::into_inner)
}

/// The sandboxes that are not in use.
#[derive(Default)]
pub(crate) struct Pool(Mutex<Vec<Sandbox>>);

impl Pool {
    pub fn take(&self, policy: &Arc<Policy>) -> Option<Sandbox> {
        let mut idle = lock(&self.0);
        let index =
            idle.iter().rposition(|sandbox| Arc::ptr_eq(&sandbox.policy, policy) || sandbox.policy == *policy)?;
        Some(idle.remove(index))
    }

    /// Keeps a sandbox if it can be made as good as new.
    pub fn give_back(&self, sandbox: Sandbox) {
        if sandbox.empty(Path::new("")).is_ok() {
            let mut idle = lock(&self.0);
            let oldest = (idle.len() == MAX_IDLE).then(|| idle.remove(0));
            idle.push(sandbox);
            drop((idle, oldest));
        }
    }
}

pub(crate) struct Sandbox {
    pub folder: PathBuf,
    policy: Arc<Policy>,
    helper: Child,
    socket: BufReader<UnixStream>,
    /// The permissions of a new folder.
    mode: u32,
}

impl Sandbox {
    pub fn new(engine: &Engine, policy: &Arc<Policy>) -> Result<Self, Error> {
        let folder = choose_folder(engine.store.scratch_path()?);
        for path in [folder.clone()].into_iter().chain(SKELETON.map(|part| folder.join(part))) {
            disk::attempt("create", &path, || std::fs::DirBuilder::new().mode(0o700).create(&path))?;
        }
        let (folder, mode) =
            disk::attempt("read", &folder, || io::Result::Ok((folder.canonicalize()?, folder.metadata()?.mode())))?;
        let program = match engine.options.helper.first() {
            Some(program) => program.into(),
            None => this_program(),
        };
        disk::attempt("start a helper from", &program, || {
            let _alone = SPAWNING.write().unwrap_or_else(PoisonError::into_inner);
            // Unlike the standard library's copies, this one stays open in a child.
            let stdin = policy.console.then(|| rustix::io::dup(io::stdin())).transpose()?;
            let (socket, helper) = spawn(engine, &program, policy.console)?;
            let mut sandbox = Self { folder, policy: Arc::clone(policy), helper, socket: BufReader::new(socket), mode };
            sandbox.set_up(engine, stdin).map(|()| sandbox)
        })
    }

    fn set_up(&mut self, engine: &Engine, stdin: Option<OwnedFd>) -> io::Result<()> {
        let setup = Setup {
            folder: self.folder.clone().into(),
            policy: Policy::clone(&self.policy),
            confined: engine.options.sandbox,
            stdin: stdin.as_ref().map(AsRawFd::as_raw_fd),
        };
        protocol::send(self.socket.get_ref(), &setup)?;
        for layer in protocol::receive::<Vec<Layer>>(&mut self.socket)? {
            engine.warn(layer.warning());
        }
        self.socket.get_ref().set_read_timeout(Some(Duration::from_millis(25)))
    }

    /// Runs a program to its end. After a cancellation the sandbox is of no further use.
    pub fn run(&mut self, launch: &Launch, cancel: &Cancel) -> io::Result<Reply> {
        protocol::send(self.socket.get_ref(), launch)?;
        while let Err(error) = self.socket.fill_buf() {
            if !is_timeout(&error) {
                return Err(error);
            }
            if cancel.is_cancelled() {
                self.socket.get_ref().shutdown(Shutdown::Write)?;
                break;
            }
        }
        protocol::receive(Patient(&mut self.socket))
    }

    /// Removes all but the skeleton from one of its folders.
    fn empty(&self, part: &Path) -> Result<(), Error> {
        let folder = self.folder.join(part);
        disk::attempt("empty", &folder, || match folder.symlink_metadata()?.mode() == self.mode {
            true => Ok(()),
            false => Err(io::Error::other("its permissions were changed")),
        })?;
        let mut missing = SKELETON.iter().filter(|kept| Path::new(kept).parent() == Some(part)).count();
        for (name, kind) in disk::list(&folder)? {
            let (part, path) = (part.join(&name), folder.join(&name));
            if !kind.is_dir() {
                disk::attempt("remove", &path, || std::fs::remove_file(&path))?;
            } else if SKELETON.iter().any(|kept| part.as_os_str() == *kept) {
                self.empty(&part)?;
                missing -= 1;
            } else {
                disk::remove_folder(&path)?;
            }
        }
        disk::attempt("empty", &folder, || if missing == 0 { Ok(()) } else { Err(ErrorKind::NotFound) })
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        let _ = self.socket.get_ref().shutdown(Shutdown::Both);
        let _ = self.helper.wait();
        let _ = disk::remove_folder(&self.folder);
    }
}

/// Make, and so Verilator, cannot work under a path with a space or the like in it.
fn choose_folder(in_store: PathBuf) -> PathBuf {
    let is_plain = |path: &Path| {
        let real = path.parent().and_then(|parent| parent.canonicalize().ok());
        let plain = |byte: &u8| !byte.is_ascii() || byte.is_ascii_alphanumeric() || b"/._-+@".contains(byte);
        real.is_some_and(|real| real.as_os_str().as_encoded_bytes().iter().all(plain))
    };
    let name = format!("fud3-{}", disk::unique_name());
    let choices = [in_store.clone(), std::env::temp_dir().join(&name), Path::new("/tmp").join(&name)];
    choices.into_iter().find(|path| is_plain(path)).unwrap_or(in_store)
}

/// Where there is a `/proc`, this holds even after the program's file is replaced.
pub(crate) fn this_program() -> PathBuf {
    let running = Path::new("/proc/self/exe");
    if running.exists() { running.into() } else { std::env::current_exe().unwrap_or_default() }
}

fn spawn(engine: &Engine, program: &Path, console: bool) -> io::Result<(UnixStream, Child)> {
    let (ours, theirs) = UnixStream::pair()?;
    let mut command = Command::new(program);
    command.arg0("fud3-helper").args(engine.options.helper.iter().skip(1));
    command.env(helper::MARK, "1").env_remove("MAKEFLAGS").stdin(OwnedFd::from(theirs));
    if !console {
        // In a group of its own, it outlives a kill of ours for long enough to clean up.
        command.process_group(0).stdout(Stdio::null()).stderr(Stdio::null());
    }
    if let Some(jobserver) = engine.jobs.server() {
        jobserver.configure_make(&mut command);
    }
    Ok((ours, command.spawn()?))
}

fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted)
}

/// Reads on through the socket's timeouts.
struct Patient<R>(R);

impl<R: io::Read> io::Read for Patient<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.0.read(buffer) {
                Err(error) if is_timeout(&error) => {}
                result => return result,
            }
        }
    }
}
