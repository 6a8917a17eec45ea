//! Writes a graph of actions as a Ninja file.
//!
//! Each action gets a folder under `steps/`, in which it runs and leaves its outputs. One that is a
//! plain command line is written out as that. One that needs the executor, for a native or for files
//! that must stand at their usual paths, is handed back to `fud3 run-step`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use fud3_evaluator::Build;
use fud3_executor::{Action, ActionId, Artifact, Command, Graph, Output, Piece, Redirect, quote};

use super::Names;
use super::shell::Places;
use super::step::SavedStep;
use crate::files::{self, relative};
use crate::guard::{self, Kind};
use crate::project::Project;
use crate::report;

pub(crate) const HEADER: &str = "# Exported by fud3.\n";

const RULES: &str = "\
rule shell
  command = rm -rf $folder && mkdir -p $folder/.out && cd $folder && $commands
  description = $op

rule step
  command = $fud3 run-step $folder/step.json $folder/step.d
  rspfile = $folder/step.json
  rspfile_content = $step
  depfile = $folder/step.d
  deps = gcc
  restat = 1
  description = $op

rule copy
  command = cp -R $from $to
  description = write $to
";

/// The text of a Ninja file that is to be run in `folder`.
pub(crate) fn text(project: &Project, build: &Build, names: &Names, folder: &Path) -> Result<String> {
    let folder = &files::real(folder);
    let fud3 =
        project.config.path("exe")?.map_or_else(std::env::current_exe, Ok).context("cannot find this program")?;
    let outputs = build.outputs.iter().zip(&names.outputs).map(|(goal, name)| {
        let path =
            goal.destination.as_ref().map_or_else(|| folder.join(name), |path| files::real(&project.folder.join(path)));
        (goal.artifact.clone(), path)
    });
    let outputs: Vec<_> = outputs.collect();
    let out = project.folder.join(guard::OUT);
    let paths = outputs.iter().map(|(_, path)| path.clone());
    let spared: Vec<_> = paths.filter(|path| !path.starts_with(&out) && path.is_file()).collect();
    let fud3 = &fud3.to_string_lossy();
    Ninja { graph: &build.graph, project: &project.folder, folder, fud3, spared: &spared }.file(&outputs)
}

/// Writes `build.ninja` into `folder`, unless that would replace one that something else wrote.
pub(crate) fn write(project: &Project, build: &Build, names: &Names, folder: &Path) -> Result<()> {
    let file = folder.join("build.ninja");
    guard::write(&file, Kind::Ninja, text(project, build, names, folder)?, &[])?;
    report::line(format_args!("wrote {}", file.display()));
    Ok(())
}

/// Every path in it is absolute and has no links.
struct Ninja<'a> {
    graph: &'a Graph,
    project: &'a Path,
    /// The folder that Ninja runs in.
    folder: &'a Path,
    /// The command that runs this program.
    fud3: &'a str,
    /// The files that outputs will replace, which no step may turn out to read.
    spared: &'a [PathBuf],
}

impl Ninja<'_> {
    /// The file that builds each of `outputs` and puts it at its path.
    fn file(&self, outputs: &[(Artifact, PathBuf)]) -> Result<String> {
        let mut text = format!("{HEADER}fud3 = {}\n\n{RULES}", escape(&quote(self.fud3))?);
        for (id, action) in self.graph.iter() {
            self.write_action(&mut text, id, action)?;
        }
        let mut defaults = String::new();
        for (artifact, destination) in outputs {
            let from = self.path(artifact).context("a file that exists only in memory cannot be exported")?;
            let is_folder =
                matches!(artifact, Artifact::Output(id, port) if self.graph[*id].rule.outputs[*port].folder);
            let source = self.paths([&from])?;
            let target = self.paths([destination])?;
            let from = self.shell_word(&from)? + if is_folder { "/." } else { "" };
            writeln!(text, "\nbuild{target}: copy{source}\n  from = {from}\n  to = {}", self.shell_word(destination)?)?;
            defaults += &target;
        }
        if !defaults.is_empty() {
            writeln!(text, "\ndefault{defaults}")?;
        }
        Ok(text)
    }

    fn step_folder(&self, id: ActionId) -> PathBuf {
        let op = self.graph[id].rule.op.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
        self.folder.join(format!("steps/{}-{op}", id.index() + 1))
    }

    fn path(&self, artifact: &Artifact) -> Option<PathBuf> {
        match artifact {
            Artifact::Source(path) => Some(self.project.join(path)),
            Artifact::Output(id, port) => Some(self.step_folder(*id).join(place(&self.graph[*id].rule.outputs[*port]))),
            Artifact::Literal { .. } => None,
        }
    }

    /// The paths as a `build` line has them, each after a space.
    fn paths<'p>(&self, paths: impl IntoIterator<Item = &'p PathBuf>) -> Result<String> {
        let word = |path: &PathBuf| {
            let text = relative(self.folder, path).to_string_lossy().into_owned();
            ensure!(!text.contains('|'), "Ninja cannot name the file {text:?}");
            Ok(format!(" {}", escape(&text)?.replace(' ', "$ ").replace(':', "$:")))
        };
        paths.into_iter().map(word).collect()
    }

    fn shell_word(&self, path: &Path) -> Result<String> {
        escape(&quote(Path::new(".").join(relative(self.folder, path))))
    }

    fn write_action(&self, text: &mut String, id: ActionId, action: &Action) -> Result<()> {
        let folder = self.step_folder(id);
        let inputs: Vec<_> = action.inputs.iter().filter_map(|input| self.path(input)).collect();
        let outputs: Vec<_> = action.rule.outputs.iter().map(|output| folder.join(place(output))).collect();
        let (rule, variable, value) = match self.command_line(action, &folder, &inputs) {
            Some(commands) => ("shell", "commands", commands),
            None => ("step", "step", self.saved_step(action, &outputs)?),
        };
        writeln!(text, "\nbuild{}: {rule}{}", self.paths(&outputs)?, self.paths(&inputs)?)?;
        writeln!(text, "  op = {}\n  folder ={}", escape(&action.rule.op)?, self.paths([&folder])?)?;
        writeln!(text, "  {variable} = {}", escape(&value)?)?;
        if action.rule.console {
            writeln!(text, "  pool = console")?;
        }
        Ok(())
    }

    /// The action as one line of shell, if it reads only files that it names and needs nothing else.
    fn command_line(&self, action: &Action, folder: &Path, inputs: &[PathBuf]) -> Option<String> {
        let rule = &action.rule;
        let pieces: Vec<&Piece> = rule.commands.iter().map(pieces).collect::<Option<Vec<_>>>()?.concat();
        let is_plain = inputs.len() == action.inputs.len()
            && (0..inputs.len()).all(|index| pieces.contains(&&Piece::Input(index)) && !inputs[index].is_dir())
            && rule.outputs.iter().all(|output| !output.folder)
            && rule.searches.is_empty()
            && rule.tools.iter().all(|tool| tool.environment.is_none())
            && rule.pass_env.is_empty()
            && rule.timeout.is_none();
        let tool = |program: &String| match program.contains('/') {
            true => relative(folder, &self.project.join(program)),
            false => program.into(),
        };
        let places = Places {
            inputs: inputs.iter().map(|input| relative(folder, input)).collect(),
            outputs: rule.outputs.iter().map(place).collect(),
            tools: rule.tools.iter().map(|known| tool(&known.program)).collect(),
            searches: Vec::new(),
        };
        let line = format!("export LC_ALL=C && {}", places.commands(rule).join(" && "));
        // A command may write `./${file}`.
        let is_plain = is_plain && places.inputs.iter().all(|input| input.is_relative());
        (is_plain && !rule.commands.is_empty() && escape(&line).is_ok()).then_some(line)
    }

    fn saved_step(&self, action: &Action, outputs: &[PathBuf]) -> Result<String> {
        let from_project = |path: &PathBuf| path.strip_prefix(self.project).unwrap_or(path).to_path_buf();
        let as_source = |input: &Artifact| match (input, self.path(input)) {
            (Artifact::Output(..), Some(path)) => Artifact::Source(from_project(&path).into()),
            _ => input.clone(),
        };
        let action = Action { rule: action.rule.clone(), inputs: action.inputs.iter().map(as_source).collect() };
        let mut step =
            SavedStep::new(relative(self.folder, self.project), action, outputs.iter().map(from_project).collect());
        step.spared = self.spared.iter().map(from_project).collect();
        Ok(serde_json::to_string(&step)?)
    }
}

/// An output's path in its step's folder, where the command's own files do not get in its way.
fn place(output: &Output) -> PathBuf {
    Path::new(".out").join(&output.name)
}

/// The pieces of all of a command's words, or none for a native.
fn pieces(command: &Command) -> Option<Vec<&Piece>> {
    let (words, redirects) = match command {
        Command::Exec { words, redirects } => (words, &redirects[..]),
        Command::Shell { parameters, .. } => (parameters, &[][..]),
        Command::Native { .. } => return None,
    };
    let files = redirects.iter().filter_map(|redirect| match redirect {
        Redirect::Read(file) | Redirect::Write(_, file) | Redirect::Append(_, file) => Some(file),
        Redirect::Merge(_) => None,
    });
    Some(words.iter().chain(files).flatten().collect())
}

fn escape(text: &str) -> Result<String> {
    ensure!(!text.contains(['\n', '\r', '\0']), "a Ninja file cannot hold the line break in {text:?}");
    Ok(text.replace('$', "$$"))
}
