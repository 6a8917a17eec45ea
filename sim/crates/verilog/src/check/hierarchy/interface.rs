//! Interface ports (IEEE 1800-2017 25).

use std::rc::Rc;

use fud3_sim_verilog_syntax::ast::ModuleKind;
use fud3_source::Span;

use super::{Share, instance};
use crate::check::Context;
use crate::check::draft::{Entity, Reached, ScopeArray, ScopeKind, Site, Written};
use crate::check::expr::name::{self, Meaning};
use crate::error::{Result, Rule};
use crate::scope::InterfacePort;
use crate::typed::{Range, Step};

/// What an interface port of the current body stands for. The body's first instance tells which interfaces those are.
pub fn port<'a>(cx: Context<'a>, port: InterfacePort<'a>) -> Result<Entity<'a>> {
    fn shape<'a>(ranges: &[Range], next: &mut impl FnMut() -> Entity<'a>) -> Entity<'a> {
        let Some((range, inner)) = ranges.split_first() else { return next() };
        let mut array = ScopeArray::default();
        range.indices().for_each(|index| array.push(index, shape(inner, next)));
        Entity::Scopes(Rc::new(array))
    }
    let name = port.declarator.name;
    let Some(site) = cx.scope.body.site else { return not_connected(cx, port, name.span) };
    let (ranges, _) = instance::copies(cx, name.span, &port.declarator.unpacked)?;
    let mut interfaces = (0..).zip(connected(cx, port, site)?);
    Ok(shape(&ranges, &mut || {
        let (element, interface) = interfaces.next().expect("the interfaces have been counted");
        Entity::Scope(interface.scope, Some(Step::Interface { port: port.number as u32, element }))
    }))
}

/// The interfaces that one instance of the current body connects to a port, as the scope above it sees them.
pub fn connected<'a>(cx: Context<'a>, port: InterfacePort<'a>, site: &'a Site<'a>) -> Result<Vec<Reached<'a>>> {
    let (ranges, _) = instance::copies(cx, port.declarator.name.span, &port.declarator.unpacked)?;
    let outside = Context::new(cx.compilation, site.scope);
    let (meaning, span) = match site.connections[port.number] {
        Written::Expr(syntax) => (name::meaning(outside, syntax)?, syntax.span),
        Written::Name(name) => (name::simple(outside, name)?, name.span),
        Written::Absent | Written::Open | Written::Signal(_) => return not_connected(cx, port, site.span),
    };
    let (entity, route) = match meaning {
        Meaning::Scope(reached) => (Entity::Scope(reached.scope, None), reached.route),
        Meaning::Scopes(array, route) => (share_of(Entity::Scopes(array), site.share, ranges.len()), route),
        _ => return Rule::Port.fail(span, format!("port `{}` needs an interface", cx.name(port.declarator.name.name))),
    };
    if !sizes(&entity).into_iter().eq(ranges.iter().map(|range| range.size())) {
        return Rule::Port.fail(span, "the port has another number of interfaces than this");
    }
    name::scopes_of(outside, &entity, route).into_iter().map(|it| fit(outside, it, port, span)).collect()
}

fn not_connected<T>(cx: Context, port: InterfacePort, span: Span) -> Result<T> {
    Rule::Port.fail(span, format!("interface port `{}` is not connected", cx.name(port.declarator.name.name)))
}

/// Checks what an interface is, and views it through the port's modport.
fn fit<'a>(cx: Context<'a>, given: Reached<'a>, port: InterfacePort, span: Span) -> Result<Reached<'a>> {
    let definition = given.scope.body.definition;
    let fits = matches!(given.scope.kind, ScopeKind::Root | ScopeKind::Modport)
        && definition.is(ModuleKind::Interface)
        && port.interface.is_none_or(|wanted| Some(wanted.name) == definition.name());
    if !fits {
        let kind = port.interface.map_or(String::new(), |wanted| format!(" `{}`", cx.name(wanted.name)));
        return Rule::Port.fail(span, format!("the port needs an interface{kind}, and this is not one"));
    }
    let Some(modport) = port.modport else { return Ok(given) };
    let whole = Reached { scope: given.scope.body.root(), ..given };
    match name::member(cx, Meaning::Scope(whole), modport, modport.span)? {
        Meaning::Scope(view) if matches!(view.scope.kind, ScopeKind::Modport) => Ok(view),
        _ => Rule::Kind.fail(modport.span, format!("`{}` is not a modport", cx.name(modport.name))),
    }
}

/// The length of each dimension of an array of instances.
fn sizes(entity: &Entity) -> Vec<u64> {
    let arrays = std::iter::successors(Some(entity), |entity| match entity {
        Entity::Scopes(array) => array.elements.first(),
        _ => None,
    });
    let length = |entity: &Entity| match entity {
        Entity::Scopes(array) => Some(array.elements.len() as u64),
        _ => None,
    };
    arrays.filter_map(length).collect()
}

/// The part of an array of interfaces that goes to one of an array of instances.
fn share_of(mut entity: Entity<'_>, mut share: Share, port_dimensions: usize) -> Entity<'_> {
    while let Entity::Scopes(array) = &entity
        && sizes(&entity).len() > port_dimensions
        && let Some(position) = share.split(array.elements.len() as u64)
    {
        entity = array.elements[position as usize].clone();
    }
    entity
}
