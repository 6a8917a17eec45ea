//! `randsequence` (IEEE 1800-2017 18.17), which is parsed straight into subroutines and the statements that call them.

use fud3_source::Span;

use super::class::void_function;
use super::decl::subroutine_ports;
use super::expr::expr;
use super::primary::{call_args, primary};
use super::stmt::{case_items, condition, sequence, spanned};
use super::types::{at_any_type, data_type};
use crate::ast::{
    Assign, AssignKind, Block, Call, Case, CaseKind, DataType, Decl, Declarator, Dimension, DimensionKind, Expr,
    ExprKind, Ident, If, IntBits, IntLiteral, Lifetime, RandJoin, RandSequence, Stmt, StmtKind, Subroutine, TypeKind,
    ValueRange, VarDecl,
};
use crate::parser::recovery::{at_end_of_list, enclosed, recovering};
use crate::parser::{Parser, Place};
use crate::token::Kind;
use crate::{Result, fail};

struct Production {
    header: Subroutine,
    rules: Vec<Rule>,
}

struct Rule {
    weight: Expr,
    items: Vec<Stmt>,
    /// The bias of `rand join`, if the rule is one.
    join: Option<Option<Expr>>,
    span: Span,
}

pub(super) fn rand_sequence(p: &mut Parser<'_>) -> Result<StmtKind> {
    let span = p.bump().span;
    let place = Place { in_fork: false, ..p.place };
    let (start, productions) = p.within(place, |p| {
        enclosed(p, Kind::Endsequence, |p| {
            let start = p.parenthesized(|p| Ok(p.at(Kind::Name).then(|| p.word())))?;
            let mut productions = Vec::new();
            while !at_end_of_list(p) {
                recovering(p, |p| production(p).map(|it| productions.push(it)))?;
            }
            Ok((start, productions))
        })
    })?;
    let Some(first) = productions.first() else { return fail(span, "a `randsequence` needs a production") };
    let start = start.unwrap_or(first.header.name);
    let subroutine = |production: &Production| {
        let arms = production.rules.iter().map(|rule| Ok((rule.weight.clone(), statement(rule, &productions)?)));
        let body =
            vec![Stmt { kind: StmtKind::RandCase(arms.collect::<Result<_>>()?), span: production.header.name.span }];
        Ok(Subroutine { body, ..production.header.clone() })
    };
    let productions = productions.iter().map(subroutine).collect::<Result<_>>()?;
    let ty = DataType { kind: TypeKind::Bit, signed: None, packed: Vec::new(), span };
    let broken = variable(ty, Ident { name: p.intern(RandSequence::BROKEN), span }, Vec::new());
    let start = Stmt { kind: StmtKind::Expr(start.into()), span: start.span };
    Ok(StmtKind::RandSequence(Box::new(RandSequence { broken, productions, start })))
}

fn variable(ty: DataType, name: Ident, unpacked: Vec<Dimension>) -> VarDecl {
    VarDecl {
        constant: false,
        lifetime: Some(Lifetime::Automatic),
        ty,
        names: vec![Declarator { name, unpacked, init: None }],
    }
}

fn number(value: usize, span: Span) -> Expr {
    Expr {
        kind: ExprKind::Int(IntLiteral { width: 32, sized: false, signed: true, bits: IntBits::Small(value as u64) }),
        span,
    }
}

fn block(decls: Vec<Decl>, body: Vec<Stmt>) -> StmtKind {
    StmtKind::Block(Box::new(Block { name: None, join: None, decls, body }))
}

fn production(p: &mut Parser<'_>) -> Result<Production> {
    let returns = if at_any_type(p) { Some(data_type(p)?) } else { None };
    let plain = void_function(p.name()?);
    let header = Subroutine {
        lifetime: Some(Lifetime::Automatic),
        returns: returns.or(plain.returns),
        ports: subroutine_ports(p)?,
        ..plain
    };
    p.expect(Kind::Colon)?;
    let mut rules = vec![rule(p)?];
    while p.eat(Kind::Bar) {
        rules.push(rule(p)?);
    }
    p.expect(Kind::Semicolon)?;
    Ok(Production { header, rules })
}

fn rule(p: &mut Parser<'_>) -> Result<Rule> {
    let span = p.token.span;
    let join = p.after(Kind::Rand, |p| {
        p.expect(Kind::Join)?;
        p.after(Kind::LParen, |p| p.before(Kind::RParen, expr))
    })?;
    let mut items = vec![spanned(p, item)?];
    while !matches!(p.token.kind, Kind::Bar | Kind::Semicolon | Kind::Colon) {
        items.push(spanned(p, item)?);
    }
    let mut weight = number(1, span);
    if p.eat(Kind::Colon) {
        p.expect(Kind::Eq)?;
        weight = primary(p)?;
        if p.at(Kind::LBrace) {
            items.push(spanned(p, item)?);
        }
    }
    Ok(Rule { weight, items, join, span })
}

fn item(p: &mut Parser<'_>) -> Result<StmtKind> {
    let produce = |p: &mut Parser<'_>| spanned(p, produce);
    match p.token.kind {
        Kind::LBrace => {
            p.bump();
            enclosed(p, Kind::RBrace, sequence).map(|(decls, body)| block(decls, body))
        }
        Kind::If => {
            p.bump();
            let arms = vec![(condition(p)?, produce(p)?)];
            Ok(StmtKind::If(Box::new(If { qualifier: None, arms, otherwise: p.after(Kind::Else, produce)? })))
        }
        Kind::Repeat => {
            let span = p.bump().span;
            let kind = StmtKind::Repeat(condition(p)?, produce(p)?.into());
            Ok(unless_broken(p, Stmt { kind, span }))
        }
        Kind::Case => {
            p.bump();
            enclosed(p, Kind::Endcase, |p| {
                let subject = condition(p)?;
                let mut items = Vec::new();
                let default = case_items(
                    p,
                    &mut items,
                    |p| expr(p).map(ValueRange::Value),
                    |p| p.before(Kind::Semicolon, produce),
                )?;
                Ok(StmtKind::Case(Box::new(Case {
                    qualifier: None,
                    is_full: false,
                    kind: CaseKind::Exact,
                    subject,
                    items,
                    default,
                })))
            })
        }
        _ => self::produce(p),
    }
}

/// A use of a production.
fn produce(p: &mut Parser<'_>) -> Result<StmtKind> {
    let name = p.name()?;
    let kind = ExprKind::Call(Box::new(Call { callee: name.into(), args: call_args(p)?, with: None }));
    let call = p.node(name.span, kind);
    Ok(unless_broken(p, Stmt { span: call.span, kind: StmtKind::Expr(call) }))
}

/// A statement, and after it a `break` if there has been one inside it.
fn unless_broken(p: &mut Parser<'_>, stmt: Stmt) -> StmtKind {
    let span = stmt.span;
    let arms =
        vec![(Ident { name: p.intern(RandSequence::BROKEN), span }.into(), Stmt { kind: StmtKind::Break, span })];
    block(
        Vec::new(),
        vec![stmt, Stmt { kind: StmtKind::If(Box::new(If { qualifier: None, arms, otherwise: None })), span }],
    )
}

/// Visits the statements of an item that are calls of productions, and what they call.
fn for_each_use<'s>(item: &'s mut Stmt, productions: &[Production], visit: &mut impl FnMut(&'s mut Stmt, usize)) {
    let called = match &item.kind {
        StmtKind::Expr(Expr { kind: ExprKind::Call(call), .. }) if let ExprKind::Name(name) = call.callee.kind => {
            productions.iter().position(|it| it.header.name.name == name)
        }
        _ => None,
    };
    if let Some(position) = called {
        return visit(item, position);
    }
    let inner: Vec<&mut Stmt> = match &mut item.kind {
        StmtKind::Block(block) => block.body.iter_mut().collect(),
        StmtKind::If(it) => it.arms.iter_mut().map(|(_, arm)| arm).chain(&mut it.otherwise).collect(),
        StmtKind::Case(it) => it.items.iter_mut().map(|(_, arm)| arm).chain(&mut it.default).collect(),
        StmtKind::Repeat(_, body) => vec![body],
        _ => Vec::new(),
    };
    inner.into_iter().for_each(|stmt| for_each_use(stmt, productions, visit));
}

/// What a rule does. The values of the productions in it are variables of their names, or arrays for those used twice.
fn statement(rule: &Rule, productions: &[Production]) -> Result<Stmt> {
    let span = rule.span;
    let mut items = rule.items.clone();
    let mut uses: Vec<Vec<&mut Stmt>> = productions.iter().map(|_| Vec::new()).collect();
    let mut order = Vec::new();
    items.iter_mut().for_each(|item| {
        for_each_use(item, productions, &mut |call, position| {
            uses[position].push(call);
            order.push(position);
        })
    });
    if let Some(bias) = &rule.join {
        let rules = |position: usize| {
            let Production { header, rules } = &productions[position];
            if !header.ports.is_empty() || rules.iter().any(|rule| rule.join.is_some()) {
                return Err(crate::parser::refusal(
                    span,
                    "productions with arguments or a `rand join` inside a `rand join`",
                ));
            }
            Ok(rules.iter().map(|rule| (rule.weight.clone(), rule.items.clone())).collect())
        };
        if order.len() != rule.items.len() {
            return fail(span, "`rand join` takes only productions of its own sequence");
        }
        let join = RandJoin { bias: bias.clone(), productions: order.into_iter().map(rules).collect::<Result<_>>()? };
        return Ok(Stmt { kind: StmtKind::RandJoin(join.into()), span });
    }
    let mut decls = Vec::new();
    for (Production { header, .. }, calls) in productions.iter().zip(uses) {
        let Some(ty) = header.returns.as_ref().filter(|ty| !matches!(ty.kind, TypeKind::Void) && !calls.is_empty())
        else {
            continue;
        };
        let name = Ident { span, ..header.name };
        let is_array = calls.len() > 1;
        let range = is_array
            .then(|| Dimension { kind: DimensionKind::Range(number(1, span), number(calls.len(), span)), span });
        decls.push(Decl::Var(variable(ty.clone(), name, range.into_iter().collect())));
        for (index, call) in (1..).zip(calls) {
            let StmtKind::Expr(value) = std::mem::replace(&mut call.kind, StmtKind::Null) else { continue };
            let target = if is_array {
                Expr { kind: ExprKind::Index(Box::new(name.into()), number(index, span).into()), span }
            } else {
                name.into()
            };
            call.kind = StmtKind::Assign(Box::new(Assign { target, kind: AssignKind::Blocking, timing: None, value }));
        }
    }
    Ok(Stmt { kind: block(decls, items), span })
}
