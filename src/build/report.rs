//! `--report`: writes the page of a build, however the build ends.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Serialize;

use super::record::{Node, Record};
use crate::args::RunArgs;
use crate::export::quote;
use crate::{files, report};

pub(crate) struct Report {
    path: PathBuf,
    pub(super) record: Record,
}

#[derive(Serialize)]
struct Data<'a> {
    duration: u64,
    failed: bool,
    /// Empty if the failed steps say it all.
    error: String,
    warnings: &'a [String],
    nodes: &'a [Node],
}

impl Report {
    /// Starts the clock, if a report is asked for.
    pub fn begin(args: &RunArgs) -> Result<Option<Self>> {
        let Some(path) = args.report.clone() else { return Ok(None) };
        // With its file left out, the flag takes the next word, which is likely to be a source.
        let is_html = path.extension().is_some_and(|extension| extension == "html" || extension == "htm");
        ensure!(is_html || !is_users(&path), "`--report` would replace {}, which is not a page", path.display());
        ensure!(!path.is_dir(), "`--report` takes a file, and {} is a folder", path.display());
        Ok(Some(Self { path, record: Record::new() }))
    }

    /// Writes the page, and passes on how the build went.
    pub fn end(self, built: Result<()>) -> Result<()> {
        let Self { path, record } = self;
        let error = built.as_ref().err();
        let of_executor = error.and_then(|error| error.downcast_ref::<fud3_executor::Error>());
        // Only a build that got as far as running is known not to read this file.
        if error.is_some() && of_executor.is_none() && is_users(&path) {
            return built;
        }
        let unexplained = error.filter(|_| !matches!(of_executor, Some(fud3_executor::Error::Failed(_))));
        let mistakes = unexplained.map(report::diagnostics).unwrap_or_default();
        let data = Data {
            duration: record.now(),
            failed: error.is_some(),
            error: report::Mistakes(mistakes).to_string(),
            warnings: &record.warnings,
            nodes: &record.nodes,
        };
        let words: Vec<_> = std::env::args_os().skip(1).map(|word| quote(&word.to_string_lossy())).collect();
        let written = files::write(&path, fud3_stdlib::report_page(&format!("fud3 {}", words.join(" ")), &data));
        report::both(built, written)
    }
}

/// Whether a file holds something that fud3 did not write.
fn is_users(path: &Path) -> bool {
    let mut start = Vec::new();
    let is_file = path.is_file() && !files::is_stream(path);
    let read = is_file.then(|| std::fs::File::open(path)?.take(100).read_to_end(&mut start));
    read.is_some_and(|read| !matches!(read, Ok(0)) && !fud3_stdlib::is_page(&start))
}
