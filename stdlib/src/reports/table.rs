//! The tables in the text reports of Vivado and Vitis.

use indexmap::IndexMap;
use serde::Serialize;

/// A row's cells, by their headings.
#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Row<'a> {
    pub cells: IndexMap<&'a str, &'a str>,
    /// How far the first cell is indented, which shows a hierarchy.
    #[serde(skip)]
    pub depth: usize,
}

impl Row<'_> {
    pub fn name(&self) -> &str {
        self.cells.first().map_or("", |(_, name)| name)
    }

    /// A cell as a number. A dash means none, and newer reports add a share, as in `12(0.1%)`.
    pub fn number(&self, heading: &str) -> Option<f64> {
        match self.cells.get(heading)?.split('(').next()?.trim() {
            "-" => Some(0.0),
            text => text.parse().ok(),
        }
    }
}

/// The table drawn with `+` and `|` that follows a title such as `1. CLB Logic*` or `== Totals`.
pub(super) fn boxed<'a>(report: &'a str, title: &str) -> Option<Vec<Row<'a>>> {
    let lines: Vec<_> = report.lines().map(str::trim).collect();
    let is_title = |line: &str| line.split_once(' ').is_some_and(|(_, rest)| rest.trim_end_matches('*') == title);
    // The table of contents has the title too, with no table below it.
    let start = (0..lines.len())
        .rev()
        .filter(|&at| is_title(lines[at]))
        .find_map(|at| (at..lines.len().min(at + 5)).find(|&below| lines[below].starts_with("+-")))?;
    let drawn = lines[start..].iter().take_while(|line| line.starts_with(['+', '|']));
    let mut rows = drawn.filter_map(|line| line.strip_prefix('|')?.strip_suffix('|'));
    let headings: Vec<_> = rows.next()?.split('|').map(str::trim).collect();
    let row = |line: &'a str| Row {
        cells: headings.iter().copied().zip(line.split('|').map(str::trim)).collect(),
        depth: (line.len() - line.trim_start().len()) / 2,
    };
    Some(rows.map(row).collect())
}

/// The first row of the table under `| TITLE`, whose columns are set apart by spaces alone.
pub(super) fn bare<'a>(report: &'a str, title: &str) -> Option<Row<'a>> {
    let below = report.lines().skip_while(|line| line.strip_prefix("| ").map(str::trim) != Some(title)).skip(1);
    let mut lines =
        below.map(str::trim).filter(|line| !line.trim_matches(['-', ' ']).is_empty() && !line.starts_with('|'));
    let columns = |line: &'a str| line.split("  ").map(str::trim).filter(|cell| !cell.is_empty());
    Some(Row { cells: columns(lines.next()?).zip(columns(lines.next()?)).collect(), depth: 0 })
}
