//! Linux: Landlock for files, seccomp for the network, and a subreaper for stray processes.

use std::io::Read;

use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, RulesetStatus,
    path_beneath_rules,
};
use rustix::process::{Pid, getpid, set_child_subreaper};
use seccompiler::sock_filter;

use crate::sandbox::protocol::{Layer, Setup};

/// The first to guard truncation and devices. Older kernels apply what they know.
const LANDLOCK: ABI = ABI::V5;

pub(crate) fn confine(setup: &Setup) -> Vec<Layer> {
    let mut missing = Vec::new();
    if !matches!(confine_files(setup), Ok(RulesetStatus::FullyEnforced | RulesetStatus::PartiallyEnforced)) {
        missing.push(Layer::Files);
    }
    if !setup.policy.network && !shut_off_network() {
        missing.push(Layer::Network);
    }
    missing
}

fn confine_files(setup: &Setup) -> Result<RulesetStatus, RulesetError> {
    let mut ruleset = Ruleset::default().handle_access(AccessFs::from_all(LANDLOCK))?;
    if !setup.policy.network {
        ruleset = ruleset.handle_access(AccessNet::from_all(LANDLOCK))?;
    }
    let writable = setup.policy.writable.iter().chain([&setup.folder]);
    let ruleset = ruleset
        .create()?
        .add_rules(path_beneath_rules(&setup.policy.readable, AccessFs::from_read(LANDLOCK)))?
        .add_rules(path_beneath_rules(writable, AccessFs::from_all(LANDLOCK)))?;
    Ok(ruleset.restrict_self()?.ruleset)
}

/// Refuses every socket but a Unix one. The filter is spelled out because seccompiler's own kill
/// programs of another architecture, and some vendors' tools are 32-bit.
fn shut_off_network() -> bool {
    let architecture = match std::env::consts::ARCH {
        "x86_64" => 0xc000_003e,
        "aarch64" => 0xc000_00b7,
        "riscv64" => 0xc000_00f3,
        _ => return false,
    };
    let step = |code: u32, k, jt, jf| sock_filter { code: code as u16, jt, jf, k };
    let load = |offset| step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, offset, 0, 0);
    let skip = |value, if_equal, if_not| step(libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K, value, if_equal, if_not);
    let answer = |verdict| step(libc::BPF_RET | libc::BPF_K, verdict, 0, 0);
    let filter = [
        load(std::mem::offset_of!(libc::seccomp_data, arch) as u32),
        skip(architecture, 0, 5),
        load(std::mem::offset_of!(libc::seccomp_data, nr) as u32),
        skip(libc::SYS_socket as u32, 0, 3),
        load(std::mem::offset_of!(libc::seccomp_data, args) as u32),
        skip(libc::AF_UNIX as u32, 1, 0),
        answer(libc::SECCOMP_RET_ERRNO | libc::EACCES as u32),
        answer(libc::SECCOMP_RET_ALLOW),
    ];
    seccompiler::apply_filter(&filter).is_ok()
}

pub(crate) fn adopt_orphans() -> bool {
    set_child_subreaper(Some(getpid())).is_ok()
}

pub(crate) fn children() -> Vec<Pid> {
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
