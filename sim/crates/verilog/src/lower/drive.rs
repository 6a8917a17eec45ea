//! Continuous drivers: their strengths, and their delays (IEEE 1800-2017 10.3, 28.16).

use fud3_sim_ir::{self as ir, BinaryOp, Builtin, Logic, Place, STRENGTH_BITS, Stmt, StrengthOp, UnaryOp};
use fud3_source::Span;

use super::frame::Frame;
use super::instances::At;
use super::stmt::{assign, timing};
use super::{build, routine};
use crate::typed::{Expr, NetKind, Strengths, Type};

/// How a value is driven.
#[derive(Clone, Copy)]
pub(super) struct Drive<'d> {
    pub delays: &'d [Expr],
    pub strengths: Strengths,
    pub span: Span,
}

impl Drive<'_> {
    /// At once, and strongly.
    pub fn plain(span: Span) -> Self {
        Self { delays: &[], strengths: Strengths::USUAL, span }
    }

    /// Drives a target of any shape with a value of this type.
    pub fn scatter(self, f: &mut Frame, target: &Expr, value: ir::Expr, from: &Type, out: &mut Vec<Stmt>) {
        for (part, value) in assign::scatter(f, target, value, from, out) {
            self.value(f, part, value, out);
        }
    }

    pub fn value(self, f: &mut Frame, target: ir::Expr, mut value: ir::Expr, out: &mut Vec<Stmt>) {
        if self.strengths != Strengths::USUAL && value.width() > 0 {
            let strengths = self.graded(f, value);
            return self.strengths(f, target, strengths, out);
        }
        // A supply overrides any other driver.
        if let ir::ExprKind::Var(var) = target.kind
            && matches!(f.lw.storage.wiring[var.index()].net, Some(NetKind::Supply0 | NetKind::Supply1))
        {
            return;
        }
        if self.delays.len() > 1 {
            value = f.shared(value, out);
        }
        assign::store(f, target, value, self.span, out, &mut |f, place, value| {
            let delay = self.delay(f, Some(&place), &value);
            delayed(place, value, delay)
        });
    }

    /// The strengths with which a vector is driven.
    pub fn graded(self, f: &Frame, vector: ir::Expr) -> ir::Expr {
        let Strengths { zero, one } = self.strengths;
        let ty = ir::Type::Bits(vector.width() * STRENGTH_BITS);
        f.builtin(ty, Builtin::Strength(StrengthOp::Drive { zero, one }), [vector], self.span)
    }

    /// Drives a vector with these strengths.
    pub fn strengths(self, f: &mut Frame, target: ir::Expr, strengths: ir::Expr, out: &mut Vec<Stmt>) {
        let Some(place) = build::place(&target) else {
            return f.lw.refuse(self.span, "driving a target of this kind with a strength");
        };
        let strengths = if self.delays.len() > 1 { f.shared(strengths, out) } else { strengths };
        let level = Builtin::Strength(StrengthOp::Level);
        let level = f.builtin(ir::Type::Logic(place.width()), level, [strengths.clone()], self.span);
        let delay = self.delay(f, Some(&place), &level);
        // A delayed driver is X until its first value arrives.
        let first = self.graded(f, ir::Expr::logic(Logic::x(place.width())));
        let own = f.add_var("$strengths", first, self.span);
        f.lw.nets.drive(&place, &own.to_expr());
        out.push(delayed(own, strengths, delay));
    }

    /// A variable that follows a value after the delays.
    pub fn follower(self, f: &mut Frame, value: ir::Expr, out: &mut Vec<Stmt>) -> ir::Expr {
        let value = f.shared(value, out);
        let delay = self.delay(f, None, &value);
        let own = f.add_var("$delayed", build::zero(value.ty.clone()), self.span);
        out.push(delayed(own.clone(), value, delay));
        own.to_expr()
    }

    /// The driver's own delay, and that of the net.
    fn delay(self, f: &mut Frame, target: Option<&Place>, value: &ir::Expr) -> Option<ir::Expr> {
        let own = transition_delay(self.delays.iter().map(|delay| timing::delay(f, delay)).collect(), value);
        let mut delayed = None;
        if let Some(target) = target {
            target.for_each_var(&mut |var| delayed = delayed.or(f.lw.storage.wiring[var.index()].delayed));
        }
        let declared = delayed.and_then(|(instance, id)| {
            let net = &f.lw.instances[instance].body[id];
            let at = At { instance, scope: net.scope };
            let lower =
                |delay: &Expr| routine::self_contained(f.lw, at, &net.name, delay.span, |f| timing::delay(f, delay));
            transition_delay(net.net()?.delays.iter().map(lower).collect(), value)
        });
        own.into_iter().chain(declared).reduce(|a, b| build::binary(BinaryOp::Add, a, b))
    }
}

fn delayed(place: Place, value: ir::Expr, delay: Option<ir::Expr>) -> Stmt {
    match delay {
        Some(delay) if build::truth(&delay) != Some(false) => Stmt::Inertial { place, value, delay: delay.into() },
        _ => Stmt::Assign(place, value),
    }
}

/// Chooses among the delays for rising, falling and turning off. One bit turns X after the least of them.
fn transition_delay(delays: Vec<ir::Expr>, value: &ir::Expr) -> Option<ir::Expr> {
    let (rise, fall) = match &delays[..] {
        [rise, fall, ..] if value.width() > 0 => (rise.clone(), fall.clone()),
        _ => return delays.into_iter().next(),
    };
    let either = build::least(rise.clone(), fall.clone());
    let off = delays.get(2).cloned().unwrap_or_else(|| either.clone());
    let is_zero = build::not(build::unary(UnaryOp::Any, value.clone())).two_state();
    let floats = build::unary(UnaryOp::All, value.clone().plane(ir::Plane::Floating));
    let mut arms = vec![(is_zero, fall), (floats, off.clone())];
    if value.width() == 1 {
        arms.push((value.clone().plane(ir::Plane::Unknown), build::least(either, off)));
    }
    Some(build::choose(arms, rise))
}
