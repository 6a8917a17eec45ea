//! Expressions, with their names resolved and their sugar gone.
//!
//! `rec`, `inherit`, dotted fields, `|>`, escapes and indentation do not appear here.

use std::ops::Deref;

use super::{Annotation, Ident, Namespace};
use crate::Name;

/// An expression of one [`Decl`](super::Decl).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExprId(pub(crate) u32);

impl ExprId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Bool(bool),
    Int(i64),
    /// The bits of a finite `f64`.
    Float(u64),
    String(Vec<Part>),
    /// As written, starting with `./` or `../`, and so relative to its file.
    Path(Vec<Part>),
    Command(Vec<Part>),
    /// Slot `slot` of the frame that is `up` frames out from the innermost. A function, a `let`
    /// and an op each make one frame.
    Local {
        up: u32,
        slot: u32,
    },
    /// `name`, `ops.name`, `tools.name` or `native.name`.
    Global(Namespace, Name),
    /// `config.a.b`, or `config.a.b or fallback`.
    Option {
        name: Name,
        fallback: Option<ExprId>,
    },
    /// `config ? a.b`
    OptionIsSet(Name),
    /// `any`, as the whole value of an output's tag.
    Any,
    List(Vec<ExprId>),
    /// `["key": value, …]`
    Map(Vec<(ExprId, ExprId)>),
    Record(Fields),
    /// `record.a.b`, or `record.a.b or fallback`. A file's tags are its fields.
    Select {
        record: ExprId,
        path: Vec<Ident>,
        fallback: Option<ExprId>,
    },
    /// `record ? a.b`
    Has {
        record: ExprId,
        path: Vec<Ident>,
    },
    Function {
        param: Param,
        body: ExprId,
    },
    Apply {
        function: ExprId,
        argument: ExprId,
    },
    /// The frame has a slot for each binding, and their values are inside it too.
    Let {
        bindings: Vec<Binding>,
        body: ExprId,
    },
    If {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    Assert {
        condition: ExprId,
        body: ExprId,
    },
    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    Derive(Box<Derive>),
    /// Stands where a mistake was reported.
    Error,
}

impl Expr {
    /// Visits the expressions directly inside this one.
    pub fn for_each_child(&self, mut visit: impl FnMut(ExprId)) {
        match *self {
            Expr::String(ref parts) | Expr::Path(ref parts) | Expr::Command(ref parts) => {
                for part in parts {
                    if let Part::Splice(child) = *part {
                        visit(child);
                    }
                }
            }
            Expr::Option { fallback, .. } => fallback.into_iter().for_each(visit),
            Expr::List(ref items) => items.iter().copied().for_each(visit),
            Expr::Map(ref entries) => entries.iter().flat_map(|&(key, value)| [key, value]).for_each(visit),
            Expr::Record(ref fields) => fields.iter().map(|field| field.value).for_each(visit),
            Expr::Select { record, fallback, .. } => fallback.into_iter().chain([record]).for_each(visit),
            Expr::Function { param: Param::Pattern(ref pattern), body } => {
                pattern.fields.iter().filter_map(|field| field.1).chain([body]).for_each(visit);
            }
            Expr::Has { record: only, .. } | Expr::Unary(_, only) | Expr::Function { body: only, .. } => visit(only),
            Expr::Apply { function: a, argument: b }
            | Expr::Assert { condition: a, body: b }
            | Expr::Binary(_, a, b) => {
                [a, b].into_iter().for_each(visit);
            }
            Expr::Let { ref bindings, body } => {
                bindings.iter().map(|binding| binding.value).chain([body]).for_each(visit)
            }
            Expr::If { condition, then, otherwise } => [condition, then, otherwise].into_iter().for_each(visit),
            Expr::Derive(ref derive) => {
                let demands = derive.demands.iter().map(|field| field.value);
                let others = [Some(derive.to), derive.through, derive.set].into_iter().flatten();
                derive.from.iter().copied().chain(demands).chain(others).for_each(visit);
            }
            Expr::Bool(_)
            | Expr::Int(_)
            | Expr::Float(_)
            | Expr::Local { .. }
            | Expr::Global(..)
            | Expr::OptionIsSet(_)
            | Expr::Any
            | Expr::Error => {}
        }
    }

    /// The names that the expression binds for its children, if any.
    pub(crate) fn frame(&self) -> Option<Vec<&Ident>> {
        Some(match self {
            Expr::Function { param: Param::Name(name), .. } => vec![name],
            Expr::Function { param: Param::Pattern(pattern), .. } => {
                pattern.fields.iter().map(|field| &field.0).chain(&pattern.whole).collect()
            }
            Expr::Let { bindings, .. } => bindings.iter().map(|binding| &binding.name).collect(),
            _ => return None,
        })
    }
}

/// A piece of a string, a path or a command.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Text(Name),
    Splice(ExprId),
}

/// `name = value;`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: Ident,
    pub value: ExprId,
}

/// Fields with distinct names, in the order written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fields(pub(crate) Vec<Field>);

impl Fields {
    pub fn get(&self, name: &str) -> Option<ExprId> {
        self.iter().find(|field| &*field.name.text == name).map(|field| field.value)
    }
}

impl Deref for Fields {
    type Target = [Field];

    fn deref(&self) -> &[Field] {
        &self.0
    }
}

/// `name : annotation = value;` in a `let`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Binding {
    pub name: Ident,
    pub annotation: Option<Box<Annotation>>,
    pub value: ExprId,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Param {
    /// `x: …`. The frame has one slot.
    Name(Ident),
    Pattern(Box<Pattern>),
}

/// `whole @ { a, b ? default, ... }: …`. The frame holds the fields and then the whole, and the
/// defaults are inside it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pattern {
    pub fields: Vec<(Ident, Option<ExprId>)>,
    pub open: bool,
    pub whole: Option<Ident>,
}

/// `derive { from = …; to = state { demands }; through = …; set = …; }`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Derive {
    /// One file each.
    pub from: Vec<ExprId>,
    /// A state, which as a value is a function from `Path` to a file.
    pub to: ExprId,
    pub demands: Fields,
    /// A list of ops.
    pub through: Option<ExprId>,
    /// A record, nested as the options' names are dotted.
    pub set: Option<ExprId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Negate,
    Not,
}

/// Arithmetic and ordering may mix an `Int` with a `Float`, which makes both `Float`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    /// Numbers, two `String`s, or a `Path` and a `String`.
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    /// Any two values of one type that holds no function.
    Equal,
    NotEqual,
    /// Numbers, `String`s, `Path`s, or lists of them.
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
    /// `->`
    Implies,
    /// `++`, of lists.
    Concat,
    /// `//`, of records that are not files.
    Update,
}
