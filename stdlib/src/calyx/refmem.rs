//! Puts a program's memories back around a design that came by way of FIRRTL or synthesis.
//!
//! Neither loads a memory from a file, so there the memories are ports of `main`. In FIRRTL their
//! shapes ride along in a comment. The Verilog gains a module `main_with_memories`.

use std::fs;

use fud3_executor::{Context, File, NativeResult, Value};

use super::interface::Yxi;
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
    let text = format!("{}{design}\n{}", verilog::PREAMBLE, verilog::Surroundings::of_memories(yxi).module());
    let imports = Source::new(File::project(), String::new(), primitives::import_all().into());
    let program = Loader::new(&NoFiles, &[], &mut Sources::default()).load(imports).map_err(|error| error.message())?;
    Ok(verilog::link(text, wanted, &program.library))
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
