//! Makes the page in which a design runs: its WebAssembly module, with the scripts in `stdlib/pages/sim/`.

use std::path::Path;

use fud3_executor::{Context, NativeResult, Value};
use fud3_sim::{Design, Settings};
use serde_json::json;

use super::{compile, designs, optional_words, private_files};
use crate::data;
use crate::pages::{COMMON, Page, VIEWER, assets};

/// Calyx's Verilog has this, from either compiler.
const FROM_CALYX: &str = "// COMPONENT START: main";

pub(super) fn from_bench(argument: &Value, context: &Context<'_>) -> NativeResult {
    let bench = argument.field("bench")?.file()?;
    let design = designs::load(&context.name(bench), &context.read(bench)?)?;
    write(&design, Settings::new(), &json!([]), argument, context)
}

/// A Calyx program has the top `main` and two states, and its memories start as `data` says.
pub(super) fn from_verilog(argument: &Value, context: &Context<'_>) -> NativeResult {
    let verilog = context.read(argument.field("design")?.file()?)?;
    let verilog = String::from_utf8_lossy(&verilog);
    let mut flags = optional_words(argument, "flags")?;
    let mut settings = Settings::new();
    let mut memories = json!([]);
    if verilog.contains(FROM_CALYX) {
        if !flags.iter().any(|flag| flag.starts_with("--top") || flag.starts_with("-s") && flag != "-sv") {
            flags.extend(["--top", "main"].map(String::from));
        }
        flags.insert(0, "--two-state".into());
        data::load_memories_of(&verilog, argument, context)?;
        memories = data::loaded_formats(context)?;
        settings = settings.plusarg(format!("DATA={}", data::FOLDER));
    }
    write(&compile::design(argument, flags, context)?, settings, &memories, argument, context)
}

/// `memories` has the formats of those in the data file.
fn write(
    design: &Design,
    settings: Settings,
    memories: &serde_json::Value,
    argument: &Value,
    context: &Context<'_>,
) -> NativeResult {
    let settings =
        super::Run::read(argument)?.apply(settings)?.cancel(context.cancel().flag()).stderr(context.stderr());
    let folder = context.folder()?.to_path_buf();
    private_files::serve(argument, context, None, |locate| {
        let locate = move |path: &Path, writes| match path.starts_with(data::FOLDER) && folder.join(path).exists() {
            true => folder.join(path),
            false => locate(path, writes),
        };
        let module = design.to_wasm(settings.locate(locate))?;
        let own = assets![
            "sim/sim.css",
            "sim/machine.js",
            "sim/numbers.js",
            "sim/format.js",
            "sim/design.js",
            "sim/recorder.js",
            "sim/bench.js",
            "sim/log.js",
            "sim/memories.js",
            "sim/ports.js",
            "sim/runner.js",
            "sim/main.js",
        ];
        let page = Page::new("Simulation", &[COMMON, VIEWER, own]).bytes("module", &module).json("memories", memories);
        Ok(context.write(argument.field("out")?.file()?, page.finish())?)
    })
}
