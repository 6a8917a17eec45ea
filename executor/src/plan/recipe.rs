//! A rule made ready for this machine: checked, its tools found, and its share of the key hashed.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::pinned::Pinned;
use crate::command::SHELL;
use crate::digest::Digest;
use crate::engine::Engine;
use crate::toolchain::{Parts, Toolchain};
use crate::tools::{Installed, Variable};
use crate::{Anchor, Command, Error, Piece, Redirect, Rule, Tool, Value, Word, layout, roots};

pub(super) type Toolchains = FxHashMap<Parts, Arc<Toolchain>>;

/// The builtins that may have no program of their own, for which a shell is started after all.
const BUILTINS: &[&str] = &[
    ".", ":", "[", "cd", "command", "echo", "eval", "exec", "exit", "export", "false", "kill", "printf", "pwd", "read",
    "set", "source", "test", "trap", "true", "type", "ulimit", "umask", "unset", "wait",
];

pub(crate) struct Recipe<'g> {
    pub rule: &'g Rule,
    /// Everything about the rule that is in the key, each part under the name that `--why` gives it.
    pub parts: Vec<(String, Digest)>,
    pub digest: Digest,
    /// The tools that were found, by the name or path that they were looked for under.
    pub tools: BTreeMap<String, Arc<Installed>>,
    pub missing: Vec<Tool>,
    pub pinned: Pinned,
    /// How many inputs an action must have.
    pub inputs: usize,
    pub starts_programs: bool,
    /// The rule's `pass_env`, as far as there are values.
    pub passed: Vec<Variable>,
    /// What the pinned environments set, which follows from their identities.
    pub activated: Vec<Variable>,
    /// The tools' executables and interpreters, in an order that does not depend on where they are.
    executables: Vec<PathBuf>,
    toolchain: Option<Arc<Toolchain>>,
}

impl<'g> Recipe<'g> {
    /// `interpreters` are those of the inputs that are scripts, which are tools like any other.
    pub(super) fn new(
        rule: &'g Rule,
        interpreters: &[String],
        toolchains: &mut Toolchains,
        engine: &Engine,
    ) -> Result<Self, Error> {
        let pinned = Pinned::new(rule, engine)?;
        let mut recipe = Self {
            rule,
            parts: Vec::new(),
            digest: Digest([0; 32]),
            tools: BTreeMap::new(),
            missing: Vec::new(),
            activated: pinned.variables()?,
            pinned,
            inputs: check(rule, engine).map_err(|problem| Error::BadRule { op: rule.op.clone(), problem })?,
            starts_programs: starts_programs(rule),
            passed: rule.pass_env.iter().filter_map(|entry| passed_variable(entry)).collect(),
            executables: Vec::new(),
            toolchain: None,
        };
        recipe.add("the command", &rule.commands);
        recipe.add("the list of outputs", &(&rule.outputs, &rule.depfile));
        for (name, value) in &rule.env {
            recipe.add(format!("the variable {name}"), value);
        }
        for entry in &rule.pass_env {
            recipe.add(format!("the variable {}", passed_name(entry)), &());
        }
        if rule.commands.iter().any(is_native) {
            recipe.parts.push(("fud3 itself".into(), engine.program()?));
        }
        // The flags keep an action that must run from being taken for a twin that need not.
        let machine = (std::env::consts::OS, std::env::consts::ARCH, &rule.platform);
        let sandbox = recipe.starts_programs.then_some((engine.options.sandbox, rule.network));
        recipe.add("how it is run", &(machine, sandbox, rule.cache, rule.console));
        if !recipe.pinned.0.is_empty() {
            recipe.parts.push(("an environment".into(), Digest::of_value(&recipe.pinned.identities())));
        }
        recipe.find_tools(engine)?;
        for program in interpreters {
            recipe.has(program, engine)?;
        }
        if recipe.starts_programs {
            let toolchain = toolchains.entry(recipe.toolchain_parts(&engine.options.project));
            let toolchain = toolchain.or_insert_with_key(|parts| Toolchain::new(parts, engine).into());
            recipe.add("how its tools are installed", &toolchain.roots.shape);
            recipe.toolchain = Some(Arc::clone(toolchain));
        }
        recipe.digest = Digest::of_value(&recipe.parts);
        Ok(recipe)
    }

    pub fn is_cached(&self) -> bool {
        self.rule.cache && !self.rule.console
    }

    /// # Panics
    /// If the rule starts no program.
    pub fn toolchain(&self) -> &Toolchain {
        self.toolchain.as_ref().expect("the rule starts programs")
    }

    fn toolchain_parts(&self, project: &Path) -> Parts {
        let mut folders = Vec::new();
        for tool in &self.rule.tools {
            folders.extend(tool.reads.iter().map(|folder| project.join(folder)));
            if !tool.siblings.is_empty()
                && let Some(installed) = self.tools.get(&tool.handle())
            {
                let real = installed.path().canonicalize().unwrap_or_else(|_| installed.path().into());
                let siblings = tool.siblings.iter().map(|way| layout::tidy(&roots::root_of(&real).join(way)));
                folders.extend(siblings.filter(|folder| !project.starts_with(folder)));
            }
        }
        let named = self.passed.iter().flat_map(|(_, value)| std::env::split_paths(value));
        Parts {
            executables: self.executables.clone(),
            folders,
            pinned: self.pinned.folders().cloned().collect(),
            passed: named.filter(|path| path.is_absolute() && !project.starts_with(path)).collect(),
            network: self.rule.network,
            console: self.rule.console,
        }
    }

    fn add(&mut self, name: impl Into<String>, value: &impl Serialize) {
        self.parts.push((name.into(), Digest::of_value(value)));
    }

    fn find_tools(&mut self, engine: &Engine) -> Result<(), Error> {
        for tool in &self.rule.tools {
            if !self.find(&tool.handle(), tool, engine)? && tool.required {
                self.missing.push(tool.clone());
            }
        }
        for command in &self.rule.commands {
            let program = match command {
                Command::Exec { words, .. } => bare_program(words),
                Command::Shell { .. } => Some(SHELL),
                Command::Native { .. } => None,
            };
            let Some(mut program) = program else { continue };
            if !self.has(program, engine)? && BUILTINS.contains(&program) {
                program = SHELL;
            }
            if !self.has(program, engine)? {
                self.missing.push(Tool::new(program));
            }
        }
        Ok(())
    }

    fn has(&mut self, program: &str, engine: &Engine) -> Result<bool, Error> {
        Ok(self.tools.contains_key(program)
            || self.find(program, &Tool::new(program), engine)?
            || (program == SHELL
                && self.find(program, &Tool { program: "/bin/bash".into(), ..Tool::new(SHELL) }, engine)?))
    }

    fn find(&mut self, program: &str, tool: &Tool, engine: &Engine) -> Result<bool, Error> {
        let installed = match self.pinned.find(tool, engine)? {
            None => engine.tools.find(tool, &self.passed, &engine.files)?,
            pinned => pinned,
        };
        let Some(installed) = installed else { return Ok(false) };
        let name = tool.name.rsplit('/').next().unwrap_or_default();
        self.parts.push((format!("the tool {name}"), installed.identity));
        self.executables.extend(installed.files.iter().map(|(path, _)| path.clone()));
        self.tools.insert(program.into(), installed);
        Ok(true)
    }
}

fn passed_name(entry: &str) -> &str {
    entry.split_once('=').map_or(entry, |(name, _)| name)
}

fn passed_variable(entry: &str) -> Option<Variable> {
    match entry.split_once('=') {
        Some((name, value)) => Some((name.into(), value.into())),
        None => Some((entry.into(), std::env::var_os(entry)?)),
    }
}

pub(super) fn starts_programs(rule: &Rule) -> bool {
    !rule.commands.iter().all(is_native)
}

fn is_native(command: &Command) -> bool {
    matches!(command, Command::Native { .. })
}

/// The first word, if it is text that names an installed program and not a file in the folder.
pub(crate) fn bare_program(words: &[Word]) -> Option<&str> {
    match &words.first()?[..] {
        [Piece::Text(name)] if !name.contains('/') || name.starts_with('/') => Some(name),
        _ => None,
    }
}

/// Checks that a rule refers only to what it has, and counts the inputs that it refers to.
fn check(rule: &Rule, engine: &Engine) -> Result<usize, String> {
    let mut names = HashSet::new();
    for name in rule.outputs.iter().map(|output| output.name.as_str()) {
        if matches!(name, "" | "." | "..") || name.contains(['/', '\0']) || !names.insert(name) {
            return Err(format!("an output cannot be called {name:?}"));
        }
    }
    let mut variables =
        rule.env.iter().map(|(name, _)| name.as_str()).chain(rule.pass_env.iter().map(|it| passed_name(it)));
    if let Some(name) = variables.find(|name| name.is_empty() || name.contains(['=', '\0'])) {
        return Err(format!("an environment variable cannot be called {name:?}"));
    }
    let mut pieces = Vec::new();
    for command in &rule.commands {
        match command {
            Command::Exec { words, .. } if words.is_empty() => return Err("a command is empty".into()),
            Command::Exec { words, redirects } => {
                pieces.extend(words.iter().chain(redirects.iter().filter_map(target)).flatten().cloned());
            }
            Command::Shell { parameters, .. } => pieces.extend(parameters.iter().flatten().cloned()),
            Command::Native { name, .. } if !engine.options.native_names.contains(name) => {
                return Err(format!("there is no native called `{name}`"));
            }
            Command::Native { argument, .. } => files_in(argument, &mut pieces),
        }
    }
    pieces.into_iter().try_fold(0, |inputs, piece| match piece {
        Piece::Input(index) => Ok(inputs.max(index + 1)),
        Piece::Text(_) => Ok(inputs),
        Piece::Output(index) if index < rule.outputs.len() => Ok(inputs),
        Piece::Search(index) if index < rule.searches.len() => Ok(inputs),
        Piece::Tool(index) if index < rule.tools.len() => Ok(inputs),
        _ => Err(format!("a command refers to {piece:?}, which the rule lacks")),
    })
}

fn target(redirect: &Redirect) -> Option<&Word> {
    match redirect {
        Redirect::Read(word) | Redirect::Write(_, word) | Redirect::Append(_, word) => Some(word),
        Redirect::Merge(_) => None,
    }
}

fn files_in(value: &Value, pieces: &mut Vec<Piece>) {
    match value {
        Value::File(file) => pieces.extend(match file.anchor {
            Anchor::Input(index) | Anchor::BesideInput(index) => Some(Piece::Input(index)),
            Anchor::Output(index) => Some(Piece::Output(index)),
            Anchor::Search(index) => Some(Piece::Search(index)),
            Anchor::Project => None,
        }),
        Value::List(values) => values.iter().for_each(|value| files_in(value, pieces)),
        Value::Record(fields) => fields.values().for_each(|value| files_in(value, pieces)),
        _ => {}
    }
}
