//! Adds a wire for each group that is high while the group runs, without changing the schedule.
//!
//! The passes split, merge, rename and promote groups, and an extra assignment could sway them. So until the
//! schedule is fixed, each group and its assignments only carry an attribute, which names the group in the source.

use calyx_frontend::Attribute;
use calyx_ir::{self as ir, Attributes, BoolAttr, Builder, CellType, Control, Id, NumAttr, RRC, StaticControl};
use indexmap::{IndexMap, IndexSet};

use super::coverage::invoke_label;
use crate::activity::{ACTIVE, BUSY, RUNS};

/// The passes after which a group can no longer be told from its neighbours.
const FLATTENING: [&str; 5] = ["static-inline", "compile-static", "tdcc", "go-insertion", "wire-inliner"];

pub(super) struct Probes {
    /// A mark is an index into these.
    labels: IndexSet<String>,
    /// While `compile-invoke` runs: for each leaf of the control, its mark if it is an `invoke`.
    invokes: Vec<Option<u64>>,
    are_placed: bool,
}

fn key() -> Attribute {
    Attribute::Unknown("fud3_group".into())
}

fn mark<T>(mark: u64, attributes: &mut Attributes, assignments: &mut [ir::Assignment<T>]) {
    attributes.insert(key(), mark);
    assignments.iter_mut().for_each(|assignment| assignment.attributes.insert(key(), mark));
}

fn mark_of<T>(attributes: &Attributes, assignments: &[ir::Assignment<T>]) -> Option<u64> {
    attributes.get(key()).or_else(|| assignments.iter().find_map(|assignment| assignment.attributes.get(key())))
}

impl Probes {
    pub fn mark_groups(context: &ir::Context) -> Self {
        let mut probes = Self { labels: IndexSet::new(), invokes: Vec::new(), are_placed: false };
        macro_rules! mark_all {
            ($groups:expr) => {
                for group in $groups.iter() {
                    let group = &mut *group.borrow_mut();
                    mark(probes.label(group.name().to_string()), &mut group.attributes, &mut group.assignments);
                }
            };
        }
        for component in &context.components {
            mark_all!(component.groups);
            mark_all!(component.static_groups);
            mark_all!(component.comb_groups);
        }
        probes
    }

    fn label(&mut self, label: String) -> u64 {
        self.labels.insert_full(label).0 as u64
    }

    pub fn before(&mut self, pass: &str, context: &mut ir::Context) {
        match pass {
            // The `invoke` that takes an enable's place keeps its attributes.
            "group2invoke" => for_each_leaf(context, &mut |leaf| {
                if let Leaf::Enable(ir::Enable { group, attributes }) = leaf
                    && let Some(mark) = mark_of(&group.borrow().attributes, &group.borrow().assignments)
                {
                    attributes.insert(key(), mark);
                }
            }),
            "compile-invoke" => for_each_leaf(context, &mut |leaf| {
                let mark = match leaf {
                    Leaf::Invoke(cell, attributes) => {
                        Some(attributes.get(key()).unwrap_or_else(|| self.label(invoke_label(cell, attributes))))
                    }
                    _ => None,
                };
                self.invokes.push(mark);
            }),
            _ if FLATTENING.contains(&pass) && !std::mem::replace(&mut self.are_placed, true) => {
                context.components.iter_mut().for_each(|component| self.place(component, &context.lib));
            }
            _ => {}
        }
    }

    pub fn after(&mut self, pass: &str, context: &ir::Context) {
        let mut invokes = std::mem::take(&mut self.invokes).into_iter();
        match pass {
            "group2seq" => {
                for group in context.components.iter().flat_map(|component| component.groups.iter()) {
                    let group = &mut *group.borrow_mut();
                    let name = group.name().id.as_str();
                    let whole = name.strip_prefix("beg_spl_").or(name.strip_prefix("end_spl_"));
                    if let Some(index) = whole.and_then(|whole| self.labels.get_index_of(whole)) {
                        mark(index as u64, &mut group.attributes, &mut group.assignments);
                    }
                }
            }
            "compile-invoke" => for_each_leaf(context, &mut |leaf| match (invokes.next().flatten(), leaf) {
                (Some(index), Leaf::Enable(enable)) => {
                    let group = &mut *enable.group.borrow_mut();
                    mark(index, &mut group.attributes, &mut group.assignments);
                }
                (Some(index), Leaf::StaticEnable(group)) => group.borrow_mut().attributes.insert(key(), index),
                _ => {}
            }),
            _ => {}
        }
    }

    fn place(&self, component: &mut ir::Component, library: &ir::LibrarySignatures) {
        let groups: Vec<_> = component.groups.iter().cloned().collect();
        let static_groups: Vec<_> = component.static_groups.iter().cloned().collect();
        let go = component.signature.borrow().find_all_with_attr(NumAttr::Go).next();
        let mut wires = Wires { builder: Builder::new(component, library), cells: IndexMap::new() };
        for group in groups {
            let group = &mut *group.borrow_mut();
            self.probe(&mut wires, &group.attributes, &mut group.assignments);
        }
        for group in static_groups {
            let group = &mut *group.borrow_mut();
            self.probe(&mut wires, &group.attributes, &mut group.assignments);
        }
        if let Some(go) = go {
            let busy = wires.raise(BUSY.into(), ir::Guard::port(go));
            component.continuous_assignments.push(busy);
        }
    }

    fn probe<T>(&self, wires: &mut Wires<'_>, attributes: &Attributes, assignments: &mut Vec<ir::Assignment<T>>) {
        let Some(label) = mark_of(attributes, assignments).map(|mark| &self.labels[mark as usize]) else { return };
        let started = assignments.iter().filter_map(|assignment| {
            let port = assignment.dst.borrow();
            let starts =
                port.has_attribute(NumAttr::Go) && !port.is_hole() && port.cell_parent().borrow().is_component();
            starts.then(|| format!("{label}{RUNS}{}", port.get_parent_name()))
        });
        let names: IndexSet<_> = started.chain([format!("{label}{ACTIVE}")]).collect();
        assignments.extend(names.into_iter().map(|name| wires.raise(name, ir::Guard::True)));
    }
}

struct Wires<'a> {
    builder: Builder<'a>,
    cells: IndexMap<String, RRC<ir::Cell>>,
}

impl Wires<'_> {
    fn raise<T>(&mut self, name: String, guard: ir::Guard<T>) -> ir::Assignment<T> {
        let wire = self.cells.entry(name).or_insert_with_key(|name| {
            let wire = self.builder.add_primitive(name.as_str(), "std_wire", &[1]);
            // Nothing reads it, and the later passes spare only what is external and has a state.
            wire.borrow_mut().attributes.insert(BoolAttr::External, 1);
            if let CellType::Primitive { is_comb, .. } = &mut wire.borrow_mut().prototype {
                *is_comb = false;
            }
            wire
        });
        let input = wire.borrow().get("in");
        let one = self.builder.add_constant(1, 1).borrow().get("out");
        self.builder.build_assignment(input, one, guard)
    }
}

enum Leaf<'a> {
    Enable(&'a mut ir::Enable),
    StaticEnable(&'a RRC<ir::StaticGroup>),
    /// Of this cell.
    Invoke(Id, &'a Attributes),
}

/// By the components' names, since a pass may put them in another order.
fn for_each_leaf(context: &ir::Context, visit: &mut dyn FnMut(Leaf<'_>)) {
    let mut components: Vec<_> = context.components.iter().collect();
    components.sort_by_key(|component| component.name.id.as_str());
    components.into_iter().for_each(|component| dynamic(&mut component.control.borrow_mut(), visit));
}

fn dynamic(control: &mut Control, visit: &mut dyn FnMut(Leaf<'_>)) {
    match control {
        Control::Seq(ir::Seq { stmts, .. }) | Control::Par(ir::Par { stmts, .. }) => {
            stmts.iter_mut().for_each(|statement| dynamic(statement, visit));
        }
        Control::If(branch) => [&mut branch.tbranch, &mut branch.fbranch].into_iter().for_each(|it| dynamic(it, visit)),
        Control::While(ir::While { body, .. }) | Control::Repeat(ir::Repeat { body, .. }) => dynamic(body, visit),
        Control::Invoke(invoke) => visit(Leaf::Invoke(invoke.comp.borrow().name(), &invoke.attributes)),
        Control::Enable(enable) => visit(Leaf::Enable(enable)),
        Control::Static(inner) => timed(inner, visit),
        Control::Empty(_) => {}
    }
}

fn timed(control: &StaticControl, visit: &mut dyn FnMut(Leaf<'_>)) {
    match control {
        StaticControl::Seq(ir::StaticSeq { stmts, .. }) | StaticControl::Par(ir::StaticPar { stmts, .. }) => {
            stmts.iter().for_each(|statement| timed(statement, visit));
        }
        StaticControl::If(branch) => [&branch.tbranch, &branch.fbranch].into_iter().for_each(|it| timed(it, visit)),
        StaticControl::Repeat(repeat) => timed(&repeat.body, visit),
        StaticControl::Invoke(invoke) => visit(Leaf::Invoke(invoke.comp.borrow().name(), &invoke.attributes)),
        StaticControl::Enable(enable) => visit(Leaf::StaticEnable(&enable.group)),
        StaticControl::Empty(_) => {}
    }
}
