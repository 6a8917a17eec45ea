//! `fud3 test`: builds each case of some tests, and tells how each fared.

mod coverage;
mod evidence;
mod golden;
mod junit;
mod scoreboard;
mod summary;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use fud3_evaluator::{Build, Goal, Member};
use fud3_executor::{Artifact, Graph, quote};
use fud3_stdlib::testing::BENCH_TIMEOUT;

use self::scoreboard::Scoreboard;
use crate::args::{BuildArgs, Mode};
use crate::build::{self, Cause, Runner};
use crate::coverage::Threshold;
use crate::guard::{self, Kind};
use crate::project::Project;
use crate::report::{self, Exit};
use crate::{Plugins, modes};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Tests, or cases such as `smoke.3` [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Print the name of each case, and run none
    #[arg(long, conflicts_with_all = ["junit", "update", "watch", "coverage", "coverage_min"])]
    list: bool,
    /// Write the results as JUnit XML, for CI
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Take only the I-th of N equal shares of the cases, counting from 1
    #[arg(long, value_name = "I/N", value_parser = Shard::parse)]
    shard: Option<Shard>,
    /// Rewrite each golden file that differs from its result
    #[arg(long)]
    update: bool,
    /// Merge the coverage of the cases that pass, print the totals, and write out/coverage.html, .info and .cov
    #[arg(long)]
    coverage: bool,
    /// Do that, and fail below a percentage of all or of one kind, such as 90 or line=100
    #[arg(long, value_name = "[KIND=]PERCENT", value_parser = Threshold::parse)]
    coverage_min: Vec<Threshold>,
    #[command(flatten)]
    build: BuildArgs,
}

#[derive(Clone, Copy)]
struct Shard {
    /// From 0.
    index: usize,
    count: usize,
}

impl Shard {
    fn parse(text: &str) -> Result<Self, &'static str> {
        let numbers = text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
        match numbers {
            Some((number, count)) if (1..=count).contains(&number) => Ok(Self { index: number - 1, count }),
            _ => Err("it should be I/N, with I from 1 to N, such as 2/4"),
        }
    }

    /// The cases are dealt out in the order of their names, which is the same on every machine.
    fn select(self, cases: &mut Vec<Case>) {
        let mut names: Vec<_> = cases.iter().map(|case| case.name.clone()).collect();
        names.sort_unstable();
        cases.retain(|case| names.binary_search(&case.name).is_ok_and(|place| place % self.count == self.index));
    }
}

/// One file of a test.
struct Case {
    name: String,
    /// The options that set the case apart.
    options: Vec<(String, String)>,
    /// None if the case could not be evaluated.
    file: Option<Artifact>,
    verdict: Verdict,
    /// Follows the text of a failure.
    hint: Option<String>,
    /// Spent in the steps that no other case shares.
    time: Duration,
    /// The files under `out/failed`, from the current folder.
    log: Option<PathBuf>,
    waveform: Option<PathBuf>,
}

enum Verdict {
    NotRun,
    Passed {
        is_cached: bool,
    },
    Failed(Rc<Cause>),
    /// With the mistakes of its evaluation, drawn.
    Broken(String),
}

impl Case {
    fn all(build: &Build) -> Vec<Case> {
        let case = |name: &str, options: &[(String, String)], file, verdict| Case {
            name: name.into(),
            options: options.into(),
            file,
            verdict,
            hint: None,
            time: Duration::ZERO,
            log: None,
            waveform: None,
        };
        let members = build.members();
        let sound = members.iter().zip(&build.outputs).map(|(Member { name, options, .. }, output)| {
            case(name, options, Some(output.artifact.clone()), Verdict::NotRun)
        });
        let broken = build.broken.iter().map(|(name, error)| case(name, &[], None, Verdict::Broken(error.to_string())));
        sound.chain(broken).collect()
    }

    /// The text of the failure, if there is one.
    fn failure(&self) -> Option<String> {
        match &self.verdict {
            Verdict::NotRun | Verdict::Passed { .. } => None,
            Verdict::Failed(cause) => {
                Some(self.hint.iter().fold(cause.text(), |text, hint| format!("{text}\nhint: {hint}")))
            }
            Verdict::Broken(mistakes) => Some(mistakes.clone()),
        }
    }

    fn has_failed(&self) -> bool {
        matches!(self.verdict, Verdict::Failed(_) | Verdict::Broken(_))
    }
}

/// `folder` is that of `-C`.
pub(crate) fn run(plugins: &Plugins, mut args: Args, folder: Option<&Path>) -> Result<()> {
    args.build.run.keep_going = true;
    args.build.sources.defaults.push((BENCH_TIMEOUT.0.into(), BENCH_TIMEOUT.1.into()));
    args.junit.iter().try_for_each(|path| guard::claim(path, Kind::Junit))?;
    let goal = Goal::Tests(args.names.clone());
    if args.build.mode != Mode::Run {
        return modes::run(plugins, &args.build, |_| Ok(goal));
    }
    let flags = shared_flags(&args, folder);
    modes::run_with(plugins, &args.build, |_| Ok(goal), &|project, goal, sources| {
        let began = Instant::now();
        let mut is_reported = false;
        let outcome = build::drive(project, &args.build.run, goal, sources, |runner, project, build| {
            let mut cases = Case::all(build);
            // Most likely a `glob` has found nothing, which must not pass for a success.
            ensure!(args.list || !cases.is_empty(), "there is no case to run, since each of these tests is empty");
            args.shard.iter().for_each(|shard| shard.select(&mut cases));
            if args.list {
                return report::print(cases.iter().map(|case| format!("{}\n", case.name)).collect::<String>());
            }
            let is_covered = args.coverage || !args.coverage_min.is_empty();
            let covered = is_covered.then(|| fud3_stdlib::coverage::instrument(&build.graph));
            let ended = run_cases(runner, project, &args, build, covered.as_ref().unwrap_or(&build.graph), &mut cases);
            if ended.as_ref().is_err_and(|error| !build::is_interrupted(error)) && !cases.iter().any(Case::has_failed) {
                return ended;
            }
            runner.tabulate(project, goal, build)?;
            runner.reporter.hide();
            report::line(summary::ending(&cases, began.elapsed(), &flags));
            if let Some(path) = &args.junit {
                is_reported = true;
                guard::write(path, Kind::Junit, junit::of_cases(&cases, began.elapsed()), &runner.executor.inputs())?;
            }
            ended?;
            if let Some(graph) = &covered {
                let merged = coverage::merge(runner, graph, &cases)?;
                coverage::publish(&merged, project)?;
                args.coverage_min.iter().try_for_each(|threshold| threshold.check(&merged))?;
            }
            if cases.iter().any(Case::has_failed) { Err(Exit(1).into()) } else { Ok(()) }
        });
        // An earlier report must not pass for this run's.
        if !is_reported
            && let Err(error) = &outcome
            && let Some(path) = &args.junit
        {
            let text = junit::of_error(&report::Mistakes(report::diagnostics(error)).to_string());
            return report::both(outcome, guard::write(path, Kind::Junit, text, &[]));
        }
        outcome
    })
}

/// Gives each case a verdict, and leaves the evidence of each failure. After an error, some cases have not run.
/// `graph` stands in for the build's own, action for action.
fn run_cases(
    runner: &mut Runner<'_>,
    project: &Project,
    args: &Args,
    build: &Build,
    graph: &Graph,
    cases: &mut [Case],
) -> Result<()> {
    let is_whole = args.names.is_empty() && args.shard.is_none();
    evidence::clear(project, cases, is_whole)?;
    if args.update {
        golden::update(runner, project, build, cases)?;
    }
    let mut scoreboard = Scoreboard::new(graph, cases, runner.args);
    scoreboard.start(&mut runner.reporter);
    loop {
        let goals: Vec<_> = scoreboard.open_files().map(build::unplaced).collect();
        match runner.execute_as(build, graph, &goals, &mut |event, reporter| scoreboard.event(event, reporter)) {
            Ok(_) => break,
            Err(error) if build::is_failed_step(&error) => break,
            Err(error) if scoreboard.refuse(&error, &project.folder, &mut runner.reporter) => {}
            Err(error) => return Err(error),
        }
    }
    scoreboard.finish(&mut runner.reporter);
    evidence::gather(runner, project, &build.graph, cases)
}

/// The flags that another command needs to mean the same case, each after a space.
fn shared_flags(args: &Args, folder: Option<&Path>) -> String {
    let sources = &args.build.sources;
    let path = |path: &Path| quote(path);
    let mut flags = String::new();
    flags.extend(folder.map(|folder| format!(" -C {}", path(folder))));
    flags.extend(sources.set.iter().map(|(key, value)| format!(" -s {}", quote(format!("{key}={value}")))));
    flags.extend(sources.load.iter().map(|file| format!(" --load {}", path(file))));
    flags.extend(sources.no_std.then_some(" --no-std"));
    flags
}
