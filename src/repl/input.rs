//! Reads whole phrases, from a terminal with a line editor or else from a pipe.

use std::io::{self, BufRead, IsTerminal};
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::{Context, Result};
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{CompletionType, Config, Editor, Helper, Highlighter, Hinter};

use crate::files;

const HISTORY_LENGTH: usize = 1000;

/// The language of one prompt.
pub(super) trait Dialect {
    fn prompt(&self) -> String;

    /// Whether another line must follow. `text` does not end with the line break of its last line.
    fn is_unfinished(&self, text: &str) -> bool;

    /// Where the word before `cursor` starts, and what it could be.
    fn complete(&self, text: &str, cursor: usize) -> (usize, Vec<String>);
}

pub(super) enum Input {
    Terminal {
        editor: Box<Editor<Assistant, FileHistory>>,
        history: Option<PathBuf>,
    },
    /// With the number of lines that have been read.
    Pipe {
        lines: usize,
    },
}

impl Input {
    pub(super) fn open() -> Result<Input> {
        if !io::stdin().is_terminal() {
            return Ok(Input::Pipe { lines: 0 });
        }
        let config = Config::builder().completion_type(CompletionType::List).max_history_size(HISTORY_LENGTH)?;
        let mut editor = Box::new(Editor::with_config(config.build()).context("cannot set up the terminal")?);
        // A history that cannot be read or kept is no reason to stop.
        let history = files::xdg_folder("XDG_STATE_HOME", ".local/state").map(|folder| folder.join("fud3"));
        let history =
            history.filter(|folder| std::fs::create_dir_all(folder).is_ok()).map(|folder| folder.join("history"));
        if let Some(path) = &history {
            editor.load_history(path).ok();
        }
        Ok(Input::Terminal { editor, history })
    }

    pub(super) fn is_terminal(&self) -> bool {
        matches!(self, Input::Terminal { .. })
    }

    /// The next phrase, or none at the end of the input.
    pub(super) fn read(&mut self, dialect: &Rc<dyn Dialect>) -> Result<Option<String>> {
        let (editor, history) = match self {
            Input::Terminal { editor, history } => (editor, history),
            Input::Pipe { lines } => return read_pipe(&**dialect, lines),
        };
        editor.set_helper(Some(Assistant(dialect.clone())));
        loop {
            match editor.readline(&dialect.prompt()) {
                Ok(text) => {
                    if editor.add_history_entry(text.trim_end())?
                        && let Some(path) = history
                    {
                        editor.append_history(path).ok();
                    }
                    return Ok(Some(text));
                }
                Err(ReadlineError::Interrupted | ReadlineError::Signal(_)) => {}
                Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {}
                Err(ReadlineError::Eof) => return Ok(None),
                Err(error) => return Err(error).context("cannot read from the terminal"),
            }
        }
    }
}

fn read_pipe(dialect: &dyn Dialect, lines: &mut usize) -> Result<Option<String>> {
    let mut phrase: Option<String> = None;
    for line in io::stdin().lock().lines() {
        let line = line.context("cannot read standard input")?;
        *lines += 1;
        let text = match &mut phrase {
            Some(text) => {
                text.extend(["\n", &line]);
                text
            }
            None if *lines == 1 => phrase.insert(line.trim_start_matches('\u{feff}').into()),
            None => phrase.insert(line),
        };
        if !dialect.is_unfinished(text) {
            break;
        }
    }
    Ok(phrase)
}

#[derive(Helper, Highlighter, Hinter)]
pub(super) struct Assistant(Rc<dyn Dialect>);

impl Validator for Assistant {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(if self.0.is_unfinished(context.input()) {
            ValidationResult::Incomplete
        } else {
            ValidationResult::Valid(None)
        })
    }
}

impl Completer for Assistant {
    type Candidate = String;

    fn complete(
        &self,
        text: &str,
        cursor: usize,
        _: &rustyline::Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        Ok(self.0.complete(text, cursor))
    }
}
