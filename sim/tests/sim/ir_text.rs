//! The text of the IR as a source. `SEEDS=0..100000` tries other mutations.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use fud3_sim::{Design, Result, Settings, Sources};

use crate::random::seeds;
use crate::{ENGINES, cases, run, run_on_both};

const EVERYTHING: &str = include_str!("../../crates/ir/tests/ir/everything.ir");

const PIPELINE: &str = r#"
    module stage #(W = 8) (input clk, input [W-1:0] d, output logic signed [W-1:0] q);
      logic [W-1:0] memory [2:5];
      function automatic [W-1:0] mix(input [W-1:0] a); for (int i = 0; i < 3; i++) a ^= a << i; return a; endfunction
      always @(posedge clk) begin
        memory[2 + d[1:0]] <= mix(d);
        casez (d[2:0]) 3'b1??: q <= q >>> 1; 3'b01?: q[d[4:3]+:2] <= 3; default: q <= memory[3] / d - q; endcase
      end
    endmodule
    module top;
      logic clk = 0; logic [69:0] n = 1; wire [69:0] a; wire [7:0] b; int seen[$]; string s = "x";
      always #1 clk = !clk;
      stage #(70) one (clk, n, a);
      stage two (clk, {a[3:0], {2{n[1:0]}}}, b);
      always @(posedge clk) begin n <= n * 5 + 3; if (&b) $display("%m %0t %h", $time, a); end
      initial begin repeat (5) @(negedge clk) seen.push_back(b); $display(seen.size(), s.len(), 1.5 * b); end
    endmodule"#;

fn load(text: &str) -> Result<Design> {
    Sources::new().text("t.ir", text).compile()
}

fn language_cases() -> Vec<(PathBuf, Design)> {
    let folders = ["tests/cases/language", "tests/cases/classes", "tests/cases/random"];
    let mut paths: Vec<_> = folders.iter().flat_map(|folder| cases::designs(folder.as_ref())).collect();
    paths.sort();
    paths
        .into_iter()
        .filter_map(|path| Sources::new().file(&path).compile().ok().map(|design| (path, design)))
        .collect()
}

#[test]
fn a_printed_design_runs_as_its_source_does() {
    let designs = language_cases();
    assert!(designs.len() > 10);
    for (path, design) in designs {
        let loaded = load(&design.to_ir()).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        let [loaded, source] = [loaded, design].map(|design| run(&design, Settings::new().engine(ENGINES[0])));
        assert_eq!(loaded, source, "{path:?}");
    }
}

#[test]
fn a_text_needs_no_scope_and_may_be_saved_any_way() {
    let text = "\u{feff}(fud3-ir 1)\r\n(var n#0 \"n\" 8 (init 8'd42))\r\n\
        (process thread (eval (builtin unit (print now %0d \"\\n\") n#0)))";
    assert_eq!(run_on_both(&load(text).unwrap()).printed, "42\n");
}

#[test]
fn a_mistake_is_an_error_at_its_line() {
    for (line, wanted) in [
        ("(var a#0 \"a\" 1", "this `(` is never closed"),
        ("(process comb (eval b#0))", "expected a declared variable"),
        ("(process comb (eval (add 1'h0 2'h0)))", "the operands of Add have 1 and 2 bits"),
        ("(process comb (delay 64'h1))", "what is not a thread waits or forks"),
        ("(precision -100)", "expected a power of ten from -15 to 2"),
        ("(external 7)", "expected the number of a scope that is an instance"),
        ("(external 0)", "needs an empty scope inside the module"),
        ("(var m#0 \"m\" (array 64 4000000000))", "expected an array of at most 4 GiB"),
        ("(process comb (locals 1) (inertial %0 1'h1 64'h1))", "a local is assigned later"),
        ("(process final (eval (builtin unit (DumpVars (scopes (*) signals (* (* 0 9)))))))", "no variable 9"),
        ("(scope #0 \"m\" \"m\" (input \"a\" a#0) (input \"b\" a#0)) (var a#0 \"a\" 1)", "shares a variable"),
    ] {
        let error = load(&format!("(fud3-ir 1)\n; A comment.\n{line}\n")).unwrap_err().to_string();
        assert!(error.contains(wanted) && error.contains("t.ir:3"), "{error}");
    }
    for text in ["", "(fud3-ir 4)", "module m; endmodule"] {
        assert!(load(text).unwrap_err().to_string().contains("expected `(fud3-ir 3)`"));
    }
}

/// Replaces, drops or repeats a few words. A word is mostly replaced by one of its own kind, so that it may parse.
fn mutate(text: &str, seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let text = text.replace('(', "( ").replace(')', " )").replace('\n', " \n ");
    let mut words: Vec<&str> = text.split(' ').filter(|word| !word.is_empty()).collect();
    let kind = |word: &str| ["#", "'", "%", "\"", "@", "(", ")", "\n"].map(|mark| word.contains(mark));
    for _ in 0..rng.usize(1..3) {
        let at = rng.usize(..words.len());
        match rng.u8(..12) {
            0 => drop(words.remove(at)),
            1 => words.insert(at, words[at]),
            _ if words[at].parse::<i64>().is_ok() => {
                words[at] = rng.choice(["0", "1", "2", "-1", "65", "127", "-128", "2147483647", "4294967295"]).unwrap();
            }
            _ => {
                let alike: Vec<_> = words.iter().copied().filter(|word| kind(word) == kind(words[at])).collect();
                words[at] = rng.choice(alike).unwrap();
            }
        }
    }
    words.join(" ")
}

/// A mutant may well loop for ever, as a user's design may, and is then cancelled as a user would cancel it.
fn run_briefly(design: &Design, settings: Settings) {
    let cancel = Arc::new(AtomicBool::new(false));
    let folder = tempfile::tempdir().unwrap();
    let settings = settings.stdout(std::io::sink()).stderr(std::io::sink()).folder(folder.path());
    // Whatever file it names, it gets this one.
    let file = folder.path().join("file.vcd");
    let settings = settings.waveform(&file).locate(move |_, _| file.clone());
    let (_running, ended) = mpsc::channel::<()>();
    let settings = settings.cancel(Arc::clone(&cancel));
    std::thread::spawn(move || {
        let is_late = ended.recv_timeout(Duration::from_millis(300)) == Err(RecvTimeoutError::Timeout);
        cancel.store(is_late, Ordering::Relaxed);
    });
    let _ = design.start(settings).and_then(|mut simulation| simulation.run_for(30).and_then(|_| simulation.end()));
}

#[test]
fn a_mutated_text_is_refused_or_runs_on_both_engines() {
    let texts = [crate::compile(PIPELINE).unwrap().to_ir(), EVERYTHING.to_owned()];
    let cases: Vec<_> = language_cases().iter().map(|(_, design)| design.to_ir()).collect();
    let seeds = seeds(0..400);
    let mut accepted = 0;
    let mut panicked = Vec::new();
    for &seed in &seeds {
        let text = mutate(texts.get(seed as usize % 4).unwrap_or(&cases[seed as usize / 4 % cases.len()]), seed);
        let run = |design| ENGINES.map(|engine| run_briefly(&design, Settings::new().engine(engine)));
        match std::panic::catch_unwind(|| load(&text).map(run)) {
            Ok(outcome) => accepted += usize::from(outcome.is_ok()),
            Err(_) => panicked.push(seed),
        }
    }
    assert_eq!(panicked, [0u64; 0], "these seeds panicked");
    assert!((seeds.len() / 20..seeds.len()).contains(&accepted), "{accepted} were accepted");
}
