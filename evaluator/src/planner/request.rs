//! What the planner is asked, and what it answers.
//!
//! Neither names a file, so one answer serves every request with the same states and tags.

use super::{OpId, PortTag, StateId};

/// A state with some of its tags: set, for an input, or demanded, for a wanted file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Kind<V> {
    pub state: StateId,
    pub tags: Vec<(usize, V)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Request<V> {
    /// For each input file, what it may be. The first guess that gives a plan is taken.
    pub inputs: Vec<Vec<Kind<V>>>,
    /// The same for each wanted file.
    pub wanted: Vec<Vec<Kind<V>>>,
    pub through: Vec<OpId>,
    pub binds: Vec<Bind>,
    /// Ops to use wherever they can take the place of others, the most preferred first.
    pub prefer: Vec<OpId>,
    /// The steps of the last plan, if that ended in [`End::Waiting`], with the awaited values added
    /// to their [`Step::tags`].
    pub done: Vec<Step<V>>,
}

impl<V> Default for Request<V> {
    fn default() -> Self {
        Self {
            inputs: Vec::new(),
            wanted: Vec::new(),
            through: Vec::new(),
            binds: Vec::new(),
            prefer: Vec::new(),
            done: Vec::new(),
        }
    }
}

/// `--bind OP.PORT=SOURCE`: some step of the plan is `op`, with `port` fed by `origin`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bind {
    pub op: OpId,
    pub port: usize,
    pub origin: Origin,
}

/// A file as a user can name it, before there is a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Origin {
    Input(usize),
    Output { op: OpId, port: usize },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Plan<V> {
    /// Each step stands after those that it reads. [`Request::done`] comes first, in its order, even
    /// if the values that it brought turned the plan away from some of it.
    pub steps: Vec<Step<V>>,
    pub end: End,
    /// For each of [`Request::inputs`], the position of the guess that was taken.
    pub input_guesses: Vec<usize>,
    /// The same for [`Request::wanted`].
    pub wanted_guesses: Vec<usize>,
    pub ambiguities: Vec<Ambiguity>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step<V> {
    pub op: OpId,
    /// The file that feeds each input port.
    pub inputs: Vec<Source>,
    /// The output tags that planning settled. An `any` that is not here takes its default.
    pub tags: Vec<(PortTag, V)>,
}

/// A file of a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Source {
    Input(usize),
    Output { step: usize, port: usize },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum End {
    /// The plan is whole. These are the wanted files.
    Wanted(Vec<Source>),
    /// The rest depends on these late tags, each of a step. Run the steps and plan again.
    Waiting(Vec<(usize, PortTag)>),
}

/// A port that equally good plans feed differently. A [`Bind`] settles it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ambiguity {
    pub op: OpId,
    pub port: usize,
    /// What could feed it. The plan took the first.
    pub origins: Vec<Origin>,
}
