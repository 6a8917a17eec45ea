//! The commands of an open design.

use anyhow::{Result, bail, ensure};
use fud3_lang::Diagnostic;
use fud3_sim::debug::{Radix, file_and_line};

use super::{Session, breakpoints, listing, moves, tracing, values, wave};
use crate::interrupt;
use crate::repl::{self, Repl};
use crate::report::{self, Mistakes};

pub(super) struct Command {
    pub(super) name: &'static str,
    pub(super) argument: Argument,
    /// The argument as `help` shows it, in brackets if it may be left out.
    usage: &'static str,
    about: &'static str,
    run: Run,
}

/// What follows a command's name, which decides how it is completed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Argument {
    Nothing,
    Signals,
    Scope,
    File,
}

enum Run {
    Plain(fn(&mut Session, &str) -> Result<()>),
    /// It takes a radix, as in `peek/x`.
    Showing(fn(&mut Session, &str, Radix) -> Result<()>),
    /// It builds something.
    Building(fn(&mut Repl<'_>, &mut Session, &str) -> Result<()>),
    /// It is the outer prompt's command of this name.
    Outer,
}

use Argument::*;
use Run::*;

/// Of those that start with the same letters, the first is meant.
#[rustfmt::skip]
pub(super) const ALL: &[Command] = &[
    Command { name: "step", argument: Nothing, usage: "[N]", about: "go forward one cycle, or N", run: Plain(moves::step) },
    Command { name: "run", argument: Signals, usage: "[until WHEN]", about: "go forward to a breakpoint, a failure or the end", run: Plain(moves::run) },
    Command { name: "back", argument: Signals, usage: "[N | until WHEN]", about: "go back one cycle, or N, or to the last one that matches; also `back attempt`", run: Plain(moves::back) },
    Command { name: "goto", argument: Nothing, usage: "CYCLE", about: "go back or forward to a cycle", run: Plain(moves::go_to) },
    Command { name: "reset", argument: Nothing, usage: "", about: "start over at cycle 0, with no pokes", run: Plain(moves::reset) },
    Command { name: "peek", argument: Signals, usage: "EXPR...", about: "show signals, memories or expressions", run: Showing(values::peek) },
    Command { name: "poke", argument: Signals, usage: "SIGNAL VALUE", about: "set an input, a register or a memory", run: Plain(values::poke) },
    Command { name: "pokes", argument: Nothing, usage: "", about: "list the pokes, which every replay repeats", run: Plain(values::pokes) },
    Command { name: "expect", argument: Signals, usage: "EXPR", about: "fail unless this is true", run: Plain(values::expect) },
    Command { name: "wave", argument: Signals, usage: "[N] [EXPR...]", about: "draw the last cycles of these, or of the watched", run: Showing(wave::draw) },
    Command { name: "why", argument: Signals, usage: "SIGNAL", about: "follow an X or a Z back to where it began", run: Plain(tracing::why) },
    Command { name: "save", argument: File, usage: "FILE [N]", about: "write all cycles so far, or the last N, to a .vcd or .fst", run: Plain(wave::save) },
    Command { name: "watch", argument: Signals, usage: "[EXPR...]", about: "show these at every stop", run: Showing(values::watch) },
    Command { name: "unwatch", argument: Signals, usage: "[EXPR...]", about: "stop showing these, or all", run: Plain(values::unwatch) },
    Command { name: "break", argument: Signals, usage: "[WHEN]", about: "set a breakpoint, or list them", run: Plain(breakpoints::set) },
    Command { name: "delete", argument: Nothing, usage: "[N]", about: "remove a breakpoint, or all", run: Plain(breakpoints::delete) },
    Command { name: "drivers", argument: Signals, usage: "SIGNAL", about: "show the lines that write it", run: Plain(tracing::drivers) },
    Command { name: "readers", argument: Signals, usage: "SIGNAL", about: "show the lines that read it", run: Plain(tracing::readers) },
    Command { name: "groups", argument: Nothing, usage: "", about: "show the Calyx groups that are active", run: Plain(listing::groups) },
    Command { name: "ls", argument: Scope, usage: "[SCOPE]", about: "list scopes, and signals with their values", run: Showing(listing::list) },
    Command { name: "cd", argument: Scope, usage: "[SCOPE]", about: "start names from this scope; `..` leads out", run: Plain(listing::enter) },
    Command { name: "compare", argument: File, usage: "DESIGN", about: "go to the first cycle in which another run differs", run: Building(tracing::compare) },
    Command { name: "reload", argument: Nothing, usage: "", about: "rebuild, and return to this cycle with the same pokes", run: Outer },
    Command { name: "help", argument: Nothing, usage: "", about: "show this", run: Plain(help) },
    Command { name: "quit", argument: Nothing, usage: "", about: "close the design", run: Outer },
];

/// What other debuggers call them.
const ALIASES: &[(&str, &str)] = &[("continue", "run"), ("c", "run"), ("print", "peek"), ("?", "help"), ("", "help")];

const RADIXES: [(&str, Radix); 6] = [
    ("x", Radix::Hex),
    ("b", Radix::Binary),
    ("o", Radix::Octal),
    ("d", Radix::Signed),
    ("u", Radix::Unsigned),
    ("s", Radix::Ascii),
];

const LEGEND: &str = "
EXPR is made of signals, numbers and Verilog's operators: `mem[3]`, `pc[7:2]`, `valid && count > 8'h10`.
WHEN is a condition, `change EXPR`, or a line such as `fifo.sv:20`. A vector alone means its change.
peek, watch, wave and ls take a radix: /x, /b, /o, /d (signed), /u or /s (text), as in `peek/x pc`.
A command may be shortened. Tab completes names, and Ctrl-C stops a run.
";

/// The name, the radix and the argument. A colon before the name is allowed.
pub(super) fn split(text: &str) -> (&str, Option<&str>, &str) {
    let text = text.trim_start();
    let text = text.strip_prefix(':').unwrap_or(text);
    let (word, argument) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let (name, radix) = word.split_once('/').map_or((word, None), |(name, radix)| (name, Some(radix)));
    (name, radix, argument.trim_start())
}

pub(super) fn find(name: &str) -> Option<&'static Command> {
    let start = ALIASES.iter().find(|alias| alias.0 == name).map_or(name, |alias| alias.1);
    ALL.iter().find(|command| command.name.starts_with(start))
}

/// Whether a line is for the open design. After a colon, the outer prompt's commands come first.
pub(in crate::repl) fn is_command(text: &str) -> bool {
    match repl::commands::split(text) {
        None => true,
        Some((name, _)) => {
            repl::commands::find(name).map_or(find(split(text).0).is_some(), |outer| outer.name == "help")
        }
    }
}

pub(in crate::repl) fn answer(repl: &mut Repl<'_>, text: &str) -> Result<()> {
    let starts_comment = |before: &str| {
        (before.is_empty() || before.ends_with([' ', '\t'])) && before.matches('"').count().is_multiple_of(2)
    };
    let comment = text.match_indices('#').map(|(at, _)| at).find(|&at| starts_comment(&text[..at]));
    let text = text[..comment.unwrap_or(text.len())].trim().replace('\t', " ");
    let (Some(session), false) = (repl.session.clone(), text.is_empty()) else { return Ok(()) };
    let _catching = interrupt::catch()?;
    let (name, radix, argument) = split(&text);
    let Some(Command { name, usage, run, .. }) = find(name) else {
        return unknown(&mut session.borrow_mut(), name, &text);
    };
    let is_missing = argument.is_empty() && !usage.is_empty() && !usage.starts_with('[');
    ensure!(
        !is_missing && (argument.is_empty() || !usage.is_empty() || *name == "help"),
        "write `{}`",
        format!("{name} {usage}").trim_end()
    );
    if argument.rsplit(' ').next().and_then(file_and_line).is_some() && matches!(*name, "break" | "run" | "back") {
        session.borrow_mut().count_lines(repl)?;
    }
    match (run, radix) {
        (Showing(run), None) => run(&mut session.borrow_mut(), argument, Radix::Natural),
        (Showing(run), Some(letter)) => match RADIXES.iter().find(|radix| radix.0 == letter) {
            Some(&(_, radix)) => run(&mut session.borrow_mut(), argument, radix),
            None => bail!("there is no radix `/{letter}`; there are /x, /b, /o, /d, /u and /s"),
        },
        (_, Some(_)) => bail!("`{name}` takes no radix"),
        (Plain(run), None) => run(&mut session.borrow_mut(), argument),
        (Building(run), None) => run(repl, &mut session.borrow_mut(), argument),
        (Outer, None) => repl::commands::run(repl, name, argument),
    }
}

/// A line that is no command may be an expression.
fn unknown(session: &mut Session, name: &str, text: &str) -> Result<()> {
    let names = || ALL.iter().map(|command| command.name);
    match (session.terms(text), name) {
        (Ok(_), _) => values::peek(session, text, Radix::Natural),
        (Err(_), "until") => moves::run(session, text),
        (Err(error), _)
            if fud3_lang::nearest(name, names()).is_none() && !error.to_string().ends_with(&format!("`{name}`")) =>
        {
            Err(error)
        }
        _ => {
            let unknown =
                Diagnostic::error(format!("there is no command or signal `{name}`")).help("`help` lists the commands");
            bail!(Mistakes::from(unknown.suggest(name, names())))
        }
    }
}

fn help(_: &mut Session, _: &str) -> Result<()> {
    let row = |Command { name, usage, about, .. }: &Command| format!("{:23}{about}\n", format!("{name} {usage}"));
    report::print(ALL.iter().map(row).collect::<String>() + LEGEND)
}
