//! Parameters of values and of types (IEEE 1800-2017 6.20).

use std::rc::Rc;

use fud3_sim_verilog_syntax::ast;

use super::data_type;
use crate::check::Context;
use crate::check::draft::{Entity, Override};
use crate::check::expr::{self, constant, convert, operator};
use crate::error::{Result, Rule};
use crate::foreign::Setting;
use crate::typed::{BinaryOp, Expr, Notation, Type};

pub(super) fn declared<'a>(
    cx: Context<'a>,
    slot: usize,
    decl: &'a ast::ParamDecl,
    declarator: &'a ast::Declarator,
) -> Result<Entity<'a>> {
    let name = cx.name(declarator.name.name);
    let given = cx.scope.overrides.borrow().get(&slot).copied();
    let Some(source) = given.or(declarator.init.as_ref().map(|init| Override::Syntax(init, cx.scope))) else {
        let message = format!("parameter `{name}` of `{}` is given no value", cx.scope.path());
        return Rule::Parameter.fail(declarator.name.span, message);
    };
    let cx = cx.with(|flags| flags.in_parameter = !decl.specparam);
    let Some(syntax) = &decl.ty else {
        let span = match source {
            Override::Syntax(value, scope) if let Some(ty) = data_type::as_type(cx.inside(scope), value)? => {
                return Ok(Entity::Type(ty));
            }
            Override::Syntax(value, _) => value.span,
            Override::Value(value) => value.span,
        };
        return Rule::Parameter.fail(span, format!("parameter `{name}` needs a type, not a value"));
    };
    let ty = match (data_type::is_untyped(syntax), &declarator.unpacked[..]) {
        (true, []) => None,
        (true, dimensions) => Some(data_type::unpacked(cx, Type::integer(), dimensions)?),
        (false, _) => Some(data_type::declared(cx, syntax, declarator)?),
    };
    let mut value = value_of(cx, source, ty.as_ref())?;
    let has_shape = value.ty.record().is_some() || value.ty.enumeration().is_some();
    if ty.is_none() && value.ty.is_packed() && (syntax.signed.is_some() || !has_shape) {
        value.ty = Type::vector(value.ty.width(), syntax.signed.unwrap_or(value.ty.is_signed()));
    }
    Ok(Entity::Constant(Rc::new(value)))
}

/// The constant that a parameter takes, of its own type unless the parameter has one.
fn value_of<'a>(cx: Context<'a>, source: Override<'a>, ty: Option<&Type>) -> Result<Expr> {
    let (cx, written) = match source {
        Override::Syntax(value, scope) => (cx.inside(scope), expr::operand_for(cx.inside(scope), value, ty)?),
        Override::Value(value) => (cx, value.clone()),
    };
    let ty = ty.unwrap_or(&written.ty).clone();
    let notation = match written.notation() {
        Some(Notation::Text) if ty.width() == written.ty.width() => Notation::Text,
        Some(Notation::Unsized) if ty == written.ty && written.as_integer().is_some() => Notation::Unsized,
        Some(Notation::Unbounded) => Notation::Unbounded,
        _ => Notation::Sized,
    };
    let converted = convert::convert(cx, written, &ty)?;
    Ok(Expr::literal(ty, constant::value(cx, &converted)?, notation, converted.span))
}

/// An instance of a black box may only repeat the value that it was built with.
pub(super) fn fixed<'a>(cx: Context<'a>, slot: usize, name: ast::Ident, setting: &'a Setting) -> Result<Entity<'a>> {
    let value = value_of(cx, Override::of(setting, cx.scope), None)?;
    let given = cx.scope.overrides.borrow().get(&slot).copied();
    if let Some(given) = given {
        let is_same = operator::binary(cx, BinaryOp::Eq, value.clone(), value_of(cx, given, None)?, name.span)?;
        if constant::value(cx, &is_same)?.truth() != Some(true) {
            let body = cx.scope.body;
            let module = body.typed.borrow().name.clone();
            let message =
                format!("`{module}` was built with another value of `{}`, which cannot change", cx.name(name.name));
            let span = body.site.map_or(name.span, |site| site.span);
            return Err(Rule::Parameter.at(span, message).label(name.span, "it is defined here").into());
        }
    }
    Ok(Entity::Constant(Rc::new(value)))
}
