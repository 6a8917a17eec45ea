//! A running native's view of the build.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::Attempt;
use crate::digest::Digest;
use crate::engine::{Setback, Stale};
use crate::look::Look;
use crate::node::Node;
use crate::{Anchor, Cancel, Error, File, Memo, disk, found, layout, lock};

/// What a native may ask of the build. It can be shared between threads.
///
/// Whatever is read, listed or found absent through it becomes a dependency of the result.
pub struct Context<'a> {
    attempt: &'a Attempt<'a>,
}

/// What a [`File`] turns out to be.
enum Place<'a> {
    /// Part of an input, so its content is in the key. Sources have an origin.
    Input(&'a Node, Option<PathBuf>),
    /// Any other path among the user's files.
    Source(PathBuf),
    Output,
    Nowhere,
}

impl<'a> Context<'a> {
    pub(crate) fn new(attempt: &'a Attempt<'a>) -> Self {
        Self { attempt }
    }

    /// What to call a file in a message: its path as the user would write it.
    pub fn name(&self, file: &File) -> String {
        let job = self.attempt.job;
        let project = &job.engine.options.project;
        if let Some(path) = found::source_path(job.spelled, file) {
            let anchor = File::at(file.anchor);
            if let Some(start) = found::source_path(job.spelled, &anchor)
                && layout::in_project(&start, project).is_none()
            {
                lock(&self.attempt.found).insert((anchor, Look::Spelling), Some(found::spelling(&start)));
            }
            return layout::shown(&path, project).display().to_string();
        }
        let anchor = match file.anchor {
            Anchor::Input(index) => job.action.inputs.get(index).map(|input| job.plan.name(input, project)),
            Anchor::Output(index) => job.action.rule.outputs.get(index).map(|output| output.name.clone()),
            _ => None,
        };
        Path::new(&anchor.unwrap_or_default()).join(&file.path).components().as_path().display().to_string()
    }

    /// A file's bytes. The error names the file.
    pub fn read(&self, file: &File) -> io::Result<Vec<u8>> {
        self.find(file)?.ok_or_else(|| self.absent(file))
    }

    /// A file's text, by [`decode_text`](crate::decode_text).
    pub fn read_text(&self, file: &File) -> io::Result<String> {
        Ok(crate::decode_text(self.read(file)?))
    }

    /// A file's bytes, or `None` if there is no file there: one step of a search path.
    pub fn find(&self, file: &File) -> io::Result<Option<Vec<u8>>> {
        let engine = self.attempt.job.engine;
        match self.place(file) {
            Place::Input(Node::File { blob, .. }, origin) => {
                let bytes = match &blob.inline {
                    Some(bytes) => return Ok(Some(bytes.to_vec())),
                    None => read_file(&engine.holder(blob, origin.as_deref()))?,
                };
                let bytes = bytes.filter(|bytes| Digest::of(bytes) == blob.digest);
                bytes.map(Some).ok_or_else(|| self.give_up(Stale::of(origin.as_deref())))
            }
            Place::Source(path) => {
                let bytes = read_file(&engine.options.project.join(&path))?;
                self.depend(file, &path, Look::Content, bytes.as_deref().map(Digest::of))?;
                Ok(bytes)
            }
            Place::Output => match self.held_as(file).and_then(|index| lock(&self.attempt.held).get(&index).cloned()) {
                Some(bytes) => Ok(Some(bytes)),
                None => read_file(&self.output_path(file)?),
            },
            Place::Input(..) | Place::Nowhere => Ok(None),
        }
    }

    /// The sorted names in a folder; none if it does not exist.
    pub fn list(&self, folder: &File) -> io::Result<Vec<String>> {
        let files = &self.attempt.job.engine.files;
        match self.place(folder) {
            Place::Input(Node::Folder(children), _) => {
                Ok(children.keys().map(|name| name.to_string_lossy().into()).collect())
            }
            Place::Source(path) => {
                let names = files.names(&path)?;
                self.depend(folder, &path, Look::Names, Some(Digest::of_value(&names)))?;
                Ok(names)
            }
            Place::Output => Ok(files.names(&self.output_path(folder)?)?),
            Place::Input(..) | Place::Nowhere => Ok(Vec::new()),
        }
    }

    /// A path from which to stream an input that is too large to [`read`](Self::read).
    pub fn input_path(&self, file: &File) -> io::Result<PathBuf> {
        let engine = self.attempt.job.engine;
        let (node, origin) = match self.place(file) {
            Place::Input(node, origin) => (node.clone(), origin),
            Place::Source(path) => {
                let Some(Node::File { blob, .. }) = disk::if_present(engine.files.snapshot(&path))? else {
                    self.depend(file, &path, Look::Content, None)?;
                    return Err(self.absent(file));
                };
                self.depend(file, &path, Look::Content, Some(blob.digest))?;
                (Node::plain(blob), Some(path))
            }
            Place::Output => return self.output_path(file),
            Place::Nowhere => return Err(self.absent(file)),
        };
        let mut copy = self.folder()?.join(layout::TEMPORARY).join(disk::unique_name());
        copy.extend(Path::new(&self.name(file)).file_name());
        match engine.materialize(&node, origin.as_deref(), &copy) {
            Ok(()) => Ok(copy),
            Err(Setback::Stale(stale)) => Err(self.give_up(stale)),
            Err(Setback::Error(error)) => Err(error.into()),
        }
    }

    /// Writes an output, or a file under a folder output.
    pub fn write(&self, output: &File, bytes: impl Into<Vec<u8>>) -> io::Result<()> {
        if let Some(index) = self.held_as(output) {
            lock(&self.attempt.held).insert(index, bytes.into());
            return Ok(());
        }
        Ok(overwrite(&self.output_path(output)?, &bytes.into())?)
    }

    /// The path of an output that is written bit by bit. What was written before is there.
    pub fn output_path(&self, output: &File) -> io::Result<PathBuf> {
        let outputs = &self.attempt.job.action.rule.outputs;
        let declared = match output.anchor {
            Anchor::Output(index) if output.path.as_os_str().is_empty() || layout::stays_below(&output.path) => {
                outputs.get(index)
            }
            _ => None,
        };
        let declared = declared.ok_or_else(|| io::Error::other(format!("{} is not an output", self.name(output))))?;
        let mut path = self.folder()?.join(layout::output(declared));
        path.extend(&output.path);
        disk::make_folder(path.parent().unwrap_or(&path))?;
        if let Some(bytes) = self.held_as(output).and_then(|index| lock(&self.attempt.held).remove(&index)) {
            overwrite(&path, &bytes)?;
        }
        Ok(path)
    }

    /// The folder that an action's commands share, and in which its programs start. It is thrown
    /// away at the end. The inputs stand in it only if the action has a program.
    pub fn folder(&self) -> io::Result<PathBuf> {
        Ok(self.attempt.folder()?)
    }

    /// Says that the outputs are worth having even if the action fails, as a waveform up to the failure is. Later
    /// steps then run on them and they are delivered, but they are not cached, and the build still fails.
    pub fn keep_outputs(&self) {
        self.attempt.keeps_outputs.store(true, std::sync::atomic::Ordering::SeqCst);
    }

    /// Adds a line to the action's log, which is shown when it ends and again on a cache hit.
    pub fn warn(&self, message: impl std::fmt::Display) {
        let _ = self.stderr().write_all(format!("{message}\n").as_bytes());
    }

    /// The user's standard output in a `console` action, and otherwise the action's log.
    pub fn stdout(&self) -> Box<dyn Write + Send> {
        if self.console_folder().is_some() { Box::new(io::stdout()) } else { Box::new(self.attempt.log.clone()) }
    }

    /// The user's standard error in a `console` action, and otherwise the action's log.
    pub fn stderr(&self) -> Box<dyn Write + Send> {
        if self.console_folder().is_some() { Box::new(io::stderr()) } else { Box::new(self.attempt.log.clone()) }
    }

    /// The user's real current folder, which only a `console` action may use freely.
    pub fn console_folder(&self) -> Option<&Path> {
        let job = self.attempt.job;
        job.action.rule.console.then_some(&job.engine.options.project)
    }

    /// Reports how far the work has come, as in `progress(cycles, "cycles")`. It is cheap.
    pub fn progress(&self, count: u64, unit: &'static str) {
        self.attempt.job.signals.set_progress(count, unit);
    }

    /// Set on Ctrl-C, on a timeout, and when another action fails. Long work must check it.
    pub fn cancel(&self) -> &Cancel {
        &self.attempt.job.signals.cancel
    }

    pub fn memo(&self) -> Memo {
        self.attempt.job.engine.memo().expect("the program is in the key of the native that asks")
    }

    fn place(&self, file: &File) -> Place<'a> {
        let job = self.attempt.job;
        let input = match file.anchor {
            Anchor::Output(_) if file.path.is_relative() => return Place::Output,
            Anchor::Input(index) => job.keyed.inputs.get(index).and_then(|node| node.at(&file.path)),
            _ => None,
        };
        match (input, found::source_path(job.action, file)) {
            (Some(node), origin) => Place::Input(node, origin),
            (None, Some(path)) => Place::Source(path),
            (None, None) => Place::Nowhere,
        }
    }

    /// The index under which an output can stay in memory, if no program could want it on disk.
    fn held_as(&self, file: &File) -> Option<usize> {
        let job = self.attempt.job;
        let Anchor::Output(index) = file.anchor else { return None };
        let is_file = !job.action.rule.outputs.get(index)?.folder && file.path.as_os_str().is_empty();
        (is_file && !job.recipe.starts_programs).then_some(index)
    }

    fn depend(&self, file: &File, path: &Path, look: Look, seen: Option<Digest>) -> io::Result<()> {
        let job = self.attempt.job;
        job.engine.files.watch(path);
        match lock(&self.attempt.found).insert((file.clone(), look), seen) {
            // No state of the files would give this result again. An uncached one need not.
            Some(before) if before != seen && job.recipe.is_cached() => Err(self.give_up(Stale::Source(path.into()))),
            _ => Ok(()),
        }
    }

    fn give_up(&self, stale: Stale) -> io::Error {
        let _ = self.attempt.stale.set(stale);
        io::Error::other("an input changed while it was being read")
    }

    fn absent(&self, file: &File) -> io::Error {
        io::Error::new(ErrorKind::NotFound, format!("cannot read {}: there is no such file", self.name(file)))
    }
}

/// Only a regular file is read, since a pipe or a device might never end.
fn read_file(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match disk::if_present(disk::attempt("read", path, || path.metadata()))? {
        Some(metadata) if metadata.is_file() => Ok(disk::if_present(disk::read(path))?),
        _ => Ok(None),
    }
}

fn overwrite(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    disk::attempt("write", path, || std::fs::write(path, bytes))
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        match &error {
            Error::Io { error: cause, .. } => Self::new(cause.kind(), error),
            _ => Self::other(error),
        }
    }
}
