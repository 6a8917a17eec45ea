//! Draws diagnostics, with ariadne.

use std::cmp::Reverse;
use std::fmt::{self, Write};
use std::ops::Range;

use ariadne::{Color, Config, Report, ReportKind};

use crate::{Diagnostic, Label, Location, Severity, Source};

/// A line longer than this would bury the message, so it is cited and not drawn.
const WIDEST_LINE: usize = 400;

/// Draws a diagnostic with the lines that it points at. The text ends with a newline.
pub fn render(diagnostic: &Diagnostic, color: bool) -> String {
    let drawn = draw(diagnostic, color).unwrap_or_else(|| cite(diagnostic));
    drawn.lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

fn heading(severity: Severity) -> (&'static str, Color) {
    match severity {
        Severity::Error => ("error", Color::Red),
        Severity::Warning => ("warning", Color::Yellow),
    }
}

fn cite(diagnostic: &Diagnostic) -> String {
    let mut text = format!("{}: {}\n", heading(diagnostic.severity).0, diagnostic.message);
    for Label { place, message } in &diagnostic.labels {
        let _ = writeln!(text, "  {place}: {message}");
    }
    for note in &diagnostic.notes {
        let _ = writeln!(text, "  note: {note}");
    }
    if let Some(help) = &diagnostic.help {
        let _ = writeln!(text, "  help: {help}");
    }
    text
}

fn draw(diagnostic: &Diagnostic, color: bool) -> Option<String> {
    let mut excerpts = Excerpts(Vec::new());
    let mut placed = Vec::new();
    for Label { place, .. } in &diagnostic.labels {
        placed.push(excerpts.place(place, &diagnostic.labels)?);
    }
    let (title, tint) = heading(diagnostic.severity);
    let mut report = Report::build(ReportKind::Custom(title, tint), placed.first()?.clone())
        .with_config(Config::new().with_color(color))
        .with_message(&diagnostic.message);
    // ariadne starts a new frame wherever the labels go back a line. Within a line, arrows do
    // not cross if the rightmost comes first.
    let mut order: Vec<usize> = (0..placed.len()).collect();
    order.sort_by_key(|&index| {
        let (excerpt, range) = &placed[index];
        let line = excerpts.0[*excerpt].lines.get_offset_line(range.end - 1).map(|found| found.1);
        (*excerpt, line, Reverse(range.start + range.end))
    });
    for (rank, index) in (0..).zip(order) {
        let label = ariadne::Label::new(placed[index].clone())
            .with_order(rank)
            .with_message(&diagnostic.labels[index].message)
            .with_color(if index == 0 { tint } else { Color::Blue });
        report.add_label(label);
    }
    report.with_notes(&diagnostic.notes);
    report.with_helps(&diagnostic.help);
    let mut bytes = Vec::new();
    report.finish().write(excerpts, &mut bytes).ok()?;
    let text = String::from_utf8(bytes).ok()?;
    // ariadne colours a custom title whatever its settings say.
    let after_title = text.find(char::is_whitespace).filter(|_| !color);
    Some(after_title.map(|at| format!("{title}:{}", &text[at..])).unwrap_or(text))
}

/// For each file, the lines from its first label to its last. Copying a whole file for each
/// message would be slow.
struct Excerpts<'a>(Vec<Excerpt<'a>>);

struct Excerpt<'a> {
    source: &'a Source,
    start: usize,
    lines_before: usize,
    lines: ariadne::Source<String>,
}

impl<'a> Excerpts<'a> {
    /// The excerpt that holds `place`, and its characters there.
    fn place(&mut self, place: &'a Location, all: &[Label<Location>]) -> Option<(usize, Range<usize>)> {
        let known = self.0.iter().position(|excerpt| *excerpt.source == place.source);
        let index = known.unwrap_or(self.0.len());
        if known.is_none() {
            self.0.push(Excerpt::new(&place.source, all)?);
        }
        let Excerpt { source, start, lines_before, .. } = self.0[index];
        let characters =
            |offset: u32| Some(lines_before + source.text.get(start..start.max(offset as usize))?.chars().count());
        let from = characters(place.span.start)?;
        Some((index, from..characters(place.span.end)?.max(from + 1)))
    }
}

impl<'a> Excerpt<'a> {
    fn new(source: &'a Source, labels: &[Label<Location>]) -> Option<Self> {
        let text = &*source.text;
        let mut window: Option<Range<usize>> = None;
        for label in labels.iter().filter(|label| label.place.source == *source) {
            let span = label.place.span.range();
            let start = text.get(..span.start)?.rfind('\n').map_or(0, |newline| newline + 1);
            let end = text.get(span.end..)?.find('\n').map_or(text.len(), |newline| span.end + newline);
            if text.get(start..end)?.lines().any(|line| line.len() > WIDEST_LINE) {
                return None;
            }
            window = Some(window.map_or(start..end, |seen| seen.start.min(start)..seen.end.max(end)));
        }
        let mut window = window?;
        if window.start == 0 && text.starts_with('\u{feff}') {
            window.start += '\u{feff}'.len_utf8();
        }
        // The added space gives an empty span at the very end something to point at.
        let shown = text[window.clone()].chars().map(printable).chain([' ']);
        // ariadne's own line offset does not reach the numbers in the margin.
        let lines_before = text[..window.start].matches('\n').count();
        let padded: String = std::iter::repeat_n('\n', lines_before).chain(shown).collect();
        Some(Excerpt { source, start: window.start, lines_before, lines: padded.into() })
    }
}

/// Keeps the terminal's control codes out, and all line breaks but the one that we count.
fn printable(character: char) -> char {
    match character {
        '\n' | '\t' => character,
        '\r' => ' ',
        '\u{2028}' | '\u{2029}' => char::REPLACEMENT_CHARACTER,
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}

impl ariadne::Cache<usize> for Excerpts<'_> {
    type Storage = String;

    fn fetch(&mut self, index: &usize) -> Result<&ariadne::Source<String>, impl fmt::Debug> {
        self.0.get(*index).map(|excerpt| &excerpt.lines).ok_or("no such excerpt")
    }

    fn display<'i>(&self, index: &'i usize) -> Option<impl fmt::Display + 'i> {
        Some(self.0.get(*index)?.source.name.clone())
    }
}
