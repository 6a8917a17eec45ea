//! Calls between a design and C: those of the DPI (IEEE 1800-2017 35), and the system tasks of VPI modules.

use serde::{Deserialize, Serialize};

use crate::{Builtin, Call, Expr, ExprKind, Location, Node, ScopeId, Type};

/// A function of C that the sources import, or one of their own that they export, whether or not anything calls it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prototype {
    pub function: Function,
    pub is_export: bool,
    pub location: Location,
}

/// A function as C declares it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    pub formals: Vec<Formal>,
    pub result: Option<CType>,
    /// In C a task returns an `int`, which says whether it was disabled.
    pub is_task: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Formal {
    pub name: String,
    pub direction: Direction,
    pub ty: CType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Direction {
    Input,
    Output,
    Inout,
}

/// How C holds a value (IEEE 1800-2017 H.7).
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum CType {
    /// Of 8, 16, 32 or 64 bits.
    Integer {
        width: u32,
        signed: bool,
    },
    Double,
    Float,
    Pointer,
    String,
    /// `svBit` or `svLogic`.
    Scalar {
        four_state: bool,
    },
    /// `svBitVecVal` or `svLogicVecVal`, in as many 32-bit words as it needs.
    Vector {
        width: u32,
        four_state: bool,
    },
    /// From the lowest index up, with the declared left and right bounds.
    Array(Box<CType>, i32, i32),
    /// A dimension whose size is known only in a run.
    Unsized(Box<CType>),
    Struct(Vec<(String, CType)>),
    /// An array that C reaches through an `svOpenArrayHandle`. In a call, it is the type of the actual argument.
    Open(Box<CType>),
}

/// Each is documented as a [`Builtin`](crate::Builtin) is.
///
/// C that may call the design back runs as a coroutine, so that an export is an ordinary call in the IR, which every
/// analysis sees and which may wait. Such a call is `Begin`, then `Next`, `Take` and `Give` in a loop, then `End`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Foreign {
    /// `(arguments…) -> result`: a whole call. An output is [`Out`](crate::Argument::Out) or `InOut`.
    Call(Import),
    /// `(values…) -> int`: prepares a call, and gives its number. Each output has its first value here.
    Begin(Import),
    /// `(int call) -> int`: runs C until it calls an export, and gives the position of that in the list, from 1. It
    /// gives 0 once C has returned.
    Next(Vec<Export>),
    /// `(int call, &arguments…)`: the arguments of that export.
    Take,
    /// `(int call, arguments…, [result])`: the same after the export has run.
    Give,
    /// `(int call, &outputs…) -> result`.
    End,
    /// `(arguments…) -> [result]`: a system task or function of a VPI module. What it may assign is a `Ref`.
    System(SystemCall),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Import {
    pub function: Function,
    /// Where it is declared, which is what `svGetScope` gives.
    pub scope: ScopeId,
    /// Its result follows from its arguments, and it does nothing else.
    pub is_pure: bool,
    /// It may ask for its scope and the time, and use the VPI.
    pub is_context: bool,
}

/// An exported function or task of one instance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Export {
    /// That of its [`Prototype`].
    pub name: String,
    pub scope: ScopeId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SystemCall {
    /// With its `$`.
    pub name: String,
    pub scope: ScopeId,
    /// Tells it from the other calls in its scope.
    pub number: u32,
    /// Those that are values have one of the call's arguments each.
    pub operands: Vec<Operand>,
    /// How the sources were compiled to take its result.
    pub returns: Returns,
}

/// What is written as an argument of a [`SystemCall`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Operand {
    Value {
        signed: bool,
    },
    /// A string literal, which is a vector too.
    Literal,
    /// A whole signal, by its scope and its name.
    Signal(ScopeId, String),
    Scope(ScopeId),
    Empty,
}

/// The result of a system function. It is written as `real`, or as a width with `s` before it if it is signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Returns {
    Real,
    Vector { width: u32, signed: bool },
}

impl Returns {
    pub const INTEGER: Self = Self::Vector { width: 32, signed: true };

    pub fn parse(text: &str) -> Option<Self> {
        if text == "real" {
            return Some(Self::Real);
        }
        let width = text.strip_prefix('s').unwrap_or(text).parse().ok()?;
        (1..=crate::Bits::MAX_WIDTH).contains(&width).then_some(Self::Vector { width, signed: text.starts_with('s') })
    }
}

impl std::fmt::Display for Returns {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Real => f.write_str("real"),
            Self::Vector { width, signed } => write!(f, "{}{width}", if *signed { "s" } else { "" }),
        }
    }
}

impl crate::Design {
    /// Visits each call into C, with the type of its result.
    pub fn for_each_foreign_call<'d>(&'d self, mut visit: impl FnMut(&'d Foreign, &'d Call<Builtin>, &'d Type)) {
        let mut look = |node| {
            if let Node::Expr(Expr { kind: ExprKind::Builtin(call), ty }) = node
                && let Builtin::Foreign(callee) = &call.callee
            {
                visit(callee, call, ty);
            }
        };
        let triggers = self.processes.iter().flat_map(|process| process.kind.triggers());
        let watched = triggers.flat_map(|trigger| [&trigger.value].into_iter().chain(&trigger.guard));
        self.vars.iter().flat_map(|var| &var.initial).chain(watched).for_each(|it| Node::Expr(it).walk(&mut look));
        self.bodies().for_each(|body| crate::walk(body, &mut look));
    }
}

impl Foreign {
    /// Whether it may run any number of times without anyone being able to tell.
    pub fn is_pure(&self) -> bool {
        matches!(self, Self::Call(import) if import.is_pure)
    }

    pub fn import(&self) -> Option<&Import> {
        match self {
            Self::Call(import) | Self::Begin(import) => Some(import),
            _ => None,
        }
    }

    pub fn for_each_scope(&mut self, mut visit: impl FnMut(&mut ScopeId)) {
        match self {
            Self::Call(import) | Self::Begin(import) => visit(&mut import.scope),
            Self::Next(exports) => exports.iter_mut().for_each(|export| visit(&mut export.scope)),
            Self::System(call) => {
                visit(&mut call.scope);
                for operand in &mut call.operands {
                    if let Operand::Signal(scope, _) | Operand::Scope(scope) = operand {
                        visit(scope);
                    }
                }
            }
            Self::Take | Self::Give | Self::End => {}
        }
    }
}

impl Builtin {
    /// The import of which this is a whole call.
    pub fn import(&self) -> Option<&Import> {
        let Self::Foreign(callee) = self else { return None };
        if let Foreign::Call(import) = &**callee { Some(import) } else { None }
    }
}

impl Import {
    /// Whether its result is all that the design can learn from a call.
    pub fn is_one_way(&self) -> bool {
        !self.is_context && self.function.formals.iter().all(|formal| formal.direction == Direction::Input)
    }
}

impl Function {
    /// Whether C declares both alike, but for the names of the arguments.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let are_alike = |(a, b): (&Formal, &Formal)| a.direction == b.direction && a.ty == b.ty;
        self.result == other.result
            && self.is_task == other.is_task
            && self.formals.len() == other.formals.len()
            && self.formals.iter().zip(&other.formals).all(are_alike)
    }
}

impl CType {
    /// The bits of an integral value.
    pub fn width(&self) -> Option<u32> {
        match self {
            Self::Integer { width, .. } | Self::Vector { width, .. } => Some(*width),
            Self::Pointer => Some(64),
            Self::Scalar { .. } => Some(1),
            _ => None,
        }
    }

    /// Whether C takes it by value as an input, and can return it.
    pub fn is_small(&self) -> bool {
        use CType::*;
        matches!(self, Integer { .. } | Double | Float | Pointer | String | Scalar { .. })
    }
}
