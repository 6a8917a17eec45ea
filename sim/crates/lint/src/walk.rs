//! The ways in which the checks go through a body.

use fud3_sim_verilog::typed::{
    BinaryOp, Body, Connection, Expr, ExprKind, GateKind, Node, Part, ProcessKind, Stmt, StmtKind,
};

/// Visits the outermost statements and expressions of a body. What is both read and written is visited as both.
pub(crate) fn roots<'t>(body: &'t Body, visit: &mut impl FnMut(Node<'t>)) {
    for process in body.processes() {
        let (targets, values, delays) = match &process.kind {
            ProcessKind::Procedure(_, stmt) | ProcessKind::Service(stmt) => {
                visit(Node::Stmt(stmt));
                continue;
            }
            ProcessKind::Driver(driver) => {
                (std::slice::from_ref(&driver.target), std::slice::from_ref(&driver.value), &driver.delays[..])
            }
            ProcessKind::Gate(gate) if matches!(gate.kind, GateKind::Tran { .. }) => {
                gate.outputs.iter().for_each(|end| visit(Node::Expr(end)));
                (&gate.outputs[..], &gate.inputs[..], &gate.delays[..])
            }
            ProcessKind::Alias(nets) => (&nets[..], &nets[..], &[][..]),
            ProcessKind::Gate(gate) => (&gate.outputs[..], &gate.inputs[..], &gate.delays[..]),
        };
        values.iter().chain(delays).for_each(|value| visit(Node::Expr(value)));
        targets.iter().for_each(|target| visit(Node::Target(target)));
    }
    body.subroutines.iter().for_each(|subroutine| visit(Node::Stmt(&subroutine.body)));
    for variable in &body.variables {
        let delays = variable.net().into_iter().flat_map(|net| &net.delays);
        delays.chain(variable.initial.as_deref()).for_each(|value| visit(Node::Expr(value)));
    }
    for connection in body.instances.iter().flat_map(|instance| &instance.connections) {
        if let Connection::Input(value) | Connection::Shared(value) = connection {
            visit(Node::Expr(value));
        }
        if let Connection::Output(target) | Connection::Shared(target) = connection {
            visit(Node::Target(target));
        }
    }
}

/// Visits all of a body but what constants rule out, as they do `a[i - 1]` in `i == 0 ? first : a[i - 1]`.
pub(crate) fn live<'t>(body: &'t Body, visit: &mut impl FnMut(Node<'t>)) {
    roots(body, &mut |root| live_within(root, visit));
}

fn live_within<'t>(node: Node<'t>, visit: &mut dyn FnMut(Node<'t>)) {
    if matches!(node, Node::Stmt(Stmt { kind: StmtKind::RuledOut(_), .. })) {
        return;
    }
    visit(node);
    match node {
        Node::Expr(Expr { kind: ExprKind::Conditional(arms, last), .. }) => {
            arms.iter().for_each(|(condition, _)| live_within(Node::Expr(condition), visit));
            live_arms(arms, last).into_iter().for_each(|arm| live_within(Node::Expr(arm), visit));
        }
        Node::Expr(Expr {
            kind: ExprKind::Binary(op @ (BinaryOp::LogicalAnd | BinaryOp::LogicalOr), left, _), ..
        }) if truth(left) == Some(*op == BinaryOp::LogicalOr) => {}
        _ => node.for_each_child(&mut |child| live_within(child, visit)),
    }
}

/// The values of a conditional that constants do not rule out.
pub(crate) fn live_arms<'t>(arms: &'t [(Expr, Expr)], last: &'t Expr) -> Vec<&'t Expr> {
    let mut live = Vec::new();
    for (condition, arm) in arms.iter().filter(|(condition, _)| truth(condition) != Some(false)) {
        live.push(arm);
        if truth(condition) == Some(true) {
            return live;
        }
    }
    live.push(last);
    live
}

fn truth(condition: &Expr) -> Option<bool> {
    condition.as_constant()?.value.truth()
}

/// A read or a write of a variable, or of part of one.
pub(crate) struct Access<'t> {
    pub expr: &'t Expr,
    pub part: Part,
    pub is_write: bool,
}

/// Visits every access in a node. The reads of an assignment come before its write.
pub(crate) fn accesses<'t>(node: Node<'t>, visit: &mut dyn FnMut(Access<'t>)) {
    let updated = match node {
        Node::Stmt(Stmt { kind: StmtKind::Assign(assign), .. }) if assign.value.is_update() => Some(&assign.target),
        Node::Expr(Expr { kind: ExprKind::Assign(assign), .. }) if assign.value.is_update() => Some(&assign.target),
        _ => None,
    };
    if let Some(target) = updated {
        accesses(Node::Expr(target), visit);
    }
    if let Node::Expr(expr) | Node::Target(expr) = node
        && let Some(part) = Part::of(expr)
    {
        for select in std::iter::successors(Some(expr), |select| select.base()) {
            // The indices of a target are its only children that are read.
            Node::Target(select).for_each_child(&mut |child| {
                if matches!(child, Node::Expr(_)) {
                    accesses(child, visit);
                }
            });
        }
        return visit(Access { expr, part, is_write: matches!(node, Node::Target(_)) });
    }
    node.for_each_child(&mut |child| accesses(child, visit));
}
