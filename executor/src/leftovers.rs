//! Removing the files that a target had in an earlier build and has no longer.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::deliver::without_bytes;
use crate::digest::Digest;
use crate::engine::Engine;
use crate::node::Node;
use crate::store::Topic;
use crate::{Built, Error, Goal, layout, lock};

/// The files that a build puts under one name.
#[derive(Clone, Debug)]
pub struct Target {
    /// The file without its extension, or the folder that holds the files.
    pub path: PathBuf,
    /// Its range of the goals.
    pub goals: Range<usize>,
    /// If not, only some of its files were asked for, and the others stay.
    pub is_whole: bool,
}

/// A target's files are noted so many at a time, so that one edit rewrites one page. A page of any other size is the last.
const PAGE: usize = 128;

fn page_key(target: &Path, number: usize) -> u128 {
    Topic::Target.numbered(Digest::of(target.as_os_str().as_encoded_bytes()).short().wrapping_add(number as u128))
}

impl Engine {
    /// Notes what `target` now holds and retracts the rest, apart from any that `sources` name.
    /// Says whether there was anything to note.
    pub(crate) fn clear_leftovers(
        &self,
        target: &Target,
        goals: &[Goal],
        built: &[Option<Built>],
        sources: &[Arc<Path>],
    ) -> Result<bool, Error> {
        let goals = &goals[target.goals.clone()];
        let built = &built[target.goals.clone()];
        let mut others = Vec::new();
        if !target.is_whole {
            let asked: BTreeSet<_> = goals.iter().filter_map(|goal| goal.destination.as_deref()).collect();
            others = self.noted_files(&target.path);
            others.retain(|(path, _)| !overlaps(&asked, path));
        }
        let made = (goals.iter().zip(built))
            .filter_map(|(goal, built)| Some((goal.destination.as_deref()?, without_bytes(&built.as_ref()?.node))));
        let files: Vec<_> = others.iter().map(|(path, node)| (&**path, node.clone())).chain(made).collect();
        self.note_files(&target.path, &files, sources)
    }

    /// Keeps the list of targets, and retracts the files of those that leave it. Says whether the list changed.
    pub(crate) fn note_targets(&self, targets: &[Target], are_all: bool, sources: &[Arc<Path>]) -> Result<bool, Error> {
        let key = page_key(Path::new(""), 0);
        let (day, earlier) = self.ledger.get::<(u32, BTreeSet<PathBuf>)>(key).unwrap_or_default();
        let mut present: BTreeSet<_> = targets.iter().map(|target| target.path.clone()).collect();
        if !are_all {
            present.extend(earlier.iter().cloned());
        }
        for removed in earlier.difference(&present) {
            self.note_files(removed, &[], sources)?;
        }
        let is_news = day != self.ledger.today || present != earlier;
        if is_news {
            self.ledger.put(key, &(self.ledger.today, present));
        }
        Ok(is_news)
    }

    /// Whether a file is as an earlier build of a target left it.
    pub(crate) fn is_earlier_result(&self, path: &Path) -> bool {
        self.noted_near(path).iter().any(|(noted, node)| {
            let node = path.strip_prefix(noted).ok().and_then(|way| node.at(way));
            node.is_some_and(|node| self.is_delivered(node, path))
        })
    }

    /// Retracts an earlier result that is a file where `destination` needs a folder, or a folder where it needs a file.
    pub(crate) fn make_way(&self, destination: &Path, is_folder: bool) -> Result<(), Error> {
        // Many files of one target find the same thing in their way.
        let _alone = lock(&self.tidied);
        let is_in_the_way = |path: &&Path| {
            let needs_folder = is_folder || *path != destination;
            self.files.stamp(path).is_ok_and(|stamp| stamp.kind().is_dir() != needs_folder)
        };
        let Some(in_the_way) = destination.ancestors().find(is_in_the_way) else { return Ok(()) };
        for (path, node) in self.noted_near(in_the_way).iter().filter(|(path, _)| path.starts_with(in_the_way)) {
            self.clear_leftover(in_the_way, path, node)?;
        }
        Ok(())
    }

    /// The files of each target that may have one at or under `path`.
    fn noted_near(&self, path: &Path) -> Vec<(PathBuf, Node)> {
        let without_extensions = std::iter::successors(Some(path.to_owned()), |path| {
            path.extension().is_some().then(|| path.with_extension(""))
        });
        let above = path.ancestors().skip(1).filter(|above| above.file_name().is_some()).map(PathBuf::from);
        without_extensions.chain(above).flat_map(|target| self.noted_files(&target)).collect()
    }

    fn noted_files(&self, target: &Path) -> Vec<(PathBuf, Node)> {
        let mut files = Vec::new();
        for number in 0.. {
            let page = self.ledger.get::<(u32, Digest, Vec<(PathBuf, Node)>)>(page_key(target, number));
            files.extend(page.into_iter().flat_map(|(_, _, files)| files));
            if files.len() != (number + 1) * PAGE {
                break;
            }
        }
        files
    }

    fn note_files(&self, target: &Path, files: &[(&Path, Node)], sources: &[Arc<Path>]) -> Result<bool, Error> {
        let today = self.ledger.today;
        let mut notes = Vec::new();
        let mut displaced = Vec::new();
        // Whether the earlier list, and the present one, reach this page.
        let mut had = true;
        let mut has = true;
        let mut number = 0;
        while had || has {
            let page = files.get(number * PAGE..).map_or(&[][..], |rest| &rest[..rest.len().min(PAGE)]);
            let key = page_key(target, number);
            let digest = Digest::of_value(&page);
            let mut earlier_size = page.len();
            if self.ledger.get(key) != Some((today, digest)) {
                let earlier = had.then(|| self.ledger.get::<(u32, Digest, Vec<(PathBuf, Node)>)>(key)).flatten();
                let earlier = earlier.map_or_else(Vec::new, |it| it.2);
                let same = page.iter().zip(&earlier).take_while(|(now, then)| now.0.as_os_str() == then.0.as_os_str());
                let same = same.count();
                earlier_size = earlier.len();
                displaced.extend(earlier.into_iter().skip(same));
                notes.push((key, (today, digest, page)));
            }
            (had, has, number) = (had && earlier_size == PAGE, page.len() == PAGE, number + 1);
        }
        if !displaced.is_empty() {
            let sources = sources.iter().map(|source| layout::relative(source, &self.options.project));
            let in_use: BTreeSet<&Path> = files.iter().map(|file| file.0).chain(sources).collect();
            for (path, node) in displaced.iter().filter(|(path, _)| !overlaps(&in_use, path)) {
                self.clear_leftover(target, path, node)?;
            }
        }
        notes.iter().for_each(|(key, note)| self.ledger.put(*key, note));
        Ok(!notes.is_empty())
    }

    fn clear_leftover(&self, target: &Path, path: &Path, node: &Node) -> Result<(), Error> {
        if !self.retract(path, node)? {
            self.warn(format!("{} is not part of the result, and was left alone", path.display()));
        }
        for folder in path.ancestors().skip(1).take_while(|folder| folder.starts_with(target)) {
            // This fails, as it should, for a folder that still holds something.
            let _ = std::fs::remove_dir(self.options.project.join(folder));
        }
        Ok(())
    }
}

/// Whether `path` is, holds or lies in one of `paths`.
fn overlaps<'a>(paths: &BTreeSet<&'a Path>, path: &'a Path) -> bool {
    let holds_one = paths.range::<&Path, _>(path..).next().is_some_and(|next| next.starts_with(path));
    holds_one || path.ancestors().any(|above| paths.contains(above))
}
