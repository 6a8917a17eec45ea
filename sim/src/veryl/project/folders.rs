//! Walks the folders of a project.

use std::path::{Path, PathBuf};

use fud3_sim_verilog_syntax::Files;
use fud3_source::Diagnostic;

use super::{MANIFEST, Manifest, Result};

/// How far above a file its manifest may be.
const MAX_HEIGHT: usize = 8;
/// A link may lead back to a folder above it.
const MAX_DEPTH: usize = 32;
const MAX_ENTRIES: usize = 1_000_000;

/// The folders around a file, from the inside.
pub(super) fn above(file: &Path) -> impl Iterator<Item = PathBuf> {
    let up = |folder: &PathBuf| (folder != Path::new("/")).then(|| normal(&folder.join("..")));
    std::iter::successors(file.parent().map(normal), up).take(MAX_HEIGHT)
}

/// Without `.`, and with `..` only at its start.
pub(super) fn normal(path: &Path) -> PathBuf {
    let normal = path_clean::clean(path);
    if normal == Path::new(".") { PathBuf::new() } else { normal }
}

/// The Veryl files in the folders that a manifest names, but not those of its examples or of projects inside it.
pub(super) fn sources(manifest: &Manifest, files: &dyn Files) -> Result<Vec<PathBuf>> {
    let build = &manifest.metadata.build;
    let roots =
        if build.source.as_os_str().is_empty() { &build.sources[..] } else { std::slice::from_ref(&build.source) };
    let [home, examples] = ["", "examples"].map(|name| normal(&manifest.folder.join(name)));
    let mut pending: Vec<_> = roots.iter().map(|root| (normal(&home.join(root)), 0)).collect();
    let mut found = Vec::new();
    let mut entries = 0;
    while let Some((folder, depth)) = pending.pop() {
        let refuse = |problem: String| Diagnostic::unplaced(format!("cannot list {}: {problem}", folder.display()));
        let names = files.list(&folder).map_err(|error| refuse(error.to_string()))?;
        entries += names.len();
        if depth > MAX_DEPTH || entries > MAX_ENTRIES {
            return Err(refuse(format!("a project may be {MAX_DEPTH} folders deep, with {MAX_ENTRIES} files")));
        }
        if folder == examples || folder != home && names.iter().any(|name| name == MANIFEST) {
            continue;
        }
        for name in names.iter().filter(|name| !name.starts_with('.')) {
            match name.ends_with(".veryl") {
                true => found.push(folder.join(name)),
                false => pending.push((folder.join(name), depth + 1)),
            }
        }
    }
    found.sort();
    found.dedup();
    Ok(found)
}
