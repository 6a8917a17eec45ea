//! Makes the design's expressions and statements, folding what is constant.
//!
//! The identities here hold in two states. A part of something that can be assigned is always something that can be assigned.

use fud3_sim_ir::{BinaryOp, Bits, Builtin, Expr, ExprKind, Place, PlaceKind, Stmt, Type, UnaryOp, Value};

pub(super) fn boolean(value: bool) -> Expr {
    Expr::bits(Bits::from_bool(value))
}

pub(super) fn int(value: i64) -> Expr {
    Expr::bits(Bits::from_i64(32, value))
}

pub(super) fn zero(ty: Type) -> Expr {
    let value = Value::zero(&ty);
    Expr::constant(ty, value)
}

pub(super) fn is_constant(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Const(_))
}

/// Whether it is known to be what storage starts as.
pub(super) fn is_zero(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Const(value) => *value == Value::zero(&expr.ty),
        ExprKind::Builtin(call) => call.callee == Builtin::Join && call.arguments.is_empty(),
        _ => false,
    }
}

/// Whether a condition is known to hold, or known not to.
pub(super) fn truth(condition: &Expr) -> Option<bool> {
    condition.as_bits().map(|bits| !bits.is_zero())
}

/// Whether it is a constant or a fixed part of a variable.
pub(super) fn is_simple(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Const(_) | ExprKind::Var(_) | ExprKind::Local(_) => true,
        ExprKind::Slice(base, _) | ExprKind::Field(base, _) => is_simple(base),
        ExprKind::ZeroExtend(base) | ExprKind::SignExtend(base) => is_simple(base),
        ExprKind::Element(base, index) => is_constant(index) && is_simple(base),
        _ => false,
    }
}

pub(super) fn unary(op: UnaryOp, operand: Expr) -> Expr {
    match (op, operand.kind) {
        (_, ExprKind::Const(Value::Bits(bits))) => Expr::bits(op.apply(&bits)),
        (UnaryOp::Not, ExprKind::Unary(UnaryOp::Not, inner)) => *inner,
        (UnaryOp::Any | UnaryOp::Parity, ExprKind::ZeroExtend(inner)) => unary(op, *inner),
        (UnaryOp::Any | UnaryOp::All | UnaryOp::Parity, kind) if operand.ty == Type::BIT => Expr::new(Type::BIT, kind),
        (_, kind) => Expr::unary(op, Expr::new(operand.ty, kind)),
    }
}

pub(super) fn not(operand: Expr) -> Expr {
    unary(UnaryOp::Not, operand)
}

pub(super) fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    use BinaryOp::*;
    let is_neutral = |bits: &Bits| match op {
        And => bits.is_ones(),
        Or | Xor | Add | Sub | ShiftLeft | ShiftRight | SignedShiftRight => bits.is_zero(),
        Mul | Div => bits.to_u64() == Some(1),
        _ => false,
    };
    match (left.as_bits(), right.as_bits()) {
        (Some(a), Some(b)) => Expr::bits(op.apply(a, b)),
        (_, Some(b)) if is_neutral(b) => left,
        (Some(a), _) if matches!(op, And | Or | Xor | Add | Mul) && is_neutral(a) => right,
        (_, Some(b)) if op == And && b.is_zero() && is_simple(&left) => right,
        (Some(a), _) if op == And && a.is_zero() && is_simple(&right) => left,
        (_, Some(b)) if op == Equal => equal_to(left, b),
        (Some(a), _) if op == Equal => equal_to(right, a),
        _ => Expr::binary(op, left, right),
    }
}

/// Compares at the width that the value had before a literal made it 32 bits.
fn equal_to(value: Expr, constant: &Bits) -> Expr {
    match value.kind {
        ExprKind::ZeroExtend(inner) if constant.significant_bits() <= inner.width() => {
            let narrow = constant.slice(0, inner.width());
            equal_to(*inner, &narrow)
        }
        _ if constant.width() == 1 && constant.is_zero() => not(value),
        _ if constant.width() == 1 => value,
        _ => Expr::binary(BinaryOp::Equal, value, Expr::bits(constant.clone())),
    }
}

/// Joins one or more operands with an associative operator. A long chain becomes a shallow tree.
pub(super) fn chain(op: BinaryOp, mut operands: Vec<Expr>) -> Expr {
    const LONGEST: usize = 8;
    if operands.len() > LONGEST {
        let right = operands.split_off(operands.len() / 2);
        return binary(op, chain(op, operands), chain(op, right));
    }
    operands.into_iter().reduce(|left, right| binary(op, left, right)).expect("a chain has an operand")
}

/// Cuts or extends a vector.
pub(super) fn resize(value: Expr, width: u32, signed: bool) -> Expr {
    if width <= value.width() {
        return slice(value, 0, width);
    }
    match value.kind {
        ExprKind::Const(Value::Bits(bits)) if signed => Expr::bits(bits.sign_extend(width)),
        ExprKind::Const(Value::Bits(bits)) => Expr::bits(bits.zero_extend(width)),
        ExprKind::ZeroExtend(inner) => inner.resize(width, false),
        _ => value.resize(width, signed),
    }
}

/// Bits that all exist.
pub(super) fn slice(value: Expr, offset: u32, width: u32) -> Expr {
    if width == value.width() {
        return value;
    }
    match value.kind {
        ExprKind::Const(Value::Bits(bits)) => Expr::bits(bits.slice(offset, width)),
        ExprKind::Slice(inner, first) => inner.slice(first + offset, width),
        ExprKind::ZeroExtend(inner) | ExprKind::SignExtend(inner) if offset + width <= inner.width() => {
            slice(*inner, offset, width)
        }
        _ => value.slice(offset, width),
    }
}

/// Bits from a signed offset up, which may not exist.
pub(super) fn select(value: Expr, offset: Expr, width: u32) -> Expr {
    match (value.as_bits(), offset.as_bits().and_then(Bits::to_i64)) {
        (Some(bits), Some(offset)) => Expr::bits(bits.select(offset, width)),
        (_, Some(offset)) if (0..=i64::from(value.width()) - i64::from(width)).contains(&offset) => {
            slice(value, offset as u32, width)
        }
        _ => value.select(offset, width),
    }
}

/// One or more parts, the most significant first.
pub(super) fn concat(mut parts: Vec<Expr>) -> Expr {
    if parts.len() == 1 {
        parts.remove(0)
    } else if parts.iter().all(is_constant) {
        Expr::bits(Bits::concat(parts.iter().filter_map(Expr::as_bits)))
    } else {
        Expr::concat(parts)
    }
}

pub(super) fn repeat(part: Expr, width: u32) -> Expr {
    match part.as_bits() {
        _ if part.width() == width => part,
        Some(bits) => Expr::bits(bits.repeat(width)),
        None => Expr::new(Type::Bits(width), ExprKind::Repeat(part.into())),
    }
}

pub(super) fn choose(arms: impl IntoIterator<Item = (Expr, Expr)>, otherwise: Expr) -> Expr {
    let (mut arms, otherwise) = open_arms(arms, otherwise);
    if arms.is_empty() {
        return otherwise;
    }
    match otherwise.kind {
        ExprKind::Choose(more, last) => {
            arms.extend(more);
            Expr::new(otherwise.ty, ExprKind::Choose(arms, last))
        }
        _ => Expr::new(otherwise.ty.clone(), ExprKind::Choose(arms, otherwise.into())),
    }
}

/// Adds an `if` with its `else if` arms.
pub(super) fn branch(arms: impl IntoIterator<Item = (Expr, Vec<Stmt>)>, otherwise: Vec<Stmt>, out: &mut Vec<Stmt>) {
    match open_arms(arms, otherwise) {
        (arms, otherwise) if arms.is_empty() => out.extend(otherwise),
        (arms, otherwise) => out.push(Stmt::If { arms, otherwise }),
    }
}

/// Leaves out the arms that cannot be taken.
fn open_arms<T>(arms: impl IntoIterator<Item = (Expr, T)>, otherwise: T) -> (Vec<(Expr, T)>, T) {
    let arms = arms.into_iter();
    let mut open = Vec::with_capacity(arms.size_hint().0);
    for (condition, arm) in arms {
        match truth(&condition) {
            Some(true) => return (open, arm),
            Some(false) => {}
            None => open.push((condition, arm)),
        }
    }
    (open, otherwise)
}

/// An element of an array or a list.
pub(super) fn element(array: Expr, index: Expr) -> Expr {
    let position = index.as_bits().and_then(Bits::to_u64).and_then(|position| usize::try_from(position).ok());
    match (array.kind, position, array.ty.element()) {
        (ExprKind::Const(Value::Items(items)), Some(position), Some(ty)) if position < items.len() => {
            Expr::constant(ty.clone(), Vec::from(items).swap_remove(position))
        }
        (ExprKind::Items(mut items), Some(position), _) if position < items.len() => items.swap_remove(position),
        (kind, ..) => Expr::new(array.ty, kind).element(index),
    }
}

pub(super) fn field(record: Expr, position: u32) -> Expr {
    match (record.kind, &record.ty) {
        (ExprKind::Const(Value::Items(items)), Type::Tuple(fields)) => {
            Expr::constant(fields[position as usize].clone(), Vec::from(items).swap_remove(position as usize))
        }
        (kind, _) => Expr::new(record.ty, kind).field(position),
    }
}

/// An array, a list or a tuple.
pub(super) fn items(ty: Type, items: Vec<Expr>) -> Expr {
    if !items.iter().all(is_constant) {
        return Expr::new(ty, ExprKind::Items(items));
    }
    let values = items.into_iter().filter_map(|item| match item.kind {
        ExprKind::Const(value) => Some(value),
        _ => None,
    });
    Expr::constant(ty, Value::Items(values.collect()))
}

/// The value after some statements.
pub(super) fn after(before: Vec<Stmt>, value: Expr) -> Expr {
    if before.is_empty() { value } else { Expr::new(value.ty.clone(), ExprKind::After(before, value.into())) }
}

/// `place += step`.
pub(super) fn increment(place: &Place, step: i64) -> Stmt {
    let step = Expr::bits(Bits::from_i64(place.width(), step));
    Stmt::Assign(place.clone(), Expr::binary(BinaryOp::Add, place.to_expr(), step))
}

/// The place that an expression reads, if it reads just one.
pub(super) fn place(expr: &Expr) -> Option<Place> {
    let base = |base: &Expr| place(base).map(Box::new);
    let kind = match &expr.kind {
        ExprKind::Var(var) => PlaceKind::Var(*var),
        ExprKind::Local(local) => PlaceKind::Local(*local),
        ExprKind::Member(member) => PlaceKind::Member(member.clone()),
        ExprKind::Choose(arms, otherwise) => {
            let arms = arms.iter().map(|(condition, arm)| Some((condition.clone(), place(arm)?)));
            PlaceKind::Choose(arms.collect::<Option<_>>()?, base(otherwise)?)
        }
        ExprKind::Element(array, index) => PlaceKind::Element(base(array)?, index.clone()),
        ExprKind::Field(record, position) => PlaceKind::Field(base(record)?, *position),
        ExprKind::Slice(vector, offset) => PlaceKind::Slice(base(vector)?, *offset),
        ExprKind::Select(vector, offset) => PlaceKind::Select(base(vector)?, offset.clone()),
        ExprKind::Concat(parts) => PlaceKind::Concat(parts.iter().map(place).collect::<Option<_>>()?),
        _ => return None,
    };
    Some(Place::new(expr.ty.clone(), kind))
}
