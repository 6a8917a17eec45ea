//! Objects in expressions: `this`, `super`, `new`, `null`, and the members of a handle.

use fud3_sim_verilog_syntax::Symbol;
use fud3_sim_verilog_syntax::ast::{self, ClassKind, Ident, Visibility};
use fud3_source::Span;

use super::inheritance::{self, lineage};
use super::{class_of, find, handle_type, method, path, qualifiers};
use crate::check::Context;
use crate::check::context::Bound;
use crate::check::declare::resolve;
use crate::check::draft::{Entity, Scope};
use crate::check::expr::name::{self, Meaning};
use crate::check::expr::target::Writer;
use crate::check::expr::{self, convert};
use crate::check::lookup::{self, Found};
use crate::error::{Result, Rule};
use crate::scope::Declaration;
use crate::typed::{Expr, ObjectExpr, Referent, Type, Value};

fn this_keyword(cx: Context) -> Symbol {
    cx.compilation.names.find("this").expect("a keyword is always interned")
}

/// For text in which `this` is another object than that of the running method.
pub fn with_this(cx: Context<'_>, object: Expr) -> Context<'_> {
    cx.bind(this_keyword(cx), Bound::Value(object))
}

pub fn this(cx: Context, span: Span) -> Result<Expr> {
    if cx.bindings.is_some() {
        let keyword = this_keyword(cx);
        if let Some(Bound::Value(object)) =
            cx.bindings().find(|binding| binding.name == keyword).map(|binding| &binding.bound)
        {
            return Ok(Expr { span, ..object.clone() });
        }
    }
    for scope in cx.scope.outward() {
        if scope.class().is_some() {
            return Ok(ObjectExpr::This.typed(handle_type(scope), span));
        }
        if scope.routine().is_some_and(|routine| routine.qualifiers.is_some() && !routine.has_this()) {
            return Rule::Class
                .fail(span, format!("`{}` needs an object, and a static method has none", cx.text(span)));
        }
    }
    Rule::Class.fail(span, format!("`{}` needs an object, and this is outside any class", cx.text(span)))
}

/// Whether it is `super` or `this.super`.
pub fn is_super(cx: Context, syntax: &ast::Expr) -> bool {
    match &syntax.kind {
        ast::ExprKind::Member(base, name) => matches!(base.kind, ast::ExprKind::This) && cx.name(name.name) == "super",
        kind => matches!(kind, ast::ExprKind::Super),
    }
}

/// `super.name`.
pub fn in_parent(cx: Context<'_>, name: Ident, span: Span) -> Result<Meaning<'_>> {
    let class = cx.scope.outward().find(|scope| scope.class().is_some());
    match class.and_then(|class| inheritance::parent(cx.compilation, class)) {
        Some(parent) => in_class(cx, parent, name, span),
        None => Rule::Class.fail(span, "`super` stands only in a class that extends another"),
    }
}

pub(super) fn find_member<'a>(cx: Context<'a>, class: &'a Scope<'a>, name: Ident) -> Result<Found<'a>> {
    super::covergroup::member(cx, class, name).or_else(|| find(cx.compilation, class, name.name)).ok_or_else(|| {
        let text = cx.name(name.name);
        let known = lineage(cx.compilation, class).flat_map(|class| lookup::names_in(cx.compilation, class));
        let missing = Rule::Undeclared.at(name.span, format!("class `{}` has no `{text}`", class_of(class).ty.name));
        missing.suggest(text, known).into()
    })
}

/// `class::name`. A method that is named so is never virtual.
pub(super) fn in_class<'a>(cx: Context<'a>, class: &'a Scope<'a>, name: Ident, span: Span) -> Result<Meaning<'a>> {
    let found = find_member(cx, class, name)?;
    match of_this(cx, found, span)? {
        Some(Meaning::Method(method)) if qualifiers(found).is_pure => {
            Rule::Class.fail(span, format!("`{}` is pure, and has no body to call", method.callee.scope.path()))
        }
        Some(Meaning::Method(method)) => Ok(Meaning::Method(Box::new(method::Bound { is_virtual: false, ..*method }))),
        Some(property) => Ok(property),
        None => of_class(cx, found, name, span),
    }
}

/// `object.name`.
pub fn member(cx: Context<'_>, object: Expr, name: Ident, span: Span) -> Result<Meaning<'_>> {
    let class = cx.compilation.classes.scope(object.ty.class().expect("the object is of a class"));
    let found = match find_member(cx, class, name) {
        Err(_) if let Some(maker) = super::covergroup::maker(cx, &object) => return member(cx, maker, name, span),
        found => found?,
    };
    check_access(cx, found, span)?;
    unprotected(cx, object, found, name, span)
}

/// A member of an object, whether or not the present code may name it.
pub(super) fn unprotected<'a>(
    cx: Context<'a>,
    object: Expr,
    found: Found<'a>,
    name: Ident,
    span: Span,
) -> Result<Meaning<'a>> {
    if needs_object(found) { of_object(cx, object, found, span) } else { of_class(cx, found, name, span) }
}

/// A member that is named without an object. `None` if it needs none.
pub fn of_this<'a>(cx: Context<'a>, found: Found<'a>, span: Span) -> Result<Option<Meaning<'a>>> {
    check_access(cx, found, span)?;
    if !needs_object(found) {
        return Ok(None);
    }
    let mut object = this(cx, span)?;
    let owner = &class_of(found.scope).ty;
    if !class_of(found.scope).syntax.is_covergroup {
        object = super::covergroup::maker(cx, &object).unwrap_or(object);
    }
    super::link_pending(cx.compilation);
    if !object.ty.class().is_some_and(|class| class.is_a(owner)) {
        return Rule::Class
            .fail(span, format!("`{}` is not static, so it needs an object of `{}`", cx.text(span), owner.name));
    }
    of_object(cx, object, found, span).map(Some)
}

fn needs_object(found: Found) -> bool {
    let qualifiers = qualifiers(found);
    matches!(found.entry().declaration, Declaration::Variable(_) | Declaration::Subroutine(_))
        && (!qualifiers.is_static || qualifiers.is_constraint)
}

fn of_class<'a>(cx: Context<'a>, found: Found<'a>, name: Ident, span: Span) -> Result<Meaning<'a>> {
    let meaning = name::of_declaration(cx, found, lookup::reach_root(cx, found.scope).route, name.name, span)?;
    meaning.map_or_else(|| lookup::undeclared(cx, name, Rule::Undeclared), Ok)
}

pub(super) fn of_object<'a>(cx: Context<'a>, object: Expr, found: Found<'a>, span: Span) -> Result<Meaning<'a>> {
    match resolve(cx.compilation, found)? {
        Entity::Variable(variable) => {
            let ty = found.scope.body.typed.borrow()[variable].ty.clone();
            let class = class_of(found.scope).ty.id;
            Ok(Meaning::Value(ObjectExpr::Property { object, class, variable }.typed(ty, span)))
        }
        Entity::Scope(routine, _) => {
            let origin =
                found.entry().name.and_then(|name| inheritance::virtual_origin(cx.compilation, found.scope, name));
            let callee = lookup::reach_root(cx, routine);
            Ok(Meaning::Method(Box::new(method::Bound { object, callee, is_virtual: origin.is_some() })))
        }
        _ => unreachable!("only a property and a method need an object"),
    }
}

/// IEEE 1800-2017 8.18.
pub(super) fn check_access<'a>(cx: Context<'a>, found: Found<'a>, span: Span) -> Result<()> {
    let owner = class_of(found.scope);
    let is_owner = |class: &'a Scope<'a>| std::ptr::eq(class_of(class).syntax, owner.syntax);
    let mut around = cx.scope.outward().filter(|scope| scope.class().is_some());
    let keyword = match qualifiers(found).visibility {
        Visibility::Local if !around.any(is_owner) => "local",
        Visibility::Protected if !around.any(|class| lineage(cx.compilation, class).any(is_owner)) => "protected",
        _ => return Ok(()),
    };
    let name = found.entry().name.map_or("", |name| cx.name(name));
    let mistake =
        Rule::Class.at(span, format!("`{name}` is `{keyword}` in class `{}`, and cannot be used here", owner.ty.name));
    Err(mistake.label(found.entry().span, "declared here").into())
}

/// Checks that a property can be written in this way.
pub fn check_target(cx: Context, target: &Expr, writer: Writer) -> Result<()> {
    let Some(ObjectExpr::Property { class, variable, .. }) = target.as_object() else { return Ok(()) };
    let owner = cx.compilation.classes.at(class.index()).expect("the class has been opened");
    let body = owner.body.typed.borrow();
    let property = &body[*variable];
    let is_in_constructor = || {
        cx.home.subroutine().is_some_and(|it| {
            method::is_constructor(cx, it) && it.outer.is_some_and(|outer| std::ptr::eq(outer, owner))
        })
    };
    let has_value = || {
        let mut declared = owner.table.entries.iter().filter(|entry| entry.span == property.span);
        declared.any(|entry| matches!(entry.declaration, Declaration::Variable(it) if it.declarator.init.is_some()))
    };
    match writer {
        _ if property.is_const && (!is_in_constructor() || has_value()) => {
            Rule::Assignment.fail(target.span, format!("`{}` cannot be assigned", cx.text(target.span)))
        }
        Writer::Driver | Writer::Hold | Writer::Force => {
            Rule::Assignment.fail(target.span, "a property of an object cannot be forced or continuously assigned")
        }
        _ => Ok(()),
    }
}

/// `new(…)`, which takes its class from its target unless it names one.
pub fn new<'a>(cx: Context<'a>, syntax: &'a ast::New, target: Option<&Type>, span: Span) -> Result<Expr> {
    let class = match (&syntax.class, target) {
        (Some(written), _) => path::class(cx, written)?,
        (None, Some(target)) if let Some(class) = target.class() => cx.compilation.classes.scope(class),
        (None, Some(Type::Dynamic(_))) => return Rule::Type.fail(span, "an array is made with `new[SIZE]`"),
        _ => return Rule::Type.fail(span, "`new` must be assigned to a handle of a class"),
    };
    let name = &class_of(class).ty.name;
    match class_of(class).syntax.kind {
        ClassKind::Abstract => {
            return Rule::Class.fail(span, format!("`{name}` is a `virtual class`, so it has no objects of its own"));
        }
        ClassKind::Interface => {
            return Rule::Class.fail(span, format!("`{name}` is an interface class, so it has no objects of its own"));
        }
        ClassKind::Concrete => {}
    }
    let call = method::construct(cx, class, &syntax.args, span)?;
    Ok(ObjectExpr::New(class_of(class).ty.id, call).typed(handle_type(class), span))
}

/// `new object`.
pub fn copy<'a>(cx: Context<'a>, syntax: &'a ast::Expr, span: Span) -> Result<Expr> {
    let object = expr::alone(cx, syntax)?;
    let ty = object.ty.clone();
    if ty.class().is_none() {
        return Rule::Type.fail(syntax.span, format!("`new` copies an object, and not a {ty}"));
    }
    Ok(ObjectExpr::Copy(object).typed(ty, span))
}

/// A `null` that had no target is a `chandle`, until it meets a handle of another kind.
pub fn null_as(value: Expr, ty: &Type) -> Expr {
    let is_null = value.ty == Type::CHANDLE && value.as_constant().is_some();
    if is_null && ty.is_handle() { Expr::constant(ty.clone(), Value::VOID, value.span) } else { value }
}

/// The type of a choice among values, of which the first that is not integral has the type `first`.
pub fn common_type<'t>(first: Type, all: impl Iterator<Item = &'t Type> + Clone, target: Option<&Type>) -> Type {
    let Some(class) = first.class() else { return first };
    let suits = |ty: &Type| all.clone().all(|arm| !arm.is_handle() || convert::is_assignable(arm, ty));
    let lineage = std::iter::successors(Some(class), |class| class.bases().first());
    let candidates = lineage.map(|class| Type::Handle(Referent::Class(class.clone())));
    target.cloned().into_iter().filter(Type::is_handle).chain(candidates).find(suits).unwrap_or_else(|| first.clone())
}
