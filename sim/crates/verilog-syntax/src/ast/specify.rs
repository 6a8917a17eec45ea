//! Module paths and timing checks (IEEE 1800-2017 30, 31).

use super::{Edge, EventTerm, Expr};

/// `if (condition) (posedge a, b *> y) = (rise, fall);`
#[derive(Clone, Debug)]
pub struct ModulePath {
    pub condition: PathCondition,
    pub edge: Option<Edge>,
    pub sources: Vec<Expr>,
    /// `*>`, which joins every bit to every other. `=>` joins them in pairs.
    pub is_full: bool,
    pub targets: Vec<Expr>,
    /// One, two, three, six or twelve.
    pub delays: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub enum PathCondition {
    Always,
    If(Expr),
    /// `ifnone`.
    Otherwise,
}

/// A limit on the time from one event to another. `$setuphold` and `$recrem` are two of these.
#[derive(Clone, Debug)]
pub struct TimingCheck {
    pub kind: CheckKind,
    pub opens: EventTerm,
    pub closes: EventTerm,
    pub limit: Expr,
    /// A pulse no wider than this violates no `$width`.
    pub threshold: Option<Expr>,
    pub notifier: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckKind {
    Setup,
    Hold,
    Recovery,
    Removal,
    Width,
    Period,
    Skew,
}

impl CheckKind {
    /// That of its task, less the `$`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Setup => "setup",
            Self::Hold => "hold",
            Self::Recovery => "recovery",
            Self::Removal => "removal",
            Self::Width => "width",
            Self::Period => "period",
            Self::Skew => "skew",
        }
    }
}
