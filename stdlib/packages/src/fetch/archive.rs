//! Unpacks archives, none of whose entries may write or lead outside the folder.
//!
//! Links are made last, so no entry is written through one. Files are made read-only, since every
//! project that uses a package sees the same ones.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use flate2::read::DeflateDecoder;
use rawzip::CompressionMethod;
use tar::EntryType;

use crate::program::Runner;

const MAX_BYTES: u64 = 16 << 30;
const MAX_ENTRIES: u64 = 1_000_000;
const MAX_LINK: u64 = 4096;

pub(super) struct Unpacker<'a> {
    folder: PathBuf,
    runner: Runner<'a>,
    /// Each link's place in the folder, and its target.
    links: Vec<(PathBuf, PathBuf)>,
    bytes: u64,
    entries: u64,
}

impl<'a> Unpacker<'a> {
    pub fn new(folder: PathBuf, runner: Runner<'a>) -> Result<Self> {
        fs::create_dir(&folder)?;
        Ok(Self { folder: folder.canonicalize()?, runner, links: Vec::new(), bytes: 0, entries: 0 })
    }

    /// Unpacks into the subfolder `under`.
    pub fn tar(&mut self, archive: impl Read, under: &Path) -> Result<()> {
        for entry in tar::Archive::new(archive).entries()? {
            let mut entry = entry?;
            let path = under.join(entry.path()?);
            let target = entry.link_name()?.unwrap_or_default().into_owned();
            let is_executable = entry.header().mode().is_ok_and(|mode| mode & 0o100 != 0);
            match entry.header().entry_type() {
                EntryType::XGlobalHeader => {}
                EntryType::Directory => drop(self.admit(&path)?),
                EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                    self.file(&path, is_executable, &mut entry)?;
                }
                EntryType::Symlink => self.link(&path, target)?,
                EntryType::Link => {
                    let original = self.admit(&under.join(&target))?;
                    let original = File::open(self.folder.join(original));
                    let mut original = original.with_context(|| format!("{path:?} is a link to nothing"))?;
                    self.file(&path, is_executable, &mut original)?;
                }
                _ => bail!("{path:?} in the archive is no file, folder or link"),
            }
        }
        Ok(())
    }

    pub fn zip(&mut self, archive: File) -> Result<()> {
        let mut buffer = vec![0; rawzip::RECOMMENDED_BUFFER_SIZE];
        let archive = rawzip::ZipArchive::from_file(archive, &mut buffer)?;
        let mut entries = archive.entries(&mut buffer);
        while let Some(header) = entries.next_entry()? {
            let path = PathBuf::from(String::from_utf8_lossy(header.file_path().as_ref()).into_owned());
            if header.is_dir() {
                self.admit(&path)?;
                continue;
            }
            let entry = archive.get_entry(header.wayfinder())?;
            let content: Box<dyn Read> = match header.compression_method() {
                CompressionMethod::STORE => Box::new(entry.reader()),
                CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(entry.reader())),
                other => bail!("{path:?} is compressed with {other}, and only deflate can be read"),
            };
            let mut content = entry.verifying_reader(content);
            if header.mode().is_symlink() {
                self.link(&path, io::read_to_string(content.take(MAX_LINK))?.into())?;
            } else {
                self.file(&path, header.mode().permissions() & 0o100 != 0, &mut content)?;
            }
        }
        Ok(())
    }

    pub fn file(&mut self, path: &Path, is_executable: bool, content: &mut dyn Read) -> Result<()> {
        let place = self.admit(path)?;
        let place = self.folder.join(place);
        let mut write = || {
            fs::create_dir_all(place.parent().unwrap_or(&place))?;
            // Of two entries with one name, the later counts.
            let _ = fs::remove_file(&place);
            let mode = if is_executable { 0o555 } else { 0o444 };
            let mut file = File::options().write(true).create_new(true).mode(mode).open(&place)?;
            io::copy(&mut content.take(MAX_BYTES - self.bytes + 1), &mut file)
        };
        self.bytes += write().with_context(|| format!("cannot unpack {path:?}"))?;
        ensure!(self.bytes <= MAX_BYTES, "it holds more than {} GiB", MAX_BYTES >> 30);
        Ok(())
    }

    fn link(&mut self, path: &Path, target: PathBuf) -> Result<()> {
        let place = self.admit(path)?;
        self.links.push((place, target));
        Ok(())
    }

    /// Counts an entry, and gives its place in the folder.
    fn admit(&mut self, path: &Path) -> Result<PathBuf> {
        self.runner.check()?;
        self.entries += 1;
        ensure!(self.entries <= MAX_ENTRIES, "it holds more than {MAX_ENTRIES} files");
        let parts = path.components().filter(|part| *part != Component::CurDir);
        let stays_inside = parts.clone().all(|part| matches!(part, Component::Normal(_)));
        ensure!(stays_inside, "the archive names {path:?}, which is outside its folder");
        Ok(parts.collect())
    }

    /// The one folder that holds everything, as in most releases, or else the empty path.
    pub fn top_folder(&self) -> Result<PathBuf> {
        let entries = fs::read_dir(&self.folder)?.collect::<io::Result<Vec<_>>>()?;
        let [only] = &entries[..] else { return Ok(PathBuf::new()) };
        let top = PathBuf::from(only.file_name());
        let holds_all = only.path().is_dir() && self.links.iter().all(|(place, _)| place.starts_with(&top));
        Ok(if holds_all { top } else { PathBuf::new() })
    }

    /// Makes the links that stay within the subfolder `top`, and gives that folder.
    pub fn finish(self, top: &Path) -> Result<PathBuf> {
        let root = self.folder.join(top);
        for (place, target) in &self.links {
            let place = place.strip_prefix(top)?;
            if !stays_inside(place, target) {
                self.runner
                    .warn(&format!("the link {place:?} is left out, since {target:?} may be outside its package"));
                continue;
            }
            let folder = root.join(place.parent().unwrap_or(place));
            let make = || {
                fs::create_dir_all(&folder)?;
                ensure!(folder.canonicalize()? == folder, "it stands under another link");
                Ok(std::os::unix::fs::symlink(target, root.join(place))?)
            };
            make().with_context(|| format!("cannot unpack the link {place:?}"))?;
        }
        Ok(root)
    }
}

/// A target may climb only at its start, where it passes real folders. A later `..` could follow a link.
fn stays_inside(link: &Path, target: &Path) -> bool {
    let parts = target.components().filter(|part| *part != Component::CurDir);
    let climbs = parts.clone().take_while(|part| *part == Component::ParentDir).count();
    climbs < link.components().count() && parts.skip(climbs).all(|part| matches!(part, Component::Normal(_)))
}
