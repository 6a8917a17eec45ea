//! Tagged values, and the patterns that take them apart (IEEE 1800-2017 11.9, 12.6).

use super::expr::operation;
use super::primary::postfix;
use super::stmt::{case_items, stmt};
use crate::Result;
use crate::ast::{CaseKind, Expr, ExprKind, If, MatchPattern, Predicate, Qualifier, StmtKind};
use crate::parser::Parser;
use crate::token::Kind;

fn at_primary(p: &Parser<'_>) -> bool {
    use Kind::*;
    matches!(p.token.kind, Name | SystemName | Literal | LParen | LBrace | TickBrace | Tagged)
}

/// `tagged member value`.
pub(super) fn tagged(p: &mut Parser<'_>) -> Result<ExprKind> {
    p.bump();
    let member = p.name()?;
    Ok(ExprKind::Tagged(member, if at_primary(p) { Some(p.nested(postfix)?.into()) } else { None }))
}

/// The rest of a condition that has `matches` or `&&&` in it.
pub(super) fn predicate(p: &mut Parser<'_>, first: Expr) -> Result<Expr> {
    let start = first.span;
    let mut terms = vec![(first, p.after(Kind::Matches, pattern)?)];
    guards(p, &mut terms)?;
    Ok(p.node(start, ExprKind::Predicate(Box::new(Predicate { kind: CaseKind::Exact, terms }))))
}

fn guards(p: &mut Parser<'_>, terms: &mut Vec<(Expr, Option<MatchPattern>)>) -> Result<()> {
    while let Some(term) = p.after(Kind::AmpAmpAmp, operation)? {
        p.lengthen_chain()?;
        terms.push((term, p.after(Kind::Matches, pattern)?));
    }
    Ok(())
}

/// The items of a `case … matches`, as the `if` that they amount to.
pub(super) fn case(
    p: &mut Parser<'_>,
    qualifier: Option<Qualifier>,
    kind: CaseKind,
    subject: &Expr,
) -> Result<StmtKind> {
    let label = |p: &mut Parser<'_>| {
        let start = p.token.span;
        let mut terms = vec![(subject.clone(), Some(pattern(p)?))];
        guards(p, &mut terms)?;
        Ok(p.node(start, ExprKind::Predicate(Box::new(Predicate { kind, terms }))))
    };
    let mut items = Vec::new();
    let otherwise = case_items(p, &mut items, label, stmt)?;
    if let Some(second) = items.iter().find_map(|(labels, _)| labels.get(1)) {
        return crate::fail(second.span, "an item has only one pattern");
    }
    let arms = items.into_iter().map(|(mut labels, body)| (labels.remove(0), body)).collect();
    Ok(StmtKind::If(Box::new(If { qualifier, arms, otherwise })))
}

fn pattern(p: &mut Parser<'_>) -> Result<MatchPattern> {
    use Kind::{Dot, DotStar, Tagged, TickBrace};
    p.nested(|p| match p.token.kind {
        Dot => p.expect(Dot).and_then(|()| p.name()).map(MatchPattern::Variable),
        DotStar => p.expect(DotStar).map(|()| MatchPattern::Any),
        Tagged => {
            p.bump();
            let member = p.name()?;
            let has_value = at_primary(p) || p.at(Dot) || p.at(DotStar);
            Ok(MatchPattern::Tagged(member, if has_value { Some(pattern(p)?.into()) } else { None }))
        }
        TickBrace => {
            let start = p.bump().span;
            let members = p.list_until(Kind::RBrace, |p| {
                let is_named = p.at(Kind::Name) && p.peek(1) == Kind::Colon;
                let name = if is_named { Some(p.before(Kind::Colon, Parser::name)?) } else { None };
                Ok((name, pattern(p)?))
            })?;
            Ok(MatchPattern::Members(members, p.since(start)))
        }
        Kind::LParen if matches!(p.peek(1), Dot | DotStar | Tagged | TickBrace) => p.parenthesized(pattern),
        _ => operation(p).map(MatchPattern::Constant),
    })
}
