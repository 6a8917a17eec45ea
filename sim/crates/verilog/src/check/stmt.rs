//! Checks procedural statements. One with a mistake becomes invalid, and the check goes on inside it and after it.

pub(super) mod block;
mod branch;
pub(super) mod build;
mod random;
pub(super) mod timing;

use fud3_sim_ir::Hold;
use fud3_sim_verilog_syntax::ast::{self, AssignKind};
use fud3_source::Span;

use super::expr::target::{self, Writer};
use super::{Context, call, class, expr, subroutine};
use crate::error::{Result, Rule};
use crate::typed::{Assert, Assign, Expr, ExprKind, Loop, Stmt, StmtKind, Timing, Type};

pub(super) fn check<'a>(cx: Context<'a>, syntax: &'a ast::Stmt) -> Stmt {
    or_invalid(cx, kind(cx, syntax), syntax.span)
}

fn or_invalid(cx: Context, kind: Result<StmtKind>, span: Span) -> Stmt {
    let kind = kind.inspect_err(|error| cx.report(error)).unwrap_or_else(StmtKind::Invalid);
    Stmt { kind, span }
}

fn all<'a>(cx: Context<'a>, syntax: &'a [ast::Stmt]) -> Vec<Stmt> {
    syntax.iter().map(|stmt| check(cx, stmt)).collect()
}

/// The body of a loop.
fn round<'a>(cx: Context<'a>, syntax: &'a ast::Stmt) -> Stmt {
    let cx = cx.with(|flags| {
        flags.in_loop = true;
        flags.runs_once = false;
    });
    check(cx, syntax)
}

fn kind<'a>(cx: Context<'a>, syntax: &'a ast::Stmt) -> Result<StmtKind> {
    use ast::StmtKind as Syntax;
    let span = syntax.span;
    let simple_loop =
        |condition, body| StmtKind::Loop(Loop { init: Vec::new(), condition, step: Vec::new(), body }.into());
    Ok(match &syntax.kind {
        Syntax::Null => StmtKind::Empty,
        Syntax::Block(it) => block::block(cx, it, span)?,
        Syntax::Assign(assign) => assignment(cx, assign, span)?,
        Syntax::Expr(expr) => expression(cx, expr)?,
        Syntax::If(it) => branch::if_else(cx, it)?,
        Syntax::Case(it) => branch::case(cx, it)?,
        Syntax::For(it) => block::for_loop(cx, it, span)?,
        Syntax::Foreach(it) => block::foreach(cx, it, span)?,
        Syntax::While(condition, body) => {
            let condition = reported(cx, expr::condition(cx, condition));
            let body = round(cx, body);
            simple_loop(Some(condition?), body)
        }
        Syntax::DoWhile(body, condition) => StmtKind::DoWhile(round(cx, body).into(), expr::condition(cx, condition)?),
        Syntax::Repeat(count, body) => {
            let count = reported(cx, expr::integral(cx, count));
            let body = round(cx, body);
            StmtKind::Repeat(count?, body.into())
        }
        Syntax::Forever(body) => simple_loop(None, round(cx, body)),
        Syntax::Break
            if !cx.flags.in_loop
                && !cx.flags.in_fork
                && cx.home.subroutine().is_some_and(subroutine::is_production) =>
        {
            random::leave_sequence(cx, span)?
        }
        Syntax::Break | Syntax::Continue if !cx.flags.in_loop => {
            return Rule::Jump.fail(span, "this is not inside a loop of the same thread");
        }
        Syntax::Break => StmtKind::Break,
        Syntax::Continue => StmtKind::Continue,
        Syntax::Return(value) => StmtKind::Return(returned(cx, value.as_ref(), span)?),
        Syntax::Timed(control, body) => {
            let control = reported(cx, timing::control(cx, control));
            let body = check(cx, body);
            StmtKind::Timed(control?.into(), body.into())
        }
        Syntax::Wait(condition, body) => {
            let condition = reported(cx, expr::condition(cx, condition));
            let body = check(cx, body);
            StmtKind::Wait(condition?, body.into())
        }
        Syntax::WaitFork => StmtKind::WaitFork,
        Syntax::WaitOrder(it) => class::event::wait_order(cx, it, span)?,
        Syntax::Constraint(it) => StmtKind::Expr(class::constraint::check(cx, it, span)?),
        Syntax::RandCase(arms) => random::rand_case(cx, arms, span)?,
        Syntax::RandSequence(it) => random::rand_sequence(cx, it, span)?,
        Syntax::RandJoin(it) => random::rand_join(cx, it, span)?,
        Syntax::DisableFork => StmtKind::DisableFork,
        Syntax::Trigger(event) => timing::trigger(cx, event, false, None)?,
        Syntax::NonblockingTrigger(control, event) => timing::trigger(cx, event, true, control.as_deref())?,
        Syntax::Disable(target) => block::disable(cx, target)?,
        Syntax::Force(sides) => hold(cx, sides, Hold::Force)?,
        Syntax::ProceduralAssign(sides) => hold(cx, sides, Hold::Assign)?,
        Syntax::Release(held) => StmtKind::Release(Hold::Force, target::target(cx, held, Writer::Force)?),
        Syntax::Deassign(held) => StmtKind::Release(Hold::Assign, target::target(cx, held, Writer::Hold)?),
        Syntax::Concurrent(assertion) => super::assertion::check(cx, assertion, span)?,
        Syntax::Assert(assert) => {
            let condition = reported(cx, expr::condition(cx, &assert.condition));
            let [pass, fail] = [&assert.pass, &assert.fail].map(|action| action.as_ref().map(|it| check(cx, it)));
            let assert = Assert { kind: assert.kind, is_deferred: assert.deferred, condition: condition?, pass, fail };
            StmtKind::Assert(assert.into())
        }
    })
}

/// Reports an error in the head of a statement at once, so that it comes before those in the body.
fn reported<T>(cx: Context, head: Result<T>) -> Result<T> {
    head.inspect_err(|error| cx.report(error))
}

fn blocking(target: Expr, value: Expr) -> StmtKind {
    StmtKind::Assign(Assign { target, value, is_nonblocking: false, timing: None }.into())
}

fn assignment<'a>(cx: Context<'a>, syntax: &'a ast::Assign, span: Span) -> Result<StmtKind> {
    let writer = match syntax.kind {
        AssignKind::Blocking => Writer::Statement,
        AssignKind::Nonblocking if let Some(drive) = super::clocking::drive(cx, syntax, span) => return drive,
        AssignKind::Nonblocking => Writer::Nonblocking,
        AssignKind::Compound(op) => {
            let (target, value) = target::update(cx, op, &syntax.target, expr::operand(cx, &syntax.value), span)?;
            return Ok(blocking(target, value));
        }
    };
    if matches!(syntax.timing, Some(ast::Timing::Cycles(_))) {
        return Rule::Timing.fail(span, "only a drive of a clocking block's output can have `##` within it");
    }
    let is_nonblocking = writer == Writer::Nonblocking;
    let sides = target::assignment(cx, &syntax.target, &syntax.value, writer);
    let ((target, value), timing) =
        cx.both(sides, syntax.timing.as_ref().map(|it| timing::control(cx, it)).transpose())?;
    match &timing {
        Some(Timing::Implicit) => return Rule::Timing.fail(span, "`@*` must stand before a statement"),
        Some(Timing::Event(events) | Timing::Repeat(_, events)) if is_nonblocking => {
            let what = "the event control of a non-blocking assignment";
            events.iter().try_for_each(|event| target::refuse_automatic(cx, &event.value, what))?;
        }
        _ => {}
    }
    Ok(StmtKind::Assign(Assign { target, value, is_nonblocking, timing }.into()))
}

fn expression<'a>(cx: Context<'a>, syntax: &'a ast::Expr) -> Result<StmtKind> {
    let mut value = match &syntax.kind {
        _ if let Some(args) = class::method::as_super_new(cx, syntax) => {
            class::method::initialize(cx, Some(args), syntax.span)?
        }
        ast::ExprKind::Call(it) => call::statement(cx, &it.callee, &it.args, it.with.as_ref(), syntax.span)?,
        ast::ExprKind::Name(_) | ast::ExprKind::Scoped(..) | ast::ExprKind::InClass(..) | ast::ExprKind::Member(..) => {
            call::statement(cx, syntax, &[], None, syntax.span)?
        }
        _ => expr::alone(cx, syntax)?,
    };
    if matches!(syntax.kind, ast::ExprKind::SystemCall(name, _) if cx.name(name) == "$cast") {
        let failure = build::error("the value does not fit the target of `$cast`", syntax.span);
        return Ok(build::if_else(value, Stmt { kind: StmtKind::Empty, span: syntax.span }, Some(failure)).kind);
    }
    while value.ty == Type::Void
        && let ExprKind::Cast(dropped) = value.kind
    {
        value = *dropped;
    }
    Ok(match value.kind {
        ExprKind::Assign(assign) => blocking(assign.target, assign.value),
        _ => StmtKind::Expr(value),
    })
}

fn returned<'a>(cx: Context<'a>, value: Option<&'a ast::Expr>, span: Span) -> Result<Option<Expr>> {
    let (Some(routine), false) = (cx.home.subroutine(), cx.flags.in_fork) else {
        return Rule::Jump.fail(span, "`return` must be in a function or a task, and not inside a `fork`");
    };
    match (&subroutine::signature(cx.compilation, routine)?.result, value) {
        (Some((_, ty)), Some(value)) => expr::assigned(cx, value, ty).map(Some),
        (Some(_), None) => Rule::Jump.fail(span, "this function has a result, so `return` needs a value"),
        (None, Some(value)) => Rule::Jump.fail(value.span, "a task or a `void` function returns no value"),
        (None, None) => Ok(None),
    }
}

/// `force` or a procedural `assign`.
fn hold<'a>(cx: Context<'a>, [target, value]: &'a [ast::Expr; 2], hold: Hold) -> Result<StmtKind> {
    let (target, value) =
        target::assignment(cx, target, value, if hold == Hold::Force { Writer::Force } else { Writer::Hold })?;
    target::refuse_automatic(cx, &value, "a value that is forced or continuously assigned")?;
    Ok(StmtKind::Hold(hold, Box::new([target, value])))
}
