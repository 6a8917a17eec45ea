//! An `invoke` passes one cell for each `ref` cell, of that type or of one that offers at least as much.

use calyx_ir::{self as ir, CellType, Id, NumAttr, RRC};
use calyx_utils::CalyxResult;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::calyx::messages::error_on;
use crate::calyx::statements::{Invocation, for_each_invocation};

pub(super) fn check(context: &ir::Context) -> CalyxResult<()> {
    let types = context.components.iter().map(|component| {
        let references = component.cells.iter().filter(|cell| cell.borrow().is_reference());
        (component.name, Type { references: references.cloned().collect(), latency: component.latency.map(u64::from) })
    });
    let types = Types(types.collect());
    let mut fault = None;
    for component in &context.components {
        for_each_invocation(component, |invocation| {
            if let Err(message) = types.check(&invocation) {
                fault.get_or_insert(error_on(invocation.attributes, message));
            }
        });
    }
    fault.map_or(Ok(()), Err)
}

/// What an instance's ports do not show of its component.
struct Type {
    references: Vec<RRC<ir::Cell>>,
    latency: Option<u64>,
}

struct Types(FxHashMap<Id, Type>);

impl Types {
    fn references(&self, cell: &ir::Cell) -> &[RRC<ir::Cell>] {
        cell.type_name().and_then(|name| self.0.get(&name)).map_or(&[], |it| &it.references)
    }

    fn latency(&self, cell: &ir::Cell) -> Option<u64> {
        match &cell.prototype {
            CellType::Primitive { latency, .. } => latency.map(u64::from),
            _ => self.0.get(&cell.type_name()?)?.latency,
        }
    }

    fn check(&self, invocation: &Invocation<'_>) -> Result<(), String> {
        let callee = invocation.cell.borrow();
        let mut wanted: FxHashMap<Id, _> = self.references(&callee).iter().map(|it| (it.borrow().name(), it)).collect();
        if let Some(name) = invocation.references.iter().map(|(name, _)| name).duplicates().next() {
            return Err(format!("two cells are passed for `{name}`"));
        }
        for (name, passed) in invocation.references {
            let formal =
                wanted.remove(name).ok_or_else(|| format!("`{}` has no `ref` cell `{name}`", callee.name()))?;
            let passed = passed.borrow();
            if let Err(reason) = self.fits(&passed, &formal.borrow()) {
                let expected = formal.borrow().prototype.surface_name().unwrap_or_default();
                return Err(format!("`{}` cannot stand for `ref {name} = {expected}`: {reason}", passed.name()));
            }
        }
        match self.references(&callee).iter().map(|it| it.borrow().name()).find(|name| wanted.contains_key(name)) {
            Some(name) => Err(format!("no cell is passed for the `ref` cell `{name}` of `{}`", callee.name())),
            None => Ok(()),
        }
    }

    /// Whether all that a component may do with `formal` also works on `passed`.
    fn fits(&self, passed: &ir::Cell, formal: &ir::Cell) -> Result<(), String> {
        if passed.prototype == formal.prototype {
            return Ok(());
        }
        for wanted in formal.ports.iter().map(|port| port.borrow()) {
            let name = wanted.name;
            let port = passed.find(name).ok_or_else(|| format!("it has no port `{name}`"))?;
            let port = port.borrow();
            if port.width != wanted.width || port.direction != wanted.direction {
                return Err(format!("its port `{name}` has another width or direction"));
            }
            let timing = [NumAttr::Go, NumAttr::Done, NumAttr::Interval];
            let differs =
                |&key: &NumAttr| wanted.has_attribute(key) && port.get_attribute(key) != wanted.get_attribute(key);
            if let Some(key) = timing.into_iter().find(differs) {
                return Err(format!("its port `{name}` differs in @{key}"));
            }
        }
        if self.latency(passed) != self.latency(formal) {
            return Err("it differs in its `static` latency".to_owned());
        }
        // The component passes cells for the references of `formal`, and must suit those of `passed`.
        let offered = self.references(formal);
        let needed = self.references(passed);
        let is_offered = |needed: &RRC<ir::Cell>| {
            let needed = needed.borrow();
            offered.iter().any(|it| it.borrow().name() == needed.name() && it.borrow().prototype == needed.prototype)
        };
        if offered.len() != needed.len() || !needed.iter().all(is_offered) {
            return Err("it has other `ref` cells".to_owned());
        }
        Ok(())
    }
}
