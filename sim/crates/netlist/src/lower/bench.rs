//! What is different in a test bench: side exits, and blocking assignments that others see.

use fud3_sim_ir::{Expr, ExprKind, ProcessId, Stmt, VarId};

use super::place::Address;
use super::{CallSite, Context, Driver, EffectSite, FAILED, Lower, Lowering};
use crate::action::Action;
use crate::bench::Part;
use crate::graph::{NodeId, Op, Pending};
use crate::refusal::Refusal;

/// The unrolling of each part stops here.
const MAX_STATEMENTS: u32 = 20_000;
const MAX_NODES: usize = 30_000;
/// Each read of a memory is compared with all the writes before it.
const MAX_PENDING: usize = 256;

/// What a bench does in one time step. It reads variables as [`Op::Net`].
pub(crate) struct LoweredBench {
    /// Its blocking assignments, to words and to memories.
    pub drivers: Vec<Driver>,
    pub stores: Vec<Pending>,
    /// Its non-blocking assignments and its effects.
    pub actions: Vec<Action>,
    /// Whether it reaches something that is for the scheduler. The rest then means nothing.
    pub exits: NodeId,
    pub effects: Vec<EffectSite>,
    pub calls: Vec<CallSite>,
    /// The scratch words for [drawing](super::random) a random number, if it does.
    pub draw: Option<u32>,
    /// The first thing in each process that it cannot do, other than to wait, to fail or to end the run.
    pub refusals: Vec<(ProcessId, Refusal)>,
}

impl Context<'_> {
    pub fn lower_bench(&mut self, parts: &[Part]) -> LoweredBench {
        let mut lowering = Lowering::new(self, ProcessId(0), true);
        for part in parts {
            lowering.process = part.process;
            lowering.statements_left = MAX_STATEMENTS;
            lowering.node_limit = lowering.cx.graph.len() + MAX_NODES;
            lowering.frame = lowering.allocate(part.locals).unwrap_or_default();
            lowering.block(None, &part.body).expect("each statement is compiled or exits");
        }
        let stores = std::mem::take(&mut lowering.stores);
        let refusals = std::mem::take(&mut lowering.refusals);
        let draw = lowering.draw;
        let super::Lowered { drivers, actions, failing, effects, calls, .. } = lowering.finish(Vec::new());
        LoweredBench { drivers, stores, actions, exits: failing, effects, calls, draw, refusals }
    }
}

impl Lowering<'_, '_> {
    /// Undoes what it can of a statement that it cannot compile, and exits there instead.
    pub(super) fn statement_or_exit(&mut self, statement: &Stmt) -> Lower<()> {
        let before = std::mem::take(&mut self.actions);
        let mark = self.cells.mark();
        let frame = self.frame.clone();
        let lengths = [self.blocks.len(), self.turns.len(), self.stores.len(), self.effects.len()];
        let lowered = self.whole_statement(statement);
        let own = std::mem::replace(&mut self.actions, before);
        let Err(refusal) = lowered else {
            self.actions.extend(own);
            return Ok(());
        };
        self.cells.undo(mark);
        self.frame = frame;
        self.blocks.truncate(lengths[0]);
        self.turns.truncate(lengths[1]);
        self.stores.truncate(lengths[2]);
        self.effects.truncate(lengths[3]);
        if !is_rare(statement) && self.refusals.iter().all(|&(process, _)| process != self.process) {
            self.refusals.push((self.process, refusal));
        }
        self.set_flag(FAILED, true)
    }

    pub(super) fn exit_if(&mut self, condition: NodeId) -> Lower<()> {
        let exited = self.exited();
        let exits = self.cx.graph.binary(Op::Or, exited, condition);
        let bit = self.cx.graph.flag(true);
        self.store_cell(FAILED, exits, bit)
    }

    pub(super) fn exited(&self) -> NodeId {
        self.cells.get(FAILED).expect("declared at the start").value
    }

    /// Whether the scheduler must hear at once of a change to a variable.
    pub(super) fn is_heeded(&mut self, var: VarId) -> Lower<NodeId> {
        let vars = self.cx.bench.expect("this is a bench");
        match vars.heeded.get(&var) {
            Some(flag) if !vars.triggers.contains(&var) => self.condition(&flag.to_expr()),
            _ => Ok(self.cx.graph.flag(vars.triggers.contains(&var))),
        }
    }

    /// Before a blocking assignment to word `n` of a piece.
    pub(super) fn exit_if_heard(
        &mut self,
        address: Address,
        stride: u32,
        n: u32,
        value: NodeId,
        bits: NodeId,
    ) -> Lower<()> {
        let Some(var) = address.var else { return Ok(()) };
        let is_heeded = self.is_heeded(var)?;
        if self.cx.graph.possible(is_heeded) == 0 {
            return Ok(());
        }
        let old = self.load_word(address, stride, n, self.cx.graph.width(value), u64::MAX)?;
        let graph = &mut self.cx.graph;
        let old = graph.binary(Op::And, old, bits);
        let changes = graph.differs(old, value);
        let is_heard = graph.binary(Op::And, is_heeded, changes);
        self.exit_if(is_heard)
    }

    /// Whether a bench reads and writes the variable as a memory, whatever the index.
    pub(super) fn is_bench_memory(&self, address: Address) -> bool {
        let (Some(vars), Some(var)) = (self.cx.bench, address.var) else { return false };
        match vars.type_of(var) {
            Some(ty) => ty.width().is_none(),
            None => self.cx.design.vars[var.index()].ty.width().is_none() && !self.cx.combinational[var.index()],
        }
    }

    pub(super) fn store_in_memory(
        &mut self,
        address: Address,
        stride: u32,
        n: u32,
        value: NodeId,
        bits: NodeId,
    ) -> Lower<()> {
        if self.stores.len() == MAX_PENDING {
            return Err(Refusal::Other("assigns many words of arrays at once"));
        }
        let (memory, index) = self.in_memory(address, stride, n);
        let guard = self.is_reached();
        self.stores.push(Pending { guard, memory, index, bits, value });
        Ok(())
    }
}

/// Whether a bench that reaches it is about to end, or was expected to need the scheduler there.
fn is_rare(statement: &Stmt) -> bool {
    match statement {
        Stmt::Eval(Expr { kind: ExprKind::Builtin(call), .. }) => call.callee.is_output(),
        _ => statement.is_timing(),
    }
}
