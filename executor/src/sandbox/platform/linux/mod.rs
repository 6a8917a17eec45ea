//! Linux: Landlock for files, seccomp to observe and to shut off the network, and a subreaper for stray processes.

mod calls;
mod filter;
mod listener;

use std::io::{self, Read};
use std::os::unix::net::UnixStream;
use std::sync::mpsc::{self, Sender};

use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr, RulesetError,
    RulesetStatus, path_beneath_rules,
};
pub(crate) use listener::Listener;
use rustix::process::{Pid, getpid, set_child_subreaper};

use crate::sandbox::protocol::{Layer, Setup};

/// The first version of Landlock that lets a file move from one folder to another.
const ALLOWS_MOVES: u32 = 2;
const GUARDS_TRUNCATION: u32 = 3;
/// The first that guards devices, and the last whose rights are used.
const NEWEST: u32 = 5;

pub(crate) fn confine(setup: &Setup, executor: &UnixStream) -> io::Result<Vec<Layer>> {
    let abi = landlock_abi().min(setup.max_landlock_abi).min(NEWEST);
    // The rules open their folders, which would wait for the executor once the filter is on.
    let ruleset = if setup.confined && abi > 0 { ruleset(setup, ABI::from(abi as i32)).ok() } else { None };
    let offline = setup.confined && !setup.policy.network;
    let listener = if setup.observed { filter::observe(offline) } else { None };
    let lacks_moves = abi < ALLOWS_MOVES && ruleset.is_some();

    let mut missing = Vec::new();
    if listener.is_none() {
        missing.push(Layer::Observation);
        if offline && !filter::shut_off_network() {
            missing.push(Layer::Network);
        }
    }
    // Few tools work without moving files, so the first Landlock is used only if a listener moves them.
    let is_enforced = (listener.is_some() || !lacks_moves) && ruleset.is_some_and(enforce);
    if setup.confined && !is_enforced {
        missing.push(Layer::Files);
    } else if setup.confined && abi < GUARDS_TRUNCATION {
        missing.push(Layer::Truncation);
    }
    Listener::send(executor, listener, lacks_moves)?;
    Ok(missing)
}

/// Zero without Landlock.
#[expect(unsafe_code, reason = "a system call")]
fn landlock_abi() -> u32 {
    const VERSION: libc::c_ulong = 1;
    // SAFETY: with this flag, the call reads no memory and only returns a number.
    let abi = unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, VERSION) };
    abi.max(0) as u32
}

fn ruleset(setup: &Setup, abi: ABI) -> Result<RulesetCreated, RulesetError> {
    let mut ruleset = Ruleset::default().handle_access(AccessFs::from_all(abi))?;
    if !setup.policy.network && !AccessNet::from_all(abi).is_empty() {
        ruleset = ruleset.handle_access(AccessNet::from_all(abi))?;
    }
    let writable = setup.policy.writable.iter().chain([&setup.folder]);
    ruleset
        .create()?
        .add_rules(path_beneath_rules(&setup.policy.readable, AccessFs::from_read(abi)))?
        .add_rules(path_beneath_rules(writable, AccessFs::from_all(abi)))
}

fn enforce(ruleset: RulesetCreated) -> bool {
    ruleset.restrict_self().is_ok_and(|status| status.ruleset != RulesetStatus::NotEnforced)
}

/// Lists the helper's children from a thread that was started before the filter. Once the executor is
/// gone, the filtered thread can open no file.
pub(crate) struct Orphans(Sender<Sender<Vec<Pid>>>);

impl Orphans {
    pub fn adopt() -> Option<Self> {
        set_child_subreaper(Some(getpid())).ok()?;
        let (ask, questions) = mpsc::channel::<Sender<_>>();
        let serve = || questions.into_iter().try_for_each(|answer| answer.send(children()));
        std::thread::Builder::new().spawn(serve).ok()?;
        Some(Self(ask))
    }

    pub fn list(&self) -> Vec<Pid> {
        let (answer, answered) = mpsc::channel();
        let _ = self.0.send(answer);
        answered.recv().unwrap_or_default()
    }
}

fn children() -> Vec<Pid> {
    let me = std::process::id().to_string();
    let child = |entry: std::fs::DirEntry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        // The line reads `PID (NAME) STATE PARENT …`, and the name may hold anything.
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        let after_name = stat.rsplit(|&byte| byte == b')').next()?;
        (after_name.split(|&byte| byte == b' ').nth(2)? == me.as_bytes()).then_some(pid)
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(child).collect()
}

pub(crate) fn pipe_path(descriptor: u32) -> Option<String> {
    Some(format!("/proc/{}/fd/{descriptor}", rustix::thread::gettid().as_raw_nonzero()))
}

/// The linker's hash of this program, from the note near the start of its file.
pub(crate) fn build_id() -> Option<Vec<u8>> {
    const NT_GNU_BUILD_ID: u32 = 3;
    let mut head = [0; 4096];
    std::fs::File::open("/proc/self/exe").ok()?.read_exact(&mut head).ok()?;
    let (words, _) = head.as_chunks::<4>();
    let note = words.windows(4).position(|note| {
        note[0] == 4u32.to_ne_bytes() && note[2] == NT_GNU_BUILD_ID.to_ne_bytes() && note[3] == *b"GNU\0"
    })?;
    let size = u32::from_ne_bytes(words[note + 1]) as usize;
    Some(head[4 * (note + 4)..].get(..size)?.to_vec()).filter(|id| id.len() >= 8)
}
