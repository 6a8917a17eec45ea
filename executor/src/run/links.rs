//! Links among an action's outputs, which must outlast the action's folder.

use std::fs;
use std::path::{Path, PathBuf};

use crate::node::MAX_DEPTH;
use crate::{Error, disk, layout};

/// Puts a copy in place of each link in `output` that leads to a file by way of `folder`.
pub(super) fn make_lasting(output: &Path, folder: &Path) -> Result<(), Error> {
    let mut pending = Vec::from_iter(output.symlink_metadata().map(|it| (output.to_owned(), it.file_type(), 0)));
    while let Some((path, kind, depth)) = pending.pop() {
        if kind.is_dir() && depth < MAX_DEPTH {
            pending.extend(disk::list(&path)?.into_iter().map(|(name, kind)| (path.join(name), kind, depth + 1)));
        } else if let Some(file) = kind.is_symlink().then(|| doomed_target(&path, output, folder)).flatten() {
            disk::attempt("write", &path, || fs::remove_file(&path).and_then(|()| fs::copy(file, &path)))?;
        }
    }
    Ok(())
}

fn doomed_target(link: &Path, output: &Path, folder: &Path) -> Option<PathBuf> {
    let target = link.read_link().ok()?;
    let file = match link.canonicalize() {
        Ok(_) if target.is_relative() && layout::normalize(&link.parent()?.join(&target)).starts_with(output) => {
            return None;
        }
        Ok(file) => file,
        // It may be spelled from where the command stood, as in `ln -s ${src} ${out}`.
        Err(_) => folder.join(target).canonicalize().ok()?,
    };
    (file.starts_with(folder.canonicalize().ok()?) && file.is_file()).then_some(file)
}
