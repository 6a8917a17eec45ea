//! Runs the compiler's passes, with the checks and the ordering that it lacks.

mod barriers;
#[cfg(test)]
mod bench;
mod collapse;
mod compaction;
mod conditions;
mod control;
mod counters;
mod data_path;
mod dead_assignments;
mod dead_cells;
mod defaults;
mod fast;
mod handshakes;
mod inline;
mod invokes;
mod latency;
mod machines;
mod pipeline;
mod promotion;
#[cfg(test)]
mod random;
mod sharing;
mod split;
mod static_control;
#[cfg(test)]
mod tests;
mod to_invokes;
mod wires;
mod wiring;

use std::collections::HashMap;
use std::str::FromStr;

use calyx_ir as ir;
use calyx_utils::{CalyxResult, Error};

use super::flags::Flags;
use super::probes::Probes;
use pipeline::Pipeline;

const MAX_WIDTH: u64 = 1 << 20;

/// Returns warnings.
pub(super) fn run(context: &mut ir::Context, flags: &Flags) -> CalyxResult<Vec<String>> {
    let pipeline = Pipeline::new()?;
    let passes = pipeline.expand(&flags.pass)?;
    let disabled = pipeline.expand(&flags.disabled_passes())?;
    check_cells(context, port_widths)?;
    context.extra_opts = flags.extra_opt.clone();
    let declared: HashMap<_, _> =
        context.components.iter().map(|c| (c.name, c.signature.borrow().ports.len())).collect();
    let mut probes = (flags.probes || flags.coverage).then(|| Probes::mark_groups(context));
    for pass in passes.iter().filter(|pass| !disabled.contains(pass)) {
        probes.iter_mut().for_each(|probes| probes.before(pass, context));
        handshakes::around(pass, context, |context| pipeline.run(pass, context))?;
        probes.iter_mut().for_each(|probes| probes.after(pass, context));
    }
    check_cells(context, resized_widths)?;
    for component in &mut context.components {
        put_in_order(component, declared.get(&component.name).copied());
    }
    let unknown = flags.extra_opt.iter().filter(|option| !pipeline.takes(option));
    Ok(unknown.map(|option| format!("calyx.args: the built-in compiler ignores `-x {option}`")).collect())
}

/// The value of `-x PASS:OPTION[=VALUE]`, if it was given. With no value it is `true`.
fn option<T: FromStr>(context: &ir::Context, name: &str) -> CalyxResult<Option<T>> {
    let mut settings = context.extra_opts.iter().map(|option| option.split_once('=').unwrap_or((option, "true")));
    let Some((_, value)) = settings.rfind(|(key, _)| *key == name) else { return Ok(None) };
    let invalid = |_| Error::misc(format!("calyx.args: `-x {name}` cannot be `{value}`"));
    value.parse().map(Some).map_err(invalid)
}

fn check_cells(context: &ir::Context, fault: fn(&ir::Cell) -> Option<String>) -> CalyxResult<()> {
    for cell in context.components.iter().flat_map(|c| c.cells.iter().chain([&c.signature])) {
        let cell = cell.borrow();
        if let Some(message) = fault(&cell) {
            return Err(Error::malformed_structure(message).with_pos(&cell.attributes));
        }
    }
    Ok(())
}

fn port_widths(cell: &ir::Cell) -> Option<String> {
    let port = cell.ports.iter().find(|port| !(1..=MAX_WIDTH).contains(&port.borrow().width))?.borrow();
    Some(format!("the port `{}` has {} bits, and must have 1 to {MAX_WIDTH}", port.name, port.width))
}

/// The primitives that change a word's width, given widths that they cannot honour.
fn resized_widths(cell: &ir::Cell) -> Option<String> {
    let ir::CellType::Primitive { name, param_binding, .. } = &cell.prototype else {
        return None;
    };
    let values: Vec<u64> = param_binding.iter().map(|&(_, value)| value).collect();
    let rule = match (name.as_ref(), &values[..]) {
        ("std_slice", [from, to]) if from < to => "cannot widen",
        ("std_pad" | "std_signext", [from, to]) if from > to => "cannot narrow",
        ("std_cat", &[left, right, out]) if left + right != out => "needs an output as wide as both inputs",
        ("std_bit_slice", [width, start, end, _]) if start > end || end >= width => {
            "needs START_IDX <= END_IDX < IN_WIDTH"
        }
        _ => return None,
    };
    Some(format!("{name} {rule}"))
}

/// Undoes the order of hash tables, which differs from run to run and would defeat every cache.
fn put_in_order(component: &mut ir::Component, declared_ports: Option<usize>) {
    let name = |port: &ir::RRC<ir::Port>| port.borrow().name.id.as_str();
    if let Some(declared) = declared_ports {
        let mut signature = component.signature.borrow_mut();
        signature.ports.get_mut(declared..).unwrap_or_default().sort_by_key(name);
    }
    for cell in component.cells.iter() {
        let mut cell = cell.borrow_mut();
        if cell.is_component() {
            cell.ports.sort_by_key(name);
        }
    }
    component.continuous_assignments.sort_by_cached_key(|assignment| {
        let ports = [&assignment.dst, &assignment.src].map(|port| port.borrow().canonical());
        ports.map(|ir::Canonical { cell, port }| (cell.id.as_str(), port.id.as_str()))
    });
}
