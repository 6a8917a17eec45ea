//! What a class extends and implements, and the rules that follow from that (IEEE 1800-2017 8.20, 8.21 and 8.26).

use std::rc::Rc;

use fud3_sim_verilog_syntax::Symbol;
use fud3_sim_verilog_syntax::ast::{self, ClassKind};

use super::{class_of, find, method, qualifiers};
use crate::check::declare::{data_type, resolve};
use crate::check::draft::{Entity, Scope};
use crate::check::lookup::{self, Found, Seeking};
use crate::check::{Compilation, Context, subroutine};
use crate::error::{Result, Rule};
use crate::scope::Declaration;

#[derive(Default)]
pub(super) struct Bases<'a> {
    /// Those whose members it inherits.
    pub extended: Vec<&'a Scope<'a>>,
    implemented: Vec<&'a Scope<'a>>,
}

/// `None` while they are being worked out. A base with a mistake is reported and left out.
pub(super) fn bases<'a>(compilation: &'a Compilation<'a>, scope: &'a Scope<'a>) -> Option<Rc<Bases<'a>>> {
    let class = class_of(scope);
    let work_out = || {
        let cx = Context::new(compilation, scope);
        let all = |written: &'a [ast::Expr], wants_interface| -> Vec<_> {
            written.iter().filter_map(|it| cx.recover(base(cx, it, wants_interface))).collect()
        };
        let bases = Bases {
            extended: all(&class.syntax.extends, is_interface(scope)),
            implemented: all(&class.syntax.implements, true),
        };
        class.ty.bases.get_or_init(|| bases.all().map(|base| Rc::clone(&class_of(base).ty)).collect());
        Ok(Rc::new(bases))
    };
    class.bases.get_or_init(work_out)?.ok()
}

impl<'a> Bases<'a> {
    fn all(&self) -> impl Iterator<Item = &'a Scope<'a>> {
        self.extended.iter().chain(&self.implemented).copied()
    }
}

fn base<'a>(cx: Context<'a>, syntax: &'a ast::Expr, wants_interface: bool) -> Result<&'a Scope<'a>> {
    let span = syntax.span;
    let text = cx.text(span);
    let Some(base) = data_type::as_type(cx, syntax)?.and_then(|ty| Some(cx.compilation.classes.scope(ty.class()?)))
    else {
        return Rule::Class.fail(span, format!("`{text}` is not a class"));
    };
    if is_interface(base) != wants_interface {
        let problem = if wants_interface {
            "is not an interface class"
        } else {
            "is an interface class, so it is implemented and not extended"
        };
        return Rule::Class.fail(span, format!("`{text}` {problem}"));
    }
    if wants_interface {
        check_interface_name(cx, syntax)?;
    }
    if std::ptr::eq(class_of(base).syntax, class_of(cx.scope).syntax) || class_of(base).ty.is_a(&class_of(cx.scope).ty)
    {
        return Rule::Circular.fail(span, format!("`{text}` would be a base of itself"));
    }
    Ok(base)
}

/// An interface class must be named itself, and after its declaration (IEEE 1800-2017 8.26.4).
fn check_interface_name<'a>(cx: Context<'a>, syntax: &'a ast::Expr) -> Result<()> {
    let name = match &syntax.kind {
        ast::ExprKind::Specialized(generic, _) => return check_interface_name(cx, generic),
        &ast::ExprKind::Name(name) => ast::Ident { name, span: syntax.span },
        _ => return Ok(()),
    };
    let problem = match lookup::find(cx, name, Seeking::Anything)?.map(Found::entry) {
        Some(entry) if matches!(entry.declaration, Declaration::Parameter(..)) => "is a parameter",
        Some(entry) if lookup::precedes(name.span, entry.span) => "is declared later",
        _ => return Ok(()),
    };
    Rule::Class
        .fail(name.span, format!("`{}` {problem}, so it cannot be a base as an interface class", cx.name(name.name)))
}

fn is_interface<'a>(scope: &'a Scope<'a>) -> bool {
    class_of(scope).syntax.kind == ClassKind::Interface
}

/// The class whose constructor it calls.
pub(super) fn parent<'a>(compilation: &'a Compilation<'a>, scope: &'a Scope<'a>) -> Option<&'a Scope<'a>> {
    bases(compilation, scope)?.extended.first().copied().filter(|_| !is_interface(scope))
}

/// It and the classes that it extends, nearest first.
pub(super) fn lineage<'a>(
    compilation: &'a Compilation<'a>,
    scope: &'a Scope<'a>,
) -> impl Iterator<Item = &'a Scope<'a>> {
    std::iter::successors(Some(scope), move |scope| parent(compilation, scope))
}

/// All its bases, direct or not.
fn ancestors<'a>(compilation: &'a Compilation<'a>, scope: &'a Scope<'a>) -> Vec<&'a Scope<'a>> {
    let mut found = vec![scope];
    let mut next = 0;
    while let Some(&class) = found.get(next) {
        for base in bases(compilation, class).unwrap_or_default().all() {
            if !found.iter().any(|&known| std::ptr::eq(known, base)) {
                found.push(base);
            }
        }
        next += 1;
    }
    found.split_off(1)
}

/// The declaration that makes a method virtual: its own, or that of a method which it overrides.
pub(super) fn virtual_origin<'a>(
    compilation: &'a Compilation<'a>,
    scope: &'a Scope<'a>,
    name: Symbol,
) -> Option<Found<'a>> {
    lineage(compilation, scope)
        .filter_map(|class| Found::in_scope(class, name))
        .find(|&found| qualifiers(found).is_virtual)
}

/// Checks the class that is the current scope against its bases.
pub(super) fn check(cx: Context) {
    let Context { compilation, scope, .. } = cx;
    for (slot, entry) in scope.table.entries.iter().enumerate() {
        let own = Found { scope, slot };
        cx.recover(check_member(cx, own));
        if let (Declaration::Subroutine(_), Some(name)) = (entry.declaration, entry.name)
            && let Some(origin) =
                parent(compilation, scope).and_then(|parent| virtual_origin(compilation, parent, name))
        {
            cx.recover(check_override(cx, own, origin));
        }
    }
    for ancestor in ancestors(compilation, scope) {
        for slot in 0..ancestor.table.entries.len() {
            cx.recover(check_inherited(cx, Found { scope: ancestor, slot }));
        }
    }
}

fn check_member(cx: Context<'_>, own: Found) -> Result<()> {
    let qualifiers = qualifiers(own);
    let entry = own.entry();
    let problem = match (class_of(cx.scope).syntax.kind, entry.declaration) {
        (_, Declaration::Subroutine(_))
            if entry.name.is_some_and(|name| super::random::RESERVED.contains(&cx.name(name))) =>
        {
            "this method is built in, and cannot be overridden"
        }
        (ClassKind::Interface, Declaration::Variable(_) | Declaration::Class(_)) => {
            "an interface class holds only types, parameters and pure virtual methods"
        }
        (ClassKind::Interface, Declaration::Subroutine(_)) if !qualifiers.is_pure => {
            "a method of an interface class must be `pure virtual`"
        }
        (ClassKind::Concrete, Declaration::Subroutine(_)) if qualifiers.is_pure => {
            "only a `virtual class` can have a `pure` member"
        }
        _ => return Ok(()),
    };
    Rule::Class.fail(entry.span, problem)
}

/// Checks that the current class has what a member of one of its bases asks for.
fn check_inherited<'a>(cx: Context<'a>, inherited: Found<'a>) -> Result<()> {
    let is_of_interface = is_interface(inherited.scope);
    let (Some(name), true) = (inherited.entry().name, is_of_interface || qualifiers(inherited).is_pure) else {
        return Ok(());
    };
    let syntax = class_of(cx.scope).syntax;
    let [class, member] = [syntax.name.name, name].map(|name| cx.name(name));
    let found = find(cx.compilation, cx.scope, name);
    let fail = |message: String| {
        Err(Rule::Class.at(syntax.name.span, message).label(inherited.entry().span, "declared here").into())
    };
    let is_method = matches!(inherited.entry().declaration, Declaration::Subroutine(_));
    match (syntax.kind, found) {
        (ClassKind::Interface, Some(found))
            if !std::ptr::eq(found.scope, cx.scope)
                && !class_of(found.scope).ty.is_a(&class_of(inherited.scope).ty)
                && !class_of(inherited.scope).ty.is_a(&class_of(found.scope).ty) =>
        {
            if is_method {
                check_override(cx, found, inherited)
            } else {
                fail(format!("`{class}` inherits `{member}` twice, so it must declare its own"))
            }
        }
        _ if !is_method => Ok(()),
        (ClassKind::Concrete, _) if found.is_none_or(|found| qualifiers(found).is_pure) => {
            fail(format!("`{class}` does not implement `{member}`"))
        }
        (ClassKind::Concrete | ClassKind::Abstract, Some(found))
            if is_of_interface
                && virtual_origin(cx.compilation, found.scope, name).is_none()
                && !std::ptr::eq(found.scope, cx.scope) =>
        {
            fail(format!("`{class}` inherits a `{member}` that is not virtual, which cannot implement this"))
        }
        (_, Some(found)) if is_of_interface => check_override(cx, found, inherited),
        _ => Ok(()),
    }
}

/// An override has the arguments of the method that it overrides, and its result or a subclass of that.
fn check_override<'a>(cx: Context<'a>, own: Found<'a>, origin: Found<'a>) -> Result<()> {
    let fail = |problem: &str| {
        let name = own.entry().name.map_or("", |name| cx.name(name));
        let mistake = Rule::Class.at(own.entry().span, format!("`{name}` overrides a virtual method, and {problem}"));
        Err(mistake.label(origin.entry().span, "the virtual method").into())
    };
    let (Entity::Scope(new, _), Entity::Scope(old, _)) =
        (resolve(cx.compilation, own)?, resolve(cx.compilation, origin)?)
    else {
        return fail("is no method");
    };
    if !method::routine(new).has_this() {
        return fail("is static");
    }
    if method::routine(new).syntax.returns.is_some() != method::routine(old).syntax.returns.is_some() {
        return fail("only one of them is a task");
    }
    let new = subroutine::signature(cx.compilation, new)?;
    let old = subroutine::signature(cx.compilation, old)?;
    super::link_pending(cx.compilation);
    let is_same =
        |(a, b): (&subroutine::Formal, &subroutine::Formal)| a.direction == b.direction && a.ty.is_equivalent(&b.ty);
    if new.formals.len() != old.formals.len() || !new.formals.iter().zip(&old.formals).all(is_same) {
        return fail("has other arguments");
    }
    match (&new.result, &old.result) {
        (None, None) => Ok(()),
        (Some((_, new)), Some((_, old)))
            if new.is_equivalent(old) || new.class().zip(old.class()).is_some_and(|(new, old)| new.is_a(old)) =>
        {
            Ok(())
        }
        _ => fail("has another type of result"),
    }
}
