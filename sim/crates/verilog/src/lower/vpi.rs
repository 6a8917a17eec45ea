//! Lowers calls of the system tasks that VPI modules define, and describes types for those modules.

use std::sync::Arc;

use fud3_sim_ir::foreign::{Foreign, Operand, Returns, SystemCall};
use fud3_sim_ir::{self as ir, Argument, Builtin, Declared};

use super::frame::Frame;
use super::instances::At;
use super::types::{self, stored};
use super::{build, expr};
use crate::typed::{Expr, ExprKind, Notation, ScopeKind, Shape, Type, UserOperand, Variable};

pub(super) fn call(f: &mut Frame, name: &str, written: &[UserOperand], whole: &Expr) -> ir::Expr {
    let mut operands = Vec::new();
    let mut arguments = Vec::new();
    for operand in written {
        operands.push(match operand {
            UserOperand::Empty => Operand::Empty,
            UserOperand::Scope(scope) => Operand::Scope(f.lw.level(f.lw.instances.scope(f.at.instance, *scope))),
            UserOperand::Value(value) => {
                arguments.push(argument(f, value));
                describe(f, value)
            }
        });
    }
    f.behaviour.effects = true;
    f.lw.system_calls += 1;
    let returns = match whole.ty.packed() {
        Some(packed) => Returns::Vector { width: packed.width, signed: packed.signed },
        None => Returns::Real,
    };
    let scope = f.lw.level(f.at);
    let callee = SystemCall { name: name.to_owned(), scope, number: f.lw.system_calls, operands, returns };
    let callee = Builtin::Foreign(Foreign::System(callee).into());
    let call = ir::Call { callee, arguments, location: f.lw.location(whole.span) };
    ir::Expr::new(stored(&whole.ty), ir::ExprKind::Builtin(call.into()))
}

/// The task may assign any variable that it is given. A net keeps to its drivers.
fn argument(f: &mut Frame, value: &Expr) -> Argument {
    let lowered = expr::value(f, value);
    let Some(place) = build::place(&lowered) else { return Argument::In(lowered) };
    let mut is_net = false;
    place.for_each_var(&mut |var| is_net |= f.lw.storage.wiring[var.index()].net.is_some());
    if is_net { Argument::In(lowered) } else { Argument::Ref(place) }
}

fn describe(f: &mut Frame, value: &Expr) -> Operand {
    if let ExprKind::Variable(reference) = &value.kind {
        let instance = f.lw.instances.follow(f.at.instance, reference.route);
        let body = f.lw.instances[instance].body;
        let Variable { name, scope, .. } = &body[reference.id];
        if matches!(body[*scope].kind, ScopeKind::Root | ScopeKind::Generate) {
            return Operand::Signal(f.lw.level(At { instance, scope: *scope }), name.clone());
        }
    }
    match value.notation() {
        Some(Notation::Text) => Operand::Literal,
        _ => Operand::Value { signed: value.ty.is_signed() },
    }
}

/// `None` where the other fields of a signal say the same.
pub(super) fn declared(variable: &Variable) -> Option<Arc<Declared>> {
    (variable.is_integer || variable.ty.is_aggregate()).then(|| declared_type(&variable.ty, variable.is_integer))
}

fn declared_type(ty: &Type, is_integer: bool) -> Arc<Declared> {
    Arc::new(match ty {
        Type::Packed(packed) if is_integer => Declared::Integer { signed: packed.signed },
        Type::Packed(packed) => {
            let range = match packed.shape {
                Shape::Scalar => None,
                Shape::Vector(range) => Some((range.left, range.right)),
                _ => Some((packed.width as i32 - 1, 0)),
            };
            Declared::Vector { signed: packed.signed, range, form: types::form(ty) }
        }
        Type::Array(element, range) => Declared::Array(range.left, range.right, declared_type(element, is_integer)),
        Type::Dynamic(element) | Type::Queue(element, _) => Declared::List(declared_type(element, is_integer)),
        Type::Record(record) => {
            Declared::Struct(record.fields.iter().map(|it| (it.name.clone(), declared_type(&it.ty, false))).collect())
        }
        _ => Declared::Other,
    })
}
