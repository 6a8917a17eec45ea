//! Finds out which of the user's files each step of a goal reads, and runs as few steps as that allows.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use fud3_evaluator::{Build, Goal};
use fud3_executor::{Action, Artifact};
use fud3_stdlib::testing::{self, Reading};

use super::{Runner, ancestry, is_interrupted, maker, unplaced};
use crate::args::RunArgs;
use crate::interrupt;
use crate::project::Project;

/// What one step reads. The paths start from the project's folder.
#[derive(Default)]
pub(crate) struct Reads {
    /// The files and folders that the step is given.
    pub named: Vec<PathBuf>,
    /// What the step looked for when it ran, such as includes, whether they were there or not.
    pub found: Vec<PathBuf>,
    /// Whether the step can open files by itself, and has not run on its present inputs.
    pub may_be_more: bool,
}

#[derive(Default)]
pub(crate) struct Survey {
    /// Each round of evaluation, with the reads of each action. All but the last made files that evaluation read.
    rounds: Vec<(Arc<Build>, Vec<Reads>)>,
    /// The members that are sources, and so have no step.
    sources: Vec<Reads>,
    /// What ended the survey early.
    pub failure: Option<anyhow::Error>,
}

/// Only an interrupt is an error.
pub(crate) fn survey(project: &mut Project, args: &RunArgs, goal: &Goal) -> Result<Survey> {
    let _catching = interrupt::catch()?;
    let mut survey = Survey::default();
    let outcome = survey.fill(project, args, goal);
    if survey.rounds.iter().any(|(build, _)| !build.awaited.is_empty()) {
        // The next survey must wait for these files too, or it would miss what they are made from.
        project.workspace.refresh();
    }
    match outcome {
        Err(error) if is_interrupted(&error) => Err(error),
        outcome => Ok(Survey { failure: outcome.err(), ..survey }),
    }
}

impl Survey {
    fn fill(&mut self, project: &mut Project, args: &RunArgs, goal: &Goal) -> Result<()> {
        let (mut runner, mut build) = Runner::start(project, args, None, || Ok(project.workspace.lower(goal)?))?;
        while !build.awaited.is_empty() {
            let resumed = runner.resume(project, &build);
            let awaited: Vec<_> = build.awaited.iter().map(|awaited| awaited.artifact.clone()).collect();
            self.add(&mut runner, &build, &awaited);
            resumed?;
            build = project.workspace.lower(goal)?;
        }
        let outputs: Vec<_> = build.outputs.iter().map(|output| output.artifact.clone()).collect();
        let mut compiles = ancestry(&build.graph, &outputs);
        compiles.retain(|&action| testing::reading(&build.graph[action].rule) == Reading::Compiles);
        let goals: Vec<_> = compiles.into_iter().map(|action| unplaced(&Artifact::Output(action, 0))).collect();
        runner.execute(&build, &goals, &mut |_, _| {})?;
        self.add(&mut runner, &build, &outputs);
        Ok(())
    }

    fn add(&mut self, runner: &mut Runner<'_>, build: &Arc<Build>, files: &[Artifact]) {
        let goals: Vec<_> = files.iter().map(unplaced).collect();
        // Without a tool there are no keys, and so nothing is known of earlier runs.
        let mut found = runner.executor.found_before(&build.graph, &goals).unwrap_or_default();
        let mut reads: Vec<_> = build.graph.iter().map(|_| Reads::default()).collect();
        for id in ancestry(&build.graph, files) {
            reads[id.index()] = Reads::of(&build.graph[id], found.remove(&id));
        }
        self.sources
            .extend(files.iter().filter_map(source).map(|path| Reads { named: vec![path], ..Reads::default() }));
        self.rounds.push((build.clone(), reads));
    }

    /// The op and the reads of each step.
    pub fn steps(&self) -> impl Iterator<Item = (&str, &Reads)> {
        let actions = self.rounds.iter().flat_map(|(build, reads)| build.graph.iter().zip(reads));
        let actions = actions.map(|((_, action), reads)| (action.rule.op.as_str(), reads));
        actions.chain(self.sources.iter().map(|reads| ("", reads)))
    }

    /// The members that need a step which `is_hit`, or `None` for the goal as a whole.
    pub fn members_that(&self, is_hit: impl Fn(&Reads) -> bool) -> Option<Vec<String>> {
        let ((build, reads), earlier) = self.rounds.split_last()?;
        let mut for_all = earlier.iter().flat_map(|(_, reads)| reads).chain(&self.sources);
        if self.failure.is_some() || for_all.any(&is_hit) {
            return None;
        }
        let mut needs_hit: Vec<bool> = Vec::with_capacity(reads.len());
        let is_affected = |file: &Artifact, needs_hit: &[bool]| maker(file).is_some_and(|it| needs_hit[it.index()]);
        for ((_, action), reads) in build.graph.iter().zip(reads) {
            needs_hit.push(is_hit(reads) || action.inputs.iter().any(|input| is_affected(input, &needs_hit)));
        }
        let members = build.members();
        let affected =
            members.iter().zip(&build.outputs).filter(|(_, output)| is_affected(&output.artifact, &needs_hit));
        let broken = build.broken.iter().map(|(name, _)| name.clone());
        let names: Vec<_> = affected.map(|(member, _)| member.name.clone()).chain(broken).collect();
        let is_whole = !names.is_empty() && names.len() == members.len() + build.broken.len();
        (!is_whole).then_some(names)
    }
}

impl Reads {
    fn of(action: &Action, found: Option<Vec<PathBuf>>) -> Self {
        let golden = testing::golden_of(action).map(|(_, path)| path.into());
        let searches = action.rule.searches.iter().cloned();
        Self {
            named: action.inputs.iter().filter_map(source).chain(searches).chain(golden).collect(),
            may_be_more: found.is_none() && testing::reading(&action.rule) != Reading::Declared,
            found: found.unwrap_or_default(),
        }
    }
}

fn source(file: &Artifact) -> Option<PathBuf> {
    match file {
        Artifact::Source(path) => Some(path.to_path_buf()),
        Artifact::Output(..) | Artifact::Literal { .. } => None,
    }
}
