//! Checks statements, expressions and places.

use super::{Check, Verifier, builtin, check_type, find, require};
use crate::{
    Argument, Builtin, Call, Edge, Expr, ExprKind, Label, Member, Node, ObjectOp, Pattern, Place, PlaceKind, RoutineId,
    Stmt, Trigger, Type,
};

pub(super) struct Checker<'v, 'a> {
    verifier: &'v mut Verifier<'a>,
    locals: &'a [Type],
    may_suspend: bool,
    /// The blocks that an exit may leave.
    open: Vec<Label>,
}

impl<'v, 'a> Checker<'v, 'a> {
    pub fn new(verifier: &'v mut Verifier<'a>, locals: &'a [Type], may_suspend: bool) -> Result<Self, String> {
        locals.iter().try_for_each(check_type)?;
        Ok(Self { verifier, locals, may_suspend, open: Vec::new() })
    }

    pub fn body(&mut self, body: &[Stmt]) -> Check {
        body.iter().try_for_each(|stmt| self.node(Node::Stmt(stmt)))
    }

    pub fn typed(&mut self, expr: &Expr, ty: &Type) -> Check {
        self.node(Node::Expr(expr)).and(same(&expr.ty, ty, "the value"))
    }

    pub fn triggers(&mut self, triggers: &[Trigger]) -> Check {
        self.node_children(Node::Stmt(&Stmt::Await(triggers.to_vec())))?;
        triggers.iter().try_for_each(trigger)
    }

    /// Children come first, so that each rule can trust the types of its operands.
    fn node(&mut self, node: Node<'_>) -> Check {
        match node {
            Node::Stmt(Stmt::Block(label, body)) => {
                require(self.verifier.labels.insert(*label), "two blocks have one label")?;
                self.open.push(*label);
                self.body(body)?;
                self.open.pop();
                Ok(())
            }
            Node::Stmt(stmt @ Stmt::Fork(..)) => {
                let outer = std::mem::take(&mut self.open);
                self.node_children(node)?;
                self.open = outer;
                self.stmt(stmt)
            }
            Node::Stmt(stmt) => self.node_children(node).and_then(|()| self.stmt(stmt)),
            Node::Expr(expr) => {
                let outer = std::mem::take(&mut self.may_suspend);
                self.node_children(node)?;
                self.may_suspend = outer;
                check_type(&expr.ty).and_then(|()| self.expr(expr))
            }
            Node::Place(place) => self.node_children(node).and(check_type(&place.ty)).and_then(|()| self.place(place)),
        }
    }

    fn node_children(&mut self, node: Node<'_>) -> Check {
        let mut result = Ok(());
        node.for_each_child(&mut |child| {
            if result.is_ok() {
                result = self.node(child);
            }
        });
        result
    }

    fn stmt(&self, stmt: &Stmt) -> Check {
        require(self.may_suspend || !stmt.is_timing(), "what is not a thread waits or forks")?;
        if let Stmt::NonBlocking { place, .. } | Stmt::Inertial { place, .. } | Stmt::Force(place, ..) = stmt {
            require(!is_local(place), "a local is assigned later, when it may be gone")?;
        }
        match stmt {
            Stmt::Assign(place, value)
            | Stmt::Force(place, value, _)
            | Stmt::NonBlocking { place, value, delay: None } => same(&value.ty, &place.ty, "the assigned value"),
            Stmt::NonBlocking { place, value, delay: Some(ticks) } | Stmt::Inertial { place, value, delay: ticks } => {
                same(&value.ty, &place.ty, "the assigned value").and(delay(ticks))
            }
            Stmt::If { arms, .. } => arms.iter().try_for_each(|(test, _)| condition(test)),
            Stmt::Case { subject, arms, .. } => {
                let width = vector(&subject.ty)?;
                let fits = |pattern: &Pattern| pattern.value.width() == width && pattern.care.width() == width;
                require(
                    arms.iter().flat_map(|(patterns, _)| patterns).all(fits),
                    "a pattern is not as wide as its subject",
                )
            }
            Stmt::While { condition: test, .. } | Stmt::Wait(test) => condition(test),
            Stmt::Exit(label) => require(self.open.contains(label), "an exit is outside its block"),
            Stmt::Call(call) => self.call(call, self.may_suspend).map(drop),
            Stmt::Spawn(call) => self.call(call, true).map(drop),
            Stmt::Delay(ticks) => delay(ticks),
            Stmt::Await(triggers) => triggers.iter().try_for_each(trigger),
            Stmt::Fork(_, _, own) => own.iter().try_for_each(|local| find(self.locals, local.0, "local").map(drop)),
            Stmt::Eval(_)
            | Stmt::Block(..)
            | Stmt::Disable(_)
            | Stmt::WaitFork
            | Stmt::DisableFork
            | Stmt::Release(..) => Ok(()),
        }
    }

    fn expr(&self, expr: &Expr) -> Check {
        let is = |ty: &Type| same(&expr.ty, ty, "an expression");
        let has_width = |width| is(&Type::vector(width, expr.ty.is_logic()));
        if let Some(is_logic) = expr.states_of_operands() {
            is(&Type::vector(expr.width(), is_logic))?;
        }
        match &expr.kind {
            ExprKind::Const(value) => require(value.has_type(&expr.ty), "a constant does not have its type"),
            ExprKind::Var(var) => is(&find(&self.verifier.design.vars, var.0, "variable")?.ty),
            ExprKind::Local(local) => is(find(self.locals, local.0, "local")?),
            ExprKind::Element(base, index) => is(element(&base.ty, &index.ty)?),
            ExprKind::Field(base, index) => is(field(&base.ty, *index)?),
            ExprKind::Member(member) => is(self.member(member)?),
            ExprKind::Slice(base, offset) => slice(&base.ty, *offset, &expr.ty),
            ExprKind::Select(base, offset) => vector(&base.ty).and(vector(&offset.ty)).and(vector(&expr.ty)).map(drop),
            ExprKind::Concat(parts) => is(&concatenation(parts.iter().map(|part| &part.ty))?),
            ExprKind::Repeat(part) => {
                require(vector(&expr.ty)? % vector(&part.ty)? == 0, "copies do not fill a repeat")
            }
            ExprKind::ZeroExtend(a) | ExprKind::SignExtend(a) => {
                require(vector(&a.ty)? <= vector(&expr.ty)?, "an extension makes its operand narrower")
            }
            ExprKind::Unary(op, a) => has_width(op.result_width(vector(&a.ty)?)),
            ExprKind::FourState(a) | ExprKind::Plane(_, a) => has_width(vector(&a.ty)?),
            ExprKind::Identical(a, b) => equally_wide(a, b).and(has_width(1)),
            ExprKind::Resolve(_, a, b) => equally_wide(a, b).and(has_width(a.width())),
            ExprKind::Binary(op, a, b) => {
                let left = vector(&a.ty)?;
                let right = vector(&b.ty)?;
                if left != right && !op.takes_amount() {
                    return Err(format!("the operands of {op:?} have {left} and {right} bits"));
                }
                has_width(op.result_width(left))
            }
            ExprKind::Choose(arms, otherwise) => {
                let fits = |value: &Expr| value.ty.width().map_or_else(|| is(&value.ty), has_width);
                let is_bit = |test: &Expr| if test.ty == Type::Logic(1) { Ok(()) } else { condition(test) };
                arms.iter().try_for_each(|(test, value)| is_bit(test).and(fits(value))).and(fits(otherwise))
            }
            ExprKind::Items(given) => items(given, &expr.ty),
            ExprKind::Call(call) => is(&self.call(call, false)?),
            ExprKind::Builtin(call) => self.builtin(call, &expr.ty),
            ExprKind::After(_, value) => is(&value.ty),
        }
    }

    fn place(&self, place: &Place) -> Check {
        let is = |ty: &Type| same(&place.ty, ty, "a place");
        if let PlaceKind::Slice(base, _) | PlaceKind::Select(base, _) = &place.kind {
            require(base.ty.is_logic() == place.ty.is_logic(), "a part has other states than its vector")?;
        }
        match &place.kind {
            PlaceKind::Var(var) => is(&find(&self.verifier.design.vars, var.0, "variable")?.ty),
            PlaceKind::Local(local) => is(find(self.locals, local.0, "local")?),
            PlaceKind::Element(base, index) => is(element(&base.ty, &index.ty)?),
            PlaceKind::Field(base, index) => is(field(&base.ty, *index)?),
            PlaceKind::Member(member) => is(self.member(member)?),
            PlaceKind::Choose(arms, otherwise) => {
                arms.iter().try_for_each(|(test, arm)| condition(test).and(is(&arm.ty))).and(is(&otherwise.ty))
            }
            PlaceKind::Slice(base, offset) => slice(&base.ty, *offset, &place.ty),
            PlaceKind::Select(base, offset) => {
                vector(&base.ty).and(vector(&offset.ty)).and(vector(&place.ty)).map(drop)
            }
            PlaceKind::Concat(parts) => is(&concatenation(parts.iter().map(|part| &part.ty))?),
        }
    }

    /// Returns the type of the property.
    fn member(&self, member: &Member) -> Result<&Type, String> {
        same(&member.object.ty, &Type::Handle, "an object")?;
        match self.verifier.properties.get(&member.changes) {
            Some(&(index, ty)) if index == member.index => Ok(ty),
            _ => Err("no class has this property".into()),
        }
    }

    /// Returns the type of the result.
    fn call(&self, call: &Call<RoutineId>, may_suspend: bool) -> Result<Type, String> {
        let routine = find(&self.verifier.design.routines, call.callee.0, "routine")?;
        require(
            may_suspend || !self.verifier.suspends[call.callee.index()],
            "what is not a thread calls a task that waits",
        )?;
        require(call.arguments.len() <= routine.locals.len(), "a call has too many arguments")?;
        for (argument, parameter) in call.arguments.iter().zip(&routine.locals) {
            let (Argument::In(Expr { ty, .. })
            | Argument::Out(Place { ty, .. })
            | Argument::InOut(Place { ty, .. })
            | Argument::Ref(Place { ty, .. })) = argument;
            same(ty, parameter, "an argument")?;
        }
        routine.result.map_or_else(|| Ok(Type::unit()), |result| find(&routine.locals, result.0, "local").cloned())
    }

    fn builtin(&self, call: &Call<Builtin>, result: &Type) -> Check {
        if let Builtin::DumpVars { scopes, signals } = &call.callee {
            let mut scopes = scopes.iter().chain(signals.iter().map(|(scope, _)| scope));
            scopes.try_for_each(|&scope| self.verifier.scope_id(scope))?;
            signals.iter().try_for_each(|(_, var)| find(&self.verifier.design.vars, var.0, "variable").map(drop))?;
        }
        if let Builtin::Object(ObjectOp::New(class) | ObjectOp::IsA(class)) = call.callee {
            find(&self.verifier.design.classes, class.0, "class")?;
        }
        builtin::check(call, result)
    }
}

fn is_local(place: &Place) -> bool {
    match &place.kind {
        PlaceKind::Var(_) | PlaceKind::Member(_) => false,
        PlaceKind::Choose(arms, otherwise) => is_local(otherwise) || arms.iter().any(|(_, arm)| is_local(arm)),
        PlaceKind::Local(_) => true,
        PlaceKind::Element(base, _)
        | PlaceKind::Field(base, _)
        | PlaceKind::Slice(base, _)
        | PlaceKind::Select(base, _) => is_local(base),
        PlaceKind::Concat(parts) => parts.iter().any(is_local),
    }
}

fn same(found: &Type, wanted: &Type, what: &str) -> Check {
    if found == wanted { Ok(()) } else { Err(format!("{what} has type {found}, where {wanted} is needed")) }
}

fn vector(ty: &Type) -> Result<u32, String> {
    ty.width().ok_or_else(|| format!("{ty} is used as a vector"))
}

fn equally_wide(a: &Expr, b: &Expr) -> Check {
    require(vector(&a.ty)? == vector(&b.ty)?, "two operands differ in width")
}

fn condition(test: &Expr) -> Check {
    same(&test.ty, &Type::BIT, "a condition")
}

fn delay(ticks: &Expr) -> Check {
    same(&ticks.ty, &Type::Bits(64), "a delay")
}

fn trigger(trigger: &Trigger) -> Check {
    require(trigger.edge == Edge::Change || trigger.value.width() == 1, "an edge is taken of more than a bit")?;
    trigger.guard.as_ref().map_or(Ok(()), condition)
}

fn element<'t>(base: &'t Type, index: &Type) -> Result<&'t Type, String> {
    match base {
        Type::Array(element, _) | Type::List(element) => vector(index).map(|_| &**element),
        Type::Map(key, element) if index.is_logic() && index.width() == key.width() => Ok(element),
        Type::Map(key, element) => same(index, key, "a key").map(|()| &**element),
        _ => Err(format!("{base} has no elements")),
    }
}

fn field(base: &Type, index: u32) -> Result<&Type, String> {
    match base {
        Type::Tuple(fields) => find(fields, index, "field"),
        _ => Err(format!("{base} has no fields")),
    }
}

fn slice(base: &Type, offset: u32, ty: &Type) -> Check {
    require(offset.saturating_add(vector(ty)?) <= vector(base)?, "a slice reaches past its vector")
}

fn concatenation<'t>(mut parts: impl Iterator<Item = &'t Type> + Clone) -> Result<Type, String> {
    let is_logic = parts.clone().any(Type::is_logic);
    let width = parts.try_fold(0u32, |width, part| vector(part).map(|more| width.saturating_add(more)))?;
    Ok(Type::vector(width, is_logic))
}

fn items(given: &[Expr], ty: &Type) -> Check {
    let wanted: Vec<&Type> = match ty {
        Type::Array(_, length) if given.len() != *length as usize => Vec::new(),
        Type::Array(element, _) | Type::List(element) => vec![element; given.len()],
        Type::Tuple(fields) => fields.iter().collect(),
        _ => return Err(format!("{ty} is not made of items")),
    };
    let fits = given.iter().map(|item| &item.ty).eq(wanted) && !(given.is_empty() && matches!(ty, Type::Array(..)));
    if fits { Ok(()) } else { Err(format!("the items do not make up {ty}")) }
}
