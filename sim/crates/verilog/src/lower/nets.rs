//! Resolves the nets that have several drivers.
//!
//! Each driver gets a variable of its own, and one more process combines them. On a plain wire, drivers that
//! disagree make X, which reads as 0: so it combines them as a `wand` does.

use std::ops::Range;

use fud3_sim_ir::{self as ir, BinaryOp, Bits, Expr, Place, PlaceKind, ProcessKind, Stmt, Type, VarId};
use fud3_sim_verilog_syntax::Lint;

use super::{Lowering, build};
use crate::error::{Rule, refusal};
use crate::typed::NetKind;

struct Driver {
    var: VarId,
    bits: Range<u64>,
    process: usize,
}

/// The bits of a variable's type, counting anything but a vector as one.
fn size(ty: &Type) -> u64 {
    match ty {
        Type::Bits(width) => (*width).into(),
        Type::Array(element, length) => size(element) * u64::from(*length),
        Type::Tuple(fields) => fields.iter().map(size).sum(),
        _ => 1,
    }
}

/// The variable of a place, and its first bit there, if that is fixed.
fn locate(place: &Place) -> Option<(VarId, u64)> {
    let (base, offset) = match &place.kind {
        PlaceKind::Var(var) => return Some((*var, 0)),
        PlaceKind::Slice(base, offset) => (base, u64::from(*offset)),
        PlaceKind::Element(base, index) if let Type::Array(_, length) = base.ty => {
            (base, index.as_bits()?.to_u64().filter(|&at| at < length.into())? * size(&place.ty))
        }
        PlaceKind::Field(base, field) if let Type::Tuple(fields) = &base.ty => {
            (base, fields[..*field as usize].iter().map(size).sum())
        }
        _ => return None,
    };
    locate(base).map(|(var, start)| (var, start + offset))
}

/// Visits the parts of what a continuous process drives.
fn for_each_part(body: &mut [Stmt], visit: &mut impl FnMut(&mut Place)) {
    fn parts(place: &mut Place, visit: &mut impl FnMut(&mut Place)) {
        match &mut place.kind {
            PlaceKind::Concat(all) => all.iter_mut().for_each(|part| parts(part, visit)),
            _ => visit(place),
        }
    }
    for stmt in body {
        if let Stmt::Assign(place, _) | Stmt::Inertial { place, .. } = stmt {
            parts(place, visit);
        }
    }
}

pub(super) fn resolve(lw: &mut Lowering) {
    let mut drivers = Vec::new();
    for (process, _) in lw.processes.iter().enumerate().filter(|(_, notes)| notes.is_continuous) {
        for_each_part(&mut lw.design.processes[process].body, &mut |part| {
            drivers.extend(locate(part).map(|(var, start)| Driver {
                var,
                bits: start..start + size(&part.ty),
                process,
            }));
        });
    }
    drivers.sort_unstable_by_key(|driver| (driver.var, driver.bits.start, driver.process));
    drivers.chunk_by(|a, b| a.var == b.var).for_each(|drivers| resolve_net(lw, drivers));
}

/// `drivers` are those of one variable, by their first bit.
fn resolve_net(lw: &mut Lowering, drivers: &[Driver]) {
    let var = drivers[0].var;
    let wiring = lw.storage.wiring[var.index()];
    let span = |driver: &Driver| lw.processes[driver.process].span;
    let clash = drivers.array_windows().find(|[a, b]| b.bits.start < a.bits.end).map(|[a, b]| (span(a), span(b)));
    let is_whole = drivers[0].bits == (0..size(&lw.design.vars[var.index()].ty));
    let mixed = if is_whole { wiring.assigned.map(|assigned| (span(&drivers[0]), assigned)) } else { None };
    let Some((first, second)) = clash.or(mixed) else { return };

    let name = lw.design.var_path(var);
    if let Some(floating) = lw.storage.floating {
        let refusal = refusal(second, &format!("the tri-state net `{name}`"));
        return lw.report.error(refusal.label(first, "another driver").label(floating, "Z is assigned here"));
    }
    if clash.is_some() && !combine(lw, drivers, wiring.net == Some(NetKind::Wor)) {
        let error = Rule::Assignment.at(second, format!("`{name}` is not a vector, so it cannot have two drivers"));
        return lw.report.error(error.label(first, "the other"));
    }
    if !matches!(wiring.net, Some(NetKind::Wand | NetKind::Wor)) {
        let warning = Lint::MultiDriven.at(second, format!("`{name}` has more than one driver"));
        lw.report.lint_once(warning.label(first, "it is also driven here"));
    }
}

/// Returns whether all that is driven is bits.
fn combine(lw: &mut Lowering, drivers: &[Driver], by_or: bool) -> bool {
    let net = drivers[0].var;
    let template = ir::Var { initial: None, ..lw.design.vars[net.index()].clone() };
    let mut parts = Vec::new();
    for driver in drivers {
        let mut body = std::mem::take(&mut lw.design.processes[driver.process].body);
        for_each_part(&mut body, &mut |part| {
            if locate(part).is_some_and(|(var, _)| var == net) {
                let var = lw.storage.add(&mut lw.design, ir::Var { ty: part.ty.clone(), ..template.clone() });
                let own = Place::var(var, part.ty.clone());
                parts.push((std::mem::replace(part, own.clone()), own.to_expr()));
            }
        });
        lw.design.processes[driver.process].body = body;
    }
    if parts.iter().any(|(part, _)| part.width() == 0) {
        return false;
    }
    let op = if by_or { BinaryOp::Or } else { BinaryOp::And };
    let neutral = if by_or { Bits::zero } else { Bits::ones };
    let body = if parts.iter().all(|(part, _)| *part == parts[0].0) {
        vec![Stmt::Assign(parts[0].0.clone(), build::chain(op, parts.into_iter().map(|(_, value)| value).collect()))]
    } else {
        let starts = parts.iter().map(|(part, _)| Stmt::Assign(part.clone(), Expr::bits(neutral(part.width()))));
        let step =
            |(part, value): &(Place, Expr)| Stmt::Assign(part.clone(), Expr::binary(op, part.to_expr(), value.clone()));
        starts.chain(parts.iter().map(step)).collect()
    };
    let ir::Var { scope, location, .. } = template;
    lw.design.processes.push(ir::Process { kind: ProcessKind::Comb, locals: Vec::new(), body, scope, location });
    true
}
