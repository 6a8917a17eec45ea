//! Lowers the messages of a mailbox without a type. An object is its own message, and any other value is boxed.

use fud3_sim_ir::{self as ir, ObjectOp, Stmt};
use fud3_source::Span;
use rustc_hash::FxHashMap;

use super::{add, builtin, failure, member, object, property};
use crate::lower::build;
use crate::lower::frame::Frame;
use crate::lower::types::stored;
use crate::typed::Type;

/// The class of the box for each type.
pub type Messages = FxHashMap<ir::Type, ir::ClassId>;

fn box_class(f: &mut Frame, ty: &ir::Type, span: Span) -> ir::ClassId {
    if let Some(&class) = f.lw.classes.messages.get(ty) {
        return class;
    }
    let properties = vec![property(f.lw, "message", ty.clone(), false, span)];
    let class = add(f.lw, ir::Class { name: "message".to_owned(), bases: Vec::new(), properties });
    f.lw.classes.messages.insert(ty.clone(), class);
    class
}

pub fn pack(f: &mut Frame, value: ir::Expr, span: Span) -> ir::Expr {
    if value.ty == ir::Type::Handle {
        return value;
    }
    let class = box_class(f, &value.ty, span);
    let mut before = Vec::new();
    let boxed = f.temporary(builtin(f, ir::Type::Handle, ObjectOp::New(class), [], span), &mut before).to_expr();
    before.extend(build::place(&member(f.lw, boxed.clone(), class, 0, span)).map(|place| Stmt::Assign(place, value)));
    build::after(before, boxed)
}

pub fn unpack(f: &mut Frame, message: ir::Expr, to: &Type, span: Span) -> ir::Expr {
    let mut before = Vec::new();
    let message = f.shared(message, &mut before);
    let (fits, value) = match (to.class(), stored(to)) {
        (Some(class), _) => (object::fits(f, message.clone(), class.id, span), message),
        (None, ir::Type::Handle) => return build::after(before, message),
        (None, ty) => {
            let class = box_class(f, &ty, span);
            (
                builtin(f, ir::Type::BIT, ObjectOp::IsA(class), [message.clone()], span),
                member(f.lw, message, class, 0, span),
            )
        }
    };
    before.push(Stmt::if_else(
        fits,
        Vec::new(),
        vec![failure(f, &format!("the message in the mailbox is not a {to}"), span)],
    ));
    build::after(before, value)
}
