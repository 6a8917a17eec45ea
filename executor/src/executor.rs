//! The way in: one build, from a graph to the user's files.

use std::io::Write;
use std::path::PathBuf;

use crate::{Artifact, Error, Event, Graph, Options};

/// A file that the user wants.
#[derive(Clone, Debug)]
pub struct Goal {
    pub artifact: Artifact,
    /// Where to put it, absolute or relative to the project. The copy is atomic, makes the
    /// folders above it, and is skipped if the file is already right.
    pub destination: Option<PathBuf>,
}

/// A finished file or folder, to be read through the [`Executor`] that made it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Built {}

/// One build. It may take several calls of [`build`](Self::build), as when later steps are
/// planned from earlier results; no action runs twice in it, even one that is not cached.
pub struct Executor {
    options: Options,
}

impl Executor {
    pub fn new(options: Options) -> Result<Self, Error> {
        Ok(Self { options })
    }

    /// Brings the goals up to date and returns them, in order.
    pub fn build(
        &mut self,
        _graph: &Graph,
        _goals: &[Goal],
        _observer: &mut dyn FnMut(Event<'_>),
    ) -> Result<Vec<Built>, Error> {
        Err(self.unsupported())
    }

    /// Streams a file, as to standard output.
    pub fn copy(&self, _file: &Built, _to: &mut dyn Write) -> Result<(), Error> {
        Err(self.unsupported())
    }

    pub fn read(&self, file: &Built) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        self.copy(file, &mut bytes)?;
        Ok(bytes)
    }

    /// The absolute path of each file and folder of the user's that the build has looked at so
    /// far, found or not: what to watch.
    pub fn sources(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    fn unsupported(&self) -> Error {
        let error = std::io::ErrorKind::Unsupported.into();
        Error::Io { doing: "build in", path: self.options.project.clone(), error }
    }
}

/// Call this first in `main`. Commands are started by a small helper, which is this program run
/// again; in the helper, this does not return.
pub fn run_helper_if_asked() {}
