//! For front ends whose sources are structural: nets with one driver each, registers and instances.
//!
//! [`Wiring`] puts those into a [`Design`] in the shapes that engines compile best.

pub mod gates;
mod hierarchy;
pub mod json;
mod order;

pub use hierarchy::{Outline, check_hierarchy};
pub use order::Order;

use fud3_source::{Sources, Span};

use fud3_sim_ir::{
    Design, Edge, Expr, ExprKind, Location, Place, PlaceKind, Process, ProcessKind, Scope, ScopeId, ScopeKind, Signal,
    SignalKind, Stmt, Trigger, Type, Var, VarId,
};

/// The 64-bit words of one memory: 4 GiB.
pub const MAX_MEMORY_WORDS: u64 = 1 << 29;

/// Registers of one clock share a process, up to a size that is quick to compile.
const SHARED_STATEMENTS: usize = 256;

/// A design that is being put together from one file.
pub struct Wiring<'a> {
    pub design: Design,
    /// Where variables and processes are added.
    pub scope: ScopeId,
    pub location: Location,
    sources: &'a Sources,
    /// The process that took the last update.
    updating: Option<usize>,
}

/// A variable and its type.
#[derive(Clone, Debug)]
pub struct Net {
    pub var: VarId,
    pub ty: Type,
}

impl Net {
    pub fn read(&self) -> Expr {
        Expr::var(self.var, self.ty.clone())
    }

    pub fn place(&self) -> Place {
        Place::var(self.var, self.ty.clone())
    }

    /// Its entry in a scope, as an unsigned vector or an array from 0.
    pub fn signal(&self, name: impl Into<String>, kind: SignalKind) -> Signal {
        let width = self.ty.element().unwrap_or(&self.ty).width().unwrap_or(1);
        let range = (width > 1).then_some((width as i32 - 1, 0));
        let first_indices = self.ty.element().map(|_| 0).into_iter().collect();
        Signal {
            name: name.into(),
            var: self.var,
            kind,
            signed: false,
            range,
            first_indices,
            form: None,
            declared: None,
            is_inout: false,
        }
    }
}

impl<'a> Wiring<'a> {
    /// Starts with the scope of the module `top`, which is defined at `span`.
    pub fn new(top: &str, span: Span, sources: &'a Sources) -> Self {
        let design = Design { files: vec![sources.files[span.file as usize].name.clone()], ..Design::default() };
        let mut wiring = Self { design, scope: ScopeId(0), location: Location::default(), sources, updating: None };
        wiring.add_scope(None, top, ScopeKind::Instance(top.into()));
        wiring.at(span);
        wiring
    }

    /// Says which source text what follows stems from.
    pub fn at(&mut self, span: Span) {
        self.location = Location { file: 0, ..crate::locate(self.sources, span) };
    }

    pub fn add_scope(&mut self, parent: Option<ScopeId>, name: &str, kind: ScopeKind) -> ScopeId {
        self.design.scopes.push(Scope::new(name, parent, kind));
        ScopeId(self.design.scopes.len() as u32 - 1)
    }

    pub fn add_net(&mut self, name: &str, ty: Type) -> Net {
        let scope = self.scope;
        let location = self.location;
        self.design.vars.push(Var { name: name.into(), scope, ty: ty.clone(), initial: None, location });
        Net { var: VarId(self.design.vars.len() as u32 - 1), ty }
    }

    pub fn initialize(&mut self, net: &Net, value: Expr) {
        self.design.vars[net.var.index()].initial = Some(value);
    }

    pub fn show(&mut self, scope: ScopeId, signal: Signal) {
        self.design.scopes[scope.index()].signals.push(signal);
    }

    pub fn add_process(&mut self, kind: ProcessKind, body: Vec<Stmt>) {
        if !body.is_empty() {
            let scope = self.scope;
            let location = self.location;
            self.design.processes.push(Process::new(kind, Vec::new(), body, scope, location));
        }
    }

    pub fn assign(&mut self, net: &Net, value: Expr) {
        self.add_process(ProcessKind::Comb, vec![Stmt::Assign(net.place(), value)]);
    }

    /// An expression for the same value that is cheap to repeat.
    pub fn share(&mut self, value: Expr) -> Expr {
        match &value.kind {
            ExprKind::Var(_) | ExprKind::Const(_) => value,
            ExprKind::Slice(whole, _) if matches!(whole.kind, ExprKind::Var(_)) => value,
            _ => {
                let net = self.add_net("(expression)", value.ty.clone());
                self.assign(&net, value);
                net.read()
            }
        }
    }

    /// Runs non-blocking assignments at these edges, after those that were added before.
    pub fn on_edges(&mut self, triggers: Vec<Trigger>, body: Vec<Stmt>) {
        let kind = ProcessKind::Clocked(triggers);
        match self.updating.map(|at| &mut self.design.processes[at]) {
            Some(last) if last.scope == self.scope && last.kind == kind && last.body.len() < SHARED_STATEMENTS => {
                last.body.extend(body)
            }
            _ if body.is_empty() => {}
            _ => {
                self.updating = Some(self.design.processes.len());
                self.add_process(kind, body);
            }
        }
    }
}

/// The edge at which one bit comes to be at `level`.
pub fn edge(value: Expr, level: bool) -> Trigger {
    Trigger { edge: if level { Edge::Rise } else { Edge::Fall }, value, guard: None }
}

/// Runs the first arm whose condition holds. Constant conditions are decided now.
pub fn branch(arms: impl IntoIterator<Item = (Expr, Vec<Stmt>)>, mut otherwise: Vec<Stmt>) -> Vec<Stmt> {
    let mut open = Vec::new();
    for (condition, body) in arms {
        match condition.as_bits() {
            None => open.push((condition, body)),
            Some(never) if never.is_zero() => {}
            Some(_) => {
                otherwise = body;
                break;
            }
        }
    }
    if open.is_empty() { otherwise } else { vec![Stmt::If { arms: open, otherwise }] }
}

pub fn when(condition: Expr, body: Vec<Stmt>) -> Vec<Stmt> {
    branch([(condition, body)], Vec::new())
}

/// Gives a register its next value. Where that is its present one, nothing is written.
pub fn update(register: &Place, next: Expr) -> Vec<Stmt> {
    match next.kind {
        _ if is_register(register, &next) => Vec::new(),
        ExprKind::Choose(arms, otherwise) if may_hold(register, &next) => {
            let arms = arms.into_iter().map(|(condition, value)| (condition, update(register, value)));
            branch(arms, update(register, *otherwise))
        }
        _ => vec![Stmt::non_blocking(register.clone(), next)],
    }
}

fn is_register(register: &Place, value: &Expr) -> bool {
    matches!((&register.kind, &value.kind), (PlaceKind::Var(written), ExprKind::Var(read)) if written == read)
}

fn may_hold(register: &Place, next: &Expr) -> bool {
    match &next.kind {
        ExprKind::Choose(arms, otherwise) => {
            may_hold(register, otherwise) || arms.iter().any(|(_, value)| may_hold(register, value))
        }
        _ => is_register(register, next),
    }
}
