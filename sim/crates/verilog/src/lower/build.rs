//! Makes the design's expressions and statements, folding what is constant.
//!
//! The identities here hold in four states, unless they ask for two. A part of something that can be assigned is always something that can be assigned.

use fud3_sim_ir::{
    BinaryOp, Bits, Builtin, Expr, ExprKind, Logic, Place, PlaceKind, Plane, Stmt, Type, UnaryOp, Value,
};

pub(super) fn boolean(value: bool) -> Expr {
    Expr::bits(Bits::from_bool(value))
}

pub(super) fn int(value: i64) -> Expr {
    Expr::bits(Bits::from_i64(32, value))
}

/// A constant of this type, or with two states if it is a vector that needs no more.
pub(super) fn constant(ty: Type, value: Value) -> Expr {
    match value {
        Value::Bits(bits) => Expr::bits(bits),
        Value::Logic(logic) => vector(logic),
        value => Expr::constant(ty, value),
    }
}

pub(super) fn vector(logic: Logic) -> Expr {
    if logic.known().is_some() { Expr::bits(logic.into_ones()) } else { Expr::logic(logic) }
}

/// The value of a constant vector of either kind.
fn as_logic(expr: &Expr) -> Option<Logic> {
    if let ExprKind::Const(value) = &expr.kind { value.to_logic() } else { None }
}

/// What storage starts as, which in four states is X.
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
        ExprKind::FourState(base) | ExprKind::Plane(_, base) => is_simple(base),
        ExprKind::Element(base, index) => is_constant(index) && is_simple(base),
        _ => false,
    }
}

pub(super) fn unary(op: UnaryOp, operand: Expr) -> Expr {
    let operand = unbuffered(operand);
    let is_bit = operand.width() == 1;
    match (op, operand.kind) {
        (_, ExprKind::Const(value)) if let Some(logic) = value.to_logic() => vector(logic.unary(op)),
        (UnaryOp::Not, ExprKind::Unary(UnaryOp::Not, inner)) if !may_float(&inner) => *inner,
        (UnaryOp::Any | UnaryOp::Parity, ExprKind::ZeroExtend(inner)) => unary(op, *inner),
        (UnaryOp::Any | UnaryOp::All | UnaryOp::Parity, kind) if is_bit => buffer(Expr::new(operand.ty, kind)),
        (_, kind) => Expr::unary(op, Expr::new(operand.ty, kind)),
    }
}

pub(super) fn not(operand: Expr) -> Expr {
    unary(UnaryOp::Not, operand)
}

/// Whether a bit of it may be Z. An operator gives X in its place.
fn may_float(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Binary(op, ..) if op.takes_amount() => value.ty.is_logic(),
        ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::FourState(_) => false,
        _ => value.ty.is_logic(),
    }
}

/// The same, with X for each Z.
pub(super) fn buffer(value: Expr) -> Expr {
    match value.width() {
        _ if !may_float(&value) => value,
        _ if is_constant(&value) => not(not(value)),
        1 => Expr::unary(UnaryOp::Any, value),
        _ => Expr::unary(UnaryOp::Not, Expr::unary(UnaryOp::Not, value)),
    }
}

/// An operand of something that takes Z as it does X needs no buffer.
fn unbuffered(value: Expr) -> Expr {
    match value.kind {
        ExprKind::Unary(UnaryOp::Any, bit) if bit.width() == 1 => *bit,
        _ => value,
    }
}

/// All zeros if any bit is X or Z, as a delay or a count then is.
pub(super) fn zero_if_unknown(value: Expr) -> Expr {
    if !value.ty.is_logic() {
        return value;
    }
    let zero = Expr::number(value.width(), 0);
    binary(BinaryOp::Add, value, zero).two_state()
}

pub(super) fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    use BinaryOp::*;
    if is_constant(&left) && is_constant(&right) {
        return match (left.kind, right.kind) {
            (ExprKind::Const(Value::Bits(a)), ExprKind::Const(Value::Bits(b))) => Expr::bits(op.apply(&a, &b)),
            (ExprKind::Const(a), ExprKind::Const(b)) if let Some((a, b)) = a.to_logic().zip(b.to_logic()) => {
                vector(a.binary(op, &b))
            }
            _ => unreachable!("an operand is a vector"),
        };
    }
    // Arithmetic spreads one X over its whole result, even if the other operand changes nothing.
    let has_two_states = !left.ty.is_logic() && !right.ty.is_logic();
    let is_neutral = |bits: &Bits| match op {
        And => bits.is_ones(),
        Or | Xor => bits.is_zero(),
        Add | Sub => bits.is_zero() && has_two_states,
        Mul | Div => bits.to_u64() == Some(1) && has_two_states,
        _ => false,
    };
    match (left.as_bits(), right.as_bits()) {
        (_, Some(b)) if matches!(op, ShiftLeft | ShiftRight | SignedShiftRight) && b.is_zero() => left,
        (_, Some(b)) if is_neutral(b) => buffer(left),
        (Some(a), _) if matches!(op, And | Or | Xor | Add | Mul) && is_neutral(a) => buffer(right),
        (_, Some(b)) if op == And && b.is_zero() && is_simple(&left) => right,
        (Some(a), _) if op == And && a.is_zero() && is_simple(&right) => left,
        (_, Some(b)) if op == Equal => equal_to(left, b),
        (Some(a), _) if op == Equal => equal_to(right, a),
        _ if op.takes_amount() => Expr::binary(op, left, right),
        _ => Expr::binary(op, unbuffered(left), unbuffered(right)),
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
        _ if constant.width() == 1 => buffer(value),
        _ => Expr::binary(BinaryOp::Equal, value, Expr::bits(constant.clone())),
    }
}

/// `===`.
pub(super) fn identical(left: Expr, right: Expr) -> Expr {
    let is_impossible = |bits: &Expr, other: &Expr| {
        !bits.ty.is_logic() && bits.only_reads() && is_constant(other) && other.as_bits().is_none()
    };
    match (as_logic(&left), as_logic(&right)) {
        (Some(a), Some(b)) => boolean(a == b),
        _ if !left.ty.is_logic() && !right.ty.is_logic() => binary(BinaryOp::Equal, left, right),
        _ if is_impossible(&left, &right) || is_impossible(&right, &left) => boolean(false),
        _ => Expr::vector(1, ExprKind::Identical(left.into(), right.into())),
    }
}

/// The lesser of two unsigned vectors, which are evaluated twice.
pub(super) fn least(a: Expr, b: Expr) -> Expr {
    choose([(binary(BinaryOp::Less, a.clone(), b.clone()), a)], b)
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
        ExprKind::Const(value) if let Some(logic) = value.to_logic() => vector(logic.resize(width, signed)),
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
        ExprKind::Const(value) if let Some(logic) = value.to_logic() => vector(logic.select(offset.into(), width)),
        ExprKind::Slice(inner, first) => inner.slice(first + offset, width),
        ExprKind::FourState(inner) => slice(*inner, offset, width),
        // No bit of these depends on those above it, but one X anywhere makes all of a sum X.
        ExprKind::Binary(op, left, right)
            if offset == 0 && carries_upwards(op) && [&left, &right].iter().all(|it| is_known_above(it, width)) =>
        {
            let right = if op.takes_amount() { *right } else { slice(*right, 0, width) };
            binary(op, slice(*left, 0, width), right)
        }
        ExprKind::Unary(op @ (UnaryOp::Not | UnaryOp::Negate), operand) if offset == 0 && !value.ty.is_logic() => {
            unary(op, slice(*operand, 0, width))
        }
        ExprKind::Choose(arms, last) if offset == 0 => {
            choose(arms.into_iter().map(|(test, arm)| (test, slice(arm, 0, width))), slice(*last, 0, width))
        }
        ExprKind::ZeroExtend(inner) if offset == 0 && width > inner.width() => inner.resize(width, false),
        ExprKind::SignExtend(inner) if offset == 0 && width > inner.width() => inner.resize(width, true),
        ExprKind::ZeroExtend(inner) | ExprKind::SignExtend(inner) if offset + width <= inner.width() => {
            slice(*inner, offset, width)
        }
        _ => value.slice(offset, width),
    }
}

/// Whether it can have an X or a Z from this bit up only if it has one below.
fn is_known_above(vector: &Expr, width: u32) -> bool {
    match &vector.kind {
        _ if !vector.ty.is_logic() || vector.width() <= width => true,
        ExprKind::ZeroExtend(short) | ExprKind::SignExtend(short) => is_known_above(short, width),
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul, ..) => true,
        _ => false,
    }
}

fn carries_upwards(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, And | Or | Xor | Add | Sub | Mul | ShiftLeft)
}

/// Bits from a signed offset up, which may not exist.
pub(super) fn select(value: Expr, offset: Expr, width: u32) -> Expr {
    match (value.as_bits(), offset.as_bits().and_then(Bits::to_i64)) {
        (Some(bits), Some(offset)) if !value.ty.is_logic() => Expr::bits(bits.select(offset, width)),
        (_, Some(offset)) if let Some(logic) = as_logic(&value) => vector(logic.select(offset, width)),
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
        vector(Logic::concat(&parts.iter().filter_map(as_logic).collect::<Vec<_>>()))
    } else {
        Expr::concat(parts)
    }
}

pub(super) fn repeat(part: Expr, width: u32) -> Expr {
    match as_logic(&part) {
        _ if part.width() == width => part,
        Some(logic) => vector(logic.rearrange(|bits| bits.repeat(width))),
        None => Expr::vector(width, ExprKind::Repeat(part.into())),
    }
}

pub(super) fn choose(arms: impl IntoIterator<Item = (Expr, Expr)>, otherwise: Expr) -> Expr {
    let (mut arms, otherwise) = open_arms(arms.into_iter().map(|(test, arm)| (unbuffered(test), arm)), otherwise);
    if arms.is_empty() {
        return otherwise;
    }
    match otherwise.kind {
        ExprKind::Choose(more, last) => {
            arms.extend(more);
            Expr::choice(arms, *last)
        }
        _ => Expr::choice(arms, otherwise),
    }
}

/// Adds an `if` with its `else if` arms.
pub(super) fn branch(arms: impl IntoIterator<Item = (Expr, Vec<Stmt>)>, otherwise: Vec<Stmt>, out: &mut Vec<Stmt>) {
    match open_arms(arms.into_iter().map(|(test, arm)| (test.two_state(), arm)), otherwise) {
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
            constant(ty.clone(), Vec::from(items).swap_remove(position))
        }
        (ExprKind::Items(mut items), Some(position), _) if position < items.len() => items.swap_remove(position),
        (kind, ..) => Expr::new(array.ty, kind).element(index),
    }
}

pub(super) fn field(record: Expr, position: u32) -> Expr {
    match (record.kind, &record.ty) {
        (ExprKind::Const(Value::Items(items)), Type::Tuple(fields)) => {
            constant(fields[position as usize].clone(), Vec::from(items).swap_remove(position as usize))
        }
        (kind, _) => Expr::new(record.ty, kind).field(position),
    }
}

/// An array, a list or a tuple.
pub(super) fn items(ty: Type, items: Vec<Expr>) -> Expr {
    let converted = |(position, item): (usize, Expr)| match &ty {
        Type::Tuple(fields) => item.with_states_of(&fields[position]),
        _ => item.with_states_of(ty.element().expect("it has items")),
    };
    let items: Vec<_> = items.into_iter().enumerate().map(converted).collect();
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
        // A member of two states in a vector of four.
        ExprKind::Plane(Plane::Ones, member) | ExprKind::FourState(member) => return place(member),
        _ => return None,
    };
    let mut place = Place::new(expr.ty.clone(), kind);
    place.follow_operands();
    Some(place)
}

/// Makes an expression again from its operands, which have changed.
pub(super) fn refold(expr: Expr) -> Expr {
    let width = expr.width();
    match expr.kind {
        ExprKind::Unary(op, operand) => unary(op, *operand),
        ExprKind::Binary(op, left, right) => binary(op, *left, *right),
        ExprKind::Identical(left, right) => identical(*left, *right),
        ExprKind::Plane(plane, vector) => vector.plane(plane),
        ExprKind::Slice(whole, offset) => slice(*whole, offset, width),
        ExprKind::Select(whole, offset) => select(*whole, *offset, width),
        ExprKind::ZeroExtend(short) => resize(*short, width, false),
        ExprKind::SignExtend(short) => resize(*short, width, true),
        ExprKind::Repeat(part) => repeat(*part, width),
        ExprKind::Concat(parts) => concat(parts),
        ExprKind::Choose(arms, otherwise) => choose(arms, *otherwise),
        kind => {
            let mut expr = Expr::new(expr.ty, kind);
            expr.follow_operands();
            expr
        }
    }
}

/// Drops the arms of an `if` whose conditions have become constants.
pub(super) fn prune(stmt: &mut Stmt) {
    if let Stmt::If { arms, otherwise } = stmt
        && arms.iter().any(|(test, _)| is_constant(test))
    {
        (*arms, *otherwise) = open_arms(std::mem::take(arms), std::mem::take(otherwise));
    }
}
