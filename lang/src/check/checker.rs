//! The state of inference for one group of declarations.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Scope;
use super::decoding::Use;
use super::guard::Guard;
use super::table::{Table, Ty};
use crate::ast::{Decl, Expr, Namespace, Site};
use crate::{Diagnostic, Name, limits};

/// The type of a name.
#[derive(Clone, Copy)]
pub struct Slot {
    pub ty: Ty,
    /// Whether each use gets its own copy.
    pub is_generic: bool,
}

impl From<Ty> for Slot {
    fn from(ty: Ty) -> Self {
        Slot { ty, is_generic: false }
    }
}

pub struct Checker<'a> {
    pub group: &'a [&'a Decl],
    pub scope: &'a dyn Scope,
    pub table: Table,
    /// The member of the group that is being checked.
    pub decl: &'a Decl,
    pub member: usize,
    /// The type that each member's own expression has, if the group is of values.
    pub own_types: Vec<Ty>,
    pub uses: Vec<Use>,
    /// The group's own `let`s and targets, and the other names met so far.
    pub globals: FxHashMap<(Namespace, Name), Slot>,
    /// The positions of the group's own, by name.
    pub members: FxHashMap<Name, usize>,
    pub frames: Vec<Vec<Slot>>,
    pub guards: Vec<Guard<'a>>,
    /// While an op's `when` or `cost` is checked: that field, and the outputs' slots.
    pub planning: Option<(&'a str, Range<u32>)>,
    /// The site whose type is asked for, and that type once it is met.
    pub probe: Option<(Site, Option<Ty>)>,
    diagnostics: Vec<Vec<Diagnostic<Site>>>,
}

impl<'a> Checker<'a> {
    pub fn new(group: &'a [&'a Decl], scope: &'a dyn Scope) -> Self {
        Checker {
            group,
            scope,
            table: Table::new(group.iter().map(|decl| decl.exprs.len()).sum()),
            decl: group[0],
            member: 0,
            own_types: Vec::new(),
            uses: Vec::new(),
            globals: FxHashMap::default(),
            members: FxHashMap::default(),
            frames: Vec::new(),
            guards: Vec::new(),
            planning: None,
            probe: None,
            diagnostics: vec![Vec::new(); group.len()],
        }
    }

    pub fn turn_to(&mut self, member: usize) {
        (self.member, self.decl) = (member, self.group[member]);
    }

    /// Reports a mistake, unless there are too many already. Hints cost time, so `describe` runs
    /// only if it will be shown. Returns the type of whatever is mistaken.
    pub fn report(&mut self, describe: impl FnOnce(&mut Self) -> Diagnostic<Site>) -> Ty {
        if self.diagnostics[self.member].len() < limits::TYPE_ERRORS && !self.table.is_exhausted() {
            let diagnostic = describe(self);
            if !self.diagnostics[self.member].contains(&diagnostic) {
                self.diagnostics[self.member].push(diagnostic);
            }
        }
        Ty::ERROR
    }

    /// The length of the list that the expression at `site` is an element of.
    pub fn list_around(&self, site: Site) -> Option<usize> {
        self.decl.exprs().find_map(|(_, expr)| match expr {
            Expr::List(items) if items.iter().any(|&item| site == item.into()) => Some(items.len()),
            _ => None,
        })
    }

    pub fn has_mistakes(&self) -> bool {
        !self.diagnostics[self.member].is_empty() || self.table.is_exhausted()
    }

    pub fn take_diagnostics(&mut self, member: usize) -> Vec<Diagnostic<Site>> {
        let mut diagnostics = std::mem::take(&mut self.diagnostics[member]);
        if self.table.is_exhausted() && member == 0 {
            diagnostics.push(too_large(self.group[0]));
        }
        diagnostics
    }

    pub fn observe(&mut self, site: impl Into<Site>, ty: Ty) {
        if let Some((wanted, found)) = &mut self.probe
            && *wanted == site.into()
        {
            *found = Some(ty);
        }
    }

    pub fn in_frame<T>(&mut self, slots: Vec<Slot>, step: impl FnOnce(&mut Self) -> T) -> T {
        self.frames.push(slots);
        let result = step(self);
        self.frames.pop();
        result
    }
}

pub fn too_large(decl: &Decl) -> Diagnostic<Site> {
    Diagnostic::error("the types here are too large to check")
        .label(decl.name.site, "in this declaration")
        .note(format!("a type may be nested {} deep, and have {} parts", limits::TYPE_NESTING, limits::TYPE_SIZE))
}
