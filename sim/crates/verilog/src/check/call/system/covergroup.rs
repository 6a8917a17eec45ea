//! `$get_coverage`, `$report_coverage`, and the system functions that the class of a cover group is written with.

use fud3_sim_coverage::Kind;
use fud3_sim_coverage::groups::{Datum, Op, TOP};
use fud3_sim_ir::{Bits, LateRegion, Verification};
use fud3_sim_verilog_syntax::ast;

use crate::check::call::Plain;
use crate::check::expr::{self, convert};
use crate::check::{Context, class};
use crate::error::{Result, Rule, unsupported};
use crate::typed::{Argument, Expr, Logic, Notation, Type, Value};

pub(super) fn call<'a>(cx: Context<'a>, call: Plain<'a>) -> Result<Option<Expr>> {
    let number = |value: i64| Expr::constant(wide(), Logic::from_i64(Verification::WIDE, value), call.span);
    let text = |text: &str| Expr::constant(Type::Text, Value::Text(text.into()), call.span);
    if call.name == "$get_coverage" {
        let [] = call.exactly()?;
        return Ok(Some(call.builtin(
            Type::Real,
            Verification::Group(Op::QueryType).into(),
            [text(""), number(-1), number(0)],
        )));
    }
    if call.name == "$report_coverage" {
        return report(cx, call).map(Some);
    }
    let (Some(name), Some(group)) = (call.name.strip_prefix("$cover_"), class::covergroup::around(cx.scope)) else {
        return Ok(None);
    };
    Ok(Some(match name {
        "type" => text(group.path().trim_end_matches("$type")),
        "owner" => class::covergroup::owner(cx, call.span)?,
        "top" | "bottom" => bound(name == "top", call),
        "strobe" => call.builtin(Type::Void, Verification::ResumeIn(LateRegion::Reactive).into(), []),
        "remember" => {
            let place = Argument::ConstRef(expr::alone(cx, call.exactly::<1>()?[0])?);
            call.builtin_with(Type::int(), Verification::Remember.into(), vec![place])
        }
        "recall" => {
            let [number, like] = call.exactly()?;
            call.builtin(expr::alone(cx, like)?.ty, Verification::Recall.into(), [expr::alone(cx, number)?])
        }
        _ => {
            let Some(op) = Op::named(name) else { return Ok(None) };
            let mut syntax = call.arguments(0..=usize::MAX)?;
            let sampled = syntax.pop_if(|_| op == Op::Point).map(|it| expr::alone(cx, it)).transpose()?;
            let mut arguments = cx.all(syntax.into_iter().map(|it| datum(cx, op, it, call)))?;
            if let Some(Expr { ty, span, .. }) = sampled {
                match ty.width() {
                    1..=64 => arguments.extend([number(ty.width().into()), number(ty.is_signed().into())]),
                    0 if !ty.is_real() => return Rule::Type.fail(span, format!("a cover point cannot be a {ty}")),
                    _ => return unsupported(span, "a cover point that is a real, or has more than 64 bits,"),
                }
                for (name, value) in
                    ty.enumeration().iter().flat_map(|it| &it.members).filter(|it| it.1.known().is_some())
                {
                    arguments.extend([
                        text(name),
                        Expr::constant(wide(), value.resize(Verification::WIDE, ty.is_signed()), span),
                    ]);
                }
            }
            let result = match op.blank_result() {
                Datum::Integer(_) => wide(),
                Datum::Real(_) => Type::Real,
                Datum::Text(_) => Type::Text,
            };
            call.builtin(result, Verification::Group(op).into(), arguments)
        }
    }))
}

/// Our own task, with which generated Verilog counts points in the generator's source. Lowering fills in the scope.
fn report<'a>(cx: Context<'a>, call: Plain<'a>) -> Result<Expr> {
    let [kind, rest @ ..] = call.exactly::<6>()?;
    let Some(kind) = Kind::named(cx.text(kind.span).trim_matches('"')) else {
        return Rule::Type.fail(kind.span, "this must be a literal that names a kind of coverage, such as \"line\"");
    };
    let number = Type::vector(64, false).with_two_states(true);
    let types = [&Type::Text, &number, &number, &Type::Text, &number];
    let arguments =
        cx.all(rest.into_iter().zip(types).map(|(it, ty)| convert::assign(cx, expr::operand(cx, it)?, ty)))?;
    Ok(call.builtin(Type::Void, Verification::CountAt { kind, scope: String::new() }.into(), arguments))
}

fn wide() -> Type {
    Type::vector(Verification::WIDE, true).with_two_states(true)
}

/// `$`, at the upper end of a range or else at the lower.
fn bound(is_top: bool, call: Plain) -> Expr {
    let value = if is_top { TOP } else { !TOP };
    let bits = Bits::from_words(128, &[value as u64, (value >> 64) as u64]).slice(0, Verification::WIDE);
    Expr::constant(wide(), bits, call.span)
}

fn datum<'a>(cx: Context<'a>, op: Op, syntax: &'a ast::Expr, call: Plain) -> Result<Expr> {
    let is_value = matches!(op, Op::Values | Op::Wildcard);
    let value = expr::operand(cx, syntax)?;
    match &value.ty {
        _ if !is_value && (value.ty.is_text() || value.notation() == Some(Notation::Text)) => {
            convert::assign(cx, value, &Type::Text)
        }
        _ if value.notation() == Some(Notation::Fill) && value.as_integer() == Some(1) => Ok(bound(true, call)),
        // The value is taken at its own width, as `~mask` needs to be.
        Type::Packed(_) => {
            let own = Type::vector(value.ty.width(), value.ty.is_signed()).with_two_states(true);
            convert::convert(cx, convert::explicit(cx, value, &own, syntax.span)?, &wide())
        }
        ty => Rule::Type.fail(syntax.span, format!("a cover group needs an integral value here, not a {ty}")),
    }
}
