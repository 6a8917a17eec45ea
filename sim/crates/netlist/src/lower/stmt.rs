//! Statements, and the branches and loops among them.

use fud3_sim_ir::{Expr, ExprKind, Label, Node, Pattern, Stmt};

use super::call::Turn;
use super::queue::is_queue_call;
use super::random::is_random;
use super::{FAILED, Lower, Lowering, MAX_BENCH_NESTING, MAX_NESTING, TOO_DEEP, TOO_LONG};
use crate::cells::Cell;
use crate::graph::{NodeId, Op, Operands, Planes, deep};
use crate::kernel::Timing;
use crate::refusal::Refusal;
use crate::{action, delay};

/// A `case` on a subject with no more values than this looks its arm up in a table.
const MAX_TABLE: u64 = 1024;

/// A choice among more arms than this is made by halves. As one chain of branches it would take quadratic time to
/// schedule, and as one jump it would be a function too large to compile.
const MAX_CHAIN: usize = 256;
const MAX_JUMP: usize = 1024;
/// The halving stops at this many.
const SHORT_CHAIN: usize = 16;

type CaseArm = (Vec<Pattern>, Vec<Stmt>);

impl Lowering<'_, '_> {
    pub(super) fn statements(&mut self, statements: &[Stmt]) -> Lower<()> {
        for (n, statement) in statements.iter().enumerate() {
            let staying = self.staying();
            if self.cx.graph.value(staying) != Some(1) && !self.needs_no_guard(statement) {
                return self.when(staying, |this| this.statements(&statements[n..]));
            }
            self.statement(statement)?;
        }
        Ok(())
    }

    /// Effects that follow the end of their process are dropped when they are taken. So a long row of checks
    /// stays flat, instead of each lying within the success of the one before.
    fn needs_no_guard(&self, statement: &Stmt) -> bool {
        let idle =
            |&(_, cell): &(_, Cell)| self.cells.get(cell).is_none_or(|flag| self.cx.graph.possible(flag.value) == 0);
        let mut assigns = |node| match node {
            Node::Stmt(statement) => matches!(statement, Stmt::Call(_) | Stmt::While { .. }),
            Node::Expr(expr) => matches!(expr.kind, ExprKind::Call(_)),
            Node::Place(_) => true,
        };
        self.blocks[1..].iter().all(idle) && !Node::Stmt(statement).any(&mut assigns)
    }

    fn statement(&mut self, statement: &Stmt) -> Lower<()> {
        if self.cx.bench.is_some() { self.statement_or_exit(statement) } else { self.whole_statement(statement) }
    }

    pub(super) fn whole_statement(&mut self, statement: &Stmt) -> Lower<()> {
        self.spend()?;
        match statement {
            Stmt::Assign(place, value) | Stmt::NonBlocking { place, value, .. } => {
                let timing = self.timing(statement)?;
                let value = self.value(value)?;
                self.assign(place, &value, timing)
            }
            Stmt::Eval(Expr { kind: ExprKind::Builtin(call), .. }) if !is_queue_call(call) && !is_random(call) => {
                self.effect(statement, call)
            }
            Stmt::Eval(expr) => self.value(expr).map(drop),
            Stmt::Call(call) => self.call(call).map(drop),
            Stmt::If { arms, otherwise }
                if arms.len() > MAX_CHAIN && arms.iter().all(|(test, _)| test.only_reads()) =>
            {
                let arms = arms.iter().map(|(test, body)| Ok((self.condition(test)?, &body[..])));
                let arms = arms.collect::<Lower<Vec<_>>>()?;
                self.by_halves(&arms, otherwise)
            }
            Stmt::If { arms, otherwise } => self.first_of(arms, otherwise, &|this, test| this.condition(test)),
            Stmt::Case { subject, arms, otherwise } => self.case(subject, arms, otherwise),
            Stmt::While { condition, body, location } => match self.repeat(condition, body, body.len()) {
                Err(TOO_LONG | TOO_DEEP) => Err(Refusal::EndlessLoop(*location)),
                unrolled => unrolled,
            },
            Stmt::Block(label, body) => self.block(Some(*label), body),
            Stmt::Exit(label) => self.leave(Some(*label)),
            Stmt::Inertial { .. } => Err(Refusal::Other("is a continuous assignment with a delay")),
            Stmt::Force(..) | Stmt::Release(..) => Err(Refusal::Other("forces or releases a signal")),
            Stmt::Disable(_) | Stmt::DisableFork => Err(Refusal::Other("disables a block that a thread may be in")),
            Stmt::Delay(_) | Stmt::Await(_) | Stmt::Wait(_) | Stmt::Fork(..) | Stmt::Spawn(_) | Stmt::WaitFork => {
                Err(Refusal::Other("waits or forks"))
            }
        }
    }

    fn timing(&self, assignment: &Stmt) -> Lower<Timing> {
        let Stmt::NonBlocking { delay, .. } = assignment else { return Ok(Timing::Now) };
        match delay.as_deref().map_or(Some(0), delay::ticks) {
            Some(0) => Ok(Timing::Logged),
            Some(ticks) if ticks == self.cx.delay => Ok(Timing::Delayed),
            None => Err(Refusal::Other("has a delay that is not a constant")),
            _ if self.cx.delay == 0 => Err(Refusal::Other("has a delay")),
            _ => Err(Refusal::Other("has another delay than most of the design's")),
        }
    }

    fn spend(&mut self) -> Lower<()> {
        if self.statements_left == 0 || self.cx.graph.len() >= self.node_limit {
            return Err(TOO_LONG);
        }
        self.statements_left -= 1;
        Ok(())
    }

    pub(super) fn nested(&mut self, body: impl FnOnce(&mut Self) -> Lower<()>) -> Lower<()> {
        if self.nesting == MAX_BENCH_NESTING && self.cx.bench.is_some() {
            return self.set_flag(FAILED, true);
        }
        if self.nesting == MAX_NESTING {
            return Err(TOO_DEEP);
        }
        self.nesting += 1;
        let result = deep(|| body(self));
        self.nesting -= 1;
        result
    }

    /// Runs each of `count` arms that the selector may choose, and merges what they did.
    pub(super) fn branch(
        &mut self,
        selector: NodeId,
        count: usize,
        mut run: impl FnMut(&mut Self, usize) -> Lower<()>,
    ) -> Lower<()> {
        if let Some(known) = self.cx.graph.value(selector) {
            return deep(|| run(self, crate::graph::arm(known, count)));
        }
        let before = std::mem::take(&mut self.actions);
        let locals = self.next_local;
        let mut changes = vec![Vec::new(); count];
        let mut actions = vec![Vec::new(); count];
        for arm in 0..count {
            let mark = self.cells.mark();
            self.turns.push(Turn { selector, arm, arms: count });
            deep(|| run(self, arm))?;
            self.turns.pop();
            changes[arm] = self.cells.undo(mark);
            actions[arm] = std::mem::take(&mut self.actions);
        }
        self.cells.merge(&mut self.cx.graph, selector, &changes, locals);
        self.actions = before;
        self.actions.extend(action::branch(&self.cx.graph, selector, actions));
        Ok(())
    }

    /// Runs `body` where no block is being left, which is what `staying` says.
    pub(super) fn when(&mut self, staying: NodeId, mut body: impl FnMut(&mut Self) -> Lower<()>) -> Lower<()> {
        self.branch(staying, 2, |this, arm| {
            if arm == 0 {
                return Ok(());
            }
            for n in 0..this.blocks.len() {
                this.set_flag(this.blocks[n].1, false)?;
            }
            body(this)
        })
    }

    /// Whether no enclosing block is being left.
    pub(super) fn staying(&mut self) -> NodeId {
        let flags = self.blocks.iter().filter_map(|&(_, cell)| self.cells.get(cell)).map(|content| content.value);
        let leaving = self.cx.graph.any(flags);
        self.cx.graph.not(leaving)
    }

    pub(super) fn set_flag(&mut self, cell: Cell, value: bool) -> Lower<()> {
        let value = self.cx.graph.flag(value);
        let bit = self.cx.graph.flag(true);
        self.store_cell(cell, value, bit)
    }

    pub(super) fn block(&mut self, label: Option<Label>, body: &[Stmt]) -> Lower<()> {
        self.blocks.push((label, Cell::Local(self.next_local)));
        self.next_local += 1;
        deep(|| self.statements(body))?;
        self.blocks.pop();
        Ok(())
    }

    /// Leaves a block, or with no label the process.
    pub(super) fn leave(&mut self, label: Option<Label>) -> Lower<()> {
        let block = self.blocks.iter().rev().find(|block| block.0 == label);
        self.set_flag(block.ok_or(Refusal::Other("leaves a block that it is not in"))?.1, true)
    }

    /// Unrolls a loop from statement `next` of its body, where the end of the body stands for the test.
    ///
    /// Whatever depends on data encloses all the rounds that remain, so the loop's counter stays a constant.
    fn repeat(&mut self, condition: &Expr, body: &[Stmt], mut next: usize) -> Lower<()> {
        loop {
            let staying = self.staying();
            if self.cx.graph.value(staying) != Some(1) {
                return self.when(staying, |this| this.nested(|this| this.repeat(condition, body, next)));
            }
            if let Some(statement) = body.get(next) {
                self.statement(statement)?;
                next += 1;
                continue;
            }
            self.spend()?;
            let again = self.condition(condition)?;
            if self.cx.graph.value(again) != Some(1) {
                let rounds = |this: &mut Self| this.repeat(condition, body, 0);
                return self.branch(again, 2, |this, arm| if arm == 1 { this.nested(rounds) } else { Ok(()) });
            }
            next = 0;
        }
    }

    fn first_of<Test>(
        &mut self,
        arms: &[(Test, impl AsRef<[Stmt]>)],
        otherwise: &[Stmt],
        holds: &impl Fn(&mut Self, &Test) -> Lower<NodeId>,
    ) -> Lower<()> {
        let Some(((test, body), rest)) = arms.split_first() else { return self.statements(otherwise) };
        let condition = holds(self, test)?;
        self.branch(condition, 2, |this, arm| match arm {
            1 => this.statements(body.as_ref()),
            _ => this.first_of(rest, otherwise, holds),
        })
    }

    /// Runs the first arm whose condition holds, under branches that nest only logarithmically deep.
    fn by_halves(&mut self, arms: &[(NodeId, &[Stmt])], otherwise: &[Stmt]) -> Lower<()> {
        if arms.len() <= SHORT_CHAIN {
            return self.first_of(arms, otherwise, &|_, &condition| Ok(condition));
        }
        let (first, second) = arms.split_at(arms.len() / 2);
        let is_in_first = self.cx.graph.any(first.iter().map(|&(condition, _)| condition));
        // Within the first half, the last arm needs no test and makes no latch.
        let ((_, last), before) = first.split_last().expect("a half has arms");
        self.branch(is_in_first, 2, |this, arm| match arm {
            1 => this.by_halves(before, last),
            _ => this.by_halves(second, otherwise),
        })
    }

    fn case(&mut self, subject: &Expr, arms: &[CaseArm], otherwise: &[Stmt]) -> Lower<()> {
        let subject = self.planes(subject)?;
        let (selector, order) = match self.tabulate(&subject, arms) {
            Some((_, order)) if order.len() <= 3 || !self.cx.switches => {
                // Where the patterns cover every value, the last arm needs no test and makes no latch.
                let last = order.iter().copied().max().unwrap_or(arms.len());
                let otherwise = arms.get(last).map_or(otherwise, |(_, body)| body);
                return self.first_of(&arms[..last], otherwise, &|this, patterns| Ok(this.matches(&subject, patterns)));
            }
            Some((selector, order)) => (self.unless_unknown(&subject, arms, selector, &order), order),
            None if arms.len() > if self.cx.switches { MAX_JUMP } else { MAX_CHAIN } => {
                let arms: Vec<_> =
                    arms.iter().map(|(patterns, body)| (self.matches(&subject, patterns), &body[..])).collect();
                return self.by_halves(&arms, otherwise);
            }
            None if arms.len() > 3 && self.cx.switches => (self.search(&subject, arms), (0..=arms.len()).collect()),
            None => return self.first_of(arms, otherwise, &|this, patterns| Ok(this.matches(&subject, patterns))),
        };
        let body = |arm: usize| arms.get(order[arm]).map_or(otherwise, |(_, body)| body);
        self.branch(selector, order.len(), |this, arm| this.statements(body(arm)))
    }

    /// For a narrow subject: a selector, and the arm of the `case` that each of its values stands for.
    fn tabulate(&mut self, subject: &Planes, arms: &[CaseArm]) -> Option<(NodeId, Vec<usize>)> {
        let graph = &mut self.cx.graph;
        let is_known = graph.is_known(subject);
        let &[subject] = &subject.value[..] else { return None };
        let most = Some(graph.possible(subject)).filter(|&most| most < MAX_TABLE)?;
        let mut order = Vec::new();
        let numbers: Vec<usize> = (0..=most)
            .map(|value| {
                let value = value & most;
                let matches = |pattern: &Pattern| pattern.matches_word(value);
                let arm = arms.iter().position(|(patterns, _)| patterns.iter().any(matches)).unwrap_or(arms.len());
                order.iter().position(|&seen| seen == arm).unwrap_or_else(|| {
                    order.push(arm);
                    order.len() - 1
                })
            })
            .collect();
        if graph.value(is_known) != Some(1) {
            // An unknown subject gets past arms that between them take every known one.
            let reached = (0..=arms.len()).filter(|&arm| arms.get(arm).is_none_or(takes_unknown));
            let added: Vec<usize> = reached.filter(|arm| !order.contains(arm)).collect();
            order.extend(added);
        }
        if numbers.iter().enumerate().all(|(value, &number)| number == value.min(order.len() - 1)) {
            return Some((subject, order));
        }
        let table: Operands =
            numbers.iter().map(|&number| graph.constant(number as u64, bits_for(order.len()))).collect();
        Some((graph.pick(subject, &table), order))
    }

    /// The selector of a table, or for a subject with X or Z the number in `order` of the first arm that matches.
    fn unless_unknown(&mut self, subject: &Planes, arms: &[CaseArm], selector: NodeId, order: &[usize]) -> NodeId {
        let is_known = self.cx.graph.is_known(subject);
        if self.cx.graph.value(is_known) == Some(1) {
            return selector;
        }
        let width = bits_for(order.len()).max(self.cx.graph.width(selector));
        let number = |arm| order.iter().position(|&other| other == arm).expect("the table has the arm") as u64;
        let mut searched = self.cx.graph.constant(number(arms.len()), width);
        for (at, arm) in arms.iter().enumerate().rev().filter(|(_, arm)| takes_unknown(arm)) {
            let matches = self.matches(subject, &arm.0);
            let number = self.cx.graph.constant(number(at), width);
            searched = self.cx.graph.mux(matches, number, searched);
        }
        let selector = self.cx.graph.resize(selector, width);
        self.cx.graph.mux(is_known, selector, searched)
    }

    /// The number of the first arm that matches.
    fn search(&mut self, subject: &Planes, arms: &[CaseArm]) -> NodeId {
        let width = bits_for(arms.len() + 1);
        let none = self.cx.graph.constant(arms.len() as u64, width);
        arms.iter().enumerate().rev().fold(none, |later, (n, (patterns, _))| {
            let matches = self.matches(subject, patterns);
            let n = self.cx.graph.constant(n as u64, width);
            self.cx.graph.mux(matches, n, later)
        })
    }

    fn matches(&mut self, subject: &Planes, patterns: &[Pattern]) -> NodeId {
        let graph = &mut self.cx.graph;
        let mut matches = |pattern: &Pattern| {
            let mut care = graph.wide_constant(&pattern.care);
            if let Some(plane) = pattern.wildcards {
                let wildcards = graph.plane(plane, subject);
                let others = graph.inverse(&wildcards);
                care = graph.each(Op::And, &care, &others);
            }
            let value = graph.wide_constant(&pattern.value);
            let wanted = Planes { value: graph.each(Op::And, &value, &care), known: care.clone() };
            let cared = subject.map(|plane| graph.each(Op::And, plane, &care));
            graph.identical(&cared, &wanted)
        };
        let flags: Operands = patterns.iter().map(&mut matches).collect();
        graph.any(flags)
    }
}

/// Whether a subject with X or Z in it can match.
fn takes_unknown((patterns, _): &CaseArm) -> bool {
    patterns.iter().any(|pattern| pattern.wildcards.is_some() || !pattern.care.is_ones())
}

/// The width that numbers `count` things.
fn bits_for(count: usize) -> u32 {
    count.next_power_of_two().ilog2().max(1)
}
