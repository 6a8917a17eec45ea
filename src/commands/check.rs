//! `fud3 check`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use fud3_lang::Diagnostic;

use crate::Plugins;
use crate::args::SourceArgs;
use crate::project::Project;
use crate::report::{self, Exit};
use crate::root::BUILD_FILE;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The descriptions, each as if it alone were given to `--load` [default: those that are loaded]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    sources: SourceArgs,
}

pub(super) fn run(plugins: &Plugins, args: &Args) -> Result<()> {
    let mut found: Vec<Diagnostic> = Vec::new();
    if args.files.is_empty() {
        let project = Project::open(plugins, &args.sources)?;
        let has_descriptions =
            !args.sources.load.is_empty() || !project.config.plugins.is_empty() || plugins.has_files();
        ensure!(
            has_descriptions || project.folder.join(BUILD_FILE).exists(),
            "there is no {BUILD_FILE} here or above: name a file to check"
        );
        found = [project.workspace.check_library(), project.workspace.check()].concat();
    }
    for file in &args.files {
        let mut sources = args.sources.clone();
        sources.load.push(file.clone());
        let project = Project::open(plugins, &sources)?;
        let file = project.locate(file);
        let mut workspace = project.workspace;
        // Another project's main description takes the place of this one's.
        if file.ends_with(BUILD_FILE) {
            workspace.unload(Path::new(BUILD_FILE));
            workspace.load(&file);
        }
        let new: Vec<_> = workspace.check().into_iter().filter(|mistake| !found.contains(mistake)).collect();
        found.extend(new);
    }
    found.iter().for_each(report::diagnostic);
    if found.iter().any(Diagnostic::is_error) { Err(Exit(1).into()) } else { Ok(()) }
}
