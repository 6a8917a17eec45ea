//! The system functions of time, arithmetic, conversion and bit counting.

use fud3_sim_ir::{Bits, Builtin, RealBinary, RealUnary};
use fud3_sim_verilog_syntax::ast;

use crate::check::Context;
use crate::check::call::Plain;
use crate::check::expr::target::{self, Writer};
use crate::check::expr::{self, constant, convert, operator};
use crate::error::{Result, unsupported};
use crate::typed::{BinaryOp, Clock, Expr, ExprKind, SystemCall, Type};

pub(super) fn call<'a>(cx: Context<'a>, call: Plain<'a>) -> Result<Option<Expr>> {
    let span = call.span;
    let only = || call.exactly().map(|[only]| only);
    let time = |ty, clock| call.exactly().map(|[]| call.system(ty, SystemCall::Time(clock)));
    Ok(Some(match call.name {
        "$signed" | "$unsigned" => convert::sign_cast(cx, call.name == "$signed", only()?, span)?,
        "$time" => time(Type::vector(64, false), Clock::Units)?,
        "$stime" => time(Type::vector(32, false), Clock::Units)?,
        "$simtime" => time(Type::vector(64, false), Clock::Ticks)?,
        "$realtime" => time(Type::Real, Clock::Real)?,
        "$clog2" => call.builtin(Type::integer(), Builtin::CeilLog2, [expr::integral(cx, only()?)?]),
        "$countones" => count_ones(cx, call)?,
        "$onehot" | "$onehot0" => {
            let (op, limit) = if call.name == "$onehot" { (BinaryOp::Eq, 1) } else { (BinaryOp::Lt, 2) };
            let limit = Expr::constant(Type::int().with_sign(false), Bits::from_u64(32, limit), span);
            operator::binary(cx, op, constant::fold(cx, count_ones(cx, call)?), limit, span)?
        }
        "$countbits" => {
            let args = call.arguments(2..=usize::MAX)?;
            let control = |arg: &&'a ast::Expr| convert::explicit(cx, expr::integral(cx, arg)?, &Type::BIT, span);
            let (value, controls) = cx.both(bits_of(cx, args[0]), cx.all(args[1..].iter().map(control)))?;
            call.system(Type::int(), SystemCall::CountBits { value, controls })
        }
        "$isunknown" => call.system(Type::BIT, SystemCall::IsUnknown(expr::alone(cx, only()?)?)),
        "$cast" => {
            let [to, from] = call.exactly()?;
            let (target, value) = cx.both(target::target(cx, to, Writer::Statement), expr::alone(cx, from))?;
            let value = crate::check::class::object::null_as(value, &target.ty);
            match (&value.ty, &target.ty) {
                (from, to) if from.class().is_some() && to.class().is_some() => {}
                // Code with a type for a parameter may ask whatever that is.
                (from, to) if (from.is_handle() || to.is_handle()) && !convert::is_assignable(from, to) => {
                    return Ok(Some(Expr::int(0, span)));
                }
                (from_type, to) => convert::check_assignable(from_type, to, from.span)?,
            }
            call.system(Type::int(), SystemCall::Cast { target, value })
        }
        "$deposit" => {
            let [to, from] = call.exactly()?;
            let (target, value) = target::assignment(cx, to, from, Writer::Deposit)?;
            call.system(Type::Void, SystemCall::Deposit { target, value })
        }
        "$rtoi" => {
            let whole =
                call.builtin(Type::Real, Builtin::RealUnary(RealUnary::Truncate), call.values(cx, &[&Type::Real])?);
            Expr::new(Type::integer(), ExprKind::Cast(constant::fold(cx, whole).into()), span)
        }
        "$itor" => Expr::new(Type::Real, ExprKind::Cast(expr::integral(cx, only()?)?.into()), span),
        name if let Some((callee, parameters, result)) = real_function(name) => {
            call.builtin(result, callee, call.values(cx, &parameters.iter().collect::<Vec<_>>())?)
        }
        _ => return Ok(None),
    }))
}

/// With the types of its arguments and of its result.
fn real_function(name: &str) -> Option<(Builtin, Vec<Type>, Type)> {
    let unary = |op| (Builtin::RealUnary(op), vec![Type::Real], Type::Real);
    let binary = |op| (Builtin::RealBinary(op), vec![Type::Real; 2], Type::Real);
    Some(match name {
        "$realtobits" => (Builtin::RealToBits, vec![Type::Real], Type::vector(64, false)),
        "$shortrealtobits" => (Builtin::RealToBits, vec![Type::Real], Type::vector(32, false)),
        "$bitstoreal" => (Builtin::RealFromBits, vec![Type::vector(64, false)], Type::Real),
        "$bitstoshortreal" => (Builtin::RealFromBits, vec![Type::vector(32, false)], Type::Real),
        "$pow" => binary(RealBinary::Pow),
        "$atan2" => binary(RealBinary::Atan2),
        "$hypot" => binary(RealBinary::Hypot),
        "$min" => binary(RealBinary::Min),
        "$max" => binary(RealBinary::Max),
        "$abs" => unary(RealUnary::Abs),
        "$floor" => unary(RealUnary::Floor),
        "$ceil" => unary(RealUnary::Ceil),
        "$sqrt" => unary(RealUnary::Sqrt),
        "$exp" => unary(RealUnary::Exp),
        "$ln" => unary(RealUnary::Ln),
        "$log10" => unary(RealUnary::Log10),
        "$sin" => unary(RealUnary::Sin),
        "$cos" => unary(RealUnary::Cos),
        "$tan" => unary(RealUnary::Tan),
        "$asin" => unary(RealUnary::Asin),
        "$acos" => unary(RealUnary::Acos),
        "$atan" => unary(RealUnary::Atan),
        "$sinh" => unary(RealUnary::Sinh),
        "$cosh" => unary(RealUnary::Cosh),
        "$tanh" => unary(RealUnary::Tanh),
        "$asinh" => unary(RealUnary::Asinh),
        "$acosh" => unary(RealUnary::Acosh),
        "$atanh" => unary(RealUnary::Atanh),
        _ => return None,
    })
}

fn count_ones<'a>(cx: Context<'a>, call: Plain<'a>) -> Result<Expr> {
    let value = bits_of(cx, call.exactly::<1>()?[0])?;
    let controls = vec![Expr::constant(Type::BIT, true, call.span)];
    Ok(call.system(Type::int(), SystemCall::CountBits { value, controls }))
}

/// A vector, or an array or a struct of them.
fn bits_of<'a>(cx: Context<'a>, syntax: &'a ast::Expr) -> Result<Expr> {
    let value = expr::alone(cx, syntax)?;
    match convert::stream_width(&value.ty, syntax.span)? {
        Some(_) => Ok(value),
        None => unsupported(syntax.span, &format!("counting the bits of a {}", value.ty)),
    }
}
