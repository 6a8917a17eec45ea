//! A server's content-addressed storage, and the files that go there.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use fud3_executor::remote::{Handle, Upload};
use tokio::sync::OwnedMutexGuard;

use crate::hash::{self, HashFunction};
use crate::{Capabilities, Connection, api};

#[derive(Clone, Copy)]
pub(crate) struct Storage<'a> {
    pub connection: &'a Connection,
    pub capabilities: Capabilities,
    pub presence: &'a Presence,
}

impl Storage<'_> {
    /// The name under which the ByteStream service knows a file.
    pub fn resource(&self, middle: &str, file: &Handle) -> String {
        let instance = &self.connection.instance;
        let slash = if instance.is_empty() { "" } else { "/" };
        format!("{instance}{slash}{middle}{}", self.capabilities.hash.resource(file))
    }
}

/// Whether each file is known to be on the server.
#[derive(Default)]
pub(crate) struct Presence(Mutex<HashMap<Handle, Arc<tokio::sync::Mutex<bool>>>>);

impl Presence {
    /// Whoever is sending a file holds its lock.
    pub async fn lock(&self, file: &Handle) -> OwnedMutexGuard<bool> {
        let state = Arc::clone(self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(file.clone()).or_default());
        state.lock_owned().await
    }
}

#[derive(Clone)]
pub(crate) struct Blob<'a> {
    pub handle: Handle,
    content: Content<'a>,
}

#[derive(Clone)]
enum Content<'a> {
    Memory(Cow<'a, [u8]>),
    Disk(&'a Path),
}

impl<'a> Blob<'a> {
    pub fn of(hash: HashFunction, bytes: impl Into<Cow<'a, [u8]>>) -> Self {
        let bytes = bytes.into();
        Self { handle: hash.of(&bytes), content: Content::Memory(bytes) }
    }

    pub fn of_file(file: &'a Upload) -> Self {
        Self { handle: file.handle.clone(), content: Content::Disk(&file.path) }
    }

    pub fn digest(&self) -> Option<api::Digest> {
        Some(hash::to_digest(&self.handle))
    }

    pub fn open_at(&self, offset: u64) -> io::Result<Box<dyn Read + Send>> {
        match &self.content {
            Content::Memory(bytes) => Ok(Box::new(Cursor::new(bytes[offset as usize..].to_vec()))),
            Content::Disk(path) => {
                let mut file = File::open(path)?;
                file.seek(SeekFrom::Start(offset))?;
                Ok(Box::new(file))
            }
        }
    }
}
