//! Types the unary and binary operators.

use super::checker::Checker;
use super::report::Reason;
use super::table::{Term, Ty};
use crate::Diagnostic;
use crate::ast::{BinaryOp, ExprId, UnaryOp};
use crate::types::Class;

const SUBTRACTION: &str = "these cannot be subtracted";
const LOGIC: Reason<'_> = Reason::Rule("a logical operator takes `Bool`s");

impl Checker<'_> {
    pub fn unary(&mut self, operator: UnaryOp, operand: ExprId) -> Ty {
        match operator {
            UnaryOp::Negate => self.infer_in(operand, Class::Number, Reason::Rule("this cannot be negated")),
            UnaryOp::Not => {
                self.check(operand, Ty::BOOL, LOGIC);
                Ty::BOOL
            }
        }
    }

    pub fn binary(&mut self, operator: BinaryOp, left: ExprId, right: ExprId) -> Ty {
        use BinaryOp::*;
        let mut compare = |class| {
            self.alike(left, right, class, "these cannot be compared");
            Ty::BOOL
        };
        match operator {
            Equal | NotEqual => compare(Class::Equatable),
            Less | LessOrEqual | Greater | GreaterOrEqual => compare(Class::Ordered),
            Add => self.alike(left, right, Class::Addable, "these cannot be added"),
            Subtract => self.alike(left, right, Class::Number, SUBTRACTION),
            Multiply => self.alike(left, right, Class::Number, "these cannot be multiplied"),
            Divide | Remainder => self.alike(left, right, Class::Number, "these cannot be divided"),
            And | Or | Implies => {
                self.check(left, Ty::BOOL, LOGIC);
                self.given(left, operator != Or, |this| this.check(right, Ty::BOOL, LOGIC));
                Ty::BOOL
            }
            Concat => self.concat(left, right),
            Update => self.update(left, right),
        }
    }

    /// Two operands of one type, or one of the mixtures that the language allows.
    fn alike(&mut self, left: ExprId, right: ExprId, class: Class, message: &str) -> Ty {
        let a = self.infer(left);
        let b = self.infer(right);
        // Of all that an option of type `Path` takes, only a `Path` can be added to.
        if class == Class::Addable && matches!(self.table.term(a), Term::Var(var) if var.classes.imply(Class::Readable))
        {
            self.expect(left, Ty::PATH, a, Reason::Rule(message));
        }
        let fits = match (self.table.resolve(a), self.table.resolve(b)) {
            (Ty::INT, Ty::FLOAT) | (Ty::FLOAT, Ty::INT) => return Ty::FLOAT,
            (Ty::PATH, _) if class == Class::Addable => {
                self.expect(right, Ty::STRING, b, Reason::Rule("only a `String` can be added to a `Path`"))
            }
            (_, Ty::INT | Ty::FLOAT) if message == SUBTRACTION && matches!(self.table.term(a), Term::Function(..)) => {
                self.report(|_| {
                    Diagnostic::error(message)
                        .label(left, "this is a function")
                        .help("a negative argument needs parentheses: `f (-1)`")
                });
                false
            }
            (Ty::ERROR, _) | (_, Ty::ERROR) => false,
            _ => {
                self.require(left, class, a, Reason::Rule(message))
                    && self.expect(right, a, b, Reason::Agreement(message, left))
            }
        };
        if fits { a } else { Ty::ERROR }
    }

    fn concat(&mut self, left: ExprId, right: ExprId) -> Ty {
        let found = self.infer(left);
        let element = self.table.fresh();
        let list = self.table.list(element);
        let message = match self.table.resolve(found) {
            Ty::STRING => "`++` joins lists; strings are joined with `+`",
            _ => "`++` joins lists",
        };
        if !self.expect(left, list, found, Reason::Rule(message)) {
            self.infer(right);
            return Ty::ERROR;
        }
        self.check(right, list, Reason::Agreement("`++` joins lists of one type", left));
        list
    }
}
