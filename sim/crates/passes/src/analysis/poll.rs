//! Recognizes a loop that only counts, and looks at some conditions, after each wait.

use fud3_sim_ir::words::mask;
use fud3_sim_ir::{
    BinaryOp, Design, Edge, Expr, ExprKind, Node, Place, PlaceKind, Stmt, Trigger, UnaryOp, Usage, VarId,
};

/// A loop such as `while (!done) @(posedge clk);`, `repeat (n) @(posedge clk);` or
/// `forever @(posedge clk) if (failed) …`. For as long as its conditions keep their idle values, waking its thread
/// changes nothing but its counters.
#[derive(Default)]
pub struct Poll {
    /// Each with its idle value. They only read variables and locals, and not the clock.
    pub conditions: Vec<(Expr, bool)>,
    pub counters: Vec<Counter>,
    /// The variables that the conditions and the counters read. Sorted.
    pub reads: Vec<VarId>,
}

/// A variable or a local of at most one word, which moves by one in each round.
pub struct Counter {
    pub place: Place,
    pub is_rising: bool,
    /// All that the conditions compare it with. They use it in no other way.
    pub bounds: Vec<Expr>,
}

impl Poll {
    pub fn of_loop(design: &Design, stmt: &Stmt) -> Option<Self> {
        let Stmt::While { condition, body, .. } = stmt else { return None };
        let mut poll = Self { conditions: vec![(condition.clone(), true)], ..Self::default() };
        let mut triggers = Vec::new();
        poll.add(body, &mut triggers)?;
        match triggers[..] {
            [[trigger @ Trigger { guard: None, .. }]] => poll.finish(design, trigger),
            _ => None,
        }
    }

    /// Of a wait such as `@(posedge clk iff done)`.
    pub fn of_guard(design: &Design, triggers: &[Trigger]) -> Option<Self> {
        let [trigger @ Trigger { guard: Some(guard), .. }] = triggers else { return None };
        Self { conditions: vec![(guard.clone(), false)], ..Self::default() }.finish(design, trigger)
    }

    fn add<'a>(&mut self, body: &'a [Stmt], waits: &mut Vec<&'a [Trigger]>) -> Option<()> {
        for stmt in body {
            match stmt {
                Stmt::Block(_, body) => self.add(body, waits)?,
                Stmt::Await(triggers) => waits.push(triggers),
                Stmt::Assign(place, value) => self.counters.push(Counter::of(place, value)?),
                Stmt::If { arms, otherwise } => match (&arms[..], &otherwise[..]) {
                    (_, []) => self.conditions.extend(arms.iter().map(|(condition, _)| (condition.clone(), false))),
                    // An assertion does something only when its condition fails.
                    ([(condition, body)], _) if body.is_empty() => self.conditions.push((condition.clone(), true)),
                    _ => return None,
                },
                _ => return None,
            }
        }
        Some(())
    }

    fn finish(mut self, design: &Design, trigger: &Trigger) -> Option<Self> {
        let (Edge::Rise | Edge::Fall, ExprKind::Var(clock)) = (trigger.edge, &trigger.value.kind) else { return None };
        let counts: Vec<Expr> = self.counters.iter().map(|counter| counter.place.to_expr()).collect();
        let conditions = || self.conditions.iter().map(|(condition, _)| condition);
        for (counter, count) in self.counters.iter_mut().zip(&counts) {
            conditions().try_for_each(|condition| find_bounds(Node::Expr(condition), count, &mut counter.bounds))?;
            let moves = |bound: &Expr| {
                Node::Expr(bound).any(&mut |node| matches!(node, Node::Expr(part) if counts.contains(part)))
            };
            if counter.bounds.iter().any(moves) || counts.iter().filter(|&other| other == count).count() > 1 {
                return None;
            }
        }
        self.reads = Usage::of(design, conditions().chain(&counts).map(Node::Expr)).reads;
        (conditions().all(Expr::only_reads) && !self.reads.contains(clock)).then_some(self)
    }
}

impl Counter {
    fn of(place: &Place, value: &Expr) -> Option<Self> {
        let (PlaceKind::Var(_) | PlaceKind::Local(_), width @ 2..=64) = (&place.kind, place.ty.width()?) else {
            return None;
        };
        let whole = if let ExprKind::Slice(whole, 0) = &value.kind { whole } else { value };
        let ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), before, step) = &whole.kind else { return None };
        let step = step.as_bits()?.low_word() & mask(width);
        let is_rising = (step == 1) == (*op == BinaryOp::Add);
        let counts = *unextended(before) == place.to_expr() && (step == 1 || step == mask(width));
        counts.then(|| Self { place: place.clone(), is_rising, bounds: Vec::new() })
    }

    /// How many rounds it can go from `count` and stay short of the bounds, and of wrapping round with or without a sign.
    pub fn rounds_before(&self, count: u64, bounds: &[u64]) -> u64 {
        let width = self.place.width();
        let distance =
            |&to: &u64| (if self.is_rising { to.wrapping_sub(count) } else { count.wrapping_sub(to) }) & mask(width);
        bounds.iter().chain(&[0, 1 << (width - 1)]).map(distance).min().unwrap_or(0).saturating_sub(1)
    }
}

/// Fails if `count` is used for anything but comparisons.
fn find_bounds(node: Node, count: &Expr, bounds: &mut Vec<Expr>) -> Option<()> {
    let is_count = |operand: &Expr| unextended(operand) == count;
    match node {
        Node::Expr(expr) if expr == count => return None,
        Node::Expr(Expr { kind: ExprKind::Unary(UnaryOp::Any, operand), .. }) if is_count(operand) => {}
        Node::Expr(Expr { kind: ExprKind::Binary(op, a, b), .. })
            if op.is_comparison() && (is_count(a) || is_count(b)) =>
        {
            let bound = if is_count(a) { b } else { a };
            bounds.push(Expr::clone(bound).resize(count.width(), false));
        }
        _ => {
            let mut found = Some(());
            node.for_each_child(&mut |child| found = found.and_then(|()| find_bounds(child, count, bounds)));
            return found;
        }
    }
    Some(())
}

fn unextended(expr: &Expr) -> &Expr {
    if let ExprKind::ZeroExtend(short) | ExprKind::SignExtend(short) = &expr.kind { short } else { expr }
}
