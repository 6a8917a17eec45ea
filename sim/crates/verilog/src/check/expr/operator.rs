//! Unary, binary and conditional operators, and `inside` (IEEE 1800-2017 11.4).

use fud3_sim_verilog_syntax::ast::{self, ValueRange};
use fud3_source::Span;

use super::{constant, convert, operand, operand_for};
use crate::check::declare::data_type;
use crate::check::{Context, class};
use crate::error::{Result, Rule};
use crate::operator::{self, Comparison, Matching};
use crate::typed::{BinaryOp, Expr, ExprKind, Label, Notation, Type, UnaryOp};

/// A value that is tested for being other than zero.
pub fn truth(cx: Context, value: Expr) -> Result<Expr> {
    class::event::need_handles_for(cx, &value.ty);
    match &value.ty {
        Type::Handle(_) if value.as_constant().is_some() => Ok(Expr::constant(Type::BIT, false, value.span)),
        Type::Packed(_) | Type::Real | Type::Text | Type::Handle(_) => Ok(constant::fold(cx, value)),
        ty => Rule::Type.fail(value.span, format!("a {ty} is neither true nor false")),
    }
}

fn expect_integral(operand: &Expr, span: Span) -> Result<()> {
    match &operand.ty {
        Type::Packed(_) if operand.ty != Type::CHANDLE => Ok(()),
        Type::Packed(_) => Rule::Type.fail(span, "this operator does not work on a chandle or on `null`"),
        ty => Rule::Type.fail(span, format!("this operator does not work on a {ty}")),
    }
}

/// The type of a test of these operands, which can be X only if one of them can.
fn bit<const N: usize>(operands: [&Expr; N]) -> Type {
    Type::BIT.with_two_states(operands.iter().all(|operand| operand.ty.is_two_state() || !operand.ty.is_packed()))
}

pub fn unary(cx: Context, op: UnaryOp, operand: Expr, span: Span) -> Result<Expr> {
    let (ty, operand) = match op {
        UnaryOp::LogicalNot => (bit([&operand]), truth(cx, operand)?),
        UnaryOp::Plus | UnaryOp::Minus if operand.ty.is_real() => (Type::Real, operand),
        _ => {
            expect_integral(&operand, span)?;
            let keeps_size = matches!(op, UnaryOp::Plus | UnaryOp::Minus | UnaryOp::Not);
            (if keeps_size { Type::common([&operand.ty]) } else { bit([&operand]) }, operand)
        }
    };
    Ok(Expr::new(ty, ExprKind::Unary(op, operand.into()), span))
}

pub fn binary_syntax<'a>(
    cx: Context<'a>,
    op: BinaryOp,
    left: &'a ast::Expr,
    right: &'a ast::Expr,
    span: Span,
) -> Result<Expr> {
    let Some((Comparison::Equal(_), inverts)) = Comparison::of(op) else {
        let (left, right) = cx.both(operand(cx, left), operand(cx, right))?;
        return binary(cx, op, left, right, span);
    };
    if matches!(left.kind, ast::ExprKind::Type(_)) {
        let is_same = data_type::type_of(cx, left)? == data_type::type_of(cx, right)?;
        return Ok(Expr::constant(Type::BIT, is_same != inverts, span));
    }
    // A pattern, or a concatenation of elements, takes the type of what it is compared with.
    let is_pattern = |side: &ast::Expr| matches!(&side.kind, ast::ExprKind::Pattern(it) if it.ty.is_none());
    let [left, right] = if is_pattern(left) { [right, left] } else { [left, right] };
    let left = operand(cx, left);
    let target = left.as_ref().ok().map(|left| &left.ty).filter(|ty| ty.is_aggregate() || is_pattern(right));
    let right = if left.is_err() && is_pattern(right) { left.clone() } else { operand_for(cx, right, target) };
    let (left, right) = cx.both(left, right)?;
    binary(cx, op, left, right, span)
}

pub fn binary(cx: Context, op: BinaryOp, mut left: Expr, mut right: Expr, span: Span) -> Result<Expr> {
    use BinaryOp::*;
    let ty = match op {
        _ if let Some((comparison, _)) = Comparison::of(op) => {
            if matches!(op, WildEq | WildNe) && (left.ty.is_real() || right.ty.is_real()) {
                return Rule::Type.fail(span, "this operator does not work on a real");
            }
            let shared = comparison_type([&left.ty, &right.ty]);
            left = comparable(cx, left, shared.as_ref(), comparison)?;
            right = comparable(cx, right, shared.as_ref(), comparison)?;
            if comparison == Comparison::Equal(Matching::Exact) { bit([]) } else { bit([&left, &right]) }
        }
        LogicalAnd | LogicalOr | Implies | Equivalent => {
            (left, right) = cx.both(truth(cx, left), truth(cx, right))?;
            bit([&left, &right])
        }
        _ if operator::real(op).is_some() && (left.ty.is_real() || right.ty.is_real()) => {
            left = convert::convert(cx, left, &Type::Real)?;
            right = convert::convert(cx, right, &Type::Real)?;
            Type::Real
        }
        _ => {
            expect_integral(&left, span)?;
            expect_integral(&right, span)?;
            let common = Type::common([&left.ty, &right.ty]);
            // A division by zero gives X.
            let two_state = common.is_two_state() && !matches!(op, Div | Rem | Pow);
            if matches!(op, Shl | Shr | ArithShr | Pow) {
                right = constant::fold(cx, right);
                Type::common([&left.ty]).with_two_states(two_state)
            } else {
                common.with_two_states(two_state)
            }
        }
    };
    Ok(Expr::new(ty, ExprKind::Binary(op, left.into(), right.into()), span))
}

/// The type in which values are compared, unless all are integral.
fn comparison_type<'t>(types: impl IntoIterator<Item = &'t Type>) -> Option<Type> {
    types.into_iter().find(|ty| !ty.is_packed()).cloned()
}

fn comparable(cx: Context, value: Expr, shared: Option<&Type>, comparison: Comparison) -> Result<Expr> {
    let Some(ty) = shared else { return Ok(value) };
    if !matches!(comparison, Comparison::Equal(_)) && !ty.is_real() && !ty.is_text() {
        return Rule::Type.fail(value.span, format!("a {ty} is neither greater nor less than another"));
    }
    // Any two handles may name one object, by way of an interface class.
    if value.ty.class().is_some() && ty.class().is_some()
        || value.ty.interface().zip(ty.interface()).is_some_and(|(a, b)| a.signature == b.signature)
    {
        return Ok(convert::implicit(cx, value, ty));
    }
    convert::convert(cx, value, ty)
}

/// `a ? b : c ? d : e`, as one list of arms however long the chain.
pub fn conditional<'a>(cx: Context<'a>, mut syntax: &'a ast::Expr, target: Option<&Type>) -> Result<Expr> {
    let span = syntax.span;
    let mut arms = Vec::new();
    while let ast::ExprKind::Conditional(parts) = &syntax.kind {
        let condition = super::matching::condition(cx, &parts[0]);
        let value = operand_for(condition.as_ref().map_or(cx, |(_, inner)| *inner), &parts[1], target);
        arms.push(cx.both(condition.map(|(condition, _)| condition), value));
        syntax = &parts[2];
    }
    let (mut arms, mut last) = cx.both(cx.all(arms), operand_for(cx, syntax, target))?;
    // Integral arms at the end are sized together before they become real.
    let tail = arms.iter().rposition(|(_, arm)| !arm.ty.is_packed()).map_or(0, |at| at + 1);
    if last.ty.is_packed() && tail < arms.len() {
        last = integral_choice(arms.split_off(tail), last, span);
    }
    if arms.is_empty() {
        return Ok(last);
    }
    let ty = comparison_type(arms.iter().map(|(_, arm)| &arm.ty).chain([&last.ty])).unwrap_or(Type::Void);
    let ty = class::object::common_type(ty, arms.iter().map(|(_, arm)| &arm.ty).chain([&last.ty]), target);
    let arms = cx.all(arms.into_iter().map(|(condition, arm)| Ok((condition, convert::convert(cx, arm, &ty)?))))?;
    let last = convert::convert(cx, last, &ty)?;
    Ok(Expr::new(ty, ExprKind::Conditional(arms, last.into()), span))
}

fn integral_choice(arms: Vec<(Expr, Expr)>, last: Expr, span: Span) -> Expr {
    let types = || arms.iter().map(|(_, arm)| &arm.ty).chain([&last.ty]);
    let has_shape = last.ty.enumeration().is_some() || last.ty.record().is_some();
    let ty = if has_shape && types().all(|ty| *ty == last.ty) {
        last.ty.clone()
    } else {
        // An unknown condition makes X even of arms that have two states.
        let is_sure =
            arms.iter().all(|(condition, _)| condition.ty.is_two_state() || condition.as_constant().is_some());
        let common = Type::common(types());
        let two_state = common.is_two_state() && is_sure;
        common.with_two_states(two_state)
    };
    // A string literal that a constant chooses can still be a format.
    let decided = |condition: &Expr| condition.as_constant().and_then(|constant| constant.value.truth());
    let chosen = match arms.iter().find(|(condition, _)| decided(condition) != Some(false)) {
        Some((condition, arm)) => decided(condition).map(|_| arm),
        None => Some(&last),
    };
    match chosen {
        Some(text) if text.notation() == Some(Notation::Text) && text.ty == ty => Expr { span, ..text.clone() },
        _ => Expr::new(ty, ExprKind::Conditional(arms, last.into()), span),
    }
}

pub fn inside<'a>(cx: Context<'a>, subject: &'a ast::Expr, set: &'a [ValueRange], span: Span) -> Result<Expr> {
    let (subject, mut sets) = matched(cx, subject, [set])?;
    Ok(Expr::new(Type::BIT, ExprKind::Inside(subject.into(), sets.remove(0)), span))
}

/// A subject and the sets of labels that it is compared with. One real or one string makes them all so.
pub fn matched<'a>(
    cx: Context<'a>,
    subject: &'a ast::Expr,
    sets: impl IntoIterator<Item = &'a [ValueRange]>,
) -> Result<(Expr, Vec<Vec<Label>>)> {
    let subject = operand(cx, subject);
    let whole = subject.as_ref().ok().map(|subject| &subject.ty);
    let sets = cx.all(sets.into_iter().map(|set| cx.all(set.iter().map(|it| label(cx, it, whole)))));
    let (subject, sets) = cx.both(subject, sets)?;

    // An array in a set stands for its elements.
    let depth = subject.ty.unpacked_dimensions();
    let members =
        sets.iter().flatten().flat_map(Label::exprs).map(|it| if depth == 0 { innermost(&it.ty) } else { &it.ty });
    let Some(ty) = comparison_type([&subject.ty].into_iter().chain(members)) else { return Ok((subject, sets)) };
    let equal = Comparison::Equal(Matching::Label);
    let bound = |bound: Option<Expr>| bound.map(|it| comparable(cx, it, Some(&ty), Comparison::Less)).transpose();
    let converted = |label| match label {
        Label::Value(array) if depth == 0 && array.ty.element().is_some() => {
            convert::check_assignable(innermost(&array.ty), &ty, array.span).map(|()| Label::Value(array))
        }
        Label::Value(value) => comparable(cx, value, Some(&ty), equal).map(Label::Value),
        Label::Range(low, high) => Ok(Label::Range(bound(low)?, bound(high)?)),
    };
    let sets = cx.all(sets.into_iter().map(|set| cx.all(set.into_iter().map(converted))));
    cx.both(comparable(cx, subject, Some(&ty), equal), sets)
}

fn innermost(ty: &Type) -> &Type {
    ty.element().map_or(ty, innermost)
}

fn label<'a>(cx: Context<'a>, syntax: &'a ValueRange, subject: Option<&Type>) -> Result<Label> {
    let bound = |bound: &'a ast::Expr| match bound.kind {
        ast::ExprKind::Dollar => Ok(None),
        _ => operand(cx, bound).map(Some),
    };
    match syntax {
        ValueRange::Value(value @ ast::Expr { kind: ast::ExprKind::Pattern(_), .. }) => {
            operand_for(cx, value, subject).map(Label::Value)
        }
        ValueRange::Value(value) => operand(cx, value).map(Label::Value),
        ValueRange::Range(low, high) => cx.both(bound(low), bound(high)).map(|(low, high)| Label::Range(low, high)),
    }
}
