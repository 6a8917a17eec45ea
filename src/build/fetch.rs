//! Builds some files on the way to a goal, for this process's own use.

use anyhow::Result;
use fud3_evaluator::{Build, Goal};
use fud3_executor::Artifact;

use super::Runner;
use crate::args::RunArgs;
use crate::interrupt;
use crate::project::Project;

/// The bytes of the files that `choose` picks from the goal's actions. Only what they need is run.
pub(crate) fn fetch(
    project: &mut Project,
    args: &RunArgs,
    goal: &Goal,
    choose: impl FnOnce(&Build) -> Result<Vec<Artifact>>,
) -> Result<Vec<Vec<u8>>> {
    let _catching = interrupt::catch()?;
    let (mut runner, first) = Runner::start(project, args, None, || Ok(project.workspace.lower(goal)?))?;
    let built = runner.settle(project, goal, first).and_then(|build| {
        let unplaced = |artifact| fud3_executor::Goal { artifact, destination: None };
        runner.execute(&build.graph, &choose(&build)?.into_iter().map(unplaced).collect::<Vec<_>>())
    });
    let reported = runner.end();
    let files = built?;
    reported?;
    files.iter().map(|file| Ok(runner.executor.read(file)?)).collect()
}
