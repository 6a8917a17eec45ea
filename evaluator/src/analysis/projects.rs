//! Which project a description belongs to.

use super::imports::{BUILD_FILE, closure, enclosing_build_file, loaded};
use super::{Def, is_included, user_files};
use crate::db::{Db, File, Role};

/// The `build.fud` of an imported project, or `None` for the main project.
pub(crate) type Project = Option<File>;

/// A loaded file is the main project's wherever it stands, as is one in a folder whose `build.fud` nothing imports.
#[salsa::tracked(returns(copy))]
pub(super) fn project_of(db: &dyn Db, file: File) -> Project {
    let is_loaded = |file| loaded(db).any(|root| root == file);
    if file.role(db) != Role::User || is_loaded(file) {
        return None;
    }
    enclosing_build_file(db, file).filter(|&root| !is_loaded(root) && is_included(db, root))
}

impl Def<'_> {
    pub(crate) fn project(self, db: &dyn Db) -> Project {
        project_of(db, self.file(db))
    }
}

/// The descriptions that every project has: those of `--load` and `fud3 register`.
pub(super) fn registered(db: &dyn Db) -> impl Iterator<Item = File> {
    loaded(db).filter(move |file| file.address(db).path() != std::path::Path::new(BUILD_FILE))
}

/// The user's descriptions that a project's targets are planned with.
pub(super) fn project_files(db: &dyn Db, project: Project) -> Vec<File> {
    match project {
        Some(root) => closure(db, registered(db).chain([root]), |_| true).files,
        None => user_files(db).files.clone(),
    }
}

/// Whether an imported project imports `file`, however indirectly.
#[salsa::tracked(returns(copy))]
pub(super) fn reaches(db: &dyn Db, root: File, file: File) -> bool {
    closure(db, [root], |_| true).files.contains(&file)
}
