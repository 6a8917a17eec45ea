//! What the planner is told about states and ops.
//!
//! The [`Graph`] holds what can be read off the declarations without evaluating anything. The rest
//! comes from [`Rules`], which is asked only about ops that lie on a route of the request at hand.
//! Ports and tags are named by their positions.

use std::fmt::Display;
use std::hash::Hash;

/// A position in [`Graph::states`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StateId(pub usize);

/// A position in [`Graph::ops`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct OpId(pub usize);

/// Every state and op. Ties between plans go to the op that stands first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Graph {
    pub states: Vec<State>,
    pub ops: Vec<Op>,
}

/// A kind of file. An alias is no state of its own: it is a [`Kind`](super::Kind).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State {
    pub name: String,
    pub tags: Vec<String>,
}

/// A way to turn files into other files. An alias is an op of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Op {
    pub name: String,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Port {
    pub name: String,
    pub state: StateId,
}

/// One tag of one port of an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PortTag {
    pub port: usize,
    pub tag: usize,
}

/// The evaluated part of an op's declaration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpRules<V> {
    pub cost: u32,
    /// The tags that the input ports demand.
    pub demands: Vec<(PortTag, V)>,
    /// The tags that the output ports mention. Any other carries over from the first input of the
    /// same state, or else takes its default.
    pub tags: Vec<(PortTag, TagRule<V>)>,
    /// If the op has a `when`, the input tags that it reads.
    pub when: Option<Vec<PortTag>>,
}

/// How an op sets a tag of an output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TagRule<V> {
    Fixed(V),
    /// The consumer chooses.
    Any,
    /// [`Rules::tag`] works it out from these input tags, and only if the search needs it.
    Computed(Vec<PortTag>),
    /// Known once the op has run.
    Late,
}

/// Evaluates declarations for the planner, which asks each question at most once in a search.
///
/// An error from [`when`](Rules::when) or [`tag`](Rules::tag) is reported only if the chosen plan
/// depends on the answer, so an op that is not used cannot require an option.
pub trait Rules {
    /// A tag's value.
    type Value: Clone + Eq + Hash + Display;
    type Error: Clone;

    fn default(&self, state: StateId, tag: usize) -> Result<Self::Value, Self::Error>;

    fn op(&self, op: OpId) -> Result<OpRules<Self::Value>, Self::Error>;

    /// Whether the op's `when` holds, given the value of each tag that it reads.
    fn when(&self, op: OpId, reads: &[(PortTag, Self::Value)]) -> Result<bool, Self::Error>;

    /// A [`TagRule::Computed`] tag of an output, given the value of each tag that it reads.
    fn tag(&self, op: OpId, output: PortTag, reads: &[(PortTag, Self::Value)]) -> Result<Self::Value, Self::Error>;
}

impl Graph {
    pub fn state(&self, id: StateId) -> &State {
        &self.states[id.0]
    }

    pub fn op(&self, id: OpId) -> &Op {
        &self.ops[id.0]
    }
}
