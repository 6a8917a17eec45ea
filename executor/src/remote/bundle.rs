//! Ships an environment to a worker, as one archive.
//!
//! An installed environment holds its own path in scripts and in binaries alike. The worker unpacks it at a
//! path of the very same length, so replacing the one path by the other moves no byte of any file.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::engine::Engine;
use crate::node::{Blob, Node};
use crate::{Environment, Error, Installer, disk, layout, lock};

/// The archive stands in the environment's own folder, so that the two are collected together.
const ARCHIVE: &str = ".bundle.tar";

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Bundle {
    identity: String,
    /// Where the environment is on the machine that sent it.
    folder: PathBuf,
    pub blob: Blob,
}

/// The bundles of one build, by their environments' identities.
#[derive(Default)]
pub(super) struct Bundles(Mutex<HashMap<String, Bundle>>);

impl Bundles {
    pub fn get(&self, environment: &Environment, folder: &Path, engine: &Engine) -> Result<Bundle, Error> {
        let mut known = lock(&self.0);
        if let Some(bundle) = known.get(&environment.identity) {
            return Ok(bundle.clone());
        }
        let archive = folder.join(ARCHIVE);
        if !archive.exists() {
            disk::remove_abandoned(folder);
            disk::replace(&archive, |new| disk::attempt("write", &archive, || pack(folder, new)))?;
        }
        let Node::File { blob, .. } = engine.files.snapshot(&archive)? else {
            return Err(Error::Environment(format!("{} is not a file", archive.display())));
        };
        let bundle = Bundle { identity: environment.identity.clone(), folder: folder.into(), blob };
        Ok(known.entry(environment.identity.clone()).or_insert(bundle).clone())
    }
}

impl Bundle {
    pub fn archive(&self) -> PathBuf {
        self.folder.join(ARCHIVE)
    }

    fn unpack(&self, archive: &Path, to: &Path) -> io::Result<()> {
        let old = memchr::memmem::Finder::new(self.folder.as_os_str().as_bytes());
        let relocate = |bytes: &mut [u8]| {
            for at in Vec::from_iter(old.find_iter(bytes)) {
                bytes[at..at + old.needle().len()].copy_from_slice(to.as_os_str().as_bytes());
            }
        };
        let mut bytes = Vec::new();
        for entry in tar::Archive::new(BufReader::new(File::open(archive)?)).entries()? {
            let mut entry = entry?;
            let name = entry.path()?;
            if !layout::stays_below(&name) {
                return Err(io::Error::other(format!("it names {}", name.display())));
            }
            let path = to.join(name);
            let header = entry.header().clone();
            if header.entry_type().is_dir() {
                disk::make_folder(&path)?;
            } else if let Some(target) = entry.link_name_bytes() {
                let mut target = target.into_owned();
                relocate(&mut target);
                disk::link(&path, Path::new(OsStr::from_bytes(&target)))?;
            } else {
                bytes.clear();
                entry.read_to_end(&mut bytes)?;
                relocate(&mut bytes);
                let mut file = disk::create(&path, header.mode()? & 0o100 != 0)?;
                file.write_all(&bytes)?;
                // Python trusts a compiled module only if its source has kept its time.
                file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(header.mtime()?))?;
            }
        }
        Ok(())
    }
}

fn pack(folder: &Path, archive: &Path) -> io::Result<()> {
    let mut builder = tar::Builder::new(BufWriter::new(File::create(archive)?));
    builder.follow_symlinks(false);
    builder.sparse(false);
    // No package has a hidden file at the top, and the archive itself is one.
    for (name, kind) in disk::list(folder)?.into_iter().filter(|(name, _)| !name.as_bytes().starts_with(b".")) {
        if kind.is_dir() {
            builder.append_dir_all(&name, folder.join(&name))?;
        } else {
            builder.append_path_with_name(folder.join(&name), &name)?;
        }
    }
    builder.into_inner()?.flush()
}

/// Unpacks the bundles that stand in a worker's folder `root`, and gives what finds them.
pub(super) fn unpack_all(bundles: &[Bundle], root: &Path) -> Result<Installer, Error> {
    let mut folders = HashMap::new();
    for (index, bundle) in bundles.iter().enumerate() {
        let mut folder = OsString::from(root.join(format!("scratch/{index}")));
        let Some(padding) = bundle.folder.as_os_str().len().checked_sub(folder.len()) else {
            return Err(Error::Environment(format!("its folder has a longer path than {}", bundle.folder.display())));
        };
        // A single name may not be very long.
        folder.push((1..=padding).map(|at| if at % 200 == 0 && at < padding { '/' } else { '_' }).collect::<String>());
        let folder = PathBuf::from(folder);
        disk::make_folder(&folder)?;
        disk::attempt("unpack", &folder, || bundle.unpack(&root.join(bundle.blob.digest.to_string()), &folder))?;
        folders.insert(bundle.identity.clone(), folder);
    }
    Ok(Arc::new(move |environment| folders.get(&environment.identity).cloned().ok_or_else(|| "it was not sent".into())))
}
