//! The bits of a variable that a select may touch: its longest static prefix (IEEE 1800-2017 11.5.3).

use std::ops::Range;

use super::{Expr, ExprKind, Reference, Type, VariableId};

#[derive(Clone, Debug)]
pub struct Part {
    pub variable: Reference<VariableId>,
    /// Counted as by [`size`](Self::size). A vector starts at its right end.
    pub bits: Range<u64>,
    /// The select is all of those bits. Otherwise an index varies, or is out of range.
    pub is_exact: bool,
}

impl Part {
    /// `None` for what is neither a variable nor a select of one.
    pub fn of(expr: &Expr) -> Option<Self> {
        if let ExprKind::Variable(variable) = expr.kind {
            return Some(Self { variable, bits: 0..Self::size(&expr.ty), is_exact: true });
        }
        let base = expr.base()?;
        let whole = Self::of(base)?;
        Some(match offset(expr, &base.ty) {
            Some(offset) if whole.is_exact => {
                let start = whole.bits.start + offset;
                Self { bits: start..start + Self::size(&expr.ty), ..whole }
            }
            _ => Self { is_exact: false, ..whole },
        })
    }

    /// The bits of a type. A real, a string, a queue and their like count as one.
    pub fn size(ty: &Type) -> u64 {
        match ty {
            Type::Packed(packed) => packed.width.into(),
            Type::Array(element, range) => Self::size(element) * range.size(),
            Type::Record(record) => record.fields.iter().map(|field| Self::size(&field.ty)).sum(),
            _ => 1,
        }
    }
}

/// Where a select starts in its base, if that is fixed and all of it exists.
fn offset(select: &Expr, base: &Type) -> Option<u64> {
    let from_right = |low: i64, count: u32| {
        let (element, range) = base.dimension()?;
        let last = range.position(low)?.max(range.position(low + i64::from(count) - 1)?);
        Some((range.size() - 1 - last as u64) * Part::size(&element))
    };
    match &select.kind {
        ExprKind::Element(_, index) => from_right(index.as_integer()?, 1),
        ExprKind::Slice(slice) => from_right(slice.index.as_integer()?.checked_add(slice.first)?, slice.count),
        &ExprKind::Member(_, position) if base.is_packed() => Some(base.record()?.fields[position].offset.into()),
        &ExprKind::Member(_, position) => {
            Some(base.record()?.fields[..position].iter().map(|it| Part::size(&it.ty)).sum())
        }
        _ => None,
    }
}
