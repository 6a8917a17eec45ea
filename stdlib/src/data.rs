//! Memory data on its way into a simulation and out again, whichever simulator runs it.

mod compare;
mod decimal;
mod design;
mod file;
mod format;
mod live;
mod load;
mod result;
mod run;
#[cfg(test)]
mod tests;

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;

use fud3_executor::{Context, File, NativeResult, Value};

use crate::builtin::{Builtin, words};
use design::Design;
use file::DataFile;
pub use live::{Memories, MemoryNotation};
use run::Ending;

/// Where a run's hex files and its status stand, in the folder that an op's commands share.
pub(crate) const FOLDER: &str = "sim_data";

pub(crate) const NATIVES: &[Builtin] = &[
    Builtin {
        name: "record-memories",
        doc: "Appends the list of a design's memories to the simulator that was built from it.",
        signature: "{ design : Readable; sim : File; }",
        run: record_memories,
    },
    Builtin {
        name: "data-to-hex",
        doc: "Writes the memories of `sim` into the folder `sim_data`, from `data`: a list of no or one JSON file.",
        signature: "{ sim : Readable; data : [Readable]; }",
        run: data_to_hex,
    },
    Builtin {
        name: "check-run",
        doc: "Passes on what a run under the harness printed, and fails unless the design was done.",
        signature: "{ allow-limit : Bool; }",
        run: check_run,
    },
    Builtin {
        name: "hex-to-dat",
        doc: "Writes the memories and the cycle count that a run left in `sim_data`, as JSON.",
        signature: "{ out : File; }",
        run: hex_to_dat,
    },
    Builtin {
        name: "compare-results",
        doc: "Copies `first` if `second` agrees, and else names the first word that differs.",
        signature: "{ first : Readable; second : Readable; names : [String]; out : File; }",
        run: compare_results,
    },
];

fn data_folder(context: &Context<'_>) -> NativeResult<PathBuf> {
    Ok(context.folder()?.join(FOLDER))
}

fn warn_all(context: &Context<'_>, warnings: Vec<String>) {
    for warning in warnings {
        context.warn(format_args!("warning: {warning}"));
    }
}

fn record_memories(argument: &Value, context: &Context<'_>) -> NativeResult {
    let design = Design::scan(&context.read_text(argument.field("design")?.file()?)?);
    let simulator = context.output_path(argument.field("sim")?.file()?)?;
    Ok(OpenOptions::new().append(true).open(simulator)?.write_all(&design.note()?)?)
}

fn data_to_hex(argument: &Value, context: &Context<'_>) -> NativeResult {
    let simulator = argument.field("sim")?.file()?;
    let design = Design::of_simulator(&context.read(simulator)?);
    let design = design.map_err(|error| format!("{}: {error}", context.name(simulator)))?;
    copy_project_files(&design, context)?;
    load_memories(&design, argument, context)
}

/// A simulator that runs as a command sees only the op's folder, so a file such as a ROM's is copied there.
fn copy_project_files(design: &Design, context: &Context<'_>) -> NativeResult {
    for name in &design.files {
        let copy = context.folder()?.join(name);
        if let Ok(Some(bytes)) = context.find(&File::project().join(name))
            && let Some(folder) = copy.parent()
            && !copy.exists()
        {
            fs::create_dir_all(folder)?;
            fs::write(copy, bytes)?;
        }
    }
    Ok(())
}

/// As `data-to-hex`, for a design that is not compiled yet.
pub(crate) fn load_memories_of(verilog: &str, argument: &Value, context: &Context<'_>) -> NativeResult {
    load_memories(&Design::scan(verilog), argument, context)
}

/// The names and formats of the memories that have been loaded, as JSON.
pub(crate) fn loaded_formats(context: &Context<'_>) -> NativeResult<serde_json::Value> {
    Ok(serde_json::from_slice(&fs::read(data_folder(context)?.join(load::LAYOUT))?)?)
}

fn load_memories(design: &Design, argument: &Value, context: &Context<'_>) -> NativeResult {
    let given = match argument.field("data")?.list()?.first() {
        Some(data) => Some((context.name(data.file()?), file::quote_non_finite(context.read_text(data.file()?)?))),
        None => None,
    };
    let data = given.as_ref().map(|(name, text)| DataFile { name, text });
    warn_all(context, load::write_folder(design, data.as_ref(), &data_folder(context)?)?);
    Ok(())
}

/// Passes on what the design printed, and fails unless the run came to a good end.
fn check_run(argument: &Value, context: &Context<'_>) -> NativeResult {
    let log = fs::read(context.folder()?.join("sim.log")).unwrap_or_default();
    let log = String::from_utf8_lossy(&log);
    run::design_output(&log).for_each(|line| context.warn(line));
    if let Ok(code) = fs::read_to_string(context.folder()?.join("sim.failed")) {
        return Err(format!("the simulator exited with status {}", code.trim()).into());
    }
    if log.lines().any(run::is_error) {
        return Err("the design called $error".into());
    }
    match Ending::read(&data_folder(context)?)? {
        Ending::Done(_) => {}
        Ending::Finish(cycles) => {
            context
                .warn(format_args!("warning: the design called $finish after {cycles} cycles, without raising `done`"));
        }
        Ending::Limit(cycles) => {
            let message = format!("the design was not done after {cycles} cycles, the limit that sim.cycle_limit sets");
            if !argument.field("allow-limit")?.bool()? {
                return Err(message.into());
            }
            context.warn(format_args!("warning: {message}"));
        }
    }
    Ok(())
}

fn hex_to_dat(argument: &Value, context: &Context<'_>) -> NativeResult {
    let folder = data_folder(context)?;
    let (Ending::Done(cycles) | Ending::Limit(cycles) | Ending::Finish(cycles)) = Ending::read(&folder)?;
    let (json, warnings) = result::read_folder(&folder, cycles)?;
    warn_all(context, warnings);
    Ok(context.write(argument.field("out")?.file()?, json)?)
}

fn compare_results(argument: &Value, context: &Context<'_>) -> NativeResult {
    let mut names = words(argument.field("names")?)?.into_iter();
    let mut read = |field| -> NativeResult<_> {
        let file = argument.field(field)?.file()?;
        let name = names.next().filter(|name| !name.is_empty()).unwrap_or_else(|| context.name(file));
        Ok((name, context.read_text(file)?))
    };
    let first = read("first")?;
    let second = read("second")?;
    compare::compare([(&first.0, &first.1), (&second.0, &second.1)])?;
    Ok(context.write(argument.field("out")?.file()?, first.1)?)
}
