//! Does with a goal what `--mode` and `--watch` say.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, bail, ensure};
use fud3_evaluator::{Goal, Plan};

use crate::args::{BuildArgs, Mode};
use crate::browser::Pages;
use crate::build::Report;
use crate::export::{self, Names, ninja, saved};
use crate::project::Project;
use crate::{Plugins, build, guard, interrupt, report, watch};

/// Builds a goal once. The list, if there is one, gets the user's files that the actions looked at.
type Work<'a> = &'a dyn Fn(&mut Project, &Goal, Option<&mut Vec<PathBuf>>) -> Result<()>;

pub(crate) fn run(plugins: &Plugins, args: &BuildArgs, goal: impl FnOnce(&Project) -> Result<Goal>) -> Result<()> {
    run_with(plugins, args, goal, &|project, goal, sources| build::run_and_list(project, &args.run, goal, sources))
}

pub(crate) fn run_with(
    plugins: &Plugins,
    args: &BuildArgs,
    goal: impl FnOnce(&Project) -> Result<Goal>,
    work: Work<'_>,
) -> Result<()> {
    for (flag, is_given) in [("watch", args.watch), ("open", args.open), ("report", args.run.report.is_some())] {
        ensure!(!is_given || args.mode == Mode::Run, "`--{flag}` goes only with `--mode run`");
    }
    if args.run.quiet > 0 {
        report::hide_warnings();
    }
    args.run.side_files().try_for_each(|(path, kind)| guard::claim(path, kind))?;
    let report = Report::begin(&args.run);
    let asked = Project::open(plugins, &args.sources).and_then(|project| Ok((goal(&project)?, project)));
    let (mut goal, mut project) = match (asked, report) {
        (Err(error), Some(report)) => return report.end(Err(error)),
        (asked, _) => asked?,
    };
    let done = if args.mode == Mode::Run {
        let mut pages = Pages::place(&project, &mut goal, args)?;
        if args.watch {
            build_on_each_save(&mut project, &goal, &mut pages, work)
        } else {
            let built = work(&mut project, &goal, None);
            pages.show(&project, &goal, built)
        }
    } else {
        show(&project, args, &goal)
    };
    // The program is about to end, and freeing a large workspace takes a while.
    std::mem::forget(project);
    done
}

fn show(project: &Project, args: &BuildArgs, goal: &Goal) -> Result<()> {
    let plan = project.workspace.plan(goal)?;
    crate::request::warn_of_derives(goal, &plan.ambiguities);
    let names = Names::of(&plan);
    match args.mode {
        Mode::Dot => report::print(export::dot(&project.workspace.declarations(), &plan, &names))?,
        Mode::Cmds => export::commands(&*project.workspace.lower(goal)?, &names).iter().for_each(report::line),
        Mode::EmitJson if matches!(goal, Goal::Targets(_) | Goal::Tests(_)) => {
            bail!("the plan of a target cannot be saved, since it may set options of its own")
        }
        Mode::EmitJson => report::print(saved::write(whole(&plan)?, &names)?)?,
        Mode::Emit | Mode::Gen => {
            whole(&plan)?;
            let build = build::lower(project, goal, &args.run)?;
            if args.mode == Mode::Gen {
                ninja::write(
                    project,
                    &build,
                    &names,
                    args.run.dir.as_deref().unwrap_or(Path::new(build::KEPT_FOLDER)),
                )?;
            } else {
                report::print(ninja::text(
                    project,
                    &build,
                    &names,
                    args.run.dir.as_deref().unwrap_or(Path::new(".")),
                )?)?;
            }
        }
        Mode::Plan | Mode::Run => report::print(export::steps(&plan, &names))?,
    }
    if plan.waits {
        report::line(format_args!("The rest is planned once {} has run.", last_op(&plan)));
    }
    Ok(())
}

fn whole(plan: &Plan) -> Result<&Plan> {
    ensure!(
        !plan.waits,
        "this plan cannot be written out: it depends on a late tag, known once {} has run",
        last_op(plan)
    );
    Ok(plan)
}

fn last_op(plan: &Plan) -> String {
    plan.steps.last().map_or_else(|| "a step".into(), |step| format!("`{}`", step.call.op))
}

fn build_on_each_save(project: &mut Project, goal: &Goal, pages: &mut Pages, work: Work<'_>) -> Result<()> {
    let _catching = interrupt::catch()?;
    let cancel = interrupt::cancel();
    let mut sources = Vec::new();
    while !cancel.is_cancelled() {
        let start = SystemTime::now();
        let built = project.refresh().and_then(|()| work(project, goal, Some(&mut sources)));
        if cancel.is_cancelled() {
            break;
        }
        let built = pages.show(project, goal, built);
        let success = if matches!(goal, Goal::Tests(_)) { "passed" } else { "built" };
        let outcome = built.map_err(|error| report::failure(&error)).map_or("failed", |()| success);
        let paths = [&sources[..], &project.paths_read()].concat();
        watch::until_changed(&paths, start, &cancel, || report::line(format_args!("{outcome}; watching for changes")))?;
    }
    Err(report::Exit(130).into())
}
