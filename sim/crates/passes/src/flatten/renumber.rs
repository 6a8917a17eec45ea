//! Fits a copy of a module to the ids, the paths and the time of the design that it joins.

use rustc_hash::FxHashMap;

use fud3_sim_ir::{BinaryOp, Builtin, Design, Expr, ExprKind, Label, NodeMut, ObjectOp, ScopeId, Stmt};

pub(super) struct Numbers<'a> {
    pub scopes: &'a [ScopeId],
    /// How many routines come before the module's.
    pub routines: u32,
    /// How many classes do.
    pub classes: u32,
    /// The first that is free.
    pub label: &'a mut Label,
}

pub(super) fn ids(part: &mut Design, numbers: Numbers<'_>) {
    let place = |scope: &mut ScopeId| *scope = numbers.scopes[scope.index()];
    part.scopes.iter_mut().flat_map(|scope| &mut scope.parent).for_each(place);
    part.vars.iter_mut().for_each(|var| place(&mut var.scope));
    part.processes.iter_mut().for_each(|process| place(&mut process.scope));
    part.classes.iter_mut().flat_map(|class| &mut class.bases).for_each(|base| base.0 += numbers.classes);
    for (class, target) in part.routines.iter_mut().flat_map(|routine| &mut routine.overrides) {
        class.0 += numbers.classes;
        target.0 += numbers.routines;
    }
    let mut labels = FxHashMap::default();
    part.rewrite(&mut |node| match node {
        NodeMut::Stmt(Stmt::Block(label, _) | Stmt::Exit(label) | Stmt::Disable(label)) => {
            let fresh = Label(numbers.label.0 + labels.len() as u32);
            *label = *labels.entry(*label).or_insert(fresh);
        }
        NodeMut::Stmt(Stmt::Call(call) | Stmt::Spawn(call)) => call.callee.0 += numbers.routines,
        NodeMut::Expr(Expr { kind: ExprKind::Call(call), .. }) => call.callee.0 += numbers.routines,
        NodeMut::Expr(Expr { kind: ExprKind::Builtin(call), .. }) => {
            if let Builtin::Foreign(callee) = &mut call.callee {
                callee.for_each_scope(place);
            }
            if let Builtin::Object(ObjectOp::New(class) | ObjectOp::IsA(class)) = &mut call.callee {
                class.0 += numbers.classes;
            }
            if let Builtin::DumpVars { scopes, signals } = &mut call.callee {
                scopes.iter_mut().chain(signals.iter_mut().map(|(scope, _)| scope)).for_each(place);
            }
        }
        _ => {}
    });
    numbers.label.0 += labels.len() as u32;
}

/// Puts the path of the instance in place of the name of the root.
pub(super) fn paths(part: &mut Design, root: &str, instance: impl Fn() -> String) {
    for_each_caller(part, |scope, _| {
        if let Some(below) = scope.strip_prefix(root).filter(|below| below.is_empty() || below.starts_with('.')) {
            *scope = instance() + below;
        }
    });
}

/// Makes it count in ticks of `precision`.
pub(super) fn times(part: &mut Design, has_timescale: bool, precision: i8) {
    if !has_timescale {
        return for_each_caller(part, |_, time_unit| *time_unit = precision);
    }
    if part.precision <= precision {
        return;
    }
    let factor = 10u64.saturating_pow(part.precision.abs_diff(precision).into());
    let scale = |op, ticks: &mut Expr| {
        let factor = Expr::number(64, factor);
        *ticks = match (ticks.as_bits(), factor.as_bits()) {
            (Some(ticks), Some(factor)) => Expr::bits(BinaryOp::apply(op, ticks, factor)),
            _ => Expr::binary(op, ticks.clone(), factor),
        };
    };
    part.rewrite(&mut |node| match node {
        NodeMut::Stmt(Stmt::Delay(ticks)) => scale(BinaryOp::Mul, ticks),
        NodeMut::Stmt(Stmt::NonBlocking { delay: Some(ticks), .. } | Stmt::Inertial { delay: ticks, .. }) => {
            scale(BinaryOp::Mul, ticks);
        }
        NodeMut::Expr(now) if matches!(&now.kind, ExprKind::Builtin(call) if call.callee == Builtin::Time) => {
            scale(BinaryOp::Div, now);
        }
        _ => {}
    });
}

/// Visits the scope and the time unit of each call that prints or scans.
fn for_each_caller(part: &mut Design, mut visit: impl FnMut(&mut String, &mut i8)) {
    part.rewrite(&mut |node| {
        let NodeMut::Expr(Expr { kind: ExprKind::Builtin(call), .. }) = node else { return };
        match &mut call.callee {
            Builtin::Print { format, .. } | Builtin::Format(format) | Builtin::Report(_, format) => {
                visit(&mut format.scope, &mut format.time_unit);
            }
            Builtin::Scan { scope, time_unit } => visit(scope, time_unit),
            _ => {}
        }
    });
}
