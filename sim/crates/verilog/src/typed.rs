//! The checked design: a typed body for each module and set of parameter values.
//!
//! Names are resolved, generate constructs are unrolled and parameters are constants. Instances with equal parameters
//! share one [`Body`], so a body never knows which instance it is: it reaches whatever lies outside it by a [`Route`].

mod class;
mod coverage;
mod dpi;
mod expr;
mod part;
mod specify;
mod stmt;
mod system;
mod verification;
mod walk;

use std::rc::Rc;

use fud3_sim_ir as ir;
use fud3_sim_link::Lowered;
pub use fud3_sim_verilog_syntax::ast::{
    AssertKind, BinaryOp, CaseKind, Direction, Edge, GateKind, Join, NetKind, ProcessKind as ProcedureKind, Qualifier,
    Strengths, Timescale, UnaryOp,
};
use fud3_source::Span;

pub use self::class::*;
pub use self::coverage::*;
pub use self::dpi::{Export, Import};
pub use self::expr::*;
pub use self::part::Part;
pub use self::specify::*;
pub use self::stmt::*;
pub use self::system::*;
pub use self::verification::*;
pub use self::walk::Node;
pub use crate::types::{ClassType, Enum, Field, InterfaceType, Packed, Range, Record, Referent, Shape, Type};
pub use crate::value::{Logic, Value};

#[derive(Debug, Default)]
pub struct Design {
    pub bodies: Vec<Body>,
    /// The packages and then `$unit`, in the order in which their variables are initialized.
    pub packages: Vec<BodyId>,
    pub tops: Vec<BodyId>,
    pub routes: Vec<Route>,
    pub classes: Vec<Class>,
    /// The virtual interfaces that routes begin at.
    pub selectors: Vec<Expr>,
    /// Whether its events are [handles](Referent::Event).
    pub has_event_handles: bool,
    /// Whether anything may ask an event whether it is `triggered`.
    pub asks_triggered: bool,
}

macro_rules! ids {
    ($($name:ident indexes $owner:ident . $field:ident: $item:ty;)*) => {$(
        #[doc = concat!("An index into [`", stringify!($owner), "::", stringify!($field), "`].")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::ops::Index<$name> for $owner {
            type Output = $item;

            fn index(&self, id: $name) -> &$item {
                &self.$field[id.index()]
            }
        }
    )*};
}

ids! {
    BodyId indexes Design.bodies: Body;
    RouteId indexes Design.routes: Route;
    ClassId indexes Design.classes: Class;
    ScopeId indexes Body.scopes: Scope;
    VariableId indexes Body.variables: Variable;
    SubroutineId indexes Body.subroutines: Subroutine;
    InstanceId indexes Body.instances: Instance;
}

impl ScopeId {
    /// The scope that is the module or the package itself.
    pub const ROOT: Self = Self(0);
}

/// A variable, a subroutine or a scope, as one body sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reference<Id> {
    /// The way to the instance that has it. Without one, that is the instance in which the reference stands.
    pub route: Option<RouteId>,
    pub id: Id,
}

/// The way from an instance to another: a shorter route, and one more step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Route {
    pub from: Option<RouteId>,
    pub step: Step,
    /// The body of the instance at its end.
    pub body: BodyId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// To the only instance of a body: a package, a top, or a module that declares a class.
    Root,
    /// To the instance that one of the design's [selectors](Design::selectors) names. Its body has the signature of
    /// the route's, and may not be that very one.
    Virtual(u32),
    Parent,
    Child(InstanceId),
    /// To what is connected to an interface port. The elements of an array count from the left.
    Interface {
        port: u32,
        element: u32,
    },
}

/// A module, an interface, a program or a package, with one set of parameter values.
#[derive(Debug, Default)]
pub struct Body {
    pub name: String,
    /// That of the name in its definition.
    pub span: Span,
    pub kind: BodyKind,
    pub timescale: Option<Timescale>,
    pub ports: Vec<Port>,
    /// Each comes after its parent.
    pub scopes: Vec<Scope>,
    pub variables: Vec<Variable>,
    pub subroutines: Vec<Rc<Subroutine>>,
    pub exports: Vec<Export>,
    pub instances: Vec<Instance>,
    pub paths: Vec<ModulePath>,
    pub timing_checks: Vec<TimingCheck>,
    /// The names in the text that the parser skipped, which may read them.
    pub skipped: Vec<String>,
    pub coverage: CoveragePlan,
    /// The [signature](InterfaceType::signature) of an interface, if the design has virtual ones.
    pub signature: Option<u32>,
}

#[derive(Debug, Default)]
pub enum BodyKind {
    #[default]
    Module,
    Interface,
    Program,
    /// A package, or `$unit`.
    Package,
    BlackBox(BlackBox),
}

/// A module of another front end. Its body has only its ports, the signals that the sources name, and its instances
/// of modules from elsewhere.
#[derive(Debug)]
pub struct BlackBox {
    pub module: Rc<Lowered>,
    /// The module's own id for each part of the body.
    pub variables: Vec<(VariableId, ir::VarId)>,
    pub scopes: Vec<(ScopeId, ir::ScopeId)>,
    pub instances: Vec<(InstanceId, ir::ScopeId)>,
}

#[derive(Debug)]
pub struct Scope {
    pub name: Option<String>,
    pub kind: ScopeKind,
    pub parent: Option<ScopeId>,
    pub parameters: Vec<Parameter>,
    /// Its nets and variables, as they are written. Those of a block of statements are in its [`Block`].
    pub variables: Vec<VariableId>,
    /// The generate blocks in it.
    pub blocks: Vec<ScopeId>,
    pub instances: Vec<InstanceId>,
    pub processes: Vec<Process>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    Root,
    Generate,
    /// A block of statements.
    Block,
    Subroutine,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: String,
    /// A constant.
    pub value: Expr,
}

#[derive(Debug)]
pub struct Variable {
    pub name: String,
    pub span: Span,
    pub scope: ScopeId,
    pub ty: Type,
    pub kind: VariableKind,
    /// That of a port or of an argument.
    pub direction: Option<Direction>,
    pub is_const: bool,
    /// It, or its element, is declared as `integer`, `int` or their like, which the VPI tells from a vector.
    pub is_integer: bool,
    /// The value in a variable's declaration. That in a net's is a [`Driver`].
    pub initial: Option<Rc<Expr>>,
}

#[derive(Debug)]
pub enum VariableKind {
    Net(Net),
    Static,
    Automatic,
    /// Each object of its class has one.
    Property,
}

#[derive(Debug)]
pub struct Net {
    pub kind: NetKind,
    pub delays: Vec<Expr>,
    /// Nothing declares it.
    pub is_implicit: bool,
    /// The function of its `nettype` that makes one value of all its drivers.
    pub resolver: Option<Reference<SubroutineId>>,
}

#[derive(Clone, Debug)]
pub struct Port {
    pub name: Option<String>,
    pub span: Span,
    pub direction: Direction,
    /// What it is inside the module. An interface port has nothing here, and nor has an empty one.
    pub inside: Option<Expr>,
    /// The value of an input that an instance leaves out.
    pub default: Option<Expr>,
    /// The value of an input that is otherwise open, under `` `unconnected_drive``.
    pub pull: Option<bool>,
}

/// One instance, which may be an element of an array of them.
#[derive(Debug)]
pub struct Instance {
    /// With its indices.
    pub name: String,
    pub span: Span,
    pub scope: ScopeId,
    pub body: BodyId,
    /// One for each port of the body.
    pub connections: Vec<Connection>,
}

#[derive(Debug)]
pub enum Connection {
    /// The instance does not mention the port.
    Absent,
    /// `.port()`.
    Open,
    /// A value of the port's type.
    Input(Expr),
    /// A target, to whose type the port's value is converted.
    Output(Expr),
    /// The net or the variable that an `inout` or a `ref` port is.
    Shared(Expr),
    /// The interfaces from left to right.
    Interfaces(Vec<Option<RouteId>>),
}

#[derive(Debug)]
pub struct Process {
    pub kind: ProcessKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ProcessKind {
    /// `initial`, `final`, or one of the `always` family. An event control at its start is part of the statement.
    Procedure(ProcedureKind, Stmt),
    /// A thread that the language implies, such as one of a clocking block.
    Service(Stmt),
    Driver(Driver),
    Gate(Gate),
    /// Two or more targets of one width, whose bits are the same nets.
    Alias(Vec<Expr>),
}

impl ProcessKind {
    /// What it drives continuously.
    pub fn targets(&self) -> &[Expr] {
        match self {
            Self::Driver(driver) => std::slice::from_ref(&driver.target),
            Self::Gate(Gate { outputs: targets, .. }) | Self::Alias(targets) => targets,
            _ => &[],
        }
    }
}

/// A continuous assignment.
#[derive(Debug)]
pub struct Driver {
    pub target: Expr,
    pub value: Expr,
    /// No delay, one, or those for rising, falling and turning off.
    pub delays: Vec<Expr>,
    pub strengths: Strengths,
}

/// One gate, which may be an element of an array of them.
#[derive(Debug)]
pub struct Gate {
    pub kind: GateKind,
    /// A switch that conducts both ways has both its ends here.
    pub outputs: Vec<Expr>,
    /// One bit each.
    pub inputs: Vec<Expr>,
    pub delays: Vec<Expr>,
    pub strengths: Strengths,
}

/// A function or a task.
#[derive(Debug)]
pub struct Subroutine {
    pub name: String,
    pub span: Span,
    pub scope: ScopeId,
    pub is_task: bool,
    /// It is a method that takes an object, before its formals.
    pub has_this: bool,
    /// Each variable has its direction.
    pub formals: Vec<VariableId>,
    /// The variable that has the name of the function, unless that is `void`.
    pub result: Option<VariableId>,
    pub import: Option<Import>,
    /// A [`Block`] whose scope is that of the subroutine.
    pub body: Stmt,
}

impl Design {
    /// The virtual interface that a route begins at, if it begins at one.
    pub fn selector(&self, route: Option<RouteId>) -> Option<&Expr> {
        let route = self[route?];
        match route.step {
            Step::Virtual(selector) => Some(&self.selectors[selector as usize]),
            _ => self.selector(route.from),
        }
    }

    /// The body that a reference in `from` leads to.
    pub fn reach<'d>(&'d self, from: &'d Body, route: Option<RouteId>) -> &'d Body {
        route.map_or(from, |route| &self[self[route].body])
    }
}

impl Body {
    /// Without a timescale, a body counts in seconds.
    pub fn timescale(&self) -> Timescale {
        self.timescale.unwrap_or(Timescale { unit: 0, precision: 0 })
    }

    pub fn processes(&self) -> impl Iterator<Item = &Process> {
        self.scopes.iter().flat_map(|scope| &scope.processes)
    }
}

impl Variable {
    pub fn net(&self) -> Option<&Net> {
        match &self.kind {
            VariableKind::Net(net) => Some(net),
            _ => None,
        }
    }

    pub fn is_automatic(&self) -> bool {
        matches!(self.kind, VariableKind::Automatic)
    }
}

impl Connection {
    pub fn expr(&self) -> Option<&Expr> {
        match self {
            Self::Input(expr) | Self::Output(expr) | Self::Shared(expr) => Some(expr),
            Self::Absent | Self::Open | Self::Interfaces(_) => None,
        }
    }
}
