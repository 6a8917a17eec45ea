//! Programs (IEEE 1800-2017 24): their threads run in the Reactive region, and the run ends with the last of them.

use std::collections::BTreeMap;

use fud3_sim_ir::{self as ir, BinaryOp, Builtin, Label, LateRegion, Place, RoutineId, Stmt, Verification};
use fud3_source::Span;

use super::coverage::Owner;
use super::frame::Frame;
use super::instances::InstanceId;
use super::{Lowering, build, routine, stmt};
use crate::typed::{self, BodyKind};

#[derive(Default)]
pub(super) struct Programs(BTreeMap<InstanceId, Program>);

struct Program {
    /// One around each `initial` block.
    labels: Vec<Label>,
    /// How many of those have ended.
    ended: Place,
    /// Ends them all, and the threads that they have forked.
    exit: RoutineId,
    /// What each calls as it ends.
    on_end: RoutineId,
}

pub(super) fn service(f: &mut Frame, stmt: &typed::Stmt) -> (ir::ProcessKind, Vec<Stmt>) {
    f.may_wait = true;
    f.is_watched = true;
    (ir::ProcessKind::Thread, stmt::body(f, stmt))
}

pub(super) fn resume_in(region: LateRegion, location: ir::Location) -> Stmt {
    Stmt::builtin(Verification::ResumeIn(region).into(), [], location)
}

/// The body of an `initial` block, in a program or not.
pub(super) fn initial(f: &mut Frame, stmt: &typed::Stmt) -> Vec<Stmt> {
    f.lw.counters.owner = Owner::Threads;
    let body = stmt::body(f, stmt);
    if !matches!(f.body().kind, BodyKind::Program) || body.is_empty() {
        return body;
    }
    let label = f.lw.labels.fresh();
    let program = of(f, stmt.span);
    program.labels.push(label);
    let on_end = program.on_end;
    vec![
        resume_in(LateRegion::Reactive, f.lw.location(stmt.span)),
        Stmt::Delay(ir::Expr::number(64, 0)),
        Stmt::Block(label, body),
        Stmt::Eval(routine::call(f.lw, on_end, ir::Type::unit())),
    ]
}

/// `$exit`. Outside a program it is `$finish`.
pub(super) fn exit(f: &mut Frame, span: Span) -> ir::Expr {
    f.behaviour.effects = true;
    if !matches!(f.body().kind, BodyKind::Program) {
        return ir::Expr::builtin(ir::Type::unit(), Builtin::Finish, [], f.lw.location(span));
    }
    let exit = of(f, span).exit;
    routine::call(f.lw, exit, ir::Type::unit())
}

fn of<'p>(f: &'p mut Frame, span: Span) -> &'p mut Program {
    if !f.lw.programs.0.contains_key(&f.at.instance) {
        let ended = f.lw.hidden(f.at, "$ended", ir::Type::INT, span);
        let [exit, on_end] = ["$exit", "$end"].map(|name| routine::add(f.lw, name.to_owned(), span));
        f.lw.programs.0.insert(f.at.instance, Program { labels: Vec::new(), ended, exit, on_end });
    }
    f.lw.programs.0.get_mut(&f.at.instance).expect("it has just been added")
}

/// Gives the routines their bodies, now that all `initial` blocks are known.
pub(super) fn finish(lw: &mut Lowering) {
    let programs = &lw.programs.0;
    let has_ended =
        |it: &Program| build::binary(BinaryOp::Equal, it.ended.to_expr(), build::int(it.labels.len() as i64));
    for program in programs.values() {
        let exit: Vec<_> = program.labels.iter().map(|&label| Stmt::Disable(label)).collect();
        lw.design.routines[program.exit.index()].body = exit.clone();
        let on_end = &mut lw.design.routines[program.on_end.index()];
        let have_ended = build::chain(BinaryOp::And, programs.values().map(has_ended).collect());
        on_end.body = vec![
            build::increment(&program.ended, 1),
            Stmt::if_else(has_ended(program), exit, Vec::new()),
            Stmt::if_else(
                have_ended,
                vec![Stmt::builtin(Builtin::Finish, [build::int(0)], on_end.location)],
                Vec::new(),
            ),
        ];
    }
}
