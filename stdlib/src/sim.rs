//! The natives of the built-in simulator.

mod bench;
mod compile;
mod designs;
mod harness;
mod lint;
mod page;
mod private_files;
mod profile;
mod steps;
mod suite;

use std::sync::Arc;

use fud3_executor::{Context, Memo, NativeResult, Value};
use fud3_sim::{CodeCache, Settings};

pub use self::steps::{PlannedRun, Run, compile_step};
use crate::builtin::{Builtin, words};

pub(crate) const NATIVES: &[Builtin] = &[
    Builtin {
        name: "sim-compile",
        signature: "{ sources? : [Readable]; design? : Readable; around? : Readable; harness? : Readable; \
                    list? : Readable; rooted? : Bool; extension? : String; flags? : [String]; color? : Bool; \
                    out : File; } -> Command",
        run: compile::run,
    },
    Builtin {
        name: "sim-lint",
        signature: "{ sources? : [Readable]; design? : Readable; list? : Readable; rooted? : Bool; \
                    flags? : [String]; out : File; } -> Command",
        run: lint::run,
    },
    Builtin { name: "sim-print", signature: "{ bench : Readable; out : File; } -> Command", run: compile::print },
    Builtin {
        name: "sim-run",
        signature: "{ bench : Readable; log? : File; wave? : File; wave-path? : String; done? : File; \
                    plusargs? : [String]; seed? : Int; stop-ok? : Bool; explain? : Bool; \
                    engine? : String; disable? : [String]; } -> Command",
        run: bench::run,
    },
    Builtin {
        name: "run-if-native",
        signature: "{ sim : Readable; limit : Int; waves : [File]; engine? : String; disable? : [String]; } -> Command",
        run: harness::run,
    },
    Builtin {
        name: "sim-profile",
        signature: "{ sim : Readable; limit : Int; engine? : String; disable? : [String]; out : File; } -> Command",
        run: profile::run,
    },
    Builtin {
        name: "bench-page",
        signature: "{ bench : Readable; plusargs? : [String]; seed? : Int; out : File; } -> Command",
        run: page::from_bench,
    },
    Builtin {
        name: "verilog-page",
        signature: "{ sources? : [Readable]; design : Readable; flags? : [String]; data : [Readable]; \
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
    let settings = Settings::new().prune(true).cancel(context.cancel().flag());
    Run::read(argument)?.apply(settings.code_cache(Arc::new(MachineCode(context.memo()))))
}

struct MachineCode(Memo);

impl CodeCache for MachineCode {
    fn get(&self, key: &str) -> Option<Vec<u8>> {
        self.0.get(key.as_bytes())
    }

    fn put(&self, key: &str, bytes: &[u8]) {
        self.0.put(key.as_bytes(), bytes);
    }
}
