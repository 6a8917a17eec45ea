//! Lowers calls of imported subroutines, and the routines that serve C's calls of exported ones.

use fud3_sim_ir::foreign::{self, CType, Foreign, Function, Prototype};
use fud3_sim_ir::{self as ir, Argument, Bits, Builtin, Location, Pattern, RoutineId, Stmt};
use fud3_source::Span;
use rustc_hash::FxHashMap;

use super::frame::Frame;
use super::instances::At;
use super::types::stored;
use super::{Lowering, build, routine};
use crate::error::Rule;
use crate::typed::{Call, Design, Export, Expr, Import, Reference, ScopeId, Type};

#[derive(Default)]
pub(super) struct Exports<'d> {
    /// Those of every instance.
    all: Vec<(At, &'d Export)>,
    /// The routine that serves the functions, and the one that serves the tasks too, once they are needed.
    servers: [Option<RoutineId>; 2],
}

/// Lists each name of C once. All its declarations must agree (IEEE 1800-2017 35.5.4).
pub(super) fn declare<'d>(lw: &mut Lowering<'d>, typed: &'d Design) {
    let mut first: FxHashMap<&str, (&Function, bool, Span)> = FxHashMap::default();
    for body in &typed.bodies {
        let imports = body.subroutines.iter().filter_map(|it| Some((&it.import.as_ref()?.function, false, it.span)));
        for (function, is_export, span) in imports.chain(body.exports.iter().map(|it| (&it.function, true, it.span))) {
            match first.get(&*function.name) {
                Some(&(other, was_export, _)) if was_export == is_export && other.agrees_with(function) => {}
                Some(&(_, _, earlier)) => {
                    let message = format!("the C function `{}` is declared in two different ways", function.name);
                    lw.report.error(Rule::Redeclared.at(span, message).label(earlier, "the other declaration"));
                }
                None => {
                    first.insert(&function.name, (function, is_export, span));
                    let location = lw.location(span);
                    lw.design.prototypes.push(Prototype { function: function.clone(), is_export, location });
                }
            }
        }
    }
    for instance in lw.instances.ids() {
        let exports = lw.instances[instance].body.exports.iter();
        lw.exports.all.extend(exports.map(|export| (At { instance, scope: export.scope }, export)));
    }
}

/// Lowers the exports for a caller that is outside every import, such as a C++ harness.
pub(super) fn serve_outside(lw: &mut Lowering) {
    if !lw.exports.all.is_empty() {
        server(lw, true);
    }
}

/// The import that a call is of, if it is of one, with the scope that declares it.
pub(super) fn callee<'d>(f: &Frame<'_, 'd>, call: &Call) -> Option<(&'d Import, At)> {
    let instance = f.lw.instances.follow(f.at.instance, call.subroutine.route);
    let body = f.lw.instances[instance].body;
    let subroutine = &body[call.subroutine.id];
    let scope = body[subroutine.scope].parent.unwrap_or(ScopeId::ROOT);
    Some((subroutine.import.as_ref()?, At { instance, scope }))
}

/// Gives the expression that completes the call. What must come before that, and may wait, goes to `out`.
pub(super) fn call(
    f: &mut Frame,
    (import, home): (&Import, At),
    call: &Call,
    arguments: Vec<Argument>,
    whole: &Expr,
    out: &mut Vec<Stmt>,
) -> ir::Expr {
    if let Some(op) = ir::UvmOp::named(&import.function.name, arguments.len()) {
        f.behaviour.effects = true;
        let call = ir::Call { callee: Builtin::Uvm(op), arguments, location: f.lw.location(whole.span) };
        return ir::Expr::new(stored(&whole.ty), ir::ExprKind::Builtin(call.into()));
    }
    let mut function = import.function.clone();
    for (formal, actual) in function.formals.iter_mut().zip(&call.arguments) {
        if let CType::Open(array) = &mut formal.ty {
            **array = shaped(array, &actual.expr().ty);
        }
    }
    f.behaviour.effects |= !import.is_pure;
    let with_tasks = function.is_task && f.may_wait && f.lw.exports.all.iter().any(|(_, it)| it.function.is_task);
    let Import { is_pure, is_context, .. } = *import;
    let callee = foreign::Import { function, scope: f.lw.level(home), is_pure, is_context };
    let location = f.lw.location(whole.span);
    let ty = stored(&whole.ty);
    if !import.is_context || f.lw.exports.all.is_empty() {
        return builtin(ty, Foreign::Call(callee), arguments, location);
    }

    let mut values = Vec::new();
    let mut outputs = Vec::new();
    for argument in arguments {
        match argument {
            Argument::In(_) => values.push(argument),
            Argument::Out(place) => {
                values.push(Argument::In(build::zero(place.ty.clone())));
                outputs.push(Argument::Out(place));
            }
            Argument::InOut(place) | Argument::Ref(place) => {
                values.push(Argument::In(place.to_expr()));
                outputs.push(Argument::Out(place));
            }
        }
    }
    let number = f.temporary(builtin(ir::Type::INT, Foreign::Begin(callee), values, location), out);
    let number = Argument::In(number.to_expr());
    let serve = ir::Call { callee: server(f.lw, with_tasks), arguments: vec![number.clone()], location };
    if with_tasks {
        f.suspend(whole.span);
        out.push(Stmt::Call(serve));
    } else {
        out.push(Stmt::Eval(ir::Expr::new(ir::Type::unit(), ir::ExprKind::Call(serve.into()))));
    }
    outputs.insert(0, number);
    builtin(ty, Foreign::End, outputs, location)
}

/// The type of an open array, with the dimensions of the actual argument.
fn shaped(formal: &CType, actual: &Type) -> CType {
    match (formal, actual) {
        (CType::Array(element, ..) | CType::Unsized(element), Type::Array(inner, range)) => {
            CType::Array(shaped(element, inner).into(), range.left, range.right)
        }
        (CType::Unsized(element), Type::Dynamic(inner) | Type::Queue(inner, _)) => {
            CType::Unsized(shaped(element, inner).into())
        }
        _ => formal.clone(),
    }
}

fn builtin(ty: ir::Type, callee: Foreign, arguments: Vec<Argument>, location: Location) -> ir::Expr {
    let call = ir::Call { callee: Builtin::Foreign(callee.into()), arguments, location };
    ir::Expr::new(ty, ir::ExprKind::Builtin(call.into()))
}

/// The routine that runs a call of C to its end, and each export that C calls meanwhile.
fn server(lw: &mut Lowering, with_tasks: bool) -> RoutineId {
    if let Some(id) = lw.exports.servers[usize::from(with_tasks)] {
        return id;
    }
    // It is numbered first, since an export may call an import.
    let (home, first) = lw.exports.all[0];
    let id = routine::add(lw, "$dpi".to_owned(), first.span);
    lw.exports.servers[usize::from(with_tasks)] = Some(id);
    let location = lw.location(first.span);
    let served: Vec<_> = lw.exports.all.iter().copied().filter(|(_, it)| with_tasks || !it.function.is_task).collect();

    let mut f = Frame::new(lw, home);
    f.may_wait = with_tasks;
    let number = Argument::In(f.add_local(ir::Type::INT).to_expr());
    let position = f.add_local(ir::Type::INT);
    let mut exports = Vec::new();
    let mut arms = Vec::new();
    for (at, export) in served {
        f.at = at;
        exports.push(foreign::Export { name: export.function.name.clone(), scope: f.lw.level(at) });
        let pattern = Pattern::exact(Bits::from_u64(32, exports.len() as u64));
        arms.push((vec![pattern], serve(&mut f, export, &number)));
    }
    let next = Stmt::Assign(position.clone(), builtin(ir::Type::INT, Foreign::Next(exports), vec![number], location));
    let dispatch = Stmt::Case { subject: position.to_expr(), arms, otherwise: Vec::new() };
    let condition = build::unary(ir::UnaryOp::Any, position.to_expr());
    let body = vec![next.clone(), Stmt::While { condition, body: vec![dispatch, next], location }];
    let locals = f.locals;
    lw.design.routines[id.index()].locals = locals;
    lw.design.routines[id.index()].body = body;
    id
}

/// Takes the arguments of an export from C, calls it, and gives them back with its result.
fn serve(f: &mut Frame, export: &Export, number: &Argument) -> Vec<Stmt> {
    let location = f.lw.location(export.span);
    let body = f.body();
    let subroutine = &body[export.subroutine];
    let mut places: Vec<_> = subroutine.formals.iter().map(|&formal| f.add_local(stored(&body[formal].ty))).collect();
    let exchange = |callee, rest: Vec<Argument>| {
        Stmt::Eval(builtin(ir::Type::unit(), callee, [vec![number.clone()], rest].concat(), location))
    };
    let take = exchange(Foreign::Take, places.iter().cloned().map(Argument::Out).collect());

    let arguments = export.function.formals.iter().zip(&places).map(|(formal, place)| match formal.direction {
        foreign::Direction::Input => Argument::In(place.to_expr()),
        foreign::Direction::Output => Argument::Out(place.clone()),
        foreign::Direction::Inout => Argument::InOut(place.clone()),
    });
    let (callee, behaviour) = routine::of(f, Reference { route: None, id: export.subroutine });
    let call = ir::Call { callee, arguments: arguments.collect(), location };
    let run = match subroutine.result {
        Some(result) => {
            let place = f.add_local(stored(&body[result].ty));
            places.push(place.clone());
            Stmt::Assign(place.clone(), ir::Expr::new(place.ty, ir::ExprKind::Call(call.into())))
        }
        None if behaviour.suspends => Stmt::Call(call),
        None => Stmt::Eval(ir::Expr::new(ir::Type::unit(), ir::ExprKind::Call(call.into()))),
    };
    let give = exchange(Foreign::Give, places.iter().map(|place| Argument::In(place.to_expr())).collect());
    vec![take, run, give]
}
