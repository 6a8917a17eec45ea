//! Types records: literals, fields and `//`.

use super::checker::Checker;
use super::report::{Reason, no_such};
use super::table::{Field, Row, Term, Ty};
use crate::Diagnostic;
use crate::ast::{Expr, ExprId, Fields, Ident, Namespace, Site};
use crate::suggest::list;
use crate::types::{Class, Presence, Signature, Type};

impl Checker<'_> {
    pub fn record(&mut self, fields: &Fields) -> Ty {
        let fields = fields.iter().map(|field| {
            let ty = self.infer(field.value);
            self.observe(field.name.site, ty);
            Field::present(&field.name.text, ty)
        });
        let fields = fields.collect();
        self.table.record(fields, Ty::END)
    }

    /// Checks a literal against a record type, field by field.
    pub fn check_record(&mut self, id: ExprId, fields: &Fields, expected: Ty, reason: Reason<'_>) {
        let Some(row) = self.table.row(expected) else { return };
        let mut found = Vec::new();
        let mut has_strays = false;
        for field in fields.iter() {
            let name = &field.name;
            let ty = match row.get(&name.text) {
                Some(wanted) => {
                    self.check(field.value, wanted.ty, Reason::Named("field", &name.text));
                    wanted.ty
                }
                None => self.infer(field.value),
            };
            if row.tail == Ty::END && row.get(&name.text).is_none() {
                has_strays = true;
                self.report(|this| {
                    let diagnostic = no_such("the record expected here", "field", name, &this.field_names(expected));
                    match reason {
                        Reason::Agreement(message, other) => {
                            diagnostic.label(other, "it must be like this").note(message)
                        }
                        _ => diagnostic,
                    }
                });
            }
            self.observe(name.site, ty);
            found.push(Field::present(&name.text, ty));
        }
        let found = self.table.record(found, Ty::END);
        if !has_strays && !self.lacks_fields(id, &row, found) {
            self.expect(id, expected, found, reason);
        }
    }

    fn lacks_fields(&mut self, id: ExprId, wanted: &Row, found: Ty) -> bool {
        let Some(given) = self.table.row(found) else { return false };
        let needed = wanted.fields.iter().filter(|field| self.table.resolve(field.presence) == Ty::PRESENT);
        let missing: Vec<_> = needed.map(|field| &field.name).filter(|name| given.get(name).is_none()).collect();
        let Some(first) = missing.first() else { return false };
        self.report(|this| {
            let diagnostic = Diagnostic::error(format!("this record lacks {}", list(&missing, "and")))
                .label(id, format!("add `{first} = …;`"));
            let others = this.field_names(found).into_iter().filter(|name| wanted.get(name).is_none());
            match crate::nearest(first, others) {
                Some(near) => diagnostic.help(format!("are `{first}` and `{near}` meant to be the same?")),
                None => diagnostic,
            }
        });
        true
    }

    pub fn select(&mut self, record: ExprId, path: &[Ident], fallback: Option<ExprId>) -> Ty {
        let ty = self.follow(record, path, fallback.is_some());
        if let (Some(fallback), Some(last)) = (fallback, path.last()) {
            self.check(fallback, ty, Reason::Named("fallback for the field", &last.text));
        }
        ty
    }

    pub fn has(&mut self, record: ExprId, path: &[Ident]) -> Ty {
        self.follow(record, path, true);
        Ty::BOOL
    }

    fn follow(&mut self, record: ExprId, path: &[Ident], is_optional: bool) -> Ty {
        let (mut ty, taken) = self.field_of_global(record, path).unwrap_or_else(|| (self.infer(record), 0));
        if taken == 0
            && !is_optional
            && let Some(namespace) = self.undeclared_in_record(record, ty, &path[0])
        {
            return self.report(|this| this.unknown(path[0].site, namespace, &path[0].text));
        }
        let guarded = self.guarded_steps(record, path);
        for (step, name) in path.iter().enumerate().skip(taken) {
            ty = self.field(ty, name, is_optional || step < guarded);
            self.observe(name.site, ty);
        }
        ty
    }

    /// Follows as much of `path` as it can in another declaration's signature, and tells how much. A record may have
    /// thousands of fields, each read by a declaration of its own, and none of those should pay for all.
    fn field_of_global(&mut self, record: ExprId, path: &[Ident]) -> Option<(Ty, usize)> {
        let Expr::Global(Namespace::Value, name) = &self.decl[record] else { return None };
        if self.probe.is_some() || self.members.contains_key(name) {
            return None;
        }
        let Signature::Value(scheme) = self.scope.lookup(Namespace::Value, name)? else { return None };
        let mut ty = &scheme.ty;
        let mut taken = 0;
        while let (Type::Record(record), Some(name)) = (ty, path.get(taken))
            && let Ok(at) = record.fields.binary_search_by(|field| field.name.cmp(&name.text))
            && record.fields[at].presence == Presence::Present
        {
            ty = &record.fields[at].ty;
            taken += 1;
        }
        (taken > 0 && !scheme.is_decoded()).then(|| (self.table.import_part(&scheme, ty).0, taken))
    }

    /// For `packages.NAME` or `environments.NAME` where nothing declares `NAME`, the namespace.
    fn undeclared_in_record(&mut self, record: ExprId, ty: Ty, name: &Ident) -> Option<Namespace> {
        let Expr::Global(Namespace::Value, group) = &self.decl[record] else { return None };
        let namespace = Namespace::of_record(group)?;
        let row = self.table.row(ty)?;
        let is_built_in = row.fields.iter().all(|field| self.scope.lookup(namespace, &field.name).is_some());
        (is_built_in && row.get(&name.text).is_none()).then_some(namespace)
    }

    fn field(&mut self, record: Ty, name: &Ident, is_optional: bool) -> Ty {
        let known = self.table.row(record).and_then(|row| row.get(&name.text).cloned());
        match known {
            Some(field) if self.table.resolve(field.presence) == Ty::PRESENT => return field.ty,
            _ if self.table.resolve(record) == Ty::ERROR => return Ty::ERROR,
            _ if let Term::Map(value) = self.table.term(record) => return value,
            _ => {}
        }
        let presence = if is_optional { self.table.fresh() } else { Ty::PRESENT };
        let ty = self.table.fresh();
        let rest = self.table.fresh();
        let wanted = self.table.record(vec![Field { name: name.text.clone(), presence, ty }], rest);
        match self.table.unify(wanted, record) {
            Ok(()) => ty,
            Err(_) => self.report(|this| this.no_field(record, name)),
        }
    }

    fn no_field(&mut self, record: Ty, name: &Ident) -> Diagnostic<Site> {
        let known = self.field_names(record);
        if let Some(state) = self.table.state(record) {
            return no_such(&format!("the state `{}`", state.name), "tag", name, &known);
        } else if known.contains(&name.text) {
            return Diagnostic::error(format!("the field `{}` may be absent", name.text))
                .label(name.site, "give it a fallback with `or`");
        } else if let Some(row) = self.table.row(record) {
            let diagnostic = no_such("this record", "field", name, &known);
            return match row.tail {
                Ty::END => diagnostic,
                _ => diagnostic.note("its type ends in `...`, but only the fields that are listed can be read"),
            };
        }
        let [ty] = self.table.show([record]);
        let diagnostic =
            Diagnostic::error(format!("`{ty}` has no fields")).label(name.site, "only a record or a file has fields");
        match self.table.term(record) {
            Term::Function(..) => diagnostic.help("to take a field of a result, write `(f x).name`"),
            _ => diagnostic,
        }
    }

    /// The record at `id`, all of whose fields must be known by now because of `purpose`.
    pub fn known_record(&mut self, id: ExprId, ty: Ty, purpose: &str) -> Option<Row> {
        let is_open = |this: &mut Self, ty| matches!(this.table.term(ty), Term::Var(_));
        match self.table.row(ty) {
            Some(row) if row.tail == Ty::END => return Some(row),
            Some(row) if !is_open(self, row.tail) => {}
            None if !is_open(self, ty) => {}
            _ => {
                self.report(|_| {
                    Diagnostic::error(format!("the fields of {purpose} must be known where it stands"))
                        .label(id, "this could have any fields")
                        .help("write the record out, match it with a pattern, or give its function a type")
                });
                return None;
            }
        }
        self.require(id, Class::Record, ty, Reason::Rule(&format!("{purpose} must be a record")));
        None
    }

    /// The left may or may not have each field of the right, and its other fields carry over.
    pub fn update(&mut self, left: ExprId, right: ExprId) -> Ty {
        let old = self.infer(left);
        let new = self.infer(right);
        let Some(row) = self.known_record(right, new, "the right side of `//`") else { return Ty::ERROR };
        let mut before = Vec::new();
        let mut after = Vec::new();
        for field in row.fields.iter() {
            let name = field.name.clone();
            match self.table.resolve(field.presence) {
                Ty::ABSENT => continue,
                Ty::PRESENT => before.push(Field { name, presence: self.table.fresh(), ty: self.table.fresh() }),
                // The result has one type, whichever side the value comes from.
                _ => before.push(Field::present(&name, field.ty)),
            }
            after.push(Field::present(&field.name, field.ty));
        }
        let rest = self.table.fresh_in(Class::Record);
        let before = self.table.record(before, rest);
        let reason = Reason::Rule("this cannot be updated with `//`");
        let is_broken = self.table.resolve(old) == Ty::ERROR;
        if is_broken || !self.require(left, Class::Record, old, reason) || !self.expect(left, before, old, reason) {
            return Ty::ERROR;
        }
        self.table.record(after, rest)
    }
}
