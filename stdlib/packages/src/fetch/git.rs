//! Takes the files of one commit, and of its submodules, from a repository.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use semver::{Version, VersionReq};

use super::Reference;
use super::archive::Unpacker;
use crate::program::{Failed, Runner};

const MAX_SUBMODULE_DEPTH: usize = 16;

/// Files come out as they were committed, whatever the user's or the repository's settings say.
const AS_COMMITTED: &str = "* -export-ignore -export-subst -text -eol -ident -filter -working-tree-encoding\n";

/// A server that sends nothing for a minute is given up, unless the user has set these.
const STALL: [(&str, &str); 2] = [("GIT_HTTP_LOW_SPEED_LIMIT", "1"), ("GIT_HTTP_LOW_SPEED_TIME", "60")];

/// Under a git hook, these name the user's own repository.
const LOCAL_VARIABLES: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

pub(super) struct Git<'a> {
    pub runner: Runner<'a>,
    /// Where a relative path to a repository starts.
    pub project: &'a Path,
    pub scratch: &'a Path,
}

/// An empty repository of ours, and the one that it fetches from.
struct Repository<'a> {
    git: &'a Git<'a>,
    folder: PathBuf,
    url: &'a str,
    /// A remote repository gave the URL, which then may not name one on this machine.
    is_foreign: bool,
}

impl Git<'_> {
    /// The tag of the highest version that meets a requirement.
    pub fn release(&self, url: &str, requirement: &str) -> Result<String> {
        let repository = self.repository(url, false)?;
        let listing = repository.text(&["ls-remote", "--tags", "--refs", "--", url])?;
        highest(listing.lines().filter_map(|line| Some(line.split_once("\trefs/tags/")?.1)), requirement)
    }

    /// Unpacks a commit's files, and gives its hash.
    pub fn export(&self, url: &str, reference: &Reference, unpacker: &mut Unpacker<'_>) -> Result<String> {
        self.repository(url, false)?.export(reference, unpacker, Path::new(""), 0)
    }

    fn repository<'a>(&'a self, url: &'a str, is_foreign: bool) -> Result<Repository<'a>> {
        ensure!(!url.is_empty() && !url.starts_with('-'), "{url:?} is not the URL of a repository");
        let folder = tempfile::tempdir_in(self.scratch)?.keep();
        let repository = Repository { git: self, folder, url, is_foreign };
        repository.text(&["init", "--quiet", "--bare", "--template="])?;
        fs::create_dir_all(repository.folder.join("info"))?;
        fs::write(repository.folder.join("info/attributes"), AS_COMMITTED)?;
        Ok(repository)
    }
}

impl Repository<'_> {
    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        for name in LOCAL_VARIABLES {
            command.env_remove(name);
        }
        command.envs(STALL.into_iter().filter(|(name, _)| std::env::var_os(name).is_none()));
        if self.is_foreign {
            command.env("GIT_PROTOCOL_FROM_USER", "0");
        }
        command.current_dir(self.git.project).env("GIT_DIR", &self.folder).env("LC_ALL", "C").stdin(Stdio::null());
        command.args(["-c", "gc.auto=0", "-c", "maintenance.auto=false"]).args(arguments);
        command
    }

    fn text(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.git.runner.output(&mut self.command(arguments))?).into_owned())
    }

    fn export(&self, reference: &Reference, unpacker: &mut Unpacker<'_>, under: &Path, depth: usize) -> Result<String> {
        let commit = self.fetch(reference)?;
        let archive = self.folder.join("files.tar");
        self.git.runner.run(self.command(&["archive", "--format=tar", "--output"]).arg(&archive).arg(&commit))?;
        unpacker.tar(BufReader::new(File::open(archive)?), under)?;
        for Submodule { path, url, commit } in self.submodules(&commit)? {
            ensure!(depth < MAX_SUBMODULE_DEPTH, "submodules nest more than {MAX_SUBMODULE_DEPTH} deep");
            let is_local = self.url.starts_with("file://") || !self.url.contains(':');
            let submodule = self.git.repository(&url, self.is_foreign || !is_local)?;
            let exported = submodule.export(&Reference::Rev(commit), unpacker, &under.join(&path), depth + 1);
            exported.with_context(|| format!("in its submodule {path}"))?;
        }
        Ok(commit)
    }

    /// Fetches just one commit where the server allows that, and gives its hash.
    fn fetch(&self, reference: &Reference) -> Result<String> {
        let name = match reference {
            Reference::Head => "HEAD".to_owned(),
            Reference::Branch(branch) => format!("refs/heads/{branch}"),
            Reference::Tag(tag) | Reference::Version(tag) => format!("refs/tags/{tag}"),
            Reference::Rev(rev) => rev.clone(),
        };
        let is_name = !name.is_empty() && !name.starts_with(['-', '+', '^']) && !name.contains([':', '*']);
        ensure!(is_name, "{name:?} is not the name of a branch, a tag or a commit");
        let fetch = |flags: &[&str], names: &[&str]| {
            let mut command = self.command(&["fetch", "--progress", "--no-tags", "--no-recurse-submodules"]);
            self.git.runner.run(command.args(flags).arg("--").arg(self.url).args(names))
        };
        let log = |error: &anyhow::Error| error.downcast_ref().map(|failed: &Failed| failed.log.clone());
        let found = match fetch(&["--depth=1"], &[&name]) {
            Ok(()) => "FETCH_HEAD",
            Err(error) => match (log(&error), reference) {
                // A server may refuse a commit that no branch ends in, and none knows the start of a hash.
                (Some(log), Reference::Rev(_)) if log.contains(name.as_str()) || log.contains("shallow") => {
                    fetch(&[], &["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"])?;
                    &name
                }
                (Some(log), _) if log.contains("shallow") => fetch(&[], &[&name]).map(|()| "FETCH_HEAD")?,
                _ => return Err(error),
            },
        };
        match self.text(&["rev-parse", "--verify", "--quiet", &format!("{found}^{{commit}}")]) {
            Err(error) if error.is::<Failed>() => bail!("the repository has no commit {name}"),
            commit => Ok(commit?.trim().into()),
        }
    }

    /// Those that `git submodule update --init` would take.
    fn submodules(&self, commit: &str) -> Result<Vec<Submodule>> {
        let tree = self.text(&["ls-tree", "-r", "-z", commit])?;
        let links = tree.split('\0').filter_map(|entry| entry.strip_prefix("160000 commit ")?.split_once('\t'));
        let links: Vec<_> = links.collect();
        if links.is_empty() || !tree.contains("\t.gitmodules\0") {
            return Ok(Vec::new());
        }
        let config = self.text(&["config", "-z", "--list", "--blob", &format!("{commit}:.gitmodules")])?;
        let config: HashMap<_, _> = config.split('\0').filter_map(|entry| entry.split_once('\n')).collect();
        let sections = config.iter().filter_map(|(key, path)| Some((*path, key.strip_suffix(".path")?)));
        let sections: HashMap<_, _> = sections.collect();
        let submodule = |(commit, path): (&str, &str)| {
            let setting = |key: &str| config.get(&*format!("{}.{key}", sections.get(path)?)).copied();
            if setting("update") == Some("none") {
                return None;
            }
            Some(Submodule { path: path.into(), url: submodule_url(self.url, setting("url")?), commit: commit.into() })
        };
        Ok(links.into_iter().filter_map(submodule).collect())
    }
}

pub(super) fn uses_lfs(folder: &Path) -> bool {
    fs::read_to_string(folder.join(".gitattributes")).is_ok_and(|attributes| attributes.contains("filter=lfs"))
}

struct Submodule {
    path: String,
    url: String,
    commit: String,
}

/// A submodule's URL, which may be relative to that of its parent.
fn submodule_url(parent: &str, url: &str) -> String {
    if url.starts_with("./") || url.starts_with("../") { join_url(parent, url) } else { url.into() }
}

/// Follows a relative path from a repository's URL, as git does for a submodule.
pub(super) fn join_url(parent: &str, path: &str) -> String {
    let mut url = format!("{}/", parent.trim_end_matches('/'));
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        let last = url.trim_end_matches('/').rfind(['/', ':']).map_or(0, |at| at + 1);
        if part == ".." && !matches!(&url[last..], "" | "./" | "../") {
            url.truncate(last);
        } else {
            url = url + part + "/";
        }
    }
    url.trim_end_matches('/').into()
}

/// The tag of the highest version, of those that are spelled `vX.Y.Z` and meet a requirement.
pub(super) fn highest<'a>(tags: impl IntoIterator<Item = &'a str>, requirement: &str) -> Result<String> {
    let wanted = VersionReq::parse(requirement).with_context(|| format!("`{requirement}` is no range of versions"))?;
    let releases = tags.into_iter().filter_map(|tag| Some((Version::parse(tag.strip_prefix('v')?).ok()?, tag)));
    let best = releases.filter(|(version, _)| wanted.matches(version)).max();
    Ok(best.with_context(|| format!("the repository has no tag `vX.Y.Z` that meets `{requirement}`"))?.1.into())
}

#[cfg(test)]
mod tests {
    use super::{highest, submodule_url};

    #[test]
    fn a_submodule_is_found_beside_its_parent() {
        assert_eq!(submodule_url("https://example.com/a/b.git/", "../c.git"), "https://example.com/a/c.git");
        assert_eq!(submodule_url("git@example.com:a/b.git", "../../d/c"), "git@example.com:d/c");
        assert_eq!(submodule_url("../b", "../../c"), "../../c");
        assert_eq!(submodule_url("/a/b", "./c"), "/a/b/c");
        assert_eq!(submodule_url("/a/b", "https://example.com/c"), "https://example.com/c");
    }

    #[test]
    fn versions_are_compared_as_numbers() {
        let tags = ["v0.2.9", "v0.2.14", "v0.3.0", "0.2.20", "v0.2.15-rc1", "nightly"];
        assert_eq!(highest(tags, "0.2.0").unwrap(), "v0.2.14");
        assert_eq!(highest(tags, "0.2, <0.2.10").unwrap(), "v0.2.9");
        assert!(highest(tags, "1").is_err());
    }
}
