//! The module that fits a design to the simulation harness.
//!
//! The harness knows only `clk`, `reset`, `go` and `done`. So a top component whose `ref` cells have become
//! ports, or whose interface has other names, runs inside a module that holds those cells and has those names.

use std::fmt::{Result, Write};

use calyx_ir::{self as ir, Attribute, BoolAttr, CellType, NumAttr, RRC};
use itertools::Itertools;

use super::names::escape;
use super::{memory_array, memory_files, parameters};
use crate::calyx::interface::{Memory, MemoryType, Yxi};
use crate::calyx::sources::Sources;

/// Each signal of the harness, and the attribute of the port that takes it.
const SIGNALS: [(&str, Attribute); 4] = [
    ("clk", Attribute::Bool(BoolAttr::Clk)),
    ("reset", Attribute::Bool(BoolAttr::Reset)),
    ("go", Attribute::Num(NumAttr::Go)),
    ("done", Attribute::Num(NumAttr::Done)),
];

const CLOCKING: &[(&str, Attribute)] = SIGNALS.split_at(2).0;

/// A port, and the signal of the harness that it takes.
type Connection = (String, &'static str);

pub(in crate::calyx) struct Surroundings {
    top: String,
    interface: Vec<Connection>,
    instances: Vec<Instance>,
}

/// A cell outside the top component. Its port `p` meets the component's `{name}_p`.
struct Instance {
    name: String,
    module: String,
    parameters: Vec<(String, u64)>,
    clocking: Vec<Connection>,
    /// The other ports, with their widths.
    ports: Vec<(String, u64)>,
    /// The path of the array inside a memory.
    array: Option<&'static str>,
}

fn by_name(signals: &[(&'static str, Attribute)]) -> Vec<Connection> {
    signals.iter().map(|&(signal, _)| (signal.to_owned(), signal)).collect()
}

fn by_attribute(cell: &ir::Cell, signals: &[(&'static str, Attribute)]) -> Vec<Connection> {
    let marked = |&(signal, key): &(&'static str, Attribute)| {
        let port = cell.ports.iter().find(|port| port.borrow().has_attribute(key))?;
        Some((port.borrow().name.to_string(), signal))
    };
    signals.iter().filter_map(marked).collect()
}

impl Surroundings {
    /// For a design that came by way of FIRRTL or synthesis, of which only the memories' shapes are known.
    pub fn of_memories(yxi: &Yxi) -> Self {
        let instances = yxi.memories.iter().map(Instance::of_memory).collect();
        Self { top: yxi.toplevel.clone(), interface: by_name(&SIGNALS), instances }
    }

    /// `references` were the top component's `ref` cells. Gives none if the harness needs none.
    pub(super) fn of(context: &ir::Context, references: &[RRC<ir::Cell>], sources: &Sources) -> Option<Self> {
        let signature = context.entrypoint().signature.borrow();
        let mut interface = by_attribute(&signature, &SIGNALS);
        // Calyx's own harness goes by the names, so a program may rely on a `done` that is not marked.
        for (port, signal) in &mut interface {
            if signature.find(*signal).is_some_and(|named| named.borrow().width == 1) {
                *port = (*signal).to_owned();
            }
        }
        let is_renamed = interface.iter().any(|(port, signal)| port != signal);
        if interface.len() < SIGNALS.len() || references.is_empty() && !is_renamed {
            return None;
        }
        let instances = references.iter().map(|cell| Instance::of(&cell.borrow(), context, sources)).collect();
        Some(Self { top: context.entrypoint.to_string(), interface, instances })
    }

    pub fn module(&self) -> String {
        let mut text = String::new();
        self.write(&mut text).expect("writing to a string");
        text
    }

    /// The modules that it instantiates, beside the top component.
    pub(super) fn modules(&self) -> Vec<String> {
        self.instances.iter().map(|instance| instance.module.clone()).collect()
    }

    /// Only the harness expands this macro. To any other bench, the top component stays the top.
    pub(super) fn definition(&self) -> String {
        format!("`define FUD3_SURROUNDINGS {}\n", self.module().split_whitespace().join(" "))
    }

    fn write(&self, out: &mut String) -> Result {
        writeln!(out, "/* verilator lint_off PINMISSING */")?;
        writeln!(out, "module main_with_memories (input logic clk, reset, go, output logic done);")?;
        let connect = |(port, signal): &Connection| format!(".{}({signal})", escape(port));
        let mut outer: Vec<String> = self.interface.iter().map(connect).collect();
        let mut arrays = Vec::new();
        for instance in &self.instances {
            let mut inner: Vec<String> = instance.clocking.iter().map(connect).collect();
            for (port, width) in &instance.ports {
                let wire = escape(&format!("{}_{port}", instance.name)).into_owned();
                writeln!(out, "  logic [{width}-1:0] {wire};")?;
                inner.push(format!(".{}({wire})", escape(port)));
                outer.push(format!(".{wire}({wire})"));
            }
            let name = escape(&instance.name);
            let parameters = parameters(instance.parameters.iter().map(|(name, value)| (&**name, *value)));
            writeln!(out, "  {} {parameters}{name} ({});", escape(&instance.module), inner.join(", "))?;
            arrays.extend(instance.array.map(|array| (&*instance.name, format!("{name}.{array}"))));
        }
        writeln!(out, "  {} kernel ({});", escape(&self.top), outer.join(", "))?;
        memory_files(&arrays, "DATA", out)?;
        writeln!(out, "endmodule")
    }
}

impl Instance {
    fn of_memory(memory: &Memory) -> Self {
        let dimensions = memory.dimension_sizes.len();
        let mut parameters = vec![("WIDTH".to_owned(), memory.data_width)];
        let mut ports = Vec::new();
        for (axis, (&size, &bits)) in memory.dimension_sizes.iter().zip(&memory.idx_sizes).enumerate() {
            let prefix = if dimensions == 1 { String::new() } else { format!("D{axis}_") };
            parameters.extend([(format!("{prefix}SIZE"), size), (format!("{prefix}IDX_SIZE"), bits)]);
            ports.push((format!("addr{axis}"), bits));
        }
        ports.extend(["write_data", "read_data"].map(|port| (port.to_owned(), memory.data_width)));
        ports.extend(["write_en", "done"].map(|port| (port.to_owned(), 1)));
        let kind = match memory.memory_type {
            MemoryType::Combinational => "comb",
            MemoryType::Sequential => "seq",
            MemoryType::Dynamic => "dyn",
        };
        if memory.memory_type != MemoryType::Combinational {
            ports.push(("content_en".to_owned(), 1));
        }
        Self {
            name: memory.name.clone(),
            module: format!("{kind}_mem_d{dimensions}"),
            parameters,
            clocking: by_name(CLOCKING),
            ports,
            array: Some("mem"),
        }
    }

    fn of(cell: &ir::Cell, context: &ir::Context, sources: &Sources) -> Self {
        let parameters = match &cell.prototype {
            CellType::Primitive { param_binding, .. } => &param_binding[..],
            _ => &[],
        };
        let ports = cell.ports.iter().map(|port| port.borrow());
        let ports = ports.filter(|port| !port.has_attribute(BoolAttr::Clk) && !port.has_attribute(BoolAttr::Reset));
        Self {
            name: cell.name().to_string(),
            module: cell.type_name().unwrap_or_default().to_string(),
            parameters: parameters.iter().map(|(name, value)| (name.to_string(), *value)).collect(),
            clocking: by_attribute(cell, CLOCKING),
            ports: ports.map(|port| (port.name.to_string(), port.width)).sorted().collect(),
            array: if cell.is_component() { None } else { memory_array(cell, context, sources) },
        }
    }
}
