//! Evaluates an expression of any type.

use std::collections::VecDeque;

use fud3_sim_ir::{self as ir, Builtin};

use super::convert::{self, Bitstream};
use super::{Failure, Machine, Outcome, check_size, method, operator, place, print, stmt, stop};
use crate::operator::Size;
use crate::typed::{Argument, Expr, ExprKind, Logic, SystemCall, Type, Value};
use crate::value::Map;

pub(super) fn value(m: &mut Machine, expr: &Expr) -> Outcome<Value> {
    if expr.is_sized_by_context() {
        return operator::sized(m, expr, Size::of(&expr.ty)).map(Value::Bits);
    }
    match &expr.kind {
        ExprKind::Constant(constant) => Ok(constant.value.clone()),
        ExprKind::Current => m.frame.current.clone().ok_or(Failure::NotConstant(expr.span)),
        ExprKind::Object(_) => Err(Failure::NotConstant(expr.span)),
        ExprKind::Variable(_)
        | ExprKind::Element(..)
        | ExprKind::Slice(_)
        | ExprKind::Sublist(_)
        | ExprKind::Member(..) => place::inspect(m, expr, Value::clone),
        ExprKind::Unary(op, operand) => operator::unary(m, *op, operand),
        ExprKind::Binary(op, left, right) => operator::binary(m, *op, left, right),
        ExprKind::Conditional(arms, last) => {
            for (condition, arm) in arms {
                if holds(m, condition)? {
                    return value(m, arm);
                }
            }
            value(m, last)
        }
        ExprKind::Inside(subject, set) => Ok(Logic::from_truth(operator::is_among(m, subject, set)?).into()),
        ExprKind::Concat(parts) => concat(m, parts, expr),
        ExprKind::Replicate(count, part) => replicate(m, count, part, expr),
        ExprKind::Convert(operand) | ExprKind::Cast(operand) => convert::assigned(m, operand, &expr.ty),
        ExprKind::BitCast(operand) => Ok(Bitstream::of(&value(m, operand)?).take(&expr.ty, 0)),
        ExprKind::Stream(stream) => convert::stream(m, stream, &expr.ty),
        ExprKind::Items(items) => {
            let items = values(m, items)?;
            Ok(if expr.ty.is_packed() { join_bits(items) } else { Value::Items(items) })
        }
        ExprKind::Uniform(each) => match (value(m, each)?, &expr.ty) {
            (each, Type::Array(_, range)) => {
                check_size(expr.ty.words(), expr.span)?;
                Ok(Value::Items(vec![each; range.size() as usize].into()))
            }
            (each, ty) => Ok(each.into_logic().rearrange(|bits| bits.repeat(ty.width())).into()),
        },
        ExprKind::Entries(entries, default) => {
            let mut map = Map { default: default.as_ref().map(|it| value(m, it)).transpose()?, ..Map::default() };
            for (key, entry) in entries {
                map.entries.insert(value(m, key)?.to_key(&key.ty), value(m, entry)?);
            }
            Ok(Value::Map(Box::new(map)))
        }
        ExprKind::NewArray(size, first) => new_array(m, size, first.as_deref(), expr),
        ExprKind::Call(call) => stmt::call(m, call, expr.span),
        ExprKind::Method(call) => method::call(m, call, expr),
        ExprKind::Builtin(callee, arguments) => builtin(m, callee, arguments, expr),
        ExprKind::System(call) => system(m, call, expr),
        ExprKind::Assign(assign) => {
            let [before, after] = place::assign(m, &assign.target, &assign.value)?;
            Ok(if assign.is_postfix { before } else { after })
        }
    }
}

pub(super) fn holds(m: &mut Machine, condition: &Expr) -> Outcome<bool> {
    Ok(value(m, condition)?.truth() == Some(true))
}

/// An index or a count, unless it is unknown or vast.
pub(super) fn integer(m: &mut Machine, expr: &Expr) -> Outcome<Option<i64>> {
    Ok(value(m, expr)?.into_logic().to_i64(expr.ty.is_signed()).filter(|value| value.unsigned_abs() < 1 << 36))
}

fn values(m: &mut Machine, exprs: &[Expr]) -> Outcome<VecDeque<Value>> {
    exprs.iter().map(|expr| value(m, expr)).collect()
}

/// A replication of nothing has no bits.
fn join_bits(parts: VecDeque<Value>) -> Value {
    let parts: Vec<_> = parts.iter().filter_map(Value::as_logic).cloned().collect();
    if parts.is_empty() { Value::VOID } else { Logic::concat(&parts).into() }
}

fn concat(m: &mut Machine, parts: &[Expr], whole: &Expr) -> Outcome<Value> {
    let parts = values(m, parts)?;
    match &whole.ty {
        Type::Packed(_) | Type::Void => Ok(join_bits(parts)),
        Type::Text => {
            let text: Vec<u8> = parts.into_iter().flat_map(Value::into_text).collect();
            check_size(text.len() as u64 / 8, whole.span)?;
            Ok(Value::Text(text))
        }
        ty => {
            let items: VecDeque<_> = parts.into_iter().flat_map(Value::into_items).collect();
            check_size(items.len() as u64 * ty.element().map_or(1, Type::words), whole.span)?;
            Ok(Value::Items(items))
        }
    }
}

fn replicate(m: &mut Machine, count: &Expr, part: &Expr, whole: &Expr) -> Outcome<Value> {
    let count = integer(m, count)?.unwrap_or(0).max(0) as u64;
    Ok(match (value(m, part)?, &whole.ty) {
        (Value::Text(text), _) => {
            check_size(count.saturating_mul(text.len() as u64) / 8, whole.span)?;
            Value::Text(text.repeat(count as usize))
        }
        (Value::Bits(bits), Type::Packed(packed)) => bits.rearrange(|bits| bits.repeat(packed.width)).into(),
        _ => Value::VOID,
    })
}

fn new_array(m: &mut Machine, size: &Expr, first: Option<&Expr>, whole: &Expr) -> Outcome<Value> {
    let element = whole.ty.element().unwrap_or(&Type::Void);
    let Ok(size) = u64::try_from(integer(m, size)?.unwrap_or(0)) else {
        return stop(size.span, "an array cannot have a negative size");
    };
    check_size(size.saturating_mul(element.words()), whole.span)?;
    let (mut items, each) = match first {
        Some(array) if array.ty == whole.ty => (value(m, array)?.into_items(), Value::default_of(element)),
        Some(each) => (VecDeque::new(), value(m, each)?),
        None => (VecDeque::new(), Value::default_of(element)),
    };
    items.resize(size as usize, each);
    Ok(Value::Items(items))
}

/// A system task does nothing in a constant function.
fn builtin(m: &mut Machine, callee: &Builtin, arguments: &[Argument], call: &Expr) -> Outcome<Value> {
    if call.ty == Type::Void {
        return Ok(Value::VOID);
    }
    let mut operands = Vec::with_capacity(arguments.len());
    for argument in arguments {
        let operand = value(m, argument.expr())?;
        if *callee == Builtin::CeilLog2 && operand.as_logic().is_some_and(|bits| bits.known().is_none()) {
            return Ok(Logic::x(32).into());
        }
        operands.push(operand.to_ir(&argument.expr().ty));
    }
    let ty = if call.ty.is_packed() { ir::Type::Bits(call.ty.width()) } else { ir::Type::Text };
    callee.apply(&operands, &ty).map(Value::from_ir).ok_or(Failure::NotConstant(call.span))
}

fn system(m: &mut Machine, call: &SystemCall, whole: &Expr) -> Outcome<Value> {
    match call {
        SystemCall::Print(call) => print::print(m, call, whole.span),
        SystemCall::CountBits { value: counted, controls } => {
            let controls: Vec<_> = values(m, controls)?.iter().map(Bitstream::of).collect();
            let bits = Bitstream::of(&value(m, counted)?).0;
            Ok(Value::int(bits.iter().filter(|bit| controls.iter().any(|it| it.0.back() == Some(bit))).count()))
        }
        SystemCall::IsUnknown(tested) => Ok(Bitstream::of(&value(m, tested)?).has_unknown().into()),
        SystemCall::Cast { target, value: source } => {
            let cast = convert::assigned(m, source, &target.ty)?;
            let fits = match target.ty.enumeration() {
                Some(enumeration) => enumeration.position(&cast.clone().into_logic()).is_some(),
                None => true,
            };
            if fits {
                place::store(m, target, cast, &target.ty)?;
            }
            Ok(Value::int(fits.into()))
        }
        SystemCall::Scan(_) | SystemCall::Time(_) | SystemCall::Sampling(_) => Err(Failure::NotConstant(whole.span)),
        SystemCall::User(..) => Err(Failure::NotConstant(whole.span)),
        SystemCall::PrintTimescale(_)
        | SystemCall::Deposit { .. }
        | SystemCall::DumpVars { .. }
        | SystemCall::Exit
        | SystemCall::Annotate(..)
        | SystemCall::AssertControl(_) => Ok(Value::VOID),
    }
}
