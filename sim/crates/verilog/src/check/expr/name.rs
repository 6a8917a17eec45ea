//! Names in expressions, plain and hierarchical.

use std::rc::Rc;

use fud3_sim_verilog_syntax::ast::{self, Direction, Ident, ModuleKind, SliceKind};
use fud3_sim_verilog_syntax::{Lint, Symbol};
use fud3_source::Span;

use super::{constant, convert, select};
use crate::check::context::Bound;
use crate::check::declare::{data_type, resolve, variable};
use crate::check::draft::{Entity, Reached, ScopeArray, ScopeKind};
use crate::check::lookup::{self, Above, Found, Seeking};
use crate::check::{Context, assertion, call, checker, class};
use crate::error::{Result, Rule};
use crate::scope::{Declaration, Verification};
use crate::typed::{Expr, ExprKind, Range, RouteId, Type};

/// What a piece of expression syntax turns out to be.
pub enum Meaning<'a> {
    Value(Expr),
    Type(Type),
    Scope(Reached<'a>),
    /// With the way to the body that has the array.
    Scopes(Rc<ScopeArray<'a>>, Option<RouteId>),
    /// With the scope that declares it.
    Let(&'a ast::Let, Reached<'a>),
    /// A sequence or a property, with the scope that declares it.
    Temporal(&'a ast::NamedTemporal, Reached<'a>),
    /// `$root`.
    Root,
    /// One that takes an object.
    Method(Box<class::method::Bound<'a>>),
}

pub fn meaning<'a>(cx: Context<'a>, syntax: &'a ast::Expr) -> Result<Meaning<'a>> {
    let span = syntax.span;
    match &syntax.kind {
        &ast::ExprKind::Name(name) => simple(cx, Ident { name, span }),
        ast::ExprKind::Scoped(package, name) => in_package(cx, *package, *name, span),
        ast::ExprKind::InClass(owner, name) => class::path::in_class(cx, owner, *name, span),
        ast::ExprKind::Specialized(generic, args) => {
            class::path::specialized(cx, generic, args, span).map(Meaning::Type)
        }
        _ if let Some(call) = class::random::call(cx, syntax, &[], None, span)? => Ok(Meaning::Value(call)),
        ast::ExprKind::Member(base, name) if class::object::is_super(cx, base) => {
            class::object::in_parent(cx, *name, span)
        }
        ast::ExprKind::Root => Ok(Meaning::Root),
        ast::ExprKind::Type(ty) => data_type::data_type(cx, ty).map(Meaning::Type),
        ast::ExprKind::Member(base, name) if let Some(method) = assertion::method(cx, base, *name, span) => {
            method.map(Meaning::Value)
        }
        ast::ExprKind::Member(base, name) => match iterator_index(cx, base, *name) {
            Some(index) => Ok(Meaning::Value(Expr { span, ..index })),
            None => member(cx, prefix(cx, base)?, *name, span),
        },
        ast::ExprKind::Index(base, index) => indexed(cx, selected_from(cx, base), base.span, index, span),
        ast::ExprKind::Slice(slice) => match (selected_from(cx, &slice.base)?, slice.kind) {
            (Meaning::Type(element), SliceKind::Range) => {
                let range = data_type::range(cx, &slice.left, &slice.right)?;
                data_type::packed_array(element, range, span).map(Meaning::Type)
            }
            (Meaning::Scopes(array, route), _) => Ok(Meaning::Scopes(scope_slice(cx, &array, slice, span)?, route)),
            (other, _) => select::slice(cx, value_of(cx, other, slice.base.span)?, slice, span).map(Meaning::Value),
        },
        _ => super::operand(cx, syntax).map(Meaning::Value),
    }
}

/// The base of a select. A range must be the last select of a value (IEEE 1800-2017 A.8.4).
fn selected_from<'a>(cx: Context<'a>, syntax: &'a ast::Expr) -> Result<Meaning<'a>> {
    let base = meaning(cx, syntax)?;
    if matches!((&syntax.kind, &base), (ast::ExprKind::Slice(_), Meaning::Value(_))) {
        cx.lint(Lint::NonStd.error(syntax.span, "nothing can be selected from a part that a range has selected"));
    }
    Ok(base)
}

fn indexed<'a>(
    cx: Context<'a>,
    base: Result<Meaning<'a>>,
    base_span: Span,
    index: &'a ast::Expr,
    span: Span,
) -> Result<Meaning<'a>> {
    let (array, route) = match base? {
        Meaning::Scopes(array, route) => (array, route),
        other => return select::index(cx, value_of(cx, other, base_span)?, index, span).map(Meaning::Value),
    };
    let wanted = constant::integer(cx, index)?;
    match array.position(wanted) {
        Some(position) => of_entity(cx, array.elements[position].clone(), route, span),
        None => Rule::Hierarchy.fail(index.span, format!("there is no instance or block with the index {wanted}")),
    }
}

/// A name that is written alone.
pub fn simple(cx: Context<'_>, name: Ident) -> Result<Meaning<'_>> {
    any(cx, name)?.map_or_else(|| lookup::undeclared(cx, name, Rule::Undeclared), Ok)
}

fn any(cx: Context<'_>, name: Ident) -> Result<Option<Meaning<'_>>> {
    lookup(cx, name)?.map_or_else(|| lookup_scope(cx, name), |meaning| Ok(Some(meaning)))
}

/// What stands before a dot. A name there prefers a scope to a value that has no members.
pub fn prefix<'a>(cx: Context<'a>, syntax: &'a ast::Expr) -> Result<Meaning<'a>> {
    let name = match &syntax.kind {
        &ast::ExprKind::Name(name) => Ident { name, span: syntax.span },
        ast::ExprKind::Index(base, index) => return indexed(cx, prefix(cx, base), base.span, index, syntax.span),
        _ => return meaning(cx, syntax),
    };
    let is_plain = |ty: &Type| {
        let is_scalar = ty.is_real() || ty.packed().is_some_and(|packed| packed.dimension().0.width() == 1);
        is_scalar && ty.record().is_none() && ty.enumeration().is_none()
    };
    match any(cx, name)? {
        Some(Meaning::Value(value))
            if matches!(value.kind, ExprKind::Variable(_))
                && is_plain(&value.ty)
                && !cx.bindings().any(|binding| binding.name == name.name) =>
        {
            Ok(lookup_scope(cx, name)?.unwrap_or(Meaning::Value(value)))
        }
        Some(meaning) => Ok(meaning),
        None => lookup::undeclared(cx, name, Rule::Hierarchy),
    }
}

/// What the text around it declares under a name.
pub fn lookup(cx: Context<'_>, name: Ident) -> Result<Option<Meaning<'_>>> {
    let span = name.span;
    for binding in cx.bindings().filter(|binding| binding.name == name.name) {
        return Ok(Some(match &binding.bound {
            Bound::Value(value) | Bound::Iterator(value, _) => Meaning::Value(Expr { span, ..value.clone() }),
            Bound::Actual(actual, caller, ty) => {
                cx.compilation.count_expansion(span)?;
                match ty {
                    Some(ty) => {
                        Meaning::Value(convert::explicit(cx, super::operand_for(*caller, actual, Some(ty))?, ty, span)?)
                    }
                    None => meaning(*caller, actual)?,
                }
            }
            Bound::Inline(_) | Bound::Expansion(..) | Bound::Temporal(..) => continue,
        }));
    }
    if let Some(member) = class::random::inline_member(cx, name)? {
        return Ok(Some(member));
    }
    let Some(found) = lookup::find(cx, name, Seeking::Anything)? else { return Ok(None) };
    of_slot(cx, found, lookup::reach(cx, found.scope).route, name.name, span)
}

/// The first name of a hierarchical one, or that of a subroutine or a block (IEEE 1800-2017 23.8).
pub fn lookup_scope(cx: Context<'_>, name: Ident) -> Result<Option<Meaning<'_>>> {
    if let Some(member) = class::random::inline_member(cx, name)? {
        return Ok(Some(member));
    }
    if let Some(found) = lookup::find(cx, name, Seeking::Scope)?
        && let Some(meaning) = of_slot(cx, found, lookup::reach(cx, found.scope).route, name.name, name.span)?
    {
        return Ok(Some(meaning));
    }
    match lookup::find_above(cx, name.name) {
        Some(Above::Declared(found)) => of_slot(cx, found, lookup::reach(cx, found.scope).route, name.name, name.span),
        Some(Above::Instance(top)) if top.body.site.is_none() => Ok(Some(Meaning::Scope(lookup::reach_root(cx, top)))),
        Some(Above::Instance(scope)) => Ok(Some(Meaning::Scope(lookup::reach(cx, scope)))),
        None => Ok(None),
    }
}

/// `package::name`.
pub fn in_package(cx: Context<'_>, package: Ident, name: Ident, span: Span) -> Result<Meaning<'_>> {
    if cx.name(package.name) == "local" {
        return class::random::local(cx, name, span);
    }
    if let Some(member) = class::path::in_named_class(cx, package, name, span)? {
        return Ok(member);
    }
    let found = lookup::find_in_package(cx.compilation, package, name)?;
    let meaning = of_slot(cx, found, lookup::reach_root(cx, found.scope).route, name.name, span)?;
    meaning.map_or_else(|| lookup::undeclared(cx, name, Rule::Undeclared), Ok)
}

/// `base.name`.
pub fn member<'a>(cx: Context<'a>, base: Meaning<'a>, name: Ident, span: Span) -> Result<Meaning<'a>> {
    let text = cx.name(name.name);
    match base {
        Meaning::Scope(scope) => scope_member(cx, scope, name, span),
        Meaning::Scopes(array, route) => {
            // The elements of an array of interfaces share their parameters, and Verilator lets it stand for them.
            if let Some(&first) = scopes_of(cx, &Entity::Scopes(array), route).first()
                && first.scope.body.definition.is(ModuleKind::Interface)
                && matches!(first.scope.kind, ScopeKind::Root | ScopeKind::Modport)
                && let Meaning::Value(value) = scope_member(cx, first, name, span)?
                && value.as_constant().is_some()
            {
                return Ok(Meaning::Value(value));
            }
            Rule::Hierarchy.fail(span, format!("an array of instances or blocks needs an index before `.{text}`"))
        }
        Meaning::Root => match cx.compilation.top(name.name) {
            Some(top) => Ok(Meaning::Scope(lookup::reach_root(cx, top))),
            None => Rule::Hierarchy.fail(name.span, format!("`{text}` is not a top module")),
        },
        other => match value_of(cx, other, span)? {
            object if object.ty.class().is_some() => class::object::member(cx, object, name, span),
            handle if handle.ty.interface().is_some() => {
                scope_member(cx, class::interface::selected(cx, handle)?, name, span)
            }
            value => select::member(cx, value, name, span).map(Meaning::Value),
        },
    }
}

fn scope_member<'a>(cx: Context<'a>, owner: Reached<'a>, name: Ident, span: Span) -> Result<Meaning<'a>> {
    let text = cx.name(name.name);
    if let Some(found) = lookup::find_member(owner.scope, name.name)
        && let Some(meaning) = of_slot(cx, found, owner.route, name.name, span)?
    {
        if let Meaning::Value(Expr { kind: ExprKind::Variable(variable), .. }) = meaning
            && cx.variable(variable).is_automatic()
            && !(variable.route.is_none() && cx.home.outward().any(|scope| std::ptr::eq(scope, found.scope)))
        {
            return Rule::Lifetime.fail(span, format!("`{}` is automatic, and does not exist here", cx.text(span)));
        }
        let is_elsewhere = owner.route != cx.route && !owner.scope.body.definition.is(ModuleKind::Interface);
        if cx.flags.in_parameter && is_elsewhere && matches!(&meaning, Meaning::Value(it) if it.as_constant().is_some())
        {
            cx.lint(Lint::HierParam.error(span, "a parameter cannot depend on a constant inside another module"));
        }
        return Ok(meaning);
    }
    if let (ScopeKind::Modport, Some(scope)) = (&owner.scope.kind, owner.scope.outer) {
        return match scope_member(cx, Reached { scope, ..owner }, name, span)? {
            Meaning::Value(value) if value.as_constant().is_none() => {
                Rule::Hierarchy.fail(name.span, format!("this modport of `{}` does not list `{text}`", scope.path()))
            }
            other => Ok(other),
        };
    }
    let missing = Rule::Hierarchy.at(name.span, format!("`{}` has no `{text}`", owner.scope.path()));
    Err(missing.suggest(text, lookup::names_in(cx.compilation, owner.scope)).into())
}

/// What a port of a modport stands for. The context is that of the interface.
pub fn modport_port<'a>(cx: Context<'a>, port: &'a ast::ModportPort) -> Result<Expr> {
    let value = match &port.expr {
        Some(syntax) => super::alone(cx, syntax)?,
        None => value_of(cx, simple(cx, port.name)?, port.name.span)?,
    };
    let span = value.span;
    Ok(match port.direction {
        Some(Direction::Input) if value.as_constant().is_none() => {
            Expr::new(value.ty.clone(), ExprKind::Cast(value.into()), span)
        }
        _ => value,
    })
}

/// `None` for a generate construct that chose no block of this name.
pub fn of_slot<'a>(
    cx: Context<'a>,
    found: Found<'a>,
    route: Option<RouteId>,
    name: Symbol,
    span: Span,
) -> Result<Option<Meaning<'a>>> {
    if found.scope.class().is_some()
        && let Some(member) = class::object::of_this(cx, found, span)?
    {
        return Ok(Some(member));
    }
    of_declaration(cx, found, route, name, span)
}

/// As [`of_slot`], for what needs no object.
pub fn of_declaration<'a>(
    cx: Context<'a>,
    found: Found<'a>,
    route: Option<RouteId>,
    name: Symbol,
    span: Span,
) -> Result<Option<Meaning<'a>>> {
    let owner = Reached { scope: found.scope, route };
    match found.entry().declaration {
        Declaration::Let(syntax) => return Ok(Some(Meaning::Let(syntax, owner))),
        Declaration::Class(syntax) => return Ok(Some(Meaning::Type(class::named(cx, found.scope, syntax, span)?))),
        Declaration::Verification(Verification::Named(syntax)) => return Ok(Some(Meaning::Temporal(syntax, owner))),
        Declaration::Verification(Verification::Formal(_)) => return checker::formal(cx, found, route, span).map(Some),
        Declaration::Verification(Verification::Checker(_)) => return Rule::Kind.fail(span, "a checker has no value"),
        Declaration::Gate => return Rule::Kind.fail(span, "a gate has no value and nothing inside it"),
        Declaration::ModportPort(port) => {
            let interface = Reached { scope: found.scope.outer.unwrap_or(found.scope), route };
            return Ok(Some(Meaning::Value(Expr { span, ..modport_port(cx.at(interface), port)? })));
        }
        Declaration::Parameter(decl, _) if decl.specparam && cx.flags.in_parameter => {
            return Rule::Constant
                .fail(span, format!("a parameter cannot depend on the `specparam` `{}`", cx.name(name)));
        }
        _ => {}
    }
    match resolve(cx.compilation, found)? {
        Entity::Absent => Ok(None),
        Entity::Scope(block, _) if found.entry().name.is_none() && block.name != Some(name) => Ok(None),
        entity => of_entity(cx, entity, route, span).map(Some),
    }
}

fn of_entity<'a>(cx: Context<'a>, entity: Entity<'a>, route: Option<RouteId>, span: Span) -> Result<Meaning<'a>> {
    Ok(match entity {
        Entity::Constant(value) => Meaning::Value(Expr { span, ..Expr::clone(&value) }),
        Entity::Variable(id) => Meaning::Value(variable::read(cx, route, id, span)),
        Entity::Type(ty) => Meaning::Type(ty),
        Entity::Scope(..) => Meaning::Scope(scopes_of(cx, &entity, route)[0]),
        Entity::Scopes(array) => Meaning::Scopes(array, route),
        Entity::Genvar | Entity::Absent => {
            return Rule::Kind.fail(span, format!("`{}` has a value only inside its generate loop", cx.text(span)));
        }
    })
}

/// The scopes that something of the body at the end of a route stands for, from left to right.
pub fn scopes_of<'a>(cx: Context<'a>, entity: &Entity<'a>, route: Option<RouteId>) -> Vec<Reached<'a>> {
    let mut scopes = Vec::new();
    entity.for_each_scope(&mut |scope, step| {
        scopes.push(Reached { scope, route: step.map_or(route, |step| cx.compilation.route(route, step, scope.body)) });
    });
    scopes
}

/// The instances or blocks that a name stands for, if it stands for no value.
pub fn as_scopes<'a>(cx: Context<'a>, meaning: &Meaning<'a>) -> Option<Vec<Reached<'a>>> {
    Some(match meaning {
        Meaning::Scope(scope) => vec![*scope],
        Meaning::Scopes(array, route) => scopes_of(cx, &Entity::Scopes(Rc::clone(array)), *route),
        Meaning::Root => cx.compilation.roots.tops.borrow().iter().map(|top| lookup::reach_root(cx, top)).collect(),
        Meaning::Value(_) | Meaning::Type(_) | Meaning::Let(..) | Meaning::Method(_) | Meaning::Temporal(..) => {
            return None;
        }
    })
}

/// The name of a function is a call of it.
pub fn value_of<'a>(cx: Context<'a>, meaning: Meaning<'a>, span: Span) -> Result<Expr> {
    let kind = match meaning {
        Meaning::Value(value) => return Ok(value),
        Meaning::Scope(function) if function.scope.routine().is_some() => {
            return call::function(cx, function, &[], span);
        }
        Meaning::Let(syntax, owner) => return call::expand_let(cx, syntax, owner, &[], span),
        Meaning::Method(method) => return class::method::function(cx, *method, &[], span),
        _ if let Some(interface) = class::interface::value(cx, &meaning, span)? => return Ok(interface),
        Meaning::Temporal(..) => "a sequence or a property",
        Meaning::Type(_) => "a type",
        Meaning::Scope(_) | Meaning::Scopes(..) | Meaning::Root => "an instance or a block",
    };
    Rule::Kind.fail(span, format!("`{}` is {kind}, and a value is needed here", cx.text(span)))
}

/// `item.index` in a `with` clause, unless the item has a member of that name.
pub fn iterator_index(cx: Context, base: &ast::Expr, member: Ident) -> Option<Expr> {
    let ast::ExprKind::Name(name) = base.kind else { return None };
    let Bound::Iterator(item, index) = &cx.bindings().find(|binding| binding.name == name)?.bound else { return None };
    let is_member = item.ty.record().is_some_and(|record| record.position("index").is_some());
    (cx.name(member.name) == "index" && !is_member).then(|| index.clone())
}

fn scope_slice<'a>(
    cx: Context<'a>,
    array: &ScopeArray<'a>,
    slice: &'a ast::Slice,
    span: Span,
) -> Result<Rc<ScopeArray<'a>>> {
    let written @ Range { left: start, right: count } = data_type::range(cx, &slice.left, &slice.right)?;
    let range = match slice.kind {
        SliceKind::Range => written,
        _ if count < 1 => return Rule::Range.fail(slice.right.span, format!("a select cannot be {count} wide")),
        kind => {
            let end =
                if kind == SliceKind::Up { start.saturating_add(count - 1) } else { start.saturating_sub(count - 1) };
            let is_forward = array.position(start.into()) <= array.position(end.into());
            if is_forward { Range { left: start, right: end } } else { Range { left: end, right: start } }
        }
    };
    let mut part = ScopeArray::default();
    for index in range.indices() {
        let Some(position) = array.position(index) else {
            return Rule::Hierarchy.fail(span, format!("there is no instance with the index {index}"));
        };
        part.push(index, array.elements[position].clone());
    }
    Ok(Rc::new(part))
}
