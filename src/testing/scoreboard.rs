//! Follows the events of a build, and gives each case its verdict as soon as that is known.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use fud3_executor::{ActionId, Artifact, Event, Failure, Graph, Rule};

use super::{Case, Verdict, summary};
use crate::args::RunArgs;
use crate::build::{Cause, Causes, maker, makers, refusal};
use crate::progress::Reporter;

/// A step is pointed out each time that it has run for this much longer.
const SLOW: Duration = Duration::from_secs(60);

pub(super) struct Scoreboard<'a> {
    graph: &'a Graph,
    cases: &'a mut [Case],
    causes: Causes,
    /// The cases whose file each action makes.
    ending_in: HashMap<ActionId, Vec<usize>>,
    /// When each running action began, and how often it has been called slow.
    running: BTreeMap<ActionId, (Instant, u32)>,
    /// The time of each action and of the steps that nothing else needs. None if all were cached.
    spent: Vec<Option<Duration>>,
    shows_passes: bool,
    shows_cached: bool,
}

impl<'a> Scoreboard<'a> {
    pub fn new(graph: &'a Graph, cases: &'a mut [Case], args: &RunArgs) -> Self {
        let mut ending_in: HashMap<_, Vec<_>> = HashMap::new();
        for (index, case) in cases.iter().enumerate() {
            if let Some(action) = case.file.as_ref().and_then(maker) {
                ending_in.entry(action).or_default().push(index);
            }
        }
        Self {
            graph,
            cases,
            causes: Causes::new(graph),
            ending_in,
            running: BTreeMap::new(),
            spent: vec![None; graph.len()],
            shows_passes: args.quiet == 0,
            shows_cached: args.quiet == 0 && args.verbose > 0,
        }
    }

    pub fn start(&self, reporter: &mut Reporter) {
        if self.shows_passes {
            reporter.line(&summary::opening(self.cases));
        }
        self.cases.iter().filter(|case| case.has_failed()).for_each(|case| reporter.line(&summary::status(case, 0)));
    }

    /// The files of the cases that have no verdict yet.
    pub fn open_files(&self) -> impl Iterator<Item = &Artifact> {
        self.cases.iter().filter(|case| matches!(case.verdict, Verdict::NotRun)).filter_map(|case| case.file.as_ref())
    }

    pub fn event(&mut self, event: &Event<'_>, reporter: &mut Reporter) {
        let blocked = self.causes.event(event);
        match *event {
            Event::Planned { .. } => {
                for case in self.cases.iter_mut() {
                    if matches!(&case.verdict, Verdict::Failed(cause) if matches!(**cause, Cause::Failed(_))) {
                        case.verdict = Verdict::NotRun;
                    }
                }
            }
            Event::Started { action, .. } => drop(self.running.insert(action, (Instant::now(), 0))),
            Event::Cached { action, .. } | Event::Finished { action, .. } => {
                self.stop_clock(action);
                if self.causes.of_action(action).is_none() {
                    self.pass(action, reporter);
                }
            }
            Event::Failed(failure) => self.stop_clock(failure.action),
            Event::Cancelled { action, .. } => drop(self.running.remove(&action)),
            Event::Tick => self.point_out_slow_steps(reporter),
            _ => {}
        }
        self.fail(&blocked, reporter);
    }

    /// Fails the cases that `error` kept from starting, so that the others can run. Says whether there were any.
    pub fn refuse(&mut self, error: &anyhow::Error, project: &Path, reporter: &mut Reporter) -> bool {
        let before = self.open_files().count();
        let Some(error) = error.downcast_ref() else { return false };
        // Cases that lack the same thing are shown as one.
        let mut known: HashMap<String, Rc<Cause>> = HashMap::new();
        let mut blocked = Vec::new();
        for (id, action) in self.graph.iter() {
            if let Some(problem) = refusal(action, error, project) {
                let cause = known.entry(problem.clone()).or_insert(Rc::new(Cause::Refused { action: id, problem }));
                blocked.extend(self.causes.add(id, cause.clone()));
            }
        }
        self.fail(&blocked, reporter);
        self.open_files().count() < before
    }

    /// Passes the cases that are sources, of which no event tells.
    pub fn finish(self, reporter: &mut Reporter) {
        for case in self.cases.iter_mut().filter(|case| case.file.as_ref().is_some_and(|file| maker(file).is_none())) {
            case.verdict = Verdict::Passed { is_cached: true };
            if self.shows_cached {
                reporter.line(&summary::status(case, 0));
            }
        }
    }

    fn stop_clock(&mut self, action: ActionId) {
        let own = self.running.remove(&action).map(|(since, _)| since.elapsed());
        let mut needed: Vec<_> = makers(&self.graph[action].inputs).filter(|&it| !self.causes.is_shared(it)).collect();
        needed.dedup();
        let times = needed.into_iter().filter_map(|maker| self.spent[maker.index()]).chain(own);
        self.spent[action.index()] = times.reduce(|sum, time| sum + time).or(self.spent[action.index()]);
    }

    fn pass(&mut self, action: ActionId, reporter: &mut Reporter) {
        let spent = self.spent[action.index()];
        for &index in self.ending_in.get(&action).into_iter().flatten() {
            let case = &mut self.cases[index];
            if matches!(case.verdict, Verdict::NotRun) {
                case.verdict = Verdict::Passed { is_cached: spent.is_none() };
                case.time = spent.unwrap_or_default();
                if self.shows_cached || self.shows_passes && spent.is_some() {
                    reporter.line(&summary::status(case, 0));
                }
            }
        }
    }

    fn fail(&mut self, blocked: &[ActionId], reporter: &mut Reporter) {
        let mut failed = Vec::new();
        for &action in blocked {
            let Some(cause) = self.causes.of_action(action) else { continue };
            let (is_expected, hint) = match &**cause {
                Cause::Failed(failure) => judge(&self.graph[action].rule, failure, failure.action == action),
                Cause::Refused { .. } => (false, None),
            };
            for &index in self.ending_in.get(&action).into_iter().flatten() {
                let case = &mut self.cases[index];
                case.time = self.spent[cause.action().index()].unwrap_or_default();
                if !is_expected {
                    case.verdict = Verdict::Failed(cause.clone());
                    case.hint.clone_from(&hint);
                    failed.push(index);
                } else if matches!(case.verdict, Verdict::NotRun) {
                    case.verdict = Verdict::Passed { is_cached: false };
                    if self.shows_passes {
                        reporter.line(&summary::status(case, 0));
                    }
                }
            }
        }
        failed.sort_unstable();
        for group in summary::by_cause(failed.iter().map(|&index| &self.cases[index])) {
            reporter.line(&summary::status(group[0], group.len() - 1));
        }
    }

    fn point_out_slow_steps(&mut self, reporter: &mut Reporter) {
        for (&action, (since, times)) in &mut self.running {
            if self.shows_passes && since.elapsed() > SLOW * (*times + 1) {
                *times += 1;
                reporter.line(&summary::slow(&reporter.label(self.graph, action), SLOW * *times));
            }
        }
    }
}

/// Whether a case that ends in `rule` expects the failure, and else any advice. `is_own`: that last step failed.
fn judge(rule: &Rule, failure: &Failure, is_own: bool) -> (bool, Option<String>) {
    match fud3_stdlib::testing::expected_failure(rule) {
        Some(pattern) if !is_own => {
            let text = [failure.problem.as_bytes(), b"\n", &failure.log].concat();
            (pattern.is_match(&text), Some(format!("a failure was expected, but one that matches `{pattern}`")))
        }
        _ if failure.is_timeout() => {
            (false, Some("`timeLimit` sets the limit of a case, and `sim.timeout` that of every bench".into()))
        }
        _ => (false, None),
    }
}
