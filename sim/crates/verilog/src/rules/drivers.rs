//! A variable that is driven continuously may have no other writer, and a `uwire` no other driver (IEEE 1800-2017 6.5).
//!
//! Only writes that are known to overlap count. Other nets may have any number of drivers, which `lower` resolves.

use std::ops::Range;

use fud3_sim_verilog_syntax::Lint;
use fud3_source::Span;

use crate::error::Report;
use crate::typed::{
    Body, Connection, Direction, Expr, ExprKind, NetKind, Node, Part, ProcessKind, Stmt, StmtKind, VariableId,
};

struct Write {
    variable: VariableId,
    part: Range<u64>,
    is_continuous: bool,
    span: Span,
}

pub(super) fn check(body: &Body, report: &Report) {
    let mut writes = continuous_writes(body);
    if writes.is_empty() {
        return;
    }
    for (id, variable) in (0..).map(VariableId).zip(&body.variables) {
        // A first value counts as a procedural assignment.
        if let Some(value) = &variable.initial {
            let part = 0..Part::size(&variable.ty);
            writes.push(Write { variable: id, part, is_continuous: false, span: value.span });
        }
    }
    let procedures = body.processes().filter_map(|process| match &process.kind {
        ProcessKind::Procedure(_, stmt) => Some(stmt),
        _ => None,
    });
    for stmt in procedures.chain(body.subroutines.iter().map(|subroutine| &subroutine.body)) {
        Node::Stmt(stmt).walk_live(&mut |node| {
            if let Node::Stmt(Stmt { kind: StmtKind::Assign(assign), .. }) = node {
                note(body, &assign.target, false, &mut writes);
            }
        });
    }
    writes.sort_by_key(|write| (write.variable, write.part.start));
    for writes in writes.chunk_by(|a, b| a.variable == b.variable) {
        if let Some(mut pair) = first_clash(writes) {
            pair.sort_by_key(|write| write.span);
            let name = &body[pair[0].variable].name;
            let message = match (pair.iter().all(|write| write.is_continuous), body[pair[0].variable].net()) {
                (true, Some(_)) => format!("`{name}` is a `uwire`, so it can have only one driver"),
                (true, None) => format!("`{name}` is a variable, so it can have only one continuous driver"),
                (false, _) if body[pair[0].variable].initial.is_some() => {
                    format!("`{name}` is driven continuously, so it cannot have a first value")
                }
                (false, _) => format!("`{name}` is driven continuously, so no statement can assign it"),
            };
            report.lint(Lint::MultiDriven.error(pair[1].span, message).label(pair[0].span, "it is also driven here"));
        }
    }
}

fn continuous_writes(body: &Body) -> Vec<Write> {
    let mut writes = Vec::new();
    let mut drive = |target| note(body, target, true, &mut writes);
    body.processes().flat_map(|process| process.kind.targets()).for_each(&mut drive);
    for connection in body.instances.iter().flat_map(|instance| &instance.connections) {
        if let Connection::Output(target) = connection {
            drive(target);
        }
    }
    body.ports.iter().filter(|port| port.direction == Direction::Input).flat_map(|port| &port.inside).for_each(drive);
    writes
}

fn note(body: &Body, target: &Expr, is_continuous: bool, writes: &mut Vec<Write>) {
    if let ExprKind::Concat(parts) | ExprKind::Items(parts) = &target.kind {
        return parts.iter().for_each(|part| note(body, part, is_continuous, writes));
    }
    if let Some(Part { variable, bits, is_exact: true }) = Part::of(target)
        && variable.route.is_none()
        && body[variable.id].net().is_none_or(|net| net.kind == NetKind::Uwire)
    {
        writes.push(Write { variable: variable.id, part: bits, is_continuous, span: target.span });
    }
}

/// The writes are of one variable, by their first bit.
fn first_clash(writes: &[Write]) -> Option<[&Write; 2]> {
    // Of the procedural writes so far and of the continuous ones, that which reaches furthest.
    let mut furthest: [Option<&Write>; 2] = [None; 2];
    for write in writes {
        let rivals = furthest.iter().flatten().filter(|earlier| earlier.is_continuous || write.is_continuous);
        if let Some(earlier) = rivals.copied().find(|earlier| earlier.part.end > write.part.start) {
            return Some([earlier, write]);
        }
        let own = &mut furthest[usize::from(write.is_continuous)];
        if own.is_none_or(|earlier| earlier.part.end < write.part.end) {
            *own = Some(write);
        }
    }
    None
}
