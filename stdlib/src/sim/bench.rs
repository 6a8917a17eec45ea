//! Runs a compiled test bench: on the user's terminal in a console action, and otherwise as a cached step.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use fud3_executor::{Context, NativeResult, Value};
use fud3_sim::{Design, Engine, Settings};

use super::{Run, designs, private_files, status, suite};

/// How many bytes from the end of a failed bench's log are shown.
const TAIL: u64 = 4096;

pub(super) fn run(argument: &Value, context: &Context<'_>) -> NativeResult {
    let output = |field| -> NativeResult<_> {
        Ok(argument.get(field).map(Value::file).transpose()?.map(|file| context.output_path(file)).transpose()?)
    };
    let log = output("log")?;
    let mut wave = output("wave")?;
    if let Some(path) = Run::read(argument)?.wave_path {
        wave = Some(context.console_folder().ok_or("only a console op may set `wave-path`")?.join(path));
    }
    if argument.get("wave").is_some() {
        context.keep_outputs();
    }
    if argument.get("coverage-path").is_some() && context.console_folder().is_none() {
        return Err("only a console op may set `coverage-path`".into());
    }
    let log_file = log.as_ref().map(std::fs::File::create).transpose()?;
    let stdout = || -> io::Result<Box<dyn Write + Send>> {
        Ok(if let Some(file) = &log_file { Box::new(file.try_clone()?) } else { context.stdout() })
    };

    let bench = argument.field("bench")?.file()?;
    let bytes = context.read(bench)?;
    let ran = if suite::is_saved(&bytes) && wave.is_none() {
        suite::run(&bytes, &mut stdout()?, |design| {
            run_design(
                design,
                settings(argument, context)?.stdout(stdout()?).announce_finish(false),
                None,
                argument,
                context,
            )
        })
    } else {
        let design = designs::load(&context.name(bench), &bytes)?;
        run_design(&design, settings(argument, context)?.stdout(stdout()?), wave, argument, context)
    };
    if let (Err(_), Some(log)) = (&ran, &log) {
        context.stderr().write_all(&tail(log)?)?;
    }
    ran?;
    // An action needs an output, even one that only prints.
    Ok(argument.get("done").map(Value::file).transpose()?.map_or(Ok(()), |done| context.write(done, []))?)
}

fn settings(argument: &Value, context: &Context<'_>) -> NativeResult<Settings> {
    Ok(super::settings(argument, context)?.stderr(context.stderr()))
}

fn run_design(
    design: &Design,
    mut settings: Settings,
    wave: Option<PathBuf>,
    argument: &Value,
    context: &Context<'_>,
) -> NativeResult {
    if let Some(wave) = &wave {
        settings = settings.waveform(wave);
    }
    let run = Run::read(argument)?;
    if run.explain {
        context.warn(explanation(design, &settings)?);
    }
    let simulate = |settings: Settings| match run.dump.as_deref() {
        None => Ok(design.start(settings)?.run()?),
        Some(stage) => dump(design, settings, stage, context),
    };
    match context.console_folder() {
        Some(folder) => {
            let settings = settings.folder(folder).shell(true).stdin(io::stdin());
            let is_logged = argument.get("log").is_some();
            simulate(if is_logged { settings } else { status::show(settings, design.precision()) })
        }
        None => private_files::serve(argument, context, wave, |locate| {
            simulate(settings.locate(locate).announce_finish(false))
        }),
    }
}

/// What `--explain` says.
pub fn explanation(design: &Design, settings: &Settings) -> NativeResult<String> {
    let lines = design.explain(settings)?;
    Ok(match lines.len() {
        0 => "All combinational and clocked logic runs as machine code.".to_owned(),
        _ => format!("These stay in the interpreter:\n  {}", lines.join("\n  ")),
    })
}

/// Only a run shows which versions are worth compiling, and it waits for each so that the same ones always are.
fn dump(design: &Design, settings: Settings, stage: &str, context: &Context<'_>) -> NativeResult {
    if stage != "versions" {
        return Ok(context.stdout().write_all(design.dump(stage, &settings)?.as_bytes())?);
    }
    let mut simulation = design.start(settings.engine(Engine::Jit))?;
    let ran = simulation.run();
    context.stdout().write_all(simulation.versions()?.as_bytes())?;
    Ok(ran?)
}

/// The last whole lines of a file.
fn tail(path: &Path) -> io::Result<Vec<u8>> {
    let mut file = std::fs::File::open(path)?;
    let start = file.metadata()?.len().saturating_sub(TAIL);
    file.seek(SeekFrom::Start(start))?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    if start > 0
        && let Some(cut) = bytes.iter().position(|&byte| byte == b'\n')
    {
        bytes.splice(..cut, *b"...");
    }
    Ok(bytes)
}
