//! The system functions that ask about types: `$bits`, `$size` and their like (IEEE 1800-2017 20.6 and 20.7).

use super::{Plain, method};
use crate::check::Context;
use crate::check::declare::data_type::type_of;
use crate::check::expr::{self, constant, convert, operator};
use crate::error::{Result, Rule, unsupported};
use crate::typed::{BinaryOp, Expr, ExprKind, Notation, Packed, Range, Shape, Type, Value};

pub(super) fn call<'a>(cx: Context<'a>, call: Plain<'a>) -> Result<Option<Expr>> {
    let span = call.span;
    let subject = || type_of(cx, call.exactly::<1>()?[0]);
    let bit = |holds: bool| Expr::constant(Type::BIT, holds, span);
    Ok(Some(match call.name {
        "$is_signed" => subject().map(|ty| bit(ty.is_signed() || ty.is_real()))?,
        "$isunbounded" => bit(expr::alone(cx, call.exactly::<1>()?[0])?.notation() == Some(Notation::Unbounded)),
        "$bits" | "$sizeof" => bit_count(cx, call)?,
        "$dimensions" => Expr::int(dimensions(&subject()?).len() as i64, span),
        "$unpacked_dimensions" => Expr::int(subject()?.unpacked_dimensions() as i64, span),
        "$typename" => Expr::constant(Type::Text, Value::Text(subject()?.spelling().into()), span),
        "$size" | "$left" | "$right" | "$low" | "$high" | "$increment" => of_dimension(cx, call)?,
        _ => return Ok(None),
    }))
}

/// The dimensions of a type, outermost first. One whose size is not fixed has no range.
fn dimensions(ty: &Type) -> Vec<Option<Range>> {
    let (first, element) = match ty {
        Type::Array(element, range) | Type::Packed(Packed { shape: Shape::Array(element, range), .. }) => {
            (Some(*range), element)
        }
        Type::Dynamic(element) | Type::Queue(element, _) | Type::Associative(element, _) => (None, element),
        Type::Packed(Packed { shape: Shape::Scalar, .. }) => return Vec::new(),
        Type::Packed(packed) => return vec![Some(packed.dimension().1)],
        Type::Text => return vec![None],
        _ => return Vec::new(),
    };
    std::iter::once(first).chain(dimensions(element)).collect()
}

fn bit_count<'a>(cx: Context<'a>, call: Plain<'a>) -> Result<Expr> {
    let [subject] = call.exactly()?;
    let span = call.span;
    let ty = type_of(cx, subject)?;
    match (ty.bit_count(), ty.indexed().and_then(|element| element.bit_count())) {
        (Some(count), _) => Ok(Expr::int(count as i64, span)),
        (None, Some(each)) => {
            let length = method::size(cx, expr::alone(cx, subject)?, span);
            self_contained(cx, operator::binary(cx, BinaryOp::Mul, length, Expr::int(each as i64, span), span)?)
        }
        (None, None) => Rule::Type.fail(subject.span, format!("a {ty} has no size in bits")),
    }
}

/// A call is an `int` whatever stands around it.
fn self_contained(cx: Context, answer: Expr) -> Result<Expr> {
    let span = answer.span;
    convert::explicit(cx, answer, &Type::int(), span)
}

fn of_dimension<'a>(cx: Context<'a>, call: Plain<'a>) -> Result<Expr> {
    let span = call.span;
    let args = call.arguments(1..=2)?;
    let ty = type_of(cx, args[0])?;
    let wanted = args.get(1).map_or(Ok(Expr::int(1, span)), |wanted| expr::assigned(cx, wanted, &Type::int()))?;
    let wanted = constant::fold(cx, wanted);
    let mut dimensions = dimensions(&ty);
    if dimensions.is_empty() && ty.is_packed() {
        dimensions.push(Some(Range::down_from(1)));
    }
    let length = || expr::alone(cx, args[0]).map(|array| method::size(cx, array, span));
    let mut arms = Vec::new();
    for (number, range) in (1..).zip(dimensions) {
        let answer = match (range, call.name) {
            _ if wanted.as_integer().is_some_and(|wanted| wanted != number) => continue,
            (Some(range), name) => Expr::int(fixed_answer(name, range), span),
            (None, _) if number > 1 => {
                return Rule::Type.fail(span, "only the first dimension may be one whose size can change");
            }
            (None, "$size") => length()?,
            (None, name) if matches!(ty, Type::Associative(..)) => {
                return unsupported(span, &format!("`{name}` of a {ty}"));
            }
            (None, "$left" | "$low") => Expr::int(0, span),
            (None, "$increment") => Expr::int(-1, span),
            (None, _) => operator::binary(cx, BinaryOp::Sub, length()?, Expr::int(1, span), span)?,
        };
        let is_wanted = operator::binary(cx, BinaryOp::Eq, wanted.clone(), Expr::int(number, span), span)?;
        arms.push((constant::fold(cx, is_wanted), answer));
    }
    self_contained(cx, Expr::new(Type::int(), ExprKind::Conditional(arms, Expr::int(0, span).into()), span))
}

fn fixed_answer(query: &str, range: Range) -> i64 {
    match query {
        "$left" => range.left.into(),
        "$right" => range.right.into(),
        "$low" => range.low().into(),
        "$high" => range.high().into(),
        "$increment" if range.ascends() => -1,
        "$increment" => 1,
        _ => range.size() as i64,
    }
}
