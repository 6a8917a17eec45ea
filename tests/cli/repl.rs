//! `fud3 repl`, through a pipe and on a terminal.

mod picture;
mod stepping;
mod terminal;
mod walkthrough;

use std::io::{BufRead, BufReader, Write};

use crate::space::{FUD3, Space, assert_names, have};
use crate::terminal::Terminal;

const NOTES: &str = r#"
    state note { extensions = ["note"]; tags = { signed = false; }; }
    ## What ends a note.
    option signature : String = "me";
    op sign (src : note) -> (out : note { signed = true; }) { run = `echo ${config.signature} | cat ${src} - > ${out}`; }
    target letter = derive { from = note ./a.note; to = note { signed = true; }; };
"#;

#[test]
fn declarations_outlive_errors() {
    let script = "let n = 20;\nlet n = 1 + \"a\";\nthrow \"no\"\n)\n:tpye n\nn + 1\nn = 5\nn\n:quit\nn + 2\n";
    let run = Space::new().pipe(script, "repl");
    assert_eq!((run.code, &*run.stdout), (1, "21\n5\n"));
    assert_names(&run.stderr, &["String", "no", "expected an expression", "did you mean `:type`?"]);
}

#[test]
fn a_phrase_may_take_several_lines() {
    let script = "\u{feff}## Doubles.\r\nlet f = n:\r\n  2 * n;\r\n[\n\n f 1,\n]\nlet\n a = 3;\nin a\n:t { a =\n 1; }\n:doc f\nlet g =\n 4\n\ng";
    let run = Space::new().pipe(script, "repl");
    assert_eq!((run.code, &*run.stderr), (0, ""));
    assert_eq!(run.stdout, "[2]\n3\n{ a : Int; }\nf : Int -> Int\n  Doubles.\n4\n");
}

#[test]
fn unfinished_input_is_an_error() {
    let run = Space::new().pipe("[1,", "repl");
    assert_eq!(run.code, 1);
    assert_names(&run.stderr, &["never closed"]);
}

#[test]
fn plans_and_builds() {
    let space = Space::with(NOTES);
    space.write("a.note", "hi\n");
    let run = space.pipe(":plan\n:build letter\n:build (ops.sign { src = letter; }).out\n", "repl -s signature=you");
    assert_eq!(run.stdout, "sign: a.note -> out/letter.note\nout/letter.note\nout/result.note\n", "{}", run.stderr);
    assert_eq!(space.read("out/result.note"), "hi\nyou\nyou\n");
}

#[test]
fn documentation() {
    let run = Space::with(NOTES).pipe(":doc config.signature\n:doc note\n:doc map\n:doc ops.sing\n:doc\n", "repl");
    let wanted = [
        "option signature : String = \"me\"\n  What ends a note.\n  Declared at build.fud:4:12",
        "signed = false",
        "(a -> b)",
    ];
    assert_names(&run.stdout, &wanted);
    assert_names(&run.stderr, &["did you mean `ops.sign`?", "write `:doc NAME`"]);
}

#[test]
fn only_a_sound_file_is_loaded() {
    let space = Space::new();
    space.write("good one.fud", "let good = 1;");
    space.write("bad.fud", "let bad = nothing;");
    let run = space.pipe(":load bad.fud\n:load absent.fud\n:load good one.fud\ngood\n", "repl");
    assert_eq!(run.stdout, "1\n");
    assert_names(&run.stderr, &["bad.fud:1:11", "absent.fud"]);
}

#[test]
fn edits_are_picked_up() {
    let space = Space::new();
    let mut child = space.fud3("repl").spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let mut stdout = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut ask = |text: &str| {
        // The second line is answered even if the first fails.
        writeln!(stdin, "{text}\n0").unwrap();
        stdout.by_ref().map(Result::unwrap).take_while(|line| line != "0").collect::<String>()
    };
    assert_eq!(ask("n"), "");
    space.write("build.fud", "let n = 1;");
    assert_eq!(ask("let m = n + 10;\nm"), "11");
    space.write("build.fud", "let n = 2;");
    assert_eq!(ask("m"), "12");
    drop(stdin);
    child.wait().unwrap();
}

#[test]
fn a_terminal_has_completion_history_and_ctrl_c() {
    if !have("tmux") {
        return;
    }
    let terminal = Terminal(Space::with(NOTES));
    terminal.tmux(&["new-session", "-d", "-x", "120", "-y", "60", FUD3, "repl"]);
    terminal.press(&[""], "fud>");
    terminal.press(&["let shape = {", "Enter", "width = 8; }; ", "Enter"], "shape : { width : Int; }\nfud>");
    terminal.press(&["shap", "Tab", ".", "Tab", "Enter"], "fud> shape.width\n8\nfud>");
    terminal.press(&[":d", "Tab", "config.sig", "Tab"], "fud> :doc config.signature");
    terminal.press(&["C-c"], "\nfud>");
    terminal.press(
        &["op wait () -> (out : note) { console = true; run = `echo waiting; sleep 60`; }", "Enter"],
        "note)\nfud>",
    );
    terminal.press(&[":build (ops.wait { }).out", "Enter"], "waiting");
    terminal.press(&["C-c"], "fud>");
    terminal.press(&["C-r", "pe.w", "Enter"], "fud> shape.width\n8\nfud>");
    assert_names(&terminal.0.read("../home/.local/state/fud3/history"), &["shape.width"]);
}

#[test]
fn an_open_design_has_completion_and_ctrl_c() {
    if !have("tmux") {
        return;
    }
    let terminal = Terminal(Space::new());
    let endless = "module top(input clock); counter inner(clock); always @(posedge clock) if (inner.total == 50) $display(\"going\"); endmodule
        module counter(input clock); longint total = 0; always @(posedge clock) total <= total + 1; endmodule";
    terminal.0.write("endless.sv", endless);
    terminal.tmux(&["new-session", "-d", "-x", "120", "-y", "60", FUD3, "repl"]);
    terminal.press(&[""], "fud>");
    terminal.press(&[":sim endl", "Tab", "Enter"], "top @0>");
    terminal.press(&["ste", "Tab", "3", "Enter"], "cycle 3\ntop @3>");
    terminal.press(&["pee", "Tab", "in", "Tab", "to", "Tab", "Enter"], "peek inner.total\ninner.total = 3\ntop @3>");
    for _ in 0..2 {
        terminal.press(&["reset", "Enter"], "cycle 0\ntop @0>");
        terminal.press(&["run", "Enter"], "going");
        terminal.press(&["C-c"], ">");
        terminal.press(&["peek inner.total == cycle && cycle > 50", "Enter", "goto 7", "Enter"], "cycle 7\ntop @7>");
        assert_names(&terminal.tmux(&["capture-pane", "-p"]), &[": interrupted\n", "cycle > 50 = 1\n"]);
    }
    terminal.press(&["cd in", "Tab", "Enter"], "top.inner @7>");
    terminal.press(&["C-d"], "fud>");
}

#[test]
fn an_expression_builds_what_it_reads_with_the_options_that_are_set() {
    let space = Space::with(NOTES);
    space.write("a.note", "hi\n");
    let script = "readFile letter\n:set signature=you\n:set sim.seed=x\n:set\nreadFile letter\n:unset signature\nreadFile letter";
    let run = space.pipe(script, "repl");
    assert_eq!(run.stdout, "\"hi\\nme\\n\"\nsignature=you\n\"hi\\nyou\\n\"\n\"hi\\nme\\n\"\n", "{}", run.stderr);
    assert_names(&run.stderr, &["sim.seed"]);
    assert_eq!(space.ok("eval 'lines (readFile letter)'"), "[\"hi\", \"me\"]\n");
}

#[test]
fn derive_and_natives_are_documented() {
    assert_names(&Space::new().ok("repl ':doc derive' ':doc native.sim-run'"), &["through:", "Runs a compiled bench"]);
}
