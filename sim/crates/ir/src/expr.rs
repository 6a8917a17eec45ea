//! Expressions, and the places that can be assigned.

use serde::{Deserialize, Serialize};

use crate::{Builtin, LocalId, Location, Member, Plane, RoutineId, Stmt, Type, Value, VarId, Wiring};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Expr {
    pub ty: Type,
    pub kind: ExprKind,
}

/// Operands are evaluated from left to right.
///
/// An operator on vectors takes those of two states and of four, and gives four if any operand has them. An index or
/// an offset does not count: with X or Z in it, it selects what does not exist.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ExprKind {
    Const(Value),
    Var(VarId),
    Local(LocalId),
    /// An element of an array, a list or a map, by an unsigned index of any width or by its key. One that is
    /// not there reads as storage starts.
    Element(Box<Expr>, Box<Expr>),
    Field(Box<Expr>, u32),
    Member(Box<Member>),
    /// The bits from this offset up, all of which exist.
    Slice(Box<Expr>, u32),
    /// The bits from a signed offset of any width up. Those that do not exist read as 0, or in four states as X.
    Select(Box<Expr>, Box<Expr>),
    /// The most significant part comes first.
    Concat(Vec<Expr>),
    /// Copies of the operand, as many as fill the type.
    Repeat(Box<Expr>),
    ZeroExtend(Box<Expr>),
    SignExtend(Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// A vector of two states as one of four.
    FourState(Box<Expr>),
    /// Which bits of a vector are in some state. The result has two.
    Plane(Plane, Box<Expr>),
    /// One bit of two states: whether two vectors of one width are the same, X and Z included.
    Identical(Box<Expr>, Box<Expr>),
    /// What a net with these two drivers carries, in four states.
    Resolve(Wiring, Box<Expr>, Box<Expr>),
    /// The value of the first arm whose one-bit condition holds, or else the last operand. Nothing past the
    /// chosen value is evaluated. Under a condition that is X or Z, its arm is [merged](Value::merge) with the rest.
    Choose(Vec<(Expr, Expr)>, Box<Expr>),
    /// An array, a list or a tuple of these items.
    Items(Vec<Expr>),
    /// A call of a routine that does not suspend.
    Call(Box<Call<RoutineId>>),
    Builtin(Box<Call<Builtin>>),
    /// Runs statements that do not suspend, then evaluates the expression.
    After(Vec<Stmt>, Box<Expr>),
}

/// Operators on bits. Those on reals and text are [`Builtin`]s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum UnaryOp {
    Not,
    Negate,
    /// One bit: whether any is set.
    Any,
    /// One bit: whether all are set.
    All,
    /// One bit: whether an odd number are set.
    Parity,
    /// 32 bits.
    CountOnes,
}

/// Both operands have one width, but for the unsigned amount of a shift and the exponent of a power. A comparison
/// gives one bit, and the rest the width of the left operand. Division by zero gives 0, as does its remainder,
/// or in four states X.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum BinaryOp {
    And,
    Or,
    Xor,
    Add,
    Sub,
    Mul,
    Div,
    SignedDiv,
    Rem,
    SignedRem,
    Pow { signed_base: bool, signed_exponent: bool },
    ShiftLeft,
    ShiftRight,
    SignedShiftRight,
    Equal,
    Less,
    SignedLess,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call<Callee> {
    pub callee: Callee,
    pub arguments: Vec<Argument>,
    pub location: Location,
}

/// Has exactly the type of its parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Argument {
    In(Expr),
    /// Assigned when the call returns.
    Out(Place),
    InOut(Place),
    /// The callee works on the place itself.
    Ref(Place),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub ty: Type,
    pub kind: PlaceKind,
}

/// Each means what the [`ExprKind`] of its name does. A write to elements or bits that do not exist is dropped,
/// except that it adds a key to a map, and an element just past its end to a list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum PlaceKind {
    Var(VarId),
    Local(LocalId),
    Element(Box<Place>, Box<Expr>),
    Field(Box<Place>, u32),
    Member(Box<Member>),
    Slice(Box<Place>, u32),
    Select(Box<Place>, Box<Expr>),
    Concat(Vec<Place>),
    Choose(Vec<(Expr, Place)>, Box<Place>),
}
