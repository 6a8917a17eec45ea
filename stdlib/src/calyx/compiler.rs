//! One run of the compiler, from source to the chosen backend.

use std::fs;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::thread;

use anyhow::{Context, Result, anyhow};
use calyx_backend::xilinx::{XilinxInterfaceBackend, XilinxXmlBackend};
use calyx_backend::{Backend, BackendOpt, FirrtlBackend, MlirBackend, ResourcesBackend};
use calyx_ir as ir;
use calyx_utils::{CalyxResult, Error, OutputFile};

use super::coverage::Plan;
use super::flags::Flags;
use super::messages::Source;
use super::sources::{Files, Loader, Sources};
use super::{elaborate, interface, passes, printer, verilog, warnings};

const THREAD: &str = "calyx";
/// The passes recurse over guards, which grow with the program.
const STACK: usize = 512 << 20;

/// Compiles `root` into the file `out`, and returns warnings.
pub(super) fn compile(root: Source, flags: &Flags, files: &dyn Files, out: &Path) -> Result<Vec<String>> {
    // The Calyx crates refuse some programs by panicking. Those become errors, so they are not printed.
    let work = || crate::panics::silenced(|| compile_here(root, flags, files, out));
    thread::scope(|scope| {
        let worker = thread::Builder::new().name(THREAD.into()).stack_size(STACK).spawn_scoped(scope, work);
        let worker = worker.context("cannot start the Calyx compiler")?;
        worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}

fn compile_here(root: Source, flags: &Flags, files: &dyn Files, out: &Path) -> Result<Vec<String>> {
    warnings::listen();
    let mut sources = Sources::default();
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| -> CalyxResult<_> {
        let program = Loader::new(files, &flags.lib_path, &mut sources).load(root)?;
        let mut context = elaborate::program(program, flags.makes_externals_refs())?;
        context.bc = ir::BackendConf {
            synthesis_mode: flags.synthesis,
            enable_verification: !flags.disable_verify,
            flat_assign: true,
            emit_primitive_extmodules: flags.emit_primitive_extmodules,
        };
        let cells = context.entrypoint().cells.iter();
        let references: Vec<_> = cells.filter(|cell| cell.borrow().is_reference()).cloned().collect();
        let points = if flags.coverage { Plan::make(&mut context, &sources.map) } else { Plan::default() };
        let on_flags = passes::run(&mut context, flags)?;
        emit(context, &references, &points, flags, &sources, out)?;
        Ok(on_flags)
    }));
    let outcome = outcome.unwrap_or_else(|cause| {
        let text = cause.downcast_ref::<String>().map(String::as_str);
        let text = text.or(cause.downcast_ref::<&str>().copied()).unwrap_or_default();
        let text = text.split_once(" failed: ").map_or(text, |(_, reason)| reason.lines().next().unwrap_or(reason));
        Err(Error::misc(format!("the Calyx compiler gave up: {text}")))
    });
    let on_flags = outcome.map_err(|error| anyhow!(sources.map.describe(&error)))?;
    Ok([flags.warnings.clone(), on_flags, warnings::take(&sources.map)].concat())
}

fn emit(
    context: ir::Context,
    references: &[ir::RRC<ir::Cell>],
    points: &Plan,
    flags: &Flags,
    sources: &Sources,
    out: &Path,
) -> CalyxResult<()> {
    let file = OutputFile::File(out.into());
    match flags.backend {
        BackendOpt::Verilog => fs::write(out, verilog::write(&context, sources, references, points)?)?,
        BackendOpt::Calyx => fs::write(out, printer::print(context, flags.compile_mode, sources)?)?,
        BackendOpt::Yxi => fs::write(out, serde_json::to_string_pretty(&interface::yxi(&context)?)?)?,
        BackendOpt::PrimitiveUses => {
            fs::write(out, serde_json::to_string_pretty(&interface::primitive_uses(&context))?)?
        }
        BackendOpt::Firrtl => FirrtlBackend.run(context, file)?,
        BackendOpt::Mlir => MlirBackend.run(context, file)?,
        BackendOpt::Resources => ResourcesBackend.run(context, file)?,
        BackendOpt::Sexp => {
            return Err(Error::misc(format!("calyx.args: `-b sexp` is not built in.\n{}", super::NEWER_COMPILER)));
        }
        BackendOpt::Xilinx => XilinxInterfaceBackend.run(context, file)?,
        BackendOpt::XilinxXml => XilinxXmlBackend.run(context, file)?,
        BackendOpt::None => fs::write(out, "")?,
    }
    Ok(())
}
