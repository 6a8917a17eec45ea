//! Lets `if r ? a then r.a else …` read a field that may be absent, where the test protects it.

use super::checker::Checker;
use crate::Name;
use crate::ast::{BinaryOp, Expr, ExprId, Ident, Namespace, UnaryOp};

/// A name, and the fields under it that are known to be there.
pub struct Guard<'a> {
    subject: Subject<'a>,
    path: &'a [Ident],
}

#[derive(PartialEq)]
enum Subject<'a> {
    Local { frame: usize, slot: u32 },
    Global(&'a Name),
}

impl<'a> Checker<'a> {
    /// Runs `step` on code that is evaluated only if `condition` is `outcome`.
    pub fn given<T>(&mut self, condition: ExprId, outcome: bool, step: impl FnOnce(&mut Self) -> T) -> T {
        let decl = self.decl;
        let outer = self.guards.len();
        let mut facts = vec![(condition, outcome)];
        while let Some((id, holds)) = facts.pop() {
            match (&decl[id], holds) {
                (Expr::Has { record, path }, true) => {
                    self.guards.extend(self.subject(*record).map(|subject| Guard { subject, path }));
                }
                (&Expr::Unary(UnaryOp::Not, operand), _) => facts.push((operand, !holds)),
                (&Expr::Binary(BinaryOp::And, left, right), true)
                | (&Expr::Binary(BinaryOp::Or, left, right), false) => {
                    facts.extend([(left, holds), (right, holds)]);
                }
                _ => {}
            }
        }
        let result = step(self);
        self.guards.truncate(outer);
        result
    }

    /// How many of the first fields of `record.path` have been tested for.
    pub fn guarded_steps(&self, record: ExprId, path: &[Ident]) -> usize {
        let subject = self.subject(record);
        let guards = self.guards.iter().filter(|guard| Some(&guard.subject) == subject.as_ref());
        let shared = |guard: &Guard<'_>| guard.path.iter().zip(path).take_while(|(a, b)| a.text == b.text).count();
        guards.map(shared).max().unwrap_or(0)
    }

    fn subject(&self, id: ExprId) -> Option<Subject<'a>> {
        match self.decl[id] {
            Expr::Local { up, slot } => Some(Subject::Local { frame: self.frames.len() - 1 - up as usize, slot }),
            Expr::Global(Namespace::Value, ref name) => Some(Subject::Global(name)),
            _ => None,
        }
    }
}
