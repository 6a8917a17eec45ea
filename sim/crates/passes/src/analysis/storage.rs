//! Variables and locals, treated alike.

use fud3_sim_ir::{Expr, ExprKind, LocalId, Node, NodeMut, Place, PlaceKind, Stmt, VarId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Storage {
    Var(VarId),
    Local(LocalId),
}

impl Storage {
    pub fn var(self) -> Option<VarId> {
        if let Self::Var(var) = self { Some(var) } else { None }
    }

    /// What a node is, if it is a whole variable.
    pub fn of(node: Node) -> Option<Self> {
        match node {
            Node::Expr(Expr { kind: ExprKind::Var(var), .. })
            | Node::Place(Place { kind: PlaceKind::Var(var), .. }) => Some(Self::Var(*var)),
            Node::Expr(Expr { kind: ExprKind::Local(local), .. })
            | Node::Place(Place { kind: PlaceKind::Local(local), .. }) => Some(Self::Local(*local)),
            _ => None,
        }
    }
}

/// Puts one variable in the place of another, wherever `replacement` gives one.
pub fn substitute(body: &mut [Stmt], replacement: impl Fn(Storage) -> Option<Storage>) {
    let mut replace = |node: NodeMut<'_>| match node {
        NodeMut::Expr(expr) => match Storage::of(Node::Expr(expr)).and_then(&replacement) {
            Some(Storage::Var(var)) => expr.kind = ExprKind::Var(var),
            Some(Storage::Local(local)) => expr.kind = ExprKind::Local(local),
            None => {}
        },
        NodeMut::Place(place) => match Storage::of(Node::Place(place)).and_then(&replacement) {
            Some(Storage::Var(var)) => place.kind = PlaceKind::Var(var),
            Some(Storage::Local(local)) => place.kind = PlaceKind::Local(local),
            None => {}
        },
        NodeMut::Stmt(_) => {}
    };
    body.iter_mut().for_each(|stmt| NodeMut::Stmt(stmt).rewrite(&mut replace));
}
