//! What is counted in each instance of a body, once it has been [instrumented](crate::instrument).

use fud3_sim_coverage::Kind;
use fud3_source::Span;

use super::{Expr, ScopeId, VariableId};

#[derive(Debug, Default)]
pub struct CoveragePlan {
    /// Statements that run together, and the points that they reach.
    pub blocks: Vec<Vec<CoverPoint>>,
    pub watches: Vec<Watch>,
}

#[derive(Clone, Debug)]
pub struct CoverPoint {
    pub kind: Kind,
    pub scope: ScopeId,
    pub span: Span,
    pub name: String,
}

/// Counts, for each bit, how often it was set in `from` when the design last came to rest, and is now set in `to`.
#[derive(Debug)]
pub struct Watch {
    pub kind: Kind,
    pub scope: ScopeId,
    pub span: Span,
    /// One for each bit, from the right.
    pub names: Vec<String>,
    /// Both have two states.
    pub from: Expr,
    pub to: Expr,
    /// Whether `from` is taken to be set before the run.
    pub starts_set: bool,
    /// For a toggle, its variable and whether it is the rise. A port that is one with its connection shares the count.
    pub toggle: Option<(VariableId, bool)>,
}
