//! Hands each source to its front end, and makes one design of them all.

use std::io;
use std::path::{Path, PathBuf};

use fud3_sim_ir::link::{Library, Parse};
use fud3_sim_ir::source::{self, Diagnostic};
use fud3_sim_verilog::{self as verilog, Elaborated, Imported};
use fud3_sim_verilog_syntax::ast::SyntaxTree;
use fud3_sim_verilog_syntax::{self as syntax, Files, MAX_TEXT, decode};

use super::{Sources, front_ends};

type Compiled<T> = Result<T, Vec<Diagnostic>>;

pub(super) fn compile(sources: &Sources, files: &dyn Files, texts: &mut source::Sources) -> Compiled<Elaborated> {
    let files = Enclosed { files, texts: Vec::new() };
    let mut compiler = Compiler { verilog: sources.syntax.clone(), library: Library::default(), files, texts };
    compiler.read_other_languages()?;
    if let Some(timescale) = &sources.timescale {
        compiler.verilog.texts.insert(0, ("--timescale".into(), format!("`timescale {timescale}")));
    }
    let (mut tree, imported) = compiler.parse_verilog(&sources.tops)?;

    let mut options =
        verilog::Options { tops: sources.tops.clone(), traced: sources.traced, imported, ..Default::default() };
    for (name, value) in &sources.parameters {
        let value = syntax::parse_expr(&format!("-G {name}"), value, &mut tree.names, texts);
        options.parameters.push((name.clone(), value.map_err(|mistake| [mistake])?));
    }
    verilog::elaborate(&tree, texts, &options)
}

struct Compiler<'a> {
    /// What no other front end has taken.
    verilog: syntax::Options,
    library: Library,
    files: Enclosed<'a>,
    texts: &'a mut source::Sources,
}

impl Compiler<'_> {
    fn read_other_languages(&mut self) -> Compiled<()> {
        for (name, text) in std::mem::take(&mut self.verilog.texts) {
            match front_ends::of(Path::new(&name)) {
                Some(parse) => self.add_unit(parse, Path::new(&name), decode(text.into_bytes()), false)?,
                None => self.verilog.texts.push((name, text)),
            }
        }
        for path in std::mem::take(&mut self.verilog.files) {
            match front_ends::of(&path) {
                Some(parse) => self.add_unit(parse, &path, read(&self.files, &path)?, false)?,
                None => self.verilog.files.push(path),
            }
        }
        // Reading one may add the files that it encloses.
        let mut next = 0;
        while let Some(path) = self.verilog.library_files.get(next) {
            match front_ends::of(path) {
                Some(parse) => {
                    let path = self.verilog.library_files.remove(next);
                    self.add_unit(parse, &path, read(&self.files, &path)?, true)?;
                }
                None => next += 1,
            }
        }
        Ok(())
    }

    fn add_unit(&mut self, parse: Parse, path: &Path, text: String, consulted: bool) -> Compiled<()> {
        let file = self.texts.add(path.display().to_string(), text);
        let unit = parse(file, self.texts)?;
        for (name, text) in unit.enclosed() {
            let path = PathBuf::from(format!("{}/{name}", path.display()));
            self.verilog.library_files.push(path.clone());
            self.files.texts.push((path, text));
        }
        Ok(self.library.add(unit, consulted).map_err(|mistake| [mistake])?)
    }

    /// Only its tree tells which of the other modules are needed, and only they which library files are.
    fn parse_verilog(&mut self, tops: &[String]) -> Compiled<(SyntaxTree, Imported)> {
        let has_folders = !self.verilog.library_dirs.is_empty() || !self.verilog.include_dirs.is_empty();
        let before = self.texts.clone();
        loop {
            let mut tree = syntax::parse(&self.verilog, &self.files, self.texts).map_err(|mistake| [mistake])?;
            let mut imported = verilog::import(&mut tree, &mut self.library, tops, self.texts)?;
            imported.missing.retain(|name| has_folders && !self.verilog.wanted.contains(name));
            if imported.missing.is_empty() {
                return Ok((tree, imported));
            }
            self.verilog.wanted.append(&mut imported.missing);
            self.texts.clone_from(&before);
        }
    }
}

pub(crate) fn read(files: &dyn Files, path: &Path) -> Compiled<String> {
    let name = path.display();
    let problem = match files.read(path) {
        Ok(Some(bytes)) if bytes.len() <= MAX_TEXT => return Ok(decode(bytes)),
        Ok(Some(_)) => format!("{name} is larger than {} MiB", MAX_TEXT >> 20),
        Ok(None) => format!("there is no file {name}"),
        Err(error) => format!("cannot read {name}: {error}"),
    };
    Err(vec![Diagnostic::unplaced(problem)])
}

/// The files, with the sources that they carry inside them.
struct Enclosed<'a> {
    files: &'a dyn Files,
    texts: Vec<(PathBuf, String)>,
}

impl Files for Enclosed<'_> {
    fn read(&self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        match self.texts.iter().find(|(name, _)| name == path) {
            Some((_, text)) => Ok(Some(text.clone().into_bytes())),
            None => self.files.read(path),
        }
    }
}
