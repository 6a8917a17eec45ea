//! Finds and checks the types of expressions.
//!
//! An expected type is pushed down into lists, records, branches and functions, so that a
//! message points at the part that is wrong and not at the whole.

use super::checker::Checker;
use super::report::Reason;
use super::table::{Term, Ty};
use crate::ast::{Expr, ExprId, Part};
use crate::shell::{Quoting, Scanner};
use crate::types::Class;
use crate::{Diagnostic, limits};

const CONDITION: Reason<'_> = Reason::Rule("a condition must be a `Bool`");

impl Checker<'_> {
    pub fn infer(&mut self, id: ExprId) -> Ty {
        let ty = limits::with_stack(|| self.infer_here(id));
        self.observe(id, ty);
        ty
    }

    fn infer_here(&mut self, id: ExprId) -> Ty {
        let decl = self.decl;
        match decl[id] {
            Expr::Bool(_) => Ty::BOOL,
            Expr::Int(_) => Ty::INT,
            Expr::Float(_) => Ty::FLOAT,
            Expr::String(ref parts) => self.text(parts, "this cannot be put in a string", Ty::STRING),
            Expr::Path(ref parts) => self.text(parts, "this cannot be put in a path", Ty::PATH),
            Expr::Command(ref parts) => self.command(parts),
            Expr::Local { up, slot } => self.local(id, up, slot),
            Expr::Global(namespace, ref name) => self.global(id, namespace, name),
            Expr::Option { ref name, fallback } => {
                let ty = self.option(id, name);
                if let Some(fallback) = fallback {
                    self.check(fallback, ty, Reason::Named("fallback for the option", name));
                }
                ty
            }
            Expr::OptionIsSet(ref name) => {
                self.option(id, name);
                Ty::BOOL
            }
            Expr::List(ref items) => self.list(items),
            Expr::Map(ref entries) => self.map(entries),
            Expr::Record(ref fields) => self.record(fields),
            Expr::Select { record, ref path, fallback } => self.select(record, path, fallback),
            Expr::Has { record, ref path } => self.has(record, path),
            Expr::Function { ref param, body } => {
                let (from, slots) = self.parameter(param);
                let to = self.in_frame(slots, |this| {
                    this.defaults(param);
                    this.infer(body)
                });
                self.table.function(from, to)
            }
            Expr::Apply { .. } => self.call(id),
            Expr::Let { ref bindings, body } => self.let_in(bindings, |this| this.infer(body)),
            Expr::If { condition, then, otherwise } => {
                self.check(condition, Ty::BOOL, CONDITION);
                let ty = self.given(condition, true, |this| this.infer(then));
                let reason = Reason::Agreement("the branches of this `if` have different types", then);
                self.given(condition, false, |this| this.check(otherwise, ty, reason));
                ty
            }
            Expr::Assert { condition, body } => {
                self.check(condition, Ty::BOOL, CONDITION);
                self.given(condition, true, |this| this.infer(body))
            }
            Expr::Unary(operator, operand) => self.unary(operator, operand),
            Expr::Binary(operator, left, right) => self.binary(operator, left, right),
            Expr::Derive(ref derive) => self.derive(derive),
            Expr::Any | Expr::Error => Ty::ERROR,
        }
    }

    pub fn check(&mut self, id: ExprId, expected: Ty, reason: Reason<'_>) {
        self.observe(id, expected);
        let decl = self.decl;
        limits::with_stack(|| match (&decl[id], self.table.term(expected)) {
            (&Expr::If { condition, then, otherwise }, term) if !matches!(term, Term::Var(_)) => {
                self.check(condition, Ty::BOOL, CONDITION);
                self.given(condition, true, |this| this.check(then, expected, reason));
                self.given(condition, false, |this| this.check(otherwise, expected, reason));
            }
            (&Expr::Let { ref bindings, body }, _) => {
                self.let_in(bindings, |this| this.check(body, expected, reason));
            }
            (Expr::List(items), Term::List(element)) if !matches!(self.table.term(element), Term::Var(_)) => {
                self.elements(items, element, reason.for_part());
            }
            (Expr::Record(fields), Term::Record(..)) if self.table.state(expected).is_none() => {
                self.check_record(id, fields, expected, reason);
            }
            (&Expr::Function { ref param, body }, Term::Function(from, to)) => {
                let (taken, slots) = self.parameter(param);
                let found = self.table.function(taken, to);
                let fits = self.table.unify(taken, from).is_ok() || self.expect(id, expected, found, reason);
                self.in_frame(slots, |this| {
                    this.defaults(param);
                    let reason = match reason {
                        Reason::Annotation(_) => reason,
                        _ => Reason::Rule("this function returns the wrong type"),
                    };
                    this.check(body, if fits { to } else { Ty::ERROR }, reason);
                });
            }
            _ => {
                let found = self.infer(id);
                self.expect(id, expected, found, reason);
            }
        });
    }

    /// Infers the type, which must meet `class`.
    pub fn infer_in(&mut self, id: ExprId, class: Class, reason: Reason<'_>) -> Ty {
        let ty = self.infer(id);
        if self.require(id, class, ty, reason) { ty } else { Ty::ERROR }
    }

    fn list(&mut self, items: &[ExprId]) -> Ty {
        let Some((&first, others)) = items.split_first() else {
            let element = self.table.fresh();
            return self.table.list(element);
        };
        let element = self.infer(first);
        self.elements(others, element, Reason::Agreement("the elements of this list have different types", first));
        self.table.list(element)
    }

    fn map(&mut self, entries: &[(ExprId, ExprId)]) -> Ty {
        let element = self.table.fresh();
        for &(key, value) in entries {
            self.check(key, Ty::STRING, Reason::Rule("the keys of a map are strings"));
            self.check(value, element, Reason::Agreement("the values of this map have different types", entries[0].1));
        }
        self.table.map(element)
    }

    fn elements(&mut self, items: &[ExprId], element: Ty, reason: Reason<'_>) {
        for &item in items {
            self.check(item, element, reason);
        }
    }

    fn text(&mut self, parts: &[Part], message: &str, ty: Ty) -> Ty {
        for part in parts {
            if let Part::Splice(id) = *part {
                self.infer_in(id, Class::Text, Reason::Rule(message));
            }
        }
        ty
    }

    fn command(&mut self, parts: &[Part]) -> Ty {
        let mut scanner = Scanner::default();
        for part in parts {
            match *part {
                Part::Text(ref text) => scanner.text(text),
                Part::Splice(id) => self.argument(id, scanner.argument()),
            }
        }
        Ty::COMMAND
    }

    fn argument(&mut self, id: ExprId, quoting: Quoting) {
        let (place, help) = match quoting {
            Quoting::Arithmetic => {
                return self.check(id, Ty::INT, Reason::Rule("only an `Int` can be put in the shell's arithmetic"));
            }
            Quoting::HereDocument => ("a here-document", "pipe the text in instead: `printf '%s\\n' ${…} | …`"),
            Quoting::Backticks => ("the shell's own backticks", "write `$( … )` instead"),
            // `${HOME:-x}` happens to read as a function.
            _ if matches!(self.decl[id], Expr::Function { .. }) => {
                self.report(|_| {
                    Diagnostic::error("a function cannot be an argument of a command")
                        .label(id, "`${…}` holds a fud expression")
                        .help("for the shell's own, write `\\${…}`")
                });
                return;
            }
            _ => {
                self.infer_in(id, Class::Argument, Reason::Rule("this cannot be an argument of a command"));
                return;
            }
        };
        self.infer(id);
        self.report(|_| {
            Diagnostic::error(format!("nothing can be interpolated in {place}"))
                .label(id, "this could not be kept as one argument")
                .help(help)
        });
    }
}
