//! Putting finished files where the user wants them, without harming what else is there.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use rustix::fs::FileType;

use crate::digest::LARGE;
use crate::engine::{Engine, Setback, Stale};
use crate::files::Stamp;
use crate::node::{Blob, Children, Node};
use crate::store::Topic;
use crate::{Error, disk, layout, lock};

/// How writing fails when a file stands where a folder belongs, or the reverse.
const IN_THE_WAY: [ErrorKind; 4] =
    [ErrorKind::AlreadyExists, ErrorKind::NotADirectory, ErrorKind::IsADirectory, ErrorKind::DirectoryNotEmpty];

/// A finished file or folder, to be read through the [`Executor`] that made it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Built {
    pub(crate) node: Node,
    /// Set if this is a source, and so is not in the store.
    pub(crate) origin: Option<Arc<Path>>,
}

impl Engine {
    pub(crate) fn deliver(&self, built: &Built, destination: &Path) -> Result<(), Setback> {
        let destination = layout::relative(destination, &self.options.project);
        match self.try_to_deliver(built, destination) {
            // What an earlier build left in the way is rare, and so is looked for only now.
            Err(Setback::Error(Error::Io { error, .. })) if IN_THE_WAY.contains(&error.kind()) => {
                self.make_way(destination, matches!(built.node, Node::Folder(_)))?;
                self.try_to_deliver(built, destination)
            }
            delivered => delivered,
        }
    }

    fn try_to_deliver(&self, built: &Built, destination: &Path) -> Result<(), Setback> {
        let Node::Folder(children) = &built.node else {
            let here = disk::if_present(self.files.stamp_here(destination))?;
            if here.is_some_and(|here| self.is_stream(destination, &here)) {
                self.secure(built)?;
                let open = || File::options().append(true).open(self.options.project.join(destination));
                return Ok(self.stream(built, &mut disk::attempt("write", destination, open)?)?);
            }
            return self.put(&built.node, built.origin.as_deref(), destination, here, None);
        };
        let key = Topic::Delivery.key(destination.as_os_str().as_encoded_bytes());
        let last = self.ledger.get::<(u32, Node)>(key);
        if last.as_ref().is_none_or(|(day, node)| *day != self.ledger.today || *node != built.node) {
            self.ledger.put(key, &(self.ledger.today, without_bytes(&built.node)));
        }
        let earlier = last.as_ref().map(|(_, node)| node);
        let filled = self.fill(children, built.origin.as_deref(), destination, earlier);
        if let (Err(_), Some(last)) = (&filled, &last) {
            self.ledger.put(key, last);
        }
        filled
    }

    /// Makes sure that [`stream`](Self::stream) will find the right bytes.
    pub(crate) fn secure(&self, built: &Built) -> Result<(), Setback> {
        let mut hold = |blob: &Blob| {
            self.fetch(blob);
            self.store.hold(blob)
        };
        let sound = built.origin.is_some() || built.node.all_blobs(&mut hold);
        if sound { Ok(()) } else { Err(Setback::Stale(Stale::Store)) }
    }

    pub(crate) fn stream(&self, built: &Built, to: &mut dyn Write) -> Result<(), Error> {
        let name = Path::new("the result");
        match &built.node {
            Node::File { blob: Blob { inline: Some(bytes), .. }, .. } => {
                disk::attempt("write", name, || to.write_all(bytes))
            }
            Node::File { blob, .. } => {
                let mut file =
                    io::BufReader::with_capacity(64 << 10, disk::open(&self.holder(blob, built.origin.as_deref()))?);
                disk::attempt("write", name, || io::copy(&mut file, to).map(drop))
            }
            _ => disk::attempt("print", name, || {
                Err(io::Error::other("it is a folder or a link, so it needs a path to go to"))
            }),
        }
    }

    /// Whether a path is one to write into and not to replace, as `/dev/null` is.
    fn is_stream(&self, path: &Path, here: &Stamp) -> bool {
        match here.kind() {
            FileType::RegularFile | FileType::Directory => false,
            FileType::Symlink if path.starts_with("/dev") || path.starts_with("/proc") => true,
            FileType::Symlink => self.files.stamp(path).is_ok_and(|target| self.is_stream(path, &target)),
            _ => true,
        }
    }

    /// Makes `path` hold a node. `earlier` is what the last build put there.
    fn put(
        &self,
        node: &Node,
        origin: Option<&Path>,
        path: &Path,
        here: Option<Stamp>,
        earlier: Option<&Node>,
    ) -> Result<(), Setback> {
        let is_folder = here.is_some_and(|here| here.kind().is_dir());
        if let Node::Folder(children) = node {
            if here.is_some() && !is_folder {
                self.spare(path)?;
                self.remove(path, false)?;
            }
            return self.fill(children, origin, path, earlier);
        }
        if here.is_some_and(|here| self.holds(path, &here, node)) {
            return Ok(());
        }
        if here.is_some() {
            self.spare(path)?;
        }
        if let (true, Some(earlier)) = (is_folder, earlier) {
            self.retract(path, earlier)?;
        }
        let full = self.options.project.join(path);
        // Listing a folder costs more than replacing one small file in it, where little can be left.
        if here.is_none_or(|here| here.size > LARGE)
            && let Some(folder) = full.parent().filter(|&folder| lock(&self.tidied).insert(folder.into()))
        {
            disk::remove_abandoned(folder);
        }
        self.has_delivered.store(true, Ordering::Relaxed);
        let mode = here.filter(|here| here.kind().is_file()).map(|here| here.mode);
        disk::replace(&full, |new| self.materialize_as(node, origin, new, mode)).map_err(|setback| match setback {
            Setback::Error(Error::Io { doing: doing @ "write", error, .. }) => {
                Error::Io { doing, path: path.into(), error }.into()
            }
            setback => setback,
        })
    }

    /// Refuses to replace a file that a step has read, unless it is an earlier build's result. Then the step runs again.
    fn spare(&self, path: &Path) -> Result<(), Error> {
        let spared = lock(&self.inputs).spare(path, &self.options.project);
        spared.or_else(|refusal| if self.is_earlier_result(path) { Ok(()) } else { Err(refusal) })
    }

    fn fill(
        &self,
        children: &Children,
        origin: Option<&Path>,
        folder: &Path,
        earlier: Option<&Node>,
    ) -> Result<(), Setback> {
        let earlier = |name| match earlier {
            Some(Node::Folder(children)) => children.get::<OsString>(name),
            _ => None,
        };
        disk::make_folder(&self.options.project.join(folder))?;

        for (name, child) in children {
            let path = folder.join(name);
            let here = disk::if_present(self.files.stamp_here(&path))?;
            self.put(child, origin.map(|origin| origin.join(name)).as_deref(), &path, here, earlier(name))?;
        }
        let mut strays = Vec::new();
        let present = disk::list(&self.options.project.join(folder))?;
        // Another build may be writing here too.
        let is_stray = |name: &OsString| !children.contains_key(name) && disk::writer_of(name).is_none();
        for (name, _) in present.iter().filter(|(name, _)| is_stray(name)) {
            if !earlier(name).map_or(Ok(false), |earlier| self.retract(&folder.join(name), earlier))? {
                strays.push(name);
            }
        }
        if let Some(first) = strays.iter().min() {
            let others = if strays.len() > 1 { format!(" (and {} more)", strays.len() - 1) } else { String::new() };
            self.warn(format!(
                "{}{others} is not part of the result, and was left alone",
                folder.join(first).display()
            ));
        }
        Ok(())
    }

    /// Removes what an earlier build delivered, as far as nobody has changed it since, and says
    /// whether nothing is left.
    pub(crate) fn retract(&self, path: &Path, earlier: &Node) -> Result<bool, Error> {
        let Some(here) = disk::if_present(self.files.stamp_here(path))? else { return Ok(true) };
        match earlier {
            Node::Folder(children) if here.kind().is_dir() => {
                for (name, child) in children.iter() {
                    self.retract(&path.join(name), child)?;
                }
                Ok(self.remove(path, true).is_ok())
            }
            _ if self.holds(path, &here, earlier) => self.remove(path, false).map(|()| true),
            _ => Ok(false),
        }
    }

    fn remove(&self, path: &Path, is_folder: bool) -> Result<(), Error> {
        self.has_delivered.store(true, Ordering::Relaxed);
        let full = self.options.project.join(path);
        let remove = || if is_folder { std::fs::remove_dir(&full) } else { std::fs::remove_file(&full) };
        disk::if_present(disk::attempt("remove", path, remove)).map(drop)
    }

    /// Whether a destination has this result already.
    pub(crate) fn is_delivered(&self, node: &Node, path: &Path) -> bool {
        match node {
            Node::Folder(children) => children.iter().all(|(name, child)| self.is_delivered(child, &path.join(name))),
            _ => self.files.stamp_here(path).is_ok_and(|here| self.holds(path, &here, node)),
        }
    }

    fn holds(&self, path: &Path, here: &Stamp, node: &Node) -> bool {
        match node {
            Node::File { blob, executable } => {
                (here.kind().is_file() && here.size == blob.size && here.executable() == *executable)
                    && self.files.blob(path, here).is_ok_and(|found| found == *blob)
            }
            Node::Link(target) => self.options.project.join(path).read_link().is_ok_and(|found| found == *target),
            Node::Folder(_) => false,
        }
    }
}

pub(crate) fn without_bytes(node: &Node) -> Node {
    match node {
        Node::File { blob, executable } => Node::File { blob: Blob { inline: None, ..*blob }, executable: *executable },
        Node::Link(_) => node.clone(),
        Node::Folder(children) => Node::Folder(
            children.iter().map(|(name, child)| (name.clone(), without_bytes(child))).collect::<Children>().into(),
        ),
    }
}
