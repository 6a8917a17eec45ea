//! The commands of Verilator's configuration files.

use std::ops::{Range, RangeInclusive};

use fud3_source::{Diagnostic, Sources, Span};

use crate::lint::{Lint, LintSet};
use crate::preprocess::scan::{end_of_atom, end_of_trivia, end_while, is_space};

/// These tune how Verilator builds, traces or measures, and change no result.
const IDLE: &str = "clock_enable clocker coverage_block_off coverage_off coverage_on forceable fsm_register_wrapper \
    hier_block hier_params hier_workers inline isolate_assignments no_clocker no_inline profile_data public \
    public_flat public_flat_rd public_flat_rw public_module sc_biguint sc_bv split_var timing_on tracing_off \
    tracing_on verilator_lib";
/// These change what a design does under Verilator.
const REFUSED: [&str; 4] = ["timing_off", "full_case", "parallel_case", "sformat"];

/// A `lint_off` or a `lint_on`. Each text is a pattern with `*` and `?`.
#[derive(Debug)]
pub(super) struct Rule {
    pub is_off: bool,
    lints: LintSet,
    file: Option<String>,
    lines: RangeInclusive<u32>,
    contents: Option<String>,
    message: Option<String>,
}

/// The word that is wrong, and why.
type Problem = (Range<usize>, String);

/// The rules in `text` from `start` on.
pub(super) fn rules(text: &str, start: usize) -> Result<Vec<Rule>, Problem> {
    let mut words = Words { text, at: start };
    let mut rules = Vec::new();
    while let Some(command) = words.next() {
        match &text[command.clone()] {
            name @ ("lint_off" | "lint_on") => rules.push(Rule::read(name == "lint_off", &mut words)?),
            name if IDLE.split_whitespace().any(|idle| idle == name) => {
                while words.next_if(|word| !word.starts_with(char::is_alphabetic)).is_some() {}
            }
            name if REFUSED.contains(&name) => {
                return Err((command, format!("`{name}` changes what Verilator simulates, and has no equal here")));
            }
            name => return Err((command, format!("`{name}` is not a command of Verilator's configuration"))),
        }
    }
    Ok(rules)
}

impl Rule {
    fn read(is_off: bool, words: &mut Words<'_>) -> Result<Self, Problem> {
        let lines = 0..=u32::MAX;
        let mut rule = Self { is_off, lints: LintSet::every(), file: None, lines, contents: None, message: None };
        while let Some(flag) = words.next_if(|word| word.starts_with('-')) {
            let name = words.text[flag.clone()].trim_start_matches('-');
            let place = words.next().ok_or((flag.clone(), format!("`-{name}` needs a value")))?;
            let value = &words.text[place.clone()];
            let pattern = || Some(value.trim_matches('"').replace("\\\"", "\"").replace("\\\\", "\\"));
            match name {
                "rule" | "msg" => rule.lints = LintSet::named(value),
                "file" => rule.file = pattern(),
                "contents" => rule.contents = pattern(),
                "match" => rule.message = pattern(),
                "lines" => rule.lines = words.lines(value).ok_or((place, "expected a line, or `FIRST-LAST`".into()))?,
                _ => return Err((flag, format!("`-{name}` is not a flag of `lint_off` or `lint_on`"))),
            }
        }
        Ok(rule)
    }

    pub fn matches(&self, lint: Lint, warning: &Diagnostic, span: Span, sources: &Sources) -> bool {
        let Some(file) = sources.files.get(span.file as usize) else { return false };
        self.lints.contains(lint)
            && self.lines.contains(&file.line(span.start))
            && self.file.as_ref().is_none_or(|pattern| fits(pattern, &file.name))
            && self.message.as_ref().is_none_or(|pattern| fits_message(pattern, &warning.message))
            && self.contents.as_ref().is_none_or(|pattern| fits(&format!("*{pattern}*"), &file.text))
    }
}

/// A pattern that was written for Verilator's wording still tells the signal, by the first name that it quotes.
fn fits_message(pattern: &str, message: &str) -> bool {
    let mut names = message.split('`').skip(1).step_by(2);
    fits(pattern, message) || pattern.split('\'').nth(1).is_some_and(|quoted| names.any(|name| fits(quoted, name)))
}

fn fits(pattern: &str, text: &str) -> bool {
    wildmatch::WildMatch::new(pattern).matches(text)
}

struct Words<'a> {
    text: &'a str,
    at: usize,
}

impl Words<'_> {
    fn next(&mut self) -> Option<Range<usize>> {
        self.next_if(|_| true)
    }

    fn next_if(&mut self, is_wanted: impl Fn(&str) -> bool) -> Option<Range<usize>> {
        let start = end_of_trivia(self.text, self.at);
        let end = match self.text.as_bytes()[start..] {
            [] => return None,
            [b'"', ..] => end_of_atom(self.text, start),
            // The event of `public_flat_rw`.
            [b'@', ..] => end_while(self.text, start, |byte| byte != b'\n'),
            _ => end_while(self.text, start + 1, |byte| !is_space(byte) && !matches!(byte, b'"' | b'/')),
        };
        if !is_wanted(&self.text[start..end]) {
            return None;
        }
        self.at = end;
        Some(start..end)
    }

    /// `7`, `7-9` or `7 - 9`, of which the first word has been taken.
    fn lines(&mut self, first: &str) -> Option<RangeInclusive<u32>> {
        let mut written = first.to_owned();
        let is_more = |word: &str| word.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit());
        while let Some(more) = self.next_if(is_more) {
            written += &self.text[more];
        }
        let (first, last) = written.split_once('-').unwrap_or((&written, &written));
        Some(first.parse().ok()?..=last.parse().ok()?)
    }
}
