//! Moves the lock. The new one is put together in memory, so a failure leaves the old one whole.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::environment::{self, Environment};
use crate::fetch::Package;
use crate::lock::{Entries, Key, LOCK_FILE, Lock};
use crate::manifest;
use crate::packages::{Packages, in_package};

/// An update under way.
pub(crate) struct Draft {
    names: Vec<String>,
    old: Lock,
    /// The entries that are not to move.
    kept: Lock,
    /// The entries that have been asked for.
    pub new: Lock,
}

impl Draft {
    pub fn known(&self) -> Lock {
        let mut lock = self.new.clone();
        lock.packages.0.extend_from_slice(&self.kept.packages.0);
        lock.dependencies.0.extend_from_slice(&self.kept.dependencies.0);
        lock.environments.0.extend_from_slice(&self.kept.environments.0);
        lock
    }
}

impl Packages {
    /// Starts to move the packages and environments of these names, or with none, all. Ask for every
    /// declaration, and then [finish](Self::finish_update).
    pub fn begin_update(&self, names: &[String]) -> Result<()> {
        let old = Lock::load(&self.settings.project)?;
        let mut kept = old.clone();
        forget(&mut kept.packages, names);
        forget(&mut kept.dependencies, names);
        forget(&mut kept.environments, names);
        *self.draft() = Some(Draft { names: names.into(), old, kept, new: Lock::default() });
        Ok(())
    }

    /// Writes the lock, and gives a line for each change. An entry that nothing asked for is dropped, unless
    /// its file `is_unread`: one that exists, but that this run had no reason to load.
    pub fn finish_update(&self, is_unread: impl Fn(&Path) -> bool) -> Result<Vec<String>> {
        self.fetch_dependencies()?;
        let Draft { names: wanted, old, mut new, .. } = self.draft().take().context("no update has begun")?;
        keep_unread(&old.packages, &mut new.packages, &is_unread);
        keep_unread(&old.environments, &mut new.environments, &is_unread);
        let known: BTreeSet<_> = names(&old).chain(names(&new)).collect();
        if let Some(name) = wanted.iter().find(|name| !known.contains(name.as_str())) {
            let all = Vec::from_iter(known).join(", ");
            let hint = if all.is_empty() { "the project has none".into() } else { format!("there are: {all}") };
            bail!("no fetched package and no environment is called `{name}`; {hint}");
        }

        let changes = changes(&old, &new);
        Lock::change(&self.settings.project, |lock| {
            ensure!(*lock == old, "{LOCK_FILE} changed during the update; run it again");
            *lock = new;
            Ok(changes)
        })?
    }

    /// Asks for what the manifests of other tools depend on. No declaration names those, so the lock says which
    /// manifests to read. The packages that hold any must have been asked for.
    pub fn fetch_dependencies(&self) -> Result<()> {
        let mut read = BTreeSet::new();
        for entry in Lock::load(&self.settings.project)?.dependencies.0 {
            let Some(file) = &entry.key.file else {
                // A manifest outside the project has no place in the lock, which then knows only its source.
                self.folder(|lock| &mut lock.dependencies, entry.key, &entry.locked.source)?;
                continue;
            };
            if let Some(manifest) = self.place_of(file)
                && read.insert(manifest.clone())
            {
                manifest::fetch_dependencies(self, &manifest)?;
            }
        }
        Ok(())
    }

    /// Where a file that the lock names is now, if it is still there.
    fn place_of(&self, file: &str) -> Option<PathBuf> {
        let in_link = |link: &PathBuf| Some(link.join(Path::new(file).strip_prefix(in_package(link)?).ok()?));
        let links = self.links();
        let mut places = links.keys().filter_map(in_link).chain([file.into()]);
        places.find(|place| self.settings.project.join(place).is_file())
    }
}

/// An entry that shares its pin with a named one goes too, or the pin would come back from it.
fn forget<T: Clone + PartialEq>(entries: &mut Entries<T>, names: &[String]) {
    let named = entries.0.iter().filter(|entry| names.is_empty() || names.contains(&entry.key.name));
    let pins: Vec<T> = named.map(|entry| entry.locked.clone()).collect();
    entries.0.retain(|entry| !pins.contains(&entry.locked));
}

fn keep_unread<T: Clone + PartialEq>(old: &Entries<T>, new: &mut Entries<T>, is_unread: impl Fn(&Path) -> bool) {
    for entry in &old.0 {
        if entry.key.file.as_ref().is_some_and(|file| is_unread(file.as_ref())) && new.get(&entry.key).is_none() {
            new.0.push(entry.clone());
        }
    }
}

fn names(lock: &Lock) -> impl Iterator<Item = &str> {
    let packages = lock.packages.0.iter().chain(&lock.dependencies.0).map(|entry| &entry.key);
    packages.chain(lock.environments.0.iter().map(|entry| &entry.key)).map(|key: &Key| key.name.as_str())
}

/// Such as `lib: 1a2b3c4d5e -> 6f7a8b9c0d`.
fn changes(old: &Lock, new: &Lock) -> Vec<String> {
    let before = versions(old);
    let after = versions(new);
    let names: BTreeSet<_> = before.keys().chain(after.keys()).collect();
    let listed = |versions: &BTreeSet<String>| Vec::from_iter(versions.iter().cloned()).join(", ");
    let change = |name: &String| match (before.get(name), after.get(name)) {
        (Some(before), Some(after)) if before == after => None,
        (Some(before), Some(after)) => Some(format!("{name}: {} -> {}", listed(before), listed(after))),
        (None, Some(after)) => Some(format!("{name}: added at {}", listed(after))),
        (_, None) => Some(format!("{name}: removed")),
    };
    names.into_iter().filter_map(change).collect()
}

/// The versions of each package, and of each thing in an environment on this platform.
fn versions(lock: &Lock) -> BTreeMap<String, BTreeSet<String>> {
    let mut versions = BTreeMap::<_, BTreeSet<_>>::new();
    for entry in lock.packages.0.iter().chain(&lock.dependencies.0) {
        let Package { release, commit, content, .. } = &entry.locked;
        let version = release.as_deref().unwrap_or(&commit.as_ref().unwrap_or(content)[..10]);
        versions.entry(entry.key.name.clone()).or_default().insert(version.to_owned());
    }
    for entry in &lock.environments.0 {
        let Environment { solutions, .. } = &entry.locked;
        let Some(solution) = environment::host().ok().and_then(|host| solutions.get(host)) else { continue };
        let conda = solution.conda.iter().map(|it| (&it.name, format!("{} {}", it.version, it.build)));
        for (name, version) in conda.chain(solution.pypi.iter().map(|it| (&it.name, it.version.clone()))) {
            versions.entry(format!("{}/{name}", entry.key.name)).or_default().insert(version);
        }
    }
    versions
}
