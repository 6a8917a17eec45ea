//! Defers the actions of `assert #0` and `assert final` (IEEE 1800-2017 16.4).
//!
//! A process may run on values that are about to change. So an action waits for the Reactive region, in a thread of
//! its own, and is dropped if an event has woken the process again by then. The runtime does the same for a plain report
//! from logic, which therefore needs nothing here and stays in machine code. So does a block that runs once an edge.

use fud3_sim_ir::{self as ir, Argument, BinaryOp, Builtin, ExprKind, LateRegion, Node, Place, Stmt, Verification};
use fud3_sim_passes::Storage;
use fud3_source::Span;

use super::frame::Frame;
use super::stmt::spawn::{locals_in, renumber};
use super::{build, program, routine, stmt};
use crate::typed;

const COUNT: ir::Type = ir::Type::Bits(64);

/// What starts the code that is being lowered.
#[derive(Default)]
pub(super) enum Runs {
    /// It is a thread, a task or a function.
    #[default]
    Freely,
    OnEdges,
    /// With the count of its starts, once an action needs that.
    OnChanges(Option<Place>),
}

/// Lowers the body of a block that waits at its start.
pub(super) fn body(f: &mut Frame, is_level_sensitive: bool, stmt: &typed::Stmt) -> Vec<Stmt> {
    f.runs = if is_level_sensitive { Runs::OnChanges(None) } else { Runs::OnEdges };
    let mut body = stmt::body(f, stmt);
    if let Runs::OnChanges(Some(count)) = &f.runs {
        body.insert(0, build::increment(count, 1));
    }
    body
}

/// The action's own variables are the locals from `first` on.
pub(super) fn action(f: &mut Frame, mut action: Vec<Stmt>, first: usize, span: Span) -> Vec<Stmt> {
    if action.is_empty() || needs_the_frame(f, &action, first) {
        return action;
    }
    let location = f.lw.location(span);
    let wakes = match &mut f.runs {
        Runs::Freely if f.may_wait => ir::Expr::builtin(COUNT, Verification::ParentWakes.into(), [], location),
        Runs::OnChanges(count) if !action.iter().all(is_report) => {
            count.get_or_insert_with(|| f.lw.hidden(f.at, "$runs", COUNT, span)).to_expr()
        }
        _ => return action,
    };
    let mut now = Vec::new();
    if let [call] = &mut action[..] {
        for argument in arguments_of(call) {
            if let Argument::In(value) = argument {
                *value = f.temporary(value.clone(), &mut now).to_expr();
            }
        }
    }
    // Only the new thread has the process for its parent.
    let mut later = Vec::new();
    let seen = f.temporary(wakes.clone(), if matches!(f.runs, Runs::Freely) { &mut later } else { &mut now });
    later.extend([
        program::resume_in(LateRegion::Reactive, location),
        Stmt::Delay(ir::Expr::number(64, 0)),
        Stmt::if_else(build::binary(BinaryOp::Equal, seen.to_expr(), wakes), action, Vec::new()),
    ]);

    let mut used = locals_in(&later);
    used.sort_unstable();
    used.dedup();
    renumber(&mut later, &used);
    let copies: Vec<_> = used.iter().map(|&local| Place::local(local, f.locals[local.index()].clone())).collect();
    let callee = routine::add(f.lw, "$deferred".to_owned(), span);
    let routine = &mut f.lw.design.routines[callee.index()];
    routine.locals = copies.iter().map(|copy| copy.ty.clone()).collect();
    routine.body = later;
    f.behaviour.effects = true;
    let arguments = copies.iter().map(|copy| Argument::In(copy.to_expr())).collect();
    now.push(Stmt::Spawn(ir::Call { callee, arguments, location }));
    now
}

/// The standard allows only one call as an action. Any other is deferred too, unless it writes a local or jumps.
fn needs_the_frame(f: &Frame, action: &[Stmt], first: usize) -> bool {
    let statics = f.statics();
    let mut is_needed = false;
    ir::walk(action, &mut |node| {
        is_needed |= match (node, Storage::of(node)) {
            (Node::Place(_), Some(Storage::Local(local))) => {
                local.index() < first || statics.iter().any(|&(_, other)| other == local)
            }
            _ => matches!(node, Node::Stmt(Stmt::Exit(_))),
        };
    });
    is_needed
}

fn is_report(stmt: &Stmt) -> bool {
    let Stmt::Eval(ir::Expr { kind: ExprKind::Builtin(call), .. }) = stmt else { return false };
    matches!(call.callee, Builtin::Report(..))
}

fn arguments_of(stmt: &mut Stmt) -> &mut [Argument] {
    match stmt {
        Stmt::Call(call) => &mut call.arguments,
        Stmt::Eval(ir::Expr { kind: ExprKind::Call(call), .. }) => &mut call.arguments,
        Stmt::Eval(ir::Expr { kind: ExprKind::Builtin(call), .. }) => &mut call.arguments,
        _ => &mut [],
    }
}
