//! Helping with a failed action: what it may have forgotten to declare, and its folder to look at.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::Attempt;
use super::render::quote;
use crate::{Command, Error, Failure, disk, layout};

const SCRIPT: &str = "rerun.sh";

/// Only this many words, from the command and then the end of the log, are taken for file names.
const WORDS_TRIED: usize = 2000;

impl Attempt<'_> {
    pub(super) fn explain(&self, problem: String, command: Option<&Command>) -> Failure {
        let mut failure = self.job.failure(problem);
        failure.log = self.log.take();
        failure.found = std::mem::take(&mut crate::lock(&self.found));
        failure.command = command.and_then(|command| self.shell_line(command));
        let Some(folder) = self.job.recipe.starts_programs.then(|| self.folder().ok()).flatten() else {
            return failure;
        };
        if let Some(command) = &failure.command {
            for path in self.undeclared(command, &String::from_utf8_lossy(&failure.log), &folder).iter().take(3) {
                let literal = Path::new(".").join(path);
                failure.hints.push(format!(
                    "{} exists, but the op does not declare it; add `needs = [{}];`",
                    path.display(),
                    literal.display()
                ));
            }
        }
        if let Some(area) = &self.job.engine.options.keep {
            failure.hints.push(match self.keep(&folder, area) {
                Ok(kept) => format!("its folder is kept; to run it again: {}", quote(kept.join(SCRIPT).as_os_str())),
                Err(error) => format!("its folder could not be kept: {error}"),
            });
        }
        failure
    }

    /// The user's files that the command or its output names, and that it could not have read.
    fn undeclared(&self, command: &str, log: &str, folder: &Path) -> BTreeSet<PathBuf> {
        let engine = self.job.engine;
        let (policy, _) = self.job.recipe.confinement(engine);
        let project = &engine.options.project;
        let is_allowed =
            |path: &Path| policy.readable.iter().chain(&policy.writable).any(|allowed| path.starts_with(allowed));
        let is_break = |letter: char| letter.is_whitespace() || "'\"`‘’<>|;:,()=".contains(letter);
        let words =
            command.split(is_break).chain(log.rsplit(is_break)).filter(|word| !word.is_empty()).take(WORDS_TRIED);
        let undeclared = words.map(Path::new).filter(|path| match path.is_absolute() {
            true => engine.options.sandbox && !path.starts_with(folder) && !is_allowed(path),
            false => !folder.join(path).exists(),
        });
        undeclared.filter(|path| project.join(path).is_file()).map(|path| layout::shown(path, project).into()).collect()
    }

    /// Moves the folder under `area`, to a name that is free.
    fn keep(&self, folder: &Path, area: &Path) -> Result<PathBuf, Error> {
        let (rule, project) = (&self.job.action.rule, &self.job.engine.options.project);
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
            let is_ours = value == layout::HOME || value == layout::TEMPORARY;
            format!(" {}={}{}", quote(&name), if is_ours { "\"$PWD\"/" } else { "" }, quote(&value))
        });
        let mut script = format!(
            "#!/bin/sh -e\n# Runs the op {:?} again, outside the sandbox.\ncd \"$(dirname \"$0\")\"\nrun() {{ env -i{} \"$@\"; }}\n",
            rule.op,
            env.collect::<String>()
        );
        for command in &rule.commands {
            script += &match self.shell_line(command) {
                Some(line) => format!("run {line}\n"),
                None => "# A native stands here. If it ran, what it wrote is still in place.\n".into(),
            };
        }
        script
    }
}

fn copy_folder(from: &Path, to: &Path) -> Result<(), Error> {
    disk::make_folder(to)?;
    for (name, kind) in disk::list(from)? {
        let (from, to) = (from.join(&name), to.join(&name));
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
