//! Writes a lowered program as SystemVerilog.
//!
//! The module, instance and signal names are those of Calyx's own backend. Unlike it, this one
//! takes its library from memory and only the modules in use, shares equal guards, drives what
//! is undefined with 0, and makes its checks at clock edges. So every simulator gives one answer.

mod component;
mod names;
mod surroundings;

use std::collections::HashSet;
use std::fmt::Write;

use calyx_backend::{Backend, VerilogBackend};
use calyx_ir as ir;
use calyx_utils::CalyxResult;
use itertools::Itertools;

use super::coverage::Plan;
use super::primitives::Modules;
use super::sources::Sources;
use names::escape;
pub(super) use surroundings::Surroundings;

/// Calyx leaves widths to Verilog's rules, and its control wires look like loops to a linter.
pub(super) const PREAMBLE: &str = "/* verilator lint_off MULTITOP */ /* verilator lint_off WIDTH */
/* verilator lint_off UNOPTFLAT */ /* verilator lint_off CMPCONST */ /* verilator lint_off UNSIGNED */
";

/// `references` were the `ref` cells of the top component.
pub(super) fn write(
    context: &ir::Context,
    sources: &Sources,
    references: &[ir::RRC<ir::Cell>],
    points: &Plan,
) -> CalyxResult<String> {
    VerilogBackend::validate(context)?;
    let mut text = PREAMBLE.to_owned() + &primitives(context, sources);
    for component in &context.components {
        component::write(component, context, sources, points, &mut text).expect("writing to a string");
    }
    match Surroundings::of(context, references, sources) {
        Some(around) if !context.bc.synthesis_mode => {
            Ok(link(text + &around.definition(), around.modules(), &context.lib))
        }
        _ => Ok(text),
    }
}

/// The user's Verilog files, then each primitive that they or the components instantiate.
fn primitives(context: &ir::Context, sources: &Sources) -> String {
    let files = context.lib.extern_paths().into_iter().filter_map(|path| sources.externs.get(path));
    let text: String = files.flat_map(|file| [file, "\n"]).collect();
    let cells = context.components.iter().flat_map(|component| component.cells.iter());
    let used = cells.filter(|cell| !cell.borrow().is_component()).filter_map(|cell| cell.borrow().type_name());
    link(text, used.unique().map(|name| name.to_string()).sorted().collect(), &context.lib)
}

/// Adds the `wanted` modules, and those that they or the text instantiate, where the text lacks them.
pub(super) fn link(mut text: String, mut wanted: Vec<String>, primitives: &ir::LibrarySignatures) -> String {
    let declared = identifiers(&text).tuple_windows().filter(|&(word, _)| word == "module");
    let mut present: HashSet<String> = declared.map(|(_, name)| name.to_owned()).collect();
    wanted.extend(instantiated(&text));
    let library = Modules::index();
    while let Some(name) = wanted.pop() {
        if !present.insert(name.clone()) {
            continue;
        }
        let inline = primitives.find_primitive(name.as_str()).and_then(inline_module);
        if let Some(module) = inline.map(Into::into).or_else(|| library.get(&name)) {
            wanted.extend(instantiated(&module));
            text += "\n";
            text += &module;
        }
    }
    text
}

fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The words before a `#`, which may name a module, since all of the library's take parameters.
fn instantiated(text: &str) -> impl Iterator<Item = String> {
    let before_hash = text.split('#').filter_map(|part| part.split_whitespace().next_back());
    before_hash.unique().map(str::to_owned)
}

fn inline_module(primitive: &ir::Primitive) -> Option<String> {
    let body = primitive.body.as_ref()?.trim();
    let mut text = format!("module {}", escape(primitive.name.as_ref()));
    if !primitive.params.is_empty() {
        let parameters = primitive.params.iter().map(|name| format!("parameter {name} = 32"));
        write!(text, " #({})", parameters.format(", ")).ok()?;
    }
    let ports = primitive.signature.iter().map(|port| {
        let direction = if port.direction == ir::Direction::Input { "input" } else { "output" };
        let range = match port.width {
            ir::Width::Const { value } => range(value),
            ir::Width::Param { value } => format!("[{value}-1:0] "),
        };
        format!("\n  {direction} logic {range}{}", escape(port.name().as_ref()))
    });
    write!(text, " ({}\n);\n  {body}\nendmodule\n", ports.format(",")).ok()?;
    Some(text)
}

/// The parameters of an instance, and a space after them.
fn parameters<'a>(values: impl Iterator<Item = (&'a str, u64)>) -> String {
    // A bare number has 32 bits and a sign.
    let size = |value: u64| if i32::try_from(value).is_ok() { "" } else { "64'd" };
    let bindings = values.map(|(name, value)| format!(".{name}({}{value})", size(value))).join(", ");
    if bindings.is_empty() { bindings } else { format!("#({bindings}) ") }
}

/// The path of the array inside a cell, if that is a memory.
fn memory_array(cell: &ir::Cell, context: &ir::Context, sources: &Sources) -> Option<&'static str> {
    let kind = cell.type_name()?;
    if !kind.as_ref().contains("mem") {
        return None;
    }
    // In a Calyx checkout's library, these wrap a memory of one dimension.
    let wraps = matches!(kind.as_ref().split_once("_mem_d"), Some(("seq" | "dyn", "2" | "3" | "4")));
    let is_users = context.lib.prim_infos().iter().any(|info| {
        matches!(info, ir::PrimitiveInfo::Extern { path, primitives, .. }
            if primitives.contains_key(&kind) && sources.externs.contains_key(path))
    });
    Some(if wraps && is_users { "mem.mem" } else { "mem" })
}

/// Loads each memory's array from the folder that `+DATA=` names, and saves it there at the end.
fn memory_files(arrays: &[(&str, String)], folder: &str, out: &mut String) -> std::fmt::Result {
    if arrays.is_empty() {
        return Ok(());
    }
    writeln!(out, "string {folder};\ninitial begin")?;
    writeln!(out, "  if (!$value$plusargs(\"DATA=%s\", {folder})) {folder} = \".\";")?;
    for (name, array) in arrays {
        writeln!(out, "  $readmemh({{{folder}, \"/{name}.dat\"}}, {array});")?;
    }
    writeln!(out, "end\nfinal begin")?;
    for (name, array) in arrays {
        writeln!(out, "  $writememh({{{folder}, \"/{name}.out\"}}, {array});")?;
    }
    writeln!(out, "end")
}

fn range(width: u64) -> String {
    if width > 1 { format!("[{}:0] ", width - 1) } else { String::new() }
}
