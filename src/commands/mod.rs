//! Hands each subcommand to the module that carries it out.

pub(crate) mod cache;
pub(crate) mod config;
pub(crate) mod env;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::CommandFactory;
use fud3_lang::Diagnostic;

use crate::args::{Cli, Command};
use crate::report::{self, Mistakes};
use crate::{Plugins, files};

pub(crate) fn run(cli: Cli, plugins: &Plugins) -> Result<()> {
    let Some(command) = cli.command else {
        anyhow::bail!("requests are not planned yet");
    };
    match command {
        Command::Cache(command) => cache::run(command),
        Command::Config(command) => config::run(command),
        Command::Register { file } => config::register(&file),
        Command::GetRsrc { name, output } => get_resource(plugins, &name, output),
        Command::Env(command) => env::run(command),
        Command::Completions { shell } => completions(shell),
    }
}

fn get_resource(plugins: &Plugins, name: &str, output: Option<PathBuf>) -> Result<()> {
    let Some((_, text)) = plugins.files(true).filter(|&(known, _)| known == name).last() else {
        let names: Vec<_> = plugins.files(true).map(|(name, _)| name).collect();
        let unknown = Diagnostic::error(format!("there is no built-in file `{name}`"));
        return Err(Mistakes::from(unknown.note(format!("there are {}", names.join(", "))).suggest(name, names)).into());
    };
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
