//! Lowers module paths and timing checks. All their times are in one table, which `$sdf_annotate` may rewrite.

mod checks;
mod paths;

use fud3_sim_ir::timing::{self, Annotatable, Cell, Pin, TRANSITIONS};
use fud3_sim_ir::{self as ir, Bits, Builtin, Place, Value, VarId};
use fud3_source::Span;
use rustc_hash::FxHashMap;

use super::frame::Frame;
use super::instances::{At, InstanceId};
use super::{Lowering, build, expr};
use crate::typed::{Body, Edge, Expr, Timescale};

#[derive(Default)]
pub(super) struct Timings {
    table: Option<Place>,
    /// Where the times of each instance start: those of its paths, and then those of its checks.
    starts: Vec<(InstanceId, u32)>,
    /// For each output that has paths, the variable which follows it after their delays.
    delayed: FxHashMap<VarId, VarId>,
}

pub(super) fn declare(lw: &mut Lowering) {
    let mut times = Vec::new();
    for instance in lw.instances.ids() {
        let body = lw.instances[instance].body;
        if body.paths.is_empty() && body.timing_checks.is_empty() {
            continue;
        }
        lw.timings.starts.push((instance, times.len() as u32));
        let ticks = |time| ticks(time, body.timescale(), lw.design.precision);
        for path in &body.paths {
            let given: Vec<_> = path.delays.iter().map(|&delay| Some(ticks(delay))).collect();
            times.extend(timing::transitions(&given).expect("the parser has counted them").into_iter().flatten());
        }
        times.extend(body.timing_checks.iter().map(|check| ticks(check.limit)));
    }
    let Some(&(first, _)) = lw.timings.starts.first() else { return };
    let ty = ir::Type::array(ir::Type::Bits(64), times.len() as u32);
    let times = Value::Items(times.into_iter().map(|time| Bits::from_u64(64, time).into()).collect());
    let span = lw.instances[first].body.span;
    lw.timings.table = Some(Frame::new(lw, first.root()).add_var("$timings", build::constant(ty, times), span));
}

fn ticks(time: f64, Timescale { unit, precision }: Timescale, tick: i8) -> u64 {
    let steps = (time * 10f64.powi((unit - precision).into())).round() as u64;
    steps.saturating_mul(10u64.pow((precision - tick) as u32))
}

pub(super) fn lower(lw: &mut Lowering, instance: InstanceId) {
    let Ok(found) = lw.timings.starts.binary_search_by_key(&instance, |(instance, _)| *instance) else { return };
    let start = lw.timings.starts[found].1;
    let body = lw.instances[instance].body;
    paths::lower(lw, instance.root(), start);
    for (slot, check) in (first_check(body, start)..).zip(&body.timing_checks) {
        checks::lower(lw, instance.root(), check, slot);
    }
}

fn first_check(body: &Body, start: u32) -> u32 {
    start + (body.paths.len() * TRANSITIONS) as u32
}

/// Makes the inside of an output port read what has come through the paths.
pub(super) fn delay(lw: &Lowering, view: &mut ir::Expr) {
    ir::NodeMut::Expr(view).rewrite(&mut |node| {
        if let ir::NodeMut::Expr(ir::Expr { kind: ir::ExprKind::Var(var), .. }) = node {
            *var = lw.timings.delayed.get(var).copied().unwrap_or(*var);
        }
    });
}

fn time_at(f: &Frame, slot: ir::Expr) -> ir::Expr {
    f.lw.timings.table.as_ref().expect("the instance has times").to_expr().element(slot)
}

/// `$sdf_annotate`.
pub(super) fn annotate(f: &mut Frame, file: &Expr, scope: At, span: Span) -> ir::Expr {
    f.behaviour.effects = true;
    let Some(table) = f.lw.timings.table.clone() else {
        let message = "`$sdf_annotate` finds no path and no timing check; they count only under `-gspecify`";
        return f.builtin(ir::Type::unit(), Builtin::Doubt(message.into()), [], span);
    };
    let root = f.lw.path(scope);
    let mut cells = Vec::new();
    for (id, start) in f.lw.timings.starts.clone() {
        let path = f.lw.path(id.root());
        let instance =
            path.strip_prefix(&root).and_then(|rest| if rest.is_empty() { Some(rest) } else { rest.strip_prefix('.') });
        cells.extend(instance.map(|instance| cell(f.lw, instance, f.lw.instances[id].body, start)));
    }
    let callee = Builtin::Annotate(Annotatable { precision: f.lw.design.precision, cells }.into());
    let file = expr::value(f, file);
    f.changing(ir::Type::unit(), callee, table, [file], span)
}

fn cell(lw: &Lowering, instance: &str, body: &Body, start: u32) -> Cell {
    let text = |expr: &Expr| lw.sources.text(expr.span).to_owned();
    let pin = |expr: &Expr, edge: Option<Edge>| Pin {
        name: text(expr),
        rises: edge.filter(|&edge| edge != Edge::Both).map(|edge| edge == Edge::Pos),
    };
    let paths = (start..).step_by(TRANSITIONS).zip(&body.paths).map(|(slot, path)| timing::Arc {
        kind: "iopath".into(),
        pins: [pin(&path.source, path.edge), pin(&path.target, None)],
        condition: if path.is_default { Some("else".into()) } else { path.condition.as_ref().map(text) },
        slot,
    });
    let checks = (first_check(body, start)..).zip(&body.timing_checks).map(|(slot, check)| timing::Arc {
        kind: check.kind.name().into(),
        pins: [&check.opens, &check.closes].map(|event| pin(&event.value, event.edge)),
        condition: None,
        slot,
    });
    Cell { instance: instance.into(), module: body.name.clone(), arcs: paths.chain(checks).collect() }
}
