//! Expressions and literals.

use fud3_source::Span;

use super::{CaseKind, DataType, Ident};
use crate::Symbol;

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

impl From<Ident> for Expr {
    fn from(Ident { name, span }: Ident) -> Self {
        Self { kind: ExprKind::Name(name), span }
    }
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Int(IntLiteral),
    /// `'0`, `'1`, `'x` or `'z`.
    Fill(Fill),
    Real(f64),
    /// `1.5ns`: the number, and its unit as a power of ten of a second.
    Time(f64, i8),
    /// A string literal with its escapes decoded.
    Str(Box<[u8]>),
    Name(Symbol),
    /// `package::name`; the package may be `$unit`.
    Scoped(Ident, Ident),
    /// `class::name`, where the class is more than a name.
    InClass(Box<Expr>, Ident),
    /// `class #(params)`.
    Specialized(Box<Expr>, Vec<Arg>),
    This,
    Super,
    New(Box<super::New>),
    /// `new object`.
    Copy(Box<Expr>),
    Constrained(Box<super::Constrained>),
    /// `$root`, the start of an absolute hierarchical name.
    Root,
    /// `$`: the last index of a queue, or an open bound.
    Dollar,
    Null,
    /// `a.b`: a field, a hierarchical name, or a method without parentheses.
    Member(Box<Expr>, Ident),
    Index(Box<Expr>, Box<Expr>),
    Slice(Box<Slice>),
    /// `(e)` leaves no node of its own.
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// The condition, the value if it holds, and the value if not.
    Conditional(Box<[Expr; 3]>),
    /// `{a, b}`; `{}` is the empty queue.
    Concat(Vec<Expr>),
    /// `{count{a, b}}`.
    Replicate(Box<Expr>, Vec<Expr>),
    Stream(Box<Stream>),
    Inside(Box<Expr>, Vec<ValueRange>),
    /// A call of a function, a task or a method.
    Call(Box<Call>),
    /// `$name` or `$name(…)`. The symbol includes the dollar sign.
    SystemCall(Symbol, Vec<Arg>),
    /// `target'(value)`. The target is a type, a size, or a name that may be either.
    Cast(Box<Expr>, Box<Expr>),
    /// `signed'(value)` when true, `unsigned'(value)` when false.
    SignCast(bool, Box<Expr>),
    Pattern(Box<Pattern>),
    /// A type that starts with a keyword, where a value could stand: `$bits(logic [3:0])`.
    Type(Box<DataType>),
    /// `new[size]` or `new[size](initial)`.
    NewArray(Box<Expr>, Option<Box<Expr>>),
    /// `(target = value)`, or `(target += value)` with its operator.
    Assign(Option<BinaryOp>, Box<Expr>, Box<Expr>),
    /// `tagged member value`.
    Tagged(Ident, Option<Box<Expr>>),
    Predicate(Box<Predicate>),
    /// A sequence or a property.
    Temporal(Box<super::Temporal>),
    /// `++x`, `x--` and the like.
    Step(StepOp, Box<Expr>),
}

/// An integer literal, already cut or extended to its width.
#[derive(Clone, Debug)]
pub struct IntLiteral {
    /// The written size. Without one it is 32, or more if the digits need more.
    pub width: u32,
    pub sized: bool,
    pub signed: bool,
    pub bits: IntBits,
}

#[derive(Clone, Debug)]
pub enum IntBits {
    /// A value below 2^64 with no X or Z, whatever the literal's width.
    Small(u64),
    General(Box<GeneralBits>),
}

/// Three masks of `width.div_ceil(64)` words each, least significant word first.
#[derive(Clone, Debug)]
pub struct GeneralBits {
    /// Zero wherever `x` or `z` is set.
    pub ones: Vec<u64>,
    pub x: Vec<u64>,
    /// The digits `z` and `?`.
    pub z: Vec<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fill {
    Zero,
    One,
    X,
    Z,
}

/// `base[left:right]`, `base[left+:right]` or `base[left-:right]`.
#[derive(Clone, Debug)]
pub struct Slice {
    pub base: Expr,
    pub kind: SliceKind,
    pub left: Expr,
    pub right: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SliceKind {
    Range,
    Up,
    Down,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Plus,
    Minus,
    LogicalNot,
    Not,
    And,
    Nand,
    Or,
    Nor,
    Xor,
    Xnor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Pow,
    And,
    Or,
    Xor,
    Xnor,
    /// `<<` and `<<<`.
    Shl,
    Shr,
    /// `>>>`.
    ArithShr,
    Lt,
    Le,
    Gt,
    Ge,
    Eq,
    Ne,
    /// `===`.
    CaseEq,
    CaseNe,
    /// `==?`.
    WildEq,
    WildNe,
    LogicalAnd,
    LogicalOr,
    /// `->`.
    Implies,
    /// `<->`.
    Equivalent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepOp {
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
}

/// `{<< slice {items}}` or `{>> slice {items}}`.
#[derive(Clone, Debug)]
pub struct Stream {
    /// True for `<<`.
    pub reversed: bool,
    /// A size or a type.
    pub slice: Option<Expr>,
    pub items: Vec<Expr>,
}

/// A member of an `inside` set, or a label of a case item.
#[derive(Clone, Debug)]
pub enum ValueRange {
    Value(Expr),
    /// `[low:high]`; either may be [`ExprKind::Dollar`].
    Range(Expr, Expr),
}

#[derive(Clone, Debug)]
pub struct Call {
    /// A `Name`, a `Scoped` name or a `Member`.
    pub callee: Expr,
    pub args: Vec<Arg>,
    /// The `with (…)` of an array method.
    pub with: Option<Expr>,
}

/// An argument of a call, or a parameter value of an instance. `f()` has none.
#[derive(Clone, Debug)]
pub struct Arg {
    /// The name in `.name(value)`.
    pub name: Option<Ident>,
    /// Absent in `f(a, , b)` and `.name()`.
    pub value: Option<Expr>,
    /// It was written `.name`, with no parentheses.
    pub implicit: bool,
    pub span: Span,
}

/// `'{…}` or `type'{…}`.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// A type, or a name of one.
    pub ty: Option<Expr>,
    pub kind: PatternKind,
}

#[derive(Clone, Debug)]
pub enum PatternKind {
    Positional(Vec<Expr>),
    /// `'{count{a, b}}`.
    Replicated(Expr, Vec<Expr>),
    Keyed(Vec<(PatternKey, Expr)>),
}

#[derive(Clone, Debug)]
pub enum PatternKey {
    Default,
    /// A field's name, an index or a type.
    Expr(Expr),
}

/// `a matches pattern &&& b`.
#[derive(Clone, Debug)]
pub struct Predicate {
    /// How constants in the patterns are compared.
    pub kind: CaseKind,
    pub terms: Vec<(Expr, Option<MatchPattern>)>,
}

#[derive(Clone, Debug)]
pub enum MatchPattern {
    /// `.*`.
    Any,
    /// `.name`.
    Variable(Ident),
    Constant(Expr),
    Tagged(Ident, Option<Box<MatchPattern>>),
    /// `'{…}`, with or without the names of the members.
    Members(Vec<(Option<Ident>, MatchPattern)>, Span),
}
