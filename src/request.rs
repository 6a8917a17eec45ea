//! Turns the files and flags of the command line into a goal, asking about whatever they leave open.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::CommandFactory;
use fud3_evaluator::{Ambiguity, DeclarationKind, ErrorKind, Goal, Input, Request, Wanted};
use fud3_executor::Artifact;
use fud3_lang::Diagnostic;
use fud3_lang::ast::Namespace;

use crate::args::{Cli, Planner, RequestArgs};
use crate::export::saved;
use crate::project::Project;
use crate::report::{self, Mistakes};
use crate::{ask, files};

/// With `reads_files` false, only the plan is wanted, so no input need exist and no stream is read.
pub(crate) fn goal(project: &Project, args: &RequestArgs, reads_files: bool) -> Result<Goal> {
    if args.planner == Some(Planner::Json) {
        return Ok(Goal::Steps(saved::read(&fud3_executor::decode_text(files::read_stdin()?))?));
    }
    let inputs = paired(&args.inputs, &args.from);
    let outputs = paired(&args.outputs, &args.to);
    if outputs.is_empty() {
        return Err(nothing_wanted(args).into());
    }
    ensure!(
        inputs.iter().filter(|(path, _)| path.is_none()).count() < 2,
        "only one input can come from standard input"
    );

    let mut request = Request::default();
    request.inputs = inputs.into_iter().map(|(path, state)| input(project, path, state)).collect::<Result<_>>()?;
    request.outputs = outputs
        .into_iter()
        .map(|(path, state)| Wanted { path: path.map(|path| project.locate(path)), state })
        .collect();
    ensure!(
        request.outputs.iter().all(|it| it.path.is_some() || it.state.is_some()),
        "name the state of standard output with `--to`"
    );
    request.through = args.through.clone();
    request.binds = args.bind.iter().map(|bind| with_input_located(project, args, bind)).collect();
    // Plan first, so that a bad request does not wait for standard input.
    settle(project, &mut request)?;
    if reads_files {
        request.inputs.iter_mut().try_for_each(|input| read_if_stream(project, input))?;
    }
    Ok(Goal::Request(request))
}

/// The n-th file with the n-th state. No file means a standard stream.
fn paired<'a>(paths: &'a [PathBuf], states: &[String]) -> Vec<(Option<&'a Path>, Option<String>)> {
    let path = |n: usize| paths.get(n).map(PathBuf::as_path).filter(|&path| path != "-");
    (0..paths.len().max(states.len())).map(|n| (path(n), states.get(n).cloned())).collect()
}

/// A bind may name its source as the command line names that input.
fn with_input_located(project: &Project, args: &RequestArgs, bind: &str) -> String {
    let is_input = |source: &str| args.inputs.iter().any(|input| files::real(input) == files::real(source.as_ref()));
    match bind.split_once('=') {
        Some((port, source)) if is_input(source) => format!("{port}={}", project.locate(source.as_ref()).display()),
        _ => bind.into(),
    }
}

fn nothing_wanted(args: &RequestArgs) -> Mistakes {
    let grammar = Cli::command();
    let commands = grammar.get_subcommands().filter(|command| !command.is_hide_set()).map(|command| command.get_name());
    let mistake = match args.inputs.first().filter(|word| !word.exists() && word.extension().is_none()) {
        Some(word) => {
            let word = word.to_string_lossy();
            Diagnostic::error(format!("`{word}` is neither a command nor a file")).suggest(&word, commands)
        }
        None => Diagnostic::error("nothing is asked for").help("name a file to make with `-o`, or a state with `--to`"),
    };
    mistake.into()
}

fn input(project: &Project, path: Option<&Path>, state: Option<String>) -> Result<Input> {
    let artifact = match (path, &state) {
        (Some(path), _) => Artifact::Source(project.locate(path).into()),
        (None, Some(state)) => Artifact::Literal { name: name_of_stdin(project, state).into(), bytes: [].into() },
        (None, None) => bail!("name the state of standard input with `--from`"),
    };
    Ok(Input { artifact, state })
}

/// Tools go by the extension, so standard input gets its state's.
fn name_of_stdin(project: &Project, state: &str) -> String {
    let extension = extension_of(project, state).map_or_else(String::new, |extension| format!(".{extension}"));
    format!("{}_0{extension}", without_tags(state))
}

pub(crate) fn extension_of(project: &Project, state: &str) -> Option<String> {
    let declared = |name: &str| project.workspace.declaration(None, Namespace::Value, name);
    let own_and_base = std::iter::successors(declared(without_tags(state)), |state| declared(state.base.as_ref()?));
    own_and_base.flat_map(|state| state.extensions).next()
}

fn without_tags(state: &str) -> &str {
    state.split('{').next().unwrap_or(state).trim()
}

/// A stream can be read only once and cannot be hashed in place, so its bytes become the input.
fn read_if_stream(project: &Project, input: &mut Input) -> Result<()> {
    match &mut input.artifact {
        Artifact::Literal { bytes, .. } => *bytes = files::read_stdin()?.into(),
        Artifact::Source(path) if files::is_stream(&project.folder.join(&path)) => {
            let bytes = std::fs::read(project.folder.join(&path));
            let bytes = bytes.with_context(|| format!("cannot read {}", path.display()))?;
            let name = path.file_name().unwrap_or_default().to_string_lossy().into();
            input.artifact = Artifact::Literal { name, bytes: bytes.into() };
        }
        Artifact::Source(_) | Artifact::Output(..) => {}
    }
    Ok(())
}

/// Adds the user's answers to the request until it has one plan.
fn settle(project: &Project, request: &mut Request) -> Result<()> {
    loop {
        let ambiguities = match project.workspace.plan(&Goal::Request(request.clone())) {
            Ok(plan) => plan.ambiguities,
            Err(error) => match error.kind() {
                ErrorKind::UnknownState(file) if ask::is_possible() && ask_for_state(project, request, file)? => {
                    continue;
                }
                _ => return Err(error.into()),
            },
        };
        match ambiguities.first() {
            Some(Ambiguity { port, sources, .. }) if ask::is_possible() => {
                let choice = ask::choose(&format!("Which should feed `{port}`?"), sources)?;
                let bind = format!("{port}={}", sources[choice]);
                report::line(format_args!("Next time, `--bind {}` says so.", fud3_executor::quote(&bind)));
                request.binds.push(bind);
            }
            _ => {
                ambiguities.iter().for_each(warn);
                return Ok(());
            }
        }
    }
}

pub(crate) fn warn(ambiguity: &Ambiguity) {
    let bind = fud3_executor::quote(format!("{}={}", ambiguity.port, ambiguity.sources[0]));
    report::diagnostic(&warning(ambiguity).help(format!("`--bind {bind}` settles it")));
}

/// Warns of the choices that the `derive`s of a target leave open. A request's are settled before it is a goal.
pub(crate) fn warn_of_derives(goal: &Goal, ambiguities: &[Ambiguity]) {
    if !matches!(goal, Goal::Targets(_) | Goal::Tests(_)) {
        return;
    }
    for ambiguity in ambiguities {
        let op = ambiguity.port.rsplit_once('.').map_or("NAME", |(op, _)| op);
        report::diagnostic(
            &warning(ambiguity).help(format!("in place of `derive`, call `ops.{op} {{ … }}` with each file")),
        );
    }
}

fn warning(Ambiguity { port, sources, .. }: &Ambiguity) -> Diagnostic {
    Diagnostic::warning(format!("`{port}` could be fed by {}; it takes the first", sources.join(" or ")))
}

/// Whether there was anything to ask.
fn ask_for_state(project: &Project, request: &mut Request, file: &Path) -> Result<bool> {
    let is_file = |path: &Path| files::real(path) == files::real(file);
    let inputs = request.inputs.iter_mut().filter(|it| matches!(&it.artifact, Artifact::Source(path) if is_file(path)));
    let outputs = request.outputs.iter_mut().filter(|it| it.path.as_deref().is_some_and(is_file));
    let mut open =
        inputs.map(|it| &mut it.state).chain(outputs.map(|it| &mut it.state)).filter(|state| state.is_none());

    let mut states = project.workspace.declarations();
    states.retain(|declared| matches!(declared.kind, DeclarationKind::State | DeclarationKind::StateAlias));
    let mut states: Vec<_> = states.into_iter().map(|state| state.name).collect();
    if states.is_empty() {
        return Ok(false);
    }
    let Some(state) = open.next() else { return Ok(false) };
    let choice = ask::choose(&format!("What is the state of {}?", file.display()), &states)?;
    *state = Some(states.swap_remove(choice));
    Ok(true)
}
