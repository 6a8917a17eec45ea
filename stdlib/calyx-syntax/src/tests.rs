//! The parser on the corners of the grammar.

use crate::tree::{Action, Item};
use crate::{mentions, parse};

fn component(cells: &str, wires: &str, control: &str) -> String {
    format!("component main() -> () {{ cells {{ {cells} }} wires {{ {wires} }} control {{ {control} }} }}")
}

/// The message, after the text at which it points.
fn mistake(text: &str) -> String {
    let Err(mistake) = parse(text, 7) else { panic!("{text} parses") };
    let place = text[mistake.at - 7..].split(' ').next().unwrap();
    format!("{place:.12} {}", mistake.message)
}

#[test]
fn keywords_may_be_names() {
    let cells = "ref = comb(1); ref reference = group(); ref ref = static();";
    let wires = "group group { group.in = comb.out; } static.with = fsm; fsm fsm { 0: {} => { default->0 } }";
    let control = "seq; static; fsm; if if with with { par; } invoke invoke[ref = ref](in = if)();";
    assert!(parse(&component(cells, wires, control), 0).is_ok());
}

#[test]
fn an_inline_primitive_keeps_its_verilog() {
    let text =
        r#"comb primitive p<"pos"={1}>[W](a: W) -> (b: W) { assign b = {a[0], 1'h0}; }; METADATA #{ it's "odd }#"#;
    let items = parse(text, 0).unwrap();
    let [Item::Inline(_, body), Item::Metadata(metadata)] = &items[..] else { panic!() };
    assert_eq!([body, metadata], ["assign b = {a[0], 1'h0};", "it's \"odd"]);
}

#[test]
fn deep_blocks_take_no_backtracking() {
    let control = format!("{}g;{}", "while r.out { ".repeat(900), " g; }".repeat(900));
    let items = parse(&component("", "", &control), 0).unwrap();
    let [Item::Component(main)] = &items[..] else { panic!() };
    assert!(matches!(main.control.as_ref().unwrap().action, Action::While(..)));
}

#[test]
fn mistakes_have_a_place_and_a_reason() {
    let wire = |wires: &str| mistake(&component("", wires, ""));
    assert_eq!(wire("a = 1;"), "1; this number needs a width, as in `32'd1`");
    assert_eq!(wire("a = 2'd4;"), "2'd4; 4 does not fit in a literal of width 2");
    assert_eq!(wire("a = 8'hff;"), "8'hff; a literal's base is `b`, `o`, `d` or `x`, as in `8'xff`");
    assert_eq!(wire("a = 8'b12;"), "8'b12; expected binary digits after the base");
    assert!(wire("a = 80'x10000000000000000;").contains("at most 64 bits"));
    assert_eq!(wire("a = b + c;"), "+ `+` is not part of Calyx");
    assert_eq!(wire("a = \u{a0}b;"), "\u{a0}b; `\\u{a0}` is not part of Calyx");
    assert_eq!(wire("static<0> group g {}"), "0> a latency is at least 1");
    assert_eq!(wire("/* a = b;"), "/* this comment has no closing `*/`");
    assert_eq!(wire(&format!("a = {}b ? c;", "!".repeat(100_001))), "!b a guard has more than 100000 operators");
    assert_eq!(mistake(&component("a = b() c = d();", "", "")), "c expected `;`, found `c`");
    assert_eq!(mistake(&component("", "", "seq { g h; }")), "h; expected `;`, found `h`");
    assert_eq!(mistake(&component("", "", &"seq { ".repeat(1000))), "{ brackets are nested more than 1000 deep");
    assert_eq!(mistake("component main() -> () {"), " expected `cells`, but the file ends");
    assert_eq!(mistake("module top;"), "module expected `import`, `component`, `primitive` or `extern`");
}

#[test]
fn files_are_found_in_text_that_does_not_parse() {
    let text = "import \"a.futil\"; // import \"no\";\n $ newer { } extern \"b.sv\" { }";
    let found: Vec<_> = mentions(text).into_iter().map(|it| (&text[it.range], it.is_import)).collect();
    assert_eq!(found, [("a.futil", true), ("b.sv", false)]);
}
