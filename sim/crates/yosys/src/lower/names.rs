//! Names for waveforms. Those that flattening has joined with dots get their scopes back.

use fud3_sim_ir::{ExprKind, ScopeId, ScopeKind, Signal, SignalKind};
use fud3_sim_link::structural::Net;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowering;
use crate::netlist::{Module, Wire};

/// Further dots stay in the signal's name.
const MAX_LEVELS: usize = 200;

#[derive(Default)]
pub(super) struct Scopes<'a> {
    /// By path.
    made: FxHashMap<&'a str, ScopeId>,
    /// The module that each flattened instance was of.
    modules: FxHashMap<&'a str, String>,
    /// A scope cannot have the name of a signal or an instance beside it.
    taken: FxHashSet<&'a str>,
}

impl<'a> Scopes<'a> {
    pub fn new(module: &'a Module) -> Self {
        let (flattened, others): (Vec<_>, Vec<_>) = module.cells.iter().partition(|cell| cell.ty == "$scopeinfo");
        let modules = flattened.into_iter().filter_map(|cell| {
            let module = cell.attributes.module.as_ref()?.to_text();
            Some((&*cell.name, source_name(&String::from_utf8_lossy(&module)).to_owned()))
        });
        let signals = module.wires.iter().chain(&module.ports).map(|wire| &*wire.name);
        let memories = module.memories.iter().map(|memory| &*memory.name);
        let taken = signals.chain(memories).chain(others.into_iter().map(|cell| &*cell.name));
        Self {
            made: FxHashMap::default(),
            modules: modules.collect(),
            taken: taken.filter(|name| !name.starts_with('$')).collect(),
        }
    }
}

impl<'a> Lowering<'a> {
    /// The scope that a name of this module belongs in, and what is left of the name.
    pub(super) fn scope_of(&mut self, path: &'a str) -> (ScopeId, &'a str) {
        let mut scope = self.wiring.scope;
        let mut start = 0;
        for (end, _) in path.match_indices('.').take(MAX_LEVELS) {
            let prefix = &path[..end];
            let name = &path[start..end];
            if name.is_empty() || name.starts_with('$') || end + 1 == path.len() || self.scopes.taken.contains(prefix) {
                break;
            }
            scope = *self.scopes.made.entry(prefix).or_insert_with(|| {
                let kind = self.scopes.modules.get(prefix).cloned().map_or(ScopeKind::Block, ScopeKind::Instance);
                self.wiring.add_scope(Some(scope), name, kind)
            });
            start = end + 1;
        }
        (scope, &path[start..])
    }

    pub(super) fn show_wires(&mut self, module: &'a Module) {
        let ports: FxHashSet<&str> = module.ports.iter().map(|port| &*port.name).collect();
        for wire in &module.wires {
            if wire.name.starts_with('$') || wire.bits.is_empty() || ports.contains(&*wire.name) {
                continue;
            }
            let value = self.homes.read(&wire.bits);
            let net = if let ExprKind::Var(var) = value.kind {
                Net { var, ty: value.ty }
            } else {
                self.wiring.at(wire.span);
                let net = self.wiring.add_net(&wire.name, value.ty.clone());
                self.wiring.assign(&net, value);
                net
            };
            let (scope, name) = self.scope_of(&wire.name);
            self.wiring.show(scope, signal(wire, net.signal(name, SignalKind::Net)));
        }
    }
}

/// Gives a signal the sign and the range that the wire was declared with.
pub(super) fn signal(wire: &Wire, plain: Signal) -> Signal {
    let low = wire.offset;
    let high = wire.offset.checked_add(wire.bits.len() as i32 - 1);
    let range = high.map(|high| if wire.upto == 0 { (high, low) } else { (low, high) });
    Signal { signed: wire.signed != 0, range: range.filter(|&range| range != (0, 0)).or(plain.range), ..plain }
}

/// A module that is derived for some parameters is `$paramod\name\WIDTH=…`, or `$paramod$hash\name`.
pub(super) fn source_name(module: &str) -> &str {
    module.strip_prefix("$paramod").and_then(|rest| rest.split('\\').nth(1)).unwrap_or(module)
}
