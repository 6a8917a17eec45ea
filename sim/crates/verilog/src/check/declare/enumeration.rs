//! Enumerated types and their members (IEEE 1800-2017 6.19).

use std::cell::OnceCell;
use std::rc::Rc;

use fud3_sim_ir::{BinaryOp, Bits};
use fud3_sim_verilog_syntax::ast;
use fud3_source::Span;
use rustc_hash::FxHashMap;

use super::data_type;
use crate::check::Context;
use crate::check::draft::Entity;
use crate::check::expr::{self, constant};
use crate::check::lookup::Found;
use crate::error::{Result, Rule};
use crate::operator::Size;
use crate::scope::{Declaration, enum_member_names};
use crate::typed::{Enum, Expr, Logic, Packed, Shape, Type};

pub(super) fn member<'a>(cx: Context<'a>, slot: usize, syntax: &'a ast::Enum) -> Result<Entity<'a>> {
    enum_type(cx, syntax)?;
    let span = cx.scope.table.entries[slot].span;
    cx.scope.slots[slot].get().unwrap_or_else(|| Rule::Circular.fail(span, "this member is defined in terms of itself"))
}

/// Also fills the slots of the members.
pub(super) fn enum_type<'a>(cx: Context<'a>, syntax: &'a ast::Enum) -> Result<Type> {
    data_type::once(cx, syntax, || {
        let span = syntax.members.first().map_or(Span::default(), |member| member.name.span);
        let base = base_type(cx, syntax, span)?;
        // Until the members are known they have the base type, so that each may use those before it.
        let key = std::ptr::from_ref(syntax).addr();
        cx.scope.types.borrow_mut().insert(key, Type::Packed(base.clone()));
        let members = members(cx, syntax, &Type::Packed(base.clone()));
        cx.scope.types.borrow_mut().remove(&key);

        let members = members.inspect_err(|error| {
            let names = syntax.members.iter().flat_map(|it| enum_member_names(it, cx.compilation.names)).flatten();
            names.for_each(|name| fill(cx, &name, Err(error.clone())));
        })?;
        let enumeration = Rc::new(Enum { base: Type::Packed(base.clone()), members, name: OnceCell::new() });
        let ty = Type::Packed(Packed { shape: Shape::Enum(Rc::clone(&enumeration)), ..base });
        for (name, value) in &enumeration.members {
            fill(cx, name, Ok(Expr::constant(ty.clone(), value.clone(), span)));
        }
        Ok(ty)
    })
}

fn base_type<'a>(cx: Context<'a>, syntax: &'a ast::Enum, span: Span) -> Result<Packed> {
    let span = syntax.base.as_ref().map_or(span, |base| base.span);
    match syntax.base.as_ref().map_or(Ok(Type::int()), |base| data_type::data_type(cx, base))? {
        Type::Packed(base @ Packed { shape: Shape::Scalar | Shape::Vector(_), .. }) => Ok(base),
        Type::Packed(_) => Rule::Type.fail(span, "the base of an enum must be an integer type or a plain vector"),
        base => Rule::Type.fail(span, format!("the base of an enum cannot be a {base}")),
    }
}

fn members<'a>(cx: Context<'a>, syntax: &'a ast::Enum, base: &Type) -> Result<Vec<(String, Logic)>> {
    let mut members: Vec<(String, Logic)> = Vec::new();
    let mut taken = FxHashMap::default();
    for member in &syntax.members {
        let span = member.name.span;
        let mut given = member.value.as_ref().map(|value| given_value(cx, member, value, base)).transpose()?;
        for name in enum_member_names(member, cx.compilation.names)? {
            let value = match (given.take(), members.last()) {
                (Some(value), _) => value,
                (None, Some((_, last))) => following(last, &name, base, span)?,
                (None, None) => Bits::zero(base.width()).into(),
            };
            if let Some(other) = taken.insert(value.clone(), members.len()) {
                let other = &members[other].0;
                return Rule::Declaration.fail(span, format!("`{name}` has the same value as `{other}`"));
            }
            fill(cx, &name, Ok(Expr::constant(base.clone(), value.clone(), span)));
            members.push((name, value));
        }
    }
    Ok(members)
}

fn following(last: &Logic, name: &str, base: &Type, span: Span) -> Result<Logic> {
    let Some(last) = last.known() else {
        return Rule::Declaration.fail(span, format!("`{name}` needs a value, since the one before it has X or Z"));
    };
    let next = BinaryOp::Add.apply(last, &Bits::from_u64(base.width(), 1));
    let has_wrapped = if base.is_signed() { next.is_negative() && !last.is_negative() } else { next.is_zero() };
    if has_wrapped {
        return Rule::Range.fail(span, format!("the value of `{name}` does not fit in {} bits", base.width()));
    }
    Ok(next.into())
}

fn given_value<'a>(cx: Context<'a>, member: &ast::EnumMember, syntax: &'a ast::Expr, base: &Type) -> Result<Logic> {
    let name = cx.name(member.name.name);
    let width = base.width();
    let value = expr::operand_for(cx, syntax, Some(base))?;
    if !value.ty.is_packed() {
        return Rule::Type.fail(syntax.span, format!("the value of `{name}` must be integral, not a {}", value.ty));
    }
    if let ast::ExprKind::Int(literal) = &syntax.kind
        && literal.sized
        && literal.width != width
    {
        return Rule::Range.fail(syntax.span, format!("`{name}` has {width} bits, and this number {}", literal.width));
    }
    let size = Size::assigned(&value.ty, width);
    let wide = constant::sized(cx, &value, size)?;
    let bits = wide.resize(width, false);
    if base.is_two_state() && bits.known().is_none() {
        return Rule::Type.fail(syntax.span, format!("`{name}` cannot have X or Z, since its enum has two states"));
    }
    // What is cut off may be only leading zeros, or copies of a sign or of an unknown bit.
    let may_extend = base.is_signed() || !size.signed || bits.known().is_none();
    if bits.resize(size.width, false) != wide && !(may_extend && bits.resize(size.width, true) == wide) {
        return Rule::Range.fail(syntax.span, format!("the value of `{name}` does not fit in {width} bits"));
    }
    Ok(bits)
}

fn fill(cx: Context, name: &str, value: Result<Expr>) {
    if let Some(found) = cx.compilation.names.find(name).and_then(|name| Found::in_scope(cx.scope, name))
        && matches!(found.entry().declaration, Declaration::EnumMember(_))
    {
        cx.scope.slots[found.slot].set(value.map(|value| Entity::Constant(Rc::new(value))));
    }
}
