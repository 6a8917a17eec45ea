//! Which declaration a name stands for.
//!
//! A file looks through a list of tables, and the first that has the name hides the rest: what was
//! typed at the prompt, the file's own values and imports, the loaded files, the library. For a file of
//! an imported project, that project's `build.fud` and the registered files stand in for the loaded ones.

use fud3_lang::Name;
use fud3_lang::ast::Namespace;
use rustc_hash::FxHashMap;

use super::imports::{closure, imports, loaded, prompts};
use super::projects::{project_of, reaches, registered};
use super::{Def, Project, defs};
use crate::db::{Db, File, Role, Roots};

#[derive(Default, PartialEq, Eq, salsa::SalsaValue)]
pub(super) struct Table<'db> {
    by_name: [FxHashMap<Name, Def<'db>>; Namespace::ALL.len()],
    in_order: [Vec<(Name, Def<'db>)>; Namespace::ALL.len()],
    /// Pairs of declarations of one name. The first is the one in the table.
    pub(super) clashes: Vec<(Def<'db>, Def<'db>)>,
}

impl<'db> Table<'db> {
    fn get(&self, namespace: Namespace, name: &str) -> Option<Def<'db>> {
        self.by_name[namespace as usize].get(name).copied()
    }

    fn insert(&mut self, namespace: Namespace, name: Name, def: Def<'db>) {
        let known = self.by_name[namespace as usize].len();
        let first = *self.by_name[namespace as usize].entry(name.clone()).or_insert(def);
        if first != def {
            self.clashes.push((first, def));
        } else if self.by_name[namespace as usize].len() > known {
            self.in_order[namespace as usize].push((name, def));
        }
    }

    fn add(&mut self, db: &'db dyn Db, files: &[File], wanted: impl Fn(Namespace) -> bool) {
        for &def in files.iter().flat_map(|&file| defs(db, file)) {
            if let Some(namespace) = def.namespace(db).filter(|&namespace| wanted(namespace)) {
                self.insert(namespace, def.name(db).clone(), def);
            }
        }
    }

    /// Adds the values that `roots` declare and import.
    fn add_values(&mut self, db: &'db dyn Db, roots: &[File]) {
        self.add(db, &unqualified(db, roots), |namespace| namespace == Namespace::Value);
        for import in roots.iter().flat_map(|&root| imports(db, root)) {
            let Some(alias) = &import.alias else { continue };
            for &def in unqualified(db, &[import.file]).iter().flat_map(|&file| defs(db, file)) {
                if def.namespace(db) == Some(Namespace::Value) {
                    self.insert(Namespace::Value, format!("{alias}.{}", def.name(db)).into(), def);
                }
            }
        }
    }

    /// All that `roots` declare and import, as the project `home` sees it.
    fn of_roots(db: &'db dyn Db, roots: &[File], home: Project) -> Self {
        let mut table = Table::default();
        table.add_values(db, roots);
        let files = closure(db, roots.iter().copied(), |_| true).files;
        if files.iter().all(|&file| project_of(db, file) == home) {
            table.add(db, &files, |namespace| namespace != Namespace::Value);
        } else {
            table.add_from_projects(db, roots, &files, home);
        }
        table
    }

    /// Adds all but the values. A project's declarations hide its imports'. Among the remaining namesakes the first
    /// counts, except that ops are all kept, each under the name of its project.
    fn add_from_projects(&mut self, db: &'db dyn Db, roots: &[File], files: &[File], home: Project) {
        let declared = || {
            let all = files.iter().flat_map(|&file| defs(db, file));
            all.filter_map(|&def| Some((def.namespace(db).filter(|&it| it != Namespace::Value)?, def)))
        };
        let mut namesakes = FxHashMap::<_, Vec<Def>>::default();
        declared().for_each(|(namespace, def)| namesakes.entry((namespace, def.name(db))).or_default().push(def));
        let hides = |ours: Def, theirs: Def| {
            let imports_it = || ours.project(db).is_some_and(|root| reaches(db, root, theirs.file(db)));
            ours.project(db) != theirs.project(db)
                && theirs.project(db) != home
                && (ours.project(db) == home || imports_it())
        };
        for (namespace, def) in declared() {
            let all = &namesakes[&(namespace, def.name(db))];
            let is_shown = |&def: &Def| !all.iter().any(|&other| hides(other, def));
            let mut shown = all.iter().copied().filter(is_shown);
            if !is_shown(&def) {
                continue;
            } else if namespace != Namespace::Op {
                if shown.next().is_some_and(|first| first.project(db) == def.project(db)) {
                    self.insert(namespace, def.name(db).clone(), def);
                }
            } else if shown.all(|other| other.project(db) == def.project(db)) {
                self.insert(namespace, def.name(db).clone(), def);
            } else {
                self.insert(namespace, format!("{}.{}", project_name(db, roots, def), def.name(db)).into(), def);
            }
        }
    }
}

/// The name under which `roots` import the project of `def`, or else that project's folder.
fn project_name(db: &dyn Db, roots: &[File], def: Def<'_>) -> String {
    let root = def.project(db).unwrap_or(def.file(db));
    let all = roots.iter().flat_map(|&file| imports(db, file));
    match all.filter(|import| import.file == root).find_map(|import| import.alias.as_ref()) {
        Some(alias) => alias.to_string(),
        None => root.address(db).sibling(&db.world().project, ".").to_string(),
    }
}

fn unqualified(db: &dyn Db, roots: &[File]) -> Vec<File> {
    closure(db, roots.iter().copied(), |import| import.alias.is_none()).files
}

#[salsa::tracked]
pub(super) fn library_table(db: &dyn Db) -> Table<'_> {
    let mut table = Table::default();
    let files = Roots::get(db).library(db);
    super::syntax::parse_ahead(db, files);
    table.add(db, files, |_| true);
    table
}

/// The loaded files see each other's names.
#[salsa::tracked]
pub(super) fn loaded_table(db: &dyn Db) -> Table<'_> {
    Table::of_roots(db, &loaded(db).collect::<Vec<_>>(), None)
}

/// The ops, tools and options of the registered files, without those of any project that they import.
#[salsa::tracked]
fn registered_table(db: &dyn Db) -> Table<'_> {
    let mut table = Table::default();
    let files = closure(db, registered(db), |import| project_of(db, import.file).is_none()).files;
    table.add(db, &files, |namespace| namespace != Namespace::Value);
    table
}

#[salsa::tracked]
pub(super) fn file_table(db: &dyn Db, file: File) -> Table<'_> {
    Table::of_roots(db, &[file], project_of(db, file))
}

/// The tables that a file looks in for a namespace. With no file, those of the command line.
fn tables(db: &dyn Db, file: Option<File>, namespace: Namespace) -> impl Iterator<Item = &Table<'_>> {
    let (prompt, own, sees_loaded) = match file.map(|file| (file, file.role(db))) {
        None => (Roots::get(db).prompt(db), None, true),
        Some((_, Role::Library)) => (None, None, false),
        Some((file, Role::Prompt { .. })) => (Some(file), None, true),
        Some((file, Role::User)) if loaded(db).any(|root| root == file) => (None, None, true),
        Some((file, Role::User)) => (None, Some(file), namespace != Namespace::Value),
    };
    let project = if sees_loaded { own.and_then(|file| project_of(db, file)) } else { None };
    (prompts(db, prompt).chain(own).chain(project).map(move |file| file_table(db, file)))
        .chain(sees_loaded.then(|| if project.is_some() { registered_table(db) } else { loaded_table(db) }))
        .chain(std::iter::once_with(move || library_table(db)))
}

/// For a query that looks up many names, and can afford to run again whenever a table changes.
pub(crate) fn search<'db>(db: &'db dyn Db, file: Option<File>, namespace: Namespace, name: &str) -> Option<Def<'db>> {
    let found = tables(db, file, namespace).find_map(|table| table.get(namespace, name));
    match (found, namespace, name.split_once('.')) {
        (None, Namespace::Op | Namespace::Tool, Some((module, name))) => {
            let theirs = search(db, Some(module_file(db, file, module)?), namespace, name);
            theirs.or_else(|| search(db, file, namespace, name))
        }
        _ => found,
    }
}

/// The file that `file` knows as `module`.
fn module_file(db: &dyn Db, file: Option<File>, module: &str) -> Option<File> {
    let importers = prompts(db, file.or_else(|| Roots::get(db).prompt(db))).chain(loaded(db));
    importers
        .flat_map(|file| imports(db, file))
        .find(|import| import.alias.as_deref() == Some(module))
        .map(|import| import.file)
}

/// As [`search`], but the calling query depends on this one name only.
pub(crate) fn lookup<'db>(db: &'db dyn Db, file: Option<File>, namespace: Namespace, name: &str) -> Option<Def<'db>> {
    found(db, file, namespace, name.into())
}

#[salsa::tracked(returns(copy))]
fn found(db: &dyn Db, file: Option<File>, namespace: Namespace, name: Name) -> Option<Def<'_>> {
    search(db, file, namespace, &name)
}

/// All that [`lookup`] can find: the user's declarations in order, then the library's.
pub(crate) fn visible(db: &dyn Db, file: Option<File>, namespace: Namespace) -> Vec<(&Name, Def<'_>)> {
    let tables: Vec<_> = tables(db, file, namespace).collect();
    let mut found = Vec::new();
    for (depth, table) in tables.iter().enumerate() {
        let hidden = |name| tables[..depth].iter().any(|table| table.get(namespace, name).is_some());
        let entries = table.in_order[namespace as usize].iter().filter(|entry| !hidden(&entry.0));
        found.extend(entries.map(|(name, def)| (name, *def)));
    }
    found
}

/// The names that `import … as` has bound, as the prompt sees them.
pub(crate) fn module_names(db: &dyn Db, prompt: Option<File>) -> Vec<Name> {
    let imports = loaded(db).chain(prompts(db, prompt)).flat_map(|file| imports(db, file));
    imports.filter_map(|import| import.alias.clone()).collect()
}

impl<'db> Def<'db> {
    /// The declaration that a name in this one stands for.
    pub(crate) fn resolve(self, db: &'db dyn Db, namespace: Namespace, name: &str) -> Option<Def<'db>> {
        lookup(db, Some(self.file(db)), namespace, name)
    }

    /// The declarations that this one names.
    pub(crate) fn uses(self, db: &'db dyn Db) -> impl Iterator<Item = Def<'db>> {
        self.decl(db).references.iter().filter_map(move |it| self.resolve(db, it.namespace, &it.name))
    }
}
