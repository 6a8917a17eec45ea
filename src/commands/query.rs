//! `fud3 query`: what a target reads, and which targets and tests a file affects.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use fud3_evaluator::{Declaration, DeclarationKind, Goal};

use crate::args::{RunArgs, SourceArgs};
use crate::build::{self, Reads, Survey};
use crate::project::Project;
use crate::{Plugins, files, report};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Print the files that some targets or tests read
    Reads {
        /// Targets, tests, or members such as `sweep.3`
        #[arg(value_name = "NAME", required = true)]
        names: Vec<String>,
        #[command(flatten)]
        sources: SourceArgs,
    },
    /// Print the targets and tests that a change to some files may affect
    Affected {
        /// Files or folders that were changed, added or removed
        #[arg(value_name = "FILE")]
        changed: Vec<PathBuf>,
        /// Look only at tests
        #[arg(long, conflicts_with = "targets")]
        tests: bool,
        /// Look only at targets
        #[arg(long)]
        targets: bool,
        #[command(flatten)]
        sources: SourceArgs,
    },
}

pub(super) fn run(plugins: &Plugins, command: Command) -> Result<()> {
    let lines = match command {
        Command::Reads { names, sources } => reads(&mut Project::open(plugins, &sources)?, names)?,
        Command::Affected { changed, tests, targets, sources } => {
            let mut project = Project::open(plugins, &sources)?;
            let mut goals = Vec::new();
            for declared in declarations(&project)?.into_iter().filter(|declared| declared.is_own) {
                let name = declared.name;
                match declared.kind {
                    DeclarationKind::Target if !tests => goals.push((name.clone(), Goal::Targets(vec![name]))),
                    DeclarationKind::Test if !targets => goals.push((name.clone(), Goal::Tests(vec![name]))),
                    _ => {}
                }
            }
            affected(&mut project, goals, &changed)?
        }
    };
    report::print(lines.into_iter().map(|line| line + "\n").collect::<String>())
}

/// A target with a mistake is listed, so that it counts as affected. A mistake that may hide one is an error.
fn declarations(project: &Project) -> Result<Vec<Declaration>> {
    let declarations = project.workspace.declarations();
    let has = |kind| declarations.iter().any(|declared| declared.kind == kind);
    let has_goal = has(DeclarationKind::Target) || has(DeclarationKind::Test);
    if has_goal && !has(DeclarationKind::Broken) { Ok(declarations) } else { Ok(super::list::declarations(project)?) }
}

fn survey(project: &mut Project, goal: &Goal) -> Result<Survey> {
    build::survey(project, &RunArgs { quiet: 1, keep_going: true, ..RunArgs::default() }, goal)
}

fn reads(project: &mut Project, names: Vec<String>) -> Result<Vec<String>> {
    let mut survey = survey(project, &Goal::Targets(names))?;
    survey.failure.take().map_or(Ok(()), Err)?;
    if let Some((op, _)) = survey.steps().find(|(_, reads)| reads.may_be_more) {
        report::warning(format_args!("op `{op}` has yet to run, and may open files that are not listed"));
    }
    let mut paths = descriptions(project);
    paths.extend(survey.steps().flat_map(|(_, reads)| reads.named.iter().chain(&reads.found).cloned()));
    // A package's files keep their names under the link, which are the same on every machine.
    let links = project.folder.join(fud3_packages::LINKS);
    let named = |path: &PathBuf| match project.folder.join(path) {
        path if path.starts_with(&links) => path,
        path => tidy(project, &path),
    };
    let paths: BTreeSet<_> = paths.iter().map(|path| project.shown(&named(path))).collect();
    Ok(paths.iter().filter(|path| path.exists()).map(|path| path.display().to_string()).collect())
}

/// The files that evaluation has read.
fn descriptions(project: &Project) -> BTreeSet<PathBuf> {
    project.texts_read().into_iter().chain([fud3_packages::LOCK_FILE.into()]).collect()
}

/// The absolute path, with no dots and with no link but perhaps its last part.
fn tidy(project: &Project, path: &Path) -> PathBuf {
    let path = project.folder.join(path);
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => files::real(folder).join(name),
        _ => files::real(&path),
    }
}

/// The name of each goal that is affected as a whole, and of the affected members of the others.
fn affected(project: &mut Project, goals: Vec<(String, Goal)>, changed: &[PathBuf]) -> Result<Vec<String>> {
    if changed.is_empty() {
        return Ok(Vec::new());
    }
    let mut surveys = Vec::new();
    for (name, goal) in goals {
        let survey = survey(project, &goal)?;
        if survey.failure.is_some() {
            report::warning(format_args!("`{name}` does not build, so any file may affect it"));
        }
        surveys.push((name, survey));
    }

    let changed: Vec<_> = changed.iter().map(|path| tidy(project, &project.locate(path))).collect();
    let changes_evaluation = changes_evaluation(project, &changed);
    let all_reads = || surveys.iter().flat_map(|(_, survey)| survey.steps().map(|(_, reads)| reads));
    let mut is_read = vec![false; changed.len()];
    let mut touched = |paths: HashSet<&PathBuf>, holds: fn(&Path, &Path) -> bool| {
        let mut touched = HashSet::new();
        for path in paths {
            let spellings = spellings(project, path);
            for (file, is_read) in changed.iter().zip(&mut is_read) {
                if spellings.iter().any(|path| path.starts_with(file) || holds(path, file)) {
                    *is_read = true;
                    touched.insert(path.clone());
                }
            }
        }
        touched
    };
    // A folder that a step names is read whole, and one that a step finds is only listed.
    let named = touched(all_reads().flat_map(|reads| &reads.named).collect(), |path, file| file.starts_with(path));
    let found = touched(all_reads().flat_map(|reads| &reads.found).collect(), |path, file| file.parent() == Some(path));
    let has_unread_file = is_read.contains(&false);
    let is_hit = |reads: &Reads| {
        reads.may_be_more && has_unread_file
            || reads.named.iter().any(|path| named.contains(path))
            || reads.found.iter().any(|path| found.contains(path))
    };

    let mut names = Vec::new();
    for (name, survey) in &surveys {
        match survey.members_that(is_hit) {
            Some(members) if !changes_evaluation => names.extend(members),
            _ => names.push(name.clone()),
        }
    }
    Ok(names)
}

/// A change to a description or a config file may affect anything, and so may a file's leaving a `glob`.
fn changes_evaluation(project: &Project, changed: &[PathBuf]) -> bool {
    let looked_at = project.paths_read().into_iter().chain(descriptions(project));
    let looked_at: HashSet<_> = looked_at.flat_map(|path| spellings(project, &path)).collect();
    changed.iter().any(|file| {
        let is_gone_from_listing = !file.exists() && file.ancestors().any(|folder| looked_at.contains(folder));
        is_gone_from_listing || looked_at.iter().any(|path| path.starts_with(file))
    })
}

/// A link, and the file behind it.
fn spellings(project: &Project, path: &Path) -> [PathBuf; 2] {
    let path = tidy(project, path);
    [files::real(&path), path]
}
