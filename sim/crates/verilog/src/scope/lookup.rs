//! Finds what a name stands for: around it in the text, in a package, or up the hierarchy.

use std::rc::Rc;

use fud3_sim_ir::{self as ir};
use fud3_sim_verilog_syntax::Symbol;
use fud3_sim_verilog_syntax::ast::Ident;
use fud3_source::{Diagnostic, Span};

use super::{Declaration, Entity, Entry, Scope, ScopeId, ScopeKind, Slot};
use crate::elaborator::Elaborator;
use crate::error::{Result, error, fail, suggest, unsupported};

/// A slot of a scope.
type Found = (ScopeId, usize);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Seeking {
    Anything,
    /// An instance, a block, a function or a task.
    Scope,
}

impl Seeking {
    fn admits(self, declaration: &Declaration) -> bool {
        self == Self::Anything || declaration.is_scope() || matches!(declaration, Declaration::Import(_))
    }

    /// Whether a declaration hides those of outer scopes from a use at this place.
    fn is_visible(self, entry: &Entry, at: Span) -> bool {
        match entry.declaration {
            Declaration::Implicit => false,
            Declaration::Subroutine(_) | Declaration::Instance(..) | Declaration::Generate(..) => true,
            Declaration::Block(_) if self == Self::Scope => true,
            _ => !precedes(at, entry.span),
        }
    }
}

impl Elaborator<'_> {
    /// What a slot stands for, worked out now if this is the first time of asking.
    pub fn resolve(&mut self, scope: ScopeId, slot: usize) -> Result<Entity> {
        match &self[scope].slots[slot] {
            Slot::Done(entity) => return Ok(entity.clone()),
            Slot::Busy => {
                let entry = self[scope].table.entries[slot];
                let name = entry.name.map_or("this generate block", |name| &self.names[name]);
                return error(entry.span, format!("`{name}` is defined in terms of itself"));
            }
            Slot::Pending | Slot::Overridden(..) => {}
        }
        let before = std::mem::replace(&mut self[scope].slots[slot], Slot::Busy);
        let result = self.apart(scope, |this| this.declare(slot, &before));
        self[scope].slots[slot] = result.as_ref().map_or(before, |entity| Slot::Done(entity.clone()));
        result
    }

    /// A name that is written alone.
    pub fn lookup(&mut self, name: Ident) -> Result<Option<Entity>> {
        let found = self.find(self.scope, name, Seeking::Anything)?;
        self.entity(found, name.name)
    }

    /// Whether the current scope declares a name only after this use of it.
    pub fn is_declared_below(&self, name: Ident) -> bool {
        let table = &self[self.scope].table;
        table.slots.get(&name.name).is_some_and(|&slot| precedes(name.span, table.entries[slot].span))
    }

    /// The name as the scopes around the current one know it.
    pub fn lookup_outside(&mut self, name: Ident) -> Result<Option<Entity>> {
        let found = match self.find_imported(self.scope, name, &mut Vec::new())? {
            Some(imported) => Some(imported),
            None => {
                self[self.scope].outer.map(|outer| self.find(outer, name, Seeking::Anything)).transpose()?.flatten()
            }
        };
        self.entity(found, name.name)
    }

    /// The first name of a hierarchical one, or that of a task or a block (IEEE 1800-2017 23.8).
    pub fn lookup_scope(&mut self, name: Ident) -> Result<Option<Entity>> {
        let found = self.find(self.scope, name, Seeking::Scope)?;
        if let Some(entity) = self.entity(found, name.name)? {
            return Ok(Some(entity));
        }
        let mut above = Some(self.scope);
        while let Some(id) = above {
            let scope = &self[id];
            above = scope.parent;
            let is_named = matches!(scope.kind, ScopeKind::Instance(_))
                && scope.module.is_some_and(|module| module.name.name == name.name);
            let slot = scope.table.slots.get(&name.name).copied();
            let found = slot.filter(|&slot| scope.table.entries[slot].declaration.is_scope());
            if let Some(entity) = self.entity(found.map(|slot| (id, slot)), name.name)? {
                return Ok(Some(entity));
            }
            if is_named {
                return Ok(Some(Entity::Scope(id)));
            }
        }
        Ok(self.top(name.name).map(Entity::Scope))
    }

    pub fn top(&self, name: Symbol) -> Option<ScopeId> {
        self.tops.iter().copied().find(|&top| self[top].name == Some(name))
    }

    /// `scope.name`.
    pub fn lookup_member(&mut self, scope: ScopeId, name: Ident) -> Result<Entity> {
        let found = self[scope].table.slots.get(&name.name).map(|&slot| (scope, slot));
        if let Some(entity) = self.entity(found.or_else(|| self.find_bound(scope, name.name)), name.name)? {
            return Ok(entity);
        }
        if let Scope { kind: ScopeKind::Modport, parent: Some(interface), .. } = self[scope] {
            return match self.lookup_member(interface, name)? {
                Entity::Variable(_) => error(
                    name.span,
                    format!("this modport of `{}` does not list `{}`", self.path(scope), &self.names[name.name]),
                ),
                other => Ok(other),
            };
        }
        let text = &self.names[name.name];
        let diagnostic = Diagnostic::error(name.span, format!("`{}` has no `{text}`", self.path(scope)));
        fail(suggest(diagnostic, text, self.names_in(scope)))
    }

    /// `package::name`.
    pub fn lookup_in_package(&mut self, package: Ident, name: Ident) -> Result<Entity> {
        let scope = self.package(package)?;
        let found = match self[scope].table.slots.get(&name.name) {
            Some(&slot) => Some((scope, slot)),
            None if scope == ScopeId::UNIT => self.find_imported(scope, name, &mut Vec::new())?,
            None => self.find_exported(scope, name, &mut Vec::new())?,
        };
        if let Some((scope, slot)) = found {
            return self.resolve(scope, slot);
        }
        let text = &self.names[name.name];
        let message = format!("package `{}` has no `{text}`", &self.names[package.name]);
        fail(suggest(Diagnostic::error(name.span, message), text, self.names_in(scope)))
    }

    pub fn undeclared<T>(&self, name: Ident) -> Result<T> {
        let text = &self.names[name.name];
        if text == "randomize" {
            return unsupported(name.span, "`randomize`");
        }
        let around = std::iter::successors(Some(self.scope), |&scope| self[scope].outer);
        let diagnostic = Diagnostic::error(name.span, format!("`{text}` is not declared"));
        fail(suggest(diagnostic, text, around.flat_map(|scope| self.names_in(scope))))
    }

    fn names_in(&self, scope: ScopeId) -> impl Iterator<Item = &str> {
        self[scope].table.slots.keys().map(|&name| &self.names[name])
    }

    pub fn package(&mut self, name: Ident) -> Result<ScopeId> {
        if let Some(&scope) = self.packages.get(&name.name) {
            return Ok(scope);
        }
        let text = &self.names[name.name];
        if text == "$unit" {
            return Ok(ScopeId::UNIT);
        }
        let Some(&package) = self.survey.packages.get(&name.name) else {
            if matches!(text, "std" | "process") {
                return unsupported(name.span, &format!("the built-in `{text}::`"));
            }
            let diagnostic = Diagnostic::error(name.span, format!("there is no package `{text}`"));
            return fail(suggest(diagnostic, text, self.survey.packages.keys().map(|&name| &self.names[name])));
        };
        let table = self.table(package, |collector| collector.module(package))?;
        let level = self.add_level(text.to_owned(), None, ir::ScopeKind::Package);
        let scope = self.add_scope(Scope::root(table, Some(package), level), name.span)?;
        self.packages.insert(name.name, scope);
        Ok(scope)
    }

    /// Resolves a slot, unless it is that of a generate construct whose chosen block has another name.
    fn entity(&mut self, found: Option<Found>, name: Symbol) -> Result<Option<Entity>> {
        let Some((scope, slot)) = found else { return Ok(None) };
        Ok(match self.resolve(scope, slot)? {
            Entity::Absent => None,
            Entity::Scope(block)
                if self[scope].table.entries[slot].name.is_none() && self[block].name != Some(name) =>
            {
                None
            }
            entity => Some(entity),
        })
    }

    /// Searches outward. A declaration below the use counts only if nothing else does.
    fn find(&mut self, from: ScopeId, name: Ident, seeking: Seeking) -> Result<Option<Found>> {
        let mut below = None;
        let mut next = Some(from);
        while let Some(id) = next {
            let scope = &self[id];
            next = scope.outer;
            let own = scope.table.slots.get(&name.name).map(|&slot| (slot, &scope.table.entries[slot]));
            if let Some((slot, entry)) = own.filter(|(_, entry)| seeking.admits(&entry.declaration)) {
                if seeking.is_visible(entry, name.span) {
                    return Ok(Some((id, slot)));
                }
                below = below.or(Some((id, slot)));
            }
            let is_declared = own.is_some_and(|(_, entry)| !matches!(entry.declaration, Declaration::Implicit));
            if !is_declared && !scope.table.wildcards.is_empty() {
                let too_early = scope.table.wildcards.iter().all(|it| precedes(name.span, it.package.span));
                let imported = self.find_imported(id, name, &mut Vec::new())?;
                match imported.filter(|&(package, slot)| seeking.admits(&self[package].table.entries[slot].declaration))
                {
                    Some(found) if too_early => below = below.or(Some(found)),
                    Some(found) => return Ok(Some(found)),
                    None => {}
                }
            }
        }
        Ok(below)
    }

    /// Searches the packages that a scope imports with `*`, but for those on the `trail` that led here.
    fn find_imported(&mut self, scope: ScopeId, name: Ident, trail: &mut Vec<ScopeId>) -> Result<Option<Found>> {
        let table = Rc::clone(&self[scope].table);
        let mut first: Option<(Found, Ident)> = None;
        for import in &table.wildcards {
            let package = self.package(import.package)?;
            let Some(found) = self.find_exported(package, name, trail)? else { continue };
            match first {
                None => first = Some((found, import.package)),
                Some((other, from)) if other != found && !precedes(name.span, import.package.span) => {
                    let [name_text, a, b] = [name, from, import.package].map(|it| &self.names[it.name]);
                    return error(name.span, format!("`{name_text}` is imported from both `{a}` and `{b}`"));
                }
                Some(_) => {}
            }
        }
        Ok(first.map(|(found, _)| found))
    }

    /// The declaration that a package offers under a name: its own, or one that it exports.
    fn find_exported(&mut self, package: ScopeId, name: Ident, trail: &mut Vec<ScopeId>) -> Result<Option<Found>> {
        if trail.contains(&package) {
            return Ok(None);
        }
        let table = Rc::clone(&self[package].table);
        let mut sources = Vec::new();
        match table.slots.get(&name.name).map(|&slot| (slot, table.entries[slot].declaration)) {
            Some((_, Declaration::Import(import))) => sources.push(import.package),
            Some((slot, _)) => return Ok(Some((package, slot))),
            None if table.exports.is_empty() => return Ok(None),
            None => sources.extend(table.wildcards.iter().map(|import| import.package)),
        }
        trail.push(package);
        let mut found = None;
        for source in sources {
            let is_exported = table.exports.iter().any(|exports| {
                let mut same = exports.iter().filter(|it| it.package.name == source.name);
                exports.is_empty() || same.any(|it| it.name.is_none_or(|it| it.name == name.name))
            });
            if is_exported && found.is_none() {
                let source = self.package(source)?;
                found = self.find_exported(source, name, trail)?;
            }
        }
        trail.pop();
        Ok(found)
    }
}

/// Whether one place is known to come before another.
fn precedes(a: Span, b: Span) -> bool {
    a.file == b.file && a.start < b.start
}
