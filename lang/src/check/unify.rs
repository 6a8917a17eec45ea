//! Makes two types equal, or makes one meet a constraint.

use super::table::{Field, Row, Table, Term, Ty, Var};
use crate::types::{Class, Classes, Shape};
use crate::{Name, limits};

/// Why two types could not be made equal.
pub struct Mismatch {
    pub cause: Cause,
    /// The fields that lead to the cause, innermost first.
    pub fields: Vec<Name>,
}

pub enum Cause {
    Differ {
        expected: Ty,
        found: Ty,
    },
    /// The record `found` lacks this field.
    Missing {
        field: Name,
        found: Ty,
    },
    /// The record `expected` has no place for this field.
    Unexpected {
        field: Name,
        expected: Ty,
    },
    Unmet(Class, Ty),
    Infinite,
}

type Outcome = Result<(), Mismatch>;

fn fail(cause: Cause) -> Outcome {
    Err(Mismatch { cause, fields: Vec::new() })
}

fn within(field: &Field, outcome: Outcome) -> Outcome {
    outcome.map_err(|mut mismatch| {
        mismatch.fields.push(field.name.clone());
        mismatch
    })
}

impl Table {
    pub fn unify(&mut self, expected: Ty, found: Ty) -> Outcome {
        let expected = self.resolve(expected);
        let found = self.resolve(found);
        if expected == found || !self.spend(1) {
            return Ok(());
        }
        limits::with_stack(|| match (self.term(expected), self.term(found)) {
            (Term::Var(var), _) if var.rigid.is_none() => self.bind(expected, &var, found),
            (_, Term::Var(var)) if var.rigid.is_none() => {
                self.bind(found, &var, expected).map_err(|mismatch| match mismatch.cause {
                    Cause::Unmet(..) => Mismatch { cause: Cause::Differ { expected, found }, fields: Vec::new() },
                    _ => mismatch,
                })
            }
            (Term::Error, _) | (_, Term::Error) => Ok(()),
            (Term::List(a), Term::List(b)) | (Term::Map(a), Term::Map(b)) => self.unify(a, b),
            (Term::Function(a_from, a_to), Term::Function(b_from, b_to)) => {
                self.unify(a_from, b_from)?;
                self.unify(a_to, b_to)
            }
            (Term::Record(..), Term::Record(..)) => self.unify_records(expected, found),
            (Term::State(a), Term::State(b)) if (a.origin, &a.name) == (b.origin, &b.name) => Ok(()),
            _ => fail(Cause::Differ { expected, found }),
        })
    }

    fn bind(&mut self, variable: Ty, var: &Var, ty: Ty) -> Outcome {
        for (inner, inner_var) in self.variables(ty) {
            if inner == variable {
                return fail(Cause::Infinite);
            } else if inner_var.level > var.level {
                self.set(inner, Term::Var(Var { level: var.level, ..inner_var }));
            }
        }
        // A walk that ran out of fuel may have missed a cycle.
        if !self.is_exhausted() {
            self.require_all(var.classes, ty)?;
            self.set(variable, Term::Link(ty));
        }
        Ok(())
    }

    fn unify_records(&mut self, expected: Ty, found: Ty) -> Outcome {
        let (Some(a), Some(b)) = (self.row(expected), self.row(found)) else { return Ok(()) };
        self.spend(a.fields.len() + b.fields.len());
        let differ = || fail(Cause::Differ { expected, found });
        let only = |row: &Row, other: &Row| -> Vec<Field> {
            row.fields.iter().filter(|field| other.get(&field.name).is_none()).cloned().collect()
        };
        let only_a = only(&a, &b);
        let only_b = only(&b, &a);
        let a_grows = self.can_grow(a.tail);
        let b_grows = self.can_grow(b.tail);
        if a.tail == b.tail && a_grows && !(only_a.is_empty() && only_b.is_empty()) {
            return differ();
        }
        // Of two different states, that they differ matters more than how their tags do.
        let is_state = |table: &mut Table, tail| matches!(table.term(tail), Term::State(_));
        let has_state = is_state(self, a.tail) || is_state(self, b.tail);
        if !a_grows && !b_grows && has_state && self.unify(a.tail, b.tail).is_err() {
            return differ();
        }
        for field in &only_b {
            if !a_grows && !self.can_lack(a.tail, field) {
                return fail(Cause::Unexpected { field: field.name.clone(), expected });
            }
        }
        for field in &only_a {
            if !b_grows && !self.can_lack(b.tail, field) {
                return fail(Cause::Missing { field: field.name.clone(), found });
            }
        }
        // The tails come before the fields, whose types may mention them.
        let tails = match (a_grows, b_grows) {
            (true, true) if a.tail != b.tail => {
                let rest = self.fresh();
                self.grow(a.tail, only_b, rest).and_then(|()| self.grow(b.tail, only_a, rest))
            }
            (true, false) => self.grow(a.tail, only_b, b.tail),
            (false, true) => self.grow(b.tail, only_a, a.tail),
            _ => self.unify(a.tail, b.tail),
        };
        match tails {
            Err(Mismatch { cause: Cause::Unmet(class, _), .. }) => return fail(Cause::Unmet(class, found)),
            Err(Mismatch { cause: Cause::Differ { .. }, .. }) => return differ(),
            other => other?,
        }
        for wanted in a.fields.iter() {
            let Some(given) = b.get(&wanted.name) else { continue };
            if self.unify(wanted.presence, given.presence).is_err() {
                let field = wanted.name.clone();
                let is_needed = self.resolve(wanted.presence) == Ty::PRESENT;
                return fail(if is_needed {
                    Cause::Missing { field, found }
                } else {
                    Cause::Unexpected { field, expected }
                });
            } else if self.resolve(wanted.presence) != Ty::ABSENT {
                within(wanted, self.unify(wanted.ty, given.ty))?;
            }
        }
        Ok(())
    }

    fn can_grow(&mut self, tail: Ty) -> bool {
        matches!(self.term(tail), Term::Var(Var { rigid: None, .. }) | Term::Error)
    }

    /// Whether a record that ends in `tail` and does not list `field` agrees with one that does.
    fn can_lack(&mut self, tail: Ty, field: &Field) -> bool {
        // A rigid tail may hide the field, with any type.
        !matches!(self.term(tail), Term::Var(_)) && self.unify(field.presence, Ty::ABSENT).is_ok()
    }

    fn grow(&mut self, tail: Ty, fields: Vec<Field>, rest: Ty) -> Outcome {
        let grown = if fields.is_empty() { rest } else { self.record(fields, rest) };
        self.unify(tail, grown)
    }

    fn require_all(&mut self, classes: Classes, ty: Ty) -> Outcome {
        classes.iter().try_for_each(|class| self.require(class, ty))
    }

    pub fn require(&mut self, class: Class, ty: Ty) -> Outcome {
        let ty = self.resolve(ty);
        let admit = |shape| if class.admits(shape) { Ok(()) } else { fail(Cause::Unmet(class, ty)) };
        if !self.spend(1) {
            return Ok(());
        }
        limits::with_stack(|| match self.term(ty) {
            Term::Var(var) if var.classes.imply(class) => Ok(()),
            Term::Var(var @ Var { rigid: None, .. }) if let Some(classes) = var.classes.with(class) => {
                self.set(ty, Term::Var(Var { classes, ..var.clone() }));
                Ok(())
            }
            Term::Var(_) => fail(Cause::Unmet(class, ty)),
            Term::Basic(shape) => admit(shape),
            Term::List(element) => admit(Shape::List).and_then(|()| self.require(class, element)),
            Term::Map(value) => admit(Shape::Map).and_then(|()| self.require(class, value)),
            Term::Function(..) => admit(Shape::Function),
            Term::State(_) => admit(Shape::File),
            Term::Marker => admit(Shape::Record),
            Term::Record(..) => self.require_of_record(class, ty),
            Term::Link(_) | Term::Error => Ok(()),
        })
    }

    fn require_of_record(&mut self, class: Class, record: Ty) -> Outcome {
        let Some(Row { fields, tail }) = self.row(record) else { return Ok(()) };
        let must_be_file = class.admits(Shape::File) && !class.admits(Shape::Record);
        let is_possible = must_be_file || class.admits(Shape::Record);
        if !is_possible || self.require(if must_be_file { Class::File } else { class }, tail).is_err() {
            return fail(Cause::Unmet(class, record));
        }
        let is_file = match self.term(tail) {
            Term::Var(var) => var.classes.imply(Class::File),
            term => matches!(term, Term::State(_)),
        };
        let holds_for_fields = !is_file && class != Class::Record;
        for field in fields.iter() {
            if holds_for_fields && self.resolve(field.presence) != Ty::ABSENT {
                within(field, self.require(class, field.ty))?;
            }
        }
        Ok(())
    }
}
