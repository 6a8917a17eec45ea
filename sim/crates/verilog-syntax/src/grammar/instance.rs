//! Instances of modules.

use super::gate::strengths;
use super::primary::{arg, call_args};
use super::timing::{bare_delay, path};
use super::types::dimensions;
use crate::ast::{Arg, Ident, Instance, Instances, ItemKind, Strengths};
use crate::parser::{Parser, refusal};
use crate::token::Kind;
use crate::{Result, Symbol, fail};

pub(super) fn at_instances(p: &Parser<'_>) -> bool {
    p.at(Kind::Name)
        && match p.peek(1) {
            Kind::Hash => at_module_name(p) || !super::class::at_object_declaration(p),
            Kind::LParen => true,
            Kind::Name => p.peek(p.past_brackets(2)) == Kind::LParen || at_module_name(p),
            _ => false,
        }
}

fn at_module_name(p: &Parser<'_>) -> bool {
    let name = Symbol(p.token.value);
    p.unit.modules.contains(&name) && !p.unit.types.contains(&name)
}

pub(super) fn instances(p: &mut Parser<'_>) -> Result<Instances> {
    let is_module = at_module_name(p);
    let module = p.name()?;
    p.unit.needed.push(module.name);
    if strengths(p)?.is_some_and(|strengths| strengths != Strengths::USUAL) {
        return Err(refusal(p.since(module.span), "strengths on an instance of a user-defined primitive"));
    }
    let params = p.after(Kind::Hash, |p| {
        if p.at(Kind::LParen) {
            return call_args(p);
        }
        let value = bare_delay(p)?;
        Ok(vec![Arg { name: None, implicit: false, span: value.span, value: Some(value) }])
    })?;
    let params = params.unwrap_or_default();
    check_unmixed(&params)?;
    let place = crate::parser::Place { in_property: p.unit.checkers.contains(&module.name), ..p.place };
    let instances = p.within(place, |p| p.before(Kind::Semicolon, |p| p.list(|p| instance(p, is_module))))?;
    Ok(Instances { module, params, instances })
}

fn instance(p: &mut Parser<'_>, is_module: bool) -> Result<Instance> {
    let name = if p.at(Kind::LParen) { fresh_instance_name(p) } else { p.name()? };
    let dimensions = dimensions(p)?;
    if is_module && matches!(p.token.kind, Kind::Semicolon | Kind::Comma) {
        return Ok(Instance { name, dimensions, connections: Vec::new(), wildcard: None });
    }
    p.expect(Kind::LParen)?;
    let mut connections = Vec::new();
    let mut wildcard = None;
    p.list_until(Kind::RParen, |p| {
        if p.eat(Kind::DotStar) {
            if wildcard.replace(p.previous).is_some() {
                return fail(p.previous, "an instance may have only one `.*`");
            }
        } else {
            connections.push(arg(p)?);
        }
        Ok(())
    })?;
    // A stray comma among named connections does no harm.
    if connections.iter().any(|connection| connection.name.is_some()) {
        connections.retain(|connection| connection.name.is_some() || connection.value.is_some());
    }
    check_unmixed(&connections)?;
    if let Some(wildcard) = wildcard
        && connections.iter().any(|it| it.name.is_none() && it.value.is_some())
    {
        return fail(wildcard, "`.*` connects by name, and cannot be mixed with connections by position");
    }
    Ok(Instance { name, dimensions, connections, wildcard })
}

/// An instance of a user-defined primitive needs no name.
fn fresh_instance_name(p: &mut Parser<'_>) -> Ident {
    p.unit.unnamed += 1;
    Ident { name: p.intern(&format!("$unnamed{}", p.unit.unnamed)), span: p.token.span }
}

pub(super) fn bind(p: &mut Parser<'_>) -> Result<ItemKind> {
    p.bump();
    let target = p.measured(|p| path(p, true))?;
    if p.at(Kind::Colon) {
        return p.refuse("lists of instances in `bind`");
    }
    Ok(ItemKind::Bind(target.into(), instances(p)?.into()))
}

fn check_unmixed(args: &[Arg]) -> Result<()> {
    match args.iter().find(|arg| arg.name.is_some() != args[0].name.is_some()) {
        Some(odd) => fail(odd.span, "connections by name and by position cannot be mixed"),
        None => Ok(()),
    }
}
