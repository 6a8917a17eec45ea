//! `if` and `case`, and the arms of them that constants rule out.

use fud3_sim_verilog_syntax::Lint;
use fud3_sim_verilog_syntax::ast::{self, CaseKind, ValueRange};

use super::{check, reported};
use crate::check::Context;
use crate::check::declare::data_type::type_of;
use crate::check::expr::{constant, matching, operator};
use crate::error::{Result, Rule};
use crate::eval;
use crate::operator::Size;
use crate::typed::{BinaryOp, Case, Expr, ExprKind, If, Label, Qualifier, Stmt, StmtKind, Type};

fn arm<'a>(cx: Context<'a>, syntax: &'a ast::Stmt, is_possible: bool) -> Stmt {
    if is_possible {
        return check(cx, syntax);
    }
    let stmt = check(cx.with(|flags| flags.is_ruled_out = true), syntax);
    Stmt { kind: StmtKind::RuledOut(stmt.into()), span: syntax.span }
}

pub(super) fn if_else<'a>(cx: Context<'a>, syntax: &'a ast::If) -> Result<StmtKind> {
    first_of(cx, syntax.qualifier, &syntax.arms, syntax.otherwise.as_ref(), matching::condition)
}

/// Runs the first arm whose test holds. A test may bind names for its arm.
fn first_of<'a, T>(
    cx: Context<'a>,
    qualifier: Option<Qualifier>,
    syntax: &'a [(T, ast::Stmt)],
    otherwise: Option<&'a ast::Stmt>,
    test: impl Fn(Context<'a>, &'a T) -> Result<(Expr, Context<'a>)>,
) -> Result<StmtKind> {
    let mut arms = Vec::with_capacity(syntax.len());
    let mut is_decided = false;
    for (head, body) in syntax {
        let head_cx = cx.with(|flags| flags.is_ruled_out |= is_decided);
        let tested = test(head_cx, head);
        let cx = Context { bindings: tested.as_ref().map_or(cx.bindings, |(_, inner)| inner.bindings), ..cx };
        let condition = match reported(head_cx, tested.map(|(condition, _)| condition)) {
            Err(_) if is_decided => Ok(Expr::constant(Type::BIT, false, body.span)),
            condition => condition,
        };
        let holds = condition.as_ref().ok().and_then(decided);
        let body = arm(cx, body, !is_decided && holds != Some(false));
        is_decided |= holds == Some(true);
        arms.push(condition.map(|condition| (condition, body)));
    }
    let otherwise = otherwise.map(|otherwise| arm(cx, otherwise, !is_decided));
    Ok(StmtKind::If(If { qualifier, arms: arms.into_iter().collect::<Result<_>>()?, otherwise }.into()))
}

/// Whether a condition holds, if constants decide that, as they do in `ENABLED && ready`.
fn decided(condition: &Expr) -> Option<bool> {
    match &condition.kind {
        ExprKind::Constant(constant) => Some(constant.value.truth() == Some(true)),
        ExprKind::Binary(op @ (BinaryOp::LogicalAnd | BinaryOp::LogicalOr), left, right) => {
            let decisive = *op == BinaryOp::LogicalOr;
            [right, left].into_iter().any(|side| decided(side) == Some(decisive)).then_some(decisive)
        }
        _ => None,
    }
}

pub(super) fn case<'a>(cx: Context<'a>, syntax: &'a ast::Case) -> Result<StmtKind> {
    let ast::Case { qualifier, is_full, kind, .. } = *syntax;
    if syntax.items.is_empty() && syntax.default.is_none() {
        cx.lint(Lint::NonStd.error(syntax.subject.span, "a `case` needs at least one item"));
    }
    if matches!(syntax.subject.kind, ast::ExprKind::Type(_)) {
        let test = |cx, labels: &'a Vec<ValueRange>| Ok((is_type_among(cx, &syntax.subject, labels)?, cx));
        return first_of(cx, qualifier, &syntax.items, syntax.default.as_ref(), test);
    }
    let head = operator::matched(cx, &syntax.subject, syntax.items.iter().map(|(labels, _)| &labels[..]));
    let head = head.and_then(|(subject, sets)| {
        let items = sets.into_iter().map(|set| (set, Stmt { kind: StmtKind::Empty, span: subject.span })).collect();
        let mut case = Case { qualifier, is_full, kind, subject, items, default: None };
        fold_labels(cx, &mut case);
        refuse_arrays(&case).map(|()| case)
    });
    let head = reported(cx, head);
    let chosen = head.as_ref().ok().and_then(|case| constant_choice(cx, case));
    let arms =
        syntax.items.iter().enumerate().map(|(at, (_, body))| arm(cx, body, chosen.is_none_or(|it| it == Some(at))));
    let arms: Vec<_> = arms.collect();
    let default = syntax.default.as_ref().map(|default| arm(cx, default, chosen.flatten().is_none()));
    let mut case = Case { default, ..head? };
    case.items.iter_mut().zip(arms).for_each(|((_, body), arm)| *body = arm);
    Ok(StmtKind::Case(case.into()))
}

/// Works out labels such as `BASE + 1`, whose size is known only once all the others are.
fn fold_labels(cx: Context, case: &mut Case) {
    let Some(size) = Size::of_case(case) else { return };
    for label in case.items.iter_mut().flat_map(|(labels, _)| labels) {
        if let Label::Value(value) = label
            && value.is_sized_by_context()
            && constant::is_made_of_constants(value)
            && let Ok(bits) = constant::sized(cx, value, size)
        {
            *value = Expr::constant(Type::vector(size.width, size.signed), bits, value.span);
        }
    }
}

/// Only a set lets an array stand for its elements.
fn refuse_arrays(case: &Case) -> Result<()> {
    let mut labels = case.items.iter().flat_map(|(labels, _)| labels).flat_map(Label::exprs);
    match labels.find(|label| label.ty.unpacked_dimensions() > case.subject.ty.unpacked_dimensions()) {
        Some(label) if case.kind != CaseKind::Inside => {
            Rule::Type.fail(label.span, format!("a {} cannot be compared with a {}", label.ty, case.subject.ty))
        }
        _ => Ok(()),
    }
}

/// The item that is taken, or none for the default, if the subject and the labels up to there are constants.
fn constant_choice(cx: Context, case: &Case) -> Option<Option<usize>> {
    let mut labels = case.items.iter().flat_map(|(labels, _)| labels).flat_map(Label::exprs);
    if !constant::is_made_of_constants(&case.subject) || labels.any(Expr::has_side_effects) {
        return None;
    }
    eval::choose_item(&cx, case).ok()
}

fn is_type_among<'a>(cx: Context<'a>, subject: &'a ast::Expr, labels: &'a [ValueRange]) -> Result<Expr> {
    let ty = type_of(cx, subject)?;
    let matches = cx.all(labels.iter().map(|label| match label {
        ValueRange::Value(label) => Ok(type_of(cx, label)? == ty),
        ValueRange::Range(low, _) => Rule::Type.fail(low.span, "a type cannot lie in a range"),
    }))?;
    Ok(Expr::constant(Type::BIT, matches.contains(&true), subject.span))
}
