//! The rises and falls of each bit of a module's signals.

use fud3_sim_coverage::Kind;

use super::known_ones;
use crate::typed::{
    Body, BodyKind, Expr, ExprKind, Reference, ScopeKind, Shape, Type, UnaryOp, Variable, VariableId, Watch,
};

/// A wider vector is a memory in all but name.
const MAX_WIDTH: u32 = 256;

pub(super) fn of(body: &Body) -> Vec<Watch> {
    if !matches!(body.kind, BodyKind::Module | BodyKind::Interface) {
        return Vec::new();
    }
    let scopes = body.scopes.iter().filter(|scope| matches!(scope.kind, ScopeKind::Root | ScopeKind::Generate));
    let signals = scopes.flat_map(|scope| &scope.variables).filter(|&&id| is_signal(body, &body[id]));
    signals.flat_map(|&id| [true, false].map(|rises| watch(id, &body[id], rises))).collect()
}

/// An `int` or an `integer` counts the rounds of a loop more often than it is a wire.
fn is_signal(body: &Body, Variable { ty, scope, .. }: &Variable) -> bool {
    let is_integer = *ty == Type::int() || *ty == Type::integer();
    (1..=MAX_WIDTH).contains(&ty.width()) && !is_integer && body[*scope].kind != ScopeKind::Block
}

fn watch(id: VariableId, variable: &Variable, rises: bool) -> Watch {
    let &Variable { ref name, span, scope, ref ty, .. } = variable;
    let value = Expr::new(ty.clone(), ExprKind::Variable(Reference { route: None, id }), span);
    let vector = Type::vector(ty.width(), false).with_two_states(ty.is_two_state());
    let zeros = known_ones(Expr::new(vector, ExprKind::Unary(UnaryOp::Not, value.clone().into()), span));
    let ones = known_ones(value);
    let edge = if rises { "rise" } else { "fall" };
    let names = match ty.packed().map(|packed| &packed.shape) {
        Some(Shape::Scalar) => vec![format!("{name} {edge}")],
        Some(Shape::Vector(range)) => range.indices().rev().map(|index| format!("{name}[{index}] {edge}")).collect(),
        _ => (0..ty.width()).map(|bit| format!("{name}[{bit}] {edge}")).collect(),
    };
    let (from, to) = if rises { (zeros, ones) } else { (ones, zeros) };
    Watch { kind: Kind::Toggle, scope, span, names, from, to, starts_set: false, toggle: Some((id, rises)) }
}
