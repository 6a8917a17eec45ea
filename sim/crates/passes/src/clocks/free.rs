//! Recognizes the threads that do nothing but drive a clock.

use fud3_sim_ir::{Design, Expr, ExprKind, Node, Place, PlaceKind, ProcessKind, Stmt, Type, UnaryOp, VarId, walk};

/// A thread that ends in an endless loop which only toggles one bit, at fixed times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FreeClock {
    pub var: VarId,
    /// The delays of its loop, in order. A loop with one has it twice.
    pub delays: [u64; 2],
    /// What it assigns after each, unless it toggles.
    pub levels: Option<[bool; 2]>,
    /// Whether it assigns with `<=`.
    pub is_deferred: bool,
}

/// The clock of each such thread.
pub fn free_clock_threads(design: &Design) -> Vec<FreeClock> {
    let threads = design.processes.iter().filter(|process| process.kind == ProcessKind::Thread);
    threads.filter_map(|thread| FreeClock::of(&thread.body)).collect()
}

/// The variables that such threads drive, without repeats.
pub fn free_clocks(design: &Design) -> Vec<VarId> {
    let mut clocks: Vec<_> = free_clock_threads(design).iter().map(|clock| clock.var).collect();
    clocks.sort_unstable();
    clocks.dedup();
    clocks
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Wait(u64),
    Toggle(VarId),
    Set(VarId, bool),
}

impl FreeClock {
    pub fn of(thread: &[Stmt]) -> Option<Self> {
        let mut steps = Vec::new();
        let body = final_loop(thread)?;
        collect_steps(body, &mut steps)?;
        if !matches!(steps.first()?, Step::Wait(_)) {
            steps.rotate_left(1);
        }
        use Step::*;
        let (var, delays, levels) = match steps[..] {
            [Wait(half), Toggle(var)] => (var, [half; 2], None),
            [Wait(first), Toggle(a), Wait(second), Toggle(b)] if a == b => (a, [first, second], None),
            [Wait(first), Set(a, x), Wait(second), Set(b, y)] if a == b && x != y => (a, [first, second], Some([x, y])),
            _ => return None,
        };
        let mut deferred = 0;
        walk(body, &mut |node| deferred += usize::from(matches!(node, Node::Stmt(Stmt::NonBlocking { .. }))));
        let is_uniform = deferred == 0 || 2 * deferred == steps.len();
        let fits = delays[0].checked_add(delays[1]).is_some_and(|period| period < u64::MAX);
        (is_uniform && fits).then_some(Self { var, delays, levels, is_deferred: deferred > 0 })
    }

    /// The ticks from one rise to the next.
    pub fn period(&self) -> u64 {
        self.delays[0] + self.delays[1]
    }
}

fn final_loop(body: &[Stmt]) -> Option<&[Stmt]> {
    match body.last()? {
        Stmt::Block(_, body) => final_loop(body),
        Stmt::While { condition, body, .. } if !condition.as_bits()?.is_zero() => Some(body),
        _ => None,
    }
}

fn collect_steps(body: &[Stmt], steps: &mut Vec<Step>) -> Option<()> {
    for stmt in body {
        match stmt {
            Stmt::Block(_, body) => collect_steps(body, steps)?,
            Stmt::Delay(delay) => steps.push(Step::Wait(delay.as_bits()?.to_u64().filter(|&ticks| ticks > 0)?)),
            Stmt::Assign(place, value) | Stmt::NonBlocking { place, value, delay: None } => {
                steps.push(assignment(place, value)?);
            }
            _ => return None,
        }
    }
    Some(())
}

fn assignment(place: &Place, value: &Expr) -> Option<Step> {
    let Place { ty: Type::Bits(1) | Type::Logic(1), kind: PlaceKind::Var(var) } = *place else { return None };
    match value.as_bits() {
        Some(level) => Some(Step::Set(var, level.bit(0))),
        None => is_inverted(value, var)?.then_some(Step::Toggle(var)),
    }
}

/// Whether the lowest bit of `value` is the opposite of `var`, if it is either that or `var` itself.
fn is_inverted(value: &Expr, var: VarId) -> Option<bool> {
    match &value.kind {
        ExprKind::Var(read) if *read == var => Some(false),
        ExprKind::Unary(UnaryOp::Not, operand) => Some(!is_inverted(operand, var)?),
        ExprKind::Unary(UnaryOp::Any, operand) if operand.width() == 1 => is_inverted(operand, var),
        ExprKind::Slice(operand, 0) | ExprKind::ZeroExtend(operand) => is_inverted(operand, var),
        _ => None,
    }
}
