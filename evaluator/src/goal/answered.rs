//! What a goal comes to: a plan to show, or actions to run.

use std::fmt;

use fud3_executor::{ActionId, Artifact, Graph, Target};
use fud3_lang::Diagnostic;

use super::purposes::Purposes;
use super::{Call, Input, Output};
use crate::Error;
use crate::address::Lineage;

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
    /// Each target as `out/NAME`, with its range of `outputs`. While any file is `awaited`, those that wait.
    pub targets: Vec<Target>,
    /// Build these, [`resume`](crate::Workspace::resume) with each, and lower the goal again.
    pub awaited: Vec<Awaited>,
    /// The action of each of [`Plan::steps`]. Empty while any file is `awaited`.
    pub steps: Vec<ActionId>,
    pub ambiguities: Vec<Ambiguity>,
    /// The cases of tests that could not be evaluated, by name.
    pub broken: Vec<(String, Error)>,
    pub warnings: Vec<Diagnostic>,
    pub(super) purposes: Purposes,
}

impl Build {
    /// For targets, tests and expressions, the name of each of `outputs`.
    pub fn members(&self) -> Vec<Member> {
        if self.awaited.is_empty() { self.purposes.members(&self.graph) } else { Vec::new() }
    }

    /// What an action is for, such as `sweep.3 (sim.seed = 3)`. An action of several members gets the common
    /// prefix of their names.
    pub fn purpose(&self, action: ActionId) -> Option<String> {
        self.purposes.of(&self.graph, action).map(|member| member.to_string())
    }
}

/// One file of a target, or one case of a test.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member {
    /// As the command line takes it, such as `sweep.3`.
    pub name: String,
    /// The options in which the member differs from its siblings, with values as the language writes them.
    pub options: Vec<(String, String)>,
}

impl fmt::Display for Member {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let options: Vec<_> = self.options.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        if options.is_empty() { f.write_str(&self.name) } else { write!(f, "{} ({})", self.name, options.join(", ")) }
    }
}

/// A made file that evaluation has to read before it can go on.
#[derive(Clone, Debug)]
pub struct Awaited {
    pub artifact: Artifact,
    /// Whether evaluation can go on if it cannot be made: see [`resume_failed`](crate::Workspace::resume_failed).
    pub may_fail: bool,
    /// If not, evaluation asks only whether it can be made, and any contents will do to resume with.
    pub needs_text: bool,
    pub(crate) lineage: Lineage,
}
