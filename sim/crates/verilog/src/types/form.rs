//! What a debugger needs to know of a packed type.

use std::sync::Arc;

use fud3_sim_ir::{Form, Parts};
use fud3_sim_verilog_syntax::Names;

use super::{Packed, Shape, Type};

/// A type with more members and values than this is left a plain vector, since each signal has its own copy.
const MAX_PARTS: usize = 4096;

impl Type {
    /// `None` for a plain vector.
    pub fn form(&self, names: &Names) -> Option<Arc<Form>> {
        let packed = self.packed().filter(|packed| !matches!(packed.shape, Shape::Scalar | Shape::Vector(_)))?;
        form(packed, names, &mut { MAX_PARTS })
    }
}

fn form(packed: &Packed, names: &Names, room: &mut usize) -> Option<Arc<Form>> {
    *room = room.checked_sub(1)?;
    let parts = match &packed.shape {
        Shape::Scalar => Parts::Bits(0, 0),
        Shape::Vector(range) => Parts::Bits(range.left, range.right),
        Shape::Array(element, range) => Parts::Elements(range.left, range.right, form(element.packed()?, names, room)?),
        Shape::Record(record) => Parts::Members(
            (record.fields.iter())
                .map(|it| Some((names[it.name].to_owned(), it.offset, form(it.ty.packed()?, names, room)?)))
                .collect::<Option<_>>()?,
        ),
        Shape::Enum(enumeration) => {
            *room = room.checked_sub(enumeration.members.len())?;
            Parts::Values(enumeration.members.clone())
        }
    };
    Some(Arc::new(Form { width: packed.width, signed: packed.signed, parts }))
}
