//! The natives of the built-in simulator.

mod bench;
mod c;
mod compile;
mod designs;
mod harness;
mod lint;
mod page;
mod private_files;
mod profile;
mod status;
mod steps;
mod suite;

use std::sync::Arc;

use fud3_executor::{Context, Memo, NativeResult, Value};
use fud3_sim::{CodeCache, Settings};

pub use self::bench::explanation;
pub use self::c::{CLibrary, calls_c};
pub use self::steps::{PlannedRun, Run, compile_step};
use crate::builtin::{Builtin, words};

pub(crate) const NATIVES: &[Builtin] = &[
    Builtin {
        name: "sim-compile",
        doc: "Compiles sources, or those of a file list, for the built-in simulator.",
        signature: "{ sources? : [Readable]; design? : Readable; around? : Readable; harness? : Readable; \
                    list? : Readable; rooted? : Bool; extension? : String; flags? : [String]; color? : Bool; \
                    out : File; } -> Command",
        run: compile::run,
    },
    Builtin {
        name: "sim-lint",
        doc: "Checks sources, or those of a file list, and writes the warnings.",
        signature: "{ sources? : [Readable]; design? : Readable; list? : Readable; rooted? : Bool; \
                    flags? : [String]; out : File; } -> Command",
        run: lint::run,
    },
    Builtin {
        name: "sim-print",
        doc: "Writes the intermediate representation of a compiled bench.",
        signature: "{ bench : Readable; out : File; } -> Command",
        run: compile::print,
    },
    Builtin {
        name: "sim-headers",
        doc: "Writes the headers that the C of a compiled bench may include, in a folder.",
        signature: "{ bench : Readable; class? : String; out : File; } -> Command",
        run: c::write_headers,
    },
    Builtin {
        name: "sim-run",
        doc: "Runs a compiled bench, and writes what it prints to `log` and every signal to `wave`.",
        signature: "{ bench : Readable; log? : File; wave? : File; wave-path? : String; done? : File; \
                    coverage? : File; coverage-path? : String; \
                    files? : [{ name : String; file : Readable; }]; \
                    plusargs? : [String]; seed? : Int; stop-ok? : Bool; explain? : Bool; dump? : String; \
                    engine? : String; disable? : [String]; } -> Command",
        run: bench::run,
    },
    Builtin {
        name: "run-if-native",
        doc: "Runs `sim` on `sim_data` if the built-in simulator compiled it, and else does nothing.",
        signature: "{ sim : Readable; limit : Int; waves : [File]; coverage? : File; \
                    files? : [{ name : String; file : Readable; }]; engine? : String; disable? : [String]; } -> Command",
        run: harness::run,
    },
    Builtin {
        name: "sim-profile",
        doc: "Runs a Calyx design that has probes on `sim_data`, and draws where the cycles go.",
        signature: "{ sim : Readable; limit : Int; files? : [{ name : String; file : Readable; }]; \
                    engine? : String; disable? : [String]; out : File; } -> Command",
        run: profile::run,
    },
    Builtin {
        name: "bench-page",
        doc: "Makes a page in which a compiled design runs.",
        signature: "{ bench : Readable; files? : [{ name : String; file : Readable; }]; \
                    plusargs? : [String]; seed? : Int; out : File; } -> Command",
        run: page::from_bench,
    },
    Builtin {
        name: "verilog-page",
        doc: "Compiles a design, and makes a page in which it runs.",
        signature: "{ sources? : [Readable]; design : Readable; flags? : [String]; data : [Readable]; \
                    files? : [{ name : String; file : Readable; }]; \
                    plusargs? : [String]; seed? : Int; out : File; } -> Command",
        run: page::from_verilog,
    },
];

/// A list of strings that may be absent.
fn optional_words(argument: &Value, field: &str) -> NativeResult<Vec<String>> {
    argument.get(field).map_or(Ok(Vec::new()), words)
}

/// What every run in a build is set up with.
fn settings(argument: &Value, context: &Context<'_>) -> NativeResult<Settings> {
    let mut settings = Settings::new().prune(true).cancel(context.cancel().flag());
    if let Some(file) = argument.get("coverage") {
        settings = settings.coverage(context.output_path(file.file()?)?);
    }
    Run::read(argument)?.apply(settings.code_cache(Arc::new(MachineCode(context.memo()))))
}

/// Keeps machine code in a build's cache.
pub struct MachineCode(pub Memo);

impl CodeCache for MachineCode {
    fn get(&self, key: &str) -> Option<Vec<u8>> {
        self.0.get(key.as_bytes())
    }

    fn put(&self, key: &str, bytes: &[u8]) {
        self.0.put(key.as_bytes(), bytes);
    }
}
