//! Finds and reads source files, each once.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use fud3_source::decode_exact;
use rustc_hash::FxHashMap;

use super::MAX_TEXT;
use crate::{Files, Options};

pub(crate) struct Loader<'a> {
    options: &'a Options,
    files: &'a dyn Files,
    /// Each path asked for, and its text if it exists.
    texts: FxHashMap<PathBuf, Option<Arc<str>>>,
}

impl<'a> Loader<'a> {
    pub fn new(options: &'a Options, files: &'a dyn Files) -> Self {
        Self { options, files, texts: FxHashMap::default() }
    }

    /// The text of a file, or `None` if there is no such file.
    pub fn read(&mut self, path: &Path) -> Result<Option<Arc<str>>, String> {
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

    /// Where an included file may be: the current folder, the include and library folders, and last the
    /// folder of the file that includes.
    pub fn places(&self, name: &str, includer: &Path) -> Vec<PathBuf> {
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
}

/// If carriage returns alone end the lines, a `//` comment would otherwise swallow the rest of the file.
fn with_newlines(text: String) -> String {
    if text.contains('\n') { text } else { text.replace('\r', "\n") }
}
