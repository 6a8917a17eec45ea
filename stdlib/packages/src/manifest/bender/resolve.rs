//! Finds a Bender package's dependencies: one version of each, which suits all that name it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::manifest::yaml::{self, Node};
use crate::manifest::{Sources, folder_of, join};
use crate::{Reference, Source};

/// A choice of version changes what is depended on, which may change other choices.
const MAX_ROUNDS: usize = 100;

pub(in crate::manifest) struct Package {
    pub(super) name: String,
    pub(super) folder: PathBuf,
    pub(super) manifest: Node,
    /// By their names, in lower case.
    pub(super) dependencies: BTreeMap<String, Node>,
}

#[derive(Clone, PartialEq)]
enum Origin {
    Folder(PathBuf),
    Fetched(Source),
}

/// Who names a package, and as what. Those nearest the root come first.
type Wants = Vec<(String, Origin)>;

/// Each package after all that it depends on, with the root last.
pub(in crate::manifest) fn resolve(sources: &Sources<'_>, manifest: &Path) -> Result<Vec<Package>> {
    let node = sources.yaml(manifest)?.with_context(|| format!("{} must be a file on the disk", manifest.display()))?;
    let name = node.require("package")?.require("name")?.text()?.to_lowercase();
    let root = Package::new(name, folder_of(manifest).into(), node)?;
    let fixed = fixed(sources, &root)?;

    let mut chosen = BTreeMap::<String, (Origin, Package)>::new();
    for _ in 0..MAX_ROUNDS {
        let wants = wants(&root, &chosen)?;
        chosen.retain(|name, _| wants.contains_key(name));
        let mut is_settled = true;
        for (name, wants) in wants {
            let origin = match (sources.packages.checkout(&name)?, fixed.get(&name)) {
                (Some(folder), _) => Origin::Folder(folder),
                (None, Some(origin)) => origin.clone(),
                (None, None) => choose(&name, &wants)?,
            };
            if chosen.get(&name).is_some_and(|(known, _)| *known == origin) {
                continue;
            }
            let folder = match &origin {
                Origin::Folder(folder) if sources.absolute(folder).is_dir() => folder.clone(),
                Origin::Folder(folder) => {
                    bail!("there is no folder {} for `{name}`, which {}", folder.display(), wanted_by(&wants))
                }
                Origin::Fetched(source) => {
                    let folder = sources.packages.dependency(&name, manifest, source);
                    folder.with_context(|| format!("`{name}` is what {}", wanted_by(&wants)))?
                }
            };
            let file = folder.join("Bender.yml");
            let node = sources.yaml(&file)?.map_or_else(|| yaml::parse(&file, ""), Ok)?;
            chosen.insert(name.clone(), (origin, Package::new(name, folder, node)?));
            is_settled = false;
        }
        if is_settled {
            return in_order(root, chosen.into_values().map(|(_, package)| package).collect());
        }
    }
    bail!("the versions of the dependencies of {} do not settle; fix some in a Bender.local", manifest.display())
}

impl Package {
    fn new(name: String, folder: PathBuf, manifest: Node) -> Result<Self> {
        let dependencies =
            manifest.map_at("dependencies")?.map(|(name, node)| (name.to_lowercase(), node.clone())).collect();
        Ok(Self { name, folder, manifest, dependencies })
    }

    fn origin(&self, name: &str, dependency: &Node) -> Result<Origin> {
        if let Some(path) = dependency.text_at("path")? {
            return Ok(Origin::Folder(join(&self.folder, path)));
        }
        let reference = match (dependency.as_text().or(dependency.text_at("version")?), dependency.text_at("rev")?) {
            (Some(version), None) => Reference::Version(version.into()),
            (None, Some(rev)) => Reference::Rev(rev.into()),
            _ => return Err(dependency.error(format!("`{name}` needs one of `version`, `rev` and `path`"))),
        };
        let url = match dependency.text_at("git")? {
            Some(url) => url.into(),
            None => self.remote(dependency)?.replace("{}", dependency.text_at("upstream_name")?.unwrap_or(name)),
        };
        Ok(Origin::Fetched(Source::Git { url, reference }.named_in(&self.folder)))
    }

    /// The URL of a dependency's remote, with `{}` for the repository's name.
    fn remote(&self, dependency: &Node) -> Result<String> {
        let remotes: Vec<_> = self.manifest.map_at("remotes")?.collect();
        let found = match dependency.text_at("remote")? {
            Some(wanted) => remotes.iter().find(|(name, _)| *name == wanted),
            None => remotes.iter().find(|(_, remote)| remotes.len() == 1 || remote.is_set("default")),
        };
        let (_, remote) =
            found.ok_or_else(|| dependency.error("this dependency has neither `git` nor one of the `remotes`"))?;
        let url = remote.get("url").unwrap_or(remote).text()?.trim();
        Ok(if url.contains("{}") { url.into() } else { format!("{}/{{}}.git", url.trim_end_matches('/')) })
    }
}

/// What `Bender.lock` has chosen, and over that, `Bender.local`.
fn fixed(sources: &Sources<'_>, root: &Package) -> Result<BTreeMap<String, Origin>> {
    let mut fixed = BTreeMap::new();
    if let Some(lock) = sources.yaml(&root.folder.join("Bender.lock"))? {
        for (name, entry) in lock.map_at("packages")? {
            let source = entry.require("source")?;
            let origin = match source.text_at("Path")? {
                Some(path) => Origin::Folder(join(&root.folder, path)),
                None => Origin::Fetched(Source::Git {
                    url: source.require("Git")?.text()?.into(),
                    reference: Reference::Rev(entry.require("revision")?.text()?.into()),
                }),
            };
            fixed.insert(name.to_lowercase(), origin);
        }
    }
    if let Some(local) = sources.yaml(&root.folder.join("Bender.local"))? {
        for (name, dependency) in local.map_at("overrides")? {
            fixed.insert(name.to_lowercase(), root.origin(name, dependency)?);
        }
    }
    Ok(fixed)
}

/// What the root, and the packages that it reaches so far, ask for.
fn wants(root: &Package, chosen: &BTreeMap<String, (Origin, Package)>) -> Result<BTreeMap<String, Wants>> {
    let mut wants = BTreeMap::<String, Wants>::new();
    let mut queue = VecDeque::from([root]);
    while let Some(package) = queue.pop_front() {
        for (spelled, dependency) in package.manifest.map_at("dependencies")? {
            let name = spelled.to_lowercase();
            if name == root.name {
                return Err(dependency.error(format!("`{name}` depends on itself")));
            }
            if !wants.contains_key(&name) {
                queue.extend(chosen.get(&name).map(|(_, package)| package));
            }
            wants.entry(name).or_default().push((package.name.clone(), package.origin(spelled, dependency)?));
        }
    }
    Ok(wants)
}

/// Ranges of versions all hold at once. Wants of any other kind must agree.
fn choose(name: &str, wants: &Wants) -> Result<Origin> {
    let range = |origin: &Origin| match origin {
        Origin::Fetched(Source::Git { reference: Reference::Version(range), .. }) => Some(range.clone()),
        _ => None,
    };
    let ranges: Option<BTreeSet<_>> = wants.iter().map(|(_, origin)| range(origin)).collect();
    match (&wants[0].1, ranges) {
        (Origin::Fetched(Source::Git { url, .. }), Some(mut ranges)) => {
            // `*` cannot stand beside another range, and would add nothing to it.
            if ranges.len() > 1 {
                ranges.remove("*");
            }
            let reference = Reference::Version(Vec::from_iter(ranges).join(", "));
            Ok(Origin::Fetched(Source::Git { url: url.clone(), reference }))
        }
        (first, _) if wants.iter().all(|(_, origin)| describe(origin) == describe(first)) => Ok(first.clone()),
        _ => bail!(
            "there is no one `{name}` that {}\nChoose one under `overrides` in a Bender.local, or set `packages.{name}` to a checkout",
            wanted_by(wants)
        ),
    }
}

fn describe(origin: &Origin) -> String {
    match origin {
        Origin::Folder(folder) => folder.display().to_string(),
        Origin::Fetched(Source::Git { reference: Reference::Version(text) | Reference::Rev(text), .. }) => text.clone(),
        Origin::Fetched(source) => source.to_string(),
    }
}

fn wanted_by(wants: &Wants) -> String {
    let wants = wants.iter().map(|(package, origin)| format!("`{package}` wants at {}", describe(origin)));
    wants.collect::<Vec<_>>().join(" and ")
}

/// Bender's order: those furthest from the root first, and those equally far by name.
fn in_order(root: Package, mut left: Vec<Package>) -> Result<Vec<Package>> {
    let mut ranks = vec![vec![root]];
    while !left.is_empty() {
        let needed: BTreeSet<_> = left.iter().flat_map(|package| package.dependencies.keys().cloned()).collect();
        let rank: Vec<_> = left.extract_if(.., |package| !needed.contains(&package.name)).collect();
        if rank.is_empty() {
            bail!("some of these packages depend on each other in a circle: {}", Vec::from_iter(needed).join(", "));
        }
        ranks.push(rank);
    }
    Ok(ranks.into_iter().rev().flatten().collect())
}
