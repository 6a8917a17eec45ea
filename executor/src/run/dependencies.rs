//! From the footprint of a step's commands to what its result depends on, and to the files that it forgot to declare.

use std::path::{Path, PathBuf};

use super::observer::Footprint;
use super::{Job, depfile};
use crate::look::{Browsed, Found, Look};
use crate::node::Node;
use crate::toolchain::{BYTECODE, Check};
use crate::{Error, File, found, layout};

/// Folders in which tools keep what they derive. A run by hand leaves one in the project, and no step misses it.
const DERIVED: [&str; 2] = [BYTECODE, "obj_dir"];

/// Relates the places in a step's folder to the user's files.
pub(super) struct Mirror<'a> {
    pub job: &'a Job<'a>,
    /// Where the inputs and then the searched folders stand.
    pub places: Vec<&'a Path>,
    pub folder: &'a Path,
}

impl Mirror<'_> {
    /// The user's files that the commands looked for and could not have, as the user would write them. Each that
    /// the project lacks too is added to `found`, since the step must not pass once it is there.
    /// `log` is that of a failure.
    pub fn undeclared(&self, footprint: &Footprint, log: &str, found: &mut Found) -> Result<Vec<PathBuf>, Error> {
        let project = &self.job.engine.options.project;
        let mut undeclared = Vec::new();
        for place in &footprint.looked_at {
            undeclared.extend(self.miss(place, footprint, found)?);
        }
        for path in self.unlisted(footprint, log, found)? {
            if !undeclared.contains(&path) {
                undeclared.push(path);
            }
        }
        let is_users = |path: &&PathBuf| layout::in_project(path, project).is_some() && path.is_file();
        undeclared.extend(footprint.refused.iter().filter(is_users).cloned());
        Ok(undeclared.iter().map(|path| layout::shown(path, project).into()).collect())
    }

    /// The user's file that a place stands for, if the step lacks it.
    pub fn miss(&self, place: &Path, footprint: &Footprint, found: &mut Found) -> Result<Option<PathBuf>, Error> {
        let is_derived = place.iter().any(|name| DERIVED.iter().any(|derived| name == *derived));
        if self.is_declared(place) || is_derived || footprint.is_scratch(place) {
            return Ok(None);
        }
        match self.file_at(place) {
            Some(file) if self.folder.join(place).symlink_metadata().is_err() => {
                self.expect_nothing(file, Look::Presence, found)
            }
            _ => Ok(None),
        }
    }

    pub fn is_declared(&self, place: &Path) -> bool {
        self.places.iter().any(|declared| is_under(place, declared))
    }

    /// A link among the user's files that a command left by `..`. Its copy is a plain folder with another parent.
    pub fn climbed_link(&self, footprint: &Footprint, found: &mut Found) -> Result<Option<PathBuf>, Error> {
        let climbed = footprint.climbed.iter().filter(|place| !footprint.is_scratch(place));
        for file in climbed.filter_map(|place| self.file_at(place)) {
            if let Some(link) = self.expect_nothing(file, Look::Detour, found)? {
                return Ok(Some(layout::shown(&link, &self.job.engine.options.project).into()));
            }
        }
        Ok(None)
    }

    /// Depends on a look's showing nothing, or gives the path at which it shows something.
    fn expect_nothing(&self, file: File, look: Look, found: &mut Found) -> Result<Option<PathBuf>, Error> {
        let Some(path) = found::source_path(self.job.action, &file) else { return Ok(None) };
        if found::look(&self.job.engine.files, &path, look)?.is_some() {
            return Ok(Some(path));
        }
        found.insert((file, look), None);
        Ok(None)
    }

    /// The user's file that a place stands for: one of the project's, or a neighbour of a source from outside it.
    pub fn file_at(&self, place: &Path) -> Option<File> {
        if !place.starts_with(layout::RESERVED) {
            return layout::stays_below(place).then(|| File::project().join(place));
        }
        let inputs = self.job.action.inputs.iter().zip(&self.places).enumerate();
        let mut outside =
            inputs.filter(|(_, (input, at))| input.source().is_some() && at.starts_with(layout::RESERVED));
        outside.find_map(|(index, (_, at))| {
            let way = place.strip_prefix(at.parent()?).ok().filter(|way| layout::stays_below(way))?;
            Some(File::input(index).parent().join(way))
        })
    }

    /// Adds what was read under the searched folders, of which the key has only the names. It depends on the copies
    /// that the commands read, not on what the user's files hold by now.
    pub fn add_searched(&self, footprint: &Footprint, found: &mut Found) {
        let Job { action, plan, .. } = self.job;
        let searches = action.rule.searches.iter().zip(&self.places[action.inputs.len()..]);
        for (index, (source, folder)) in searches.enumerate() {
            let folder = layout::tidy(folder);
            let whole = plan.source(source);
            let at = |place: &PathBuf| {
                let way = place.strip_prefix(&folder).ok()?;
                Some((File::search(index).join(way), whole.at(way)?))
            };
            if footprint.has_gaps || footprint.moved.iter().any(|moved| folder.starts_with(moved)) {
                add_all(&File::search(index), whole, found);
            }
            footprint.moved.iter().filter_map(at).for_each(|(file, node)| add_all(&file, node, found));
            for (file, node) in footprint.looked_at.iter().filter_map(at) {
                if let Node::File { .. } = node {
                    add_all(&file, node, found);
                }
            }
        }
    }

    pub fn browsed(&self, footprint: &Footprint) -> Browsed {
        let mut browsed = Browsed::new();
        for (index, (origin, top)) in layout::origins(self.job.action).zip(&self.places).enumerate() {
            let Some(folder @ Node::Folder(_)) = origin.map(|path| self.job.plan.source(path)) else { continue };
            let tidy = layout::tidy(top);
            let way_to = |place: &PathBuf| {
                let way = place.strip_prefix(&tidy).ok()?;
                let is_seen = footprint.opened.contains(place) || folder.at(way).is_none();
                (is_seen && is_under(place, top) && !footprint.is_scratch(place)).then(|| way.into())
            };
            browsed.push((index, footprint.looked_at.iter().filter_map(way_to).collect()));
        }
        browsed.retain(|(_, ways)| !ways.is_empty());
        browsed
    }

    /// Where commands cannot be observed, a depfile still tells of the system's headers.
    pub fn add_listed(&self, name: &str, footprint: &mut Footprint) -> Result<(), String> {
        let listed = depfile::read(self.folder, name)?;
        if footprint.has_gaps {
            for path in listed.into_iter().filter(|path| path.is_absolute() && !path.starts_with(self.folder)) {
                let stamp = self.job.engine.files.stamp(&path).ok();
                footprint.outside.entry((Check::Content, path)).or_insert(stamp);
            }
        }
        Ok(())
    }
}

fn is_under(place: &Path, declared: &Path) -> bool {
    place.starts_with(declared) || (declared == Path::new(".") && !place.starts_with(layout::RESERVED))
}

fn add_all(file: &File, node: &Node, found: &mut Found) {
    match node {
        Node::File { blob, .. } => drop(found.insert((file.clone(), Look::Content), Some(blob.digest))),
        Node::Link(_) => {}
        Node::Folder(children) => children.iter().for_each(|(name, child)| add_all(&file.join(name), child, found)),
    }
}
