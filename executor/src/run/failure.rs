//! Helping with a failed action: what it may have forgotten to declare, and its folder to look at.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::Attempt;
use super::observer::Footprint;
use crate::{Command, Error, Failure, disk, layout, lock, quote, spelling};

const SCRIPT: &str = "rerun.sh";

/// Only this many words, from the command and then the end of the log, are taken for file names.
const WORDS_TRIED: usize = 2000;

const FILES_NAMED: usize = 3;

impl Attempt<'_> {
    /// There is a footprint if the action starts programs.
    pub(super) fn explain(&self, problem: String, command: Option<&Command>, footprint: Option<&Footprint>) -> Failure {
        let mut failure = self.job.failure(problem);
        failure.log = self.log.take();
        failure.found = std::mem::take(&mut lock(&self.found));
        let command = command.filter(|command| !matches!(command, Command::Native { .. }));
        failure.command =
            command.map(|command| spelling::as_written(command, &|piece| self.piece(piece), |word| quote(word)));
        let Some(footprint) = footprint else { return failure };
        let Ok(folder) = self.folder() else { return failure };

        let project = &self.job.engine.options.project;
        let log = String::from_utf8_lossy(&failure.log);
        let mut undeclared = self.mirror(&folder).undeclared(footprint, &log, &mut failure.found).unwrap_or_default();
        let named = self.named_in_vain(&failure, &folder);
        // A command's own complaint says best which of the files that it missed mattered.
        undeclared.retain(|path| !named.contains(path));
        for path in named.iter().chain(&undeclared).take(FILES_NAMED) {
            // The language has no absolute paths.
            let way = layout::from_project(path, project);
            let literal = if way.starts_with("..") { way } else { Path::new(".").join(way) };
            let place = if path.is_absolute() { " to the op, or to the tool that must find it there" } else { "" };
            failure.hints.push(format!(
                "{} exists, but the op does not declare it; add `needs = [{}];`{place}",
                path.display(),
                literal.display()
            ));
        }
        if failure.hints.is_empty() {
            let refused = footprint.refused.iter().filter(|path| self.is_worth_naming(path)).take(FILES_NAMED);
            let hint =
                |path: &PathBuf| format!("it may not read {}; if a tool must, add that to its `needs`", path.display());
            failure.hints.extend(refused.map(hint));
        }
        if footprint.wanted_network {
            failure.hints.push("it was refused a network socket; if it needs one, add `network = true;`".into());
        }
        if let Some(area) = &self.job.engine.options.keep {
            failure.hints.push(match self.keep(&folder, area) {
                Ok(kept) => format!("its folder is kept; to run it again: {}", quote(kept.join(SCRIPT))),
                Err(error) => format!("its folder could not be kept: {error}"),
            });
        }
        failure
    }

    /// Programs try `/tmp` and the like as a matter of course.
    fn is_worth_naming(&self, refused: &Path) -> bool {
        refused.exists() && refused.components().count() > 3 && !self.job.recipe.toolchain().roots.leads_to_one(refused)
    }

    /// The user's files that the command or its output names, and that it could not have read.
    fn named_in_vain(&self, failure: &Failure, folder: &Path) -> BTreeSet<PathBuf> {
        let Some(command) = &failure.command else { return BTreeSet::new() };
        let options = &self.job.engine.options;
        let policy = &self.job.recipe.toolchain().policy;
        let log = String::from_utf8_lossy(&failure.log);
        let is_break = |letter: char| letter.is_whitespace() || "'\"`‘’<>|;:,()=".contains(letter);
        let words =
            command.split(is_break).chain(log.rsplit(is_break)).filter(|word| !word.is_empty()).take(WORDS_TRIED);
        let undeclared = words.map(Path::new).filter(|path| match path.is_absolute() {
            true => options.sandbox && !path.starts_with(folder) && !policy.allows(path),
            false => !folder.join(path).exists(),
        });
        let existing = undeclared.filter(|path| options.project.join(path).is_file());
        existing.map(|path| layout::shown(path, &options.project).into()).collect()
    }

    /// Moves the folder under `area`, to a name that is free.
    fn keep(&self, folder: &Path, area: &Path) -> Result<PathBuf, Error> {
        let rule = &self.job.action.rule;
        let project = &self.job.engine.options.project;
        disk::make_folder(&project.join(area))?;
        let stem = rule.op.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "_");
        let mut number = 1;
        let kept = loop {
            let kept = area.join(format!("{stem}-{number}"));
            match disk::attempt("create", &kept, || std::fs::create_dir(project.join(&kept))) {
                Err(error) if error.is_io(ErrorKind::AlreadyExists) => number += 1,
                made => break made.map(|()| kept)?,
            }
        };
        let to = project.join(&kept);
        disk::rename(folder, &to).or_else(|_| copy_folder(folder, &to))?;
        let write = |new: &Path| disk::write_new(new, self.script().as_bytes(), true);
        disk::replace(&to.join(SCRIPT), write).map(|()| kept)
    }

    fn script(&self) -> String {
        let rule = &self.job.action.rule;
        let env = self.env(Path::new("")).into_iter().map(|(name, value)| {
            if self.job.recipe.passed.iter().any(|(passed, _)| *passed == name) {
                return format!(" {0}=\"${0}\"", quote(&name));
            }
            let is_ours = value == layout::HOME || value == layout::TEMPORARY;
            format!(" {}={}{}", quote(&name), if is_ours { "\"$PWD\"/" } else { "" }, quote(&value))
        });
        let mut script = format!(
            "#!/bin/sh -e\n# Runs the op {:?} again, outside the sandbox.\ncd \"$(dirname \"$0\")\"\nrun() {{ env -i{} \"$@\"; }}\n",
            rule.op,
            env.collect::<String>()
        );
        for command in &rule.commands {
            script += &match command {
                Command::Native { .. } => {
                    "# A native stands here. If it ran, what it wrote is still in place.\n".into()
                }
                _ => format!("run {}\n", spelling::line(command, &|piece| self.piece(piece), |word| quote(word))),
            };
        }
        script
    }
}

fn copy_folder(from: &Path, to: &Path) -> Result<(), Error> {
    disk::make_folder(to)?;
    for (name, kind) in disk::list(from)? {
        let from = from.join(&name);
        let to = to.join(&name);
        if kind.is_dir() {
            copy_folder(&from, &to)?;
        } else if kind.is_symlink() {
            disk::link(&to, &disk::attempt("read", &from, || from.read_link())?)?;
        } else if kind.is_file() {
            disk::attempt("write", &to, || std::fs::copy(&from, &to))?;
        }
    }
    Ok(())
}
