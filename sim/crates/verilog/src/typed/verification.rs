//! Concurrent assertions and sampled values.

use fud3_sim_automata as automata;
pub use fud3_sim_verilog_syntax::ast::Directive;
use fud3_source::Span;

use super::{Event, Expr, Node, Stmt, VariableId};

#[derive(Clone, Debug)]
pub struct Concurrent {
    pub directive: Directive,
    /// It is an item, and starts an attempt at each tick. A statement starts one when it is reached.
    pub is_static: bool,
    pub formula: Formula,
    pub disable: Option<Expr>,
    pub pass: Option<Stmt>,
    pub fail: Option<Stmt>,
}

/// A property, with the sequences and properties that it names put in.
#[derive(Clone, Debug)]
pub struct Formula {
    pub logic: automata::Formula,
    /// What the numbers in `logic` stand for. The first is the leading clock.
    pub conditions: Vec<Condition>,
    /// Automatic variables, which belong to no block.
    pub locals: Vec<VariableId>,
    pub span: Span,
}

/// Each but a clock has the number of the clock that it is sampled by.
#[derive(Clone, Debug)]
pub enum Condition {
    Tick(Clocking),
    Test(automata::Condition, Expr),
    /// Whether it has held at any time since the last step.
    Since(automata::Condition, Expr),
    /// The items of a match.
    Items(automata::Condition, Vec<Stmt>),
}

#[derive(Clone, Debug)]
pub enum Clocking {
    Stated(Vec<Event>),
    /// That of the assertion or the `always` around it, or else this default.
    Inferred(Option<Vec<Event>>),
}

/// What the sampled value functions come to (IEEE 1800-2017 16.9.3 and 16.9.4), and the ends of sequences.
#[derive(Clone, Debug)]
pub enum Sampling {
    Sampled(Expr),
    Past {
        value: Expr,
        ticks: u32,
        gate: Option<Expr>,
        clock: Clocking,
    },
    /// The value at the next tick of this, the global clock.
    Future(Expr, Vec<Event>),
    /// A number that changes when the sequence matches.
    EndPoint(Formula),
    Triggered(Formula),
}

impl Concurrent {
    pub(super) fn for_each_child<'t>(&'t self, visit: &mut dyn FnMut(Node<'t>)) {
        self.formula.for_each_child(visit);
        self.disable.iter().map(Node::Expr).for_each(&mut *visit);
        self.pass.iter().chain(&self.fail).map(Node::Stmt).for_each(visit);
    }
}

impl Formula {
    pub fn for_each_child<'t>(&'t self, visit: &mut dyn FnMut(Node<'t>)) {
        for condition in &self.conditions {
            match condition {
                Condition::Tick(clock) => clock.for_each_child(visit),
                Condition::Test(_, test) | Condition::Since(_, test) => visit(Node::Expr(test)),
                Condition::Items(_, items) => items.iter().map(Node::Stmt).for_each(&mut *visit),
            }
        }
    }
}

impl Clocking {
    fn for_each_child<'t>(&'t self, visit: &mut dyn FnMut(Node<'t>)) {
        if let Self::Stated(events) | Self::Inferred(Some(events)) = self {
            events
                .iter()
                .flat_map(|event| [&event.value].into_iter().chain(&event.iff))
                .map(Node::Expr)
                .for_each(visit);
        }
    }
}

impl Sampling {
    pub(super) fn for_each_child<'t>(&'t self, visit: &mut dyn FnMut(Node<'t>)) {
        match self {
            Self::Sampled(value) | Self::Future(value, _) => visit(Node::Expr(value)),
            Self::Past { value, gate, clock, .. } => {
                [value].into_iter().chain(gate).map(Node::Expr).for_each(&mut *visit);
                clock.for_each_child(visit);
            }
            Self::EndPoint(formula) | Self::Triggered(formula) => formula.for_each_child(visit),
        }
    }
}
