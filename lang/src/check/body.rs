//! Checks the bodies of ops, tools and states, each of which takes a fixed set of fields.

use super::checker::Checker;
use super::report::{Reason, no_such};
use super::table::{Term, Ty};
use crate::ast::{DeclKind, Expr, ExprId, Fields, Ident, Namespace, Op, Parameter, Site};
use crate::types::{Class, Signature, StateType, Type};
use crate::{Diagnostic, Name};

/// What a field of a body takes.
#[derive(Clone, Copy)]
pub enum Takes {
    Exactly(Ty),
    /// The first, or else the second.
    Either(Ty, Ty),
    /// As `Exactly`, but before the op is chosen, and so without its outputs.
    Planned(Ty),
    /// As `Exactly`, but as a literal.
    Written(Ty),
    Number,
    Strings,
    /// A `Command`, or a list of them.
    Commands,
    /// A list of paths and files.
    Paths,
    /// A record, all of whose fields meet the class.
    Record(Class),
}

pub type Form = &'static [(&'static str, Takes)];

pub const STATE_FIELDS: Form =
    &[("extensions", Takes::Strings), ("folder", Takes::Exactly(Ty::BOOL)), ("tags", Takes::Record(Class::Text))];

pub const STATE_ALIAS_FIELDS: Form = &[("extensions", Takes::Strings)];

pub const OP_FIELDS: Form = &[
    ("run", Takes::Commands),
    ("when", Takes::Planned(Ty::BOOL)),
    ("cost", Takes::Planned(Ty::INT)),
    ("needs", Takes::Paths),
    ("searches", Takes::Paths),
    ("depfile", Takes::Exactly(Ty::STRING)),
    ("env", Takes::Record(Class::Argument)),
    ("network", Takes::Exactly(Ty::BOOL)),
    ("cache", Takes::Exactly(Ty::BOOL)),
    ("console", Takes::Exactly(Ty::BOOL)),
    ("cpus", Takes::Exactly(Ty::INT)),
    ("timeout", Takes::Number),
    ("platform", Takes::Record(Class::Text)),
    ("pass-env", Takes::Strings),
];

const OP_ALIAS_FIELDS: Form = &[("cost", Takes::Exactly(Ty::INT))];

pub const TOOL_FIELDS: Form = &[
    ("exe", Takes::Either(Ty::PATH, Ty::STRING)),
    ("version", Takes::Strings),
    ("install", Takes::Record(Class::Text)),
    ("needs", Takes::Paths),
    ("siblings", Takes::Strings),
    ("environment", Takes::Exactly(Ty::ENVIRONMENT)),
];

pub const PACKAGE_FIELDS: Form = &[
    ("git", Takes::Written(Ty::STRING)),
    ("branch", Takes::Written(Ty::STRING)),
    ("tag", Takes::Written(Ty::STRING)),
    ("rev", Takes::Written(Ty::STRING)),
    ("url", Takes::Written(Ty::STRING)),
    ("hash", Takes::Written(Ty::STRING)),
    ("path", Takes::Written(Ty::PATH)),
];

pub const ENVIRONMENT_FIELDS: Form =
    &[("conda", Takes::Strings), ("pypi", Takes::Strings), ("platforms", Takes::Strings)];

impl Checker<'_> {
    pub fn body(&mut self) {
        let decl = self.decl;
        match &decl.kind {
            DeclKind::Op(op) => self.op(op),
            DeclKind::OpAlias { base, tags, body } => {
                self.choices(base, tags);
                self.fields("an alias of an op", body, OP_ALIAS_FIELDS);
            }
            DeclKind::Option { default: Some(default), .. } => {
                let ty = match self.scope.lookup(Namespace::Option, &decl.name.text) {
                    Some(Signature::Option(ty)) => ty,
                    _ => Type::Error,
                };
                self.setting(*default, &ty, Reason::Named("default of the option", &decl.name.text));
            }
            DeclKind::Tool { body } => self.fields("a tool", body, TOOL_FIELDS),
            DeclKind::Package { body } => self.fields("a package", body, PACKAGE_FIELDS),
            DeclKind::Environment { body } => self.fields("an environment", body, ENVIRONMENT_FIELDS),
            _ => {}
        }
    }

    fn op(&mut self, op: &Op) {
        let mut states = Vec::new();
        let mut slots = Vec::new();
        for port in op.ports() {
            // An unknown state is reported with the signature.
            let state = match self.scope.lookup(Namespace::Value, &port.state.text) {
                Some(Signature::State(state)) => Some(state),
                _ => None,
            };
            let ty = state.as_ref().map_or(Ty::ERROR, |state| self.table.import_file(state));
            let ty = if port.is_list { self.table.list(ty) } else { ty };
            self.observe(port.name.site, ty);
            slots.push(ty.into());
            states.push(state);
        }
        for Parameter { name, ty, default } in &op.parameters {
            let ty = self.option_type(ty);
            if let Some(default) = *default {
                self.setting(default, &ty, Reason::Named("default of the parameter", &name.text));
            }
            let ty = self.table.import_plain(&ty);
            self.observe(name.site, ty);
            slots.push(ty.into());
        }
        self.in_frame(slots, |this| {
            for (port, state) in op.ports().zip(states) {
                state.into_iter().for_each(|state| this.tags(&state, &port.tags));
            }
            this.fields("an op", &op.body, OP_FIELDS);
        });
        let is_misspelt = || crate::nearest("run", op.body.iter().map(|field| &field.name.text)).is_some();
        if op.body.get("run").is_none() && !is_misspelt() {
            self.report(|this| {
                Diagnostic::error(format!("the op `{}` has no `run`", this.decl.name.text))
                    .label(this.decl.name.site, "this op does nothing")
                    .help("give its body a command: run = `…`;")
            });
        }
    }

    /// Checks values for some of a state's tags.
    pub fn tags(&mut self, state: &StateType, values: &Fields) {
        self.some_of(&state.tags, values, |name, known| {
            no_such(&format!("the state `{}`", state.name), "tag", name, known)
        });
    }

    fn choices(&mut self, base: &Ident, values: &Fields) {
        if let Some(Signature::Op(op)) = self.scope.lookup(Namespace::Op, &base.text) {
            self.some_of(&op.choices, values, |name, known| {
                no_such(&format!("the op `{}`", base.text), "open tag", name, known)
                    .note("an alias fixes a tag that an output leaves to `any`")
            });
        }
    }

    fn some_of(
        &mut self,
        tags: &[(Name, Type)],
        values: &Fields,
        unknown: impl Fn(&Ident, &[&str]) -> Diagnostic<Site>,
    ) {
        for field in values.iter() {
            let ty = match tags.iter().find(|tag| tag.0 == field.name.text) {
                Some((_, ty)) => self.table.import_plain(ty),
                None => self.report(|_| unknown(&field.name, &tags.iter().map(|tag| &*tag.0).collect::<Vec<_>>())),
            };
            self.observe(field.name.site, ty);
            self.check(field.value, ty, Reason::Named("tag", &field.name.text));
        }
    }

    pub fn fields(&mut self, owner: &str, body: &Fields, form: Form) {
        for field in body.iter() {
            let Some(&(name, takes)) = form.iter().find(|known| known.0 == &*field.name.text) else {
                let known: Vec<_> = form.iter().map(|known| known.0).collect();
                self.report(|_| no_such(owner, "field", &field.name, &known));
                self.infer(field.value);
                continue;
            };
            self.field_value(name, takes, field.value);
        }
    }

    fn field_value(&mut self, name: &'static str, takes: Takes, value: ExprId) {
        let reason = Reason::Named("field", name);
        match takes {
            Takes::Exactly(ty) => self.check(value, ty, reason),
            Takes::Either(first, second) => {
                let found = self.infer(value);
                if self.table.resolve(found) != first {
                    self.expect(value, second, found, reason);
                }
            }
            Takes::Planned(ty) => {
                if let DeclKind::Op(op) = &self.decl.kind {
                    self.planning = Some((name, op.inputs.len() as u32..op.ports().count() as u32));
                }
                self.check(value, ty, reason);
                self.planning = None;
                self.written_cost(value);
            }
            Takes::Written(ty) if self.decl.literal(value).is_some() => self.check(value, ty, reason),
            Takes::Written(_) => {
                self.report(|_| {
                    Diagnostic::error(format!("a package's `{name}` must be written out"))
                        .label(value, "expected a string or a path that is not empty, without `${}`")
                        .note("packages are found before any name has a meaning, since they can be imported")
                });
            }
            Takes::Number => drop(self.infer_in(value, Class::Number, reason)),
            Takes::Strings => {
                let strings = self.table.list(Ty::STRING);
                self.check(value, strings, reason);
            }
            Takes::Commands => {
                let found = self.infer(value);
                let is_list = matches!(self.table.term(found), Term::List(_));
                let expected = if is_list { self.table.list(Ty::COMMAND) } else { Ty::COMMAND };
                self.expect(value, expected, found, reason);
                self.whole_commands(value);
            }
            Takes::Paths => self.paths(value, reason),
            Takes::Record(class) => self.record_of(name, class, value),
        }
    }

    /// Checks a value for an option or a parameter of type `ty`.
    pub fn setting(&mut self, value: ExprId, ty: &Type, reason: Reason<'_>) {
        match ty {
            Type::Path => drop(self.infer_in(value, Class::Readable, reason)),
            Type::List(element) if **element == Type::Path => self.paths(value, reason),
            _ => {
                let ty = self.table.import_plain(ty);
                self.check(value, ty, reason);
            }
        }
    }

    /// Files of different states differ in type, so a list that is written out may mix them.
    fn paths(&mut self, value: ExprId, reason: Reason<'_>) {
        if let Expr::List(items) = &self.decl[value] {
            for &item in items {
                self.infer_in(item, Class::Readable, reason);
            }
        } else {
            let element = self.table.fresh_in(Class::Readable);
            let list = self.table.list(element);
            self.check(value, list, reason);
        }
    }

    fn record_of(&mut self, name: &str, class: Class, value: ExprId) {
        let ty = self.infer(value);
        let Some(row) = self.known_record(value, ty, &format!("`{name}`")) else { return };
        for field in row.fields.iter() {
            let written = if let Expr::Record(fields) = &self.decl[value] { fields.get(&field.name) } else { None };
            self.require(written.unwrap_or(value), class, field.ty, Reason::Named("field", &field.name));
        }
    }
}
