//! The projects that a project depends on by their paths.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use fud3_source::{Diagnostic, Span};
use serde_json::{Value as Json, json};
use veryl_metadata::{Lockfile, UrlPath};

use super::{Gatherer, MANIFEST, Manifest, Result, Role, folders};
use crate::sources::read;

const MAX_PROJECTS: usize = 1000;

/// A project with the properties that it is given. Veryl does not export its own types for these, so they are
/// made from their serialized forms.
struct Lock {
    /// Unique among all the projects.
    name: String,
    folder: PathBuf,
    /// Those that the dependent project sets.
    properties: Json,
}

impl Gatherer<'_> {
    /// Adds their sources, and gives the table through which the analyzer finds them.
    pub(super) fn add_dependencies(&mut self, root: &Manifest) -> Result<Lockfile> {
        let mut lockfile = Lockfile::default();
        let mut locks = Vec::new();
        self.require(root, &root.metadata.project.name, &mut locks)?;
        let direct = locks.len();
        for next in 0.. {
            let Some(Lock { name, folder, properties }) = locks.get(next) else { break };
            let name = name.clone();
            let folder = folder.clone();
            let given = properties.clone();
            let path = folder.join(MANIFEST);
            let manifest = self.manifest(&path, read(self.files, &path)?)?;
            for path in folders::sources(&manifest, self.files)? {
                self.add(&path, read(self.files, &path)?, &name, Role::Dependency);
            }
            let mut properties = json!(manifest.metadata.properties);
            for (property, value) in given.as_object().into_iter().flatten() {
                match properties.get_mut(property).filter(|old| old.is_boolean() == value.is_boolean()) {
                    Some(old) => *old = value.clone(),
                    None => {
                        let message = format!("`{name}` has no property `{property}` that can be {value}");
                        return Err(Diagnostic::error(self.texts.span_of_line(manifest.file, 1), message));
                    }
                }
            }
            let dependencies = self.require(&manifest, &root.metadata.project.name, &mut locks)?;
            let lock = json!({ "name": name, "source": name, "properties": properties, "dependencies": dependencies });
            let entry = lockfile.lock_table.entry(UrlPath::Path(name.into())).or_default();
            entry.push(serde_json::from_value(lock).map_err(|error| Diagnostic::unplaced(error.to_string()))?);
            entry.iter_mut().for_each(|lock| lock.visible = next < direct);
        }
        Ok(lockfile)
    }

    /// Adds a lock for each dependency that has none yet, and gives what the manifest calls each.
    fn require(&self, manifest: &Manifest, root: &str, locks: &mut Vec<Lock>) -> Result<Vec<Json>> {
        let entries: BTreeMap<_, _> =
            manifest.metadata.dependencies.iter().map(|(name, it)| (name, json!(it))).collect();
        let mut required = Vec::new();
        for (name, entry) in entries {
            let refuse = |problem: String| Diagnostic::error(self.entry(manifest, name), problem);
            let Some(path) = entry["path"].as_str() else {
                let remote = refuse(format!("the dependency `{name}` has no `path`, and nothing is fetched"));
                return Err(remote.help("check it out, and add `path = \"…\"` to its entry"));
            };
            let folder = folders::normal(&manifest.folder.join(Path::new(path)));
            if !matches!(self.files.read(&folder.join(MANIFEST)), Ok(Some(_))) {
                return Err(refuse(format!("there is no file {}", folder.join(MANIFEST).display())));
            }
            if locks.len() >= MAX_PROJECTS {
                return Err(refuse(format!("a project may depend on {MAX_PROJECTS} others")));
            }
            let properties = entry["properties"].clone();
            let known = locks.iter().position(|lock| lock.folder == folder && lock.properties == properties);
            let index = known.unwrap_or_else(|| {
                let mut names = [name.clone()].into_iter().chain((0..).map(|suffix| format!("{name}_{suffix}")));
                let name = names.find(|name| name != root && locks.iter().all(|lock| lock.name != *name));
                locks.push(Lock { name: name.unwrap_or_default(), folder, properties });
                locks.len() - 1
            });
            required.push(json!({ "name": name, "source": locks[index].name }));
        }
        Ok(required)
    }

    /// The line on which a manifest names a dependency.
    fn entry(&self, manifest: &Manifest, name: &str) -> Span {
        let lines = self.texts.files[manifest.file as usize].text.lines().zip(1..);
        let mut lines = lines.skip_while(|(line, _)| !line.contains("dependencies"));
        let line =
            lines.find(|(line, _)| line.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name));
        self.texts.span_of_line(manifest.file, line.map_or(1, |(_, number)| number))
    }
}
