//! What a `Path` value points at, in a form that is the same in every checkout.

use std::fmt;
use std::path::{Component, Path};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Address {
    /// Relative inside the project and absolute outside it, without `.` or `..`.
    Disk(Arc<Path>),
    /// A file of the [`Library`](crate::Library).
    Library(Arc<Path>),
    /// A name and the contents, from `toFile` or standard input.
    Memory(Arc<(Arc<str>, Arc<[u8]>)>),
    /// A name and a file that an op makes, as the value of an option or a parameter.
    Made(Arc<(Arc<str>, Lineage)>),
    /// A copy of a file on the disk or of a made one, under another name.
    Copy(Arc<(Arc<str>, Address)>),
}

/// Names a made file by all that goes into it.
pub(crate) type Lineage = [u8; 32];

impl Address {
    /// A path from the command line or the config. Its `..` follows links, as the shell's does.
    pub(crate) fn given(project: &Path, path: &Path) -> Self {
        let climbs = path.components().any(|part| part == Component::ParentDir);
        let real = || {
            let folder = project.join(path.parent()?).canonicalize().ok()?;
            Some(folder.join(path.components().next_back()?))
        };
        let real = climbs.then(real).flatten();
        Self::on_disk(project, real.as_deref().unwrap_or(path))
    }

    fn on_disk(project: &Path, path: &Path) -> Self {
        if path.is_relative() && is_tidy(path) {
            return Address::Disk(path.into());
        }
        Address::Disk(within(project, path))
    }

    /// Another path in the same place: on the disk, or in the library.
    pub(crate) fn with_path(&self, project: &Path, path: &Path) -> Self {
        match self {
            Address::Library(_) => Address::Library(within(Path::new("/"), path)),
            _ => Self::on_disk(project, path),
        }
    }

    /// `relative`, as a description at this address means it.
    pub(crate) fn sibling(&self, project: &Path, relative: &str) -> Self {
        let relative = relative.strip_prefix("./").unwrap_or(relative);
        let relative = Path::new(relative.trim_start_matches('/'));
        match self.path().parent() {
            Some(folder) if !folder.as_os_str().is_empty() => self.with_path(project, &folder.join(relative)),
            _ => self.with_path(project, relative),
        }
    }

    pub(crate) fn child(&self, project: &Path, name: impl AsRef<Path>) -> Self {
        self.with_path(project, &self.path().join(name))
    }

    /// `path + text`
    pub(crate) fn append(&self, project: &Path, text: &str) -> Self {
        let mut path = self.spelling().as_os_str().to_owned();
        path.push(text);
        self.with_path(project, Path::new(&path))
    }

    /// The path, which is empty for the project's own folder.
    pub(crate) fn path(&self) -> &Path {
        match self {
            Address::Disk(path) | Address::Library(path) => path,
            Address::Memory(file) => Path::new(&*file.0),
            Address::Made(file) => Path::new(&*file.0),
            Address::Copy(file) => Path::new(&*file.0),
        }
    }

    /// Whether it stands in a folder. Any other file has only a name until a command needs it.
    pub(crate) fn has_place(&self) -> bool {
        matches!(self, Address::Disk(_) | Address::Library(_))
    }

    /// The file that it is a copy of, or else itself.
    pub(crate) fn original(&self) -> &Address {
        match self {
            Address::Copy(file) => &file.1,
            other => other,
        }
    }

    /// The path, which is `.` for the project's own folder.
    pub(crate) fn spelling(&self) -> &Path {
        match self.path() {
            path if path.as_os_str().is_empty() => Path::new("."),
            path => path,
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Address::Library(path) => write!(f, "<library>/{}", path.display()),
            _ => self.spelling().display().fmt(f),
        }
    }
}

/// The path without `.` and `..`: from `root` if it is under that, and otherwise absolute.
fn within(root: &Path, path: &Path) -> Arc<Path> {
    let absolute = path_clean::clean(root.join(path));
    absolute.strip_prefix(root).unwrap_or(&absolute).into()
}

fn is_tidy(path: &Path) -> bool {
    let bytes = path.as_os_str().as_encoded_bytes();
    let mut parts = bytes.split(|&byte| byte == b'/');
    parts.all(|part| !matches!(part, b"" | b"." | b".."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_in_the_project_are_relative_however_they_are_spelled() {
        let project = Path::new("/home/p");
        let file = Address::given(project, Path::new("/home/p/./sub//build.fud"));
        let beside = |text| file.sibling(project, text).to_string();
        assert_eq!(beside("./a.sv"), "sub/a.sv");
        assert_eq!(beside(".//a.sv"), "sub/a.sv");
        assert_eq!(beside("../"), ".");
        assert_eq!(beside("../../p/a.sv"), "a.sv");
        assert_eq!(beside("../../q/a.sv"), "/home/q/a.sv");
        let top = file.sibling(project, "..");
        assert_eq!(top.append(project, "/x").to_string(), "x");
    }
}
