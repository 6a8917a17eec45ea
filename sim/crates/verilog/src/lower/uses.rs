//! What the statements of the whole design do to parts of it, which must be known before those are lowered.

use fud3_sim_ir::Hold;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::typed::{
    BodyId, Connection, Design, Expr, ExprKind, Node, ProcessKind, RouteId, ScopeId, Stmt, StmtKind, SystemCall,
    VariableId,
};

#[derive(Default)]
pub(super) struct Uses {
    /// A port stays apart from its connection if the driven side is one of these.
    pub forced: FxHashSet<(BodyId, VariableId)>,
    /// The outputs at which paths end stay apart from their connections too.
    pub delayed: FxHashSet<(BodyId, VariableId)>,
    /// How many things drive each net that has any driver.
    pub drivers: FxHashMap<(BodyId, VariableId), u32>,
    /// Other blocks need no label.
    pub disabled: FxHashSet<(BodyId, ScopeId)>,
    pub dumps_variables: bool,
    pub switches_assertions: bool,
    /// Only then does an event need to keep the time of its last trigger.
    pub asks_triggered: bool,
}

impl Uses {
    pub fn of(design: &Design) -> Self {
        let mut uses = Self { asks_triggered: design.asks_triggered, ..Self::default() };
        for (id, body) in (0..).map(BodyId).zip(&design.bodies) {
            uses.delayed.extend(body.paths.iter().filter_map(|path| Some((id, path.target.variable()?.id))));
            for process in body.processes() {
                match &process.kind {
                    ProcessKind::Procedure(_, stmt) => uses.note(design, id, stmt),
                    kind => kind.targets().iter().for_each(|target| uses.drive(design, id, target)),
                }
            }
            for connection in body.instances.iter().flat_map(|instance| &instance.connections) {
                if let Connection::Output(target) | Connection::Shared(target) = connection {
                    uses.drive(design, id, target);
                }
            }
            body.subroutines.iter().for_each(|subroutine| uses.note(design, id, &subroutine.body));
        }
        uses
    }

    fn drive(&mut self, design: &Design, id: BodyId, target: &Expr) {
        target.for_each_part(&mut |part| {
            if let Some(variable) = part.variable() {
                *self
                    .drivers
                    .entry((variable.route.map_or(id, |route| design[route].body), variable.id))
                    .or_default() += 1;
            }
        });
    }

    fn note(&mut self, design: &Design, id: BodyId, stmt: &Stmt) {
        let body_at = |route: Option<RouteId>| route.map_or(id, |route| design[route].body);
        match &stmt.kind {
            StmtKind::Hold(Hold::Force, sides) => sides[0].for_each_part(&mut |part| {
                self.forced.extend(part.variable().map(|variable| (body_at(variable.route), variable.id)));
            }),
            StmtKind::Disable(block) => _ = self.disabled.insert((body_at(block.route), block.id)),
            StmtKind::Expr(call) if let ExprKind::System(call) = &call.kind => {
                self.dumps_variables |= matches!(**call, SystemCall::DumpVars { .. });
                self.switches_assertions |= matches!(&**call, SystemCall::AssertControl(_));
            }
            _ => Node::Stmt(stmt).for_each_child(&mut |child| {
                if let Node::Stmt(inner) = child {
                    self.note(design, id, inner);
                }
            }),
        }
    }
}
