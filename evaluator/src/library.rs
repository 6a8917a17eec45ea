//! Descriptions that are built into the program, and the types of the natives behind them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use fud3_lang::Name;

/// Names that are in scope everywhere, unless a user's declaration hides them.
#[derive(Clone, Debug)]
pub struct Library {
    pub(crate) files: Vec<(Arc<Path>, &'static str)>,
    pub(crate) natives: BTreeMap<Name, Name>,
    pub(crate) native_docs: BTreeMap<Name, String>,
}

impl Default for Library {
    fn default() -> Self {
        Self::new()
    }
}

impl Library {
    /// A library of nothing but the built-in functions and the planner's options.
    pub fn new() -> Self {
        let mut library = Library { files: Vec::new(), natives: BTreeMap::new(), native_docs: BTreeMap::new() };
        library.add_file("planner.fud", include_str!("planner.fud"));
        library
    }

    /// Adds a file. One whose name ends in `.fud` is a description; descriptions share a scope, and
    /// are declared in the order added. They reach any other file by its relative path.
    pub fn add_file(&mut self, name: &str, text: &'static str) {
        self.files.push((Path::new(name).into(), text));
    }

    /// Gives a native the text that `:doc` and editors show.
    pub fn document_native(&mut self, name: &str, doc: &str) {
        if !doc.is_empty() {
            self.native_docs.insert(name.into(), doc.into());
        }
    }

    /// Declares `native.NAME`, whose argument has a type such as `{ src : Readable; out : File; }`.
    pub fn add_native(&mut self, name: &str, argument: &str) {
        let arrow = if argument.trim_end().ends_with("Command") { "" } else { " -> Command" };
        self.natives.insert(name.into(), [argument, arrow].concat().into());
    }

    pub(crate) fn text(&self, path: &Path) -> Option<&'static str> {
        let found = self.files.iter().find(|(name, _)| **name == *path);
        found.map(|&(_, text)| text)
    }
}
