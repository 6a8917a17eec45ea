//! What can be asked for, in the user's own words.

use std::path::PathBuf;

use fud3_executor::Artifact;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Goal {
    /// Files at hand and files wanted, with the way between left to the planner.
    Request(Request),
    /// These targets, or with no names all of the user's, each under `out/`. A name may also be that of a
    /// test, or of a member such as `sweep.3`.
    Targets(Vec<String>),
    /// Tests or their cases by name, or with no names, every test. A case that cannot be evaluated is [`broken`](super::Build::broken), and stops no other.
    Tests(Vec<String>),
    /// Only the files that an expression reads, after which it can be [evaluated](crate::Workspace::eval).
    Value(String),
    /// An expression that could be a target. Its files go under `out/result`, unless it is a name.
    Expression(String),
    /// Ops that are already chosen: a saved plan, or one op by name.
    Steps(Steps),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Request {
    pub inputs: Vec<Input>,
    pub outputs: Vec<Wanted>,
    /// Names of ops, in order.
    pub through: Vec<String>,
    /// Each is `OP.PORT=SOURCE`, where the source is an input's name, `OP` or `OP.PORT`.
    pub binds: Vec<String>,
}

/// A file at hand.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Input {
    /// A [`Source`](Artifact::Source) or a [`Literal`](Artifact::Literal).
    pub artifact: Artifact,
    /// Such as `table` or `table{sorted=true}`. Without it, a request goes by the extension, and
    /// [`Steps`] by the port that reads the file.
    pub state: Option<String>,
}

/// A file to make. At least one of the two is needed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Wanted {
    pub path: Option<PathBuf>,
    /// As for an [`Input`], but the tags are demands.
    pub state: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Steps {
    pub inputs: Vec<Input>,
    /// Each stands after those that it reads.
    pub calls: Vec<Call>,
    pub outputs: Vec<Output>,
}

/// An op applied to files.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub op: String,
    /// One for each input port.
    pub inputs: Vec<FileRef>,
    /// The `any` tags that do not take their defaults: `PORT.TAG`, and the value as `--set` takes it.
    pub choices: Vec<(String, String)>,
}

/// A file among a list of inputs and a list of steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FileRef {
    Input(usize),
    Output { step: usize, port: usize },
}

/// A file that is wanted, and where to put it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Output {
    pub file: FileRef,
    pub path: Option<PathBuf>,
}
