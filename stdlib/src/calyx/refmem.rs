//! Puts a program's memories back around a design that came by way of FIRRTL or synthesis.
//!
//! Neither loads a memory from a file, so there the memories are ports of `main`. In FIRRTL their
//! shapes ride along in a comment. The Verilog gains a module `main_with_memories`.

use std::fmt::Write;
use std::fs;

use fud3_executor::{Context, File, NativeResult, Value};
use itertools::Itertools;

use super::interface::{Memory, MemoryType, Yxi};
use super::messages::Source;
use super::sources::{Files, Loader, Sources};
use super::{primitives, verilog};

const MARK: &str = "\n; fud3 memories 1 ";

pub(super) fn note(argument: &Value, context: &Context<'_>) -> NativeResult {
    let yxi: Yxi = serde_json::from_str(&context.read_text(argument.field("yxi")?.file()?)?)?;
    let firrtl = context.output_path(argument.field("firrtl")?.file()?)?;
    let text = fs::read_to_string(&firrtl)? + MARK + &serde_json::to_string(&yxi)? + "\n";
    Ok(fs::write(firrtl, text)?)
}

/// Completes the Verilog that a compiler made of the FIRRTL.
pub(super) fn link(argument: &Value, context: &Context<'_>) -> NativeResult {
    let firrtl = argument.field("firrtl")?.file()?;
    let yxi = noted(&context.read_text(firrtl)?, &context.name(firrtl))?;
    let path = context.output_path(argument.field("verilog")?.file()?)?;
    Ok(fs::write(&path, complete(&fs::read_to_string(&path)?, &yxi, Vec::new())?)?)
}

/// Writes the Verilog that the built-in simulator needs beside a circuit, or beside a netlist with these memories.
pub(super) fn surround(argument: &Value, context: &Context<'_>) -> NativeResult {
    let (yxi, externals) = match argument.get("firrtl") {
        Some(firrtl) => {
            let text = context.read_text(firrtl.file()?)?;
            let names = text.lines().filter_map(|line| line.trim().strip_prefix("defname = "));
            (noted(&text, &context.name(firrtl.file()?))?, names.map(str::to_owned).collect())
        }
        None => (serde_json::from_str(&context.read_text(argument.field("yxi")?.file()?)?)?, Vec::new()),
    };
    Ok(context.write(argument.field("out")?.file()?, complete("", &yxi, externals)?)?)
}

fn noted(firrtl: &str, name: &str) -> NativeResult<Yxi> {
    Ok(match firrtl.rsplit_once(MARK) {
        Some((_, json)) => serde_json::from_str(json).map_err(|error| format!("{name}: {error}"))?,
        None => Yxi { toplevel: "main".into(), memories: Vec::new() },
    })
}

/// Adds the wrapper, and the primitives that are `wanted` or instantiated.
fn complete(design: &str, yxi: &Yxi, wanted: Vec<String>) -> NativeResult<String> {
    let text = format!("{}{design}\n{}", verilog::PREAMBLE, wrapper(yxi)?);
    let imports = Source::new(File::project(), String::new(), primitives::import_all().into());
    let program = Loader::new(&NoFiles, &[], &mut Sources::default()).load(imports).map_err(|error| error.message())?;
    Ok(verilog::link(text, wanted, &program.library))
}

/// The wrapper as a macro, which only the harness expands. To any other bench, `main` stays the top.
pub(super) fn surroundings_macro(yxi: &Yxi) -> String {
    format!("`define FUD3_SURROUNDINGS {}\n", wrapper(yxi).expect("writing to a string").split_whitespace().join(" "))
}

struct NoFiles;

impl Files for NoFiles {
    fn find(&self, _: &File) -> std::io::Result<Option<Vec<u8>>> {
        Ok(None)
    }

    fn name(&self, file: &File) -> String {
        file.path().display().to_string()
    }
}

fn wrapper(yxi: &Yxi) -> Result<String, std::fmt::Error> {
    let mut text = String::from(
        "/* verilator lint_off PINMISSING */\nmodule main_with_memories (input logic clk, reset, go, output logic done);\n",
    );
    let mut connections = String::new();
    for memory in &yxi.memories {
        let (name, ports) = (&memory.name, ports(memory));
        for (port, width) in &ports {
            writeln!(text, "  logic [{width}-1:0] {name}_{port};")?;
            write!(connections, ", .{name}_{port}({name}_{port})")?;
        }
        let kind = match memory.memory_type {
            MemoryType::Combinational => "comb",
            MemoryType::Sequential => "seq",
            MemoryType::Dynamic => "dyn",
        };
        let dimensions = memory.dimension_sizes.len();
        let axes = memory.dimension_sizes.iter().zip(&memory.idx_sizes).enumerate().map(|(axis, (size, bits))| {
            let prefix = if dimensions == 1 { String::new() } else { format!("D{axis}_") };
            format!(".{prefix}SIZE({size}), .{prefix}IDX_SIZE({bits})")
        });
        let wires = ports.iter().map(|(port, _)| format!(".{port}({name}_{port})")).format(", ");
        writeln!(text, "  {kind}_mem_d{dimensions} #(.WIDTH({}), {})", memory.data_width, axes.format(", "))?;
        writeln!(text, "    {name} (.clk(clk), .reset(reset), {wires});")?;
    }
    writeln!(text, "  {} kernel (.clk(clk), .reset(reset), .go(go), .done(done){connections});", yxi.toplevel)?;
    let arrays: Vec<_> = yxi.memories.iter().map(|memory| (&*memory.name, format!("{}.mem", memory.name))).collect();
    verilog::memory_files(&arrays, "DATA", &mut text)?;
    Ok(text + "endmodule\n")
}

fn ports(memory: &Memory) -> Vec<(String, u64)> {
    let addresses = memory.idx_sizes.iter().enumerate().map(|(axis, &bits)| (format!("addr{axis}"), bits));
    let enable = (memory.memory_type != MemoryType::Combinational).then_some(("content_en", 1));
    let others = [("write_data", memory.data_width), ("read_data", memory.data_width), ("write_en", 1), ("done", 1)];
    addresses.chain(others.into_iter().chain(enable).map(|(port, width)| (port.into(), width))).collect()
}
