//! A running native's view of the build.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::{Cancel, File};

/// What a native may ask of the build. It can be shared between threads.
///
/// Whatever is read, listed or found absent through it becomes a dependency of the result.
pub struct Context<'a> {
    project: &'a Path,
    cancel: Cancel,
}

fn unsupported<T>() -> io::Result<T> {
    Err(io::ErrorKind::Unsupported.into())
}

impl Context<'_> {
    /// What to call a file in a message: its path as the user would write it.
    pub fn name(&self, file: &File) -> String {
        file.path.display().to_string()
    }

    /// A file's bytes. The error names the file.
    pub fn read(&self, _file: &File) -> io::Result<Vec<u8>> {
        unsupported()
    }

    /// A file's text, by [`decode_text`](crate::decode_text).
    pub fn read_text(&self, file: &File) -> io::Result<String> {
        Ok(crate::decode_text(self.read(file)?))
    }

    /// A file's bytes, or `None` if there is no file there: one step of a search path.
    pub fn find(&self, _file: &File) -> io::Result<Option<Vec<u8>>> {
        unsupported()
    }

    /// The sorted names in a folder; none if it does not exist.
    pub fn list(&self, _folder: &File) -> io::Result<Vec<String>> {
        unsupported()
    }

    /// A path from which to stream an input that is too large to [`read`](Self::read).
    pub fn input_path(&self, _file: &File) -> io::Result<PathBuf> {
        unsupported()
    }

    /// Writes an output, or a file under a folder output.
    pub fn write(&self, _output: &File, _bytes: impl Into<Vec<u8>>) -> io::Result<()> {
        unsupported()
    }

    /// The path at which to create an output that is written bit by bit.
    pub fn output_path(&self, _output: &File) -> io::Result<PathBuf> {
        unsupported()
    }

    /// Adds a line to the action's log, which is shown when it ends and again on a cache hit.
    pub fn warn(&self, message: impl std::fmt::Display) {
        let _ = writeln!(self.stderr(), "{message}");
    }

    /// The user's standard output in a `console` action, and otherwise the action's log.
    pub fn stdout(&self) -> Box<dyn Write + Send> {
        Box::new(io::stdout())
    }

    /// The user's standard error in a `console` action, and otherwise the action's log.
    pub fn stderr(&self) -> Box<dyn Write + Send> {
        Box::new(io::stderr())
    }

    /// The user's real current folder, which only a `console` action may use freely.
    pub fn console_folder(&self) -> Option<&Path> {
        Some(self.project)
    }

    /// Reports how far the work has come, as in `progress(cycles, "cycles")`. It is cheap.
    pub fn progress(&self, _count: u64, _unit: &'static str) {}

    /// Set on Ctrl-C, on a timeout, and when another action fails. Long work must check it.
    pub fn cancel(&self) -> &Cancel {
        &self.cancel
    }

    pub fn memo(&self) -> Memo {
        Memo {}
    }
}

/// Bytes that are worth keeping between runs but may be lost at any time, such as machine code.
///
/// Entries are private to this build of the program, and are checked when they are read.
#[derive(Clone)]
pub struct Memo {}

impl Memo {
    pub fn get(&self, _key: &[u8]) -> Option<Vec<u8>> {
        None
    }

    pub fn put(&self, _key: &[u8], _bytes: &[u8]) {}
}
