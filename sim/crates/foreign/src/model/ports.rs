//! The ports of the top module, as the members of Verilator's class hold them.

use fud3_sim_ir::foreign::CType;
use fud3_sim_ir::{Design, Expr, Location, Place, Process, ProcessKind, SignalKind, Stmt, Type};

pub(crate) struct Port {
    pub name: String,
    pub is_input: bool,
    pub ty: CType,
    pub place: Place,
    /// What reads the place.
    pub value: Expr,
}

pub(crate) fn ports(design: &Design) -> Result<Vec<Port>, String> {
    let signals = design.top().into_iter().flat_map(|top| &design.scopes[top.index()].signals);
    let ports = signals.filter(|signal| matches!(signal.kind, SignalKind::Input | SignalKind::Output)).map(|signal| {
        let var = &design.vars[signal.var.index()];
        let name = signal.name.clone();
        let Some(ty) = member(&var.ty) else {
            let place = design.describe(var.location);
            return Err(format!("{place}: a harness cannot reach the port `{name}`: it is no vector, real or array"));
        };
        let place = Place::var(signal.var, var.ty.clone());
        Ok(Port { name, is_input: signal.kind == SignalKind::Input, ty, value: place.to_expr(), place })
    });
    ports.collect()
}

fn member(ty: &Type) -> Option<CType> {
    Some(match ty {
        Type::Real => CType::Double,
        Type::Array(element, length) => CType::Array(member(element)?.into(), 0, *length as i32 - 1),
        _ => match ty.width()? {
            width @ ..=64 => CType::Integer { width: width.next_power_of_two().max(8), signed: false },
            width => CType::Vector { width, four_state: false },
        },
    })
}

/// Tells the passes and the compiler what a harness does: it reads the outputs, writes the inputs and calls exports.
/// The thread that says so waits for ever first.
pub fn expose(design: &mut Design) -> Result<(), String> {
    let mut body = vec![Stmt::Await(Vec::new())];
    for Port { is_input, place, value, .. } in ports(design)? {
        body.push(if is_input { Stmt::Assign(place, value) } else { Stmt::Eval(value) });
    }
    body.extend(super::server(design).map(|server| super::serve(server, 0)));
    let scope = design.top().ok_or("a harness needs a top module")?;
    let location = Location::default();
    design.processes.push(Process::new(ProcessKind::Thread, Vec::new(), body, scope, location));
    Ok(())
}
