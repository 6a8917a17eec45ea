//! Lines and branches as an LCOV tracefile, summed over the instances of each module.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::{Coverage, Kind};

#[derive(Default)]
struct Record<'c> {
    /// By line, and then by column. The first point of a line speaks for it.
    lines: BTreeMap<u32, BTreeMap<u32, u64>>,
    /// By line, and then by column and name.
    branches: BTreeMap<u32, BTreeMap<(u32, &'c str), u64>>,
}

impl Coverage {
    /// The text that `genhtml` reads. It has the lines and the branches, since LCOV knows no other kind.
    pub fn to_lcov(&self) -> String {
        let mut records = BTreeMap::<&str, Record>::new();
        for (point, hits) in self.points().filter(|(point, _)| matches!(point.kind, Kind::Line | Kind::Branch)) {
            let record = records.entry(&point.file).or_default();
            let count = match point.kind {
                Kind::Line => record.lines.entry(point.line).or_default().entry(point.column).or_default(),
                _ => record.branches.entry(point.line).or_default().entry((point.column, &point.name)).or_default(),
            };
            *count = count.saturating_add(hits.count);
        }
        let mut text = "TN:\n".to_owned();
        records.into_iter().for_each(|(file, record)| _ = record.write(file, &mut text));
        text
    }
}

impl Record<'_> {
    fn write(self, file: &str, text: &mut String) -> std::fmt::Result {
        writeln!(text, "SF:{file}")?;
        let first = |(line, columns): (u32, BTreeMap<u32, u64>)| Some((line, columns.into_values().next()?));
        let mut lines: BTreeMap<_, _> = self.lines.into_iter().filter_map(first).collect();
        for (&line, branches) in &self.branches {
            // `genhtml` wants a line for each branch, and one that a branch has left must have been reached.
            let taken = branches.values().fold(0, |sum: u64, &count| sum.saturating_add(count));
            let reached = *lines.entry(line).and_modify(|count| *count = (*count).max(taken.min(1))).or_insert(taken);
            for (number, count) in branches.values().enumerate() {
                let count = if reached == 0 { "-".to_owned() } else { count.to_string() };
                writeln!(text, "BRDA:{line},0,{number},{count}")?;
            }
        }
        let branches = || self.branches.values().flat_map(BTreeMap::values);
        writeln!(text, "BRF:{}\nBRH:{}", branches().count(), branches().filter(|&&count| count > 0).count())?;
        lines.iter().try_for_each(|(line, count)| writeln!(text, "DA:{line},{count}"))?;
        let hit = lines.values().filter(|&&count| count > 0).count();
        writeln!(text, "LF:{}\nLH:{hit}\nend_of_record", lines.len())
    }
}
