//! Lowers virtual interfaces. One is stored as the number of an instance, counted from 1, and a name after it is a
//! choice among the instances of its type. So every analysis sees which variables a bench may read or drive.

use fud3_sim_ir::{self as ir, BinaryOp, Stmt};
use fud3_source::Span;

use super::failure;
use crate::lower::frame::Frame;
use crate::lower::instances::InstanceId;
use crate::lower::types::stored;
use crate::lower::{build, call, expr, routine, stmt, storage};
use crate::typed::{Body, Call, Expr, Reference, RouteId, ScopeId, VariableId};

const NULL: &str = "this virtual interface is null";

/// The handle at the start of a route, and where the route ends for each value that the handle may have.
pub struct Choice {
    handle: ir::Expr,
    ends: Vec<(ir::Expr, InstanceId)>,
    span: Span,
}

impl Choice {
    /// `None` unless the route begins at a virtual interface.
    pub fn of(f: &mut Frame, route: Option<RouteId>) -> Option<Self> {
        let selector = f.lw.typed.selector(route)?;
        let signature = selector.ty.interface().map(|interface| interface.signature);
        let instances = &f.lw.instances;
        let candidates = instances.ids().filter(|&id| instances[id].body.signature == signature);
        let ends = candidates.filter_map(|id| Some((constant(id), instances.follow_by_name(id, route?)?))).collect();
        Some(Self { handle: expr::value(f, selector), ends, span: selector.span })
    }

    fn is(&self, number: &ir::Expr) -> ir::Expr {
        build::binary(BinaryOp::Equal, self.handle.clone(), number.clone())
    }

    /// The value that `read` gives for the chosen instance. It can be assigned if all of those can.
    pub fn value(
        mut self,
        f: &mut Frame,
        ty: ir::Type,
        mut read: impl FnMut(&mut Frame, InstanceId) -> ir::Expr,
    ) -> ir::Expr {
        let mut before = Vec::new();
        // What is evaluated by itself outside a class may well be so before the handle has been assigned.
        let may_be_null = f.this.is_none() && (f.is_watched || !f.may_wait && !f.is_routine);
        if !may_be_null {
            self.handle = f.shared(self.handle, &mut before);
            before.push(Stmt::if_else(self.is(&build::int(0)), vec![failure(f, NULL, self.span)], Vec::new()));
        }
        let mut arms: Vec<_> = self.ends.iter().map(|(number, end)| (self.is(number), read(f, *end))).collect();
        let nowhere = ir::Expr::var(super::null_var(f.lw, &ty, self.span), ty.clone());
        if arms.is_empty() {
            arms.push((build::boolean(true), nowhere.clone()));
        }
        arms[0].0 = build::after(before, arms[0].0.clone());
        ir::Expr::new(ty, ir::ExprKind::Choose(arms, nowhere.into()))
    }

    /// Runs the statements that `lower` gives for the chosen instance.
    pub fn run(
        mut self,
        f: &mut Frame,
        out: &mut Vec<Stmt>,
        mut lower: impl FnMut(&mut Frame, InstanceId, &mut Vec<Stmt>),
    ) {
        self.handle = f.shared(self.handle, out);
        let mut arms = Vec::new();
        for (number, end) in &self.ends {
            let mut body = Vec::new();
            lower(f, *end, &mut body);
            arms.push((self.is(number), body));
        }
        build::branch(arms, vec![failure(f, NULL, self.span)], out);
    }
}

fn constant(instance: InstanceId) -> ir::Expr {
    build::int(instance.index() as i64 + 1)
}

/// An instance as a value.
pub(super) fn number(f: &mut Frame, route: Option<RouteId>) -> ir::Expr {
    match Choice::of(f, route) {
        Some(choice) => choice.value(f, ir::Type::INT, |_, end| constant(end)),
        None => constant(f.lw.instances.follow(f.at.instance, route)),
    }
}

/// `None` unless the variable is reached through a virtual interface.
pub fn variable(f: &mut Frame, variable: Reference<VariableId>, whole: &Expr) -> Option<ir::Expr> {
    let choice = Choice::of(f, variable.route)?;
    let model = f.lw.typed.reach(f.body(), variable.route);
    let wanted = &model[variable.id];
    Some(choice.value(f, stored(&whole.ty), |f, end| {
        let body = f.lw.instances[end].body;
        let is_twin = |it: &crate::typed::Variable| {
            it.span == wanted.span && it.name == wanted.name && is_same_scope(body, it.scope, model, wanted.scope)
        };
        let id = if std::ptr::eq(body, model) {
            Some(variable.id)
        } else {
            body.variables.iter().position(is_twin).map(|at| VariableId(at as u32))
        };
        storage::read(f.lw, end, id.expect("equal parameters make equal variables"))
    }))
}

pub(super) fn call(f: &mut Frame, call: &Call, whole: &Expr) -> ir::Expr {
    let choice = Choice::of(f, call.subroutine.route).expect("the route is virtual");
    let model = f.lw.typed.reach(f.body(), call.subroutine.route);
    let wanted = &model[call.subroutine.id];
    if wanted.import.is_some() {
        f.lw.refuse(whole.span, "calling an imported subroutine through a virtual interface");
    }
    let result = wanted.result.map(|_| f.add_local(stored(&whole.ty)));
    let mut out = Vec::new();
    choice.run(f, &mut out, |f, end, out| {
        let body = f.lw.instances[end].body;
        let twin = body
            .subroutines
            .iter()
            .position(|it| it.span == wanted.span && is_same_scope(body, it.scope, model, wanted.scope));
        let id = crate::typed::SubroutineId(twin.expect("equal parameters make equal subroutines") as u32);
        let caller = std::mem::replace(&mut f.at.instance, end);
        let (callee, behaviour) = routine::of(f, Reference { route: None, id });
        f.at.instance = caller;
        let value = call::of_routine(f, callee, behaviour, None, call, whole.span);
        match &result {
            Some(result) => out.push(Stmt::Assign(result.clone(), value)),
            None => stmt::discard(value, out),
        }
    });
    match result {
        Some(result) => build::after(out, result.to_expr()),
        None => expr::void(out),
    }
}

/// Whether scopes of two bodies have the same path.
fn is_same_scope(a: &Body, in_a: ScopeId, b: &Body, in_b: ScopeId) -> bool {
    fn names(body: &Body, scope: ScopeId) -> impl Iterator<Item = &Option<String>> {
        std::iter::successors(Some(scope), |&scope| body[scope].parent).map(|scope| &body[scope].name)
    }
    names(a, in_a).eq(names(b, in_b))
}
