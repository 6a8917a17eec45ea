//! The executor's end of the seccomp filter. A command's thread stops at each call that names a file, until the
//! executor has read the name from its memory and lets the call go on.

use std::ffi::OsString;
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use libc::{c_long, seccomp_notif, seccomp_notif_resp};
use rustix::fs::{AtFlags, CWD, RenameFlags};
use rustix::io::Errno;
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
};

use super::calls::{self, At, Call};
use crate::sandbox::{Access, Observation};

pub(crate) struct Listener {
    descriptor: OwnedFd,
    folder: PathBuf,
    /// Whether Landlock is too old to let commands move files between folders, so that the executor does it for them.
    moves_files: bool,
    /// Until a process of the command has changed folder, relative paths are resolved without asking the kernel.
    has_changed_folder: bool,
}

/// What to tell the caller.
enum Answer {
    GoOn,
    Return(Result<(), Errno>),
}

impl Listener {
    /// Hands the helper's listener, if there is one, to the executor.
    pub(super) fn send(executor: &UnixStream, descriptor: Option<OwnedFd>, moves_files: bool) -> io::Result<()> {
        let descriptors = Vec::from_iter(descriptor.as_ref().map(AsFd::as_fd));
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        if !descriptors.is_empty() {
            control.push(SendAncillaryMessage::ScmRights(&descriptors));
        }
        rustix::net::sendmsg(executor, &[IoSlice::new(&[moves_files.into()])], &mut control, SendFlags::empty())?;
        Ok(())
    }

    #[expect(unsafe_code, reason = "a system call")]
    pub fn receive(helper: &UnixStream, folder: &Path) -> io::Result<Option<Self>> {
        const SYNC_WAKE_UP: u64 = 1;
        let mut moves_files = [0];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let mut data = [IoSliceMut::new(&mut moves_files)];
        rustix::io::retry_on_intr(|| rustix::net::recvmsg(helper, &mut data, &mut control, RecvFlags::CMSG_CLOEXEC))?;
        let Some(RecvAncillaryMessage::ScmRights(mut descriptors)) = control.drain().next() else { return Ok(None) };
        let descriptor = descriptors.next().ok_or(io::ErrorKind::InvalidData)?;
        // From Linux 6.6, this has the two threads take turns on one core. Before, it fails and no harm is done.
        // SAFETY: the request takes a number, and touches no memory.
        unsafe { libc::ioctl(descriptor.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP) };
        let moves_files = moves_files == [1];
        Ok(Some(Self { descriptor, folder: folder.into(), moves_files, has_changed_folder: false }))
    }

    pub fn begin_command(&mut self) {
        self.has_changed_folder = false;
    }

    /// Reports one waiting call, and then answers it. The listener must be ready to read.
    #[expect(unsafe_code, reason = "system calls")]
    pub fn answer(&mut self, observe: &mut dyn FnMut(Observation<'_>)) {
        let descriptor = self.descriptor.as_raw_fd();
        // SAFETY: the structure holds only numbers, and the kernel wants it zeroed.
        let mut call: seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: the request fills in exactly this structure.
        if unsafe { libc::ioctl(descriptor, libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut call) } != 0 {
            return;
        }
        let answer = self.examine(&Caller(&call), observe);
        let mut response = seccomp_notif_resp { id: call.id, val: 0, error: 0, flags: 0 };
        match answer {
            Ok(Answer::Return(result)) => response.error = result.map_or_else(|error| -error.raw_os_error(), |()| 0),
            Ok(Answer::GoOn) | Err(_) => response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
        }
        // SAFETY: the request reads exactly this structure.
        let went_on = unsafe { libc::ioctl(descriptor, libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut response) } == 0;
        // A bad address fails in the kernel too, and a caller that was killed meanwhile has done nothing.
        if went_on && answer.is_err_and(|error| error.raw_os_error() != Some(libc::EFAULT)) {
            observe(Observation::Hidden);
        }
    }

    fn examine(&mut self, caller: &Caller, observe: &mut dyn FnMut(Observation<'_>)) -> io::Result<Answer> {
        let number = c_long::from(caller.0.data.nr);
        let mut report = |access, path: Option<PathBuf>| path.inspect(|path| observe(Observation::File(access, path)));
        match calls::all().find(|(known, _)| *known == number).map(|(_, call)| call) {
            Some(Call::Plain(access, at)) => drop(report(access, self.path(caller, at)?)),
            Some(Call::Open { at, flags }) => drop(report(opening(caller.number(flags)), self.path(caller, at)?)),
            Some(Call::Stat { at, flags }) => {
                let follows = caller.number(flags) & libc::AT_SYMLINK_NOFOLLOW == 0;
                report(if follows { Access::Stat } else { Access::StatLink }, self.path(caller, at)?);
            }
            Some(Call::List) => drop(report(Access::List, caller.open_file(caller.number(0))?)),
            Some(Call::ChangeFolder(at)) => {
                let path = at.map(|at| self.path(caller, at));
                self.has_changed_folder = true;
                report(Access::Stat, path.transpose()?.flatten());
            }
            Some(call @ (Call::Rename { from, to, flags } | Call::Link { from, to, flags })) => {
                let from = report(Access::Move, self.path(caller, from)?);
                let to = report(Access::Write, self.path(caller, to)?);
                if let (Some(from), Some(to)) = (from, to)
                    && self.must_move(&from, &to)
                {
                    let flags = flags.map_or(0, |flags| caller.number(flags)) as u32;
                    return Ok(Answer::Return(match call {
                        Call::Link { .. } => rustix::fs::linkat(CWD, from, CWD, to, AtFlags::from_bits_retain(flags)),
                        _ => rustix::fs::renameat_with(CWD, from, CWD, to, RenameFlags::from_bits_retain(flags)),
                    }));
                }
            }
            None if number == libc::SYS_rt_sigaction => drop(caller.restart_after_signal()),
            None if number & 0xffff == libc::SYS_socket => {
                observe(Observation::NetworkRefused);
                return Ok(Answer::Return(Err(Errno::ACCESS)));
            }
            None => observe(Observation::Hidden),
        }
        Ok(Answer::GoOn)
    }

    /// The absolute path that a call names, unless it starts from something that has none, such as a pipe.
    fn path(&self, caller: &Caller, at: At) -> io::Result<Option<PathBuf>> {
        let path = caller.path(at.path)?;
        if path.is_absolute() {
            return Ok(Some(path));
        }
        let start = match at.folder.map_or(libc::AT_FDCWD, |index| caller.number(index)) {
            libc::AT_FDCWD if !self.has_changed_folder => return Ok(Some(self.folder.join(path))),
            libc::AT_FDCWD => Some(caller.link("cwd")?),
            descriptor => caller.open_file(descriptor)?,
        };
        Ok(start.map(|start| start.components().chain(path.components()).collect()))
    }

    fn must_move(&self, from: &Path, to: &Path) -> bool {
        let is_in_folder = |path: &Path| {
            path.parent()
                .and_then(|parent| parent.canonicalize().ok())
                .is_some_and(|real| real.starts_with(&self.folder))
        };
        self.moves_files && from.parent() != to.parent() && is_in_folder(from) && is_in_folder(to)
    }
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.descriptor.as_fd()
    }
}

fn opening(flags: i32) -> Access {
    let is_new = flags & libc::O_TRUNC != 0 || flags & libc::O_EXCL != 0;
    if flags & libc::O_PATH != 0 {
        Access::Stat
    } else if is_new {
        Access::Write
    } else if flags & libc::O_CREAT != 0 || flags & libc::O_ACCMODE == libc::O_WRONLY {
        Access::Update
    } else {
        Access::Read
    }
}

/// A thread that waits in a system call.
struct Caller<'a>(&'a seccomp_notif);

impl Caller<'_> {
    fn number(&self, argument: usize) -> i32 {
        self.0.data.args[argument] as i32
    }

    fn link(&self, name: &str) -> io::Result<PathBuf> {
        std::fs::read_link(format!("/proc/{}/{name}", self.0.pid))
    }

    fn open_file(&self, descriptor: i32) -> io::Result<Option<PathBuf>> {
        match self.link(&format!("fd/{descriptor}")) {
            Ok(path) => Ok(Some(path).filter(|path| path.is_absolute())),
            // The descriptor is not open, so the call will fail.
            Err(error) if error.kind() == io::ErrorKind::NotFound && self.link("cwd").is_ok() => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn path(&self, argument: usize) -> io::Result<PathBuf> {
        // An aligned piece never reaches into the next page, which may not be mapped.
        const PIECE: usize = 512;
        let mut address = self.0.data.args[argument] as usize;
        let mut bytes = Vec::new();
        while bytes.len() < libc::PATH_MAX as usize {
            let piece = &mut [0; PIECE][address % PIECE..];
            self.copy(libc::process_vm_readv, address, piece)?;
            let end = memchr::memchr(0, piece);
            bytes.extend_from_slice(&piece[..end.unwrap_or(piece.len())]);
            if end.is_some() {
                break;
            }
            address += piece.len();
        }
        Ok(OsString::from_vec(bytes).into())
    }

    /// Adds `SA_RESTART` to the handler of `SIGCHLD` that is being set.
    ///
    /// A signal can interrupt the wait for the listener. Programs do not expect that of `stat`: when a job in the
    /// background ended at that moment, dash would take a file to be absent.
    fn restart_after_signal(&self) -> io::Result<()> {
        let address = self.0.data.args[1] as usize;
        if address == 0 {
            return Ok(());
        }
        // The flags follow the address of the handler.
        let mut flags = [0; 8];
        self.copy(libc::process_vm_readv, address + 8, &mut flags)?;
        let mut flags = (u64::from_ne_bytes(flags) | libc::SA_RESTART as u64).to_ne_bytes();
        self.copy(libc::process_vm_writev, address + 8, &mut flags)
    }

    #[expect(unsafe_code, reason = "a system call")]
    fn copy(&self, transfer: Transfer, address: usize, bytes: &mut [u8]) -> io::Result<()> {
        let here = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: bytes.len() };
        let there = libc::iovec { iov_base: std::ptr::without_provenance_mut(address), iov_len: bytes.len() };
        // SAFETY: of this process's memory, the call touches only `bytes`.
        let copied = unsafe { transfer(self.0.pid as libc::pid_t, &here, 1, &there, 1, 0) };
        if copied < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
    }
}

/// `process_vm_readv` or `process_vm_writev`.
type Transfer = unsafe extern "C" fn(
    libc::pid_t,
    *const libc::iovec,
    libc::c_ulong,
    *const libc::iovec,
    libc::c_ulong,
    libc::c_ulong,
) -> isize;
