//! `fud3 doctor`: the tools that are installed, and what can be built with them.
//!
//! An op may use a tool only under some options, so each is lowered on empty files to see what it
//! would really run.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::Result;
use fud3_evaluator::{
    Call, Declaration, DeclarationKind, ErrorKind, FileRef, Goal, Input, Output, Request, Steps, Wanted,
};
use fud3_executor::{Artifact, Environment, Tool};

use crate::project::Project;
use crate::report;

const VERSION_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) fn run(project: &Project) -> Result<()> {
    let declarations = super::list::declarations(project)?;
    let of_kind = |kind| declarations.iter().filter(move |declared| declared.kind == kind);
    let mut text = String::from("Tools:\n");
    let width = of_kind(DeclarationKind::Tool).map(|tool| tool.name.len()).max().unwrap_or(0);
    for tool in of_kind(DeclarationKind::Tool) {
        writeln!(text, "  {:width$}  {}", tool.name, status(project, tool))?;
    }
    text += &offer(project, of_kind(DeclarationKind::Tool));

    let lacks: BTreeMap<_, _> = of_kind(DeclarationKind::Op).map(|op| (&*op.name, lacks(project, op))).collect();
    let is_ready = |op: &str| lacks.get(op).is_none_or(BTreeSet::is_empty);
    text += "\nRoutes that work:\n";
    for from in of_kind(DeclarationKind::State).filter(|state| !state.extensions.is_empty()) {
        let others = of_kind(DeclarationKind::State).filter(|to| to.name != from.name).map(|to| &*to.name);
        let reached: Vec<_> = others.filter(|to| route_works(project, &from.name, to, is_ready)).collect();
        if !reached.is_empty() {
            writeln!(text, "  {} -> {}", from.name, reached.join(", "))?;
        }
    }

    let mut unready = lacks.iter().filter(|(op, _)| !is_ready(op)).peekable();
    if unready.peek().is_some() {
        text += "\nOps that need more:\n";
    }
    for (op, needs) in unready {
        writeln!(text, "  {op}: {}", Vec::from_iter(needs.iter().cloned()).join(", "))?;
    }
    report::print(text)
}

/// The setting that pins every tool on conda-forge, or nothing if no such tool comes from `PATH`.
fn offer<'a>(project: &Project, tools: impl Iterator<Item = &'a Declaration>) -> String {
    let is_unpinned = |name: &str| {
        project.workspace.tool(name).is_ok_and(|tool| tool.environment.is_none() && !tool.program.contains('/'))
    };
    let unpinned = tools.filter(|tool| tool.conda.is_some() && is_unpinned(&tool.name));
    let packages: BTreeSet<_> = unpinned.filter_map(|tool| Some(format!("{:?}", tool.conda.as_ref()?))).collect();
    if packages.is_empty() {
        return String::new();
    }
    let has_micromamba = locate(project, &Tool::new("micromamba")).is_some();
    format!(
        "\nTo have the same tools on every machine, from conda-forge, {}list any of these in fud3.toml:\n  \
         tools.pinned = [{}]\n",
        if has_micromamba { "" } else { "install micromamba and " },
        Vec::from_iter(packages).join(", ")
    )
}

fn locate(project: &Project, tool: &Tool) -> Option<PathBuf> {
    tool.locate(&std::env::var_os("PATH").unwrap_or_default(), &project.folder)
}

fn pinned_status(project: &Project, tool: &Tool, environment: &Environment) -> String {
    let state = match project.packages.installed(&environment.identity) {
        Ok(Some(folder)) => match tool.locate(folder.join("bin").as_os_str(), &project.folder) {
            Some(path) => found(&path, tool),
            None => format!("it has no program {}", tool.program),
        },
        Ok(None) => "the first build that uses it installs it".into(),
        Err(error) => format!("{error:#}"),
    };
    format!("pinned in the environment {}: {state}", environment.name)
}

fn found(path: &Path, tool: &Tool) -> String {
    match tool.version.as_ref().map(|probe| version(path, probe)) {
        None => path.display().to_string(),
        Some(Ok(version)) => format!("{} ({version})", path.display()),
        Some(Err(error)) => format!("{} (no version: {error})", path.display()),
    }
}

fn status(project: &Project, declared: &Declaration) -> String {
    let install = declared.install.iter().map(|how| format!(": {how}")).collect::<String>();
    let tool = match project.workspace.tool(&declared.name) {
        Ok(tool) => tool,
        Err(error) => {
            return match error.kind() {
                ErrorKind::MissingOptions(options) => {
                    format!("not located: set {} or {}.exe", options.join(" and "), declared.name)
                }
                _ => error.diagnostics().iter().map(|mistake| mistake.message.clone()).collect(),
            };
        }
    };
    if let Some(environment) = &tool.environment {
        return pinned_status(project, &tool, environment);
    }
    match locate(project, &tool) {
        None if tool.program == tool.name => format!("not found{install}"),
        None => format!("{} not found{install}", tool.program),
        Some(path) => found(&path, &tool),
    }
}

/// The first line that the probe prints. It runs in a scratch folder, since some tools leave logs.
fn version(program: &Path, probe: &[String]) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let mut log = tempfile::tempfile()?;
    let mut command = Command::new(program);
    command.args(probe).current_dir(&folder).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
    let mut child = command.spawn()?;
    let start = Instant::now();
    while child.try_wait()?.is_none() {
        if start.elapsed() > VERSION_TIMEOUT {
            child.kill()?;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    let mut printed = Vec::new();
    log.rewind()?;
    log.take(4096).read_to_end(&mut printed)?;
    let printed = String::from_utf8_lossy(&printed);
    Ok(printed.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or("it gave no version").into())
}

fn empty_file(index: usize, state: Option<&str>) -> Input {
    let artifact = Artifact::Literal { name: format!("input{index}").into(), bytes: [].into() };
    Input { artifact, state: state.map(String::from) }
}

/// The options that an op lacks, or else the tools.
fn lacks(project: &Project, op: &Declaration) -> BTreeSet<String> {
    let mut steps = Steps::default();
    let inputs = 0..op.inputs.len();
    steps.inputs = inputs.clone().map(|index| empty_file(index, None)).collect();
    steps.calls = vec![Call { op: op.name.clone(), inputs: inputs.map(FileRef::Input).collect(), choices: Vec::new() }];
    steps.outputs = vec![Output { file: FileRef::Output { step: 0, port: 0 }, path: None }];
    let is_missing = |tool: &Tool| tool.required && tool.environment.is_none() && locate(project, tool).is_none();
    match project.workspace.lower(&Goal::Steps(steps)) {
        Ok(build) => {
            let tools = build.graph.iter().flat_map(|(_, action)| &action.rule.tools);
            tools.filter(|tool| is_missing(tool)).map(|tool| format!("tool {}", tool.name)).collect()
        }
        Err(error) => match error.kind() {
            ErrorKind::MissingOptions(options) => options.iter().map(|option| format!("option {option}")).collect(),
            // It takes real files, or other options. Go by the tools that it mentions.
            _ => (op.tools.iter().filter(|name| project.workspace.tool(name).map_or(true, |tool| is_missing(&tool))))
                .map(|name| format!("tool {name}"))
                .collect(),
        },
    }
}

fn route_works(project: &Project, from: &str, to: &str, is_ready: impl Fn(&str) -> bool) -> bool {
    let mut request = Request::default();
    request.inputs = vec![empty_file(0, Some(from))];
    request.outputs = vec![Wanted { path: None, state: Some(to.into()) }];
    let plan = project.workspace.plan(&Goal::Request(request));
    plan.is_ok_and(|plan| plan.steps.iter().all(|step| is_ready(&step.call.op)))
}
