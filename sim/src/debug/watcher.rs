//! The process that is added to a design to count its cycles and watch conditions.
//!
//! Each list of conditions gives another program. All have the same variables, so a run can switch between them
//! and keep its checkpoints.

use std::sync::Arc;

use fud3_sim_ir::{
    self as ir, BinaryOp, Bits, Builtin, Expr, ExprKind, Logic, Node, NodeMut, Place, Plane, Process, ProcessKind,
    Stmt, Type, UnaryOp, Usage, VarId,
};

use super::{Radix, Term};
use crate::executable::Executable;
use crate::instrument::{add_alarm, add_var, process};
use crate::{Error, Result, stack};

/// How many words of 64 bits can be watched.
const MAX_WORDS: usize = 64;
/// The words in which the watched values are kept from one edge to the next. Four states take two for one.
const SLOTS: usize = 2 * MAX_WORDS;
/// The programs, and their machine code, that are kept for conditions that come back.
const KEPT: usize = 4;

const WORD: Type = Type::Bits(64);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trigger {
    Changes,
    BecomesTrue,
    IsTrue,
}

/// Something to stop for.
#[derive(Clone)]
pub struct Watch {
    pub(super) term: Term,
    /// In two states: the condition, or all the planes of what may change.
    pub(super) value: Expr,
    pub(super) trigger: Trigger,
}

impl Watch {
    pub fn new(term: Term, trigger: Trigger) -> Result<Self> {
        let value = if trigger == Trigger::Changes { term.scalar()?.expr } else { term.condition()? };
        match value.width() as usize {
            0 => Err(Error::new(format!("`{}` is not a vector of bits", term.text()))),
            width if width > 64 * MAX_WORDS => Err(too_wide()),
            _ => Ok(Self { term, value: planes(value), trigger }),
        }
    }

    /// The value of the term, from what was kept of a change.
    pub(super) fn describe(&self, kept: &Bits) -> Result<String> {
        let scalar = self.term.scalar()?;
        let width = scalar.expr.width();
        let known = if scalar.expr.ty.is_logic() { kept.slice(width, width) } else { Bits::ones(width) };
        Ok(scalar.write(&Logic::from_planes(kept.slice(0, width), &known), Radix::Natural))
    }

    pub(super) fn fires(&self, before: &Bits, now: &Bits) -> bool {
        match self.trigger {
            Trigger::Changes => before != now,
            Trigger::BecomesTrue => before.is_zero() && !now.is_zero(),
            Trigger::IsTrue => !now.is_zero(),
        }
    }
}

/// As [`Logic::planes`], with the known plane above the other.
fn planes(vector: Expr) -> Expr {
    if !vector.ty.is_logic() {
        return vector;
    }
    let plane = |plane| vector.clone().plane(plane);
    let known = Expr::unary(UnaryOp::Not, plane(Plane::Unknown));
    Expr::concat(vec![known, Expr::binary(BinaryOp::Or, plane(Plane::Ones), plane(Plane::Floating))])
}

fn too_wide() -> Error {
    Error::new(format!("the breakpoints can watch {MAX_WORDS} words of 64 bits in all"))
}

pub(super) struct Watcher {
    pub edges: VarId,
    /// The alarm goes off at the edge that comes after this many.
    pub target: VarId,
    /// Whether the conditions set it off too.
    pub is_armed: VarId,
    pub alarm: VarId,
    /// The count of edges just after the last at which a condition fired, or 0.
    pub last_fired: VarId,
    pub slots: Vec<VarId>,
    pub watches: Vec<Watch>,
    pub has_run_compiled: bool,
    clock: ir::Trigger,
    design: ir::Design,
    /// The most recently used is last.
    programs: Vec<(Process, Arc<Executable>)>,
}

impl Watcher {
    pub fn new(mut design: ir::Design, clock: ir::Trigger) -> Self {
        drop_dumps(&mut design);
        let alarm = add_alarm(&mut design);
        let [edges, target, is_armed, last_fired] =
            ["edges", "target", "is_armed", "last_fired"].map(|name| add_var(&mut design, name, WORD));
        // An edge at time 0 comes before anyone can set a target.
        design.vars[target.index()].initial = Some(Expr::number(64, u64::MAX));
        let slots = (0..SLOTS).map(|_| add_var(&mut design, "slot", WORD)).collect();
        let watches = Default::default();
        let programs = Default::default();
        Self {
            edges,
            target,
            is_armed,
            alarm,
            last_fired,
            slots,
            watches,
            has_run_compiled: false,
            clock,
            design,
            programs,
        }
    }

    pub fn cycle(&self, first_edge: u64) -> Expr {
        Expr::binary(BinaryOp::Sub, word(self.edges), Expr::number(64, first_edge))
    }

    /// Whether a condition names the present cycle.
    pub fn watches_cycle(&self) -> bool {
        let reads = |watch: &Watch| Usage::of(&self.design, [Node::Expr(&watch.value)]).reads.contains(&self.edges);
        self.watches.iter().any(reads)
    }

    /// The program that watches these.
    pub fn select(&mut self, watches: &[Watch]) -> Result<Arc<Executable>> {
        let process = self.process(watches)?;
        let program = match self.programs.iter().position(|(known, _)| *known == process) {
            Some(at) => self.programs.remove(at).1,
            None => stack::large(|| {
                let mut design = self.design.clone();
                // Being first, it sees nothing of what the edge does.
                design.processes.insert(0, process.clone());
                Executable::new(design, None)
            })?,
        };
        self.programs.drain(..self.programs.len().saturating_sub(KEPT - 1));
        self.programs.push((process, program.clone()));
        self.watches = watches.to_vec();
        Ok(program)
    }

    fn process(&self, watches: &[Watch]) -> Result<Process> {
        let set = |var, value| Stmt::non_blocking(Place::var(var, WORD), value);
        let not = |it| Expr::unary(UnaryOp::Not, it);
        let any = |it| Expr::unary(UnaryOp::Any, it);
        let next = Expr::binary(BinaryOp::Add, word(self.edges), Expr::number(64, 1));
        let mut body = vec![set(self.edges, next.clone())];
        let mut slots = self.slots.iter();
        let mut fired = Expr::number(1, 0);
        for watch in watches {
            for now in words(&watch.value) {
                let slot = *slots.next().ok_or_else(too_wide)?;
                let fires = match watch.trigger {
                    Trigger::Changes => not(Expr::binary(BinaryOp::Equal, word(slot), now.clone())),
                    Trigger::BecomesTrue => Expr::binary(BinaryOp::Less, word(slot), now.clone()),
                    Trigger::IsTrue => any(now.clone()),
                };
                fired = Expr::binary(BinaryOp::Or, fired, fires);
                body.push(set(slot, now));
            }
        }
        let raise = || vec![Stmt::non_blocking(Place::var(self.alarm, Type::Bits(1)), Expr::number(1, 1))];
        let when = |condition, then| Stmt::if_else(condition, then, Vec::new());
        body.extend([
            when(fired, vec![set(self.last_fired, next), when(any(word(self.is_armed)), raise())]),
            when(not(Expr::binary(BinaryOp::Less, word(self.edges), word(self.target))), raise()),
            // The state is laid out by what clocked processes write.
            when(Expr::number(1, 0), slots.map(|&slot| set(slot, Expr::number(64, 0))).collect()),
        ]);
        Ok(process(ProcessKind::Clocked(vec![self.clock.clone()]), body))
    }
}

/// A vector in words of 64 bits, least significant first.
pub(super) fn words(value: &Expr) -> impl Iterator<Item = Expr> {
    let width = value.width();
    (0..width).step_by(64).map(move |at| value.clone().slice(at, (width - at).min(64)).resize(64, false))
}

fn word(var: VarId) -> Expr {
    Expr::var(var, WORD)
}

/// The bench's own waveform could not follow a run that goes back, and would slow it.
fn drop_dumps(design: &mut ir::Design) {
    use Builtin::*;
    let processes = design.processes.iter_mut().map(|process| &mut process.body);
    for stmt in processes.chain(design.routines.iter_mut().map(|routine| &mut routine.body)).flatten() {
        NodeMut::Stmt(stmt).rewrite(&mut |node| {
            if let NodeMut::Stmt(stmt) = node
                && let Stmt::Eval(Expr { kind: ExprKind::Builtin(call), .. }) = stmt
                && matches!(call.callee, DumpFile | DumpVars { .. } | SetDump(_) | DumpAll | DumpFlush | DumpLimit)
            {
                *stmt = Stmt::if_else(Expr::number(1, 0), Vec::new(), Vec::new());
            }
        });
    }
}
