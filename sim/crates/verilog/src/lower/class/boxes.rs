//! Boxes, which are objects of one property. They hold the messages of a mailbox without a type, where an object is its
//! own message, and the variables that threads share.

use fud3_sim_ir::{self as ir, ObjectOp, Stmt};
use fud3_source::Span;
use rustc_hash::FxHashMap;

use super::{add, builtin, failure, member, object, property};
use crate::lower::build;
use crate::lower::frame::Frame;
use crate::lower::types::stored;
use crate::typed::{Type, VariableId};

/// The class of the box for each type.
pub type Boxes = FxHashMap<ir::Type, ir::ClassId>;

fn box_class(f: &mut Frame, ty: &ir::Type, span: Span) -> ir::ClassId {
    if let Some(&class) = f.lw.classes.boxes.get(ty) {
        return class;
    }
    let properties = vec![property(f.lw, "box", ty.clone(), false, span)];
    let class = add(f.lw, ir::Class { name: "box".to_owned(), bases: Vec::new(), properties });
    f.lw.classes.boxes.insert(ty.clone(), class);
    class
}

pub fn pack(f: &mut Frame, value: ir::Expr, span: Span) -> ir::Expr {
    if value.ty == ir::Type::Handle { value } else { boxed(f, value, span) }
}

fn boxed(f: &mut Frame, value: ir::Expr, span: Span) -> ir::Expr {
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

/// From here on, an automatic variable is the property of a new box.
pub fn move_to_box(f: &mut Frame, variable: VariableId, span: Span, out: &mut Vec<Stmt>) {
    let local = f.bound[&variable];
    let value = ir::Expr::local(local, f.locals[local.index()].clone());
    let class = box_class(f, &value.ty, span);
    let handle = boxed(f, value, span);
    let handle = f.temporary(handle, out).to_expr();
    let property = member(f.lw, handle, class, 0, span);
    f.boxed.insert(variable, property);
}
