//! What a goal comes to: a plan to show, or actions to run.

use std::ops::Range;
use std::path::PathBuf;

use fud3_executor::{ActionId, Artifact, Graph};

use super::{Call, Input, Output};
use crate::db::Lineage;

/// The steps that a goal takes. Its inputs, calls and outputs replay as [`Steps`](super::Steps).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plan {
    /// Each with its state. Those of a request or of steps come first, in their order.
    pub inputs: Vec<Input>,
    pub steps: Vec<Step>,
    pub outputs: Vec<Output>,
    /// Whether the rest is known only once these steps have run. Then outputs are missing.
    pub waits: bool,
    pub ambiguities: Vec<Ambiguity>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    pub call: Call,
    pub outputs: Vec<Made>,
}

/// What one output port makes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Made {
    pub port: String,
    pub state: String,
    pub extension: Option<String>,
}

/// A port that several files could feed equally well.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ambiguity {
    /// `OP.PORT`
    pub port: String,
    /// Each can follow `OP.PORT=` in a bind. The plan took the first.
    pub sources: Vec<String>,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Build {
    pub graph: Graph,
    /// The wanted files in order, with their destinations. Empty while any file is `awaited`.
    pub outputs: Vec<fud3_executor::Goal>,
    /// Each target as `out/NAME`, with its range of `outputs`. Empty while any file is `awaited`.
    pub targets: Vec<(PathBuf, Range<usize>)>,
    /// Build these, [`resume`](crate::Workspace::resume) with each, and lower the goal again.
    pub awaited: Vec<Awaited>,
    /// The action of each of [`Plan::steps`]. Empty while any file is `awaited`.
    pub steps: Vec<ActionId>,
    pub ambiguities: Vec<Ambiguity>,
}

/// A made file that evaluation has to read before it can go on.
#[derive(Clone, Debug)]
pub struct Awaited {
    pub artifact: Artifact,
    pub(crate) lineage: Lineage,
}
