//! Lowers `randomize`. Each class gets a virtual routine for each phase of it, which goes on into the objects that
//! its random handles name.

use fud3_sim_ir::{self as ir, Argument, Builtin, RandomOp, RoutineId, Stmt};
use fud3_source::Span;

use super::{Slot, dispatcher, failure, home, is_null, method, method_named};
use crate::lower::expr::select;
use crate::lower::frame::Frame;
use crate::lower::stmt::{assign, loops};
use crate::lower::{Lowering, build, expr, routine, stmt};
use crate::typed::{ClassId, Expr, Mode, Randomize, Randomness, Type};

/// In the order of the arguments of [`RandomOp::Solve`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Phase {
    Prepare,
    Declare,
    Constrain,
    Finish,
}

/// How a variable is random.
#[derive(Clone, Copy)]
struct Role {
    phase: Phase,
    is_cyclic: bool,
    /// Whether `rand_mode` applies, which it does not to a variable that the call names.
    has_mode: bool,
    span: Span,
}

pub(super) fn randomize(f: &mut Frame, call: &Randomize, span: Span) -> ir::Expr {
    f.behaviour.effects = true;
    let mut before = Vec::new();
    let object = call.object.as_ref().map(|(object, holder)| {
        let value = expr::value(f, object);
        let holder = f.bind(*holder);
        before.push(Stmt::Assign(holder.clone(), value));
        before.push(Stmt::if_else(
            is_null(f, holder.to_expr(), span),
            vec![failure(f, "a null handle cannot be randomized", span)],
            Vec::new(),
        ));
        (holder.to_expr(), object.ty.class().expect("only an object is randomized").id)
    });
    let phases = [Phase::Prepare, Phase::Declare, Phase::Constrain, Phase::Finish].map(|phase| {
        let mut body = Vec::new();
        if let Some((object, class)) = object.clone()
            && (phase != Phase::Declare || call.variables.is_none())
        {
            visit(f, object, class, phase, span, &mut body);
        }
        for variable in call.variables.iter().flatten() {
            let value = expr::value(f, variable);
            descend(
                f,
                value,
                &variable.ty,
                Role { phase, is_cyclic: false, has_mode: false, span: variable.span },
                &mut body,
            );
        }
        if phase == Phase::Constrain {
            call.constraints.iter().for_each(|constraint| stmt::lower(f, constraint, &mut body));
        }
        expr::void(body)
    });
    let owner = object.map_or_else(|| build::zero(ir::Type::Handle), |(object, _)| object);
    let solve = ir::Expr::builtin(
        ir::Type::INT,
        Builtin::Randomize(RandomOp::Solve),
        [owner].into_iter().chain(phases),
        f.lw.location(span),
    );
    build::after(before, solve)
}

fn call(f: &Frame, callee: RoutineId, arguments: impl IntoIterator<Item = ir::Expr>, span: Span) -> Stmt {
    Stmt::Call(ir::Call {
        callee,
        arguments: arguments.into_iter().map(Argument::In).collect(),
        location: f.lw.location(span),
    })
}

/// Runs a phase for an object, unless it has been run for it already.
fn visit(f: &mut Frame, object: ir::Expr, class: ClassId, phase: Phase, span: Span, out: &mut Vec<Stmt>) {
    let callee = dispatcher(f, class, Slot::Randomize(phase));
    let is_new =
        ir::Expr::builtin(ir::Type::BIT, Builtin::Randomize(RandomOp::Visit), [object.clone()], f.lw.location(span));
    out.push(Stmt::if_else(is_new, vec![call(f, callee, [object], span)], Vec::new()));
}

/// Runs a phase for a random variable of any type.
fn descend(f: &mut Frame, value: ir::Expr, ty: &Type, role: Role, out: &mut Vec<Stmt>) {
    let Role { phase, is_cyclic, has_mode, span } = role;
    if phase != Phase::Declare && !ty.holds(&|ty| ty.class().is_some()) {
        return;
    }
    let Some(place) = build::place(&value) else { return f.lw.refuse(span, "randomizing a target of this kind") };
    let declare = |f: &Frame, op, rest: Option<ir::Expr>| {
        Stmt::Eval(f.changing(ir::Type::unit(), Builtin::Randomize(op), place.clone(), rest, span))
    };
    match ty {
        Type::Packed(_) => {
            let allowed = ty.enumeration().map(|enumeration| {
                let members =
                    enumeration.members.iter().filter_map(|(_, value)| value.known().cloned().map(ir::Expr::bits));
                build::items(ir::Type::List(ir::Type::Bits(ty.width()).into()), members.collect())
            });
            out.push(declare(f, RandomOp::Variable { is_cyclic, has_mode }, allowed));
        }
        Type::Real => f.lw.refuse(span, "a random real"),
        Type::Record(record) => {
            for (position, field) in record.fields.iter().enumerate() {
                // A struct that the call names, and that has no `rand` member, is random as a whole.
                let is_whole = !has_mode && record.fields.iter().all(|field| field.randomness.is_none());
                if field.randomness.is_some() || is_whole {
                    let role = Role { is_cyclic: field.randomness == Some(Randomness::Cyclic), ..role };
                    descend(f, select::member(value.clone(), ty, position), &field.ty, role, out);
                }
            }
        }
        _ if let Some(class) = ty.class() => {
            let mut body = Vec::new();
            visit(f, value, class.id, phase, span, &mut body);
            let mode = f.changing(ir::Type::INT, Builtin::Randomize(RandomOp::Mode), place, [], span);
            build::branch(
                [(if has_mode { build::slice(mode, 0, 1) } else { build::boolean(true) }, body)],
                Vec::new(),
                out,
            );
        }
        _ if let Some(element) = ty.element() => {
            if phase == Phase::Declare && ty.list_element().is_some() {
                out.push(declare(f, RandomOp::Length { has_mode }, None));
            }
            loops::for_each_element(f, value, ty, span, out, |f, item, _, out| descend(f, item, element, role, out));
        }
        _ => {}
    }
}

/// It and the classes that it extends, the oldest first.
fn lineage(lw: &Lowering, class: ClassId) -> Vec<ClassId> {
    let mut lineage: Vec<_> = std::iter::successors(Some(class), |&class| lw.typed[class].parent).collect();
    lineage.reverse();
    lineage
}

/// Adds a method of a class that no source has.
fn generate(
    lw: &mut Lowering,
    class: ClassId,
    name: &str,
    lower: impl FnOnce(&mut Frame, Span, &mut Vec<Stmt>),
) -> RoutineId {
    let typed = &lw.typed[class];
    let span = lw.typed[typed.body].span;
    let id = routine::add(lw, format!("{}.{name}", typed.ty.name), span);
    let at = home(lw, class);
    let mut f = Frame::new(lw, at);
    f.this = Some(f.add_local(ir::Type::Handle).to_expr());
    let mut body = Vec::new();
    lower(&mut f, span, &mut body);
    let locals = f.locals;
    let routine = &mut lw.design.routines[id.index()];
    routine.locals = locals;
    routine.body = body;
    id
}

/// A member of a class, as its own methods would have it.
fn member(f: &mut Frame, class: ClassId, member: &Expr) -> ir::Expr {
    f.at = home(f.lw, class);
    expr::value(f, member)
}

/// What a phase does for an object of this very class.
pub(super) fn phase(lw: &mut Lowering, class: ClassId, phase: Phase) -> RoutineId {
    generate(lw, class, "randomize", |f, span, out| {
        let typed = f.lw.typed;
        let this = super::object::this(f, span);
        let hook = match phase {
            Phase::Prepare => method_named(f.lw, class, "pre_randomize"),
            Phase::Finish => method_named(f.lw, class, "post_randomize"),
            _ => None,
        };
        out.extend(hook.map(|hook| call(f, hook, [this.clone()], span)));
        let lineage = lineage(f.lw, class);
        for &owner in &lineage {
            for (variable, randomness) in &typed[owner].random {
                let value = member(f, owner, variable);
                let role =
                    Role { phase, is_cyclic: *randomness == Randomness::Cyclic, has_mode: true, span: variable.span };
                descend(f, value, &variable.ty, role, out);
            }
        }
        // Later constraints have priority: those of an object over those inside it, and a class's over its parent's.
        for (position, &owner) in lineage.iter().enumerate().filter(|_| phase == Phase::Constrain) {
            for block in &typed[owner].constraints {
                let subroutine = &typed[typed[owner].body][block.method];
                let overrides = |&later: &ClassId| {
                    typed[later]
                        .constraints
                        .iter()
                        .any(|it| typed[typed[later].body][it.method].name == subroutine.name)
                };
                if lineage[position + 1..].iter().any(overrides) {
                    continue;
                }
                let is_on = build::not(member(f, owner, &block.is_off));
                let callee = method(f.lw, owner, block.method);
                out.push(Stmt::if_else(is_on, vec![call(f, callee, [this.clone()], subroutine.span)], Vec::new()));
            }
        }
    })
}

pub(super) fn set_mode(f: &mut Frame, object: &Expr, mode: Mode, is_on: &Expr, span: Span) -> ir::Expr {
    let callee = dispatcher(f, object.ty.class().expect("only an object has modes").id, Slot::SetMode(mode));
    let arguments = [expr::value(f, object), expr::value(f, is_on)];
    expr::void(vec![call(f, callee, arguments, span)])
}

/// Switches all the variables or all the constraints of an object of this very class.
pub(super) fn mode_setter(lw: &mut Lowering, class: ClassId, mode: Mode) -> RoutineId {
    generate(lw, class, "mode", |f, span, out| {
        let is_on = f.add_local(ir::Type::BIT).to_expr();
        for owner in lineage(f.lw, class) {
            let typed = &f.lw.typed[owner];
            for (variable, _) in typed.random.iter().filter(|_| mode == Mode::Variables) {
                let place = build::place(&member(f, owner, variable));
                out.extend(place.map(|place| {
                    Stmt::Eval(f.changing(
                        ir::Type::INT,
                        Builtin::Randomize(RandomOp::Mode),
                        place,
                        [is_on.clone()],
                        span,
                    ))
                }));
            }
            for block in typed.constraints.iter().filter(|_| mode == Mode::Constraints) {
                let is_off = member(f, owner, &block.is_off);
                assign::blocking(f, is_off, build::not(is_on.clone()), span, out);
            }
        }
    })
}
