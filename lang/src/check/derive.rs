//! Types `derive`.

use super::checker::Checker;
use super::report::Reason;
use super::table::{Term, Ty};
use crate::Diagnostic;
use crate::ast::{BinaryOp, Derive, Expr, ExprId, Field, Namespace, Site};
use crate::limits;
use crate::types::{Class, Signature, Type};

impl Checker<'_> {
    pub fn derive(&mut self, derive: &Derive) -> Ty {
        for &file in &derive.from {
            self.infer_in(file, Class::File, Reason::Rule("`from` takes a file, or a list of files written out"));
        }
        if let Some(through) = derive.through {
            self.through(through);
        }
        if let Some(set) = derive.set {
            self.set("", set.into(), set);
        }
        let found = self.infer(derive.to);
        let file = self.table.fresh_in(Class::File);
        let state = self.table.function(Ty::PATH, file);
        if self.table.resolve(found) == Ty::ERROR
            || !self.expect(derive.to, state, found, Reason::Rule("`to` takes the name of a state"))
        {
            return Ty::ERROR;
        }
        match self.table.state(file) {
            Some(state) => self.tags(&state, &derive.demands),
            None if derive.demands.is_empty() => {}
            None => {
                return self.report(|_| {
                    Diagnostic::error("tags can be demanded only of a state that is known here")
                        .label(derive.to, "this could be any state")
                        .help("declare an alias that has the tags, and pass that")
                });
            }
        }
        file
    }

    /// Ops differ in type, so the elements of a list that is written out need not agree.
    fn through(&mut self, id: ExprId) {
        let decl = self.decl;
        match decl[id] {
            Expr::List(ref ops) => {
                for &op in ops {
                    self.expect_ops(op, false);
                }
            }
            Expr::Binary(BinaryOp::Concat, left, right) => limits::with_stack(|| {
                self.through(left);
                self.through(right);
            }),
            _ => self.expect_ops(id, true),
        }
    }

    fn expect_ops(&mut self, id: ExprId, is_list: bool) {
        let [inputs, outputs] = [(); 2].map(|()| self.table.fresh_in(Class::Record));
        let op = self.table.function(inputs, outputs);
        let expected = if is_list { self.table.list(op) } else { op };
        let found = self.infer(id);
        if self.table.unify(expected, found).is_err() {
            self.report(|this| {
                let [found] = this.table.show([found]);
                Diagnostic::error("`through` takes a list of ops")
                    .label(id, format!("this is `{found}`"))
                    .help("write `through = [ops.NAME];`")
            });
        }
    }

    /// Checks the value that `set` gives to the group of options called `group`. `site` is where
    /// that name is written.
    fn set(&mut self, group: &str, site: Site, id: ExprId) {
        let Expr::Record(fields) = &self.decl[id] else {
            let ty = self.infer(id);
            return self.set_by_type(group, site, id, ty);
        };
        for Field { name, value } in fields.iter() {
            let option = join(group, &name.text);
            if let Some(ty) = self.declared_option(&option) {
                let shown = self.table.import_plain(&ty);
                self.observe(name.site, shown);
                self.setting(*value, &ty, Reason::Named("option", &option));
            } else {
                limits::with_stack(|| self.set(&option, name.site, *value));
            }
        }
    }

    fn declared_option(&self, name: &str) -> Option<Type> {
        self.scope.lookup(Namespace::Option, name).map(|signature| match signature {
            Signature::Option(ty) => ty,
            _ => Type::Error,
        })
    }

    /// As [`set`](Self::set), for a record that is not written out.
    fn set_by_type(&mut self, name: &str, site: Site, id: ExprId, ty: Ty) {
        let is_record = matches!(self.table.term(ty), Term::Record(..) | Term::Error);
        if !name.is_empty() && !is_record {
            self.report(|this| this.unknown(site, Namespace::Option, name));
        } else if let Some(row) = self.known_record(id, ty, "`set`") {
            for field in row.fields.iter() {
                let name = join(name, &field.name);
                if self.table.resolve(field.presence) == Ty::ABSENT || !self.table.spend(name.len()) {
                    continue;
                } else if let Some(ty) = self.declared_option(&name) {
                    let ty = self.table.import_setting(&ty);
                    self.expect(id, ty, field.ty, Reason::Named("option", &name));
                } else {
                    limits::with_stack(|| self.set_by_type(&name, site, id, field.ty));
                }
            }
        }
    }
}

fn join(group: &str, name: &str) -> String {
    if group.is_empty() { name.to_owned() } else { format!("{group}.{name}") }
}
