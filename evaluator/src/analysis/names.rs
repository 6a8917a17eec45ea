//! Which declaration a name stands for.
//!
//! A file looks through a list of tables, and the first that has the name hides the rest: what was
//! typed at the prompt, the file's own values and imports, the loaded files, the library.

use fud3_lang::Name;
use fud3_lang::ast::Namespace;
use rustc_hash::{FxHashMap, FxHashSet};

use super::imports::{closure, imports, loaded, prompts};
use super::{DeclarationKind, Def, defs};
use crate::db::{Db, File, Role, Roots};

#[derive(Default, PartialEq, Eq, salsa::SalsaValue)]
pub(super) struct Table<'db> {
    by_name: [FxHashMap<Name, Def<'db>>; 5],
    in_order: [Vec<(Name, Def<'db>)>; 5],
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

    /// Values, and the ops, tools and options, which are never qualified.
    fn of_roots(db: &'db dyn Db, roots: &[File]) -> Self {
        let mut table = Table::default();
        table.add_values(db, roots);
        let files = closure(db, roots.iter().copied(), |_| true).files;
        table.add(db, &files, |namespace| namespace != Namespace::Value);
        table
    }
}

fn unqualified(db: &dyn Db, roots: &[File]) -> Vec<File> {
    closure(db, roots.iter().copied(), |import| import.alias.is_none()).files
}

#[salsa::tracked]
pub(super) fn library_table(db: &dyn Db) -> Table<'_> {
    let mut table = Table::default();
    table.add(db, Roots::get(db).library(db), |_| true);
    table
}

/// The loaded files see each other's names.
#[salsa::tracked]
pub(super) fn loaded_table(db: &dyn Db) -> Table<'_> {
    Table::of_roots(db, &loaded(db).collect::<Vec<_>>())
}

#[salsa::tracked]
pub(super) fn file_table(db: &dyn Db, file: File) -> Table<'_> {
    Table::of_roots(db, &[file])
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
    (prompts(db, prompt).chain(own).map(move |file| file_table(db, file)))
        .chain(sees_loaded.then(|| loaded_table(db)))
        .chain(std::iter::once_with(move || library_table(db)))
}

/// For a query that looks up many names, and can afford to run again whenever a table changes.
pub(crate) fn search<'db>(db: &'db dyn Db, file: Option<File>, namespace: Namespace, name: &str) -> Option<Def<'db>> {
    tables(db, file, namespace).find_map(|table| table.get(namespace, name))
}

/// The same answer, but the caller depends on this one name only.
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

/// All that one declaration needs from the tables, so that a new name elsewhere stops here.
#[derive(PartialEq, Eq, salsa::SalsaValue)]
pub(crate) struct Links<'db> {
    /// What each of its references stands for, if that is declared.
    pub(crate) targets: Vec<Option<Def<'db>>>,
    /// The declarations whose signatures depend on each other, if it is one of several.
    pub(crate) group: Vec<Def<'db>>,
}

#[salsa::tracked]
pub(crate) fn links<'db>(db: &'db dyn Db, def: Def<'db>) -> Links<'db> {
    let file = def.file(db);
    let references = def.decl(db).references.iter();
    let targets = references.map(|it| search(db, Some(file), it.namespace, &it.name));
    let groups = match file.role(db) {
        Role::Library => library_groups(db),
        Role::User if is_included(db, file) => user_groups(db),
        Role::User | Role::Prompt { .. } => own_groups(db, file),
    };
    Links {
        targets: targets.collect(),
        group: groups.index.get(&def).map_or_else(Vec::new, |&at| groups.groups[at].clone()),
    }
}

impl<'db> Def<'db> {
    /// The declaration that a name in this one stands for.
    pub(crate) fn resolve(self, db: &'db dyn Db, namespace: Namespace, name: &str) -> Option<Def<'db>> {
        let mut references = self.decl(db).references.iter();
        match references.position(|it| it.namespace == namespace && *it.name == *name) {
            Some(position) => links(db, self).targets[position],
            None => lookup(db, Some(self.file(db)), namespace, name),
        }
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
