//! Waveforms: drawn on the terminal, or saved to a file.

use std::io::IsTerminal;

use anyhow::{Context, Result, bail, ensure};
use fud3_sim::debug::{Radix, Sample};

use super::Session;
use super::moves::count;
use crate::{files, report};

/// The cycles that are drawn unless a number is given, as far as they fit on one line.
const USUAL_CYCLES: u64 = 24;
const MOST_CYCLES: u64 = 10_000;
/// The columns that one cycle may take. A value that needs more is cut short.
const CYCLE_WIDTHS: std::ops::RangeInclusive<usize> = 3..=24;

pub(super) fn draw(session: &mut Session, argument: &str, radix: Radix) -> Result<()> {
    let (first, rest) = argument.split_once(' ').unwrap_or((argument, ""));
    let (asked, signals) = count(first).map_or((None, argument), |cycles| (Some(cycles), rest));
    ensure!(
        asked.is_none_or(|it| (1..=MOST_CYCLES).contains(&it)),
        "a drawing has 1 to {MOST_CYCLES} cycles; `save` takes more"
    );
    let mut terms: Vec<_> = session.terms(signals)?.into_iter().map(|term| (term, radix)).collect();
    if terms.is_empty() {
        terms = session.watched_terms()?;
        if radix != Radix::Natural {
            terms.iter_mut().for_each(|watched| watched.1 = radix);
        }
    }
    ensure!(!terms.is_empty(), "name the signals to draw, or `watch` some");
    let samples = session.live.debugger.samples(&terms, asked.unwrap_or(USUAL_CYCLES))?;
    let is_colored = report::color() && (std::io::stdout().is_terminal() || !std::io::stderr().is_terminal());
    let drawing = Drawing {
        first_cycle: session.live.debugger.cycle() + 1 - samples[0].len() as u64,
        rows: terms.iter().map(|(term, _)| term.text()).zip(samples).collect(),
        is_colored,
    };
    report::print(drawing.fit(columns(), asked.is_some()))
}

fn columns() -> usize {
    let size = rustix::termios::tcgetwinsize(std::io::stdout()).ok();
    size.map(|size| size.ws_col.into()).filter(|&columns| columns > 0).unwrap_or(100)
}

struct Drawing<'a> {
    first_cycle: u64,
    rows: Vec<(&'a str, Vec<Sample>)>,
    is_colored: bool,
}

impl Drawing<'_> {
    /// What does not fit on one line is wrapped, or else left off the start.
    fn fit(&self, columns: usize, wraps: bool) -> String {
        let margin = self.rows.iter().map(|row| row.0.chars().count()).fold("cycle".len(), usize::max) + 2;
        let needs = self.rows.iter().flat_map(|row| &row.1).map(|sample| match sample {
            Sample::Word(text) => text.chars().count() + 2,
            Sample::Level(_) => 0,
        });
        let width = needs.max().unwrap_or(0).clamp(*CYCLE_WIDTHS.start(), *CYCLE_WIDTHS.end());
        let cycles = self.rows[0].1.len();
        let fitting = (columns.saturating_sub(margin + 1) / width).max(1);
        let first = if wraps { 0 } else { cycles.saturating_sub(fitting) };
        let bands =
            (first..cycles).step_by(fitting).map(|start| self.band(start..cycles.min(start + fitting), margin, width));
        bands.collect::<Vec<_>>().join("\n")
    }

    fn band(&self, cycles: std::ops::Range<usize>, margin: usize, width: usize) -> String {
        // Counted from the end, so that the present cycle has its number.
        let number = |at: usize| (self.first_cycle + at as u64).to_string();
        let spacing = (number(cycles.end - 1).len() + 1).div_ceil(width);
        let skipped = (cycles.len() - 1) % spacing;
        let numbers =
            cycles.clone().skip(skipped).step_by(spacing).map(|at| format!("{:1$}", number(at), spacing * width));
        let ruler = format!("{:1$}{2}", "cycle", margin + skipped * width + 1, numbers.collect::<String>());
        let mut text = self.paint("2", ruler.trim_end()) + "\n";
        for (name, samples) in &self.rows {
            text += &format!("{name:margin$}");
            let mut before = cycles.start.checked_sub(1).map(|at| &samples[at]);
            let mut line = String::new();
            for run in samples[cycles.clone()].chunk_by(|a, b| a == b) {
                let room = run.len() * width - 1;
                let is_change = before.is_some_and(|before| *before != run[0]);
                line += &match &run[0] {
                    Sample::Level(is_high) => {
                        let (edge, level) = if *is_high { ("╱", "▔") } else { ("╲", "▁") };
                        self.paint("32", &format!("{}{}", if is_change { edge } else { level }, level.repeat(room)))
                    }
                    Sample::Word(value) => self.paint("36", if is_change { "│" } else { " " }) + &pad(value, room),
                };
                before = Some(&run[0]);
            }
            text.extend([line.trim_end(), "\n"]);
        }
        text
    }

    fn paint(&self, code: &str, text: &str) -> String {
        if self.is_colored { format!("\x1b[{code}m{text}\x1b[0m") } else { text.to_owned() }
    }
}

/// The end of a number tells most about its changes.
fn pad(value: &str, room: usize) -> String {
    match value.chars().count().checked_sub(room) {
        Some(excess @ 1..) => "…".chars().chain(value.chars().skip(excess + 1)).collect(),
        _ => format!("{value:room$}"),
    }
}

pub(super) fn save(session: &mut Session, argument: &str) -> Result<()> {
    let (name, cycles) = match argument.rsplit_once(' ').map(|(name, last)| (name.trim_end(), count(last))) {
        Some((name, Ok(0))) => bail!("{name} would have no cycles"),
        Some((name, Ok(cycles))) => (name, cycles),
        _ => (argument, u64::MAX),
    };
    let path = files::expand_home(&crate::repl::commands::unquote(name));
    let kind = path.extension().filter(|&kind| kind == "vcd" || kind == "fst");
    let kind = kind.context("the name of a waveform ends in .vcd or .fst")?;
    // An older file of that name stays until the new one is whole.
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref());
    let cannot = || format!("cannot write {}", path.display());
    std::fs::metadata(folder).with_context(cannot)?;
    let aside = tempfile::Builder::new().prefix(".fud3-wave").tempdir_in(folder).with_context(cannot)?;
    let draft = aside.path().join("wave").with_extension(kind);
    let debugger = &mut session.live.debugger;
    let first = (debugger.cycle() + 1).saturating_sub(cycles);
    let last = debugger.cycle();
    debugger.record(&draft, first)?;
    std::fs::rename(draft, &path).with_context(cannot)?;
    report::print(format!("{}: cycles {first} to {last}\n", path.display()))
}
