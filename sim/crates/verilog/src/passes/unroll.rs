//! Spells out the loops that count in constants, so that an analysis sees which part each round touches.

use fud3_sim_ir::{Bits, Expr, ExprKind, LocalId, Node, NodeMut, Place, PlaceKind, Stmt};
use rustc_hash::FxHashMap;

use crate::build;

/// Far past any loop that is meant to be hardware.
const MAX_STATEMENTS: u32 = 200_000;

/// A body that does the same, unless it would be too long. Labels may repeat, so it is not for running.
pub(super) fn unrolled(body: &[Stmt]) -> Option<Vec<Stmt>> {
    Unroller { known: FxHashMap::default(), statements_left: MAX_STATEMENTS }.body(body)
}

struct Unroller {
    /// Only locals, since a call may write any variable.
    known: FxHashMap<LocalId, Bits>,
    statements_left: u32,
}

impl Unroller {
    fn body(&mut self, body: &[Stmt]) -> Option<Vec<Stmt>> {
        self.statements_left = self.statements_left.checked_sub(body.len().max(1) as u32)?;
        let mut out = Vec::new();
        body.iter().try_for_each(|stmt| self.stmt(stmt, &mut out))?;
        Some(out)
    }

    fn stmt(&mut self, stmt: &Stmt, out: &mut Vec<Stmt>) -> Option<()> {
        match stmt {
            Stmt::Assign(place, value) => self.assign(place, value, out),
            Stmt::While { condition, body, .. } => loop {
                match build::truth(&self.evaluate(condition)) {
                    Some(true) => out.extend(self.body(body)?),
                    Some(false) => break,
                    None => break self.keep(stmt, out),
                }
            },
            Stmt::If { arms, otherwise } => {
                let mut open = Vec::new();
                for (condition, body) in arms {
                    let condition = self.evaluate(condition);
                    if build::truth(&condition) != Some(false) {
                        open.push((condition, self.maybe(body)?));
                    }
                }
                build::branch(open, self.maybe(otherwise)?, out);
                self.forget(Node::Stmt(stmt));
            }
            Stmt::Case { subject, arms, otherwise } => {
                let subject = self.evaluate(subject);
                let arms = arms.iter().map(|(patterns, body)| Some((patterns.clone(), self.maybe(body)?)));
                out.push(Stmt::Case { subject, arms: arms.collect::<Option<_>>()?, otherwise: self.maybe(otherwise)? });
                self.forget(Node::Stmt(stmt));
            }
            Stmt::Block(label, body) => {
                out.push(Stmt::Block(*label, self.maybe(body)?));
                self.forget(Node::Stmt(stmt));
            }
            _ => self.keep(stmt, out),
        }
        Some(())
    }

    fn assign(&mut self, place: &Place, value: &Expr, out: &mut Vec<Stmt>) {
        if !matches!(place.kind, PlaceKind::Local(_)) {
            self.forget(Node::Place(place));
        }
        let value = self.evaluate(value);
        self.forget(Node::Place(place));
        if let (&PlaceKind::Local(local), Some(bits)) = (&place.kind, value.as_bits()) {
            self.known.insert(local, bits.clone());
        }
        let mut place = place.clone();
        NodeMut::Place(&mut place).rewrite(&mut |node| self.fold(node));
        out.push(Stmt::Assign(place, value));
    }

    /// Follows a path that may not be taken, or not to its end.
    fn maybe(&mut self, body: &[Stmt]) -> Option<Vec<Stmt>> {
        let before = self.known.clone();
        let body = self.body(body);
        self.known = before;
        body
    }

    fn keep(&mut self, stmt: &Stmt, out: &mut Vec<Stmt>) {
        self.forget(Node::Stmt(stmt));
        let mut stmt = stmt.clone();
        NodeMut::Stmt(&mut stmt).rewrite(&mut |node| self.fold(node));
        out.push(stmt);
    }

    fn evaluate(&mut self, expr: &Expr) -> Expr {
        self.forget(Node::Expr(expr));
        let mut expr = expr.clone();
        NodeMut::Expr(&mut expr).rewrite(&mut |node| self.fold(node));
        expr
    }

    /// Drops what is known of the locals that a node may write.
    fn forget(&mut self, node: Node) {
        node.walk(&mut |node| {
            if let Node::Place(Place { kind: PlaceKind::Local(local), .. }) = node {
                self.known.remove(local);
            }
        });
    }

    /// Folds a node whose children have been folded.
    fn fold(&self, node: NodeMut<'_>) {
        match node {
            NodeMut::Expr(expr) => *expr = self.folded(std::mem::replace(expr, build::boolean(false))),
            NodeMut::Place(place) if matches!(place.kind, PlaceKind::Select(..)) => {
                if let Some(fixed) = build::place(&self.folded(place.to_expr())) {
                    *place = fixed;
                }
            }
            _ => {}
        }
    }

    fn folded(&self, Expr { ty, kind }: Expr) -> Expr {
        let Some(width) = ty.width() else { return Expr::new(ty, kind) };
        match kind {
            ExprKind::Local(local) if let Some(bits) = self.known.get(&local) => Expr::bits(bits.clone()),
            ExprKind::Unary(op, operand) => build::unary(op, *operand),
            ExprKind::Binary(op, left, right) => build::binary(op, *left, *right),
            ExprKind::ZeroExtend(operand) => build::resize(*operand, width, false),
            ExprKind::SignExtend(operand) => build::resize(*operand, width, true),
            ExprKind::Slice(vector, offset) => build::slice(*vector, offset, width),
            ExprKind::Select(vector, offset) => build::select(*vector, *offset, width),
            ExprKind::Concat(parts) => build::concat(parts),
            ExprKind::Choose(arms, otherwise) => build::choose(arms, *otherwise),
            kind => Expr::new(ty, kind),
        }
    }
}
