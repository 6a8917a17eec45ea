//! Finds the step of a build that would run the built-in simulator, and reads its arguments.

use anyhow::{Context, Result, anyhow};
use fud3_evaluator::Build;
use fud3_executor::Artifact;
use fud3_sim::Settings;
use fud3_stdlib::PlannedRun;

use crate::files;

pub(super) struct Made {
    pub design: Vec<u8>,
    /// Whether it is a Calyx program under the harness.
    pub has_harness: bool,
    /// The data file's name and bytes.
    pub data: Option<(String, Vec<u8>)>,
    pub settings: Settings,
}

/// The last run of the built-in simulator: its design and its data if it has any, and all else about it.
pub(super) fn find_run(build: &Build) -> Result<(Vec<Artifact>, Made)> {
    let planned = build.graph.iter().rev().find_map(|(_, action)| PlannedRun::of(action).transpose());
    let planned = planned.context("this does not lead to the built-in simulator")?;
    let PlannedRun { run, design, has_harness, data } = planned.map_err(|error| anyhow!(error))?;
    let settings = run.apply(Settings::new()).map_err(|error| anyhow!(error))?;
    let name = data.as_ref().map(|data| match data {
        Artifact::Source(path) => {
            path.strip_prefix(files::current_folder().unwrap_or_default()).unwrap_or(path).display().to_string()
        }
        _ => "the data that was made".into(),
    });
    let made = Made { design: Vec::new(), has_harness, data: name.map(|name| (name, Vec::new())), settings };
    Ok(([design].into_iter().chain(data).collect(), made))
}
