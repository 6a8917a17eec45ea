//! One build's dealings with the server's cache. Nothing that goes wrong here fails a build.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use super::bundle::Bundles;
use super::{Handle, Parcel, Remote, Server, ServerError, Upload};
use crate::digest::{Digest, encode};
use crate::engine::{BlobSource, Engine, Stale};
use crate::node::{Blob, Node};
use crate::run::Job;
use crate::store::{Entry, FORMAT, Topic};
use crate::{Error, disk, history, layout, lock};

pub(crate) struct Link {
    pub settings: Remote,
    lost: AtomicBool,
    /// What workers are sent to run.
    pub(super) program: OnceLock<Option<Upload>>,
    pub(super) bundles: Bundles,
    /// What the server has refused to do, so as to say it once.
    refused: Mutex<HashSet<&'static str>>,
    /// Keeps many threads from hashing or fetching one file.
    busy: Mutex<HashMap<Digest, Arc<Mutex<()>>>>,
}

impl Link {
    pub fn new(settings: Remote) -> Self {
        Self {
            settings,
            program: OnceLock::new(),
            bundles: Bundles::default(),
            lost: AtomicBool::new(false),
            refused: Mutex::default(),
            busy: Mutex::default(),
        }
    }

    pub fn is_up(&self) -> bool {
        !self.lost.load(Ordering::Relaxed)
    }

    /// Makes a call unless the server is lost, and tells the user of each kind of trouble once.
    pub(super) fn call<T>(
        &self,
        engine: &Engine,
        doing: &'static str,
        call: impl FnOnce(&dyn Server) -> Result<T, ServerError>,
    ) -> Result<T, ServerError> {
        let server = &*self.settings.server;
        let result = if self.is_up() { call(server) } else { Err(ServerError::Lost(String::new())) };
        match &result {
            Err(ServerError::Lost(why)) if !self.lost.swap(true, Ordering::Relaxed) => {
                engine.warn(format!("cannot use {}, so the build goes on here: {why}", server.address()));
            }
            Err(ServerError::Refused(why)) if lock(&self.refused).insert(doing) => {
                engine.warn(format!("{} did not {doing}, so the build goes on without that: {why}", server.address()));
            }
            _ => {}
        }
        result
    }

    /// A result from the server's cache, and its log.
    pub fn look_up(&self, job: &Job, wary: bool) -> Option<(Entry, Vec<u8>)> {
        let engine = job.engine;
        let key = server_key(job.keyed.key);
        let parcel =
            self.call(engine, "look up a result", |server| server.look_up(&key, &engine.options.cancel)).ok()??;
        let entry = postcard::from_bytes(&parcel.note).ok()?;
        if !history::holds(job.keyed.id, self.vet(&entry, &parcel, engine)?, job.plan, engine) {
            return None;
        }
        let log = self.accept(job, &entry, wary)?;
        Some((entry, log))
    }

    /// Checks that an entry names nothing outside its outputs, and learns where its files are.
    pub(super) fn vet<'e>(&self, entry: &'e Entry, parcel: &Parcel, engine: &Engine) -> Option<&'e Entry> {
        if !entry.outputs.iter().all(is_contained) {
            let refusal = ServerError::Refused("one names a path outside its action's folder".into());
            return self.call(engine, "give a sound result", |_| Err(refusal)).ok();
        }
        let handles: HashMap<_, _> = parcel.files.iter().map(|(name, handle)| (name.as_str(), handle)).collect();
        let learn = |blob: &Blob| match &blob.inline {
            Some(bytes) => Digest::of(bytes) == blob.digest,
            None => handles
                .get(&*blob.digest.to_string())
                .map(|handle| engine.ledger.put(handle_key(blob, self.hash_function(engine)), handle))
                .is_some(),
        };
        entry.all_blobs(learn).then_some(entry)
    }

    /// Fetches what this machine needs now, notes the result, and gives its log. Other files stay
    /// on the server until something here reads them.
    pub(super) fn accept(&self, job: &Job, entry: &Entry, wary: bool) -> Option<Vec<u8>> {
        let engine = job.engine;
        let outputs = entry.outputs.iter().enumerate();
        let mut needed = outputs.filter(|(index, _)| wary || job.plan.is_goal(job.keyed.id, *index));
        let mut fetch = |blob: &Blob| (wary && engine.store.hold(blob)) || self.fetch(blob, engine, wary);
        let is_whole = entry.outputs.len() == job.action.rule.outputs.len()
            && needed.all(|(_, node)| node.all_blobs(&mut fetch))
            && entry.log.as_deref().is_none_or(fetch);
        if !is_whole {
            return None;
        }
        let log = entry.log.as_ref().map_or(Some(Vec::new()), |log| engine.store.bytes(log))?;
        job.remember(entry).ok().map(|()| log)
    }

    /// Brings a blob into the store if it is not there, or `anyway`, and says whether it now is.
    pub fn fetch(&self, blob: &Blob, engine: &Engine, anyway: bool) -> bool {
        if blob.inline.is_some() {
            return true;
        }
        let turn = self.turn(blob);
        let _turn = lock(&turn);
        if !anyway && engine.store.blob_path(blob).exists() {
            return true;
        }
        let Some(handle) = engine.ledger.get::<Handle>(handle_key(blob, self.hash_function(engine))) else {
            return false;
        };
        let download = || -> Result<bool, Error> {
            let path = engine.store.scratch_path()?;
            let mut file = disk::create(&path, false)?;
            let sent =
                self.call(engine, "send a file", |server| server.download(&handle, &mut file, &engine.options.cancel));
            Ok(sent.is_ok() && engine.store.adopt(&path, blob)?)
        };
        download().unwrap_or_else(|error| {
            engine.warn(error.to_string());
            false
        })
    }

    pub fn publish(&self, key: Digest, entry: &Entry, engine: &Engine) {
        if self.settings.read_only || !self.is_up() {
            return;
        }
        let mut files = Uploads::new();
        if entry.all_blobs(|blob| self.add_blob(&mut files, blob, None, engine).is_ok()) {
            let key = server_key(key);
            let note = encode(entry);
            let files = Vec::from_iter(files.into_values());
            let _ = self
                .call(engine, "store a result", |server| server.publish(&key, &note, &files, &engine.options.cancel));
        }
    }

    pub(super) fn add_node(
        &self,
        files: &mut Uploads,
        node: &Node,
        origin: Option<&Path>,
        engine: &Engine,
    ) -> Result<(), Stale> {
        match node {
            Node::File { blob, .. } => self.add_blob(files, blob, origin, engine),
            Node::Link(_) => Ok(()),
            Node::Folder(children) => children.iter().try_for_each(|(name, child)| {
                self.add_node(files, child, origin.map(|folder| folder.join(name)).as_deref(), engine)
            }),
        }
    }

    fn add_blob(&self, files: &mut Uploads, blob: &Blob, origin: Option<&Path>, engine: &Engine) -> Result<(), Stale> {
        if blob.inline.is_none() {
            files.insert(blob.digest.0, self.upload(blob, origin, engine)?);
        }
        Ok(())
    }

    /// Describes a blob to the server, which has a hash function of its own.
    pub(super) fn upload(&self, blob: &Blob, origin: Option<&Path>, engine: &Engine) -> Result<Upload, Stale> {
        let path = origin.map_or_else(|| engine.store.blob_path(blob), |path| engine.options.project.join(path));
        let turn = self.turn(blob);
        let _turn = lock(&turn);
        let hash_function = self.hash_function(engine);
        let key = handle_key(blob, hash_function);
        let work_out = || {
            let mut content = Hashing { file: disk::open(&path).ok()?, hasher: blake3::Hasher::new() };
            let handle = self.settings.server.handle(hash_function, &mut content).ok()?;
            (content.hasher.finalize() == blob.digest.0)
                .then_some(handle)
                .inspect(|handle| engine.ledger.put(key, handle))
        };
        let handle = engine.ledger.get(key).or_else(work_out).ok_or_else(|| Stale::of(origin))?;
        Ok(Upload { name: blob.digest.to_string(), handle, path })
    }

    fn hash_function(&self, engine: &Engine) -> usize {
        self.settings.server.hash_function(&engine.options.cancel)
    }

    fn turn(&self, blob: &Blob) -> Arc<Mutex<()>> {
        Arc::clone(lock(&self.busy).entry(blob.digest).or_default())
    }
}

impl BlobSource for Link {
    fn bring(&self, blob: &Blob, engine: &Engine) {
        self.fetch(blob, engine, false);
    }
}

/// Each file once, in a fixed order.
pub(super) type Uploads = BTreeMap<[u8; 32], Upload>;

fn server_key(key: Digest) -> Vec<u8> {
    format!("fud3 {FORMAT} {key}").into()
}

fn handle_key(blob: &Blob, hash_function: usize) -> u128 {
    Topic::Handle.numbered(blob.digest.short() ^ hash_function as u128)
}

fn is_contained(node: &Node) -> bool {
    let Node::Folder(children) = node else { return true };
    children.iter().all(|(name, child)| {
        layout::stays_below(name.as_ref()) && !name.as_encoded_bytes().contains(&b'/') && is_contained(child)
    })
}

struct Hashing {
    file: std::fs::File,
    hasher: blake3::Hasher,
}

impl Read for Hashing {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let size = self.file.read(buffer)?;
        self.hasher.update(&buffer[..size]);
        Ok(size)
    }
}

#[cfg(test)]
mod tests {
    use super::{Node, is_contained};

    #[test]
    fn no_name_may_leave_its_folder() {
        let folder = |name: &str, child| Node::Folder(std::collections::BTreeMap::from([(name.into(), child)]).into());
        let nested = |name| folder("sub", folder(name, Node::Link("target".into())));
        assert!(is_contained(&nested("..name")));
        assert!(["..", ".", "", "../x", "/etc", "link/x"].into_iter().all(|name| !is_contained(&nested(name))));
    }
}
