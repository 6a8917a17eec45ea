//! Brings a package from where it is published into the store.

mod archive;
pub(crate) mod content;
mod git;
mod url;

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use crate::program::Runner;
use crate::secrets;
use crate::store::{PACKAGE, Store};

/// How much of a query's hash a lock holds: too little to recover a token from.
const QUERY_DIGITS: usize = 8;

/// Where a package is published.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Git {
        url: String,
        reference: Reference,
    },
    /// An archive or a single file. `hash` is that of the download, as `sha256:HEX` or `HEX`.
    Url {
        url: String,
        hash: Option<String>,
    },
}

/// Which commit of a repository is meant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reference {
    Head,
    Branch(String),
    Tag(String),
    /// A commit's hash or the start of one, or any name that git knows a commit by.
    Rev(String),
    /// The highest tag `vX.Y.Z` that meets a requirement in Cargo's syntax.
    Version(String),
}

/// What a source turned out to be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Package {
    /// It holds no credentials.
    pub source: Source,
    /// The tag that met a [`Reference::Version`].
    pub release: Option<String>,
    pub commit: Option<String>,
    /// The [hash](content::hash) of its files.
    pub content: String,
}

impl Source {
    /// The source as a lock has it.
    pub(crate) fn public(&self) -> Self {
        match self {
            Self::Git { url, reference } => Self::Git { url: secrets::hide(url), reference: reference.clone() },
            // Only its query may tell one download without a hash from another.
            Self::Url { url, hash: None } if let Some((_, query)) = url.split_once('?') => {
                let mark = &blake3::hash(query.as_bytes()).to_hex()[..QUERY_DIGITS];
                Self::Url { url: format!("{}#{mark}", secrets::hide(url)), hash: None }
            }
            Self::Url { url, hash } => Self::Url { url: secrets::hide(url), hash: hash.clone() },
        }
    }

    /// A repository that is named by a relative path is found from `folder`, where it was named.
    pub(crate) fn named_in(&self, folder: &Path) -> Self {
        match self {
            Self::Git { url, reference } if !url.contains(':') && !url.is_empty() => {
                Self::Git { url: folder.join(url).display().to_string(), reference: reference.clone() }
            }
            _ => self.clone(),
        }
    }

    /// A relative path that a package names starts at the package's repository, and not at its `folder` here.
    pub(crate) fn beside(&self, folder: &Path, parent: &Self) -> Option<Self> {
        let (Self::Git { url, reference }, Self::Git { url: parent, .. }) = (self, parent) else { return None };
        let path = Path::new(url).strip_prefix(folder).ok()?.to_str()?;
        Some(Self::Git { url: git::join_url(parent, path), reference: reference.clone() })
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Git { url, .. } | Self::Url { url, .. }) = self;
        f.write_str(&secrets::hide(url))
    }
}

impl Package {
    /// Whether this is still what a [public](Source::public) source asks for.
    pub fn meets(&self, source: &Source) -> bool {
        match (source, &self.source, &self.release) {
            (Source::Git { url, reference: Reference::Version(wanted) }, Source::Git { url: own, .. }, Some(tag)) => {
                url == own && git::highest([tag.as_str()], wanted).is_ok()
            }
            _ => *source == self.source,
        }
    }

    /// Its name in the store.
    fn name(&self) -> String {
        format!("{PACKAGE}{}", self.content)
    }
}

pub(crate) struct Fetcher<'a> {
    pub store: &'a Store,
    pub runner: Runner<'a>,
    pub project: &'a Path,
}

impl Fetcher<'_> {
    /// Fetches what a source is now, or else what it was when it was `locked`.
    pub fn fetch(&self, name: &str, source: &Source, locked: Option<&Package>) -> Result<Package> {
        self.runner.begin(&format!("fetching {name} from {source}"));
        let scratch = self.store.scratch()?;
        let mut unpacker = archive::Unpacker::new(scratch.folder.join("files"), self.runner)?;
        let mut package = Package { source: source.public(), release: None, commit: None, content: String::new() };
        let folder = match source {
            Source::Git { url, reference } => {
                let git = git::Git { runner: self.runner, project: self.project, scratch: &scratch.folder };
                let reference = match (locked.and_then(|locked| locked.commit.clone()), reference) {
                    (Some(commit), _) => Reference::Rev(commit),
                    (None, Reference::Version(wanted)) => {
                        Reference::Tag(package.release.insert(git.release(url, wanted)?).clone())
                    }
                    (None, reference) => reference.clone(),
                };
                package.commit = Some(git.export(url, &reference, &mut unpacker)?);
                let folder = unpacker.finish(Path::new(""))?;
                if git::uses_lfs(&folder) {
                    self.runner.warn(&format!(
                        "`{name}` keeps files in Git LFS, and has only their pointers here; \
                         to use those files, set `packages.{name}` to a checkout"
                    ));
                }
                folder
            }
            Source::Url { url, hash } => url::fetch(url, hash.as_deref(), &scratch.folder, unpacker, self.runner)?,
        };
        package.content = content::hash(&folder)?;
        if let Some(locked) = locked.filter(|locked| locked.content != package.content) {
            bail!(
                "its content differs from what the lock holds\n  locked: {}\n  found:  {}\n\
                 If you trust what is published now, run `fud3 update {name}`",
                locked.content,
                package.content
            );
        }
        self.store.get(&package.name(), self.runner, |claim| {
            std::fs::rename(&folder, &claim.folder)?;
            content::stamp(&claim.folder)
        })?;
        Ok(package)
    }

    /// The package's folder, if it has been fetched. It is read in full only if a file in it has been touched.
    pub fn find(&self, name: &str, package: &Package) -> Result<Option<PathBuf>> {
        let Some(known) = self.store.find(&package.name())? else { return Ok(None) };
        let folder = self.store.path(&package.name());
        let stamp = content::stamp(&folder)?;
        if stamp != known {
            ensure!(
                content::hash(&folder)? == package.content,
                "its files in {} have been changed, and differ from what the lock holds\n\
                 To work on it, make a checkout and set `packages.{name}` to that. \
                 To discard the changes, run `fud3 cache verify`",
                folder.display()
            );
            self.store.renew(&package.name(), &stamp);
        }
        Ok(Some(folder))
    }
}
