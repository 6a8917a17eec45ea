//! The seccomp filters, in classic BPF. They are spelled out because libraries for it kill programs of another
//! architecture, and some vendors' tools are 32-bit.

use std::mem::offset_of;
use std::os::fd::{FromRawFd, OwnedFd};

use libc::{SECCOMP_RET_ALLOW, SECCOMP_RET_ERRNO, SECCOMP_RET_USER_NOTIF, c_long, c_ulong, seccomp_data, sock_filter};

use super::calls::{self, Call};

/// A run of instructions. Those that are called `body` or `block` end by returning a verdict.
type Code = Vec<sock_filter>;

const REFUSE: u32 = SECCOMP_RET_ERRNO | libc::EACCES as u32;

/// The kernel's names for a processor and for the 32-bit one whose programs it runs, and that one's calls for sockets.
struct Architecture {
    native: u32,
    narrow: u32,
    socket: u32,
    /// The one call through which old programs do all their networking.
    socketcall: Option<u32>,
}

fn architecture() -> Option<Architecture> {
    match std::env::consts::ARCH {
        "x86_64" => Some(Architecture { native: 0xc000_003e, narrow: 0x4000_0003, socket: 359, socketcall: Some(102) }),
        "aarch64" => Some(Architecture { native: 0xc000_00b7, narrow: 0x4000_0028, socket: 281, socketcall: None }),
        "riscv64" => Some(Architecture { native: 0xc000_00f3, narrow: 0x4000_00f3, socket: 198, socketcall: None }),
        _ => None,
    }
}

/// Has each call that names a file wait for the listener, and each network socket too if `offline`.
///
/// This fails on an old kernel, and under another listener, since a process can have only one.
#[expect(unsafe_code, reason = "a descriptor from a system call")]
pub(super) fn observe(offline: bool) -> Option<OwnedFd> {
    let mut rules = Code::new();
    for (number, call) in calls::all() {
        let body = match call {
            // With this flag the call is `fstat`, on a file whose opening was seen.
            Call::Stat { flags, .. } => {
                let has_flag = jump(libc::BPF_JSET, libc::AT_EMPTY_PATH as u32, 1);
                [argument(flags), has_flag, verdict(SECCOMP_RET_ALLOW), verdict(SECCOMP_RET_USER_NOTIF)].concat()
            }
            _ => verdict(SECCOMP_RET_USER_NOTIF),
        };
        rules.extend(when(number as u32, body));
    }
    let is_child_signal = when(libc::SIGCHLD as u32, verdict(SECCOMP_RET_USER_NOTIF));
    rules.extend(when(
        libc::SYS_rt_sigaction as u32,
        [argument(0), is_child_signal, verdict(SECCOMP_RET_ALLOW)].concat(),
    ));

    // The second flag does nothing here. It rules out kernels before 5.7, some of which cannot let a call go on.
    let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_TSYNC_ESRCH;
    let program = program(rules, offline.then_some(SECCOMP_RET_USER_NOTIF))?;
    let listener =
        install(&program, flags | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV).or_else(|| install(&program, flags))?;
    // SAFETY: the kernel has just made this descriptor, and nothing else owns it.
    Some(unsafe { OwnedFd::from_raw_fd(listener as i32) })
}

/// Refuses network sockets where there is no listener to do so.
pub(super) fn shut_off_network() -> bool {
    program(Code::new(), Some(REFUSE)).and_then(|program| install(&program, 0)).is_some()
}

/// `rules` are for native programs, and start with the call's number loaded.
fn program(mut rules: Code, on_network: Option<u32>) -> Option<Code> {
    const X32_CALL: u32 = 0x4000_0000;
    const SOCKETCALL_SOCKET: u32 = 1;
    let Architecture { native, narrow, socket, socketcall } = architecture()?;
    // A ring opens files and sockets with no system call. Programs do without one where the kernel has none.
    rules.extend(when(libc::SYS_io_uring_setup as u32, verdict(SECCOMP_RET_ERRNO | libc::ENOSYS as u32)));
    let mut narrow_rules = Code::new();
    if let Some(on_network) = on_network {
        rules.extend(when(libc::SYS_socket as u32, judge_socket(on_network)));
        narrow_rules.extend(when(socket, judge_socket(REFUSE)));
        if let Some(socketcall) = socketcall {
            let body = [argument(0), when(SOCKETCALL_SOCKET, verdict(REFUSE)), verdict(SECCOMP_RET_ALLOW)];
            narrow_rules.extend(when(socketcall, body.concat()));
        }
    }
    let number = [load(offset_of!(seccomp_data, nr)), statement(libc::BPF_ALU | libc::BPF_AND, !X32_CALL)].concat();
    let block = |rules| [number.clone(), rules, verdict(SECCOMP_RET_ALLOW)].concat();
    let start = load(offset_of!(seccomp_data, arch));
    Some([start, when(native, block(rules)), when(narrow, block(narrow_rules)), verdict(SECCOMP_RET_ALLOW)].concat())
}

/// Unix sockets reach only this machine. So does netlink, through which programs list its interfaces.
fn judge_socket(on_network: u32) -> Code {
    let allow = |family: i32| when(family as u32, verdict(SECCOMP_RET_ALLOW));
    [argument(0), allow(libc::AF_UNIX), allow(libc::AF_NETLINK), verdict(on_network)].concat()
}

fn statement(code: u32, k: u32) -> Code {
    vec![sock_filter { code: code as u16, jt: 0, jf: 0, k }]
}

fn load(offset: usize) -> Code {
    statement(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, offset as u32)
}

/// Loads the low half of an argument. Each known architecture is little-endian.
fn argument(index: usize) -> Code {
    load(offset_of!(seccomp_data, args) + 8 * index)
}

fn verdict(verdict: u32) -> Code {
    statement(libc::BPF_RET, verdict)
}

/// Skips so many instructions unless the test holds for what was loaded.
fn jump(test: u32, k: u32, skipped: usize) -> Code {
    let jf = u8::try_from(skipped).expect("no block is that long");
    vec![sock_filter { code: (libc::BPF_JMP | test) as u16, jt: 0, jf, k }]
}

fn when(value: u32, body: Code) -> Code {
    [jump(libc::BPF_JEQ, value, body.len()), body].concat()
}

#[expect(unsafe_code, reason = "a system call")]
fn install(program: &Code, flags: c_ulong) -> Option<c_long> {
    rustix::thread::set_no_new_privs(true).ok()?;
    let program = libc::sock_fprog { len: program.len() as u16, filter: program.as_ptr().cast_mut() };
    // Without this flag, older kernels slow each filtered program down as a guard against speculation.
    let flags = flags | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    // SAFETY: the kernel only reads the program, which outlives the call.
    let result = unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &raw const program) };
    (result >= 0).then_some(result)
}
