//! Gives the compiler's errors a file, a line and a column.

use anyhow::{Error, anyhow};
use fud3_executor::{File, decode_text};

use crate::text;

/// What the compiler calls every file that it is given as a string.
const UNNAMED: &str = "<stdin>";

#[derive(Clone)]
pub(super) struct Source {
    pub file: File,
    /// What the user calls it.
    pub name: String,
    pub text: String,
}

impl Source {
    pub fn new(file: File, name: String, bytes: Vec<u8>) -> Source {
        Source { file, name, text: decode_text(bytes) }
    }

    pub fn place_at(&self, offset: usize) -> String {
        let (line, column) = text::line_and_column(&self.text, offset);
        format!("{}:{line}:{column}", self.name)
    }

    /// Where `word` first stands, or else just the file.
    pub fn place_of(&self, word: &str) -> String {
        self.find(word).map_or_else(|| self.name.clone(), |at| self.place_at(at))
    }

    /// The first whole occurrence of `word` outside a line comment.
    fn find(&self, word: &str) -> Option<usize> {
        let joins = |c: char| c.is_alphanumeric() || c == '_';
        let mut found = self.text.match_indices(word).map(|(at, _)| at);
        found.find(|&at| {
            let line = self.text[..at].rsplit('\n').next().unwrap_or_default();
            !line.ends_with(joins) && !line.contains("//") && !self.text[at + word.len()..].starts_with(joins)
        })
    }

    fn line(&self, number: usize) -> &str {
        self.text.lines().nth(number.saturating_sub(1)).unwrap_or_default()
    }

    fn excerpt(&self, line: usize, column: usize, message: &str) -> String {
        let shown = text::shorten(self.line(line).trim());
        format!("{}:{line}:{column}: {message}\n    {shown}", self.name)
    }

    /// Rewrites the parser's report: a line with `--> 3:5`, an excerpt, then `= reason`.
    pub fn syntax_error(&self, report: &str) -> Error {
        let parts = || {
            let (line, column) = report.split_once("--> ")?.1.lines().next()?.split_once(':')?;
            let (_, reason) = report.rsplit_once("  = ")?;
            Some((line.parse().ok()?, column.parse().ok()?, reason))
        };
        match parts() {
            Some((line, column, reason)) if reason.contains("limit reached") => {
                anyhow!(self.excerpt(line, column, "blocks are nested too deeply to parse"))
            }
            Some((line, column, reason)) => anyhow!(self.excerpt(line, column, reason)),
            None => anyhow!("{}: {report}", self.name),
        }
    }
}

/// Rewrites a report of the compiler, in which each place is drawn as
///
/// ```text
/// <stdin>
/// 12 |  r = std_rag(8);
///    |  ^^^^^^^^^^^^^^ message
/// ```
///
/// A report without places gets that of the first line or name in it.
pub(super) fn located(report: &str, programs: &[Source]) -> Error {
    let mut pieces = report.split(UNNAMED);
    let mut message = pieces.next().unwrap_or_default().to_owned();
    let Some(root) = programs.first() else {
        return anyhow!(message);
    };
    if message.len() == report.len() {
        let shown = report.lines().find_map(|line| {
            let (number, text) = line.split_once(" |")?;
            let number = number.parse().ok()?;
            Some(format!("{}:{number}", nearest(programs, number, text)?.name))
        });
        let named = |name| programs.iter().find_map(|source| Some(source.place_at(source.find(name)?)));
        let place = shown.or_else(|| quoted_names(report).find_map(named));
        return anyhow!("{}: {report}", place.unwrap_or_else(|| root.name.clone()));
    }
    for piece in pieces {
        message += &redraw(piece, programs).unwrap_or_else(|| format!("the Calyx library{piece}"));
    }
    anyhow!(message)
}

fn redraw(piece: &str, programs: &[Source]) -> Option<String> {
    let mut lines = piece.strip_prefix('\n')?.splitn(3, '\n');
    let (number, parsed) = lines.next()?.split_once(" |")?;
    let (_, marked) = lines.next()?.split_once('|')?;
    let (line, column) = (number.parse().ok()?, marked.len() - marked.trim_start().len() + 1);
    let source = nearest(programs, line, parsed)?;
    let excerpt = source.excerpt(line, column, marked.trim_start_matches([' ', '^']));
    Some(lines.next().map_or(excerpt.clone(), |rest| format!("{excerpt}\n{rest}")))
}

/// The file that a line is from. The parser saw it with parts blanked, so the best match is taken.
fn nearest<'a>(programs: &'a [Source], number: usize, line: &str) -> Option<&'a Source> {
    let shared = |source: &&Source| source.line(number).chars().zip(line.chars()).filter(|(a, b)| a == b).count();
    programs.iter().rev().max_by_key(shared)
}

/// The names in backquotes, then the one that ends a message such as `Undefined cell name: x`.
fn quoted_names(report: &str) -> impl Iterator<Item = &str> {
    let quoted = report.split('`').skip(1).filter_map(|rest| rest.split('\'').next());
    let is_name = |name: &&str| name.starts_with(char::is_alphabetic) && !name.contains(char::is_whitespace);
    quoted.chain(report.rsplit_once(": ").map(|(_, name)| name)).filter(is_name)
}
