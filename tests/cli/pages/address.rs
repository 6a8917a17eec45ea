//! The view that the waveform page keeps in its address, across changes to the design.

use super::browser::Browser;
use super::viewer::{CURSOR, NAMES, VALUES, go_to, nanoseconds_at};
use crate::space::Space;

const MARKER: &str = "[aria-label=Marker]";

/// A count of the cycles of 10 ns.
struct Bench {
    name: &'static str,
    width: u32,
    precision: &'static str,
    /// In nanoseconds.
    length: u32,
}

const FIRST: Bench = Bench { name: "count", width: 8, precision: "1ns", length: 400 };

impl Bench {
    fn build(&self, space: &Space) {
        let Self { name, width, precision, length } = self;
        let text = format!(
            "`timescale 1ns/{precision}
             module tb;
               logic clk = 0;
               logic [{width}-1:0] {name} = 0;
               always #5 clk = !clk;
               always @(posedge clk) {name} <= {name} + 1;
               initial #{length} $finish;
             endmodule"
        );
        space.write("tb.sv", text);
        space.ok("tb.sv --to wave-page -o t.html");
    }

    /// Reloads the page of this bench, and waits until it has written its own address.
    fn show(&self, space: &Space, browser: &mut Browser) {
        self.build(space);
        browser.reload();
        await_saving(browser);
    }
}

fn await_saving(browser: &mut Browser) {
    browser.eval(
        "new Promise((done) => {
           history.replaceState = (...all) => {
             delete history.replaceState;
             history.replaceState(...all);
             done();
           };
           // The page saves after it has drawn, and this has it draw.
           document.documentElement.dataset.theme += '';
         })",
    );
}

#[test]
fn a_row_outlasts_a_new_width_and_a_run_without_it() {
    let space = Space::new();
    FIRST.build(&space);
    let Some(browser) = &mut Browser::open(&space, "t.html") else { return };
    browser.press("Delete r");
    go_to(browser, "200 ns");
    await_saving(browser);
    assert_eq!([browser.texts(NAMES), browser.texts(VALUES)], [["count[7:0]"], ["20"]]);

    Bench { width: 12, ..FIRST }.show(&space, browser);
    assert_eq!([browser.texts(NAMES), browser.texts(VALUES)], [["count[11:0]"], ["20"]]);

    Bench { name: "total", ..FIRST }.show(&space, browser);
    assert_eq!([browser.texts(NAMES), browser.texts(VALUES)], [["tb.count[11:0]"], ["not in this run"]]);
    browser.screenshot("missing");

    Bench { width: 1, ..FIRST }.show(&space, browser);
    assert_eq!(browser.texts(VALUES), ["0"]);

    FIRST.show(&space, browser);
    assert_eq!([browser.texts(NAMES), browser.texts(VALUES)], [["count[7:0]"], ["20"]], "it is still in decimal");
}

#[test]
fn times_outlast_a_new_precision_and_a_short_run() {
    let space = Space::new();
    FIRST.build(&space);
    let Some(browser) = &mut Browser::open(&space, "t.html") else { return };
    go_to(browser, "200 ns");
    browser.press("m");
    go_to(browser, "300 ns");
    browser.press("z");
    await_saving(browser);

    Bench { precision: "1ps", ..FIRST }.show(&space, browser);
    assert_eq!([browser.text(MARKER), browser.text(CURSOR)], ["200 ns", "300 ns"]);
    Bench { length: 50, ..FIRST }.show(&space, browser);
    assert_eq!(browser.text(CURSOR), "50 ns");
    Bench { length: 4000, precision: "10ps", ..FIRST }.show(&space, browser);
    assert_eq!([browser.text(MARKER), browser.text(CURSOR)], ["200 ns", "300 ns"]);
    assert_eq!([0.1, 0.9].map(|across| nanoseconds_at(browser, across).round()), [206.0, 294.0], "195 to 305 ns");
}

#[test]
fn an_address_that_is_pasted_into_the_open_tab_is_shown() {
    let space = Space::new();
    FIRST.build(&space);
    let Some(browser) = &mut Browser::open(&space, "t.html") else { return };
    browser.press("Delete r");
    go_to(browser, "200 ns");
    await_saving(browser);
    let saved = browser.eval("location.href");

    browser.press("r r End m / ArrowDown Enter Escape");
    await_saving(browser);
    assert_eq!(browser.texts(VALUES).len(), 2);
    browser.paste_address(saved.as_str().unwrap());
    assert_eq!([browser.text(CURSOR), browser.text(MARKER)], ["200 ns", ""]);
    assert_eq!(browser.texts(VALUES), ["20"]);
    await_saving(browser);
    assert_eq!(browser.eval("location.href"), saved);
}

#[test]
fn a_reload_keeps_the_scrolling_the_columns_and_the_theme() {
    let wires: String = (0..40).map(|n| format!("$var wire 1 w{n} wire{n} $end ")).collect();
    let space = super::viewer::page_of(&format!("{wires}$enddefinitions $end #0 1w0 #9\n"));
    let Some(browser) = &mut Browser::open(&space, "t.html") else { return };
    let looks = "[document.querySelector('.pane .list').scrollTop, document.querySelector('.waves').offsetLeft,
        document.querySelector('.tree').offsetWidth, getComputedStyle(document.body).backgroundColor]";
    let first = browser.eval(looks);
    for splitter in [".head .splitter", "main > .splitter"] {
        let (x, y) = browser.point(splitter, "", (0.5, 0.5));
        browser.drag((x, y), (x + 60.0, y));
    }
    browser.press(&format!("t{}", " ArrowDown".repeat(35)));
    await_saving(browser);
    let changed = browser.eval(looks);
    assert!((0..4).all(|part| changed[part] != first[part]), "{changed}");
    browser.reload();
    assert_eq!(browser.eval(looks), changed);
}
