//! Lowers the expressions that make objects, read them and call their methods.

use fud3_sim_ir::{self as ir, BinaryOp, ObjectOp, Stmt};
use fud3_source::Span;

use super::{Slot, builtin, dispatcher, event, id, interface, is_null, member};
use crate::lower::frame::{Behaviour, Frame};
use crate::lower::stmt::assign;
use crate::lower::{build, call, expr, routine, stmt};
use crate::typed::{Call, ClassId, Expr, ExprKind, Node, ObjectExpr, VariableId};

pub fn value(f: &mut Frame, object: &ObjectExpr, whole: &Expr) -> ir::Expr {
    let span = whole.span;
    match object {
        ObjectExpr::This => this(f, span),
        ObjectExpr::Property { object, class, variable } => {
            let object = expr::value(f, object);
            if !f.is_lenient {
                return property(f, object, *class, *variable, span);
            }
            let is_null = is_null(f, object.clone(), span);
            let value = property(f, object, *class, *variable, span);
            ir::Expr::choose(is_null, ir::Expr::var(super::null_var(f.lw, &value.ty, span), value.ty.clone()), value)
        }
        ObjectExpr::Invoke { object, class, call, is_virtual } => {
            let object = expr::value(f, object);
            let (callee, behaviour) = if *is_virtual {
                let is_task = f.lw.typed[f.lw.typed[*class].body][call.subroutine.id].is_task;
                (
                    dispatcher(f, *class, Slot::Method(call.subroutine.id)),
                    Behaviour { suspends: is_task && f.may_wait, effects: true },
                )
            } else {
                routine::of(f, call.subroutine)
            };
            call::of_routine(f, callee, behaviour, Some(object), call, span)
        }
        ObjectExpr::New(class, call) => {
            if !f.lw.classes.instantiated.contains(class) {
                f.lw.classes.instantiated.push(*class);
            }
            f.behaviour.effects = true;
            let mut before = Vec::new();
            let op = ObjectOp::New(id(f.lw, *class));
            let object = f.temporary(builtin(f, ir::Type::Handle, op, [], span), &mut before).to_expr();
            construct(f, object.clone(), call, span, &mut before);
            build::after(before, object)
        }
        ObjectExpr::Initialize(class, base) => initialize(f, *class, base.as_ref(), span),
        ObjectExpr::Copy(object) => {
            let object = expr::value(f, object);
            builtin(f, ir::Type::Handle, ObjectOp::Copy, [object], span)
        }
        ObjectExpr::Randomize(call) => super::random::randomize(f, call, span),
        ObjectExpr::SetMode { object, mode, is_on } => super::random::set_mode(f, object, *mode, is_on, span),
        ObjectExpr::Interface(route) => interface::number(f, *route),
        ObjectExpr::InterfaceCall(call) => interface::call(f, call, whole),
        ObjectExpr::Event(handle) => {
            let handle = expr::value(f, handle);
            event::plain(f, handle, span)
        }
    }
}

pub(super) fn this(f: &mut Frame, span: Span) -> ir::Expr {
    f.this.clone().unwrap_or_else(|| {
        f.lw.refuse(span, "a use of the object here, where no method of it is running,");
        build::zero(ir::Type::Handle)
    })
}

pub(super) fn property(f: &mut Frame, object: ir::Expr, class: ClassId, variable: VariableId, span: Span) -> ir::Expr {
    let own = &f.lw.typed[class].properties;
    let class = id(f.lw, class);
    let inherited = f.lw.design.classes[class.index()].properties.len() - own.len();
    let position = own.iter().position(|&it| it == variable).expect("the class has this property");
    member(f.lw, object, class, inherited + position, span)
}

fn construct(f: &mut Frame, object: ir::Expr, call: &Call, span: Span, out: &mut Vec<Stmt>) {
    let (callee, behaviour) = routine::of(f, call.subroutine);
    stmt::discard(call::of_routine(f, callee, behaviour, Some(object), call, span), out);
}

fn initialize(f: &mut Frame, class: ClassId, base: Option<&Call>, span: Span) -> ir::Expr {
    let object = this(f, span);
    let mut out = Vec::new();
    if let Some(base) = base {
        construct(f, object.clone(), base, span, &mut out);
    }
    for &id in &f.lw.typed[class].properties {
        let variable = &f.body()[id];
        let value = match &variable.initial {
            Some(value) => expr::assigned_value(f, value),
            None if variable.ty.has_defaults() => expr::default_of(&variable.ty, f.lw.location(variable.span)),
            None => continue,
        };
        let target = property(f, object.clone(), class, id, variable.span);
        assign::blocking(f, target, value, variable.span, &mut out);
    }
    expr::void(out)
}

/// Whether `$cast` may assign a handle to one of this class.
pub fn fits(f: &mut Frame, handle: ir::Expr, class: ClassId, span: Span) -> ir::Expr {
    let op = ObjectOp::IsA(id(f.lw, class));
    build::binary(BinaryOp::Or, builtin(f, ir::Type::BIT, op, [handle.clone()], span), is_null(f, handle, span))
}

/// Whether it follows a handle that may be null, and so must not be evaluated for nothing.
pub fn may_fail(f: &Frame, operand: &Expr) -> bool {
    Node::Expr(operand).any(&mut |node| match node {
        Node::Expr(Expr { kind: ExprKind::Variable(variable), .. }) => f.lw.typed.selector(variable.route).is_some(),
        Node::Expr(expr) => matches!(expr.as_object(), Some(ObjectExpr::Property { object, .. }) if !matches!(object.as_object(), Some(ObjectExpr::This))),
        _ => false,
    })
}
