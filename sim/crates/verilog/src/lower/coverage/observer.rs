//! Counts changes between the moments at which the design is at rest, so that no glitch counts.
//!
//! It looks just before the registers take a rise of a free clock, and at the end of each time step in which no such
//! clock has moved. What follows a clock through logic is looked at on each fall too. So every engine sees the same,
//! and machine code can still run whole cycles.
//!
//! The bits are packed into words, and their counters are bit-sliced: one word holds the same binary digit of 64 counts.
//! A count stops at its largest value, after which a bit that keeps changing costs next to nothing.

use fud3_sim_ir::{
    self as ir, BinaryOp, Bits, Edge, LocalId, Place, Process, ProcessKind, Stmt, Trigger, UnaryOp, Usage,
};
use fud3_sim_passes::clocks::{followers, free_clocks};
use fud3_source::Span;

use crate::lower::instances::At;
use crate::lower::{Lowering, build, sampled};

/// The binary digits of a count.
const DIGITS: u32 = 8;
const WORD: ir::Type = ir::Type::Bits(64);

pub(super) struct Observer {
    follows_clock: Vec<bool>,
    /// Those that follow no clock, and those that do.
    words: [Vec<Word>; 2],
    at: At,
    span: Span,
}

struct Word {
    /// The lowest bits come first.
    from: Vec<ir::Expr>,
    to: Vec<ir::Expr>,
    width: u32,
    first_from: u64,
    counts: Place,
}

/// Where the counts of up to 64 neighbouring bits are.
#[derive(Clone)]
pub(super) struct Lane {
    pub counts: Place,
    pub offset: u32,
}

impl Observer {
    pub fn new(lw: &Lowering) -> Self {
        let at = *lw.instances.roots().last().expect("a design has a top");
        Self {
            follows_clock: followers(&lw.design),
            words: Default::default(),
            at,
            span: lw.instances[at.instance].body.span,
        }
    }

    /// Counts how often each bit was set in `from` at one look, and is set in `to` at the next.
    pub fn watch(&mut self, lw: &mut Lowering, from: ir::Expr, to: ir::Expr, starts_set: bool) -> Vec<Lane> {
        let reads = Usage::of(&lw.design, [ir::Node::Expr(&to)]).reads;
        let words =
            &mut self.words[usize::from(reads.iter().any(|var| self.follows_clock.get(var.index()) == Some(&true)))];
        let mut lanes = Vec::new();
        for start in (0..to.width()).step_by(64) {
            let width = (to.width() - start).min(64);
            if words.last().is_none_or(|word| word.width + width > 64) {
                let counts = lw.hidden(self.at, "$counts", ir::Type::Bits(64 * DIGITS), self.span);
                words.push(Word { from: Vec::new(), to: Vec::new(), width: 0, first_from: 0, counts });
            }
            let word = words.last_mut().expect("there is room in the last");
            lanes.push(Lane { counts: word.counts.clone(), offset: word.width });
            word.from.push(build::slice(from.clone(), start, width));
            word.to.push(build::slice(to.clone(), start, width));
            word.first_from |= (u64::from(starts_set) * (u64::MAX >> (64 - width))) << word.width;
            word.width += width;
        }
        lanes
    }

    /// Adds its processes, and a final one that takes a last look and then runs `report`.
    pub fn finish(mut self, lw: &mut Lowering, report: Vec<Stmt>) {
        let location = lw.location(self.span);
        let process = |kind, body| Process::new(kind, vec![WORD; 2], body, ir::ScopeId(0), location);
        let value = |var: ir::VarId| ir::Expr::var(var, lw.design.vars[var.index()].ty.clone());
        let clocks: Vec<_> = free_clocks(&lw.design).into_iter().map(value).collect();
        let edges = |edge| clocks.iter().map(move |clock| Trigger { edge, value: clock.clone(), guard: None });
        let mut last_look = Vec::new();
        if self.words.iter().any(|words| !words.is_empty()) {
            let step = lw.hidden(self.at, "$step", ir::Type::BIT, self.span);
            let mut at_rest = Trigger::change(step.to_expr());
            let mut added = vec![process(
                ProcessKind::Postponed,
                vec![Stmt::non_blocking(step.clone(), build::not(step.to_expr()))],
            )];
            if !clocks.is_empty() {
                let last_edge = lw.hidden(self.at, "$edge", WORD, self.span);
                at_rest.guard =
                    Some(build::not(build::binary(BinaryOp::Equal, last_edge.to_expr(), sampled::stamp(location))));
                let note = Stmt::non_blocking(last_edge, sampled::stamp(location));
                added.push(process(ProcessKind::Clocked(edges(Edge::Change).collect()), vec![note]));
            }
            for (words, edge) in std::mem::take(&mut self.words).into_iter().zip([Edge::Rise, Edge::Change]) {
                let mut body = Vec::new();
                for word in words {
                    let before = lw.hidden(self.at, "$before", WORD, self.span);
                    let first = ir::Expr::bits(Bits::from_u64(64, word.first_from));
                    before.for_each_var(&mut |var| lw.design.vars[var.index()].initial = Some(first.clone()));
                    body.extend(word.look(&before, Stmt::non_blocking));
                    last_look.extend(word.look(&before, Stmt::Assign));
                }
                let triggers = edges(edge).chain([at_rest.clone()]).collect();
                added.extend((!body.is_empty()).then(|| process(ProcessKind::Clocked(triggers), body)));
            }
            // Coming first, it sees what a blocking assignment of the same edge is about to replace.
            lw.design.processes.splice(..0, added);
        }
        lw.design.processes.push(process(ProcessKind::Final, [last_look, report].concat()));
    }
}

impl Word {
    fn look(&self, before: &Place, write: fn(Place, ir::Expr) -> Stmt) -> [Stmt; 3] {
        let packed =
            |parts: &[ir::Expr]| build::resize(build::concat(parts.iter().rev().cloned().collect()), 64, false);
        let and = |left, right| build::binary(BinaryOp::And, left, right);
        let digits: Vec<_> = (0..DIGITS).map(|digit| self.counts.clone().slice(64 * digit, 64)).collect();
        let is_full = build::chain(BinaryOp::And, digits.iter().map(Place::to_expr).collect());
        let [carry, old] = [0, 1].map(|local| Place::local(LocalId(local), WORD));
        let add = digits.into_iter().flat_map(|digit| {
            [
                Stmt::Assign(old.clone(), digit.to_expr()),
                write(digit, build::binary(BinaryOp::Xor, old.to_expr(), carry.to_expr())),
                Stmt::Assign(carry.clone(), and(old.to_expr(), carry.to_expr())),
            ]
        });
        [
            Stmt::Assign(carry.clone(), and(and(before.to_expr(), packed(&self.to)), build::not(is_full))),
            Stmt::if_else(build::unary(UnaryOp::Any, carry.to_expr()), add.collect(), Vec::new()),
            write(before.clone(), packed(&self.from)),
        ]
    }
}
