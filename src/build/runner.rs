//! One build under way: the executor, and all that shows and records what it does.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use fud3_evaluator::{Build, Goal};
use fud3_executor::{Artifact, Built, Error, Event, Executor, Failure, Graph};
use fud3_lang::Diagnostic;

use super::causes::{Cause, Causes, refusal};
use super::durations::Durations;
use super::record::Record;
use crate::args::RunArgs;
use crate::export::Names;
use crate::guard::{self, Kind};
use crate::progress::{Reporter, Settings};
use crate::project::Project;
use crate::report::{self, Mistakes};
use crate::request;

pub(crate) struct Runner<'a> {
    pub args: &'a RunArgs,
    pub executor: Executor,
    pub reporter: Reporter,
    /// The folder that keeps the files between steps, from the project's.
    pub kept: Option<PathBuf>,
    /// The project's folder.
    project: PathBuf,
    durations: Option<Durations>,
    /// The text for `--csv`, once the build is done.
    csv: Option<Vec<u8>>,
    record: Option<&'a mut Record>,
}

/// A file to be read, and put nowhere.
pub(crate) fn unplaced(artifact: &Artifact) -> fud3_executor::Goal {
    fud3_executor::Goal { artifact: artifact.clone(), destination: None }
}

pub(crate) fn is_failed_step(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(Error::Failed(_)))
}

pub(crate) fn is_interrupted(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(Error::Cancelled))
}

impl<'a> Runner<'a> {
    /// Opens the cache while `lower` works, since reading the notes of a large build takes nearly as long.
    pub(super) fn start(
        project: &Project,
        args: &'a RunArgs,
        record: Option<&'a mut Record>,
        lower: impl FnOnce() -> Result<Arc<Build>>,
    ) -> Result<(Self, Arc<Build>)> {
        args.side_files().try_for_each(|(path, kind)| guard::claim(path, kind))?;
        let (mut options, kept) = super::options(project, args)?;
        options.why |= record.is_some();
        let (first, executor) = std::thread::scope(|scope| {
            let executor = scope.spawn(|| Executor::new(options));
            (lower(), executor.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let first = first?;
        let executor = executor?;

        let quiet = args.quiet > 0;
        let verbose = !quiet && (project.config.flag("verbose")? || args.verbose > 0);
        let reporter = Reporter::new(Settings { verbose, quiet, why: args.why, trace: args.trace.is_some() });
        let durations = args.csv.is_some().then(Durations::default);
        let project = project.folder.clone();
        Ok((Self { args, executor, reporter, kept, project, durations, csv: None, record }, first))
    }

    /// Builds the files that evaluation waits for, round by round, until the goal's actions are all known.
    pub(super) fn settle(&mut self, project: &mut Project, goal: &Goal, mut build: Arc<Build>) -> Result<Arc<Build>> {
        loop {
            self.reporter.begin_round(build.clone());
            if let Some(record) = &mut self.record {
                record.take_in(goal, &build, &*project.workspace.states(goal)?, &project.folder);
            }
            if build.awaited.is_empty() {
                request::warn_of_derives(goal, &build.ambiguities);
                build.warnings.iter().for_each(report::diagnostic);
                return Ok(build);
            }
            if let Err(error) = self.resume(project, &build) {
                if is_failed_step(&error) {
                    // The targets that wait have no result now.
                    self.executor.clear_leftovers(&build.targets, &[], &[], &mut |_| {})?;
                }
                return Err(error);
            }
            build = super::lower(project, goal, self.args)?;
        }
    }

    /// Builds the files of one round, and hands each to evaluation, or else its failure.
    pub(super) fn resume(&mut self, project: &mut Project, build: &Build) -> Result<()> {
        let goals: Vec<_> = build.awaited.iter().map(|awaited| unplaced(&awaited.artifact)).collect();
        let mut causes = Causes::new(&build.graph);
        self.executor.set_keep_going(self.args.keep_going || build.awaited.iter().any(|awaited| awaited.may_fail));
        let built = self.execute(build, &goals, &mut |event, _| drop(causes.event(event)));
        self.executor.set_keep_going(self.args.keep_going);
        let files = match built {
            Ok(files) => files.into_iter().map(Some).collect(),
            Err(error) if is_failed_step(&error) && build.awaited.iter().any(|awaited| awaited.may_fail) => {
                self.executor.finished().to_vec()
            }
            Err(error) => return Err(error),
        };

        let mut fatal = indexmap::IndexMap::new();
        for (awaited, file) in build.awaited.iter().zip(files) {
            match (causes.of(&awaited.artifact).map(|cause| &**cause), file) {
                (Some(cause), _) if awaited.may_fail => project.workspace.resume_failed(awaited, &cause.text()),
                (Some(Cause::Failed(failure)), _) => drop(fatal.insert(failure.action, failure.clone())),
                (None, Some(file)) if awaited.needs_text => {
                    project.workspace.resume(awaited, &self.executor.read(&file)?);
                }
                (None, Some(_)) => project.workspace.resume(awaited, &[]),
                _ => return Err(Error::Cancelled.into()),
            }
        }
        if fatal.is_empty() { Ok(()) } else { Err(naming_members(build, fatal.into_values().collect())) }
    }

    /// Brings some files of the present round up to date. `observer` sees each event after the display has.
    pub fn execute(
        &mut self,
        build: &Build,
        goals: &[fud3_executor::Goal],
        observer: &mut dyn FnMut(&Event<'_>, &mut Reporter),
    ) -> Result<Vec<Built>> {
        self.execute_as(build, &build.graph, goals, observer)
    }

    /// The same with a graph that stands in for the build's own, action for action.
    pub fn execute_as(
        &mut self,
        build: &Build,
        graph: &Graph,
        goals: &[fud3_executor::Goal],
        observer: &mut dyn FnMut(&Event<'_>, &mut Reporter),
    ) -> Result<Vec<Built>> {
        let built = self.executor.build(graph, goals, &mut |event| {
            if let Some(durations) = &mut self.durations {
                durations.event(graph, &event);
            }
            if let Some(record) = &mut self.record {
                record.event(&event);
            }
            self.reporter.event(graph, &event);
            observer(&event, &mut self.reporter);
        });
        built.map_err(|error| match error {
            Error::Failed(failures) => naming_members(build, failures),
            error => naming_refused_member(build, error, &self.project),
        })
    }

    /// Runs actions that are no part of the build, and so of no report. Gives each goal's result, if there is one.
    pub fn execute_aside(&mut self, graph: &Graph, goals: &[fud3_executor::Goal]) -> Result<Vec<Option<Built>>> {
        match self.executor.build(graph, goals, &mut |event| self.reporter.event(graph, &event)) {
            Ok(files) => Ok(files.into_iter().map(Some).collect()),
            Err(Error::Failed(_)) => Ok(self.executor.finished().to_vec()),
            Err(error) => Err(error.into()),
        }
    }

    /// Makes the table for `--csv`, if that is asked for.
    pub fn tabulate(&mut self, project: &Project, goal: &Goal, build: &Build) -> Result<()> {
        if let Some(durations) = &self.durations {
            self.csv = Some(durations.csv(build, &Names::of(&project.workspace.plan(goal)?))?);
        }
        Ok(())
    }

    /// Clears the display, and writes the files that were asked for on the side.
    pub(super) fn end(&mut self) -> Result<()> {
        let trace = self.reporter.finish();
        if self.args.side_files().next().is_none() {
            return Ok(());
        }
        let inputs = self.executor.inputs();
        if let Some(record) = &mut self.record {
            record.inputs.clone_from(&inputs);
        }
        if let (Some(path), Some(text)) = (&self.args.trace, trace) {
            guard::write(path, Kind::Trace, text, &inputs)?;
        }
        if let (Some(path), Some(text)) = (&self.args.csv, &self.csv) {
            guard::write(path, Kind::Durations, text, &inputs)?;
        }
        Ok(())
    }
}

/// The executor's error, shown as one message for each failure, which starts with the member that it was for.
fn naming_members(build: &Build, failures: Vec<Failure>) -> anyhow::Error {
    let message = |failure: &Failure| match build.purpose(failure.action) {
        Some(member) => Diagnostic::error(format!("{member}: {failure}")),
        None => Diagnostic::error(failure.to_string()),
    };
    let messages = Mistakes(failures.iter().map(message).collect());
    anyhow::Error::new(Error::Failed(failures)).context(messages)
}

/// An error that kept the build from starting, with the first member that the error stops.
fn naming_refused_member(build: &Build, error: Error, project: &Path) -> anyhow::Error {
    let refused = build.graph.iter().find(|(_, action)| refusal(action, &error, project).is_some());
    match refused.and_then(|(id, _)| build.purpose(id)) {
        Some(member) => {
            let message = Diagnostic::error(format!("{member}: {error}"));
            anyhow::Error::new(error).context(Mistakes::from(message))
        }
        None => error.into(),
    }
}
