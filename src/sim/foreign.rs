//! Runs a design that has C or a cocotb bench: builds what is missing, and watches the process that runs it.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use fud3_executor::{Artifact, Goal, Graph};
use fud3_sim::{Design, Disk, Sources, foreign};
use fud3_stdlib::Run;

use super::build::Build;
use super::host::Launch;
use super::{c, cocotb};
use crate::guard;
use crate::report::Exit;

/// What the command line asks for, besides the sources.
pub(super) struct Request {
    pub run: Run,
    pub cocotb: Vec<String>,
    pub seed: Option<u32>,
    /// Whether it runs in the sandbox of a build's step.
    pub is_step: bool,
}

/// A compiled design that is given in place of sources. With no C to compile, it needs no cache.
pub(super) fn given_bench(sources: &Sources) -> Option<&Path> {
    match sources.files() {
        [only] if only.extension().is_some_and(|extension| extension == "bench") => Some(only),
        _ => None,
    }
}

pub(super) fn run(mut sources: Sources, request: &Request, build: &mut Build) -> Result<()> {
    let folder = tempfile::Builder::new().prefix("fud3-sim-").tempdir().context("cannot make a temporary folder")?;
    let more_flags = folder.path().join("flags");
    let mut is_last_try = given_bench(&sources).is_some();
    loop {
        let search = (!request.cocotb.is_empty()).then(cocotb::Search::start).transpose()?;
        let mut launch = prepare(&sources, folder.path(), build)?;
        launch.is_cached = !request.is_step;
        launch.run = request.run.clone();
        launch.more_flags = (!is_last_try).then(|| more_flags.clone());
        let tests = search.map(|search| {
            let top = top(&sources, &launch.bench)?;
            search.finish(&request.cocotb, &top, request.seed, folder.path())
        });
        let tests = tests.transpose()?;
        launch.libraries.extend(tests.as_ref().map(|tests| tests.library.clone()));
        let code = launch.supervise(folder.path(), tests.as_ref().map_or(&[], |tests| &tests.variables))?;

        // Only a loaded module knows what its system functions give.
        if !is_last_try && let Ok(flags) = std::fs::read_to_string(&more_flags) {
            sources.read_flags(&flags.lines().map(str::to_owned).collect::<Vec<_>>(), &Disk, &|_| None)?;
            is_last_try = true;
        } else if code != 0 {
            bail!(Exit(code));
        } else {
            return tests.map_or(Ok(()), |tests| tests.verdict());
        }
    }
}

/// Builds all that a run needs. With `out`, the design is left there, and the library of its C beside it.
pub(super) fn compile(sources: &Sources, out: Option<&Path>, build: &mut Build) -> Result<()> {
    let is_bench = |out: &Path| out.extension().is_some_and(|extension| extension == "bench");
    ensure!(out.is_none_or(is_bench), "without `--cc`, `-o` names a compiled design, which should end in .bench");
    let (mut graph, bench, _) = build.compile(sources)?;
    let library = c::library(sources.c(), &[std::env::current_dir()?])?.add(&mut graph, bench.clone());
    let mut goals = Vec::new();
    let made = [(Some(bench), "bench", guard::Kind::Bench), (library, "bench.so", guard::Kind::Library)];
    for (artifact, extension, kind) in made {
        let Some(artifact) = artifact else { continue };
        let destination = out.map(|out| out.with_extension(extension));
        destination.iter().try_for_each(|path| guard::claim(path, kind))?;
        goals.push(Goal { artifact, destination });
    }
    build.run(&graph, &goals).map(drop)
}

/// Puts in `folder` whatever has to be built.
fn prepare(sources: &Sources, folder: &Path, build: &mut Build) -> Result<Launch> {
    let mut launch = Launch { libraries: c::prebuilt(sources.c())?, ..Launch::default() };
    let library = c::library(sources.c(), &[std::env::current_dir()?])?;
    let (mut graph, bench) = match given_bench(sources) {
        Some(path) => {
            ensure!(path.is_file(), "there is no file {}", path.display());
            launch.bench = std::path::absolute(path)?;
            (Graph::default(), Artifact::Source(path.into()))
        }
        None => {
            let (graph, bench, bytes) = build.compile(sources)?;
            launch.bench = folder.join("design.bench");
            std::fs::write(&launch.bench, bytes)?;
            (graph, bench)
        }
    };
    if let Some(artifact) = library.add(&mut graph, bench) {
        let goal = Goal { artifact, destination: None };
        let path = folder.join("library.so");
        std::fs::write(&path, build.run(&graph, &[goal])?.concat())?;
        launch.libraries.push(path);
    }
    Ok(launch)
}

fn top(sources: &Sources, bench: &Path) -> Result<String> {
    if let Some(top) = sources.tops().first() {
        return Ok(top.clone());
    }
    let design = Design::from_bytes(&std::fs::read(bench)?)?;
    Ok(foreign::top(&design).context("the design has no top module")?.to_owned())
}
