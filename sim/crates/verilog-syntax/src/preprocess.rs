//! The preprocessor: macros, conditional text and includes.
//!
//! It works on text, not tokens, because macros may build names and numbers from pieces. Directives
//! that matter to the parser, such as `` `timescale``, stay in the text for the lexer.

mod conditional;
mod expanded;
mod input;
mod loader;
mod macros;
pub(crate) mod scan;

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use fud3_source::{Diagnostic, Sources, Span};
use rustc_hash::FxHashMap;

use crate::{Files, Options, Result, fail};
use conditional::Conditionals;
pub(crate) use expanded::Expanded;
use input::Input;
use loader::Loader;
use macros::Macro;
use scan::{end_of_atom, end_of_line, end_while, starts_name};

/// The most bytes in a file, and in all the includes of a compilation.
pub const MAX_TEXT: usize = 1 << 29;
/// The most bytes in all the macro expansions of a compilation.
const MAX_EXPANDED: usize = 1 << 27;
/// The most macro uses and includes in a compilation.
const MAX_EXPANSIONS: usize = 2_000_000;
/// The most macro uses and includes within one another.
const MAX_DEPTH: usize = 200;
/// The most wrong directives that one file is read past.
const MAX_DEFERRED: usize = 10_000;

/// The standard's directives that end with preprocessing.
const DIRECTIVES: &[&str] = &[
    "define",
    "undef",
    "undefineall",
    "include",
    "ifdef",
    "ifndef",
    "elsif",
    "else",
    "endif",
    "line",
    "pragma",
    "celldefine",
    "endcelldefine",
    "__FILE__",
    "__LINE__",
];

/// These have no operands, and no bearing on a simulation.
const IDLE: &str = "celldefine endcelldefine protect endprotect delay_mode_distributed delay_mode_path \
    delay_mode_unit delay_mode_zero suppress_faults nosuppress_faults enable_portfaults disable_portfaults \
    accelerate noaccelerate expand_vectornets noexpand_vectornets autoexpand_vectornets";

pub(crate) struct Preprocessor<'a> {
    pub loader: Loader<'a>,
    sources: &'a mut Sources,
    macros: FxHashMap<String, Rc<Macro>>,
    input: Input,
    /// The inputs that `input` interrupted, outermost first.
    suspended: Vec<Input>,
    conditionals: Conditionals,
    /// Between the two `` `"`` of a string that a macro makes.
    quoting: bool,
    expansions: usize,
    expanded_bytes: usize,
    included_bytes: usize,
    output: Expanded,
}

impl<'a> Preprocessor<'a> {
    pub fn new(options: &'a Options, files: &'a dyn Files, sources: &'a mut Sources) -> Self {
        let given = options.defines.iter().map(|(name, body)| (name.as_str(), body.as_str()));
        let defines = [("FUD3", "1")].into_iter().chain(given);
        Self {
            loader: Loader::new(options, files),
            sources,
            macros: defines.map(|(name, body)| (name.to_owned(), Rc::new(Macro::plain(body)))).collect(),
            input: Input::default(),
            suspended: Vec::new(),
            conditionals: Conditionals::default(),
            quoting: false,
            expansions: 0,
            expanded_bytes: 0,
            included_bytes: 0,
            output: Expanded::default(),
        }
    }

    pub fn sources(&self) -> &Sources {
        self.sources
    }

    /// Preprocesses a file that must exist.
    pub fn expand_given(&mut self, path: &Path) -> Result<Expanded> {
        match self.loader.read(path).map_err(Diagnostic::unplaced)? {
            Some(text) => self.expand(path, text),
            None => Err(Diagnostic::unplaced(format!("there is no file {}", path.display())).into()),
        }
    }

    /// Preprocesses a file. Its macros stay defined for the files after it.
    pub fn expand(&mut self, path: &Path, text: Arc<str>) -> Result<Expanded> {
        self.output.text.reserve(text.len());
        let file = self.sources.add(path.display().to_string(), Arc::clone(&text));
        self.input = Input { file, text, at: 0 };
        self.run(0)?;
        self.conditionals.check_closed()?;
        Ok(std::mem::take(&mut self.output))
    }

    /// Reads to the end of the input that has `depth` others suspended beneath it.
    fn run(&mut self, depth: usize) -> Result<()> {
        loop {
            self.copy_plain_text();
            if !self.input.rest().is_empty() {
                self.directive()?;
            } else if self.suspended.len() > depth {
                self.resume();
            } else {
                return Ok(());
            }
        }
    }

    /// Copies the input up to its next backtick, unless a conditional leaves it out.
    fn copy_plain_text(&mut self) {
        let Input { text, at, .. } = &mut self.input;
        let start = *at;
        if self.quoting {
            *at = end_while(text, start, |byte| byte != b'`');
        } else {
            *at = next_backtick(text, start);
        }
        if self.conditionals.is_active() {
            self.output.push(&self.input.text[start..self.input.at], self.input.span(start));
        }
    }

    fn emit(&mut self, text: &str, from: Span) {
        if self.conditionals.is_active() {
            self.output.push(text, from);
        }
    }

    fn suspend(&mut self, file: u32, text: Arc<str>, cause: Span) -> Result<()> {
        self.expansions += 1;
        let name = self.sources.text(cause);
        if self.suspended.len() >= MAX_DEPTH {
            let message = format!("{name} never ends: macros and includes nest more than {MAX_DEPTH} deep");
            return fail(cause, message);
        }
        if self.expansions > MAX_EXPANSIONS || self.expanded_bytes > MAX_EXPANDED || self.included_bytes > MAX_TEXT {
            let limits = format!(
                "the limits are {MAX_EXPANSIONS} expansions, {} MiB from macros and {} MiB from includes",
                MAX_EXPANDED >> 20,
                MAX_TEXT >> 20
            );
            return Err(Diagnostic::error(cause, format!("{name} expands to too much text")).help(limits).into());
        }
        self.suspended.push(std::mem::replace(&mut self.input, Input { file, text, at: 0 }));
        Ok(())
    }

    fn resume(&mut self) {
        self.input = self.suspended.pop().unwrap_or_default();
    }

    /// Handles whatever the backtick at the input starts.
    fn directive(&mut self) -> Result<()> {
        let start = self.input.at;
        let (length, text) = match self.input.rest() {
            [_, b'`', ..] => (2, ""),
            [_, b'\\', b'`', b'"', ..] => (4, "\\\""),
            [_, b'"', ..] => {
                self.quoting ^= self.conditionals.is_active();
                (2, "\"")
            }
            _ => return self.named_directive(),
        };
        self.input.at += length;
        self.emit(text, self.input.span(start));
        Ok(())
    }

    fn named_directive(&mut self) -> Result<()> {
        let start = self.input.at;
        self.input.at += 1;
        let name = self.directive_name()?;
        let span = self.input.span(start);
        match name.as_str() {
            "ifdef" | "ifndef" | "elsif" => {
                let is_defined = self.macros.contains_key(&self.input.operand(span)?);
                self.conditionals.obey(&name, is_defined != (name == "ifndef"), span)?;
            }
            "else" | "endif" => self.conditionals.obey(&name, true, span)?,
            // The body of a definition that is left out may hold half of a conditional.
            "define" if !self.conditionals.is_active() => {
                self.input.at = macros::end_of_definition(&self.input.text, self.input.at)
            }
            _ if !self.conditionals.is_active() => {}
            "define" => self.define(span).or_else(|mistake| self.defer(*mistake))?,
            "undef" => drop(self.macros.remove(&self.input.operand(span)?)),
            "undefineall" => self.macros.clear(),
            "include" => self.include(span)?,
            "__LINE__" => self.emit(&self.sources.line(span).1.to_string(), span),
            "__FILE__" => {
                let file = &self.sources.files[self.sources.line(span).0 as usize];
                self.emit(&format!("\"{}\"", file.name.replace('\\', "\\\\").replace('"', "\\\"")), span);
            }
            name if crate::lexer::DIRECTIVES.contains(&name) => self.emit(&format!("`{name}"), span),
            _ => match self.macros.get(&name).cloned() {
                Some(definition) => self.expand_macro(&definition, span)?,
                None => self.ignored_directive(&name, span).or_else(|mistake| self.defer(*mistake))?,
            },
        }
        Ok(())
    }

    /// Leaves a mistake for the parser to meet in its turn, since the text around it can still be read.
    fn defer(&mut self, mistake: Diagnostic) -> Result<()> {
        if self.output.mistakes.len() >= MAX_DEFERRED {
            return Err(self.output.mistakes.swap_remove(0).1.into());
        }
        self.output.mistakes.push((self.output.text.len(), mistake));
        Ok(())
    }

    /// In `` `a``b`` the macro is `ab` if that is defined, and otherwise `a`.
    fn directive_name(&mut self) -> Result<String> {
        if self.input.rest().starts_with(b"\\") {
            return self.input.operand(self.input.span(self.input.at));
        }
        let start = self.input.at;
        let pasted = self.input.pasted_name();
        if self.macros.contains_key(&pasted) {
            return Ok(pasted);
        }
        self.input.at = start;
        Ok(self.input.word().to_owned())
    }

    /// Skips a directive that has no bearing on a two-state simulation.
    fn ignored_directive(&mut self, name: &str, span: Span) -> Result<()> {
        match name {
            "line" | "pragma" | "default_decay_time" | "default_trireg_strength" | "uselib" => {
                let start = self.input.at;
                self.input.at = end_of_line(&self.input.text, start);
                let operands = self.input.text[start..self.input.at].trim_start();
                if name == "pragma" && !operands.bytes().next().is_some_and(|first| starts_name(first) || first == b'`')
                {
                    return fail(span, "expected a name after `pragma");
                }
                if name == "line" && !is_line_directive(operands) {
                    return fail(span, "expected a line, a file and 0, 1 or 2, as in `line 7 \"top.sv\" 0");
                }
            }
            _ if IDLE.split_whitespace().any(|idle| idle == name) => {}
            "" => return fail(span, "expected a directive or a macro after the backtick"),
            _ => {
                let mistake = Diagnostic::error(span, format!("the macro `{name} is not defined"));
                // Only the first few are shown, and a search of all the macros for each would be slow.
                let known = self.macros.keys().take(if self.output.mistakes.len() < 100 { usize::MAX } else { 0 });
                return Err(mistake.suggest(name, known).into());
            }
        }
        Ok(())
    }

    fn include(&mut self, directive: Span) -> Result<()> {
        let name = self.included_name(directive)?;
        let span = self.sources.join(directive, self.input.span(self.input.at));
        let includer = Path::new(&self.sources.files[self.sources.line(directive).0 as usize].name);
        let places = self.loader.places(&name, includer);
        for path in &places {
            if let Some(text) = self.loader.read(path).or_else(|why| fail(span, why))? {
                return self.enter(path.display().to_string(), text, span);
            }
        }
        if name == "constants.vams" {
            return self.enter(name, include_str!("preprocess/constants.vams").into(), span);
        }
        let tried: Vec<_> = places.iter().map(|path| path.display().to_string()).collect();
        let missing = Diagnostic::error(span, format!("cannot find the included file {name}"));
        Err(missing.help(format!("tried {}; -I adds a folder", tried.join(", "))).into())
    }

    fn enter(&mut self, name: String, text: Arc<str>, directive: Span) -> Result<()> {
        let file = self.sources.add_included(name, Arc::clone(&text), Some(directive));
        self.included_bytes += text.len();
        self.suspend(file, text, directive)
    }

    fn included_name(&mut self, directive: Span) -> Result<String> {
        self.input.skip_trivia();
        let written = match self.input.rest().first() {
            Some(b'`') => self.expand_included_name()?,
            Some(&open @ (b'"' | b'<')) => {
                let close = if open == b'<' { b'>' } else { b'"' };
                let start = self.input.at;
                let end = end_while(&self.input.text, start + 1, |byte| byte != close && byte != b'\n');
                self.input.at = self.input.text.len().min(end + 1);
                self.input.text[start..self.input.at].to_owned()
            }
            _ => String::new(),
        };
        let within = |open, close| written.trim().strip_prefix(open)?.strip_suffix(close);
        match within('"', '"').or_else(|| within('<', '>')) {
            Some(name) => Ok(name.to_owned()),
            None => fail(directive, "expected a file's name in quotes after `include"),
        }
    }

    /// Expands the macro use, or the string between two `` `"``, that the input is at.
    fn expand_included_name(&mut self) -> Result<String> {
        let start = self.output.text.len();
        let depth = self.suspended.len();
        if self.quoting || self.input.rest().starts_with(b"`include") {
            return Ok(String::new());
        }
        loop {
            self.directive()?;
            if self.suspended.len() > depth {
                self.run(depth + 1)?;
                self.resume();
            }
            if self.quoting {
                self.copy_plain_text();
            }
            if !self.quoting || self.input.rest().is_empty() {
                return Ok(self.output.split_off(start));
            }
        }
    }

    fn define(&mut self, span: Span) -> Result<()> {
        let name = self.input.operand(span)?;
        let (definition, end) = Macro::define(&self.input.text, self.input.at).or_else(|why| fail(span, why))?;
        self.input.at = end;
        if crate::lexer::DIRECTIVES.contains(&name.as_str()) || DIRECTIVES.contains(&name.as_str()) {
            return fail(span, format!("`{name} is a directive, and cannot be defined as a macro"));
        }
        if definition.has_open_string() {
            return fail(span, "a string that starts in a macro must end in it");
        }
        self.macros.insert(name, Rc::new(definition));
        Ok(())
    }

    fn expand_macro(&mut self, definition: &Macro, span: Span) -> Result<()> {
        let text = match definition.formals {
            None => Arc::clone(&definition.body),
            Some(_) => {
                let actuals = self.actuals(span)?;
                let room = MAX_EXPANDED - self.expanded_bytes;
                match definition.substitute(&actuals, room) {
                    Ok(text) => text.into(),
                    Err(why) => return self.defer(Diagnostic::error(span, why)),
                }
            }
        };
        self.expanded_bytes += text.len();
        let file = self.sources.add_expansion(Arc::clone(&text), span);
        self.suspend(file, text, span)
    }

    fn actuals(&mut self, span: Span) -> Result<Vec<String>> {
        self.input.skip_trivia();
        // A macro that ends in another's name leaves the arguments to the text after it.
        while self.input.rest().is_empty() && !self.suspended.is_empty() {
            self.resume();
            self.input.skip_trivia();
        }
        if !self.input.rest().starts_with(b"(") {
            return fail(span, "this macro needs arguments in parentheses");
        }
        let Some((actuals, end)) = macros::arguments(&self.input.text, self.input.at) else {
            return fail(span, "the arguments of this macro are never closed");
        };
        self.input.at = end;
        Ok(actuals)
    }
}

/// Whether these are the operands of `` `line``. Those that come from macros are taken on trust.
fn is_line_directive(operands: &str) -> bool {
    let Some((line, rest)) = operands.split_once('"') else { return operands.contains('`') };
    let level = rest.split_once('"').map_or("", |(_, level)| level.split('/').next().unwrap_or_default());
    line.contains('`')
        || line.trim().parse::<u32>().is_ok_and(|line| line > 0) && matches!(level.trim(), "0" | "1" | "2")
}

/// The first backtick from `at` on that is in no string, comment or escaped name; or else the end.
fn next_backtick(text: &str, mut at: usize) -> usize {
    loop {
        at = end_while(text, at, |byte| !matches!(byte, b'`' | b'"' | b'/' | b'\\'));
        at = match text.as_bytes().get(at) {
            None | Some(b'`') => return at,
            Some(b'\\') => {
                // A macro may paste an escaped name together.
                let end = end_of_atom(text, at);
                text[at..end].find("``").map_or(end, |length| at + length)
            }
            Some(_) => end_of_atom(text, at),
        };
    }
}
