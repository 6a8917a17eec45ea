//! The line on which a long run on a terminal shows its time and its speed.

use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use fud3_sim::{Progress, Settings};

/// A run that is over sooner shows nothing.
const DELAY: Duration = Duration::from_secs(1);
const INTERVAL: Duration = Duration::from_millis(250);
const ERASE: &str = "\r\x1b[K";

/// Adds the line to a run that prints on the process's own streams. A tick is ten to the power `precision` seconds.
pub(super) fn show(settings: Settings, precision: i32) -> Settings {
    let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    // Whatever reads a pipe may write to the terminal at any moment.
    let is_to_file = std::fs::metadata("/dev/stdout").is_ok_and(|it| it.is_file());
    if is_dumb || !io::stderr().is_terminal() || !(is_to_file || io::stdout().is_terminal()) {
        return settings;
    }
    let line = Line::default();
    let settings = if is_to_file { settings } else { settings.stdout(Above(line.clone(), io::stdout())) };
    let settings = settings.stderr(Above(line.clone(), io::stderr()));
    let mut last = (Instant::now(), 0);
    let mut due = last.0 + DELAY;
    settings.on_progress(move |progress| {
        let now = Instant::now();
        if now >= due {
            let cycles = progress.cycles.unwrap_or(0);
            let speed = cycles.saturating_sub(last.1) as f64 / (now - last.0).as_secs_f64();
            line.draw(&describe(progress, precision, speed));
            last = (now, cycles);
            due = now + INTERVAL;
        }
    })
}

fn describe(progress: Progress, precision: i32, speed: f64) -> String {
    let femtoseconds = progress.time as f64 * 10f64.powi(precision + 15);
    let time = scaled(femtoseconds, &[" fs", " ps", " ns", " us", " ms", " s"]);
    let Some(cycles) = progress.cycles else { return format!("time {time}") };
    let [cycles, speed] = [cycles as f64, speed].map(|count| scaled(count, &["", "k", "M", "G"]));
    format!("time {time}, {cycles} cycles, {speed} a second")
}

/// Each unit is a thousand times the one before.
fn scaled(value: f64, units: &[&str]) -> String {
    let step = (value.max(1.0).log10() as usize / 3).min(units.len() - 1);
    let decimals = if step == 0 { 0 } else { 2 };
    format!("{:.decimals$}{}", value / 1000f64.powi(step as i32), units[step])
}

#[derive(Clone, Default)]
struct Line(Arc<Mutex<Cursor>>);

/// What stands to the left of the terminal's cursor.
#[derive(Default, PartialEq)]
enum Cursor {
    #[default]
    Nothing,
    Status,
    /// A part of a line that the design has printed, which must stay.
    Text,
}

impl Line {
    fn cursor(&self) -> MutexGuard<'_, Cursor> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn draw(&self, text: &str) {
        let mut cursor = self.cursor();
        if *cursor != Cursor::Text {
            let _ = io::stderr().write_all(format!("{ERASE}{text}").as_bytes());
            *cursor = Cursor::Status;
        }
    }
}

impl Cursor {
    fn erase_status(&mut self) {
        if *self == Self::Status {
            let _ = io::stderr().write_all(ERASE.as_bytes());
            *self = Self::Nothing;
        }
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        self.cursor().erase_status();
    }
}

/// A stream to the same terminal, whose text takes the line's place.
struct Above<W>(Line, W);

impl<W: Write> Write for Above<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(&last) = bytes.last() else { return Ok(0) };
        let mut cursor = self.0.cursor();
        cursor.erase_status();
        *cursor = if last == b'\n' { Cursor::Nothing } else { Cursor::Text };
        self.1.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.1.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::scaled;

    #[test]
    fn a_figure_takes_the_largest_unit_that_it_fills() {
        let shown = [0.0, 999.0, 1500.0, 2.5e6, 7e12].map(|value| scaled(value, &["", "k", "M"]));
        assert_eq!(shown, ["0", "999", "1.50k", "2.50M", "7000000.00M"]);
    }
}
