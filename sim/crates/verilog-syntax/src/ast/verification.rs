//! Concurrent assertions, checkers and clocking blocks.

use fud3_source::Span;

use super::{DataType, Declarator, Direction, Edge, EventTerm, Expr, Ident, Item, Stmt, VarDecl};

#[derive(Clone, Debug)]
pub enum VerificationItem {
    Named(NamedTemporal),
    Checker(Checker),
    Clocking(Clocking),
    /// `default clocking name;`.
    DefaultClocking(Expr),
    /// `default disable iff condition;`.
    DefaultDisable(Expr),
}

#[derive(Clone, Debug)]
pub struct Concurrent {
    pub directive: Directive,
    /// It is an item, and starts an attempt at each tick. A statement starts one when it is reached.
    pub is_static: bool,
    pub property: Expr,
    pub pass: Option<Stmt>,
    pub fail: Option<Stmt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Directive {
    Assert,
    Assume,
    CoverProperty,
    CoverSequence,
    Expect,
}

/// A `sequence` or a `property`.
#[derive(Clone, Debug)]
pub struct NamedTemporal {
    pub is_property: bool,
    pub name: Ident,
    pub formals: Vec<Formal>,
    pub locals: Vec<VarDecl>,
    pub body: Expr,
}

#[derive(Clone, Debug)]
pub struct Checker {
    pub name: Ident,
    pub formals: Vec<Formal>,
    pub items: Vec<Item>,
}

/// An argument of a sequence, a property or a checker.
#[derive(Clone, Debug)]
pub struct Formal {
    pub is_local: bool,
    pub direction: Direction,
    /// Absent for `untyped`, `sequence`, `property` and `event`, which stand for whatever they are given.
    pub ty: Option<DataType>,
    pub declarator: Declarator,
}

/// An operator of sequences or of properties. Only a name's meaning tells a sequence from a value, so each operand is
/// an expression.
#[derive(Clone, Debug)]
pub enum Temporal {
    /// `(a)`, out of which no clock flows, or `(a, items)`.
    Parenthesized(Expr, Vec<Stmt>),
    Delay(Option<Expr>, Count, Expr),
    Repeat(Repetition, Expr, Count),
    Binary(TemporalOp, Expr, Expr),
    Prefix(PrefixOp, Option<Count>, Expr),
    If(Expr, Expr, Option<Expr>),
    Case(Expr, Vec<(Vec<Expr>, Expr)>, Option<Expr>),
    Abort {
        accepts: bool,
        is_synchronous: bool,
        condition: Expr,
        operand: Expr,
    },
    Clocked(Vec<EventTerm>, Expr),
    /// `disable iff (condition) operand`.
    Disabled(Expr, Expr),
    /// An event that is an argument.
    Event(Vec<EventTerm>),
}

#[derive(Clone, Debug)]
pub enum Count {
    Exactly(Expr),
    Range(Expr, Expr),
    /// `[*]` is at least 0, and `[+]` at least 1.
    AtLeast(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repetition {
    Consecutive,
    Goto,
    Nonconsecutive,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TemporalOp {
    Throughout,
    Within,
    Intersect,
    And,
    Or,
    Iff,
    Implies,
    Until { is_strong: bool, overlaps: bool },
    Implication { overlaps: bool },
    FollowedBy { overlaps: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PrefixOp {
    FirstMatch,
    Strong,
    Weak,
    Not,
    NextTime { is_strong: bool },
    Always { is_strong: bool },
    Eventually { is_strong: bool },
}

#[derive(Clone, Debug)]
pub struct Clocking {
    pub name: Option<Ident>,
    pub is_default: bool,
    pub is_global: bool,
    pub events: Vec<EventTerm>,
    pub default_input: Skew,
    pub default_output: Skew,
    pub signals: Vec<ClockingSignal>,
    /// Its sequences, properties and `let`s.
    pub items: Vec<Item>,
    pub span: Span,
}

/// An `inout` has both skews.
#[derive(Clone, Debug)]
pub struct ClockingSignal {
    pub name: Ident,
    pub input: Option<Skew>,
    pub output: Option<Skew>,
    /// What follows `=`, or else the name again.
    pub signal: Expr,
}

#[derive(Clone, Debug, Default)]
pub enum Skew {
    #[default]
    Unstated,
    /// `#1step`.
    Step,
    Delay(Expr),
    Edge(Edge),
}
