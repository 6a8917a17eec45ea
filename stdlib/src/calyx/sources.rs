//! Reads a program and its imports into the compiler's workspace.

use std::collections::{HashMap, HashSet};
use std::num::NonZeroUsize;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use calyx_frontend::ast::ComponentDef;
use calyx_frontend::{BoolAttr, NamespaceDef, Primitive, Workspace};
use calyx_utils::Id;
use fud3_executor::{File, decode_text};

use super::messages::Source;
use super::{dialect, primitives};
use crate::text;

const MAX_NESTING: usize = 1000;
pub(super) const MAX_FILES: usize = 10_000;

/// The disk, as the compiler sees it.
pub(super) trait Files: Sync {
    /// Reads a file that may be absent. Either answer is a dependency of the compilation.
    fn find(&self, file: &File) -> std::io::Result<Option<Vec<u8>>>;
    /// The file's path, as the user would write it.
    fn name(&self, file: &File) -> String;
}

/// Everything that was read, which outlives the workspace for the sake of messages.
#[derive(Default)]
pub(super) struct Sources {
    pub programs: Vec<Source>,
    /// The components that other files define.
    pub imported: HashSet<Id>,
    /// The user's own Verilog, by the path that the workspace knows it by.
    pub externs: HashMap<PathBuf, String>,
}

pub(super) struct Loader<'a> {
    files: &'a dyn Files,
    library_paths: &'a [PathBuf],
    sources: &'a mut Sources,
    workspace: Workspace,
    seen: HashSet<PathBuf>,
    pending: Vec<Source>,
    built_in: Vec<PathBuf>,
}

impl<'a> Loader<'a> {
    pub fn new(files: &'a dyn Files, library_paths: &'a [PathBuf], sources: &'a mut Sources) -> Self {
        Loader {
            files,
            library_paths,
            sources,
            workspace: Workspace::default(),
            seen: HashSet::new(),
            pending: Vec::new(),
            built_in: vec![primitives::ALWAYS_IMPORTED.into()],
        }
    }

    pub fn load(mut self, root: Source) -> Result<Workspace> {
        self.seen.insert(normalize(root.name.as_ref()));
        self.add_file(root, true)?;
        let own = self.workspace.components.len();
        while let Some(source) = self.pending.pop() {
            if self.seen.len() > MAX_FILES {
                bail!("{}: more than {MAX_FILES} files are imported", source.name);
            }
            self.add_file(source, false)?;
        }
        self.add_built_in()?;
        make_way_for_wrapper(&mut self.workspace.components);
        self.sources.imported = self.workspace.components[own..].iter().map(|c| c.name).collect();
        Ok(self.workspace)
    }

    fn add_file(&mut self, source: Source, is_root: bool) -> Result<()> {
        let namespace = parse(&source)?;
        self.sources.programs.push(source.clone());
        for import in &namespace.imports {
            self.import(&source, import)?;
        }
        for (file, primitives) in namespace.externs {
            let file = file.map(|file| self.verilog(&source, &file)).transpose()?;
            for primitive in primitives {
                let name = primitive.name;
                if self.workspace.lib.find_primitive(name).is_some() {
                    bail!("{}: the primitive `{name}` is defined twice", source.place_of(name.as_ref()));
                }
                self.add_primitive(file.clone(), primitive, is_root);
            }
        }
        self.workspace.components.extend(namespace.components);
        if is_root {
            self.workspace.original_imports = namespace.imports;
            self.workspace.metadata = namespace.metadata;
        }
        Ok(())
    }

    fn add_primitive(&mut self, file: Option<PathBuf>, primitive: Primitive, is_root: bool) {
        let (library, name) = (&mut self.workspace.lib, primitive.name);
        match &file {
            Some(file) => library.add_extern_primitive(file.clone(), primitive),
            None => drop(library.add_inline_primitive(primitive)),
        }
        match file {
            Some(file) if is_root => library.mark_extern_source(file),
            None if is_root => library.mark_inline_source(name),
            _ => {}
        }
    }

    /// Looks beside the importing file, in the library paths, in the built-in library, and last in
    /// the project, which is where a generated program's imports are.
    fn import(&mut self, from: &Source, import: &str) -> Result<()> {
        let libraries = self.library_paths.iter().map(|path| File::project().join(path));
        for folder in [from.file.parent()].into_iter().chain(libraries) {
            if self.import_file(folder.join(import))? {
                return Ok(());
            }
        }
        let path = normalize(import.as_ref());
        if primitives::declarations(&path).is_some() {
            self.built_in.push(path);
        } else if !self.import_file(File::project().join(import))? {
            let place = from.place_of(&format!("\"{import}\""));
            bail!("{place}: `{import}` is neither beside this file nor in the Calyx library");
        }
        Ok(())
    }

    /// Whether the file exists.
    fn import_file(&mut self, file: File) -> Result<bool> {
        let Some(bytes) = self.files.find(&file)? else {
            return Ok(false);
        };
        let name = self.files.name(&file);
        if self.seen.insert(normalize(name.as_ref())) {
            self.pending.push(Source::new(file, name, bytes));
        }
        Ok(true)
    }

    fn verilog(&mut self, from: &Source, file: &str) -> Result<PathBuf> {
        let found = from.file.parent().join(file);
        match self.files.find(&found)? {
            Some(bytes) => {
                // Printed programs hold this path, so it must not tell where the checkout is.
                let path = normalize(found.path());
                self.sources.externs.insert(path.clone(), decode_text(bytes));
                Ok(path)
            }
            // A program that was printed with its imports inlined names these.
            None if primitives::is_verilog(file.as_ref()) => Ok(file.into()),
            None => bail!("{}: `{file}` is not beside this file", from.place_of(&format!("\"{file}\""))),
        }
    }

    /// Adds the imported parts of the built-in library. The user's definitions hide its own.
    fn add_built_in(&mut self) -> Result<()> {
        let defined: HashSet<Id> = self.workspace.components.iter().map(|c| c.name).collect();
        let (mut seen, mut offered) = (HashSet::new(), HashMap::new());
        while let Some(path) = self.built_in.pop() {
            if !seen.insert(path.clone()) {
                continue;
            }
            let text = primitives::declarations(&path).context("the Calyx library is incomplete")?;
            let namespace = NamespaceDef::construct_from_str(&text).map_err(|e| anyhow!("{e:?}"))?;
            self.built_in.extend(namespace.imports.iter().map(|import| path.with_file_name(import)));
            for (file, primitives) in namespace.externs {
                for primitive in primitives {
                    let name = primitive.name;
                    if !defined.contains(&name) && self.workspace.lib.find_primitive(name).is_none() {
                        self.add_primitive(file.as_ref().map(|f| path.with_file_name(f)), primitive, false);
                    }
                }
            }
            offered.extend(namespace.components.into_iter().map(|c| (c.name, c)));
        }
        offered.retain(|name, _| !defined.contains(name) && self.workspace.lib.find_primitive(*name).is_none());
        add_instantiated(&mut self.workspace.components, offered);
        Ok(())
    }
}

/// Takes only the offered components that are used, since compiling the others is wasted time.
fn add_instantiated(components: &mut Vec<ComponentDef>, mut offered: HashMap<Id, ComponentDef>) {
    let mut next = 0;
    while let Some(component) = components.get(next) {
        let used = component.cells.iter().filter_map(|cell| offered.remove(&cell.prototype.name));
        let used: Vec<_> = used.collect();
        components.extend(used);
        next += 1;
    }
}

/// A top component of another name is wrapped in a new `main`, so any other `main` is renamed.
fn make_way_for_wrapper(components: &mut [ComponentDef]) {
    let top = components.iter().find(|c| c.attributes.has(BoolAttr::TopLevel));
    if top.is_none_or(|top| top.name == "main") {
        return;
    }
    let mut fresh = String::from("main_");
    while components.iter().any(|c| c.name == fresh.as_str()) {
        fresh.push('_');
    }
    for component in components {
        let uses = component.cells.iter_mut().map(|cell| &mut cell.prototype.name);
        for name in uses.chain([&mut component.name]).filter(|name| **name == "main") {
            *name = Id::new(&fresh);
        }
    }
}

fn parse(source: &Source) -> Result<NamespaceDef> {
    let text = dialect::for_parser(&source.text)
        .map_err(|(offset, message)| anyhow!("{}: {message}", source.place_at(offset)))?;
    text::check_nesting(&source.name, &text, MAX_NESTING)?;
    // The grammar backtracks, taking time exponential in the depth of nested blocks.
    pest::set_call_limit(NonZeroUsize::new(20_000_000 + 1000 * text.len()));
    let parsed = NamespaceDef::construct_from_str(&text);
    pest::set_call_limit(None);
    let mut namespace = parsed.map_err(|error| source.syntax_error(&error.message()))?;
    for cell in namespace.components.iter_mut().flat_map(|component| &mut component.cells) {
        if let Some(rest) = cell.name.as_ref().strip_prefix(dialect::REF_IN_NAME) {
            cell.name = Id::new(format!("ref{rest}"));
        }
    }
    Ok(namespace)
}

/// Drops `.` and resolves `..`, so that two spellings of an import count once.
pub(super) fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    normal
}
