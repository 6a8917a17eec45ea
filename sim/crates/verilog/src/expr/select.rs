//! Selects of bits, elements and fields.

use std::rc::Rc;

use fud3_sim_ir::{self as ir, BinaryOp, Bits, Builtin};
use fud3_sim_verilog_syntax::ast::{self, ExprKind, Ident, SliceKind};
use fud3_source::{Diagnostic, Span};

use super::constant::item_of;
use super::{Node, Operand};
use crate::declare::packed_array;
use crate::elaborator::Elaborator;
use crate::error::{Result, error, fail, suggest};
use crate::types::{Packed, Range, Type};
use crate::{build, limits};

/// Past the end of anything, and small enough to do sums with.
const FAR: i64 = 1 << 36;

/// A finished index.
#[derive(Clone)]
struct Index {
    value: ir::Expr,
    signed: bool,
}

impl Index {
    fn fixed(value: i64) -> Self {
        Self { value: ir::Expr::bits(Bits::from_i64(64, value)), signed: true }
    }

    fn as_fixed(&self) -> Option<i64> {
        let bits = self.value.as_bits()?;
        let value = if self.signed { bits.to_i64() } else { bits.to_u64().and_then(|value| value.try_into().ok()) };
        Some(value.unwrap_or(FAR).clamp(-FAR, FAR))
    }

    /// `(origin ± index) * scale`, signed, in enough bits that it cannot wrap.
    fn offset(self, origin: i64, negate: bool, scale: u32) -> ir::Expr {
        if let Some(index) = self.as_fixed() {
            return Self::fixed((if negate { origin - index } else { origin + index }) * i64::from(scale)).value;
        }
        let bits_of = |value: u64| u64::BITS - value.leading_zeros();
        let mut width = self.value.width() + u32::from(!self.signed);
        if origin != 0 || negate {
            width = width.max(bits_of(origin.unsigned_abs()) + 1) + 1;
        }
        width += bits_of(u64::from(scale) - 1);
        let number = |value: i64| ir::Expr::bits(Bits::from_i64(width, value));
        let index = build::resize(self.value, width, self.signed);
        let sum = if negate {
            build::binary(BinaryOp::Sub, number(origin), index)
        } else {
            build::binary(BinaryOp::Add, index, number(origin))
        };
        if scale.is_power_of_two() {
            build::binary(BinaryOp::ShiftLeft, sum, build::int(scale.ilog2().into()))
        } else {
            build::binary(BinaryOp::Mul, sum, number(scale.into()))
        }
    }

    /// `index - low` as an unsigned position, which is at least `length` for an index below `low`.
    fn position(self, low: i64, length: u64) -> ir::Expr {
        if let Some(index) = self.as_fixed() {
            return ir::Expr::number(32, u32::try_from(index - low).unwrap_or(u32::MAX).into());
        }
        if low == 0 && !self.signed {
            return self.value;
        }
        let offset = self.offset(-low, false, 1);
        let width = offset.width().max(length.next_power_of_two().ilog2() + 1);
        build::resize(offset, width, true)
    }
}

/// Where a signed index is stored in an array of this range.
pub(crate) fn array_position(index: ir::Expr, range: Range) -> ir::Expr {
    Index { value: index, signed: true }.position(range.low().into(), range.len())
}

/// The element of a packed array at a signed index.
pub(crate) fn packed_element(vector: ir::Expr, packed: &Packed, index: ir::Expr) -> Operand {
    let (element, range) = packed.dimension();
    let value =
        packed_part(Operand::unsigned(vector), range, element.width(), Index { value: index, signed: true }, 0, 1);
    Operand::new(element, value)
}

/// Maps a key to one whose unsigned order is its own order, and back again.
pub(crate) fn ordered_key(key: ir::Expr, ty: &Type) -> ir::Expr {
    if !ty.is_signed() {
        return key;
    }
    let mut sign = Bits::zero(ty.width());
    sign.set_bit(ty.width() - 1, true);
    build::binary(BinaryOp::Xor, key, ir::Expr::bits(sign))
}

impl Elaborator<'_> {
    fn index_value(&mut self, expr: &ast::Expr) -> Result<Index> {
        let operand = self.operand(expr)?;
        if operand.unknown().is_some() {
            return Ok(Index::fixed(FAR));
        }
        if operand.ty.is_real() {
            return error(expr.span, "an index cannot be a real; cast it, as in `int'(x)`");
        }
        let operand = self.rounded(operand, expr.span)?;
        Ok(Index { signed: operand.ty.is_signed(), value: operand.finish() })
    }

    /// Does some work with `$` as the last index of a list.
    fn with_last<T>(&mut self, list: &ir::Expr, span: Span, work: impl FnOnce(&mut Self) -> T) -> T {
        let length = self.builtin(ir::Type::INT, Builtin::Length, [list.clone()], span);
        let outer = self.frame.last_index.replace(build::binary(BinaryOp::Sub, length, build::int(1)));
        let result = work(self);
        self.frame.last_index = outer;
        result
    }

    /// A position that no list reaches, if it is past the bound of a queue, so that a write there adds nothing.
    fn within_bound(&mut self, position: ir::Expr, bound: u32) -> ir::Expr {
        let (width, mut before) = (position.width().max(32), Vec::new());
        let position = self.frame.shared(build::resize(position, width, false), &mut before);
        let fits = build::binary(BinaryOp::Less, position.clone(), ir::Expr::number(width, bound.into()));
        build::after(before, build::choose([(fits, position)], ir::Expr::bits(Bits::ones(width))))
    }

    /// `base[index]`.
    pub(super) fn index(&mut self, base: Operand, index: &ast::Expr) -> Result<Operand> {
        let (access, span) = (base.access, index.span);
        let (ty, value) = match base.ty.clone() {
            Type::Packed(packed) => {
                let (element, range) = packed.dimension();
                let index = self.index_value(index)?;
                let value = packed_part(base, range, element.width(), index, 0, 1);
                (element, value)
            }
            Type::Array(element, range) => {
                let position = self.index_value(index)?.position(range.low().into(), range.len());
                if let Some(item) = position.as_bits().and_then(|at| item_of(&base, at.low_word(), &element)) {
                    return Ok(item);
                }
                (Rc::unwrap_or_clone(element), build::element(base.finish(), position))
            }
            Type::Dynamic(element) | Type::Queue(element, _) => {
                let (ty, list) = (base.ty.clone(), base.finish());
                let mut position = self.with_last(&list, span, |this| this.index_value(index))?.position(0, 1 << 31);
                if let Type::Queue(_, Some(bound)) = ty {
                    position = self.within_bound(position, bound);
                }
                (Rc::unwrap_or_clone(element), build::element(list, position))
            }
            Type::Associative(element, key) => {
                let key = ordered_key(self.assigned(index, &key)?, &key);
                (Rc::unwrap_or_clone(element), base.finish().element(key))
            }
            Type::Text => {
                let text = base.finish();
                let index = self.with_last(&text, span, |this| this.assigned(index, &Type::int()))?;
                (Type::vector(8, true), self.builtin(ir::Type::Bits(8), Builtin::Byte, [text, index], span))
            }
            ty => return error(span, format!("a {ty} cannot be indexed")),
        };
        Ok(Operand { access, ..Operand::new(ty, value) })
    }

    /// `base[left:right]`, `base[left+:right]` or `base[left-:right]`.
    pub(super) fn slice(&mut self, base: Operand, slice: &ast::Slice, span: Span) -> Result<Operand> {
        let access = base.access;
        let (ty, value) = match base.ty.clone() {
            Type::Packed(packed) => {
                let (element, range) = packed.dimension();
                let (index, first, count) = self.part(slice, range, span)?;
                let each = element.width();
                let ty = packed_array(element, Range::down_from(count), span)?;
                (ty, packed_part(base, range, each, index, first, count))
            }
            Type::Array(element, range) => {
                let (index, first, count) = self.part(slice, range, span)?;
                if u64::from(count) > limits::ITEMS {
                    return error(span, format!("a slice of an array may have at most {} elements", limits::ITEMS));
                }
                let (array, last) = (base.finish(), count as i32 - 1);
                let at = |step| index.clone().position(i64::from(range.low()) - first - i64::from(step), range.len());
                let items = (0..count).map(|step| build::element(array.clone(), at(step))).collect();
                let range =
                    if range.descends() { Range { left: last, right: 0 } } else { Range { left: 0, right: last } };
                let ty = Type::Array(element, range);
                let value = build::items(ty.lower(), items);
                (ty, value)
            }
            Type::Dynamic(element) | Type::Queue(element, _) => {
                let list = base.finish();
                let [first, last] = self.with_last(&list, span, |this| this.list_bounds(slice))?;
                (Type::Queue(element, None), self.builtin(list.ty.clone(), Builtin::Range, [list, first, last], span))
            }
            ty => return error(span, format!("a {ty} cannot be sliced")),
        };
        Ok(Operand { access, ..Operand::new(ty, value) })
    }

    /// An index, how far from that the lowest selected index is, and how many are selected.
    fn part(&mut self, slice: &ast::Slice, declared: Range, span: Span) -> Result<(Index, i64, u32)> {
        if slice.kind == SliceKind::Range {
            let range = self.range(&slice.left, &slice.right)?;
            if (range.ascends() && declared.descends()) || (range.descends() && declared.ascends()) {
                let Range { left, right } = declared;
                return error(
                    span,
                    format!("[{}:{}] runs the other way from the declared [{left}:{right}]", range.left, range.right),
                );
            }
            return Ok((Index::fixed(range.low().into()), 0, range.len().min(i32::MAX as u64) as u32));
        }
        let count = self.constant_integer(&slice.right)?;
        if !(1..=limits::WIDTH as i64).contains(&count) {
            return error(slice.right.span, format!("a select cannot be {count} wide"));
        }
        let first = if slice.kind == SliceKind::Up { 0 } else { 1 - count };
        Ok((self.index_value(&slice.left)?, first, count as u32))
    }

    fn list_bounds(&mut self, slice: &ast::Slice) -> Result<[ir::Expr; 2]> {
        let (left, right) = (self.assigned(&slice.left, &Type::int())?, self.assigned(&slice.right, &Type::int())?);
        let reach = |op, right| build::binary(op, left.clone(), build::binary(BinaryOp::Sub, right, build::int(1)));
        Ok(match slice.kind {
            SliceKind::Range => [left, right],
            SliceKind::Up => [left.clone(), reach(BinaryOp::Add, right)],
            SliceKind::Down => [reach(BinaryOp::Sub, right), left],
        })
    }

    /// `base.name`: a field, or a method without its parentheses.
    pub(super) fn field(&mut self, base: Operand, name: Ident, span: Span) -> Result<Operand> {
        let text = &self.names[name.name];
        let record = base.ty.record().cloned();
        let field = record.iter().flat_map(|record| &record.fields).find(|field| field.name == name.name);
        let access = base.access;
        let (field, value) = match (field, &base.ty) {
            (Some(field), Type::Packed(Packed { .. })) => {
                (field, build::slice(base.finish(), field.offset, field.ty.width()))
            }
            (Some(field), _) if let Some(item) = item_of(&base, field.offset.into(), &field.ty) => return Ok(item),
            (Some(field), _) => (field, build::field(base.finish(), field.offset)),
            (None, _)
                if text == "index"
                    && let Some(iterator) = self.frame.iterators.last() =>
            {
                return Ok(iterator.index.clone());
            }
            (None, _) if let Some(record) = &record => {
                let diagnostic = Diagnostic::error(name.span, format!("this struct has no field `{text}`"));
                return fail(suggest(diagnostic, text, record.fields.iter().map(|field| &self.names[field.name])));
            }
            (None, _) => {
                let callee = ast::Expr { kind: ExprKind::Name(name.name), span: name.span };
                return self.method(base, name, &ast::Call { callee, args: Vec::new(), with: None }, span);
            }
        };
        Ok(Operand { access, ..Operand::new(field.ty.clone(), value) })
    }
}

/// The `count` elements of a packed array whose lowest index is `index + first`.
fn packed_part(vector: Operand, range: Range, each: u32, index: Index, first: i64, count: u32) -> ir::Expr {
    let right = i64::from(range.right);
    let offset = if range.ascends() {
        index.offset(right - first - i64::from(count) + 1, true, each)
    } else {
        index.offset(first - right, false, each)
    };
    // A wide constant is not copied for each of its parts.
    if let (Node::Constant(constant), Some(offset)) = (&vector.node, offset.as_bits().and_then(Bits::to_i64))
        && let Some(bits) = constant.value.as_bits()
    {
        return ir::Expr::bits(bits.select(offset, each * count));
    }
    build::select(vector.finish(), offset, each * count)
}
