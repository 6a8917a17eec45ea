//! The system functions that the package `std` is written with. Nothing else can call them.

use fud3_sim_ir::{Builtin, ThreadOp};

use crate::check::Context;
use crate::check::call::Plain;
use crate::check::expr::{self, target};
use crate::error::Result;
use crate::typed::{Argument, Expr, Type, Value};

pub(super) fn call<'a>(cx: Context<'a>, call: Plain<'a>) -> Result<Option<Expr>> {
    let is_in_std = cx.compilation.survey.std.is_some() && cx.scope.body.definition.name() == cx.compilation.survey.std;
    let Some(name) = call.name.strip_prefix("$std_").filter(|_| is_in_std) else { return Ok(None) };
    let long = Type::vector(64, false).with_two_states(true);
    let (op, result, parameters) = match name {
        "message" => return Ok(Some(Expr::constant(Type::MESSAGE, Value::VOID, call.span))),
        "parse_state" => {
            return Ok(Some(call.builtin(long, Builtin::ParseInteger { radix: 16 }, call.values(cx, &[&Type::Text])?)));
        }
        "thread_object" => {
            let object = target::target(cx, call.exactly::<1>()?[0], target::Writer::Statement)?;
            let value = call.builtin(object.ty.clone(), Builtin::Thread(ThreadOp::Object), []);
            return Ok(Some(call.assigns(object, value)));
        }
        "adopt" => {
            let [object, state] = call.exactly()?;
            let arguments =
                vec![Argument::Input(expr::alone(cx, object)?), Argument::Inout(expr::alone(cx, state)?, Type::int())];
            return Ok(Some(call.builtin_with(Type::Void, Builtin::Thread(ThreadOp::Adopt), arguments)));
        }
        "thread" => (ThreadOp::Current, long.clone(), 0),
        "thread_state" => (ThreadOp::State, Type::int(), 1),
        "kill" => (ThreadOp::Kill, Type::Void, 1),
        "suspend" => (ThreadOp::Suspend, Type::Void, 1),
        "resume" => (ThreadOp::Resume, Type::Void, 1),
        "random_state" => (ThreadOp::RandomState, long.clone(), 1),
        "set_random_state" => (ThreadOp::SetRandomState, Type::Void, 2),
        _ => return Ok(None),
    };
    Ok(Some(call.builtin(result, Builtin::Thread(op), call.values(cx, &vec![&long; parameters])?)))
}
