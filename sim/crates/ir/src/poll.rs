//! Recognizes a loop that only looks at some conditions after each wait.

use crate::{Expr, ExprKind, Node, Stmt, Trigger};

/// A loop such as `while (!done) @(posedge clk);` or `forever @(posedge clk) if (failed) …`. For as long as its
/// conditions keep their idle values, waking its thread changes nothing.
pub struct Poll<'a> {
    pub triggers: &'a [Trigger],
    /// Each with its idle value. They only read variables and locals.
    pub conditions: Vec<(&'a Expr, bool)>,
}

impl<'a> Poll<'a> {
    pub fn of(stmt: &'a Stmt) -> Option<Self> {
        let Stmt::While { condition, body, .. } = stmt else { return None };
        let mut poll = Self { triggers: &[], conditions: vec![(condition, true)] };
        poll.add(body)?;
        (!poll.triggers.is_empty() && poll.conditions.iter().all(|(condition, _)| condition.only_reads()))
            .then_some(poll)
    }

    fn add(&mut self, body: &'a [Stmt]) -> Option<()> {
        body.iter().try_for_each(|stmt| match stmt {
            Stmt::Block(_, body) => self.add(body),
            Stmt::Await(triggers) => std::mem::replace(&mut self.triggers, triggers).is_empty().then_some(()),
            Stmt::If { arms, otherwise } if otherwise.is_empty() => {
                self.conditions.extend(arms.iter().map(|(condition, _)| (condition, false)));
                Some(())
            }
            // An assertion does something only when its condition fails.
            Stmt::If { arms, .. }
                if let [(condition, body)] = &arms[..]
                    && body.is_empty() =>
            {
                self.conditions.push((condition, true));
                Some(())
            }
            _ => None,
        })
    }
}

impl Expr {
    /// Whether it calls nothing, so that its value follows from variables and locals alone.
    pub fn only_reads(&self) -> bool {
        let calls = |kind: &ExprKind| matches!(kind, ExprKind::Call(_) | ExprKind::Builtin(_) | ExprKind::After(..));
        !Node::Expr(self).any(&mut |node| matches!(node, Node::Expr(expr) if calls(&expr.kind)))
    }
}
