//! `always` blocks that simulate otherwise than the hardware that they seem to describe.

use fud3_sim_verilog::typed::{
    Body, Event, Node, Part, ProcedureKind, ProcessKind, Stmt, StmtKind, SubroutineId, Timing, Type, VariableId,
};
use fud3_sim_verilog_syntax::Lint;
use fud3_source::{Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bit_set::BitSet;
use crate::flow::{Flow, Flows};
use crate::usage::Uses;
use crate::walk;

/// The hardware that a procedure describes.
#[derive(Clone, Copy)]
enum Kind<'t> {
    /// With its sensitivity list, if that is written out.
    Combinational(Option<&'t [Event]>),
    Latch,
    Clocked,
}

struct Block<'t> {
    kind: Kind<'t>,
    stmt: &'t Stmt,
    /// Its keyword.
    span: Span,
    flow: Flow,
}

struct Checker<'t> {
    body: &'t Body,
    /// The variables whose values are read after the run of the block that assigned them.
    lasting: FxHashSet<VariableId>,
    found: &'t mut Vec<Diagnostic>,
}

pub(crate) fn check(body: &Body, uses: &[Uses], found: &mut Vec<Diagnostic>) {
    let mut flows = Flows::new(body);
    let observed = (0..).map(VariableId).zip(uses).filter(|(_, uses)| uses.is_observed);
    let mut lasting: FxHashSet<_> = observed.map(|(id, _)| id).collect();
    for id in 0..body.subroutines.len() as u32 {
        lasting.extend(flows.of_subroutine(SubroutineId(id)).inputs.keys());
    }
    let mut blocks = Vec::new();
    for process in body.processes() {
        let ProcessKind::Procedure(keyword, stmt) = &process.kind else { continue };
        let flow = flows.of(stmt);
        lasting.extend(flow.inputs.keys());
        if let Some(kind) = classify(*keyword, stmt) {
            blocks.push(Block { kind, stmt, span: process.span, flow });
        }
    }

    let mut checker = Checker { body, lasting, found };
    for block in &blocks {
        checker.assignments(block);
        if let Kind::Combinational(list) = block.kind {
            checker.latches(block);
            list.into_iter().for_each(|list| checker.sensitivity(block, list));
        }
    }
    checker.drivers(&blocks);
}

/// `None` for the code of a test bench: what waits in its midst, or for a named event.
fn classify(keyword: ProcedureKind, stmt: &Stmt) -> Option<Kind<'_>> {
    let (timing, inner) = match (keyword, &stmt.kind) {
        (ProcedureKind::AlwaysComb, _) => return Some(Kind::Combinational(None)),
        (ProcedureKind::AlwaysLatch, _) => return Some(Kind::Latch),
        (ProcedureKind::Always | ProcedureKind::AlwaysFf, StmtKind::Timed(timing, inner)) => (timing, inner),
        _ => return None,
    };
    let mut waits = |node| matches!(node, Node::Stmt(Stmt { kind: StmtKind::Timed(..) | StmtKind::Wait(..), .. }));
    match &**timing {
        _ if Node::Stmt(inner).any(&mut waits) => None,
        Timing::Implicit => Some(Kind::Combinational(None)),
        Timing::Event(events) if events.iter().any(|event| event.edge.is_some()) => Some(Kind::Clocked),
        Timing::Event(events) if events.iter().all(|event| event.value.ty != Type::Event) => {
            Some(Kind::Combinational(Some(events)))
        }
        _ => None,
    }
}

impl Checker<'_> {
    /// Whether a variable only carries a value from one statement of a block to a later one, as a loop's counter does.
    fn is_temporary(&self, block: &Block, variable: VariableId) -> bool {
        block.flow.reads.contains(&variable) && !self.lasting.contains(&variable)
    }

    fn assignments(&mut self, block: &Block) {
        Node::Stmt(block.stmt).walk_live(&mut |node| {
            let Node::Stmt(Stmt { kind: StmtKind::Assign(assign), span }) = node else { return };
            match block.kind {
                Kind::Combinational(_) if assign.is_nonblocking && assign.timing.is_none() => {
                    let warning = Lint::CombDly.at(*span, "combinational logic assigns with `<=`");
                    self.found.push(warning.help("use `=`, so that the statements after it see the new value"));
                }
                Kind::Clocked if !assign.is_nonblocking => assign.target.for_each_part(&mut |part| {
                    if let Some(variable) = part.variable()
                        && variable.route.is_none()
                        && block.flow.writes.contains_key(&variable.id)
                        && !self.is_temporary(block, variable.id)
                    {
                        let message = format!("clocked logic assigns `{}` with `=`", self.body[variable.id].name);
                        let warning = Lint::BlkSeq.at(*span, message);
                        self.found.push(warning.help("use `<=`, so that other blocks on this edge see the old value"));
                    }
                }),
                _ => {}
            }
        });
    }

    fn latches(&mut self, block: &Block) {
        let mut held = Vec::new();
        for (&variable, write) in &block.flow.writes {
            let is_assigned =
                block.flow.assigned.get(&variable).is_some_and(|bits| write.bits.without(bits).is_empty());
            if !is_assigned && !self.is_temporary(block, variable) && self.body[variable].ty.bit_count().is_some() {
                held.push(variable);
            }
        }
        let Some(first) = held.first() else { return };
        let message =
            format!("some path through this block does not assign {}, which makes a latch", self.names(&held));
        let warning =
            Lint::Latch.at(block.span, message).label(block.flow.writes[first].span, "this is not always reached");
        self.found.push(warning.help("assign a default at the top, or write `always_latch`"));
    }

    fn sensitivity(&mut self, block: &Block, list: &[Event]) {
        // A block that assigns nothing is a monitor, which chooses when to run.
        if block.flow.writes.is_empty() {
            return;
        }
        let mut listed: FxHashMap<VariableId, BitSet> = FxHashMap::default();
        for event in list {
            walk::accesses(Node::Expr(&event.value), &mut |access| {
                let Part { variable, bits, .. } = access.part;
                listed.entry(variable.id).or_default().insert(bits);
            });
        }
        let mut missing = Vec::new();
        for (&variable, read) in &block.flow.inputs {
            let is_listed = listed.get(&variable).is_some_and(|bits| read.bits.without(bits).is_empty());
            if !is_listed && !block.flow.writes.contains_key(&variable) && !self.body[variable].is_const {
                missing.push(variable);
            }
        }
        let Some(first) = missing.first() else { return };
        let warning =
            Lint::SensIncomplete.at(block.span, format!("the sensitivity list lacks {}", self.names(&missing)));
        let warning = warning.label(block.flow.inputs[first].span, "the block reads it here");
        self.found.push(warning.help("write `always_comb` or `@*`"));
    }

    /// Two ports of a memory may well write different words, so only fixed bits count.
    fn drivers(&mut self, blocks: &[Block]) {
        let mut driven: FxHashMap<VariableId, BitSet> = FxHashMap::default();
        let mut reported = FxHashSet::default();
        for block in blocks {
            for (&variable, bits) in &block.flow.fixed_writes {
                let earlier = driven.entry(variable).or_default();
                let clashes = !bits.intersection(earlier).is_empty();
                earlier.add(bits);
                if !clashes || self.is_temporary(block, variable) || !reported.insert(variable) {
                    continue;
                }
                let overlaps = |other: &BitSet| !bits.intersection(other).is_empty();
                let first = blocks.iter().find(|it| it.flow.fixed_writes.get(&variable).is_some_and(overlaps));
                let message = format!("`{}` is assigned in more than one `always` block", self.body[variable].name);
                let warning = Lint::MultiDriven.at(block.flow.writes[&variable].span, message);
                self.found.push(
                    warning.label(first.unwrap_or(block).flow.writes[&variable].span, "it is also assigned here"),
                );
            }
        }
    }

    fn names(&self, variables: &[VariableId]) -> String {
        variables.iter().map(|&id| format!("`{}`", self.body[id].name)).collect::<Vec<_>>().join(", ")
    }
}
