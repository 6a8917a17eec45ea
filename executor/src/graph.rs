//! What to build, as plain data: rules, the actions that apply them, and the files between.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Command, Environment};

/// Actions, each after those that it reads from, so there can be no cycle.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Graph {
    actions: Vec<Action>,
}

impl Graph {
    /// Adds an action. Actions that turn out to have the same key run once.
    ///
    /// # Panics
    /// If an input names an output that the graph does not have yet.
    pub fn add(&mut self, action: Action) -> ActionId {
        for input in &action.inputs {
            if let Artifact::Output(maker, index) = input {
                assert!(*index < self[*maker].rule.outputs.len(), "no such output");
            }
        }
        self.actions.push(action);
        ActionId(self.actions.len() as u32 - 1)
    }

    /// The actions, in the order in which they were added.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (ActionId, &Action)> {
        let actions = self.actions.iter().enumerate();
        actions.map(|(index, action)| (ActionId(index as u32), action))
    }

    pub fn len(&self) -> usize {
        self.actions.len()
    }

    pub fn is_empty(&self) -> bool {
        self.actions.is_empty()
    }
}

impl std::ops::Index<ActionId> for Graph {
    type Output = Action;

    fn index(&self, id: ActionId) -> &Action {
        &self.actions[id.index()]
    }
}

/// An action's place in its [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ActionId(pub(crate) u32);

impl ActionId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A rule applied to files. A rule that many actions share is examined only once.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Action {
    pub rule: Arc<Rule>,
    /// Every file or folder that the commands read, whether they mention it or not.
    pub inputs: Vec<Artifact>,
}

/// A file or a folder, which may not have been made yet.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Artifact {
    /// One of the user's: absolute, or relative to the project's folder.
    Source(Arc<Path>),
    /// An action's output, by its place in [`Rule::outputs`].
    Output(ActionId, usize),
    /// A file that exists only in memory, such as standard input or a built-in harness.
    Literal { name: Arc<str>, bytes: Arc<[u8]> },
}

impl Artifact {
    pub(crate) fn maker(&self) -> Option<ActionId> {
        match self {
            Self::Output(maker, _) => Some(*maker),
            _ => None,
        }
    }

    pub(crate) fn source(&self) -> Option<&Path> {
        match self {
            Self::Source(path) => Some(path),
            _ => None,
        }
    }
}

/// A file that the user wants.
#[derive(Clone, Debug)]
pub struct Goal {
    pub artifact: Artifact,
    /// Where to put it, absolute or relative to the project. The copy is atomic, makes the
    /// folders above it, and is skipped if the file is already right.
    pub destination: Option<PathBuf>,
}

/// All of an action but its inputs. Start from [`Rule::new`] and set the fields.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rule {
    /// The op's name, for messages.
    pub op: String,
    /// They run in order, in one folder.
    pub commands: Vec<Command>,
    pub outputs: Vec<Output>,
    /// The declared tools, and the programs that shell text names bare.
    pub tools: Vec<Tool>,
    /// Folders that the commands may look in. One that does not exist counts as empty.
    pub searches: Vec<PathBuf>,
    /// A file in Make's syntax, relative to the action's folder, in which the commands list what they read. With
    /// one, they depend only on what they read under `searches`, and without one on everything there.
    pub depfile: Option<String>,
    pub env: Vec<(String, String)>,
    /// Variables whose values are in neither the key nor the log, such as a licence server's. Each is `NAME`, for
    /// the user's own value, or `NAME=VALUE`. The commands may read the files and folders that they name.
    #[serde(default)]
    pub pass_env: Vec<String>,
    pub network: bool,
    pub cache: bool,
    /// Runs with the user's terminal, one such action at a time, and is never cached.
    pub console: bool,
    pub cpus: usize,
    pub timeout: Option<Duration>,
    /// What a remote worker must offer to run this.
    pub platform: Vec<(String, String)>,
}

impl Rule {
    /// A cached rule that does nothing yet.
    pub fn new(op: impl Into<String>) -> Self {
        Self {
            op: op.into(),
            commands: Vec::new(),
            outputs: Vec::new(),
            tools: Vec::new(),
            searches: Vec::new(),
            depfile: None,
            env: Vec::new(),
            pass_env: Vec::new(),
            network: false,
            cache: true,
            console: false,
            cpus: 1,
            timeout: None,
            platform: Vec::new(),
        }
    }
}

/// A file or folder that a rule must make.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Output {
    /// The port's name, for messages.
    pub port: String,
    /// The name that commands see, such as `out.sv`: no folders, and unique within the rule.
    pub name: String,
    /// A folder output exists, empty, when the commands start.
    pub folder: bool,
}

impl Output {
    pub fn file(port: impl Into<String>, name: impl Into<String>) -> Self {
        Self { port: port.into(), name: name.into(), folder: false }
    }

    pub fn folder(port: impl Into<String>, name: impl Into<String>) -> Self {
        Self { folder: true, ..Self::file(port, name) }
    }
}

/// A program that is installed on this machine.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tool {
    pub name: String,
    /// A name to look up on `PATH`, or a path.
    pub program: String,
    /// Arguments that make a wrapper print the version of what it wraps, which joins the key.
    pub version: Option<Vec<String>>,
    /// How to install it, as a sentence for the user.
    pub install: Option<String>,
    /// Folders beyond its installation that it may read.
    pub reads: Vec<PathBuf>,
    /// More of them, each as a way from its installation, such as `../Vivado`.
    #[serde(default)]
    pub siblings: Vec<PathBuf>,
    /// False for a word of shell text, which may turn out to be a function or a builtin.
    pub required: bool,
    /// Where it comes from, if it is pinned.
    #[serde(default)]
    pub environment: Option<Environment>,
}

impl Tool {
    /// A required tool, found on `PATH` under its own name.
    pub fn new(name: impl Into<String>) -> Self {
        let name = name.into();
        Self {
            program: name.clone(),
            name,
            version: None,
            install: None,
            reads: Vec::new(),
            siblings: Vec::new(),
            required: true,
            environment: None,
        }
    }
}
