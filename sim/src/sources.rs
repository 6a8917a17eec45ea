//! What to compile, and the way from there to a design.

mod compile;
mod flags;
mod front_ends;
mod list;

use std::path::PathBuf;

use fud3_sim_ir::source;
use fud3_sim_verilog_syntax::{self as syntax, Disk, Files};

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
        let mut texts = source::Sources::default();
        stack::large(|| {
            let compiled = compile::compile(self, files, &mut texts);
            let compiled = compiled.map_err(|mistakes| Error::drawn(&mistakes, &texts, self.color))?;
            let warnings = compiled.warnings.iter().map(|warning| texts.render(warning, self.color)).collect();
            Design::new(compiled.design, warnings)
        })
    }
}
