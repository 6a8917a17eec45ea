//! `fud3 config` and `fud3 register`.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::Subcommand;
use toml_edit::Item;

use crate::config::edit::ConfigFile;
use crate::config::{layers, user_file};
use crate::{files, report};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Print the path of your config file
    PrintPath,
    /// Open your config file in an editor
    Edit {
        /// The editor's command [default: $VISUAL or $EDITOR]
        #[arg(short, long)]
        editor: Option<String>,
    },
    /// Print what the config files set a key to, or set it in yours
    Key {
        key: String,
        #[arg(allow_hyphen_values = true, conflicts_with = "delete")]
        value: Option<String>,
        /// Remove the key from your config files
        #[arg(short, long)]
        delete: bool,
    },
}

pub(super) fn run(command: Command) -> Result<()> {
    match command {
        Command::PrintPath => report::print(format!("{}\n", user_file()?.display())),
        Command::Edit { editor } => edit(editor),
        Command::Key { key, delete: true, .. } => delete(&key),
        Command::Key { key, value: Some(value), .. } => set(&key, &value),
        Command::Key { key, value: None, .. } => show(&key),
    }
}

fn edit(editor: Option<String>) -> Result<()> {
    let from_environment = || ["VISUAL", "EDITOR"].into_iter().flat_map(std::env::var).find(|name| !name.is_empty());
    let editor = editor.or_else(from_environment).context("no editor: set $EDITOR, or name one with `-e`")?;
    let words = match shlex::split(&editor) {
        Some(words) if !Path::new(&editor).is_file() => words,
        _ => vec![editor.clone()],
    };
    let (program, arguments) = words.split_first().context("the editor's command is empty")?;
    let file = user_file()?;
    if !file.exists() {
        files::write(&file, "")?;
    }
    let status = std::process::Command::new(program).args(arguments).arg(&file).status();
    let status = status.with_context(|| format!("cannot start `{editor}`"))?;
    ensure!(status.success(), "`{editor}` ended with {status}");
    ConfigFile::open(&file).map(drop)
}

pub(super) fn set(key: &str, value: &str) -> Result<()> {
    let mut file = ConfigFile::open(&user_file()?)?;
    file.set(key, value)?;
    file.save()
}

/// Removes the key from `fud2.toml` too, whose value would otherwise show through.
fn delete(key: &str) -> Result<()> {
    for path in layers().iter().filter(|path| path.is_absolute()) {
        let mut file = ConfigFile::open(path)?;
        if file.remove(key) {
            file.save()?;
        }
    }
    Ok(())
}

fn show(key: &str) -> Result<()> {
    for path in layers().iter().rev() {
        match ConfigFile::open(path)?.get(key) {
            // fud2 prints this space too, and scripts count on that.
            Some(Item::Value(value)) => return report::print(format!("{}\n", value.clone().decorated(" ", ""))),
            Some(table) => return report::print(table.to_string()),
            None => {}
        }
    }
    Ok(())
}

pub(super) fn register(description: &Path) -> Result<()> {
    crate::config::refuse_rhai(description).map_err(report::Mistakes::from)?;
    ensure!(description.is_file(), "there is no file {}", description.display());
    let path = files::real(description);
    let path = path.to_str().context("a config file can hold only paths that are valid UTF-8")?;
    let mut file = ConfigFile::open(&user_file()?)?;
    file.include("plugins", path)?;
    file.save()?;
    report::print(format!("Registering {path}\n"))
}
