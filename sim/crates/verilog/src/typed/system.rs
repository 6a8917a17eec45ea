//! The system tasks and functions that need more than one operation of the IR, or that depend on their instance.

use fud3_sim_ir::{Severity, When};

use super::{Argument, Expr, Reference, ScopeId};

#[derive(Clone, Debug)]
pub enum SystemCall {
    Print(Print),
    /// `$sscanf` and `$fscanf`.
    Scan(Vec<Argument>),
    Time(Clock),
    PrintTimescale(Reference<ScopeId>),
    /// `$sdf_annotate`, with the name of its file.
    Annotate(Expr, Reference<ScopeId>),
    /// How many bits of the value equal one of the controls, which are one bit each.
    CountBits {
        value: Expr,
        controls: Vec<Expr>,
    },
    IsUnknown(Expr),
    /// `$cast`.
    Cast {
        target: Expr,
        value: Expr,
    },
    /// `$deposit`, which may write a net.
    Deposit {
        target: Expr,
        value: Expr,
    },
    /// `$dumpvars`. With neither scopes nor variables, it shows everything.
    DumpVars {
        depth: Option<Expr>,
        scopes: Vec<Reference<ScopeId>>,
        variables: Vec<Expr>,
    },
    AssertControl(AssertControl),
    Sampling(super::Sampling),
    /// `$exit`.
    Exit,
    /// One that a VPI module defines.
    User(String, Vec<UserOperand>),
}

#[derive(Clone, Debug)]
pub enum UserOperand {
    Value(Expr),
    Scope(Reference<ScopeId>),
    Empty,
}

/// `$display` and its family, the tasks with a severity, and `$sformatf`.
#[derive(Clone, Debug)]
pub struct Print {
    pub sink: Sink,
    /// An argument is absent between two commas.
    pub arguments: Vec<Option<Expr>>,
    /// The conversion of a value that has no format.
    pub bare: char,
}

#[derive(Clone, Debug)]
pub enum Sink {
    Output {
        file: Option<Expr>,
        when: When,
        ends_line: bool,
    },
    Report(Severity),
    /// The text is the value of the call.
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clock {
    /// `$time`, and `$stime` in fewer bits.
    Units,
    /// `$realtime`.
    Real,
    /// `$simtime`.
    Ticks,
}

/// `$assertcontrol`, or one of the tasks that stand for it (IEEE 1800-2017 20.12).
#[derive(Clone, Debug)]
pub struct AssertControl {
    pub action: ControlAction,
    /// The masks of the assertion types and of the directive types that it applies to.
    pub classes: [i64; 2],
    /// How many levels of instances it reaches; 0 for all.
    pub levels: i64,
    /// With none, the whole design.
    pub scopes: Vec<Reference<ScopeId>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ControlAction {
    /// Turns these switches off, or else on.
    Set { switches: &'static [Switch], off: bool },
    /// Turns checking off, and drops the attempts that are open.
    Kill,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    Check,
    /// The action on a success that is not vacuous.
    Pass,
    VacuousPass,
    Fail,
    /// While this is off, no other can be changed.
    Control,
}
