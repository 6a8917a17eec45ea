//! `fud3 repl`: reads expressions, declarations and commands, and answers each.
//!
//! A command is a row of [`commands::ALL`]. One that opens a prompt of its own reads from
//! [`Repl::input`] with its own [`Dialect`] until it is done.

mod commands;
mod dialect;
mod input;

use std::cell::{RefCell, RefMut};
use std::rc::Rc;

use anyhow::Result;
use fud3_evaluator::Format;
use fud3_lang::cursor::{Phrase, classify};

use crate::args::{RunArgs, SourceArgs};
use crate::outline::outline;
use crate::project::Project;
use crate::report::{self, Exit};
use crate::{Plugins, interrupt};
use input::{Dialect, Input};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    sources: SourceArgs,
    #[command(flatten)]
    run: RunArgs,
}

struct Repl<'a> {
    /// Shared with the line editor, which completes names.
    project: Rc<RefCell<Project>>,
    input: Input,
    run: &'a RunArgs,
    is_over: bool,
}

pub(crate) fn run(plugins: &Plugins, args: &Args) -> Result<()> {
    let project = Rc::new(RefCell::new(Project::open(plugins, &args.sources)?));
    let dialect: Rc<dyn Dialect> = Rc::new(dialect::Fud(project.clone()));
    let mut repl = Repl { project, input: Input::open()?, run: &args.run, is_over: false };
    if repl.input.is_terminal() {
        report::line(format_args!("fud3 {}. Type :help for help, and Ctrl-D to leave.", env!("CARGO_PKG_VERSION")));
    }
    let mut has_failed = false;
    while !repl.is_over
        && let Some(text) = repl.input.read(&dialect)?
    {
        // Ctrl-C ends a script, but only the work at hand on a terminal.
        let _catching = repl.input.is_terminal().then(interrupt::catch).transpose()?;
        match repl.answer(&text) {
            Ok(()) => {}
            Err(error) if !repl.input.is_terminal() && ends_a_script(&error) => return Err(error),
            Err(error) => {
                report::failure(&error);
                has_failed = true;
            }
        }
    }
    if has_failed && !repl.input.is_terminal() { Err(Exit(1).into()) } else { Ok(()) }
}

/// A signal, or an output that nobody reads any more.
fn ends_a_script(error: &anyhow::Error) -> bool {
    let is_closed = |error: &std::io::Error| error.kind() == std::io::ErrorKind::BrokenPipe;
    matches!(error.downcast_ref(), Some(Exit(130))) || error.downcast_ref().is_some_and(is_closed)
}

impl Repl<'_> {
    fn answer(&mut self, text: &str) -> Result<()> {
        if let Some((name, argument)) = commands::split(text) {
            return commands::run(self, name, argument);
        }
        match classify(text, false) {
            Phrase::Declarations(text) => self.declare(&text),
            Phrase::Expression => report::print(self.project()?.workspace.eval(text.trim_end(), Format::Text)? + "\n"),
            Phrase::Empty | Phrase::Unfinished { .. } => Ok(()),
        }
    }

    /// The project, with every edit to its files taken in.
    fn project(&self) -> Result<RefMut<'_, Project>> {
        let mut project = self.project.borrow_mut();
        project.refresh()?;
        Ok(project)
    }

    fn declare(&self, text: &str) -> Result<()> {
        let workspace = &mut self.project()?.workspace;
        let declared = workspace.declare(text)?;
        // A script's output is its values alone.
        for (namespace, name) in declared.iter().filter(|_| self.input.is_terminal()) {
            workspace.declaration(None, *namespace, name).iter().map(outline).for_each(report::line);
        }
        Ok(())
    }
}
