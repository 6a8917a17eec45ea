//! Hands each source to its front end, and makes one design of them all.

use std::io;
use std::path::{Path, PathBuf};

use fud3_sim_ir::Design;
use fud3_sim_link::Library;
use fud3_sim_verilog::{self as verilog, Elaborated, Imported};
use fud3_sim_verilog_syntax::{self as syntax, Assertions, Files, MAX_TEXT, Parsed};
use fud3_source::{self as source, Diagnostic, decode};

use super::Sources;
use super::front_ends::{self, FrontEnd};
use super::translation::{Given, Test, Translation};

type Compiled<T> = Result<T, Vec<Diagnostic>>;

/// The sources, of which all but the SystemVerilog have been read.
pub(super) struct Compiler<'a> {
    sources: &'a Sources,
    /// What no other front end has taken.
    verilog: syntax::Options,
    library: Library,
    translation: Translation,
    files: Enclosed<'a>,
}

impl<'a> Compiler<'a> {
    pub fn new(sources: &'a Sources, files: &'a dyn Files, texts: &mut source::Sources) -> Compiled<Self> {
        let verilog = sources.syntax.clone();
        if verilog.files.is_empty() && verilog.texts.is_empty() && verilog.library_files.is_empty() {
            return Err(vec![Diagnostic::unplaced("there are no source files to compile")]);
        }
        let files = Enclosed { files, texts: Vec::new() };
        let mut this = Self { sources, verilog, library: Library::default(), translation: Default::default(), files };
        let mut translated = None;
        while let Some((front_end, given)) = this.next_source()? {
            match front_end {
                FrontEnd::Lowers(parse) => {
                    let unit = parse(texts.add(given.path.display().to_string(), given.text), texts)?;
                    this.enclose(&given.path, unit.enclosed());
                    this.library.add(unit, given.is_library).map_err(|mistake| [mistake])?;
                }
                FrontEnd::Translates(translate) => translated.get_or_insert((translate, Vec::new())).1.push(given),
            }
        }
        if let Some((translate, given)) = translated {
            this.translation = translate(&given, this.files.files, texts)?;
            if this.has_bench() {
                this.translation.texts.iter_mut().for_each(|generated| generated.is_library = true);
                this.translation.tests.iter_mut().for_each(|test| test.is_ignored = true);
            }
        }
        Ok(this)
    }

    /// Takes the next source of another language from among the SystemVerilog.
    fn next_source(&mut self) -> Compiled<Option<(FrontEnd, Given)>> {
        fn take<T>(items: &mut Vec<T>, path: fn(&T) -> &Path) -> Option<(FrontEnd, T)> {
            let (at, front_end) =
                items.iter().enumerate().find_map(|(at, it)| Some((at, front_ends::of(path(it))?)))?;
            Some((front_end, items.remove(at)))
        }
        if let Some((front_end, (name, text))) = take(&mut self.verilog.texts, |(name, _)| name.as_ref()) {
            let text = decode(text.as_bytes());
            return Ok(Some((front_end, Given { path: name.into(), text, is_file: false, is_library: false })));
        }
        for (paths, is_library) in [(&mut self.verilog.files, false), (&mut self.verilog.library_files, true)] {
            if let Some((front_end, path)) = take(paths, PathBuf::as_path) {
                let text = read(&self.files, &path).map_err(|mistake| [mistake])?;
                return Ok(Some((front_end, Given { path, text, is_file: true, is_library })));
            }
        }
        Ok(None)
    }

    fn enclose(&mut self, carrier: &Path, enclosed: Vec<(String, String)>) {
        for (name, text) in enclosed {
            let path = PathBuf::from(format!("{}/{name}", carrier.display()));
            // A header is found by the files beside it.
            if !name.ends_with("vh") {
                self.verilog.library_files.push(path.clone());
            }
            self.files.texts.push((path, text));
        }
    }

    /// Whether the SystemVerilog names a translated module. It is then the bench, and they only its library.
    fn has_bench(&self) -> bool {
        let modules = &self.translation.modules;
        if modules.is_empty() {
            return false;
        }
        let tree = syntax::parse(&self.verilog, &self.files, &mut Default::default()).tree;
        modules.iter().any(|(_, name)| tree.names.find(name).is_some())
    }

    /// The tests that run unless one is named.
    pub fn tests(&self) -> Vec<Test> {
        self.translation.tests.iter().filter(|test| !test.is_ignored).cloned().collect()
    }

    /// The test that is named as the top.
    pub fn named_test(&self) -> Option<Test> {
        self.translation.tests.iter().find(|test| self.sources.tops == [test.name.as_str()]).cloned()
    }

    /// Sources without a module, such as a package alone, have nothing to lower, and that is no mistake here.
    pub fn lint(&mut self, test: Option<&Test>, texts: &mut source::Sources) -> Vec<Diagnostic> {
        self.elaborate(test, texts, false).1
    }

    /// The design, unless there is an error among the diagnostics.
    pub fn compile(&mut self, test: Option<&Test>, texts: &mut source::Sources) -> (Option<Design>, Vec<Diagnostic>) {
        self.elaborate(test, texts, true)
    }

    fn elaborate(
        &mut self,
        test: Option<&Test>,
        texts: &mut source::Sources,
        needs_top: bool,
    ) -> (Option<Design>, Vec<Diagnostic>) {
        if let Some(refusal) = test.and_then(|test| test.refusal.clone()) {
            return (None, vec![refusal]);
        }
        let tops = if test.is_none() { &self.sources.tops[..] } else { &[] };
        let tops: Vec<String> = tops.iter().map(|top| self.translation.module(top).to_owned()).collect();
        let (mut parsed, imported) = self.parse_verilog(&tops, test, texts);
        let mut found = self.translation.warnings.clone();
        found.append(&mut parsed.mistakes);
        let options = imported.and_then(|imported| self.options(&mut parsed, tops, imported, test, texts));
        let sift = |found| self.sources.warnings.sift(found, &parsed.waivers, texts);
        let options = match options {
            Ok(options) => options,
            Err(mistakes) => return (None, sift([found, mistakes].concat())),
        };

        let mut checked = verilog::check(&parsed.tree, texts, &options);
        found.extend(checked.diagnostics);
        // What an error has left out of the design would seem unused and undriven.
        if !checked.has_errors {
            found.extend(fud3_sim_lint::check(&checked.design, &self.sources.warnings));
        }
        // A flag or a waiver may excuse an error that has a warning's name.
        let so_far = sift(found.clone());
        if so_far.iter().any(Diagnostic::is_error) || (checked.design.tops.is_empty() && !needs_top) {
            return (None, so_far);
        }
        verilog::instrument(&mut checked.design, texts, options.covered);
        let (design, more) = match verilog::lower(&checked.design, texts, &options) {
            Ok(Elaborated { design, warnings }) => (Some(design), warnings),
            Err(mistakes) => (None, mistakes),
        };
        let found = sift([found, more].concat());
        if found.iter().any(Diagnostic::is_error) { (None, found) } else { (design, found) }
    }

    fn options(
        &self,
        parsed: &mut Parsed,
        tops: Vec<String>,
        imported: Imported,
        test: Option<&Test>,
        texts: &mut source::Sources,
    ) -> Compiled<verilog::Options> {
        let Sources { syntax, parameters, traced, ignores_qualifiers, .. } = self.sources;
        let checks_qualifiers = !ignores_qualifiers && syntax.assertions != Assertions::None;
        let mut options = verilog::Options { tops, traced: *traced, checks_qualifiers, imported, ..Default::default() };
        // A harness has no way to give or take X.
        options.two_states = self.sources.two_states.or(self.sources.c.harness.is_wanted.then(Default::default));
        options.has_vpi = self.sources.has_vpi;
        options.system_functions.clone_from(&self.sources.system_functions);
        options.serves_exports = self.sources.c.harness.is_wanted;
        options.covered = self.sources.covered;
        self.translation.choose_tops(&mut parsed.tree, test, texts);
        for (name, value) in parameters {
            let value = syntax::parse_expr(&format!("-G {name}"), value, &mut parsed.tree.names, texts);
            options.parameters.push((name.clone(), value.map_err(|mistake| [mistake])?));
        }
        Ok(options)
    }

    /// Only its tree tells which of the other modules are needed, and only they which library files are.
    fn parse_verilog(
        &mut self,
        tops: &[String],
        test: Option<&Test>,
        texts: &mut source::Sources,
    ) -> (Parsed, Compiled<Imported>) {
        let mut options = self.verilog.clone();
        if let Some(timescale) = &self.sources.timescale {
            options.texts.insert(0, ("--timescale".into(), format!("`timescale {timescale}")));
        }
        self.translation.add_to(&mut options, test);
        let has_folders = !options.library_dirs.is_empty() || !options.include_dirs.is_empty();
        let before = texts.clone();
        loop {
            let mut parsed = syntax::parse(&options, &self.files, texts);
            self.translation.trace_back(texts);
            if parsed.has_gaps {
                return (parsed, Err(Vec::new()));
            }
            let mut imported = match verilog::import(&mut parsed.tree, &mut self.library, tops, texts) {
                Ok(imported) => imported,
                Err(mistakes) => return (parsed, Err(mistakes)),
            };
            imported.missing.retain(|name| has_folders && !options.wanted.contains(name));
            if imported.missing.is_empty() {
                return (parsed, Ok(imported));
            }
            options.wanted.append(&mut imported.missing);
            texts.clone_from(&before);
        }
    }
}

pub(crate) fn read(files: &dyn Files, path: &Path) -> Result<String, Diagnostic> {
    let name = path.display();
    Err(Diagnostic::unplaced(match files.read(path) {
        Ok(Some(bytes)) if bytes.len() <= MAX_TEXT => return Ok(decode(&bytes)),
        Ok(Some(_)) => format!("{name} is larger than {} MiB", MAX_TEXT >> 20),
        Ok(None) => format!("there is no file {name}"),
        Err(error) => format!("cannot read {name}: {error}"),
    }))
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
