//! Finds the sources of a project, those of its dependencies, and the standard library.
//!
//! Veryl's own way to do this writes to the project's folder and fetches from the network, and a build would not
//! know what it had read.

mod dependencies;
mod folders;

use std::path::{Path, PathBuf};

use fud3_sim_verilog_syntax::{Disk, Files};
use fud3_source::{Diagnostic, Sources, Span};
use rustc_hash::FxHashSet;
use veryl_analyzer::namespace::Namespace;
use veryl_analyzer::symbol::SymbolKind;
use veryl_analyzer::{symbol_table, type_dag};
use veryl_metadata::{Metadata, MetadataError, SourceMapTarget};
use veryl_parser::resource_table;

use crate::sources::read;
use crate::sources::translation::Given;

type Result<T> = std::result::Result<T, Diagnostic>;

const MANIFEST: &str = "Veryl.toml";
/// The manifest of files that have none. Their modules keep their names.
const NO_MANIFEST: &str = "[project]\nname = \"top\"\n[build]\nomit_project_prefix = true\nsources = []";

pub(super) struct Project {
    pub metadata: Metadata,
    pub sources: Vec<Source>,
}

pub(super) struct Source {
    pub path: PathBuf,
    /// Its number among the [`Sources`].
    pub file: u32,
    /// The name under which the root project knows the one that it is part of.
    pub project: String,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// It or its manifest was asked for, so it may hold tops and tests.
    Named,
    /// Another file of the same project.
    Sibling,
    Dependency,
}

struct Manifest {
    metadata: Metadata,
    folder: PathBuf,
    file: u32,
}

struct Gatherer<'a> {
    files: &'a dyn Files,
    texts: &'a mut Sources,
    sources: Vec<Source>,
}

impl Project {
    pub fn gather(given: &[Given], files: &dyn Files, texts: &mut Sources) -> Result<Self> {
        let mut gatherer = Gatherer { files, texts, sources: Vec::new() };
        let is_manifest = |it: &&Given| it.path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"));
        let (manifests, named): (Vec<_>, Vec<_>) = given.iter().partition(is_manifest);
        let (path, text) = match manifests[..] {
            [] => find_manifest(&named, files)?,
            [only] => (only.path.clone(), only.text.clone()),
            [first, second, ..] => {
                let first = first.path.display();
                let second = second.path.display();
                let both = Diagnostic::unplaced(format!("{first} and {second} are two Veryl projects"));
                return Err(both.help("make one a dependency of the other"));
            }
        };
        let mut root = gatherer.manifest(&path, text)?;
        let name = root.metadata.project.name.clone();

        let role = |given: &Given| if given.is_library { Role::Sibling } else { Role::Named };
        named.iter().for_each(|it| gatherer.add(&it.path, it.text.clone(), &name, role(it)));
        for path in folders::sources(&root, files)? {
            let text = read(files, &path)?;
            // One file has many paths.
            if !named.iter().any(|given| given.path.file_name() == path.file_name() && given.text == text) {
                gatherer.add(&path, text, &name, manifests.first().map_or(Role::Sibling, |it| role(it)));
            }
        }
        root.metadata.lockfile = gatherer.add_dependencies(&root)?;
        if !root.metadata.build.exclude_std {
            gatherer.add_standard_library()?;
        }

        let mut metadata = root.metadata;
        (metadata.build.strip_comments, metadata.build.sourcemap_target) = (true, SourceMapTarget::None);
        metadata.format.vertical_align = false;
        Ok(Self { metadata, sources: gatherer.sources })
    }

    fn namespace(&self) -> Namespace {
        let mut namespace = Namespace::new();
        namespace.push(resource_table::insert_str(&self.metadata.project.name));
        namespace
    }

    /// The files that the project's own refer to, once the symbols are resolved.
    pub fn needed(&self) -> FxHashSet<PathBuf> {
        let mut files = type_dag::connected_files(&self.namespace());
        let own = self.sources.iter().filter(|source| source.role != Role::Dependency);
        files.extend(own.map(|source| resource_table::insert_path(&source.path)));
        type_dag::required_files(&files).into_iter().filter_map(resource_table::get_path_value).collect()
    }

    /// Each of its modules but the tests, by its name in Veryl and in SystemVerilog.
    pub fn modules(&self) -> Vec<(String, String)> {
        let project = &self.metadata.project;
        let prefix = prefix(&self.metadata);
        let modules = symbol_table::get_all().into_iter().filter(|symbol| {
            matches!(&symbol.kind, SymbolKind::Module(it) if it.test.is_none())
                && symbol.namespace.to_string() == project.name
        });
        modules.map(|symbol| (symbol.token.to_string(), format!("{prefix}{}", symbol.token))).collect()
    }
}

/// What the names of its modules and packages start with in SystemVerilog.
pub(super) fn prefix(metadata: &Metadata) -> String {
    if metadata.build.omit_project_prefix { String::new() } else { format!("{}_", metadata.project.name) }
}

/// That of the project which the first file lies in, as Veryl itself would take.
fn find_manifest(named: &[&Given], files: &dyn Files) -> Result<(PathBuf, String)> {
    let first = named.iter().find(|given| given.is_file);
    for path in first.into_iter().flat_map(|given| folders::above(&given.path)).map(|folder| folder.join(MANIFEST)) {
        if let Ok(Some(_)) = files.read(&path) {
            return read(files, &path).map(|text| (path, text));
        }
    }
    Ok((MANIFEST.into(), NO_MANIFEST.into()))
}

impl Gatherer<'_> {
    fn manifest(&mut self, path: &Path, text: String) -> Result<Manifest> {
        let parsed = text.parse::<Metadata>().and_then(|metadata| metadata.check().map(|()| metadata));
        let file = self.texts.add(path.display().to_string(), text);
        let metadata = parsed.map_err(|error| match error {
            MetadataError::Deserialize(error) => {
                let bytes = error.span().unwrap_or_default();
                Diagnostic::error(Span { file, start: bytes.start as u32, end: bytes.end as u32 }, error.message())
            }
            other => Diagnostic::error(self.texts.span_of_line(file, 1), other.to_string()),
        })?;
        Ok(Manifest { metadata, folder: path.parent().unwrap_or(path).to_owned(), file })
    }

    fn add(&mut self, path: &Path, text: String, project: &str, role: Role) {
        let file = self.texts.add(path.display().to_string(), text);
        self.sources.push(Source { path: path.to_owned(), file, project: project.to_owned(), role });
    }

    /// Veryl keeps it in its own cache, under a hash of its text. So it is part of this program, and no input.
    fn add_standard_library(&mut self) -> Result<()> {
        if !self.sources.iter().any(|source| self.texts.files[source.file as usize].text.contains("$std")) {
            return Ok(());
        }
        let paths = veryl_std::expand().and_then(|()| veryl_std::paths(Path::new("")));
        let paths = paths.map_err(|error| Diagnostic::unplaced(format!("cannot unpack Veryl's `$std`: {error}")))?;
        for path in paths {
            self.add(&path.src, read(&Disk, &path.src)?, &path.prj, Role::Dependency);
        }
        Ok(())
    }
}
