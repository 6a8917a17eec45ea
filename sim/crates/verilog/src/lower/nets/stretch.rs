//! Runs of a variable's bits, which count through the elements of an array and the fields of a struct.

use std::ops::Range;

use fud3_sim_ir::{Design, Place, PlaceKind, Type, VarId};

use crate::lower::build;

#[derive(Clone, PartialEq)]
pub(super) struct Stretch {
    pub var: VarId,
    pub bits: Range<u64>,
}

/// The bits of a type, counting anything but a vector as one.
pub(super) fn size(ty: &Type) -> u64 {
    match ty {
        Type::Array(element, length) => size(element) * u64::from(*length),
        Type::Tuple(fields) => fields.iter().map(size).sum(),
        _ => ty.width().unwrap_or(1).into(),
    }
}

impl Stretch {
    pub fn whole(var: VarId, design: &Design) -> Self {
        Self { var, bits: 0..size(&design.vars[var.index()].ty) }
    }

    /// `None` unless the place is a fixed part of one variable.
    pub fn of(place: &Place) -> Option<Self> {
        let (base, offset) = match &place.kind {
            PlaceKind::Var(var) => return Some(Self { var: *var, bits: 0..size(&place.ty) }),
            PlaceKind::Slice(base, offset) => (base, u64::from(*offset)),
            PlaceKind::Element(base, index) if let Type::Array(_, length) = base.ty => {
                (base, index.as_bits()?.to_u64().filter(|&at| at < length.into())? * size(&place.ty))
            }
            PlaceKind::Field(base, field) if let Type::Tuple(fields) = &base.ty => {
                (base, fields[..*field as usize].iter().map(size).sum())
            }
            _ => return None,
        };
        let Self { var, bits } = Self::of(base)?;
        Some(Self { var, bits: bits.start + offset..bits.start + offset + size(&place.ty) })
    }

    /// The fixed parts of a vector, each with its offset in it.
    pub fn all_of(place: &Place) -> Vec<(u32, Self)> {
        let mut all: Vec<(u32, Self)> = Vec::new();
        for (offset, bit) in (0..).zip(Self::each_bit(place)) {
            match (all.last_mut(), bit) {
                (_, None) => {}
                (Some((first, last)), Some(bit))
                    if (last.var, last.bits.end) == bit && *first + last.len() == offset =>
                {
                    last.bits.end += 1;
                }
                (_, Some((var, at))) => all.push((offset, Self { var, bits: at..at + 1 })),
            }
        }
        all
    }

    /// Where each bit of a vector is, from the right, if it is anywhere.
    pub fn each_bit(place: &Place) -> Vec<Option<(VarId, u64)>> {
        let width = place.width() as usize;
        let within = |whole: &Place, offset: i64| {
            let whole = Self::each_bit(whole);
            (offset..).take(width).map(|at| *whole.get(usize::try_from(at).ok()?)?).collect()
        };
        match (Self::of(place), &place.kind) {
            (Some(Self { var, bits }), _) => bits.map(|at| Some((var, at))).collect(),
            (_, PlaceKind::Concat(parts)) => parts.iter().rev().flat_map(Self::each_bit).collect(),
            (_, PlaceKind::Slice(whole, offset)) => within(whole, (*offset).into()),
            (_, PlaceKind::Select(whole, offset)) if let Some(offset) = offset.as_bits().and_then(|it| it.to_i64()) => {
                within(whole, offset)
            }
            _ => vec![None; width],
        }
    }

    pub fn len(&self) -> u32 {
        (self.bits.end - self.bits.start) as u32
    }

    /// The pieces of it that each lie in one vector, with the bit at which each starts.
    pub fn places(&self, design: &Design) -> Vec<(u64, Place)> {
        let mut places = Vec::new();
        self.collect(Place::var(self.var, design.vars[self.var.index()].ty.clone()), 0, &mut places);
        places
    }

    fn collect(&self, place: Place, start: u64, places: &mut Vec<(u64, Place)>) {
        let low = self.bits.start.max(start);
        let high = self.bits.end.min(start + size(&place.ty));
        match place.ty.clone() {
            _ if low >= high => {}
            Type::Array(element, _) => {
                let each = size(&element);
                for index in (low - start) / each..(high - start).div_ceil(each) {
                    self.collect(place.clone().element(build::int(index as i64)), start + index * each, places);
                }
            }
            Type::Tuple(fields) => {
                let mut start = start;
                for (position, field) in (0..).zip(&*fields) {
                    self.collect(place.clone().field(position), start, places);
                    start += size(field);
                }
            }
            ty if high - low == size(&ty) => places.push((low, place)),
            _ => places.push((low, place.slice((low - start) as u32, (high - low) as u32))),
        }
    }
}
