//! Types functions' parameters, and calls.

use super::checker::{Checker, Slot};
use super::report::Reason;
use super::table::{Field, Term, Ty};
use crate::Diagnostic;
use crate::ast::{Expr, ExprId, Param, Site};

impl Checker<'_> {
    /// The type that a function takes, and the slots of its frame.
    pub fn parameter(&mut self, param: &Param) -> (Ty, Vec<Slot>) {
        let pattern = match param {
            Param::Name(name) => {
                let ty = self.table.fresh();
                self.observe(name.site, ty);
                return (ty, vec![ty.into()]);
            }
            Param::Pattern(pattern) => pattern,
        };
        let mut fields = Vec::new();
        let mut slots = Vec::new();
        for (name, default) in &pattern.fields {
            let presence = if default.is_some() { self.table.fresh() } else { Ty::PRESENT };
            let ty = self.table.fresh();
            self.observe(name.site, ty);
            fields.push(Field { name: name.text.clone(), presence, ty });
            slots.push(ty.into());
        }
        let tail = if pattern.open { self.table.fresh() } else { Ty::END };
        let record = self.table.record(fields, tail);
        if let Some(whole) = &pattern.whole {
            self.observe(whole.site, record);
            slots.push(record.into());
        }
        (record, slots)
    }

    /// Checks a pattern's defaults, inside its frame.
    pub fn defaults(&mut self, param: &Param) {
        let Param::Pattern(pattern) = param else { return };
        for (slot, (name, default)) in pattern.fields.iter().enumerate() {
            if let Some(default) = *default {
                let ty = self.frames[self.frames.len() - 1][slot].ty;
                self.check(default, ty, Reason::Named("default of", &name.text));
            }
        }
    }

    /// Types `f a b c` as a whole. Functions among the arguments are checked last, so that in
    /// `map (r: r.width) rows` the type of `r` is known inside.
    pub fn call(&mut self, call: ExprId) -> Ty {
        let mut head = call;
        let mut arguments = Vec::new();
        while let Expr::Apply { function, argument } = self.decl[head] {
            arguments.push(argument);
            head = function;
        }
        let whole = self.infer(head);
        let mut result = whole;
        let mut postponed = Vec::new();
        for (taken, &argument) in arguments.iter().rev().enumerate() {
            let (from, to) = self.as_function(result).unwrap_or_else(|| {
                self.report(|this| {
                    let diagnostic = this.not_a_function(head, whole, taken, argument);
                    if this.list_around(call.into()).is_some() {
                        diagnostic.help("the elements of a list are separated by commas")
                    } else {
                        diagnostic
                    }
                });
                (Ty::ERROR, Ty::ERROR)
            });
            match self.decl[argument] {
                Expr::Function { .. } => postponed.push((argument, from)),
                _ => self.check(argument, from, Reason::Argument { call, function: head, ty: whole }),
            }
            result = to;
        }
        for (argument, from) in postponed {
            self.check(argument, from, Reason::Argument { call, function: head, ty: whole });
        }
        result
    }

    fn as_function(&mut self, ty: Ty) -> Option<(Ty, Ty)> {
        match self.table.term(ty) {
            Term::Function(from, to) => Some((from, to)),
            Term::Error => Some((Ty::ERROR, Ty::ERROR)),
            _ => {
                let from = self.table.fresh();
                let to = self.table.fresh();
                let function = self.table.function(from, to);
                self.table.unify(ty, function).ok().map(|()| (from, to))
            }
        }
    }

    fn not_a_function(&mut self, head: ExprId, ty: Ty, taken: usize, extra: ExprId) -> Diagnostic<Site> {
        let [ty] = self.table.show([ty]);
        match taken {
            0 => Diagnostic::error("this is not a function, but is given an argument")
                .label(head, format!("this is `{ty}`"))
                .label(extra, "the argument"),
            _ => Diagnostic::error(format!(
                "this function takes {taken} argument{}, but is given more",
                if taken == 1 { "" } else { "s" }
            ))
            .label(extra, "this is one too many")
            .label(head, format!("this is `{ty}`")),
        }
    }
}
