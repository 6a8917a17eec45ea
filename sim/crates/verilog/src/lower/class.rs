//! Lowers classes. Only what a run can reach is lowered: a class once something makes or reads an object of it, and
//! an override once something both makes such an object and calls the method.

pub(super) mod boxes;
pub(super) mod event;
pub(super) mod interface;
pub(super) mod object;
mod random;

use fud3_sim_ir::{self as ir, Builtin, LocalId, ObjectOp, RoutineId, Stmt, VarId};
use fud3_source::Span;
use rustc_hash::FxHashMap;

use super::frame::Frame;
use super::instances::At;
use super::types::stored;
use super::{Lowering, build, routine};
use crate::typed::{ClassId, ClassType, Mode, Reference, SubroutineId};

#[derive(Default)]
pub(super) struct Classes {
    ids: FxHashMap<ClassId, ir::ClassId>,
    /// The classes that have objects.
    instantiated: Vec<ClassId>,
    dispatchers: Vec<Dispatcher>,
    numbers: FxHashMap<(ClassId, Slot), usize>,
    generated: FxHashMap<(ClassId, Slot), RoutineId>,
    pub boxes: boxes::Boxes,
    /// What is read and written in the place of a variable of each type, through a null handle.
    null_vars: FxHashMap<ir::Type, VarId>,
}

/// What a virtual routine does for an object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Slot {
    /// Runs the method that overrides this one.
    Method(SubroutineId),
    Randomize(random::Phase),
    SetMode(Mode),
}

/// A virtual routine, for objects of a class and its subclasses.
#[derive(Clone, Copy)]
struct Dispatcher {
    class: ClassId,
    slot: Slot,
    routine: RoutineId,
    /// How many of the instantiated classes it has seen.
    served: usize,
}

/// The root of the one instance that has a class.
pub(super) fn home(lw: &Lowering, class: ClassId) -> At {
    lw.instances.only(lw.typed[class].body).root()
}

/// The IR's class for one of the sources.
pub(super) fn id(lw: &mut Lowering, class: ClassId) -> ir::ClassId {
    if let Some(&id) = lw.classes.ids.get(&class) {
        return id;
    }
    let typed = &lw.typed[class];
    let mut bases = Vec::new();
    for base in typed.ty.bases() {
        let base = id(lw, base.id);
        bases.push(base);
        bases.extend(&lw.design.classes[base.index()].bases);
    }
    bases.sort_unstable();
    bases.dedup();
    let parent = typed.parent.map(|parent| id(lw, parent));
    let mut properties = parent.map_or_else(Vec::new, |parent| lw.design.classes[parent.index()].properties.clone());
    for &variable in &typed.properties {
        let variable = &lw.typed[typed.body][variable];
        let signed = variable.ty.holds(&|ty| ty.is_signed());
        properties.push(property(lw, &variable.name, stored(&variable.ty), signed, variable.span));
    }
    let id = add(lw, ir::Class { name: typed.ty.name.clone(), bases, properties });
    lw.classes.ids.insert(class, id);
    id
}

fn add(lw: &mut Lowering, class: ir::Class) -> ir::ClassId {
    lw.design.classes.push(class);
    ir::ClassId(lw.design.classes.len() as u32 - 1)
}

fn property(lw: &mut Lowering, name: &str, ty: ir::Type, signed: bool, span: Span) -> ir::Property {
    ir::Property { name: name.to_owned(), ty, signed, changes: hidden_var(lw, name, ir::Type::INT, span) }
}

fn hidden_var(lw: &mut Lowering, name: &str, ty: ir::Type, span: Span) -> VarId {
    let initial = Some(build::zero(ty.clone()));
    let var = ir::Var { name: name.to_owned(), scope: ir::ScopeId(0), ty, initial, location: lw.location(span) };
    lw.storage.add(&mut lw.design, var)
}

fn null_var(lw: &mut Lowering, ty: &ir::Type, span: Span) -> VarId {
    if let Some(&var) = lw.classes.null_vars.get(ty) {
        return var;
    }
    let var = hidden_var(lw, "null", ty.clone(), span);
    lw.classes.null_vars.insert(ty.clone(), var);
    var
}

/// A property of an object, by its position.
fn member(lw: &Lowering, object: ir::Expr, class: ir::ClassId, index: usize, span: Span) -> ir::Expr {
    let property = &lw.design.classes[class.index()].properties[index];
    let member = ir::Member { object, index: index as u32, changes: property.changes, location: lw.location(span) };
    ir::Expr::new(property.ty.clone(), ir::ExprKind::Member(member.into()))
}

pub(super) fn builtin(
    f: &Frame,
    ty: ir::Type,
    op: ObjectOp,
    arguments: impl IntoIterator<Item = ir::Expr>,
    span: Span,
) -> ir::Expr {
    ir::Expr::builtin(ty, Builtin::Object(op), arguments, f.lw.location(span))
}

/// A statement that fails the run, and names the calls that led to it.
fn failure(f: &Frame, message: &str, span: Span) -> Stmt {
    Stmt::Eval(builtin(f, ir::Type::unit(), ObjectOp::Fail, [ir::Expr::text(message)], span))
}

fn is_null(f: &Frame, handle: ir::Expr, span: Span) -> ir::Expr {
    f.builtin(ir::Type::BIT, Builtin::Equal, [handle, build::zero(ir::Type::Handle)], span)
}

/// The virtual routine for a slot of a class. It has only its arguments and its result for locals.
fn dispatcher(f: &mut Frame, class: ClassId, slot: Slot) -> RoutineId {
    if let Some(&number) = f.lw.classes.numbers.get(&(class, slot)) {
        return f.lw.classes.dispatchers[number].routine;
    }
    let typed = f.lw.typed;
    let body = &typed[typed[class].body];
    let (name, types, has_result, span) = match slot {
        Slot::Method(id) => {
            let method = &body[id];
            let types: Vec<_> = method.formals.iter().chain(&method.result).map(|&it| stored(&body[it].ty)).collect();
            (&*method.name, types, method.result.is_some(), method.span)
        }
        Slot::Randomize(_) => ("randomize", Vec::new(), false, body.span),
        Slot::SetMode(Mode::Variables) => ("rand_mode", vec![ir::Type::BIT], false, body.span),
        Slot::SetMode(Mode::Constraints) => ("constraint_mode", vec![ir::Type::BIT], false, body.span),
    };
    let id = routine::add(f.lw, format!("{}.{name}", typed[class].ty.name), span);
    let failure = failure(f, &format!("a null handle has no `{name}`"), span);
    let routine = &mut f.lw.design.routines[id.index()];
    routine.result = has_result.then_some(LocalId(types.len() as u32));
    routine.locals = [ir::Type::Handle].into_iter().chain(types).collect();
    routine.body = vec![failure];
    let classes = &mut f.lw.classes;
    classes.numbers.insert((class, slot), classes.dispatchers.len());
    classes.dispatchers.push(Dispatcher { class, slot, routine: id, served: 0 });
    id
}

/// Gives each virtual routine the overrides that it lacks. Returns whether any did, since they may need more.
pub(super) fn add_overrides(lw: &mut Lowering) -> bool {
    let mut any = false;
    for number in 0..lw.classes.dispatchers.len() {
        let Dispatcher { class, slot, routine, served } = lw.classes.dispatchers[number];
        let base: &ClassType = &lw.typed[class].ty;
        let count = lw.classes.instantiated.len();
        lw.classes.dispatchers[number].served = count;
        for position in served..count {
            let subclass = lw.classes.instantiated[position];
            if !lw.typed[subclass].ty.is_a(base) {
                continue;
            }
            let target = match slot {
                Slot::Method(method) => {
                    let name = &lw.typed[lw.typed[class].body][method].name;
                    method_named(lw, subclass, name).expect("the checker has found an implementation")
                }
                Slot::Randomize(phase) => generated(lw, subclass, slot, |lw| random::phase(lw, subclass, phase)),
                Slot::SetMode(mode) => generated(lw, subclass, slot, |lw| random::mode_setter(lw, subclass, mode)),
            };
            let key = id(lw, subclass);
            let overrides = &mut lw.design.routines[routine.index()].overrides;
            overrides.insert(overrides.partition_point(|&(other, _)| other < key), (key, target));
            any = true;
        }
    }
    any
}

/// The routine that no source has for a slot of a class, made now if this is the first time of asking.
fn generated(
    lw: &mut Lowering,
    class: ClassId,
    slot: Slot,
    make: impl FnOnce(&mut Lowering) -> RoutineId,
) -> RoutineId {
    let routine = lw.classes.generated.get(&(class, slot)).copied().unwrap_or_else(|| make(lw));
    lw.classes.generated.insert((class, slot), routine);
    routine
}

/// The routine of a method that a class declares or inherits.
fn method_named(lw: &mut Lowering, class: ClassId, name: &str) -> Option<RoutineId> {
    let typed = lw.typed;
    let mut lineage = std::iter::successors(Some(class), |&class| typed[class].parent);
    let (owner, id) = lineage.find_map(|class| {
        Some((class, *typed[class].methods.iter().find(|&&it| typed[typed[class].body][it].name == name)?))
    })?;
    Some(method(lw, owner, id))
}

fn method(lw: &mut Lowering, class: ClassId, id: SubroutineId) -> RoutineId {
    let at = home(lw, class);
    routine::of(&mut Frame::new(lw, at), Reference { route: None, id }).0
}
