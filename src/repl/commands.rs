//! The commands that start with a colon.

use anyhow::{Result, bail, ensure};
use fud3_evaluator::{Declaration, DeclarationKind, Goal, Workspace};
use fud3_lang::Diagnostic;
use fud3_lang::ast::Namespace;

use super::{Repl, sim};
use crate::export::{self, Names};
use crate::outline::outline;
use crate::report::{self, Mistakes};
use crate::{build, files};

pub(super) struct Command {
    pub(super) name: &'static str,
    pub(super) argument: Argument,
    /// The argument as `:help` shows it, in brackets if it may be left out.
    usage: &'static str,
    about: &'static str,
    run: fn(&mut Repl<'_>, &str) -> Result<()>,
}

/// What follows a command's name, which decides how it is completed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Argument {
    Nothing,
    Expression,
    Name,
    Option,
    File,
    /// Files, or an expression.
    Design,
}

#[rustfmt::skip]
pub(super) const ALL: &[Command] = &[
    Command { name: "type", argument: Argument::Expression, usage: "EXPR", about: "show the type of an expression", run: show_type },
    Command { name: "doc", argument: Argument::Name, usage: "NAME", about: "describe a function, state, op, tool, option or native", run: doc },
    Command { name: "plan", argument: Argument::Expression, usage: "[EXPR]", about: "show the steps for some files, or for all targets", run: plan },
    Command { name: "build", argument: Argument::Expression, usage: "[EXPR]", about: "make some files, or all targets, under out/", run: build },
    Command { name: "sim", argument: Argument::Design, usage: "EXPR", about: "open a design in the simulator; EXPR may be files", run: sim::open },
    Command { name: "set", argument: Argument::Option, usage: "[KEY=VALUE]", about: "set an option as -s does, or show those that are set", run: set },
    Command { name: "unset", argument: Argument::Option, usage: "KEY", about: "take back an option that was set so", run: unset },
    Command { name: "reload", argument: Argument::Nothing, usage: "", about: "rebuild the open design, and return to its cycle", run: sim::reload },
    Command { name: "load", argument: Argument::File, usage: "FILE", about: "add a description", run: load },
    Command { name: "help", argument: Argument::Nothing, usage: "", about: "show this", run: help },
    Command { name: "quit", argument: Argument::Nothing, usage: "", about: "leave", run: quit },
];

/// The name and the argument, if `text` is a command.
pub(super) fn split(text: &str) -> Option<(&str, &str)> {
    let command = text.trim_start().strip_prefix(':')?;
    let (name, argument) = command.split_once(char::is_whitespace).unwrap_or((command, ""));
    Some((name, argument.trim_start()))
}

/// The first command whose name starts with `name`.
pub(super) fn find(name: &str) -> Result<&'static Command, Mistakes> {
    let start = if matches!(name, "" | "?") { "help" } else { name };
    ALL.iter().find(|command| command.name.starts_with(start)).ok_or_else(|| {
        let unknown = Diagnostic::error(format!("there is no command `:{name}`")).help("`:help` lists them");
        unknown.suggest(&format!(":{name}"), ALL.iter().map(|command| format!(":{}", command.name))).into()
    })
}

pub(super) fn run(repl: &mut Repl<'_>, name: &str, argument: &str) -> Result<()> {
    let Command { name, usage, run, .. } = find(name)?;
    let argument = argument.trim_end();
    ensure!(!argument.is_empty() || usage.is_empty() || usage.starts_with('['), "write `:{name} {usage}`");
    run(repl, argument)
}

fn show_type(repl: &mut Repl<'_>, expression: &str) -> Result<()> {
    report::print(format!("{}\n", repl.project()?.workspace.type_of(expression)?))
}

const PREFIXES: [(&str, Namespace); 5] = [
    ("", Namespace::Value),
    ("ops.", Namespace::Op),
    ("tools.", Namespace::Tool),
    ("config.", Namespace::Option),
    ("native.", Namespace::Native),
];

/// `derive` is syntax, so no declaration describes it.
const DERIVE: &str = "\
derive { from; to; through?; set?; }
  Asks the planner for a file, and gives it.
  from: a file, or a list of files written out, which may be in different states
  to: a state, with any demands, as in `verilog { verify = false; }`
  through: a list of ops that the plan must use, in order
  set: values for options, as in `{ sim.seed = 3; }`
";

/// A bare name is looked for in every namespace.
fn doc(repl: &mut Repl<'_>, name: &str) -> Result<()> {
    if name == "derive" {
        return report::print(DERIVE);
    }
    let workspace = &repl.project()?.workspace;
    let lookup =
        |(prefix, namespace)| workspace.declaration(None, namespace, name.strip_prefix(prefix).unwrap_or(name));
    let found: Vec<_> = PREFIXES.into_iter().filter_map(lookup).map(|declaration| describe(&declaration)).collect();
    if found.is_empty() {
        let spellings = |(prefix, namespace): (&'static str, _)| {
            let names = workspace.with_scope(None, |scope| scope.names(namespace)).into_iter();
            names.flat_map(move |known| [known.to_string(), format!("{prefix}{known}")])
        };
        let unknown = Diagnostic::error(format!("nothing is called `{name}`"));
        bail!(Mistakes::from(unknown.suggest(name, PREFIXES.into_iter().flat_map(spellings))));
    }
    report::print(found.join("\n"))
}

fn describe(declaration: &Declaration) -> String {
    let mut details: Vec<String> = declaration.doc.iter().flat_map(|doc| doc.lines()).map(String::from).collect();
    for (heading, names) in [("Tools", &declaration.tools), ("Options", &declaration.options)] {
        details.extend((!names.is_empty()).then(|| format!("{heading}: {}", names.join(", "))));
    }
    details.extend(declaration.install.iter().map(|install| format!("Install: {install}")));
    details.extend(
        declaration.path.as_ref().and(declaration.location.as_ref()).map(|place| format!("Declared at {place}")),
    );
    details.iter().fold(outline(declaration) + "\n", |text, line| format!("{text}  {line}\n"))
}

/// An expression, or the name of a member such as `sweep.3`, which is none.
pub(super) fn goal(workspace: &Workspace, text: &str) -> Goal {
    if text.is_empty() {
        return Goal::Targets(Vec::new());
    }
    let first = text.split_once('.').and_then(|(first, _)| workspace.declaration(None, Namespace::Value, first));
    let is_member = first.is_some_and(|it| matches!(it.kind, DeclarationKind::Target | DeclarationKind::Test));
    let member = Goal::Targets(vec![text.into()]);
    if is_member && (workspace.type_of(text).is_err() || workspace.plan(&member).is_ok()) {
        member
    } else {
        Goal::Expression(text.into())
    }
}

fn plan(repl: &mut Repl<'_>, expression: &str) -> Result<()> {
    let workspace = &repl.project()?.workspace;
    let plan = workspace.plan(&goal(workspace, expression))?;
    report::print(export::steps(&plan, &Names::of(&plan)))?;
    if plan.waits {
        report::line("The rest is planned once these steps have run.");
    }
    Ok(())
}

fn build(repl: &mut Repl<'_>, expression: &str) -> Result<()> {
    const SHOWN: usize = 20;
    let mut project = repl.project()?;
    let goal = goal(&project.workspace, expression);
    build::run(&mut project, repl.run, &goal)?;
    let built = project.workspace.lower(&goal)?;
    let mut files = built.outputs.iter().filter_map(|output| output.destination.as_deref());
    for file in files.by_ref().take(SHOWN) {
        report::print(format!("{}\n", project.shown(file).display()))?;
    }
    match files.count() {
        0 => Ok(()),
        more => report::print(format!("and {more} more\n")),
    }
}

fn set(repl: &mut Repl<'_>, setting: &str) -> Result<()> {
    let mut project = repl.project()?;
    if setting.is_empty() {
        let lines = project.given_options().iter().map(|(key, value)| format!("{key}={value}\n"));
        return report::print(lines.collect::<String>());
    }
    let Some((key, value)) = setting.split_once('=') else { bail!("write `:set KEY=VALUE`") };
    project.give_option(key.trim(), Some(&unquote(value.trim())))
}

fn unset(repl: &mut Repl<'_>, key: &str) -> Result<()> {
    let mut project = repl.project()?;
    ensure!(project.given_options().iter().any(|(given, _)| given == key), "`{key}` is not set; `:set` shows what is");
    project.give_option(key, None)
}

/// A file's name may be quoted as for a shell, and need not be.
pub(super) fn unquote(file: &str) -> String {
    shlex::split(file).filter(|words| words.len() == 1).map_or(file.to_owned(), |words| words.concat())
}

/// A description with mistakes would stop all evaluation, so it is not kept.
fn load(repl: &mut Repl<'_>, file: &str) -> Result<()> {
    let mut project = repl.project()?;
    let path = project.locate(&files::expand_home(&unquote(file)));
    let workspace = &mut project.workspace;
    let was_included = workspace.includes(&path);
    workspace.load(&path);
    let mistakes = workspace.check();
    if mistakes.iter().any(Diagnostic::is_error) {
        if !was_included {
            workspace.unload(&path);
        }
        bail!(Mistakes(mistakes));
    }
    Ok(())
}

fn help(_: &mut Repl<'_>, _: &str) -> Result<()> {
    let phrases =
        [("EXPR", "evaluate an expression"), ("let NAME = EXPR;", "declare a name; any other declaration works too")];
    let commands = ALL.iter().map(|command| (format!(":{} {}", command.name, command.usage), command.about));
    let rows = phrases.into_iter().map(|(form, about)| (form.to_owned(), about)).chain(commands);
    report::print(rows.map(|(form, about)| format!("{form:18}{about}\n")).collect::<String>())
}

fn quit(repl: &mut Repl<'_>, _: &str) -> Result<()> {
    repl.is_over = repl.session.take().is_none();
    Ok(())
}
