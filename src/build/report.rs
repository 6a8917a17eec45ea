//! `--report`: writes the page of a build, however the build ends.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::record::{Node, Record};
use crate::args::RunArgs;
use crate::guard::{self, Kind};
use crate::report;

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
    warnings: Vec<String>,
    nodes: &'a [Node],
}

impl Report {
    /// Starts the clock, if a report is asked for.
    pub fn begin(args: &RunArgs) -> Option<Self> {
        Some(Self { path: args.report.clone()?, record: Record::new() })
    }

    /// Writes the page, and passes on how the build went.
    pub fn end(self, built: Result<()>) -> Result<()> {
        let Self { path, record } = self;
        let error = built.as_ref().err();
        let unexplained = error.filter(|error| !super::is_failed_step(error) && !error.is::<report::Exit>());
        let mistakes = unexplained.map(report::diagnostics).unwrap_or_default();
        let data = Data {
            duration: record.now(),
            failed: error.is_some(),
            error: report::Mistakes(mistakes).to_string(),
            warnings: report::take_warnings(),
            nodes: &record.nodes,
        };
        let words: Vec<_> = std::env::args_os().skip(1).map(fud3_executor::quote).collect();
        let page = fud3_stdlib::report_page(&format!("fud3 {}", words.join(" ")), &data);
        report::both(built, guard::write(&path, Kind::Report, page, &record.inputs))
    }
}
