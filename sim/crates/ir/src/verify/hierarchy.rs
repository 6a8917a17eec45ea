//! Checks modules, and how their instances are connected.

use rustc_hash::FxHashSet;

use super::{Check, Verifier, find, require};
use crate::{Design, Instance, Module};

/// `earlier` are the modules that it may instantiate.
pub(super) fn module(module: &Module, earlier: &[Module]) -> Check {
    let design = &module.design;
    require(design.modules.is_empty(), "it has modules of its own")?;
    require(design.top().is_some(), "it has no scope that is an instance")?;
    module.black_boxes.iter().try_for_each(|scope| find(&design.scopes, scope.0, "scope").map(drop))?;
    Verifier::new(design, earlier).all().map_err(|malformed| malformed.to_string())
}

pub(super) fn instance(instance: &Instance, module: &Module, outer: &Design) -> Check {
    let inner = &module.design;
    require(!module.has_timescale || outer.precision <= inner.precision, "its module has a finer precision")?;
    let mut joined = FxHashSet::default();
    for (own, given) in &instance.scopes {
        find(&inner.scopes, own.0, "scope")?;
        find(&outer.scopes, given.0, "scope")?;
        require(joined.insert(*own), "a scope is given twice")?;
    }
    require(inner.top().is_some_and(|top| joined.contains(&top)), "it does not give its module's top a scope")?;
    for (own, given) in instance.inputs.iter().chain(&instance.stand_ins) {
        let own = find(&inner.vars, own.0, "variable")?;
        let given = find(&outer.vars, given.0, "variable")?;
        if own.ty != given.ty {
            return Err(format!("`{}` has type {}, and is connected to one of type {}", own.name, own.ty, given.ty));
        }
    }
    Ok(())
}
