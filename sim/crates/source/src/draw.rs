//! Draws a message with the lines that it points at, through ariadne.

use std::cmp::Reverse;
use std::fmt::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use ariadne::{Color, Config, Label, ReportKind};

use crate::file::without_mark;
use crate::{Severity, SourceFile};

/// A line longer than this would bury the message, so it is cited and not drawn.
const WIDEST_LINE: usize = 400;

/// A message whose places have been looked up.
#[derive(Clone, Debug)]
pub struct Report<'a> {
    pub severity: Severity,
    pub name: Option<&'a str>,
    pub message: &'a str,
    /// The first mark is where the mistake is. There may be none.
    pub marks: Vec<Mark<'a>>,
    pub notes: &'a [String],
    pub help: Option<&'a str>,
}

/// A remark on some bytes of a file.
#[derive(Clone, Debug)]
pub struct Mark<'a> {
    pub file: &'a SourceFile,
    pub range: Range<u32>,
    pub message: &'a str,
}

impl Report<'_> {
    /// The report as people read it, ending in a newline.
    pub fn draw(&self, color: bool) -> String {
        let drawn = self.frame(color).unwrap_or_else(|| self.cite());
        drawn.lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
    }

    fn title(&self) -> String {
        let word = match self.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
        };
        self.name.map_or(word.to_owned(), |name| format!("{word}[{name}]"))
    }

    fn cite(&self) -> String {
        let mut text = format!("{}: {}\n", self.title(), self.message);
        for mark in &self.marks {
            let _ = writeln!(text, "  {}: {}", mark.file.place(mark.range.start), mark.message);
        }
        for note in self.notes {
            let _ = writeln!(text, "  note: {note}");
        }
        if let Some(help) = self.help {
            let _ = writeln!(text, "  help: {help}");
        }
        text
    }

    fn frame(&self, color: bool) -> Option<String> {
        let mut files = Files(Vec::new());
        let mut placed = Vec::new();
        for mark in &self.marks {
            placed.push((files.number(mark.file), mark.characters()?));
        }
        let title = self.title();
        let tint = if self.severity == Severity::Error { Color::Red } else { Color::Yellow };
        let mut report = ariadne::Report::build(ReportKind::Custom(&title, tint), placed.first()?.clone())
            .with_config(Config::new().with_color(color))
            .with_message(self.message);
        // ariadne starts a new frame wherever the labels go back a line. Within a line, arrows do
        // not cross if the rightmost comes first.
        let mut order: Vec<usize> = (0..placed.len()).collect();
        order.sort_by_key(|&index| {
            let (file, characters) = &placed[index];
            (*file, self.marks[index].last_line(), Reverse(characters.start + characters.end))
        });
        for (rank, index) in (0..).zip(order) {
            let label = Label::new(placed[index].clone())
                .with_order(rank)
                .with_message(self.marks[index].message)
                .with_color(if index == 0 { tint } else { Color::Blue });
            report.add_label(label);
        }
        report.with_notes(self.notes);
        report.with_helps(self.help);
        let mut bytes = Vec::new();
        report.finish().write(files, &mut bytes).ok()?;
        let text = String::from_utf8(bytes).ok()?;
        if color {
            return Some(text);
        }
        // ariadne colours a custom title whatever its settings say.
        Some(format!("{title}:{}", &text[text.find(char::is_whitespace)?..]))
    }
}

impl Mark<'_> {
    fn last_line(&self) -> u32 {
        self.file.line(self.range.end.saturating_sub(1).max(self.range.start))
    }

    /// The marked characters of the drawable text, unless a line is too wide to draw.
    fn characters(&self) -> Option<Range<usize>> {
        let mut lines = self.file.line(self.range.start)..=self.file.line(self.range.end);
        if lines.any(|line| self.file.line_range(line).len() > WIDEST_LINE) {
            return None;
        }
        let character = |offset: u32| {
            let place = self.file.place(offset);
            Some(drawable(self.file).line(place.line as usize - 1)?.offset() + place.column as usize - 1)
        };
        let start = character(self.range.start)?;
        Some(start..character(self.range.end)?.max(start + 1))
    }
}

fn drawable(file: &SourceFile) -> &ariadne::Source {
    file.drawable.get_or_init(|| {
        // The added space gives an empty span at the very end something to point at.
        let text: String = without_mark(&file.text).chars().map(printable).chain([' ']).collect();
        Arc::new(text.into())
    })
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

/// The files of one report, in the order in which its marks name them.
struct Files<'a>(Vec<&'a SourceFile>);

impl<'a> Files<'a> {
    fn number(&mut self, file: &'a SourceFile) -> usize {
        self.0.iter().position(|&known| std::ptr::eq(known, file)).unwrap_or_else(|| {
            self.0.push(file);
            self.0.len() - 1
        })
    }
}

impl ariadne::Cache<usize> for Files<'_> {
    type Storage = String;

    fn fetch(&mut self, index: &usize) -> Result<&ariadne::Source, impl fmt::Debug> {
        self.0.get(*index).map(|file| drawable(file)).ok_or("no such file")
    }

    fn display<'i>(&self, index: &'i usize) -> Option<impl fmt::Display + 'i> {
        Some(self.0.get(*index)?.name.clone())
    }
}
