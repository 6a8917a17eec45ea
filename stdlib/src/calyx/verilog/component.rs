//! Writes one lowered component as a module.

use std::fmt::{Result, Write};
use std::rc::Rc;

use calyx_ir::{self as ir, BoolAttr, CellType, Direction, Guard, Id, Nothing, PortComp, RRC};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{Scope, escape};
use super::{memory_array, memory_files, parameters, range};
use crate::calyx::coverage::Plan;
use crate::calyx::sources::Sources;

type Assignment = ir::Assignment<Nothing>;
/// A cell's name and its port's.
type PortKey = (Id, Id);

const ALWAYS: &str = "1'd1";

pub(super) fn write(
    component: &ir::Component,
    context: &ir::Context,
    sources: &Sources,
    points: &Plan,
    out: &mut String,
) -> Result {
    let mut module = Module {
        out,
        scope: Scope::default(),
        signals: FxHashMap::default(),
        guards: FxHashMap::default(),
        verify: context.bc.enable_verification && !context.bc.synthesis_mode,
        conflicts: Vec::new(),
    };
    module.header(component)?;
    let cells = component.cells.iter().map(|cell| cell.borrow());
    let cells: Vec<_> = cells.filter(|cell| cell.type_name().is_some()).collect();
    let names: Vec<_> = cells.iter().map(|cell| module.scope.fresh(cell.name().to_string())).collect();
    let mut memories = Vec::new();
    for (cell, name) in cells.iter().zip(&names) {
        module.instance(cell, name)?;
        if cell.attributes.has(BoolAttr::External)
            && let Some(array) = memory_array(cell, context, sources)
        {
            memories.push((cell.name().id.as_str(), format!("{name}.{array}")));
        }
    }
    module.assignments(component)?;
    if !context.bc.synthesis_mode {
        let folder = module.scope.fresh("DATA".into());
        memory_files(&memories, &folder, module.out)?;
    }
    module.conflict_checks(&component.signature.borrow())?;
    if let Some(clock) = component.signature.borrow().find_all_with_attr(BoolAttr::Clk).next() {
        let clock = module.signal(&clock);
        let probe = |wire: &str| module.signals.get(&(wire.into(), "out".into())).map(|name| name.to_string());
        points.write(component.name, &clock, probe, module.out)?;
    }
    writeln!(module.out, "// COMPONENT END: {}\nendmodule", component.name)
}

fn key(port: &RRC<ir::Port>) -> PortKey {
    let ir::Canonical { cell, port } = port.borrow().canonical();
    (cell, port)
}

struct Module<'a> {
    out: &'a mut String,
    scope: Scope,
    signals: FxHashMap<PortKey, Rc<str>>,
    /// The wire that holds each expression.
    guards: FxHashMap<String, Rc<str>>,
    verify: bool,
    /// The ports with several drivers, and the guards of those.
    conflicts: Vec<(PortKey, Vec<Rc<str>>)>,
}

impl Module<'_> {
    fn header(&mut self, component: &ir::Component) -> Result {
        let mut ports = Vec::new();
        for port in &component.signature.borrow().ports {
            let ir::Port { name, width, direction, .. } = &*port.borrow();
            // Seen from inside, the directions are reversed.
            let direction = if *direction == Direction::Input { "output" } else { "input" };
            let name = self.scope.fresh(name.to_string());
            ports.push(format!("\n  {direction} logic {}{name}", range(*width)));
            self.signals.insert(key(port), name.into());
        }
        let name = component.name.as_ref();
        writeln!(self.out, "\nmodule {} ({}\n);\n// COMPONENT START: {name}", escape(name), ports.join(","))
    }

    fn instance(&mut self, cell: &ir::Cell, name: &str) -> Result {
        let mut connections = Vec::new();
        for port in &cell.ports {
            let port = port.borrow();
            let wire = self.scope.fresh(format!("{}_{}", cell.name(), port.name));
            writeln!(self.out, "logic {}{wire};", range(port.width))?;
            connections.push(format!(".{}({wire})", escape(port.name.as_ref())));
            self.signals.insert((cell.name(), port.name), wire.into());
        }
        let kind = cell.type_name().unwrap_or_default();
        write!(self.out, "{} ", escape(kind.as_ref()))?;
        if let CellType::Primitive { param_binding, .. } = &cell.prototype {
            *self.out += &parameters(param_binding.iter().map(|(name, value)| (name.as_ref(), *value)));
        }
        writeln!(self.out, "{name} ({});", connections.join(", "))
    }

    fn signal(&self, port: &RRC<ir::Port>) -> Rc<str> {
        match port.borrow().cell_parent().borrow().prototype {
            CellType::Constant { val, width } => format!("{width}'d{val}").into(),
            _ => self.signals[&key(port)].clone(),
        }
    }

    /// A signal that holds the guard's value, declared on first use.
    fn guard(&mut self, guard: &Guard<Nothing>) -> Rc<str> {
        let expression = match guard {
            Guard::True | Guard::Info(_) => return ALWAYS.into(),
            Guard::Port(port) if port.borrow().width == 1 => return self.signal(port),
            // The wire of one bit that is declared below keeps the lowest.
            Guard::Port(port) => self.signal(port).to_string(),
            Guard::Not(inner) => format!("~{}", self.guard(inner)),
            Guard::And(left, right) => format!("{} & {}", self.guard(left), self.guard(right)),
            Guard::Or(..) => alternatives(guard).into_iter().map(|g| self.guard(g)).unique().join(" | "),
            Guard::CompOp(operator, left, right) => {
                format!("{} {} {}", self.signal(left), comparison(operator), self.signal(right))
            }
        };
        let count = self.guards.len();
        let wire = self.guards.entry(expression).or_insert_with_key(|expression| {
            let wire = self.scope.fresh(format!("_guard{count}"));
            self.out.extend(["wire ", &wire, " = ", expression, ";\n"]);
            wire.into()
        });
        wire.clone()
    }

    fn assignments(&mut self, component: &ir::Component) -> Result {
        let mut driven = FxHashSet::default();
        for drivers in component.continuous_assignments.chunk_by(|a, b| key(&a.dst) == key(&b.dst)) {
            driven.insert(key(&drivers[0].dst));
            let value = self.selected(drivers);
            writeln!(self.out, "assign {} = {value};", self.signal(&drivers[0].dst))?;
        }
        for cell in component.cells.iter().chain([&component.signature]) {
            for port in &cell.borrow().ports {
                if port.borrow().direction == Direction::Input && !driven.contains(&key(port)) {
                    writeln!(self.out, "assign {} = {}'d0;", self.signal(port), port.borrow().width)?;
                }
            }
        }
        Ok(())
    }

    /// The value of the driver whose guard holds, or else 0.
    fn selected(&mut self, drivers: &[Assignment]) -> String {
        let port = drivers[0].dst.borrow();
        if let [only] = drivers {
            // Nothing reads a data port while it is undriven, so it needs no guard.
            let is_data =
                port.has_attribute(BoolAttr::Data) && port.cell_parent().borrow().attributes.has(BoolAttr::Data);
            if is_data || only.guard.is_true() {
                return self.signal(&only.src).to_string();
            }
            if only.src.borrow().is_constant(1, 1) {
                return self.guard(&only.guard).to_string();
            }
        }
        if self.verify && drivers.len() > 1 {
            let guards = drivers.iter().map(|driver| self.guard(&driver.guard)).collect();
            self.conflicts.push((key(&drivers[0].dst), guards));
        }
        let arms = drivers.iter().filter(|driver| !driver.src.borrow().is_constant(0, port.width));
        let arms = arms.map(|driver| format!("{} ? {} :", self.guard(&driver.guard), self.signal(&driver.src)));
        arms.chain([format!("{}'d0", port.width)]).join("\n  ")
    }

    fn conflict_checks(&mut self, signature: &ir::Cell) -> Result {
        if self.conflicts.is_empty() {
            return Ok(());
        }
        match signature.find_all_with_attr(BoolAttr::Clk).next() {
            Some(clock) => writeln!(self.out, "always @(posedge {}) begin", self.signal(&clock))?,
            None => writeln!(self.out, "always_comb begin")?,
        }
        for ((cell, port), guards) in &self.conflicts {
            let message = format!("Multiple assignment to port `{cell}.{port}'.");
            // A sum, since Icarus misjudges `$onehot0`.
            writeln!(self.out, "  if ({} > 1) $fatal(2, \"{message}\");", guards.join(" + "))?;
        }
        writeln!(self.out, "end")
    }
}

/// The operands of a tree of `|`, from left to right.
fn alternatives(guard: &Guard<Nothing>) -> Vec<&Guard<Nothing>> {
    let mut pending = vec![guard];
    let mut found = Vec::new();
    while let Some(guard) = pending.pop() {
        match guard {
            Guard::Or(left, right) => pending.extend([&**right, &**left]),
            other => found.push(other),
        }
    }
    found
}

fn comparison(operator: &PortComp) -> &'static str {
    match operator {
        PortComp::Eq => "==",
        PortComp::Neq => "!=",
        PortComp::Gt => ">",
        PortComp::Lt => "<",
        PortComp::Geq => ">=",
        PortComp::Leq => "<=",
    }
}
