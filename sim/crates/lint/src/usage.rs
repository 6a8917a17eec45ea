//! Which bits of each variable the whole design reads and writes.
//!
//! Code that constants rule out counts too, since other parameters may need the variable.

use fud3_sim_verilog::typed::{Body, BodyId, Design, Direction, NetKind, Node, Part, VariableId};

use crate::bit_set::BitSet;
use crate::walk;

/// By body, and then by variable.
pub(crate) struct Usage(Vec<Vec<Uses>>);

#[derive(Clone, Default)]
pub(crate) struct Uses {
    pub read: BitSet,
    pub written: BitSet,
    /// Something other than a statement of its own body reads it: a driver, a port or a hierarchical name.
    pub is_observed: bool,
}

impl Usage {
    pub fn of(design: &Design) -> Self {
        let mut usage = Self(design.bodies.iter().map(declared_uses).collect());
        for (id, body) in (0..).map(BodyId).zip(&design.bodies) {
            walk::roots(body, &mut |root| usage.note(design, id, root));
            for port in &body.ports {
                let Some(inside) = &port.inside else { continue };
                if port.direction != Direction::Input {
                    usage.note(design, id, Node::Expr(inside));
                }
                if port.direction != Direction::Output {
                    usage.note(design, id, Node::Target(inside));
                }
            }
        }
        usage
    }

    pub fn in_body(&self, body: BodyId) -> &[Uses] {
        &self.0[body.index()]
    }

    fn note(&mut self, design: &Design, from: BodyId, root: Node) {
        walk::accesses(root, &mut |access| {
            let Part { variable, bits, .. } = access.part;
            let body = variable.route.map_or(from, |route| design[route].body);
            let uses = &mut self.0[body.index()][variable.id.index()];
            if access.is_write {
                uses.written.insert(bits);
            } else {
                uses.read.insert(bits);
                uses.is_observed |= variable.route.is_some() || !matches!(root, Node::Stmt(_));
            }
        });
    }
}

/// What the declarations say: a first value or a pull writes a variable, and a call writes or reads an argument.
fn declared_uses(body: &Body) -> Vec<Uses> {
    let whole = |id: VariableId| BitSet::from(0..Part::size(&body[id].ty));
    let mut uses = vec![Uses::default(); body.variables.len()];
    for (id, variable) in (0..).map(VariableId).zip(&body.variables) {
        let is_pulled = variable
            .net()
            .is_some_and(|net| matches!(net.kind, NetKind::Tri0 | NetKind::Tri1 | NetKind::Supply0 | NetKind::Supply1));
        if is_pulled || variable.initial.is_some() || variable.ty.has_defaults() {
            uses[id.index()].written = whole(id);
        }
    }
    for &formal in body.subroutines.iter().flat_map(|subroutine| &subroutine.formals) {
        if body[formal].direction != Some(Direction::Input) {
            uses[formal.index()].read = whole(formal);
        }
        if body[formal].direction != Some(Direction::Output) {
            uses[formal.index()].written = whole(formal);
        }
    }
    uses
}
