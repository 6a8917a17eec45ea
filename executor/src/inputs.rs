//! The user's files that the steps of a build turned out to read, so that no result replaces one.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::look::{Found, Look};
use crate::{Action, Error, found};

#[derive(Default)]
pub(crate) struct Inputs {
    paths: FxHashSet<PathBuf>,
    /// The paths by device and inode, so that links do not hide one. Made when a file is first to be replaced.
    by_inode: Option<FxHashMap<(u64, u64), PathBuf>>,
}

impl Inputs {
    pub fn add(&mut self, action: &Action, found: &Found) {
        let read = found.iter().filter(|((_, look), seen)| *look == Look::Content && seen.is_some());
        self.paths.extend(read.filter_map(|((file, _), _)| found::source_path(action, file)));
        self.by_inode = None;
    }

    pub fn add_path(&mut self, path: PathBuf) {
        self.paths.insert(path);
        self.by_inode = None;
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.paths.iter().map(PathBuf::as_path)
    }

    /// Fails if `path`, which exists and is about to be replaced, is one of the inputs.
    pub fn spare(&mut self, path: &Path, project: &Path) -> Result<(), Error> {
        let by_inode = self.by_inode.get_or_insert_with(|| {
            let mut by_inode = FxHashMap::default();
            for input in &self.paths {
                let full = project.join(input);
                for file in [full.symlink_metadata(), full.metadata()].into_iter().flatten() {
                    by_inode.insert((file.dev(), file.ino()), input.clone());
                }
            }
            by_inode
        });
        let Ok(file) = project.join(path).symlink_metadata() else { return Ok(()) };
        match by_inode.get(&(file.dev(), file.ino())) {
            Some(input) => Err(Error::ReplacesInput { output: path.into(), input: input.clone() }),
            None => Ok(()),
        }
    }
}
