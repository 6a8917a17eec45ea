//! `fud3 env`: a Python environment for the ops whose scripts live in a Calyx checkout.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Subcommand;

use crate::config::Config;
use crate::{files, report};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Make it with uv, install the packages of the checkout at `calyx.base`, and set `python`
    Init,
    /// Print the command that activates it, for `eval`
    Activate,
}

pub(super) fn run(command: Command) -> Result<()> {
    let data = files::xdg_folder("XDG_DATA_HOME", ".local/share");
    let data = data.context("cannot find the data folder: neither XDG_DATA_HOME nor HOME is set")?;
    let ours = data.join("fud3/venv");
    match command {
        Command::Init => init(&ours),
        Command::Activate => activate([ours, data.join("fud2/venv")]),
    }
}

fn init(venv: &Path) -> Result<()> {
    let checkout = Config::load(&[])?.path("calyx.base")?;
    let checkout = checkout.context("name the Calyx checkout first: `fud3 config key calyx.base PATH`")?;
    let status = std::process::Command::new("uv")
        .args(["sync", "--all-extras", "--project"])
        .arg(checkout)
        .env("UV_PROJECT_ENVIRONMENT", venv)
        .status()
        .context("cannot start `uv`, which makes the environment (`pip install uv`)")?;
    ensure!(status.success(), "`uv sync` ended with {status}");
    super::config::set("python", &venv.join("bin/python").to_string_lossy())
}

fn activate(venvs: [PathBuf; 2]) -> Result<()> {
    let script = venvs.iter().map(|venv| venv.join("bin/activate")).find(|script| script.is_file());
    let script = script.context("there is no Python environment yet: run `fud3 env init`")?;
    report::print(format!("source {}\n", fud3_executor::quote(script)))
}
