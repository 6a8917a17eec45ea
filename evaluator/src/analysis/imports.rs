//! Follows imports to find every description of the user's.

use fud3_lang::Name;
use fud3_lang::ast::DeclKind;
use rustc_hash::FxHashSet;

use super::{DeclarationKind, Def, defs};
use crate::db::{Db, File, Role, Roots};

#[derive(PartialEq, Eq, salsa::SalsaValue)]
pub(super) struct Import<'db> {
    pub(super) def: Def<'db>,
    pub(super) file: File,
    pub(super) alias: Option<Name>,
}

/// The library's files share a scope, so they have no use for imports.
#[salsa::tracked(returns(deref))]
pub(super) fn imports(db: &dyn Db, file: File) -> Vec<Import<'_>> {
    if file.role(db) == Role::Library {
        return Vec::new();
    }
    let world = db.world();
    let found = defs(db, file).iter().filter(|def| def.kind(db) == DeclarationKind::Import);
    found
        .map(|&def| Import {
            def,
            file: world.description(&file.address(db).sibling(&world.project, def.name(db))),
            alias: match &def.decl(db).kind {
                DeclKind::Import { alias: Some(alias) } => Some(alias.text.clone()),
                _ => None,
            },
        })
        .collect()
}

#[derive(Default, PartialEq, Eq, salsa::SalsaValue)]
pub(crate) struct Closure<'db> {
    /// Each file once, after those that it imports.
    pub(crate) files: Vec<File>,
    /// Each import that closes a cycle, with the files on it.
    pub(super) cycles: Vec<(Def<'db>, Vec<File>)>,
}

/// The `roots` and all that they reach through the imports that `follow` accepts.
pub(super) fn closure<'db>(
    db: &'db dyn Db,
    roots: impl IntoIterator<Item = File>,
    follow: impl Fn(&Import<'db>) -> bool,
) -> Closure<'db> {
    let mut closure = Closure::default();
    let mut seen = FxHashSet::default();
    let mut walk = Vec::new();
    for root in roots {
        if seen.insert(root) {
            walk.push((root, imports(db, root).iter()));
        }
        while let Some((file, rest)) = walk.last_mut() {
            match rest.find(|import| follow(import)) {
                None => {
                    closure.files.push(*file);
                    walk.pop();
                }
                Some(import) if seen.insert(import.file) => {
                    walk.push((import.file, imports(db, import.file).iter()));
                }
                Some(import) => {
                    let open = walk.iter().map(|&(file, _)| file);
                    let cycle: Vec<_> = open.skip_while(|&file| file != import.file).collect();
                    if !cycle.is_empty() {
                        closure.cycles.push((import.def, cycle));
                    }
                }
            }
        }
    }
    closure
}

pub(super) fn loaded(db: &dyn Db) -> impl Iterator<Item = File> {
    Roots::get(db).loaded(db).iter().map(|&(file, _)| file)
}

/// A file typed at the prompt and those before it, the latest first.
pub(super) fn prompts(db: &dyn Db, latest: Option<File>) -> impl Iterator<Item = File> {
    std::iter::successors(latest, |file| match file.role(db) {
        Role::Prompt { after, .. } => after,
        _ => None,
    })
}

/// The loaded files, those typed at the prompt, and all that they import.
#[salsa::tracked]
pub(crate) fn user_files(db: &dyn Db) -> Closure<'_> {
    let typed: Vec<_> = prompts(db, Roots::get(db).prompt(db)).collect();
    closure(db, loaded(db).chain(typed.into_iter().rev()), |_| true)
}
