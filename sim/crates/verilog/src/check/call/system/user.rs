//! The system tasks and functions that VPI modules define (IEEE 1800-2017 36.3).

use fud3_sim_ir::foreign::Returns;

use crate::check::call::Plain;
use crate::check::expr::name::{self, Meaning};
use crate::check::{Context, expr};
use crate::error::{Result, Rule};
use crate::typed::{Expr, SystemCall, Type, UserOperand};

/// The modules are not loaded yet, so a name that nothing has declared is taken to give an `integer`.
pub(super) fn call<'a>(cx: Context<'a>, call: Plain<'a>) -> Result<Expr> {
    let declared = cx.compilation.options.system_functions.iter().find(|(name, _)| name == call.name);
    let ty = match declared.map_or(Returns::INTEGER, |&(_, returns)| returns) {
        Returns::Real => Type::Real,
        Returns::Vector { width, signed } => Type::vector(width, signed),
    };
    let operands = call.args.iter().map(|arg| {
        let Some(syntax) = &arg.value else { return Ok(UserOperand::Empty) };
        match name::meaning(cx, syntax)? {
            Meaning::Scope(scope) if scope.scope.routine().is_none() => Ok(UserOperand::Scope(scope.reference())),
            Meaning::Type(_) => Rule::Kind.fail(syntax.span, format!("`{}` cannot take a type", call.name)),
            _ => expr::alone(cx, syntax).map(UserOperand::Value),
        }
    });
    Ok(call.system(ty, SystemCall::User(call.name.to_owned(), cx.all(operands)?)))
}
