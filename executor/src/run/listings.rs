//! The user's files that a step missed because a listing of its folder does not show them.

use std::path::{Path, PathBuf};

use super::dependencies::Mirror;
use super::observer::Footprint;
use super::scripts::{Glob, Sought};
use crate::look::{Found, Look};
use crate::{Error, disk, found, layout};

const PACKAGE_MARK: &str = "__init__.py";

impl Mirror<'_> {
    /// The files that the step's globs and imports would have found among the user's. `log` is that of a failure.
    pub(super) fn unlisted(&self, footprint: &Footprint, log: &str, found: &mut Found) -> Result<Vec<PathBuf>, Error> {
        let partial: Vec<_> = footprint.listed.iter().filter(|folder| self.is_partial(folder, footprint)).collect();
        if partial.is_empty() {
            return Ok(Vec::new());
        }
        let mut sought = Sought::default();
        self.job.action.rule.commands.iter().for_each(|command| sought.add_command(command));
        for place in footprint.opened.iter().filter(|place| self.is_declared(place)) {
            sought.add_file(&self.folder.join(place));
        }
        sought.add_log(log);

        let mut missed = Vec::new();
        // Python lists a package too, but looks there for no module by its bare name.
        for folder in partial.iter().filter(|folder| !self.is_package(folder, footprint)) {
            for module in sought.modules.iter().map(|module| folder.join(module)) {
                let is_reached = module.parent().is_some_and(|parent| footprint.listed.contains(parent));
                if is_reached {
                    missed.extend(self.miss(&module.with_extension("py"), footprint, found)?);
                    missed.extend(self.miss(&module.join(PACKAGE_MARK), footprint, found)?);
                }
            }
        }
        for glob in &sought.globs {
            for folder in self.folders_of(glob, sought.changes_folder, footprint) {
                missed.extend(self.miss_matches(folder, &glob.pattern, footprint, found)?);
            }
        }
        Ok(missed)
    }

    /// Whether a folder is the copy of only some files of one of the user's.
    fn is_partial(&self, folder: &Path, footprint: &Footprint) -> bool {
        let inside = folder.join("_");
        !self.is_declared(&inside) && !footprint.is_scratch(folder) && self.file_at(&inside).is_some()
    }

    fn is_package(&self, folder: &Path, footprint: &Footprint) -> bool {
        footprint.opened.contains(&folder.join(PACKAGE_MARK))
    }

    /// The partial folders that a glob went through. Where the script does not say, those in which it found something.
    fn folders_of<'f>(&self, glob: &Glob, changes_folder: bool, footprint: &'f Footprint) -> Vec<&'f PathBuf> {
        let is_partial = |folder: &&PathBuf| self.is_partial(folder, footprint);
        if let Some(folder) = &glob.folder
            && !changes_folder
        {
            return footprint.listed.get(&layout::tidy(folder)).into_iter().filter(is_partial).collect();
        }
        let has_match = |folder: &&PathBuf| {
            let entries = disk::list(&self.folder.join(folder)).unwrap_or_default();
            entries.iter().any(|(name, _)| found::is_match(&glob.pattern, &name.to_string_lossy()))
        };
        let folders: Vec<_> = footprint.listed.iter().filter(has_match).collect();
        if folders.iter().all(is_partial) { folders } else { Vec::new() }
    }

    fn miss_matches(
        &self,
        folder: &Path,
        pattern: &str,
        footprint: &Footprint,
        found: &mut Found,
    ) -> Result<Vec<PathBuf>, Error> {
        // In `cc -c a.c; cc *.o` the glob is for the step's own files, whatever a run by hand has left in the project.
        let made_here = footprint.written.iter().filter(|place| place.parent() == Some(folder));
        if made_here.filter_map(|place| place.file_name()?.to_str()).any(|name| found::is_match(pattern, name)) {
            return Ok(Vec::new());
        }
        let Some(file) = self.file_at(&folder.join(pattern)) else { return Ok(Vec::new()) };
        let Some(path) = found::source_path(self.job.action, &file) else { return Ok(Vec::new()) };
        let files = &self.job.engine.files;
        found.insert((file, Look::Matches), found::look(files, &path, Look::Matches)?);
        let mut missed = Vec::new();
        for name in found::matches(files, &path)? {
            missed.extend(self.miss(&folder.join(name), footprint, found)?);
        }
        Ok(missed)
    }
}
