//! Enumerations. A value is packed as the ABI has it: the variant's number, its data, and then padding.

use rustc_hash::FxHashMap;

use super::names::unknown;
use super::{Expander, Value};
use crate::ast::{Arm, Expr, Name};
use crate::ground::{Op, TermId};
use crate::primitive::Primitive;
use crate::types::{Field, Kind, Shape, Ty, Type, index_width};
use crate::{Result, fail};

/// Where a leaf of a variant's data is.
struct Packed {
    kind: Kind,
    offset: u32,
    width: u32,
}

struct Layout<'t, 'a> {
    variants: &'t [Field<'a>],
    numbers: FxHashMap<&'a str, usize>,
    tag_width: u32,
    data_width: u32,
}

impl<'a> Expander<'a> {
    fn layout<'t>(&self, ty: &'t Type<'a>) -> Result<Layout<'t, 'a>> {
        let Shape::Enum(variants) = &ty.shape else {
            return fail(self.span, format!("expected an enumeration, but this is {}", ty.describe()));
        };
        let tag_width = index_width(variants.len() as u64);
        let numbers = variants.iter().enumerate().map(|(number, variant)| (variant.name, number)).collect();
        Ok(Layout { variants, numbers, tag_width, data_width: width(ty) - tag_width })
    }

    pub(super) fn variant(&mut self, ty: &Ty<'a>, name: Name<'a>, data: Option<&'a Expr<'a>>) -> Result<Value<'a>> {
        let layout = self.layout(ty)?;
        let number = layout.number(name)?;
        let data_type = &layout.variants[number].ty;
        let terms = match data {
            Some(data) => self.value(data).and_then(|data| self.read_as(data_type, &data))?,
            None if width(data_type) == 0 => Vec::new(),
            None => return fail(name.span, format!("the variant `{}` needs its data", name.text)),
        };
        let mut leaves: Vec<_> = layout.leaves(number).into_iter().zip(terms).collect();
        leaves.sort_by_key(|(leaf, _)| std::cmp::Reverse(leaf.offset));
        let mut parts = vec![self.number(layout.tag_width, number as u64)];
        for (leaf, term) in leaves {
            self.of_kind(leaf.kind, term)?;
            parts.push(self.term(Op::Field { offset: 0, width: leaf.width }, Kind::UInt, &[term]));
        }
        parts.push(self.number(layout.data_width - width(data_type), 0));
        let packed = self.logic(Primitive::Cat, &parts);
        Ok(self.temporary(ty.clone(), [packed]))
    }

    pub(super) fn match_arms(&mut self, subject: &'a Expr<'a>, arms: &'a [Arm<'a>]) -> Result<()> {
        let value = self.value(subject)?;
        let layout = self.layout(&value.ty)?;
        let mut is_matched = vec![false; layout.variants.len()];
        for Arm { variant, .. } in arms {
            if std::mem::replace(&mut is_matched[layout.number(*variant)?], true) {
                return fail(variant.span, format!("the variant `{}` is matched twice", variant.text));
            }
        }
        if let Some(missing) = is_matched.iter().position(|&is_matched| !is_matched) {
            return fail(subject.span, format!("the variant `{}` is not matched", layout.variants[missing].name));
        }
        let packed = self.read(&value, 0);
        self.arms(packed, &layout, arms)
    }

    fn arms(&mut self, packed: TermId, layout: &Layout<'_, 'a>, arms: &'a [Arm<'a>]) -> Result<()> {
        let Some((arm, rest)) = arms.split_first() else { return Ok(()) };
        let number = layout.number(arm.variant)?;
        let expand = |this: &mut Self| {
            let outer = this.names.open();
            if let Some(binder) = arm.binder {
                let unpack = |Packed { kind, offset, width }| this.term(Op::Field { offset, width }, kind, &[packed]);
                let terms: Vec<TermId> = layout.leaves(number).into_iter().map(unpack).collect();
                let data = this.temporary(layout.variants[number].ty.clone(), terms);
                this.node(binder, &data)?;
            }
            this.statements(&arm.body).map(|()| this.names.close(outer))
        };
        if rest.is_empty() {
            return expand(self);
        }
        let tag = self.term(Op::Field { offset: layout.data_width, width: layout.tag_width }, Kind::UInt, &[packed]);
        let is_it = self.is_number(tag, number);
        self.branch(is_it, expand, |this| fud3_sim_ir::with_stack(|| this.arms(packed, layout, rest)))
    }
}

impl Layout<'_, '_> {
    fn number(&self, name: Name<'_>) -> Result<usize> {
        let missing = || unknown(name, format!("there is no variant `{}`", name.text), self.numbers.keys().copied());
        self.numbers.get(name.text).copied().ok_or_else(missing)
    }

    fn leaves(&self, variant: usize) -> Vec<Packed> {
        let ty = &self.variants[variant].ty;
        let mut leaves = Vec::new();
        pack(ty, self.data_width - width(ty), &mut leaves);
        leaves
    }
}

/// The type is within an enumeration, so its width is stated and is not too large.
fn width(ty: &Type<'_>) -> u32 {
    ty.bits.unwrap_or(0) as u32
}

/// The first field of a bundle is the most significant, and the first element of a vector the least.
fn pack(ty: &Type<'_>, offset: u32, leaves: &mut Vec<Packed>) {
    match &ty.shape {
        _ if let Some((kind, _)) = ty.as_leaf() => leaves.push(Packed { kind, offset, width: width(ty) }),
        Shape::Vector(element, length) => {
            (0..*length as u32).for_each(|n| pack(element, offset + n * width(element), leaves))
        }
        Shape::Bundle(fields) => {
            let mut offset = offset + width(ty);
            for field in fields {
                offset -= width(&field.ty);
                pack(&field.ty, offset, leaves);
            }
        }
        Shape::Probe(inner) => pack(inner, offset, leaves),
        _ => {}
    }
}
