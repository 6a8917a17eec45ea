//! The nets whose drivers are all strong, with perhaps a pull beside them. They need only two planes, and compile.

use std::ops::Range;

use fud3_sim_ir::{Bits, Expr, ExprKind, Logic, Place, Stmt, Type, Value, VarId, Wiring};
use fud3_sim_verilog_syntax::Lint;

use super::stretch::{Stretch, size};
use super::{Driver, Pull, add_process, wiring_of};
use crate::error::Rule;
use crate::lower::{Lowering, build};

/// All the pulls are to one level.
pub(super) fn resolve(lw: &mut Lowering, var: VarId, mut drivers: Vec<Driver>, pulls: &[Pull]) {
    drivers.sort_unstable_by_key(|driver| (driver.bits.bits.start, driver.process));
    warn_of_statements(lw, var, &drivers);
    let mut undriven = Vec::new();
    let mut end = 0;
    let mut rest = &drivers[..];
    while let Some(first) = rest.first() {
        let start = first.bits.bits.start;
        undriven.extend((end < start).then_some(end..start));
        end = first.bits.bits.end;
        let overlaps = |driver: &&Driver| {
            let overlaps = driver.bits.bits.start < end;
            end = if overlaps { end.max(driver.bits.bits.end) } else { end };
            overlaps
        };
        let group;
        (group, rest) = rest.split_at(rest.iter().take_while(overlaps).count());
        let bits = Stretch { var, bits: start..end };
        if group.len() > 1 || pulls.iter().any(|pull| pull.bits.bits.start < end && start < pull.bits.bits.end) {
            combine(lw, &bits, group, pulls);
        }
    }
    let all = size(&lw.design.vars[var.index()].ty);
    undriven.extend((end < all).then_some(end..all));
    if !undriven.is_empty() && (lw.storage.wiring[var.index()].is_net() || !pulls.is_empty()) {
        let_float(lw, var, &undriven, pulls);
    }
}

/// A net can be one with a variable of another module.
fn warn_of_statements(lw: &mut Lowering, var: VarId, drivers: &[Driver]) {
    if let (Some(driver), Some(assigned)) = (drivers.first(), lw.storage.wiring[var.index()].assigned)
        && driver.bits == Stretch::whole(var, &lw.design)
    {
        let warning = Lint::MultiDriven.at(assigned, format!("`{}` has more than one driver", lw.design.var_path(var)));
        lw.report.lint_once(warning.label(lw.processes[driver.process].span, "it is also driven here"));
    }
}

/// What some bits carry when nothing drives them.
fn floating(bits: Range<u64>, pulls: &[Pull]) -> Logic {
    let mut logic = Logic::z((bits.end - bits.start) as u32);
    for pull in pulls.iter().filter(|pull| pull.bits.bits.start < bits.end && bits.start < pull.bits.bits.end) {
        let low = pull.bits.bits.start.max(bits.start);
        let width = (pull.bits.bits.end.min(bits.end) - low) as u32;
        logic.set((low - bits.start) as i64, &if pull.is_high { Bits::ones(width) } else { Bits::zero(width) }.into());
    }
    logic
}

fn combine(lw: &mut Lowering, bits: &Stretch, drivers: &[Driver], pulls: &[Pull]) {
    let places = bits.places(&lw.design);
    if places.iter().any(|(_, place)| place.width() == 0) {
        let message = format!("`{}` is not a vector, so it cannot have two drivers", lw.design.var_path(bits.var));
        let [first, last] = [0, drivers.len() - 1].map(|position| lw.processes[drivers[position].process].span);
        return lw.report.error(Rule::Assignment.at(last, message).label(first, "the other"));
    }
    let wiring = wiring_of(lw, bits.var);
    warn_of_contention(lw, bits.var, drivers, wiring);
    let mut pieces = Vec::new();
    for driver in drivers {
        let (_, own) = driver.detach(lw);
        let ExprKind::Var(var) = own.kind else { unreachable!("a driver is a variable") };
        let own = Stretch::whole(var, &lw.design).places(&lw.design);
        pieces.extend(own.into_iter().map(|(start, piece)| (driver.bits.bits.start + start, piece.to_expr())));
    }
    for (start, place) in places {
        let end = start + u64::from(place.width());
        let inside = pieces.iter().filter(|(at, _)| (start..end).contains(at));
        let values = inside.map(|(at, piece)| padded(piece.clone(), (at - start) as u32, place.width()));
        let mut value = values.reduce(|all, one| resolved(wiring, all, one)).expect("each bit has a driver");
        let pulled = floating(start..end, pulls);
        if !pulled.z_mask().is_ones() {
            value = resolved(Wiring::Pull, value, Expr::logic(pulled));
        }
        add_process(lw, bits.var, Vec::new(), vec![Stmt::Assign(place, value)]);
    }
}

fn resolved(wiring: Wiring, a: Expr, b: Expr) -> Expr {
    Expr::vector(a.width(), ExprKind::Resolve(wiring, a.into(), b.into()))
}

/// A driver of some bits, as one that is Z on the others.
fn padded(value: Expr, offset: u32, width: u32) -> Expr {
    let floating = |width| (width > 0).then(|| Expr::logic(Logic::z(width)));
    let above = floating(width - offset - value.width());
    build::concat([above, Some(value), floating(offset)].into_iter().flatten().collect())
}

/// Two drivers of a plain wire that never let go of it are hardly meant.
fn warn_of_contention(lw: &mut Lowering, var: VarId, drivers: &[Driver], wiring: Wiring) {
    let is_computed = |driver: &&Driver| match lw.design.processes[driver.process].body.last() {
        Some(Stmt::Assign(_, value)) => {
            !value.ty.is_logic() || matches!(value.kind, ExprKind::Unary(..) | ExprKind::Binary(..))
        }
        _ => false,
    };
    let computed: Vec<_> = drivers.iter().filter(is_computed).collect();
    if wiring == Wiring::Wire
        && let Some([first, second]) = computed.array_windows().find(|[a, b]| b.bits.bits.start < a.bits.bits.end)
    {
        let message = format!("`{}` has more than one driver", lw.design.var_path(var));
        let warning = Lint::MultiDriven.at(lw.processes[second.process].span, message);
        lw.report.lint_once(warning.label(lw.processes[first.process].span, "it is also driven here"));
    }
}

/// Gives the bits that nothing drives their Z or their pull.
fn let_float(lw: &mut Lowering, var: VarId, undriven: &[Range<u64>], pulls: &[Pull]) {
    let ty = lw.design.vars[var.index()].ty.clone();
    if !ty.has_logic() && pulls.is_empty() {
        return;
    }
    let initial = first_value(&ty, &mut 0, undriven, pulls);
    lw.design.vars[var.index()].initial = Some(Expr::constant(ty, initial));
    // A net returns to its drivers when it is released, so it needs one.
    if lw.storage.wiring[var.index()].is_forced {
        let places = undriven.iter().flat_map(|bits| Stretch { var, bits: bits.clone() }.places(&lw.design));
        let float = |(start, place): (u64, Place)| {
            let value = Expr::logic(floating(start..start + u64::from(place.width()), pulls));
            Stmt::Assign(place, value)
        };
        let body = places.filter(|(_, place)| place.width() > 0).map(float).collect();
        add_process(lw, var, Vec::new(), body);
    }
}

/// That of the part which starts at `next`. A bit that is driven starts as X.
fn first_value(ty: &Type, next: &mut u64, undriven: &[Range<u64>], pulls: &[Pull]) -> Value {
    let width = match ty {
        Type::Array(element, length) => {
            return Value::Items((0..*length).map(|_| first_value(element, next, undriven, pulls)).collect());
        }
        Type::Tuple(fields) => {
            return Value::Items(fields.iter().map(|field| first_value(field, next, undriven, pulls)).collect());
        }
        _ => ty.width(),
    };
    let start = *next;
    *next += size(ty);
    let Some(width) = width else { return Value::zero(ty) };
    let mut logic = Logic::x(width);
    let first = undriven.partition_point(|bits| bits.end <= start);
    for bits in undriven[first..].iter().take_while(|bits| bits.start < *next) {
        let low = bits.start.max(start);
        logic.set((low - start) as i64, &floating(low..bits.end.min(*next), pulls));
    }
    Value::Logic(logic).with_states_of(ty)
}
