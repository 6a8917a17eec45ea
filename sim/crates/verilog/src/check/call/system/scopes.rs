//! The system tasks that name parts of the hierarchy: `$dumpvars`, those of timescales, and the control of assertions.

use fud3_sim_verilog_syntax::ast;

use crate::check::Context;
use crate::check::call::Plain;
use crate::check::draft::Reached;
use crate::check::expr::name::{self, Meaning};
use crate::check::expr::{constant, convert};
use crate::error::{Result, Rule};
use crate::typed::{AssertControl, ControlAction, Expr, Switch, SystemCall, Type};

pub(super) fn call<'a>(cx: Context<'a>, call: Plain<'a>) -> Result<Option<Expr>> {
    Ok(Some(match call.name {
        "$exit" => call.arguments(0..=0).map(|_| call.system(Type::Void, SystemCall::Exit))?,
        "$dumpvars" => dump_variables(cx, call)?,
        "$sdf_annotate" => annotate(cx, call)?,
        "$printtimescale" => call.system(Type::Void, SystemCall::PrintTimescale(named_scope(cx, call)?.reference())),
        "$timeunit" => Expr::int(named_scope(cx, call)?.scope.body.timescale().unit.into(), call.span),
        "$timeprecision" => Expr::int(named_scope(cx, call)?.scope.body.timescale().precision.into(), call.span),
        "$assertcontrol" => {
            let setting = |position, usual| setting(cx, call.args.get(position), usual);
            control(
                cx,
                call,
                setting(0, 0)?,
                [setting(1, 255)?, setting(2, 7)?],
                call.args.get(3..).unwrap_or_default(),
            )?
        }
        name if let Some((action, types)) = shorthand(name) => control(cx, call, action, [types, 7], call.args)?,
        _ => return Ok(None),
    }))
}

/// The scope that a call's only argument names, or else the current one.
fn named_scope<'a>(cx: Context<'a>, call: Plain<'a>) -> Result<Reached<'a>> {
    match call.arguments(0..=1)?.first() {
        None => Ok(Reached { scope: cx.home, route: None }),
        Some(name) if let Meaning::Scope(scope) = name::meaning(cx, name)? => Ok(scope),
        Some(name) => Rule::Kind.fail(name.span, format!("`{}` needs the name of an instance", call.name)),
    }
}

/// The arguments after the scope name a tool's own files, or choose among `min:typ:max`.
fn annotate<'a>(cx: Context<'a>, call: Plain<'a>) -> Result<Expr> {
    let [file] = Plain { args: &call.args[..call.args.len().min(1)], ..call }.exactly()?;
    if let Some(choice) = call.args.iter().skip(4).find_map(|arg| arg.value.as_ref())
        && !cx.text(choice.span).to_uppercase().contains("TYPICAL")
    {
        return crate::error::unsupported(choice.span, "annotating any but the typical delays");
    }
    let named = call.args.get(1..2).filter(|args| args[0].value.is_some()).unwrap_or_default();
    let mut scope = named_scope(cx, Plain { args: named, ..call })?;
    scope.scope = if named.is_empty() { scope.scope.body.root() } else { scope.scope };
    let file = crate::check::expr::assigned(cx, file, &Type::Text)?;
    Ok(call.system(Type::Void, SystemCall::Annotate(file, scope.reference())))
}

fn dump_variables<'a>(cx: Context<'a>, call: Plain<'a>) -> Result<Expr> {
    let mut depth = None;
    let mut scopes = Vec::new();
    let mut variables = Vec::new();
    for (position, arg) in call.arguments(0..=usize::MAX)?.into_iter().enumerate() {
        match name::meaning(cx, arg)? {
            Meaning::Value(value) if position == 0 => depth = Some(convert::convert(cx, value, &Type::int())?),
            Meaning::Value(value) => variables.push(value),
            other => match name::as_scopes(cx, &other) {
                Some(named) => scopes.extend(named.into_iter().map(Reached::reference)),
                None => return Rule::Kind.fail(arg.span, "a type cannot be dumped"),
            },
        }
    }
    Ok(call.system(Type::Void, SystemCall::DumpVars { depth, scopes, variables }))
}

/// The control type that a task stands for, and the assertion types that it applies to (IEEE 1800-2017 20.12).
fn shorthand(name: &str) -> Option<(i64, i64)> {
    let tasks = ["on", "off", "kill", "passon", "passoff", "failon", "failoff", "nonvacuouson", "vacuousoff"];
    let position = tasks.iter().position(|&task| Some(task) == name.strip_prefix("$assert"))?;
    Some((3 + position as i64, if position < 3 { 15 } else { 31 }))
}

/// `rest` are the levels and the scopes.
fn control<'a>(cx: Context<'a>, call: Plain<'a>, action: i64, classes: [i64; 2], rest: &'a [ast::Arg]) -> Result<Expr> {
    let set = |switches, off| ControlAction::Set { switches, off };
    let action = match action {
        1 | 2 => set(&[Switch::Control], action == 1),
        3 | 4 => set(&[Switch::Check], action == 4),
        5 => ControlAction::Kill,
        6 | 7 => set(&[Switch::Pass, Switch::VacuousPass], action == 7),
        8 | 9 => set(&[Switch::Fail], action == 9),
        10 => set(&[Switch::Pass], false),
        11 => set(&[Switch::VacuousPass], true),
        _ => return Rule::Argument.fail(call.span, "`$assertcontrol` needs a control type from 1 to 11"),
    };
    let levels = setting(cx, rest.first(), 0)?;
    let mut scopes = Vec::new();
    for name in rest.iter().skip(1).flat_map(|arg| &arg.value) {
        match name::as_scopes(cx, &name::meaning(cx, name)?) {
            Some(named) => scopes.extend(named.into_iter().map(Reached::reference)),
            None => return Rule::Kind.fail(name.span, "this must name an instance, a block or an assertion"),
        }
    }
    Ok(call.system(Type::Void, SystemCall::AssertControl(AssertControl { action, classes, levels, scopes })))
}

/// A constant argument, which may be left out.
fn setting<'a>(cx: Context<'a>, arg: Option<&'a ast::Arg>, usual: i64) -> Result<i64> {
    arg.and_then(|arg| arg.value.as_ref()).map_or(Ok(usual), |value| constant::integer(cx, value))
}
