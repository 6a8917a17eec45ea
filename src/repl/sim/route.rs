//! From what `:sim` is given to a compiled design.
//!
//! The planner is asked for the result of a run. The step that would run the built-in simulator is not taken, but
//! its arguments say which design is meant, and with which data, plusargs and seed.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use fud3_evaluator::{DeclarationKind, Format, Goal, Input, Plan, Request, Wanted, Workspace};
use fud3_executor::Artifact;
use fud3_lang::ast::Namespace;
use fud3_lang::types::{Signature, Type};
use fud3_sim::{Disk, Sources, Word};

use super::run::{self, Made, find_run};
use crate::args::RunArgs;
use crate::files;
use crate::project::Project;
use crate::repl::Repl;

/// What is to be opened.
#[derive(Clone, Default)]
pub(super) struct Subject {
    pub clock: Option<String>,
    pub counts_lines: bool,
    /// Unless it is given as files.
    pub expression: Option<String>,
    /// Files, and flags as for `fud3 sim`.
    pub words: Vec<String>,
    pub options: Vec<(String, String)>,
}

impl Subject {
    pub fn parse(text: &str) -> Result<Self> {
        let words = shlex::split(text).unwrap_or_default();
        let is_file = |word: &String| files::expand_home(word).is_file();
        if files::expand_home(text).is_file() {
            return Ok(Self { words: vec![text.into()], ..Self::default() });
        }
        if !words.first().is_some_and(|first| first.starts_with(['-', '+']) || is_file(first)) {
            return Ok(Self { expression: Some(text.into()), ..Self::default() });
        }
        let mut subject = Self::default();
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            let mut value = || words.next().ok_or_else(|| anyhow!("`{word}` needs a value"));
            match &*word {
                "--clock" => subject.clock = Some(value()?),
                "--seed" | "--engine" => subject.options.push((format!("sim.{}", &word[2..]), value()?)),
                "-s" | "--set" => {
                    let setting = value()?;
                    let (key, value) = setting.split_once('=').ok_or_else(|| anyhow!("write `{word} KEY=VALUE`"))?;
                    subject.options.push((key.into(), value.into()));
                }
                _ => subject.words.push(word),
            }
        }
        Ok(subject)
    }

    /// Whether it is a test, or a case of one.
    pub fn is_case(&self, repl: &Repl<'_>) -> Result<bool> {
        let Some(test) = self.expression.as_ref().and_then(|text| text.split('.').next()) else { return Ok(false) };
        let declaration = repl.project()?.workspace.declaration(None, Namespace::Value, test);
        Ok(declaration.is_some_and(|it| it.kind == DeclarationKind::Test))
    }

    pub fn build(&self, project: &mut Project, args: &RunArgs) -> Result<Made> {
        let mut options = self.options.clone();
        options.push(("calyx.probes".into(), "true".into()));
        let member = self.expression.as_ref().map(|text| crate::repl::commands::goal(&project.workspace, text));
        let member = member.filter(|goal| matches!(goal, Goal::Targets(_)));
        let paths = match (&self.expression, &member) {
            (Some(text), None) => paths_of(project, text)?,
            _ => None,
        };
        let goal = match (&self.expression, paths) {
            _ if let Some(member) = member => member,
            (Some(expression), None) => {
                project.with_options(&options, |it| goal_of_expression(&it.workspace, expression))?
            }
            (_, paths) => goal_of_words(project, paths.as_ref().unwrap_or(&self.words), &mut options)?,
        };
        // A target runs as it would in a build, and files run as under `fud3 sim`.
        let folder = if matches!(goal, Goal::Request(_)) { PathBuf::new() } else { project.folder.clone() };
        project.with_options(&options, |project| run::make(project, args, &goal, folder, self.counts_lines))
    }
}

/// The paths that an expression gives, if it is a path or a list of sources.
fn paths_of(project: &Project, expression: &str) -> Result<Option<Vec<String>>> {
    let workspace = &project.workspace;
    let shown = |path: &Path| project.shown(path).to_string_lossy().into_owned();
    let first = expression.split_whitespace().next().unwrap_or_default();
    let is_file_name = first.contains('.') && first.chars().all(|c| c.is_alphanumeric() || "._-/~".contains(c));
    let ty = match workspace.type_of(expression) {
        Err(_) if is_file_name && !first.starts_with("ops.") => bail!("there is no file {first}"),
        ty => ty?,
    };
    if !matches!(element_type(&ty), Some(Type::Path | Type::String)) {
        let plan = workspace.plan(&Goal::Expression(expression.into()))?;
        let path = |input: &Input| match &input.artifact {
            Artifact::Source(path) => Some(shown(path)),
            _ => None,
        };
        let are_sources = plan.steps.is_empty() && plan.inputs.len() > 1;
        return Ok(are_sources.then(|| plan.inputs.iter().filter_map(path).collect()));
    }
    let json = workspace.eval(expression, Format::Json)?;
    let paths: Vec<String> =
        serde_json::from_str(&json).or_else(|_| serde_json::from_str(&json).map(|path| vec![path]))?;
    if element_type(&ty) == Some(&Type::Path) {
        return Ok(Some(paths.iter().map(|path| shown(path.as_ref())).collect()));
    }
    Ok(Some(paths))
}

/// The type of a list's elements, or of a value that is no list.
fn element_type(signature: &Signature) -> Option<&Type> {
    let Signature::Value(scheme) = signature else { return None };
    Some(if let Type::List(element) = &scheme.ty { element } else { &scheme.ty })
}

/// Calyx's Verilog would also compile as a bench, but only the harness loads the data.
fn needs_harness(
    as_bench: &Result<Plan, fud3_evaluator::Error>,
    with_harness: &Result<Plan, fud3_evaluator::Error>,
) -> bool {
    let is_calyx = |state: &str| state.split('{').next().is_some_and(|name| name.trim() == "calyx");
    let has_calyx = |plan: &Plan| {
        let made = plan.steps.iter().flat_map(|step| &step.outputs).map(|made| &made.state);
        plan.inputs.iter().filter_map(|input| input.state.as_ref()).chain(made).any(|state| is_calyx(state))
    };
    with_harness.is_ok() && as_bench.as_ref().map_or(true, has_calyx)
}

fn goal_of_expression(workspace: &Workspace, expression: &str) -> Result<Goal> {
    let own = Goal::Expression(expression.into());
    let plan = workspace.plan(&own)?;
    ensure!(plan.waits || plan.outputs.len() == 1, "this is {} files, and `:sim` opens one design", plan.outputs.len());
    if workspace.lower(&own).is_ok_and(|build| find_run(&build).is_ok()) {
        return Ok(own);
    }
    let derive = |rest: &str| Goal::Expression(format!("derive {{ from = ({expression}\n); {rest} }}"));
    let bench = derive("to = bench-log;");
    let harness = [derive("to = dat; through = [ops.native];"), derive("to = dat; through = [ops.simulate];")];
    let as_bench = workspace.plan(&bench);
    match harness.into_iter().find(|goal| needs_harness(&as_bench, &workspace.plan(goal))) {
        Some(goal) => Ok(goal),
        None if as_bench.is_ok() => Ok(bench),
        None => bail!("no route leads from `{expression}` to the built-in simulator"),
    }
}

fn goal_of_words(project: &mut Project, words: &[String], options: &mut Vec<(String, String)>) -> Result<Goal> {
    let words: Vec<_> = words.iter().map(|word| files::expand_home(word).to_string_lossy().into_owned()).collect();
    // The step gets the flags unchanged. This first reading finds mistakes, and the plusargs in file lists.
    let others = Sources::new().read_flags(&words, &Disk, &|name| std::env::var(name).ok())?;
    let mut files = Vec::new();
    let mut flags = Vec::new();
    let mut rest = words.into_iter();
    while let Some(word) = rest.next() {
        match Word::of(&word) {
            Word::File => files.push(word),
            Word::Flag => flags.push(word),
            Word::FlagBeforeValue => flags.extend([word].into_iter().chain(rest.next())),
            Word::Plusarg => {}
            Word::Unknown => bail!("unknown flag `{word}`"),
        }
    }
    if let Some(absent) = files.iter().find(|file| !Path::new(file).is_file()) {
        bail!("there is no file {absent}");
    }
    if !project.here.as_os_str().is_empty() {
        flags = from_project(project, &flags)?;
    }
    let goal = project.with_options(options, |project| {
        let Some(first) = files.first().map(|file| source(project, file)) else { return Ok(None) };
        let plan = |goal: &Goal| project.workspace.plan(goal);
        let as_bench = plan(&request(&first, "bench-log", &[]));
        let harness = [request(&first, "dat", &["native"]), request(&first, "dat", &["simulate"])];
        Ok(harness.into_iter().find(|goal| needs_harness(&as_bench, &plan(goal))))
    })?;
    let mut set = |name: &str, words: &[String]| {
        if !words.is_empty() {
            options.push((name.into(), words.iter().map(fud3_executor::quote).collect::<Vec<_>>().join(" ")));
        }
    };
    set("sim.flags", &flags);
    set("sim.plusargs", &others);
    let Some(goal) = goal else {
        // The flags may name all the sources.
        let last = files.pop().map(|file| source(project, &file));
        set("sim.sources", &files);
        let nothing = Artifact::Literal { name: "empty.sv".into(), bytes: [].into() };
        return Ok(request(&last.unwrap_or(nothing), "bench-log", &[]));
    };
    ensure!(files.len() <= 2, "after a Calyx program, name only its data file");
    options.extend(files.get(1).map(|data| ("sim.data".into(), data.clone())));
    Ok(goal)
}

/// Flags whose paths start from the current folder, respelt for a step, whose paths start from the project's.
fn from_project(project: &Project, flags: &[String]) -> Result<Vec<String>> {
    let mut sources = Sources::new();
    sources.read_flags(flags, &Disk, &|name| std::env::var(name).ok())?;
    let located = |path: String| Path::new(".").join(project.locate(path.as_ref())).display().to_string();
    let mut respelt = vec!["-I".into(), located(".".into())];
    let mut words = sources.to_flags().into_iter();
    while let Some(word) = words.next() {
        match Word::of(&word) {
            Word::File => respelt.push(located(word)),
            _ if matches!(&*word, "-I" | "-y" | "-v") => {
                respelt.extend([word].into_iter().chain(words.next().map(located)))
            }
            Word::FlagBeforeValue => respelt.extend([word].into_iter().chain(words.next())),
            _ => respelt.push(word),
        }
    }
    Ok(respelt)
}

fn source(project: &Project, file: &str) -> Artifact {
    Artifact::Source(project.locate(file.as_ref()).into())
}

fn request(file: &Artifact, state: &str, through: &[&str]) -> Goal {
    let mut request = Request::default();
    request.inputs.push(Input { artifact: file.clone(), state: None });
    request.outputs.push(Wanted { path: None, state: Some(state.into()) });
    request.through = through.iter().map(|&op| op.into()).collect();
    Goal::Request(request)
}
