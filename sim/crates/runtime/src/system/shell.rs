//! `$system`, where the caller allows it.

use std::io;
use std::process::{Command, Stdio};

use super::Arguments;
use crate::machine::{Flow, Machine};

impl Machine<'_> {
    /// Gives the command's exit code, or -1 if a signal ended it.
    pub(crate) fn shell(&mut self, arguments: &Arguments<'_>) -> Flow<i32> {
        if !self.host.options.shell {
            return Err(self.fail_at(arguments.location, "`$system` runs commands only under `fud3 sim`"));
        }
        // The command may read what the design has written.
        let flushed = self.host.files.flush(None).and(self.host.options.out.flush());
        self.check_output(flushed)?;
        let ran = self.run_command(&String::from_utf8_lossy(&arguments.text(0)));
        ran.map_err(|error| self.fail_at(arguments.location, format!("`$system` failed: {error}")))
    }

    /// What the command prints joins the design's own output.
    fn run_command(&mut self, text: &str) -> io::Result<i32> {
        let options = &mut self.host.options;
        let mut command = Command::new("sh");
        command.args(["-c", text]).current_dir(options.folder.join(".")).stdin(Stdio::null()).stdout(Stdio::piped());
        let mut child = command.spawn()?;
        let copied = child.stdout.take().map_or(Ok(0), |mut printed| io::copy(&mut printed, &mut options.out));
        let status = child.wait()?;
        copied.map(|_| status.code().unwrap_or(-1))
    }
}
