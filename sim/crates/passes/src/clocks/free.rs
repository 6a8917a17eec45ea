//! Recognizes the threads that do nothing but drive a clock.

use fud3_sim_ir::{Design, Expr, ExprKind, Place, PlaceKind, ProcessKind, Stmt, Type, UnaryOp, VarId};

/// A thread that ends in an endless loop which only toggles one bit, at fixed times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FreeClock {
    pub var: VarId,
    /// The ticks from one rise to the next.
    pub period: u64,
}

/// The variables that such threads drive, without repeats.
pub fn free_clocks(design: &Design) -> Vec<VarId> {
    let threads = design.processes.iter().filter(|process| process.kind == ProcessKind::Thread);
    let mut clocks: Vec<_> = threads.filter_map(|thread| Some(FreeClock::of(&thread.body)?.var)).collect();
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
        collect_steps(final_loop(thread)?, &mut steps)?;
        if matches!(steps.first()?, Step::Wait(_)) {
            steps.rotate_left(1);
        }
        use Step::*;
        let (var, first, second) = match steps[..] {
            [Toggle(var), Wait(half)] => (var, half, half),
            [Toggle(a), Wait(first), Toggle(b), Wait(second)] if a == b => (a, first, second),
            [Set(a, x), Wait(first), Set(b, y), Wait(second)] if a == b && x != y => (a, first, second),
            _ => return None,
        };
        Some(Self { var, period: first.checked_add(second)? })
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
