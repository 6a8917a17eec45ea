//! Parses a file into declarations that keep their identity across edits.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use fud3_lang::ast::{Decl, DeclKind, Namespace, Site};
use fud3_lang::{Item, Location, Name, Parsed, Source};

use super::module_names;
use crate::db::{Db, File, Role};

/// The sorts of thing that have a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum DeclarationKind {
    Import,
    Let,
    Target,
    Test,
    State,
    StateAlias,
    Op,
    OpAlias,
    Option,
    Tool,
    Package,
    Environment,
    /// A built-in function.
    Function,
    Native,
    /// A declaration that did not parse.
    Broken,
}

/// A declaration. Its meaning is tracked apart from its position.
#[salsa::tracked]
pub(crate) struct Def<'db> {
    #[returns(copy)]
    pub(crate) file: File,
    #[returns(copy)]
    pub(crate) kind: DeclarationKind,
    #[returns(copy)]
    pub(crate) namespace: Option<Namespace>,
    pub(crate) name: Name,
    #[tracked]
    #[returns(deref)]
    pub(crate) decl: Arc<Decl>,
    #[tracked]
    pub(crate) outline: Outline,
    #[tracked]
    #[returns(copy)]
    index: usize,
}

/// A declaration that counts as changed only when the ports of an op do, so that an edited body does
/// not number all ops anew.
pub(crate) struct Outline(Arc<Decl>);

impl Outline {
    /// The inputs and the outputs of an op, unless it has a parameter that the planner could not give a value.
    pub(crate) fn ports(&self) -> Option<[impl Iterator<Item = (&Name, &Name)>; 2]> {
        let DeclKind::Op(op) = &self.0.kind else { return None };
        let sides = [&op.inputs, &op.outputs].map(|ports| ports.iter().map(|port| (&port.name.text, &port.state.text)));
        op.parameters.iter().all(|parameter| parameter.default.is_some()).then_some(sides)
    }
}

impl PartialEq for Outline {
    fn eq(&self, other: &Self) -> bool {
        match (self.ports(), other.ports()) {
            _ if Arc::ptr_eq(&self.0, &other.0) => true,
            (Some(ours), Some(theirs)) => ours.into_iter().zip(theirs).all(|(ours, theirs)| ours.eq(theirs)),
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        }
    }
}

#[salsa::tracked]
pub(crate) struct Module<'db> {
    #[tracked]
    #[returns(deref)]
    defs: Vec<Def<'db>>,
    /// Whatever reads this runs again after any edit, so only messages do.
    #[tracked]
    #[no_eq]
    #[returns(deref)]
    pub(crate) parsed: Arc<Parsed>,
}

#[salsa::tracked(returns(copy))]
pub(crate) fn module(db: &dyn Db, file: File) -> Module<'_> {
    let text = file.contents(db).clone().unwrap_or_default();
    let parsed = match file.role(db) {
        Role::Prompt { after, is_expression: true } => {
            Arc::new(fud3_lang::parse_expression(&text, &module_names(db, after)))
        }
        _ => parse(db, file, text),
    };
    let defs = parsed.items.iter().enumerate().map(|(index, item)| {
        let decl = &item.decl;
        let name = decl.name.text.clone();
        Def::new(db, file, kind_of(decl), decl.namespace(), name, decl.clone(), Outline(decl.clone()), index)
    });
    Module::new(db, defs.collect(), parsed)
}

/// Starts from the file's last parse, which saves time and does not change the result.
fn parse(db: &dyn Db, file: File, text: Arc<str>) -> Arc<Parsed> {
    let mut last_parses = db.world().last_parses.lock();
    let parsed = Arc::new(match last_parses.get(&file) {
        Some((old_text, old)) if Arc::ptr_eq(old_text, &text) => return old.clone(),
        Some((old_text, old)) => fud3_lang::reparse(old_text, old, &text),
        None => fud3_lang::parse(&text),
    });
    last_parses.insert(file, (text, parsed.clone()));
    parsed
}

/// Parses files ahead of their queries, with the help of a second thread.
pub(super) fn parse_ahead(db: &dyn Db, files: &[File]) {
    let unparsed = files.iter().filter(|file| !db.world().last_parses.lock().contains_key(file));
    let texts: Vec<_> = unparsed.filter_map(|&file| Some((file, file.contents(db).clone().ok()?))).collect();
    let next = AtomicUsize::new(0);
    let last_parses = &db.world().last_parses;
    let work = || {
        while let Some((file, text)) = texts.get(next.fetch_add(1, Ordering::Relaxed)) {
            let parsed = Arc::new(fud3_lang::parse(text));
            last_parses.lock().insert(*file, (text.clone(), parsed));
        }
    };
    std::thread::scope(|scope| {
        // If there is no thread to be had, this one does it all.
        let _ = (texts.len() > 2).then(|| std::thread::Builder::new().spawn_scoped(scope, work));
        work();
    });
}

pub(crate) fn defs(db: &dyn Db, file: File) -> &[Def<'_>] {
    module(db, file).defs(db)
}

fn kind_of(decl: &Decl) -> DeclarationKind {
    match decl.kind {
        DeclKind::Import { .. } => DeclarationKind::Import,
        DeclKind::Let { .. } => DeclarationKind::Let,
        DeclKind::Target { .. } => DeclarationKind::Target,
        DeclKind::State { .. } => DeclarationKind::State,
        DeclKind::StateAlias { .. } => DeclarationKind::StateAlias,
        DeclKind::Op(_) => DeclarationKind::Op,
        DeclKind::OpAlias { .. } => DeclarationKind::OpAlias,
        DeclKind::Option { .. } => DeclarationKind::Option,
        DeclKind::Tool { .. } => DeclarationKind::Tool,
        DeclKind::Test { .. } => DeclarationKind::Test,
        DeclKind::Package { .. } => DeclarationKind::Package,
        DeclKind::Environment { .. } => DeclarationKind::Environment,
        DeclKind::Broken(_) => DeclarationKind::Broken,
    }
}

pub(crate) fn source(db: &dyn Db, file: File) -> Source {
    let text = file.contents(db).clone().unwrap_or_default();
    Source::new(file.address(db).to_string(), text)
}

impl<'db> Def<'db> {
    pub(crate) fn item(self, db: &'db dyn Db) -> &'db Item {
        &module(db, self.file(db)).parsed(db).items[self.index(db)]
    }

    pub(crate) fn locate(self, db: &'db dyn Db, site: impl Into<Site>) -> Location {
        source(db, self.file(db)).at(self.item(db).spans.get(site))
    }

    pub(crate) fn locate_name(self, db: &'db dyn Db) -> Location {
        self.locate(db, self.decl(db).name.site)
    }

    pub(crate) fn in_library(self, db: &'db dyn Db) -> bool {
        self.file(db).role(db) == Role::Library
    }

    /// Whether it is neither the library's nor a package's.
    pub(crate) fn is_own(self, db: &'db dyn Db) -> bool {
        !self.in_library(db) && super::own_files(db).files.contains(&self.file(db))
    }

    /// The kind, which for a target or a test that did not parse is still what its keyword says.
    pub(crate) fn written_kind(self, db: &'db dyn Db) -> DeclarationKind {
        if self.kind(db) != DeclarationKind::Broken {
            return self.kind(db);
        }
        let source = source(db, self.file(db));
        match source.text[self.item(db).spans.whole().range()].split(|c: char| !c.is_ascii_alphabetic()).next() {
            Some("let") => DeclarationKind::Let,
            Some("target") => DeclarationKind::Target,
            Some("test") => DeclarationKind::Test,
            _ => DeclarationKind::Broken,
        }
    }

    /// Whether it names an expression: it is a `let`, a target or a test.
    pub(crate) fn is_value(self, db: &'db dyn Db) -> bool {
        matches!(self.kind(db), DeclarationKind::Let | DeclarationKind::Target | DeclarationKind::Test)
    }

    pub(crate) fn is_state(self, db: &'db dyn Db) -> bool {
        matches!(self.kind(db), DeclarationKind::State | DeclarationKind::StateAlias)
    }
}
