//! Lowers expressions.

pub(super) mod compare;
pub(super) mod convert;
mod operator;
pub(super) mod select;
pub(super) mod stream;

use fud3_sim_ir::{self as ir, Builtin, Location, Stmt};

pub(super) use self::operator::{condition, logical_value, sized, truth};
use super::frame::Frame;
use super::stmt::{self, assign};
use super::types::{is_stored_backwards, stored};
use super::{build, call, class, storage};
use crate::error::Rule;
use crate::limits;
use crate::operator::Size;
use crate::typed::{Expr, ExprKind, Reference, Type, Value, VariableId};

/// The value of an expression at its own type.
pub(super) fn value(f: &mut Frame, expr: &Expr) -> ir::Expr {
    let Expr { ty, kind, span } = expr;
    let span = *span;
    if expr.is_sized_by_context() {
        return sized(f, expr, Size::of(ty), ty.width());
    }
    match kind {
        ExprKind::Constant(constant) => build::constant(stored(ty), constant.value.to_ir(ty)),
        ExprKind::Variable(reference) => variable(f, *reference, expr),
        ExprKind::Current => f.current.clone().expect("an update is inside its assignment"),
        ExprKind::Element(base, index) => select::element(f, base, index),
        ExprKind::Slice(slice) => select::slice(f, slice, ty),
        ExprKind::Sublist(parts) => {
            let parts = values(f, &parts[..]);
            f.builtin(stored(ty), Builtin::Range, parts, span)
        }
        ExprKind::Member(base, position) => select::named_member(f, base, *position),
        ExprKind::Unary(op, operand) => operator::unary(f, *op, operand, span),
        ExprKind::Binary(op, left, right) => operator::binary(f, *op, left, right, span),
        ExprKind::Conditional(arms, last) => operator::choose(f, arms, last, value),
        ExprKind::Inside(subject, set) => compare::inside(f, subject, set),
        ExprKind::Concat(parts) => concat(f, parts, expr),
        ExprKind::Replicate(count, part) => replicate(f, count, part, expr),
        ExprKind::Convert(operand) | ExprKind::Cast(operand) => convert::assigned(f, operand, ty),
        ExprKind::BitCast(operand) => stream::bit_cast(f, operand, ty),
        ExprKind::Stream(it) => stream::value(f, it, expr),
        ExprKind::Items(items) => of_items(values(f, items), ty),
        ExprKind::Uniform(each) => uniform(value(f, each), ty, f.lw.location(span)),
        ExprKind::Entries(entries, default) => map(f, entries, default.as_deref(), expr),
        ExprKind::NewArray(size, first) => {
            let size = value(f, size);
            let (callee, source) = match first {
                None => (Builtin::Resize, build::zero(stored(ty))),
                Some(array) if array.ty == *ty => (Builtin::Resize, value(f, array)),
                Some(each) => (Builtin::Repeat, build::items(stored(ty), vec![value(f, each)])),
            };
            f.builtin(stored(ty), callee, [source, size], span)
        }
        ExprKind::Call(it) => call::function(f, it, expr),
        ExprKind::Method(it) => call::method::call(f, it, expr),
        ExprKind::Builtin(callee, arguments) => call::builtin(f, Builtin::clone(callee), arguments, expr),
        ExprKind::System(it) => call::system::call(f, it, expr),
        ExprKind::Object(it) => class::object::value(f, it, expr),
        ExprKind::Assign(it) => assign::operand(f, it),
    }
}

pub(super) fn values(f: &mut Frame, exprs: &[Expr]) -> Vec<ir::Expr> {
    exprs.iter().map(|expr| value(f, expr)).collect()
}

/// The value of the right side of an assignment, with the states of its type.
pub(super) fn assigned_value(f: &mut Frame, expr: &Expr) -> ir::Expr {
    let value = value(f, expr);
    if expr.ty.is_two_state() { value.two_state() } else { value }
}

fn variable(f: &mut Frame, Reference { route, id }: Reference<VariableId>, expr: &Expr) -> ir::Expr {
    if let Some(chosen) = class::interface::variable(f, Reference { route, id }, expr) {
        return chosen;
    }
    let instance = f.lw.instances.follow(f.at.instance, route);
    let is_automatic = f.lw.instances[instance].body[id].is_automatic();
    match f.bound.get(&id) {
        _ if instance == f.at.instance
            && let Some(property) = f.boxed.get(&id) =>
        {
            property.clone()
        }
        Some(&local) if instance == f.at.instance && (is_automatic || !f.is_watched) => {
            ir::Expr::local(local, f.locals[local.index()].clone())
        }
        _ if is_automatic => {
            let message = format!("`{}` is automatic, and does not exist here", f.lw.sources.text(expr.span));
            f.lw.report.error(Rule::Lifetime.at(expr.span, message));
            f.add_local(stored(&expr.ty)).to_expr()
        }
        _ => storage::read(f.lw, instance, id),
    }
}

/// Statements as the value of a call that has no result.
pub(super) fn void(statements: Vec<Stmt>) -> ir::Expr {
    build::after(statements, build::zero(ir::Type::unit()))
}

fn concat(f: &mut Frame, parts: &[Expr], whole: &Expr) -> ir::Expr {
    if !whole.ty.is_packed() && whole.ty != Type::Void {
        let parts = values(f, parts);
        return f.builtin(stored(&whole.ty), Builtin::Join, parts, whole.span);
    }
    // A replication of nothing is kept only for what it calls.
    let mut effects = Vec::new();
    let mut vectors = Vec::with_capacity(parts.len());
    for part in parts {
        match value(f, part) {
            nothing if part.ty == Type::Void => stmt::discard(nothing, &mut effects),
            vector => vectors.push(vector),
        }
    }
    if vectors.is_empty() { void(effects) } else { build::after(effects, build::concat(vectors)) }
}

fn replicate(f: &mut Frame, count: &Expr, part: &Expr, whole: &Expr) -> ir::Expr {
    let part = value(f, part);
    match &whole.ty {
        Type::Packed(packed) => build::repeat(part, packed.width),
        Type::Text => {
            let count = value(f, count);
            f.builtin(ir::Type::Text, Builtin::Repeat, [part, count], whole.span)
        }
        _ => void(vec![Stmt::Eval(part)]),
    }
}

/// A struct or an array, from its members from left to right.
fn of_items(mut items: Vec<ir::Expr>, ty: &Type) -> ir::Expr {
    if ty.is_packed() {
        return build::concat(items);
    }
    if is_stored_backwards(ty) {
        items.reverse();
    }
    build::items(stored(ty), items)
}

/// An array of equal elements. A large one is made when it is needed, and not kept as a constant.
fn uniform(each: ir::Expr, ty: &Type, location: Location) -> ir::Expr {
    let Type::Array(element, range) = ty else { return build::repeat(each, ty.width()) };
    let each = each.with_states_of(&stored(element));
    if ty.words() <= limits::CONSTANT_WORDS {
        return build::items(stored(ty), vec![each; range.size() as usize]);
    }
    // Joining nothing gives an array of zeros.
    let copies = (!build::is_zero(&each)).then(|| {
        let list = ir::Type::List(each.ty.clone().into());
        let arguments = [build::items(list.clone(), vec![each]), build::int(range.size() as i64)];
        ir::Expr::builtin(list, Builtin::Repeat, arguments, location)
    });
    ir::Expr::builtin(stored(ty), Builtin::Join, copies, location)
}

/// The value of a variable that has not been assigned.
pub(super) fn default_of(ty: &Type, location: Location) -> ir::Expr {
    match ty {
        _ if let Some(events) = class::event::first_value(ty, location) => events,
        Type::Array(element, _) if ty.words() > limits::CONSTANT_WORDS => {
            uniform(default_of(element, location), ty, location)
        }
        _ if ty.has_defaults() => ir::Expr::constant(stored(ty), Value::default_of(ty).to_ir(ty)),
        _ => build::zero(stored(ty)),
    }
}

fn map(f: &mut Frame, entries: &[(Expr, Expr)], default: Option<&Expr>, whole: &Expr) -> ir::Expr {
    let ty = stored(&whole.ty);
    let empty = match default.map(|default| value(f, default).with_states_of(&stored(&whole.ty.member(0)))) {
        Some(default) if !build::is_zero(&default) => f.builtin(ty, Builtin::EmptyMap, [default], whole.span),
        _ => build::zero(ty),
    };
    let mut before = Vec::new();
    let map = f.temporary(empty, &mut before);
    for (key, entry) in entries {
        let key = select::ordered_key(value(f, key), &key.ty);
        before.push(Stmt::Assign(map.clone().element(key), value(f, entry)));
    }
    build::after(before, map.to_expr())
}
