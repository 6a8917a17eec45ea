//! Classes, and the expressions that work on objects.

use std::rc::Rc;

pub use fud3_sim_verilog_syntax::ast::Randomness;

use super::{BodyId, Call, ClassId, ClassType, Expr, ExprKind, Node, RouteId, Stmt, SubroutineId, Type, VariableId};
use fud3_source::Span;

/// A class with one set of parameter values. Its members belong to the body that declares it, of which there is only
/// one instance.
#[derive(Debug)]
pub struct Class {
    pub ty: Rc<ClassType>,
    pub body: BodyId,
    /// The class whose properties and methods it inherits.
    pub parent: Option<ClassId>,
    /// Those of its own that each object has.
    pub properties: Vec<VariableId>,
    /// Those of its own that take an object.
    pub methods: Vec<SubroutineId>,
    /// Its own `rand` and `randc` variables, as its methods would name them.
    pub random: Vec<(Expr, Randomness)>,
    pub constraints: Vec<ConstraintBlock>,
}

#[derive(Debug)]
pub struct ConstraintBlock {
    /// A method whose statements are the constraints.
    pub method: SubroutineId,
    /// The bit that is set while it is switched off, as a method would name that.
    pub is_off: Expr,
}

/// A call of `randomize`.
#[derive(Clone, Debug)]
pub struct Randomize {
    /// With the automatic variable that holds it meanwhile. `std::randomize` has none.
    pub object: Option<(Expr, VariableId)>,
    /// What is random in the place of the object's `rand` variables.
    pub variables: Option<Vec<Expr>>,
    /// Those after `with`.
    pub constraints: Vec<Stmt>,
}

/// What `rand_mode` and `constraint_mode` switch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    Variables,
    Constraints,
}

#[derive(Clone, Debug)]
pub enum ObjectExpr {
    This,
    /// A property that `class` declares.
    Property {
        object: Expr,
        class: ClassId,
        variable: VariableId,
    },
    /// A call of a method of `class`. If it is virtual, the object's own class decides which runs.
    Invoke {
        object: Expr,
        class: ClassId,
        call: Call,
        is_virtual: bool,
    },
    /// With the call of its constructor.
    New(ClassId, Call),
    /// `super.new(…)`, if the class has a parent, and then the first values of its own properties.
    Initialize(ClassId, Option<Call>),
    Copy(Expr),
    /// An instance of an interface, as the value of a virtual one.
    Interface(Option<RouteId>),
    /// A call of a subroutine whose route begins at a virtual interface.
    InterfaceCall(Call),
    /// The plain event behind a handle.
    Event(Expr),
    Randomize(Randomize),
    /// Switches all the variables or all the constraints of an object on or off.
    SetMode {
        object: Expr,
        mode: Mode,
        is_on: Expr,
    },
}

impl ObjectExpr {
    pub fn typed(self, ty: Type, span: Span) -> Expr {
        Expr::new(ty, ExprKind::Object(self.into()), span)
    }

    pub fn call(&self) -> Option<&Call> {
        match self {
            Self::Invoke { call, .. } | Self::New(_, call) | Self::InterfaceCall(call) => Some(call),
            Self::Initialize(_, call) => call.as_ref(),
            _ => None,
        }
    }

    /// Whether it only reads.
    pub fn is_pure(&self) -> bool {
        matches!(self, Self::This | Self::Property { .. } | Self::Interface(_) | Self::Event(_))
    }

    /// Visits its operands, other than the arguments of its call.
    pub(super) fn for_each_operand<'t>(&'t self, visit: &mut dyn FnMut(Node<'t>)) {
        match self {
            Self::Property { object, .. } | Self::Invoke { object, .. } | Self::Copy(object) | Self::Event(object) => {
                visit(Node::Expr(object))
            }
            Self::SetMode { object, is_on, .. } => [object, is_on].into_iter().map(Node::Expr).for_each(visit),
            Self::Randomize(Randomize { object, variables, .. }) => {
                object.iter().for_each(|(object, _)| visit(Node::Expr(object)));
                variables.iter().flatten().map(Node::Target).for_each(visit);
            }
            _ => {}
        }
    }
}

impl Expr {
    pub fn as_object(&self) -> Option<&ObjectExpr> {
        match &self.kind {
            ExprKind::Object(object) => Some(object),
            _ => None,
        }
    }

    /// Whether it is a variable or a property, or a part of one.
    pub fn is_stored(&self) -> bool {
        matches!(self.kind, ExprKind::Variable(_))
            || matches!(self.as_object(), Some(ObjectExpr::Property { .. }))
            || self.base().is_some_and(Self::is_stored)
    }
}
