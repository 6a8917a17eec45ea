//! The statements of an automaton. Each state keeps how many attempts are in it, and when the oldest of them began.

use fud3_sim_automata::{Automaton, Decision, Target, Verdict};
use fud3_sim_ir::{self as ir, BinaryOp, Place, Stmt};
use fud3_source::Span;

use super::{COUNT, Monitor, Verdicts, any, both};
use crate::lower::frame::Frame;
use crate::lower::{build, sampled};

/// Some attempts that move together.
struct Group {
    count: ir::Expr,
    began: ir::Expr,
}

/// Where groups arrive during one step.
struct Sink {
    count: Place,
    began: Option<Place>,
}

struct Sinks {
    /// By state, less one.
    states: Vec<Sink>,
    failures: Sink,
    passes: Sink,
    vacuous: Sink,
}

pub(super) fn lower(
    f: &mut Frame,
    automaton: &Automaton,
    conditions: Vec<ir::Expr>,
    starts: ir::Expr,
    is_abandoned: ir::Expr,
    span: Span,
    out: &mut Vec<Stmt>,
) -> Monitor {
    let conditions: Vec<_> = conditions.into_iter().map(|condition| f.shared(condition, out)).collect();
    let later = &automaton.states[1..];
    let registers = later.iter().map(|state| {
        let count = f.lw.hidden(f.at, "$state", if state.is_shared { COUNT } else { ir::Type::BIT }, span);
        (count, f.lw.hidden(f.at, "$began", COUNT, span))
    });
    let registers: Vec<_> = registers.collect();
    let mut sink = |ty: &ir::Type, began: Option<ir::Expr>| Sink {
        count: f.temporary(build::zero(ty.clone()), out),
        began: began.map(|began| f.temporary(began, out)),
    };
    let sinks = Sinks {
        states: registers.iter().map(|(count, began)| sink(&count.ty, Some(began.to_expr()))).collect(),
        failures: sink(&COUNT, Some(build::zero(COUNT))),
        passes: sink(&COUNT, None),
        vacuous: sink(&COUNT, None),
    };

    let mut moves = Vec::new();
    for (state, (count, began)) in later.iter().zip(&registers) {
        let group = Group { count: count.to_expr(), began: began.to_expr() };
        moves.push(Stmt::if_else(any(count.to_expr()), sinks.decide(&state.decision, &group, &conditions), Vec::new()));
    }
    build::branch([(build::not(is_abandoned), moves)], Vec::new(), out);
    let new = Group { count: build::boolean(true), began: sampled::now(f.lw.location(span)) };
    build::branch([(starts, sinks.decide(&automaton.states[0].decision, &new, &conditions))], Vec::new(), out);
    for ((count, began), sink) in registers.iter().zip(&sinks.states) {
        out.push(Stmt::non_blocking(count.clone(), sink.count.to_expr()));
        out.extend(sink.began.iter().map(|next| Stmt::non_blocking(began.clone(), next.to_expr())));
    }

    let open = later.iter().zip(&registers).filter(|(state, _)| state.fails_at_end);
    let open: Vec<_> =
        open.map(|(_, (count, began))| Group { count: count.to_expr(), began: began.to_expr() }).collect();
    let conclusion = (!open.is_empty()).then(|| conclude(f, &open, span));
    Monitor {
        verdicts: verdicts(&sinks.failures, sinks.passes.count.to_expr(), sinks.vacuous.count.to_expr()),
        conclusion,
        is_compiled: true,
    }
}

fn conclude(f: &mut Frame, open: &[Group], span: Span) -> (Vec<Stmt>, Verdicts) {
    let [count, began] = ["$failures", "$began"].map(|name| f.lw.hidden(f.at, name, COUNT, span));
    let failures = Sink { count, began: Some(began) };
    let body = open.iter().map(|group| Stmt::if_else(any(group.count.clone()), failures.receive(group), Vec::new()));
    (body.collect(), verdicts(&failures, build::zero(COUNT), build::zero(COUNT)))
}

fn verdicts(failures: &Sink, passes: ir::Expr, vacuous: ir::Expr) -> Verdicts {
    let began = failures.began.as_ref().map_or(build::zero(COUNT), Place::to_expr);
    Verdicts { failures: failures.count.to_expr(), passes, vacuous, began }
}

impl Sinks {
    fn decide(&self, decision: &Decision, group: &Group, conditions: &[ir::Expr]) -> Vec<Stmt> {
        match decision {
            Decision::Test(condition, then, otherwise) => {
                let [then, otherwise] = [then, otherwise].map(|next| self.decide(next, group, conditions));
                vec![Stmt::if_else(conditions[condition.0 as usize].clone(), then, otherwise)]
            }
            Decision::Go(Target { verdict, state }) => {
                let verdict = verdict.map(|verdict| match verdict {
                    Verdict::Fail => &self.failures,
                    Verdict::Pass => &self.passes,
                    Verdict::Vacuous => &self.vacuous,
                });
                let state = state.map(|state| &self.states[state - 1]);
                verdict.into_iter().chain(state).flat_map(|sink| sink.receive(group)).collect()
            }
        }
    }
}

impl Sink {
    fn receive(&self, group: &Group) -> Vec<Stmt> {
        let began = self.began.as_ref().map(|began| (began, Stmt::Assign(began.clone(), group.began.clone())));
        if self.count.ty == ir::Type::BIT {
            let arrive = Stmt::Assign(self.count.clone(), build::boolean(true));
            return began.map(|(_, note)| note).into_iter().chain([arrive]).collect();
        }
        let note_if_oldest = began.map(|(began, note)| {
            let has_older =
                both(any(self.count.to_expr()), build::binary(BinaryOp::Less, began.to_expr(), group.began.clone()));
            Stmt::if_else(build::not(has_older), vec![note], Vec::new())
        });
        let sum = build::binary(BinaryOp::Add, self.count.to_expr(), build::resize(group.count.clone(), 64, false));
        note_if_oldest.into_iter().chain([Stmt::Assign(self.count.clone(), sum)]).collect()
    }
}
