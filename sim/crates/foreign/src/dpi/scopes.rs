//! The context of an import: its scope, its caller and the time (IEEE 1800-2017 H.9).

use std::cell::Cell;
use std::ffi::c_int;

use fud3_sim_ir::ScopeId;
use rustc_hash::FxHashMap;

use crate::c::{Text, Time, state};
use crate::symbols::{Symbol, table};
use crate::{crash, run};

/// An `svScope`: the number of a scope from 1, or 0 for none.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
struct Scope(usize);

impl Scope {
    fn of(id: Option<ScopeId>) -> Self {
        Self(id.map_or(0, |id| id.index() + 1))
    }

    fn id(self) -> Option<ScopeId> {
        (1..=run::design().scopes.len()).contains(&self.0).then(|| ScopeId(self.0 as u32 - 1))
    }
}

#[derive(Default)]
struct Tables {
    by_name: FxHashMap<String, ScopeId>,
    names: FxHashMap<ScopeId, Text>,
    files: FxHashMap<u32, Text>,
    user_data: FxHashMap<(ScopeId, usize), usize>,
}

state! { fn tables() -> Tables }

thread_local! {
    static CURRENT: Cell<Option<ScopeId>> = const { Cell::new(None) };
}

pub(super) fn current() -> Option<ScopeId> {
    CURRENT.get()
}

pub(super) fn set_current(scope: Option<ScopeId>) {
    CURRENT.set(scope);
}

#[inline]
pub(super) fn within<T>(scope: ScopeId, call: impl FnOnce() -> T) -> T {
    let outer = CURRENT.replace(Some(scope));
    let result = call();
    CURRENT.set(outer);
    result
}

pub(super) fn symbols() -> Vec<Symbol> {
    table! {
        svDpiVersion => version,
        svGetScope => get_scope,
        svSetScope => set_scope,
        svGetNameFromScope => name_of,
        svGetScopeFromName => named,
        svPutUserData => put_user_data,
        svGetUserData => get_user_data,
        svGetCallerInfo => caller_info,
        svIsDisabledState => is_disabled,
        svAckDisabledState => is_disabled,
        svGetTime => time,
        svGetTimeUnit => time_unit,
        svGetTimePrecision => time_precision,
    }
}

extern "C" fn version() -> Text {
    Text::of(c"1800-2005")
}

extern "C" fn get_scope() -> Scope {
    Scope::of(current())
}

extern "C" fn set_scope(scope: Scope) -> Scope {
    Scope::of(CURRENT.replace(scope.id()))
}

extern "C" fn name_of(scope: Scope) -> Text {
    let Some(id) = scope.id() else { return Text::NULL };
    *tables().names.entry(id).or_insert_with(|| Text::lasting(&run::design().scope_path(id)))
}

/// Verilator has `TOP.` before every name, and C that was written for it does too.
extern "C" fn named(name: Text) -> Scope {
    let design = run::design();
    let scopes = &mut tables().by_name;
    if scopes.is_empty() {
        scopes.extend((0..design.scopes.len() as u32).map(|id| (design.scope_path(ScopeId(id)), ScopeId(id))));
    }
    let name = name.string();
    let bare = name.strip_prefix("TOP.").or(name.strip_suffix("::")).unwrap_or(&name);
    Scope::of(scopes.get(&name).or_else(|| scopes.get(bare)).copied())
}

extern "C" fn put_user_data(scope: Scope, key: usize, data: usize) -> c_int {
    let Some(id) = scope.id() else { return -1 };
    tables().user_data.insert((id, key), data);
    0
}

extern "C" fn get_user_data(scope: Scope, key: usize) -> usize {
    scope.id().and_then(|id| tables().user_data.get(&(id, key)).copied()).unwrap_or(0)
}

extern "C" fn caller_info(file: Option<&mut Text>, line: Option<&mut c_int>) -> c_int {
    let Some(location) = crash::caller().map(|caller| caller.location) else { return 0 };
    if let Some(file) = file {
        let name = run::design().files.get(location.file as usize).map_or("", String::as_str);
        *file = *tables().files.entry(location.file).or_insert_with(|| Text::lasting(name));
    }
    if let Some(line) = line {
        *line = location.line as c_int;
    }
    1
}

/// An import whose thread is disabled is never resumed, so one that runs is not in that state.
extern "C" fn is_disabled() -> c_int {
    0
}

extern "C" fn time(scope: Scope, time: Option<&mut Time>) -> c_int {
    let (Some(time), Some(ticks)) = (time, run::time()) else { return -1 };
    time.set(ticks, || run::ticks_in_unit(scope.id()));
    0
}

extern "C" fn time_unit(scope: Scope, unit: Option<&mut i32>) -> c_int {
    unit.map_or(-1, |unit| {
        *unit = run::timescale(scope.id()).0.into();
        0
    })
}

extern "C" fn time_precision(scope: Scope, precision: Option<&mut i32>) -> c_int {
    precision.map_or(-1, |precision| {
        *precision = run::timescale(scope.id()).1.into();
        0
    })
}
