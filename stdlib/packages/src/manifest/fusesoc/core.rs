//! A core file, and what it says under one target and one set of flags.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::flags::Flags;
use super::vlnv::Vlnv;
use crate::manifest::Sources;
use crate::manifest::yaml::{self, Node};
use crate::{Reference, Source};

pub(in crate::manifest) struct Core {
    pub(super) file: PathBuf,
    pub(super) name: Vlnv,
    pub(super) root: Node,
}

pub(super) struct View<'a> {
    pub core: &'a Core,
    /// A core that is only depended on need not have the target `default`.
    target: Option<&'a Node>,
    flags: &'a Flags,
}

impl Core {
    pub fn read(sources: &Sources<'_>, file: &Path) -> Result<Self> {
        let text = sources.text(file)?.with_context(|| format!("{} must be a file on the disk", file.display()))?;
        let first = text.split_whitespace().next();
        ensure!(first == Some("CAPI=2:"), "{}:1: a core must start with `CAPI=2:`", file.display());
        let root = yaml::parse(file, &text)?;
        let name = root.require("name")?;
        Ok(Self { file: file.into(), name: Vlnv::parse(name, name.text()?)?, root })
    }

    pub fn target(&self, name: &str) -> Result<&Node> {
        let targets: Vec<_> = self.root.map_at("targets")?.collect();
        let unknown = || {
            let names: Vec<_> = targets.iter().map(|(name, _)| name.as_str()).collect();
            let problem = format!("there is no target `{name}`; set `fusesoc.target` to one of: {}", names.join(", "));
            self.root.get("targets").unwrap_or(&self.root).error(problem)
        };
        Ok(targets.iter().find(|(known, _)| *known == name).ok_or_else(unknown)?.1)
    }

    pub(super) fn view<'a>(&'a self, target: &str, flags: &'a Flags) -> View<'a> {
        View { core: self, target: self.root.get("targets").and_then(|targets| targets.get(target)), flags }
    }

    /// The folder of the files that the core's provider has, if it has one.
    pub fn fetch(&self, sources: &Sources<'_>) -> Result<Option<PathBuf>> {
        let Some(provider) = self.root.get("provider") else { return Ok(None) };
        let field = |key| provider.require(key)?.text();
        let reference = provider.text_at("version")?.map_or(Reference::Head, |version| Reference::Rev(version.into()));
        let name = self.name.plain_name();
        let source = match field("name")? {
            "local" => return Ok(None),
            _ if let Some(checkout) = sources.packages.checkout(&name)? => return Ok(Some(checkout)),
            "github" => {
                Source::Git { url: format!("https://github.com/{}/{}", field("user")?, field("repo")?), reference }
            }
            "git" => Source::Git { url: field("repo")?.into(), reference },
            "url" => Source::Url { url: field("url")?.into(), hash: None },
            other => {
                return Err(
                    provider.error(format!("fud3 cannot fetch from `{other}`; set `packages.{name}` to a checkout"))
                );
            }
        };
        if !provider.list_at("patches")?.is_empty() {
            return Err(
                provider.error(format!("fud3 applies no patches; set `packages.{name}` to a checkout that has them"))
            );
        }
        sources.packages.dependency(&name, &self.file, &source).map(Some)
    }
}

impl<'a> View<'a> {
    /// The items of a list and of its `_append`.
    fn items(node: &'a Node, key: &str) -> Result<impl Iterator<Item = &'a Node>> {
        Ok(node.list_at(key)?.iter().chain(node.list_at(&format!("{key}_append"))?))
    }

    /// Each string of a list, expanded, unless its conditions leave nothing of it.
    fn strings(&self, items: impl IntoIterator<Item = &'a Node>) -> Result<Vec<(&'a Node, String)>> {
        let expanded = items.into_iter().map(|item| Ok((item, self.flags.expand(item, item.text()?)?)));
        let mut strings = expanded.collect::<Result<Vec<_>>>()?;
        strings.retain(|(_, text)| !text.is_empty());
        Ok(strings)
    }

    /// One of the target's lists.
    pub fn list(&self, key: &str) -> Result<Vec<(&'a Node, String)>> {
        self.target.map_or(Ok(Vec::new()), |target| self.strings(Self::items(target, key)?))
    }

    pub fn filesets(&self) -> Result<Vec<&'a Node>> {
        let all: Vec<_> = self.core.root.map_at("filesets")?.collect();
        let fileset = |(node, name): (&Node, String)| {
            let found = all.iter().find(|(known, _)| **known == name);
            Ok(found.ok_or_else(|| node.error(format!("there is no fileset `{name}`")))?.1)
        };
        self.list("filesets")?.into_iter().map(fileset).collect()
    }

    /// Each file's name, and the node that holds its attributes.
    pub fn files(&self, fileset: &'a Node) -> Result<Vec<(String, &'a Node)>> {
        self.named(Self::items(fileset, "files")?)
    }

    pub fn generator(&self) -> Result<Option<(&'a Node, String)>> {
        let Some(target) = self.target else { return Ok(None) };
        Ok(self.named(Self::items(target, "generate")?)?.into_iter().next().map(|(name, node)| (node, name)))
    }

    /// Items that are each a name, or a map from a name to more.
    fn named(&self, items: impl Iterator<Item = &'a Node>) -> Result<Vec<(String, &'a Node)>> {
        let mut named = Vec::new();
        for item in items {
            let (name, node) = match item.as_text() {
                Some(name) => (name, item),
                None => match Vec::from_iter(item.map()?)[..] {
                    [(name, node)] => (name.as_str(), node),
                    _ => return Err(item.error("an entry here has one name")),
                },
            };
            named.push((self.flags.expand(item, name)?, node));
        }
        named.retain(|(name, _)| !name.is_empty());
        Ok(named)
    }

    pub fn toplevel(&self) -> Result<Vec<String>> {
        let Some(node) = self.target.and_then(|target| target.get("toplevel")) else { return Ok(Vec::new()) };
        let strings = self.strings(node.as_list().unwrap_or(std::slice::from_ref(node)))?;
        Ok(strings.iter().flat_map(|(_, text)| text.split(' ')).map(String::from).collect())
    }

    pub fn depends(&self) -> Result<Vec<(&'a Node, Vlnv)>> {
        let mut depends = Vec::new();
        for fileset in self.filesets()? {
            for (node, text) in self.strings(Self::items(fileset, "depend")?)? {
                depends.push((node, Vlnv::parse(node, &text)?));
            }
        }
        Ok(depends)
    }

    /// Whether the core can stand for one that is only a name.
    pub fn provides(&self, name: &str) -> bool {
        let virtuals = self.core.root.list_at("virtual").and_then(|items| self.strings(items)).unwrap_or_default();
        virtuals.iter().any(|(node, text)| Vlnv::parse(node, text).is_ok_and(|it| it.name == name))
    }
}
