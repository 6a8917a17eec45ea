//! `%p` of the values whose names, order or keys the design does not keep (IEEE 1800-2017 21.2.1.7).

use fud3_sim_ir::{self as ir, Builtin, Stmt};
use fud3_source::Span;

use super::method::by_member;
use crate::format;
use crate::lower::build;
use crate::lower::expr::select;
use crate::lower::frame::Frame;
use crate::lower::stmt::loops::for_each_element;
use crate::typed::Type;

/// The text of a value as an assignment pattern.
pub(super) fn text(f: &mut Frame, value: ir::Expr, ty: &Type, span: Span) -> ir::Expr {
    if ty.class().is_some() {
        return crate::lower::class::builtin(f, ir::Type::Text, ir::ObjectOp::Describe, [value], span);
    }
    if !format::needs_type(ty) {
        return f.builtin(ir::Type::Text, Builtin::Format(format::plain_pattern(ty).into()), [value], span);
    }
    let mut before = Vec::new();
    let value = f.shared(value, &mut before);
    let whole = if let Some(enumeration) = ty.enumeration() {
        let number = text(f, value.clone(), &enumeration.base, span);
        by_member(&value, enumeration, number, |at| ir::Expr::text(&*enumeration.members[at].0))
    } else if let Some(record) = ty.record().filter(|record| !record.tags.is_empty()) {
        let tag = select::member(value.clone(), ty, record.tag_position());
        let arm = |(number, name): (u64, &String)| {
            let held =
                record.position(name).map(|at| text(f, select::member(value.clone(), ty, at), &ty.member(at), span));
            let head = ir::Expr::text(format!("'{{{name}{}", if held.is_some() { ":" } else { "" }));
            let text = join(f, [Some(head), held, Some(ir::Expr::text("}"))].into_iter().flatten(), span);
            (build::identical(tag.clone(), ir::Expr::number(tag.width(), number)), text)
        };
        build::choose((0..).zip(&record.tags).map(arm).collect::<Vec<_>>(), ir::Expr::text("'{}"))
    } else if let Some(record) = ty.record() {
        let mut parts = Vec::new();
        for (position, field) in record.fields.iter().enumerate() {
            parts.push(ir::Expr::text(format!("{}{}:", if position == 0 { "'{" } else { ", " }, field.name)));
            parts.push(text(f, select::member(value.clone(), ty, position), &field.ty, span));
        }
        join(f, parts.into_iter().chain([ir::Expr::text("}")]), span)
    } else {
        elements(f, value, ty, span, &mut before)
    };
    build::after(before, whole)
}

fn elements(f: &mut Frame, array: ir::Expr, ty: &Type, span: Span, out: &mut Vec<Stmt>) -> ir::Expr {
    let [so_far, separator] = ["'{", ""].map(|first| f.temporary(ir::Expr::text(first), out));
    for_each_element(f, array, ty, span, out, |f, element, key, out| {
        let mut parts = vec![so_far.to_expr(), separator.to_expr()];
        if let Type::Associative(_, key_type) = ty {
            parts.extend([text(f, key, key_type, span), ir::Expr::text(":")]);
        }
        parts.push(text(f, element, &ty.member(0), span));
        out.push(Stmt::Assign(so_far.clone(), join(f, parts, span)));
        out.push(Stmt::Assign(separator.clone(), ir::Expr::text(", ")));
    });
    join(f, [so_far.to_expr(), ir::Expr::text("}")], span)
}

fn join(f: &Frame, parts: impl IntoIterator<Item = ir::Expr>, span: Span) -> ir::Expr {
    f.builtin(ir::Type::Text, Builtin::Join, parts, span)
}
