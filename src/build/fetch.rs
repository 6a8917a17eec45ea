//! Builds some files on the way to a goal, for this process's own use.

use anyhow::Result;
use fud3_evaluator::{Build, Format, Goal};

use super::Runner;
use crate::args::RunArgs;
use crate::interrupt;
use crate::project::Project;

/// Builds only the files that `choose` picks from the goal's actions, and gives the bytes of each without a destination.
/// With `is_covered`, the designs among them count coverage.
pub(crate) fn fetch(
    project: &mut Project,
    args: &RunArgs,
    goal: &Goal,
    is_covered: bool,
    choose: impl FnOnce(&Build) -> Result<Vec<fud3_executor::Goal>>,
) -> Result<Vec<Vec<u8>>> {
    let _catching = interrupt::catch()?;
    let (mut runner, first) = Runner::start(project, args, None, || Ok(project.workspace.lower(goal)?))?;
    let built = runner.settle(project, goal, first).and_then(|build| {
        let goals = choose(&build)?;
        let covered = is_covered.then(|| fud3_stdlib::coverage::instrument(&build.graph));
        let files = runner.execute_as(&build, covered.as_ref().unwrap_or(&build.graph), &goals, &mut |_, _| {})?;
        Ok(files.into_iter().zip(goals).filter(|(_, goal)| goal.destination.is_none()).collect::<Vec<_>>())
    });
    let ended = runner.end();
    let files = built?;
    ended?;
    files.iter().map(|(file, _)| Ok(runner.executor.read(file)?)).collect()
}

/// Prints an expression's value, after building the files that it reads.
pub(crate) fn evaluate(project: &mut Project, args: &RunArgs, expression: &str, format: Format) -> Result<String> {
    let error = match project.workspace.eval(expression, format) {
        Ok(value) => return Ok(value),
        Err(error) => error,
    };
    let goal = Goal::Value(expression.into());
    match project.workspace.plan(&goal) {
        Ok(plan) if plan.waits => fetch(project, args, &goal, false, |_| Ok(Vec::new()))?,
        _ => return Err(error.into()),
    };
    Ok(project.workspace.eval(expression, format)?)
}
