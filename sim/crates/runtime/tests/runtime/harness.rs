//! Runs a design and keeps what it prints.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use fud3_sim_runtime::{Options, Program, Simulation};

#[derive(Clone, Default)]
pub struct Output(Arc<Mutex<Vec<u8>>>);

impl Output {
    /// The words that have been printed since the last call.
    pub fn take(&self) -> String {
        let bytes = std::mem::take(&mut *self.0.lock().unwrap());
        String::from_utf8(bytes).unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// In the text, `(show X)` prints a number, `(strobe X)` does so late, and `NOW` is the time.
pub fn program(text: &str) -> Arc<Program> {
    let text = expand(&expand(text, "(show ", "now"), "(strobe ", "strobe").replace("NOW", "(builtin 64 Time)");
    let design = format!("(fud3-ir 1) (file \"t.sv\") {text}").parse().unwrap();
    Arc::new(Program::new(Arc::new(design)).unwrap())
}

fn expand(text: &str, opening: &str, when: &str) -> String {
    let Some((before, after)) = text.split_once(opening) else { return text.into() };
    let mut depth = 1;
    let end = after.find(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    });
    let (value, rest) = after.split_at(end.unwrap());
    format!("{before}(eval (builtin unit (print {when} %0d \" \") {value}){}", expand(rest, opening, when))
}

pub fn start(text: &str, configure: impl FnOnce(&mut Options)) -> (Simulation, Output) {
    let mut options = Options::default();
    let output = Output::default();
    options.out = Box::new(output.clone());
    configure(&mut options);
    (Simulation::new(program(text), options), output)
}

#[track_caller]
pub fn check(text: &str, expected: &str) {
    let (mut simulation, output) = start(text, |_| {});
    simulation.run().unwrap();
    assert_eq!(output.take(), expected);
}
