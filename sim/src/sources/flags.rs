//! Reads flags and file lists into sources, and writes them back.

use std::path::{Path, PathBuf};

use fud3_sim_ir::foreign::Returns;
use fud3_sim_verilog::StandIn;
use fud3_sim_verilog_syntax::{Assertions, Files};
use fud3_source::decode;

use super::Sources;
use super::flag_table::{CoverageFlag, Flag, Recognized, Switch, recognize};
use super::list::{self, Variables, Word};
use crate::{Error, Result};

/// The most file lists within one another, and in all.
const MAX_DEPTH: usize = 64;
const MAX_LISTS: usize = 10_000;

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

    /// The words from which [`read_flags`](Self::read_flags) would make these sources, but for texts and C.
    pub fn to_flags(&self) -> Vec<String> {
        let paths = |paths: &[PathBuf]| paths.iter().map(|path| path.display().to_string()).collect();
        let pairs = |pairs: &[(String, String)]| pairs.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let values: [(&str, Vec<String>); _] = [
            ("--top", self.tops.clone()),
            ("-I", paths(&self.syntax.include_dirs)),
            ("-D", pairs(&self.syntax.defines)),
            // `-G` would read `010` as octal.
            ("-P", pairs(&self.parameters)),
            ("-y", paths(&self.syntax.library_dirs)),
            ("-v", paths(&self.syntax.library_files)),
            ("-Y", self.syntax.library_extensions.clone()),
            ("--timescale", Vec::from_iter(self.timescale.clone())),
            ("--system-function", self.system_functions.iter().map(|(name, it)| format!("{name}={it}")).collect()),
            ("--x-initial", self.two_states.iter().map(|it| stand_in_word(it.initial)).collect()),
            ("--x-assign", self.two_states.iter().map(|it| stand_in_word(it.assigned)).collect()),
        ];
        let flags = values.into_iter().flat_map(|(flag, values)| values.into_iter().flat_map(|v| [flag.to_owned(), v]));
        let switches = [
            (self.traced, Switch::Trace),
            (self.covered.lines, Switch::Coverage(CoverageFlag::Line)),
            (self.covered.toggles, Switch::Coverage(CoverageFlag::Toggle)),
            (self.covered.machines, Switch::Coverage(CoverageFlag::Fsm)),
            (self.covered.user, Switch::Coverage(CoverageFlag::User)),
            (self.syntax.specify.is_on, Switch::Specify(true)),
            (self.syntax.specify.is_on && self.syntax.specify.drops_checks, Switch::NoTimingChecks),
            (self.has_vpi, Switch::Vpi),
            (self.c.harness.is_wanted, Switch::Harness),
            (self.ignores_qualifiers, Switch::Qualifiers(false)),
            (self.syntax.assertions != Assertions::All, Switch::Assertions(self.syntax.assertions)),
        ];
        let switches = switches.into_iter().filter(|&(is_on, _)| is_on).map(|(_, switch)| switch.spelling().to_owned());
        flags.chain(switches).chain(self.warnings.flags().to_vec()).chain(paths(&self.syntax.files)).collect()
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
            Some(Recognized::Valued(Flag::Only(same), value)) => {
                if value.map(str::to_owned).or_else(|| rest.next()).is_none_or(|value| value != same) {
                    return Err(refusal(&word));
                }
            }
            Some(Recognized::Valued(flag, Some(values))) if word.starts_with('+') => {
                split_at_plus(values).into_iter().try_for_each(|value| self.set(flag, value, base))?;
            }
            Some(Recognized::Valued(flag, Some(value))) => self.set(flag, value, base)?,
            Some(Recognized::Valued(flag, None)) => {
                self.set(flag, &rest.next().ok_or(format!("`{word}` needs a value"))?, base)?;
            }
            Some(Recognized::Switch(switch)) => match switch {
                Switch::Trace => {
                    self.sources.traced = true;
                    self.sources.c.harness.traces = true;
                    self.sources.c.harness.traces_fst |= word.ends_with("fst");
                }
                Switch::Specify(is_on) => self.sources.syntax.specify.is_on = is_on,
                Switch::NoTimingChecks => self.sources.syntax.specify.drops_checks = true,
                Switch::Vpi => self.sources.has_vpi = true,
                Switch::Harness => self.sources.c.harness.is_wanted = true,
                Switch::BuildHarness => self.sources.c.harness.builds = true,
                Switch::Assertions(which) => self.sources.syntax.assertions = which,
                Switch::Qualifiers(checked) => self.sources.ignores_qualifiers = !checked,
                Switch::TwoStates(true) => _ = self.sources.two_states.get_or_insert_default(),
                Switch::TwoStates(false) => self.sources.two_states = None,
                Switch::Coverage(flag) => {
                    let covered = &mut self.sources.covered;
                    covered.lines |= matches!(flag, CoverageFlag::All | CoverageFlag::Line);
                    covered.toggles |= matches!(flag, CoverageFlag::All | CoverageFlag::Toggle);
                    covered.machines |= matches!(flag, CoverageFlag::All | CoverageFlag::Fsm);
                    covered.user |= matches!(flag, CoverageFlag::All | CoverageFlag::User);
                }
                Switch::Warning => self.sources.warnings.read_flag(&word),
                Switch::Idle => {}
                Switch::Refused => return Err(refusal(&word)),
            },
            None if word.starts_with('-') && !self.open.is_empty() => return Err(format!("unknown flag `{word}`")),
            None if word.starts_with(['-', '+']) => self.others.push(word),
            None => self.add_file(base.join(word)),
        }
        Ok(())
    }

    /// Lists often name a file twice, through other lists.
    fn add_file(&mut self, path: PathBuf) {
        let c_files = self.sources.c.list_for(&path);
        self.sources.has_vpi |= c_files.is_some();
        let files = c_files.unwrap_or(&mut self.sources.syntax.files);
        if !files.iter().any(|known| known.as_os_str() == path.as_os_str()) {
            files.push(path);
        }
    }

    fn set(&mut self, flag: Flag, value: &str, base: &Path) -> Result<(), String> {
        let Sources { syntax, tops, parameters, timescale, two_states, c, has_vpi, system_functions, .. } =
            &mut *self.sources;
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
                let number = if flag == Flag::Parameter { c_integer(text)? } else { None };
                parameters.retain(|(earlier, _)| earlier != name);
                parameters.push((name.to_owned(), number.map_or(text.to_owned(), |bits| format!("32'sh{bits:x}"))));
            }
            Flag::LibraryDir => syntax.library_dirs.push(base.join(value)),
            Flag::LibraryFile => syntax.library_files.push(base.join(value)),
            Flag::LibraryExtension => syntax.library_extensions.push(value.to_owned()),
            Flag::Timescale => *timescale = Some(value.to_owned()),
            Flag::CompilerFlags => c.compiler_flags.push(value.to_owned()),
            Flag::LinkerFlags => c.linker_flags.push(value.to_owned()),
            Flag::CLibrary => {
                c.libraries.push(base.join(value));
                *has_vpi = true;
            }
            Flag::CLibraryDir => c.library_folders.push(base.join(value)),
            Flag::SystemFunction => {
                let parsed = value.split_once('=').and_then(|(name, it)| Some((name.to_owned(), Returns::parse(it)?)));
                system_functions
                    .push(parsed.ok_or(format!("`{value}` should be $NAME=real, $NAME=WIDTH or $NAME=sWIDTH"))?);
            }
            Flag::HarnessDir => c.harness.folder = Some(base.join(value)),
            Flag::HarnessClass => c.harness.class = Some(value.to_owned()),
            Flag::HarnessProgram => c.harness.program = Some(value.into()),
            Flag::XAssign => two_states.get_or_insert_default().assigned = stand_in("--x-assign", value)?,
            Flag::XInitial => two_states.get_or_insert_default().initial = stand_in("--x-initial", value)?,
            Flag::List | Flag::LocalList => self.list(base.join(value), flag == Flag::LocalList)?,
            Flag::Jobs if value.parse::<u32>().is_err() => return Err(format!("`-j` needs a number, not `{value}`")),
            Flag::Idle | Flag::Jobs | Flag::Only(_) => {}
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
        let base = if local { path.parent().map(Path::to_owned).unwrap_or_default() } else { PathBuf::new() };
        let is_file = |line: &str| matches!(self.files.read(&base.join(line)), Ok(Some(_)));
        let words = list::words(&text, self.variables, &is_file);
        let words = words.map_err(|(line, problem)| format!("{name}:{line}: {problem}"))?;
        self.open.push(path);
        self.read(words, &base)?;
        self.open.pop();
        Ok(())
    }
}

fn stand_in(flag: &str, value: &str) -> Result<StandIn, String> {
    let takes_one = flag == "--x-assign";
    match value {
        "0" | "fast" => Ok(StandIn::Zero),
        "1" if takes_one => Ok(StandIn::One),
        "unique" => Ok(StandIn::Arbitrary),
        _ => Err(format!("`{flag}` takes 0, {}fast or unique, not `{value}`", if takes_one { "1, " } else { "" })),
    }
}

fn stand_in_word(stand_in: StandIn) -> String {
    match stand_in {
        StandIn::Zero => "0".into(),
        StandIn::One => "1".into(),
        StandIn::Arbitrary => "unique".into(),
    }
}

fn refusal(flag: &str) -> String {
    format!("`{flag}` changes results in other simulators, and is not supported here")
}

/// The bits of a number in C's octal or hexadecimal, as Verilator takes those.
fn c_integer(text: &str) -> Result<Option<u32>, String> {
    let magnitude = text.strip_prefix('-').unwrap_or(text);
    let (digits, radix) = match magnitude.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&magnitude[2..], 16),
        [b'0', _, ..] => (&magnitude[1..], 8),
        _ => return Ok(None),
    };
    if !digits.chars().all(|digit| digit.is_digit(radix)) {
        return Ok(None);
    }
    let bits = u32::from_str_radix(digits, radix).map_err(|_| format!("`{text}` is not a number of 32 bits"))?;
    Ok(Some(if text.starts_with('-') { bits.wrapping_neg() } else { bits }))
}

/// The values of `+flag+a+b`. A plus in quotes or parentheses belongs to its value.
fn split_at_plus(values: &str) -> Vec<&str> {
    let mut quoted = false;
    let mut depth = 0;
    let values = values.split(|c| {
        quoted ^= c == '"';
        depth += i32::from(c == '(' && !quoted) - i32::from(c == ')' && !quoted);
        c == '+' && !quoted && depth <= 0
    });
    values.filter(|value| !value.is_empty()).collect()
}
