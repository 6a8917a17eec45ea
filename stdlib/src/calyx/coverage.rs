//! Counts the cycles in which each group and each control statement works, for `--coverage`.
//!
//! The probes tell when a group runs, but not for which statement. So each enable gets a copy of its group, and each
//! `invoke` a number. A statement that holds others counts whenever its region works: the arm of an `if`, the body of
//! a loop or a component's whole control. That way an `if` is reached even when it takes an empty arm.

use std::fmt::{self, Write};

use calyx_frontend::Attribute;
use calyx_ir::{self as ir, Attributes, Builder, Control, GetAttributes, Id, RRC, StaticControl};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::messages::{Place, SourceMap};
use crate::activity::{ACTIVE, BUSY};

/// In the name of a probe that is unique in the program, and so still tells after its component has been inlined.
const SITE: &str = "$at";

/// The points of a program.
#[derive(Default)]
pub(super) struct Plan {
    points: Vec<Point>,
    sites: u64,
}

struct Point {
    component: Id,
    kind: &'static str,
    name: String,
    place: Place,
    /// It works while any of these is high.
    probes: Vec<String>,
}

fn site_key() -> Attribute {
    Attribute::Unknown("fud3_site".into())
}

/// What the probes call an `invoke` of `cell`.
pub(super) fn invoke_label(cell: Id, attributes: &Attributes) -> String {
    let site = attributes.get(site_key()).map(|site| format!("{SITE}{site}"));
    format!("invoke${cell}{}", site.unwrap_or_default())
}

impl Plan {
    /// It must come before any pass.
    pub fn make(context: &mut ir::Context, map: &SourceMap) -> Self {
        let mut plan = Self::default();
        for component in &mut context.components {
            let control = component.control.clone();
            let groups = definitions(component);
            let builder = Builder::new(component, &context.lib);
            let mut walk = Walk { plan: &mut plan, builder, map, uses: IndexMap::new(), region: Region::default() };
            walk.region.probes.push(BUSY.into());
            walk.dynamic(&mut control.borrow_mut());
            walk.close(Region::default());
            for (name, attributes) in groups {
                let probes = walk.uses.get(&name).into_iter().flatten().cloned().chain([format!("{name}{ACTIVE}")]);
                walk.add("line", format!("group {name}"), &attributes, probes.collect());
            }
            let copied = walk.uses.into_keys().collect();
            remove_originals(component, copied);
        }
        plan
    }

    /// Writes a module's counters. `signal` gives the Verilog name of a probe, if the module has it.
    pub fn write(
        &self,
        component: Id,
        clock: &str,
        signal: impl Fn(&str) -> Option<String>,
        out: &mut String,
    ) -> fmt::Result {
        let mut counters = IndexSet::new();
        let mut reports = String::new();
        for Point { component: owner, kind, name, place: Place { file, line, column }, probes } in &self.points {
            let probes = probes.iter().filter(|probe| *owner == component || probe.contains(SITE));
            let works = probes.filter_map(|probe| signal(probe)).join(" | ");
            if *owner == component || !works.is_empty() {
                let counter = counters.insert_full(works).0;
                let file = file.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
                let point = format!("\"{kind}\", \"{file}\", {line}, {column}, \"{name}\"");
                writeln!(reports, "  $report_coverage({point}, cycles${counter});")?;
            }
        }
        if counters.is_empty() {
            return Ok(());
        }
        writeln!(out, "`ifdef FUD3\n// verilator coverage_off")?;
        for (counter, works) in counters.iter().enumerate() {
            writeln!(out, "longint cycles${counter} = 0;")?;
            if !works.is_empty() {
                writeln!(out, "always @(posedge {clock}) if ({works}) cycles${counter} <= cycles${counter} + 1;")?;
            }
        }
        writeln!(out, "final begin\n{reports}end\n// verilator coverage_on\n`endif")
    }
}

fn definitions(component: &ir::Component) -> Vec<(Id, Attributes)> {
    macro_rules! of {
        ($groups:expr) => {
            $groups.iter().map(|group| (group.borrow().name(), group.borrow().attributes.clone()))
        };
    }
    of!(component.groups).chain(of!(component.static_groups)).chain(of!(component.comb_groups)).collect()
}

/// An unused group is an error. One that another group starts by its hole is still used.
fn remove_originals(component: &mut ir::Component, mut copied: IndexSet<Id>) {
    macro_rules! spare_started {
        ($groups:expr) => {
            for group in $groups.iter() {
                let group = group.borrow();
                let holes = group.assignments.iter().map(|it| it.dst.borrow()).filter(|port| port.is_hole());
                for started in holes.map(|hole| hole.get_parent_name()).filter(|&name| name != group.name()) {
                    copied.swap_remove(&started);
                }
            }
        };
    }
    spare_started!(component.groups);
    spare_started!(component.static_groups);
    component.groups.retain(|group| !copied.contains(&group.borrow().name()));
    component.static_groups.retain(|group| !copied.contains(&group.borrow().name()));
}

/// Statements that are all reached if one is.
#[derive(Default)]
struct Region {
    probes: Vec<String>,
    /// The points of those that hold others.
    compounds: Vec<usize>,
    /// The `comb group`s that they use.
    conditions: Vec<Id>,
}

struct Walk<'a> {
    plan: &'a mut Plan,
    builder: Builder<'a>,
    map: &'a SourceMap,
    /// The probes that show each group of the source at work.
    uses: IndexMap<Id, Vec<String>>,
    region: Region,
}

/// Gives an enable its own copy of its group. `$add` makes an empty group of a name.
macro_rules! copy_group {
    ($walk:ident, $enable:ident, $add:expr) => {{
        let name = $enable.group.borrow().name();
        let site = $walk.next_site();
        let copy: RRC<_> = $add(format!("{name}{SITE}{site}"));
        let mut assignments = $enable.group.borrow().assignments.clone();
        for assignment in &mut assignments {
            assignment.for_each_port(|port| {
                let port = port.borrow();
                (port.is_hole() && port.get_parent_name() == name).then(|| copy.borrow().get(port.name))
            });
        }
        copy.borrow_mut().assignments = assignments;
        copy.borrow_mut().attributes = $enable.group.borrow().attributes.clone();
        let probe = format!("{}{ACTIVE}", copy.borrow().name());
        $enable.group = copy;
        $walk.uses.entry(name).or_default().push(probe.clone());
        $walk.leaf(format!("enable {name}"), &$enable.attributes, probe);
    }};
}

impl Walk<'_> {
    fn dynamic(&mut self, control: &mut Control) {
        let attributes = control.get_attributes().clone();
        match control {
            Control::Seq(ir::Seq { stmts, .. }) | Control::Par(ir::Par { stmts, .. }) => {
                self.compound("block", &attributes, &None);
                stmts.iter_mut().for_each(|statement| self.dynamic(statement));
            }
            Control::If(ir::If { tbranch, fbranch, cond, .. }) => {
                self.compound("if", &attributes, cond);
                self.arm("then", &attributes, |walk| walk.dynamic(tbranch));
                self.arm("else", &attributes, |walk| walk.dynamic(fbranch));
            }
            Control::While(ir::While { body, cond, .. }) => {
                self.compound("while", &attributes, cond);
                self.arm("body", &attributes, |walk| walk.dynamic(body));
            }
            Control::Repeat(ir::Repeat { body, .. }) => {
                self.compound("repeat", &attributes, &None);
                self.arm("body", &attributes, |walk| walk.dynamic(body));
            }
            Control::Invoke(invoke) => self.invoke(&invoke.comp, &mut invoke.attributes, &invoke.comb_group),
            Control::Enable(enable) => copy_group!(self, enable, |name| self.builder.add_group(name)),
            Control::Static(inner) => self.timed(inner),
            Control::Empty(_) => {}
        }
    }

    fn timed(&mut self, control: &mut StaticControl) {
        let attributes = control.get_attributes().clone();
        match control {
            StaticControl::Seq(ir::StaticSeq { stmts, .. }) | StaticControl::Par(ir::StaticPar { stmts, .. }) => {
                self.compound("block", &attributes, &None);
                stmts.iter_mut().for_each(|statement| self.timed(statement));
            }
            StaticControl::If(ir::StaticIf { tbranch, fbranch, .. }) => {
                self.compound("if", &attributes, &None);
                self.arm("then", &attributes, |walk| walk.timed(tbranch));
                self.arm("else", &attributes, |walk| walk.timed(fbranch));
            }
            StaticControl::Repeat(ir::StaticRepeat { body, .. }) => {
                self.compound("repeat", &attributes, &None);
                self.arm("body", &attributes, |walk| walk.timed(body));
            }
            StaticControl::Invoke(invoke) => self.invoke(&invoke.comp, &mut invoke.attributes, &invoke.comb_group),
            StaticControl::Enable(enable) => {
                let latency = enable.group.borrow().get_latency();
                copy_group!(self, enable, |name| self.builder.add_static_group(name, latency));
            }
            StaticControl::Empty(_) => {}
        }
    }

    fn next_site(&mut self) -> u64 {
        self.plan.sites += 1;
        self.plan.sites
    }

    fn invoke(&mut self, cell: &RRC<ir::Cell>, attributes: &mut Attributes, with: &Option<RRC<ir::CombGroup>>) {
        attributes.insert(site_key(), self.next_site());
        let cell = cell.borrow().name();
        self.region.conditions.extend(with.as_ref().map(|group| group.borrow().name()));
        self.leaf(format!("invoke {cell}"), attributes, invoke_label(cell, attributes) + ACTIVE);
    }

    fn leaf(&mut self, name: String, attributes: &Attributes, probe: String) {
        self.add("line", name, attributes, vec![probe.clone()]);
        self.region.probes.push(probe);
    }

    fn compound(&mut self, name: &str, attributes: &Attributes, with: &Option<RRC<ir::CombGroup>>) {
        let point = self.add("line", name.into(), attributes, Vec::new());
        self.region.compounds.extend(point);
        self.region.conditions.extend(with.as_ref().map(|group| group.borrow().name()));
    }

    fn arm(&mut self, name: &str, attributes: &Attributes, walk: impl FnOnce(&mut Self)) {
        let outer = std::mem::take(&mut self.region);
        walk(self);
        let probes = self.close(outer);
        self.region.probes.extend_from_slice(&probes);
        if !probes.is_empty() {
            self.add("branch", name.into(), attributes, probes);
        }
    }

    /// Goes back to the `outer` region, and gives the probes of the present one.
    fn close(&mut self, outer: Region) -> Vec<String> {
        let Region { probes, compounds, conditions } = std::mem::replace(&mut self.region, outer);
        compounds.into_iter().for_each(|point| self.plan.points[point].probes.clone_from(&probes));
        conditions.into_iter().for_each(|group| self.uses.entry(group).or_default().extend_from_slice(&probes));
        probes
    }

    /// Gives the point's position, unless it has no place in the source.
    fn add(&mut self, kind: &'static str, name: String, attributes: &Attributes, probes: Vec<String>) -> Option<usize> {
        let place = self.map.place_of(attributes)?;
        self.plan.points.push(Point { component: self.builder.component.name, kind, name, place, probes });
        Some(self.plan.points.len() - 1)
    }
}
