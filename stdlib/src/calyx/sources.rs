//! Reads and parses a program and its imports.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use calyx_frontend::{LibrarySignatures, Primitive};
use calyx_utils::{CalyxResult, Error, Id};
use fud3_calyx_syntax::tree::{self, Header, Item, Word};
use fud3_executor::{File, decode_text};

use super::messages::{Source, SourceMap, error_at};
use super::{elaborate, primitives};

pub(super) const MAX_FILES: usize = 10_000;

/// The disk, as the compiler sees it.
pub(super) trait Files: Sync {
    /// Reads a file that may be absent. Either answer is a dependency of the compilation.
    fn find(&self, file: &File) -> std::io::Result<Option<Vec<u8>>>;
    /// The file's path, as the user would write it.
    fn name(&self, file: &File) -> String;
}

/// Everything that was read, which outlives the program for the sake of messages and backends.
#[derive(Default)]
pub(super) struct Sources {
    pub map: SourceMap,
    /// What the root file imports.
    pub imports: Vec<Id>,
    /// The components that other files define.
    pub imported: HashSet<Id>,
    /// The user's own Verilog, by the path that the library knows it by.
    pub externs: HashMap<PathBuf, String>,
}

#[derive(Default)]
pub(super) struct Program {
    pub library: LibrarySignatures,
    pub components: Vec<tree::Component>,
    pub metadata: Option<String>,
}

pub(super) struct Loader<'a> {
    files: &'a dyn Files,
    library_paths: &'a [PathBuf],
    sources: &'a mut Sources,
    program: Program,
    /// The components and primitives so far.
    defined: HashSet<Id>,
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
            program: Program::default(),
            defined: HashSet::new(),
            seen: HashSet::new(),
            pending: Vec::new(),
            built_in: vec![primitives::ALWAYS_IMPORTED.into()],
        }
    }

    pub fn load(mut self, root: Source) -> CalyxResult<Program> {
        self.seen.insert(path_clean::clean(&root.name));
        self.add_file(root, true)?;
        let own = self.program.components.len();
        while let Some(source) = self.pending.pop() {
            if self.seen.len() > MAX_FILES {
                return Err(Error::misc(format!("more than {MAX_FILES} files are imported")));
            }
            self.add_file(source, false)?;
        }
        self.add_built_in()?;
        make_way_for_wrapper(&mut self.program.components);
        self.sources.imported = self.program.components[own..].iter().map(|it| it.header.name.id).collect();
        Ok(self.program)
    }

    fn parse(&mut self, source: Source) -> CalyxResult<Vec<Item>> {
        let base = self.sources.map.add(source.clone());
        fud3_calyx_syntax::parse(&source.text, base).map_err(|mistake| error_at(mistake.at, mistake.message))
    }

    fn add_file(&mut self, source: Source, is_root: bool) -> CalyxResult<()> {
        let folder = source.file.parent();
        for item in self.parse(source)? {
            match item {
                Item::Import(name) => {
                    self.import(&folder, name)?;
                    if is_root {
                        self.sources.imports.push(name.id);
                    }
                }
                Item::Component(component) => {
                    self.define(component.header.name)?;
                    self.program.components.push(component);
                }
                Item::Extern(name, headers) => {
                    let file = self.verilog(&folder, name)?;
                    for header in headers {
                        self.define(header.name)?;
                        self.add_extern(&file, &header)?;
                        if is_root {
                            self.program.library.mark_extern_source(file.clone());
                        }
                    }
                }
                Item::Inline(header, body) => {
                    self.define(header.name)?;
                    self.add_inline(&header, body)?;
                    if is_root {
                        self.program.library.mark_inline_source(header.name.id);
                    }
                }
                Item::Metadata(text) if is_root && !text.is_empty() => self.program.metadata = Some(text),
                Item::Metadata(_) | Item::SourceInfo => {}
            }
        }
        Ok(())
    }

    fn define(&mut self, name: Word) -> CalyxResult<()> {
        if !self.defined.insert(name.id) {
            return Err(error_at(name.at, format!("a component or primitive `{}` is already defined", name.id)));
        }
        Ok(())
    }

    fn add_extern(&mut self, file: &Path, header: &Header) -> CalyxResult<()> {
        self.program.library.add_extern_primitive(file.to_owned(), elaborate::primitive(header)?);
        Ok(())
    }

    fn add_inline(&mut self, header: &Header, body: String) -> CalyxResult<()> {
        self.program.library.add_inline_primitive(Primitive { body: Some(body), ..elaborate::primitive(header)? });
        Ok(())
    }

    fn find(&self, file: &File, name: Word) -> CalyxResult<Option<Vec<u8>>> {
        self.files.find(file).map_err(|error| error_at(name.at, error))
    }

    /// Looks beside the importing file, in the library paths, in the built-in library, and last in
    /// the project, which is where a generated program's imports are.
    fn import(&mut self, beside: &File, name: Word) -> CalyxResult<()> {
        let libraries = self.library_paths.iter().map(|path| File::project().join(path));
        for folder in [beside.clone()].into_iter().chain(libraries) {
            if self.import_from(&folder, name)? {
                return Ok(());
            }
        }
        let path = path_clean::clean(name.id.id.as_str());
        if primitives::declarations(&path).is_some() {
            self.built_in.push(path);
        } else if !self.import_from(&File::project(), name)? {
            return Err(error_at(
                name.at,
                format!("`{}` is neither beside this file nor in the Calyx library", name.id),
            ));
        }
        Ok(())
    }

    /// Whether the file exists.
    fn import_from(&mut self, folder: &File, name: Word) -> CalyxResult<bool> {
        let file = folder.join(name.id.as_ref());
        let Some(bytes) = self.find(&file, name)? else {
            return Ok(false);
        };
        let name = self.files.name(&file);
        if self.seen.insert(path_clean::clean(&name)) {
            self.pending.push(Source::new(file, name, bytes));
        }
        Ok(true)
    }

    /// Looks beside the file, and then where a program that was printed with its imports inlined has
    /// its Verilog: in the built-in library, or in the project.
    fn verilog(&mut self, beside: &File, name: Word) -> CalyxResult<PathBuf> {
        let written = Path::new(name.id.as_ref());
        for file in [beside.join(written), File::project().join(written)] {
            if let Some(bytes) = self.find(&file, name)? {
                // Printed programs hold this path, so it must not tell where the checkout is.
                let path = path_clean::clean(file.path());
                self.sources.externs.insert(path.clone(), decode_text(bytes));
                return Ok(path);
            }
            if primitives::is_verilog(written) {
                return Ok(written.to_owned());
            }
        }
        Err(error_at(name.at, format!("`{}` is not beside this file", name.id)))
    }

    /// Adds the imported parts of the built-in library. The user's definitions hide its own.
    fn add_built_in(&mut self) -> CalyxResult<()> {
        let mut seen = HashSet::new();
        let mut offered = HashMap::new();
        while let Some(path) = self.built_in.pop() {
            if !seen.insert(path.clone()) {
                continue;
            }
            let text = primitives::declarations(&path).ok_or_else(|| Error::misc("the Calyx library is incomplete"))?;
            let source = Source { file: File::project(), name: path.display().to_string(), text: text.into_owned() };
            for item in self.parse(source)? {
                match item {
                    Item::Import(name) => self.built_in.push(path.with_file_name(name.id.as_ref())),
                    Item::Extern(file, headers) => {
                        for header in headers {
                            if self.defined.insert(header.name.id) {
                                self.add_extern(&path.with_file_name(file.id.as_ref()), &header)?;
                            }
                        }
                    }
                    Item::Inline(header, body) if self.defined.insert(header.name.id) => {
                        self.add_inline(&header, body)?
                    }
                    Item::Component(component) if self.defined.insert(component.header.name.id) => {
                        offered.insert(component.header.name.id, component);
                    }
                    _ => {}
                }
            }
        }
        add_instantiated(&mut self.program.components, offered);
        Ok(())
    }
}

/// Takes only the offered components that are used, since compiling the others is wasted time.
fn add_instantiated(components: &mut Vec<tree::Component>, mut offered: HashMap<Id, tree::Component>) {
    let mut next = 0;
    while let Some(component) = components.get(next) {
        let used: Vec<_> = component.cells.iter().filter_map(|cell| offered.remove(&cell.prototype.id)).collect();
        components.extend(used);
        next += 1;
    }
}

/// A top component of another name is wrapped in a new `main`, so any other `main` is renamed.
fn make_way_for_wrapper(components: &mut [tree::Component]) {
    let mut headers = components.iter().map(|component| &component.header);
    let top = headers.find(|header| header.attributes.iter().any(|attribute| attribute.name.id == "toplevel"));
    if top.is_none_or(|top| top.name.id == "main") {
        return;
    }
    let mut fresh = String::from("main_");
    while components.iter().any(|component| component.header.name.id == fresh) {
        fresh.push('_');
    }
    for component in components {
        let uses = component.cells.iter_mut().map(|cell| &mut cell.prototype);
        for name in uses.chain([&mut component.header.name]).filter(|name| name.id == "main") {
            name.id = Id::new(&fresh);
        }
    }
}
