//! The built-in methods of enums, strings, events and arrays.

mod array;
mod enumeration;
mod search;
mod text;

use fud3_sim_ir::{self as ir, Argument, Builtin, Place, Stmt};
use fud3_sim_verilog_syntax::ast::{self, Ident};
use fud3_source::Span;

use crate::elaborator::Elaborator;
use crate::error::{Result, error};
use crate::expr::Operand;
use crate::types::Type;

/// A call of a method, but for its object.
#[derive(Clone, Copy)]
struct Method<'m> {
    name: &'m str,
    args: &'m [ast::Arg],
    with: Option<&'m ast::Expr>,
    span: Span,
}

impl Method<'_> {
    fn unknown<T>(self, ty: &Type) -> Result<T> {
        error(self.span, format!("a {ty} has no field or method `{}`", self.name))
    }
}

impl Elaborator<'_> {
    pub fn method(&mut self, object: Operand, name: Ident, call: &ast::Call, span: Span) -> Result<Operand> {
        let method = Method { name: &self.names[name.name], args: &call.args, with: call.with.as_ref(), span };
        let ty = object.ty.clone();
        match &ty {
            Type::Text => self.text_method(object, method),
            Type::Event if method.name == "triggered" => Ok(Operand::bit(self.is_triggered(object.finish(), span))),
            _ if let Some(enumeration) = ty.enumeration() => self.enum_method(object, enumeration, method),
            _ if let Some(element) = ty.element() => self.array_method(object, element, method),
            _ if object.as_literal_text().is_some() => {
                let text = self.convert(object, &Type::Text, span)?;
                self.text_method(Operand::new(Type::Text, text), method)
            }
            _ => method.unknown(&ty),
        }
    }

    /// The arguments of a method, as values of these types.
    fn values<const N: usize>(&mut self, method: Method, types: [&Type; N]) -> Result<[ir::Expr; N]> {
        let args = self.plain_arguments(method.name, method.args, N..=N, method.span)?;
        let values = args.into_iter().zip(types).map(|(arg, ty)| self.assigned(arg, ty)).collect::<Result<Vec<_>>>()?;
        Ok(values.try_into().expect("the arguments have been counted"))
    }

    /// A call of a builtin that changes its first argument.
    pub fn changing(
        &mut self,
        ty: ir::Type,
        callee: Builtin,
        place: Place,
        rest: impl IntoIterator<Item = ir::Expr>,
        span: Span,
    ) -> ir::Expr {
        self.frame.side_effects += 1;
        let arguments = std::iter::once(Argument::Ref(place)).chain(rest.into_iter().map(Argument::In)).collect();
        ir::Expr::new(
            ty,
            ir::ExprKind::Builtin(Box::new(ir::Call { callee, arguments, location: self.location(span) })),
        )
    }

    /// The same, without a result.
    pub fn modify(
        &mut self,
        callee: Builtin,
        place: Place,
        rest: impl IntoIterator<Item = ir::Expr>,
        span: Span,
    ) -> Stmt {
        Stmt::Eval(self.changing(ir::Type::unit(), callee, place, rest, span))
    }

    /// A method whose effect is to give its object a new value.
    fn replace(&mut self, object: Operand, value: ir::Expr, span: Span) -> Result<Operand> {
        Ok(super::void(vec![Stmt::Assign(self.place(object, span)?, value)]))
    }
}
