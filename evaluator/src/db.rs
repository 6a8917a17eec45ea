//! The salsa database and its inputs: all that evaluation can know of the world.
//!
//! An input is made the first time that a query asks for it, whether or not the thing exists. So a
//! file that appears, or an option that gets set, reruns just the queries that looked.

use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use fud3_lang::{Name, Parsed};
use rustc_hash::FxHashMap;
use salsa::{Durability, Setter};

use crate::address::{Address, Lineage};
use crate::disk::{self, Contents, Entry, Unreadable};
use crate::supply::Supply;
use crate::{ConfigReader, Layers, Library, Setting};

#[salsa::input]
pub(crate) struct File {
    pub(crate) address: Address,
    #[returns(copy)]
    pub(crate) role: Role,
    pub(crate) contents: Contents,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Library,
    User,
    /// Typed at a prompt. It sees the declarations typed `after`, and may hide them.
    Prompt {
        after: Option<File>,
        is_expression: bool,
    },
}

#[salsa::input]
struct Listing {
    entries: Result<Vec<Entry>, Unreadable>,
}

#[salsa::input]
struct Existence {
    #[returns(copy)]
    exists: bool,
}

#[salsa::input]
struct GivenOption {
    setting: Option<Setting>,
}

/// What became of a made file, once the build has got that far.
#[salsa::input]
struct LateResult {
    contents: Option<Late>,
}

pub(crate) enum Late {
    /// Its text was not asked for.
    Built,
    Read(Contents),
    /// The message and the log of the step that failed.
    Failed(Name),
}

#[salsa::input(singleton)]
pub(crate) struct Roots {
    pub(crate) library: Vec<File>,
    /// The user's descriptions, each with whether it may be absent.
    pub(crate) loaded: Vec<(File, bool)>,
    /// The latest declarations typed at the prompt.
    #[returns(copy)]
    pub(crate) prompt: Option<File>,
    pub(crate) layers: Layers,
}

#[salsa::db]
pub(crate) trait Db: salsa::Database {
    fn world(&self) -> &Database;
}

#[salsa::db]
pub(crate) struct Database {
    storage: salsa::Storage<Self>,
    pub(crate) project: PathBuf,
    pub(crate) prompt_folder: PathBuf,
    pub(crate) library: Library,
    pub(crate) read_config: ConfigReader,
    pub(crate) interrupt: Arc<AtomicBool>,
    files: Table<Arc<Path>, File>,
    /// Descriptions by their real paths, so that one reached through a link counts once.
    descriptions: Table<PathBuf, File>,
    listings: Table<Arc<Path>, Listing>,
    existence: Table<Arc<Path>, Existence>,
    options: Table<Name, GivenOption>,
    late: Table<Lineage, LateResult>,
    typed: Table<(Arc<str>, Role), File>,
    pub(crate) last_parses: Table<File, (Arc<str>, Arc<Parsed>)>,
    overlays: FxHashMap<File, Arc<str>>,
    #[cfg(test)]
    pub(crate) executed: Arc<Mutex<Vec<salsa::DatabaseKeyIndex>>>,
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn world(&self) -> &Database {
        self
    }
}

/// What unwinds out of the queries on Ctrl-C, so that nothing half done is memoized.
pub(crate) struct Interrupted;

impl Database {
    pub(crate) fn new(project: PathBuf, library: Library) -> Self {
        #[cfg(test)]
        let (storage, executed) = crate::tests::logging_storage();
        #[cfg(not(test))]
        let storage = salsa::Storage::default();
        let db = Database {
            storage,
            project,
            prompt_folder: PathBuf::new(),
            library,
            read_config: |_, _| Ok(Vec::new()),
            interrupt: Arc::default(),
            files: Table::default(),
            descriptions: Table::default(),
            listings: Table::default(),
            existence: Table::default(),
            options: Table::default(),
            late: Table::default(),
            typed: Table::default(),
            last_parses: Table::default(),
            overlays: FxHashMap::default(),
            #[cfg(test)]
            executed,
        };
        let descriptions = (db.library.files.iter())
            .filter(|(name, _)| name.extension().is_some_and(|extension| extension == "fud"))
            .map(|(name, text)| {
                File::builder(Address::Library(name.clone()), Role::Library, Ok((*text).into()))
                    .durability(Durability::NEVER_CHANGE)
                    .new(&db)
            });
        let _ = Roots::builder(descriptions.collect(), Vec::new(), None, Layers::default())
            .library_durability(Durability::NEVER_CHANGE)
            .new(&db);
        Supply::start(&db);
        db
    }

    pub(crate) fn stop_if_interrupted(&self) {
        if self.interrupt.load(Ordering::Relaxed) {
            std::panic::resume_unwind(Box::new(Interrupted));
        }
    }

    fn file(&self, path: &Path) -> File {
        self.files.get(path.into(), || {
            let contents = disk::read(&self.project.join(path));
            File::builder(Address::Disk(path.into()), Role::User, contents)
                .address_durability(Durability::NEVER_CHANGE)
                .role_durability(Durability::NEVER_CHANGE)
                .new(self)
        })
    }

    pub(crate) fn description(&self, address: &Address) -> File {
        let path = address.path();
        match self.project.join(path).canonicalize() {
            Ok(real) => self.descriptions.get(real, || self.file(path)),
            Err(_) => self.file(path),
        }
    }

    /// Text from the command line or the prompt, as a file in the prompt's folder.
    pub(crate) fn typed(&self, text: &str, is_expression: bool) -> File {
        let role = Role::Prompt { after: Roots::get(self).prompt(self), is_expression };
        let address = Address::Disk(self.prompt_folder.join("<input>").into());
        self.typed.get((text.into(), role), || File::new(self, address, role, Ok(text.into())))
    }

    pub(crate) fn read(&self, address: &Address) -> Contents {
        match address {
            Address::Disk(path) => self.file(path).contents(self).clone(),
            Address::Library(path) => (self.library.text(path).map(Arc::from)).ok_or(Unreadable::Absent),
            Address::Memory(file) => disk::decode(file.1.to_vec()),
            Address::Copy(file) => self.read(&file.1),
            Address::Made(_) => Err(Unreadable::Because("it has not been made".into())),
        }
    }

    pub(crate) fn list(&self, path: &Path) -> &Result<Vec<Entry>, Unreadable> {
        let list = || Listing::new(self, disk::list(&self.project.join(path)));
        self.listings.get(path.into(), list).entries(self)
    }

    pub(crate) fn exists(&self, address: &Address) -> bool {
        let path = match address.original() {
            Address::Disk(path) => path,
            Address::Made(_) => return true,
            other => return self.read(other).is_ok(),
        };
        let look = || Existence::new(self, self.project.join(path).exists());
        self.existence.get(path.clone(), look).exists(self)
    }

    fn given_option(&self, name: &Name) -> GivenOption {
        self.options.get(name.clone(), || GivenOption::new(self, None))
    }

    pub(crate) fn setting(&self, name: &Name) -> Option<&Setting> {
        self.given_option(name).setting(self).as_ref()
    }

    /// The names of the options that are set, sorted.
    pub(crate) fn settings(&self) -> Vec<Name> {
        let options = self.options.all().into_iter();
        let set = options.filter(|(_, option)| option.setting(self).is_some());
        let mut names: Vec<_> = set.map(|(name, _)| name).collect();
        names.sort_unstable();
        names
    }

    pub(crate) fn set_option(&mut self, name: &Name, setting: Option<Setting>) {
        let option = self.given_option(name);
        if *option.setting(self) != setting {
            option.set_setting(self).to(setting);
        }
    }

    fn late(&self, lineage: Lineage) -> LateResult {
        self.late.get(lineage, || LateResult::new(self, None))
    }

    pub(crate) fn late_result(&self, lineage: Lineage) -> Option<&Late> {
        self.late(lineage).contents(self).as_ref()
    }

    pub(crate) fn set_late_result(&mut self, lineage: Lineage, contents: Late) {
        self.late(lineage).set_contents(self).to(Some(contents));
    }

    /// A late result is as old as the build that gave it, since its sources are not inputs here.
    pub(crate) fn forget_late_results(&mut self) {
        for (_, result) in self.late.all() {
            if result.contents(self).is_some() {
                result.set_contents(self).to(None);
            }
        }
    }

    pub(crate) fn overlay(&mut self, file: File, text: Option<Arc<str>>) {
        match text {
            Some(text) => self.overlays.insert(file, text),
            None => self.overlays.remove(&file),
        };
        self.refresh_file(file);
    }

    fn refresh_file(&mut self, file: File) -> bool {
        let path = self.project.join(file.address(self).path());
        let contents = match self.overlays.get(&file) {
            Some(text) => Ok(text.clone()),
            None if disk::is_stream(&path) => return false,
            None => disk::read(&path),
        };
        let changed = *file.contents(self) != contents;
        if changed {
            let _ = file.set_contents(self).to(contents);
        }
        changed
    }

    /// Looks again at all that was read from the disk, and tells whether any of it changed.
    pub(crate) fn refresh(&mut self) -> bool {
        Supply::refresh(self);
        let mut changed = false;
        for (_, file) in self.files.all() {
            changed |= self.refresh_file(file);
        }
        for (path, listing) in self.listings.all() {
            let entries = disk::list(&self.project.join(path));
            if *listing.entries(self) != entries {
                let _ = listing.set_entries(self).to(entries);
                changed = true;
            }
        }
        for (path, existence) in self.existence.all() {
            let exists = self.project.join(path).exists();
            if existence.exists(self) != exists {
                existence.set_exists(self).to(exists);
                changed = true;
            }
        }
        changed
    }

    pub(crate) fn texts_read(&self) -> Vec<PathBuf> {
        let found = self.files.all().into_iter().filter(|(_, file)| file.contents(self).is_ok());
        found.map(|(path, _)| path.to_path_buf()).collect()
    }

    pub(crate) fn paths_read(&self) -> Vec<PathBuf> {
        let keys = [self.files.keys(), self.listings.keys(), self.existence.keys()];
        let mut paths: Vec<_> = keys.iter().flatten().map(|path| self.project.join(path)).collect();
        paths.sort_unstable();
        paths.dedup();
        paths
    }
}

/// A map that queries can add to, such as the inputs of one kind that have been asked for.
pub(crate) struct Table<K, V>(Mutex<FxHashMap<K, V>>);

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Table(Mutex::default())
    }
}

impl<K, V> Table<K, V> {
    pub(crate) fn lock(&self) -> MutexGuard<'_, FxHashMap<K, V>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<K: Clone + Eq + Hash, V: Copy> Table<K, V> {
    fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        *self.lock().entry(key).or_insert_with(make)
    }

    fn keys(&self) -> Vec<K> {
        self.lock().keys().cloned().collect()
    }

    fn all(&self) -> Vec<(K, V)> {
        self.lock().iter().map(|(key, &input)| (key.clone(), input)).collect()
    }
}
