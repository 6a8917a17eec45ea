//! Gathers the mistakes that can be found without evaluating, and gives them positions.

use fud3_lang::Diagnostic;
use fud3_lang::types::Signature;
use rustc_hash::{FxHashMap, FxHashSet};

use super::imports::{imported, written_imports};
use super::names::{file_table, library_table, loaded_table};
use super::projects::project_files;
use super::types::type_mistakes;
use super::{DeclarationKind, Def, defs, is_included, module, search, signature, source, user_files};
use crate::Error;
use crate::db::{Db, File, Role, Roots};
use crate::disk::Unreadable;

/// Every mistake in the user's descriptions.
pub(crate) fn user_mistakes(db: &dyn Db) -> Vec<Diagnostic> {
    let mut mistakes = Vec::new();
    for &(file, optional) in Roots::get(db).loaded(db) {
        match file.contents(db) {
            Err(Unreadable::Absent) if optional => {}
            Err(why) => mistakes.push(unreadable(db, file, why)),
            Ok(_) => {}
        }
    }
    mistakes.extend(user_files(db).files.iter().flat_map(|&file| file_mistakes(db, file)));
    mistakes
}

/// Drops the mistakes in the `let`s, targets and tests that a request does not use. The request uses `asked`, and
/// through the planner may use any state, op, tool or option of the projects that declare `asked`.
pub(crate) fn spare_unused<'db>(db: &'db dyn Db, asked: Vec<Def<'db>>, mistakes: &mut Vec<Diagnostic>) {
    use DeclarationKind::{Import, Let, Target, Test};
    let is_value = |def: Def| matches!(def.written_kind(db), Let | Target | Test);
    let mut projects: FxHashSet<_> = asked.iter().map(|def| def.project(db)).collect();
    if asked.is_empty() {
        projects.insert(None);
    }
    let files = projects.into_iter().flat_map(|project| project_files(db, project));
    let mut pending = asked;
    pending.extend(files.flat_map(|file| defs(db, file)).filter(|&&def| !is_value(def)));
    let mut used = FxHashSet::default();
    while let Some(def) = pending.pop() {
        if !def.in_library(db) && used.insert(def) {
            pending.extend(def.uses(db));
        }
    }
    let files: FxHashMap<_, _> = user_files(db).files.iter().map(|&file| (source(db, file).name, file)).collect();
    let culprit = |mistake: &Diagnostic| {
        let place = &mistake.labels.first()?.place;
        let file = *files.get(&place.source.name).filter(|file| file.role(db) == Role::User)?;
        let items = &module(db, file).parsed(db).items;
        let at = items.partition_point(|item| item.spans.whole().start <= place.span.start).checked_sub(1)?;
        let def = defs(db, file)[at];
        // A name that is declared twice may hide the declaration that was meant.
        let is_named =
            def.namespace(db).is_some_and(|namespace| search(db, Some(file), namespace, def.name(db)) == Some(def));
        (is_named && items[at].spans.whole().touches(place.span.start) && def.kind(db) != Import).then_some(def)
    };
    mistakes.retain(|mistake| culprit(mistake).is_none_or(|def| used.contains(&def)));
}

fn unreadable(db: &dyn Db, file: File, why: &Unreadable) -> Diagnostic {
    Diagnostic::error(format!("cannot read `{}`: {}", file.address(db), why.reason()))
}

/// The mistakes of one file, in source order.
pub(crate) fn file_mistakes(db: &dyn Db, file: File) -> Vec<Diagnostic> {
    let mut mistakes = syntax_mistakes(db, file);
    mistakes.extend(import_mistakes(db, file));
    mistakes.extend(clashes(db, file));
    if has_type_mistakes(db, file) {
        mistakes.extend(defs(db, file).iter().flat_map(|&def| placed_type_mistakes(db, def)));
    }
    mistakes.sort_by_key(|mistake| mistake.labels.first().map(|label| label.place.span));
    mistakes
}

#[salsa::tracked(returns(copy))]
fn has_type_mistakes(db: &dyn Db, file: File) -> bool {
    defs(db, file).iter().any(|&def| !type_mistakes(db, def).is_empty())
}

fn syntax_mistakes(db: &dyn Db, file: File) -> Vec<Diagnostic> {
    let found = module(db, file).parsed(db).diagnostics.iter();
    found.map(|mistake| mistake.clone().map(|span| source(db, file).at(span))).collect()
}

fn placed_type_mistakes<'db>(db: &'db dyn Db, def: Def<'db>) -> impl Iterator<Item = Diagnostic> {
    let found = type_mistakes(db, def).iter();
    found.map(move |mistake| mistake.clone().map(|site| def.locate(db, site)))
}

fn import_mistakes(db: &dyn Db, file: File) -> Vec<Diagnostic> {
    let mut mistakes = Vec::new();
    for import in written_imports(db, file) {
        let found = match imported(db, import) {
            Ok(file) => Vec::from_iter(file.contents(db).as_ref().err().map(|why| unreadable(db, file, why))),
            Err(error) => error.diagnostics().to_vec(),
        };
        mistakes.extend(found.into_iter().map(|mistake| mistake.label(import.locate_name(db), "imported here")));
    }
    let cycles = user_files(db).cycles.iter();
    for (import, cycle) in cycles.filter(|(import, _)| import.file(db) == file) {
        let round = cycle.iter().chain(&cycle[..1]);
        let names: Vec<_> = round.map(|file| file.address(db).to_string()).collect();
        let mistake = Diagnostic::error(format!("imports form a cycle: {}", names.join(" -> ")))
            .label(import.locate_name(db), "this import closes the cycle")
            .help("move what the files share into a file of its own");
        mistakes.push(mistake);
    }
    mistakes
}

/// The declarations in `file` whose names are taken.
fn clashes(db: &dyn Db, file: File) -> Vec<Diagnostic> {
    let mut pairs = Vec::new();
    match file.role(db) {
        Role::Library => pairs.extend(&library_table(db).clashes),
        Role::User if is_included(db, file) => {
            let loaded = Roots::get(db).loaded(db);
            let files = user_files(db).files.iter();
            let imported = files.filter(|&&file| loaded.iter().all(|root| root.0 != file));
            pairs.extend(&loaded_table(db).clashes);
            pairs.extend(imported.flat_map(|&file| &file_table(db, file).clashes));
        }
        Role::User | Role::Prompt { .. } => pairs.extend(&file_table(db, file).clashes),
    }
    let mut seen = FxHashSet::default();
    pairs.retain(|&&(first, again): &&(Def, Def)| {
        !seen.contains(&(again, first)) && seen.insert((first, again)) && again.file(db) == file
    });
    let report = |&(first, again): &(Def, Def)| {
        Diagnostic::error(format!("`{}` is declared twice", again.name(db)))
            .label(again.locate_name(db), "declared again here")
            .label(first.locate_name(db), "first declared here")
            .help("rename one of them")
    };
    pairs.into_iter().map(report).collect()
}

/// Checks a declaration that is about to be evaluated. This is when the library's are checked.
pub(crate) fn sound<'db>(db: &'db dyn Db, def: Def<'db>) -> Result<(), Error> {
    let broken = def.kind(db) == DeclarationKind::Broken;
    if !broken && !type_mistakes(db, def).iter().any(Diagnostic::is_error) {
        return Ok(());
    }
    let mut mistakes: Vec<_> = placed_type_mistakes(db, def).collect();
    if broken || *signature(db, def) == Signature::Error {
        mistakes.extend(syntax_mistakes(db, def.file(db)));
    }
    Err(Error::from_all(mistakes))
}
