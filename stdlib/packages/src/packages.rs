//! One project's packages and environments: from a declaration, through the lock, to a folder.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, anyhow, bail, ensure};
use fud3_executor::Cancel;

use crate::environment::{self, Environment, Specs};
use crate::fetch::{Fetcher, Package, Source};
use crate::lock::{Declared, Entries, Key, LOCK_FILE, Lock};
use crate::program::{Event, Failed, Runner};
use crate::secrets;
use crate::store::Store;
use crate::update::Draft;

/// The project's folder of links to its packages. Through those, a package's files have the same
/// relative paths in every checkout, so machines share results.
pub const LINKS: &str = ".packages";
const HASH_DIGITS: usize = 10;
const CHECK_MIRROR: &str = "Check your network, and the mirrors that micromamba and uv are set to use";

/// What may be done about something that the lock or the store lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Fetch it, and lock it.
    Open,
    /// Fetch it, but leave the lock as it is.
    Locked,
    /// Neither.
    Offline,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// Absolute.
    pub project: PathBuf,
    pub cache: PathBuf,
    pub mode: Mode,
    /// The folders that stand in for packages, by the packages' names.
    pub checkouts: BTreeMap<String, PathBuf>,
}

/// Making one reads and writes nothing.
pub struct Packages {
    pub(crate) settings: Settings,
    store: Store,
    cancel: Cancel,
    report: Box<dyn Fn(Event<'_>) + Send + Sync>,
    /// The lock that an update is putting together, which takes the file's place until then.
    draft: Mutex<Option<Draft>>,
    /// The folders that have been given out, and where each came from.
    links: Mutex<BTreeMap<PathBuf, Source>>,
}

/// One of a lock's lists.
pub(crate) type List<T> = fn(&mut Lock) -> &mut Entries<T>;

impl Packages {
    pub fn new(settings: Settings, cancel: Cancel, report: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        Self {
            store: Store::at(&settings.cache),
            settings,
            cancel,
            report: Box::new(report),
            draft: Mutex::default(),
            links: Mutex::default(),
        }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The folder of a declared package: relative to the project, unless it is a checkout.
    pub fn package(&self, declared: &Declared, source: &Source) -> Result<PathBuf> {
        let key = Key { name: declared.name.clone(), file: own(&declared.file) };
        let folder = declared.file.parent().unwrap_or(&declared.file);
        let source = source.named_in(&from_project(folder, &self.settings.project));
        self.folder(|lock| &mut lock.packages, key, &source)
    }

    /// The same for a package that another tool's manifest names, or one of those that it depends on.
    pub(crate) fn dependency(&self, name: &str, manifest: &Path, source: &Source) -> Result<PathBuf> {
        let key = Key { name: name.into(), file: own(manifest).or_else(|| in_package(manifest)) };
        self.folder(|lock| &mut lock.dependencies, key, source)
    }

    /// The folder that stands in for a package. An update goes by the packages themselves.
    pub fn checkout(&self, name: &str) -> Result<Option<PathBuf>> {
        match self.settings.checkouts.get(name) {
            Some(folder) if self.draft().is_none() => {
                let exists = self.settings.project.join(folder).is_dir();
                ensure!(exists, "`packages.{name}` is set to {}, which is no folder", folder.display());
                Ok(Some(folder.clone()))
            }
            _ => Ok(None),
        }
    }

    pub(crate) fn folder(&self, list: List<Package>, key: Key, source: &Source) -> Result<PathBuf> {
        let name = &key.name;
        if let Some(checkout) = self.checkout(name)? {
            return Ok(checkout);
        }
        let beside_parent = self.links().iter().find_map(|(link, parent)| source.beside(link, parent));
        let source = beside_parent.as_ref().unwrap_or(source);
        let fetcher = Fetcher { store: &self.store, runner: self.runner(), project: &self.settings.project };
        let public = source.public();
        let get = || {
            let package = self.pin(list, &key, |it| it.meets(&public), |_| fetcher.fetch(name, source, None))?;
            if let Some(folder) = fetcher.find(name, &package)? {
                return self.link(name, source, &package, &folder);
            }
            ensure!(self.settings.mode != Mode::Offline, "it has not been fetched; `fud3 fetch` does that");
            fetcher.fetch(name, source, Some(&package))?;
            self.link(name, source, &package, &fetcher.find(name, &package)?.context("it was removed at once")?)
        };
        let remedy = format!("Check its address and your access, or set `packages.{name}` to a checkout");
        get().map_err(|error| explain(format!("cannot get the package `{name}` from {source}"), &error, &remedy))
    }

    /// Locks an environment, and gives the hash of what it holds on this machine's platform.
    pub fn environment(&self, declared: &Declared, specs: &Specs) -> Result<String> {
        let key = Key { name: declared.name.clone(), file: own(&declared.file) };
        let name = &key.name;
        let get = || {
            let specs = specs.checked()?;
            let host = environment::host()?;
            let fits = |locked: &Environment| locked.specs == specs && locked.solutions.contains_key(host);
            let solve = |before: Option<&Environment>| self.installer().solve(name, &specs, before);
            Ok(self.pin(|lock| &mut lock.environments, &key, fits, solve)?.solutions[host].identity())
        };
        get().map_err(|error| explain(format!("cannot lock the environment `{name}`"), &error, CHECK_MIRROR))
    }

    /// The folder of an environment that is in the lock under this hash, which is installed if need be.
    pub fn install(&self, name: &str, identity: &str) -> Result<PathBuf> {
        let install = || {
            if let Some(folder) = self.installed(identity)? {
                return Ok(folder);
            }
            let lock = Lock::load(&self.settings.project)?;
            let mut solutions = lock.environments.0.iter().flat_map(|entry| entry.locked.solutions.values());
            let solution = solutions.find(|solution| solution.identity() == identity);
            self.installer().install(name, solution.with_context(|| format!("{LOCK_FILE} no longer holds it"))?)
        };
        let remedy = format!("{CHECK_MIRROR}. If a locked file is no longer published, run `fud3 update {name}`");
        install().map_err(|error| explain(format!("cannot install the environment `{name}`"), &error, &remedy))
    }

    /// The same, if it is installed already.
    pub fn installed(&self, identity: &str) -> Result<Option<PathBuf>> {
        self.installer().find(identity)
    }

    /// What the lock holds for a declaration. If nothing there `fits`, it takes what `resolve` gives, which is
    /// shown the declaration's earlier entry.
    fn pin<T: Clone + PartialEq>(
        &self,
        list: List<T>,
        key: &Key,
        fits: impl Fn(&T) -> bool,
        resolve: impl FnOnce(Option<&T>) -> Result<T>,
    ) -> Result<T> {
        let drafted = self.draft().as_ref().map(Draft::known);
        let is_draft = drafted.is_some();
        let mut lock = match drafted {
            Some(lock) => lock,
            None => Lock::load(&self.settings.project)?,
        };
        let entries = list(&mut lock);
        let locked = match (entries.find(key, &fits), self.settings.mode) {
            (Some(entry), Mode::Locked | Mode::Offline) => return Ok(entry.locked.clone()),
            (Some(entry), _) if entry.key == *key && !is_draft => return Ok(entry.locked.clone()),
            (Some(entry), _) => entry.locked.clone(),
            (None, Mode::Open) => resolve(entries.get(key))?,
            (None, Mode::Locked) => {
                bail!("{LOCK_FILE} does not hold it as it is declared, and `--locked` forbids a change")
            }
            (None, Mode::Offline) => {
                bail!("it is not locked yet; `fud3 fetch` does that, as does the first build that uses it")
            }
        };
        if let Some(draft) = &mut *self.draft() {
            list(&mut draft.new).insert(key.clone(), locked.clone());
            return Ok(locked);
        }
        Lock::change(&self.settings.project, |lock| {
            // Another process may have locked it meanwhile, and built with that.
            let locked = list(lock).find(key, &fits).map_or(locked, |entry| entry.locked.clone());
            list(lock).insert(key.clone(), locked.clone());
            locked
        })
    }

    /// The link's name holds part of the hash, so that what a path names never changes.
    fn link(&self, name: &str, source: &Source, package: &Package, folder: &Path) -> Result<PathBuf> {
        let link = Path::new(LINKS).join(format!("{}-{}", file_name(name), &package.content[..HASH_DIGITS]));
        self.links().insert(link.clone(), source.clone());
        let place = self.settings.project.join(&link);
        if place.read_link().is_ok_and(|target| target == folder) {
            return Ok(link);
        }
        let links = self.settings.project.join(LINKS);
        let make = || {
            std::fs::create_dir_all(&links)?;
            if !links.join(".gitignore").exists() {
                std::fs::write(links.join(".gitignore"), "*\n")?;
            }
            // These lead to packages that have been collected.
            for link in std::fs::read_dir(&links)?.flatten().map(|entry| entry.path()).filter(|link| !link.exists()) {
                let _ = std::fs::remove_file(link);
            }
            let new = tempfile::Builder::new().make_in(&links, |path| std::os::unix::fs::symlink(folder, path))?;
            new.persist(&place).map_err(std::io::Error::from)
        };
        make().with_context(|| format!("cannot make the link {}", link.display()))?;
        Ok(link)
    }

    pub(crate) fn draft(&self) -> MutexGuard<'_, Option<Draft>> {
        self.draft.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn links(&self) -> MutexGuard<'_, BTreeMap<PathBuf, Source>> {
        self.links.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn runner(&self) -> Runner<'_> {
        Runner { cancel: &self.cancel, report: &*self.report }
    }

    fn installer(&self) -> environment::Installer<'_> {
        environment::Installer { store: &self.store, runner: self.runner() }
    }
}

/// A name from a manifest may hold anything.
fn file_name(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

/// A path that is the same wherever the project and its neighbours lie.
fn from_project(path: &Path, project: &Path) -> PathBuf {
    let climbed = |(up, above)| Some(Path::new(&"../".repeat(up)).join(path.strip_prefix::<&Path>(above).ok()?));
    project.ancestors().enumerate().find_map(climbed).unwrap_or_else(|| path.into())
}

/// The name in the lock of a file that is the project's own.
fn own(file: &Path) -> Option<String> {
    let is_inside = file.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    (is_inside && !file.starts_with(LINKS)).then(|| file.display().to_string())
}

/// The name in the lock of a file in a fetched package, which an update leaves as it is: its path without the hash.
pub(crate) fn in_package(file: &Path) -> Option<String> {
    let mut parts = file.strip_prefix(LINKS).ok()?.components();
    let (name, _) = parts.next()?.as_os_str().to_str()?.rsplit_once('-')?;
    Some(Path::new(LINKS).join(name).join(parts).display().to_string())
}

/// Every error leaves through here, as text, so that none can carry a secret. An outside program's failure gets
/// the `remedy`; fud3's own errors have theirs.
fn explain(doing: String, error: &anyhow::Error, remedy: &str) -> anyhow::Error {
    let mut text = format!("{doing}: {error:#}");
    if error.is::<Failed>() {
        text += &format!("\nNothing half-made is left. {remedy}");
    }
    anyhow!(secrets::hide(&text))
}
