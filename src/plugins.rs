//! What a crate adds to fud3.

use std::sync::Arc;

use fud3_executor::Native;

/// Natives and built-in files, beside those of the standard library. `--no-std` keeps them.
#[derive(Clone, Default)]
pub struct Plugins {
    natives: Vec<Arc<dyn Native>>,
    files: Vec<(&'static str, &'static str)>,
}

impl Plugins {
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds `native.NAME`. It hides a standard native of the same name.
    #[must_use]
    pub fn native(mut self, native: impl Native + 'static) -> Self {
        self.natives.push(Arc::new(native));
        self
    }

    /// Adds a built-in file. One whose name ends in `.fud` is a description, which shares the scope
    /// of the standard library. It reaches any other by a relative path, such as `./script.tcl`.
    #[must_use]
    pub fn file(mut self, name: &'static str, text: &'static str) -> Self {
        self.files.push((name, text));
        self
    }

    pub(crate) fn natives(&self) -> Vec<Arc<dyn Native>> {
        let mut natives = fud3_stdlib::natives();
        natives.retain(|standard| self.natives.iter().all(|own| own.name() != standard.name()));
        natives.extend(self.natives.iter().cloned());
        natives
    }

    pub(crate) fn has_files(&self) -> bool {
        !self.files.is_empty()
    }

    pub(crate) fn files(&self, with_std: bool) -> impl Iterator<Item = (&'static str, &'static str)> {
        let standard = if with_std { fud3_stdlib::FILES } else { &[] };
        standard.iter().copied().chain(with_std.then_some(fud3_packages::LIBRARY)).chain(self.files.iter().copied())
    }
}
