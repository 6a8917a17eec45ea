//! Outputs must outlast the action's folder, so they may neither link into it nor name it.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::node::MAX_DEPTH;
use crate::{Error, disk, layout, text};

/// Puts a copy in place of each link in `output` that leads to a file by way of `folder`, and takes that folder's
/// path out of each text.
pub(super) fn make_lasting(output: &Path, folder: &Path) -> Result<(), Error> {
    let mut pending = Vec::from_iter(output.symlink_metadata().map(|it| (output.to_owned(), it.file_type(), 0)));
    while let Some((path, kind, depth)) = pending.pop() {
        if kind.is_dir() && depth < MAX_DEPTH {
            pending.extend(disk::list(&path)?.into_iter().map(|(name, kind)| (path.join(name), kind, depth + 1)));
        } else if let Some(file) = kind.is_symlink().then(|| doomed_target(&path, output, folder)).flatten() {
            disk::attempt("write", &path, || fs::remove_file(&path).and_then(|()| fs::copy(file, &path)))?;
            pending.extend(path.symlink_metadata().map(|copy| (path, copy.file_type(), depth)));
        } else if kind.is_file() && is_text_that_names(&path, folder)? {
            rewrite(&path, folder)?;
        }
    }
    Ok(())
}

/// Those of the `places` whose paths stand in an executable among the outputs. Such a program loads its libraries
/// from there, as Icarus's do. In other files, such as a netlist, a path only says where something came from.
pub(super) fn named_by_programs(
    outputs: impl Iterator<Item = PathBuf>,
    places: Vec<&PathBuf>,
) -> Result<Vec<&PathBuf>, Error> {
    let mut named = Vec::new();
    if places.is_empty() {
        return Ok(named);
    }
    let mut pending = Vec::from_iter(outputs.map(|output| (output, 0)));
    while let Some((path, depth)) = pending.pop() {
        let Ok(metadata) = path.symlink_metadata() else { continue };
        if metadata.is_dir() && depth < MAX_DEPTH {
            pending.extend(disk::list(&path)?.into_iter().map(|(name, _)| (path.join(name), depth + 1)));
        } else if metadata.is_file() && metadata.mode() & 0o100 != 0 {
            let program = disk::read(&path)?;
            let is_named =
                |place: &&PathBuf| memchr::memmem::find(&program, place.as_os_str().as_encoded_bytes()).is_some();
            named.extend(places.iter().copied().filter(is_named));
        }
    }
    Ok(named)
}

/// Puts `.` for the folder's path, which differs from run to run. What is left is a path from the project.
pub(super) fn without_folder(text: Vec<u8>, folder: &Path) -> Vec<u8> {
    text::replace(&text, folder.as_os_str().as_encoded_bytes(), b".").unwrap_or(text)
}

/// A file with a zero byte is left alone, since its format may count or sum its bytes.
fn is_text_that_names(path: &Path, folder: &Path) -> Result<bool, Error> {
    const WINDOW: u64 = 256 << 10;
    let name = folder.as_os_str().as_encoded_bytes();
    let file = disk::open(path)?;
    let mut window = Vec::with_capacity(4096);
    let mut names_it = false;
    loop {
        // The end of one window begins the next, since the name may lie across both.
        window.drain(..window.len().saturating_sub(name.len()));
        let size = disk::attempt("read", path, || (&file).take(WINDOW).read_to_end(&mut window))?;
        if memchr::memchr(0, &window).is_some() {
            return Ok(false);
        }
        names_it |= memchr::memmem::find(&window, name).is_some();
        if (size as u64) < WINDOW {
            return Ok(names_it);
        }
    }
}

fn rewrite(path: &Path, folder: &Path) -> Result<(), Error> {
    let mut old = BufReader::new(disk::open(path)?);
    disk::replace(path, |new| {
        let mut new = BufWriter::new(disk::create(new, false)?);
        disk::attempt("write", path, || {
            File::set_permissions(new.get_ref(), old.get_ref().metadata()?.permissions())?;
            let mut line = Vec::new();
            while old.read_until(b'\n', &mut line)? > 0 {
                line = without_folder(line, folder);
                new.write_all(&line)?;
                line.clear();
            }
            new.flush()
        })
    })
}

fn doomed_target(link: &Path, output: &Path, folder: &Path) -> Option<PathBuf> {
    let target = link.read_link().ok()?;
    let file = match link.canonicalize() {
        Ok(_) if target.is_relative() && layout::tidy(&link.parent()?.join(&target)).starts_with(output) => {
            return None;
        }
        Ok(file) => file,
        // It may be spelled from where the command stood, as in `ln -s ${src} ${out}`.
        Err(_) => folder.join(target).canonicalize().ok()?,
    };
    (file.starts_with(folder.canonicalize().ok()?) && file.is_file()).then_some(file)
}
