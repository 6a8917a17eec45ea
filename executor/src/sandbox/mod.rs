//! Sandboxes: private folders, each with a helper that starts commands in it. Both are costly
//! to make and cheap to empty, so they are used again and again.

mod helper;
mod observation;
pub(crate) mod platform;
mod policy;
mod protocol;

use std::io::{self, BufReader, ErrorKind};
use std::net::Shutdown;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard};

pub use helper::run_helper_if_asked;
use jobserver::Client;
pub(crate) use observation::{Access, Observation};
use platform::Listener;
pub(crate) use policy::{Policy, installation};
use protocol::Setup;
pub(crate) use protocol::{Launch, Layer, Redirection, Reply};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

use crate::layout::{HOME, OUTPUTS, RESERVED, TEMPORARY};
use crate::settings::Settings;
use crate::{Cancel, Error, disk, lock};

/// The folders that every command finds, parents first.
const SKELETON: [&str; 5] = [RESERVED, OUTPUTS, HOME, TEMPORARY, ".fud3/in"];

const MAX_IDLE: usize = 64;

/// How often a wait looks for a cancellation.
const PATIENCE: Timespec = Timespec { tv_sec: 0, tv_nsec: 25_000_000 };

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
    /// The folder, or one above it, that holds nothing but this build's passing files.
    pub scratch: PathBuf,
    /// What this system cannot do.
    pub missing: Vec<Layer>,
    listener: Option<Listener>,
    policy: Arc<Policy>,
    helper: Child,
    socket: BufReader<UnixStream>,
    /// The permissions of a new folder.
    mode: u32,
}

impl Sandbox {
    /// `in_store` is a free path in the store's scratch folder.
    pub fn new(
        options: &Settings,
        policy: &Arc<Policy>,
        jobserver: Option<&Client>,
        in_store: &Path,
    ) -> Result<Self, Error> {
        let folder = choose_folder(in_store);
        let is_in_store = folder == in_store;
        for path in [folder.clone()].into_iter().chain(SKELETON.map(|part| folder.join(part))) {
            disk::attempt("create", &path, || std::fs::DirBuilder::new().mode(0o700).create(&path))?;
        }
        let (folder, mode) =
            disk::attempt("read", &folder, || io::Result::Ok((folder.canonicalize()?, folder.metadata()?.mode())))?;
        let scratch = if is_in_store { folder.parent().unwrap_or(&folder) } else { &folder }.to_owned();
        let program = match options.helper.first() {
            Some(program) => program.into(),
            None => this_program(),
        };
        disk::attempt("start a helper from", &program, || {
            let _alone = SPAWNING.write().unwrap_or_else(PoisonError::into_inner);
            // Unlike the standard library's copies, this one stays open in a child.
            let stdin = policy.console.then(|| rustix::io::dup(io::stdin())).transpose()?;
            let (socket, helper) = spawn(options, jobserver, &program, policy.console)?;
            let socket = BufReader::new(socket);
            let policy = Arc::clone(policy);
            let mut sandbox =
                Self { folder, scratch, missing: Vec::new(), listener: None, policy, helper, socket, mode };
            sandbox.set_up(options, stdin).map(|()| sandbox)
        })
    }

    fn set_up(&mut self, options: &Settings, stdin: Option<OwnedFd>) -> io::Result<()> {
        let setup = Setup {
            folder: self.folder.clone().into(),
            policy: Policy::clone(&self.policy),
            confined: options.sandbox,
            observed: options.observe,
            max_landlock_abi: options.max_landlock_abi,
            stdin: stdin.as_ref().map(AsRawFd::as_raw_fd),
        };
        protocol::send(self.socket.get_ref(), &setup)?;
        self.listener = Listener::receive(self.socket.get_ref(), &self.folder)?;
        self.missing = protocol::receive(&mut self.socket)?;
        Ok(())
    }

    /// Runs a program to its end. After a cancellation the sandbox is of no further use.
    pub fn run(
        &mut self,
        launch: &Launch,
        cancel: &Cancel,
        observe: &mut dyn FnMut(Observation<'_>),
    ) -> io::Result<Reply> {
        let socket = self.socket.get_ref();
        protocol::send(socket, launch)?;
        match &mut self.listener {
            Some(listener) => listener.begin_command(),
            None => observe(Observation::Hidden),
        }
        loop {
            let listener = self.listener.as_ref().map_or(socket.as_fd(), AsFd::as_fd);
            let mut sources = [socket.as_fd(), listener].map(|source| PollFd::from_borrowed_fd(source, PollFlags::IN));
            match poll(&mut sources, Some(&PATIENCE)) {
                Ok(_) | Err(Errno::INTR) => {}
                Err(error) => return Err(error.into()),
            }
            let [replied, called] = sources.map(|source| source.revents());
            if !replied.is_empty() {
                return protocol::receive(&mut self.socket);
            }
            if let Some(listener) = &mut self.listener
                && called.contains(PollFlags::IN)
            {
                listener.answer(observe);
            }
            if cancel.is_cancelled() {
                let _ = socket.shutdown(Shutdown::Write);
            }
        }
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
            let part = part.join(&name);
            let path = folder.join(&name);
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
        // Without a listener, nothing can wait for it.
        self.listener = None;
        let _ = self.socket.get_ref().shutdown(Shutdown::Both);
        let _ = self.helper.wait();
        let _ = disk::remove_folder(&self.folder);
    }
}

/// Make, and so Verilator, cannot work under a path with a space or the like in it.
fn choose_folder(in_store: &Path) -> PathBuf {
    let is_plain = |path: &Path| {
        let real = path.parent().and_then(|parent| parent.canonicalize().ok());
        let plain = |byte: &u8| !byte.is_ascii() || byte.is_ascii_alphanumeric() || b"/._-+@".contains(byte);
        real.is_some_and(|real| real.as_os_str().as_encoded_bytes().iter().all(plain))
    };
    let name = format!("fud3-{}", disk::unique_name());
    let choices = [in_store.into(), std::env::temp_dir().join(&name), Path::new("/tmp").join(&name)];
    choices.into_iter().find(|path| is_plain(path)).unwrap_or(in_store.into())
}

/// Where there is a `/proc`, this holds even after the program's file is replaced.
pub(crate) fn this_program() -> PathBuf {
    let running = Path::new("/proc/self/exe");
    if running.exists() { running.into() } else { std::env::current_exe().unwrap_or_default() }
}

fn spawn(
    options: &Settings,
    jobserver: Option<&Client>,
    program: &Path,
    console: bool,
) -> io::Result<(UnixStream, Child)> {
    let (ours, theirs) = UnixStream::pair()?;
    let mut command = Command::new(program);
    command.arg0("fud3-helper").args(options.helper.iter().skip(1));
    command.env(helper::MARK, "1").env_remove("MAKEFLAGS").stdin(OwnedFd::from(theirs));
    if !console {
        // In a group of its own, it outlives a kill of ours for long enough to clean up.
        command.process_group(0).stdout(Stdio::null()).stderr(Stdio::null());
    }
    if let Some(jobserver) = jobserver {
        jobserver.configure_make(&mut command);
    }
    Ok((ours, command.spawn()?))
}
