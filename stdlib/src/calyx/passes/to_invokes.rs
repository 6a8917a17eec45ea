//! `group2invoke`: turns a group that only runs one cell into an `invoke` of it, which can be inlined.
//!
//! That is safe when the group holds the cell's `go` high, ends on its `done`, drives nothing else but combinational
//! cells, and has nothing to do with other groups' holes.

use calyx_ir::{self as ir, BoolAttr, Builder, Control, RRC};
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::control::bottom_up;
use super::wiring::{self, Port, cell_of, handshake, is_hole, is_one, owner};

pub fn run(component: &mut ir::Component, library: &ir::LibrarySignatures) {
    let control = component.control.clone();
    let mut builder = Builder::new(component, library);
    let mut invokes = FxHashMap::default();
    bottom_up(&mut control.borrow_mut(), &mut |statement| {
        let Control::Enable(enable) = statement else { return };
        let group = enable.group.clone();
        let group = group.borrow();
        let invoke = invokes.entry(group.name()).or_insert_with(|| as_invoke(&group, &mut builder));
        if let Some(invoke) = invoke {
            let attributes = std::mem::take(&mut enable.attributes);
            *statement = Control::Invoke(ir::Invoke { attributes, ..ir::Cloner::invoke(invoke) });
        }
    });
}

/// The cell that a group runs, and its `go`.
fn invoked(group: &ir::Group) -> Option<(RRC<ir::Cell>, Port)> {
    let unguarded_source = |port: &Port| {
        let driver = group.assignments.iter().filter(|assignment| assignment.dst == *port).exactly_one().ok()?;
        driver.guard.is_true().then(|| driver.src.clone())
    };
    let end = unguarded_source(&group.get("done"))?;
    let cell = cell_of(&end)?;
    let (go, done) = handshake(&cell.borrow())?;
    let is_own = {
        let cell = cell.borrow();
        !cell.is_this() && !cell.is_reference() && !cell.attributes.has(BoolAttr::External)
    };
    let belongs = |port: &Port| is_hole(port) || port.borrow().parent_is_comb() || owner(port) == owner(&go);
    let is_alone = group.assignments.iter().all(|assignment| belongs(&assignment.dst)) && !wiring::uses_holes(group);
    let is_held = is_one(&unguarded_source(&go)?);
    // A port with an unguarded driver and another is a conflict, which an `invoke` would hide.
    let hides_conflict = |driver: &ir::Assignment<_>| driver.guard.is_true() && unguarded_source(&driver.dst).is_none();
    if group.assignments.iter().filter(|driver| owner(&driver.dst) == owner(&go)).any(hides_conflict) {
        return None;
    }
    (is_own && is_alone && is_held && end == done).then_some((cell, go))
}

fn as_invoke(group: &ir::Group, builder: &mut Builder<'_>) -> Option<ir::Invoke> {
    let (cell, go) = invoked(group)?;
    let mut inputs = IndexMap::new();
    let mut logic = Vec::new();
    for assignment in group.assignments.iter().filter(|it| it.dst != go && !is_hole(&it.dst)) {
        let ir::Port { name, width, .. } = *assignment.dst.borrow();
        if owner(&assignment.dst) != owner(&go) {
            logic.push(assignment.clone());
        } else if assignment.guard.is_true() {
            inputs.insert(name, assignment.src.clone());
        } else {
            // An argument has no guard, so a wire makes the choice.
            let add_wire =
                || builder.add_primitive(format!("{name}_guarded_wire"), "std_wire", &[width]).borrow().get("out");
            let wire = cell_of(inputs.entry(name).or_insert_with(add_wire))?;
            logic.push(ir::Assignment { dst: wire.borrow().get("in"), ..assignment.clone() });
        }
    }
    let comb_group = (!logic.is_empty()).then(|| builder.add_comb_group("comb_invoke"));
    if let Some(comb_group) = &comb_group {
        comb_group.borrow_mut().assignments = logic;
    }
    Some(ir::Invoke {
        comp: cell,
        inputs: inputs.into_iter().collect(),
        outputs: Vec::new(),
        attributes: ir::Attributes::default(),
        comb_group,
        ref_cells: Vec::new(),
    })
}
