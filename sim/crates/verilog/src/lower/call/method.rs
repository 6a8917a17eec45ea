//! Lowers the methods of arrays, enums and events. Those that search or reduce become loops.

use fud3_sim_ir::{self as ir, BinaryOp, Builtin, End, Place, Stmt};
use fud3_source::Span;

use super::Copies;
use crate::lower::build;
use crate::lower::expr::compare::{self, Operand};
use crate::lower::expr::select::ordered_key;
use crate::lower::expr::{self, convert};
use crate::lower::frame::Frame;
use crate::lower::stmt::loops::for_each_element;
use crate::lower::stmt::{assign, timing};
use crate::lower::types::{is_stored_backwards, list_of, stored};
use crate::operator::{self, Comparison};
use crate::typed::{self, Enum, Expr, Method, MethodCall, Search, Type};

pub fn call(f: &mut Frame, call: &MethodCall, whole: &Expr) -> ir::Expr {
    let span = whole.span;
    let object = &call.object;
    match call.method {
        Method::Size => {
            let object = expr::value(f, object);
            f.length(object, span)
        }
        Method::Exists => {
            let operands = [expr::value(f, object), key(f, &call.arguments[0])];
            f.builtin(ir::Type::INT, Builtin::Contains, operands, span)
        }
        Method::EndKey(end) => find_key(f, Builtin::EndKey(end), call, span),
        Method::NextKey(end) => find_key(f, Builtin::NextKey(end), call, span),
        Method::Delete | Method::Insert | Method::Push(_) | Method::Pop(_) => match assign::place(f, object) {
            Some(place) => edit(f, call, place, whole),
            None => build::zero(stored(&whole.ty)),
        },
        Method::Reverse | Method::Shuffle | Method::Sort { .. } => reorder(f, call, span),
        Method::Reduce(op) => reduce(f, call, op, whole),
        Method::Locate { search, indices } => locate(f, call, search, indices, whole),
        Method::Name | Method::Neighbour(_) => of_enum(f, call),
        Method::Triggered => {
            let event = expr::value(f, object);
            timing::is_triggered(f, event, span)
        }
    }
}

fn key(f: &mut Frame, key: &Expr) -> ir::Expr {
    ordered_key(expr::value(f, key), &key.ty)
}

fn edit(f: &mut Frame, call: &MethodCall, place: Place, whole: &Expr) -> ir::Expr {
    let span = whole.span;
    let ty = &call.object.ty;
    if matches!(ty, Type::Associative(..)) {
        let key = call.arguments.first().map(|it| key(f, it));
        return f.changing(ir::Type::unit(), Builtin::Remove, place, key, span);
    }
    let callee = match call.method {
        Method::Delete if call.arguments.is_empty() => {
            return expr::void(vec![Stmt::Assign(place, build::zero(stored(ty)))]);
        }
        Method::Push(end) => Builtin::Push(end),
        Method::Pop(end) => Builtin::Pop(end),
        Method::Insert => Builtin::Insert,
        _ => Builtin::Remove,
    };
    f.behaviour.effects = true;
    let arguments = expr::values(f, &call.arguments);
    let edited = f.changing(stored(&whole.ty), callee, place.clone(), arguments, span);
    let (Type::Queue(element, Some(bound)), Type::Void) = (ty, &whole.ty) else { return edited };
    let overflows = build::binary(BinaryOp::Less, build::int((*bound).into()), f.length(place.to_expr(), span));
    let last = f.changing(stored(element), Builtin::Pop(End::Back), place, [], span);
    expr::void(vec![Stmt::Eval(edited), Stmt::if_else(overflows, vec![Stmt::Eval(last)], Vec::new())])
}

fn find_key(f: &mut Frame, callee: Builtin, call: &MethodCall, span: Span) -> ir::Expr {
    let ty = call.object.ty.key();
    let mut copies = Copies::default();
    let place = copies.output(f, &call.arguments[0], &ty, true);
    let stored = f.temporary(ordered_key(place.to_expr().two_state(), &ty), &mut copies.before);
    copies.after.insert(0, Stmt::Assign(place, ordered_key(stored.to_expr(), &ty)));
    let arguments = vec![ir::Argument::In(expr::value(f, &call.object)), ir::Argument::Ref(stored)];
    let call = ir::Call { callee, arguments, location: f.lw.location(span) };
    copies.around(f, ir::Expr::new(ir::Type::INT, ir::ExprKind::Builtin(call.into())))
}

/// What a loop over the object of a method sees of one element.
struct Entry {
    item: ir::Expr,
    index: ir::Expr,
    /// The value of the `with` clause, or else the item again.
    key: ir::Expr,
}

fn for_each_entry(
    f: &mut Frame,
    call: &MethodCall,
    span: Span,
    out: &mut Vec<Stmt>,
    body: impl FnOnce(&mut Frame, Entry, &mut Vec<Stmt>),
) {
    let array = expr::value(f, &call.object);
    for_each_element(f, array, &call.object.ty, span, out, |f, item, index, out| {
        let key = match &call.with {
            Some(with) => {
                out.push(Stmt::Assign(f.bind(with.item), item.clone()));
                out.push(Stmt::Assign(f.bind(with.index), index.clone()));
                expr::value(f, &with.value)
            }
            None => item.clone(),
        };
        body(f, Entry { item, index, key }, out);
    });
}

fn reorder(f: &mut Frame, call: &MethodCall, span: Span) -> ir::Expr {
    let ty = &call.object.ty;
    let mut statements = Vec::new();
    let array = expr::value(f, &call.object);
    let (callee, source) = match call.method {
        Method::Reverse => (Builtin::Reverse, array.clone()),
        Method::Shuffle => (Builtin::Shuffle, array.clone()),
        _ if call.with.is_some() => (Builtin::Join, sorted_by_key(f, call, span, &mut statements)),
        _ => (Builtin::Sort { signed: ty.member(0).is_signed() }, array.clone()),
    };
    let reverses = matches!(call.method, Method::Sort { descending } if descending != is_stored_backwards(ty));
    let value = convert::reversed_if(f, reverses, f.builtin(stored(ty), callee, [source], span), span);
    assign::blocking(f, array, value, span, &mut statements);
    expr::void(statements)
}

/// A list of the elements, ascending by the value of the `with` clause.
fn sorted_by_key(f: &mut Frame, call: &MethodCall, span: Span, out: &mut Vec<Stmt>) -> ir::Expr {
    let element = call.object.ty.member(0);
    let key = call.key_type();
    let pair = ir::Type::Tuple([stored(&key), stored(&element)].into());
    let pairs = f.temporary(build::zero(ir::Type::List(pair.clone().into())), out);
    for_each_entry(f, call, span, out, |f, entry, out| {
        out.push(f.push_back(&pairs, build::items(pair, vec![entry.key, entry.item]), span));
    });
    let sorted = f.builtin(pairs.ty.clone(), Builtin::Sort { signed: key.is_signed() }, [pairs.to_expr()], span);
    let items = f.temporary(build::zero(list_of(&element)), out);
    // The loop needs only to count, so the list may pass for one of the elements.
    for_each_element(f, sorted, &Type::queue_of(element), span, out, |f, pair, _, out| {
        out.push(f.push_back(&items, pair.field(1), span));
    });
    items.to_expr()
}

fn reduce(f: &mut Frame, call: &MethodCall, op: typed::BinaryOp, whole: &Expr) -> ir::Expr {
    let Expr { ty, span, .. } = whole;
    let mut before = Vec::new();
    let first = convert::convert(f, build::int(operator::neutral(op)), &Type::int(), ty, *span);
    let total = f.temporary(first.with_states_of(&stored(ty)), &mut before);
    for_each_entry(f, call, *span, &mut before, |f, entry, out| {
        let next = match operator::real(op) {
            Some(op) if ty.is_real() => {
                f.builtin(ir::Type::Real, Builtin::RealBinary(op), [total.to_expr(), entry.key], *span)
            }
            _ => build::binary(operator::integral(op, false, ty), total.to_expr(), entry.key),
        };
        out.push(Stmt::Assign(total.clone(), next));
    });
    build::after(before, total.to_expr())
}

fn locate(f: &mut Frame, call: &MethodCall, search: Search, wants_indices: bool, whole: &Expr) -> ir::Expr {
    let span = whole.span;
    let mut start = Vec::new();
    let mut search_loop = Vec::new();
    let found = f.temporary(build::zero(stored(&whole.ty)), &mut start);
    for_each_entry(f, call, span, &mut search_loop, |f, Entry { item, index, key }, out| {
        let ty = call.key_type();
        let is_first = build::binary(BinaryOp::Equal, f.length(found.to_expr(), span), build::int(0));
        let mut then = Vec::new();
        let is_wanted = match search {
            Search::All | Search::Last => expr::truth(f, key, span),
            Search::First => build::binary(BinaryOp::And, is_first, expr::truth(f, key, span)),
            Search::Min | Search::Max => {
                let best = f.temporary(build::zero(stored(&ty)), &mut start);
                let order = if search == Search::Min { Comparison::Less } else { Comparison::Greater };
                let [new, old] = [key.clone(), best.to_expr()].map(|value| Operand::Lowered(value, &ty));
                then.push(Stmt::Assign(best, key));
                build::binary(BinaryOp::Or, is_first, compare::compare(f, order, &new, &old, span))
            }
            Search::Unique => {
                let seen =
                    f.temporary(build::zero(ir::Type::Map(stored(&ty).into(), ir::Type::BIT.into())), &mut start);
                let entry = seen.element(key.with_states_of(&stored(&ty)));
                then.push(Stmt::Assign(entry.clone(), build::boolean(true)));
                build::not(entry.to_expr())
            }
        };
        if matches!(search, Search::Min | Search::Max | Search::Last) {
            then.push(Stmt::Assign(found.clone(), build::zero(found.ty.clone())));
        }
        then.push(f.push_back(&found, if wants_indices { index } else { item }, span));
        build::branch([(is_wanted, then)], Vec::new(), out);
    });
    start.append(&mut search_loop);
    build::after(start, found.to_expr())
}

fn of_enum(f: &mut Frame, call: &MethodCall) -> ir::Expr {
    let ty = &call.object.ty;
    let enumeration = ty.enumeration().expect("the object is an enum");
    let members = &enumeration.members;
    let mut before = Vec::new();
    let value = expr::value(f, &call.object);
    let value = f.shared(value, &mut before);
    let Method::Neighbour(end) = call.method else {
        return build::after(
            before,
            by_member(&value, enumeration, ir::Expr::text(""), |at| ir::Expr::text(&*members[at].0)),
        );
    };
    let member = |position: usize| build::vector(members[position % members.len()].1.clone());
    let count = build::int(members.len() as i64);
    let mut steps = build::binary(BinaryOp::Rem, expr::value(f, &call.arguments[0]), count.clone());
    if end == End::Front {
        steps = build::binary(BinaryOp::Sub, count.clone(), steps);
    }
    let steps = f.shared(steps, &mut before);
    let neighbour = match steps.as_bits() {
        Some(steps) => {
            by_member(&value, enumeration, build::zero(stored(ty)), |at| member(at + steps.low_word() as usize))
        }
        None => {
            let all = build::items(
                ir::Type::array(stored(ty), members.len() as u32),
                (0..members.len()).map(member).collect(),
            );
            let all = f.temporary(all, &mut before).to_expr();
            by_member(&value, enumeration, build::zero(stored(ty)), |at| {
                let position = build::binary(BinaryOp::Add, steps.clone(), build::int(at as i64));
                all.clone().element(build::binary(BinaryOp::Rem, position, count.clone()))
            })
        }
    };
    build::after(before, neighbour)
}

/// A result for each member's position, and `otherwise` for a value that is no member.
pub(super) fn by_member(
    value: &ir::Expr,
    enumeration: &Enum,
    otherwise: ir::Expr,
    result: impl Fn(usize) -> ir::Expr,
) -> ir::Expr {
    let is = |member: &ir::Logic| build::identical(value.clone(), build::vector(member.clone()));
    build::choose(enumeration.members.iter().enumerate().map(|(at, (_, member))| (is(member), result(at))), otherwise)
}
