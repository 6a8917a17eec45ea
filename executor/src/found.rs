//! Dependencies found by running: imports, includes, and places that were tried and were empty.

use std::path::{Path, PathBuf};

use wildmatch::WildMatch;

use crate::digest::Digest;
use crate::files::Files;
use crate::look::{Found, Look};
use crate::{Action, Anchor, Error, File, disk, layout};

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
    if look != Look::Spelling {
        files.watch(subject(path, look));
    }
    let yes = || Digest::of(&[]);
    match look {
        Look::Presence => Ok(files.stamp(path).is_ok().then(yes)),
        Look::Detour => {
            let real = |path: &Path| files.project.join(path).canonicalize().ok();
            let by_link = real(&path.join(".."));
            Ok((by_link.is_some() && by_link != real(&layout::tidy(&path.join("..")))).then(yes))
        }
        Look::Spelling => Ok(Some(spelling(path))),
        Look::Matches => Ok(Some(Digest::of_value(&matches(files, path)?))),
        Look::Names => Ok(Some(Digest::of_value(&files.names(path)?))),
        Look::Content => match disk::if_present(files.stamp(path))? {
            Some(stamp) if stamp.kind().is_file() => Ok(Some(files.blob(path, &stamp)?.digest)),
            _ => Ok(None),
        },
    }
}

/// The file or folder that a look at a path depends on.
pub(crate) fn subject(path: &Path, look: Look) -> &Path {
    if look == Look::Matches { path.parent().unwrap_or(path) } else { path }
}

/// The names that the last part of a path picks in its folder.
pub(crate) fn matches(files: &Files, path: &Path) -> Result<Vec<String>, Error> {
    let pattern = path.file_name().unwrap_or_default().to_string_lossy();
    let mut names = files.names(subject(path, Look::Matches))?;
    names.retain(|name| is_match(&pattern, name));
    Ok(names)
}

/// As in a shell, a wildcard does not match the dot of a hidden file.
pub(crate) fn is_match(pattern: &str, name: &str) -> bool {
    (pattern.starts_with('.') || !name.starts_with('.')) && WildMatch::new(pattern).matches(name)
}

/// Each dependency that is no longer as it was, and what became of it.
pub(crate) fn changed(found: &Found, action: &Action, files: &Files) -> impl Iterator<Item = (PathBuf, &'static str)> {
    found.iter().filter_map(move |((file, how), before)| {
        let Some(path) = source_path(action, file) else {
            return Some(("an input".into(), "is no longer a source file"));
        };
        let change = match (how, look(files, &path, *how)) {
            (_, Ok(now)) if now == *before => return None,
            (Look::Spelling, _) => "stands in for another",
            (Look::Matches, _) => "matches other files",
            (Look::Detour, _) => "is now a link",
            (_, Ok(now)) => change(*before, now),
            (_, Err(_)) => "cannot be read",
        };
        Some((layout::shown(&path, &files.project).into(), change))
    })
}

pub(crate) fn change(before: Option<Digest>, now: Option<Digest>) -> &'static str {
    match (before, now) {
        (None, _) => "now exists",
        (_, None) => "is gone",
        _ => "changed",
    }
}

pub(crate) fn spelling(path: &Path) -> Digest {
    Digest::of(path.as_os_str().as_encoded_bytes())
}
