//! Signals, and the elements, members and bits of them.

use std::sync::Arc;

use fud3_sim_ir::{Declared, Expr, Form, Parts, Place, ScopeId, Signal, SignalKind, Type, Value, VarId};

use super::names::*;
use crate::run;

/// A signal, or a part of one.
pub(super) struct Item {
    /// From its scope, such as `memory[3].valid`.
    pub name: String,
    pub scope: ScopeId,
    pub var: VarId,
    pub kind: SignalKind,
    pub place: Place,
    /// What reads the place.
    pub value: Expr,
    pub declared: Arc<Declared>,
    /// Whether it is one bit of a vector.
    is_bit: bool,
}

impl Item {
    pub fn of(scope: ScopeId, signal: &Signal) -> Self {
        let Signal { var, kind, .. } = *signal;
        let ty = &run::design().vars[var.index()].ty;
        let place = Place::var(var, ty.clone());
        let declared = signal.declared_as(ty);
        Self { name: signal.name.clone(), scope, var, kind, value: place.to_expr(), place, declared, is_bit: false }
    }

    fn part(&self, suffix: &str, place: Place, declared: Arc<Declared>) -> Self {
        Self { name: format!("{}{suffix}", self.name), value: place.to_expr(), place, declared, is_bit: false, ..*self }
    }

    fn packed_part(&self, suffix: &str, offset: u32, form: &Arc<Form>) -> Self {
        let range = match form.parts {
            Parts::Bits(left, right) => (form.width > 1).then_some((left, right)),
            _ => Some((form.width as i32 - 1, 0)),
        };
        let declared = Declared::Vector { signed: form.signed, range, form: Some(form.clone()) };
        self.part(suffix, self.place.clone().slice(offset, form.width), declared.into())
    }

    fn parts(&self) -> Option<&Parts> {
        if let Declared::Vector { form: Some(form), .. } = &*self.declared { Some(&form.parts) } else { None }
    }

    pub fn is_array(&self) -> bool {
        matches!(*self.declared, Declared::Array(..) | Declared::List(_))
    }

    pub fn is_net(&self) -> bool {
        matches!(self.kind, SignalKind::Input | SignalKind::Net)
    }

    pub fn is_signed(&self) -> bool {
        matches!(*self.declared, Declared::Vector { signed: true, .. } | Declared::Integer { signed: true })
    }

    /// The left and right bounds of what an index selects from. Those of a queue are its present ones.
    pub fn range(&self) -> Option<(i32, i32)> {
        match (&*self.declared, self.parts()) {
            (_, Some(&Parts::Elements(left, right, _))) | (&Declared::Array(left, right, _), _) => Some((left, right)),
            (Declared::Vector { range, .. }, _) => *range,
            (Declared::Integer { .. }, _) => Some((self.place.width() as i32 - 1, 0)),
            (Declared::List(_), _) => (self.size() > 0).then(|| (0, self.size() as i32 - 1)),
            (Declared::Struct(_) | Declared::Other, _) => None,
        }
    }

    /// In bits, elements, members or characters.
    pub fn size(&self) -> u32 {
        match &self.place.ty {
            Type::Array(_, length) => *length,
            Type::Tuple(fields) => fields.len() as u32,
            Type::Real => 1,
            ty => ty.width().unwrap_or_else(|| match run::with_access(|access| access.evaluate(&self.value)) {
                Some(Ok(Value::Items(items))) => items.len() as u32,
                Some(Ok(Value::Text(text))) => text.len() as u32,
                _ => 0,
            }),
        }
    }

    pub fn element(&self, index: i32) -> Option<Self> {
        let (left, right) =
            self.range().filter(|&(left, right)| (left.min(right)..=left.max(right)).contains(&index))?;
        let suffix = format!("[{index}]");
        let from_right = index.abs_diff(right);
        Some(match (&*self.declared, self.parts()) {
            (Declared::Array(.., element) | Declared::List(element), _) => {
                let position = Expr::number(32, index.abs_diff(left.min(right)).into());
                self.part(&suffix, self.place.clone().element(position), element.clone())
            }
            (_, Some(Parts::Elements(.., element))) => self.packed_part(&suffix, from_right * element.width, element),
            _ => {
                let bit = Declared::Vector { signed: false, range: None, form: None };
                Self { is_bit: true, ..self.part(&suffix, self.place.clone().slice(from_right, 1), bit.into()) }
            }
        })
    }

    pub fn member_names(&self) -> Vec<&str> {
        match (&*self.declared, self.parts()) {
            (Declared::Struct(members), _) => members.iter().map(|(name, _)| &**name).collect(),
            (_, Some(Parts::Members(members))) => members.iter().map(|(name, ..)| &**name).collect(),
            _ => Vec::new(),
        }
    }

    /// By its position among the [names](Self::member_names).
    pub fn member(&self, position: usize) -> Option<Self> {
        let suffix = format!(".{}", self.member_names().get(position)?);
        match (&*self.declared, self.parts()) {
            (Declared::Struct(members), _) => {
                Some(self.part(&suffix, self.place.clone().field(position as u32), members[position].1.clone()))
            }
            (_, Some(Parts::Members(members))) => {
                Some(self.packed_part(&suffix, members[position].1, &members[position].2))
            }
            _ => None,
        }
    }

    /// A packed struct is a vector, as it is in the simulators that benches are written for.
    pub fn vpi_type(&self) -> i32 {
        let either = |net, variable| if self.is_net() { net } else { variable };
        match (&*self.declared, &self.place.ty) {
            _ if self.is_array() => either(vpiNetArray, vpiRegArray),
            _ if self.kind == SignalKind::Event => vpiNamedEvent,
            _ if self.is_bit => either(vpiNetBit, vpiRegBit),
            (Declared::Integer { .. }, Type::Bits(8)) => vpiByteVar,
            (Declared::Integer { .. }, Type::Bits(16)) => vpiShortIntVar,
            (Declared::Integer { .. }, Type::Bits(32)) => vpiIntVar,
            (Declared::Integer { .. }, Type::Bits(64)) => vpiLongIntVar,
            (Declared::Integer { .. }, _) => vpiIntegerVar,
            (Declared::Vector { .. }, _) => either(vpiNet, vpiReg),
            (Declared::Struct(_), _) => vpiStructVar,
            (_, Type::Real) => vpiRealVar,
            (_, Type::Text) => vpiStringVar,
            _ => vpiUndefined,
        }
    }
}
