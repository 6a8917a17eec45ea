//! `vpi_get` and `vpi_get_str`.

#![allow(non_upper_case_globals)]

use std::ffi::CString;

use fud3_sim_ir::foreign::{Operand, Returns};
use fud3_sim_ir::{Argument, Location, ScopeId, ScopeKind, SignalKind, Value};

use super::errors::{self, Result};
use super::names::*;
use super::objects::{Handle, Object, Sort};
use crate::c::{self, Text, state};
use crate::run;
use crate::symbols::{Symbol, table};
use crate::vector::Vector;

/// The standard keeps only the last string, but modules often pass several to one `printf`.
const KEPT_STRINGS: usize = 16;

state! { fn strings() -> std::collections::VecDeque<CString> }

pub(super) fn symbols() -> Vec<Symbol> {
    table! { vpi_get => get, vpi_get64 => get_64, vpi_get_str => get_text }
}

impl Object {
    pub fn vpi_type(&self) -> i32 {
        match self {
            Self::Scope(scope) => {
                let scope = &run::design().scopes[scope.index()];
                match (&scope.kind, scope.origin.is_procedural) {
                    (ScopeKind::Instance(_), _) => vpiModule,
                    (ScopeKind::Package, _) => vpiPackage,
                    (ScopeKind::Block, false) => vpiGenScope,
                    (ScopeKind::Block, true) => vpiNamedBegin,
                    (ScopeKind::Routine, false) => vpiFunction,
                    (ScopeKind::Routine, true) => vpiTask,
                }
            }
            Self::Item(item, ..) => item.vpi_type(),
            Self::Port(..) => vpiPort,
            Self::Parameter(..) => vpiParameter,
            Self::Range(..) => vpiRange,
            Self::Task(_) => vpiUserSystf,
            Self::Call(site) if site.definition.kind == vpiSysTask => vpiSysTaskCall,
            Self::Call(_) => vpiSysFuncCall,
            Self::Argument(site, operand) => match site.argument(*operand) {
                _ if site.constant(*operand).is_some() => vpiConstant,
                Argument::In(_) => vpiOperation,
                _ if site.type_of(*operand).width().is_none() => vpiRealVar,
                Argument::Ref(place) if matches!(place.kind, fud3_sim_ir::PlaceKind::Element(..)) => vpiMemoryWord,
                _ => vpiPartSelect,
            },
            Self::Number(_) | Self::Empty => vpiConstant,
        }
    }

    /// The scope that it is in.
    pub fn scope(&self) -> Option<ScopeId> {
        match self {
            Self::Scope(scope) => run::design().scopes[scope.index()].parent,
            Self::Item(item, ..) => Some(item.scope),
            Self::Port(signal, _) => Some(signal.item()?.scope),
            Self::Parameter(scope, _) => Some(*scope),
            Self::Call(site) | Self::Argument(site, _) => Some(site.callee.scope),
            Self::Range(..) | Self::Number(_) | Self::Task(_) | Self::Empty => None,
        }
    }

    /// The scope whose unit of time it has.
    pub fn time_scope(&self) -> Option<ScopeId> {
        if let Self::Scope(scope) = self { Some(*scope) } else { self.scope() }
    }

    pub fn is_signed(&self) -> bool {
        match self {
            Self::Item(item, ..) => item.is_signed(),
            Self::Parameter(_, parameter) => parameter.signed,
            Self::Argument(site, operand) => site.callee.operands[*operand] == Operand::Value { signed: true },
            Self::Call(site) => matches!(site.callee.returns, Returns::Vector { signed: true, .. }),
            Self::Number(_) => true,
            _ => false,
        }
    }

    fn name(&self) -> Option<&str> {
        match self {
            Self::Scope(scope) => Some(&run::design().scopes[scope.index()].name),
            Self::Item(item, ..) => Some(&item.name),
            Self::Port(signal, _) => Some(&signal.item()?.name),
            Self::Parameter(_, parameter) => Some(&parameter.name),
            Self::Call(site) => Some(&site.callee.name),
            _ => None,
        }
    }

    /// That of a package ends in `::`.
    pub fn full_name(&self) -> Option<String> {
        let outer = self.scope().and_then(|scope| Self::Scope(scope).full_name()).unwrap_or_default();
        let before = if outer.is_empty() || outer.ends_with("::") { "" } else { "." };
        let after = if self.vpi_type() == vpiPackage { "::" } else { "" };
        Some(format!("{outer}{before}{}{after}", self.name()?))
    }

    fn location(&self) -> Option<Location> {
        match self {
            Self::Item(item, ..) => Some(run::design().vars[item.var.index()].location),
            Self::Call(site) | Self::Argument(site, _) => Some(site.call.location),
            _ => None,
        }
    }

    fn size(&self) -> Option<u32> {
        Some(match self {
            Self::Item(item, ..) => item.size(),
            Self::Port(signal, _) => signal.item()?.size(),
            Self::Parameter(_, parameter) => match &parameter.value {
                Value::Text(text) => text.len() as u32,
                value => Vector::width_of(value),
            },
            Self::Range(left, right) => left.abs_diff(*right) + 1,
            Self::Number(_) => 32,
            Self::Empty => 8,
            Self::Argument(site, operand) => site.type_of(*operand).width().unwrap_or(1),
            Self::Call(site) => site.result.width().unwrap_or(1),
            Self::Scope(_) | Self::Task(_) => return None,
        })
    }

    fn constant_type(&self) -> Option<i32> {
        let (value, is_text) = match self {
            Self::Parameter(_, parameter) => (&parameter.value, parameter.is_text),
            Self::Argument(site, at) => (site.constant(*at)?, site.callee.operands[*at] == Operand::Literal),
            Self::Number(_) => return Some(vpiDecConst),
            Self::Empty => return Some(vpiStringConst),
            _ => return None,
        };
        Some(match value {
            Value::Real(_) => vpiRealConst,
            _ if is_text || matches!(value, Value::Text(_)) => vpiStringConst,
            _ if self.is_signed() && Vector::width_of(value) == 32 => vpiDecConst,
            _ => vpiBinaryConst,
        })
    }

    pub fn property(&self, property: i32) -> Option<i32> {
        let is_vector = || match self {
            Self::Item(item, ..) => item.place.ty.width().is_some() && item.range().is_some(),
            _ => self.size().is_some_and(|size| size > 1),
        };
        Some(match (property, self) {
            (vpiType, _) => self.vpi_type(),
            (vpiSize, _) => self.size()? as i32,
            (vpiLineNo, _) => self.location()?.line as i32,
            (vpiSigned, _) => self.is_signed().into(),
            (vpiVector, _) => is_vector().into(),
            (vpiScalar, _) => (!is_vector() && self.size() == Some(1)).into(),
            (vpiConstType, _) => self.constant_type()?,
            (vpiTimeUnit, _) => run::timescale(self.time_scope()).0.into(),
            (vpiTimePrecision, _) => run::timescale(self.time_scope()).1.into(),
            (vpiTopModule, _) => (self.vpi_type() == vpiModule && self.scope().is_none()).into(),
            (vpiArray, Self::Item(item, ..)) => item.is_array().into(),
            (vpiPacked, Self::Item(item, ..)) => item.place.ty.width().is_some().into(),
            (vpiNetType, Self::Item(item, ..)) if item.is_net() => vpiWire,
            (vpiDirection, Self::Port(signal, _)) if signal.item()?.kind == SignalKind::Input => vpiInput,
            (vpiDirection, Self::Port(..)) => vpiOutput,
            (vpiPortIndex, Self::Port(_, position)) => *position as i32,
            (vpiFuncType, Self::Call(site)) => site.definition.function_type,
            (vpiUserDefn, Self::Call(_)) => 1,
            (vpiAutomatic | vpiArray, _) => 0,
            _ => return None,
        })
    }
}

fn absent(property: i32, object: &Object) -> String {
    format!("a {} has no property {property}", type_name(object.vpi_type()))
}

fn number(property: i32, handle: Handle) -> Result<i32> {
    match property {
        vpiTimeUnit | vpiTimePrecision if handle == Handle::NULL => Ok(run::design().precision.into()),
        vpiType if handle.number(Sort::Iterator).is_some() => Ok(vpiIterator),
        vpiType if handle.number(Sort::Callback).is_some() => Ok(vpiCallback),
        _ => handle.object().and_then(|object| object.property(property).ok_or_else(|| absent(property, object))),
    }
}

extern "C" fn get(property: i32, handle: Handle) -> i32 {
    errors::guard(|| number(property, handle).map(Some)).unwrap_or(vpiUndefined)
}

extern "C" fn get_64(property: i32, handle: Handle) -> i64 {
    get(property, handle).into()
}

fn text(property: i32, handle: Handle) -> Result<String> {
    if property == vpiType {
        return Ok(type_name(number(vpiType, handle)?).to_owned());
    }
    let design = run::design();
    let object = handle.object()?;
    let text = match (property, object) {
        (vpiName, _) => object.name().map(str::to_owned),
        (vpiFullName, _) => object.full_name(),
        (vpiFile, _) => object.location().and_then(|location| design.files.get(location.file as usize).cloned()),
        (vpiDefName, Object::Scope(scope)) => match &design.scopes[scope.index()].kind {
            ScopeKind::Instance(module) => Some(module.clone()),
            _ => object.name().map(str::to_owned),
        },
        _ => None,
    };
    text.ok_or_else(|| absent(property, object))
}

extern "C" fn get_text(property: i32, handle: Handle) -> Text {
    errors::guard(|| {
        let text = c::terminated(text(property, handle)?.as_bytes());
        let given = Text::of(&text);
        let mut strings = strings();
        strings.truncate(KEPT_STRINGS);
        strings.push_front(text);
        Ok(given)
    })
}
