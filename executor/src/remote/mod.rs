//! Sharing results and work with other machines. This crate knows no protocol: a [`Server`] moves
//! files and runs one program, which is this one.
//!
//! A worker is sent the running program, an action and its inputs. It runs the action as this
//! machine would have, natives and sandbox included, and answers with a result or a failure.

mod bundle;
mod dispatch;
mod link;
mod request;
mod worker;

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use link::Link;
use serde::{Deserialize, Serialize};
pub use worker::work_if_asked;

use crate::Cancel;

/// How to use a server. Start from [`Remote::new`] and set the fields.
#[derive(Clone)]
#[non_exhaustive]
pub struct Remote {
    pub server: Arc<dyn Server>,
    /// Run actions there, except those that are `console`, `network` or not cached.
    pub execute: bool,
    /// Look results up, but add none.
    pub read_only: bool,
    /// How many actions may be in flight, whatever the number of cores here.
    pub jobs: usize,
    /// What every worker must offer. A rule's own properties take precedence.
    pub platform: Vec<(String, String)>,
}

impl Remote {
    pub fn new(server: Arc<dyn Server>) -> Self {
        Self { server, execute: false, read_only: false, jobs: 256, platform: Vec::new() }
    }
}

/// A cache and a farm. Each call blocks, and hundreds of threads may call at once.
pub trait Server: Send + Sync {
    /// For messages. It must hold no secret.
    fn address(&self) -> &str;

    /// A number for the way in which the server names files. It is 0 for SHA-256, or if the server does not say.
    fn hash_function(&self, cancel: &Cancel) -> usize;

    /// What the server would call these bytes.
    fn handle(&self, hash_function: usize, content: &mut dyn Read) -> io::Result<Handle>;

    /// Fails unless all that it wrote matches the handle.
    fn download(&self, file: &Handle, to: &mut dyn Write, cancel: &Cancel) -> Result<(), ServerError>;

    fn look_up(&self, key: &[u8], cancel: &Cancel) -> Result<Option<Parcel>, ServerError>;

    /// Stores a note and files under a key, sending only the files that the server lacks.
    fn publish(&self, key: &[u8], note: &[u8], files: &[Upload], cancel: &Cancel) -> Result<(), ServerError>;

    /// Runs a task. The parcel is what it wrote, even if it failed.
    fn execute(&self, task: &Task, cancel: &Cancel) -> Result<Parcel, ServerError>;
}

/// A file as the server knows it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Handle {
    pub hash: String,
    pub size: u64,
}

/// A file that the server should have.
#[derive(Clone, Debug)]
pub struct Upload {
    /// A plain name, with no folders.
    pub name: String,
    pub handle: Handle,
    /// Where its bytes are, unless only the server has them.
    pub path: PathBuf,
}

/// What comes back from the server: a note, and named files that are still there.
#[derive(Debug)]
pub struct Parcel {
    pub note: Vec<u8>,
    pub files: Vec<(String, Handle)>,
}

/// A program to run in a folder that holds it, the note and the files. It writes a note of its
/// own to [`Task::REPLY`], and files directly under [`Task::FILES`].
pub struct Task {
    pub program: Upload,
    pub env: Vec<(String, String)>,
    /// To stand there as [`Task::REQUEST`].
    pub note: Vec<u8>,
    pub files: Vec<Upload>,
    /// Sorted by name.
    pub platform: Vec<(String, String)>,
    /// The limit that the program puts on its own time.
    pub timeout: Option<Duration>,
    /// Whether the server may answer from its own cache, and whether it may add to it.
    pub reads_cache: bool,
    pub writes_cache: bool,
}

impl Task {
    pub const REQUEST: &str = "request";
    pub const REPLY: &str = "reply";
    pub const FILES: &str = "files";
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ServerError {
    /// A file is neither there nor here, or is not what its handle says.
    #[error("a file is missing or damaged")]
    Missing,
    /// This request failed, but others may succeed.
    #[error("{0}")]
    Refused(String),
    /// The server cannot be reached, even after trying again.
    #[error("{0}")]
    Lost(String),
    #[error("interrupted")]
    Cancelled,
}
