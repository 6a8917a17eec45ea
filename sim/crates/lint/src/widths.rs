//! Values that an assignment cuts or pads, and unequal operands of `==`.
//!
//! By the standard `count + 1` has 32 bits. Here a constant has only those that its value needs, so the sum is as wide
//! as `count`.

use fud3_sim_verilog::typed::{
    Argument, BinaryOp, Body, Connection, Expr, ExprKind, Node, ProcessKind, Stmt, StmtKind, UnaryOp,
};
use fud3_sim_verilog_syntax::Lint;
use fud3_source::Diagnostic;

use crate::walk;

/// The bits that an integral value needs.
#[derive(Clone, Copy)]
struct Width {
    bits: u32,
    /// It makes sense in more bits too, as a constant, a sum or a signed value does.
    may_grow: bool,
}

pub(crate) fn check(body: &Body, found: &mut Vec<Diagnostic>) {
    let mut assigned: Vec<&Expr> = body.variables.iter().filter_map(|variable| variable.initial.as_deref()).collect();
    for process in body.processes() {
        if let ProcessKind::Driver(driver) = &process.kind {
            assigned.push(&driver.value);
        }
    }
    for connection in body.instances.iter().flat_map(|instance| &instance.connections) {
        // The checker warns of a plain signal, as `PORTWIDTH`.
        if let Connection::Input(value) = connection
            && !unconverted(value).is_signal()
        {
            assigned.push(value);
        }
    }
    walk::live(body, &mut |node| match node {
        Node::Stmt(Stmt { kind: StmtKind::Assign(assign), .. }) => assigned.push(&assign.value),
        Node::Stmt(Stmt { kind: StmtKind::Return(value), .. }) => assigned.extend(value),
        Node::Expr(expr) => match &expr.kind {
            ExprKind::Items(items) => assigned.extend(items),
            ExprKind::Call(call) => {
                assigned
                    .extend(call.arguments.iter().filter(|it| matches!(it, Argument::Input(_))).map(Argument::expr));
            }
            ExprKind::Binary(BinaryOp::Eq | BinaryOp::Ne | BinaryOp::CaseEq | BinaryOp::CaseNe, left, right) => {
                found.extend(check_equality(left, right).or_else(|| check_equality(right, left)));
            }
            _ => {}
        },
        _ => {}
    });
    found.extend(assigned.into_iter().filter_map(check_assigned));
}

fn unconverted(value: &Expr) -> &Expr {
    match &value.kind {
        ExprKind::Convert(operand) => operand,
        _ => value,
    }
}

/// `converted` has the type of its target.
fn check_assigned(converted: &Expr) -> Option<Diagnostic> {
    let room = converted.ty.packed()?.width;
    let value = unconverted(converted);
    let Width { bits, may_grow } = width(value)?;
    if bits > room {
        return Some(Lint::WidthTrunc.at(value.span, format!("this value of {} is cut to {room}", count(bits))));
    }
    if bits < room && !may_grow {
        return Some(Lint::WidthExpand.at(value.span, format!("this value of {} is padded to {room}", count(bits))));
    }
    None
}

fn check_equality(operand: &Expr, other: &Expr) -> Option<Diagnostic> {
    let own = width(operand)?;
    let wanted = width(other)?.bits;
    // A parameter that is too large to match is a usual way to switch logic off.
    if own.bits >= wanted || own.may_grow || other.as_constant().is_some() {
        return None;
    }
    Some(
        Lint::WidthExpand
            .at(operand.span, format!("this value of {} is compared with one of {wanted}", count(own.bits))),
    )
}

fn count(bits: u32) -> String {
    if bits == 1 { "1 bit".to_owned() } else { format!("{bits} bits") }
}

fn width(value: &Expr) -> Option<Width> {
    let declared = value.ty.packed()?;
    let growing = |width: Width| Width { may_grow: true, ..width };
    Some(match &value.kind {
        ExprKind::Constant(_) => Width { bits: constant_bits(value)?, may_grow: true },
        ExprKind::Unary(UnaryOp::Minus, operand) => growing(width(operand)?),
        ExprKind::Unary(UnaryOp::Plus | UnaryOp::Not, operand) => width(operand)?,
        ExprKind::Binary(op, left, right) if value.is_sized_by_context() => match op {
            BinaryOp::Shl | BinaryOp::Pow => growing(width(left)?),
            BinaryOp::Shr | BinaryOp::ArithShr => {
                let amount = right.as_integer().and_then(|amount| u32::try_from(amount).ok());
                let whole = width(left)?;
                amount.map_or(whole, |amount| growing(Width { bits: whole.bits.saturating_sub(amount), ..whole }))
            }
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul => growing(widest([&**left, right])?),
            _ => widest([&**left, right])?,
        },
        ExprKind::Conditional(arms, last) => widest(walk::live_arms(arms, last))?,
        // A count or a random number is an `int` only for want of a better type.
        ExprKind::Builtin(..) | ExprKind::System(_) | ExprKind::Method(_) => Width { bits: 1, may_grow: true },
        _ => Width { bits: declared.width, may_grow: declared.signed },
    })
}

fn widest<'t>(operands: impl IntoIterator<Item = &'t Expr>) -> Option<Width> {
    let mut all = Width { bits: 0, may_grow: true };
    for operand in operands {
        let own = width(operand)?;
        all = Width { bits: all.bits.max(own.bits), may_grow: all.may_grow && own.may_grow };
    }
    Some(all)
}

/// Leaves out leading zeros, the copies of a sign, and X and Z.
fn constant_bits(constant: &Expr) -> Option<u32> {
    let bits = constant.as_logic()?.ones();
    if constant.ty.is_signed() && bits.is_negative() {
        return Some((0..bits.width()).rfind(|&at| !bits.bit(at)).map_or(1, |highest_zero| highest_zero + 2));
    }
    Some(bits.significant_bits())
}
