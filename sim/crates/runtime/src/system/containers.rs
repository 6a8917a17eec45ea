//! Lists and maps, and what text has in common with them.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Bound;

use fud3_sim_ir::{Bits, Builtin, End, Key, Type, Value};

use super::{Arguments, Context, int, unit};
use crate::RunError;
use crate::program::{MAX_ITEMS, items};

/// The most bytes in a text that repeating or joining makes.
const MAX_TEXT: usize = 1 << 30;

pub(crate) fn is_query(callee: &Builtin) -> bool {
    matches!(
        callee,
        Builtin::Length | Builtin::Keys | Builtin::Byte | Builtin::Contains | Builtin::EndKey(_) | Builtin::NextKey(_)
    )
}

/// The entries of a map, without its default.
pub(super) fn entries_of(map: &BTreeMap<Key, Value>) -> impl DoubleEndedIterator<Item = (&Key, &Value)> {
    map.range((Bound::Excluded(Key::DEFAULT), Bound::Unbounded))
}

/// Returns the result, and the key that was found.
pub(crate) fn query(callee: &Builtin, subject: &Value, argument: Option<&Value>) -> (Value, Option<Value>) {
    let answer = |value: usize| (int(value as i32), None);
    match (callee, subject, argument) {
        (Builtin::Length, Value::Text(text), _) => answer(text.len()),
        (Builtin::Length, Value::Items(items), _) => answer(items.len()),
        (Builtin::Length, Value::Map(entries), _) => {
            answer(entries.len() - usize::from(entries.contains_key(&Key::DEFAULT)))
        }
        (Builtin::Byte, Value::Text(text), Some(Value::Bits(index))) => {
            let byte = text.get(index.low_word() as usize).copied().unwrap_or(0);
            (Bits::from_u64(8, byte.into()).into(), None)
        }
        (Builtin::Keys, Value::Map(entries), _) => {
            (Value::Items(entries_of(entries).map(|(key, _)| key.0.clone()).collect()), None)
        }
        (Builtin::Contains, Value::Map(entries), Some(key)) => answer(entries.contains_key(&Key(key.clone())).into()),
        (_, Value::Map(entries), Some(key)) => {
            let key = Key(key.clone());
            let found = match callee {
                Builtin::EndKey(End::Front) => entries_of(entries).next(),
                Builtin::EndKey(End::Back) => entries.last_key_value(),
                Builtin::NextKey(End::Front) => entries.range(..key).next_back(),
                _ => entries.range((Bound::Excluded(key), Bound::Unbounded)).next(),
            };
            let found = found.filter(|(key, _)| **key != Key::DEFAULT).map(|(key, _)| key.0.clone());
            (int(found.is_some().into()), found)
        }
        _ => answer(0),
    }
}

pub(super) fn compute(callee: &Builtin, arguments: &mut Arguments<'_>, ty: &Type) -> Result<Value, String> {
    if *callee == Builtin::Join {
        return join(std::mem::take(&mut arguments.values), ty);
    }
    let count = usize::try_from(arguments.int(1)).unwrap_or(0);
    let items = match (callee, arguments.take(0)) {
        (Builtin::Repeat, Value::Text(text)) => {
            check_text(text.len().saturating_mul(count))?;
            return Ok(Value::Text(text.repeat(count)));
        }
        (Builtin::Repeat, Value::Items(items)) => {
            let length = check_length(items.len().saturating_mul(count), ty)?;
            items.iter().cycle().take(length).cloned().collect()
        }
        (Builtin::Resize, _) if arguments.int(1) < 0 => return Err("an array cannot have a negative size".into()),
        (Builtin::Resize, Value::Items(items)) => resize(items, check_length(count, ty)?, ty),
        (Builtin::Range, Value::Items(items)) => {
            let end = usize::try_from(i64::from(arguments.int(2)) + 1).unwrap_or(0);
            items.into_iter().take(end).skip(count).collect()
        }
        (Builtin::Reverse, Value::Items(items)) => items.into_iter().rev().collect(),
        (Builtin::Sort { signed }, Value::Items(mut items)) => {
            items.make_contiguous().sort_by(|a, b| a.compare(b, *signed));
            items
        }

        (Builtin::Values, Value::Map(entries)) => entries_of(&entries).map(|(_, value)| value.clone()).collect(),
        (Builtin::EmptyMap, default) => return Ok(Value::Map([(Key::DEFAULT, default)].into())),
        _ => return Err(format!("{callee:?} was called with the wrong arguments")),
    };
    Ok(fit(items, ty))
}

fn join(parts: impl IntoIterator<Item = Value>, ty: &Type) -> Result<Value, String> {
    let mut text = Vec::new();
    let mut items = VecDeque::new();
    for part in parts {
        match part {
            Value::Items(more) => items.extend(more),
            other => text.extend_from_slice(&super::text_of(&other)),
        }
    }
    check_text(text.len())?;
    check_length(items.len(), ty)?;
    Ok(if *ty == Type::Text { Value::Text(text) } else { fit(items, ty) })
}

/// An array has its own length, and a list any.
fn fit(items: VecDeque<Value>, ty: &Type) -> Value {
    Value::Items(match ty {
        Type::Array(_, length) => resize(items, *length as usize, ty),
        _ => items,
    })
}

fn resize(mut items: VecDeque<Value>, length: usize, ty: &Type) -> VecDeque<Value> {
    items.resize(length, ty.element().map_or_else(unit, Value::zero));
    items
}

fn check_length(length: usize, ty: &Type) -> Result<usize, String> {
    match length.saturating_mul(ty.element().map_or(1, items)) {
        ..=MAX_ITEMS => Ok(length),
        _ => Err(format!("a queue or a dynamic array may hold at most {MAX_ITEMS} values")),
    }
}

fn check_text(length: usize) -> Result<(), String> {
    if length > MAX_TEXT { Err(format!("a string may hold at most {MAX_TEXT} bytes")) } else { Ok(()) }
}

pub(super) fn change_container(
    cx: &mut Context<'_>,
    callee: &Builtin,
    mut arguments: Arguments<'_>,
    ty: &Type,
) -> Result<Value, RunError> {
    let mut result = None;
    let mut length = 0;
    let Some((address, container)) = arguments.places.pop() else { return Ok(Value::zero(ty)) };
    let index = usize::try_from(arguments.int(0)).unwrap_or(usize::MAX);
    cx.store.modify(cx.program, &address, |container| {
        match (callee, &mut *container) {
            (Builtin::Push(End::Front), Value::Items(items)) => items.push_front(arguments.take(0)),
            (Builtin::Push(End::Back), Value::Items(items)) => items.push_back(arguments.take(0)),
            (Builtin::Pop(End::Front), Value::Items(items)) if !items.is_empty() => result = items.pop_front(),
            (Builtin::Pop(End::Back), Value::Items(items)) if !items.is_empty() => result = items.pop_back(),
            (Builtin::Insert, Value::Items(items)) if index <= items.len() => items.insert(index, arguments.take(1)),
            (Builtin::Remove, Value::Items(items)) if index < items.len() => drop(items.remove(index)),
            (Builtin::Remove, Value::Map(entries)) if arguments.values.is_empty() => {
                entries.retain(|key, _| *key == Key::DEFAULT)
            }
            (Builtin::Remove, Value::Map(entries)) => return entries.remove(&Key(arguments.take(0))).is_some(),
            _ => return false,
        }
        if let Value::Items(items) = container {
            length = items.len();
        }
        true
    });
    check_length(length, container).map_err(|message| cx.error(arguments.location, message))?;
    Ok(result.unwrap_or_else(|| Value::zero(ty)))
}
