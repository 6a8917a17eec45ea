//! Checks the items of a body, and completes its typed form.

use fud3_sim_ir::{Severity, SignalKind};
use fud3_sim_verilog_syntax::Lint;
use fud3_sim_verilog_syntax::ast::{self, ItemKind, Strengths};
use fud3_source::Span;

use super::declare::{self, resolve, variable};
use super::draft::{Definition, Draft, Entity};
use super::expr::target::{self, Writer};
use super::expr::{self, constant};
use super::hierarchy::port;
use super::lookup::Found;
use super::{Compilation, Context, call, class, gate, stmt, subroutine};
use crate::error::{Result, Rule};
use crate::scope::Declaration;
use crate::typed::{
    Driver, Expr, InstanceId, ProcedureKind, Process, ProcessKind, Step, Value, VariableId, VariableKind,
};

pub(super) fn check<'a>(compilation: &'a Compilation<'a>, draft: &'a Draft<'a>) {
    let cx = Context::new(compilation, draft.root());
    let ports = port::ports(compilation, draft).to_vec();
    check_scope(cx);
    if let Definition::Foreign(foreign) = draft.definition {
        foreign.lowered.module.warnings.iter().for_each(|warning| cx.lint(warning.clone()));
    }
    class::check_pending(compilation);
    draft.typed.borrow_mut().ports = ports;
}

/// Completes a body, once all have been checked.
pub(super) fn complete<'a>(compilation: &'a Compilation<'a>, draft: &'a Draft<'a>) {
    let signature = class::interface::signature_if_needed(compilation, draft);
    let scopes = draft.subroutines.borrow().clone();
    let subroutines = scopes.into_iter().map(|scope| subroutine::definition(compilation, scope)).collect();
    let typed = &mut *draft.typed.borrow_mut();
    typed.signature = signature;
    typed.subroutines = subroutines;
}

fn check_scope(cx: Context) {
    let scope = cx.scope;
    declare::check_all(cx);
    let mut blocks = Vec::new();
    for (slot, entry) in scope.table.entries.iter().enumerate() {
        use Declaration::*;
        if let Class(syntax) = entry.declaration {
            class::check_declared(cx, syntax);
        }
        if !matches!(
            entry.declaration,
            Variable(_)
                | Implicit
                | Signal(_)
                | Subroutine(_)
                | Generate(..)
                | Level(_)
                | Instance(..)
                | Nested(_)
                | External(_)
        ) {
            continue;
        }
        match (cx.recover(resolve(cx.compilation, Found { scope, slot })), entry.declaration) {
            (Some(Entity::Variable(id)), declaration) => {
                scope.edit(|scope| scope.variables.push(id));
                cx.recover(check_variable(cx, id, declaration, entry.span));
            }
            (Some(Entity::Scope(routine, _)), Subroutine(_)) => subroutine::check(cx.compilation, routine),
            (Some(entity), _) => entity.for_each_scope(&mut |inner, step| match step {
                Some(Step::Child(id)) => connect(cx, id),
                _ => blocks.push(inner),
            }),
            (None, _) => {}
        }
    }
    scope.table.items.iter().for_each(|item| check_item(cx, item));
    class::check_out_of_block(cx);
    blocks.extend(scope.bound.borrow().iter());
    for block in blocks {
        scope.edit(|scope| scope.blocks.push(block.id));
        check_scope(cx.inside(block));
    }
}

fn connect(cx: Context, id: InstanceId) {
    let parent = cx.scope.body;
    let (site, body) = parent.instances.borrow()[id.index()];
    let connections = port::connections(cx.continuous(), site, body);
    parent.typed.borrow_mut().instances[id.index()].connections = connections;
    cx.scope.edit(|scope| scope.instances.push(id));
}

pub(super) fn add_process(cx: Context, kind: ProcessKind, span: Span) {
    cx.scope.edit(|scope| scope.processes.push(Process { kind, span }));
}

fn check_variable<'a>(cx: Context<'a>, id: VariableId, declaration: Declaration<'a>, span: Span) -> Result<()> {
    let drive = |value: Expr, strengths| {
        let target = variable::read(cx, None, id, span);
        add_process(cx, ProcessKind::Driver(Driver { target, value, delays: Vec::new(), strengths }), span);
    };
    match declaration {
        Declaration::Signal(signal) if signal.kind == SignalKind::Output && cx.scope.parent().is_none() => {
            drive(variable::stand_in(cx, "", signal, VariableKind::Static, span), Strengths::USUAL);
        }
        Declaration::Variable(syntax) if cx.scope.body.typed.borrow()[id].net().is_some() => {
            let delays = delays(cx, syntax.delays)?;
            if let VariableKind::Net(net) = &mut cx.scope.body.typed.borrow_mut().variables[id.index()].kind {
                net.delays = delays;
            }
            if let (Some(value), false) = (&syntax.declarator.init, syntax.has_default()) {
                drive(
                    expr::assigned(cx.continuous(), value, &variable::read(cx, None, id, span).ty)?,
                    syntax.strengths,
                );
            }
        }
        Declaration::Variable(syntax) if let (Some(value), false) = (&syntax.declarator.init, syntax.has_default()) => {
            variable::initialize(cx, id, value)?;
        }
        _ => {}
    }
    Ok(())
}

pub(super) fn delays<'a>(cx: Context<'a>, syntax: &'a [ast::Expr]) -> Result<Vec<Expr>> {
    cx.all(syntax.iter().map(|delay| stmt::timing::delay(cx, delay)))
}

fn check_item<'a>(cx: Context<'a>, item: &'a ast::Item) {
    match &item.kind {
        ItemKind::Assign(assign) => {
            for (target, value) in &assign.assigns {
                let sides = target::assignment(cx.continuous(), target, value, Writer::Driver);
                if let Some(((target, value), delays)) = cx.recover(cx.both(sides, delays(cx, &assign.delays))) {
                    let span = target.span;
                    add_process(
                        cx,
                        ProcessKind::Driver(Driver { target, value, delays, strengths: assign.strengths }),
                        span,
                    );
                }
            }
        }
        ItemKind::Gates(gates) => gates.gates.iter().for_each(|gate| _ = cx.recover(gate::check(cx, gates, gate))),
        ItemKind::Path(path) => _ = cx.recover(super::specify::path(cx, path, item.span)),
        ItemKind::TimingCheck(check) => _ = cx.recover(super::specify::timing_check(cx, check, item.span)),
        ItemKind::Alias(nets) => _ = cx.recover(gate::alias(cx, nets, item.span)),
        ItemKind::Process(kind, body) => {
            let cx = cx.with(|flags| flags.runs_once = matches!(kind, ProcedureKind::Initial | ProcedureKind::Final));
            add_process(cx, ProcessKind::Procedure(*kind, stmt::check(cx, body)), item.span);
        }
        ItemKind::ElaborationTask(task) => _ = cx.recover(elaboration_task(cx, task)),
        ItemKind::DpiExport(export) => _ = cx.recover(super::dpi::export(cx, export)),
        ItemKind::Attribute(value) => check_attribute(cx, value),
        _ => {}
    }
}

/// Tools take bare words such as `true` for values, so a name that nothing declares is let pass.
fn check_attribute<'a>(cx: Context<'a>, syntax: &'a ast::Expr) {
    if let Ok(value) = expr::alone(cx, syntax)
        && !constant::is_constant(cx, &value)
    {
        cx.lint(Lint::NonStd.error(syntax.span, "the value of an attribute must be constant"));
    }
}

/// `$error` and its family among the items (IEEE 1800-2017 20.11).
fn elaboration_task<'a>(cx: Context<'a>, task: &'a ast::Expr) -> Result<()> {
    let (severity, args) = match &task.kind {
        ast::ExprKind::SystemCall(name, args) if let Some(severity) = call::print::severity(cx.name(*name)) => {
            (severity, args)
        }
        _ => {
            let message = "only `$info`, `$warning`, `$error` and `$fatal` may stand outside a process";
            return Rule::Kind.fail(task.span, message);
        }
    };
    let message = match constant::value(cx, &call::print::message(cx, severity, args, task.span)?)? {
        Value::Text(text) if !text.is_empty() => format!("{}: {}", cx.scope.path(), String::from_utf8_lossy(&text)),
        _ => format!("{} reached `{}`", cx.scope.path(), cx.text(task.span)),
    };
    match severity {
        Severity::Info => cx.lint(Lint::UserInfo.at(task.span, message)),
        Severity::Warning => cx.lint(Lint::UserWarn.at(task.span, message)),
        Severity::Error | Severity::Fatal => return Rule::User.fail(task.span, message),
    }
    Ok(())
}
