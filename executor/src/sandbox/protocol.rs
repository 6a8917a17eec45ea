//! What the executor and a helper say to each other. Both ends are the same program.
//!
//! The executor sends a [`Setup`], is handed the platform's listener, and hears which [`Layer`]s are missing. Then it
//! sends each [`Launch`] and hears a [`Reply`]. Closing its end tells the helper to stop all and leave.

use std::ffi::OsString;
use std::io::{self, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Policy;
use crate::Stream;
use crate::digest::encode;

#[derive(Serialize, Deserialize)]
pub(crate) struct Setup {
    pub folder: OsString,
    pub policy: Policy,
    pub confined: bool,
    pub observed: bool,
    pub max_landlock_abi: u32,
    /// For a `console` action, the descriptor under which the user's standard input is open.
    pub stdin: Option<i32>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Layer {
    Files,
    Truncation,
    Network,
    Observation,
    Orphans,
}

impl Layer {
    pub fn warning(self) -> &'static str {
        match self {
            Self::Files => {
                "the sandbox is weaker here: without Landlock, a command can use undeclared files by their absolute paths"
            }
            Self::Truncation => {
                "the sandbox is weaker here: before Linux 6.2, a command can truncate a file by its absolute path"
            }
            Self::Observation => {
                "the sandbox is weaker here: commands cannot be observed, so each depends on its tools' whole installations"
            }
            Self::Network => "the sandbox is weaker here: without seccomp, a command can use the network",
            Self::Orphans => {
                "the sandbox is weaker here: a process that leaves its command's group can outlive the build"
            }
        }
    }
}

/// One program to run. Relative paths start at the helper's folder.
#[derive(Serialize, Deserialize)]
pub(crate) struct Launch {
    pub program: OsString,
    /// The first is the name by which the program is called.
    pub arguments: Vec<OsString>,
    pub redirects: Vec<Redirection>,
    pub env: Vec<(OsString, OsString)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Redirection {
    Read(OsString),
    Write { stream: Stream, path: OsString, append: bool },
    Merge(Stream),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Reply {
    /// What went wrong, if anything did.
    pub problem: Option<String>,
    pub log: Vec<u8>,
}

pub(crate) fn send(mut to: impl Write, message: &impl Serialize) -> io::Result<()> {
    let body = encode(message);
    to.write_all(&[&(body.len() as u32).to_le_bytes(), &body[..]].concat())
}

pub(crate) fn receive<T: DeserializeOwned>(mut from: impl Read) -> io::Result<T> {
    let mut size = [0; 4];
    from.read_exact(&mut size)?;
    let mut body = vec![0; u32::from_le_bytes(size) as usize];
    from.read_exact(&mut body)?;
    postcard::from_bytes(&body).map_err(io::Error::other)
}
