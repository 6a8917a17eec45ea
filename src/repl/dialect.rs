//! Tells the line editor about the `.fud` language and the REPL's commands.

use std::cell::RefCell;
use std::rc::Rc;

use fud3_lang::ast::Namespace;
use fud3_lang::cursor::{self, Phrase, classify};
use rustyline::completion::FilenameCompleter;

use super::commands::{self, Argument};
use super::input::Dialect;
use crate::project::Project;

#[derive(Clone)]
pub(super) struct Fud(pub(super) Rc<RefCell<Project>>);

impl Dialect for Fud {
    fn prompt(&self) -> String {
        "fud> ".into()
    }

    fn is_unfinished(&self, text: &str) -> bool {
        let code = match commands::split(text) {
            None => text,
            Some((name, code))
                if commands::find(name).is_ok_and(|command| match command.argument {
                    Argument::Design => code.contains(['{', '[', '(']),
                    other => other == Argument::Expression,
                }) =>
            {
                code
            }
            Some(_) => return false,
        };
        let ends_with_blank_line = text.trim_end_matches([' ', '\t']).ends_with('\n');
        matches!(classify(code, true), Phrase::Unfinished { is_open } if is_open || !ends_with_blank_line)
    }

    fn complete(&self, text: &str, cursor: usize) -> (usize, Vec<String>) {
        let Some((name, typed)) = commands::split(&text[..cursor]) else { return self.names(text, 0, cursor, "") };
        if !text[..cursor].trim_start().contains(char::is_whitespace) {
            let known = commands::ALL.iter().map(|command| command.name).filter(|known| known.starts_with(name));
            return (cursor - name.len(), known.map(|known| format!("{known} ")).collect());
        }
        let start = cursor - typed.len();
        match commands::find(name).map(|command| command.argument) {
            Ok(Argument::Expression) => self.names(text, start, cursor, ""),
            // `config` is in scope only in a body.
            Ok(Argument::Name) => self.names(text, start, cursor, "option any : Int = "),
            Ok(Argument::Option) => {
                let options = self.0.borrow().workspace.with_scope(None, |scope| scope.names(Namespace::Option));
                (start, options.iter().filter(|name| name.starts_with(typed)).map(|name| name.to_string()).collect())
            }
            Ok(Argument::File) => complete_file(text, cursor),
            Ok(Argument::Design) => match complete_file(text, cursor) {
                (_, files) if files.is_empty() => self.names(text, start, cursor, ""),
                files => files,
            },
            Ok(Argument::Nothing) | Err(_) => (cursor, Vec::new()),
        }
    }
}

pub(super) fn complete_file(text: &str, cursor: usize) -> (usize, Vec<String>) {
    let (start, files) = FilenameCompleter::new().complete_path(text, cursor).unwrap_or_default();
    (start, files.into_iter().map(|file| file.replacement).collect())
}

impl Fud {
    /// Completes the code that starts at `start`, as if `context` stood before it.
    fn names(&self, text: &str, start: usize, cursor: usize, context: &str) -> (usize, Vec<String>) {
        let workspace = &mut self.0.borrow_mut().workspace;
        workspace.refresh();
        let code = format!("{context}{}", &text[start..]);
        let offset = context.len() + cursor - start;
        let modules = workspace.modules();
        let found = workspace.with_scope(None, |scope| cursor::complete(&code, offset as u32, Some(&modules), scope));
        (
            cursor - found.span.range().len(),
            found.candidates.iter().map(|candidate| candidate.text.to_string()).collect(),
        )
    }
}
