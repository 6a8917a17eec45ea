//! Finds the cheapest way from the files at hand to the files wanted.

mod failure;
mod graph;
mod request;

pub use failure::{Failure, NoPlan};
pub use graph::{Graph, Op, OpId, OpRules, Port, PortTag, Rules, State, StateId, TagRule};
pub use request::{Ambiguity, Bind, End, Kind, Origin, Plan, Request, Source, Step};

/// The cheapest valid plan for `request`.
pub fn plan<R: Rules>(
    _graph: &Graph,
    _rules: &R,
    _request: &Request<R::Value>,
) -> Result<Plan<R::Value>, Failure<R::Error>> {
    Err(Failure::NoPlan(NoPlan {
        input: None,
        message: "no plan".into(),
        notes: Vec::new(),
    }))
}
