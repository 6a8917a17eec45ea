//! Lowers loops, and the jumps out of them.

use fud3_sim_ir::{self as ir, BinaryOp, Builtin, Label, Place, Stmt, UnaryOp};
use fud3_source::Span;

use crate::lower::expr::select::{self, Index};
use crate::lower::frame::{Frame, LoopLabels};
use crate::lower::types::{stored, stored_key};
use crate::lower::{build, expr};
use crate::typed::{self, Expr, Foreach, Loop, Type, VariableId};

/// The statements, in a block if something jumps to its end.
fn labelled(label: Option<Label>, body: Vec<Stmt>, out: &mut Vec<Stmt>) {
    match label {
        Some(label) => out.push(Stmt::Block(label, body)),
        None => out.extend(body),
    }
}

/// Lowers a whole loop, which `break` leaves.
fn breakable(f: &mut Frame, out: &mut Vec<Stmt>, lower: impl FnOnce(&mut Frame, &mut Vec<Stmt>)) {
    let mut body = Vec::new();
    f.jumps.loops.push(LoopLabels::default());
    lower(f, &mut body);
    labelled(f.jumps.loops.pop().and_then(|labels| labels.exit), body, out);
}

/// Lowers one round of a loop, which `continue` leaves.
fn round(f: &mut Frame, stmt: &typed::Stmt, out: &mut Vec<Stmt>) {
    let outer = f.round_start.replace(f.locals.len());
    let body = super::body(f, stmt);
    f.round_start = outer;
    labelled(f.jumps.loops.last().and_then(|labels| labels.next), body, out);
}

/// `break`, or `continue` if the loop goes on.
pub(super) fn leave_round(f: &mut Frame, ends_loop: bool) -> Stmt {
    let LoopLabels { exit, next } = f.jumps.loops.last_mut().expect("the checker has found the loop");
    let label = if ends_loop { exit } else { next };
    Stmt::Exit(*label.get_or_insert_with(|| f.lw.labels.fresh()))
}

pub(super) fn counted(f: &mut Frame, repeated: &Loop, span: Span, out: &mut Vec<Stmt>) {
    repeated.init.iter().for_each(|init| super::lower(f, init, out));
    breakable(f, out, |f, out| {
        let condition = repeated.condition.as_ref().map_or(build::boolean(true), |it| expr::condition(f, it));
        let mut body = Vec::new();
        round(f, &repeated.body, &mut body);
        repeated.step.iter().for_each(|step| super::lower(f, step, &mut body));
        out.push(f.while_loop(condition, body, span));
    });
}

pub(super) fn do_while(f: &mut Frame, stmt: &typed::Stmt, condition: &Expr, span: Span, out: &mut Vec<Stmt>) {
    breakable(f, out, |f, out| {
        let mut body = Vec::new();
        round(f, stmt, &mut body);
        let is_over = build::not(expr::condition(f, condition));
        build::branch([(is_over, vec![leave_round(f, true)])], Vec::new(), &mut body);
        out.push(f.while_loop(build::boolean(true), body, span));
    });
}

pub(super) fn repeat(f: &mut Frame, count: &Expr, stmt: &typed::Stmt, span: Span, out: &mut Vec<Stmt>) {
    let (left, more) = countdown(f, count, out);
    breakable(f, out, |f, out| {
        let mut body = vec![build::increment(&left, -1)];
        round(f, stmt, &mut body);
        out.push(f.while_loop(more, body, span));
    });
}

/// A local that holds a count, and the test of whether any of it is left.
pub(super) fn countdown(f: &mut Frame, count: &Expr, out: &mut Vec<Stmt>) -> (Place, ir::Expr) {
    let value = build::zero_if_unknown(expr::value(f, count));
    let left = f.temporary(value, out);
    let more = if count.ty.is_signed() {
        build::binary(BinaryOp::SignedLess, build::zero(left.ty.clone()), left.to_expr())
    } else {
        build::unary(UnaryOp::Any, left.to_expr())
    };
    (left, more)
}

pub(super) fn foreach(f: &mut Frame, each: &Foreach, out: &mut Vec<Stmt>) {
    let array = expr::value(f, &each.array);
    breakable(f, out, |f, out| dimensions(f, each, &each.indices, array, &each.array.ty, out));
}

/// The loops over the dimensions that are left.
fn dimensions(
    f: &mut Frame,
    each: &Foreach,
    indices: &[Option<VariableId>],
    array: ir::Expr,
    ty: &Type,
    out: &mut Vec<Stmt>,
) {
    let Some((index, inner)) = indices.split_first() else { return round(f, &each.body, out) };
    let element = ty.indexed().unwrap_or(Type::Void);
    let Some(index) = *index else {
        // Only the fixed size of a skipped dimension's elements matters.
        let stand_in = f.add_local(stored(&element)).to_expr();
        return dimensions(f, each, inner, stand_in, &element, out);
    };
    for_each_element(f, array, ty, each.array.span, out, |f, item, key, out| {
        out.push(Stmt::Assign(f.bind(index), key));
        dimensions(f, each, inner, item, &element, out);
    });
}

/// Adds a loop over an array of any kind, a vector or a string, from left to right. `body` is given an element and its
/// index.
pub fn for_each_element(
    f: &mut Frame,
    mut array: ir::Expr,
    ty: &Type,
    span: Span,
    out: &mut Vec<Stmt>,
    body: impl FnOnce(&mut Frame, ir::Expr, ir::Expr, &mut Vec<Stmt>),
) {
    if build::place(&array).is_none() {
        array = f.shared(array, out);
    }
    let fixed = ty.dimension().map(|(_, range)| range);
    let counter = f.temporary(build::int(fixed.map_or(0, |range| range.left.into())), out);
    let at = counter.to_expr();
    let mut index = at.clone();
    let mut counted = array.clone();
    let element = match ty {
        Type::Packed(_) | Type::Array(..) => select::fixed_element(array, ty, Index::signed(at.clone())),
        Type::Text => f.builtin(ir::Type::Bits(8), Builtin::Byte, [array, at.clone()], span),
        Type::Associative(_, key) => {
            counted = f
                .temporary(f.builtin(ir::Type::List(stored_key(key).into()), Builtin::Keys, [array.clone()], span), out)
                .to_expr();
            let stored = counted.clone().element(at.clone());
            index = select::ordered_key(stored.clone(), key);
            array.element(stored)
        }
        _ => array.element(at.clone()),
    };
    let step = if fixed.is_some_and(|range| range.descends()) { -1 } else { 1 };
    let more = match fixed {
        Some(range) => build::not(build::binary(BinaryOp::Equal, at, build::int(i64::from(range.right) + step))),
        None => build::binary(BinaryOp::SignedLess, at, f.length(counted, span)),
    };
    let mut round = Vec::new();
    body(f, element, index, &mut round);
    round.push(build::increment(&counter, step));
    out.push(f.while_loop(more, round, span));
}
