//! What the sources themselves say of warnings: `lint_off` comments, and the rules of `.vlt` files.

mod config;

use std::collections::BTreeSet;

use fud3_source::{Diagnostic, Sources, Span};
use rustc_hash::FxHashMap;

use self::config::Rule;
use crate::lint::{Lint, LintSet};
use crate::preprocess::Expanded;
use crate::preprocess::scan::{end_of_atom, end_while};
use crate::{Result, fail};

/// The directives around a section of Verilator's configuration.
const CONFIG: &str = "`verilator_config";
const VERILOG: &str = "`verilog";

#[derive(Debug, Default)]
pub struct Waivers {
    /// For each file, the warnings that comments switch off from each offset on.
    comments: FxHashMap<u32, Vec<(u32, LintSet)>>,
    /// What each `lint_save` has kept.
    saved: Vec<LintSet>,
    rules: Vec<Rule>,
    /// The `public` comments, which say that foreign code may read and write the signal before them.
    public: BTreeSet<Span>,
}

/// Where the section of configuration that `at` is in ends.
pub(crate) fn end_of_config(text: &str, at: usize) -> usize {
    text[at..].find(VERILOG).map_or(text.len(), |length| at + length)
}

impl Waivers {
    /// Whether a warning is switched off where it stands.
    pub fn waive(&self, lint: Lint, warning: &Diagnostic, sources: &Sources) -> bool {
        let Some(span) = warning.span().map(|span| sources.origin(span)) else { return false };
        let includer = |span: &Span| Some(sources.origin(sources.files.get(span.file as usize)?.included_at?));
        let last_rule = self.rules.iter().rev().find(|rule| rule.matches(lint, warning, span, sources));
        last_rule.is_some_and(|rule| rule.is_off)
            || std::iter::successors(Some(span), includer).any(|span| self.off_at(span).contains(lint))
            || (matches!(lint, Lint::UnusedSignal | Lint::Undriven) && self.is_public(span, sources))
    }

    fn is_public(&self, name: Span, sources: &Sources) -> bool {
        let next = self.public.range(name..).next();
        next.is_some_and(|&comment| sources.line(comment) == sources.line(name))
    }

    fn off_at(&self, span: Span) -> LintSet {
        let changes = self.comments.get(&span.file).map_or(&[][..], Vec::as_slice);
        let before = changes.partition_point(|&(offset, _)| offset <= span.start);
        before.checked_sub(1).map_or(LintSet::default(), |last| changes[last].1)
    }

    /// Takes the comments and the configuration of a preprocessed file.
    pub(crate) fn read(&mut self, expanded: &Expanded, sources: &Sources) -> Result<()> {
        let text = expanded.text.as_str();
        let mut at = if text.contains("verilator") { 0 } else { text.len() };
        let mut piece = 0;
        loop {
            let start = end_while(text, at, |byte| !matches!(byte, b'`' | b'"' | b'/' | b'\\'));
            if start == text.len() {
                return Ok(());
            }
            if text[start..].starts_with(CONFIG) {
                at = end_of_config(text, start);
                match config::rules(&text[..at], start + CONFIG.len()) {
                    Ok(rules) => self.rules.extend(rules),
                    Err((word, problem)) => return fail(expanded.span(&mut piece, word.start, word.end), problem),
                }
            } else {
                at = end_of_atom(text, start);
                if let Some(command) = meta_comment(&text[start..at]) {
                    self.obey(command, sources.origin(expanded.span(&mut piece, start, at)));
                }
            }
        }
    }

    fn obey(&mut self, command: &str, place: Span) {
        let mut words = command.split(|character: char| !character.is_ascii_alphanumeric() && character != '_');
        let verb = words.next();
        let named = words.map(LintSet::named).fold(LintSet::default(), LintSet::with);
        let before = self.off_at(place);
        let off = match verb {
            Some("lint_off") => before.with(named),
            Some("lint_on") => before.without(named),
            Some("lint_restore") => self.saved.pop().unwrap_or(before),
            Some("lint_save") => return self.saved.push(before),
            Some("public" | "public_flat" | "public_flat_rd" | "public_flat_rw") => {
                self.public.insert(place);
                return;
            }
            _ => return,
        };
        self.comments.entry(place.file).or_default().push((place.start, off));
    }
}

/// What a comment that is addressed to Verilator says.
pub(crate) fn meta_comment(comment: &str) -> Option<&str> {
    let inside = comment.strip_prefix("//").or(comment.strip_prefix("/*"))?;
    Some(inside.trim_start().strip_prefix("verilator")?.trim_start())
}
