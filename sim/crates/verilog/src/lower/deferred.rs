//! Defers the actions of `assert #0` and `assert final` in level-sensitive blocks (IEEE 1800-2017 16.4).
//!
//! Such a block may run on values that are about to change. So an action waits for the Reactive region, in a thread of
//! its own, and is dropped if the block has run again by then. The runtime does the same for a plain report from logic,
//! which therefore needs nothing here and stays in machine code.

use fud3_sim_ir::{self as ir, Argument, BinaryOp, Builtin, ExprKind, LateRegion, LocalId, Node, Place, Stmt};
use fud3_sim_passes::Storage;
use fud3_source::Span;

use super::frame::Frame;
use super::{build, program, routine, stmt};
use crate::typed;

const COUNT: ir::Type = ir::Type::Bits(64);

#[derive(Default)]
pub(super) struct Runs {
    is_level_sensitive: bool,
    /// How often the block has started, once an action needs to know.
    count: Option<Place>,
}

/// Lowers the body of a level-sensitive block.
pub(super) fn body(f: &mut Frame, stmt: &typed::Stmt) -> Vec<Stmt> {
    f.runs.is_level_sensitive = true;
    let mut body = stmt::body(f, stmt);
    body.splice(..0, f.runs.count.as_ref().map(|count| build::increment(count, 1)));
    body
}

pub(super) fn action(f: &mut Frame, action: Vec<Stmt>, span: Span) -> Vec<Stmt> {
    if !f.runs.is_level_sensitive || action.iter().all(is_report) {
        return action;
    }
    let mut values = Vec::new();
    let mut later = action.clone();
    if let [call] = &mut later[..] {
        for argument in arguments_of(call) {
            if let Argument::In(value) = argument {
                let local = Place::local(LocalId(values.len() as u32), value.ty.clone());
                values.push(std::mem::replace(value, local.to_expr()));
            }
        }
    }
    // The standard allows only one call. Anything else is deferred too, unless it needs the block's own frame.
    let mut locals = 0;
    let mut leaves = false;
    ir::walk(&later, &mut |node| {
        locals += usize::from(matches!(Storage::of(node), Some(Storage::Local(_))));
        leaves |= matches!(node, Node::Stmt(Stmt::Exit(_)));
    });
    if locals > values.len() || leaves {
        return action;
    }

    let count = f.runs.count.get_or_insert_with(|| f.lw.hidden(f.at, "$runs", COUNT, span)).to_expr();
    let is_current =
        build::binary(BinaryOp::Equal, Place::local(LocalId(values.len() as u32), COUNT).to_expr(), count.clone());
    values.push(count);
    let location = f.lw.location(span);
    let callee = routine::add(f.lw, "$deferred".to_owned(), span);
    let routine = &mut f.lw.design.routines[callee.index()];
    routine.locals = values.iter().map(|value| value.ty.clone()).collect();
    routine.body = vec![
        program::resume_in(LateRegion::Reactive, location),
        Stmt::Delay(ir::Expr::number(64, 0)),
        Stmt::if_else(is_current, later, Vec::new()),
    ];
    f.behaviour.effects = true;
    vec![Stmt::Spawn(ir::Call { callee, arguments: values.into_iter().map(Argument::In).collect(), location })]
}

fn is_report(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Eval(ir::Expr { kind: ExprKind::Builtin(call), .. }) if matches!(call.callee, Builtin::Report(..)))
}

fn arguments_of(stmt: &mut Stmt) -> &mut [Argument] {
    match stmt {
        Stmt::Call(call) => &mut call.arguments,
        Stmt::Eval(ir::Expr { kind: ExprKind::Call(call), .. }) => &mut call.arguments,
        Stmt::Eval(ir::Expr { kind: ExprKind::Builtin(call), .. }) => &mut call.arguments,
        _ => &mut [],
    }
}
