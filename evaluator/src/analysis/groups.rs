//! Finds the declarations whose types depend on each other, and so are inferred together.

use rustc_hash::{FxHashMap, FxHashSet};

use super::imports::closure;
use super::{DeclarationKind, Def, defs, search};
use crate::db::{Db, File, Role, Roots};

/// The members of a declaration's group, or none if it is alone.
pub(crate) fn group<'db>(db: &'db dyn Db, def: Def<'db>) -> &'db [Def<'db>] {
    let found = groups_seen_from(db, def.file(db));
    found.index.get(&def).map_or(&[], |&at| &found.groups[at])
}

fn groups_seen_from(db: &dyn Db, file: File) -> &Groups<'_> {
    match file.role(db) {
        Role::Library => library_groups(db),
        Role::User if is_included(db, file) => user_groups(db),
        Role::User | Role::Prompt { .. } => own_groups(db, file),
    }
}

#[derive(Default, PartialEq, Eq, salsa::SalsaValue)]
struct Groups<'db> {
    groups: Vec<Vec<Def<'db>>>,
    index: FxHashMap<Def<'db>, usize>,
}

#[salsa::tracked]
fn library_groups(db: &dyn Db) -> Groups<'_> {
    groups(db, Roots::get(db).library(db))
}

#[salsa::tracked]
fn user_groups(db: &dyn Db) -> Groups<'_> {
    groups(db, &super::user_files(db).files)
}

#[salsa::tracked(returns(copy))]
pub(crate) fn is_included(db: &dyn Db, file: File) -> bool {
    super::user_files(db).files.contains(&file)
}

/// For a file that no loaded one can refer to.
#[salsa::tracked]
fn own_groups(db: &dyn Db, file: File) -> Groups<'_> {
    groups(db, &closure(db, [file], |_| true).files)
}

/// The recursive groups among the declarations of `files`.
fn groups<'db>(db: &'db dyn Db, files: &[File]) -> Groups<'db> {
    // A plain op's signature names only states, so any cycle through it has another member.
    let all = files.iter().flat_map(|&file| defs(db, file)).copied();
    let mut nodes: Vec<_> = all.filter(|def| def.kind(db) != DeclarationKind::Op).collect();
    let mut numbers: FxHashMap<_, _> = nodes.iter().copied().zip(0..).collect();
    let inside: FxHashSet<_> = files.iter().collect();
    let mut edges = Vec::new();
    while let Some(&def) = nodes.get(edges.len()) {
        let references = def.decl(db).references.iter().filter(|it| it.in_signature);
        let targets = references.filter_map(|it| search(db, Some(def.file(db)), it.namespace, &it.name));
        let number = |target| {
            *numbers.entry(target).or_insert_with(|| {
                nodes.push(target);
                nodes.len() - 1
            })
        };
        let targets = targets.filter(|target| inside.contains(&target.file(db)));
        edges.push(targets.map(number).collect());
    }
    let mut found = Groups::default();
    for group in fud3_lang::components(&edges).into_iter().filter(|group| group.len() > 1) {
        let members: Vec<_> = group.into_iter().map(|node| nodes[node]).collect();
        found.index.extend(members.iter().map(|&member| (member, found.groups.len())));
        found.groups.push(members);
    }
    found
}
