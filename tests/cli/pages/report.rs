//! `--report`.

use super::browser::Browser;
use crate::driver::texts;
use crate::space::{REPOSITORY, Space, assert_names, have};

const STEP: &str = ".details h3";
const FILTERS: &str = ".filters button";

/// `slow` and `quick` both read what `split` makes, and `join` reads both.
const DIAMOND: &str = r#"
state text { extensions = ["txt"]; tags = { speed = "none"; }; }
option word : String = "one";
op split (src : text) -> (out : text) { run = `cat ${src} > ${out}; echo '</script><b>'`; }
op slow (src : text) -> (out : text { speed = "low"; }) { run = `sleep 1; echo ${config.word} > ${out}`; }
op quick (src : text) -> (out : text { speed = "high"; }) { run = `cat ${src} > ${out}`; }
op join (a : text, b : text) -> (out : text { speed = "both"; }) { run = `cat ${a} ${b} > ${out}`; }
let start = (ops.split { src = text (./. + "/<script>.txt"); }).out;
target all = (ops.join { a = (ops.quick { src = start; }).out; b = (ops.slow { src = start; }).out; }).out;
"#;

#[test]
fn it_shows_what_ran_and_why_and_what_was_cached() {
    let space = Space::with(DIAMOND);
    space.write("<script>.txt", "a\n");
    space.ok("build -j2 --report first.html");
    space.ok("build -s 'word=</script>' --report second.html");
    let Some(mut browser) = Browser::open(&space, "first.html") else { return };
    assert_eq!(browser.texts(FILTERS), ["4 ran", "3 critical"]);
    assert_eq!(browser.texts(".card.critical b"), ["split", "slow", "join"]);
    browser.click(".card", "quick");
    assert_eq!([browser.text(STEP), browser.text(".why")], ["quick", "it has no earlier result"]);
    assert_eq!(browser.text(".card.selected .chips"), "textspeed=\"high\"");
    browser.press("ArrowLeft");
    assert_eq!(browser.text(".log"), "</script><b>");
    browser.click(".link", "<script>.txt");
    assert_eq!(browser.text(STEP), "<script>.txt");
    browser.press("c c");
    assert_eq!(browser.text(STEP), "slow");
    browser.screenshot("diamond");

    browser.visit("second.html");
    assert_eq!(browser.text("h1"), "fud3 build -s 'word=</script>' --report second.html");
    assert_eq!(browser.texts(FILTERS), ["2 ran", "2 cached", "2 critical"]);
    browser.click(FILTERS, "cached");
    assert_eq!(browser.texts(".steps .row .name:not(.subject)"), ["split", "quick"]);
    browser.press("c z ArrowDown");
    assert_eq!([browser.text(STEP), browser.text(".log")], ["split", "</script><b>"]);
    let bar = browser.point(".timeline canvas", "", (0.5, 0.7));
    browser.click_at(bar, "");
    assert_eq!(browser.text(STEP), "join", "the timeline was zoomed to it");
    browser.click(".link", "slow");
    assert_names(&browser.text(".why"), &["the command changed", "one", "</script>"]);
    assert_names(&browser.text(".command"), &["sleep 1", "'</script>'"]);
}

#[test]
fn it_shows_natives_with_their_files_and_tags() {
    let space = Space::new();
    for file in ["dot-product.futil", "dot-product.data"] {
        space.write(file, std::fs::read(format!("{REPOSITORY}/examples/{file}")).unwrap());
    }
    space.ok("dot-product.futil --to dat -s sim.data=dot-product.data --report r.html");
    let Some(mut browser) = Browser::open(&space, "r.html") else { return };
    browser.click(".card", "simulate");
    browser.screenshot("report");
    assert_names(&browser.text(".facts"), &["standard output", "simulator=\"native\"", "licensed=false"]);
    browser.click(".row", "calyx-to-verilog");
    assert_names(&browser.text(".command"), &["native.calyx", "dot-product.futil;"]);
}

#[test]
fn a_failed_build_has_one_too() {
    let space = texts();
    space.refuses("a.txt b.txt --to pair --through fail -k --report step.html", &["out of order"]);
    space.refuses("a.txt --to letter --report option.html", &["letter.to"]);
    space.refuses("a.txt --to lowd --report plan.html", &["lowd"]);
    let Some(mut browser) = Browser::open(&space, "step.html") else { return };
    browser.press("t");
    browser.screenshot("failure");
    assert!(browser.text(".verdict").starts_with("Failed after"));
    assert_eq!(browser.texts(FILTERS)[..3], ["1 failed", "1 ran", "1 not run"]);
    assert_eq!([browser.text(STEP), browser.text(".log")], ["fail", "out of order"]);
    assert_eq!(browser.texts(".card.skipped b"), ["join"]);
    for (page, words) in [("option.html", "letter.to"), ("plan.html", "there is no state `lowd`")] {
        browser.visit(page);
        assert_names(&browser.text(".banner.error"), &[words]);
    }
}

#[test]
fn the_rounds_of_a_late_tag_make_one_graph() {
    let space = texts();
    assert_eq!(space.ok("b.txt --to verdict --report r.html"), "long\n");
    let Some(mut browser) = Browser::open(&space, "r.html") else { return };
    assert_eq!(browser.texts(".card.ran b"), ["count", "long"]);
    assert_eq!(browser.texts(".card .chips"), ["text", "countlines=3", "verdict"]);
}

#[test]
fn ten_thousand_steps_put_few_cards_in_the_document() {
    let space = Space::with(
        r#"state note { extensions = ["note"]; }
           option n : Int = 0;
           op make (src : dat) -> (out : note) {
             run = native.jq { inherit src out; filter = "${toString config.n}"; flags = []; };
           }
           op stop (src : dat) -> (out : dat) { run = `exit 3`; }
           let broken = (ops.stop { src = dat ./a.json; }).out;
           target sweep = map (n: derive { from = broken; to = note; set = { inherit n; }; }) (range 0 10000);"#,
    );
    space.write("a.json", "{}");
    space.refuses("build --report r.html", &["stop"]);
    let Some(mut browser) = Browser::open(&space, "r.html") else { return };
    assert_eq!(browser.text(".steps footer span"), "10,001 steps");
    browser.press("/");
    browser.type_text("sweep/9876");
    browser.press("Enter");
    assert_names(&browser.text(".card.selected"), &["out/sweep/9876.note"]);
    assert_names(&browser.text(".command"), &["filter = \"9876\""]);
    browser.screenshot("sweep");
    assert!(browser.texts(".card, .row").len() < 100);
    assert!(browser.eval("document.querySelector('.edges').innerHTML.length").as_u64().unwrap() < 10_000);
}

#[test]
fn it_replaces_no_file_of_the_users() {
    let space = texts();
    space.write("in.html", "<p>mine</p>");
    space.refuses("--report a.txt b.txt --to loud", &["would replace a.txt"]);
    space.refuses("in.html --from text --to loud --report in.html", &["would replace in.html"]);
    space.refuses("a.txt --to loud -o r.html --report r.html", &["written twice"]);
    assert_eq!([space.read("a.txt"), space.read("in.html")], ["b\na\n", "<p>mine</p>"]);
}

/// An op from `a.txt` to the state `done`, with these fields.
fn one_step(fields: &str) -> Space {
    let space = Space::with(&format!(
        r#"state text {{ extensions = ["txt"]; }}
           state done {{ extensions = ["done"]; }}
           option word : String = "one";
           op work (src : text) -> (out : done) {{ {fields} }}"#
    ));
    space.write("a.txt", "a\n");
    space
}

#[test]
#[cfg(target_os = "linux")]
fn a_stopped_step_shows_what_it_had_printed() {
    let marker = format!("600.{}", std::process::id());
    let space = one_step(&format!("run = `echo half way; sleep {marker}; cp ${{src}} ${{out}}`;"));
    let mut build = space.fud3("a.txt -o a.done --report r.html").spawn().unwrap();
    crate::executor::wait_until("the step has printed", || crate::executor::sleepers(&marker) == 1);
    space.command("sh").args(["-c", &format!("kill -INT {}", build.id())]).status().unwrap();
    assert!(!build.wait().unwrap().success());
    let Some(mut browser) = Browser::open(&space, "r.html") else { return };
    browser.click(".card.stopped", "work");
    assert_eq!(browser.text(".log"), "half way");
}

#[test]
fn a_console_step_is_not_said_to_have_printed_nothing() {
    let space = one_step("console = true; run = `echo out of order >&2; false ${src} ${out}`;");
    space.refuses("a.txt -o a.done --report r.html", &["out of order"]);
    let Some(mut browser) = Browser::open(&space, "r.html") else { return };
    assert_eq!(browser.text(".silence"), "It printed straight to the terminal, so its output was not kept.");
}

#[test]
fn the_error_and_the_command_of_a_long_log_are_in_sight() {
    let space = one_step("run = `seq 29900; echo 'Error: no clock'; seq 99; false ${src} ${out}`;");
    space.refuses("a.txt -o a.done --report r.html", &["work"]);
    let Some(mut browser) = Browser::open(&space, "r.html") else { return };
    browser.screenshot("long-log");
    assert_eq!(browser.text(".log mark"), "Error: no clock");
    for part in [".log mark", ".command", ".problem"] {
        assert!(browser.is_in_sight(part), "{part}");
    }
}

#[test]
fn coloured_text_is_found() {
    let space = one_step("run = `cat ${src}; cp ${src} ${out}`;");
    space.write("a.txt", "\x1b[1;31mtiming\x1b[0m-\x1b[32mviolated\x1b[m\n");
    space.ok("a.txt -o a.done --report r.html");
    let Some(mut browser) = Browser::open(&space, "r.html") else { return };
    browser.press("/");
    browser.type_text("timing-violated");
    assert_eq!(browser.texts(".steps .row .name:not(.subject)"), ["work"]);
    browser.type_text("!");
    assert!(browser.texts(".steps .row").is_empty());
}

#[test]
fn it_has_the_warnings_of_the_terminal() {
    let space = one_step("run = `echo ${config.word} ${src} > ${out}`;");
    let run = space.run("a.txt -o a.done -s wrod=two --report r.html");
    assert_names(&run.stderr, &["warning", "wrod", "word"]);
    let Some(mut browser) = Browser::open(&space, "r.html") else { return };
    browser.screenshot("warning");
    let warning = browser.text(".banner.warning");
    assert_names(&warning, &["wrod", "word"]);
    assert_names(&run.stderr, &[&warning]);
}

/// Runs the dot product in an outside simulator, and then a design that it refuses.
fn assert_reports_on(simulator: &str, program: &str) {
    if !have(program) {
        return;
    }
    let space = Space::new();
    let example = format!("{REPOSITORY}/examples/dot-product");
    space.ok(&format!(
        "'{example}.futil' -s 'sim.data={example}.data' --to dat --through {simulator} --report good.html"
    ));
    space.write("bad.sv", "module main(input clk, go, reset, output done);\n  nowhere lost();\nendmodule\n");
    let state = if simulator == "icarus" { "verilog-noverify" } else { "verilog" };
    space.refuses(&format!("bad.sv --from {state} --to dat --through {simulator} --report bad.html"), &["nowhere"]);

    let Some(mut browser) = Browser::open(&space, "good.html") else { return };
    assert_eq!(browser.texts(".card.ran b")[1..], [simulator, "simulate"]);
    browser.click(".card.ran b", simulator);
    assert_names(&browser.text(".command"), &[program]);
    assert_names(&browser.text(".facts"), &[&format!("simulator=\"{simulator}\"")]);
    browser.screenshot(&format!("report-{simulator}"));

    browser.visit("bad.html");
    browser.screenshot(&format!("report-{simulator}-failed"));
    assert_eq!(browser.text(STEP), simulator);
    assert_names(&browser.text(".log mark"), &["bad.sv:2", "nowhere"]);
    assert!(browser.is_in_sight(".log mark"));
}

#[test]
fn it_reports_on_icarus() {
    assert_reports_on("icarus", "iverilog");
}

#[test]
fn it_reports_on_verilator() {
    assert_reports_on("verilator", "verilator");
}
