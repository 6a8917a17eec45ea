//! Checkers (IEEE 1800-2017 17). An instance of one is a block of the module around it, with the arguments put in.

use fud3_sim_verilog_syntax::ast::{self, Ident};
use fud3_source::Span;

use super::declare::data_type;
use super::draft::{Entity, Override, Reached, ScopeKind};
use super::expr::name::{self, Meaning};
use super::expr::{self, convert};
use super::lookup::{self, Found, Seeking};
use super::{Context, call};
use crate::error::{Result, Rule, unsupported};
use crate::scope::{Declaration, Verification};
use crate::typed::RouteId;

pub(super) fn find(cx: Context<'_>, name: Ident) -> Option<&ast::Checker> {
    if cx.compilation.survey.modules.contains_key(&name.name) {
        return None;
    }
    match lookup::find(cx, name, Seeking::Scope).ok()??.entry().declaration {
        Declaration::Verification(Verification::Checker(checker)) => Some(checker),
        _ => None,
    }
}

pub(super) fn open<'a>(
    cx: Context<'a>,
    checker: &'a ast::Checker,
    all: &'a ast::Instances,
    instance: &'a ast::Instance,
) -> Result<Entity<'a>> {
    let span = instance.name.span;
    if !all.params.is_empty() {
        return Rule::Parameter.fail(span, "a checker has no parameters");
    }
    if !instance.dimensions.is_empty() || instance.wildcard.is_some() {
        return unsupported(span, "an array of checkers, or `.*` for one,");
    }
    let table = cx.compilation.table(checker, |collector| collector.checker(checker));
    let name = cx.name(instance.name.name).to_owned();
    let scope = cx.scope.inner(ScopeKind::Generate, table).add(cx.compilation, Some(name), span)?;
    let callee = cx.name(checker.name.name);
    let names = checker.formals.iter().map(|formal| formal.declarator.name.name);
    let given = call::actuals(cx, callee, names, &instance.connections)?;
    for (slot, (formal, given)) in checker.formals.iter().zip(given).enumerate() {
        let actual = match (given, &formal.declarator.init) {
            (Some(actual), _) => Override::Syntax(actual, cx.scope),
            (None, Some(default)) => Override::Syntax(default, scope),
            (None, None) => return call::no_actual(cx, callee, formal.declarator.name.name, span),
        };
        scope.overrides.borrow_mut().insert(slot, actual);
    }
    Ok(Entity::Scope(scope, None))
}

/// What a formal is given, where that is written, and whether it is cast to a type of the formal's own.
pub(super) fn actual<'a>(
    cx: Context<'a>,
    found: Found<'a>,
    route: Option<RouteId>,
) -> Option<(Context<'a>, &'a ast::Expr, bool)> {
    let Declaration::Verification(Verification::Formal(formal)) = found.entry().declaration else { return None };
    let Override::Syntax(actual, scope) = *found.scope.overrides.borrow().get(&found.slot)? else { return None };
    Some((cx.at(Reached { scope, route }), actual, formal.ty.is_some() && formal.direction == ast::Direction::Input))
}

pub(super) fn formal<'a>(cx: Context<'a>, found: Found<'a>, route: Option<RouteId>, span: Span) -> Result<Meaning<'a>> {
    cx.compilation.count_expansion(span)?;
    let entry = found.entry();
    match (actual(cx, found, route), entry.declaration) {
        (Some((_, actual, _)), _) if matches!(actual.kind, ast::ExprKind::Name(_)) && actual.span == span => {
            Rule::Circular.fail(span, format!("`{}` is defined in terms of itself", cx.text(span)))
        }
        (Some((caller, actual, true)), Declaration::Verification(Verification::Formal(formal)))
            if let Some(ty) = &formal.ty =>
        {
            let ty = data_type::declared(cx.at(Reached { scope: found.scope, route }), ty, &formal.declarator)?;
            convert::explicit(cx, expr::operand_for(caller, actual, Some(&ty))?, &ty, span).map(Meaning::Value)
        }
        (Some((caller, actual, _)), _) => name::meaning(caller, actual),
        (None, _) => Rule::Argument.fail(span, "this argument has no value"),
    }
}
