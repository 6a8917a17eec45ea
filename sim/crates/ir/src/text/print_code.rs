//! Prints statements and expressions. A place is written as the expression that reads it.

use super::Keyword;
use super::print::{builtin, location, ty, unless_empty, value};
use super::tree::{Tree, list, word};
use crate::{Argument, Call, Design, Expr, ExprKind, Pattern, Place, Stmt, Trigger, Value, VarId};

#[derive(Clone, Copy)]
pub(super) struct Printer<'a> {
    pub design: &'a Design,
}

impl Printer<'_> {
    pub fn var(self, var: VarId) -> Tree {
        let name = self.design.vars.get(var.index()).map_or("", |var| &var.name);
        word(format!("{}#{}", name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"), var.0))
    }

    pub fn body(self, body: &[Stmt]) -> Vec<Tree> {
        body.iter().map(|stmt| self.stmt(stmt)).collect()
    }

    pub fn triggers(self, triggers: &[Trigger]) -> Vec<Tree> {
        let print = |Trigger { edge, value, guard }: &Trigger| {
            list(edge.keyword(), [self.expr(value)]).and(guard.as_ref().map(|guard| self.expr(guard)))
        };
        triggers.iter().map(print).collect()
    }

    fn stmt(self, stmt: &Stmt) -> Tree {
        let assignment = |head, place, value| list(head, [self.place(place), self.expr(value)]);
        let otherwise = |body: &[Stmt]| unless_empty("else", self.body(body).into_iter());
        match stmt {
            Stmt::Assign(place, value) => assignment("assign", place, value),
            Stmt::NonBlocking { place, value, delay } => {
                assignment("update", place, value).and(delay.as_ref().map(|delay| self.expr(delay)))
            }
            Stmt::Inertial { place, value, delay } => assignment("inertial", place, value).and([self.expr(delay)]),
            Stmt::Eval(expr) => list("eval", [self.expr(expr)]),
            Stmt::If { arms, otherwise: rest } => {
                let arms = arms.iter().map(|(test, body)| list("when", [self.expr(test)]).and(self.body(body)));
                list("if", arms).and(otherwise(rest))
            }
            Stmt::Case { subject, arms, otherwise: rest } => {
                let arm = |(patterns, body): &(Vec<Pattern>, Vec<Stmt>)| {
                    list("when", [list("is", patterns.iter().map(pattern))]).and(self.body(body))
                };
                list("case", [self.expr(subject)]).and(arms.iter().map(arm)).and(otherwise(rest))
            }
            Stmt::While { condition, body, location: at } => {
                list("while", location(*at)).and([self.expr(condition)]).and(self.body(body))
            }
            Stmt::Block(label, body) => list("block", [word(label.0)]).and(self.body(body)),
            Stmt::Exit(label) => list("exit", [word(label.0)]),
            Stmt::Disable(label) => list("disable", [word(label.0)]),
            Stmt::Call(call) => list("run", [word(call.callee.0)]).and(self.arguments(call)),
            Stmt::Spawn(call) => list("spawn", [word(call.callee.0)]).and(self.arguments(call)),
            Stmt::Delay(ticks) => list("delay", [self.expr(ticks)]),
            Stmt::Await(triggers) => list("await", self.triggers(triggers)),
            Stmt::Wait(test) => list("wait", [self.expr(test)]),
            Stmt::Fork(branches, join, own) => list("fork", [word(join.keyword())])
                .and(unless_empty("own", own.iter().map(|local| word(local.0))))
                .and(branches.iter().map(|body| list("branch", self.body(body)))),
            Stmt::WaitFork => list("wait-fork", []),
            Stmt::DisableFork => list("disable-fork", []),
            Stmt::Force(place, value, hold) => {
                list("hold", [word(hold.keyword()), self.place(place), self.expr(value)])
            }
            Stmt::Release(place, hold) => list("release", [word(hold.keyword()), self.place(place)]),
        }
    }

    pub fn expr(self, expr: &Expr) -> Tree {
        let sized = |head, a| list(head, [word(expr.width()), self.expr(a)]);
        let each = |parts: &[Expr]| parts.iter().map(|part| self.expr(part)).collect::<Vec<_>>();
        match &expr.kind {
            ExprKind::Const(items @ (Value::Items(_) | Value::Map(_))) => list("const", [ty(&expr.ty), value(items)]),
            ExprKind::Const(scalar) => value(scalar),
            ExprKind::Var(var) => self.var(*var),
            ExprKind::Local(local) => word(format!("%{}", local.0)),
            ExprKind::Element(base, index) => list("element", [self.expr(base), self.expr(index)]),
            ExprKind::Field(base, field) => list("field", [self.expr(base), word(field)]),
            ExprKind::Member(member) => list("member", [ty(&expr.ty)]).and(location(member.location)).and([
                self.expr(&member.object),
                word(member.index),
                self.var(member.changes),
            ]),
            ExprKind::Slice(base, offset) => sized("slice", base).and([word(offset)]),
            ExprKind::Select(base, offset) => sized("select", base).and([self.expr(offset)]),
            ExprKind::Concat(parts) => list("concat", each(parts)),
            ExprKind::Repeat(a) => sized("repeat", a),
            ExprKind::ZeroExtend(a) => sized("zext", a),
            ExprKind::SignExtend(a) => sized("sext", a),
            ExprKind::Unary(op, a) => list(op.keyword(), [self.expr(a)]),
            ExprKind::Binary(op, a, b) => list(op.keyword(), [self.expr(a), self.expr(b)]),
            ExprKind::FourState(a) => list("four-state", [self.expr(a)]),
            ExprKind::Plane(plane, a) => list(plane.keyword(), [self.expr(a)]),
            ExprKind::Identical(a, b) => list("identical", [self.expr(a), self.expr(b)]),
            ExprKind::Resolve(wiring, a, b) => list(wiring.keyword(), [self.expr(a), self.expr(b)]),
            ExprKind::Choose(arms, otherwise) => {
                let arms = arms.iter().map(|(test, value)| list("when", [self.expr(test), self.expr(value)]));
                list("choose", arms).and([self.expr(otherwise)])
            }
            ExprKind::Items(items) => list("items", [ty(&expr.ty)]).and(each(items)),
            ExprKind::Call(call) => list("call", [ty(&expr.ty), word(call.callee.0)]).and(self.arguments(call)),
            ExprKind::Builtin(call) => list("builtin", [ty(&expr.ty), builtin(&call.callee)]).and(self.arguments(call)),
            ExprKind::After(body, value) => list("after", [list("do", self.body(body)), self.expr(value)]),
        }
    }

    fn place(self, place: &Place) -> Tree {
        self.expr(&place.to_expr())
    }

    fn arguments<Callee>(self, call: &Call<Callee>) -> Vec<Tree> {
        let arguments = call.arguments.iter().map(|argument| match argument {
            Argument::In(value) => self.expr(value),
            Argument::Out(place) => list("out", [self.place(place)]),
            Argument::InOut(place) => list("inout", [self.place(place)]),
            Argument::Ref(place) => list("ref", [self.place(place)]),
        });
        location(call.location).into_iter().chain(arguments).collect()
    }
}

fn pattern(Pattern { value, care, wildcards }: &Pattern) -> Tree {
    let care = if care.is_ones() { String::new() } else { format!("&{care}") };
    let wildcards = wildcards.map(|plane| format!("/{}", plane.keyword())).unwrap_or_default();
    word(format!("{value}{care}{wildcards}"))
}
