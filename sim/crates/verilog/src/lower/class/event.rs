//! Lowers the events that are handles. Each names an object whose one property is a plain event.

use fud3_sim_ir::{self as ir, Builtin, Location, ObjectOp, Stmt};
use fud3_source::Span;

use super::{add, is_null, member, null_var, property};
use crate::lower::frame::Frame;
use crate::lower::stmt::timing;
use crate::lower::types::stored;
use crate::lower::{Lowering, build, expr};
use crate::typed::{Event, ObjectExpr, Type};

const CLASS: ir::ClassId = ir::ClassId(0);

/// Adds the class of events, before any other.
pub fn declare(lw: &mut Lowering) {
    if lw.typed.has_event_handles {
        let span = lw.typed[lw.typed.tops[0]].span;
        let properties = vec![property(lw, "event ", stored(&Type::Event), false, span)];
        add(lw, ir::Class { name: "event".to_owned(), bases: Vec::new(), properties });
    }
}

/// The first value of a variable whose type has events in it, each of which is a new one.
pub fn first_value(ty: &Type, location: Location) -> Option<ir::Expr> {
    let items = match ty {
        _ if *ty == Type::EVENT_HANDLE => {
            return Some(ir::Expr::builtin(ir::Type::Handle, Builtin::Object(ObjectOp::New(CLASS)), [], location));
        }
        Type::Array(element, range) => vec![first_value(element, location)?; range.size() as usize],
        Type::Record(record) if record.fields.iter().any(|field| first_value(&field.ty, location).is_some()) => {
            let field = |field: &crate::typed::Field| match &field.default {
                Some(value) => ir::Expr::constant(stored(&field.ty), value.to_ir(&field.ty)),
                None => expr::default_of(&field.ty, location),
            };
            record.fields.iter().map(field).collect()
        }
        _ => return None,
    };
    Some(build::items(stored(ty), items))
}

/// The plain event behind a handle, which can be assigned. To trigger a null event does nothing.
pub(super) fn plain(f: &mut Frame, handle: ir::Expr, span: Span) -> ir::Expr {
    let nowhere = ir::Expr::var(null_var(f.lw, &stored(&Type::Event), span), stored(&Type::Event));
    let is_null = is_null(f, handle.clone(), span);
    let is_null = build::after(made_on_demand(f, &handle, span), is_null);
    ir::Expr::choose(is_null, nowhere, member(f.lw, handle, CLASS, 0, span))
}

/// An array whose size can change has no events until they are used.
fn made_on_demand(f: &Frame, handle: &ir::Expr, span: Span) -> Vec<Stmt> {
    let is_in_container =
        matches!(&handle.kind, ir::ExprKind::Element(base, _) if !matches!(base.ty, ir::Type::Array(..)));
    let Some((place, new)) =
        build::place(handle).filter(|_| is_in_container).zip(first_value(&Type::EVENT_HANDLE, f.lw.location(span)))
    else {
        return Vec::new();
    };
    vec![Stmt::if_else(is_null(f, handle.clone(), span), vec![Stmt::Assign(place, new)], Vec::new())]
}

/// What a thread waits for. It goes on waiting for the same event if the handle is assigned meanwhile.
pub fn triggers(f: &mut Frame, events: &[Event], now: &mut Vec<Stmt>) -> Vec<ir::Trigger> {
    let mut triggers = Vec::new();
    for event in events {
        let Some(ObjectExpr::Event(handle)) = event.value.as_object() else {
            triggers.append(&mut timing::triggers(f, std::slice::from_ref(event)));
            continue;
        };
        let span = handle.span;
        let handle = f.watching(|f| expr::value(f, handle));
        now.append(&mut made_on_demand(f, &handle, span));
        let handle = f.temporary(handle, now).to_expr();
        let guard = event.iff.as_ref().map(|guard| f.watching(|f| expr::condition(f, guard)));
        let value = build::choose(
            [(is_null(f, handle.clone(), span), build::zero(stored(&Type::Event)))],
            member(f.lw, handle, CLASS, 0, span),
        );
        triggers.push(ir::Trigger { edge: ir::Edge::Change, value, guard });
    }
    triggers
}
