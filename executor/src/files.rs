//! The user's files: what each holds, found with one `stat` when it has not changed.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::hash::{BuildHasher, Hash};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use rustc_hash::FxBuildHasher;
use rustix::fs::{AtFlags, FileType};

use crate::digest::Digest;
use crate::layout::{RESERVED, relative};
use crate::node::{Blob, Children, MAX_DEPTH, Node};
use crate::store::{Ledger, Topic};
use crate::{Error, disk, lock};

/// What changes whenever a file does. Nobody can set the change time back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stamp {
    pub size: u64,
    pub mode: u32,
    inode: (u64, u64),
    modified: (i64, u32),
    changed: (i64, u32),
}

impl Stamp {
    #[allow(clippy::unnecessary_cast, reason = "the fields' types differ between platforms")]
    fn new(stat: &rustix::fs::Stat) -> Self {
        Self {
            size: stat.st_size as u64,
            mode: stat.st_mode as u32,
            inode: (stat.st_dev as u64, stat.st_ino as u64),
            modified: (stat.st_mtime as i64, stat.st_mtime_nsec as u32),
            changed: (stat.st_ctime as i64, stat.st_ctime_nsec as u32),
        }
    }

    /// The stamp as the ledger keeps it.
    fn mark(&self) -> Digest {
        let Self { size, inode, modified, changed, .. } = *self;
        let nanoseconds = u64::from(modified.1) << 32 | u64::from(changed.1);
        let words = [size, inode.0, inode.1, modified.0 as u64, changed.0 as u64, nanoseconds];
        Digest::of(words.map(u64::to_le_bytes).as_flattened())
    }

    pub fn kind(&self) -> FileType {
        FileType::from_raw_mode(self.mode as _)
    }

    pub fn executable(&self) -> bool {
        self.mode & 0o100 != 0
    }

    /// Whether the file's clock has ticked since it changed, so that any later edit will show.
    fn settled(&self, now: SystemTime) -> bool {
        let (seconds, nanoseconds) = self.changed;
        let tick = Duration::from_millis(if nanoseconds == 0 { 2100 } else { 50 });
        let changed = Duration::new(seconds.max(0) as u64, nanoseconds);
        now.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|now| changed + tick < now)
    }
}

/// Paths are absolute, or relative to the project.
pub(crate) struct Files {
    pub project: PathBuf,
    folder: File,
    /// Left out of any folder that holds it.
    pub cache: PathBuf,
    ledger: Arc<Ledger>,
    /// What pipes gave, since they give it only once.
    streams: Mutex<HashMap<PathBuf, Blob>>,
    watched: Mutex<BTreeSet<PathBuf>>,
}

impl Files {
    pub fn new(project: &Path, cache: &Path, ledger: Arc<Ledger>) -> Result<Self, Error> {
        Ok(Self {
            project: project.into(),
            folder: disk::open(project)?,
            cache: cache.into(),
            ledger,
            streams: Mutex::default(),
            watched: Mutex::default(),
        })
    }

    pub fn stamp(&self, path: &Path) -> Result<Stamp, Error> {
        self.stat(path, AtFlags::empty())
    }

    /// The stamp of a link itself, not of its target.
    pub fn stamp_here(&self, path: &Path) -> Result<Stamp, Error> {
        self.stat(path, AtFlags::SYMLINK_NOFOLLOW)
    }

    fn stat(&self, path: &Path, flags: AtFlags) -> Result<Stamp, Error> {
        let path = relative(path, &self.project);
        let name = if path.as_os_str().is_empty() { Path::new(".") } else { path };
        let stat = disk::attempt("read", path, || rustix::fs::statat(&self.folder, name, flags))?;
        Ok(Stamp::new(&stat))
    }

    /// The content of a regular file that has just been stamped.
    pub fn blob(&self, path: &Path, stamp: &Stamp) -> Result<Blob, Error> {
        let path = relative(path, &self.project);
        let key = Topic::File.numbered(FxBuildHasher.hash_one(path.as_os_str()).into());
        let mark = stamp.mark();
        match self.ledger.get::<(Digest, Digest)>(key) {
            Some((known, digest)) if known == mark => return Ok(Blob::on_disk((digest, stamp.size))),
            _ => {}
        }
        let before = SystemTime::now();
        let hash = || Digest::of_stream(File::open(self.project.join(path))?, stamp.size);
        let blob = Blob::on_disk(disk::attempt("read", path, hash)?);
        // The files under /proc claim to be empty, and change without a trace.
        if stamp.settled(before) && blob.size == stamp.size {
            self.ledger.put(key, &(mark, blob.digest));
        }
        Ok(blob)
    }

    /// A hash that `work_out` makes from some files, which is kept for as long as their stamps stay the same.
    pub fn remembered(
        &self,
        subject: &impl Hash,
        stamps: &[Stamp],
        work_out: impl FnOnce() -> Result<Digest, Error>,
    ) -> Result<Digest, Error> {
        let key = Topic::File.numbered(FxBuildHasher.hash_one(subject).into());
        let mark = Digest::of_value(&stamps.iter().map(Stamp::mark).collect::<Vec<_>>());
        if let Some((_, digest)) = self.ledger.get::<(Digest, Digest)>(key).filter(|(known, _)| *known == mark) {
            return Ok(digest);
        }
        let before = SystemTime::now();
        let digest = work_out()?;
        if stamps.iter().all(|stamp| stamp.settled(before)) {
            self.ledger.put(key, &(mark, digest));
        }
        Ok(digest)
    }

    /// What a source holds now. Links are followed, since a command would follow them.
    pub fn snapshot(&self, path: &Path) -> Result<Node, Error> {
        let stamp = self.stamp(path)?;
        match stamp.kind() {
            FileType::Fifo | FileType::CharacterDevice => self.drain(path).map(Node::plain),
            _ => self.node(path, &stamp, &mut Vec::new()),
        }
    }

    fn node(&self, path: &Path, stamp: &Stamp, above: &mut Vec<(u64, u64)>) -> Result<Node, Error> {
        if !stamp.kind().is_dir() {
            return Ok(Node::File { blob: self.blob(path, stamp)?, executable: stamp.executable() });
        }
        if above.len() == MAX_DEPTH {
            return Err(disk::too_deep(path));
        }
        above.push(stamp.inode);
        let mut children = Children::new();
        let folder = self.project.join(path);
        for (name, kind) in disk::list(&folder)? {
            let child = path.join(&name);
            if name == RESERVED || (kind.is_dir() && folder.join(&name) == self.cache) {
                continue;
            }
            self.watch(&child);
            let node = match self.stamp(&child) {
                Ok(stamp) if !stamp.kind().is_dir() && !stamp.kind().is_file() => continue,
                Ok(stamp) if !above.contains(&stamp.inode) => self.node(&child, &stamp, above)?,
                Err(error) if !kind.is_symlink() => return Err(error),
                Ok(_) if !kind.is_symlink() => continue,
                // A link that leads nowhere, or back to a folder above, stays a link.
                _ => Node::Link(disk::attempt("read", &child, || folder.join(&name).read_link())?.into()),
            };
            children.insert(name, node);
        }
        above.pop();
        Ok(Node::Folder(Arc::new(children)))
    }

    fn drain(&self, path: &Path) -> Result<Blob, Error> {
        const LIMIT: u64 = 1 << 30;
        let mut streams = lock(&self.streams);
        if let Some(blob) = streams.get(path) {
            return Ok(blob.clone());
        }
        let mut bytes = Vec::new();
        disk::attempt("read", path, || {
            let mut stream = io::Read::take(File::open(self.project.join(path))?, LIMIT);
            match io::copy(&mut stream, &mut bytes)? {
                LIMIT => Err(io::Error::other("a pipe may give less than 1 GiB; save it to a file")),
                _ => Ok(()),
            }
        })?;
        Ok(streams.entry(path.into()).or_insert(Blob::inline(bytes)).clone())
    }

    /// The sorted names in a folder; none if there is no folder.
    pub fn names(&self, folder: &Path) -> Result<Vec<String>, Error> {
        let entries = disk::if_present(disk::list(&self.project.join(folder)))?.unwrap_or_default();
        let mut names: Vec<String> = entries.iter().map(|(name, _)| name.to_string_lossy().into()).collect();
        names.sort();
        Ok(names)
    }

    /// Notes a path that the result depends on although the graph does not name it.
    pub fn watch(&self, path: &Path) {
        lock(&self.watched).insert(self.project.join(path));
    }

    pub fn watched(&self) -> BTreeSet<PathBuf> {
        lock(&self.watched).clone()
    }
}
