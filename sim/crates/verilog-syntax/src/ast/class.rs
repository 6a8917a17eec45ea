//! Classes and constraints.

use super::{Arg, Call, Expr, Ident, Item, ParamDecl, Stmt, Subroutine, ValueRange};

#[derive(Clone, Debug)]
pub struct Class {
    pub name: Ident,
    pub kind: ClassKind,
    /// It was written as a `covergroup`.
    pub is_covergroup: bool,
    pub params: Vec<ParamDecl>,
    /// Each names a class. Only an interface class may have several.
    pub extends: Vec<Expr>,
    /// The arguments in `extends base(…)`.
    pub base_args: Option<Vec<Arg>>,
    pub implements: Vec<Expr>,
    /// With an empty `new`, `pre_randomize` and `post_randomize`, where it would otherwise have none.
    pub members: Vec<(Qualifiers, Item)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassKind {
    Concrete,
    /// `virtual class`.
    Abstract,
    Interface,
}

/// What stands before a member of a class.
#[derive(Clone, Copy, Debug, Default)]
pub struct Qualifiers {
    pub visibility: Visibility,
    pub randomness: Option<Randomness>,
    pub is_static: bool,
    pub is_virtual: bool,
    pub is_pure: bool,
    /// The member is a prototype, whose body follows the class.
    pub is_extern: bool,
    /// The member is a block of constraints, which is kept as a `void` function without arguments.
    pub is_constraint: bool,
    /// It is the prototype of a constraint, and does not say `extern`, so it need not be given a body.
    pub is_optional: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Public,
    Protected,
    Local,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Randomness {
    /// `rand`.
    Uniform,
    /// `randc`.
    Cyclic,
}

/// The body of a method or of a constraint, outside its class.
#[derive(Clone, Debug)]
pub struct OutOfBlock {
    /// The innermost class of its name.
    pub class: Ident,
    pub subroutine: Subroutine,
}

/// `new(…)` or `class::new(…)`.
#[derive(Clone, Debug)]
pub struct New {
    pub class: Option<Expr>,
    pub args: Vec<Arg>,
}

/// `virtual name #(params).modport`.
#[derive(Clone, Debug)]
pub struct VirtualInterface {
    pub name: Ident,
    pub params: Vec<Arg>,
    pub modport: Option<Ident>,
}

/// Constraints are statements. An implication is an `if`, and a set in braces is a block.
#[derive(Clone, Debug)]
pub enum Constraint {
    Holds {
        condition: Expr,
        is_soft: bool,
    },
    Dist {
        subject: Expr,
        items: Vec<DistItem>,
        is_soft: bool,
    },
    Unique(Vec<Expr>),
    /// `solve … before …`.
    Order(Vec<Expr>, Vec<Expr>),
    DisableSoft(Expr),
}

#[derive(Clone, Debug)]
pub struct DistItem {
    /// `None` for `default`.
    pub values: Option<ValueRange>,
    pub weight: Option<Expr>,
    /// `:/`: the values share the weight.
    pub is_shared: bool,
}

/// `randomize(…) with (names) {constraints}`.
#[derive(Clone, Debug)]
pub struct Constrained {
    pub call: Call,
    /// If there is a list, only its names are looked up in the object.
    pub names: Option<Vec<Ident>>,
    pub constraints: Vec<Stmt>,
}

/// `wait_order (events) pass else fail`.
#[derive(Clone, Debug)]
pub struct WaitOrder {
    pub events: Vec<Expr>,
    pub pass: Option<Stmt>,
    pub fail: Option<Stmt>,
}

/// `randsequence`, as the subroutines that it amounts to. Each production is one, whose rules are a `randcase`.
#[derive(Clone, Debug)]
pub struct RandSequence {
    /// The variable that `break` sets, after which every production returns.
    pub broken: super::VarDecl,
    pub productions: Vec<Subroutine>,
    /// The call of the first.
    pub start: Stmt,
}

impl RandSequence {
    /// The name of [`broken`](Self::broken), which no source can spell.
    pub const BROKEN: &str = "randsequence break";
}

/// `rand join (bias) …`.
#[derive(Clone, Debug)]
pub struct RandJoin {
    pub bias: Option<Expr>,
    /// For each production, the weight and the items of each of its rules.
    pub productions: Vec<Vec<(Expr, Vec<Stmt>)>>,
}
