//! Runs a Calyx design that was compiled with the harness.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use fud3_executor::{Context, NativeResult, Value};
use fud3_sim::{Design, Settings, Simulation, Status};

use super::{designs, private_files};
use crate::data;

/// The time that a slice of the run grows to. Between slices it is checked for failures.
const SLICE: Duration = Duration::from_millis(20);

/// Does not run another simulator's file, which the next command starts as a program.
pub(super) fn run(argument: &Value, context: &Context<'_>) -> NativeResult {
    let file = argument.field("sim")?.file()?;
    let bytes = context.read(file)?;
    if !argument.field("waves")?.list()?.is_empty() {
        context.keep_outputs();
    }
    if !Design::is_saved(&bytes) {
        return Ok(());
    }
    let design = designs::load(&context.name(file), &bytes)?;
    let wave = argument.field("waves")?.list()?.first().map(Value::file).transpose()?;
    let wave = wave.map(|file| context.output_path(file)).transpose()?;
    with_settings(argument, wave, context, |settings| run_until_failure(&mut design.start(settings)?, context))
}

/// Gives `run` what the harness expects, once the data is in its folder. Any other file that the design
/// reads, such as a ROM's, is the project's.
pub(super) fn with_settings(
    argument: &Value,
    wave: Option<PathBuf>,
    context: &Context<'_>,
    run: impl FnOnce(Settings) -> NativeResult,
) -> NativeResult {
    let mut settings = super::settings(argument, context)?
        .plusarg(format!("DATA={}", data::FOLDER))
        .stdout(Printed { log: context.stderr(), line: Vec::new() })
        .stderr(context.stderr());
    if let Some(wave) = &wave {
        settings = settings.waveform(wave);
    }
    let folder = context.folder()?.to_path_buf();
    private_files::serve(argument, context, wave, |locate| {
        run(settings.locate(
            move |path: &Path, writes| {
                if path.starts_with(data::FOLDER) { folder.join(path) } else { locate(path, writes) }
            },
        ))
    })
}

/// After an `$error` the result is of no use, and the design may never be done.
fn run_until_failure(simulation: &mut Simulation, context: &Context<'_>) -> NativeResult {
    let mut ticks = 100_u64;
    loop {
        let start = Instant::now();
        match simulation.run_for(ticks)? {
            Status::Paused => simulation.check()?,
            Status::Interrupted => return Err("interrupted".into()),
            _ => return Ok(simulation.end()?),
        }
        if start.elapsed() < SLICE {
            ticks = ticks.saturating_mul(2);
        } else {
            context.progress(simulation.peek("toplevel.edges")?, "cycles");
        }
    }
}

/// The design's output, less the line in which code from the Calyx compiler names its data folder.
struct Printed {
    log: Box<dyn Write + Send>,
    line: Vec<u8>,
}

impl Printed {
    fn end_line(&mut self) -> io::Result<()> {
        let line = std::mem::take(&mut self.line);
        if line.starts_with(b"DATA (path") { Ok(()) } else { self.log.write_all(&line) }
    }
}

impl Write for Printed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                self.end_line()?;
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.end_line()?;
        self.log.flush()
    }
}
