//! Types `let`s, which are recursive and polymorphic.

use super::checker::{Checker, Slot};
use super::components;
use super::report::Reason;
use super::table::{Term, Ty};
use crate::Diagnostic;
use crate::ast::{Annotation, Binding, Expr, ExprId, Ident};

impl Checker<'_> {
    /// Bindings may stand in any order, so they are typed in dependency order.
    pub fn let_in<T>(&mut self, bindings: &[Binding], body: impl FnOnce(&mut Self) -> T) -> T {
        let uses: Vec<_> = bindings.iter().map(|binding| self.siblings_used(binding.value, bindings.len())).collect();
        self.in_frame(vec![Ty::ERROR.into(); bindings.len()], |this| {
            let frame = this.frames.len() - 1;
            for group in components(&uses) {
                for &slot in &group {
                    this.frames[frame][slot] = this.declare(bindings[slot].annotation.as_deref());
                }
                for &slot in &group {
                    let Binding { name, annotation, value } = &bindings[slot];
                    this.define(name, annotation.as_deref(), *value, this.frames[frame][slot]);
                }
                for &slot in &group {
                    let ty = this.frames[frame][slot].ty;
                    this.table.pin_decoded(ty);
                    this.frames[frame][slot].is_generic = this.table.generalize(ty);
                }
            }
            body(this)
        })
    }

    /// The type that a name has while its own group is checked.
    pub fn declare(&mut self, annotation: Option<&Annotation>) -> Slot {
        self.table.level += 1;
        let ty = match annotation {
            Some(annotation) => self.annotation(annotation),
            None => self.table.fresh(),
        };
        self.table.level -= 1;
        if let Some(annotation) = annotation
            && !self.frames.is_empty()
            && !self.table.decoded_variables(ty).is_empty()
        {
            let error = Diagnostic::error("only a `let` at the top of a file can be generic in what it decodes");
            return self.report(|_| error.label(annotation.ty.site, "name the type here, or move the `let`")).into();
        }
        Slot { ty, is_generic: annotation.is_some() && self.table.generalize(ty) }
    }

    /// Returns the type that `value` was checked against.
    pub fn define(&mut self, name: &Ident, annotation: Option<&Annotation>, value: ExprId, slot: Slot) -> Ty {
        self.observe(name.site, slot.ty);
        self.table.level += 1;
        let ty = match annotation {
            Some(annotation) => self.check_annotated(annotation, value),
            None => {
                let found = self.infer(value);
                self.expect(
                    name.site,
                    slot.ty,
                    found,
                    Reason::Rule("this is used, in its own definition, as another type"),
                );
                slot.ty
            }
        };
        self.table.level -= 1;
        ty
    }

    fn check_annotated(&mut self, annotation: &Annotation, value: ExprId) -> Ty {
        let declared = self.annotation(annotation);
        let variables = self.table.variables(declared);
        self.check(value, declared, Reason::Annotation(annotation.ty.site));
        let level = self.table.level;
        if variables.iter().any(|&(ty, _)| matches!(self.table.term(ty), Term::Var(var) if var.level < level)) {
            self.report(|_| {
                Diagnostic::error("this annotation is more general than its value")
                    .label(annotation.ty.site, "its variables stand for any type")
                    .label(value, "but this depends on a type from outside the `let`")
            });
        }
        declared
    }

    /// The slots of the innermost frame that `value` reads.
    fn siblings_used(&self, value: ExprId, siblings: usize) -> Vec<usize> {
        let mut used = Vec::new();
        let mut pending = if siblings > 1 { vec![(value, 0)] } else { Vec::new() };
        while let Some((id, depth)) = pending.pop() {
            match self.decl[id] {
                Expr::Local { up, slot } if up == depth => used.push(slot as usize),
                Expr::Function { .. } | Expr::Let { .. } => {
                    self.decl[id].for_each_child(|child| pending.push((child, depth + 1)))
                }
                _ => self.decl[id].for_each_child(|child| pending.push((child, depth))),
            }
        }
        used
    }
}
