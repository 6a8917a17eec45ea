//! The natives that turn another tool's manifest into a file list.

mod bender;
mod fusesoc;
mod list;
mod yaml;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result};
use fud3_executor::{Context, File, Native, NativeResult, Value};

use self::list::FileList;
use self::yaml::Node;
use crate::{Packages, secrets};

/// The description that declares the states and ops, under its name.
pub const LIBRARY: (&str, &str) = ("manifests.fud", include_str!("manifests.fud"));

/// The natives that [`LIBRARY`] calls.
pub fn natives(packages: &Arc<Packages>) -> Vec<Arc<dyn Native>> {
    let bender = Lister {
        name: "bender",
        doc: "Writes the file list of a Bender package and its dependencies.",
        signature: "{ manifest : Readable; targets : [String]; out : File; } -> Command",
        list: list_bender,
        packages: Arc::clone(packages),
    };
    let fusesoc = Lister {
        name: "fusesoc",
        doc: "Writes the file list of a FuseSoC core and its dependencies.",
        signature: "{ core : Readable; target : String; tool : String; flags : [String]; libraries : [Path]; \
                    toplevel : Bool; out : File; } -> Command",
        list: list_fusesoc,
        packages: Arc::clone(packages),
    };
    vec![Arc::new(bender), Arc::new(fusesoc)]
}

struct Lister {
    name: &'static str,
    doc: &'static str,
    signature: &'static str,
    list: fn(&Value, &Context<'_>, &Sources<'_>) -> NativeResult<Result<FileList>>,
    packages: Arc<Packages>,
}

impl Native for Lister {
    fn name(&self) -> &str {
        self.name
    }

    fn doc(&self) -> &str {
        self.doc
    }

    fn signature(&self) -> &str {
        self.signature
    }

    fn run(&self, argument: &Value, context: &Context<'_>) -> NativeResult {
        let sources = Sources { packages: &self.packages, context: Some(context) };
        let text = (self.list)(argument, context, &sources)?.and_then(|list| list.text());
        let text = text.map_err(|error| secrets::hide(&format!("{error:#}")))?;
        Ok(context.write(argument.field("out")?.file()?, text)?)
    }
}

fn list_bender(argument: &Value, context: &Context<'_>, sources: &Sources<'_>) -> NativeResult<Result<FileList>> {
    let manifest = context.name(argument.field("manifest")?.file()?);
    Ok(bender::list(sources, manifest.as_ref(), &words(argument, "targets")?))
}

fn list_fusesoc(argument: &Value, context: &Context<'_>, sources: &Sources<'_>) -> NativeResult<Result<FileList>> {
    let path = |value: &Value| Ok(PathBuf::from(context.name(value.file()?)));
    let request = fusesoc::Request {
        core: path(argument.field("core")?)?,
        target: argument.field("target")?.string()?.into(),
        tool: argument.field("tool")?.string()?.into(),
        flags: words(argument, "flags")?,
        libraries: argument.field("libraries")?.list()?.iter().map(path).collect::<NativeResult<_>>()?,
        is_toplevel: argument.field("toplevel")?.bool()?,
    };
    Ok(fusesoc::list(sources, &request))
}

fn words(argument: &Value, field: &str) -> NativeResult<Vec<String>> {
    argument.field(field)?.list()?.iter().map(|word| Ok(word.string()?.to_owned())).collect()
}

/// Locks and fetches all that a `Bender.yml` depends on, or what a core's provider has.
pub(crate) fn fetch_dependencies(packages: &Packages, manifest: &Path) -> Result<()> {
    let sources = Sources { packages, context: None };
    if manifest.extension().is_some_and(|extension| extension == "core") {
        fusesoc::Core::read(&sources, manifest)?.fetch(&sources)?;
    } else {
        bender::resolve(&sources, manifest)?;
    }
    Ok(())
}

/// The user's files. Every path is absolute, or relative to the project.
struct Sources<'a> {
    packages: &'a Packages,
    /// Within a build, files are read through this, so that `--watch` and `fud3 query` know of them.
    context: Option<&'a Context<'a>>,
}

impl Sources<'_> {
    fn absolute(&self, path: &Path) -> PathBuf {
        self.packages.settings.project.join(path)
    }

    fn text(&self, path: &Path) -> Result<Option<String>> {
        let bytes = match self.context {
            Some(context) => context.find(&File::project().join(path)),
            None => match std::fs::read(self.absolute(path)) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
                bytes => bytes.map(Some),
            },
        };
        Ok(bytes.with_context(|| format!("cannot read {}", path.display()))?.map(fud3_executor::decode_text))
    }

    fn yaml(&self, path: &Path) -> Result<Option<Node>> {
        self.text(path)?.map(|text| yaml::parse(path, &text)).transpose()
    }

    /// The files under a folder, sorted, but for those in hidden folders and in folders that are to be `skipped`.
    fn walk(&self, folder: &Path, depth: usize, skipped: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let root = self.absolute(folder);
        let walk = walkdir::WalkDir::new(&root).max_depth(depth).follow_links(true).sort_by_file_name().into_iter();
        let is_hidden =
            |entry: &walkdir::DirEntry| entry.depth() > 0 && entry.file_name().as_encoded_bytes()[0] == b'.';
        let entries =
            walk.filter_entry(|entry| !entry.file_type().is_dir() || !(is_hidden(entry) || skipped(entry.path())));
        let files = entries.flatten().filter(|entry| entry.file_type().is_file());
        files.filter_map(|entry| Some(folder.join(entry.path().strip_prefix(&root).ok()?))).collect()
    }

    fn warn(&self, warning: impl std::fmt::Display) {
        if let Some(context) = self.context {
            context.warn(format!("warning: {warning}"));
        }
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// A path that a manifest in `folder` names, with `.` and `..` resolved by the text alone.
fn join(folder: &Path, path: &str) -> PathBuf {
    let joined = path_clean::clean(folder.join(path));
    if joined == Path::new(".") { PathBuf::new() } else { joined }
}
