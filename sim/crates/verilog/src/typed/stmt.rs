//! Typed statements.

use std::rc::Rc;

use fud3_sim_ir::Hold;
use fud3_source::{Diagnostic, Span};

use super::{AssertKind, CaseKind, Edge, Expr, Join, Label, Qualifier, Reference, ScopeId, VariableId};

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

/// A condition is integral, a real or a string, and holds if it is other than zero or empty.
#[derive(Clone, Debug)]
pub enum StmtKind {
    Empty,
    /// A statement that could not be checked. In a design without errors, constants rule it out, or it needs a
    /// feature that is not built, which is an error only if something can reach it.
    Invalid(Rc<Diagnostic>),
    /// An arm of an `if` or a `case` that constants rule out.
    RuledOut(Box<Stmt>),
    Block(Box<Block>),
    Assign(Box<Assign>),
    /// A call, whose value is dropped.
    Expr(Expr),
    If(Box<If>),
    Case(Box<Case>),
    /// `for`, `while` and `forever`. A `for` that declares variables is inside a block that has them.
    Loop(Box<Loop>),
    DoWhile(Box<Stmt>, Expr),
    Repeat(Expr, Box<Stmt>),
    Foreach(Box<Foreach>),
    Break,
    Continue,
    Return(Option<Expr>),
    Timed(Box<Timing>, Box<Stmt>),
    Wait(Expr, Box<Stmt>),
    WaitFork,
    Trigger(Box<Trigger>),
    /// A named block or a task.
    Disable(Reference<ScopeId>),
    DisableFork,
    /// `force` or a procedural `assign`: the target and the value.
    Hold(Hold, Box<[Expr; 2]>),
    /// `release` or `deassign`.
    Release(Hold, Expr),
    Assert(Box<Assert>),
    Concurrent(Box<super::Concurrent>),
    /// Counts a run of this one of the body's [blocks](super::CoveragePlan::blocks).
    Count(usize),
}

#[derive(Clone, Debug)]
pub struct Block {
    /// A block has a scope if it has a name or declares something.
    pub scope: Option<ScopeId>,
    pub variables: Vec<VariableId>,
    /// How a `fork` ends; `None` for `begin`.
    pub join: Option<Join>,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Debug)]
pub struct Assign {
    pub target: Expr,
    /// It has the type of the target, unless that is a stream.
    pub value: Expr,
    pub is_nonblocking: bool,
    /// The control in `a = #1 b`.
    pub timing: Option<Timing>,
}

/// An `if` with all its `else if` arms.
#[derive(Clone, Debug)]
pub struct If {
    pub qualifier: Option<Qualifier>,
    pub arms: Vec<(Expr, Stmt)>,
    pub otherwise: Option<Stmt>,
}

#[derive(Clone, Debug)]
pub struct Case {
    pub qualifier: Option<Qualifier>,
    /// The attribute `full_case` tells synthesis that no other value matters. It changes nothing in a run.
    pub is_full: bool,
    pub kind: CaseKind,
    pub subject: Expr,
    pub items: Vec<(Vec<Label>, Stmt)>,
    pub default: Option<Stmt>,
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub init: Vec<Stmt>,
    pub condition: Option<Expr>,
    pub step: Vec<Stmt>,
    pub body: Stmt,
}

#[derive(Clone, Debug)]
pub struct Foreach {
    pub array: Expr,
    /// An automatic variable for each dimension, outermost first; `None` skips the dimension. The last is not `None`.
    pub indices: Vec<Option<VariableId>>,
    pub body: Stmt,
}

#[derive(Clone, Debug)]
pub enum Timing {
    /// Integral or a real, in the time unit of the body.
    Delay(Expr),
    Event(Vec<Event>),
    /// `@*`.
    Implicit,
    /// `repeat (count) @(…)`, within an assignment.
    Repeat(Expr, Vec<Event>),
}

#[derive(Clone, Debug)]
pub struct Event {
    pub edge: Option<Edge>,
    pub value: Expr,
    pub iff: Option<Expr>,
}

/// `-> event`, or `->> timing event`.
#[derive(Clone, Debug)]
pub struct Trigger {
    pub event: Expr,
    pub is_nonblocking: bool,
    pub timing: Option<Timing>,
}

/// An immediate `assert`, `assume` or `cover`.
#[derive(Clone, Debug)]
pub struct Assert {
    pub kind: AssertKind,
    pub is_deferred: bool,
    pub condition: Expr,
    pub pass: Option<Stmt>,
    pub fail: Option<Stmt>,
}
