//! `inline`: lets the published pass inline the instances that it gets right, and leaves the others as they are.
//!
//! That pass copies a callee's control to each `invoke`, and makes the arguments continuous. So every use of the
//! instance must be a plain dynamic `invoke` with the same inputs, and the callee must be run by its control alone.

use calyx_ir::{self as ir, BoolAttr, Control, Id};
use calyx_opt::passes::ComponentInliner;
use calyx_opt::traversal::Visitor;
use calyx_utils::CalyxResult;
use rustc_hash::{FxHashMap, FxHashSet};

use super::control::{self, Use, bottom_up};
use super::option;
use super::wiring::{self, Access, Port, is_done, is_go, is_hole, key, owner};

const ALWAYS: &str = "inline:always";

pub fn run(context: &mut ir::Context) -> CalyxResult<()> {
    let always = option(context, ALWAYS)?.unwrap_or(false);
    context.extra_opts.retain(|option| !option.starts_with(ALWAYS));
    let is_wanted = |cell: &ir::Cell| cell.is_component() && (always || cell.attributes.has(BoolAttr::Inline));
    if !context.components.iter().flat_map(|it| it.cells.iter()).any(|cell| is_wanted(&cell.borrow())) {
        return Ok(());
    }
    let callees: FxHashSet<Id> = context.components.iter().filter(|it| can_be_copied(it)).map(|it| it.name).collect();
    for component in &context.components {
        let kept = kept_instances(component);
        for cell in component.cells.iter() {
            let mut cell = cell.borrow_mut();
            let is_safe = cell.type_name().is_some_and(|callee| callees.contains(&callee))
                && !wiring::is_pinned(&cell)
                && !kept.contains(&cell.name());
            if is_safe && is_wanted(&cell) {
                cell.attributes.insert(BoolAttr::Inline, 1);
            } else {
                cell.attributes.remove(BoolAttr::Inline);
            }
        }
    }
    ComponentInliner::do_pass_default(context).map(drop)
}

fn can_be_copied(callee: &ir::Component) -> bool {
    let this = callee.signature.borrow().name();
    let mut is_plain = callee.is_comb || !callee.control.borrow().is_empty();
    let is_handshake = |port: &Port| owner(port) == this && (is_go(port) || is_done(port));
    wiring::each_assignment(callee, &mut |dst, reads| is_plain &= !reads.iter().chain([dst]).any(is_handshake));
    is_plain &= !callee.groups.iter().any(|group| wiring::uses_holes(&group.borrow()));
    callee.iter_static_assignments(|assignment| is_plain &= !is_hole(&assignment.dst));
    is_plain &= !Access::of_assignments(&callee.continuous_assignments).ports().any(is_hole);
    // The copy's cells lose their attributes.
    is_plain &= !callee.cells.iter().any(|cell| wiring::is_pinned(&cell.borrow()) && !cell.borrow().is_reference());
    // The copy would go on naming the callee's own cells as `ref` arguments, and its comb groups in static control.
    bottom_up(&mut callee.control.borrow_mut(), &mut |statement| {
        control::own_uses(statement, &mut |used| match used {
            Use::Invoke(call) => is_plain &= call.refs.is_empty(),
            Use::CombGroup(_) => is_plain &= !statement.is_static(),
            _ => {}
        });
    });
    is_plain
}

/// The cells that are used in a way which inlining would lose.
fn kept_instances(caller: &ir::Component) -> FxHashSet<Id> {
    let mut kept = FxHashSet::default();
    let mut driven = FxHashSet::default();
    wiring::each_assignment(caller, &mut |dst, reads| {
        driven.insert(key(dst));
        kept.extend(reads.iter().chain([dst]).filter(|port| is_go(port) || is_done(port)).map(owner));
    });
    let mut arguments = FxHashMap::default();
    bottom_up(&mut caller.control.borrow_mut(), &mut |statement| {
        let is_plain = matches!(statement, Control::Invoke(ir::Invoke { comb_group: None, .. }));
        control::own_uses(statement, &mut |used| match used {
            Use::Condition(port) if statement.is_static() => kept.extend([owner(port)]),
            Use::Invoke(call) => {
                let cell = call.cell.borrow();
                let inputs: Vec<_> = call.inputs.iter().map(|(name, port)| (*name, key(port))).collect();
                let refs: Vec<_> = call.refs.iter().map(|(name, cell)| (*name, cell.borrow().name())).collect();
                kept.extend(refs.iter().map(|&(_, cell)| cell));
                if statement.is_static() {
                    kept.extend(call.inputs.iter().chain(call.outputs).map(|(_, port)| owner(port)));
                }
                let is_driven_twice = inputs.iter().any(|(name, _)| driven.contains(&key(&cell.get(name))));
                let given = (inputs, refs);
                let differs = *arguments.entry(cell.name()).or_insert_with(|| given.clone()) != given;
                if !is_plain || differs || is_driven_twice || !call.outputs.is_empty() {
                    kept.insert(cell.name());
                }
            }
            _ => {}
        });
    });
    // An instance that is never invoked has no cells for its `ref`s.
    let has_control = |cell: &&ir::RRC<ir::Cell>| wiring::handshake(&cell.borrow()).is_some();
    let instances = caller.cells.iter().filter(has_control).map(|cell| cell.borrow().name());
    kept.extend(instances.filter(|name| !arguments.contains_key(name)));
    kept
}
