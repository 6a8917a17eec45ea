//! Finds the cores that a core depends on: the highest version of each that suits all that name it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::Request;
use super::core::{Core, View};
use super::flags::Flags;
use super::vlnv::Vlnv;
use crate::manifest::yaml::Node;
use crate::manifest::{Sources, folder_of};

/// A choice of version changes what is depended on, which may change other choices.
const MAX_ROUNDS: usize = 100;

pub(super) struct Library<'a> {
    sources: &'a Sources<'a>,
    /// Of two with one name and version, the later counts.
    cores: Vec<Core>,
    /// Why each other core file could not be read. That matters only if a core is missing.
    unread: Vec<String>,
}

type Wants<'a> = Vec<(&'a Node, Vlnv)>;

impl<'a> Library<'a> {
    /// The cores under the core's own folder and under the libraries, if it depends on any.
    pub fn for_core(sources: &'a Sources<'a>, request: &Request, top: &View<'_>) -> Result<Self> {
        let mut library = Self { sources, cores: Vec::new(), unread: Vec::new() };
        if top.depends()?.is_empty() {
            return Ok(library);
        }
        for folder in request.libraries.iter().map(Path::new).chain([folder_of(&request.core)]) {
            ensure!(sources.absolute(folder).is_dir(), "the library {} is no folder", folder.display());
            let files = sources.walk(folder, usize::MAX, |folder| folder.join("FUSESOC_IGNORE").exists());
            for file in files.iter().filter(|file| file.extension().is_some_and(|extension| extension == "core")) {
                match Core::read(sources, file) {
                    Ok(core) => library.cores.push(core),
                    Err(error) => library.unread.push(error.to_string()),
                }
            }
        }
        Ok(library)
    }

    /// All that `top` depends on, each after those that it depends on itself.
    pub fn dependencies(&'a self, top: &View<'a>, flags: &'a Flags) -> Result<Vec<View<'a>>> {
        let mut chosen = BTreeMap::<String, &Core>::new();
        for _ in 0..MAX_ROUNDS {
            let mut wants = BTreeMap::<String, Wants<'_>>::new();
            let mut ahead = top.depends()?;
            while let Some((node, vlnv)) = ahead.pop() {
                if !wants.contains_key(&vlnv.name)
                    && let Some(core) = chosen.get(&vlnv.name)
                {
                    ahead.extend(core.view("default", flags).depends()?);
                }
                wants.entry(vlnv.name.clone()).or_default().push((node, vlnv));
            }
            let mut choices = BTreeMap::new();
            for name in wants.keys().filter(|name| **name != top.core.name.name && !top.provides(name)) {
                choices.insert(name.clone(), self.choose(name, &wants, flags)?);
            }
            if choices.keys().eq(chosen.keys()) && choices.values().zip(chosen.values()).all(|(a, b)| a.file == b.file)
            {
                self.warn_of_free_choices(&chosen, flags);
                return in_order(&chosen, flags);
            }
            chosen = choices;
        }
        bail!("the versions of the dependencies of {} do not settle", top.core.name)
    }

    fn choose(&self, name: &str, wants: &BTreeMap<String, Wants<'_>>, flags: &Flags) -> Result<&Core> {
        let suits = |core: &&Core| {
            wants.get(&core.name.name).into_iter().flatten().all(|(_, vlnv)| vlnv.admits(&core.name.version))
        };
        let named = self.cores.iter().filter(|core| core.name.name == name);
        if let Some(core) = named.clone().filter(suits).max_by_key(|core| &core.name.version) {
            return Ok(core);
        }
        // Of those that can stand for a virtual core, one that is depended on by its own name is meant.
        let rank = |core: &&Core| {
            (wants.contains_key(&core.name.name), std::cmp::Reverse(core.name.sort_key()), core.name.version.clone())
        };
        if let Some(core) = self.providers(name, flags).filter(suits).max_by_key(rank) {
            return Ok(core);
        }
        let wanted: BTreeSet<_> = wants[name].iter().map(|(_, vlnv)| format!("`{vlnv}`")).collect();
        let mut problem = format!("no core is {}", Vec::from_iter(wanted).join(" and "));
        problem.extend(named.map(|core| format!("\n  {} is {}", core.file.display(), core.name)));
        problem.extend(self.unread.iter().take(5).map(|error| format!("\n  this was not read: {error}")));
        Err(wants[name][0].0.error(problem + "\nAdd the folder or the package that holds it to `fusesoc.libraries`"))
    }

    fn providers(&self, name: &str, flags: &Flags) -> impl Iterator<Item = &Core> {
        self.cores.iter().filter(move |core| core.view("default", flags).provides(name))
    }

    fn warn_of_free_choices(&self, chosen: &BTreeMap<String, &Core>, flags: &Flags) {
        for (name, core) in chosen.iter().filter(|(_, core)| !chosen.contains_key(&core.name.name)) {
            if self.providers(name, flags).any(|other| other.name.name != core.name.name) {
                self.sources
                    .warn(format!("several cores provide {name}, and {} is taken; depend on one to choose", core.name));
            }
        }
    }
}

/// FuseSoC's order: those that depend on nothing, then those that depend only on these, each group by name.
fn in_order<'a>(chosen: &BTreeMap<String, &'a Core>, flags: &'a Flags) -> Result<Vec<View<'a>>> {
    let mut left = BTreeMap::new();
    for core in chosen.values() {
        let view = core.view("default", flags);
        let needs = view.depends()?.into_iter().filter_map(|(_, vlnv)| Some(chosen.get(&vlnv.name)?.name.sort_key()));
        left.insert(core.name.sort_key(), (needs.collect::<Vec<_>>(), view));
    }
    let mut ordered = Vec::new();
    while !left.is_empty() {
        let is_ready = |key: &&String| left[*key].0.iter().all(|need| need == *key || !left.contains_key(need));
        let ready: Vec<_> = left.keys().filter(is_ready).cloned().collect();
        if ready.is_empty() {
            let names: Vec<_> = left.values().map(|(_, view)| view.core.name.to_string()).collect();
            bail!("some of these cores depend on each other in a circle: {}", names.join(", "));
        }
        ordered.extend(ready.iter().filter_map(|key| left.remove(key)).map(|(_, view)| view));
    }
    Ok(ordered)
}
