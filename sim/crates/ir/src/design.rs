//! Variables, the processes that drive them, and the names that people know them by.

use serde::{Deserialize, Serialize};

use crate::{Class, Expr, Instance, Module, Stmt, Trigger, Type, Value};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Design {
    pub vars: Vec<Var>,
    /// Where several are ready at once, they run in this order.
    pub processes: Vec<Process>,
    pub routines: Vec<Routine>,
    #[serde(default)]
    pub classes: Vec<Class>,
    pub scopes: Vec<Scope>,
    /// What the instances are of. A flat design has neither.
    pub modules: Vec<Module>,
    pub instances: Vec<Instance>,
    /// The functions that cross between the design and C, one for each name.
    pub prototypes: Vec<crate::foreign::Prototype>,
    /// The source files that each [`Location`] refers to.
    pub files: Vec<String>,
    /// One tick of time is 10 to this power, in seconds.
    pub precision: i8,
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    VarId,
    ProcessId,
    RoutineId,
    ScopeId,
    ModuleId, ClassId,
    /// A variable in the frame of the running process or routine.
    LocalId,
    /// Names a [`Stmt::Block`]. Unique in the design.
    Label,
}

/// A net, a register, a memory or any other static variable. A port and what it connects to may be one `Var`.
///
/// A named event is a counter that is incremented to trigger it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Var {
    pub name: String,
    pub scope: ScopeId,
    pub ty: Type,
    /// Evaluated in the order of the variables, before any process starts and without causing an event.
    pub initial: Option<Expr>,
    pub location: Location,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Process {
    pub kind: ProcessKind,
    pub style: Style,
    pub locals: Vec<Type>,
    pub body: Vec<Stmt>,
    pub scope: ScopeId,
    pub location: Location,
}

impl Process {
    pub fn new(kind: ProcessKind, locals: Vec<Type>, body: Vec<Stmt>, scope: ScopeId, location: Location) -> Self {
        Self { kind, style: Style::default(), locals, body, scope, location }
    }
}

/// How logic was written, which decides whether it runs while nothing that it reads has changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Style {
    /// It runs at the start, and when a force on its output is released.
    #[default]
    Continuous,
    /// It runs at the start, as `always_comb` does.
    Procedural,
    /// It waits first, as `always @*` does. So it runs at the start only if something that it reads is other than X.
    Waiting,
}

/// Only a thread may suspend. The other kinds can be scheduled statically, so front ends prefer them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ProcessKind {
    /// Combinational logic or a latch. Runs at the start, and whenever something that it reads changes. It has
    /// no non-blocking assignment. A failure that it reports counts only if it still holds when the time step
    /// ends, so a glitch fails no check.
    Comb,
    /// A level-sensitive block that never waits inside, as its source has it. No engine runs one: a pass first works
    /// out which of the other kinds it is.
    Always(Sensitivity),
    /// As `Comb`, but it runs again only when a bit that its list reads changes, and it may have non-blocking
    /// assignments.
    Level(Vec<Trigger>),
    /// Runs whenever one of its triggers fires.
    Clocked(Vec<Trigger>),
    /// Starts at time 0 and runs once.
    Thread,
    /// Runs when a time step has ended. An engine may leave out a step in which nothing that it reads has changed.
    /// If it makes a non-blocking assignment, the step goes on until all that follows from that is done.
    Postponed,
    /// Runs when the simulation has ended.
    Final,
}

/// What wakes a [`ProcessKind::Always`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Sensitivity {
    /// `always_comb`: the start, and a change of anything that it or its functions read.
    Inferred,
    /// `always @*`: a change of anything that it reads itself.
    Implicit,
    /// `always @(a or b)`. Each trigger is a change, with no guard.
    List(Vec<Trigger>),
}

impl ProcessKind {
    /// Whether the scheduler runs it while logic settles.
    pub fn is_logic(&self) -> bool {
        matches!(self, Self::Comb | Self::Level(_))
    }

    /// Its sensitivity list, if it states one.
    pub fn triggers(&self) -> &[Trigger] {
        match self {
            Self::Always(Sensitivity::List(list)) | Self::Level(list) | Self::Clocked(list) => list,
            _ => &[],
        }
    }

    pub fn triggers_mut(&mut self) -> &mut [Trigger] {
        match self {
            Self::Always(Sensitivity::List(list)) | Self::Level(list) | Self::Clocked(list) => list,
            _ => &mut [],
        }
    }
}

/// A function or a task. Each call has a frame of its own, whose first locals are the arguments.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Routine {
    pub name: String,
    pub locals: Vec<Type>,
    /// The local that holds a function's result.
    pub result: Option<LocalId>,
    /// Makes it virtual: where the first argument is an object of one of these classes, the routine beside the class
    /// runs in this one's place. In the order of the classes.
    #[serde(default)]
    pub overrides: Vec<(ClassId, RoutineId)>,
    pub body: Vec<Stmt>,
    pub location: Location,
}

/// A level of the hierarchy. It gives names for waveforms, messages and debugging, and has no behaviour.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    pub name: String,
    pub parent: Option<ScopeId>,
    pub kind: ScopeKind,
    pub signals: Vec<Signal>,
    pub parameters: Vec<Parameter>,
    /// Each with the full name of the interface that is connected to it. The text of a design leaves them out.
    pub interface_ports: Vec<(String, String)>,
    /// The text of a design leaves it out.
    pub origin: ScopeOrigin,
}

/// What the VPI tells of a scope besides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ScopeOrigin {
    /// Its unit and precision, as powers of ten of a second.
    pub timescale: Option<(i8, i8)>,
    /// It is a block of statements or a task, and so not a generate block or a function.
    pub is_procedural: bool,
}

impl Scope {
    pub fn new(name: impl Into<String>, parent: Option<ScopeId>, kind: ScopeKind) -> Self {
        Self {
            name: name.into(),
            parent,
            kind,
            signals: Vec::new(),
            parameters: Vec::new(),
            interface_ports: Vec::new(),
            origin: ScopeOrigin::default(),
        }
    }
}

/// A named constant. The code that uses it has its value already.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub value: Value,
    pub signed: bool,
    /// It is a vector that was written as a string. The text of a design leaves this out.
    pub is_text: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ScopeKind {
    /// An instance of the named module or interface.
    Instance(String),
    Package,
    Block,
    Routine,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signal {
    pub name: String,
    pub var: VarId,
    pub kind: SignalKind,
    /// It is a net that is a port both ways. The text of a design leaves this out.
    pub is_inout: bool,
    pub signed: bool,
    /// The declared left and right bounds of a vector.
    pub range: Option<(i32, i32)>,
    /// The declared index of element 0, for each dimension of an array.
    pub first_indices: Vec<i32>,
    /// That of each of its vectors, unless they are plain. The text of a design leaves it out.
    pub form: Option<std::sync::Arc<crate::Form>>,
    /// What the fields above do not say of its type. The text leaves it out too.
    pub declared: Option<std::sync::Arc<crate::Declared>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SignalKind {
    Input,
    Output,
    Net,
    Variable,
    Event,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Location {
    /// An index into [`Design::files`].
    pub file: u32,
    pub line: u32,
    /// In bytes, from 1. It is 0 where the source does not tell.
    pub column: u32,
}

impl Design {
    /// The first root scope that is an instance.
    pub fn top(&self) -> Option<ScopeId> {
        let is_top = |scope: &Scope| scope.parent.is_none() && matches!(scope.kind, ScopeKind::Instance(_));
        self.scopes.iter().position(is_top).map(|index| ScopeId(index as u32))
    }

    /// The statements of every process, and then of every routine.
    pub fn bodies(&self) -> impl Iterator<Item = &Vec<Stmt>> {
        self.processes.iter().map(|process| &process.body).chain(self.routines.iter().map(|routine| &routine.body))
    }

    /// The hierarchical name of a scope.
    pub fn scope_path(&self, scope: ScopeId) -> String {
        let ancestors =
            std::iter::successors(self.scopes.get(scope.index()), |scope| self.scopes.get(scope.parent?.index()));
        let mut names: Vec<&str> = ancestors.take(self.scopes.len()).map(|scope| scope.name.as_str()).collect();
        names.reverse();
        names.join(".")
    }

    /// The hierarchical name of a variable.
    pub fn var_path(&self, var: VarId) -> String {
        let var = &self.vars[var.index()];
        match self.scope_path(var.scope) {
            scope if scope.is_empty() => var.name.clone(),
            scope => format!("{scope}.{}", var.name),
        }
    }

    /// As `file:line`.
    pub fn describe(&self, location: Location) -> String {
        format!("{}:{}", self.files.get(location.file as usize).map_or("<design>", String::as_str), location.line)
    }
}
