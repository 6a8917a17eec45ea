//! The Calyx compiler as a native: today's language, on the IR of the published 0.7.1 crates.

mod axi;
mod checks;
mod compiler;
mod coverage;
mod elaborate;
mod flags;
mod interface;
mod messages;
mod passes;
mod primitives;
mod printer;
mod probes;
mod refmem;
mod sources;
mod stage;
mod statements;
#[cfg(test)]
mod tests;
mod verilog;
mod warnings;

use fud3_executor::{Context, File, NativeResult, Value};

use crate::builtin::{Builtin, words};
use flags::Flags;
use messages::Source;

const NEWER_COMPILER: &str = "Set calyx.base or calyx.exe to use Calyx's own compiler in place of the built-in one.";

pub(crate) const NATIVES: &[Builtin] = &[
    Builtin {
        name: "calyx",
        doc: "Runs the built-in Calyx compiler on `src`, with the flags in `args`.",
        signature: "{ src : Readable; out : File; args : [String]; }",
        run: compile,
    },
    Builtin {
        name: "stage-calyx",
        doc: "Writes a Calyx program and its imports into the op's folder as `name`, for an outside compiler.",
        signature: "{ src : Readable; name : String; args : [String]; }",
        run: stage::run,
    },
    Builtin {
        name: "check-static-axi",
        doc: "Refuses a program whose memories, listed in `yxi`, the static AXI wrapper cannot take.",
        signature: "{ src : Readable; yxi : Readable; }",
        run: axi::check_static,
    },
    Builtin {
        name: "note-memories",
        doc: "Notes in a FIRRTL file the memories that `yxi` describes.",
        signature: "{ yxi : Readable; firrtl : File; }",
        run: refmem::note,
    },
    Builtin {
        name: "link-memories",
        doc: "Adds to `verilog` the memories that are noted in `firrtl`.",
        signature: "{ firrtl : Readable; verilog : File; }",
        run: refmem::link,
    },
    Builtin {
        name: "surround",
        doc: "Writes the Verilog that holds a Calyx design's memories, from `firrtl` or `yxi`.",
        signature: "{ firrtl? : Readable; yxi? : Readable; out : File; } -> Command",
        run: refmem::surround,
    },
];

fn compile(argument: &Value, context: &Context<'_>) -> NativeResult {
    let flags = Flags::from_words(&words(argument.field("args")?)?)?;
    let file = argument.field("src")?.file()?;
    let root = Source::new(file.clone(), context.name(file), context.read(file)?);
    let out = context.output_path(argument.field("out")?.file()?)?;
    for warning in compiler::compile(root, &flags, context, &out)? {
        context.warn(format_args!("warning: {warning}"));
    }
    Ok(())
}

impl sources::Files for Context<'_> {
    fn find(&self, file: &File) -> std::io::Result<Option<Vec<u8>>> {
        Context::find(self, file)
    }

    fn name(&self, file: &File) -> String {
        Context::name(self, file)
    }
}
