//! System tasks and functions. Each family has a module, which passes on the names that are not its own.

mod control;
mod direct;
mod math;
mod memory;
mod pattern;
mod print;
mod query;

use fud3_sim_ir::{self as ir, Argument, Builtin};
use fud3_sim_verilog_syntax::{Symbol, ast};
use fud3_source::Span;

use super::Copies;
use crate::elaborator::Elaborator;
use crate::error::{Result, unsupported};
use crate::expr::Operand;
use crate::frame::Mode;
use crate::types::Type;

#[derive(Clone, Copy)]
struct SystemCall<'c> {
    /// With its dollar sign.
    name: &'c str,
    args: &'c [ast::Arg],
    span: Span,
}

impl Elaborator<'_> {
    pub fn system_call(&mut self, name: Symbol, args: &[ast::Arg], span: Span) -> Result<Operand> {
        let call = SystemCall { name: &self.names[name], args, span };
        for family in [
            Self::math_call,
            Self::query_call,
            Self::print_call,
            Self::direct_call,
            Self::memory_call,
            Self::control_call,
        ] {
            if let Some(result) = family(self, call)? {
                return Ok(result);
            }
        }
        unsupported(span, &format!("the system task or function `{}`", call.name))
    }

    fn exactly<'c, const N: usize>(&self, call: SystemCall<'c>) -> Result<[&'c ast::Expr; N]> {
        let args = self.plain_arguments(call.name, call.args, N..=N, call.span)?;
        Ok(std::array::from_fn(|position| args[position]))
    }

    /// A call of a builtin that deals with the world outside the design.
    fn effect(
        &mut self,
        ty: Type,
        callee: Builtin,
        arguments: Vec<Argument>,
        copies: Copies,
        span: Span,
    ) -> Result<Operand> {
        if self.frame.mode == Mode::Constant && ty != Type::Void && !callee.is_pure() {
            return self.not_constant(span);
        }
        self.frame.side_effects += 1;
        self.frame.behaviour.effects |= !callee.is_failure();
        let call = ir::Call { callee, arguments, location: self.location(span) };
        let value = ir::Expr::new(ty.lower(), ir::ExprKind::Builtin(call.into()));
        Ok(Operand::new(ty, self.around(value, copies)))
    }

    /// The same, without a result, and with values for all its arguments.
    fn task(&mut self, callee: Builtin, values: impl IntoIterator<Item = ir::Expr>, span: Span) -> Result<Operand> {
        self.effect(Type::Void, callee, values.into_iter().map(Argument::In).collect(), Copies::default(), span)
    }
}
