//! The types that inference works on: a graph of terms, whose variables are bound in place.
//!
//! A record is some fields and a tail. The tail is a variable, more fields, `End`, or a state: a
//! file is the record of its tags that ends in its state. So `r: r.sorted` takes records and
//! files alike, and needs no rule of its own. Whether a field is there is a term too (Rémy).

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::types::{Class, Classes, Shape, StateType};
use crate::{Name, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty(u32);

impl Ty {
    pub const BOOL: Ty = Ty(0);
    pub const INT: Ty = Ty(1);
    pub const FLOAT: Ty = Ty(2);
    pub const STRING: Ty = Ty(3);
    pub const PATH: Ty = Ty(4);
    pub const COMMAND: Ty = Ty(5);
    pub const TOOL: Ty = Ty(6);
    pub const ENVIRONMENT: Ty = Ty(7);
    pub const ERROR: Ty = Ty(8);
    pub const END: Ty = Ty(9);
    pub const PRESENT: Ty = Ty(10);
    pub const ABSENT: Ty = Ty(11);
}

/// The level of a variable that each use of its `let` replaces with a new one.
pub const GENERIC: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub enum Term {
    Var(Var),
    Link(Ty),
    Basic(Shape),
    List(Ty),
    Map(Ty),
    Function(Ty, Ty),
    /// The fields are sorted.
    Record(Rc<[Field]>, Ty),
    State(Arc<StateType>),
    /// `END`, `PRESENT` or `ABSENT`, each equal only to itself.
    Marker,
    Error,
}

#[derive(Clone, Debug)]
pub struct Var {
    /// How many `let`s deep the outermost use of the variable is.
    pub level: u32,
    pub classes: Classes,
    /// Set for a variable of an annotation, which the annotated code must not narrow.
    pub rigid: Option<Name>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: Name,
    pub presence: Ty,
    pub ty: Ty,
}

impl Field {
    pub fn present(name: &Name, ty: Ty) -> Field {
        Field { name: name.clone(), presence: Ty::PRESENT, ty }
    }
}

/// All the fields of a record, and a tail that holds no more.
pub struct Row {
    pub fields: Rc<[Field]>,
    pub tail: Ty,
}

impl Row {
    pub fn get(&self, name: &str) -> Option<&Field> {
        let at = self.fields.binary_search_by(|field| (*field.name).cmp(name)).ok()?;
        Some(&self.fields[at])
    }
}

pub struct Table {
    terms: Vec<Term>,
    /// Whether each term is known to hold no variable, so that walks can skip it.
    is_ground: Vec<bool>,
    pub level: u32,
    /// Steps left. Types can double in size with each `let`, so work has to be bounded.
    fuel: usize,
}

impl Table {
    pub fn new(expressions: usize) -> Table {
        use Shape::*;
        let mut terms = Vec::with_capacity(32);
        terms.extend([Bool, Int, Float, String, Path, Command, Tool, Environment].map(Term::Basic));
        terms.extend([Term::Error, Term::Marker, Term::Marker, Term::Marker]);
        let fuel = limits::INFERENCE_STEPS + expressions * limits::INFERENCE_STEPS_PER_EXPRESSION;
        Table { is_ground: vec![true; terms.len()], terms, level: 0, fuel }
    }

    /// Pays for `steps`. Once this fails, every operation gives up at once.
    pub fn spend(&mut self, steps: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(steps);
        self.fuel > 0
    }

    pub fn is_exhausted(&self) -> bool {
        self.fuel == 0
    }

    pub fn add(&mut self, term: Term) -> Ty {
        self.terms.push(term);
        self.is_ground.push(false);
        Ty(self.terms.len() as u32 - 1)
    }

    pub fn set(&mut self, ty: Ty, term: Term) {
        self.terms[ty.0 as usize] = term;
    }

    pub fn fresh(&mut self) -> Ty {
        self.fresh_in(Classes::default())
    }

    pub fn fresh_in(&mut self, classes: impl Into<Classes>) -> Ty {
        self.add(Term::Var(Var { level: self.level, classes: classes.into(), rigid: None }))
    }

    pub fn list(&mut self, element: Ty) -> Ty {
        self.add(Term::List(element))
    }

    pub fn map(&mut self, value: Ty) -> Ty {
        self.add(Term::Map(value))
    }

    pub fn function(&mut self, from: Ty, to: Ty) -> Ty {
        self.add(Term::Function(from, to))
    }

    pub fn record(&mut self, mut fields: Vec<Field>, tail: Ty) -> Ty {
        fields.sort_by(|a, b| a.name.cmp(&b.name));
        self.add(Term::Record(fields.into(), tail))
    }

    /// Follows links, and shortens them for next time.
    pub fn resolve(&mut self, mut ty: Ty) -> Ty {
        while let Term::Link(next) = self.terms[ty.0 as usize] {
            if let Term::Link(after) = self.terms[next.0 as usize] {
                self.set(ty, Term::Link(after));
            }
            ty = next;
        }
        ty
    }

    pub fn term(&mut self, ty: Ty) -> Term {
        let ty = self.resolve(ty);
        self.terms[ty.0 as usize].clone()
    }

    /// The fields of a record or a file.
    pub fn row(&mut self, ty: Ty) -> Option<Row> {
        let ty = self.resolve(ty);
        let Term::Record(mut fields, mut tail) = self.term(ty) else { return None };
        if let Term::Record(..) = self.term(tail) {
            let mut all = fields.to_vec();
            while let Term::Record(more, further) = self.term(tail) {
                all.extend_from_slice(&more);
                tail = further;
            }
            self.spend(all.len() / 8);
            all.sort_by(|a, b| a.name.cmp(&b.name));
            all.dedup_by(|a, b| a.name == b.name);
            fields = all.into();
            self.set(ty, Term::Record(fields.clone(), tail));
        }
        Some(Row { fields, tail: self.resolve(tail) })
    }

    /// The state of a file.
    pub fn state(&mut self, ty: Ty) -> Option<Arc<StateType>> {
        let tail = self.row(ty)?.tail;
        match self.term(tail) {
            Term::State(state) => Some(state),
            _ => None,
        }
    }

    /// The unbound variables in a type.
    pub fn variables(&mut self, ty: Ty) -> Vec<(Ty, Var)> {
        let root = self.resolve(ty);
        if self.is_ground[root.0 as usize] {
            return Vec::new();
        }
        let mut found = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending = vec![root];
        while let Some(ty) = pending.pop() {
            let ty = self.resolve(ty);
            if self.is_ground[ty.0 as usize] || !seen.insert(ty) || !self.spend(1) {
                continue;
            }
            match self.term(ty) {
                Term::Var(var) => found.push((ty, var)),
                Term::List(element) | Term::Map(element) => pending.push(element),
                Term::Function(from, to) => pending.extend([from, to]),
                Term::Record(fields, tail) => {
                    pending.extend(fields.iter().flat_map(|field| [field.presence, field.ty]));
                    pending.push(tail);
                }
                _ => {}
            }
        }
        self.is_ground[root.0 as usize] = found.is_empty();
        found
    }

    /// Keeps the `Decodable` variables of a type from becoming generic. Only a whole declaration is
    /// evaluated anew for each type that it is used as, so a local name has to have just one.
    pub fn pin_decoded(&mut self, ty: Ty) {
        for (ty, var) in self.variables(ty) {
            if var.classes.imply(Class::Decodable) {
                self.set(ty, Term::Var(Var { level: var.level.min(self.level), ..var }));
            }
        }
    }

    /// Makes generic the variables that nothing outside the current level uses. Returns whether
    /// there were any.
    pub fn generalize(&mut self, ty: Ty) -> bool {
        let mut is_generic = false;
        for (ty, var) in self.variables(ty) {
            if var.level > self.level {
                self.set(ty, Term::Var(Var { level: GENERIC, ..var }));
                is_generic = true;
            }
        }
        is_generic
    }

    /// A copy of the type, with new variables for the generic ones.
    pub fn instantiate(&mut self, ty: Ty) -> Ty {
        self.copy(ty, &mut FxHashMap::default())
    }

    fn copy(&mut self, ty: Ty, copies: &mut FxHashMap<Ty, Ty>) -> Ty {
        let ty = self.resolve(ty);
        if self.is_ground[ty.0 as usize] {
            return ty;
        } else if let Some(&copy) = copies.get(&ty) {
            return copy;
        } else if !self.spend(1) {
            return Ty::ERROR;
        }
        let term = limits::with_stack(|| match self.term(ty) {
            Term::Var(Var { level: GENERIC, classes, .. }) => {
                Some(Term::Var(Var { level: self.level, classes, rigid: None }))
            }
            Term::List(element) => Some(Term::List(self.copy(element, copies))),
            Term::Map(value) => Some(Term::Map(self.copy(value, copies))),
            Term::Function(from, to) => Some(Term::Function(self.copy(from, copies), self.copy(to, copies))),
            Term::Record(fields, tail) => {
                self.spend(fields.len());
                let fields = fields.iter().map(|field| Field {
                    name: field.name.clone(),
                    presence: self.copy(field.presence, copies),
                    ty: self.copy(field.ty, copies),
                });
                Some(Term::Record(fields.collect(), self.copy(tail, copies)))
            }
            _ => None,
        });
        let copy = term.map_or(ty, |term| self.add(term));
        copies.insert(ty, copy);
        copy
    }
}
