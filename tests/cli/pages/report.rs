//! `--report`.

use super::browser::Browser;
use crate::driver::texts;
use crate::space::{REPOSITORY, Space, assert_names};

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
