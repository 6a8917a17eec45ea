//! Lowers assignments. A target is first lowered as the expression that reads it.

use fud3_sim_ir::{self as ir, Argument, BinaryOp, Builtin, Join, LocalId, Place, Stmt};
use fud3_source::Span;

use super::timing;
use crate::error::Rule;
use crate::lower::expr::{self, convert, select, stream};
use crate::lower::frame::Frame;
use crate::lower::{assertion, build};
use crate::typed::{Assign, AssignExpr, Expr, ExprKind, Reference, Timing, Type};

pub(super) fn assignment(f: &mut Frame, assign: &Assign, span: Span, out: &mut Vec<Stmt>) {
    let Assign { target, value, is_nonblocking, timing } = assign;
    if value.is_update() {
        return drop(update(f, target, value, false, out));
    }
    let mut lowered = expr::assigned_value(f, value);
    if *is_nonblocking {
        for (part, value) in f.watching(|f| scatter(f, target, lowered, &value.ty, out)) {
            nonblocking(f, part, value, timing.as_ref(), span, out);
        }
        return;
    }
    if let Some(timing) = timing {
        lowered = f.temporary(lowered, out).to_expr();
        timing::wait(f, timing, span, out);
    }
    assign_from(f, target, lowered, &value.ty, out);
}

/// An assignment that is an operand.
pub fn operand(f: &mut Frame, AssignExpr { target, value, is_postfix }: &AssignExpr) -> ir::Expr {
    // No block declares the variable of a pattern.
    if let ExprKind::Variable(Reference { route: None, id }) = target.kind
        && f.body()[id].is_automatic()
        && f.body()[id].span == target.span
    {
        f.bind(id);
    }
    let mut before = Vec::new();
    let result = if matches!(target.kind, ExprKind::Stream(_) | ExprKind::Items(_)) {
        let lowered = expr::assigned_value(f, value);
        assign_from(f, target, lowered, &value.ty, &mut before);
        expr::value(f, target)
    } else {
        update(f, target, value, *is_postfix, &mut before)
    };
    build::after(before, result)
}

/// Assigns a value that may read its target. Gives what the target holds after that, or else before.
fn update(f: &mut Frame, target: &Expr, value: &Expr, gives_old: bool, out: &mut Vec<Stmt>) -> ir::Expr {
    let place = pinned(f, target, out);
    let result = if gives_old { f.temporary(place.clone(), out).to_expr() } else { place.clone() };
    let outer = f.current.replace(place.clone());
    let value = expr::assigned_value(f, value);
    f.current = outer;
    blocking(f, place, value, target.span, out);
    result
}

fn lower_target(f: &mut Frame, target: &Expr) -> ir::Expr {
    let outer = std::mem::replace(&mut f.is_target, true);
    let lowered = expr::value(f, target);
    f.is_target = outer;
    lowered
}

/// A target that stays the same storage however often it is used.
pub fn pinned(f: &mut Frame, target: &Expr, out: &mut Vec<Stmt>) -> ir::Expr {
    let mut lowered = lower_target(f, target);
    if target.has_side_effects() {
        pin_indices(f, &mut lowered, out);
    }
    lowered
}

fn pin_indices(f: &mut Frame, target: &mut ir::Expr, out: &mut Vec<Stmt>) {
    match &mut target.kind {
        ir::ExprKind::Element(base, index) | ir::ExprKind::Select(base, index) => {
            pin_indices(f, base, out);
            if !build::is_constant(index) {
                **index = f.temporary((**index).clone(), out).to_expr();
            }
        }
        ir::ExprKind::Field(base, _) | ir::ExprKind::Slice(base, _) => pin_indices(f, base, out),
        ir::ExprKind::Member(member) => member.object = f.temporary(member.object.clone(), out).to_expr(),
        ir::ExprKind::Concat(parts) => parts.iter_mut().for_each(|part| pin_indices(f, part, out)),
        _ => {}
    }
}

/// A blocking assignment of a value of this type to a target of any shape.
pub fn assign_from(f: &mut Frame, target: &Expr, value: ir::Expr, from: &Type, out: &mut Vec<Stmt>) {
    for (part, value) in scatter(f, target, value, from, out) {
        blocking(f, part, value, target.span, out);
    }
}

pub fn blocking(f: &mut Frame, target: ir::Expr, value: ir::Expr, span: Span, out: &mut Vec<Stmt>) {
    store(f, target, value, span, out, &mut |f, place, value| {
        note_assigned(f, &place, span);
        Stmt::Assign(place, value)
    });
}

pub(super) fn nonblocking(
    f: &mut Frame,
    mut target: ir::Expr,
    value: ir::Expr,
    control: Option<&Timing>,
    span: Span,
    out: &mut Vec<Stmt>,
) {
    let delay = match control {
        None => None,
        Some(Timing::Delay(delay)) => Some(Box::new(timing::delay(f, delay))),
        // A thread of its own waits for the event, with the value and the indices that it was given now.
        Some(event) => {
            let first = f.locals.len();
            pin_indices(f, &mut target, out);
            let value = f.temporary(value, out).to_expr();
            return later(f, first, event, span, out, |f, out| nonblocking(f, target, value, None, span, out));
        }
    };
    store(f, target, value, span, out, &mut |f, place, value| {
        note_assigned(f, &place, span);
        Stmt::NonBlocking { place, value, delay: delay.clone() }
    });
}

/// Starts a thread that waits and then does something. It has its own copies of the locals from `first` on.
pub(super) fn later(
    f: &mut Frame,
    first: usize,
    control: &Timing,
    span: Span,
    out: &mut Vec<Stmt>,
    then: impl FnOnce(&mut Frame, &mut Vec<Stmt>),
) {
    let mut branch = vec![timing::waiting(f, control, span, out)];
    then(f, &mut branch);
    out.push(Stmt::Fork(vec![branch], Join::None, (first as u32..f.locals.len() as u32).map(LocalId).collect()));
}

pub fn note_assigned(f: &mut Frame, place: &Place, span: Span) {
    place.for_each_var(&mut |var| _ = f.lw.storage.wiring[var.index()].assigned.get_or_insert(span));
}

/// A target that is one piece of storage.
pub fn place(f: &mut Frame, target: &Expr) -> Option<Place> {
    let place = build::place(&lower_target(f, target));
    if place.is_none() {
        f.lw.refuse(target.span, "a slice of an array, or a part of a string, in this position");
    }
    place
}

pub(super) fn held_place(f: &mut Frame, target: &Expr) -> Option<Place> {
    f.behaviour.effects = true;
    let place = f.watching(|f| place(f, target))?;
    place.for_each_var(&mut |var| f.lw.storage.wiring[var.index()].is_forced = true);
    Some(place)
}

/// The simple targets that an assignment of a value of this type comes to, each with its own value.
pub fn scatter(
    f: &mut Frame,
    target: &Expr,
    value: ir::Expr,
    from: &Type,
    out: &mut Vec<Stmt>,
) -> Vec<(ir::Expr, ir::Expr)> {
    if let ExprKind::Stream(it) = &target.kind {
        return stream::scatter(f, it, value, from, target.span, out);
    }
    let value = convert::convert(f, value, from, &target.ty, target.span);
    let ExprKind::Items(items) = &target.kind else { return vec![(lower_target(f, target), value)] };
    let whole = f.temporary(value, out).to_expr();
    let mut parts = Vec::new();
    for (position, item) in items.iter().enumerate() {
        let member = select::member(whole.clone(), &target.ty, position);
        parts.append(&mut scatter(f, item, member, &target.ty.member(position), out));
    }
    parts
}

/// Adds the statements that `write` makes for each piece of storage in a target.
pub fn store(
    f: &mut Frame,
    target: ir::Expr,
    value: ir::Expr,
    span: Span,
    out: &mut Vec<Stmt>,
    write: &mut dyn FnMut(&mut Frame, Place, ir::Expr) -> Stmt,
) {
    if let Some(place) = build::place(&target) {
        return out.push(write(f, place, value));
    }
    match target.kind {
        ir::ExprKind::Items(items) => {
            let whole = f.temporary(value, out).to_expr();
            (0..)
                .zip(items)
                .for_each(|(at, item)| store(f, item, whole.clone().element(build::int(at)), span, out, write));
        }
        ir::ExprKind::Concat(parts) => {
            let whole = f.temporary(value, out).to_expr();
            let mut offset = whole.width();
            for part in parts {
                offset -= part.width();
                let value = build::slice(whole.clone(), offset, part.width());
                store(f, part, value, span, out, write);
            }
        }
        ir::ExprKind::Builtin(call) => match (&call.callee, &call.arguments[..]) {
            (Builtin::Byte, [Argument::In(text), Argument::In(index)]) => {
                let changed = f.builtin(ir::Type::Text, Builtin::WithByte, [text.clone(), index.clone(), value], span);
                store(f, text.clone(), changed, span, out, write);
            }
            (Builtin::Join, [Argument::In(text)]) => store(f, text.clone(), value, span, out, write),
            (Builtin::Range, [Argument::In(list), Argument::In(first), Argument::In(last)]) => {
                let changed = spliced(f, list, [first, last], value, span, out);
                store(f, list.clone(), changed, span, out, write);
            }
            _ => f.lw.refuse(span, "assigning to a target of this kind"),
        },
        // Only an `inout` port can stand for such a thing.
        _ => f.lw.report.error(Rule::Assignment.at(span, format!("`{}` cannot be assigned", f.lw.sources.text(span)))),
    }
}

/// A list with other elements between two positions. If they are not as many, that is a failure and changes nothing.
fn spliced(
    f: &mut Frame,
    list: &ir::Expr,
    bounds: [&ir::Expr; 2],
    items: ir::Expr,
    span: Span,
    out: &mut Vec<Stmt>,
) -> ir::Expr {
    let [first, last] = bounds.map(|bound| f.shared(bound.clone(), out));
    let items = f.shared(items, out);
    let past = |bound: &ir::Expr, step| build::binary(BinaryOp::Add, bound.clone(), build::int(step));
    let range = |first, last| f.builtin(list.ty.clone(), Builtin::Range, [list.clone(), first, last], span);
    let head = range(build::int(0), past(&first, -1));
    let tail = range(past(&last, 1), build::int(i32::MAX.into()));
    let fits = build::binary(BinaryOp::Equal, f.length(range(first, last), span), f.length(items.clone(), span));
    let differs = f.shared(build::not(fits), out);
    let failure = assertion::failure(f, "a slice is assigned another number of elements than it has", span);
    build::branch([(differs.clone(), vec![failure])], Vec::new(), out);
    build::choose([(differs, list.clone())], f.builtin(list.ty.clone(), Builtin::Join, [head, items, tail], span))
}
