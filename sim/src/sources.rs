//! What to compile, and the way from there to a design.

pub(crate) mod c_sources;
mod compile;
mod flag_table;
mod flags;
mod front_ends;
mod list;
pub(crate) mod translation;

use std::path::PathBuf;

use fud3_sim_verilog::TwoStates;
use fud3_sim_verilog_syntax::{self as syntax, Disk, Files, Warnings};
use fud3_source as source;

use self::compile::Compiler;
#[cfg(feature = "veryl")]
pub(crate) use self::compile::read;
pub use self::flag_table::Word;
use self::front_ends::FrontEnd;
use self::translation::Test;
use crate::{Design, Diagnostic, Error, Result, stack};

/// Sources, with all that a simulator's command line would say about them.
///
/// The extension of each name tells its language, and a module of any language may instantiate one of any other.
/// The SystemVerilog sources make one compilation unit, so a macro is known in the files after the one that
/// defines it.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Sources {
    syntax: syntax::Options,
    tops: Vec<String>,
    parameters: Vec<(String, String)>,
    timescale: Option<String>,
    traced: bool,
    covered: fud3_sim_verilog::Covered,
    /// Lets `unique` and `priority` be violated.
    ignores_qualifiers: bool,
    /// Lets VPI modules define system tasks, and the functions among them that do not give an `integer`.
    has_vpi: bool,
    system_functions: Vec<(String, fud3_sim_ir::foreign::Returns)>,
    c: c_sources::CSources,
    two_states: Option<TwoStates>,
    warnings: Warnings,
    color: bool,
}

impl Sources {
    /// No sources yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file.
    pub fn file(mut self, path: impl Into<PathBuf>) -> Self {
        self.syntax.files.push(path.into());
        self
    }

    /// Adds a source that is in no file. It is read before the files, and messages call it `name`.
    pub fn text(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.syntax.texts.push((name.into(), text.into()));
        self
    }

    /// Adds a folder in which to look for included files and for missing modules.
    pub fn include_dir(mut self, path: impl Into<PathBuf>) -> Self {
        self.syntax.include_dirs.push(path.into());
        self
    }

    /// Defines a macro.
    pub fn define(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.syntax.defines.push((name.into(), text.into()));
        self
    }

    /// Adds a top module. With none, every module that nothing instantiates is one.
    pub fn top(mut self, module: impl Into<String>) -> Self {
        self.tops.push(module.into());
        self
    }

    /// Sets a parameter of the top modules to a constant expression. `top.NAME` is that of one top alone.
    pub fn parameter(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.parameters.push((name.into(), value.into()));
        self
    }

    /// Keeps the variables of named blocks, so that a waveform or a peek can show them.
    pub fn traced(mut self, traced: bool) -> Self {
        self.traced = traced;
        self
    }

    /// Erases X and Z, as `--two-state` does. Storage then starts as 0, and runs are quicker.
    pub fn two_state(mut self, two_state: bool) -> Self {
        self.two_states = two_state.then(TwoStates::default);
        self
    }

    /// Counts every kind of [coverage](crate::Simulation::coverage), as `--coverage` does, or none.
    pub fn covered(mut self, covered: bool) -> Self {
        self.covered = fud3_sim_verilog::Covered { lines: covered, toggles: covered, machines: covered, user: covered };
        self
    }

    /// Whether any kind of coverage has been asked for.
    pub fn is_covered(&self) -> bool {
        self.covered != Default::default()
    }

    /// Chooses warnings by a flag such as `-Wall`, `-Wno-LATCH` or `-Werror-IMPLICIT`.
    pub fn warning_flag(mut self, flag: &str) -> Self {
        self.warnings.read_flag(flag);
        self
    }

    /// Draws errors and warnings in a terminal's colours.
    pub fn color(mut self, color: bool) -> Self {
        self.color = color;
        self
    }

    /// The files so far, in order, without those of libraries.
    pub fn files(&self) -> &[PathBuf] {
        &self.syntax.files
    }

    /// Gives a timescale, such as `1ns/1ps`, to the modules that come before any other, unless a flag has.
    pub fn default_timescale(mut self, timescale: impl Into<String>) -> Self {
        self.timescale.get_or_insert_with(|| timescale.into());
        self
    }

    /// The top modules that have been named.
    pub fn tops(&self) -> &[String] {
        &self.tops
    }

    /// What the flags have said about C, which is no part of a compiled design.
    #[doc(hidden)]
    pub fn c(&self) -> &c_sources::CSources {
        &self.c
    }

    /// Reads the files from the disk, and compiles them.
    pub fn compile(&self) -> Result<Design> {
        self.compile_from(&Disk)
    }

    /// Compiles, asking `files` for every file that is read or looked for.
    pub fn compile_from(&self, files: &dyn Files) -> Result<Design> {
        self.with_compiler(files, |compiler, texts| {
            let test = compiler.named_test();
            self.design(compiler, test.as_ref(), texts)
        })
    }

    /// Reads the files from the disk, and gives every error and warning in them. It is quicker than compiling.
    pub fn lint(&self) -> Vec<Diagnostic> {
        self.lint_from(&Disk)
    }

    /// As [`lint`](Self::lint), asking `files` for every file.
    pub fn lint_from(&self, files: &dyn Files) -> Vec<Diagnostic> {
        let linted = self.with_compiler(files, |compiler, texts| {
            let test = compiler.named_test();
            let found = compiler.lint(test.as_ref(), texts);
            Ok(self.placed(found, texts))
        });
        linted.unwrap_or_else(|error| error.diagnostics().to_vec())
    }

    /// The SystemVerilog with its macros, conditionals and includes expanded.
    pub fn preprocess(&self, files: &dyn Files) -> Result<Vec<u8>> {
        let mut options = self.syntax.clone();
        options.files.retain(|path| front_ends::of(path).is_none());
        options.texts.retain(|(name, _)| front_ends::of(name.as_ref()).is_none());
        let mut texts = source::Sources::default();
        syntax::preprocess(&options, files, &mut texts).map_err(|found| Error::in_sources(self.placed(found, &texts)))
    }

    /// Compiles each test that the sources hold, such as Veryl's `#[test]`, into a design of its own.
    ///
    /// There are none if a top is named, which may be one test, or if a SystemVerilog bench drives the sources.
    pub fn compile_tests(&self, files: &dyn Files) -> Result<Vec<(String, Result<Design>)>> {
        let texts = self.syntax.texts.iter().map(|(name, _)| name.as_ref());
        let mut paths = self.syntax.files.iter().map(PathBuf::as_path).chain(texts);
        if !self.tops.is_empty() || !paths.any(|path| matches!(front_ends::of(path), Some(FrontEnd::Translates(_)))) {
            return Ok(Vec::new());
        }
        self.with_compiler(files, |compiler, texts| {
            let tests = compiler.tests().into_iter();
            Ok(tests.map(|test| (test.name.clone(), self.design(compiler, Some(&test), &mut texts.clone()))).collect())
        })
    }

    fn with_compiler<T>(
        &self,
        files: &dyn Files,
        work: impl FnOnce(&mut Compiler<'_>, &mut source::Sources) -> Result<T>,
    ) -> Result<T> {
        let mut texts = source::Sources::default();
        stack::large(|| match Compiler::new(self, files, &mut texts) {
            Ok(mut compiler) => work(&mut compiler, &mut texts),
            Err(mistakes) => Err(Error::in_sources(self.placed(mistakes, &texts))),
        })
    }

    fn design(&self, compiler: &mut Compiler<'_>, test: Option<&Test>, texts: &mut source::Sources) -> Result<Design> {
        let (design, found) = compiler.compile(test, texts);
        let diagnostics = self.placed(found, texts);
        let Some(design) = design else { return Err(Error::in_sources(diagnostics)) };
        Design::new(design, diagnostics.iter().map(|warning| format!("{warning}\n")).collect()).map_err(|refusal| {
            Error::in_sources(self.placed(vec![source::Diagnostic::unplaced(refusal.to_string())], texts))
        })
    }

    fn placed(&self, found: Vec<source::Diagnostic>, texts: &source::Sources) -> Vec<Diagnostic> {
        found.into_iter().map(|found| Diagnostic::new(found, texts, self.color)).collect()
    }
}
