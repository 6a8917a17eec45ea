//! Refuses a build that would write over a file that it reads, or write one file twice.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use fud3_executor::{Artifact, Graph};

use crate::args::RunArgs;
use crate::files;
use crate::project::Project;

/// Where targets are written.
const OUT: &str = "out";

/// `goals` are the files that the build puts in place, besides the reports that `args` ask for.
pub(super) fn protect_sources(
    project: &Project,
    graph: &Graph,
    goals: &[fud3_executor::Goal],
    args: &RunArgs,
) -> Result<()> {
    let reports = || [&args.csv, &args.trace, &args.report].into_iter().flatten();
    let destinations = || goals.iter().flat_map(|goal| &goal.destination).chain(reports());
    let texts = project.texts_read();
    let sources = || {
        graph
            .iter()
            .flat_map(|(_, action)| &action.inputs)
            .filter_map(|input| match input {
                Artifact::Source(source) => Some(&**source),
                Artifact::Output(..) | Artifact::Literal { .. } => None,
            })
            .chain(texts.iter().map(PathBuf::as_path))
    };
    // Following the links of each file of a large sweep would take as long as the rest of an idle build.
    let is_in_out = |path: &Path| {
        let rest = path.as_os_str().as_encoded_bytes().strip_prefix(OUT.as_bytes());
        rest.is_some_and(|rest| matches!(rest, [] | [b'/', ..]))
    };
    if goals.len() > 100 && destinations().all(|path| is_in_out(path)) && !sources().any(is_in_out) {
        return Ok(());
    }

    let mut written = HashMap::new();
    for path in destinations().filter(|path| !files::is_stream(path)) {
        if written.insert(files::real(path), path).is_some() {
            bail!("{} would be written twice", path.display());
        }
    }
    for source in sources().take_while(|_| !written.is_empty()) {
        if let Some(path) = files::real(source).ancestors().find_map(|holder| written.get(holder)) {
            bail!("writing {} would replace the input {}", path.display(), source.display());
        }
    }
    Ok(())
}
