//! Spells out the loops that count in constants, so that an analysis sees which part each round touches.

use fud3_sim_ir::{Bits, Expr, ExprKind, LocalId, Node, NodeMut, Place, PlaceKind, Plane, Stmt};
use rustc_hash::FxHashMap;

/// Far past any loop that is meant to be hardware.
const MAX_STATEMENTS: u32 = 200_000;

/// A body that does the same, unless it would be too long. Labels may repeat, so it is not for running.
pub(crate) fn unrolled(body: &[Stmt]) -> Option<Vec<Stmt>> {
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
                match truth(&self.evaluate(condition)) {
                    Some(true) => out.extend(self.body(body)?),
                    Some(false) => break,
                    None => break self.keep(stmt, out),
                }
            },
            Stmt::If { arms, otherwise } => {
                let mut open = Vec::new();
                for (condition, body) in arms {
                    let condition = self.evaluate(condition);
                    if truth(&condition) != Some(false) {
                        open.push((condition, self.maybe(body)?));
                    }
                }
                let otherwise = match open.iter().position(|(condition, _)| truth(condition) == Some(true)) {
                    Some(taken) => open.drain(taken..).next()?.1,
                    None => self.maybe(otherwise)?,
                };
                out.push(Stmt::If { arms: open, otherwise });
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
            NodeMut::Expr(expr) => {
                if let Some(folded) = self.folded(expr) {
                    *expr = folded;
                }
            }
            NodeMut::Place(place) => {
                if let PlaceKind::Select(base, offset) = &place.kind
                    && let Some(offset) = fixed_offset(offset, place.width(), base.width())
                {
                    place.kind = PlaceKind::Slice(base.clone(), offset);
                }
            }
            NodeMut::Stmt(_) => {}
        }
    }

    fn folded(&self, expr: &Expr) -> Option<Expr> {
        let width = expr.ty.width()?;
        Some(Expr::bits(match &expr.kind {
            ExprKind::Local(local) => self.known.get(local)?.clone(),
            ExprKind::FourState(operand) | ExprKind::Plane(Plane::Ones, operand) => operand.as_bits()?.clone(),
            ExprKind::Unary(op, operand) => op.apply(operand.as_bits()?),
            ExprKind::Binary(op, left, right) => op.apply(left.as_bits()?, right.as_bits()?),
            ExprKind::ZeroExtend(operand) => operand.as_bits()?.zero_extend(width),
            ExprKind::SignExtend(operand) => operand.as_bits()?.sign_extend(width),
            ExprKind::Slice(vector, offset) => vector.as_bits()?.slice(*offset, width),
            ExprKind::Concat(parts) => Bits::concat(parts.iter().map(Expr::as_bits).collect::<Option<Vec<_>>>()?),
            ExprKind::Select(vector, offset) => {
                let slice = Expr::clone(vector).slice(fixed_offset(offset, width, vector.width())?, width);
                return self.folded(&slice).or(Some(slice));
            }
            ExprKind::Choose(arms, otherwise) => {
                return match arms.iter().find(|(condition, _)| truth(condition) != Some(false)) {
                    Some((condition, value)) => truth(condition).map(|_| value.clone()),
                    None => Some(Expr::clone(otherwise)),
                };
            }
            _ => return None,
        }))
    }
}

fn truth(condition: &Expr) -> Option<bool> {
    condition.as_bits().map(|bits| !bits.is_zero())
}

/// The value of a constant offset, if all `width` bits from it on lie within a vector of `whole` bits.
fn fixed_offset(offset: &Expr, width: u32, whole: u32) -> Option<u32> {
    let offset = u32::try_from(offset.as_bits()?.to_i64()?).ok()?;
    (offset.checked_add(width)? <= whole).then_some(offset)
}
