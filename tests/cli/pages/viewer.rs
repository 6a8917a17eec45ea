//! The waveform viewer, by mouse and keyboard.

use std::fmt::Write;

use super::browser::{Browser, Point};
use crate::space::Space;

const NAMES: &str = ".pane .row .name:not(.prefix, .value)";
pub const VALUES: &str = ".pane .row .value";
const CURSOR: &str = "[aria-label=Cursor]";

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

/// In a row, at a part of the width.
fn on_wave(browser: &mut Browser, row: u32, across: f64) -> Point {
    let (x, top) = browser.point(".waves", "", (across, 0.0));
    (x, top + f64::from(row) * 26.0 + 13.0)
}

/// The time that a click at a part of the width gives, in a row with no change to snap to.
fn nanoseconds_at(browser: &mut Browser, across: f64) -> f64 {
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

    browser.until("location.hash.includes('cursor=250')");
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
