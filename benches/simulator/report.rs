//! The results, as a Markdown table and as a chart.

use std::fmt;

use crate::races::Race;

pub const HEADER: &str = "| Race | Design | fud3 | Peer | Peer over fud3 |\n|---|---|--:|--:|--:|";

pub struct Row {
    pub race: Race,
    pub design: String,
    /// Seconds, or megabytes.
    pub ours: f64,
    pub theirs: f64,
    pub ratio: f64,
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [ours, theirs] = [self.ours, self.theirs].map(|value| match self.race {
            Race::Memory => format!("{value:.0} MB"),
            _ => format!("{:.0} ms", value * 1000.0),
        });
        write!(f, "| {} | {} | {ours} | {theirs} | {:.2}× |", self.race.name(), self.design, self.ratio)
    }
}

/// A bar for each row, on a logarithmic scale: to the right of 1×, fud3 is ahead.
pub fn chart(rows: &[Row]) -> String {
    const LINE: usize = 20;
    let powers = || rows.iter().map(|row| row.ratio.log2());
    let least = powers().fold(-1.0, f64::min).floor();
    let most = powers().fold(1.0, f64::max).ceil();
    let x = |power: f64| 130.0 + (power - least) / (most - least) * 520.0;
    let mut bars = String::new();
    let mut y = LINE;
    for group in rows.chunk_by(|a, b| a.race == b.race) {
        y += LINE * 3 / 2;
        bars += &format!("<text x='10' y='{y}' font-weight='bold'>{}</text>\n", group[0].race.title());
        for row in group {
            y += LINE;
            let start = x(row.ratio.log2().min(0.0));
            let end = x(row.ratio.log2().max(0.0));
            let color = if row.ratio >= 1.0 { "#2a7ab9" } else { "#d9632b" };
            bars += &format!("<text x='120' y='{y}' text-anchor='end'>{}</text>", row.design);
            bars +=
                &format!("<rect x='{start:.1}' y='{}' width='{:.1}' height='14' fill='{color}'/>", y - 12, end - start);
            bars += &format!("<text x='{:.1}' y='{y}'>{:.2}×</text>\n", end + 6.0, row.ratio);
        }
    }
    let rule = |power: i32| {
        let at = x(power.into());
        let color = if power == 0 { "#999" } else { "#e4e4e4" };
        let label = format!("<text x='{at:.1}' y='18' text-anchor='middle' fill='#666'>{}×</text>", 2f64.powi(power));
        format!("<path d='M{at:.1} 24V{}' stroke='{color}'/>{label}\n", y + 8)
    };
    let rules: String = (least as i32..=most as i32).map(rule).collect();
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 720 {}' font-family='sans-serif' font-size='13'>\n\
         <rect width='100%' height='100%' fill='white'/>\n{rules}{bars}</svg>\n",
        y + LINE
    )
}
