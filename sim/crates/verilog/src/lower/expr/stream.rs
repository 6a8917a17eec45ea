//! Lowers the streaming operators, and casts between types of different shapes.
//!
//! A stream of fixed length is a vector. One with a queue or a string in it is a queue of single bits.

use fud3_sim_ir::{self as ir, BinaryOp, Builtin, End, Place, Stmt};
use fud3_source::Span;

use super::{of_items, select};
use crate::lower::build;
use crate::lower::frame::Frame;
use crate::lower::stmt::assign;
use crate::lower::stmt::loops::for_each_element;
use crate::lower::types::{list_of, stored};
use crate::typed::{Expr, ExprKind, Stream, Type};

fn width_of(ty: &Type) -> u32 {
    ty.bit_count().unwrap_or(0) as u32
}

/// How many members a struct or an array of fixed size has.
fn member_count(ty: &Type) -> usize {
    match ty {
        Type::Array(_, range) => range.size() as usize,
        Type::Record(record) => record.fields.len(),
        _ => 0,
    }
}

pub(super) fn value(f: &mut Frame, stream: &Stream, whole: &Expr) -> ir::Expr {
    let span = whole.span;
    let mut before = Vec::new();
    if !whole.ty.is_packed() {
        let mut bits = BitQueue::new(f, span, &mut before);
        for item in &stream.items {
            let value = super::value(f, item);
            bits.append(f, value, &item.ty, &mut before);
        }
        if let Some(size) = stream.reversed {
            bits = bits.reversed(f, size, End::Back, &mut before);
        }
        return build::after(before, bits.list.to_expr());
    }
    let mut bits = build::concat(stream.items.iter().map(|item| packed(f, item, &mut before)).collect());
    if let Some(size) = stream.reversed {
        let width = bits.width();
        let whole = f.shared(bits, &mut before);
        let blocks = (0..width).step_by(size as usize).map(|at| build::slice(whole.clone(), at, size.min(width - at)));
        bits = build::concat(blocks.collect());
    }
    build::after(before, bits)
}

/// The bits fill the type from the left.
pub(super) fn bit_cast(f: &mut Frame, operand: &Expr, to: &Type) -> ir::Expr {
    let mut before = Vec::new();
    let element = to.list_element();
    if operand.ty.is_resizable() || element.unwrap_or(to).is_resizable() {
        let bits = BitQueue::new(f, operand.span, &mut before);
        let value = super::value(f, operand);
        bits.append(f, value, &operand.ty, &mut before);
        let value = bits.take(f, to, 0, &mut before);
        return build::after(before, value);
    }
    let mut bits = packed(f, operand, &mut before);
    let each = width_of(element.unwrap_or(to));
    let width = bits.width().next_multiple_of(each);
    if bits.width() < width {
        let padding = ir::Expr::number(width - bits.width(), 0);
        bits = build::concat(vec![bits, padding]);
    }
    if !to.is_packed() {
        bits = f.shared(bits, &mut before);
    }
    let value = match element {
        Some(element) => {
            let offsets = (0..width).step_by(each as usize).rev();
            build::items(stored(to), offsets.map(|at| split(&build::slice(bits.clone(), at, each), element)).collect())
        }
        None => split(&bits, to),
    };
    build::after(before, value)
}

/// The targets in `{>>{a, b}} = source`, each with its value.
pub fn scatter(
    f: &mut Frame,
    stream: &Stream,
    source: ir::Expr,
    from: &Type,
    span: Span,
    out: &mut Vec<Stmt>,
) -> Vec<(ir::Expr, ir::Expr)> {
    let mut left: u32 = stream.items.iter().map(|item| width_of(&item.ty)).sum();
    let mut parts = Vec::new();
    if from.is_resizable() || stream.items.iter().any(|item| item.ty.is_resizable()) {
        let mut bits = BitQueue::new(f, span, out);
        bits.append(f, source, from, out);
        if let Some(size) = stream.reversed {
            bits = bits.reversed(f, size, End::Front, out);
        }
        // The first target without a fixed size takes all that the others leave.
        for item in &stream.items {
            left -= width_of(&item.ty);
            if let ExprKind::Sublist(range) = &item.kind {
                // The bounds may read what a blocking assignment has just unpacked.
                for (part, value) in parts.extract_if(.., |_| !f.is_watched).collect::<Vec<_>>() {
                    assign::blocking(f, part, value, span, out);
                }
                let list = bits.take_range(f, range, out);
                parts.append(&mut assign::scatter(f, &range[0], list, &item.ty, out));
                continue;
            }
            let value = bits.take(f, &item.ty, left, out);
            parts.append(&mut assign::scatter(f, item, value, &item.ty, out));
        }
        return parts;
    }
    let width = left;
    let source = pack(f, source, from, out);
    let spare = source.width() - width;
    let mut bits = f.temporary(build::slice(source, spare, width), out).to_expr();
    // This undoes the reversal, so the short block is at the other end.
    if let Some(size) = stream.reversed {
        let block =
            |taken: u32| build::slice(bits.clone(), (width - taken).saturating_sub(size), size.min(width - taken));
        let blocks = (0..width).step_by(size as usize).map(block).rev().collect();
        bits = f.temporary(build::concat(blocks), out).to_expr();
    }
    for item in &stream.items {
        left -= width_of(&item.ty);
        let value = split(&build::slice(bits.clone(), left, width_of(&item.ty)), &item.ty);
        parts.append(&mut assign::scatter(f, item, value, &item.ty, out));
    }
    parts
}

/// The bits of an expression of fixed size, from left to right.
pub fn packed(f: &mut Frame, expr: &Expr, out: &mut Vec<Stmt>) -> ir::Expr {
    let value = super::value(f, expr);
    pack(f, value, &expr.ty, out)
}

fn pack(f: &mut Frame, value: ir::Expr, ty: &Type, out: &mut Vec<Stmt>) -> ir::Expr {
    fn flatten(value: ir::Expr, ty: &Type, parts: &mut Vec<ir::Expr>) {
        if ty.is_packed() {
            return parts.push(value);
        }
        (0..member_count(ty)).for_each(|at| flatten(select::member(value.clone(), ty, at), &ty.member(at), parts));
    }
    if ty.is_packed() {
        return value;
    }
    let mut parts = Vec::new();
    flatten(f.shared(value, out), ty, &mut parts);
    build::concat(parts)
}

/// The inverse of [`pack`].
fn split(bits: &ir::Expr, ty: &Type) -> ir::Expr {
    if ty.is_packed() {
        return if ty.is_two_state() { bits.clone().two_state() } else { bits.clone() };
    }
    let mut offset = bits.width();
    let member = |position| {
        let member = ty.member(position);
        offset -= width_of(&member);
        split(&build::slice(bits.clone(), offset, width_of(&member)), &member)
    };
    of_items((0..member_count(ty)).map(member).collect(), ty)
}

/// A local that holds single bits, from left to right.
struct BitQueue {
    list: Place,
    span: Span,
}

impl BitQueue {
    fn new(f: &mut Frame, span: Span, out: &mut Vec<Stmt>) -> Self {
        Self { list: f.temporary(build::zero(list_of(&Type::BIT)), out), span }
    }

    fn append(&self, f: &mut Frame, value: ir::Expr, ty: &Type, out: &mut Vec<Stmt>) {
        if ty.is_resizable() {
            let element = ty.member(0);
            return for_each_element(f, value, ty, self.span, out, |f, item, _, out| {
                self.append(f, item, &element, out)
            });
        }
        let bits = pack(f, value, ty, out);
        let vector = Type::vector(bits.width(), false);
        for_each_element(f, bits, &vector, self.span, out, |f, bit, _, out| {
            out.push(f.push_back(&self.list, bit, self.span))
        });
    }

    fn pop(&self, f: &Frame, end: End) -> ir::Expr {
        f.changing(ir::Type::Logic(1), Builtin::Pop(end), self.list.clone(), [], self.span)
    }

    fn push(&self, f: &Frame, end: End, bit: ir::Expr) -> Stmt {
        Stmt::Eval(f.changing(ir::Type::unit(), Builtin::Push(end), self.list.clone(), [bit], self.span))
    }

    fn exceeds(&self, f: &Frame, count: u32) -> ir::Expr {
        build::binary(BinaryOp::Less, build::int(count.into()), f.length(self.list.to_expr(), self.span))
    }

    /// Cuts slices from one end, and gives them in the opposite order.
    fn reversed(&self, f: &mut Frame, size: u32, from: End, out: &mut Vec<Stmt>) -> Self {
        let span = self.span;
        let reversed = Self::new(f, span, out);
        let slice = Self::new(f, span, out);
        let to = if from == End::Back { End::Front } else { End::Back };
        let may_cut = build::binary(BinaryOp::And, build::not(slice.exceeds(f, size - 1)), self.exceeds(f, 0));
        let cut = f.while_loop(may_cut, vec![slice.push(f, to, self.pop(f, from))], span);
        let lay = f.while_loop(slice.exceeds(f, 0), vec![reversed.push(f, from, slice.pop(f, to))], span);
        out.push(f.while_loop(self.exceeds(f, 0), vec![cut, lay], span));
        reversed
    }

    /// A list whose elements between two indices are taken off the front. It grows to hold them.
    fn take_range(&self, f: &mut Frame, [list, first, last]: &[Expr; 3], out: &mut Vec<Stmt>) -> ir::Expr {
        let span = self.span;
        let element = list.ty.member(0);
        let [old, first, last] = [list, first, last].map(|it| {
            let value = super::value(f, it);
            f.temporary(if it.ty.is_packed() { build::resize(value.two_state(), 32, true) } else { value }, out)
                .to_expr()
        });
        let new = f.temporary(build::zero(old.ty.clone()), out);
        let length = f.length(new.to_expr(), span);
        let less = |a: &ir::Expr, b: &ir::Expr| build::binary(BinaryOp::SignedLess, a.clone(), b.clone());
        let keep = vec![f.push_back(&new, build::element(old.clone(), length.clone()), span)];
        let mut fill = Vec::new();
        let taken = self.take(f, &element, 0, &mut fill);
        fill.push(f.push_back(&new, taken, span));
        let is_short = build::binary(BinaryOp::And, build::not(less(&last, &length)), self.exceeds(f, 0));
        out.push(f.while_loop(less(&length, &first), keep.clone(), span));
        out.push(f.while_loop(is_short, fill, span));
        out.push(f.while_loop(less(&length, &f.length(old, span)), keep, span));
        new.to_expr()
    }

    /// Takes a value off the front, with zeros where the stream is too short. A queue or a string takes all but the
    /// `reserved` bits.
    fn take(&self, f: &mut Frame, ty: &Type, reserved: u32, out: &mut Vec<Stmt>) -> ir::Expr {
        let span = self.span;
        if !ty.is_resizable() {
            let vector = Type::vector(width_of(ty), false);
            let value = f.temporary(ir::Expr::number(vector.width(), 0).four_state(), out);
            for_each_element(f, value.to_expr(), &vector, span, out, |f, _, index, out| {
                let next = Stmt::Assign(value.clone().select(index, 1), self.pop(f, End::Front));
                out.push(Stmt::if_else(self.exceeds(f, 0), vec![next], Vec::new()));
            });
            return split(&value.to_expr(), ty);
        }
        let value = f.temporary(build::zero(stored(ty)), out);
        let mut round = Vec::new();
        let element = self.take(f, &ty.member(0), reserved, &mut round);
        round.push(if ty.is_text() {
            let character = f.builtin(ir::Type::Text, Builtin::TextFromBits, [element], span);
            Stmt::Assign(value.clone(), f.builtin(ir::Type::Text, Builtin::Join, [value.to_expr(), character], span))
        } else {
            f.push_back(&value, element, span)
        });
        out.push(f.while_loop(self.exceeds(f, reserved), round, span));
        value.to_expr()
    }
}
