//! Runs a random design without its test bench, as a page does: its clocks are driven from outside.

use fud3_sim::{Captured, Engine, Settings};

use crate::compile;
use crate::wasm::Module;

const END: u64 = 1000;

/// The design less its threads, and the name and half period of each clock that they drove.
fn without_bench(text: &str) -> (String, Vec<(String, u64)>) {
    let mut rest = String::new();
    let mut clocks = Vec::new();
    for line in text.lines().filter(|line| !line.starts_with("initial #")) {
        let (kept, clock) = line.split_once("always #").unwrap_or((line, ""));
        if let [half, name, ..] = clock.split(' ').collect::<Vec<_>>()[..] {
            clocks.push((name.to_owned(), half.parse().unwrap()));
        }
        rest.extend([kept, "\n"]);
    }
    (rest, clocks)
}

/// On the interpreter and on WebAssembly: all that was printed, and each change of every signal and memory word.
pub fn histories(text: &str) -> fud3_sim::Result<[Vec<String>; 2]> {
    let (text, clocks) = without_bench(text);
    let design = compile(&text)?;
    let printed = Captured::default();
    let mut module = Module::new(&design.to_wasm(Settings::new())?);
    let mut reference = design.start(Settings::new().engine(Engine::Interpreter).stdout(printed.clone()))?;
    let top = module.top();
    let names = module.names();

    let mut histories = [History::new(&names), History::new(&names)];
    for time in 1..=END {
        for (clock, half) in clocks.iter().filter(|(_, half)| time.is_multiple_of(*half)) {
            let clock = format!("{top}.{clock}");
            let level = time / half % 2;
            reference.poke(&clock, level)?;
            module.poke(&clock, level);
            histories[0].note(time, printed.take(), |name| reference.peek_logic(name).unwrap());
            histories[1].note(time, module.take_printed(), |name| module.peek_logic(name));
        }
    }
    Ok(histories.map(|history| history.lines))
}

struct History<'a> {
    values: Vec<(&'a str, String)>,
    lines: Vec<String>,
}

impl<'a> History<'a> {
    fn new(names: &'a [String]) -> Self {
        Self { values: names.iter().map(|name| (&**name, String::new())).collect(), lines: Vec::new() }
    }

    fn note(&mut self, time: u64, printed: String, mut peek: impl FnMut(&str) -> String) {
        self.lines.extend(printed.lines().map(|line| format!("at {time}: {line}")));
        for (name, last) in &mut self.values {
            let value = peek(name);
            if value != *last {
                self.lines.push(format!("at {time}: {name} is {value}"));
                *last = value;
            }
        }
    }
}
