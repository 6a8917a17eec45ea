//! Finding and reading the files that `` `include`` names.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use fud3_source::{Diagnostic, Span, decode_exact};

use super::scan::end_while;
use super::{MAX_TEXT, Preprocessor};
use crate::{Result, fail};

impl Preprocessor<'_> {
    /// The text of a file, or `None` if there is no such file.
    pub fn read(&mut self, path: &Path) -> std::result::Result<Option<Arc<str>>, String> {
        if let Some(text) = self.texts.get(path) {
            return Ok(text.clone());
        }
        let bytes = self.files.read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        if bytes.as_ref().is_some_and(|bytes| bytes.len() > MAX_TEXT) {
            return Err(format!("{} is larger than {} MiB", path.display(), MAX_TEXT >> 20));
        }
        let text = bytes.map(|bytes| Arc::from(with_newlines(decode_exact(bytes))));
        self.texts.insert(path.to_owned(), text.clone());
        Ok(text)
    }

    pub(super) fn include(&mut self, directive: Span) -> Result<()> {
        let name = self.included_name(directive)?;
        let span = self.sources.join(directive, self.input.span(self.input.at));
        let places = self.places(&name, directive);
        for path in &places {
            if let Some(text) = self.read(path).or_else(|why| fail(span, why))? {
                return self.enter(path.display().to_string(), text, span);
            }
        }
        if name == "constants.vams" {
            return self.enter(name, include_str!("constants.vams").into(), span);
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

    /// The current folder, the include and library folders, and last the folder of the file that includes.
    fn places(&self, name: &str, directive: Span) -> Vec<PathBuf> {
        let includer = Path::new(&self.sources.files[self.sources.line(directive).0 as usize].name);
        let folders = self.options.include_dirs.iter().chain(&self.options.library_dirs);
        let folders = folders.map(PathBuf::as_path).chain(includer.parent());
        let mut places = vec![PathBuf::from(name)];
        for place in folders.map(|folder| folder.join(name)) {
            if !places.contains(&place) {
                places.push(place);
            }
        }
        places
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
        let (start, depth) = (self.output.text.len(), self.suspended.len());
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
}

/// If carriage returns alone end the lines, a `//` comment would otherwise swallow the rest of the file.
fn with_newlines(text: String) -> String {
    if text.contains('\n') { text } else { text.replace('\r', "\n") }
}
