//! Types as immutable values, which print in the user's own names.

mod class;
mod print;
mod schema;

use std::sync::Arc;

pub(crate) use class::{Class, Classes, Shape};
pub(crate) use print::Printer;
pub use schema::{FieldSchema, Numeric, Schema};

use crate::{Diagnostic, Name, Span};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    Int,
    Float,
    String,
    Path,
    Command,
    Tool,
    Environment,
    List(Arc<Type>),
    /// From strings to values of this type.
    Map(Arc<Type>),
    Function(Arc<Type>, Arc<Type>),
    Record(Arc<RecordType>),
    File(Arc<StateType>),
    /// A variable of the enclosing [`Scheme`].
    Var(u32),
    /// The type of something with a mistake that is already reported. It fits everywhere.
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RecordType {
    /// Sorted by name.
    pub fields: Vec<FieldType>,
    /// The variable that stands for further fields, if there may be any.
    pub rest: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FieldType {
    pub name: Name,
    pub presence: Presence,
    pub ty: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Presence {
    Present,
    Absent,
    /// Either, as this variable decides.
    Optional(u32),
}

/// The types that have a name of their own.
pub(crate) const BASIC: [(&str, Type); 8] = [
    ("Bool", Type::Bool),
    ("Int", Type::Int),
    ("Float", Type::Float),
    ("String", Type::String),
    ("Path", Type::Path),
    ("Command", Type::Command),
    ("Tool", Type::Tool),
    ("Environment", Type::Environment),
];

/// Whether `name` is a basic type or a constraint that no state can hide.
pub(crate) fn is_reserved(name: &str) -> bool {
    let is_built_in = BASIC.iter().any(|basic| basic.0 == name) || Class::named(name).is_some();
    is_built_in && !matches!(name, "Decodable" | "Environment")
}

/// A declared state. An alias has the type of the state behind it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StateType {
    pub name: Name,
    /// The [`Scope::origin`](crate::Scope::origin) of its file, which tells a user's state from
    /// the library's of the same name.
    pub origin: u64,
    /// Sorted by name. Each is `Bool`, `Int`, `Float` or `String`.
    pub tags: Vec<(Name, Type)>,
}

/// The ports of an op, or of the op behind an alias.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OpType {
    pub inputs: Vec<(Name, Type)>,
    pub outputs: Vec<(Name, Type)>,
    pub parameters: Vec<ParameterType>,
    /// The tags that an output leaves to `any`, which an alias may fix.
    pub choices: Vec<(Name, Type)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ParameterType {
    pub name: Name,
    pub ty: Type,
    pub has_default: bool,
}

/// A type whose variables may be anything that meets their constraints.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Scheme {
    pub ty: Type,
    /// The constraints on each variable.
    pub(crate) vars: Arc<[Classes]>,
    is_decoded: bool,
}

impl Scheme {
    pub(crate) fn new(ty: Type, vars: Arc<[Classes]>) -> Self {
        Scheme { ty, is_decoded: vars.iter().any(|classes| classes.imply(Class::Decodable)), vars }
    }

    /// Reads a type as an annotation spells it, such as `(a -> b) -> [a] -> [b]`,
    /// `Number a => [a] -> a` or `{ src : Readable; flags? : [String]; } -> Command`.
    pub fn parse(text: &str) -> Result<Scheme, Diagnostic<Span>> {
        crate::check::parse_scheme(text)
    }

    /// Whether its value depends on the type that it is used as: see [`Schema`].
    pub fn is_decoded(&self) -> bool {
        self.is_decoded
    }

    /// The variables that are `Decodable`.
    pub(crate) fn decoded(&self) -> impl Iterator<Item = usize> {
        (0..self.vars.len()).filter(|&var| self.vars[var].imply(Class::Decodable))
    }
}

impl From<Type> for Scheme {
    /// The scheme of a type that has no variables.
    fn from(ty: Type) -> Self {
        Scheme::new(ty, Arc::default())
    }
}

/// All that the users of a declaration can know of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Signature {
    /// A `let`, a target, a test, a package, an environment, a built-in function or a native.
    Value(Scheme),
    State(Arc<StateType>),
    Op(Arc<OpType>),
    Option(Type),
    Tool,
    /// A declaration with a mistake that is already reported, or an import.
    Error,
}
