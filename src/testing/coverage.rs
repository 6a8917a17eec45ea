//! `fud3 test --coverage`: merges what the cases that passed have covered, and leaves it in `out`.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use fud3_executor::{Artifact, Graph};
use fud3_sim::coverage::Coverage;
use fud3_stdlib::coverage::output_of;
use fud3_stdlib::testing::expected_failure;
use indexmap::IndexMap;

use super::{Case, Verdict};
use crate::build::{self, Runner};
use crate::project::Project;
use crate::{coverage, guard, report};

/// A run that several cases share counts once, under the name of the first.
pub(super) fn merge(runner: &mut Runner<'_>, graph: &Graph, cases: &[Case]) -> Result<Coverage> {
    let mut runs = IndexMap::new();
    for case in cases.iter().filter(|case| matches!(case.verdict, Verdict::Passed { .. })) {
        let steps = build::ancestry(graph, &case.file);
        if steps.iter().all(|&step| expected_failure(&graph[step].rule).is_none()) {
            for run in steps.into_iter().filter_map(|step| output_of(graph, step)) {
                runs.entry(run).or_insert(&case.name);
            }
        }
    }
    let goals: Vec<_> = runs.keys().map(|run: &Artifact| build::unplaced(run)).collect();
    let mut merged = Coverage::default();
    for (file, name) in runner.executor.build(graph, &goals, &mut |_| {})?.iter().zip(runs.values()) {
        let run = Coverage::from_bytes(&runner.executor.read(file)?).map_err(|problem| anyhow!(problem));
        merged.merge(name, run.with_context(|| format!("cannot read the coverage of {name}"))?);
    }
    Ok(merged)
}

pub(super) fn publish(merged: &Coverage, project: &Project) -> Result<()> {
    let path = |extension| project.shown(&Path::new(guard::OUT).join("coverage").with_extension(extension));
    report::line(merged);
    for extension in ["cov", "info", "html"] {
        coverage::write(merged, &path(extension), &project.folder)?;
    }
    report::line(format_args!("{:>12} {}", "page", path("html").display()));
    Ok(())
}
