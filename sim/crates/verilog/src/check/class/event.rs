//! Events as handles, and waiting for several in order (IEEE 1800-2017 15.5).

use fud3_sim_verilog_syntax::ast;
use fud3_source::Span;

use crate::check::stmt::build::{self, Temporaries};
use crate::check::{Context, expr, stmt};
use crate::error::{Result, Rule};
use crate::typed::{BinaryOp, Expr, ExprKind, ObjectExpr, Stmt, StmtKind, Type};

/// Notes that a value of this type is assigned, compared or tested, which a plain event cannot be.
pub fn need_handles_for(cx: Context, ty: &Type) {
    if *ty == Type::Event {
        cx.compilation.has_event_handles.set(true);
    }
}

/// The event behind a handle of one. Any other value stays as it is.
pub fn plain(value: Expr) -> Expr {
    let span = value.span;
    if value.ty == Type::EVENT_HANDLE { ObjectExpr::Event(value).typed(Type::Event, span) } else { value }
}

/// A plain event counts its triggers, so the statement compares each with what it was at the start.
pub fn wait_order<'a>(cx: Context<'a>, syntax: &'a ast::WaitOrder, span: Span) -> Result<StmtKind> {
    let mut block = Temporaries::new(cx, span);
    let mut has_fired = Vec::new();
    for event in &syntax.events {
        let event = plain(expr::alone(cx, event)?);
        if event.ty != Type::Event {
            return Rule::Type.fail(event.span, format!("`wait_order` takes events, not a {}", event.ty));
        }
        let before = block.add(event.clone());
        has_fired.push(Expr::new(build::boolean(), ExprKind::Binary(BinaryOp::Ne, event.into(), before.into()), span));
    }
    let is_in_order = block.add(Expr::constant(build::boolean(), true, span));
    for (position, next) in has_fired.iter().enumerate() {
        let either = |a: Expr, b: Expr| {
            Expr::new(build::boolean(), ExprKind::Binary(BinaryOp::LogicalOr, a.into(), b.into()), span)
        };
        let any = has_fired[position + 1..].iter().cloned().fold(next.clone(), either);
        let wait = StmtKind::Wait(any, build::assign(is_in_order.clone(), next.clone()).into());
        block.push(build::if_else(is_in_order.clone(), Stmt { kind: wait, span }, None));
    }
    let [pass, fail] = [&syntax.pass, &syntax.fail].map(|action| action.as_ref().map(|it| stmt::check(cx, it)));
    let fail = fail.unwrap_or_else(|| build::error("the events of `wait_order` came in another order", span));
    block.push(build::if_else(is_in_order, pass.unwrap_or(Stmt { kind: StmtKind::Empty, span }), Some(fail)));
    Ok(block.finish())
}
