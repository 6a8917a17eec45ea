//! Long division and powers. A kernel does those only on single words, and machine code leaves the rest to the
//! interpreter. Here they become calls of routines that work bit by bit.

use std::collections::HashMap;

use fud3_sim_ir::BinaryOp::{self, Div, Equal, Mul, Pow, Rem, SignedDiv, SignedRem, Sub, Xor};
use fud3_sim_ir::UnaryOp::{All, Any, Negate, Not};
use fud3_sim_ir::{
    Argument, Call, Design, Expr, ExprKind, LocalId, Location, Logic, NodeMut, Place, Plane, Routine, RoutineId, Stmt,
    Type,
};

/// The code grows with the square of the width.
const MAX_WIDTH: u32 = 1024;

pub(crate) fn expand(design: &mut Design) {
    let first = design.routines.len();
    let mut added = Vec::new();
    let mut known = HashMap::new();
    let mut replace = |node: NodeMut<'_>| {
        if let NodeMut::Expr(expr) = node
            && let ExprKind::Binary(op, a, b) = &expr.kind
            && needs_routine(*op, a.width().max(b.width()))
        {
            let callee = *known.entry((*op, a.width(), b.width())).or_insert_with(|| {
                added.push(routine(*op, a.width(), b.width()));
                RoutineId((first + added.len() - 1) as u32)
            });
            let arguments = [a, b].map(|operand| Argument::In((**operand).clone().two_state())).into();
            let call = Call { callee, arguments, location: Location::default() };
            let known = Expr::new(Type::Bits(expr.width()), ExprKind::Call(call.into()));
            *expr = match expr.ty {
                Type::Logic(width) => {
                    Expr::choose(is_unknown(*op, a, b), Expr::logic(Logic::x(width)), known.four_state())
                }
                _ => known,
            };
        }
    };
    let processes = design.processes.iter_mut().map(|process| &mut process.body);
    let bodies = processes.chain(design.routines.iter_mut().map(|routine| &mut routine.body));
    bodies.flatten().for_each(|stmt| NodeMut::Stmt(stmt).rewrite(&mut replace));
    design.routines.extend(added);
}

/// One bit: whether the result is X in four states.
fn is_unknown(op: BinaryOp, a: &Expr, b: &Expr) -> Expr {
    let is_zero = |vector: &Expr| Expr::unary(Not, Expr::unary(Any, vector.clone().two_state()));
    let is_undefined = match op {
        Pow { signed_exponent: false, .. } => Expr::number(1, 0),
        Pow { .. } => Expr::binary(BinaryOp::And, is_zero(a), b.clone().two_state().slice(b.width() - 1, 1)),
        _ => is_zero(b),
    };
    let unknown = |vector: &Expr| vector.clone().plane(Plane::Unknown);
    Expr::unary(Any, Expr::concat(vec![is_undefined, unknown(a), unknown(b)]))
}

fn needs_routine(op: BinaryOp, width: u32) -> bool {
    match op {
        Pow { signed_exponent: true, .. } => width <= MAX_WIDTH,
        Div | Rem | SignedDiv | SignedRem | Pow { .. } => (65..=MAX_WIDTH).contains(&width),
        _ => false,
    }
}

fn routine(op: BinaryOp, left: u32, right: u32) -> Routine {
    let mut writer = Writer::default();
    let a = writer.local(left).to_expr();
    let b = writer.local(right).to_expr();
    let value = match op {
        Pow { signed_base, signed_exponent } => writer.power(a, b, signed_base, signed_exponent),
        _ => writer.divide(op, a, b),
    };
    writer.start(value);
    let Writer { locals, body } = writer;
    let location = Location::default();
    Routine {
        name: format!("{op:?}"),
        result: Some(LocalId(locals.len() as u32 - 1)),
        overrides: Vec::new(),
        locals,
        body,
        location,
    }
}

#[derive(Default)]
struct Writer {
    locals: Vec<Type>,
    body: Vec<Stmt>,
}

impl Writer {
    fn local(&mut self, width: u32) -> Place {
        self.locals.push(Type::Bits(width));
        Place::local(LocalId(self.locals.len() as u32 - 1), Type::Bits(width))
    }

    /// A new local with this value.
    fn start(&mut self, value: Expr) -> Place {
        let local = self.local(value.width());
        self.assign(&local, value);
        local
    }

    fn assign(&mut self, place: &Place, value: Expr) {
        self.body.push(Stmt::Assign(place.clone(), value));
    }

    fn divide(&mut self, op: BinaryOp, a: Expr, b: Expr) -> Expr {
        let width = a.width();
        let is_signed = matches!(op, SignedDiv | SignedRem);
        let sign = |of: &Expr| if is_signed { of.clone().slice(width - 1, 1) } else { Expr::number(1, 0) };
        let dividend = self.start(negated_if(sign(&a), a.clone())).to_expr();
        let divisor = self.start(negated_if(sign(&b), b.clone()).resize(width + 1, false)).to_expr();
        let [quotient, rest, less] = [width, width + 1, width + 1].map(|width| self.start(Expr::number(width, 0)));
        for bit in (0..width).rev() {
            self.assign(&rest, Expr::concat(vec![rest.to_expr().slice(0, width), dividend.clone().slice(bit, 1)]));
            self.assign(&less, Expr::binary(Sub, rest.to_expr(), divisor.clone()));
            let borrows = less.to_expr().slice(width, 1);
            self.assign(&rest, Expr::choose(borrows.clone(), rest.to_expr(), less.to_expr()));
            self.assign(&quotient.clone().slice(bit, 1), Expr::unary(Not, borrows));
        }
        let value = match op {
            Div | SignedDiv => negated_if(Expr::binary(Xor, sign(&a), sign(&b)), quotient.to_expr()),
            _ => negated_if(sign(&a), rest.to_expr().slice(0, width)),
        };
        Expr::choose(Expr::unary(Any, b), value, Expr::number(width, 0))
    }

    fn power(&mut self, base: Expr, exponent: Expr, signed_base: bool, signed_exponent: bool) -> Expr {
        let [zero, one] = [0, 1].map(|value| Expr::number(base.width(), value));
        let power = self.start(one.clone());
        let square = self.start(base.clone());
        for bit in 0..exponent.width() {
            let product = Expr::binary(Mul, power.to_expr(), square.to_expr());
            self.assign(&power, Expr::choose(exponent.clone().slice(bit, 1), product, power.to_expr()));
            self.assign(&square, Expr::binary(Mul, square.to_expr(), square.to_expr()));
        }
        if !signed_exponent {
            return power.to_expr();
        }
        // With a negative exponent, only 1 and -1 give more than a fraction, and for them the sign changes nothing.
        let is_minus_one = if signed_base { Expr::unary(All, base.clone()) } else { Expr::number(1, 0) };
        let is_unit = Expr::binary(BinaryOp::Or, is_minus_one, Expr::binary(Equal, base, one));
        let is_negative = exponent.clone().slice(exponent.width() - 1, 1);
        Expr::choose(Expr::binary(BinaryOp::And, is_negative, Expr::unary(Not, is_unit)), zero, power.to_expr())
    }
}

fn negated_if(condition: Expr, value: Expr) -> Expr {
    Expr::choose(condition, Expr::unary(Negate, value.clone()), value)
}
