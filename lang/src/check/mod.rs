//! Type inference, one declaration or one recursive group at a time.

mod annotation;
mod binding;
mod body;
mod call;
mod checker;
mod components;
mod convert;
mod declaration;
mod decoding;
mod derive;
mod expr;
mod guard;
mod name;
mod operator;
mod record;
mod report;
mod table;
mod unify;
mod written;

pub(crate) use annotation::parse_scheme;
pub(crate) use body::{ENVIRONMENT_FIELDS, OP_FIELDS, PACKAGE_FIELDS, STATE_FIELDS, TOOL_FIELDS};
pub use components::components;

use crate::ast::{Decl, ExprId, Namespace, Site};
use crate::types::{Schema, Scheme, Signature};
use crate::{Diagnostic, Name};
use checker::Checker;

/// The names that one file can see.
pub trait Scope {
    /// What `name` stands for. Tools' implicit options (`NAME.exe`) count as declared.
    fn lookup(&self, namespace: Namespace, name: &str) -> Option<Signature>;

    /// Every name of a namespace. It is asked only after a mistake, for a hint.
    fn names(&self, namespace: Namespace) -> Vec<Name>;

    /// A number that no other file has, and that edits do not change.
    fn origin(&self) -> u64;
}

/// What [`infer`] finds out about one declaration.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Inferred {
    pub signature: Signature,
    pub diagnostics: Vec<Diagnostic<Site>>,
}

/// Finds the signatures of a group of declarations, in the same order.
///
/// A group is one of the [`components`] of the graph of references that are `in_signature`.
/// The scope is never asked about a member of the group. `let`s, targets and states are checked
/// whole; for the rest, [`check_body`] does what remains.
pub fn infer(group: &[&Decl], scope: &dyn Scope) -> Vec<Inferred> {
    if group.is_empty() { Vec::new() } else { Checker::new(group, scope).group() }
}

/// Checks what no signature depends on: the body of an op or a tool, or an option's default.
pub fn check_body(decl: &Decl, scope: &dyn Scope) -> Vec<Diagnostic<Site>> {
    let group = [decl];
    let mut checker = Checker::new(&group, scope);
    checker.body();
    checker.take_diagnostics(0)
}

/// For each name in one member of a group whose type [is decoded](Scheme::is_decoded), the schemas that it is given.
pub fn schemas(group: &[&Decl], member: usize, scope: &dyn Scope) -> Vec<(ExprId, Vec<Schema>)> {
    let mut checker = Checker::new(group, scope);
    checker.group();
    checker.turn_to(member);
    checker.body();
    checker.schemas(member)
}

/// The type of one expression of a declaration, or of a name that is bound in it.
pub fn type_at(decl: &Decl, site: Site, scope: &dyn Scope) -> Option<Scheme> {
    let group = [decl];
    let mut checker = Checker::new(&group, scope);
    checker.probe = Some((site, None));
    checker.group();
    checker.body();
    checker.table.export(checker.probe?.1?)
}
