//! Assignment patterns, `'{…}` (IEEE 1800-2017 10.9), and `new[…]`.

use fud3_sim_verilog_syntax::ast::{self, Ident, PatternKey, PatternKind};
use fud3_source::Span;
use rustc_hash::FxHashMap;

use super::name::{self, Meaning};
use super::{assigned, constant, convert, operand_for};
use crate::check::Context;
use crate::check::declare::data_type;
use crate::error::{Result, Rule};
use crate::limits;
use crate::typed::{Expr, ExprKind, Record, Shape, Type, Value};

/// The values for the members that a keyed pattern does not name.
#[derive(Default)]
struct Fallbacks<'a> {
    by_type: Vec<(Type, &'a ast::Expr)>,
    default: Option<&'a ast::Expr>,
}

/// Keys and their values.
type Named<'a> = [(&'a ast::Expr, &'a ast::Expr)];

/// The type that a pattern states, or else that of the other side.
pub fn type_of<'a>(cx: Context<'a>, pattern: &'a ast::Pattern, other: Option<&Type>, span: Span) -> Result<Type> {
    let ty = match (&pattern.ty, other) {
        (Some(name), _) => {
            data_type::as_type(cx, name)?.map_or_else(|| Rule::Kind.fail(name.span, "this is not a type"), Ok)?
        }
        (None, Some(ty)) => ty.clone(),
        (None, None) => return Rule::Type.fail(span, "a pattern here needs its type, as in `name'{…}`"),
    };
    let has_members = ty.is_aggregate() || ty.packed().is_some_and(|packed| packed.shape != Shape::Scalar);
    if !has_members {
        return Rule::Type.fail(span, format!("a pattern cannot make a {ty}"));
    }
    Ok(ty)
}

pub fn pattern<'a>(cx: Context<'a>, pattern: &'a ast::Pattern, target: Option<&Type>, span: Span) -> Result<Expr> {
    let ty = type_of(cx, pattern, target, span)?;
    match &pattern.kind {
        PatternKind::Positional(items) => positional(cx, items, items.len(), &ty, span),
        PatternKind::Replicated(count, items) => {
            let total = constant::integer(cx, count)?.saturating_mul(items.len() as i64);
            if !(0..=limits::ITEMS as i64).contains(&total) {
                return Rule::Range.fail(count.span, format!("a pattern cannot have {total} items"));
            }
            check_size(&ty, span)?;
            positional(cx, items, total as usize, &ty, span)
        }
        PatternKind::Keyed(entries) => keyed(cx, entries, &ty, span),
    }
}

/// The items are repeated until there are `count`.
fn positional<'a>(cx: Context<'a>, items: &'a [ast::Expr], count: usize, ty: &Type, span: Span) -> Result<Expr> {
    if let Some(record) = ty.record() {
        if count != record.fields.len() {
            let message = format!("the struct has {} fields, and this pattern {count} items", record.fields.len());
            return Rule::Type.fail(span, message);
        }
        let values = items.iter().cycle().zip(&record.fields).map(|(item, field)| assigned(cx, item, &field.ty));
        return record_of(cx.all(values)?, ty, span);
    }
    match ty {
        Type::Associative(..) if count == 0 => Ok(Expr::constant(ty.clone(), Value::default_of(ty), span)),
        Type::Associative(..) => Rule::Type.fail(span, "a pattern for an associative array needs a key for each item"),
        _ => {
            let element = ty.member(0);
            let mut values = cx.all(items.iter().map(|item| assigned(cx, item, &element)))?;
            if count != values.len() {
                values = values.iter().cycle().take(count).cloned().collect();
            }
            array_of(values, ty, span)
        }
    }
}

/// An array of any kind, from its elements from left to right.
pub fn array_of(mut values: Vec<Expr>, ty: &Type, span: Span) -> Result<Expr> {
    if let Some((_, range)) = ty.dimension()
        && range.size() != values.len() as u64
    {
        return Rule::Type
            .fail(span, format!("the array has {} elements, and {} are given", range.size(), values.len()));
    }
    if let Type::Queue(_, Some(bound)) = ty {
        values.truncate(*bound as usize);
    }
    Ok(Expr::new(ty.clone(), ExprKind::Items(values), span))
}

fn record_of(values: Vec<Expr>, ty: &Type, span: Span) -> Result<Expr> {
    if ty.record().is_some_and(|record| record.is_union && record.fields.len() > 1) {
        return Rule::Type.fail(span, "a pattern cannot make a union");
    }
    Ok(Expr::new(ty.clone(), ExprKind::Items(values), span))
}

fn keyed<'a>(cx: Context<'a>, entries: &'a [(PatternKey, ast::Expr)], ty: &Type, span: Span) -> Result<Expr> {
    let mut fallbacks = Fallbacks::default();
    let mut named = Vec::new();
    for (key, value) in entries {
        match (key, ty.record()) {
            (PatternKey::Default, _) if fallbacks.default.is_some() => {
                return Rule::Redeclared.fail(value.span, "this pattern has a `default` already");
            }
            (PatternKey::Default, _) => fallbacks.default = Some(value),
            (PatternKey::Expr(key), Some(record)) if field_position(cx, record, key).is_some() => {
                named.push((key, value))
            }
            (PatternKey::Expr(key), _) if let Some(ty) = key_type(cx, key)? => fallbacks.by_type.push((ty, value)),
            (PatternKey::Expr(key), Some(record)) => {
                let text = cx.text(key.span);
                let missing = Rule::Type.at(key.span, format!("the struct has no field `{text}`"));
                return Err(missing.suggest(text, record.fields.iter().map(|field| &field.name)).into());
            }
            (PatternKey::Expr(key), None) => named.push((key, value)),
        }
    }
    let Type::Associative(element, key) = ty else { return fill(cx, ty, &named, &fallbacks, span) };
    let entries =
        cx.all(named.iter().map(|(index, value)| cx.both(assigned(cx, index, key), assigned(cx, value, element))))?;
    let default = fallbacks.default.map(|default| assigned(cx, default, element)).transpose()?;
    Ok(Expr::new(ty.clone(), ExprKind::Entries(entries, default.map(Box::new)), span))
}

/// A misspelt member is no type, and is not to be reported as an undeclared name.
fn key_type<'a>(cx: Context<'a>, key: &'a ast::Expr) -> Result<Option<Type>> {
    let ast::ExprKind::Name(name) = key.kind else { return data_type::as_type(cx, key) };
    Ok(match name::lookup(cx, Ident { name, span: key.span })? {
        Some(Meaning::Type(ty)) => Some(ty),
        _ => None,
    })
}

fn field_position(cx: Context, record: &Record, key: &ast::Expr) -> Option<usize> {
    let ast::ExprKind::Name(name) = key.kind else { return None };
    record.position(cx.name(name))
}

/// A struct or an array of fixed size, from the members that are named and the fallbacks for the rest.
fn fill<'a>(cx: Context<'a>, ty: &Type, named: &Named<'a>, fallbacks: &Fallbacks<'a>, span: Span) -> Result<Expr> {
    if let Some(record) = ty.record() {
        let mut given = vec![None; record.fields.len()];
        for &(key, value) in named {
            if field_position(cx, record, key).and_then(|position| given[position].replace(value)).is_some() {
                return Rule::Redeclared
                    .fail(key.span, format!("the pattern gives `{}` two values", cx.text(key.span)));
            }
        }
        let values = record.fields.iter().zip(given).map(|(field, given)| match given {
            Some(value) => assigned(cx, value, &field.ty),
            None if fallbacks.default.is_none() && fallbacks.by_type.is_empty() => {
                Rule::Type.fail(span, format!("the pattern gives no value to `{}`", field.name))
            }
            None => fallback(cx, &field.ty, fallbacks, span),
        });
        return record_of(cx.all(values)?, ty, span);
    }
    let Some((element, range)) = ty.dimension() else {
        return Rule::Type.fail(span, format!("a pattern for a {ty} cannot have keys"));
    };
    if named.is_empty() {
        return Ok(Expr::new(ty.clone(), ExprKind::Uniform(fallback(cx, &element, fallbacks, span)?.into()), span));
    }
    check_size(ty, span)?;
    let mut given = FxHashMap::default();
    for (key, value) in named {
        let index = constant::integer(cx, key)?;
        if !range.contains(index) {
            return Rule::Range.fail(key.span, format!("the array has no element {index}"));
        }
        if given.insert(index, assigned(cx, value, &element)?).is_some() {
            return Rule::Redeclared.fail(key.span, format!("the pattern gives element {index} two values"));
        }
    }
    let rest = if given.len() as u64 == range.size() { None } else { Some(fallback(cx, &element, fallbacks, span)?) };
    array_of(range.indices().filter_map(|index| given.remove(&index).or_else(|| rest.clone())).collect(), ty, span)
}

fn fallback<'a>(cx: Context<'a>, ty: &Type, fallbacks: &Fallbacks<'a>, span: Span) -> Result<Expr> {
    let by_type = fallbacks.by_type.iter().rfind(|(key, _)| key == ty).map(|&(_, value)| value);
    let has_members = ty.record().is_some() || matches!(ty, Type::Array(..));
    let value = match (by_type, fallbacks.default) {
        (Some(value), _) => assigned(cx, value, ty)?,
        // `default: 0` clears the enums of a struct too.
        (_, Some(value)) if !has_members || is_for_whole(cx, value, ty) => {
            convert::convert(cx, operand_for(cx, value, Some(ty))?, ty)?
        }
        _ if has_members => fill(cx, ty, &[], fallbacks, span)?,
        _ => return Rule::Type.fail(span, "the pattern leaves some members without a value"),
    };
    Ok(constant::fold(cx, value))
}

/// Whether a default is meant for a whole struct or array, and not for each of its members.
fn is_for_whole<'a>(cx: Context<'a>, value: &'a ast::Expr, ty: &Type) -> bool {
    match &value.kind {
        ast::ExprKind::Pattern(pattern) if pattern.ty.is_none() => true,
        _ => ty.is_packed() || data_type::type_of(cx, value).is_ok_and(|own| own.is_equivalent(ty)),
    }
}

fn check_size(ty: &Type, span: Span) -> Result<()> {
    if ty.words() > limits::ITEMS {
        let message = format!("this pattern is too large: it may spell out at most {} words", limits::ITEMS);
        return Rule::Limit.fail(span, message);
    }
    Ok(())
}

pub fn new_array<'a>(
    cx: Context<'a>,
    size: &'a ast::Expr,
    first: Option<&'a ast::Expr>,
    target: Option<&Type>,
    span: Span,
) -> Result<Expr> {
    let Some((ty, element)) = target.and_then(|ty| Some((ty, ty.list_element()?))) else {
        return Rule::Type.fail(span, "`new[…]` can only be assigned to a dynamic array");
    };
    let first = first.map(|first| {
        let first = operand_for(cx, first, Some(ty))?;
        let wanted = if first.ty.element().is_some() { ty } else { element };
        convert::convert(cx, first, wanted).map(Box::new)
    });
    let (size, first) = cx.both(assigned(cx, size, &Type::int()), first.transpose())?;
    Ok(Expr::new(ty.clone(), ExprKind::NewArray(size.into(), first), span))
}
