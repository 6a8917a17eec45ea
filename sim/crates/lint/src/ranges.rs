//! Constant selects that lie outside their vector or array.

use fud3_sim_verilog::typed::{ExprKind, Node};
use fud3_sim_verilog_syntax::Lint;
use fud3_source::Diagnostic;

pub(crate) fn check(node: Node) -> Option<Diagnostic> {
    let (Node::Expr(select) | Node::Target(select)) = node else { return None };
    let (low, count) = match &select.kind {
        ExprKind::Element(_, index) => (index.as_integer()?, 1),
        ExprKind::Slice(slice) => (slice.index.as_integer()?.checked_add(slice.first)?, slice.count),
        _ => return None,
    };
    let (_, range) = select.base()?.ty.dimension()?;
    let high = low.saturating_add(i64::from(count) - 1);
    let outside = [low, high].into_iter().find(|&index| !range.contains(index))?;
    Some(Lint::SelRange.at(select.span, format!("the index {outside} is outside the range {range}")))
}
