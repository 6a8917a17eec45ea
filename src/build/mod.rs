//! Builds a goal: lowers it, runs the actions, feeds late tags back, and delivers the outputs.

mod durations;
mod fetch;
mod record;
mod report;

use std::borrow::Cow;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use fud3_evaluator::{Build, Goal};
use fud3_executor::{Artifact, Built, Event, Executor, Graph, Options, Target};

use self::durations::Durations;
pub(crate) use self::fetch::fetch;
use self::record::Record;
pub(crate) use self::report::Report;
use crate::args::RunArgs;
use crate::export::Names;
use crate::guard::{self, Kind};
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
    let mut report = Report::begin(args);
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
    let mut streams = Vec::new();
    let built =
        runner.settle(project, goal, first).and_then(|build| runner.deliver(project, goal, &build, &mut streams));
    let ended = runner.end();
    if let Some(sources) = sources {
        *sources = runner.executor.sources();
    }
    let streamed = streams.iter().try_for_each(|(file, path)| stream(&runner.executor, file, path.as_deref()));
    crate::report::both(built, ended).and(streamed)
}

/// The goal's actions, unless running them would destroy a source.
pub(crate) fn lower(project: &Project, goal: &Goal, args: &RunArgs) -> Result<Arc<Build>> {
    let build = project.workspace.lower(goal)?;
    check_outputs(project, &build.graph, &build.outputs, args)?;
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

struct Runner<'a> {
    args: &'a RunArgs,
    executor: Executor,
    reporter: Reporter,
    durations: Option<Durations>,
    record: Option<&'a mut Record>,
    kept: Option<PathBuf>,
    /// The text for `--csv`, once the build is done.
    csv: Option<Vec<u8>>,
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
        args.side_files().try_for_each(|(path, kind)| guard::claim(path, kind))?;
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
            Reporter::new(Settings { verbose: verbose && !quiet, quiet, why: args.why, trace: args.trace.is_some() });
        let durations = args.csv.is_some().then(Durations::default);
        Ok((Self { args, executor, reporter, durations, record, kept, csv: None }, first))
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

    /// Builds the outputs and puts them in place. Even if that fails, it leaves in `streams` those that were made.
    fn deliver(&mut self, project: &Project, goal: &Goal, build: &Build, streams: &mut Vec<Stream>) -> Result<()> {
        request::warn_of_derives(goal, &build.ambiguities);
        let mut goals = Cow::Borrowed(&build.outputs[..]);
        let mut streamed = Vec::new();
        // No target is a device, and a sweep has thousands to look at.
        if !matches!(goal, Goal::Targets(_)) {
            for (index, goal) in goals.to_mut().iter_mut().enumerate() {
                let path = goal.destination.as_ref().map(|path| project.folder.join(path));
                if path.as_deref().is_none_or(files::is_stream) {
                    goal.destination = None;
                    streamed.push((index, path));
                }
            }
        }

        let needs_names = self.kept.is_some() || self.durations.is_some();
        let names = needs_names.then(|| project.workspace.plan(goal)).transpose()?.map(|plan| Names::of(&plan));
        if let (Some(folder), Some(names)) = (&self.kept, &names) {
            self.keep(project, folder, build, names, goals.to_mut())?;
        }

        self.begin_round(project, goal, build)?;
        let (built, outcome) = match self.execute(&build.graph, &goals) {
            Ok(built) => (built.into_iter().map(Some).collect(), Ok(())),
            Err(error) if is_failed_step(&error) => (self.executor.finished().to_vec(), Err(error)),
            Err(error) => return Err(error),
        };
        streams.extend(streamed.into_iter().filter_map(|(index, path)| Some((built[index].clone()?, path))));
        if let (Ok(()), Some(durations), Some(names)) = (&outcome, &self.durations, &names) {
            self.csv = Some(durations.csv(build, names)?);
        }
        crate::report::both(outcome, self.tidy(project, goal, build, &goals, &built))
    }

    /// Adds a goal for each file between steps.
    fn keep(
        &self,
        project: &Project,
        folder: &Path,
        build: &Build,
        names: &Names,
        goals: &mut Vec<fud3_executor::Goal>,
    ) -> Result<()> {
        let mut between = names.by_artifact(build);
        between.retain(|(_, name)| !name.is_destination);
        for (artifact, name) in &between {
            goals.push(fud3_executor::Goal { artifact: artifact.clone(), destination: Some(folder.join(&name.text)) });
        }
        check_outputs(project, &build.graph, goals, self.args)?;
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
        &mut self,
        project: &Project,
        goal: &Goal,
        build: &Build,
        goals: &[fud3_executor::Goal],
        built: &[Option<Built>],
    ) -> Result<()> {
        let whole = |(path, goals): &(PathBuf, std::ops::Range<usize>)| Target {
            path: path.clone(),
            goals: goals.clone(),
            is_whole: true,
        };
        let targets: Vec<_> = build.targets.iter().map(whole).collect();
        let mut report = |event: Event<'_>| self.reporter.event(&build.graph, event);
        self.executor.clear_leftovers(&targets, goals, built, &mut report)?;
        // The targets of a description that is loaded for one build are not the project's.
        if let (Goal::Targets(names), false) = (goal, project.has_extra_descriptions()) {
            self.executor.note_targets(&targets, names.is_empty(), &mut report)?;
        }
        Ok(())
    }

    /// Clears the display, and writes the files that were asked for on the side.
    fn end(&mut self) -> Result<()> {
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

fn is_failed_step(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(fud3_executor::Error::Failed(_)))
}

fn stream(executor: &Executor, file: &Built, path: Option<&Path>) -> Result<()> {
    let mut to: Box<dyn Write> = match path.filter(|&path| path != "/dev/stdout") {
        Some(path) => Box::new(files::stream(path).with_context(|| format!("cannot write {}", path.display()))?),
        None => Box::new(std::io::stdout().lock()),
    };
    executor.copy(file, &mut to)?;
    to.flush().context("cannot write the result")
}
