//! What the coordinator and the workers of one build share.

use std::collections::{BTreeMap, HashSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock};

use crate::digest::Digest;
use crate::files::Files;
use crate::inputs::Inputs;
use crate::jobs::Jobs;
use crate::node::{Blob, Node};
use crate::sandbox::{self, Pool, platform};
use crate::settings::Settings;
use crate::store::{Ledger, Store};
use crate::tools::Tools;
use crate::{Error, disk, lock};

pub(crate) struct Engine {
    pub options: Settings,
    pub files: Files,
    pub tools: Tools,
    pub jobs: Jobs,
    pub ledger: Arc<Ledger>,
    server: Option<Arc<dyn BlobSource>>,
    /// Before the store, so that it is dropped first: its folders are in the store's scratch.
    pub sandboxes: Pool,
    pub store: Store,
    /// The user's folders that have been cleared of killed builds' temporary files.
    pub tidied: Mutex<HashSet<PathBuf>>,
    pub inputs: Mutex<Inputs>,
    /// Set when delivery changes a file of the user's.
    pub has_delivered: AtomicBool,
    program: OnceLock<Digest>,
    /// Each warning, and whether the user has had it.
    warnings: Mutex<BTreeMap<String, bool>>,
}

/// Where the blobs are that results name and the store may lack.
pub(crate) trait BlobSource: Send + Sync {
    /// Puts the blob in the engine's store, if it can.
    fn bring(&self, blob: &Blob, engine: &Engine);
}

/// Why a piece of work was given up.
pub(crate) enum Setback {
    Stale(Stale),
    Error(Error),
}

/// Something that is no longer what the build took it to be. Looking again mends that.
#[derive(Clone)]
pub(crate) enum Stale {
    Source(PathBuf),
    /// A file in the store is missing or damaged.
    Store,
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl Stale {
    /// For a copy that did not match: of a source if it has an origin, and else from the store.
    pub fn of(origin: Option<&Path>) -> Self {
        origin.map_or(Self::Store, |path| Self::Source(path.into()))
    }
}

impl Engine {
    pub fn new(options: Settings, server: Option<Arc<dyn BlobSource>>) -> Result<Self, Error> {
        let store = Store::new(&options.cache);
        let ledger = Arc::new(store.ledger(&options.project));
        Ok(Self {
            files: Files::new(&options.project, &options.cache, Arc::clone(&ledger))?,
            tools: Tools::new(options.path.clone(), options.cancel.clone()),
            jobs: Jobs::new(options.jobs),
            ledger,
            server,
            sandboxes: Pool::default(),
            store,
            tidied: Mutex::default(),
            inputs: Mutex::default(),
            has_delivered: AtomicBool::new(false),
            program: OnceLock::new(),
            warnings: Mutex::default(),
            options,
        })
    }

    /// The identity of this program, and so of every native.
    pub fn program(&self) -> Result<Digest, Error> {
        if let Some(known) = self.program.get() {
            return Ok(*known);
        }
        let identity = match platform::build_id() {
            Some(id) => Digest::of(&id),
            None => self.files.snapshot(&sandbox::this_program())?.digest(),
        };
        Ok(*self.program.get_or_init(|| identity))
    }

    pub fn memo(&self) -> Result<crate::Memo, Error> {
        Ok(crate::Memo {
            cache: self.store.cache.clone(),
            program: self.program()?,
            limit: self.options.cache_limit,
            readable: !self.options.force_rebuild && !self.options.check_determinism,
        })
    }

    /// Tells the user, once however often it is said.
    pub fn warn(&self, warning: impl Into<String>) {
        lock(&self.warnings).entry(warning.into()).or_insert(false);
    }

    pub fn new_warnings(&self) -> Vec<String> {
        let mut warnings = lock(&self.warnings);
        let unseen = warnings.iter_mut().filter_map(|(text, seen)| (!std::mem::replace(seen, true)).then_some(text));
        unseen.cloned().collect()
    }

    /// Makes a checked copy of a source at `origin`, or else of something in the store. A file
    /// that is there already is left, since inputs may overlap.
    pub fn materialize(&self, node: &Node, origin: Option<&Path>, to: &Path) -> Result<(), Setback> {
        self.materialize_as(node, origin, to, None)
    }

    /// The same. A file gets the permissions of the one that it is to replace, before it gets its content.
    pub fn materialize_as(
        &self,
        node: &Node,
        origin: Option<&Path>,
        to: &Path,
        like: Option<u32>,
    ) -> Result<(), Setback> {
        let made = match node {
            Node::Link(target) => disk::link(to, target.as_ref()).map(|()| true),
            Node::File { blob, executable } => {
                let holder = if blob.inline.is_none() { self.holder(blob, origin) } else { PathBuf::new() };
                let _guard = executable.then(sandbox::writing_program);
                disk::create_like(to, *executable, like).and_then(|mut file| match &blob.inline {
                    Some(bytes) => disk::attempt("write", to, || file.write_all(bytes)).map(|()| true),
                    None => disk::copy_checked(&holder, &mut file, to, blob),
                })
            }
            Node::Folder(children) => {
                disk::make_folder(to)?;
                return children.iter().try_for_each(|(name, child)| {
                    self.materialize(child, origin.map(|folder| folder.join(name)).as_deref(), &to.join(name))
                });
            }
        };
        match made {
            Ok(true) => Ok(()),
            Ok(false) => Err(Setback::Stale(Stale::of(origin))),
            Err(error) if error.is_io(std::io::ErrorKind::AlreadyExists) && to.symlink_metadata().is_ok() => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    /// The file that should hold a blob which is not inline. One that only the server has is fetched.
    pub fn holder(&self, blob: &Blob, origin: Option<&Path>) -> PathBuf {
        match origin {
            Some(path) => self.options.project.join(path),
            None => {
                self.fetch(blob);
                self.store.blob_path(blob)
            }
        }
    }

    /// Whoever reads the blob next finds out whether this worked.
    pub fn fetch(&self, blob: &Blob) {
        if let Some(server) = &self.server {
            server.bring(blob, self);
        }
    }
}
