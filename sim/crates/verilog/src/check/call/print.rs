//! `$display` and its family, and the tasks that report a message with a severity.

use fud3_sim_ir::{Format, Severity, When};
use fud3_sim_verilog_syntax::ast;
use fud3_source::Span;

use super::Plain;
use crate::check::Context;
use crate::check::expr::target::{self, Writer};
use crate::check::expr::{self, convert};
use crate::error::{Result, Rule};
use crate::format;
use crate::typed::{Expr, Notation, Print, Sink, SystemCall, Type};

/// What the name of a printing task, such as `$fdisplayh`, says.
struct Printer {
    to_file: bool,
    ends_line: bool,
    when: When,
    bare: char,
}

impl Printer {
    fn named(name: &str) -> Option<Self> {
        let (to_file, name) = name.strip_prefix("$f").map_or((false, &name[1..]), |rest| (true, rest));
        let stems =
            [("display", When::Now), ("write", When::Now), ("strobe", When::Strobe), ("monitor", When::Monitor)];
        stems.into_iter().find_map(|(stem, when)| {
            Some(Self { to_file, ends_line: stem != "write", when, bare: bare_conversion(name.strip_prefix(stem)?)? })
        })
    }
}

/// The conversion of a value that has no format, from what follows a task's stem.
fn bare_conversion(suffix: &str) -> Option<char> {
    match suffix {
        "" => Some('d'),
        "b" | "o" | "h" => suffix.chars().next(),
        _ => None,
    }
}

pub fn severity(name: &str) -> Option<Severity> {
    match name {
        "$info" => Some(Severity::Info),
        "$warning" => Some(Severity::Warning),
        "$error" => Some(Severity::Error),
        "$fatal" => Some(Severity::Fatal),
        _ => None,
    }
}

pub(super) fn call<'a>(cx: Context<'a>, call: Plain<'a>) -> Result<Option<Expr>> {
    Ok(Some(match call.name {
        name if let Some(printer) = Printer::named(name) => output(cx, call, &printer)?,
        name if let Some(severity) = severity(name) => {
            let arguments = message_arguments(cx, severity, call.args)?;
            make(call, Print { sink: Sink::Report(severity), arguments, bare: 'd' })?
        }
        "$sformatf" | "$psprintf" => formatted(cx, call, call.args)?,
        "$sformat" => to_variable(cx, call, |args| formatted(cx, call, args))?,
        name if let Some(bare) = name.strip_prefix("$swrite").and_then(bare_conversion) => {
            to_variable(cx, call, |args| text(call, printed(cx, args)?, bare))?
        }
        _ => return Ok(None),
    }))
}

fn make(call: Plain, print: Print) -> Result<Expr> {
    format::formats(&print).try_for_each(|(literal, span)| match Format::parse(&literal, "") {
        Ok(_) => Ok(()),
        Err(message) => Rule::Format.fail(span, message),
    })?;
    let ty = if matches!(print.sink, Sink::Text) { Type::Text } else { Type::Void };
    Ok(call.system(ty, SystemCall::Print(print)))
}

pub(super) fn text(call: Plain, arguments: Vec<Option<Expr>>, bare: char) -> Result<Expr> {
    make(call, Print { sink: Sink::Text, arguments, bare })
}

/// The text of a task with a severity.
pub fn message<'a>(cx: Context<'a>, severity: Severity, args: &'a [ast::Arg], span: Span) -> Result<Expr> {
    text(Plain { name: "", args, span }, message_arguments(cx, severity, args)?, 'd')
}

/// Leaves out the number that `$fatal` may start with.
fn message_arguments<'a>(cx: Context<'a>, severity: Severity, args: &'a [ast::Arg]) -> Result<Vec<Option<Expr>>> {
    let mut arguments = printed(cx, args)?;
    if severity == Severity::Fatal && arguments.first().is_some_and(|first| first.as_ref().is_some_and(is_number)) {
        arguments.remove(0);
    }
    Ok(arguments)
}

fn is_number(value: &Expr) -> bool {
    value.ty.is_packed() && value.notation() != Some(Notation::Text)
}

/// The first argument is a format, even if it is a vector.
fn formatted<'a>(cx: Context<'a>, call: Plain<'a>, args: &'a [ast::Arg]) -> Result<Expr> {
    let mut arguments = printed(cx, args)?;
    let Some(first) = arguments.first_mut() else {
        return Rule::Argument.fail(call.span, format!("`{}` needs a format", call.name));
    };
    if let Some(vector) = first.take_if(|first| is_number(first)) {
        *first = Some(convert::implicit(cx, vector, &Type::Text));
    }
    text(call, arguments, 'd')
}

/// The first argument, and the rest.
fn destination(call: Plain<'_>) -> Result<(&ast::Expr, &[ast::Arg])> {
    match call.args {
        [ast::Arg { value: Some(first), .. }, rest @ ..] => Ok((first, rest)),
        _ => Rule::Argument.fail(call.span, format!("`{}` needs somewhere to print to", call.name)),
    }
}

fn output<'a>(cx: Context<'a>, call: Plain<'a>, printer: &Printer) -> Result<Expr> {
    let (file, args) =
        if printer.to_file { destination(call).map(|(file, rest)| (Some(file), rest))? } else { (None, call.args) };
    let file = file.map(|file| expr::assigned(cx, file, &Type::int())).transpose();
    let (file, arguments) = cx.both(file, printed(cx, args))?;
    if printer.when != When::Now {
        let what = format!("`{}`, which prints later", call.name);
        arguments.iter().flatten().try_for_each(|argument| target::refuse_automatic(cx, argument, &what))?;
    }
    let sink = Sink::Output { file, when: printer.when, ends_line: printer.ends_line };
    make(call, Print { sink, arguments, bare: printer.bare })
}

fn to_variable<'a>(
    cx: Context<'a>,
    call: Plain<'a>,
    text: impl FnOnce(&'a [ast::Arg]) -> Result<Expr>,
) -> Result<Expr> {
    let (destination, args) = destination(call)?;
    let (target, text) = cx.both(target::target(cx, destination, Writer::Statement), text(args))?;
    let value = convert::convert(cx, text, &target.ty)?;
    Ok(call.assigns(target, value))
}

fn printed<'a>(cx: Context<'a>, args: &'a [ast::Arg]) -> Result<Vec<Option<Expr>>> {
    let value = |syntax: &'a ast::Expr| {
        let value = expr::alone(cx, syntax)?;
        match value.ty {
            Type::Void | Type::Event | Type::Handle(crate::typed::Referent::Event) => {
                Rule::Type.fail(syntax.span, format!("a {} cannot be printed", value.ty))
            }
            _ => Ok(value),
        }
    };
    cx.all(args.iter().map(|arg| arg.value.as_ref().map(value).transpose()))
}
