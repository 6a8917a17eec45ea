//! Lowers selects of bits, elements and members.

use fud3_sim_ir::{self as ir, BinaryOp, Bits, Builtin};

use super::{convert, value};
use crate::lower::frame::Frame;
use crate::lower::types::stored;
use crate::lower::{assertion, build};
use crate::typed::{Expr, Logic, Range, Slice, Type};

/// Past the end of anything, and small enough to do sums with.
const FAR: i64 = 1 << 36;

/// A declared index.
#[derive(Clone)]
pub enum Index {
    Fixed(i64),
    /// With whether it is signed.
    Varying(ir::Expr, bool),
}

impl Index {
    pub fn signed(value: ir::Expr) -> Self {
        Self::Varying(value, true)
    }

    /// An index with X or Z selects nothing.
    fn of(f: &mut Frame, index: &Expr) -> Self {
        let signed = index.ty.is_signed();
        let fixed = |index: Option<i64>| Self::Fixed(index.unwrap_or(FAR).clamp(-FAR, FAR));
        if index.as_constant().is_some() {
            return fixed(index.as_integer());
        }
        let value = value(f, index);
        match value.as_bits() {
            Some(bits) => fixed(Logic::from(bits.clone()).to_i64(signed)),
            None => Self::Varying(value, signed),
        }
    }

    /// `(origin ± index) * scale`, signed, in enough bits that it cannot wrap.
    fn offset(self, origin: i64, negate: bool, scale: u32) -> ir::Expr {
        let (value, signed) = match self {
            Self::Varying(value, signed) => (value, signed),
            Self::Fixed(index) => {
                let sum = if negate { origin - index } else { origin + index };
                return ir::Expr::bits(Bits::from_i64(64, sum * i64::from(scale)));
            }
        };
        let bits_of = |value: u64| u64::BITS - value.leading_zeros();
        let mut width = value.width() + u32::from(!signed);
        if origin != 0 || negate {
            width = width.max(bits_of(origin.unsigned_abs()) + 1) + 1;
        }
        width += bits_of(u64::from(scale) - 1);
        let number = |value: i64| ir::Expr::bits(Bits::from_i64(width, value));
        let index = build::resize(value, width, signed);
        let sum = if negate {
            build::binary(BinaryOp::Sub, number(origin), index)
        } else if origin == 0 {
            index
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
        match self {
            Self::Fixed(index) => ir::Expr::number(32, u32::try_from(index - low).unwrap_or(u32::MAX).into()),
            Self::Varying(value, false) if low == 0 => value,
            index => {
                let offset = index.offset(-low, false, 1);
                let width = offset.width().max(length.next_power_of_two().ilog2() + 1);
                build::resize(offset, width, true)
            }
        }
    }
}

/// Maps a key to one whose unsigned order is its own order, and back again.
pub fn ordered_key(key: ir::Expr, ty: &Type) -> ir::Expr {
    if !ty.is_signed() {
        return key;
    }
    let mut sign = Bits::zero(ty.width());
    sign.set_bit(ty.width() - 1, true);
    build::binary(BinaryOp::Xor, key, ir::Expr::bits(sign))
}

pub(super) fn element(f: &mut Frame, base: &Expr, index: &Expr) -> ir::Expr {
    let whole = value(f, base);
    match &base.ty {
        Type::Associative(_, key) => whole.element(ordered_key(value(f, index), key)),
        Type::Text => {
            let at = convert::assigned(f, index, &Type::int());
            f.builtin(ir::Type::Bits(8), Builtin::Byte, [whole, at], index.span)
        }
        Type::Dynamic(_) | Type::Queue(_, None) => build::element(whole, Index::of(f, index).position(0, 1 << 31)),
        &Type::Queue(_, Some(bound)) => {
            let position = Index::of(f, index).position(0, 1 << 31);
            build::element(whole, within_bound(f, position, bound))
        }
        ty => fixed_element(whole, ty, Index::of(f, index)),
    }
}

/// An element of a vector or of an array of fixed size.
pub fn fixed_element(whole: ir::Expr, ty: &Type, index: Index) -> ir::Expr {
    match ty {
        Type::Array(_, range) => build::element(whole, index.position(range.low().into(), range.size())),
        _ => packed_part(whole, ty, index, 0, 1),
    }
}

/// A position that no list reaches, if it is past the bound of a queue, so that a write there adds nothing.
fn within_bound(f: &mut Frame, position: ir::Expr, bound: u32) -> ir::Expr {
    let width = position.width().max(32);
    let mut before = Vec::new();
    let position = f.shared(build::resize(position, width, false), &mut before);
    let fits = build::binary(BinaryOp::Less, position.clone(), ir::Expr::number(width, bound.into()));
    build::after(before, build::choose([(fits, position)], ir::Expr::bits(Bits::ones(width))))
}

pub(super) fn slice(f: &mut Frame, &Slice { ref base, ref index, first, count }: &Slice, ty: &Type) -> ir::Expr {
    let whole = value(f, base);
    let index = Index::of(f, index);
    let Type::Array(_, range) = base.ty else { return packed_part(whole, &base.ty, index, first, count) };
    let at = |step| index.clone().position(i64::from(range.low()) - first - i64::from(step), range.size());
    build::items(stored(ty), (0..count).map(|step| build::element(whole.clone(), at(step))).collect())
}

/// The `count` elements of a vector whose lowest index is `index + first`.
fn packed_part(vector: ir::Expr, ty: &Type, index: Index, first: i64, count: u32) -> ir::Expr {
    let (each, range) = ty.dimension().map_or((1, Range::down_from(1)), |(element, range)| (element.width(), range));
    let right = i64::from(range.right);
    let offset = if range.ascends() {
        index.offset(right - first - i64::from(count) + 1, true, each)
    } else {
        index.offset(first - right, false, each)
    };
    // A bit that does not exist is X, even if all that do are known.
    let vector = if ty.is_two_state() { vector.two_state() } else { vector.four_state() };
    match build::select(vector, offset, each * count) {
        ir::Expr { kind: ir::ExprKind::FourState(bits), .. } => *bits,
        part => part,
    }
}

/// Reading a member of a tagged union that holds another is a failure.
pub(super) fn named_member(f: &mut Frame, base: &Expr, position: usize) -> ir::Expr {
    let whole = value(f, base);
    let record = base.ty.record().expect("only a struct or a union has members");
    let name = &record.fields[position].name;
    let Some(number) = record.tags.iter().position(|tag| tag == name).filter(|_| !f.is_target && !f.is_watched) else {
        return member(whole, &base.ty, position);
    };
    let mut before = Vec::new();
    let whole = f.shared(whole, &mut before);
    let tag = member(whole.clone(), &base.ty, record.tag_position());
    let differs = build::not(build::identical(ir::Expr::number(tag.width(), number as u64), tag));
    let failure = assertion::failure(f, &format!("`{name}` is read, and is not what the union holds"), base.span);
    build::branch([(differs, vec![failure])], Vec::new(), &mut before);
    build::after(before, member(whole, &base.ty, position))
}

/// A member of a struct or an element of an array of fixed size, by its position from the left.
pub fn member(whole: ir::Expr, ty: &Type, position: usize) -> ir::Expr {
    match (ty.record().map(|record| &record.fields[position]), ty.dimension()) {
        (Some(field), _) if ty.is_packed() => {
            let bits = build::slice(whole, field.offset, field.ty.width());
            if field.ty.is_two_state() { bits.two_state() } else { bits }
        }
        (Some(field), _) => build::field(whole, field.offset),
        (None, dimension) => {
            let index = dimension.map_or(0, |(_, range)| range.index(position));
            fixed_element(whole, ty, Index::Fixed(index))
        }
    }
}
