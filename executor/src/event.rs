//! What a build tells its observer, and how it can fail.

use std::path::PathBuf;
use std::{fmt, io};

use crate::{ActionId, Tool};

/// Events arrive in order, on the thread that called [`Executor::build`](crate::Executor::build).
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The goals need this many actions.
    Planned {
        actions: usize,
    },
    /// An action's result was in the store. `log` is what it printed when it ran.
    Cached {
        action: ActionId,
        log: &'a [u8],
    },
    /// An action began. `why` says what changed, if [`Options::why`](crate::Options) is set.
    Started {
        action: ActionId,
        why: &'a [String],
    },
    /// A native has come this far.
    Progress {
        action: ActionId,
        count: u64,
        unit: &'static str,
    },
    Finished {
        action: ActionId,
        log: &'a [u8],
    },
    /// An action failed. The failure is also in the error that the build returns.
    Failed(&'a Failure),
    /// An action did not run, since it has the same key as `twin`, which failed.
    FailedToo {
        action: ActionId,
        twin: ActionId,
    },
    /// An action that had started was stopped. `log` is what it had printed.
    Cancelled {
        action: ActionId,
        log: &'a [u8],
    },
    /// Something about the build as a whole, such as a missing layer of the sandbox.
    Warning(&'a str),
    /// Sent a few times a second while actions run.
    Tick,
}

/// Why a build gave no result. Its text is complete, and meant for the user.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Found before anything started.
    #[error("{}", lines(.0.iter().map(missing)))]
    MissingTools(Vec<Tool>),
    #[error("{}", lines(.0))]
    Failed(Vec<Failure>),
    /// A rule that makes no sense, such as one that calls an unknown native.
    #[error("op `{op}`: {problem}")]
    BadRule { op: String, problem: String },
    /// An environment cannot be installed, or lacks a tool.
    #[error("{0}")]
    Environment(String),
    #[error("cannot {doing} {}: {error}", .path.display())]
    Io { doing: &'static str, path: PathBuf, error: io::Error },
    #[error("writing {} would replace the input {}", .output.display(), .input.display())]
    ReplacesInput { output: PathBuf, input: PathBuf },
    /// Try after try, a file changed or vanished between being hashed and being used.
    #[error("{0} keeps changing while the build runs")]
    Unsettled(String),
    #[error("interrupted")]
    Cancelled,
}

fn missing(tool: &Tool) -> String {
    let Tool { name, program, .. } = tool;
    let place = if program.contains('/') {
        format!("at {program}")
    } else if program == name {
        "on PATH".into()
    } else {
        format!("on PATH as `{program}`")
    };
    let advice = tool.install.iter().map(|how| format!("\n  {how}"));
    format!("the tool `{name}` was not found {place}{}", advice.collect::<String>())
}

fn lines(items: impl IntoIterator<Item = impl ToString>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    items.join("\n")
}

/// An action that failed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Failure {
    pub action: ActionId,
    pub op: String,
    /// What went wrong: an exit status, a missing output, a native's message.
    pub problem: String,
    /// The command that failed, as a shell would take it. Natives have none.
    pub command: Option<String>,
    /// What the action printed.
    pub log: Vec<u8>,
    /// Advice, such as a file to declare or the folder that was kept.
    pub hints: Vec<String>,
    /// What it had looked for, which may be why it failed on a worker.
    pub(crate) found: crate::look::Found,
    /// Empty, unless a native has asked to [keep](crate::Context::keep_outputs) them.
    pub(crate) outputs: Vec<crate::node::Node>,
}

/// How the problem of an action that ran out of time starts.
pub(crate) const TIMED_OUT: &str = "it timed out";

impl Failure {
    pub fn is_timeout(&self) -> bool {
        self.problem.starts_with(TIMED_OUT)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let gap = if self.problem.contains('\n') { '\n' } else { ' ' };
        write!(f, "op `{}` failed:{gap}{}", self.op, self.problem.trim_end())?;
        if let Some(command) = &self.command {
            write!(f, "\n  $ {}", command.replace('\n', "\n    "))?;
        }
        if !self.log.is_empty() {
            write!(f, "\n{}", String::from_utf8_lossy(&self.log).trim_end())?;
        }
        self.hints.iter().try_for_each(|hint| write!(f, "\nhint: {hint}"))
    }
}
