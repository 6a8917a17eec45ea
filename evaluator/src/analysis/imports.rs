//! Follows imports to find every description of the user's.

use std::path::Path;

use fud3_lang::ast::DeclKind;
use fud3_lang::{Diagnostic, Name};
use rustc_hash::FxHashSet;

use super::{DeclarationKind, Def, defs};
use crate::Error;
use crate::address::Address;
use crate::db::{Db, File, Role, Roots};
use crate::disk::Unreadable;
use crate::supply::package_folder;

/// The description that stands for its folder.
pub(crate) const BUILD_FILE: &str = "build.fud";

#[derive(PartialEq, Eq, salsa::SalsaValue)]
pub(super) struct Import<'db> {
    pub(super) def: Def<'db>,
    pub(super) file: File,
    pub(super) alias: Option<Name>,
}

/// The imports that lead to a file. [`imported`] says what is wrong with any other.
#[salsa::tracked(returns(deref))]
pub(super) fn imports(db: &dyn Db, file: File) -> Vec<Import<'_>> {
    let import = |def| {
        let alias = match &Def::decl(def, db).kind {
            DeclKind::Import { alias: Some(alias), .. } => Some(alias.text.clone()),
            _ => None,
        };
        Some(Import { def, file: imported(db, def).ok()?, alias })
    };
    written_imports(db, file).filter_map(import).collect()
}

/// The library's files share a scope, so they have no use for imports.
pub(super) fn written_imports(db: &dyn Db, file: File) -> impl Iterator<Item = Def<'_>> {
    let defs = if file.role(db) == Role::Library { &[] } else { defs(db, file) };
    defs.iter().copied().filter(move |def| def.kind(db) == DeclarationKind::Import)
}

pub(super) fn imported<'db>(db: &'db dyn Db, import: Def<'db>) -> Result<File, Error> {
    let DeclKind::Import { package: Some(name), .. } = &import.decl(db).kind else {
        return Ok(imported_by_path(db, import));
    };
    let Some(package) = imported_package(db, import.file(db), name) else {
        let unknown = Diagnostic::error(format!("unknown package `{name}`"));
        return Err(unknown.help(format!("declare it: `package {name} {{ git = \"…\"; }}`")).into());
    };
    Ok(description_at(db, &package_folder(db, package)?))
}

fn imported_by_path<'db>(db: &'db dyn Db, import: Def<'db>) -> File {
    description_at(db, &import.file(db).address(db).sibling(&db.world().project, import.name(db)))
}

fn description_at(db: &dyn Db, address: &Address) -> File {
    let world = db.world();
    let file = world.description(address);
    match file.contents(db) {
        Err(Unreadable::Folder) => world.description(&address.child(&world.project, BUILD_FILE)),
        _ => file,
    }
}

/// Finds a package without the tables of names, which depend on what packages hold: in `file`, in its
/// project's `build.fud`, in the loaded files, and in whatever those import by a path.
fn imported_package<'db>(db: &'db dyn Db, file: File, name: &Name) -> Option<Def<'db>> {
    let roots = prompts(db, Some(file)).chain(std::iter::once_with(|| enclosing_build_file(db, file)).flatten());
    let mut seen = FxHashSet::default();
    for root in roots.chain(loaded(db)) {
        let mut pending = vec![root];
        while let Some(file) = pending.pop() {
            if !seen.insert(file) {
                continue;
            }
            for &def in defs(db, file) {
                match def.kind(db) {
                    DeclarationKind::Package if def.name(db) == name => return Some(def),
                    DeclarationKind::Import if def.name(db).starts_with('.') => pending.push(imported_by_path(db, def)),
                    _ => {}
                }
            }
        }
    }
    None
}

/// The nearest `build.fud`, from a description's own folder upwards.
pub(super) fn enclosing_build_file(db: &dyn Db, file: File) -> Option<File> {
    let folders = file.address(db).path().ancestors().skip(1);
    let mut candidates = folders.map(|folder: &Path| Address::Disk(folder.join(BUILD_FILE).into()));
    candidates.find(|address| db.world().exists(address)).map(|address| db.world().description(&address))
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

/// Those of the [`user_files`] that are reached without importing a package.
#[salsa::tracked]
pub(crate) fn own_files(db: &dyn Db) -> Closure<'_> {
    let is_by_path =
        |import: &Import<'_>| !matches!(import.def.decl(db).kind, DeclKind::Import { package: Some(_), .. });
    closure(db, loaded(db).chain(prompts(db, Roots::get(db).prompt(db))), is_by_path)
}
