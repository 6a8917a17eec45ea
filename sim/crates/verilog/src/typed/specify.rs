//! Module paths and timing checks. Their times are in the unit of the body, and none is negative.

pub use fud3_sim_verilog_syntax::ast::CheckKind;
use fud3_source::Span;

use super::{Edge, Event, Expr};

/// From one input, or some bits of one, to one output.
#[derive(Debug)]
pub struct ModulePath {
    pub source: Expr,
    pub edge: Option<Edge>,
    pub target: Expr,
    /// Every bit of the source leads to every bit of the target, and not only to its own.
    pub is_full: bool,
    pub condition: Option<Expr>,
    /// It counts only while no path with a condition does.
    pub is_default: bool,
    pub delays: Vec<f64>,
    pub span: Span,
}

#[derive(Debug)]
pub struct TimingCheck {
    pub kind: CheckKind,
    pub opens: Event,
    pub closes: Event,
    pub limit: f64,
    pub threshold: f64,
    pub notifier: Option<Expr>,
    pub span: Span,
}
