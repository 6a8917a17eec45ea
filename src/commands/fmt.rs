//! `fud3 fmt`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use fud3_lang::Source;

use crate::files;
use crate::report::{self, Exit, Mistakes};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Files, folders to search for .fud files, or `-` for standard input
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Change nothing, and fail if anything would change
    #[arg(long)]
    check: bool,
}

pub(super) fn run(args: &Args) -> Result<()> {
    let mut descriptions = Vec::new();
    for path in &args.paths {
        gather(path, &mut descriptions).with_context(|| format!("cannot read {}", path.display()))?;
    }
    let mut outcome = Ok(());
    for error in descriptions.iter().filter_map(|file| format(file, args.check).err()) {
        report::failure(&error);
        outcome = Err(Exit(1).into());
    }
    outcome
}

/// Leaves out hidden folders and links to folders.
fn gather(path: &Path, into: &mut Vec<PathBuf>) -> std::io::Result<()> {
    if path == "-" || !path.is_dir() {
        into.push(path.strip_prefix(".").unwrap_or(path).into());
        return Ok(());
    }
    let mut entries = std::fs::read_dir(path)?.collect::<Result<Vec<_>, _>>()?;
    entries.sort_by_key(|entry| entry.file_name());
    for entry in entries.iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
        let path = entry.path();
        if entry.file_type()?.is_dir() || path.extension().is_some_and(|extension| extension == "fud") && path.is_file()
        {
            gather(&path, into)?;
        }
    }
    Ok(())
}

fn format(file: &Path, only_check: bool) -> Result<()> {
    let is_stream = file == "-";
    let name = if is_stream { "standard input".into() } else { file.display().to_string() };
    let bytes = if is_stream {
        files::read_stdin()?
    } else {
        std::fs::read(file).with_context(|| format!("cannot read {name}"))?
    };
    // Any other encoding would be changed by writing the file back.
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let text = text.with_context(|| format!("{name} is not UTF-8, so it is left as it is"))?;
    let formatted = fud3_lang::format(&text).map_err(|mistakes| {
        let source = Source::new(&*name, &*text);
        Mistakes(mistakes.into_iter().map(|mistake| mistake.map(|span| source.at(span))).collect())
    })?;
    match (only_check, formatted == text) {
        (true, false) => bail!("{name} is not formatted"),
        (false, _) if is_stream => report::print(formatted),
        (false, false) => files::write(file, formatted),
        (_, true) => Ok(()),
    }
}
