//! Dependencies found by running: imports, includes, and places that were tried and were empty.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::files::Files;
use crate::{Action, Anchor, Error, File, disk};

/// What each look at the user's files showed. `None` means that there was no file.
pub(crate) type Found = BTreeMap<(File, Look), Option<Digest>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Look {
    Content,
    Names,
}

/// Where a file is among the user's, if that is where its anchor leads for this action.
pub(crate) fn source_path(action: &Action, file: &File) -> Option<PathBuf> {
    let source = |index: usize| action.inputs.get(index)?.source();
    let base = match file.anchor {
        Anchor::Input(index) => source(index),
        Anchor::BesideInput(index) => source(index).and_then(Path::parent),
        Anchor::Search(index) => action.rule.searches.get(index).map(PathBuf::as_path),
        Anchor::Project => Some(Path::new("")),
        Anchor::Output(_) => None,
    };
    let base = if file.path.is_absolute() { Path::new("") } else { base? };
    Some(base.join(&file.path).components().collect())
}

/// What a look at a path shows now.
pub(crate) fn look(files: &Files, path: &Path, look: Look) -> Result<Option<Digest>, Error> {
    files.watch(path);
    match look {
        Look::Names => Ok(Some(Digest::of_value(&files.names(path)?))),
        Look::Content => match disk::if_present(files.stamp(path))? {
            Some(stamp) if stamp.kind().is_file() => Ok(Some(files.blob(path, &stamp)?.digest)),
            _ => Ok(None),
        },
    }
}

/// Says, for each dependency that is no longer as it was, what became of it.
pub(crate) fn changes(found: &Found, action: &Action, files: &Files) -> impl Iterator<Item = String> {
    found.iter().filter_map(move |((file, how), before)| {
        let Some(path) = source_path(action, file) else {
            return Some("an input is no longer a source file".into());
        };
        let change = match (before, look(files, &path, *how)) {
            (_, Ok(now)) if now == *before => return None,
            (None, _) => "now exists",
            (_, Ok(None)) => "is gone",
            _ => "changed",
        };
        Some(format!("{} {change}", crate::layout::shown(&path, &files.project).display()))
    })
}
