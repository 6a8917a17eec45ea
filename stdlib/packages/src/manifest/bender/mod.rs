//! Lists a Bender package's sources, as `bender script flist-plus` does.

mod resolve;
mod targets;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use indexmap::IndexMap;

use self::resolve::Package;
pub(super) use self::resolve::resolve;
use self::targets::Targets;
use super::yaml::Node;
use super::{FileList, Sources, folder_of, join};

pub(super) fn list(sources: &Sources<'_>, manifest: &Path, targets: &[String]) -> Result<FileList> {
    let packages = resolve(sources, manifest)?;
    let used = select(&packages, targets)?;
    let mut lister = Lister { sources, list: FileList::default(), replacements: Vec::new() };
    for package in &packages {
        let Some(targets) = used.get(&*package.name) else { continue };
        let exporters =
            packages.iter().filter(|it| it.name == package.name || package.dependencies.contains_key(&it.name));
        let mut scope =
            Scope { folder: &package.folder, targets, include_folders: Vec::new(), defines: IndexMap::new() };
        for exporter in exporters {
            if let Some(targets) = used.get(&*exporter.name) {
                scope.include_folders.extend(folders(
                    &exporter.manifest,
                    "export_include_dirs",
                    &exporter.folder,
                    targets,
                )?);
            }
        }
        if let Some(group) = package.manifest.get("sources") {
            lister.group(group, scope)?;
        }
    }
    let Lister { mut list, replacements, .. } = lister;
    let replacements: HashMap<_, _> = replacements.iter().map(|file| (file.file_name(), file)).collect();
    list.files =
        list.files.iter().map(|file| replacements.get(&file.file_name()).copied().unwrap_or(file).clone()).collect();
    list.include_folders.sort();
    Ok(list)
}

/// The packages that the targets call for, each with the targets that are active in it.
fn select<'a>(packages: &'a [Package], given: &[String]) -> Result<BTreeMap<&'a str, Targets>> {
    let mut given: Vec<_> = given.iter().cloned().chain(["flist".to_owned()]).collect();
    let mut needed: BTreeSet<&str> = packages.last().map(|root| &*root.name).into_iter().collect();
    let mut used = BTreeMap::new();
    for package in packages.iter().rev() {
        if !needed.contains(&*package.name) {
            continue;
        }
        let targets = Targets::of(&package.name, &given);
        for (name, dependency) in &package.dependencies {
            if !targets.admit(dependency)? {
                continue;
            }
            needed.insert(name);
            for passed in dependency.list_at("pass_targets")? {
                if targets.admit(passed)? {
                    given.push(format!("{name}:{}", passed.get("pass").unwrap_or(passed).text()?));
                }
            }
        }
        used.insert(&*package.name, targets);
    }
    Ok(used)
}

fn folders(node: &Node, key: &str, base: &Path, targets: &Targets) -> Result<Vec<PathBuf>> {
    let mut folders = Vec::new();
    for item in node.list_at(key)? {
        if targets.admit(item)? {
            folders.push(join(base, item.get("dir").unwrap_or(item).text()?));
        }
    }
    Ok(folders)
}

/// What a group of sources takes from those around it.
#[derive(Clone)]
struct Scope<'a> {
    folder: &'a Path,
    targets: &'a Targets,
    include_folders: Vec<PathBuf>,
    defines: IndexMap<String, Option<String>>,
}

struct Lister<'a> {
    sources: &'a Sources<'a>,
    list: FileList,
    /// Each takes the place of the files that have its name.
    replacements: Vec<PathBuf>,
}

impl Lister<'_> {
    fn group(&mut self, group: &Node, mut scope: Scope<'_>) -> Result<()> {
        if !scope.targets.admit(group)? {
            return Ok(());
        }
        scope.include_folders.extend(folders(group, "include_dirs", scope.folder, scope.targets)?);
        for (name, define) in group.map_at("defines")? {
            if scope.targets.admit(define)? {
                let value = define.get("value").unwrap_or(define).as_text();
                scope.defines.insert(name.clone(), value.map(String::from));
            }
        }
        scope.defines.extend(scope.targets.defines().map(|name| (name, None)));

        let items = match group.as_list() {
            Some(items) => items,
            None if group.get("external_flists").is_some() => group.list_at("files")?,
            None if group.map()?.contains_key("files") => group.list_at("files")?,
            None => return Err(group.error("a group of sources needs `files`")),
        };
        for item in items {
            let typed = item.get("sv").or(item.get("v"));
            match typed.or(item.get("vhd")).unwrap_or(item).as_text() {
                Some(pattern) => {
                    for file in self.files(item, scope.folder, pattern)? {
                        let has_vhdl_name = file.extension().is_some_and(|it| it == "vhd" || it == "vhdl");
                        if item.get("vhd").is_some() || (typed.is_none() && has_vhdl_name) {
                            self.sources.warn(format!("{} is left out, since it is VHDL", file.display()));
                        } else {
                            self.add(file, &scope, group.is_set("override_files"));
                        }
                    }
                }
                None => self.group(item, scope.clone())?,
            }
        }
        group.list_at("external_flists")?.iter().try_for_each(|list| self.external_list(list, scope.clone()))
    }

    /// Include folders and defines count only where a file is there to use them.
    fn add(&mut self, file: PathBuf, scope: &Scope<'_>, replaces: bool) {
        self.list.include_folders.extend(scope.include_folders.iter().cloned());
        self.list.defines.extend(scope.defines.clone());
        if replaces {
            self.replacements.push(file);
        } else {
            self.list.files.insert(file);
        }
    }

    fn files(&self, item: &Node, folder: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
        let Some(wild) = pattern.find(['*', '?']) else {
            let file = join(folder, pattern);
            if self.sources.absolute(&file).is_file() {
                return Ok(vec![file]);
            }
            if pattern.contains('$') {
                return Err(item.error(format!("a build has no variables for `{pattern}`")));
            }
            return Err(item.error(format!("there is no file {}", file.display())));
        };
        let (fixed, rest) = pattern.split_at(pattern[..wild].rfind('/').map_or(0, |slash| slash + 1));
        let glob = globset::GlobBuilder::new(rest).literal_separator(true).build();
        let glob = glob.map_err(|error| item.error(error))?.compile_matcher();
        let base = join(folder, fixed);
        let depth = if rest.contains("**") { usize::MAX } else { rest.split('/').count() };
        let mut files = self.sources.walk(&base, depth, |_| false);
        files.retain(|file| file.strip_prefix(&base).is_ok_and(|below| glob.is_match(below)));
        if files.is_empty() {
            self.sources.warn(item.error(format!("no file matches `{pattern}`")));
        }
        Ok(files)
    }

    fn external_list(&mut self, item: &Node, mut scope: Scope<'_>) -> Result<()> {
        let path = join(scope.folder, item.text()?);
        let text =
            self.sources.text(&path)?.with_context(|| item.error(format!("there is no file {}", path.display())))?;
        let lines = text.lines().map(str::trim).filter(|line| !line.starts_with('#') && !line.starts_with("//"));
        let mut files = Vec::new();
        for word in lines.flat_map(str::split_whitespace) {
            if let Some(folders) = word.strip_prefix("+incdir+") {
                scope.include_folders.extend(folders.split('+').map(|folder| join(folder_of(&path), folder)));
            } else if let Some(defines) = word.strip_prefix("+define+") {
                scope.defines.extend(defines.split('+').map(|define| match define.split_once('=') {
                    Some((name, value)) => (name.into(), Some(value.into())),
                    None => (define.into(), None),
                }));
            } else if !word.starts_with('+') {
                files.extend(self.files(item, folder_of(&path), word)?);
            }
        }
        files.into_iter().for_each(|file| self.add(file, &scope, false));
        Ok(())
    }
}
