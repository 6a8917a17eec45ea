//! Finds the step of a build that would run the built-in simulator, and makes all that the step is given.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use fud3_evaluator::{Build, Goal};
use fud3_executor::Artifact;
use fud3_sim::Settings;
use fud3_stdlib::PlannedRun;
use tempfile::TempDir;

use crate::args::RunArgs;
use crate::build;
use crate::project::Project;

pub(super) struct Made {
    pub design: Vec<u8>,
    /// Whether the design is a Calyx program under the harness.
    pub has_harness: bool,
    /// The data file's name and bytes.
    pub data: Option<(String, Vec<u8>)>,
    pub settings: Settings,
    /// Holds the files of `sim.files`, for as long as the run lasts.
    pub files: TempDir,
}

/// The last run of the built-in simulator.
pub(super) fn find_run(build: &Build) -> Result<PlannedRun> {
    let planned = build.graph.iter().rev().find_map(|(_, action)| PlannedRun::of(action).transpose());
    planned.context("this does not lead to the built-in simulator")?.map_err(|error| anyhow!(error))
}

/// The design opens its files in `folder`, except for those of `sim.files`.
pub(super) fn make(
    project: &mut Project,
    args: &RunArgs,
    goal: &Goal,
    folder: PathBuf,
    is_covered: bool,
) -> Result<Made> {
    let given = tempfile::tempdir().context("cannot make a temporary folder")?;
    let mut planned = None;
    let fetched = build::fetch(project, args, goal, is_covered, |build| {
        let count = build.outputs.len();
        anyhow::ensure!(count == 1, "this is {count} files, and `:sim` opens one design");
        let run = planned.insert(find_run(build)?);
        let placed = run.files.iter().map(|(name, file)| fud3_executor::Goal {
            artifact: file.clone(),
            destination: Some(given.path().join(name)),
        });
        Ok([&run.design].into_iter().chain(&run.data).map(build::unplaced).chain(placed).collect())
    })?;
    let PlannedRun { run, has_harness, data, files, .. } = planned.context("nothing was planned")?;

    let given_folder = given.path().to_owned();
    let locate = move |path: &Path, _| {
        let path = path.strip_prefix(".").unwrap_or(path);
        if files.iter().any(|(name, _)| path.starts_with(name)) { given_folder.join(path) } else { folder.join(path) }
    };
    let settings = run.apply(Settings::new().locate(locate)).map_err(|error| anyhow!(error))?;
    let name = data.map(|data| match data {
        Artifact::Source(path) => project.shown(&path).display().to_string(),
        _ => "the data that was made".into(),
    });
    let mut fetched = fetched.into_iter();
    let design = fetched.next().unwrap_or_default();
    Ok(Made { design, has_harness, data: name.zip(fetched.next()), settings, files: given })
}
