//! The type of each declaration, and what the checker may ask about the others.

use std::hash::BuildHasher;

use fud3_lang::ast::{ExprId, Namespace, Reference, Site};
use fud3_lang::types::{FieldType, Presence, RecordType, Schema, Scheme, Signature, Type};
use fud3_lang::{Diagnostic, Inferred, Name, Scope};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Def, defs, group, lookup, search, visible};
use crate::db::{Db, File};
use crate::{builtins, stack};

pub(crate) fn signature<'db>(db: &'db dyn Db, def: Def<'db>) -> &'db Signature {
    &inferred(db, def).signature
}

fn inferred<'db>(db: &'db dyn Db, def: Def<'db>) -> &'db Inferred {
    let leader = group(db, def).first().copied().unwrap_or(def);
    let position = (leader != def).then(|| group(db, leader).iter().position(|&member| member == def)).flatten();
    &stack::with_room(|| infer(db, leader))[position.unwrap_or(0)]
}

/// Infers a declaration, together with the group that it leads.
#[salsa::tracked(returns(deref))]
fn infer<'db>(db: &'db dyn Db, def: Def<'db>) -> Vec<Inferred> {
    let group = match group(db, def) {
        [] => &[def],
        group => group,
    };
    let decls: Vec<_> = group.iter().map(|member| member.decl(db)).collect();
    fud3_lang::infer(&decls, &Names::within(db, def, group))
}

/// What each decoding function that a declaration names is to decode to.
#[salsa::tracked]
pub(crate) fn schemas<'db>(db: &'db dyn Db, def: Def<'db>) -> FxHashMap<ExprId, Vec<Schema>> {
    let group = match group(db, def) {
        [] => &[def],
        group => group,
    };
    let decls: Vec<_> = group.iter().map(|member| member.decl(db)).collect();
    let member = group.iter().position(|&member| member == def).unwrap_or_default();
    let inferred = if def.is_value(db) { group } else { &[] };
    fud3_lang::schemas(&decls, member, &Names::within(db, group[0], inferred)).into_iter().collect()
}

/// The declarations of a file that have an unknown name, and come after [`HINTED`] others that do.
#[salsa::tracked]
fn unhinted(db: &dyn Db, file: File) -> FxHashSet<Def<'_>> {
    let names = Names::of(db, Some(file));
    let is_unknown = |it: &Reference| {
        // One letter is most likely a variable of a type.
        it.name.len() > 1
            && search(db, Some(file), it.namespace, &it.name).is_none()
            && names.built_in(it.namespace, &it.name).is_none()
    };
    defs(db, file).iter().copied().filter(|def| def.decl(db).references.iter().any(is_unknown)).skip(HINTED).collect()
}

/// A hint compares a name with all others, so giving one for each of many mistakes would take quadratic time.
const HINTED: usize = 20;

#[salsa::tracked(returns(deref))]
pub(super) fn type_mistakes<'db>(db: &'db dyn Db, def: Def<'db>) -> Vec<Diagnostic<Site>> {
    let mut mistakes = inferred(db, def).diagnostics.clone();
    mistakes.extend(fud3_lang::check_body(def.decl(db), &Names::within(db, def, &[])));
    mistakes
}

/// The names that a file can see, with their signatures.
pub(crate) struct Names<'a, 'db> {
    db: &'db dyn Db,
    file: Option<File>,
    /// The declaration being checked.
    user: Option<Def<'db>>,
    /// The declarations being inferred.
    members: &'a [Def<'db>],
}

impl<'a, 'db> Names<'a, 'db> {
    pub(crate) fn of(db: &'db dyn Db, file: Option<File>) -> Self {
        Names { db, file, user: None, members: &[] }
    }

    fn within(db: &'db dyn Db, user: Def<'db>, members: &'a [Def<'db>]) -> Self {
        Names { db, file: Some(user.file(db)), user: Some(user), members }
    }

    fn find(&self, namespace: Namespace, name: &str) -> Option<Def<'db>> {
        // The members of a group may be in different files, and import different names.
        let others = self.members.iter().map(|member| Some(member.file(self.db))).filter(|&file| file != self.file);
        std::iter::once(self.file).chain(others).find_map(|file| lookup(self.db, file, namespace, name))
    }

    fn built_in(&self, namespace: Namespace, name: &str) -> Option<Signature> {
        match namespace {
            Namespace::Value if let Some(members) = Namespace::of_record(name) => Some(self.record_of(members)),
            Namespace::Value => Some(Signature::Value(builtins::find(name)?.scheme())),
            Namespace::Native => {
                let written = self.db.world().library.natives.get(name)?;
                Some(Scheme::parse(written).map_or(Signature::Error, Signature::Value))
            }
            Namespace::Option => {
                self.find(Namespace::Tool, name.strip_suffix(".exe")?)?;
                Some(Signature::Option(Type::String))
            }
            Namespace::Op | Namespace::Tool | Namespace::Package | Namespace::Environment => None,
        }
    }

    /// The type of `packages` or `environments`.
    fn record_of(&self, members: Namespace) -> Signature {
        let ty = if members == Namespace::Package { Type::Path } else { Type::Environment };
        let field = |name| FieldType { name, presence: Presence::Present, ty: ty.clone() };
        let fields = Names::of(self.db, self.file).names(members).into_iter().map(field).collect();
        Signature::Value(Type::Record(RecordType { fields, rest: None }.into()).into())
    }
}

impl Scope for Names<'_, '_> {
    fn lookup(&self, namespace: Namespace, name: &str) -> Option<Signature> {
        match self.find(namespace, name) {
            // Only a cycle of qualified imports, which is reported, hides a member from the checker.
            Some(def) if self.members.contains(&def) => Some(Signature::Error),
            Some(def) => Some(signature(self.db, def).clone()),
            None => self.built_in(namespace, name),
        }
    }

    fn names(&self, namespace: Namespace) -> Vec<Name> {
        if self.user.is_some_and(|user| unhinted(self.db, user.file(self.db)).contains(&user)) {
            return Vec::new();
        }
        let declared = |namespace| visible(self.db, self.file, namespace).into_iter().map(|it| it.0);
        let mut names: Vec<_> = declared(namespace).cloned().collect();
        match namespace {
            Namespace::Value => {
                names.extend(builtins::all().map(|builtin| builtin.name.into()));
                names.extend(["packages", "environments"].map(Name::from));
            }
            Namespace::Native => names.extend(self.db.world().library.natives.keys().cloned()),
            Namespace::Option => {
                names.extend(declared(Namespace::Tool).map(|tool| format!("{tool}.exe").into()));
            }
            Namespace::Op | Namespace::Tool | Namespace::Package | Namespace::Environment => {}
        }
        names.sort_unstable();
        names.dedup();
        names
    }

    fn origin(&self) -> u64 {
        rustc_hash::FxBuildHasher.hash_one(self.file)
    }
}
