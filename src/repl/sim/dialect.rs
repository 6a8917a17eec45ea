//! Tells the line editor about an open design: its commands, scopes and signals.

use std::cell::RefCell;
use std::rc::Rc;

use fud3_sim::EntryKind;

use super::Session;
use super::commands::{self, Argument};
use crate::repl::dialect::{Fud, complete_file};
use crate::repl::input::Dialect;

pub(in crate::repl) struct Prompt {
    pub session: Rc<RefCell<Session>>,
    /// For the commands of the outer prompt.
    pub outer: Fud,
}

impl Dialect for Prompt {
    fn prompt(&self) -> String {
        let session = self.session.borrow();
        let harness = if session.live.activity.is_some() { "toplevel." } else { "" };
        let scope = session.scope.strip_prefix(harness);
        format!("{} @{}> ", scope.unwrap_or(&session.scope), session.live.debugger.cycle())
    }

    fn is_unfinished(&self, text: &str) -> bool {
        !commands::is_command(text) && self.outer.is_unfinished(text)
    }

    fn complete(&self, text: &str, cursor: usize) -> (usize, Vec<String>) {
        let typed = &text[..cursor];
        if !commands::is_command(typed) || typed.trim_start() == ":" {
            return self.outer.complete(text, cursor);
        }
        let (name, radix, argument) = commands::split(typed);
        if !typed.trim_start().contains(char::is_whitespace) {
            let known =
                commands::ALL.iter().map(|command| command.name).filter(|it| it.starts_with(name) && radix.is_none());
            let known: Vec<_> = known.map(|known| format!("{known} ")).collect();
            return if known.is_empty() { self.names(typed, Argument::Signals) } else { (cursor - name.len(), known) };
        }
        match commands::find(name).map_or((name, Argument::Signals), |command| (command.name, command.argument)) {
            ("run" | "back", _) if "until".starts_with(argument) => (cursor - argument.len(), vec!["until ".into()]),
            (_, Argument::Nothing) => (cursor, Vec::new()),
            (_, Argument::File) => complete_file(text, cursor),
            (_, wanted) => self.names(typed, wanted),
        }
    }
}

impl Prompt {
    /// Completes the last part of the name at the end of `typed`.
    fn names(&self, typed: &str, wanted: Argument) -> (usize, Vec<String>) {
        // A bracket that is closed belongs to the name of a generated scope, and one that is open to an index.
        let mut depth = 0;
        let before = typed.trim_end_matches(|c: char| {
            depth += i32::from(c == ']') - i32::from(c == '[');
            depth >= 0 && (c.is_alphanumeric() || "_$.[]".contains(c))
        });
        let (path, start) = typed[before.len()..].rsplit_once('.').unwrap_or(("", &typed[before.len()..]));
        let session = self.session.borrow();
        let names = &session.live.debugger.names;
        let Ok(mut scope) = names.scope(&session.scope, path) else {
            return (typed.len(), Vec::new());
        };
        let mut entries = session.entries(&scope);
        while path.is_empty() && !scope.is_empty() && !entries.iter().any(|entry| entry.0.starts_with(start)) {
            scope = names.hierarchy.parent(&scope);
            entries = session.entries(&scope);
        }
        let spell = |(name, kind): (String, _)| match (kind, wanted) {
            (Some(EntryKind::Instance(_) | EntryKind::Block), Argument::Scope) => Some(name),
            (_, Argument::Scope) => None,
            // A Calyx cell may stand for its output.
            (Some(EntryKind::Instance(_) | EntryKind::Block), _) if session.live.activity.is_none() => Some(name + "."),
            _ if name.contains(|c: char| !c.is_alphanumeric() && !"_$".contains(c)) => Some(format!("\\{name} ")),
            _ => Some(name),
        };
        let mut found: Vec<_> =
            entries.into_iter().filter(|entry| entry.0.starts_with(start)).filter_map(spell).collect();
        found.sort();
        (typed.len() - start.len(), found)
    }
}
