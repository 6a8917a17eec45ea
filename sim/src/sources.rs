//! What to compile, and the way from there to a design.

mod compile;
mod flags;
mod front_ends;
mod list;
pub(crate) mod translation;

use std::path::PathBuf;

use fud3_sim_verilog_syntax::{self as syntax, Disk, Files};
use fud3_source as source;

use self::compile::Compiler;
#[cfg(feature = "veryl")]
pub(crate) use self::compile::read;
use self::front_ends::FrontEnd;
use self::translation::Test;
use crate::{Design, Error, Result, stack};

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
    checks_qualifiers: bool,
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

    /// Sets a parameter of the top modules to a constant expression.
    pub fn parameter(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.parameters.push((name.into(), value.into()));
        self
    }

    /// Keeps the variables of named blocks, so that a waveform or a peek can show them.
    pub fn traced(mut self, traced: bool) -> Self {
        self.traced = traced;
        self
    }

    /// Draws errors and warnings in a terminal's colours.
    pub fn color(mut self, color: bool) -> Self {
        self.color = color;
        self
    }

    /// Reads the files from the disk, and compiles them.
    pub fn compile(&self) -> Result<Design> {
        self.compile_from(&Disk)
    }

    /// Compiles, asking `files` for every file that is read or looked for.
    pub fn compile_from(&self, files: &dyn Files) -> Result<Design> {
        if self.syntax.files.is_empty() && self.syntax.texts.is_empty() && self.syntax.library_files.is_empty() {
            return Err(Error::new("there are no source files to compile"));
        }
        self.with_compiler(files, |compiler, texts| {
            let test = compiler.named_test();
            self.design(compiler, test.as_ref(), texts)
        })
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
            Err(mistakes) => Err(Error::drawn(&mistakes, &texts, self.color)),
        })
    }

    fn design(&self, compiler: &mut Compiler<'_>, test: Option<&Test>, texts: &mut source::Sources) -> Result<Design> {
        let compiled =
            compiler.elaborate(test, texts).map_err(|mistakes| Error::drawn(&mistakes, texts, self.color))?;
        let warnings = compiler.warnings().iter().chain(&compiled.warnings);
        Design::new(compiled.design, warnings.map(|warning| texts.render(warning, self.color)).collect())
    }
}
