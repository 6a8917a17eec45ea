//! Unary and binary operators, and the limits on what they may make.

use std::cmp::Ordering;

use fud3_lang::Name;
use fud3_lang::ast::{BinaryOp, ExprId, UnaryOp};

use super::{Eval, List, Machine, Record, Scope, Stop, Value, fail};
use crate::disk::MAX_TEXT;

/// The most elements in one list.
const MAX_LIST: usize = 1 << 24;

/// Refuses a string of `bytes` bytes before it is made, if that is too many.
pub(crate) fn sized(bytes: usize) -> Eval<()> {
    if bytes > MAX_TEXT {
        return fail(format!("this string would be longer than {} MiB", MAX_TEXT >> 20));
    }
    Ok(())
}

pub(crate) fn checked_float<'db>(value: f64) -> Eval<Value<'db>> {
    match value {
        _ if value.is_finite() => Ok(Value::Float(value)),
        _ if value.is_nan() => fail("the result is not a number"),
        _ => fail("overflow: the result does not fit in a Float"),
    }
}

impl<'db> Machine<'db> {
    pub(super) fn unary(&mut self, scope: &Scope<'db>, op: UnaryOp, operand: ExprId) -> Eval<Value<'db>> {
        match (op, self.eval(scope, operand)?) {
            (UnaryOp::Not, value) => Ok(Value::Bool(!value.cast::<bool>()?)),
            (UnaryOp::Negate, Value::Float(value)) => Ok(Value::Float(-value)),
            (UnaryOp::Negate, value) => integer(BinaryOp::Subtract, 0, value.cast()?),
        }
    }

    pub(super) fn binary(&mut self, scope: &Scope<'db>, op: BinaryOp, left: ExprId, right: ExprId) -> Eval<Value<'db>> {
        let left = match self.eval(scope, left) {
            // The right side is needed too, so any file that it waits for can be built in the same round.
            Err(Stop::Waiting) if !matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Implies) => {
                let _ = self.eval(scope, right);
                return Err(Stop::Waiting);
            }
            left => left?,
        };
        match (op, &left) {
            (BinaryOp::And, Value::Bool(false)) | (BinaryOp::Or, Value::Bool(true)) => Ok(left),
            (BinaryOp::Implies, Value::Bool(false)) => Ok(Value::Bool(true)),
            _ => {
                let right = self.eval(scope, right)?;
                self.operate(op, left, right)
            }
        }
    }

    pub(crate) fn operate(&mut self, op: BinaryOp, left: Value<'db>, right: Value<'db>) -> Eval<Value<'db>> {
        let mut ordered = |holds: fn(Ordering) -> bool| Ok(holds(self.compare(&left, &right)?).into());
        match op {
            BinaryOp::Less => ordered(Ordering::is_lt),
            BinaryOp::LessOrEqual => ordered(Ordering::is_le),
            BinaryOp::Greater => ordered(Ordering::is_gt),
            BinaryOp::GreaterOrEqual => ordered(Ordering::is_ge),
            BinaryOp::Equal => Ok(self.equal(&left, &right)?.into()),
            BinaryOp::NotEqual => Ok((!self.equal(&left, &right)?).into()),
            BinaryOp::And | BinaryOp::Or | BinaryOp::Implies => Ok(right),
            BinaryOp::Concat => Self::concatenate(vec![left.cast()?, right.cast()?]),
            BinaryOp::Update => {
                let old: Record = left.cast()?;
                let new: Record = right.cast()?;
                Ok(Record::new(new.fields().iter().chain(old.fields()).cloned()).into())
            }
            _ => self.arithmetic(op, left, right),
        }
    }

    pub(crate) fn concatenate(lists: Vec<List<'db>>) -> Eval<Value<'db>> {
        Self::counted(lists.iter().map(|list| list.len() as i128).sum())?;
        Ok(Value::List(lists.into_iter().reduce(List::join).unwrap_or_default()))
    }

    /// Refuses a list of `length` elements before it is made, if that is too many.
    pub(crate) fn counted(length: i128) -> Eval<usize> {
        if length > MAX_LIST as i128 {
            return fail(format!("this list would have {length} elements, and the most is {MAX_LIST}"));
        }
        Ok(length.max(0) as usize)
    }

    fn arithmetic(&self, op: BinaryOp, left: Value<'db>, right: Value<'db>) -> Eval<Value<'db>> {
        match (left, right) {
            (Value::Int(left), Value::Int(right)) => integer(op, left, right),
            (Value::String(left), right) => {
                let right: Name = right.cast()?;
                sized(left.len() + right.len())?;
                Ok([&*left, &*right].concat().into())
            }
            (Value::Path(left), right) => {
                let right: Name = right.cast()?;
                if !left.has_place() {
                    return fail(format!("nothing can be added to the path of `{left}`, which stands in no folder"));
                }
                sized(left.path().as_os_str().len() + right.len())?;
                Ok(left.append(&self.db.world().project, &right).into())
            }
            (left, right) => float(op, left.cast()?, right.cast()?),
        }
    }
}

fn integer<'db>(op: BinaryOp, left: i64, right: i64) -> Eval<Value<'db>> {
    let (result, sign) = match op {
        BinaryOp::Add => (left.checked_add(right), '+'),
        BinaryOp::Subtract => (left.checked_sub(right), '-'),
        BinaryOp::Multiply => (left.checked_mul(right), '*'),
        _ if right == 0 => return fail("division by zero"),
        BinaryOp::Divide => (left.checked_div(right), '/'),
        _ => (Some(left.wrapping_rem(right)), '%'),
    };
    match result {
        Some(result) => Ok(Value::Int(result)),
        None => fail(format!("overflow: {left} {sign} {right} does not fit in an Int of 64 bits")),
    }
}

fn float<'db>(op: BinaryOp, left: f64, right: f64) -> Eval<Value<'db>> {
    checked_float(match op {
        BinaryOp::Add => left + right,
        BinaryOp::Subtract => left - right,
        BinaryOp::Multiply => left * right,
        _ if right == 0.0 => return fail("division by zero"),
        BinaryOp::Divide => left / right,
        _ => left % right,
    })
}
