//! One run of the compiler, from source to the chosen backend.

use std::fs;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::thread;

use anyhow::{Context, Result};
use calyx_backend::xilinx::{XilinxInterfaceBackend, XilinxXmlBackend};
use calyx_backend::{Backend, BackendOpt, FirrtlBackend, MlirBackend, ResourcesBackend};
use calyx_ir as ir;
use calyx_utils::{CalyxResult, OutputFile};

use super::flags::{Flags, Mode};
use super::messages::{self, Source};
use super::sources::{Files, Loader, Sources};
use super::{dialect, interface, passes, verilog, warnings};

const THREAD: &str = "calyx";
/// The passes recurse over guards, which grow with the program.
const STACK: usize = 512 << 20;

/// Compiles `root` into the file `out`, and returns warnings.
pub(super) fn compile(root: Source, flags: &Flags, files: &dyn Files, out: &Path) -> Result<Vec<String>> {
    // Positions make the compiler slow, so only a program that fails is compiled with them.
    let attempt = |with_positions| compile_here(root.clone(), flags, files, out, with_positions);
    exclusively(|| attempt(false).or_else(|_| attempt(true)))
}

/// Does work with the Calyx crates, which keep source positions in one unguarded global.
pub(super) fn exclusively<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    // The compiler refuses many programs by panicking. Those become errors, so they are not printed.
    let work = || crate::panics::silenced(work);
    thread::scope(|scope| {
        let worker = thread::Builder::new().name(THREAD.into()).stack_size(STACK).spawn_scoped(scope, work);
        let worker = worker.context("cannot start the Calyx compiler")?;
        worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}

fn compile_here(
    root: Source,
    flags: &Flags,
    files: &dyn Files,
    out: &Path,
    with_positions: bool,
) -> Result<Vec<String>> {
    let mut sources = Sources::default();
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        let mut workspace = Loader::new(files, &flags.lib_path, &mut sources).load(root)?;
        if !with_positions {
            passes::forget_positions(&mut workspace);
        }
        let (lowered, heard) = warnings::during(|| lower(workspace, flags, &sources, out));
        let own = lowered.map_err(|error| messages::located(&format!("{error:?}"), &sources.programs))?;
        Ok(heard.iter().map(|warning| messages::located(warning, &sources.programs).to_string()).chain(own).collect())
    }));
    outcome.unwrap_or_else(|cause| {
        let text = cause.downcast_ref::<String>().map(String::as_str);
        let text = text.or(cause.downcast_ref::<&str>().copied()).unwrap_or_default();
        let text = text.split_once(" failed: ").map_or(text, |(_, reason)| reason.lines().next().unwrap_or(reason));
        Err(messages::located(&format!("the Calyx compiler gave up: {text}"), &sources.programs))
    })
}

fn lower(
    mut workspace: calyx_frontend::Workspace,
    flags: &Flags,
    sources: &Sources,
    out: &Path,
) -> CalyxResult<Vec<String>> {
    let imports = workspace.original_imports.clone();
    passes::run_on_syntax(&mut workspace, flags);
    let mut context = ir::from_ast::ast_to_ir(workspace)?;
    context.bc = ir::BackendConf {
        synthesis_mode: flags.synthesis,
        enable_verification: !flags.disable_verify,
        flat_assign: true,
        emit_primitive_extmodules: flags.emit_primitive_extmodules,
    };
    let warnings = passes::run(&mut context, flags)?;
    let file = OutputFile::File(out.into());
    match flags.backend {
        BackendOpt::Verilog => fs::write(out, verilog::write(&context, sources)?)?,
        BackendOpt::Calyx if flags.compile_mode == Mode::File => {
            context.components.retain(|component| !sources.imported.contains(&component.name));
            let imports: String = imports.iter().flat_map(|import| ["import \"", import, "\";\n"]).collect();
            fs::write(out, imports + &print(&context, Mode::File)?)?;
        }
        BackendOpt::Calyx => fs::write(out, print(&context, Mode::Project)?)?,
        BackendOpt::Yxi => fs::write(out, serde_json::to_string_pretty(&interface::yxi(&context)?)?)?,
        BackendOpt::PrimitiveUses => {
            fs::write(out, serde_json::to_string_pretty(&interface::primitive_uses(&context))?)?
        }
        BackendOpt::Firrtl => FirrtlBackend.run(context, file)?,
        BackendOpt::Mlir => MlirBackend.run(context, file)?,
        BackendOpt::Resources => ResourcesBackend.run(context, file)?,
        BackendOpt::Sexp => {
            return Err(calyx_utils::Error::misc(format!("`-b sexp` is not built in.\n{}", super::NEWER_COMPILER)));
        }
        BackendOpt::Xilinx => XilinxInterfaceBackend.run(context, file)?,
        BackendOpt::XilinxXml => XilinxXmlBackend.run(context, file)?,
        BackendOpt::None => fs::write(out, "")?,
    }
    Ok(warnings)
}

fn print(context: &ir::Context, mode: Mode) -> CalyxResult<String> {
    let mut text = Vec::new();
    ir::Printer::write_context(context, mode == Mode::File, &mut text)?;
    Ok(dialect::from_printer(&String::from_utf8_lossy(&text)))
}
