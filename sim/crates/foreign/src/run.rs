//! The design of this process, and its simulation for as long as that waits for C.

use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::{Arc, OnceLock};

use fud3_sim_ir::{Design, ScopeId};
use fud3_sim_runtime::Access;

use crate::c::Global;

static DESIGN: OnceLock<Arc<Design>> = OnceLock::new();

static LENT: Global<Cell<Option<NonNull<Access<'static, 'static>>>>> = Global(Cell::new(None));

pub(crate) fn begin(design: Arc<Design>) -> Result<(), String> {
    DESIGN.set(design).map_err(|_| "a process can run only one design with C".to_owned())
}

pub(crate) fn design() -> &'static Design {
    DESIGN.get().expect("C is loaded only once there is a design")
}

/// Lets whatever `call` leads to reach the simulation, through [`with_access`].
#[inline]
pub(crate) fn lend<T>(access: &mut Access<'_, '_>, call: impl FnOnce() -> T) -> T {
    let outer = LENT.0.replace(Some(NonNull::from(access).cast()));
    let result = call();
    LENT.0.set(outer);
    result
}

/// `None` if no simulation is waiting for this code.
#[inline]
pub(crate) fn with_access<T>(work: impl FnOnce(&mut Access<'_, '_>) -> T) -> Option<T> {
    let mut access = LENT.0.take()?;
    // SAFETY: `lend` holds the only other reference, and does not use it until this has been put back. `work` must
    // accept any lifetimes, so nothing borrowed can leave it.
    let result = work(unsafe { access.as_mut() });
    LENT.0.set(Some(access));
    Some(result)
}

/// In ticks.
pub(crate) fn time() -> Option<u64> {
    with_access(|access| access.time())
}

/// The unit and the precision of a scope, as powers of ten of a second. Without a scope, both are those of a tick.
pub(crate) fn timescale(scope: Option<ScopeId>) -> (i8, i8) {
    let own = scope.and_then(|scope| design().scopes[scope.index()].origin.timescale);
    own.unwrap_or((design().precision, design().precision))
}

pub(crate) fn ticks_in_unit(scope: Option<ScopeId>) -> f64 {
    10f64.powi((timescale(scope).0 - design().precision).into())
}
