//! Writes coverage in the form that a file's name asks for, and holds it against thresholds.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use fud3_sim::coverage::{Coverage, Kind};

use crate::guard;

/// Accepts the name of a file that [`write`] can make.
pub(crate) fn file_name(path: &str) -> Result<PathBuf, &'static str> {
    let is_known = [".info", ".cov", ".html"].iter().any(|end| path.ends_with(end));
    is_known.then(|| path.into()).ok_or("its name should end in .info, .cov or .html")
}

/// The sources' names start from `folder`.
pub(crate) fn write(coverage: &Coverage, path: &Path, folder: &Path) -> Result<()> {
    let bytes = match path.extension().and_then(|extension| extension.to_str()) {
        Some("info") => coverage.to_lcov().into(),
        Some("html") => fud3_stdlib::coverage::page(coverage, |source| std::fs::read(folder.join(source)).ok()).into(),
        _ => coverage.to_bytes(),
    };
    guard::write(path, guard::Kind::Coverage, bytes, &[])
}

/// The least percentage of one kind of points, or else of the total.
#[derive(Clone, Copy)]
pub(crate) struct Threshold {
    kind: Option<Kind>,
    percent: f64,
}

impl Threshold {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (kind, percent) = text.split_once('=').map_or((None, text), |(kind, percent)| (Some(kind), percent));
        let named = |name| {
            let kind = Kind::named(name);
            kind.ok_or_else(|| format!("the kinds are {}", Kind::ALL.map(Kind::name).join(", ")))
        };
        match percent.trim_end_matches('%').parse() {
            Ok(percent @ 0.0..=100.0) => Ok(Self { kind: kind.map(named).transpose()?, percent }),
            _ => Err("it should be a percentage from 0 to 100, such as 90 or line=90".into()),
        }
    }

    pub fn check(self, coverage: &Coverage) -> Result<()> {
        let Self { kind, percent: least } = self;
        let what = kind.map_or("coverage".into(), |kind| format!("{} coverage", kind.name()));
        let reached = kind.map_or(coverage.percent(), |kind| coverage.totals().get(&kind).map(|total| total.percent()));
        match reached {
            None => bail!("`--coverage-min` asks for {what}, and no case that passed has counted any"),
            Some(reached) if reached < least => {
                bail!("{what} is {:.1}%, below the {least}% of `--coverage-min`", (reached * 10.0).floor() / 10.0)
            }
            Some(_) => Ok(()),
        }
    }
}
