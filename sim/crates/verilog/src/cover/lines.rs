//! Lines and branches. Statements that always run together share one counter, which stands before the first of them.

use fud3_sim_coverage::Kind;
use fud3_sim_ir::{Builtin, Severity};
use fud3_source::Span;
use rustc_hash::FxHashSet;

use super::{Covered, Exclusions};
use crate::typed::{
    AssertKind, Block, Case, CoverPoint, Expr, ExprKind, If, Label, Node, ProcedureKind, ScopeId, Sink, Stmt, StmtKind,
    SystemCall, Timing,
};

/// The longest name of an arm or an assertion.
const NAME_LENGTH: usize = 60;

pub(super) struct Counter<'c> {
    blocks: &'c mut Vec<Vec<CoverPoint>>,
    exclusions: &'c Exclusions<'c>,
    covered: Covered,
    scope: ScopeId,
    /// The points of the statements since the last counter.
    points: Vec<CoverPoint>,
    /// The lines that have a point.
    lines: FxHashSet<(u32, u32)>,
}

impl<'c> Counter<'c> {
    pub fn new(
        blocks: &'c mut Vec<Vec<CoverPoint>>,
        exclusions: &'c Exclusions,
        covered: Covered,
        scope: ScopeId,
    ) -> Self {
        Self { blocks, exclusions, covered, scope, points: Vec::new(), lines: FxHashSet::default() }
    }

    pub fn procedure(&mut self, kind: ProcedureKind, stmt: &mut Stmt) {
        if kind != ProcedureKind::Always || !only_makes_clock(stmt) {
            self.arm(stmt, None);
        }
    }

    /// A statement that may run another number of times than what stands before it.
    pub fn arm(&mut self, stmt: &mut Stmt, point: Option<(Kind, Span, String)>) {
        if matches!(stmt.kind, StmtKind::RuledOut(_)) {
            return;
        }
        let outer = std::mem::take(&mut self.points);
        point.into_iter().for_each(|(kind, span, name)| self.add(kind, span, name));
        self.stmt(stmt);
        self.put_counter_before(stmt);
        self.points = outer;
    }

    fn put_counter_before(&mut self, stmt: &mut Stmt) {
        if self.points.is_empty() {
            return;
        }
        let count = Stmt { kind: StmtKind::Count(self.blocks.len()), span: stmt.span };
        self.blocks.push(std::mem::take(&mut self.points));
        let body = vec![count, std::mem::replace(stmt, empty(stmt.span))];
        stmt.kind = StmtKind::Block(Block { scope: None, variables: Vec::new(), join: None, body }.into());
    }

    fn add(&mut self, kind: Kind, span: Span, name: String) {
        let is_wanted = if matches!(kind, Kind::Line | Kind::Branch) { self.covered.lines } else { self.covered.user };
        if is_wanted && !self.exclusions.has(span) {
            self.points.push(CoverPoint { kind, scope: self.scope, span, name });
        }
    }

    fn line(&mut self, span: Span) {
        if self.lines.insert(self.exclusions.sources.line(span)) {
            self.add(Kind::Line, span, String::new());
        }
    }

    fn stmt(&mut self, stmt: &mut Stmt) {
        use StmtKind::*;
        let span = stmt.span;
        match &stmt.kind {
            // A counter in a loop that makes a clock, or that only waits, would keep machine code from running cycles.
            Loop(it) if it.condition.is_none() && only_makes_clock(&it.body) => return,
            Empty | Invalid(_) | RuledOut(_) | Block(_) | Timed(..) | Wait(..) | Assert(_) | Concurrent(_) => {}
            _ => self.line(span),
        }
        match &mut stmt.kind {
            Block(block) if block.join.is_some() => block.body.iter_mut().for_each(|branch| self.arm(branch, None)),
            Block(block) => self.sequence(&mut block.body),
            If(branch) => self.if_else(branch, span),
            Case(case) => self.case(case),
            Loop(it) => self.arm(&mut it.body, None),
            Foreach(it) => self.arm(&mut it.body, None),
            DoWhile(body, _) | Repeat(_, body) | Timed(_, body) | Wait(_, body) => self.arm(body, None),
            Assert(assert) if assert.kind == AssertKind::Cover && self.covered.user => {
                let point = (Kind::Cover, span, self.name([assert.condition.span]));
                self.arm(assert.pass.get_or_insert(empty(span)), Some(point));
            }
            Assert(assert) => self.add(Kind::Assertion, span, self.name([assert.condition.span])),
            _ => {}
        }
    }

    fn sequence(&mut self, body: &mut [Stmt]) {
        let mut runs = body.split_inclusive_mut(may_not_end).collect::<Vec<_>>().into_iter();
        runs.next().into_iter().flatten().for_each(|stmt| self.stmt(stmt));
        let outer = std::mem::take(&mut self.points);
        for run in runs {
            run.iter_mut().for_each(|stmt| self.stmt(stmt));
            self.put_counter_before(&mut run[0]);
        }
        self.points = outer;
    }

    fn if_else(&mut self, branch: &mut If, span: Span) {
        let is_open = |condition: &Expr| condition.as_constant().is_none();
        let last = branch.arms.iter().map(|(condition, _)| condition).rfind(|it| is_open(it)).map(|it| it.span);
        let is_decided =
            branch.arms.iter().any(|(it, _)| it.as_constant().is_some_and(|it| it.value.truth() == Some(true)));
        for (condition, arm) in &mut branch.arms {
            self.arm(arm, is_open(condition).then(|| (Kind::Branch, condition.span, "if".to_owned())));
        }
        // With a qualifier, to take no arm is a violation, which an `else` would hide.
        if self.covered.lines && last.is_some() && !is_decided && branch.qualifier.is_none() {
            branch.otherwise.get_or_insert(empty(span));
        }
        if let Some(otherwise) = &mut branch.otherwise {
            self.arm(otherwise, last.map(|span| (Kind::Branch, span, "else".to_owned())));
        }
    }

    fn case(&mut self, case: &mut Case) {
        for (labels, arm) in &mut case.items {
            let spans: Vec<_> = labels.iter().flat_map(Label::exprs).map(|label| label.span).collect();
            let point = spans.first().map(|&first| (Kind::Branch, first, self.name(spans.iter().copied())));
            self.arm(arm, point);
        }
        if let Some(default) = &mut case.default {
            self.arm(default, Some((Kind::Branch, default.span, "default".to_owned())));
        }
    }

    fn name(&self, spans: impl IntoIterator<Item = Span>) -> String {
        let texts: Vec<_> = spans.into_iter().map(|span| self.exclusions.sources.text(span)).collect();
        abridged(&texts.join(", "))
    }
}

/// A piece of source as the name of a point.
pub(crate) fn abridged(text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if text.chars().count() > NAME_LENGTH { text.chars().take(NAME_LENGTH).chain(['…']).collect() } else { text }
}

fn empty(span: Span) -> Stmt {
    Stmt { kind: StmtKind::Empty, span }
}

/// Whether what follows it may not be reached: it may jump, wait for ever, or end the run.
fn may_not_end(stmt: &Stmt) -> bool {
    use StmtKind::*;
    Node::Stmt(stmt).any(&mut |node| match node {
        Node::Stmt(stmt) => match &stmt.kind {
            Break | Continue | Return(_) | Disable(_) | Timed(..) | Wait(..) | WaitFork | Concurrent(_) => true,
            Assign(assign) => assign.timing.is_some() && !assign.is_nonblocking,
            Expr(call) => match &call.kind {
                ExprKind::Builtin(callee, _) => matches!(**callee, Builtin::Finish | Builtin::Stop),
                ExprKind::System(call) if let SystemCall::Print(print) = &**call => {
                    matches!(print.sink, Sink::Report(Severity::Fatal))
                }
                _ => true,
            },
            _ => false,
        },
        _ => false,
    })
}

/// Whether it only waits for delays, and sets or inverts one bit.
fn only_makes_clock(round: &Stmt) -> bool {
    let mut clock = None;
    let mut has_delay = false;
    let does_more = Node::Stmt(round).any(&mut |node| match node {
        Node::Stmt(stmt) => match &stmt.kind {
            StmtKind::Timed(timing, _) => {
                has_delay = true;
                !matches!(**timing, Timing::Delay(_))
            }
            other => !matches!(other, StmtKind::Empty | StmtKind::Block(_) | StmtKind::Assign(_)),
        },
        Node::Expr(expr) | Node::Target(expr) => match expr.kind {
            ExprKind::Variable(variable) => expr.ty.width() != 1 || *clock.get_or_insert(variable) != variable,
            _ => false,
        },
    });
    has_delay && !does_more
}
