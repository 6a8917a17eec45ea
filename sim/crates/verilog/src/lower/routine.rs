//! Lowers a function or a task, for each instance that has a call of it.

use fud3_sim_ir::{self as ir, Label, LocalId, RoutineId, Stmt};
use fud3_source::Span;
use rustc_hash::FxHashMap;

use super::frame::{Behaviour, Frame};
use super::instances::{At, InstanceId};
use super::{Lowering, expr, stmt};
use crate::typed::{Reference, Subroutine, SubroutineId, VariableId};

#[derive(Default)]
pub(super) struct Routines {
    ids: FxHashMap<(InstanceId, SubroutineId, super::coverage::Owner), usize>,
    pub notes: Vec<Notes>,
}

/// What is needed of a subroutine once all are lowered, besides its statements.
pub(super) struct Notes {
    pub id: RoutineId,
    pub instance: InstanceId,
    pub subroutine: SubroutineId,
    /// `None` while it is being lowered.
    pub behaviour: Option<Behaviour>,
    pub is_recursive: bool,
    pub statics: Vec<(VariableId, LocalId)>,
}

/// Adds a routine that has nothing in it yet.
pub(super) fn add(lw: &mut Lowering, name: String, span: Span) -> RoutineId {
    let location = lw.location(span);
    lw.design.routines.push(ir::Routine {
        name,
        locals: Vec::new(),
        result: None,
        overrides: Vec::new(),
        body: Vec::new(),
        location,
    });
    RoutineId(lw.design.routines.len() as u32 - 1)
}

/// A call of a routine without arguments.
pub(super) fn call(lw: &Lowering, callee: RoutineId, ty: ir::Type) -> ir::Expr {
    let location = lw.design.routines[callee.index()].location;
    ir::Expr::new(ty, ir::ExprKind::Call(Box::new(ir::Call { callee, arguments: Vec::new(), location })))
}

/// An expression that needs no frame around it. If it has temporaries, it becomes a routine that keeps them.
pub(super) fn self_contained(
    lw: &mut Lowering,
    at: At,
    name: &str,
    span: Span,
    lower: impl FnOnce(&mut Frame) -> ir::Expr,
) -> ir::Expr {
    let mut frame = Frame::new(lw, at);
    let value = lower(&mut frame);
    if frame.locals.is_empty() {
        return value;
    }
    let result = Some(LocalId(frame.locals.len() as u32));
    let mut body = Vec::new();
    let ty = frame.temporary(value, &mut body).ty;
    let locals = frame.locals;
    let id = add(lw, name.to_owned(), span);
    fill(lw, id, locals, result, body);
    call(lw, id, ty)
}

fn fill(lw: &mut Lowering, id: RoutineId, locals: Vec<ir::Type>, result: Option<LocalId>, body: Vec<Stmt>) {
    let routine = &mut lw.design.routines[id.index()];
    routine.locals = locals;
    routine.result = result;
    routine.body = body;
}

/// The routine that a frame calls for a subroutine, and what that does.
pub(super) fn of(f: &mut Frame, callee: Reference<SubroutineId>) -> (RoutineId, Behaviour) {
    // A block that asks for its own process must be a thread, to have one.
    let body = f.lw.typed.reach(f.body(), callee.route);
    f.behaviour.suspends |= f.may_wait && !f.is_routine && body.name == "std" && body[callee.id].name == "self";
    let lw = &mut *f.lw;
    let instance = lw.instances.follow(f.at.instance, callee.route);
    let subroutine = &lw.instances[instance].body[callee.id];
    let owner = super::coverage::owner_of(lw, subroutine);
    if let Some(&number) = lw.routines.ids.get(&(instance, callee.id, owner)) {
        let notes = &mut lw.routines.notes[number];
        // A call from inside it cannot know the rest of it.
        notes.is_recursive |= notes.behaviour.is_none();
        let assumed = Behaviour { suspends: subroutine.is_task && f.may_wait, effects: false };
        return (notes.id, notes.behaviour.unwrap_or(assumed));
    }

    // It is numbered before its body is lowered, since that may call it.
    let at = At { instance, scope: subroutine.scope };
    let name = lw.path(at);
    let id = add(lw, name, subroutine.span);
    let number = lw.routines.notes.len();
    lw.routines.ids.insert((instance, callee.id, owner), number);
    let notes =
        Notes { id, instance, subroutine: callee.id, behaviour: None, is_recursive: false, statics: Vec::new() };
    lw.routines.notes.push(notes);

    let caller = std::mem::replace(&mut lw.counters.owner, owner);
    let mut frame = Frame::new(lw, at);
    let body = lower_body(&mut frame, subroutine);
    frame.lw.counters.owner = caller;
    let result = subroutine.result.map(|result| frame.bound[&result]);
    let statics = frame.statics();
    let Frame { locals, behaviour, .. } = frame;
    fill(lw, id, locals, result, body);
    lw.routines.notes[number].behaviour = Some(behaviour);
    lw.routines.notes[number].statics = statics;
    (id, behaviour)
}

fn lower_body(f: &mut Frame, subroutine: &Subroutine) -> Vec<Stmt> {
    f.may_wait = subroutine.is_task;
    f.is_routine = true;
    f.this = subroutine.has_this.then(|| f.add_local(ir::Type::Handle).to_expr());
    subroutine.formals.iter().for_each(|&formal| drop(f.bind(formal)));
    let mut body = Vec::new();
    if let Some(result) = subroutine.result {
        let ty = &f.body()[result].ty;
        let place = f.bind(result);
        if ty.has_defaults() && !ty.is_handle() {
            body.push(Stmt::Assign(place.clone(), expr::default_of(ty, f.lw.location(subroutine.span))));
        }
        f.jumps.result = Some(place);
    }
    stmt::lower(f, &subroutine.body, &mut body);

    let Some(label) = f.jumps.exit else { return body };
    if body.last() == Some(&Stmt::Exit(label)) {
        body.pop();
    }
    let returns_early = body.iter().any(|stmt| ir::Node::Stmt(stmt).any(&mut |node| is_exit(node, label)));
    if returns_early { vec![Stmt::Block(label, body)] } else { body }
}

fn is_exit(node: ir::Node, label: Label) -> bool {
    matches!(node, ir::Node::Stmt(&Stmt::Exit(target)) if target == label)
}
