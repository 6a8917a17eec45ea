//! Checks concurrent assertions (IEEE 1800-2017 16.14), and what else asks where a sequence ends.

pub(super) mod arguments;
mod formula;

use fud3_sim_automata::Strength;
use fud3_sim_verilog_syntax::ast::{self, Directive, Ident};
use fud3_source::Span;

use self::formula::Builder;
use super::expr::{self, operator};
use super::{Context, clocking, lookup, stmt};
use crate::error::{Result, Rule};
use crate::typed::{BinaryOp, Clocking, Concurrent, Expr, ExprKind, Formula, Sampling, StmtKind, SystemCall, Type};

pub(super) fn check<'a>(cx: Context<'a>, syntax: &'a ast::Concurrent, span: Span) -> Result<StmtKind> {
    let &ast::Concurrent { directive, is_static, .. } = syntax;
    if directive != Directive::Expect && cx.home.subroutine().is_some() {
        return Rule::Kind.fail(span, "a concurrent assertion cannot be in a function or a task");
    }
    let strength = match directive {
        Directive::Assert | Directive::Assume => Strength::Unstated,
        _ => Strength::Strong,
    };
    let mut builder = Builder::new(cx, strength)?;
    let property = match directive {
        Directive::CoverSequence => builder.each_match(cx, &syntax.property),
        _ => builder.property(cx, &syntax.property),
    };
    let property = property.inspect_err(|error| cx.report(error));
    let actions = cx.with(|flags| flags.in_loop &= directive == Directive::Expect);
    let [pass, fail] = [&syntax.pass, &syntax.fail].map(|action| action.as_ref().map(|it| stmt::check(actions, it)));
    let (formula, disable) = builder.finish(property?, syntax.property.span);
    let disable = if disable.is_none() && directive != Directive::Expect { default_disable(cx)? } else { disable };
    Ok(StmtKind::Concurrent(Concurrent { directive, is_static, formula, disable, pass, fail }.into()))
}

pub(super) fn default_disable(cx: Context<'_>) -> Result<Option<Expr>> {
    let cx = Context::new(cx.compilation, cx.home);
    let found = cx.home.outward().find_map(|scope| Some((scope, scope.table.defaults.disable?.0)));
    found.map(|(scope, condition)| expr::condition(cx.at(lookup::reach(cx, scope)), condition)).transpose()
}

/// `sequence.triggered` or `sequence.matched`, if that is what it is.
pub(super) fn method<'a>(cx: Context<'a>, base: &'a ast::Expr, name: Ident, span: Span) -> Option<Result<Expr>> {
    let name = cx.name(name.name);
    if !matches!(name, "triggered" | "matched") || !arguments::is_sequence(cx, base) {
        return None;
    }
    if name == "triggered" {
        return Some(matches_of(cx, base).map(|formula| sampling(Type::BIT, Sampling::Triggered(formula), span)));
    }
    // A match is remembered until the first tick that comes after it.
    Some(cx.both(end_point(cx, base), clocking::default_events(cx)).and_then(|(value, default)| {
        let ty = value.ty.clone();
        let now = sampling(ty.clone(), Sampling::Sampled(value.clone()), span);
        let before =
            sampling(ty, Sampling::Past { value, ticks: 1, gate: None, clock: Clocking::Inferred(default) }, span);
        operator::binary(cx, BinaryOp::Ne, now, before, span)
    }))
}

/// A number that changes when a sequence matches.
fn end_point<'a>(cx: Context<'a>, sequence: &'a ast::Expr) -> Result<Expr> {
    let ty = Type::vector(64, false).with_two_states(true);
    Ok(sampling(ty, Sampling::EndPoint(matches_of(cx, sequence)?), sequence.span))
}

fn matches_of<'a>(cx: Context<'a>, sequence: &'a ast::Expr) -> Result<Formula> {
    let mut builder = Builder::new(cx, Strength::Weak)?;
    let property = builder.each_match(cx, sequence)?;
    Ok(builder.finish(property, sequence.span).0)
}

fn sampling(ty: Type, sampling: Sampling, span: Span) -> Expr {
    Expr::new(ty, ExprKind::System(SystemCall::Sampling(sampling).into()), span)
}
