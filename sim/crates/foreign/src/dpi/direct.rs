//! What machine code calls for a pure import.

use fud3_sim_ir::Location;
use fud3_sim_runtime::DirectCall;
use rustc_hash::FxHashMap;

use super::thunks::DirectThunk;
use crate::c::state;
use crate::crash::{self, Caller};

state! { fn thunks() -> FxHashMap<&'static str, DirectThunk> }

pub(super) fn define(function: &'static str, thunk: DirectThunk) {
    thunks().insert(function, thunk);
}

struct Site {
    caller: Caller,
    thunk: DirectThunk,
}

/// The site is never freed.
pub(crate) fn direct_call(function: &str, location: Location) -> Option<DirectCall> {
    let (&name, &thunk) = thunks().get_key_value(function)?;
    let site = Box::leak(Box::new(Site { caller: Caller { name, location }, thunk }));
    Some(DirectCall { code: enter, context: std::ptr::from_ref(site).expose_provenance() })
}

unsafe extern "C" fn enter(site: usize, words: *const u64) -> u64 {
    // SAFETY: `direct_call` has given this context with this function.
    let site = unsafe { &*std::ptr::with_exposed_provenance::<Site>(site) };
    // SAFETY: the words are what the prototype asks for. That C agrees with it is the user's promise.
    crash::calling(site.caller, || unsafe { (site.thunk)(words) })
}
