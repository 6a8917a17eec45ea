//! Operations on files, with errors that name them. Tests can make any one of them fail.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rustix::process::{Pid, test_kill_process};

use crate::Error;
use crate::digest::{Digest, LARGE};
use crate::node::{Blob, MAX_DEPTH};

/// How the name of a file that is being written begins. Its writer's process id follows.
const TEMPORARY: &str = ".fud3-";

/// Runs one operation on `path`.
pub(crate) fn attempt<T, E: Into<io::Error>>(
    doing: &'static str,
    path: &Path,
    operation: impl FnOnce() -> Result<T, E>,
) -> Result<T, Error> {
    let describe = |error| Error::Io { doing, path: path.into(), error };
    #[cfg(test)]
    crate::disk_faults::inject(path).map_err(describe)?;
    operation().map_err(|error| describe(error.into()))
}

impl Error {
    pub(crate) fn is_io(&self, kind: ErrorKind) -> bool {
        matches!(self, Self::Io { error, .. } if error.kind() == kind)
    }

    pub(crate) fn is_absence(&self) -> bool {
        self.is_io(ErrorKind::NotFound) || self.is_io(ErrorKind::NotADirectory)
    }
}

pub(crate) fn too_deep(path: &Path) -> Error {
    let error = io::Error::other(format!("folders nest more than {MAX_DEPTH} deep"));
    Error::Io { doing: "read", path: path.into(), error }
}

/// Makes the absence of a file a value.
pub(crate) fn if_present<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(error) if error.is_absence() => Ok(None),
        result => result.map(Some),
    }
}

pub(crate) fn open(path: &Path) -> Result<File, Error> {
    attempt("read", path, || File::open(path))
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    attempt("read", path, || fs::read(path))
}

/// The names in a folder, each with its type, in no order.
pub(crate) fn list(folder: &Path) -> Result<Vec<(OsString, fs::FileType)>, Error> {
    let entry = |entry: io::Result<fs::DirEntry>| entry.and_then(|e| Ok((e.file_name(), e.file_type()?)));
    attempt("list", folder, || fs::read_dir(folder)?.map(entry).collect::<io::Result<_>>())
}

pub(crate) fn make_folder(path: &Path) -> Result<(), Error> {
    attempt("create", path, || fs::create_dir_all(path))
}

/// Runs an operation that creates `path`, again with the folders above it if they are missing.
fn with_parents<T>(path: &Path, operation: impl Fn() -> io::Result<T>) -> io::Result<T> {
    match (operation(), path.parent()) {
        (Err(error), Some(parent)) if error.kind() == ErrorKind::NotFound => {
            fs::create_dir_all(parent)?;
            operation()
        }
        (result, _) => result,
    }
}

/// Creates a file where there is nothing, not even a link.
pub(crate) fn create(path: &Path, executable: bool) -> Result<File, Error> {
    create_like(path, executable, None)
}

/// The same, with the permissions `like` if there are any. Whoever may read an executable may then run it.
pub(crate) fn create_like(path: &Path, executable: bool, like: Option<u32>) -> Result<File, Error> {
    let mode = match like.unwrap_or(0o666) & 0o777 {
        mode if !executable => mode & 0o666,
        mode if mode & 0o100 != 0 => mode,
        mode => mode | (mode & 0o444) >> 2 | 0o100,
    };
    let mut options = OpenOptions::new();
    options.read(true).write(true).create_new(true).mode(mode);
    let file = attempt("write", path, || with_parents(path, || options.open(path)))?;
    if like.is_some() {
        // The umask has had its say. A file system without permissions may refuse this.
        let _ = file.set_permissions(fs::Permissions::from_mode(mode));
    }
    Ok(file)
}

/// Makes a folder that only its owner can enter, or makes one that is there so.
pub(crate) fn make_private_folder(path: &Path) -> Result<(), Error> {
    let make = || fs::DirBuilder::new().mode(0o700).create(path);
    attempt("create", path, || match with_parents(path, make) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => match path.metadata()?.permissions().mode() {
            mode if mode & 0o077 == 0 => Ok(()),
            mode => fs::set_permissions(path, fs::Permissions::from_mode(mode & 0o700)),
        },
        made => made,
    })
}

pub(crate) fn write_new(path: &Path, bytes: &[u8], executable: bool) -> Result<(), Error> {
    let mut file = create(path, executable)?;
    attempt("write", path, || file.write_all(bytes))
}

/// Adds bytes in one write, which other processes' additions cannot split.
pub(crate) fn append(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let open = || OpenOptions::new().append(true).create(true).open(path);
    attempt("write", path, || with_parents(path, open)?.write_all(bytes))
}

pub(crate) fn link(path: &Path, target: &Path) -> Result<(), Error> {
    attempt("write", path, || with_parents(path, || std::os::unix::fs::symlink(target, path)))
}

pub(crate) fn rename(from: &Path, to: &Path) -> Result<(), Error> {
    attempt("write", to, || with_parents(to, || fs::rename(from, to)))
}

/// Copies a file into the new one at `to`, and says whether it held what was expected.
pub(crate) fn copy_checked(from: &Path, copy: &mut File, to: &Path, expected: &Blob) -> Result<bool, Error> {
    let Some(mut source) = if_present(open(from))? else { return Ok(false) };
    if expected.size <= LARGE {
        let mut bytes = Vec::with_capacity(expected.size as usize + 1);
        attempt("read", from, || source.take(expected.size + 1).read_to_end(&mut bytes))?;
        attempt("write", to, || copy.write_all(&bytes))?;
        return Ok(Digest::of(&bytes) == expected.digest);
    }
    // The kernel does the copying, by reflink where the file system can.
    attempt("write", to, || io::copy(&mut source, copy))?;
    Ok(attempt("read", to, || copy.rewind().and_then(|()| Digest::of_private(copy)))?.0 == expected.digest)
}

/// A name that no other process will choose.
pub(crate) fn unique_name() -> String {
    format!("{:x}-{:012x}", std::process::id(), fastrand::u64(..1 << 48))
}

/// Has `make` fill a temporary file beside `path`, which then takes its place in one step.
pub(crate) fn replace<E: From<Error>>(path: &Path, make: impl FnOnce(&Path) -> Result<(), E>) -> Result<(), E> {
    let temporary: PathBuf = path.with_file_name(format!("{TEMPORARY}{}.tmp", unique_name()));
    let result = make(&temporary).and_then(|()| Ok(rename(&temporary, path)?));
    if result.is_err() {
        let _ = fs::remove_file(&temporary);
    }
    result
}

/// The process that is writing a file of this name through [`replace`], or was.
pub(crate) fn writer_of(name: &OsStr) -> Option<Pid> {
    let (writer, rest) = name.to_str()?.strip_prefix(TEMPORARY)?.strip_suffix(".tmp")?.split_once('-')?;
    if rest.len() == 12 { Pid::from_raw(i32::from_str_radix(writer, 16).ok()?) } else { None }
}

/// Removes what [`replace`] left in a folder because its process was killed.
pub(crate) fn remove_abandoned(folder: &Path) {
    for (name, _) in list(folder).unwrap_or_default() {
        if writer_of(&name).is_some_and(|writer| test_kill_process(writer) == Err(rustix::io::Errno::SRCH)) {
            let _ = fs::remove_file(folder.join(name));
        }
    }
}

/// Marks a file as used just now, and says whether it is there.
pub(crate) fn touch(path: &Path) -> bool {
    use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_NOW, utimensat};
    let now = Timespec { tv_sec: 0, tv_nsec: UTIME_NOW };
    let times = Timestamps { last_access: now, last_modification: now };
    utimensat(CWD, path, &times, AtFlags::empty()).is_ok() || path.exists()
}

/// Removes one of the executor's own folders, even if a command has locked parts of it.
pub(crate) fn remove_folder(path: &Path) -> Result<(), Error> {
    let remove = || match fs::remove_dir_all(path) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            unlock(path);
            fs::remove_dir_all(path)
        }
        result => result,
    };
    if_present(attempt("remove", path, remove)).map(drop)
}

fn unlock(folder: &Path) {
    let _ = fs::set_permissions(folder, fs::Permissions::from_mode(0o700));
    for (name, kind) in list(folder).unwrap_or_default() {
        if kind.is_dir() {
            unlock(&folder.join(name));
        }
    }
}
