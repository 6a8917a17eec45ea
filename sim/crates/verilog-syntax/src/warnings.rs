//! Which warnings are shown, and which are errors, by the `-W` flags.

use fud3_source::{Diagnostic, Severity, Sources};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lint::LintSet;
use crate::{Lint, Waivers};

#[derive(Clone, Debug, Default)]
pub struct Warnings {
    flags: Vec<String>,
    all: bool,
    all_are_errors: bool,
    /// What the last flag that names it makes of each warning. `None` hides it.
    chosen: FxHashMap<Lint, Option<Severity>>,
    /// The flags that ask for a warning that is not here, and the names in them.
    unknown: Vec<(String, String)>,
}

impl Warnings {
    /// Takes a word that starts with `-W`. Other tools have many more, which are let pass.
    pub fn read_flag(&mut self, flag: &str) {
        self.flags.push(flag.to_owned());
        self.all |= flag == "-Wall";
        self.all_are_errors = flag == "-Werror" || self.all_are_errors && flag != "-Wno-fatal";
        let (name, severity) = match flag.get(2..).and_then(|rest| rest.split_once('-')) {
            Some(("no", name)) => (name, None),
            Some(("warn", name)) => (name, Some(Severity::Warning)),
            Some(("error", name)) => (name, Some(Severity::Error)),
            _ => return,
        };
        let named = if severity.is_none() { LintSet::named(name) } else { LintSet::named_exactly(name) };
        self.chosen.extend(named.iter().map(|lint| (lint, severity)));
        if severity.is_some() && named == LintSet::default() {
            self.unknown.push((flag.to_owned(), name.to_uppercase()));
        }
    }

    /// The words that [`read_flag`](Self::read_flag) has taken.
    pub fn flags(&self) -> &[String] {
        &self.flags
    }

    /// Whether `-Wall` or a flag with its name asks for the warning.
    pub fn asks_for(&self, lint: Lint) -> bool {
        self.chosen.get(&lint).map_or(self.all, Option::is_some)
    }

    fn severity(&self, lint: Lint, raised: Severity) -> Option<Severity> {
        self.chosen.get(&lint).copied().unwrap_or((self.all || lint.is_default()).then_some(raised))
    }

    /// Drops the diagnostics that are switched off, waived or repeated, and gives the rest their severity.
    pub fn sift(&self, diagnostics: Vec<Diagnostic>, waivers: &Waivers, sources: &Sources) -> Vec<Diagnostic> {
        let unknown = self.unknown.iter().map(|(flag, name)| {
            let unknown = Diagnostic::unplaced(format!("there is no warning {name}, so `{flag}` does nothing"));
            Diagnostic { severity: Severity::Warning, ..unknown }.suggest(name, Lint::ALL.iter().map(|it| it.name()))
        });
        let mut sifted: Vec<Diagnostic> = unknown.collect();
        let mut seen = FxHashSet::default();
        for mut diagnostic in diagnostics {
            if let Some(lint) = diagnostic.name.and_then(Lint::named) {
                match self.severity(lint, diagnostic.severity) {
                    Some(severity) if !waivers.waive(lint, &diagnostic, sources) => diagnostic.severity = severity,
                    _ => continue,
                }
            }
            if self.all_are_errors {
                diagnostic.severity = Severity::Error;
            }
            if seen.insert((diagnostic.span(), diagnostic.message.clone())) {
                sifted.push(diagnostic);
            }
        }
        sifted
    }
}
