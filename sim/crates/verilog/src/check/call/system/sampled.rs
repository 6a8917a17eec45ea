//! The sampled value functions (IEEE 1800-2017 16.9.3 and 16.9.4).

use fud3_sim_verilog_syntax::ast;

use crate::check::assertion::{self, arguments};
use crate::check::call::Plain;
use crate::check::expr::{self, constant, operator, select};
use crate::check::{Context, clocking};
use crate::error::{Result, Rule};
use crate::limits;
use crate::typed::{BinaryOp, Clocking, Expr, Sampling, SystemCall, Type};

pub(super) fn call<'a>(cx: Context<'a>, call: Plain<'a>) -> Result<Option<Expr>> {
    let (name, is_global) = call.name.strip_suffix("_gclk").map_or((call.name, false), |name| (name, true));
    let most = match (name, is_global) {
        ("$inferred_disable", false) => {
            let never = || Expr::constant(Type::BIT, false, call.span);
            return Ok(Some(assertion::default_disable(cx)?.unwrap_or_else(never)));
        }
        ("$inferred_clock" | "$global_clock", false) => {
            return Rule::Kind.fail(call.span, format!("`{name}` is an event, and a value is needed here"));
        }
        ("$sampled", false) => 1,
        ("$past", false) => 4,
        ("$rose" | "$fell" | "$stable" | "$changed", false) => 2,
        ("$past" | "$rose" | "$fell" | "$stable" | "$changed", true) => 1,
        ("$future" | "$rising" | "$falling" | "$steady" | "$changing", true) => 1,
        _ => return Ok(None),
    };
    let argument = |position: usize| call.args.get(position).and_then(|arg| arg.value.as_ref());
    let (Some(value), true) = (argument(0), call.args.len() <= most) else {
        return Rule::Argument.fail(call.span, format!("`{}` takes a value, and {most} arguments at most", call.name));
    };
    let mut value = expr::alone(cx, value)?;
    if value.ty == Type::Void {
        return Rule::Type.fail(value.span, "a `void` has no value to sample");
    }
    if matches!(name, "$rose" | "$fell" | "$rising" | "$falling") {
        if !value.ty.is_packed() {
            return Rule::Type.fail(value.span, format!("a {} has no edges", value.ty));
        }
        value = select::bits(cx, value, 0, 1);
    }
    let sampling = |sampling| call.system(value.ty.clone(), SystemCall::Sampling(sampling));
    let now = sampling(Sampling::Sampled(value.clone()));
    let clock = match argument(most - 1) {
        _ if name == "$sampled" => return Ok(Some(now)),
        _ if is_global => Clocking::Stated(clocking::global(cx, call.span)?),
        Some(event) => arguments::clock(cx, event)?,
        None => Clocking::Inferred(clocking::default_events(cx)?),
    };
    let (earlier, later) = match (name, clock) {
        ("$future" | "$rising" | "$falling" | "$steady" | "$changing", Clocking::Stated(global)) => {
            (now, sampling(Sampling::Future(value.clone(), global)))
        }
        ("$past", clock) => {
            let ticks = argument(1).map_or(Ok(1), |ticks| distance(cx, ticks))?;
            let gate = argument(2).map(|gate| expr::condition(cx, gate)).transpose()?;
            return Ok(Some(sampling(Sampling::Past { value: value.clone(), ticks, gate, clock })));
        }
        (_, clock) => (sampling(Sampling::Past { value: value.clone(), ticks: 1, gate: None, clock }), now),
    };
    let binary = |op, left, right| operator::binary(cx, op, left, right, call.span);
    let [same, different] =
        if value.ty.is_packed() { [BinaryOp::CaseEq, BinaryOp::CaseNe] } else { [BinaryOp::Eq, BinaryOp::Ne] };
    Ok(Some(match name {
        "$future" => later,
        "$stable" | "$steady" => binary(same, earlier, later)?,
        "$changed" | "$changing" => binary(different, earlier, later)?,
        _ => {
            let level = || Expr::constant(Type::BIT, matches!(name, "$rose" | "$rising"), call.span);
            binary(BinaryOp::LogicalAnd, binary(different, earlier, level())?, binary(same, later, level())?)?
        }
    }))
}

fn distance<'a>(cx: Context<'a>, syntax: &'a ast::Expr) -> Result<u32> {
    match constant::integer(cx, syntax)? {
        ticks @ 1..=limits::PAST => Ok(ticks as u32),
        ticks => {
            Rule::Range.fail(syntax.span, format!("`$past` looks from 1 to {} ticks back, not {ticks}", limits::PAST))
        }
    }
}
