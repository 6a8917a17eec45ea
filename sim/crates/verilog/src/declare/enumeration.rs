//! Enumerated types and their members.

use std::rc::Rc;

use fud3_sim_ir::{BinaryOp, Bits, Value};
use fud3_sim_verilog_syntax::Names;
use fud3_sim_verilog_syntax::ast::{self, DimensionKind, ExprKind, IntBits, IntLiteral};
use fud3_source::Span;
use rustc_hash::FxHashMap;

use crate::elaborator::Elaborator;
use crate::error::{Result, error};
use crate::expr::{Constant, Form};
use crate::limits;
use crate::scope::{Declaration, Entity, ScopeId, Slot};
use crate::types::{Enum, Packed, Range, Shape, Type};

/// The names of `a`, `a[3]` or `a[2:4]`.
pub(crate) fn enum_member_names(member: &ast::EnumMember, names: &Names) -> Result<Vec<String>> {
    let name = &names[member.name.name];
    let number = |expr: &ast::Expr| match expr.kind {
        ExprKind::Int(IntLiteral { bits: IntBits::Small(number), .. }) if number < limits::COPIES => Ok(number as i32),
        _ => error(expr.span, format!("the range of `{name}` needs plain numbers below {}", limits::COPIES)),
    };
    let range = match member.range.as_ref().map(|dimension| &dimension.kind) {
        None => return Ok(vec![name.to_owned()]),
        Some(DimensionKind::Range(left, right)) => Range { left: number(left)?, right: number(right)? },
        Some(DimensionKind::Size(size)) if number(size)? > 0 => Range { left: 0, right: number(size)? - 1 },
        Some(_) => return error(member.name.span, format!("the range of `{name}` is empty")),
    };
    Ok(range.indices().map(|index| format!("{name}{index}")).collect())
}

impl Elaborator<'_> {
    pub fn declare_enum_member(&mut self, slot: usize, syntax: &ast::Enum) -> Result<Entity> {
        self.enum_type(syntax)?;
        match &self[self.scope].slots[slot] {
            Slot::Done(entity) => Ok(entity.clone()),
            _ => error(self[self.scope].table.entries[slot].span, "this member is defined in terms of itself"),
        }
    }

    /// Also fills the slots of the members.
    pub fn enum_type(&mut self, syntax: &ast::Enum) -> Result<Type> {
        let span = syntax.members.first().map_or(Span::default(), |member| member.name.span);
        if let Some(ty) = self.enums.get(&(self.scope, span)) {
            return Ok(ty.clone());
        }
        let base = syntax.base.as_ref().map_or(Ok(Type::int().two_state()), |base| self.data_type(base))?;
        let Type::Packed(Packed { width, signed, two_state, .. }) = base else {
            return error(span, format!("the base of an enum cannot be a {base}"));
        };
        // Until the members are known they have the base type, so that each may use those before it.
        self.enums.insert((self.scope, span), base.clone());
        let members = self.enum_members(syntax, &base);
        self.enums.remove(&(self.scope, span));
        let (members, forms): (Vec<_>, Vec<_>) = members?.into_iter().unzip();
        let enumeration = Rc::new(Enum { base, members, name: Default::default() });
        let ty = Type::Packed(Packed { width, signed, two_state, shape: Shape::Enum(Rc::clone(&enumeration)) });
        for ((name, value), form) in enumeration.members.iter().zip(forms) {
            self.fill_member(name, Constant { ty: ty.clone(), value: Value::Bits(value.clone()), form });
        }
        self.enums.insert((self.scope, span), ty.clone());
        Ok(ty)
    }

    fn enum_members(&mut self, syntax: &ast::Enum, base: &Type) -> Result<Vec<((String, Bits), Form)>> {
        let one = Bits::from_u64(base.width(), 1);
        let mut members = Vec::new();
        let mut taken = FxHashMap::default();
        let mut next = Bits::zero(base.width());
        let mut has_wrapped = false;
        for member in &syntax.members {
            let mut form = Form::Plain;
            if let Some(value) = &member.value {
                let constant = self.constant_of(value, base)?;
                self.check_fits(member, value, base)?;
                next = constant.value.as_bits().cloned().unwrap_or(next);
                (form, has_wrapped) = (constant.form, false);
            }
            for name in enum_member_names(member, self.names)? {
                if has_wrapped {
                    return error(
                        member.name.span,
                        format!("the value of `{name}` does not fit in {} bits", base.width()),
                    );
                }
                let form = std::mem::take(&mut form);
                if !matches!(form, Form::Unknown(_))
                    && let Some(other) = taken.insert(next.clone(), name.clone())
                {
                    return error(member.name.span, format!("`{name}` has the same value as `{other}`"));
                }
                self.fill_member(
                    &name,
                    Constant { ty: base.clone(), value: Value::Bits(next.clone()), form: form.clone() },
                );
                let following = BinaryOp::Add.apply(&next, &one);
                has_wrapped =
                    if base.is_signed() { following.is_negative() && !next.is_negative() } else { following.is_zero() };
                members.push(((name, std::mem::replace(&mut next, following)), form));
            }
        }
        Ok(members)
    }

    /// A value may be wider than the base type only by leading zeros, or by copies of its sign.
    fn check_fits(&mut self, member: &ast::EnumMember, value: &ast::Expr, base: &Type) -> Result<()> {
        let width = base.width();
        match self.constant(value).map(|constant| constant.value) {
            Ok(Value::Bits(bits))
                if bits.significant_bits() > width && bits.slice(0, width).sign_extend(bits.width()) != bits =>
            {
                error(
                    value.span,
                    format!("the value of `{}` does not fit in {width} bits", &self.names[member.name.name]),
                )
            }
            _ => Ok(()),
        }
    }

    fn fill_member(&mut self, name: &str, constant: Constant) {
        let scope: ScopeId = self.scope;
        let table = &self[scope].table;
        if let Some(&slot) = self.names.find(name).and_then(|name| table.slots.get(&name))
            && matches!(table.entries[slot].declaration, Declaration::EnumMember(_))
        {
            self[scope].slots[slot] = Slot::Done(Entity::Constant(Rc::new(constant)));
        }
    }
}
