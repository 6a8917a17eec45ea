//! The content of a file or folder, known by its hashes.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Component, Path};
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize};

use crate::digest::Digest;

/// Folders nest no deeper than this. It also ends a walk round a loop of links.
pub(crate) const MAX_DEPTH: usize = 256;

pub(crate) type Children = BTreeMap<OsString, Node>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Node {
    File { blob: Blob, executable: bool },
    Link(OsString),
    Folder(Arc<Children>),
}

#[derive(Clone, Debug, Eq, Serialize, Deserialize)]
pub(crate) struct Blob {
    pub digest: Digest,
    pub size: u64,
    /// The bytes themselves, where no file holds them.
    #[serde(deserialize_with = "inline_bytes")]
    pub inline: Option<Arc<[u8]>>,
}

/// Copies the bytes in one step, and not one by one.
fn inline_bytes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Arc<[u8]>>, D::Error> {
    Ok(Option::<&[u8]>::deserialize(deserializer)?.map(Arc::from))
}

impl PartialEq for Blob {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl Blob {
    pub fn inline(bytes: impl Into<Arc<[u8]>>) -> Self {
        let bytes = bytes.into();
        Self { digest: Digest::of(&bytes), size: bytes.len() as u64, inline: Some(bytes) }
    }

    pub fn on_disk((digest, size): (Digest, u64)) -> Self {
        Self { digest, size, inline: None }
    }
}

impl Node {
    pub fn plain(blob: Blob) -> Self {
        Self::File { blob, executable: false }
    }

    /// Appends bytes that tell this node from every other.
    pub fn describe(&self, bytes: &mut Vec<u8>) {
        match self {
            Self::File { blob, executable } => {
                bytes.push(if *executable { b'x' } else { b'f' });
                bytes.extend(blob.digest.0);
            }
            Self::Link(target) => {
                bytes.push(b'l');
                bytes.extend(target.as_encoded_bytes());
                bytes.push(0);
            }
            Self::Folder(children) => describe_folder(children, bytes, Self::describe),
        }
    }

    /// As [`describe`](Self::describe), but blind to what the files hold.
    pub fn describe_listing(&self, bytes: &mut Vec<u8>) {
        match self {
            Self::Folder(children) => describe_folder(children, bytes, Self::describe_listing),
            Self::File { executable: true, .. } => bytes.push(b'x'),
            _ => bytes.push(b'f'),
        }
    }

    pub fn digest(&self) -> Digest {
        let mut bytes = Vec::new();
        self.describe(&mut bytes);
        Digest::of(&bytes)
    }

    /// What stands at a relative path under this node, following links that stay under it.
    pub fn at(&self, path: &Path) -> Option<&Node> {
        let mut trail = vec![self];
        let mut ahead: Vec<_> = path.components().rev().collect();
        let mut links = 0;
        while let Some(component) = ahead.pop() {
            match (component, trail.last()?) {
                (Component::CurDir, _) => {}
                (Component::ParentDir, _) => drop(trail.pop()),
                (Component::Normal(name), Self::Folder(children)) => match children.get(name)? {
                    Self::Link(target) if links < MAX_DEPTH => {
                        links += 1;
                        ahead.extend(Path::new(target).components().rev());
                    }
                    child => trail.push(child),
                },
                _ => return None,
            }
        }
        trail.pop()
    }

    pub fn has_links(&self) -> bool {
        match self {
            Self::File { .. } => false,
            Self::Link(_) => true,
            Self::Folder(children) => children.values().any(Self::has_links),
        }
    }

    /// Whether the test holds for the content of every file.
    pub fn all_blobs(&self, test: &mut impl FnMut(&Blob) -> bool) -> bool {
        match self {
            Self::File { blob, .. } => test(blob),
            Self::Link(_) => true,
            Self::Folder(children) => children.values().all(|child| child.all_blobs(test)),
        }
    }
}

fn describe_folder(children: &Children, bytes: &mut Vec<u8>, describe: fn(&Node, &mut Vec<u8>)) {
    bytes.push(b'd');
    for (name, child) in children {
        bytes.extend(name.as_encoded_bytes());
        bytes.push(0);
        describe(child, bytes);
    }
    bytes.push(0);
}
