//! Erases X and Z from a design, which leaves Verilator's world.
//!
//! Only the vectors that carry a Z to a net with several drivers keep four states, so that tri-state buses still work.

use fud3_sim_ir::{
    Argument, BinaryOp, Bits, Builtin, Design, Expr, ExprKind, Key, Location, Logic, Node, NodeMut, Place, PlaceKind,
    ScopeId, Stmt, Type, Value, Var, VarId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::build;
use crate::{StandIn, TwoStates};

pub(super) fn erase(design: &mut Design, options: TwoStates) {
    design.modules.iter_mut().for_each(|module| erase_in(&mut module.design, options, FxHashSet::default()));
    erase_in(design, options, tri_state_vars(design));
}

fn erase_in(design: &mut Design, options: TwoStates, kept: FxHashSet<VarId>) {
    let mut eraser = Eraser { kept, assigned: options.assigned, first_added: design.vars.len(), added: Vec::new() };
    for (id, var) in (0..).map(VarId).zip(&mut design.vars) {
        let is_kept = eraser.kept.contains(&id);
        let is_unknown = var.ty.has_logic() && var.initial.as_ref().is_none_or(build::is_zero);
        if !is_kept {
            erase_type(&mut var.ty);
        }
        var.initial.iter_mut().for_each(|initial| eraser.expr(initial, is_kept));
        if is_unknown {
            var.initial =
                first_value(&var.ty, options.initial, var.location).filter(|it| is_kept || !build::is_zero(it));
        }
    }
    for routine in &mut design.routines {
        routine.locals.iter_mut().for_each(erase_type);
        routine.body.iter_mut().for_each(|stmt| eraser.node(NodeMut::Stmt(stmt), false));
    }
    for process in &mut design.processes {
        process.locals.iter_mut().for_each(erase_type);
        for trigger in process.kind.triggers_mut() {
            [&mut trigger.value].into_iter().chain(&mut trigger.guard).for_each(|expr| eraser.expr(expr, false));
        }
        process.body.iter_mut().for_each(|stmt| eraser.node(NodeMut::Stmt(stmt), false));
    }
    design.classes.iter_mut().flat_map(|class| &mut class.properties).for_each(|it| erase_type(&mut it.ty));
    design.scopes.iter_mut().flat_map(|scope| &mut scope.parameters).for_each(|it| erase_value(&mut it.value, false));
    design.vars.append(&mut eraser.added);
    design.convert_states();
}

/// What stands for the X with which storage starts.
fn first_value(ty: &Type, stand_in: StandIn, location: Location) -> Option<Expr> {
    match stand_in {
        _ if ty.is_logic() => Some(Expr::number(ty.width()?, 0)),
        StandIn::Arbitrary => Some(Expr::builtin(ty.clone(), Builtin::Arbitrary, [], location)),
        StandIn::Zero | StandIn::One => None,
    }
}

fn erase_type(ty: &mut Type) {
    let erased = |inner: &Type| {
        let mut inner = inner.clone();
        erase_type(&mut inner);
        inner
    };
    *ty = match &*ty {
        Type::Logic(width) => Type::Bits(*width),
        Type::Map(key, element) => Type::Map(erased(key).into(), erased(element).into()),
        _ if !ty.has_logic() => return,
        Type::Array(element, length) => Type::array(erased(element), *length),
        Type::List(element) => Type::List(erased(element).into()),
        Type::Tuple(fields) => Type::Tuple(fields.iter().map(erased).collect()),
        _ => return,
    };
}

fn erase_value(value: &mut Value, x_is_one: bool) {
    match value {
        Value::Logic(logic) if x_is_one => *value = BinaryOp::Or.apply(logic.ones(), &logic.x_mask()).into(),
        Value::Logic(logic) => *value = logic.ones().clone().into(),
        Value::Items(items) => items.iter_mut().for_each(|item| erase_value(item, x_is_one)),
        Value::Map(entries) => {
            let erased = |(Key(mut key), mut entry): (Key, Value)| {
                erase_value(&mut key, false);
                erase_value(&mut entry, x_is_one);
                (Key(key), entry)
            };
            *entries = std::mem::take(entries).into_iter().map(erased).collect();
        }
        _ => {}
    }
}

struct Eraser {
    kept: FxHashSet<VarId>,
    assigned: StandIn,
    /// The variables that stand for the X of constants.
    added: Vec<Var>,
    first_added: usize,
}

impl Eraser {
    /// With `keeps_z`, a Z in its value matters to what stands around it.
    fn node(&mut self, node: NodeMut<'_>, keeps_z: bool) {
        match node {
            NodeMut::Expr(expr) => self.expr(expr, keeps_z),
            NodeMut::Place(place) => self.place(place),
            NodeMut::Stmt(stmt) => {
                let keeps_z = assignment(stmt).is_some_and(|(place, _)| self.is_kept(place));
                let mut is_value = true;
                NodeMut::Stmt(stmt).for_each_child(&mut |child| {
                    let is_first_value = matches!(child, NodeMut::Expr(_)) && std::mem::take(&mut is_value);
                    self.node(child, keeps_z && is_first_value);
                });
                if let Stmt::Case { arms, .. } = stmt {
                    arms.iter_mut().flat_map(|(patterns, _)| patterns).for_each(|pattern| pattern.wildcards = None);
                }
                build::prune(stmt);
            }
        }
    }

    fn is_kept(&self, place: &Place) -> bool {
        let mut is_kept = false;
        if !self.kept.is_empty() {
            place.for_each_var(&mut |var| is_kept |= self.kept.contains(&var));
        }
        is_kept
    }

    fn place(&mut self, place: &mut Place) {
        NodeMut::Place(place).for_each_child(&mut |child| self.node(child, false));
        if !matches!(place.kind, PlaceKind::Var(var) if self.kept.contains(&var)) {
            erase_type(&mut place.ty);
            place.follow_operands();
        }
    }

    fn expr(&mut self, expr: &mut Expr, keeps_z: bool) {
        match &mut expr.kind {
            ExprKind::Var(var) if self.kept.contains(var) => {}
            ExprKind::Const(Value::Logic(logic)) => *expr = self.constant(logic, keeps_z),
            ExprKind::Const(value) => {
                erase_value(value, self.assigned == StandIn::One);
                erase_type(&mut expr.ty);
            }
            // No vector of two states is identical to an X or a Z.
            ExprKind::Identical(a, b) => {
                let tests_z = has_z(a) || has_z(b);
                [a, b].into_iter().filter(|it| !build::is_constant(it)).for_each(|it| self.expr(it, tests_z));
                expr.update(build::refold);
            }
            _ => {
                let carried: Vec<bool> = carriers(expr, keeps_z);
                let mut carried = carried.into_iter();
                let is_level = is_level(expr);
                NodeMut::Expr(expr).for_each_child(&mut |child| self.node(child, carried.next() == Some(true)));
                if !(is_level && keeps_z) {
                    erase_type(&mut expr.ty);
                }
                expr.update(|expr| match expr.kind {
                    ExprKind::FourState(bits) => *bits,
                    _ => build::refold(expr),
                });
            }
        }
        if !keeps_z && expr.ty.is_logic() {
            expr.update(Expr::two_state);
        }
    }

    fn constant(&mut self, logic: &Logic, keeps_z: bool) -> Expr {
        let x = logic.x_mask();
        let ones =
            if self.assigned == StandIn::One { BinaryOp::Or.apply(logic.ones(), &x) } else { logic.ones().clone() };
        if keeps_z && !logic.z_mask().is_zero() {
            return Expr::logic(Logic::new(ones, Bits::zero(x.width()), logic.z_mask()));
        }
        if self.assigned != StandIn::Arbitrary || x.is_zero() {
            return Expr::bits(ones);
        }
        let ty = Type::Bits(x.width());
        let arbitrary = Expr::var(VarId((self.first_added + self.added.len()) as u32), ty.clone());
        let initial = first_value(&ty, StandIn::Arbitrary, Location::default());
        self.added.push(Var { name: "$x".into(), scope: ScopeId(0), ty, initial, location: Location::default() });
        build::binary(BinaryOp::Or, build::binary(BinaryOp::And, arbitrary, Expr::bits(x)), Expr::bits(ones))
    }
}

fn assignment(stmt: &Stmt) -> Option<(&Place, &Expr)> {
    match stmt {
        Stmt::Assign(place, value)
        | Stmt::NonBlocking { place, value, .. }
        | Stmt::Inertial { place, value, .. }
        | Stmt::Force(place, value, _) => Some((place, value)),
        _ => None,
    }
}

fn has_z(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Const(Value::Logic(logic)) if !logic.z_mask().is_zero())
}

/// Whether it is the value of a net with strengths.
fn is_level(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Builtin(call) if matches!(call.callee, Builtin::Strength(_))) && expr.ty.is_logic()
}

/// For the first children of an expression, whether a Z in each matters, given whether one in the whole does.
fn carriers(expr: &Expr, keeps_z: bool) -> Vec<bool> {
    match &expr.kind {
        ExprKind::Resolve(..) => vec![true, true],
        ExprKind::Builtin(call) if matches!(call.callee, Builtin::Strength(_)) => vec![true],
        ExprKind::Identical(a, b) => vec![has_z(b), has_z(a)],
        _ if !keeps_z => Vec::new(),
        ExprKind::Slice(..) | ExprKind::Select(..) | ExprKind::Repeat(_) => vec![true],
        ExprKind::ZeroExtend(_) | ExprKind::SignExtend(_) => vec![true],
        ExprKind::Concat(parts) => vec![true; parts.len()],
        ExprKind::Choose(arms, _) => [[false, true].repeat(arms.len()), vec![true]].concat(),
        _ => Vec::new(),
    }
}

/// How Z flows between variables.
#[derive(Default)]
struct Flow {
    /// From each variable to those that are assigned it, and back.
    forth: FxHashMap<VarId, Vec<VarId>>,
    back: FxHashMap<VarId, Vec<VarId>>,
    /// Those that are assigned a Z, and those in which one matters.
    sources: Vec<VarId>,
    sinks: Vec<VarId>,
    /// Those that must have the type of something else.
    bound: FxHashSet<VarId>,
}

/// The vectors that may hold a Z which matters.
fn tri_state_vars(design: &Design) -> FxHashSet<VarId> {
    let mut flow = Flow::default();
    design.bodies().for_each(|body| fud3_sim_ir::walk(body, &mut |node| flow.find_sinks(node)));
    if flow.sinks.is_empty() {
        return FxHashSet::default();
    }
    for body in design.bodies() {
        fud3_sim_ir::walk(body, &mut |node| {
            if let Node::Stmt(stmt) = node
                && let Some((place, value)) = assignment(stmt)
            {
                place.for_each_var(&mut |target| flow.assign(target, value));
            }
        });
    }
    let starts_floating = |var: &VarId| design.vars[var.index()].initial.as_ref().is_some_and(has_z);
    flow.sources.extend((0..design.vars.len() as u32).map(VarId).filter(starts_floating));
    flow.bound.extend(design.instances.iter().flat_map(|it| it.inputs.iter().chain(&it.stand_ins)).map(|pair| pair.1));
    let may_keep = |var: &VarId| design.vars[var.index()].ty.is_logic() && !flow.bound.contains(var);
    reach(&flow.sources, &flow.forth).intersection(&reach(&flow.sinks, &flow.back)).copied().filter(may_keep).collect()
}

impl Flow {
    fn find_sinks(&mut self, node: Node<'_>) {
        let arguments = match node {
            Node::Stmt(Stmt::Call(call) | Stmt::Spawn(call)) => &call.arguments[..],
            Node::Expr(Expr { kind: ExprKind::Call(call), .. }) => &call.arguments,
            _ => &[],
        };
        for argument in arguments {
            if let Argument::Out(place) | Argument::InOut(place) | Argument::Ref(place) = argument {
                place.for_each_var(&mut |var| _ = self.bound.insert(var));
            }
        }
        if let Node::Expr(expr) = node {
            for_each_carrier(expr, false, &mut |part| {
                if let ExprKind::Var(var) = part.kind {
                    self.sinks.push(var);
                }
            });
        }
    }

    fn assign(&mut self, target: VarId, value: &Expr) {
        let mut visit = |part: &Expr| match part.kind {
            ExprKind::Var(var) => {
                self.forth.entry(var).or_default().push(target);
                self.back.entry(target).or_default().push(var);
            }
            _ if has_z(part) || is_level(part) => self.sources.push(target),
            _ => {}
        };
        visit(value);
        for_each_carrier(value, true, &mut visit);
    }
}

/// Visits the parts of an expression, at any depth, in which a Z matters.
fn for_each_carrier(expr: &Expr, keeps_z: bool, visit: &mut impl FnMut(&Expr)) {
    let mut carried = carriers(expr, keeps_z).into_iter();
    if carried.len() == 0 {
        return;
    }
    Node::Expr(expr).for_each_child(&mut |child| {
        if let (Some(true), Node::Expr(child)) = (carried.next(), child) {
            visit(child);
            for_each_carrier(child, true, visit);
        }
    });
}

fn reach(starts: &[VarId], edges: &FxHashMap<VarId, Vec<VarId>>) -> FxHashSet<VarId> {
    let mut reached = FxHashSet::default();
    let mut pending = starts.to_vec();
    while let Some(var) = pending.pop() {
        if reached.insert(var) {
            pending.extend(edges.get(&var).into_iter().flatten());
        }
    }
    reached
}
