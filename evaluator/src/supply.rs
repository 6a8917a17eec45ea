//! Packages and environments. Fetching and locking them takes other programs, so a [`Supplier`] does that.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use fud3_executor::Environment;
use fud3_lang::ast::DeclKind;
use fud3_lang::{Diagnostic, Name};
use salsa::Setter;

use crate::address::Address;
use crate::analysis::{DeclarationKind, Def, defs, user_files};
use crate::db::{Database, Db};
use crate::machine::{ConfigId, Eval, Machine, Purpose};
use crate::{Error, Workspace};

/// Fetches and locks. Each `file` is that of the declaration: relative to the project, or absolute.
/// An error's first line is its message, and any others are notes.
pub trait Supplier: Send + Sync {
    /// The folder that the user has put in a package's place.
    fn checkout(&self, name: &str) -> Result<Option<PathBuf>, String>;

    /// The folder of a package that has no `path`. `field` gives the others by their names.
    fn package(&self, name: &str, file: &Path, field: &dyn Fn(&str) -> Option<String>) -> Result<PathBuf, String>;

    /// The [identity](Environment::identity) of an environment.
    fn environment(&self, name: &str, file: &Path, holds: Holdings) -> Result<String, String>;

    /// The file whose change may change any answer.
    fn lock_file(&self) -> &Path;
}

/// The fields of an environment.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Holdings {
    pub conda: Vec<String>,
    pub pypi: Vec<String>,
    pub platforms: Vec<String>,
}

const SOURCE_FIELDS: [&str; 6] = ["git", "branch", "tag", "rev", "url", "hash"];

/// Every answer of the supplier depends on this, and is asked for again when it is set.
#[salsa::input(singleton)]
pub(crate) struct Supply {
    supplier: Option<Arc<dyn Supplier>>,
    /// Most projects never ask, and then nothing need be asked again.
    is_asked: Arc<AtomicBool>,
}

impl Supply {
    pub(crate) fn start(db: &Database) {
        let _ = Supply::new(db, None, Arc::default());
    }

    /// A fetch that failed may work now, and a fetched folder may be gone.
    pub(crate) fn refresh(db: &mut Database) {
        let supply = Supply::get(db);
        if supply.is_asked(db).swap(false, Ordering::Relaxed) {
            let supplier = supply.supplier(db).clone();
            supply.set_supplier(db).to(supplier);
        }
    }
}

fn ask<T>(db: &dyn Db, question: impl FnOnce(&dyn Supplier) -> Result<T, String>) -> Result<T, String> {
    let supply = Supply::get(db);
    supply.is_asked(db).store(true, Ordering::Relaxed);
    let supplier = supply.supplier(db).as_deref().ok_or("nothing here fetches packages")?;
    let answer = question(supplier);
    db.world().stop_if_interrupted();
    // The lock is read after the supplier has written it, so that `--watch` sees only outside changes.
    let _ = db.world().read(&Address::Disk(supplier.lock_file().into()));
    answer
}

fn diagnostic(problem: &str) -> Diagnostic {
    let (message, notes) = problem.split_once('\n').unwrap_or((problem, ""));
    match notes {
        "" => Diagnostic::error(message),
        notes => Diagnostic::error(message).note(notes),
    }
}

pub(crate) fn package_folder<'db>(db: &'db dyn Db, package: Def<'db>) -> Result<Address, Error> {
    let found = supplied_folder(db, package).clone();
    found.map_err(|problem| diagnostic(&problem).label(package.locate_name(db), "declared here").into())
}

/// Imports depend on the answer, so this looks up no name and evaluates nothing.
#[salsa::tracked]
fn supplied_folder<'db>(db: &'db dyn Db, package: Def<'db>) -> Result<Address, String> {
    let decl = package.decl(db);
    let field = |name: &str| match &decl.kind {
        DeclKind::Package { body } => decl.literal(body.get(name)?).map(Name::to_string),
        _ => None,
    };
    let project = &db.world().project;
    let name = package.name(db);
    let file = package.file(db).address(db);
    let Some(path) = field("path") else {
        return ask(db, |supplier| supplier.package(name, file.path(), &field)).map(|it| Address::given(project, &it));
    };
    if let Some(other) = SOURCE_FIELDS.into_iter().find(|other| field(other).is_some()) {
        return Err(format!("the package `{name}` has both `path` and `{other}`"));
    }
    let checkout = Supply::get(db).supplier(db).as_ref().map_or(Ok(None), |supplier| supplier.checkout(name))?;
    Ok(checkout.map_or_else(|| file.sibling(project, &path), |folder| Address::given(project, &folder)))
}

/// A sweep asks for one environment thousands of times.
#[salsa::interned]
struct Wanted<'db> {
    name: Name,
    file: Address,
    holds: Holdings,
}

#[salsa::tracked]
fn supplied_identity<'db>(db: &'db dyn Db, wanted: Wanted<'db>) -> Result<String, String> {
    ask(db, |supplier| supplier.environment(wanted.name(db), wanted.file(db).path(), wanted.holds(db).clone()))
}

/// The option that lists packages of conda-forge. Each is an environment of its own, so that a step installs and
/// ships only what it uses, and so that adding one changes the keys of no others.
pub(crate) const PINNED_TOOLS: &str = "tools.pinned";
/// What the lock calls the file that declares those environments.
const CONFIG_FILE: &str = "fud3.toml";

impl<'db> Machine<'db> {
    pub(crate) fn environment(&mut self, def: Def<'db>) -> Eval<Environment> {
        let scope = self.enter(def, ConfigId::BASE)?;
        let mut list = |name: &str| -> Eval<Vec<String>> {
            let DeclKind::Environment { body } = &scope.decl.kind else { return Ok(Vec::new()) };
            let Some(expr) = body.get(name) else { return Ok(Vec::new()) };
            let value = self.eval(&scope, expr)?;
            Ok(self.items::<Name>(value)?.iter().map(Name::to_string).collect())
        };
        let holds = Holdings { conda: list("conda")?, pypi: list("pypi")?, platforms: list("platforms")? };
        let db = self.db;
        let found = environment(db, def.name(db).clone(), def.file(db).address(db).clone(), holds);
        Ok(found.map_err(|mistake| Error::from(mistake.label(def.locate_name(db), "declared here")))?)
    }

    /// The specs in [`PINNED_TOOLS`], each after the name of its package.
    pub(crate) fn pinned_tools(&mut self) -> Eval<Vec<(Name, String)>> {
        let declared = crate::analysis::lookup(self.db, None, fud3_lang::ast::Namespace::Option, PINNED_TOOLS);
        let Some(specs) = declared.map(|option| self.option(option, ConfigId::BASE)).transpose()?.flatten() else {
            return Ok(Vec::new());
        };
        let package =
            |spec: &str| spec.split(|c: char| !c.is_alphanumeric() && !"_.-".contains(c)).next().map(Name::from);
        Ok(self
            .items::<Name>(specs)?
            .iter()
            .filter_map(|spec| Some((package(spec.trim())?, spec.to_string())))
            .collect())
    }

    pub(crate) fn pinned_environment(&self, package: Name, spec: String) -> Eval<Environment> {
        let holds = Holdings { conda: vec![spec], ..Holdings::default() };
        let found = environment(self.db, package, Address::Disk(Path::new(CONFIG_FILE).into()), holds);
        Ok(found.map_err(|mistake| Error::from(mistake.note(format!("the option `{PINNED_TOOLS}` asks for it"))))?)
    }
}

fn environment(db: &dyn Db, name: Name, file: Address, holds: Holdings) -> Result<Environment, Diagnostic> {
    let identity = supplied_identity(db, Wanted::new(db, name.clone(), file, holds));
    Ok(Environment { name: name.to_string(), identity: identity.clone().map_err(|problem| diagnostic(&problem))? })
}

impl Workspace {
    /// Without one, only packages with a `path` can be used.
    pub fn set_supplier(&mut self, supplier: Arc<dyn Supplier>) {
        Supply::get(&self.db).set_supplier(&mut self.db).to(Some(supplier));
    }

    /// Asks the supplier for every package and environment that is declared, used or not, and gives the environments.
    pub fn supply_all(&self) -> Result<Vec<Environment>, Error> {
        self.checked(None, None, |db| {
            let mut environments = Vec::new();
            for &def in user_files(db).files.iter().flat_map(|&file| defs(db, file)) {
                match def.kind(db) {
                    DeclarationKind::Package => drop(package_folder(db, def)?),
                    DeclarationKind::Environment => {
                        environments.push(Machine::run(db, Purpose::Values, |machine| machine.environment(def))?);
                    }
                    _ => {}
                }
            }
            Machine::run(db, Purpose::Values, |machine| {
                for (package, spec) in machine.pinned_tools()? {
                    environments.push(machine.pinned_environment(package, spec)?);
                }
                Ok(())
            })?;
            Ok(environments)
        })
    }
}
