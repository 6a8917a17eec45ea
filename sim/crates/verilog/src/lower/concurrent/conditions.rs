//! When a monitor steps, and what the conditions of its formula are then.

use fud3_sim_ir::{self as ir, BinaryOp, NodeMut, Stmt, Trigger};

use super::{clocks, differs};
use crate::lower::frame::Frame;
use crate::lower::{build, expr, sampled, stmt};
use crate::typed::{Clocking, Condition, Event, Expr, ExprKind, Formula, Node, Sampling, SystemCall};

pub(super) struct Steps {
    pub triggers: Vec<Trigger>,
    /// The different clocks of the formula, the leading one first.
    clocks: Vec<Vec<Trigger>>,
    /// For each of those, whether it ticks at a step.
    ticks: Vec<ir::Expr>,
    /// By condition: the position of the clock that it is, or is sampled by.
    clock_of: Vec<usize>,
    /// The formula looks at the next tick of the global clock, so it is checked one such tick late.
    is_late: bool,
}

impl Steps {
    /// With `is_observed`, a step comes only once all else that its tick sets off has been done.
    pub fn of(f: &mut Frame, formula: &Formula, is_observed: bool) -> Self {
        let span = formula.span;
        let mut steps = Self::at_leading_clock(f, formula);
        let (global, has_end_points) = survey(formula);
        if let Some(global) = global {
            steps.is_late = true;
            steps.triggers = sampled::clock(f, &Clocking::Stated(global.to_vec()), span);
            for (clock, tick) in steps.clocks.iter().zip(&mut steps.ticks) {
                let now = clocks::ticks(f, clock, span);
                let mut before = now.clone();
                sampled::delay(f, NodeMut::Expr(&mut before), &steps.triggers, &build::boolean(true), 1, span);
                *tick = differs(now, before).sampled(f.lw.location(span));
            }
        } else if is_observed || has_end_points || steps.clocks.len() > 1 {
            let pulse = clocks::pulse(f, &steps.clocks, span);
            steps.triggers = vec![pulse.trigger];
            if steps.clocks.len() > 1 {
                (0..).zip(&mut steps.ticks).for_each(|(bit, tick)| *tick = build::slice(pulse.ticked.clone(), bit, 1));
            }
        }
        steps
    }

    pub fn of_one_clock(f: &mut Frame, formula: &Formula) -> Option<Self> {
        let steps = Self::at_leading_clock(f, formula);
        (steps.clocks.len() == 1 && survey(formula).0.is_none()).then_some(steps)
    }

    fn at_leading_clock(f: &mut Frame, formula: &Formula) -> Self {
        let mut clocks = Vec::new();
        let mut clock_of: Vec<usize> = Vec::new();
        for condition in &formula.conditions {
            clock_of.push(match condition {
                Condition::Tick(clock) => {
                    let clock = sampled::clock(f, clock, formula.span);
                    clocks.iter().position(|known| *known == clock).unwrap_or_else(|| {
                        clocks.push(clock);
                        clocks.len() - 1
                    })
                }
                Condition::Test(clock, _) | Condition::Since(clock, _) | Condition::Items(clock, _) => {
                    clock_of[clock.0 as usize]
                }
            });
        }
        let ticks = vec![build::boolean(true); clocks.len()];
        Self { triggers: clocks[0].clone(), clocks, ticks, clock_of, is_late: false }
    }

    pub fn leading(&self) -> &[Trigger] {
        &self.clocks[0]
    }
}

/// The global clock if the formula looks ahead to it, and whether it asks where another sequence ends.
fn survey(formula: &Formula) -> (Option<&[Event]>, bool) {
    let mut global = None;
    let mut has_end_points = false;
    formula.for_each_child(&mut |child| {
        child.walk(&mut |node| {
            let Node::Expr(Expr { kind: ExprKind::System(call), .. }) = node else { return };
            match &**call {
                SystemCall::Sampling(Sampling::Future(_, events)) => global = Some(&events[..]),
                SystemCall::Sampling(Sampling::Triggered(_)) => has_end_points = true,
                _ => {}
            }
        });
    });
    (global, has_end_points)
}

/// The value of each condition. What must run before them is added to `out`.
pub(super) fn lower(f: &mut Frame, formula: &Formula, steps: &Steps, out: &mut Vec<Stmt>) -> Vec<ir::Expr> {
    let span = formula.span;
    let location = f.lw.location(span);
    let outer = std::mem::take(&mut f.sampling);
    f.sampling.prelude = Some(Vec::new());
    let mut values = Vec::new();
    for (condition, &clock) in formula.conditions.iter().zip(&steps.clock_of) {
        f.sampling.clock = Some(steps.clocks[clock].clone());
        let mut value = match condition {
            Condition::Tick(_) => {
                values.push(steps.ticks[clock].clone());
                continue;
            }
            Condition::Test(_, test) | Condition::Since(_, test) => f.watching(|f| expr::condition(f, test)),
            Condition::Items(_, items) => {
                let mut body = Vec::new();
                f.watching(|f| items.iter().for_each(|item| stmt::lower(f, item, &mut body)));
                expr::void(body)
            }
        };
        if steps.is_late {
            sampled::delay(f, NodeMut::Expr(&mut value), &steps.triggers, &build::boolean(true), 1, span);
        }
        value = value.sampled(location);
        if let Condition::Since(_, test) = condition {
            let test = sampled::standalone(f, test, &steps.clocks[clock]);
            value = build::binary(BinaryOp::Or, value, clocks::has_held(f, &steps.triggers, test, span));
        }
        values.push(value);
    }
    out.extend(std::mem::replace(&mut f.sampling, outer).prelude.into_iter().flatten());
    values
}
