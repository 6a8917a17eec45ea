//! What is known of the process, routine or constant that is being lowered.

use fud3_sim_ir::{self as ir, Label, LocalId};
use fud3_sim_verilog_syntax::Symbol;
use fud3_source::Span;
use rustc_hash::FxHashMap;

use crate::elaborator::Elaborator;
use crate::error::{Result, error};
use crate::expr::Operand;
use crate::scope::ScopeId;
use crate::types::Type;

#[derive(Default)]
pub(crate) struct Frame {
    pub mode: Mode,
    pub locals: Vec<ir::Type>,
    /// The local that stands for each procedural variable that this frame declares.
    pub bound: FxHashMap<u32, LocalId>,
    pub behaviour: Behaviour,
    /// Counts the calls and assignments inside expressions, to tell whether an operand has any.
    pub side_effects: u32,
    /// Set while lowering what the scheduler reads or writes later, by itself. No local will do there.
    pub watched: bool,
    /// Why this code may not wait, if it may not: "a function", for one.
    pub timeless: Option<&'static str>,
    /// It is an `initial` or a `final` block.
    pub runs_once: bool,
    pub jumps: Jumps,
    /// The first local that belongs to one round of the innermost loop.
    pub round_start: Option<usize>,
    /// What `$` stands for.
    pub last_index: Option<ir::Expr>,
    /// The variables of the `with` clauses around the current expression.
    pub iterators: Vec<WithItem>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Mode {
    /// The code runs now, during elaboration.
    #[default]
    Constant,
    /// The code runs in the simulation.
    Run,
    /// The code never runs, as in `$bits(x)`.
    TypeOnly,
}

/// What a body does, itself or through its calls, besides plain assignment.
#[derive(Clone, Copy, Default)]
pub(crate) struct Behaviour {
    /// It waits or forks.
    pub suspends: bool,
    /// It does something that shows how often it runs, such as printing.
    pub effects: bool,
}

/// Where `break`, `continue`, `return` and `disable` can go. A fork starts afresh.
#[derive(Default)]
pub(crate) struct Jumps {
    pub loops: Vec<Loop>,
    pub blocks: Vec<ScopeId>,
    pub routine: Option<Returns>,
}

/// The labels are made when something jumps to them.
#[derive(Default)]
pub(crate) struct Loop {
    pub exit: Option<Label>,
    pub next: Option<Label>,
}

pub(crate) struct Returns {
    pub label: Option<Label>,
    pub result: Option<(LocalId, Type)>,
}

pub(crate) struct WithItem {
    pub name: Symbol,
    pub item: Operand,
    pub index: Operand,
}

impl Behaviour {
    pub fn include(&mut self, other: Self) {
        self.suspends |= other.suspends;
        self.effects |= other.effects;
    }
}

impl Frame {
    pub fn new(mode: Mode) -> Self {
        Self { mode, ..Self::default() }
    }

    pub fn add_local(&mut self, ty: ir::Type) -> LocalId {
        self.locals.push(ty);
        LocalId(self.locals.len() as u32 - 1)
    }

    /// A new local that starts with this value.
    pub fn temporary(&mut self, value: ir::Expr, out: &mut Vec<ir::Stmt>) -> ir::Place {
        let place = ir::Place::local(self.add_local(value.ty.clone()), value.ty.clone());
        out.push(ir::Stmt::Assign(place.clone(), value));
        place
    }

    /// The value in a form that is cheap and harmless to repeat, so long as nothing is assigned meanwhile.
    pub fn shared(&mut self, value: ir::Expr, out: &mut Vec<ir::Stmt>) -> ir::Expr {
        if crate::build::is_simple(&value) { value } else { self.temporary(value, out).to_expr() }
    }

    pub fn suspend(&mut self, span: Span) -> Result<()> {
        self.behaviour.suspends = true;
        match self.timeless {
            Some(place) => error(span, format!("{place} cannot wait")),
            None => Ok(()),
        }
    }
}

impl Elaborator<'_> {
    /// Does some work in a frame of its own, and gives that back.
    pub fn framed<T>(&mut self, mode: Mode, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Frame)> {
        let outer = std::mem::replace(&mut self.frame, Frame::new(mode));
        let result = work(self);
        let frame = std::mem::replace(&mut self.frame, outer);
        Ok((result?, frame))
    }

    /// Does some work in a scope, apart from whatever is being lowered.
    pub fn apart<T>(&mut self, scope: ScopeId, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        Ok(self.within(scope, |this| this.framed(Mode::Constant, work))?.0)
    }

    /// Lowers what the scheduler reads or writes later, by itself.
    pub fn watching<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.frame.watched, true);
        let result = work(self);
        self.frame.watched = outer;
        result
    }
}
