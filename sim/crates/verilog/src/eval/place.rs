//! Reads and writes the parts of variables, without a copy of the whole.

use std::borrow::Cow;

use fud3_sim_ir::{self as ir, Bits};

use super::convert::{Bitstream, convert, in_states};
use super::expr::{integer, value};
use super::{Failure, Machine, Outcome};
use crate::typed::{Expr, ExprKind, Range, Stream, Type, Value, VariableId};

/// A part of a value, with its indices worked out.
struct Place<'e> {
    root: Root<'e>,
    /// Each with the type of what it leads to.
    path: Vec<(Access, &'e Type)>,
}

enum Root<'e> {
    Local(VariableId),
    Value(Cow<'e, Value>),
}

enum Access {
    /// Out of range, or by an unknown index.
    Nothing,
    Item(usize),
    /// An element of a queue, which a write just past the end adds.
    Queued(usize),
    Key(ir::Key),
    /// The first position and the count. Some may not exist.
    Items(i64, usize),
    /// From this offset up.
    Bits(i64),
    Byte(usize),
}

fn locate<'e>(m: &mut Machine, expr: &'e Expr) -> Outcome<Place<'e>> {
    let Some(base) = expr.base() else {
        let root = match &expr.kind {
            ExprKind::Variable(it) if it.route.is_none() && m.frame.locals.contains_key(&it.id) => Root::Local(it.id),
            ExprKind::Variable(_) => return Err(Failure::NotConstant(expr.span)),
            ExprKind::Constant(constant) => Root::Value(Cow::Borrowed(&constant.value)),
            _ => Root::Value(Cow::Owned(value(m, expr)?)),
        };
        return Ok(Place { root, path: Vec::new() });
    };
    let mut place = locate(m, base)?;
    let access = match (&expr.kind, &base.ty) {
        (ExprKind::Element(_, key), Type::Associative(..)) => Some(Access::Key(value(m, key)?.to_key(&key.ty))),
        (ExprKind::Element(_, index), ty) => integer(m, index)?.and_then(|index| element(ty, index)),
        (ExprKind::Slice(slice), ty) => integer(m, &slice.index)?.map(|at| part(ty, at + slice.first, slice.count)),
        (ExprKind::Sublist(parts), _) => {
            let length = read(m, &place, |list| list.clone().into_items().len()) as i64;
            let first = integer(m, &parts[1])?.unwrap_or(length).max(0);
            let last = integer(m, &parts[2])?.unwrap_or(-1).min(length - 1);
            Some(Access::Items(first, (last - first + 1).max(0) as usize))
        }
        (&ExprKind::Member(_, position), Type::Record(_)) => Some(Access::Item(position)),
        (&ExprKind::Member(_, position), ty) => ty.record().map(|it| Access::Bits(it.fields[position].offset.into())),
        _ => None,
    };
    place.path.push((access.unwrap_or(Access::Nothing), &expr.ty));
    Ok(place)
}

fn element(whole: &Type, index: i64) -> Option<Access> {
    match whole {
        Type::Packed(_) => Some(part(whole, index, 1)),
        Type::Array(_, range) => range.position(index).map(Access::Item),
        Type::Text => index.try_into().ok().map(Access::Byte),
        Type::Queue(_, bound) if bound.is_none_or(|bound| index < bound.into()) => {
            index.try_into().ok().map(Access::Queued)
        }
        _ => index.try_into().ok().map(Access::Item),
    }
}

/// The `count` elements from the index `low` up.
fn part(whole: &Type, low: i64, count: u32) -> Access {
    let Some((element, range @ Range { left, right })) = whole.dimension() else { return Access::Nothing };
    let high = low + i64::from(count) - 1;
    match whole {
        Type::Packed(_) if range.ascends() => Access::Bits((i64::from(right) - high) * i64::from(element.width())),
        Type::Packed(_) => Access::Bits((low - i64::from(right)) * i64::from(element.width())),
        _ if range.descends() => Access::Items(i64::from(left) - high, count as usize),
        _ => Access::Items(low - i64::from(left), count as usize),
    }
}

fn step_into<'v>(whole: &'v Value, access: &Access, ty: &Type) -> Cow<'v, Value> {
    let part = match (access, whole) {
        (&(Access::Item(at) | Access::Queued(at)), Value::Items(items)) => items.get(at).map(Cow::Borrowed),
        (Access::Key(key), Value::Map(map)) => map.entries.get(key).or(map.default.as_ref()).map(Cow::Borrowed),
        (&Access::Items(first, count), Value::Items(items)) => {
            let missing = || Value::default_of(ty.element().unwrap_or(&Type::Void));
            let item =
                |at: i64| usize::try_from(at).ok().and_then(|at| items.get(at)).map_or_else(missing, Value::clone);
            Some(Cow::Owned(Value::Items((first..).take(count).map(item).collect())))
        }
        (&Access::Bits(offset), Value::Bits(bits)) => Some(Cow::Owned(in_states(bits.select(offset, ty.width()), ty))),
        (&Access::Byte(at), Value::Text(text)) => {
            text.get(at).map(|&byte| Cow::Owned(Bits::from_u64(8, byte.into()).into()))
        }
        _ => None,
    };
    part.unwrap_or_else(|| Cow::Owned(Value::default_of(ty)))
}

fn read<T>(m: &Machine, place: &Place, look: impl FnOnce(&Value) -> T) -> T {
    let mut part = Cow::Borrowed(match &place.root {
        Root::Local(local) => &m.frame.locals[local],
        Root::Value(value) => &**value,
    });
    for (access, ty) in &place.path {
        part = match part {
            Cow::Borrowed(whole) => step_into(whole, access, ty),
            Cow::Owned(whole) => Cow::Owned(step_into(&whole, access, ty).into_owned()),
        };
    }
    look(&part)
}

fn write(whole: &mut Value, path: &[(Access, &Type)], change: &mut dyn FnMut(&mut Value)) {
    let Some(((access, ty), rest)) = path.split_first() else { return change(whole) };
    match (access, &mut *whole) {
        (&(Access::Item(at) | Access::Queued(at)), Value::Items(items)) => {
            if matches!(access, Access::Queued(_)) && at == items.len() {
                items.push_back(Value::default_of(ty));
            }
            if let Some(item) = items.get_mut(at) {
                write(item, rest, change);
            }
        }
        (Access::Key(key), Value::Map(map)) => {
            let first = || map.default.clone().unwrap_or_else(|| Value::default_of(ty));
            write(map.entries.entry(key.clone()).or_insert_with(first), rest, change);
        }
        _ => {
            let mut part = step_into(whole, access, ty).into_owned();
            write(&mut part, rest, change);
            put_back(whole, access, part);
        }
    }
}

fn put_back(whole: &mut Value, access: &Access, part: Value) {
    match (access, whole, part) {
        (&Access::Bits(offset), Value::Bits(bits), Value::Bits(part)) => bits.set(offset, &part),
        (&Access::Byte(at), Value::Text(text), Value::Bits(byte)) if at < text.len() && !byte.ones().is_zero() => {
            text[at] = byte.ones().low_word() as u8;
        }
        (&Access::Items(first, count), Value::Items(items), Value::Items(part)) if part.len() == count => {
            for (at, new) in (first..).zip(part) {
                if let Some(item) = usize::try_from(at).ok().and_then(|at| items.get_mut(at)) {
                    *item = new;
                }
            }
        }
        _ => {}
    }
}

fn change_at(m: &mut Machine, place: &Place, target: &Expr, change: &mut dyn FnMut(&mut Value)) -> Outcome<()> {
    let Root::Local(local) = place.root else { return Err(Failure::NotConstant(target.span)) };
    m.frame.locals.entry(local).and_modify(|whole| write(whole, &place.path, change));
    Ok(())
}

/// Looks at the value of any expression where it is.
pub(super) fn inspect<T>(m: &mut Machine, expr: &Expr, look: impl FnOnce(&Value) -> T) -> Outcome<T> {
    let place = locate(m, expr)?;
    Ok(read(m, &place, look))
}

/// Changes a variable, or a part of one, where it is.
pub(super) fn modify(m: &mut Machine, target: &Expr, change: &mut dyn FnMut(&mut Value)) -> Outcome<()> {
    let place = locate(m, target)?;
    change_at(m, &place, target, change)
}

/// Gives the value of the target before and after.
pub(super) fn assign(m: &mut Machine, target: &Expr, source: &Expr) -> Outcome<[Value; 2]> {
    let place = locate(m, target)?;
    let outer = m.frame.current.replace(read(m, &place, Value::clone));
    let after = value(m, source)?;
    let before = std::mem::replace(&mut m.frame.current, outer).unwrap_or(Value::VOID);
    match place.root {
        Root::Local(_) => change_at(m, &place, target, &mut |part| *part = after.clone())?,
        Root::Value(_) => store(m, target, after.clone(), &source.ty)?,
    }
    Ok([before, after])
}

/// Assigns a value of the type `from` to a target of any shape.
pub(super) fn store(m: &mut Machine, target: &Expr, value: Value, from: &Type) -> Outcome<()> {
    if let ExprKind::Stream(stream) = &target.kind {
        return unstream(m, stream, Bitstream::of(&value));
    }
    let value = convert(value, from, &target.ty);
    match (&target.kind, &value) {
        (ExprKind::Concat(parts), Value::Bits(_)) => {
            let mut bits = Bitstream::of(&value);
            parts.iter().try_for_each(|part| store(m, part, bits.take(&part.ty, 0), &part.ty))
        }
        (ExprKind::Items(items), _) => {
            let mut bits = Bitstream::of(&value);
            for (position, item) in items.iter().enumerate() {
                let ty = target.ty.member(position);
                let member = match &value {
                    Value::Items(members) => members[position].clone(),
                    _ => bits.take(&ty, 0),
                };
                store(m, item, member, &ty)?;
            }
            Ok(())
        }
        _ => modify(m, target, &mut |part| *part = value.clone()),
    }
}

fn unstream(m: &mut Machine, stream: &Stream, mut bits: Bitstream) -> Outcome<()> {
    let size = |item: &Expr| item.ty.bit_count().unwrap_or(0) as usize;
    let mut reserved: usize = stream.items.iter().map(size).sum();
    if !stream.items.iter().any(|item| item.ty.is_resizable()) {
        bits.0.truncate(reserved);
    }
    if let Some(size) = stream.reversed {
        bits.unreverse(size);
    }
    stream.items.iter().try_for_each(|item| {
        reserved -= size(item);
        store(m, item, bits.take(&item.ty, reserved), &item.ty)
    })
}
