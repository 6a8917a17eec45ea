//! Builds a goal: lowers it, runs the actions, feeds late tags back, and delivers the outputs.

mod durations;
mod fetch;
mod protect;
mod record;
mod report;

use std::borrow::Cow;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use fud3_evaluator::{Build, Goal};
use fud3_executor::{Artifact, Built, Event, Executor, Graph, Options};

use self::durations::Durations;
pub(crate) use self::fetch::fetch;
use self::protect::protect_sources;
use self::record::Record;
pub(crate) use self::report::Report;
use crate::args::RunArgs;
use crate::export::Names;
use crate::progress::{Reporter, Settings};
use crate::project::Project;
use crate::{files, interrupt, request};

/// The folder of `--keep`, under the name that fud2's users know.
pub(crate) const KEPT_FOLDER: &str = ".fud2";

/// Writes each output to its file, or else to standard output.
pub(crate) fn run(project: &mut Project, args: &RunArgs, goal: &Goal) -> Result<()> {
    run_and_list(project, args, goal, None)
}

/// The same. Even if it fails, it leaves in `sources` the user's files that the actions looked at.
pub(crate) fn run_and_list(
    project: &mut Project,
    args: &RunArgs,
    goal: &Goal,
    sources: Option<&mut Vec<PathBuf>>,
) -> Result<()> {
    let _catching = interrupt::catch()?;
    let mut report = Report::begin(args)?;
    let built = run_and_record(project, args, goal, sources, report.as_mut().map(|report| &mut report.record));
    match report {
        Some(report) => report.end(built),
        None => built,
    }
}

fn run_and_record(
    project: &mut Project,
    args: &RunArgs,
    goal: &Goal,
    sources: Option<&mut Vec<PathBuf>>,
    record: Option<&mut Record>,
) -> Result<()> {
    let (mut runner, first) = Runner::start(project, args, record, || lower(project, goal, args))?;
    let built = runner.settle(project, goal, first).and_then(|build| runner.finish(project, goal, &build));
    let reported = runner.reporter.finish();
    if let Some(sources) = sources {
        *sources = runner.executor.sources();
    }
    let streams = built?;
    reported?;
    streams.iter().try_for_each(|(file, path)| deliver(&runner.executor, file, path.as_deref()))
}

/// The goal's actions, unless running them would destroy a source.
pub(crate) fn lower(project: &Project, goal: &Goal, args: &RunArgs) -> Result<Arc<Build>> {
    let build = project.workspace.lower(goal)?;
    protect_sources(project, &build.graph, &build.outputs, args)?;
    Ok(build)
}

/// The executor's options, and the folder that keeps the files in between.
fn options(project: &Project, args: &RunArgs) -> Result<(Options, Option<PathBuf>)> {
    let config = &project.config;
    let keeps = config.flag("keep_build_dir")? || args.keep;
    let kept = args.dir.clone().or(keeps.then(|| KEPT_FOLDER.into()));

    let mut options = Options::new(&project.folder);
    (options.cache, options.cache_limit) = config.cache()?;
    options.remote = config.remote()?;
    options.natives = project.natives.clone();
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

struct Runner<'a> {
    args: &'a RunArgs,
    executor: Executor,
    reporter: Reporter,
    durations: Option<Durations>,
    record: Option<&'a mut Record>,
    kept: Option<PathBuf>,
}

/// An output that is not put in place but streamed: to a device, or with no path to standard output.
type Stream = (Built, Option<PathBuf>);

impl<'a> Runner<'a> {
    /// Opens the cache while `lower` works, since reading the notes of a large build takes nearly as long.
    fn start(
        project: &Project,
        args: &'a RunArgs,
        record: Option<&'a mut Record>,
        lower: impl FnOnce() -> Result<Arc<Build>>,
    ) -> Result<(Self, Arc<Build>)> {
        let (mut options, kept) = options(project, args)?;
        options.why |= record.is_some();
        let (first, executor) = std::thread::scope(|scope| {
            let executor = scope.spawn(|| Executor::new(options));
            (lower(), executor.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let (first, executor) = (first?, executor?);

        let config = &project.config;
        let (verbose, quiet) = (config.flag("verbose")? || args.verbose > 0, args.quiet > 0);
        let reporter =
            Reporter::new(Settings { verbose: verbose && !quiet, quiet, why: args.why, trace: args.trace.clone() });
        let durations = args.csv.is_some().then(Durations::default);
        Ok((Self { args, executor, reporter, durations, record, kept }, first))
    }

    /// Tells the record of the graph whose events come next.
    fn begin_round(&mut self, project: &Project, goal: &Goal, build: &Build) -> Result<()> {
        if let Some(record) = &mut self.record {
            record.take_in(build, &*project.workspace.states(goal)?, &project.folder);
        }
        Ok(())
    }

    fn execute(&mut self, graph: &Graph, goals: &[fud3_executor::Goal]) -> Result<Vec<Built>> {
        Ok(self.executor.build(graph, goals, &mut |event| {
            if let Some(durations) = &mut self.durations {
                durations.event(graph, &event);
            }
            if let Some(record) = &mut self.record {
                record.event(&event);
            }
            self.reporter.event(graph, event);
        })?)
    }

    /// Builds the files whose late tags the plan waits for, round by round, until it is whole.
    fn settle(&mut self, project: &mut Project, goal: &Goal, mut build: Arc<Build>) -> Result<Arc<Build>> {
        while !build.awaited.is_empty() {
            self.begin_round(project, goal, &build)?;
            let unplaced = |artifact: &Artifact| fud3_executor::Goal { artifact: artifact.clone(), destination: None };
            let goals: Vec<_> = build.awaited.iter().map(|awaited| unplaced(&awaited.artifact)).collect();
            for (awaited, file) in build.awaited.iter().zip(self.execute(&build.graph, &goals)?) {
                project.workspace.resume(awaited, &self.executor.read(&file)?);
            }
            build = lower(project, goal, self.args)?;
        }
        Ok(build)
    }

    fn finish(&mut self, project: &Project, goal: &Goal, build: &Build) -> Result<Vec<Stream>> {
        request::warn_of_derives(goal, &build.ambiguities);
        let mut goals = Cow::Borrowed(&build.outputs[..]);
        let mut streams = Vec::new();
        // No target is a device, and a sweep has thousands to look at.
        if !matches!(goal, Goal::Targets(_)) {
            let is_stream = |goal: &fud3_executor::Goal| goal.destination.as_deref().is_none_or(files::is_stream);
            let streamed = goals.to_mut().iter_mut().enumerate().filter(|(_, goal)| is_stream(goal));
            streams.extend(streamed.map(|(index, goal)| (index, goal.destination.take())));
        }

        let needs_names = self.kept.is_some() || self.durations.is_some();
        let names = needs_names.then(|| project.workspace.plan(goal)).transpose()?.map(|plan| Names::of(&plan));
        if let (Some(folder), Some(names)) = (&self.kept, &names) {
            std::fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
            for (artifact, name) in names.by_artifact(build).into_iter().filter(|(_, name)| !name.is_destination) {
                goals.to_mut().push(fud3_executor::Goal { artifact, destination: Some(folder.join(&name.text)) });
            }
            protect_sources(project, &build.graph, &goals, self.args)?;
        }

        self.begin_round(project, goal, build)?;
        let built = self.execute(&build.graph, &goals)?;
        let mut report = |event: Event<'_>| self.reporter.event(&build.graph, event);
        self.executor.clear_leftovers(&build.targets, &goals, &built, &mut report)?;
        if let (Some(file), Some(durations), Some(names)) = (&self.args.csv, &self.durations, &names) {
            files::write(file, durations.csv(build, names)?)?;
        }
        Ok(streams.into_iter().map(|(index, path)| (built[index].clone(), path)).collect())
    }
}

fn deliver(executor: &Executor, file: &Built, path: Option<&Path>) -> Result<()> {
    let mut to: Box<dyn Write> = match path.filter(|&path| path != "/dev/stdout") {
        Some(path) => Box::new(files::stream(path).with_context(|| format!("cannot write {}", path.display()))?),
        None => Box::new(std::io::stdout().lock()),
    };
    executor.copy(file, &mut to)?;
    to.flush().context("cannot write the result")
}
