//! `$display` and its family, and the tasks that report a message with a severity.

use fud3_sim_ir::{self as ir, Builtin, Format, Printed, Severity, Value, When};
use fud3_sim_verilog_syntax::ast::{self, ExprKind};
use fud3_source::{Diagnostic, Span};

use super::SystemCall;
use super::pattern::{Conversions, needs_type, print_patterns_verbatim, prints_signed};
use crate::call::void;
use crate::elaborator::Elaborator;
use crate::error::{Result, error};
use crate::expr::{Meaning, Operand};
use crate::scope::ScopeId;
use crate::types::Type;

/// What the name of a printing task, such as `$fdisplayh`, says.
struct Printer {
    to_file: bool,
    ends_line: bool,
    when: When,
    bare: char,
}

/// The conversion of a value that has no format, from what follows a task's stem.
fn bare_conversion(suffix: &str) -> Option<char> {
    match suffix {
        "" => Some('d'),
        "b" | "o" | "h" => suffix.chars().next(),
        _ => None,
    }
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

fn severity(name: &str) -> Option<Severity> {
    match name {
        "$info" => Some(Severity::Info),
        "$warning" => Some(Severity::Warning),
        "$error" => Some(Severity::Error),
        "$fatal" => Some(Severity::Fatal),
        _ => None,
    }
}

impl Elaborator<'_> {
    pub(super) fn print_call(&mut self, call: SystemCall) -> Result<Option<Operand>> {
        let span = call.span;
        Ok(Some(match call.name {
            name if let Some(printer) = Printer::named(name) => self.print(&printer, call)?,
            name if let Some(severity) = severity(name) => {
                let printed = self.message(severity, call.args)?;
                let (format, values) = self.format(printed, Some('d'), span)?;
                self.task(Builtin::Report(severity, format.into()), values, span)?
            }
            "$sformatf" | "$psprintf" => {
                let printed = self.printed(call.args)?;
                Operand::new(Type::Text, self.formatted(printed, None, span)?)
            }
            "$sformat" => self.print_to_variable(None, call)?,
            name if let Some(bare) = name.strip_prefix("$swrite").and_then(bare_conversion) => {
                self.print_to_variable(Some(bare), call)?
            }
            "$printtimescale" => self.print_timescale(call)?,
            _ => return Ok(None),
        }))
    }

    /// The first argument, and the rest.
    fn destination<'c>(&self, call: SystemCall<'c>) -> Result<(&'c ast::Expr, &'c [ast::Arg])> {
        match call.args {
            [ast::Arg { value: Some(first), .. }, rest @ ..] => Ok((first, rest)),
            _ => error(call.span, format!("`{}` needs somewhere to print to", call.name)),
        }
    }

    fn print(&mut self, printer: &Printer, call: SystemCall) -> Result<Operand> {
        let (file, args) = if printer.to_file {
            let (file, rest) = self.destination(call)?;
            (Some(self.assigned(file, &Type::int())?), rest)
        } else {
            (None, call.args)
        };
        let printed =
            if printer.when == When::Now { self.printed(args) } else { self.watching(|this| this.printed(args)) }?;
        let (mut format, values) = self.format(printed, Some(printer.bare), call.span)?;
        if printer.ends_line {
            format.push_text(b"\n");
        }
        let callee = Builtin::Print { format: format.into(), to_file: printer.to_file, when: printer.when };
        self.task(callee, file.into_iter().chain(values), call.span)
    }

    fn print_to_variable(&mut self, bare: Option<char>, call: SystemCall) -> Result<Operand> {
        let (destination, args) = self.destination(call)?;
        let (target, printed) = (self.variable_target(destination)?, self.printed(args)?);
        let text = Operand::new(Type::Text, self.formatted(printed, bare, call.span)?);
        let (value, mut statements) = (self.convert(text, &target.ty, destination.span)?, Vec::new());
        self.assign(target, value, destination.span, &mut statements)?;
        Ok(void(statements))
    }

    /// The arguments of a severity task, without the number that `$fatal` may start with.
    fn message(&mut self, severity: Severity, args: &[ast::Arg]) -> Result<Vec<Printed>> {
        let mut printed = self.printed(args)?;
        if severity == Severity::Fatal
            && matches!(printed.first(), Some(Printed::Value { value, .. }) if value.width() > 0)
        {
            printed.remove(0);
        }
        Ok(printed)
    }

    fn printed(&mut self, args: &[ast::Arg]) -> Result<Vec<Printed>> {
        let mut conversions = Conversions::default();
        args.iter().map(|arg| self.printed_value(arg, &mut conversions)).collect()
    }

    fn printed_value(&mut self, arg: &ast::Arg, conversions: &mut Conversions) -> Result<Printed> {
        let operand = arg.value.as_ref().map(|expr| self.operand(expr)).transpose()?;
        let literal = operand.as_ref().and_then(Operand::as_literal_text);
        let is_text = operand.as_ref().is_some_and(|operand| operand.ty.is_text());
        let is_pattern = conversions.next_is_pattern(literal.as_deref(), is_text);
        let (Some(expr), Some(operand)) = (&arg.value, operand) else { return Ok(Printed::Empty) };
        if let Some(text) = literal {
            return Ok(Printed::Literal(text));
        }
        if is_pattern && (needs_type(&operand.ty) || is_text) {
            return Ok(Printed::Value { value: self.pattern_text(operand, expr.span)?, signed: false });
        }
        if self.is_real_time(expr) {
            let timescale = self.timescale();
            return Ok(Printed::RealTime {
                value: operand.finish(),
                decimals: timescale.unit.abs_diff(timescale.precision).into(),
            });
        }
        if matches!(operand.ty, Type::Void | Type::Event) {
            return error(expr.span, format!("a {} cannot be printed", operand.ty));
        }
        Ok(Printed::Value { signed: prints_signed(&operand.ty), value: operand.finish() })
    }

    /// Without a `bare` conversion, the first argument is a format whatever its type.
    fn format(&self, printed: Vec<Printed>, bare: Option<char>, span: Span) -> Result<(Format, Vec<ir::Expr>)> {
        let (scope, unit) = (self.path(self.scope), self.timescale().unit);
        let (mut format, values) = match bare {
            Some(bare) => Format::new(printed, bare, scope, unit),
            None => Format::with_leading_format(printed, scope, unit),
        }
        .or_else(|message| error(span, message))?;
        print_patterns_verbatim(&mut format, &values);
        Ok((format, values))
    }

    pub fn formatted(&mut self, printed: Vec<Printed>, bare: Option<char>, span: Span) -> Result<ir::Expr> {
        let (format, values) = self.format(printed, bare, span)?;
        Ok(self.builtin(ir::Type::Text, Builtin::Format(format.into()), values, span))
    }

    /// The scope that a call's only argument names, or else the current one.
    pub(super) fn named_scope(&mut self, call: SystemCall) -> Result<ScopeId> {
        match self.plain_arguments(call.name, call.args, 0..=1, call.span)?.first() {
            None => Ok(self.scope),
            Some(name) if let Meaning::Scope(scope) = self.meaning(name)? => Ok(scope),
            Some(name) => error(name.span, format!("`{}` needs the name of an instance", call.name)),
        }
    }

    fn print_timescale(&mut self, call: SystemCall) -> Result<Operand> {
        let scope = self.named_scope(call)?;
        let timescale = self.within(scope, |this| this.timescale());
        let [unit, precision] = [timescale.unit, timescale.precision].map(|exponent| {
            let suffix = ["s", "ms", "us", "ns", "ps", "fs"][exponent.div_euclid(3).unsigned_abs().min(5) as usize];
            format!("{}{suffix}", 10u32.pow(exponent.rem_euclid(3) as u32))
        });
        let format =
            Format::message(&format!("Time scale of ({}) is {unit} / {precision}\n", self.path(scope)), String::new());
        self.task(Builtin::Print { format: format.into(), to_file: false, when: When::Now }, [], call.span)
    }

    /// `$error` and its family among the items of a module (IEEE 1800-2017 20.11).
    pub fn elaboration_task(&mut self, task: &ast::Expr) -> Result<()> {
        let (severity, args) = match &task.kind {
            ExprKind::SystemCall(name, args) if let Some(severity) = severity(&self.names[*name]) => (severity, args),
            _ => {
                return error(task.span, "only `$info`, `$warning`, `$error` and `$fatal` may stand outside a process");
            }
        };
        let text = self.evaluate(task.span, |this| {
            let printed = this.message(severity, args)?;
            this.formatted(printed, Some('d'), task.span)
        })?;
        let message = match text {
            Value::Text(text) if !text.is_empty() => {
                format!("{}: {}", self.path(self.scope), String::from_utf8_lossy(&text))
            }
            _ => format!("{} reached `{}`", self.path(self.scope), self.sources.text(task.span)),
        };
        if severity >= Severity::Error {
            return error(task.span, message);
        }
        self.report(Diagnostic::warning(task.span, message));
        Ok(())
    }
}
