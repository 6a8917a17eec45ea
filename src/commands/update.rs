//! `fud3 update` and `fud3 fetch`.

use std::path::Path;

use anyhow::{Result, ensure};
use fud3_packages::LOCK_FILE;

use crate::args::SourceArgs;
use crate::project::Project;
use crate::{Plugins, interrupt, report};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The packages and environments to move [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    sources: SourceArgs,
}

pub(super) fn update(plugins: &Plugins, args: &Args) -> Result<()> {
    ensure!(!args.sources.locked, "`--locked` forbids any change to {LOCK_FILE}, so there can be no update");
    let _catching = interrupt::catch()?;
    let project = Project::open_with(plugins, &args.sources, |packages| packages.begin_update(&args.names))?;
    project.workspace.supply_all()?;
    let is_unread = |file: &Path| {
        file.extension().is_some_and(|extension| extension == "fud")
            && project.folder.join(file).exists()
            && !project.workspace.includes(file)
    };
    let changes = project.packages.finish_update(is_unread)?;
    if changes.is_empty() {
        return report::print("nothing has moved\n");
    }
    report::print(changes.join("\n") + "\n")
}

pub(super) fn fetch(plugins: &Plugins, sources: &SourceArgs) -> Result<()> {
    let _catching = interrupt::catch()?;
    let project = Project::open(plugins, sources)?;
    for environment in project.workspace.supply_all()? {
        project.packages.install(&environment.name, &environment.identity)?;
    }
    project.packages.fetch_dependencies()
}
