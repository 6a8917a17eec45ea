//! What each type becomes in the IR, and what a debugger needs to know of it.

use std::sync::Arc;

use fud3_sim_ir::{self as ir, Form, Parts};

use crate::typed::{Packed, Shape, Type};
use crate::value::EVENT_WIDTH;

/// A type with more members and values than this is shown as a plain vector.
const MAX_PARTS: usize = 4096;

/// An array is stored from its lowest index up, whichever way it is declared.
pub(super) fn stored(ty: &Type) -> ir::Type {
    match ty {
        Type::Packed(packed) => ir::Type::vector(packed.width, !packed.two_state),
        Type::Real => ir::Type::Real,
        Type::Text => ir::Type::Text,
        Type::Event => ir::Type::Bits(EVENT_WIDTH),
        Type::Handle(_) if ty.interface().is_some() => ir::Type::INT,
        Type::Handle(_) => ir::Type::Handle,
        Type::Void => ir::Type::unit(),
        Type::Array(element, range) => ir::Type::array(stored(element), range.size() as u32),
        Type::Dynamic(element) | Type::Queue(element, _) => list_of(element),
        Type::Associative(element, key) => ir::Type::Map(Arc::new(stored_key(key)), Arc::new(stored(element))),
        Type::Record(record) => ir::Type::Tuple(record.fields.iter().map(|field| stored(&field.ty)).collect()),
    }
}

/// X and Z are no part of a key.
pub(super) fn stored_key(key: &Type) -> ir::Type {
    stored(&key.clone().with_two_states(true))
}

pub(super) fn list_of(element: &Type) -> ir::Type {
    ir::Type::List(Arc::new(stored(element)))
}

pub(super) fn is_stored_backwards(ty: &Type) -> bool {
    matches!(ty, Type::Array(_, range) if range.descends())
}

/// Whether a value of one type, as it is stored, is the same value of the other.
pub(super) fn is_stored_like(a: &Type, b: &Type) -> bool {
    match (a, b) {
        (Type::Packed(a), Type::Packed(b)) => a.width == b.width && a.two_state == b.two_state,
        (Type::Handle(_), Type::Handle(_)) => (*a == Type::MESSAGE) == (*b == Type::MESSAGE),
        (Type::Array(a, x), Type::Array(b, y)) => {
            x.size() == y.size() && x.descends() == y.descends() && is_stored_like(a, b)
        }
        (Type::Dynamic(a) | Type::Queue(a, _), Type::Dynamic(b) | Type::Queue(b, _)) => is_stored_like(a, b),
        (Type::Associative(a, x), Type::Associative(b, y)) => {
            is_stored_like(a, b) && stored_key(x) == stored_key(y) && x.is_signed() == y.is_signed()
        }
        _ => a == b,
    }
}

/// `None` for a plain vector.
pub(super) fn form(ty: &Type) -> Option<Arc<Form>> {
    let packed = ty.packed().filter(|packed| !matches!(packed.shape, Shape::Scalar | Shape::Vector(_)))?;
    form_within(packed, &mut { MAX_PARTS })
}

fn form_within(packed: &Packed, room: &mut usize) -> Option<Arc<Form>> {
    *room = room.checked_sub(1)?;
    let parts = match &packed.shape {
        Shape::Scalar => Parts::Bits(0, 0),
        Shape::Handle => Parts::Bits(63, 0),
        Shape::Vector(range) => Parts::Bits(range.left, range.right),
        Shape::Array(element, range) => Parts::Elements(range.left, range.right, form_within(element.packed()?, room)?),
        Shape::Record(record) => {
            let members =
                record.fields.iter().map(|it| Some((it.name.clone(), it.offset, form_within(it.ty.packed()?, room)?)));
            Parts::Members(members.collect::<Option<_>>()?)
        }
        Shape::Enum(enumeration) => {
            *room = room.checked_sub(enumeration.members.len())?;
            let known =
                enumeration.members.iter().filter_map(|(name, value)| Some((name.clone(), value.known()?.clone())));
            Parts::Values(known.collect())
        }
    };
    Some(Arc::new(Form { width: packed.width, signed: packed.signed, parts }))
}
