//! Where an action's files stand in its folder. These names go into the key, so none may tell
//! where the project, or anything outside it, is.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::{Action, ActionId, Artifact, Graph, Output};

/// The executor's own part of an action's folder. The rest mirrors the project.
pub(crate) const RESERVED: &str = ".fud3";
pub(crate) const OUTPUTS: &str = ".fud3/out";
pub(crate) const HOME: &str = ".fud3/home";
pub(crate) const TEMPORARY: &str = ".fud3/tmp";

pub(crate) fn output(output: &Output) -> PathBuf {
    Path::new(OUTPUTS).join(&output.name)
}

/// The place of each of an action's inputs, and then of each folder that it searches.
///
/// Files that are not the project's go in numbered folders, and those that stood side by side
/// still do, so that one can include another.
pub(crate) fn places<'a>(graph: &Graph, action: &'a Action, project: &Path) -> Vec<Cow<'a, Path>> {
    let mut neighbours = Neighbours { action, project, numbers: FxHashMap::default(), outside: None };
    let mut places = Vec::with_capacity(action.inputs.len() + action.rule.searches.len());
    for (index, input) in action.inputs.iter().enumerate() {
        places.push(match input {
            Artifact::Source(path) => neighbours.place_source(path),
            Artifact::Output(maker, output) => {
                neighbours.place(Group::MadeBy(*maker), graph[*maker].rule.outputs[*output].name.as_ref())
            }
            Artifact::Literal { name, .. } => neighbours.place(Group::Alone(index), Path::new(&**name)),
        });
    }
    places.extend(action.rule.searches.iter().map(|folder| neighbours.place_source(folder)));
    places
}

#[derive(PartialEq, Eq, Hash)]
enum Group {
    MadeBy(ActionId),
    Alone(usize),
    Under(PathBuf),
}

struct Neighbours<'a, 'p> {
    action: &'a Action,
    project: &'p Path,
    numbers: FxHashMap<Group, usize>,
    /// All of the action's sources, absolute. Made when the first turns out to be outside.
    outside: Option<HashSet<PathBuf>>,
}

impl<'a> Neighbours<'a, '_> {
    fn place(&mut self, group: Group, name: &Path) -> Cow<'a, Path> {
        let next = self.numbers.len();
        let mut place = String::with_capacity(RESERVED.len() + 8 + name.as_os_str().len());
        place.extend([RESERVED, "/in"]);
        match *self.numbers.entry(group).or_insert(next) {
            0 => {}
            number => place += &number.to_string(),
        }
        let mut place = PathBuf::from(place);
        place.push(name);
        place.into()
    }

    fn place_source(&mut self, path: &'a Path) -> Cow<'a, Path> {
        if let Some(place) = in_project(path, self.project) {
            return place;
        }
        let Self { action, project, .. } = *self;
        let outside = self.outside.get_or_insert_with(|| {
            let outside = origins(action).flatten().filter(|path| in_project(path, project).is_none());
            outside.map(|path| tidy(&project.join(path))).collect()
        });
        let path = tidy(&project.join(path));
        let outermost = path.ancestors().filter(|above| outside.contains(*above)).last();
        let parent = outermost.and_then(Path::parent).unwrap_or(Path::new("/"));
        let name = path.strip_prefix(parent).unwrap_or(&path);
        self.place(Group::Under(parent.into()), name)
    }
}

/// Where each of the [`places`] is among the user's files, if it is one of them.
pub(crate) fn origins(action: &Action) -> impl Iterator<Item = Option<&Path>> {
    action.inputs.iter().map(Artifact::source).chain(action.rule.searches.iter().map(|folder| Some(folder.as_path())))
}

/// Whether a path names something strictly under the folder that it starts from.
pub(crate) fn stays_below(path: &Path) -> bool {
    path.file_name().is_some() && path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

/// A path as the user would write it: relative, if it is in the project.
pub(crate) fn shown<'a>(path: &'a Path, project: &Path) -> Cow<'a, Path> {
    in_project(path, project).unwrap_or(path.into())
}

/// Drops the project's folder from the front of a path, by its text alone.
pub(crate) fn relative<'a>(path: &'a Path, project: &Path) -> &'a Path {
    use std::os::unix::ffi::OsStrExt;
    match path.as_os_str().as_bytes().strip_prefix(project.as_os_str().as_bytes()) {
        Some([b'/', rest @ ..]) if !rest.starts_with(b"/") => Path::new(std::ffi::OsStr::from_bytes(rest)),
        _ => path,
    }
}

pub(crate) fn in_project<'a>(path: &'a Path, project: &Path) -> Option<Cow<'a, Path>> {
    let path = relative(path, project);
    let mut names = path.as_os_str().as_encoded_bytes().split(|&byte| byte == b'/');
    if names.all(|name| !matches!(name, b"" | b"." | b"..") && name != RESERVED.as_bytes()) {
        return Some(path.into());
    }
    let place = tidy(&project.join(path)).strip_prefix(project).ok()?.to_owned();
    match place.components().next() {
        None => Some(Path::new(".").into()),
        Some(first) => (first.as_os_str() != RESERVED).then_some(place.into()),
    }
}

/// The way from the project's folder to a path.
pub(crate) fn from_project(path: &Path, project: &Path) -> PathBuf {
    let path = tidy(&project.join(path));
    let ways = project.ancestors().enumerate().find_map(|(up, above)| Some((up, path.strip_prefix(above).ok()?)));
    let (up, down) = ways.unwrap_or((0, &path));
    std::iter::repeat_n(Path::new(".."), up).chain([down]).collect()
}

/// Resolves `.` and `..` by the text alone.
pub(crate) fn tidy(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() || normal.has_root() => drop(normal.pop()),
            _ => normal.push(component),
        }
    }
    normal
}
