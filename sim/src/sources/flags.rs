//! The flags that name sources, spelled as for Verilator and Icarus.

use std::path::{Path, PathBuf};

use fud3_sim_verilog_syntax::{Assertions, Files};
use fud3_source::decode;

use super::Sources;
use super::list::{self, Variables, Word};
use crate::{Error, Result};

/// The most file lists within one another, and in all.
const MAX_DEPTH: usize = 64;
const MAX_LISTS: usize = 10_000;

#[derive(Clone, Copy, PartialEq)]
enum Flag {
    Top,
    IncludeDir,
    Define,
    Undefine,
    Parameter,
    /// Its name starts with the top module's.
    ScopedParameter,
    LibraryDir,
    LibraryFile,
    LibraryExtension,
    Timescale,
    List,
    /// A list whose paths start from its own folder.
    LocalList,
    /// Tunes how Verilator builds.
    Idle,
    /// Idle too. Verilator lets its number be left out, and a file must not then be taken for it.
    Jobs,
}

/// A flag that ends in `+` takes the rest of its word. Any other takes the next word, or what follows `=`; one of
/// a single capital letter, or `-y`, may also have its value joined on.
const FLAGS: &[(&str, Flag)] = &[
    ("--top", Flag::Top),
    ("--top-module", Flag::Top),
    ("-top", Flag::Top),
    ("-s", Flag::Top),
    ("-I", Flag::IncludeDir),
    ("+incdir+", Flag::IncludeDir),
    ("-D", Flag::Define),
    ("+define+", Flag::Define),
    ("-U", Flag::Undefine),
    ("-G", Flag::Parameter),
    ("-pvalue+", Flag::Parameter),
    ("-P", Flag::ScopedParameter),
    ("+parameter+", Flag::ScopedParameter),
    ("-y", Flag::LibraryDir),
    ("+libdir+", Flag::LibraryDir),
    ("-v", Flag::LibraryFile),
    ("-l", Flag::LibraryFile),
    ("-Y", Flag::LibraryExtension),
    ("+libext+", Flag::LibraryExtension),
    ("--timescale", Flag::Timescale),
    ("+timescale+", Flag::Timescale),
    ("-f", Flag::List),
    ("-c", Flag::List),
    ("-F", Flag::LocalList),
    ("-j", Flag::Jobs),
    ("--threads", Flag::Idle),
    ("--Mdir", Flag::Idle),
    ("--unroll-count", Flag::Idle),
    ("--x-assign", Flag::Idle),
    ("--x-initial", Flag::Idle),
];

const TRACE: [&str; 3] = ["--trace", "--trace-vcd", "--trace-fst"];
const ASSERT: &str = "--assert";
const ASSERTIONS: [(&str, Assertions); 3] = [
    ("-gassertions", Assertions::All),
    ("-gsupported-assertions", Assertions::Immediate),
    ("-gno-assertions", Assertions::None),
];

/// Whether other simulators need this word for what is always so here, or for their own warnings and tuning.
fn is_idle(word: &str) -> bool {
    let always = ["-sv", "--sv", "-sverilog", "--timing", "--binary", "+librescan", "+notimingchecks"];
    let tuning = ["-O0", "-O1", "-O2", "-O3", "--autoflush", "--trace-structs"];
    always.contains(&word)
        || tuning.contains(&word)
        || ["-W", "-g20", "-g19"].iter().any(|prefix| word.starts_with(prefix))
        || word.ends_with(".vlt") && !word.starts_with(['-', '+'])
}

/// The flag that `word` is, and its value if that is in the same word.
fn recognize(word: &str) -> Option<(Flag, Option<&str>)> {
    FLAGS.iter().find_map(|&(spelling, flag)| {
        let joins = spelling == "-y" || spelling.len() == 2 && spelling.ends_with(|c: char| c.is_ascii_uppercase());
        match word.strip_prefix(spelling)? {
            value if spelling.ends_with('+') => Some((flag, Some(value))),
            "" => Some((flag, None)),
            value if joins => Some((flag, Some(value))),
            value => Some((flag, Some(value.strip_prefix('=')?))),
        }
    })
}

impl Sources {
    /// Takes files and flags as `fud3 sim` does, and returns the words that are neither, such as plusargs.
    ///
    /// File lists are read from `files`, and `variables` gives the value of each `$NAME` in them.
    pub fn read_flags(
        &mut self,
        words: &[String],
        files: &dyn Files,
        variables: &dyn Fn(&str) -> Option<String>,
    ) -> Result<Vec<String>> {
        let mut reader = Reader { sources: self, files, variables, open: Vec::new(), lists: 0, others: Vec::new() };
        let words = words.iter().map(|text| Word { text: text.clone(), line: 0 });
        reader.read(words.collect(), Path::new("")).map_err(Error::new)?;
        Ok(reader.others)
    }

    /// The words from which [`read_flags`](Self::read_flags) would make these sources, but for any that are texts.
    pub fn to_flags(&self) -> Vec<String> {
        let paths = |paths: &[PathBuf]| paths.iter().map(|path| path.display().to_string()).collect();
        let pairs = |pairs: &[(String, String)]| pairs.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let values: [(&str, Vec<String>); 8] = [
            ("--top", self.tops.clone()),
            ("-I", paths(&self.syntax.include_dirs)),
            ("-D", pairs(&self.syntax.defines)),
            ("-G", pairs(&self.parameters)),
            ("-y", paths(&self.syntax.library_dirs)),
            ("-v", paths(&self.syntax.library_files)),
            ("-Y", self.syntax.library_extensions.clone()),
            ("--timescale", Vec::from_iter(self.timescale.clone())),
        ];
        let flags = values.into_iter().flat_map(|(flag, values)| values.into_iter().flat_map(|v| [flag.to_owned(), v]));
        let switches = self.traced.then_some(TRACE[0]).into_iter().chain(self.checks_qualifiers.then_some(ASSERT));
        let assertions = ASSERTIONS[1..].iter().filter(|(_, which)| *which == self.syntax.assertions);
        let switches = switches.chain(assertions.map(|&(spelling, _)| spelling));
        flags.chain(switches.map(str::to_owned)).chain(paths(&self.syntax.files)).collect()
    }
}

struct Reader<'a> {
    sources: &'a mut Sources,
    files: &'a dyn Files,
    variables: Variables<'a>,
    /// The lists being read, outermost first.
    open: Vec<PathBuf>,
    lists: usize,
    others: Vec<String>,
}

impl Reader<'_> {
    /// Relative paths start from `base`.
    fn read(&mut self, words: Vec<Word>, base: &Path) -> Result<(), String> {
        let place = self.open.last().cloned();
        let mut words = words.into_iter();
        while let Some(Word { text, line }) = words.next() {
            self.word(text, &mut words.by_ref().map(|word| word.text), base).map_err(|problem| match &place {
                Some(list) => format!("{}:{line}: {problem}", list.display()),
                None => problem,
            })?;
        }
        Ok(())
    }

    fn word(&mut self, word: String, rest: &mut dyn Iterator<Item = String>, base: &Path) -> Result<(), String> {
        match recognize(&word) {
            Some((flag, Some(values))) if word.starts_with('+') => {
                split_at_plus(values).into_iter().try_for_each(|value| self.set(flag, value, base))?;
            }
            Some((flag, Some(value))) => self.set(flag, value, base)?,
            Some((flag, None)) => self.set(flag, &rest.next().ok_or(format!("`{word}` needs a value"))?, base)?,
            None if TRACE.contains(&word.as_str()) => self.sources.traced = true,
            None if word == ASSERT => self.sources.checks_qualifiers = true,
            None if let Some(&(_, which)) = ASSERTIONS.iter().find(|(spelling, _)| *spelling == word) => {
                self.sources.syntax.assertions = which;
            }
            None if is_idle(&word) => {}
            None if word.starts_with('-') && !self.open.is_empty() => return Err(format!("unknown flag `{word}`")),
            None if word.starts_with(['-', '+']) => self.others.push(word),
            None => self.add_file(base.join(word)),
        }
        Ok(())
    }

    /// Lists often name a file twice, through other lists.
    fn add_file(&mut self, path: PathBuf) {
        let files = &mut self.sources.syntax.files;
        if !files.iter().any(|known| known.as_os_str() == path.as_os_str()) {
            files.push(path);
        }
    }

    fn set(&mut self, flag: Flag, value: &str, base: &Path) -> Result<(), String> {
        let Sources { syntax, tops, parameters, timescale, .. } = &mut *self.sources;
        match flag {
            Flag::Top => tops.push(value.to_owned()),
            Flag::IncludeDir => syntax.include_dirs.push(base.join(value)),
            Flag::Define => {
                let (name, text) = value.split_once('=').unwrap_or((value, "1"));
                if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "_$".contains(c)) {
                    return Err(format!("`{name}` cannot be the name of a macro"));
                }
                syntax.defines.push((name.to_owned(), text.to_owned()));
            }
            Flag::Undefine => syntax.defines.retain(|(name, _)| name != value),
            Flag::Parameter | Flag::ScopedParameter => {
                let (name, text) = value.split_once('=').ok_or(format!("`{value}` should be PARAMETER=VALUE"))?;
                let name = name.split_once('.').filter(|_| flag == Flag::ScopedParameter).map_or(name, |path| path.1);
                parameters.retain(|(earlier, _)| earlier != name);
                parameters.push((name.to_owned(), text.to_owned()));
            }
            Flag::LibraryDir => syntax.library_dirs.push(base.join(value)),
            Flag::LibraryFile => syntax.library_files.push(base.join(value)),
            Flag::LibraryExtension => syntax.library_extensions.push(value.to_owned()),
            Flag::Timescale => *timescale = Some(value.to_owned()),
            Flag::List | Flag::LocalList => self.list(base.join(value), flag == Flag::LocalList)?,
            Flag::Jobs if value.parse::<u32>().is_err() => return Err(format!("`-j` needs a number, not `{value}`")),
            Flag::Idle | Flag::Jobs => {}
        }
        Ok(())
    }

    fn list(&mut self, path: PathBuf, local: bool) -> Result<(), String> {
        let name = path.display().to_string();
        self.lists += 1;
        if self.open.contains(&path) {
            return Err(format!("the file list {name} includes itself"));
        }
        if self.open.len() >= MAX_DEPTH || self.lists > MAX_LISTS {
            return Err(format!("file lists may be {MAX_DEPTH} deep, and {MAX_LISTS} in all"));
        }
        let bytes = self.files.read(&path).map_err(|error| format!("cannot read {name}: {error}"))?;
        let text = decode(&bytes.ok_or(format!("there is no file list {name}"))?);
        let base = path.parent().filter(|_| local).unwrap_or(Path::new("")).to_owned();
        let is_file = |line: &str| matches!(self.files.read(&base.join(line)), Ok(Some(_)));
        let words = list::words(&text, self.variables, &is_file);
        let words = words.map_err(|(line, problem)| format!("{name}:{line}: {problem}"))?;
        self.open.push(path);
        self.read(words, &base)?;
        self.open.pop();
        Ok(())
    }
}

/// The values of `+flag+a+b`. A plus in quotes or parentheses belongs to its value.
fn split_at_plus(values: &str) -> Vec<&str> {
    let (mut quoted, mut depth) = (false, 0);
    let values = values.split(|c| {
        quoted ^= c == '"';
        depth += i32::from(c == '(' && !quoted) - i32::from(c == ')' && !quoted);
        c == '+' && !quoted && depth <= 0
    });
    values.filter(|value| !value.is_empty()).collect()
}
