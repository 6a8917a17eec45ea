//! A compilation unit: the files given, and the library files that they turn out to need.

use std::path::{Path, PathBuf};

use fud3_source::{Diagnostic, Sources};
use rustc_hash::FxHashSet;

use crate::ast::{Expr, ItemKind, SyntaxTree};
use crate::lexer::{Directives, Edition, Lexer};
use crate::parser::{Assertions, Parser, UnitState};
use crate::preprocess::{Expanded, Preprocessor};
use crate::{Disk, Files, Names, Result};

/// What to read, as a simulator's command line gives it.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub files: Vec<PathBuf>,
    /// Sources that are not files, each with a name for messages. They are read before the files.
    pub texts: Vec<(String, String)>,
    pub include_dirs: Vec<PathBuf>,
    /// Each macro's name and text.
    pub defines: Vec<(String, String)>,
    /// Files whose modules count only where they are instantiated.
    pub library_files: Vec<PathBuf>,
    /// Folders where a module that is missing may have a file of its name.
    pub library_dirs: Vec<PathBuf>,
    /// What such a file's name may end in, besides `.v` and `.sv`.
    pub library_extensions: Vec<String>,
    /// Modules to look for there, though these sources may not instantiate them.
    pub wanted: Vec<String>,
    pub assertions: Assertions,
}

/// Preprocesses and parses all the sources as one compilation unit.
pub fn parse(
    options: &Options,
    files: &dyn Files,
    sources: &mut Sources,
) -> std::result::Result<SyntaxTree, Diagnostic> {
    let before = sources.clone();
    let mistake = match Unit::parse(options, files, sources, Edition::SystemVerilog, false) {
        Ok(tree) => return Ok(tree),
        Err(mistake) => *mistake,
    };
    // Older Verilog may use `bit` or `sequence` as a name, so a refusal is put off only if that does not explain it.
    let (may_be_older, is_refused) = (options.files.iter().any(|path| is_verilog(path)), mistake.is_unsupported());
    let retries = [
        may_be_older.then_some((Edition::Verilog, false)),
        is_refused.then_some((Edition::SystemVerilog, true)),
        (may_be_older && is_refused).then_some((Edition::Verilog, true)),
    ];
    for (dot_v, defers_refusals) in retries.into_iter().flatten() {
        let mut again = before.clone();
        if let Ok(tree) = Unit::parse(options, files, &mut again, dot_v, defers_refusals) {
            *sources = again;
            return Ok(tree);
        }
    }
    Err(mistake)
}

/// Parses one text, whose includes are on the disk.
pub fn parse_text(name: &str, text: &str, sources: &mut Sources) -> std::result::Result<SyntaxTree, Diagnostic> {
    let options = Options { texts: vec![(name.to_owned(), text.to_owned())], ..Options::default() };
    parse(&options, &Disk, sources)
}

/// Parses an expression on its own, such as the value of a parameter on the command line.
pub fn parse_expr(
    name: &str,
    text: &str,
    names: &mut Names,
    sources: &mut Sources,
) -> std::result::Result<Expr, Diagnostic> {
    let text = Expanded::verbatim(sources.add(name, text), text);
    let mut directives = Directives::default();
    let lexer = Lexer::new(&text, names, &mut directives, Edition::SystemVerilog);
    Parser::new(lexer, sources, &mut UnitState::default()).lone_expr().map_err(|mistake| *mistake)
}

fn is_verilog(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "v")
}

struct Unit<'a> {
    options: &'a Options,
    preprocessor: Preprocessor<'a>,
    directives: Directives,
    state: UnitState,
    /// The keywords of files named `*.v`.
    dot_v: Edition,
    tree: SyntaxTree,
}

impl<'a> Unit<'a> {
    fn parse(
        options: &'a Options,
        files: &'a dyn Files,
        sources: &'a mut Sources,
        dot_v: Edition,
        defers_refusals: bool,
    ) -> Result<SyntaxTree> {
        let mut unit = Unit {
            options,
            preprocessor: Preprocessor::new(options, files, sources),
            directives: Directives::default(),
            state: UnitState::default(),
            dot_v,
            tree: SyntaxTree::default(),
        };
        (unit.state.defers_refusals, unit.state.assertions) = (defers_refusals, options.assertions);
        for (name, text) in &options.texts {
            let text = unit.preprocessor.expand(Path::new(name), text.as_str().into())?;
            unit.add_text(&text, Edition::SystemVerilog)?;
        }
        options.files.iter().try_for_each(|path| unit.add_given_file(path))?;
        let given = unit.tree.items.len();
        options.library_files.iter().try_for_each(|path| unit.add_given_file(path))?;
        unit.add_missing_modules()?;
        unit.mark_library(given);
        Ok(SyntaxTree { timescale: unit.state.timescale(), ..unit.tree })
    }

    fn add_given_file(&mut self, path: &Path) -> Result<()> {
        if self.add_file(path)? {
            return Ok(());
        }
        Err(Diagnostic::unplaced(format!("there is no file {}", path.display())).into())
    }

    /// Returns whether the file exists.
    fn add_file(&mut self, path: &Path) -> Result<bool> {
        let Some(text) = self.preprocessor.read(path).map_err(Diagnostic::unplaced)? else {
            return Ok(false);
        };
        let text = self.preprocessor.expand(path, text)?;
        self.add_text(&text, if is_verilog(path) { self.dot_v } else { Edition::SystemVerilog })?;
        Ok(true)
    }

    fn add_text(&mut self, text: &Expanded, edition: Edition) -> Result<()> {
        let lexer = Lexer::new(text, &mut self.tree.names, &mut self.directives, edition);
        Parser::new(lexer, self.preprocessor.sources(), &mut self.state).file(&mut self.tree.items)
    }

    fn add_missing_modules(&mut self) -> Result<()> {
        let Options { library_dirs, include_dirs, library_extensions, .. } = self.options;
        let extensions = || library_extensions.iter().map(String::as_str).chain([".v", ".sv"]);
        let mut searched = FxHashSet::default();
        self.state.instantiated.extend(self.options.wanted.iter().map(|name| self.tree.names.intern(name)));
        let mut next = 0;
        while let Some(&module) = self.state.instantiated.get(next) {
            next += 1;
            if self.state.defined.contains(&module) || !searched.insert(module) {
                continue;
            }
            let name = self.tree.names[module].to_owned();
            let folders = library_dirs.iter().chain(include_dirs);
            for path in folders.flat_map(|dir| extensions().map(|end| dir.join(format!("{name}{end}")))) {
                if self.add_file(&path)? {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Marks the modules from `first` on as a library's, and drops those that an earlier one hides.
    fn mark_library(&mut self, first: usize) {
        let mut seen = FxHashSet::default();
        let mut index = 0;
        self.tree.items.retain_mut(|item| {
            index += 1;
            let ItemKind::Module(module) = &mut item.kind else {
                return true;
            };
            module.library |= index > first;
            seen.insert(module.name.name) || index <= first
        });
    }
}
