//! Adds variables and processes to a design that has been through the passes.

use fud3_sim_ir::{self as ir, Expr, Location, Process, ProcessKind, ScopeId, Stmt, Type, Var, VarId};

/// No scope lists it, so no waveform shows it.
pub(crate) fn add_var(design: &mut ir::Design, name: &str, ty: Type) -> VarId {
    let initial = ty.width().map(|width| Expr::number(width, 0));
    design.vars.push(Var { name: format!("${name}"), scope: ScopeId(0), ty, initial, location: Location::default() });
    VarId(design.vars.len() as u32 - 1)
}

/// A bit that a thread waits for, so that machine code comes back as soon as it sets it.
pub(crate) fn add_alarm(design: &mut ir::Design) -> VarId {
    let alarm = add_var(design, "alarm", Type::Bits(1));
    let change = ir::Trigger::change(Expr::var(alarm, Type::BIT));
    design.processes.push(forever(vec![Stmt::Await(vec![change])]));
    alarm
}

pub(crate) fn process(kind: ProcessKind, body: Vec<Stmt>) -> Process {
    Process::new(kind, Vec::new(), body, ScopeId(0), Location::default())
}

pub(crate) fn forever(body: Vec<Stmt>) -> Process {
    let endless = Stmt::While { condition: Expr::number(1, 1), body, location: Location::default() };
    process(ProcessKind::Thread, vec![endless])
}
