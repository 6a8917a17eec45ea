//! Builds a goal: lowers it, runs the actions, feeds late tags back, and delivers the outputs.

mod causes;
mod deliver;
mod durations;
mod fetch;
mod record;
mod report;
mod runner;
mod survey;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use fud3_evaluator::{Build, Goal};
use fud3_executor::{Graph, Options};

pub(crate) use self::causes::{Cause, Causes, ancestry, maker, makers, refusal};
pub(crate) use self::fetch::{evaluate, fetch};
pub(crate) use self::report::Report;
pub(crate) use self::runner::{Runner, is_failed_step, is_interrupted, unplaced};
pub(crate) use self::survey::{Reads, Survey, survey};
use crate::args::RunArgs;
use crate::project::Project;
use crate::{guard, interrupt};

/// The folder of `--keep`, under the name that fud2's users know.
pub(crate) const KEPT_FOLDER: &str = ".fud2";

/// Writes each output to its file, or else to standard output.
pub(crate) fn run(project: &mut Project, args: &RunArgs, goal: &Goal) -> Result<()> {
    run_and_list(project, args, goal, None)
}

/// As [`run`], with `sources` as for [`drive`].
pub(crate) fn run_and_list(
    project: &mut Project,
    args: &RunArgs,
    goal: &Goal,
    sources: Option<&mut Vec<PathBuf>>,
) -> Result<()> {
    drive(project, args, goal, sources, |runner, project, build| deliver::deliver(runner, project, goal, build))
}

/// Hands all of a goal's actions to `work`, and writes the reports that `args` ask for.
/// Even after a failure, `sources` gets the user's files that the actions looked at.
pub(crate) fn drive(
    project: &mut Project,
    args: &RunArgs,
    goal: &Goal,
    sources: Option<&mut Vec<PathBuf>>,
    work: impl FnOnce(&mut Runner<'_>, &Project, &Build) -> Result<()>,
) -> Result<()> {
    let _catching = interrupt::catch()?;
    let mut report = Report::begin(args);
    let record = report.as_mut().map(|report| &mut report.record);
    let started = Runner::start(project, args, record, || lower(project, goal, args));
    let built = started.and_then(|(mut runner, first)| {
        if matches!(goal, Goal::Tests(_)) {
            runner.reporter.hide_logs();
        }
        let built = runner.settle(project, goal, first).and_then(|build| work(&mut runner, project, &build));
        let ended = runner.end();
        if let Some(sources) = sources {
            *sources = runner.executor.sources();
        }
        crate::report::both(built, ended)
    });
    match report {
        Some(report) => report.end(built),
        None => built,
    }
}

/// The goal's actions, unless running them would destroy a source.
pub(crate) fn lower(project: &Project, goal: &Goal, args: &RunArgs) -> Result<Arc<Build>> {
    let build = project.workspace.lower(goal)?;
    let outputs = if matches!(goal, Goal::Tests(_)) { &[] } else { &build.outputs[..] };
    check_outputs(project, &build.graph, outputs, args)?;
    Ok(build)
}

fn check_outputs(project: &Project, graph: &Graph, goals: &[fud3_executor::Goal], args: &RunArgs) -> Result<()> {
    let on_the_side: Vec<_> = args.side_files().map(|(path, _)| path).collect();
    guard::check_outputs(project, graph, goals, &on_the_side)
}

/// The executor's options, and the folder that keeps the files in between.
fn options(project: &Project, args: &RunArgs) -> Result<(Options, Option<PathBuf>)> {
    let config = &project.config;
    let keeps = config.flag("keep_build_dir")? || args.keep;
    let kept = args.dir.as_deref().map(|folder| project.locate(folder)).or(keeps.then(|| KEPT_FOLDER.into()));

    let mut options = Options::new(&project.folder);
    (options.cache, options.cache_limit) = config.cache()?;
    options.remote = config.remote()?;
    options.natives = project.natives.clone();
    crate::packages::equip(&mut options, &project.packages);
    options.jobs = args.jobs.map(usize::from);
    options.keep_going = args.keep_going;
    options.force_rebuild = args.force_rebuild;
    options.sandbox = !args.no_sandbox;
    options.keep = kept.as_ref().map(|folder| project.folder.join(folder));
    options.why = args.why;
    options.check_determinism = args.check_determinism;
    options.cancel = interrupt::cancel();
    Ok((options, kept))
}
