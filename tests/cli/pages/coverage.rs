//! The page of coverage.

use super::browser::Browser;
use crate::coverage::regression;

const POINT: &str = ".reached b";
const TESTS: &str = ".reached li";

#[test]
fn it_shows_the_hierarchy_the_source_and_who_reached_each_point() {
    let space = regression("test smoke = genMap (run bench-log) [1, 2];");
    space.ok("test --coverage");
    let Some(mut browser) = Browser::open(&space, "out/coverage.html") else { return };
    browser.until("document.querySelector('.hierarchy .row') !== null");
    assert_eq!(browser.texts(".hierarchy .name"), ["All", "tb", "a", "b", "cases", "n"]);

    assert_eq!(browser.texts(".source .headings h2"), ["Line", "Runs", "Points"]);

    browser.click(".kinds button", "line");
    browser.click(".hierarchy .row:nth-child(4) .name", "b");
    assert_eq!(browser.texts(".source .missed code").len(), 2);
    browser.click(".hierarchy .row:nth-child(3) .name", "a");
    assert_eq!(browser.text(".source .missed code").trim(), "$error(\"<b>no such case</b>\");");
    browser.click(".source code", "q <= 2");
    assert_eq!(browser.texts(TESTS), ["smoke.2"]);
    assert_eq!(browser.text(".source [aria-selected=true] .count"), "5");
    browser.press("n");
    assert_eq!(browser.text(".verdict"), "Never reached");

    browser.click(".kinds button", "assertion");
    assert_eq!(browser.text(".verdict"), "Vacuous: it never checked anything");

    browser.click(".hierarchy .name", "All");
    browser.click(".kinds button", "bin");
    assert_eq!(browser.texts(".points .list code"), ["each[1]", "each[2]", "each[3]"]);
    browser.press("ArrowUp ArrowUp");
    assert_eq!([browser.text(POINT), browser.text(TESTS)], ["bin each[1]", "smoke.1"]);
    browser.press("m");
    assert_eq!(browser.texts(".points .list code"), ["each[3]"]);

    browser.press("m");
    browser.click(".kinds button", "all");
    browser.screenshot("coverage");
    browser.press("/");
    browser.type_text("cases.n");
    assert_eq!(browser.texts(".hierarchy .name"), ["All", "tb.cases.n"]);
}
