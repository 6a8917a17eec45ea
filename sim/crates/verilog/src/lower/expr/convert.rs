//! Lowers the conversions of an assignment.

use fud3_sim_ir::{self as ir, Builtin};
use fud3_source::Span;

use super::{sized, value, void};
use crate::lower::build;
use crate::lower::frame::Frame;
use crate::lower::stmt::loops::for_each_element;
use crate::lower::types::{is_stored_backwards, is_stored_like, list_of, stored};
use crate::operator::Size;
use crate::typed::{Expr, Type};

/// The value that an assignment to this type takes.
pub fn assigned(f: &mut Frame, operand: &Expr, to: &Type) -> ir::Expr {
    if operand.ty.is_packed() && to.is_packed() {
        let value = sized(f, operand, Size::assigned(&operand.ty, to.width()), to.width());
        return if to.is_two_state() { value.two_state() } else { value };
    }
    let value = value(f, operand);
    convert(f, value, &operand.ty, to, operand.span)
}

pub fn convert(f: &mut Frame, value: ir::Expr, from: &Type, to: &Type, span: Span) -> ir::Expr {
    let callee = match (from, to) {
        (Type::Packed(from), Type::Packed(to)) => {
            let value = build::resize(value, to.width, from.signed);
            return if to.two_state { value.two_state() } else { value };
        }
        _ if from == to => return value,
        (_, Type::Void) => return void(vec![ir::Stmt::Eval(value)]),
        _ if *to == Type::MESSAGE => return crate::lower::class::boxes::pack(f, value, span),
        _ if *from == Type::MESSAGE => return crate::lower::class::boxes::unpack(f, value, to, span),
        (Type::Packed(from), Type::Real) => Builtin::RealFromInteger { signed: from.signed },
        (Type::Packed(_), Type::Text) => Builtin::TextFromBits,
        (Type::Real, Type::Packed(_)) => Builtin::RealToInteger,
        (Type::Text, Type::Packed(_)) => Builtin::TextToBits,
        (_, &Type::Queue(ref element, Some(bound))) => {
            let list = convert(f, value, from, &Type::Queue(element.clone(), None), span);
            return f.builtin(
                stored(to),
                Builtin::Range,
                [list, build::int(0), build::int(i64::from(bound) - 1)],
                span,
            );
        }
        _ if is_stored_like(from, to) => return value,
        (Type::Associative(..), _) => {
            f.lw.refuse(span, "assigning an associative array of arrays to one whose arrays run the other way");
            return value;
        }
        _ => return convert_array(f, value, from, to, span),
    };
    f.builtin(stored(to), callee, [value.two_state()], span)
}

/// Between arrays of different kinds or directions. Elements correspond from left to right.
fn convert_array(f: &mut Frame, array: ir::Expr, from: &Type, to: &Type, span: Span) -> ir::Expr {
    let source = from.member(0);
    let element = to.member(0);
    let mut value = if is_stored_like(&source, &element) {
        reversed_if(f, is_stored_backwards(from), array, span)
    } else {
        let mut before = Vec::new();
        let list = f.temporary(build::zero(list_of(&element)), &mut before);
        for_each_element(f, array, from, span, &mut before, |f, item, _, out| {
            let item = convert(f, item, &source, &element, span);
            out.push(f.push_back(&list, item, span));
        });
        build::after(before, list.to_expr())
    };
    if value.ty != stored(to) {
        value = f.builtin(stored(to), Builtin::Join, [value], span);
    }
    reversed_if(f, is_stored_backwards(to), value, span)
}

pub fn reversed_if(f: &Frame, reverses: bool, mut array: ir::Expr, span: Span) -> ir::Expr {
    if !reverses {
        return array;
    }
    if let ir::ExprKind::Items(items) = &mut array.kind {
        items.reverse();
        return array;
    }
    match array.ty {
        // Element by element, a small array stays plain logic that can be compiled.
        ir::Type::Array(_, length @ ..=256) if build::is_simple(&array) => {
            let items = (0..length).rev().map(|at| build::element(array.clone(), build::int(at.into()))).collect();
            build::items(array.ty, items)
        }
        _ => f.builtin(array.ty.clone(), Builtin::Reverse, [array], span),
    }
}
