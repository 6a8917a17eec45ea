//! Attributes (IEEE 1800-2017 5.12). The lexer sets them aside, since they may stand almost anywhere.

use super::expr::expr;
use crate::Result;
use crate::ast::{Expr, ExprKind, Item, ItemKind};
use crate::parser::Parser;
use crate::token::Kind;

/// Appends the values that the attributes of the next item give, for the elaborator to check.
pub(super) fn attributes(p: &mut Parser<'_>, items: &mut Vec<Item>) {
    for text in p.attributes() {
        match p.parse_instead(&text, values) {
            Ok(values) => {
                let unchecked = values.into_iter().filter(|it| !matches!(it.kind, ExprKind::Int(_) | ExprKind::Str(_)));
                items.extend(unchecked.map(|it| Item { span: it.span, kind: ItemKind::Attribute(it.into()) }));
            }
            // The value has no effect on a run, so it may use what is not supported.
            Err(mistake) if mistake.is_unsupported() => {}
            Err(mistake) => p.report(*mistake),
        }
    }
}

fn values(p: &mut Parser<'_>) -> Result<Vec<Expr>> {
    let values = p.list(|p| {
        // Tools name their attributes without regard to keywords.
        p.bump();
        p.after(Kind::Eq, expr)
    })?;
    if !p.at(Kind::RParen) {
        return p.expected("`,` or `*)`");
    }
    Ok(values.into_iter().flatten().collect())
}
