//! `comb-prop`: bypasses the `std_wire`s that only pass a value on.
//!
//! A wire whose only driver is continuous and unguarded is replaced by its source. A wire whose only reader is
//! continuous and unguarded, and is the only driver of its own destination, is replaced by that destination.

use calyx_ir::{self as ir, BoolAttr, Canonical, rewriter::PortRewriteMap};
use rustc_hash::{FxHashMap, FxHashSet};

use super::wiring::{self, Access, Port, cell_of, is_hole, key};

/// How often each port is named. A port of an `invoke` counts twice, since not all of those can be rewritten.
fn mentions(component: &ir::Component) -> FxHashMap<Canonical, usize> {
    let mut counts = FxHashMap::default();
    let mut count = |port: &Port, times| *counts.entry(key(port)).or_default() += times;
    wiring::each_assignment(component, &mut |dst, reads| reads.iter().chain([dst]).for_each(|port| count(port, 1)));
    Access::outside_groups(component).ports().for_each(|port| count(port, 2));
    counts
}

/// The port at the other end of a plain wire.
fn across(port: &Port, other: &str) -> Option<Port> {
    let cell = cell_of(port)?;
    let cell = cell.borrow();
    (cell.is_primitive(Some("std_wire")) && !wiring::is_pinned(&cell)).then(|| cell.get(other))
}

pub fn run(component: &mut ir::Component, _: &ir::LibrarySignatures) {
    bypass(component, |assignment, is_sole| {
        let output = across(&assignment.dst, "out")?;
        is_sole(&assignment.dst).then(|| (output, assignment.src.clone()))
    });
    bypass(component, |assignment, is_sole| {
        let input = across(&assignment.src, "in")?;
        if !is_sole(&assignment.src) || !is_sole(&assignment.dst) {
            return None;
        }
        // The destination must fall to 0 whenever the wire would.
        if !cell_of(&input)?.borrow().attributes.has(BoolAttr::Data) {
            cell_of(&assignment.dst)?.borrow_mut().attributes.remove(BoolAttr::Data);
        }
        Some((input, assignment.dst.clone()))
    });
}

type Choice = fn(&ir::Assignment<ir::Nothing>, &dyn Fn(&Port) -> bool) -> Option<(Port, Port)>;

/// Removes each unguarded continuous assignment for which `choose` gives a port and its replacement.
fn bypass(component: &mut ir::Component, choose: Choice) {
    let mentions = mentions(component);
    let is_sole = |port: &Port| mentions.get(&key(port)) == Some(&1);
    let mut replaced = PortRewriteMap::new();
    component.continuous_assignments.retain(|assignment| {
        if !assignment.guard.is_true() || is_hole(&assignment.src) || is_hole(&assignment.dst) {
            return true;
        }
        let Some((port, replacement)) = choose(assignment, &is_sole) else { return true };
        replaced.insert(key(&port), replacement);
        false
    });
    follow_chains(&mut replaced);
    ir::Rewriter { port_map: replaced, ..Default::default() }.rewrite(component);
}

/// Makes each replacement final. A ring of wires has no source, and ends where it closes.
fn follow_chains(replaced: &mut PortRewriteMap) {
    let starts: Vec<Canonical> = replaced.keys().cloned().collect();
    for start in starts {
        let mut end = replaced[&start].clone();
        let mut chain = FxHashSet::from_iter([start]);
        while let Some(next) = replaced.get(&key(&end))
            && chain.insert(key(&end))
        {
            end = next.clone();
        }
        replaced.extend(chain.into_iter().map(|link| (link, end.clone())));
    }
}
