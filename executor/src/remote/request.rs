//! What is said to a worker, and what it answers. Both ends are the same program.

use std::ffi::OsString;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::bundle::Bundle;
use crate::Action;
use crate::digest::Digest;
use crate::look::Found;
use crate::node::Node;
use crate::store::Entry;

/// Set in a worker's environment.
pub(super) const MARK: &str = "FUD3_WORKER";

#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    /// The action comes last. Those before it only give names to its inputs.
    pub actions: Vec<Action>,
    /// The action with its paths as the user wrote them.
    pub spelled: Action,
    pub inputs: Vec<Node>,
    /// The user's files, relative to the project. They may start with `..`.
    pub sources: Vec<(PathBuf, Node)>,
    pub environments: Vec<Bundle>,
    pub path: OsString,
    pub sandbox: bool,
    /// The rule's share of the key, which must come out the same on the worker.
    pub parts: Vec<(String, Digest)>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Reply {
    Done(Entry),
    Failed {
        problem: String,
        command: Option<String>,
        log: Vec<u8>,
        found: Found,
    },
    /// The worker cannot do what this machine would, as when it has another version of a tool.
    Unfit(String),
}
