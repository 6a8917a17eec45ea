//! What `fud3 sim` does with the coverage of a run, which the simulator saves in whatever process it runs.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use fud3_sim::coverage::Coverage;
use tempfile::TempDir;

use crate::{coverage, guard, report};

pub(super) struct Collection {
    folder: TempDir,
    files: Vec<PathBuf>,
}

impl Collection {
    /// `files` are the user's.
    pub fn new(files: Vec<PathBuf>) -> Result<Self> {
        files.iter().try_for_each(|file| guard::claim(file, guard::Kind::Coverage))?;
        let folder =
            tempfile::Builder::new().prefix("fud3-sim-").tempdir().context("cannot make a temporary folder")?;
        Ok(Self { folder, files })
    }

    /// Where the simulator is to save it.
    pub fn path(&self) -> PathBuf {
        self.folder.path().join("run.cov")
    }

    /// Prints the totals and writes the files, if the run has come to an end.
    pub fn finish(self) -> Result<()> {
        let Ok(bytes) = std::fs::read(self.path()) else { return Ok(()) };
        let covered = Coverage::from_bytes(&bytes).map_err(|problem| anyhow!(problem))?;
        report::line(&covered);
        self.files.iter().try_for_each(|file| coverage::write(&covered, file, Path::new("")))
    }
}
