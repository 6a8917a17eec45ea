//! `fud3 repl`: reads expressions, declarations and commands, and answers each.
//!
//! A command is a row of [`commands::ALL`]. While `:sim` has a design open, lines are read in that
//! prompt's [`Dialect`], and most go to its commands.

mod commands;
mod dialect;
mod input;
mod sim;

use std::cell::{RefCell, RefMut};
use std::rc::Rc;

use anyhow::Result;
use fud3_evaluator::Format;
use fud3_lang::cursor::{Phrase, classify};

use crate::args::{RunArgs, SourceArgs};
use crate::outline::outline;
use crate::project::Project;
use crate::report::{self, Exit};
use crate::{Plugins, build, interrupt};
use input::{Dialect, Input};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// What to answer before reading any input, such as ':sim smoke.3'
    #[arg(value_name = "LINE")]
    lines: Vec<String>,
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
    /// The open design. It is shared in the same way.
    session: Option<Rc<RefCell<sim::Session>>>,
    is_over: bool,
}

pub(crate) fn run(plugins: &Plugins, args: &Args) -> Result<()> {
    let project = Rc::new(RefCell::new(Project::open(plugins, &args.sources)?));
    let mut repl = Repl { project, input: Input::open()?, run: &args.run, session: None, is_over: false };
    if repl.input.is_terminal() {
        report::line(format_args!("fud3 {}. Type :help for help, and Ctrl-D to leave.", env!("CARGO_PKG_VERSION")));
    }
    let mut has_failed = false;
    let mut given = args.lines.iter().cloned();
    while !repl.is_over
        && let Some(text) = given.next().map_or_else(|| repl.read(), |line| Ok(Some(line)))?
    {
        // Ctrl-C ends a script, but only the work at hand on a terminal.
        let _catching = repl.input.is_terminal().then(interrupt::catch).transpose()?;
        match repl.answer(&text) {
            Ok(()) => {}
            Err(error) if !repl.input.is_terminal() && ends_a_script(&error) => return Err(error),
            Err(error) => {
                report::failure(&repl.locate(error));
                has_failed = true;
                // The rest of a script would be meant for the design that did not open.
                let opens = commands::split(&text)
                    .is_some_and(|(name, _)| commands::find(name).is_ok_and(|it| it.name == "sim"));
                repl.is_over |= opens && !repl.input.is_terminal();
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
    /// On a terminal, Ctrl-D closes the open design first.
    fn read(&mut self) -> Result<Option<String>> {
        let outer = dialect::Fud(self.project.clone());
        if let Some(session) = self.session.clone() {
            let text = self.input.read(&(Rc::new(sim::Prompt { session, outer: outer.clone() }) as Rc<dyn Dialect>))?;
            if text.is_some() || !self.input.is_terminal() {
                return Ok(text);
            }
            self.session = None;
        }
        self.input.read(&(Rc::new(outer) as Rc<dyn Dialect>))
    }

    /// Says which line of a script an open design's error is from.
    fn locate(&self, mut error: anyhow::Error) -> anyhow::Error {
        let (Input::Pipe { lines }, Some(_)) = (&self.input, &self.session) else { return error };
        if let Some(report::Mistakes(mistakes)) = error.downcast_mut() {
            mistakes.iter_mut().for_each(|mistake| mistake.message.insert_str(0, &format!("line {lines}: ")));
        } else if !error.is::<Exit>() && !error.is::<fud3_evaluator::Error>() {
            return error.context(format!("line {lines}"));
        }
        error
    }

    fn answer(&mut self, text: &str) -> Result<()> {
        if self.session.is_some() && sim::is_command(text) {
            return sim::answer(self, text);
        }
        if let Some((name, argument)) = commands::split(text) {
            return commands::run(self, name, argument);
        }
        match classify(text, false) {
            Phrase::Declarations(text) => self.declare(&text),
            Phrase::Expression => {
                report::print(build::evaluate(&mut *self.project()?, self.run, text.trim_end(), Format::Text)? + "\n")
            }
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
        if !self.input.is_terminal() {
            return Ok(());
        }
        for (namespace, name) in &declared {
            workspace.declaration(None, *namespace, name).iter().map(outline).for_each(report::line);
        }
        Ok(())
    }
}
