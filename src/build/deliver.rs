//! Puts a build's results where they were asked for: in files, on streams, under `out/` and in the kept folder.

use std::borrow::Cow;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use fud3_evaluator::{Build, Goal};
use fud3_executor::{Built, Event, Executor};

use super::{KEPT_FOLDER, Runner, is_failed_step};
use crate::export::Names;
use crate::project::Project;
use crate::{files, guard, report};

/// Even if a step fails, the outputs that the executor has finished are streamed.
pub(super) fn deliver(runner: &mut Runner<'_>, project: &Project, goal: &Goal, build: &Build) -> Result<()> {
    let mut goals = Cow::Borrowed(&build.outputs[..]);
    let mut streams = Vec::new();
    // No target is a device, and a sweep has thousands to look at.
    if !matches!(goal, Goal::Targets(_)) {
        for (index, goal) in goals.to_mut().iter_mut().enumerate() {
            let path = goal.destination.as_ref().map(|path| project.folder.join(path));
            if path.as_deref().is_none_or(files::is_stream) {
                goal.destination = None;
                streams.push((index, path));
            }
        }
    }
    if let Some(folder) = &runner.kept {
        keep(runner, project, goal, build, folder, goals.to_mut())?;
    }

    let (built, outcome) = match runner.execute(build, &goals, &mut |_, _| {}) {
        Ok(built) => (built.into_iter().map(Some).collect(), runner.tabulate(project, goal, build)),
        Err(error) if is_failed_step(&error) => (runner.executor.finished().to_vec(), Err(error)),
        Err(error) => return Err(error),
    };
    let outcome = report::both(outcome, tidy(runner, project, goal, build, &goals, &built));
    runner.reporter.hide();
    let mut made = streams.iter().filter_map(|(index, path)| Some((built[*index].as_ref()?, path.as_deref())));
    outcome.and(made.try_for_each(|(file, path)| stream(&runner.executor, file, path)))
}

/// Adds a goal in `folder` for each file between steps.
fn keep(
    runner: &Runner<'_>,
    project: &Project,
    goal: &Goal,
    build: &Build,
    folder: &Path,
    goals: &mut Vec<fud3_executor::Goal>,
) -> Result<()> {
    let names = Names::of(&project.workspace.plan(goal)?);
    let mut between = names.by_artifact(build);
    between.retain(|(_, name)| !name.is_destination);
    for (artifact, name) in &between {
        goals.push(fud3_executor::Goal { artifact: artifact.clone(), destination: Some(folder.join(&name.text)) });
    }
    super::check_outputs(project, &build.graph, goals, runner.args)?;
    let shown = project.shown(folder);
    let made = std::fs::create_dir_all(project.folder.join(folder));
    made.with_context(|| format!("cannot make the folder {}", shown.display()))?;
    if !folder.ends_with(KEPT_FOLDER) {
        guard::claim_kept(&shown, between.iter().map(|(_, name)| name.text.as_str()))?;
    }
    Ok(())
}

/// Leaves under `out/` nothing of these targets but this build's results, and nothing of targets that are gone.
fn tidy(
    runner: &mut Runner<'_>,
    project: &Project,
    goal: &Goal,
    build: &Build,
    goals: &[fud3_executor::Goal],
    built: &[Option<Built>],
) -> Result<()> {
    let mut show = |event: Event<'_>| runner.reporter.event(&build.graph, &event);
    runner.executor.clear_leftovers(&build.targets, goals, built, &mut show)?;
    // The targets of a description that is loaded for one build are not the project's.
    if let Goal::Targets(names) = goal
        && !project.has_extra_descriptions()
    {
        runner.executor.note_targets(&build.targets, names.is_empty(), &mut show)?;
    }
    Ok(())
}

/// Writes a result to a device, or with no path to standard output.
fn stream(executor: &Executor, file: &Built, path: Option<&Path>) -> Result<()> {
    let mut to: Box<dyn Write> = match path.filter(|&path| path != "/dev/stdout") {
        Some(path) => Box::new(files::stream(path).with_context(|| format!("cannot write {}", path.display()))?),
        None => Box::new(std::io::stdout().lock()),
    };
    executor.copy(file, &mut to)?;
    to.flush().context("cannot write the result")
}
