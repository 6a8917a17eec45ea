//! Tells whether code does something that shows how often it runs, such as printing.

use fud3_sim_ir::{Argument, Builtin, Call, Design, Expr, ExprKind, Node, SignalKind, Stmt, Usage, VarId};
use rustc_hash::FxHashSet;

pub(crate) struct Effects {
    events: FxHashSet<VarId>,
    /// By routine, leaving out those that it calls.
    routines: Vec<bool>,
}

impl Effects {
    pub fn new(design: &Design) -> Self {
        let signals = design.scopes.iter().flat_map(|scope| &scope.signals);
        Self {
            events: signals.filter(|signal| signal.kind == SignalKind::Event).map(|signal| signal.var).collect(),
            routines: design.routines.iter().map(|routine| has_own_effect(&routine.body)).collect(),
        }
    }

    /// `usage` is that of the body. A failure does not count, since logic reports it only once it has settled.
    pub fn in_body(&self, body: &[Stmt], usage: &Usage) -> bool {
        has_own_effect(body)
            || usage.routines.iter().any(|routine| self.routines[routine.index()])
            || usage.writes.iter().any(|var| self.events.contains(var))
    }
}

fn has_own_effect(body: &[Stmt]) -> bool {
    let is_effect = &mut |node| match node {
        Node::Stmt(stmt) => {
            matches!(stmt, Stmt::Disable(_) | Stmt::Spawn(_) | Stmt::DisableFork | Stmt::Force(..) | Stmt::Release(..))
        }
        Node::Place(place) => matches!(place.kind, fud3_sim_ir::PlaceKind::Member(_)),
        Node::Expr(Expr { kind: ExprKind::Builtin(call), .. }) => is_effect(call),
        _ => false,
    };
    body.iter().any(|stmt| Node::Stmt(stmt).any(is_effect))
}

fn is_effect(call: &Call<Builtin>) -> bool {
    match &call.callee {
        Builtin::Time | Builtin::Format(_) => false,
        Builtin::Distribution(_) => true,
        Builtin::Foreign(callee) => !callee.is_pure(),
        Builtin::Push(_) | Builtin::Pop(_) | Builtin::Insert | Builtin::Remove => {
            let mut is_static = false;
            if let Some(Argument::Ref(container)) = call.arguments.first() {
                container.for_each_var(&mut |_| is_static = true);
            }
            is_static
        }
        callee => !callee.is_pure() && !callee.is_failure(),
    }
}
