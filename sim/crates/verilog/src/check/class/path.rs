//! Names with `::` or `#(…)` in them (IEEE 1800-2017 8.23 and 8.25).

use fud3_sim_verilog_syntax::ast::{self, Ident};
use fud3_source::Span;

use super::{enclosing, handle_type, object, specialize};
use crate::check::Context;
use crate::check::declare::data_type;
use crate::check::draft::Scope;
use crate::check::expr::name::{self, Meaning};
use crate::check::lookup::{self, Found, Seeking};
use crate::error::{Result, Rule};
use crate::scope::Declaration;
use crate::typed::Type;

/// `generic #(args)`.
pub fn specialized<'a>(cx: Context<'a>, generic: &'a ast::Expr, args: &'a [ast::Arg], span: Span) -> Result<Type> {
    let found = match &generic.kind {
        &ast::ExprKind::Name(name) => {
            let name = Ident { name, span: generic.span };
            Some(
                lookup::find(cx, name, Seeking::Anything)?
                    .map_or_else(|| lookup::undeclared(cx, name, Rule::Undeclared), Ok)?,
            )
        }
        &ast::ExprKind::Scoped(owner, name) => Some(match named_class(cx, owner)? {
            Some(class) => object::find_member(cx, class, name)?,
            None => lookup::find_in_package(cx.compilation, owner, name)?,
        }),
        ast::ExprKind::InClass(owner, name) => Some(object::find_member(cx, class(cx, owner)?, *name)?),
        _ => None,
    };
    match found.map(|found| (found.scope, found.entry().declaration)) {
        Some((outer, Declaration::Class(syntax))) => specialize(cx, outer, syntax, args, span).map(handle_type),
        _ if args.is_empty() => class(cx, generic).map(handle_type),
        _ => Rule::Kind.fail(generic.span, format!("`{}` is not a class with parameters", cx.text(generic.span))),
    }
}

/// The class that a path names.
pub(super) fn class<'a>(cx: Context<'a>, path: &'a ast::Expr) -> Result<&'a Scope<'a>> {
    match data_type::as_type(cx, path)?.as_ref().and_then(Type::class) {
        Some(class) => Ok(cx.compilation.classes.scope(class)),
        None => Rule::Kind.fail(path.span, format!("`{}` is not a class", cx.text(path.span))),
    }
}

/// `owner::name`.
pub fn in_class<'a>(cx: Context<'a>, owner: &'a ast::Expr, name: Ident, span: Span) -> Result<Meaning<'a>> {
    object::in_class(cx, class(cx, owner)?, name, span)
}

/// `owner::name`, unless the owner is no class, and so should be a package.
pub fn in_named_class(cx: Context<'_>, owner: Ident, name: Ident, span: Span) -> Result<Option<Meaning<'_>>> {
    named_class(cx, owner)?.map(|class| object::in_class(cx, class, name, span)).transpose()
}

fn named_class(cx: Context<'_>, name: Ident) -> Result<Option<&Scope<'_>>> {
    let Some(found) = lookup::find(cx, name, Seeking::Anything)? else { return Ok(None) };
    let text = cx.name(name.name);
    match Found::entry(found).declaration {
        Declaration::Class(syntax) if !syntax.params.is_empty() && enclosing(cx, syntax).is_none() => {
            let mistake =
                Rule::Class.at(name.span, format!("`{text}` has parameters, which must be given before `::`"));
            return Err(mistake.help(format!("write `{text}#()::` for their defaults")).into());
        }
        Declaration::Class(_)
        | Declaration::Typedef(..)
        | Declaration::Parameter(ast::ParamDecl { ty: None, .. }, _) => {}
        _ => return Ok(None),
    }
    match name::lookup(cx, name)? {
        Some(Meaning::Type(ref ty)) if let Some(class) = ty.class() => Ok(Some(cx.compilation.classes.scope(class))),
        _ if cx.compilation.survey.packages.contains_key(&name.name) => Ok(None),
        _ => Rule::Kind.fail(name.span, format!("`{text}` is neither a class nor a package")),
    }
}
