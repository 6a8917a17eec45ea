//! Decides whether fud3 may write a file, so that nothing of the user's is lost.
//!
//! A file that is asked for by name, with `-o` or as a target, may replace anything but an input. The inputs that a
//! graph names are checked here, before anything runs. The executor checks the inputs that steps turn out to
//! read. A file that is written on the side may also replace only one of its own [`Kind`], since a flag whose file
//! is left out takes the next word, which is likely to be a source.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use fud3_executor::{Artifact, Goal, Graph};

use crate::files;
use crate::project::Project;

/// Where targets are written.
pub(crate) const OUT: &str = "out";

/// In the folder of `--dir`, the list of the files there that are fud3's.
const KEPT_LIST: &str = ".fud3-kept";

/// What a file that is written on the side holds.
#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Trace,
    Durations,
    Report,
    Junit,
    Golden,
    Ninja,
    Waveform,
    Coverage,
    Bench,
    Library,
}

impl Kind {
    /// What asks for such a file, and what it is called.
    fn writer_and_name(self) -> (&'static str, &'static str) {
        match self {
            Kind::Trace => ("`--trace`", "a trace of a build"),
            Kind::Durations => ("`--csv`", "a table of durations"),
            Kind::Report => ("`--report`", "a page that fud3 wrote"),
            Kind::Junit => ("`--junit`", "a JUnit report"),
            Kind::Golden => ("`--update`", "a golden file"),
            Kind::Ninja => ("`-m gen`", "exported by fud3 or fud2"),
            Kind::Waveform => ("`--wave`", "a waveform"),
            Kind::Coverage => ("`--coverage`", "a file of coverage"),
            Kind::Bench => ("`-o`", "a compiled design"),
            Kind::Library => ("`-o`", "a library"),
        }
    }

    fn is_start(self, start: &[u8]) -> bool {
        let text = String::from_utf8_lossy(start);
        match self {
            Kind::Trace => text.starts_with("{\"traceEvents\":"),
            Kind::Durations => text.starts_with("filename,duration"),
            Kind::Report => fud3_stdlib::is_page(start),
            Kind::Junit => text.starts_with('<') && text.contains("<testsuite"),
            // A description names a golden file on purpose, and any content is possible.
            Kind::Golden => true,
            Kind::Ninja => text.starts_with(crate::export::ninja::HEADER) || text.contains("build-tool = "),
            Kind::Coverage => {
                let is_lcov = text.starts_with("TN:") || text.starts_with("SF:");
                is_lcov || fud3_stdlib::is_page(start) || fud3_sim::coverage::Coverage::is_saved(start)
            }
            Kind::Bench => fud3_sim::Design::is_saved(start),
            Kind::Library => start.starts_with(b"\x7fELF"),
            // An FST file opens with its header block, or with the block that wraps a compressed one.
            Kind::Waveform => text.trim_start().starts_with('$') || matches!(start, [0 | 254, 0, 0, 0, ..]),
        }
    }
}

/// Fails if `path`, which starts from the current folder, holds anything but a file of this kind.
pub(crate) fn claim(path: &Path, kind: Kind) -> Result<()> {
    let (writer, name) = kind.writer_and_name();
    ensure!(!path.is_dir(), "{writer} takes a file, and {} is a folder", path.display());
    if files::is_stream(path) || !path.exists() {
        return Ok(());
    }
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(4096).read_to_end(&mut start));
    read.with_context(|| format!("cannot read {}, which {writer} would replace", path.display()))?;
    ensure!(
        start.is_empty() || kind.is_start(&start),
        "{writer} would replace {}, which is not {name}",
        path.display()
    );
    Ok(())
}

/// Writes a file on the side. `inputs` are the absolute paths of what the build has read.
pub(crate) fn write(path: &Path, kind: Kind, bytes: impl AsRef<[u8]>, inputs: &[PathBuf]) -> Result<()> {
    claim(path, kind)?;
    if path.is_file() && !files::is_stream(path) {
        let real = files::real(path);
        if let Some(input) = inputs.iter().find(|input| input.canonicalize().is_ok_and(|input| input == real)) {
            let input = files::relative(&files::current_folder()?, input);
            bail!("writing {} would replace the input {}", path.display(), input.display());
        }
    }
    files::write(path, bytes)
}

/// Fails if the folder of `--dir` has a file of the user's under one of these names, and else notes them as fud3's.
pub(crate) fn claim_kept<'a>(folder: &Path, names: impl Iterator<Item = &'a str>) -> Result<()> {
    let list = folder.join(KEPT_LIST);
    let mut names: Vec<_> = names.map(|name| (name, folder.join(name).symlink_metadata().is_ok())).collect();
    // The list is read last, since a build beside this one notes each name before it makes the file.
    let listed = files::read_if_there(&list)?.unwrap_or_default();
    let listed: HashSet<_> = listed.lines().collect();
    names.retain(|(name, _)| !listed.contains(name));
    if let Some((name, _)) = names.iter().find(|(_, exists)| *exists) {
        bail!("`--dir` would replace {}, which fud3 did not make; choose another folder", folder.join(name).display());
    }
    let lines: String = names.iter().map(|(name, _)| format!("{name}\n")).collect();
    let noted = File::options().create(true).append(true).open(&list).and_then(|mut to| to.write_all(lines.as_bytes()));
    noted.with_context(|| format!("cannot write {}", list.display()))
}

/// Refuses a build that would write over a file that its graph names, or write one file twice.
/// `on_the_side` start from the current folder.
pub(crate) fn check_outputs(project: &Project, graph: &Graph, goals: &[Goal], on_the_side: &[&Path]) -> Result<()> {
    let mut texts = project.texts_read();
    texts.push(fud3_packages::LOCK_FILE.into());
    let named = graph.iter().flat_map(|(_, action)| &action.inputs).filter_map(|input| match input {
        Artifact::Source(source) => Some(&**source),
        Artifact::Output(..) | Artifact::Literal { .. } => None,
    });
    let sources: Vec<_> = named.chain(texts.iter().map(PathBuf::as_path)).collect();
    let mut destinations: Vec<_> = goals.iter().filter_map(|goal| goal.destination.as_deref()).collect();
    // Following the links of each file of a large sweep would take as long as the rest of an idle build.
    let is_apart = || destinations.iter().all(|path| is_in_out(path)) && !sources.iter().any(|path| is_in_out(path));
    if goals.len() > 100 && is_apart() {
        destinations.clear();
    }
    let on_the_side: Vec<_> = on_the_side.iter().map(|path| project.locate(path)).collect();
    destinations.extend(on_the_side.iter().map(PathBuf::as_path));

    let real = |path: &Path| files::real(&project.folder.join(path));
    let mut written = HashMap::new();
    for path in destinations.into_iter().filter(|path| !files::is_stream(&project.folder.join(path))) {
        // Other projects share these files.
        let is_in_package = project.folder.join(path).starts_with(project.folder.join(fud3_packages::LINKS));
        ensure!(!is_in_package, "writing {} would change a fetched package", path.display());
        if written.insert(real(path), path).is_some() {
            bail!("{} would be written twice", path.display());
        }
    }
    if written.is_empty() {
        return Ok(());
    }
    for source in sources.into_iter().collect::<indexmap::IndexSet<_>>() {
        let real = real(source);
        if let Some(path) = real.ancestors().find_map(|holder| written.get(holder)) {
            bail!("writing {} would replace the input {}", path.display(), source.display());
        }
        // A step that is given the whole project is given the last build's results too.
        if real.is_dir() && !project.folder.starts_with(&real) {
            let is_inside = |file: &Path| file.starts_with(&real) && file.is_file();
            if let Some((_, path)) = written.iter().find(|(file, path)| is_inside(file) && !is_in_out(path)) {
                bail!("writing {} would replace a file of the input {}", path.display(), source.display());
            }
        }
    }
    Ok(())
}

fn is_in_out(path: &Path) -> bool {
    let rest = path.as_os_str().as_encoded_bytes().strip_prefix(OUT.as_bytes());
    rest.is_some_and(|rest| matches!(rest, [] | [b'/', ..]))
}
