//! Lowers calls of subroutines and of builtins, and passes their arguments.

pub(super) mod method;
mod pattern;
pub(super) mod system;

use fud3_sim_ir::{self as ir, Builtin, Place, RoutineId, Stmt};
use fud3_source::Span;

use super::expr::{self, convert};
use super::frame::{Behaviour, Frame};
use super::stmt::assign;
use super::types::{is_stored_like, stored};
use super::{build, dpi, routine};
use crate::typed::{Argument, Call, Expr, ExprKind, Type};

/// The statements around a call that convert the arguments whose types are not those of its parameters.
#[derive(Default)]
struct Copies {
    before: Vec<Stmt>,
    after: Vec<Stmt>,
}

impl Copies {
    /// A call with its copies, as one expression.
    fn around(mut self, f: &mut Frame, mut call: ir::Expr) -> ir::Expr {
        if !self.after.is_empty() {
            if call.ty == ir::Type::unit() {
                self.before.push(Stmt::Eval(std::mem::replace(&mut call, build::zero(ir::Type::unit()))));
            } else {
                call = f.temporary(call, &mut self.before).to_expr();
            }
            self.before.append(&mut self.after);
        }
        build::after(self.before, call)
    }

    /// A place of the given type, whose value ends up in the target.
    fn output(&mut self, f: &mut Frame, target: &Expr, ty: &Type, is_read: bool) -> Place {
        let span = target.span;
        if matches!(target.kind, ExprKind::Stream(_) | ExprKind::Items(_)) {
            let place = f.temporary(build::zero(stored(ty)), &mut self.before);
            assign::assign_from(f, target, place.to_expr(), ty, &mut self.after);
            return place;
        }
        let pinned = assign::pinned(f, target, &mut self.before);
        if is_stored_like(&target.ty, ty)
            && let Some(place) = build::place(&pinned)
            && place.ty == stored(ty)
        {
            assign::note_assigned(f, &place, span);
            return place;
        }
        let first =
            if is_read { convert::convert(f, pinned.clone(), &target.ty, ty, span) } else { build::zero(stored(ty)) };
        let place = f.temporary(first.with_states_of(&stored(ty)), &mut self.before);
        let last = convert::convert(f, place.to_expr(), ty, &target.ty, span);
        assign::blocking(f, pinned, last, span, &mut self.after);
        place
    }

    /// What a subroutine takes for a formal of this type.
    fn pass(&mut self, f: &mut Frame, argument: &Argument, formal: &Type) -> ir::Argument {
        match argument {
            Argument::Input(value) => ir::Argument::In(expr::assigned_value(f, value)),
            Argument::Output(target, ty) => ir::Argument::Out(self.output(f, target, ty, false)),
            Argument::Inout(target, ty) => ir::Argument::InOut(self.output(f, target, ty, true)),
            Argument::Ref(target) => match build::place(&expr::value(f, target)) {
                Some(place) if is_stored_like(&target.ty, formal) && place.ty == stored(formal) => {
                    ir::Argument::Ref(place)
                }
                _ => ir::Argument::Ref(self.output(f, target, formal, true)),
            },
            Argument::ConstRef(value) => {
                let value = convert::assigned(f, value, formal).with_states_of(&stored(formal));
                ir::Argument::Ref(
                    build::place(&value)
                        .filter(|place| place.ty == value.ty)
                        .unwrap_or_else(|| f.temporary(value, &mut self.before)),
                )
            }
        }
    }

    /// What a builtin takes, which works on a place itself.
    fn pass_to_builtin(&mut self, f: &mut Frame, argument: &Argument) -> ir::Argument {
        match argument {
            Argument::Input(value) => ir::Argument::In(expr::value(f, value)),
            Argument::Output(target, ty) | Argument::Inout(target, ty) => {
                ir::Argument::Ref(self.output(f, target, ty, true))
            }
            Argument::Ref(value) | Argument::ConstRef(value) => {
                let value = expr::value(f, value);
                ir::Argument::Ref(f.temporary(value, &mut self.before))
            }
        }
    }
}

/// Also tells whether the routine may suspend.
fn routine_call(f: &mut Frame, call: &Call, whole: &Expr, copies: &mut Copies) -> (ir::Call<RoutineId>, bool) {
    let (callee, behaviour) = routine::of(f, call.subroutine);
    f.behaviour.effects |= behaviour.effects;
    let body = f.lw.instances[f.lw.instances.follow(f.at.instance, call.subroutine.route)].body;
    let formals = body[call.subroutine.id].formals.iter().map(|&formal| &body[formal].ty);
    let arguments =
        call.arguments.iter().zip(formals).map(|(argument, formal)| copies.pass(f, argument, formal)).collect();
    (ir::Call { callee, arguments, location: f.lw.location(whole.span) }, behaviour.suspends)
}

/// The call, if it is of an import. None of its arguments is a `ref`, so none needs the type of its formal.
fn imported(f: &mut Frame, call: &Call, whole: &Expr, copies: &mut Copies) -> Option<ir::Expr> {
    let callee = dpi::callee(f, call)?;
    let arguments = call.arguments.iter().map(|argument| copies.pass(f, argument, &Type::Void)).collect();
    Some(dpi::call(f, callee, call, arguments, whole, &mut copies.before))
}

pub(super) fn statement(f: &mut Frame, call: &Call, whole: &Expr, out: &mut Vec<Stmt>) {
    let mut copies = Copies::default();
    if let Some(value) = imported(f, call, whole, &mut copies) {
        return out.extend(copies.before.into_iter().chain([Stmt::Eval(value)]).chain(copies.after));
    }
    let (call, suspends) = routine_call(f, call, whole, &mut copies);
    out.append(&mut copies.before);
    if suspends {
        f.suspend(whole.span);
        out.push(Stmt::Call(call));
    } else {
        out.push(Stmt::Eval(ir::Expr::new(stored(&whole.ty), ir::ExprKind::Call(call.into()))));
    }
    out.append(&mut copies.after);
}

/// A call of a routine that has been found, on an object or none. Its value is to be discarded if it may suspend.
pub(super) fn of_routine(
    f: &mut Frame,
    callee: RoutineId,
    behaviour: Behaviour,
    object: Option<ir::Expr>,
    call: &Call,
    span: Span,
) -> ir::Expr {
    f.behaviour.effects |= behaviour.effects;
    let body = f.lw.typed.reach(f.body(), call.subroutine.route);
    let subroutine = &body[call.subroutine.id];
    let mut copies = Copies::default();
    let given = call
        .arguments
        .iter()
        .zip(&subroutine.formals)
        .map(|(argument, &formal)| copies.pass(f, argument, &body[formal].ty));
    let arguments = object.map(ir::Argument::In).into_iter().chain(given).collect();
    let call = ir::Call { callee, arguments, location: f.lw.location(span) };
    if behaviour.suspends {
        f.suspend(span);
        return expr::void(copies.before.into_iter().chain([Stmt::Call(call)]).chain(copies.after).collect());
    }
    let ty = subroutine.result.map_or_else(ir::Type::unit, |result| stored(&body[result].ty));
    copies.around(f, ir::Expr::new(ty, ir::ExprKind::Call(call.into())))
}

pub(super) fn function(f: &mut Frame, call: &Call, whole: &Expr) -> ir::Expr {
    let mut copies = Copies::default();
    if let Some(value) = imported(f, call, whole, &mut copies) {
        return copies.around(f, value);
    }
    let (call, _) = routine_call(f, call, whole, &mut copies);
    copies.around(f, ir::Expr::new(stored(&whole.ty), ir::ExprKind::Call(call.into())))
}

pub(super) fn builtin(f: &mut Frame, mut callee: Builtin, arguments: &[Argument], whole: &Expr) -> ir::Expr {
    super::coverage::name_scope(f, &mut callee);
    let ty = stored(&whole.ty);
    f.behaviour.effects |= !callee.is_pure() || matches!(callee, Builtin::Distribution(_));
    if arguments.iter().all(|argument| matches!(argument, Argument::Input(_))) {
        let values: Vec<_> = arguments.iter().map(|argument| expr::value(f, argument.expr())).collect();
        return f.builtin(ty, callee, values, whole.span);
    }
    let mut copies = Copies::default();
    let arguments = arguments.iter().map(|argument| copies.pass_to_builtin(f, argument)).collect();
    let call = ir::Call { callee, arguments, location: f.lw.location(whole.span) };
    copies.around(f, ir::Expr::new(ty, ir::ExprKind::Builtin(call.into())).with_own_states())
}
