//! Assertions of every kind, and the sequences, properties and checkers that are declared for them.

use fud3_source::Diagnostic;

use super::clocking::{at_clocking, clocking};
use super::decl::{at_bare_port, at_decl, decl, direction};
use super::expr::expr;
use super::item::item;
use super::label::end_label;
use super::stmt::{condition, stmt};
use super::temporal::{actual, in_property, is_operator, property};
use super::timing::bare_delay;
use super::types::{dimensions, optional_type};
use crate::ast::{
    Assert, AssertKind, Checker, Concurrent, Decl, Declarator, Direction, Directive, Expr, ExprKind, Formal, IntBits,
    IntLiteral, Item, ItemKind, ModuleKind, NamedTemporal, ProcessKind, Stmt, StmtKind, VerificationItem,
};
use crate::parser::recovery::{at_end_of_list, enclosed, recovering};
use crate::parser::{Assertions, Parser, Place};
use crate::token::Kind;
use crate::{Result, Symbol, fail};

pub(super) fn at_assertion(p: &Parser<'_>) -> bool {
    let ahead = past_label(p);
    at_assertion_keyword(p, ahead) && p.peek(ahead) != Kind::Expect
}

fn past_label(p: &Parser<'_>) -> usize {
    if p.at(Kind::Name) && p.peek(1) == Kind::Colon { 2 } else { 0 }
}

pub(super) fn at_assertion_keyword(p: &Parser<'_>, ahead: usize) -> bool {
    matches!(p.peek(ahead), Kind::Assert | Kind::Assume | Kind::Cover | Kind::Restrict | Kind::Expect)
}

/// An assertion among the items, as a process around it.
pub(super) fn assertion_item(p: &mut Parser<'_>) -> Result<ItemKind> {
    let is_concurrent = matches!(p.peek(past_label(p) + 1), Kind::Property | Kind::Sequence);
    let mut whole = stmt(p)?;
    let unlabelled = match &mut whole.kind {
        StmtKind::Block(block) => &mut block.body[0].kind,
        unlabelled => unlabelled,
    };
    if let StmtKind::Concurrent(assertion) = unlabelled {
        assertion.is_static = true;
    }
    Ok(ItemKind::Process(if is_concurrent { ProcessKind::Initial } else { ProcessKind::AlwaysComb }, whole.into()))
}

pub(super) fn assertion(p: &mut Parser<'_>) -> Result<StmtKind> {
    let keyword = p.bump().kind;
    let is_dropped = keyword == Kind::Restrict || p.unit.assertions == Assertions::None && keyword != Kind::Expect;
    if is_dropped {
        let tokens = p.upcoming().iter().take_while(|token| token.kind != Kind::Semicolon);
        let names: Vec<_> = tokens.filter(|token| token.kind == Kind::Name).map(|token| Symbol(token.value)).collect();
        p.unit.skipped.extend(names);
    }
    let assertion = match keyword {
        Kind::Expect => concurrent(p, Directive::Expect)?,
        Kind::Cover if p.eat(Kind::Sequence) => concurrent(p, Directive::CoverSequence)?,
        Kind::Cover if p.eat(Kind::Property) => concurrent(p, Directive::CoverProperty)?,
        Kind::Assert if p.eat(Kind::Property) => concurrent(p, Directive::Assert)?,
        _ if p.eat(Kind::Property) => concurrent(p, Directive::Assume)?,
        Kind::Restrict => return p.expected("`property`"),
        Kind::Assert => immediate(p, AssertKind::Assert)?,
        Kind::Assume => immediate(p, AssertKind::Assume)?,
        _ => immediate(p, AssertKind::Cover)?,
    };
    Ok(if is_dropped { StmtKind::Null } else { assertion })
}

fn immediate(p: &mut Parser<'_>, kind: AssertKind) -> Result<StmtKind> {
    let deferred = p.eat(Kind::Final) || p.after(Kind::Hash, zero)?.is_some();
    let condition = condition(p)?;
    let (pass, fail) = actions(p, kind != AssertKind::Cover)?;
    Ok(StmtKind::Assert(Box::new(Assert { kind, deferred, condition, pass, fail })))
}

fn concurrent(p: &mut Parser<'_>, directive: Directive) -> Result<StmtKind> {
    let property = in_property(p, |p| p.parenthesized(property))?;
    let (pass, fail) = actions(p, !matches!(directive, Directive::CoverProperty | Directive::CoverSequence))?;
    Ok(StmtKind::Concurrent(Box::new(Concurrent { directive, is_static: false, property, pass, fail })))
}

/// The `0` of `#0`.
fn zero(p: &mut Parser<'_>) -> Result<()> {
    match bare_delay(p)? {
        Expr { kind: ExprKind::Int(IntLiteral { bits: IntBits::Small(0), .. }), .. } => Ok(()),
        other => fail(other.span, "an assertion is deferred by `#0` or `final`"),
    }
}

fn actions(p: &mut Parser<'_>, can_fail: bool) -> Result<(Option<Stmt>, Option<Stmt>)> {
    let pass = if p.at(Kind::Else) { None } else { Some(stmt(p)?) };
    // After `assert (a);` an `else` belongs to an enclosing `if`.
    let pass_is_null = matches!(pass, Some(Stmt { kind: StmtKind::Null, .. }));
    let fail = if can_fail && !pass_is_null { p.after(Kind::Else, stmt)? } else { None };
    Ok((pass, fail))
}

pub(super) fn at_verification_item(p: &Parser<'_>) -> bool {
    matches!(p.token.kind, Kind::Sequence | Kind::Property | Kind::Checker)
        || p.at(Kind::Default) && p.peek(1) == Kind::Disable
        || at_clocking(p)
}

pub(super) fn verification_item(p: &mut Parser<'_>) -> Result<ItemKind> {
    let item = match p.token.kind {
        _ if at_clocking(p) => clocking(p)?,
        Kind::Checker => VerificationItem::Checker(checker(p)?),
        Kind::Default => {
            [Kind::Default, Kind::Disable, Kind::Iff].into_iter().try_for_each(|word| p.expect(word))?;
            VerificationItem::DefaultDisable(p.before(Kind::Semicolon, expr)?)
        }
        _ => VerificationItem::Named(named(p)?),
    };
    Ok(ItemKind::Verification(item.into()))
}

fn named(p: &mut Parser<'_>) -> Result<NamedTemporal> {
    let is_property = p.bump().kind == Kind::Property;
    let named = enclosed(p, if is_property { Kind::Endproperty } else { Kind::Endsequence }, |p| {
        let name = p.name()?;
        let formals = p.before(Kind::Semicolon, formals)?;
        let mut locals = Vec::new();
        while at_local(p) {
            match decl(p)? {
                Decl::Var(variables) => locals.push(variables),
                _ => return fail(p.previous, "a sequence or a property can declare only variables"),
            }
        }
        let body = in_property(p, property)?;
        p.eat(Kind::Semicolon);
        Ok(NamedTemporal { is_property, name, formals, locals, body })
    })?;
    end_label(p, Some(named.name))?;
    Ok(named)
}

/// `a until b` starts as a declaration does.
fn at_local(p: &Parser<'_>) -> bool {
    let mut tokens = p.upcoming().iter().take_while(|token| token.kind != Kind::Semicolon);
    at_decl(p) && !tokens.any(|&token| is_operator(p.spelling(token)))
}

fn checker(p: &mut Parser<'_>) -> Result<Checker> {
    p.bump();
    let place = Place { container: Some(ModuleKind::Module), ..Place::default() };
    let checker = enclosed(p, Kind::Endchecker, |p| {
        let name = p.name()?;
        p.unit.checkers.insert(name.name);
        p.unit.defined.insert(name.name);
        let mut checker = Checker { name, formals: p.before(Kind::Semicolon, formals)?, items: Vec::new() };
        while !at_end_of_list(p) {
            p.within(place, |p| recovering(p, |p| checker_item(p, &mut checker.items)))?;
        }
        Ok(checker)
    })?;
    if let Some(local) = checker.formals.iter().find(|formal| formal.is_local) {
        p.report(Diagnostic::error(local.declarator.name.span, "an argument of a checker cannot be `local`"));
    }
    end_label(p, Some(checker.name))?;
    Ok(checker)
}

fn checker_item(p: &mut Parser<'_>, items: &mut Vec<Item>) -> Result<()> {
    if p.at(Kind::Rand) { p.refuse("the free variables of a checker") } else { item(p, items) }
}

/// One that is only a name is of the same kind as the one before.
fn formals(p: &mut Parser<'_>) -> Result<Vec<Formal>> {
    if !p.eat(Kind::LParen) {
        return Ok(Vec::new());
    }
    let mut kind = (false, Direction::Input, None);
    p.list_until(Kind::RParen, |p| {
        let is_local = p.eat_word("local");
        if is_local || !at_bare_port(p) {
            let direction = p.eat_as(direction).unwrap_or(Direction::Input);
            let is_untyped =
                p.eat_any(&[Kind::Sequence, Kind::Property, Kind::Event]) || p.eat_word("untyped") || at_bare_port(p);
            kind = (is_local, direction, if is_untyped { None } else { Some(optional_type(p)?) });
        }
        let name = p.name()?;
        let unpacked = dimensions(p)?;
        let init = p.after(Kind::Eq, |p| in_property(p, actual))?;
        let (is_local, direction, ty) = kind.clone();
        Ok(Formal { is_local, direction, ty, declarator: Declarator { name, unpacked, init } })
    })
}
