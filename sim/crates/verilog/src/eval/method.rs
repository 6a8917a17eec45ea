//! Evaluates the methods of arrays and enums.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Bound;

use fud3_sim_ir as ir;

use super::convert::convert;
use super::expr::{integer, value};
use super::{Failure, Machine, Outcome, place};
use crate::operator;
use crate::typed::{BinaryOp, End, Expr, Logic, Method, MethodCall, Search, Type, Value};

pub(super) fn call(m: &mut Machine, call: &MethodCall, whole: &Expr) -> Outcome<Value> {
    let object = &call.object;
    match call.method {
        Method::Size => place::inspect(m, object, |object| match object {
            Value::Text(text) => Value::int(text.len()),
            Value::Items(items) => Value::int(items.len()),
            Value::Map(map) => Value::int(map.entries.len()),
            Value::Bits(_) | Value::Real(_) => Value::int(0),
        }),
        Method::Exists => {
            let key = value(m, &call.arguments[0])?.to_key(&object.ty.key());
            let exists = |map: &Value| matches!(map, Value::Map(map) if map.entries.contains_key(&key));
            Ok(Value::int(place::inspect(m, object, exists)?.into()))
        }
        Method::EndKey(_) | Method::NextKey(_) => find_key(m, call),
        Method::Delete | Method::Insert | Method::Push(_) | Method::Pop(_) | Method::Reverse => {
            edit(m, call, &whole.ty)
        }
        Method::Sort { descending } => {
            let (mut entries, ty) = keyed(m, call)?;
            entries.sort_by(|a, b| a.key.compare(&b.key, &ty));
            if descending {
                entries.reverse();
            }
            let sorted = Value::Items(entries.into_iter().map(|entry| entry.item).collect());
            place::store(m, object, sorted, &object.ty).map(|()| Value::VOID)
        }
        Method::Reduce(op) => reduce(m, call, op, &whole.ty),
        Method::Locate { search, indices } => {
            let (entries, ty) = keyed(m, call)?;
            let found = locate(entries, search, &ty).into_iter();
            Ok(Value::Items(found.map(|entry| if indices { entry.index } else { entry.item }).collect()))
        }
        Method::Name | Method::Neighbour(_) => of_enum(m, call),
        Method::Shuffle | Method::Triggered => Err(Failure::NotConstant(whole.span)),
    }
}

/// The indices and the elements of an array of any kind, from left to right. A vector or a string stands for each of
/// its own elements.
pub(super) fn elements<'v>(array: &'v Value, ty: &Type) -> Vec<(Value, &'v Value)> {
    let index = |index: i64| Value::from(Logic::from_i64(32, index));
    match (array, ty.dimension()) {
        (Value::Items(items), Some((_, range))) => range.indices().map(index).zip(items).collect(),
        (Value::Items(items), None) => (0..).map(index).zip(items).collect(),
        (Value::Map(map), _) => map.entries.iter().map(|(key, it)| (Value::from_key(key, &ty.key()), it)).collect(),
        (Value::Text(text), _) => (0..text.len()).map(|at| (Value::int(at), array)).collect(),
        (_, dimension) => {
            dimension.iter().flat_map(|(_, range)| range.indices()).map(|at| (index(at), array)).collect()
        }
    }
}

fn edit(m: &mut Machine, call: &MethodCall, result: &Type) -> Outcome<Value> {
    let ty = &call.object.ty;
    let arguments = call.arguments.iter().map(|argument| value(m, argument)).collect::<Outcome<Vec<_>>>()?;
    let index = arguments.first().and_then(|index| usize::try_from(index.as_logic()?.to_i64(true)?).ok());
    let mut taken = None;
    place::modify(m, &call.object, &mut |object| {
        match (call.method, &mut *object, &arguments[..]) {
            (Method::Delete, Value::Map(map), []) => map.entries.clear(),
            (Method::Delete, Value::Map(map), [key]) => drop(map.entries.remove(&key.to_key(&ty.key()))),
            (Method::Delete, Value::Items(items), []) => items.clear(),
            (Method::Delete, Value::Items(items), _) => drop(index.and_then(|index| items.remove(index))),
            (Method::Insert, Value::Items(items), [_, item])
                if let Some(index) = index.filter(|&at| at <= items.len()) =>
            {
                items.insert(index, item.clone())
            }
            (Method::Push(End::Front), Value::Items(items), [item]) => items.push_front(item.clone()),
            (Method::Push(End::Back), Value::Items(items), [item]) => items.push_back(item.clone()),
            (Method::Pop(End::Front), Value::Items(items), _) => taken = items.pop_front(),
            (Method::Pop(End::Back), Value::Items(items), _) => taken = items.pop_back(),
            (Method::Reverse, Value::Items(items), _) => items.make_contiguous().reverse(),
            _ => {}
        }
        if let (Value::Items(items), Type::Queue(_, Some(bound))) = (object, ty) {
            items.truncate(*bound as usize);
        }
    })?;
    Ok(taken.unwrap_or_else(|| Value::default_of(result)))
}

fn find_key(m: &mut Machine, call: &MethodCall) -> Outcome<Value> {
    let target = &call.arguments[0];
    let ty = call.object.ty.key();
    let from = convert(value(m, target)?, &target.ty, &ty).to_key(&ty);
    let found = place::inspect(m, &call.object, |map| {
        let Value::Map(map) = map else { return None };
        let entry = match call.method {
            Method::EndKey(End::Front) => map.entries.first_key_value(),
            Method::EndKey(End::Back) => map.entries.last_key_value(),
            Method::NextKey(End::Front) => map.entries.range(..from).next_back(),
            _ => map.entries.range((Bound::Excluded(from), Bound::Unbounded)).next(),
        };
        entry.map(|(key, _)| Value::from_key(key, &ty))
    })?;
    let Some(key) = found else { return Ok(Value::int(0)) };
    place::store(m, target, key, &ty).map(|()| Value::int(1))
}

struct Entry {
    index: Value,
    item: Value,
    /// The value of the `with` clause, or else the item again.
    key: Value,
}

/// The elements of the object, and the type of their keys.
fn keyed(m: &mut Machine, call: &MethodCall) -> Outcome<(Vec<Entry>, Type)> {
    let array = value(m, &call.object)?;
    let mut entries = Vec::new();
    for (index, item) in elements(&array, &call.object.ty) {
        m.step(call.object.span)?;
        let key = match &call.with {
            Some(with) => {
                m.frame.locals.extend([(with.item, item.clone()), (with.index, index.clone())]);
                value(m, &with.value)?
            }
            None => item.clone(),
        };
        entries.push(Entry { index, item: item.clone(), key });
    }
    Ok((entries, call.key_type()))
}

fn reduce(m: &mut Machine, call: &MethodCall, op: BinaryOp, ty: &Type) -> Outcome<Value> {
    let neutral = Logic::from_i64(32, operator::neutral(op));
    let first = convert(neutral.into(), &Type::int(), ty);
    Ok(keyed(m, call)?.0.into_iter().fold(first, |total, entry| match (total, entry.key, operator::real(op)) {
        (Value::Real(total), Value::Real(key), Some(op)) => Value::Real(op.apply(total, key)),
        (total, key, _) => total.into_logic().binary(operator::integral(op, false, ty), &key.into_logic()).into(),
    }))
}

fn locate(entries: Vec<Entry>, search: Search, ty: &Type) -> VecDeque<Entry> {
    let holds = |entry: &Entry| entry.key.truth() == Some(true);
    let order = |a: &Entry, b: &Entry| a.key.compare(&b.key, ty);
    let mut entries = entries.into_iter();
    match search {
        Search::All => entries.filter(holds).collect(),
        Search::First => entries.find(holds).into_iter().collect(),
        Search::Last => entries.rfind(holds).into_iter().collect(),
        Search::Min => entries.min_by(order).into_iter().collect(),
        Search::Max => entries.rev().max_by(order).into_iter().collect(),
        Search::Unique => {
            let mut seen = BTreeSet::new();
            entries.filter(|entry| seen.insert(ir::Key(entry.key.to_ir(ty)))).collect()
        }
    }
}

fn of_enum(m: &mut Machine, call: &MethodCall) -> Outcome<Value> {
    let ty = &call.object.ty;
    let enumeration = ty.enumeration().expect("the object is an enum");
    let members = &enumeration.members;
    let position = enumeration.position(&value(m, &call.object)?.into_logic());
    let Method::Neighbour(end) = call.method else {
        return Ok(Value::Text(position.map_or_else(Vec::new, |position| members[position].0.clone().into())));
    };
    let steps = integer(m, &call.arguments[0])?.unwrap_or(0);
    let steps = if end == End::Front { -steps } else { steps };
    let moved = position.map(|position| (position as i64 + steps).rem_euclid(members.len() as i64));
    Ok(moved.map_or_else(|| Value::default_of(ty), |moved| members[moved as usize].1.clone().into()))
}
