//! `$system`, where the caller allows it.

use std::io;
use std::process::{Command, Stdio};

use super::{Arguments, Context, check_output};
use crate::RunError;

/// Gives the command's exit code, or -1 if a signal ended it.
pub(super) fn shell(cx: &mut Context<'_>, arguments: &Arguments<'_>) -> Result<i32, RunError> {
    if !cx.host.options.shell {
        return Err(cx.error(arguments.location, "`$system` runs commands only under `fud3 sim`"));
    }
    // The command may read what the design has written.
    let flushed = cx.host.files.flush(None).and(cx.host.options.out.flush());
    check_output(flushed)?;
    let ran = run_command(cx, &String::from_utf8_lossy(&arguments.text(0)));
    ran.map_err(|error| cx.error(arguments.location, format!("`$system` failed: {error}")))
}

/// What the command prints joins the design's own output.
fn run_command(cx: &mut Context<'_>, text: &str) -> io::Result<i32> {
    let options = &mut cx.host.options;
    let mut command = Command::new("sh");
    command.args(["-c", text]).current_dir(options.folder.join(".")).stdin(Stdio::null()).stdout(Stdio::piped());
    let mut child = command.spawn()?;
    let copied = child.stdout.take().map_or(Ok(0), |mut printed| io::copy(&mut printed, &mut options.out));
    let status = child.wait()?;
    copied.map(|_| status.code().unwrap_or(-1))
}
