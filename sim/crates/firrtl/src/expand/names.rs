//! The names of a module. Each is unique in it, and is seen only in the block that declares it.

use fud3_source::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::Value;
use super::memory::Storage;
use crate::Result;
use crate::ast::Name;

#[derive(Clone)]
pub(super) enum Meaning<'a> {
    Value(Value<'a>),
    /// A `cmem` or an `smem`.
    Memory(Storage<'a>),
}

struct Entry<'a> {
    meaning: Meaning<'a>,
    span: Span,
    is_visible: bool,
}

#[derive(Default)]
pub(super) struct Names<'a> {
    entries: FxHashMap<&'a str, Entry<'a>>,
    /// Those of the open blocks, in order.
    local: Vec<&'a str>,
}

impl<'a> Names<'a> {
    pub fn declare(&mut self, name: Name<'a>, meaning: Meaning<'a>) -> Result<()> {
        self.local.push(name.text);
        match self.entries.insert(name.text, Entry { meaning, span: name.span, is_visible: true }) {
            Some(earlier) => Err(twice(name, earlier.span)),
            None => Ok(()),
        }
    }

    /// Lets the last name outlive its block, as Chisel needs of an `mport`.
    pub fn keep_last(&mut self) {
        self.local.pop();
    }

    pub fn open(&self) -> usize {
        self.local.len()
    }

    pub fn close(&mut self, outer: usize) {
        for name in self.local.drain(outer..) {
            self.entries.entry(name).and_modify(|entry| entry.is_visible = false);
        }
    }

    pub fn find(&self, name: Name<'_>) -> Result<&Meaning<'a>> {
        match self.entries.get(name.text) {
            Some(entry) if entry.is_visible => Ok(&entry.meaning),
            Some(entry) => {
                let message = format!("`{}` is used outside the block that declares it", name.text);
                Err(Diagnostic::error(name.span, message).label(entry.span, "declared here"))
            }
            None => Err(unknown(name, format!("`{}` is not declared", name.text), self.local.iter().copied())),
        }
    }
}

pub(super) fn twice(name: Name<'_>, earlier: Span) -> Diagnostic {
    Diagnostic::error(name.span, format!("`{}` is declared twice", name.text)).label(earlier, "first here")
}

/// An error that suggests the nearest of the known names, if one is near.
pub(super) fn unknown<'n>(name: Name<'_>, message: String, known: impl Iterator<Item = &'n str>) -> Diagnostic {
    Diagnostic::error(name.span, message).suggest(name.text, known)
}
