//! What an editor or a prompt asks of text that is still being typed.

mod complete;
mod phrase;
mod symbol;

pub use complete::{Candidate, CandidateKind, Completions, complete};
pub use phrase::{Phrase, classify};
pub use symbol::{Meaning, Symbol, symbol_at};

use crate::ast::{Decl, DeclKind, ExprId, Ident};

/// The frames around an expression, innermost first.
fn frames_at(decl: &Decl, mut inner: ExprId) -> Vec<Vec<&Ident>> {
    let mut frames = Vec::new();
    // An expression comes after all those inside it, so one pass meets each ancestor in turn.
    for (id, expr) in decl.exprs().skip(inner.index() + 1) {
        let mut is_parent = false;
        expr.for_each_child(|child| is_parent |= child == inner);
        if is_parent {
            frames.extend(expr.frame());
            inner = id;
        }
    }
    if let DeclKind::Op(op) = &decl.kind {
        frames.push(op.names().collect());
    }
    frames
}
