//! The simulator through its public interface. Every design runs on both engines.

mod api;
mod assertions;
mod builder;
mod cases;
mod coverage;
mod debug;
mod diagnostics;
mod explain;
mod failures;
mod firrtl;
mod flags;
mod ir_text;
mod lint;
mod lowering;
mod machine_code;
mod mistakes;
mod mixing;
mod mutation;
mod netlists;
mod optimizations;
mod random;
#[cfg(feature = "veryl")]
mod veryl;
mod wasm;

use std::io::Write;
use std::process::Command;

use fud3_sim::{Captured, Design, Engine, Settings, Sources};

const ENGINES: [Engine; 2] = [Engine::Interpreter, Engine::Jit];

/// Compiles one text, which messages call `t.sv`.
fn compile(text: &str) -> fud3_sim::Result<Design> {
    Sources::new().text("t.sv", text).compile()
}

/// Whether a tool that answers to `-V` is installed. A test that is skipped for lack of it says so.
fn have(tool: &str) -> bool {
    // Under QEMU a missing program seems to start, and then fails.
    let found = Command::new(tool).arg("-V").output().is_ok_and(|output| output.status.success());
    if !found {
        assert!(std::env::var_os("CI").is_none(), "`{tool}` must be on PATH in CI");
        // Unlike `eprintln!`, this is shown for a test that passes.
        std::io::stderr().write_all(format!("skipped: `{tool}` is not on PATH\n").as_bytes()).unwrap();
    }
    found
}

/// What a run printed, and its error if it had one.
#[derive(Debug, PartialEq)]
struct Run {
    printed: String,
    error: Option<String>,
}

/// Runs a design to its end, in a folder of its own.
fn run(design: &Design, settings: Settings) -> Run {
    let out = Captured::default();
    let folder = tempfile::tempdir().unwrap();
    let settings = settings.stdout(out.clone()).stderr(std::io::sink()).folder(folder.path());
    let ended = design.start(settings).and_then(|mut simulation| simulation.run());
    Run { printed: out.take(), error: ended.err().map(|error| error.to_string()) }
}

/// The settings under which machine code is at its most optimized.
fn optimized() -> Settings {
    Settings::new().engine(Engine::Jit).prune(true).stress(true)
}

/// Runs a design on both engines, which must agree.
#[track_caller]
fn run_on_both(design: &Design) -> Run {
    let reference = run(design, Settings::new().engine(Engine::Interpreter));
    assert_eq!(run(design, optimized()), reference, "machine code (left) differs from the interpreter");
    reference
}
