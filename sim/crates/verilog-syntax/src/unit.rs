//! A compilation unit: the files given, and the library files that they turn out to need.

use std::path::{Path, PathBuf};

use fud3_source::{Diagnostic, Sources, push_exact};
use rustc_hash::FxHashSet;

use crate::ast::{Expr, Item, ItemKind, SyntaxTree};
use crate::lexer::{Directives, Edition, Lexer};
use crate::parser::{Assertions, Checkpoint, MAX_MISTAKES, Parser, Recovery, UnitState};
use crate::preprocess::{Expanded, Preprocessor};
use crate::{Disk, Files, Names, Result, Waivers, grammar};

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
    /// Folders where a module or a package that is missing may have a file of its name.
    pub library_dirs: Vec<PathBuf>,
    /// What such a file's name may end in, besides `.v` and `.sv`.
    pub library_extensions: Vec<String>,
    /// Modules to look for there, though these sources may not instantiate them.
    pub wanted: Vec<String>,
    pub assertions: Assertions,
    pub specify: crate::Specify,
}

/// All that could be read of the sources.
#[derive(Debug, Default)]
pub struct Parsed {
    pub tree: SyntaxTree,
    pub mistakes: Vec<Diagnostic>,
    /// Something outside the modules is missing from the tree, so checking it would raise false alarms. Otherwise
    /// each mistake is in a module that has a [`refusal`](crate::ast::Module::refusal).
    pub has_gaps: bool,
    pub waivers: Waivers,
}

/// Preprocesses and parses all the sources as one compilation unit.
pub fn parse(options: &Options, files: &dyn Files, sources: &mut Sources) -> Parsed {
    let mut unit = Unit {
        options,
        preprocessor: Preprocessor::new(options, files, sources),
        directives: Directives::default(),
        state: UnitState::new(options.assertions, options.specify),
        parsed: Parsed::default(),
    };
    if let Err(last) = unit.add_all() {
        unit.parsed.mistakes.push(*last);
        unit.parsed.has_gaps = true;
    }
    unit.parsed.tree.timescale = unit.state.timescale();
    unit.parsed
}

/// The texts and the files given, with their macros, conditionals and includes expanded.
pub fn preprocess(
    options: &Options,
    files: &dyn Files,
    sources: &mut Sources,
) -> std::result::Result<Vec<u8>, Vec<Diagnostic>> {
    let mut preprocessor = Preprocessor::new(options, files, sources);
    let mut bytes = Vec::new();
    let mut mistakes = Vec::new();
    let texts = options.texts.iter().map(|(name, text)| (Path::new(name), Some(text)));
    for (path, text) in texts.chain(options.files.iter().map(|path| (path.as_path(), None))) {
        let expanded = match text {
            Some(text) => preprocessor.expand(path, text.as_str().into()),
            None => preprocessor.expand_given(path),
        };
        match expanded {
            Ok(expanded) => {
                expanded.text.chars().for_each(|character| push_exact(character, &mut bytes));
                if !expanded.text.ends_with('\n') {
                    bytes.push(b'\n');
                }
                mistakes.extend(expanded.mistakes.into_iter().map(|(_, mistake)| mistake));
            }
            Err(last) => {
                mistakes.push(*last);
                break;
            }
        }
    }
    mistakes.truncate(MAX_MISTAKES);
    if mistakes.is_empty() { Ok(bytes) } else { Err(mistakes) }
}

/// Parses one text, whose includes are on the disk, or gives its first mistake.
pub fn parse_text(name: &str, text: &str, sources: &mut Sources) -> std::result::Result<SyntaxTree, Diagnostic> {
    let options = Options { texts: vec![(name.to_owned(), text.to_owned())], ..Options::default() };
    let Parsed { tree, mistakes, .. } = parse(&options, &Disk, sources);
    mistakes.into_iter().next().map_or(Ok(tree), Err)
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
    grammar::lone_expr(&mut Parser::new(lexer, sources, &mut UnitState::default())).map_err(|mistake| *mistake)
}

struct Unit<'a> {
    options: &'a Options,
    preprocessor: Preprocessor<'a>,
    directives: Directives,
    state: UnitState,
    parsed: Parsed,
}

/// One reading of a file, and what it leaves for the next file.
struct Reading {
    items: Vec<Item>,
    recovery: Recovery,
    /// A refusal outside any module, after which nothing is read.
    refusal: Result<()>,
    directives: Directives,
    state: Checkpoint,
}

impl Unit<'_> {
    /// Fails with the mistake that ends the reading, such as a file that is not there.
    fn add_all(&mut self) -> Result<()> {
        for (name, text) in &self.options.texts {
            let text = self.preprocessor.expand(Path::new(name), text.as_str().into())?;
            self.add_text(Path::new(name), &text)?;
        }
        self.options.files.iter().try_for_each(|path| self.add_file(path))?;
        let given = self.parsed.tree.items.len();
        self.options.library_files.iter().try_for_each(|path| self.add_file(path))?;
        self.add_missing_modules()?;
        self.add_std()?;
        self.mark_library(given);
        Ok(())
    }

    /// Adds the built-in package, if the sources have a word that may name one of its classes.
    fn add_std(&mut self) -> Result<()> {
        let names = &self.parsed.tree.names;
        let is_wanted = ["mailbox", "semaphore", "process"].iter().any(|class| names.find(class).is_some());
        if !is_wanted || names.find("std").is_some_and(|std| self.state.defined.contains(&std)) {
            return Ok(());
        }
        let path = Path::new("<std>");
        let text = self.preprocessor.expand(path, include_str!("std.sv").into())?;
        self.add_text(path, &text)
    }

    fn add_file(&mut self, path: &Path) -> Result<()> {
        let text = self.preprocessor.expand_given(path)?;
        self.add_text(path, &text)
    }

    fn add_text(&mut self, path: &Path, text: &Expanded) -> Result<()> {
        let mut reading = self.read(text, Edition::SystemVerilog);
        // A `.v` file may be in either language, and the older one may use `bit` or `sequence` as a name.
        if let Some(trouble) = reading.recovery.first_trouble
            && path.extension().is_some_and(|extension| extension == "v")
        {
            let older = self.read(text, Edition::Verilog);
            if older.recovery.first_trouble.is_none_or(|later| later > trouble) {
                reading = older;
            }
        }
        self.directives = reading.directives;
        self.state.resume(reading.state);

        let Parsed { tree, mistakes, has_gaps, waivers } = &mut self.parsed;
        tree.items.append(&mut reading.items);
        *has_gaps |= reading.recovery.has_stray;
        mistakes.append(&mut reading.recovery.mistakes);
        if let Err(mistake) = waivers.read(text, self.preprocessor.sources()) {
            mistakes.push(*mistake);
        }
        if mistakes.len() >= MAX_MISTAKES {
            mistakes.truncate(MAX_MISTAKES);
            return Err(Diagnostic::unplaced(format!("reading stops after {MAX_MISTAKES} mistakes")).into());
        }
        reading.refusal
    }

    /// Parses a preprocessed text, and leaves the unit as it was.
    fn read(&mut self, text: &Expanded, edition: Edition) -> Reading {
        let before = self.state.checkpoint();
        let mut directives = self.directives.clone();
        let mut items = Vec::new();
        let lexer = Lexer::new(text, &mut self.parsed.tree.names, &mut directives, edition);
        let mut parser = Parser::new(lexer, self.preprocessor.sources(), &mut self.state);
        let refusal = grammar::file(&mut parser, &mut items);
        let recovery = parser.recovery;
        Reading { items, recovery, refusal, directives, state: self.state.rewind(before) }
    }

    fn add_missing_modules(&mut self) -> Result<()> {
        let Options { library_dirs, include_dirs, library_extensions, wanted, .. } = self.options;
        let extensions = || library_extensions.iter().map(String::as_str).chain([".v", ".sv"]);
        let mut searched = FxHashSet::default();
        self.state.needed.extend(wanted.iter().map(|name| self.parsed.tree.names.intern(name)));
        let mut next = 0;
        while let Some(&module) = self.state.needed.get(next) {
            next += 1;
            if self.state.defined.contains(&module) || !searched.insert(module) {
                continue;
            }
            let name = self.parsed.tree.names[module].to_owned();
            let folders = library_dirs.iter().chain(include_dirs);
            for path in folders.flat_map(|dir| extensions().map(|end| dir.join(format!("{name}{end}")))) {
                if self.preprocessor.loader.read(&path).map_err(Diagnostic::unplaced)?.is_some() {
                    self.add_file(&path)?;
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
        self.parsed.tree.items.retain_mut(|item| {
            index += 1;
            let ItemKind::Module(module) = &mut item.kind else {
                return true;
            };
            module.library |= index > first;
            seen.insert(module.name.name) || index <= first
        });
    }
}
