//! Procedural statements and their timing controls.

use fud3_source::Span;

use super::{BinaryOp, Decl, Expr, Ident, ValueRange, VarDecl};

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Null,
    /// `begin` or `fork`. Any other statement with a label is wrapped in a block of that name.
    Block(Box<Block>),
    Assign(Box<Assign>),
    /// A call, `x++` or `void'(f())`. A bare `Name`, `Scoped` or `Member` is a call without arguments.
    Expr(Expr),
    If(Box<If>),
    Case(Box<Case>),
    For(Box<For>),
    Foreach(Box<Foreach>),
    While(Expr, Box<Stmt>),
    DoWhile(Box<Stmt>, Expr),
    Repeat(Expr, Box<Stmt>),
    Forever(Box<Stmt>),
    Break,
    Continue,
    Return(Option<Expr>),
    Timed(Timing, Box<Stmt>),
    Wait(Expr, Box<Stmt>),
    WaitFork,
    WaitOrder(Box<super::WaitOrder>),
    Constraint(Box<super::Constraint>),
    /// Each arm has its weight.
    RandCase(Vec<(Expr, Stmt)>),
    RandSequence(Box<super::RandSequence>),
    RandJoin(Box<super::RandJoin>),
    /// `-> event`.
    Trigger(Expr),
    /// `->> timing event`.
    NonblockingTrigger(Option<Box<Timing>>, Expr),
    Disable(Expr),
    DisableFork,
    /// The target and the value.
    Force(Box<[Expr; 2]>),
    Release(Expr),
    /// `assign target = value;` as a statement.
    ProceduralAssign(Box<[Expr; 2]>),
    Deassign(Expr),
    Assert(Box<Assert>),
    Concurrent(Box<super::Concurrent>),
}

#[derive(Clone, Debug)]
pub struct Block {
    pub name: Option<Ident>,
    /// How a `fork` ends; `None` for `begin`.
    pub join: Option<Join>,
    pub decls: Vec<Decl>,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Join {
    All,
    Any,
    None,
}

#[derive(Clone, Debug)]
pub struct Assign {
    pub target: Expr,
    pub kind: AssignKind,
    /// The control in `a = #1 b` or `a <= @(posedge c) b`.
    pub timing: Option<Timing>,
    pub value: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssignKind {
    Blocking,
    Nonblocking,
    /// `+=` and the like.
    Compound(BinaryOp),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Qualifier {
    Unique,
    Unique0,
    Priority,
}

/// An `if` with all its `else if` arms, so that a long chain is not a deep tree.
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
    /// Only `case … inside` has ranges among its labels.
    pub items: Vec<(Vec<ValueRange>, Stmt)>,
    pub default: Option<Stmt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaseKind {
    Exact,
    Z,
    X,
    Inside,
}

#[derive(Clone, Debug)]
pub struct For {
    /// The loop's own variables, each with its first value.
    pub decls: Vec<VarDecl>,
    pub init: Vec<Stmt>,
    pub condition: Option<Expr>,
    pub step: Vec<Stmt>,
    pub body: Stmt,
}

#[derive(Clone, Debug)]
pub struct Foreach {
    pub array: Expr,
    /// One for each dimension, outermost first; `None` skips the dimension.
    pub indices: Vec<Option<Ident>>,
    pub body: Stmt,
}

#[derive(Clone, Debug)]
pub enum Timing {
    Delay(Expr),
    Event(Vec<EventTerm>),
    /// `##count`.
    Cycles(Expr),
    /// `@*`.
    Implicit,
    /// `repeat (count) @(…)`, within an assignment.
    Repeat(Box<Expr>, Vec<EventTerm>),
}

#[derive(Clone, Debug)]
pub struct EventTerm {
    pub edge: Option<Edge>,
    pub expr: Expr,
    pub iff: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Pos,
    Neg,
    /// The keyword `edge`.
    Both,
}

/// An immediate `assert`, `assume` or `cover`.
#[derive(Clone, Debug)]
pub struct Assert {
    pub kind: AssertKind,
    /// Written with `#0` or `final`.
    pub deferred: bool,
    pub condition: Expr,
    pub pass: Option<Stmt>,
    pub fail: Option<Stmt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssertKind {
    Assert,
    Assume,
    Cover,
}
