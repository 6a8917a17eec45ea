//! The system calls that name a file, and where each has its arguments.

use libc::c_long;

use crate::sandbox::Access;

/// The arguments that hold a path, and the descriptor of the folder from which a relative one starts.
#[derive(Clone, Copy)]
pub(super) struct At {
    pub folder: Option<usize>,
    pub path: usize,
}

const FIRST: At = At { folder: None, path: 0 };
const FIRST_PAIR: At = At { folder: Some(0), path: 1 };
const SECOND_PAIR: At = At { folder: Some(2), path: 3 };

/// `flags` is the number of the argument that holds the call's flags.
#[derive(Clone, Copy)]
pub(super) enum Call {
    Plain(Access, At),
    Open {
        at: At,
        flags: usize,
    },
    Stat {
        at: At,
        flags: usize,
    },
    /// Lists the folder whose descriptor is the first argument.
    List,
    ChangeFolder(Option<At>),
    Rename {
        from: At,
        to: At,
        flags: Option<usize>,
    },
    Link {
        from: At,
        to: At,
        flags: Option<usize>,
    },
}

const CALLS: &[(c_long, Call)] = &[
    (libc::SYS_openat, Call::Open { at: FIRST_PAIR, flags: 2 }),
    // The flags of this call are in memory, so each use counts as a read.
    (libc::SYS_openat2, Call::Plain(Access::Read, FIRST_PAIR)),
    (libc::SYS_newfstatat, Call::Stat { at: FIRST_PAIR, flags: 3 }),
    (libc::SYS_statx, Call::Stat { at: FIRST_PAIR, flags: 2 }),
    (libc::SYS_faccessat, Call::Plain(Access::Stat, FIRST_PAIR)),
    (libc::SYS_faccessat2, Call::Plain(Access::Stat, FIRST_PAIR)),
    (libc::SYS_readlinkat, Call::Plain(Access::ReadLink, FIRST_PAIR)),
    (libc::SYS_getdents64, Call::List),
    (libc::SYS_execve, Call::Plain(Access::Execute, FIRST)),
    (libc::SYS_execveat, Call::Plain(Access::Execute, FIRST_PAIR)),
    (libc::SYS_chdir, Call::ChangeFolder(Some(FIRST))),
    (libc::SYS_fchdir, Call::ChangeFolder(None)),
    (libc::SYS_mkdirat, Call::Plain(Access::MakeFolder, FIRST_PAIR)),
    (libc::SYS_unlinkat, Call::Plain(Access::Write, FIRST_PAIR)),
    (libc::SYS_symlinkat, Call::Plain(Access::MakeLink, At { folder: Some(1), path: 2 })),
    (libc::SYS_linkat, Call::Link { from: FIRST_PAIR, to: SECOND_PAIR, flags: Some(4) }),
    (libc::SYS_renameat2, Call::Rename { from: FIRST_PAIR, to: SECOND_PAIR, flags: Some(4) }),
    #[cfg(not(target_arch = "riscv64"))]
    (libc::SYS_renameat, Call::Rename { from: FIRST_PAIR, to: SECOND_PAIR, flags: None }),
];

/// The forms that newer processors lack.
#[cfg(target_arch = "x86_64")]
const OLD_CALLS: &[(c_long, Call)] = {
    const SECOND: At = At { folder: None, path: 1 };
    &[
        (libc::SYS_open, Call::Open { at: FIRST, flags: 1 }),
        (libc::SYS_creat, Call::Plain(Access::Write, FIRST)),
        (libc::SYS_stat, Call::Plain(Access::Stat, FIRST)),
        (libc::SYS_lstat, Call::Plain(Access::StatLink, FIRST)),
        (libc::SYS_access, Call::Plain(Access::Stat, FIRST)),
        (libc::SYS_readlink, Call::Plain(Access::ReadLink, FIRST)),
        (libc::SYS_getdents, Call::List),
        (libc::SYS_mkdir, Call::Plain(Access::MakeFolder, FIRST)),
        (libc::SYS_rmdir, Call::Plain(Access::Write, FIRST)),
        (libc::SYS_unlink, Call::Plain(Access::Write, FIRST)),
        (libc::SYS_symlink, Call::Plain(Access::MakeLink, SECOND)),
        (libc::SYS_link, Call::Link { from: FIRST, to: SECOND, flags: None }),
        (libc::SYS_rename, Call::Rename { from: FIRST, to: SECOND, flags: None }),
    ]
};
#[cfg(not(target_arch = "x86_64"))]
const OLD_CALLS: &[(c_long, Call)] = &[];

pub(super) fn all() -> impl Iterator<Item = (c_long, Call)> {
    CALLS.iter().chain(OLD_CALLS).copied()
}
