//! Hands each subcommand to the module that carries it out.

pub(crate) mod cache;
pub(crate) mod check;
pub(crate) mod config;
mod doctor;
pub(crate) mod env;
pub(crate) mod fmt;
pub(crate) mod list;
pub(crate) mod query;
pub(crate) mod update;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::CommandFactory;
use fud3_evaluator::{Format, Goal};
use fud3_lang::Diagnostic;

use crate::args::{Cli, Command, RunArgs, SourceArgs};
use crate::project::Project;
use crate::report::{self, Mistakes};
use crate::{Plugins, build, export, files, modes, request};

pub(crate) fn run(cli: Cli, plugins: &Plugins) -> Result<()> {
    cli.log.apply();
    if let Some(folder) = &cli.folder {
        std::env::set_current_dir(folder).with_context(|| format!("cannot start in {}", folder.display()))?;
    }
    let Some(command) = cli.command else {
        return modes::run(plugins, &cli.build, |project| {
            request::goal(project, &cli.request, cli.build.mode.reads_files())
        });
    };
    match command {
        Command::Build { targets, build } => modes::run(plugins, &build, |_| Ok(Goal::Targets(targets))),
        Command::Test(args) => crate::testing::run(plugins, args, cli.folder.as_deref()),
        Command::Query(command) => query::run(plugins, command),
        Command::Sim(args) => crate::sim::run(args, plugins),
        Command::List(args) => list::run(plugins, &args),
        Command::Check(args) => check::run(plugins, &args),
        Command::Eval { expression, json, sources } => eval(plugins, &sources, &expression, json),
        Command::Fmt(args) => fmt::run(&args),
        Command::Repl(args) => crate::repl::run(plugins, &args),
        Command::Lsp(sources) => crate::lsp::run(plugins, &sources),
        Command::Doctor(sources) => doctor::run(&Project::open(plugins, &SourceArgs { offline: true, ..sources })?),
        Command::Fetch(sources) => update::fetch(plugins, &sources),
        Command::Update(args) => update::update(plugins, &args),
        Command::RunStep { step, depfile } => export::step::run(plugins, &step, &depfile),
        Command::Cache(args) => cache::run(&args),
        Command::Config(command) => config::run(command),
        Command::Register { file } => config::register(&file),
        Command::GetRsrc { name, output } => get_resource(plugins, &name, output),
        Command::Env(command) => env::run(command),
        Command::Completions { shell } => completions(shell),
    }
}

fn eval(plugins: &Plugins, sources: &SourceArgs, expression: &str, json: bool) -> Result<()> {
    let format = if json { Format::Json } else { Format::Text };
    let value = build::evaluate(&mut Project::open(plugins, sources)?, &RunArgs::default(), expression, format)?;
    report::print(value + "\n")
}

fn get_resource(plugins: &Plugins, name: &str, output: Option<PathBuf>) -> Result<()> {
    let Some((_, text)) = plugins.files(true).filter(|&(known, _)| known == name).last() else {
        let names: Vec<_> = plugins.files(true).map(|(name, _)| name).collect();
        let unknown = Diagnostic::error(format!("there is no built-in file `{name}`"));
        return Err(Mistakes::from(unknown.note(format!("there are {}", names.join(", "))).suggest(name, names)).into());
    };
    if output.is_none() {
        let is_free = files::read_if_there(Path::new(name))?.is_none_or(|there| there == text);
        ensure!(is_free, "there is another {name} here already; `-o {name}` replaces it");
    }
    match output.as_deref().unwrap_or(Path::new(name)) {
        path if path == "-" => report::print(text),
        path => files::write(path, text),
    }
}

fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "fud3", &mut script);
    report::print(script)
}
