//! Assignment patterns, `'{…}` (IEEE 1800-2017 10.9), and `new[…]`.

use fud3_sim_ir::{self as ir, Builtin};
use fud3_sim_verilog_syntax::ast::{self, ExprKind, PatternKey, PatternKind};
use fud3_source::Span;
use rustc_hash::FxHashMap;

use super::{Operand, ordered_key};
use crate::elaborator::Elaborator;
use crate::error::{Result, error};
use crate::types::{Range, Record, Type};
use crate::{build, limits};

/// The values for the members that a keyed pattern does not name.
#[derive(Default)]
struct Fallbacks<'p> {
    by_type: Vec<(Type, &'p ast::Expr)>,
    default: Option<&'p ast::Expr>,
}

/// The element and the range of a packed or unpacked array of fixed size.
fn fixed_array(ty: &Type) -> Option<(Type, Range)> {
    match ty {
        Type::Array(element, range) => Some((Type::clone(element), *range)),
        Type::Packed(packed) if ty.record().is_none() => Some(packed.dimension()),
        _ => None,
    }
}

impl Elaborator<'_> {
    pub(super) fn pattern(&mut self, pattern: &ast::Pattern, target: Option<&Type>, span: Span) -> Result<Operand> {
        let ty = match (&pattern.ty, target) {
            (Some(name), _) => self.as_type(name)?.map_or_else(|| error(name.span, "this is not a type"), Ok)?,
            (None, Some(ty)) => ty.clone(),
            (None, None) => return error(span, "a pattern here needs its type, as in `name'{…}`"),
        };
        if !ty.is_packed() && !ty.is_aggregate() {
            return error(span, format!("a pattern cannot make a {ty}"));
        }
        let value = match &pattern.kind {
            PatternKind::Positional(items) => self.positional(items.iter(), items.len(), &ty, span)?,
            PatternKind::Replicated(count, items) => {
                let total = self.constant_integer(count)?.saturating_mul(items.len() as i64);
                let Some(total) = usize::try_from(total).ok().filter(|&total| total as u64 <= limits::ITEMS) else {
                    return error(count.span, format!("a pattern cannot have {total} items"));
                };
                check_size(&ty, span)?;
                self.positional(items.iter().cycle().take(total), total, &ty, span)?
            }
            PatternKind::Keyed(entries) => self.keyed(entries, &ty, span)?,
        };
        Ok(Operand::new(ty, value))
    }

    fn positional<'p>(
        &mut self,
        items: impl Iterator<Item = &'p ast::Expr>,
        count: usize,
        ty: &Type,
        span: Span,
    ) -> Result<ir::Expr> {
        if let Some(record) = ty.record() {
            if count != record.fields.len() {
                return error(
                    span,
                    format!("the struct has {} fields, and this pattern {count} items", record.fields.len()),
                );
            }
            let values = items.zip(&record.fields).map(|(item, field)| self.assigned(item, &field.ty));
            return record_of(values.collect::<Result<_>>()?, ty, span);
        }
        let element = match (fixed_array(ty), ty.list_element()) {
            (Some((element, _)), _) => element,
            (_, Some(element)) => element.clone(),
            _ if count == 0 => return Ok(build::zero(ty.lower())),
            _ => return error(span, "a pattern for an associative array needs a key for each item"),
        };
        let values = items.map(|item| self.assigned(item, &element)).collect::<Result<_>>()?;
        self.array_of(values, ty, span)
    }

    /// An array of any kind, from its elements from left to right.
    pub(super) fn array_of(&mut self, mut values: Vec<ir::Expr>, ty: &Type, span: Span) -> Result<ir::Expr> {
        match fixed_array(ty) {
            Some((_, range)) if range.len() != values.len() as u64 => {
                return error(span, format!("the array has {} elements, and {} are given", range.len(), values.len()));
            }
            Some(_) if ty.is_packed() => return Ok(build::concat(values)),
            Some((_, range)) if range.descends() => values.reverse(),
            _ => {}
        }
        Ok(build::items(ty.lower(), values))
    }

    fn keyed(&mut self, entries: &[(PatternKey, ast::Expr)], ty: &Type, span: Span) -> Result<ir::Expr> {
        let mut fallbacks = Fallbacks::default();
        let mut named = Vec::new();
        let is_field = |key: &ast::Expr| ty.record().is_some_and(|record| field_position(record, key).is_some());
        for (key, value) in entries {
            match key {
                PatternKey::Default => fallbacks.default = Some(value),
                PatternKey::Expr(key) if is_field(key) => named.push((key, value)),
                PatternKey::Expr(key) => match self.as_type(key) {
                    Ok(Some(ty)) => fallbacks.by_type.push((ty, value)),
                    _ if ty.record().is_some() => {
                        return error(key.span, format!("the struct has no field `{}`", self.sources.text(key.span)));
                    }
                    _ => named.push((key, value)),
                },
            }
        }
        match ty {
            Type::Associative(element, key) => self.associative(&named, &fallbacks, ty, [element, key], span),
            _ => self.fill(ty, &named, &fallbacks, span),
        }
    }

    /// A struct or an array of fixed size, from the members that are named and the fallbacks for the rest.
    fn fill(
        &mut self,
        ty: &Type,
        named: &[(&ast::Expr, &ast::Expr)],
        fallbacks: &Fallbacks,
        span: Span,
    ) -> Result<ir::Expr> {
        if let Some(record) = ty.record() {
            let mut values = Vec::new();
            for (position, field) in record.fields.iter().enumerate() {
                values.push(match named.iter().rfind(|(key, _)| field_position(record, key) == Some(position)) {
                    Some((_, value)) => self.assigned(value, &field.ty)?,
                    None if fallbacks.default.is_none() && fallbacks.by_type.is_empty() => {
                        return error(span, format!("the pattern gives no value to `{}`", &self.names[field.name]));
                    }
                    None => self.fallback(&field.ty, fallbacks, span)?,
                });
            }
            return record_of(values, ty, span);
        }
        let Some((element, range)) = fixed_array(ty) else {
            return error(span, format!("a pattern for a {ty} cannot have keys"));
        };
        if named.is_empty() && !ty.is_packed() && ty.words() > limits::CONSTANT_WORDS {
            let each = self.fallback(&element, fallbacks, span)?;
            return Ok(self.uniform_array(each, ty, range, span));
        }
        check_size(ty, span)?;
        let mut given = FxHashMap::default();
        for (key, value) in named {
            let index = self.constant_integer(key)?;
            if !(range.low().into()..=range.high().into()).contains(&index) {
                return error(key.span, format!("the array has no element {index}"));
            }
            given.insert(index, self.assigned(value, &element)?);
        }
        let rest =
            if given.len() as u64 == range.len() { None } else { Some(self.fallback(&element, fallbacks, span)?) };
        match rest {
            Some(rest) if given.is_empty() && ty.is_packed() => Ok(build::repeat(rest, ty.width())),
            _ => self.array_of(
                range.indices().filter_map(|at| given.remove(&at).or_else(|| rest.clone())).collect(),
                ty,
                span,
            ),
        }
    }

    /// The value of a variable that has not been assigned.
    pub fn default_of(&mut self, ty: &Type, span: Span) -> ir::Expr {
        match ty {
            Type::Array(element, range) if ty.words() > limits::CONSTANT_WORDS => {
                let each = self.default_of(element, span);
                self.uniform_array(each, ty, *range, span)
            }
            _ => ir::Expr::constant(ty.lower(), ty.default_value()),
        }
    }

    /// A large array of equal elements. Joining nothing gives one of zeros.
    fn uniform_array(&mut self, each: ir::Expr, ty: &Type, range: Range, span: Span) -> ir::Expr {
        let copies = (!build::is_zero(&each)).then(|| {
            let list = ir::Type::List(each.ty.clone().into());
            self.builtin(
                list.clone(),
                Builtin::Repeat,
                [build::items(list, vec![each]), build::int(range.len() as i64)],
                span,
            )
        });
        ir::Expr::builtin(ty.lower(), Builtin::Join, copies, self.location(span))
    }

    fn fallback(&mut self, ty: &Type, fallbacks: &Fallbacks, span: Span) -> Result<ir::Expr> {
        if let Some((_, value)) = fallbacks.by_type.iter().rfind(|(key, _)| key == ty) {
            return self.assigned(value, ty);
        }
        let has_members = ty.record().is_some() || matches!(ty, Type::Array(..));
        match fallbacks.default {
            Some(value) if !has_members || self.is_value_for(value, ty) => self.assigned(value, ty),
            _ if has_members => self.fill(ty, &[], fallbacks, span),
            _ => error(span, "the pattern leaves some members without a value"),
        }
    }

    /// Whether a default is meant for a whole struct or array, and not for each of its members.
    fn is_value_for(&mut self, value: &ast::Expr, ty: &Type) -> bool {
        match &value.kind {
            ExprKind::Pattern(pattern) if pattern.ty.is_none() => true,
            _ => ty.is_packed() || self.type_of(value).is_ok_and(|own| own.is_stored_like(ty)),
        }
    }

    fn associative(
        &mut self,
        named: &[(&ast::Expr, &ast::Expr)],
        fallbacks: &Fallbacks,
        ty: &Type,
        [element, key_type]: [&Type; 2],
        span: Span,
    ) -> Result<ir::Expr> {
        let empty = match fallbacks.default.map(|default| self.assigned(default, element)).transpose()? {
            Some(default) if !build::is_zero(&default) => self.builtin(ty.lower(), Builtin::EmptyMap, [default], span),
            _ => build::zero(ty.lower()),
        };
        let mut before = Vec::new();
        let map = self.frame.temporary(empty, &mut before);
        for (key, value) in named {
            let key = ordered_key(self.assigned(key, key_type)?, key_type);
            before.push(ir::Stmt::Assign(map.clone().element(key), self.assigned(value, element)?));
        }
        Ok(build::after(before, map.to_expr()))
    }

    pub(super) fn new_array(
        &mut self,
        size: &ast::Expr,
        initial: Option<&ast::Expr>,
        target: Option<&Type>,
        span: Span,
    ) -> Result<Operand> {
        let Some((ty, element)) = target.and_then(|ty| Some((ty, ty.list_element()?))) else {
            return error(span, "`new[…]` can only be assigned to a dynamic array");
        };
        let size = self.assigned(size, &Type::int())?;
        let (callee, source) = match initial {
            None => (Builtin::Resize, build::zero(ty.lower())),
            Some(initial) => match self.operand_for(initial, Some(ty))? {
                array if array.ty.element().is_some() => (Builtin::Resize, self.convert(array, ty, span)?),
                each => (Builtin::Repeat, build::items(ty.lower(), vec![self.convert(each, element, span)?])),
            },
        };
        Ok(Operand::new(ty.clone(), self.builtin(ty.lower(), callee, [source, size], span)))
    }
}

fn check_size(ty: &Type, span: Span) -> Result<()> {
    if ty.words() > limits::ITEMS {
        return error(span, format!("this pattern is too large: it may spell out at most {} words", limits::ITEMS));
    }
    Ok(())
}

fn field_position(record: &Record, key: &ast::Expr) -> Option<usize> {
    let ExprKind::Name(name) = key.kind else { return None };
    record.fields.iter().position(|field| field.name == name)
}

fn record_of(values: Vec<ir::Expr>, ty: &Type, span: Span) -> Result<ir::Expr> {
    if !ty.is_packed() {
        return Ok(build::items(ty.lower(), values));
    }
    if values.iter().map(|value| u64::from(value.width())).sum::<u64>() != u64::from(ty.width()) {
        return error(span, "a pattern cannot make a union");
    }
    Ok(build::concat(values))
}
