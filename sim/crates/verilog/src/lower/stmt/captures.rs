//! The automatic variables of a loop that a forked thread goes on using after the round has ended.
//!
//! Each round has its own (IEEE 1800-2017 6.21). A thread gets a copy of one that nothing assigns. One that is assigned
//! lives in an object, which the round and its threads share.

use crate::typed::{Block, Expr, Join, Node, Stmt, StmtKind, VariableId};

/// Whether a variable that the block declares must live in an object, if the block is in a loop.
pub(super) fn is_shared(block: &Block, id: VariableId) -> bool {
    let is_it = |expr: &Expr| expr.variable().is_some_and(|variable| variable.route.is_none() && variable.id == id);
    let any =
        |test: &mut dyn FnMut(Node) -> bool| block.body.iter().any(|stmt| Node::Stmt(stmt).any(&mut |node| test(node)));
    let is_captured = &mut |node: Node| match node {
        Node::Stmt(Stmt { kind: StmtKind::Block(fork), .. }) if matches!(fork.join, Some(Join::Any | Join::None)) => {
            node.any(&mut |inner| matches!(inner, Node::Expr(expr) | Node::Target(expr) if is_it(expr)))
        }
        _ => false,
    };
    any(is_captured) && any(&mut |node| matches!(node, Node::Target(target) if is_it(target)))
}
