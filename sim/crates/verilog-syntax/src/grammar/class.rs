//! Classes, their members, and the bodies of methods outside them (IEEE 1800-2017 A.1.2 and A.1.9).

use fud3_source::Diagnostic;

use super::constraint::{constraint_block, constraint_name};
use super::decl::{at_decl, decl, lifetime, method_header, param_ports, subroutine};
use super::expr::expr;
use super::item::item;
use super::label::end_label;
use super::path::type_path;
use super::primary::{call_args, postfix};
use super::stmt::stmt;
use super::types::at_named_type;
use crate::ast::{
    Class, ClassKind, DataType, Decl, ExprKind, Ident, Item, ItemKind, Lifetime, New, OutOfBlock, Qualifiers,
    Randomness, StmtKind, Subroutine, TypeKind, VirtualInterface, Visibility, WaitOrder,
};
use crate::parser::recovery::{at_end_of_list, enclosed, recovering};
use crate::parser::{Parser, Place};
use crate::token::Kind;
use crate::{Result, fail};

pub(super) fn at_class(p: &Parser<'_>) -> bool {
    p.at(Kind::Class) || matches!(p.token.kind, Kind::Virtual | Kind::Interface) && p.peek(1) == Kind::Class
}

pub(super) fn class(p: &mut Parser<'_>) -> Result<ItemKind> {
    let kind = match p.bump().kind {
        Kind::Virtual => ClassKind::Abstract,
        Kind::Interface => ClassKind::Interface,
        _ => ClassKind::Concrete,
    };
    p.eat(Kind::Class);
    let place = Place { params_are_local: true, in_generate: false, in_class: true, ..p.place };
    let class = p.within(place, |p| enclosed(p, Kind::Endclass, |p| inside(p, kind)))?;
    end_label(p, Some(class.name))?;
    Ok(ItemKind::Class(class.into()))
}

fn inside(p: &mut Parser<'_>, kind: ClassKind) -> Result<Class> {
    lifetime(p);
    let name = p.name()?;
    p.unit.types.insert(name.name);
    p.unit.defined.insert(name.name);
    let params = p.after(Kind::Hash, param_ports)?.unwrap_or_default();
    let extends = p.after(Kind::Extends, |p| p.list(type_path))?.unwrap_or_default();
    if let (Some(second), false) = (extends.get(1), kind == ClassKind::Interface) {
        p.report(Diagnostic::error(second.span, "only an interface class can extend several classes"));
    }
    let base_args = if p.at(Kind::LParen) { Some(call_args(p)?) } else { None };
    let implements =
        if kind != ClassKind::Interface && p.eat_word("implements") { p.list(type_path)? } else { Vec::new() };
    p.expect(Kind::Semicolon)?;

    let mut members = Vec::new();
    while !at_end_of_list(p) {
        recovering(p, |p| member(p, &mut members))?;
    }
    let implicit: &[&str] = match kind {
        ClassKind::Interface => &[],
        _ if extends.is_empty() => &["new", "pre_randomize", "post_randomize"],
        _ => &["new"],
    };
    for method in implicit {
        let method = Ident { name: p.intern(method), span: name.span };
        if !members
            .iter()
            .any(|(_, item)| matches!(&item.kind, ItemKind::Subroutine(it) if it.name.name == method.name))
        {
            members.push((
                Qualifiers::default(),
                Item { kind: ItemKind::Subroutine(void_function(method).into()), span: name.span },
            ));
        }
    }
    Ok(Class { name, kind, is_covergroup: false, params, extends, base_args, implements, members })
}

/// One without arguments or statements.
pub(super) fn void_function(name: Ident) -> Subroutine {
    let returns = Some(DataType { kind: TypeKind::Void, signed: None, packed: Vec::new(), span: name.span });
    Subroutine { name, lifetime: None, returns, ports: Vec::new(), decls: Vec::new(), body: Vec::new(), import: None }
}

fn member(p: &mut Parser<'_>, members: &mut Vec<(Qualifiers, Item)>) -> Result<()> {
    let start = p.token.span;
    let mut is_const = false;
    let mut qualifiers = qualifiers(p, &mut is_const);
    let kind = match p.token.kind {
        Kind::Function | Kind::Task => ItemKind::Subroutine(method(p, qualifiers)?.into()),
        Kind::Constraint => {
            let name = constraint_name(p)?;
            let is_prototype = p.eat(Kind::Semicolon);
            qualifiers.is_constraint = true;
            qualifiers.is_optional = is_prototype && !qualifiers.is_extern && !qualifiers.is_pure;
            qualifiers.is_extern |= qualifiers.is_optional;
            let body = if is_prototype { Vec::new() } else { constraint_block(p)? };
            ItemKind::Subroutine(Box::new(Subroutine { body, ..void_function(name) }))
        }
        _ if at_decl(p) => {
            let mut decl = decl(p)?;
            match &mut decl {
                Decl::Var(variable) => {
                    qualifiers.is_static |= variable.lifetime == Some(Lifetime::Static);
                    variable.constant |= is_const;
                    variable.lifetime = qualifiers.is_static.then_some(Lifetime::Static);
                }
                Decl::Port(_) => return fail(start, "a class cannot have ports"),
                _ => {}
            }
            ItemKind::Decl(decl.into())
        }
        Kind::Initial
        | Kind::Final
        | Kind::Always
        | Kind::AlwaysComb
        | Kind::AlwaysFf
        | Kind::AlwaysLatch
        | Kind::Assign => return p.expected("a member of a class"),
        _ => {
            let mut items = Vec::new();
            item(p, &mut items)?;
            members.extend(items.into_iter().map(|item| (qualifiers, item)));
            return Ok(());
        }
    };
    let is_variable = matches!(&kind, ItemKind::Decl(decl) if matches!(**decl, Decl::Var(_)));
    if qualifiers.randomness.is_some() && !is_variable {
        p.report(Diagnostic::error(start, "only a variable can be `rand` or `randc`"));
    }
    members.push((qualifiers, Item { kind, span: p.since(start) }));
    Ok(())
}

fn qualifiers(p: &mut Parser<'_>, is_const: &mut bool) -> Qualifiers {
    let mut found = Qualifiers::default();
    loop {
        match p.token.kind {
            Kind::Static => found.is_static = true,
            Kind::Extern => found.is_extern = true,
            Kind::Const => *is_const = true,
            Kind::Rand => found.randomness = Some(Randomness::Uniform),
            Kind::Randc => found.randomness = Some(Randomness::Cyclic),
            Kind::Virtual if !at_virtual_interface(p) && !at_class(p) => found.is_virtual = true,
            Kind::Name if is_word(p, 0, "pure") => found.is_pure = true,
            Kind::Name if is_word(p, 0, "local") => found.visibility = Visibility::Local,
            Kind::Name if is_word(p, 0, "protected") => found.visibility = Visibility::Protected,
            _ => return found,
        }
        p.bump();
    }
}

/// Whether the token this far ahead is a word that is reserved only where it means something.
pub(super) fn is_word(p: &Parser<'_>, ahead: usize, word: &str) -> bool {
    p.upcoming()
        .get(ahead)
        .is_some_and(|token| token.kind == Kind::Name && &p.names()[crate::Symbol(token.value)] == word)
}

fn method(p: &mut Parser<'_>, qualifiers: Qualifiers) -> Result<Subroutine> {
    let start = p.token.span;
    let (class, method) = if qualifiers.is_extern || qualifiers.is_pure {
        let is_task = p.bump().kind == Kind::Task;
        method_header(p, is_task)?
    } else {
        subroutine(p)?
    };
    let mistake = match class {
        Some(_) => "a method inside its class is not named with `::`",
        None if qualifiers.is_pure && !qualifiers.is_virtual => "only a virtual method can be `pure`",
        None if qualifiers.is_virtual && qualifiers.is_static => "a static method cannot be virtual",
        None if &p.names()[method.name.name] == "new" && (qualifiers.is_virtual || qualifiers.is_static) => {
            "a constructor cannot be static or virtual"
        }
        None if method.lifetime == Some(Lifetime::Static) => {
            "a method cannot have a static lifetime; for a static method, put `static` first"
        }
        None => return Ok(method),
    };
    p.report(Diagnostic::error(start, mistake));
    Ok(method)
}

/// A function or a task outside a class, which may be the body of a method.
pub(super) fn subroutine_item(p: &mut Parser<'_>) -> Result<ItemKind> {
    Ok(match subroutine(p)? {
        (Some(class), subroutine) => ItemKind::OutOfBlock(Box::new(OutOfBlock { class, subroutine })),
        (None, subroutine) if &p.names()[subroutine.name.name] == "new" => {
            return fail(subroutine.name.span, "only a class has a constructor");
        }
        (None, subroutine) => ItemKind::Subroutine(subroutine.into()),
    })
}

/// `constraint class::name {…}`.
pub(super) fn outer_constraint(p: &mut Parser<'_>) -> Result<ItemKind> {
    p.eat(Kind::Static);
    let first = constraint_name(p)?;
    let (Some(class), name) = qualified(p, first)? else { return p.expected("`::`") };
    let subroutine = Subroutine { body: constraint_block(p)?, ..void_function(name) };
    Ok(ItemKind::OutOfBlock(Box::new(OutOfBlock { class, subroutine })))
}

/// The name of a subroutine, and its class if that is written before it.
pub(super) fn method_name(p: &mut Parser<'_>) -> Result<(Option<Ident>, Ident)> {
    let first = name_or_new(p)?;
    qualified(p, first)
}

fn qualified(p: &mut Parser<'_>, mut name: Ident) -> Result<(Option<Ident>, Ident)> {
    let mut class = None;
    while p.eat(Kind::ColonColon) {
        class = Some(std::mem::replace(&mut name, name_or_new(p)?));
    }
    Ok((class, name))
}

pub(super) fn name_or_new(p: &mut Parser<'_>) -> Result<Ident> {
    if p.at(Kind::New) { Ok(p.word()) } else { p.name() }
}

/// `new`, `new(…)` or `new object`.
pub(super) fn new(p: &mut Parser<'_>) -> Result<ExprKind> {
    p.bump();
    if matches!(p.token.kind, Kind::Name | Kind::This | Kind::Super) {
        return Ok(ExprKind::Copy(p.nested(postfix)?.into()));
    }
    Ok(ExprKind::New(Box::new(New { class: None, args: call_args(p)? })))
}

pub(super) fn at_virtual_interface(p: &Parser<'_>) -> bool {
    let is_qualifier = ["local", "protected", "pure"].iter().any(|word| is_word(p, 1, word));
    p.at(Kind::Virtual) && matches!(p.peek(1), Kind::Interface | Kind::Name) && !is_qualifier
}

pub(super) fn virtual_interface(p: &mut Parser<'_>) -> Result<TypeKind> {
    p.bump();
    p.eat(Kind::Interface);
    let name = p.name()?;
    p.unit.needed.push(name.name);
    let params = p.after(Kind::Hash, call_args)?.unwrap_or_default();
    Ok(TypeKind::Virtual(Box::new(VirtualInterface { name, params, modport: p.after(Kind::Dot, Parser::name)? })))
}

/// Whether `name #(…) name` declares a variable, and not an instance.
pub(super) fn at_object_declaration(p: &Parser<'_>) -> bool {
    let name = super::path::length(p);
    at_named_type(p) && p.peek(p.past_brackets(p.past_brackets(name) + 1)) != Kind::LParen
}

pub(super) fn wait_order(p: &mut Parser<'_>) -> Result<StmtKind> {
    p.bump();
    let events = p.parenthesized(|p| p.list(expr))?;
    let pass = if p.at(Kind::Else) { None } else { Some(stmt(p)?) };
    Ok(StmtKind::WaitOrder(Box::new(WaitOrder { events, pass, fail: p.after(Kind::Else, stmt)? })))
}
