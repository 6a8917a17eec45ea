//! A timing check is two processes: one notes when its window opens, and one measures it (IEEE 1800-2017 31).

use fud3_sim_ir::{self as ir, BinaryOp, Builtin, Expr, Format, Severity, Stmt};

use crate::lower::frame::Frame;
use crate::lower::instances::At;
use crate::lower::stmt::{assign, timing};
use crate::lower::{Lowering, build, expr, process};
use crate::typed::{CheckKind, Event, TimingCheck};

pub(super) fn lower(lw: &mut Lowering, at: At, check: &TimingCheck, slot: u32) {
    let span = check.span;
    // It is 0 until an event after time 0, where signals only take their first values.
    let opened = lw.hidden(at, "$opened", ir::Type::Bits(64), span);
    let on = |f: &mut Frame, event: &Event| ir::ProcessKind::Clocked(timing::triggers(f, std::slice::from_ref(event)));
    let now = |f: &Frame| f.builtin(ir::Type::Bits(64), Builtin::Time, [], span);
    let open = |lw: &mut Lowering| {
        process::add(lw, at, span, |f| (on(f, &check.opens), vec![Stmt::Assign(opened.clone(), now(f))]));
    };
    // Of two events at one time, the one whose process comes first is the earlier.
    let counts_no_time = matches!(check.kind, CheckKind::Hold | CheckKind::Recovery | CheckKind::Skew);
    if counts_no_time {
        open(lw);
    }
    process::add(lw, at, span, |f| {
        let less = |a: &Expr, b: &Expr| build::binary(BinaryOp::Less, a.clone(), b.clone());
        let elapsed = build::binary(BinaryOp::Sub, now(f), opened.to_expr());
        let limit = super::time_at(f, build::int(slot.into()));
        let mut tests = vec![less(&Expr::number(64, 0), &opened.to_expr())];
        tests.push(if check.kind == CheckKind::Skew { less(&limit, &elapsed) } else { less(&elapsed, &limit) });
        if !counts_no_time {
            let threshold = super::ticks(check.threshold, f.body().timescale(), f.lw.design.precision);
            tests.push(less(&Expr::number(64, threshold), &elapsed));
        }
        let violated = Stmt::if_else(build::chain(BinaryOp::And, tests), violation(f, check), Vec::new());
        (on(f, &check.closes), vec![violated])
    });
    if !counts_no_time {
        open(lw);
    }
}

fn violation(f: &mut Frame, check: &TimingCheck) -> Vec<Stmt> {
    let [opens, closes] = [&check.opens, &check.closes].map(|event| f.lw.sources.text(event.value.span));
    let message = format!("`${}` is violated, from `{opens}` to `{closes}`", check.kind.name());
    let report = Builtin::Report(Severity::Warning, Format::message(&message, f.path()).into());
    let mut body = vec![Stmt::builtin(report, [], f.lw.location(check.span))];
    f.behaviour.effects = true;
    if let Some(notifier) = &check.notifier {
        let notifier = expr::value(f, notifier);
        let toggled = build::identical(notifier.clone(), build::boolean(false));
        assign::blocking(f, notifier, toggled, check.span, &mut body);
    }
    body
}
