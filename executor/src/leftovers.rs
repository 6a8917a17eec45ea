//! Removing the files that a target had in an earlier build and has no longer.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::deliver::without_bytes;
use crate::digest::Digest;
use crate::engine::Engine;
use crate::node::Node;
use crate::store::Topic;
use crate::{Built, Error, Goal, layout};

impl Engine {
    /// Notes what `target` now holds and retracts the rest, apart from any that `sources` name.
    /// Says whether there was anything to note.
    pub(crate) fn clear_leftovers(
        &self,
        target: &Path,
        goals: &[Goal],
        built: &[Built],
        sources: &[Arc<Path>],
    ) -> Result<bool, Error> {
        let key = Topic::Target.key(target.as_os_str().as_encoded_bytes());
        let files: Vec<(&Path, Node)> = (goals.iter().zip(built))
            .filter_map(|(goal, built)| Some((goal.destination.as_deref()?, without_bytes(&built.node))))
            .collect();
        let (today, digest) = (self.ledger.today, Digest::of_value(&files));
        if self.ledger.get(key) == Some((today, digest)) {
            return Ok(false);
        }

        let earlier = self.ledger.get::<(u32, Digest, Vec<(PathBuf, Node)>)>(key).map_or_else(Vec::new, |it| it.2);
        let same = files.iter().zip(&earlier).take_while(|(now, then)| now.0.as_os_str() == then.0.as_os_str()).count();
        if same < earlier.len() {
            let sources = sources.iter().map(|source| layout::relative(source, &self.options.project));
            let in_use: BTreeSet<&Path> = files.iter().map(|file| file.0).chain(sources).collect();
            for (path, node) in earlier[same..].iter().filter(|(path, _)| !overlaps(&in_use, path)) {
                self.clear_leftover(target, path, node)?;
            }
        }
        self.ledger.put(key, &(today, digest, files));
        Ok(true)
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
