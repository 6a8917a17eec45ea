//! `--update`: rewrites the golden files.

use std::collections::HashSet;

use anyhow::Result;
use fud3_evaluator::Build;
use fud3_stdlib::testing::{golden_of, is_same_as_golden};

use super::Case;
use crate::build::{self, Runner};
use crate::files;
use crate::guard::{self, Kind};
use crate::project::Project;

/// Builds each result that a case compares with a golden file, and rewrites the golden files that differ.
/// A result that cannot be built is passed over, since the run that follows reports the failure.
pub(super) fn update(runner: &mut Runner<'_>, project: &Project, build: &Build, cases: &[Case]) -> Result<()> {
    let mut actions = build::ancestry(&build.graph, cases.iter().flat_map(|case| &case.file));
    actions.sort_unstable();
    let (results, paths): (Vec<_>, Vec<_>) = actions.iter().filter_map(|&it| golden_of(&build.graph[it])).unzip();
    let goals: Vec<_> = results.into_iter().map(build::unplaced).collect();
    let files = match runner.execute(build, &goals, &mut |_, _| {}) {
        Ok(files) => files.into_iter().map(Some).collect(),
        Err(error) if build::is_failed_step(&error) => runner.executor.finished().to_vec(),
        Err(error) => return Err(error),
    };
    let (cache, _) = project.config.cache()?;
    let mut inputs = runner.executor.inputs();
    inputs.extend(project.texts_read().iter().map(|path| project.folder.join(path)));

    // Of two results for one file the first is taken, and the other's case fails if they differ.
    let mut seen = HashSet::new();
    for (path, file) in paths.into_iter().zip(files).filter(|&(path, _)| seen.insert(path)) {
        let Some(file) = file else { continue };
        let bytes = runner.executor.read(&file)?;
        let is_in_store = files::real(&project.folder.join(path)).starts_with(files::real(&cache));
        let path = project.shown(path);
        // A fetched package is read-only, and its case fails as it would without `--update`.
        if !is_in_store && !std::fs::read(&path).is_ok_and(|golden| is_same_as_golden(&bytes, &golden)) {
            guard::write(&path, Kind::Golden, bytes, &inputs)?;
            runner.reporter.line(&format!("{:>12} {}", "Updated", path.display()));
        }
    }
    Ok(())
}
