//! The process, routine or first value that is being lowered: its locals, and where its jumps can go.

use fud3_sim_ir::{self as ir, Argument, Builtin, Label, LocalId, Place, Stmt};
use fud3_source::Span;
use rustc_hash::FxHashMap;

use super::instances::At;
use super::types::stored;
use super::{Lowering, build};
use crate::typed::{Body, ScopeId, VariableId};

pub(super) struct Frame<'f, 'd> {
    pub lw: &'f mut Lowering<'d>,
    /// The innermost scope around the current statement.
    pub at: At,
    pub locals: Vec<ir::Type>,
    /// The local for each variable that it declares. A static one gets a variable of the design only once something
    /// could tell the difference, and then `statics` puts that in the local's place.
    pub bound: FxHashMap<VariableId, LocalId>,
    /// The automatic variables that live in objects, and no longer in their locals.
    pub boxed: FxHashMap<VariableId, ir::Expr>,
    pub behaviour: Behaviour,
    /// Set while lowering what the scheduler reads or writes later, by itself. No local will do there.
    pub is_watched: bool,
    /// Set while lowering what is assigned to, which must stay a place.
    pub is_target: bool,
    /// It is a task, or a process that is a thread if it needs to be.
    pub may_wait: bool,
    pub jumps: Jumps,
    /// The first local that belongs to one round of the innermost loop.
    pub round_start: Option<usize>,
    /// The target of the assignment whose value is being lowered.
    pub current: Option<ir::Expr>,
    /// The object of a method.
    pub this: Option<ir::Expr>,
    /// It is a function or a task.
    pub is_routine: bool,
    /// Set while lowering what is evaluated from the start of the run, before any handle can have been assigned. A
    /// property reads as zero through a null handle then.
    pub is_lenient: bool,
    pub sampling: super::sampled::Context,
    pub runs: super::deferred::Runs,
}

/// What a body does, itself or through its calls, besides plain assignment.
#[derive(Clone, Copy, Default)]
pub(super) struct Behaviour {
    /// It waits or forks.
    pub suspends: bool,
    /// It does something that shows how often it runs, such as printing.
    pub effects: bool,
}

/// Where `break`, `continue`, `return` and `disable` can go. A fork starts afresh.
#[derive(Default)]
pub(super) struct Jumps {
    pub loops: Vec<LoopLabels>,
    pub blocks: Vec<ScopeId>,
    pub exit: Option<Label>,
    pub result: Option<Place>,
}

/// The labels are made when something jumps to them.
#[derive(Default)]
pub(super) struct LoopLabels {
    pub exit: Option<Label>,
    pub next: Option<Label>,
}

impl<'f, 'd> Frame<'f, 'd> {
    pub fn new(lw: &'f mut Lowering<'d>, at: At) -> Self {
        Self {
            lw,
            at,
            locals: Vec::new(),
            bound: FxHashMap::default(),
            boxed: FxHashMap::default(),
            behaviour: Behaviour::default(),
            is_watched: false,
            is_target: false,
            may_wait: false,
            jumps: Jumps::default(),
            round_start: None,
            current: None,
            this: None,
            is_routine: false,
            is_lenient: false,
            sampling: Default::default(),
            runs: Default::default(),
        }
    }

    pub fn body(&self) -> &'d Body {
        self.lw.instances[self.at.instance].body
    }

    pub fn path(&mut self) -> String {
        self.lw.path(self.at)
    }

    /// The ticks in 10 to the power `exponent` seconds.
    pub fn ticks_in(&self, exponent: i8) -> u64 {
        10u64.pow((exponent - self.lw.design.precision).max(0) as u32)
    }

    pub fn add_local(&mut self, ty: ir::Type) -> Place {
        self.locals.push(ty.clone());
        Place::local(LocalId(self.locals.len() as u32 - 1), ty)
    }

    /// A variable of the design that no signal shows.
    pub fn add_var(&mut self, name: &str, initial: ir::Expr, span: Span) -> Place {
        let ty = initial.ty.clone();
        let scope = self.lw.level(self.at);
        let initial = Some(initial).filter(|initial| !build::is_zero(initial));
        let var = ir::Var { name: name.to_owned(), scope, ty: ty.clone(), initial, location: self.lw.location(span) };
        Place::var(self.lw.storage.add(&mut self.lw.design, var), ty)
    }

    /// Makes a local for a variable.
    pub fn bind(&mut self, variable: VariableId) -> Place {
        self.bound.insert(variable, LocalId(self.locals.len() as u32));
        self.add_local(stored(&self.body()[variable].ty))
    }

    /// The locals that stand for static variables.
    pub fn statics(&self) -> Vec<(VariableId, LocalId)> {
        let bound = self.bound.iter().map(|(&variable, &local)| (variable, local));
        let mut statics: Vec<_> = bound.filter(|&(variable, _)| !self.body()[variable].is_automatic()).collect();
        statics.sort_unstable();
        statics
    }

    /// A new local that starts with this value.
    pub fn temporary(&mut self, value: ir::Expr, out: &mut Vec<Stmt>) -> Place {
        let place = self.add_local(value.ty.clone());
        out.push(Stmt::Assign(place.clone(), value));
        place
    }

    /// The value in a form that is cheap and harmless to repeat, so long as nothing is assigned meanwhile.
    pub fn shared(&mut self, value: ir::Expr, out: &mut Vec<Stmt>) -> ir::Expr {
        if build::is_simple(&value) { value } else { self.temporary(value, out).to_expr() }
    }

    /// Notes that it waits or forks here. The checker has refused all but what a function may leave running.
    pub fn suspend(&mut self, span: Span) {
        self.behaviour.suspends = true;
        if !self.may_wait {
            self.lw.refuse(span, "starting a thread in a function");
        }
    }

    /// Lowers what the scheduler reads or writes later, by itself.
    pub fn watching<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_watched, true);
        let lowered = lower(self);
        self.is_watched = outer;
        lowered
    }

    /// A call of a builtin with values for all its arguments, folded if they are constant.
    pub fn builtin(
        &self,
        ty: ir::Type,
        callee: Builtin,
        arguments: impl IntoIterator<Item = ir::Expr>,
        span: Span,
    ) -> ir::Expr {
        let arguments: Vec<_> = arguments.into_iter().collect();
        if arguments.iter().all(build::is_constant) && !arguments.is_empty() {
            let values = arguments.iter().filter_map(|argument| match &argument.kind {
                ir::ExprKind::Const(value) => Some(value.clone()),
                _ => None,
            });
            if let Some(value) = callee.apply(&values.collect::<Vec<_>>(), &ty) {
                return build::constant(ty, value);
            }
        }
        ir::Expr::builtin(ty, callee, arguments, self.lw.location(span)).with_own_states()
    }

    pub fn length(&self, list: ir::Expr, span: Span) -> ir::Expr {
        self.builtin(ir::Type::INT, Builtin::Length, [list], span)
    }

    /// A call of a builtin that changes its first argument.
    pub fn changing(
        &self,
        ty: ir::Type,
        callee: Builtin,
        place: Place,
        rest: impl IntoIterator<Item = ir::Expr>,
        span: Span,
    ) -> ir::Expr {
        let arguments = std::iter::once(Argument::Ref(place)).chain(rest.into_iter().map(Argument::In)).collect();
        ir::Expr::new(
            ty,
            ir::ExprKind::Builtin(Box::new(ir::Call { callee, arguments, location: self.lw.location(span) })),
        )
    }

    pub fn push_back(&self, list: &Place, item: ir::Expr, span: Span) -> Stmt {
        Stmt::Eval(self.changing(ir::Type::unit(), Builtin::Push(ir::End::Back), list.clone(), [item], span))
    }

    pub fn while_loop(&self, condition: ir::Expr, body: Vec<Stmt>, span: Span) -> Stmt {
        Stmt::While { condition, body, location: self.lw.location(span) }
    }
}
