//! Gives a row of binary operators its structure, with Nix's precedences.

use std::iter::Peekable;
use std::slice;

use super::Lowering;
use crate::ast::{BinaryOp, Expr, ExprId};
use crate::syntax::tree::NodeId;
use crate::{Diagnostic, Span, limits};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Grouping {
    Left,
    Right,
    Neither,
}

/// An operator's meaning (none for the pipe, which is a call), precedence and grouping.
fn describe(operator: &str) -> (Option<BinaryOp>, u8, Grouping) {
    use {BinaryOp::*, Grouping::*};
    let (meaning, precedence, grouping) = match operator {
        "++" => (Concat, 9, Right),
        "*" => (Multiply, 8, Left),
        "/" => (Divide, 8, Left),
        "%" => (Remainder, 8, Left),
        "+" => (Add, 7, Left),
        "-" => (Subtract, 7, Left),
        "//" => (Update, 6, Left),
        "<" => (Less, 5, Neither),
        "<=" => (LessOrEqual, 5, Neither),
        ">" => (Greater, 5, Neither),
        ">=" => (GreaterOrEqual, 5, Neither),
        "==" => (Equal, 4, Neither),
        "!=" => (NotEqual, 4, Neither),
        "&&" => (And, 3, Left),
        "||" => (Or, 2, Left),
        "->" => (Implies, 1, Right),
        _ => return (None, 0, Left),
    };
    (Some(meaning), precedence, grouping)
}

/// Higher binds tighter.
pub fn precedence(operator: &str) -> u8 {
    describe(operator).1
}

type Row<'r> = Peekable<slice::Iter<'r, (Span, NodeId)>>;

impl Lowering<'_> {
    pub(super) fn chain(&mut self, first: NodeId, rest: &[(Span, NodeId)]) -> ExprId {
        self.climb(first, &mut rest.iter().peekable(), 0).0
    }

    /// Takes operators from `row` while they bind at least as tightly as `floor`. The span
    /// includes the operands' parentheses.
    fn climb(&mut self, first: NodeId, row: &mut Row<'_>, floor: u8) -> (ExprId, Span) {
        let mut left = self.expr(first);
        let mut span = self.tree.span(first);
        let mut previous = None;
        while let Some(&(operator, operand)) = row.next_if(|next| precedence(self.spelling(next.0)) >= floor) {
            let (meaning, precedence, grouping) = describe(self.spelling(operator));
            let floor = precedence + u8::from(grouping != Grouping::Right);
            let (right, right_span) = limits::with_stack(|| self.climb(operand, row, floor));
            let expr = match meaning {
                _ if grouping == Grouping::Neither && previous == Some(precedence) => self.fail(
                    Diagnostic::error("comparisons cannot be chained")
                        .label(operator, "this is a second comparison")
                        .help("join two comparisons with `&&`"),
                ),
                Some(meaning) => Expr::Binary(meaning, left, right),
                None => Expr::Apply { function: right, argument: left },
            };
            span.end = right_span.end;
            (left, previous) = (self.add(expr, span), Some(precedence));
        }
        (left, span)
    }
}
