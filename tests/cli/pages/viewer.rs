//! The waveform viewer, by mouse and keyboard.

use std::fmt::Write;

use super::browser::{Browser, Point};
use crate::space::Space;

pub const NAMES: &str = ".pane .row .name:not(.prefix, .value)";
pub const VALUES: &str = ".pane .row .value";
pub const CURSOR: &str = "[aria-label=Cursor]";

/// A clock of 10 ns and a count of its cycles, for so many cycles.
fn counter(cycles: u32) -> Space {
    let mut vcd = String::from(
        "$timescale 1ns $end $scope module top $end $var wire 1 ! clk $end $var reg 32 \" count [31:0] $end
         $scope module core $end $var wire 1 ! clock $end $var wire 1 # stall $end $upscope $end
         $upscope $end $enddefinitions $end\n#0 0#\n",
    );
    for cycle in 0..cycles {
        let stall = [(cycles / 2, "x#"), (cycles / 2 + 1, "0#")].iter().find(|it| it.0 == cycle).map_or("", |it| it.1);
        writeln!(vcd, "#{} 1! b{cycle:b} \" {stall}\n#{} 0!", cycle * 10, cycle * 10 + 5).unwrap();
    }
    page_of(&format!("{vcd}#{}\n", cycles * 10))
}

/// A space with the page `t.html`.
pub fn page_of(vcd: &str) -> Space {
    let space = Space::new();
    space.write("t.vcd", vcd);
    space.ok("t.vcd -o t.html --to wave-page");
    space
}

pub fn go_to(browser: &mut Browser, time: &str) {
    browser.press("g");
    browser.type_text(time);
    browser.press("Enter");
}

/// The values beside the names, as their tooltips have them: in full, however little room there is.
pub fn whole_values(browser: &mut Browser) -> Vec<String> {
    serde_json::from_value(browser.eval(&format!("[...document.querySelectorAll('{VALUES}')].map((it) => it.title)")))
        .unwrap()
}

/// Shows and selects the first signal that a search finds, and gives its value at the cursor.
pub fn find(browser: &mut Browser, words: &str) -> String {
    browser.press("/");
    browser.type_text(words);
    assert!(!browser.texts(".tree .row").is_empty(), "{words} is not found");
    browser.press("Enter Escape");
    browser.text(".pane [aria-selected=true] .value")
}

/// In a row, at a part of the width.
fn on_wave(browser: &mut Browser, row: u32, across: f64) -> Point {
    let (x, top) = browser.point(".waves", "", (across, 0.0));
    (x, top + f64::from(row) * 26.0 + 13.0)
}

/// The time that a click at a part of the width gives, in a row with no change to snap to.
pub fn nanoseconds_at(browser: &mut Browser, across: f64) -> f64 {
    let point = on_wave(browser, 10, across);
    browser.click_at(point, "");
    browser.text(CURSOR).strip_suffix(" ns").unwrap().parse().unwrap()
}

#[test]
fn cursors_give_values_and_their_difference() {
    let space = counter(40);
    let Some(mut browser) = Browser::open(&space, "t.html") else { return };
    assert_eq!(browser.texts(NAMES), ["clk", "count[31:0]", "clock", "stall"]);

    // The width is 410 ns, and a click near a change means the change.
    let near_edge = on_wave(&mut browser, 1, 171.5 / 410.0);
    browser.click_at(near_edge, "");
    assert_eq!(browser.text(CURSOR), "170 ns");
    assert_eq!(browser.texts(VALUES), ["1", "00000011", "1", "0"]);
    let earlier = on_wave(&mut browser, 1, 120.0 / 410.0);
    browser.click_at(earlier, "Shift+");
    assert_eq!(browser.text(".difference"), "Δ 50 ns 20 MHz");
    browser.press("ArrowRight ArrowRight ArrowRight r");
    assert_eq!(browser.texts(VALUES), ["1", "20", "1", "x"]);
    browser.screenshot("cursors");
    browser.press("ArrowUp m ArrowLeft");
    assert_eq!(browser.text(".difference"), "Δ 5 ns 200 MHz");
    browser.press("Escape End");
    assert_eq!([browser.text(CURSOR), browser.text(".difference")], ["400 ns", ""]);

    go_to(&mut browser, "0.25 us");
    assert_eq!(browser.texts(VALUES)[1], "25");
    go_to(&mut browser, "soon");
    assert_eq!(browser.texts("[aria-invalid=true]"), ["soon"]);
    browser.press("Escape");

    browser.until("location.hash.includes('cursor=250ns')");
    browser.reload();
    assert_eq!(browser.texts(VALUES), ["1", "25", "1", "0"], "the view outlasts a reload");
}

#[test]
fn time_zooms_and_pans() {
    let space = counter(40);
    let Some(mut browser) = Browser::open(&space, "t.html") else { return };
    assert_eq!(nanoseconds_at(&mut browser, 0.2), 82.0);
    browser.press("+");
    assert_eq!(nanoseconds_at(&mut browser, 0.4), 123.0, "the cursor stays in its place");
    browser.press("Shift+ArrowRight");
    assert_eq!(nanoseconds_at(&mut browser, 0.4), 174.0);
    let from = on_wave(&mut browser, 0, 0.8);
    let to = on_wave(&mut browser, 0, 0.6);
    browser.drag(from, to);
    assert_eq!(nanoseconds_at(&mut browser, 0.4), 215.0);

    browser.click("[aria-label^='Show all (']", "");
    let [from, to] = [100.0, 200.0].map(|time| browser.point(".waves", "", (time / 410.0, -0.02)));
    browser.drag(from, to);
    assert_eq!([0.5, 0.9].map(|across| nanoseconds_at(&mut browser, across)), [150.0, 194.0]);
    let middle = on_wave(&mut browser, 0, 0.5);
    browser.wheel(middle, -40.0, "Ctrl+");
    assert_eq!([0.5, 0.9].map(|across| nanoseconds_at(&mut browser, across)), [150.0, 181.0]);
}

#[test]
fn signals_are_found_shown_moved_and_removed() {
    let space = counter(40);
    let Some(mut browser) = Browser::open(&space, "t.html") else { return };
    browser.press("Ctrl+a Delete");
    assert!(browser.texts(NAMES).is_empty());
    assert_eq!(browser.texts(".tree .row"), ["top", "core", "clk", "count[31:0]"]);
    browser.click(".tree .row", "core");
    browser.click(".tree .row", "stall");
    browser.press("/");
    browser.type_text("TOP cl*k");
    assert_eq!(browser.text(".tree footer"), "2 of 4 signals");
    browser.screenshot("search");
    browser.press("ArrowDown Enter Escape");
    assert_eq!(browser.texts(NAMES), ["stall", "clock"]);
    browser.click(".tree .row button", "");
    browser.press("Alt+ArrowUp");
    assert_eq!(browser.texts(NAMES), ["stall", "clk", "clock", "count[31:0]"]);
    let [from, to] = ["count", "stall"].map(|name| browser.point(".pane .row", name, (0.5, 0.5)));
    browser.drag(from, to);
    browser.click(".tree .row", "clock");
    assert_eq!(browser.texts(NAMES), ["count[31:0]", "stall", "clk"]);

    let background = "getComputedStyle(document.body).backgroundColor";
    let light = browser.eval(background);
    browser.press("t ?");
    assert_ne!(browser.eval(background), light);
    assert!(browser.text("dialog[open]").contains("Take the next radix"));
    browser.screenshot("help");
    browser.press("Escape");
    assert!(browser.texts("dialog[open]").is_empty());
}

#[test]
fn drawing_a_million_changes_takes_work_by_the_pixel_and_hides_no_x() {
    let space = counter(340_000);
    let Some(mut browser) = Browser::open(&space, "t.html") else { return };
    go_to(&mut browser, "3.333335 ms");
    browser.press("ArrowDown r a f");
    assert_eq!(browser.texts(VALUES), ["0", "333333", "0", "0"]);
    browser.screenshot("million");

    browser.eval(
        "window.strokes = 0;
         for (const [kind, name] of [[Path2D, 'lineTo'], [Path2D, 'rect'], [CanvasRenderingContext2D, 'fillRect']]) {
           const original = kind.prototype[name];
           kind.prototype[name] = function (...all) { strokes++; original.apply(this, all); };
         }",
    );
    browser.press("f");
    let strokes = browser.eval("strokes").as_u64().unwrap();
    assert!((100..20_000).contains(&strokes), "{strokes} strokes");

    let red_columns = browser.eval(
        "{ const canvas = document.querySelector('.waves');
           const { data } = canvas.getContext('2d').getImageData(0, 3 * 26 + 13, canvas.width, 1);
           [...Array(canvas.width).keys()].filter((x) => data[4 * x] > 180 && data[4 * x + 1] < 90)
             .map((x) => Math.round((100 * 1.025 * x) / canvas.width)) }",
    );
    assert_eq!(red_columns, serde_json::json!([50]), "the one x is halfway");
}

#[test]
fn tens_of_thousands_of_signals_put_few_rows_in_the_document() {
    let mut header = String::new();
    let mut changes = String::new();
    for lane in 0..30_000 {
        writeln!(header, "$scope module lane{lane} $end $var wire 16 v{lane} data $end $upscope $end").unwrap();
        writeln!(changes, "b{lane:b} v{lane}").unwrap();
    }
    let space = page_of(&format!("{header}$enddefinitions $end\n#0\n{changes}#9\n"));
    let Some(mut browser) = Browser::open(&space, "t.html") else { return };
    browser.press("/");
    browser.type_text("data");
    browser.press("Shift+Enter Escape /");
    browser.type_text("lane29999.");
    browser.press("Enter Escape r");
    assert_eq!(browser.text(".pane [aria-selected=true]"), "lane29999.data[15:0]29999");
    assert!(browser.texts(".row").len() < 80);
}

#[test]
fn a_value_that_does_not_fit_keeps_its_magnitude_and_its_ends() {
    let space = page_of(&format!(
        "$var real 64 a volts $end $var wire 64 b word $end $var wire 256 c line $end $enddefinitions $end
         #0 r3.3000000000000005e-10 a b{word:b} b b{word:b}{word:064b}{word:064b}{word:064b} c #10 r0 a b1 b #100\n",
        word = 0xfedc_ba98_7654_3210_u64,
    ));
    let Some(browser) = &mut Browser::open(&space, "t.html") else { return };
    assert_eq!(browser.texts(VALUES), ["3.3000000000000005e-10", "fedcba9876543210", "fedcba9876…9876543210"]);
    let is_cut = "[...document.querySelectorAll('.pane .value')].some((it) => it.scrollWidth > it.clientWidth)";
    assert_eq!(browser.eval(is_cut), false);

    browser.eval(
        "window.drawn = [];
         const original = CanvasRenderingContext2D.prototype.fillText;
         CanvasRenderingContext2D.prototype.fillText = function (text, ...all) {
           if (this.canvas.matches('.waves')) drawn.push(text);
           original.call(this, text, ...all);
         };",
    );
    browser.press("f");
    let drawn: Vec<String> = serde_json::from_value(browser.eval("drawn")).unwrap();
    assert_eq!(drawn[0], "≈3.3e-10");
    assert!(drawn[2].starts_with("fed") && drawn[2].contains('…') && drawn[2].ends_with("210"), "{drawn:?}");
    browser.screenshot("fit");

    let (x, y) = browser.point(".head .splitter", "", (0.5, 0.5));
    browser.drag((x, y), (x + 340.0, y));
    assert_eq!(browser.texts(VALUES)[2], "fedcba9876543210".repeat(4), "a wider column is used");
}

#[test]
fn a_typed_time_has_the_unit_of_the_axis_and_is_never_lost() {
    let space = page_of("$timescale 1ps $end $var wire 1 ! a $end $enddefinitions $end #0 0! #400000 1!\n");
    let Some(browser) = &mut Browser::open(&space, "t.html") else { return };
    go_to(browser, "100");
    assert_eq!(browser.text(CURSOR), "100 ns");

    go_to(browser, "1,5 ns");
    assert_eq!(browser.text(".cursor [role=alert]"), "Write a fraction with a point, as in 1.5.");
    browser.screenshot("wrong-time");
    browser.press("Escape");
    assert_eq!([browser.text(CURSOR), browser.text(".cursor [role=alert]")], ["100 ns", ""]);

    browser.press("g");
    browser.type_text("1,500 ps");
    browser.press("Tab");
    browser.type_text("2");
    browser.press("Tab");
    assert_eq!([browser.text(CURSOR), browser.text(".difference")], ["1.5 ns", "Δ 500 ps 2 GHz"]);
}

#[test]
fn one_bit_wires_with_indices_are_found_each_by_itself() {
    let wires = |name: &str, order: &[u32]| -> String {
        order.iter().map(|n| format!("$var wire 1 w{n} {name}[{n}] $end ")).collect()
    };
    let escaped = wires("\\q", &[0, 10, 11, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
    let split = wires("bus ", &[7, 6, 5, 4]);
    let zeros: String = (0..12).map(|n| format!("0w{n} ")).collect();
    let space = page_of(&format!(
        "$scope module top $end {escaped}{split}$upscope $end $enddefinitions $end #0 {zeros} #3 1w4 #5 1w5 #7 xw10 #9\n"
    ));
    let Some(browser) = &mut Browser::open(&space, "t.html") else { return };
    let names: Vec<_> = (0..12).map(|n| format!("\\q[{n}]")).chain(["bus[7:4]".into()]).collect();
    assert_eq!(browser.texts(NAMES), names);
    assert_eq!(find(browser, "q[5]"), "0");
    browser.press("ArrowRight");
    assert_eq!(browser.text(CURSOR), "5");
    browser.press("End");
    let shown = ["q[5]", "q[6]", "q[10]", "bus", "bus[5]", "bus[6]"].map(|name| find(browser, name));
    assert_eq!(shown, ["1", "0", "x", "3", "1", "0"]);
}

#[test]
fn several_rows_move_and_take_a_radix_together() {
    let space = counter(40);
    let Some(browser) = &mut Browser::open(&space, "t.html") else { return };
    go_to(browser, "200");
    browser.press("Shift+ArrowDown");
    let [from, to] = ["clk", "clock"].map(|name| browser.point(".pane .row", name, (0.5, 0.5)));
    browser.drag(from, to);
    assert_eq!(browser.texts(NAMES), ["clock", "stall", "clk", "count[31:0]"]);
    browser.press("Alt+ArrowUp");
    assert_eq!(browser.texts(NAMES), ["clock", "clk", "count[31:0]", "stall"]);
    browser.press("Ctrl+a r r");
    assert_eq!(browser.text("[aria-label=Radix]"), "signed");
    assert_eq!(browser.texts(VALUES), ["1", "1", "20", "x"]);
}

#[test]
fn a_click_on_the_ruler_snaps() {
    let space = counter(40);
    let Some(browser) = &mut Browser::open(&space, "t.html") else { return };
    browser.press("ArrowDown");
    let near_edge = browser.point(".ruler", "", (172.0 / 410.0, 0.5));
    browser.click_at(near_edge, "");
    assert_eq!(browser.text(CURSOR), "170 ns");
}
