//! Each mistake is named, at its line.

use fud3_sim::Sources;

const HEAD: &str = "FIRRTL version 4.0.0
circuit Top :
  public module Top :
    input clock : Clock
    input a : UInt<4>
    input io : { x : UInt<1>, flip y : UInt<1> }
    connect io.y, io.x
";

/// Statements after `HEAD`, with ` / ` between lines, and the message. The mistake is in the line that has `;!`.
const IN_A_MODULE: &[(&str, &str)] = &[
    ("connect a, UInt(1) ;!", "`a` is a source"),
    ("connect io.x, UInt(1) ;!", "`io.x` is a source"),
    ("connect io.y, SInt(0) ;!", "`io.y` is a `UInt`, and cannot take an `SInt`"),
    ("connect io.y, clock ;!", "cannot take a `Clock`"),
    ("connect io.z, a ;!", "there is no field `z`"),
    ("connect io.y, clck ;!", "did you mean `clock`?"),
    ("connect io, a ;!", "one side has a bundle"),
    ("wire w : { x : UInt<1>, y : UInt<1> } / connect w, io ;!", "`y` is flipped on one side only"),
    ("wire w : { x : UInt<1> } / connect w, io ;!", "only one side has the field `y`"),
    ("wire w : UInt<1>[2] ;! / connect w[0], a", "`w[1]` is not initialized"),
    ("wire w : UInt<1>[2] / connect w[2], a ;!", "outside a vector of 2"),
    ("wire w : UInt<4> ;! / when io.x : /   connect w, a", "`w` is not fully initialized"),
    ("wire w : UInt ;! / invalidate w", "the width of `w` cannot be inferred"),
    ("reg r : UInt, clock ;! / connect r, add(r, a)", "wider than itself"),
    ("reg r : UInt<1>, a ;!", "expected a `Clock`"),
    ("regreset r : UInt<1>, clock, a, UInt(0) ;!", "expected one bit, but this has 4"),
    ("when a : ;! /   skip", "expected one bit"),
    ("when io.x : /   node n = a / node m = n ;!", "outside the block"),
    ("when io.x : /     skip /   skip ;!", "not indented like"),
    ("node a = io.x ;!", "declared twice"),
    ("node n = bits(a, 4, 0) ;!", "no bit 4 in a value of 4 bits"),
    ("node n = add(a, SInt(1)) ;!", "all signed or all unsigned"),
    ("node n = add(a) ;!", "`add` takes two values"),
    ("node n = add(a, a ;! / skip", "expected `)`"),
    ("node n = plus(a, a) ;!", "there is no operation `plus`"),
    ("node n = UInt<3>(8) ;!", "8 needs 4 bits"),
    ("node n = UInt(-1) ;!", "cannot be negative"),
    ("node n = dshl(a, pad(a, 40)) ;!", "more than 16777216 bits"),
    ("wire w : UInt<1> ;! / connect w, not(w)", "combinational loop"),
    ("wire r : Reset / connect r, io.x / connect r, asAsyncReset(io.x) ;!", "both synchronous and asynchronous"),
    ("inst i of Top ;! / invalidate i", "`Top` contains an instance of itself"),
    ("inst i of Missing ;!", "there is no module `Missing`"),
    ("printf(clock, io.x, \"%d %d\", a) ;!", "does not print the 1 values"),
    ("printf(clock, io.x, \"%q\", a) ;!", "`%q` is not a placeholder"),
    ("printf(clock, io.x, \"open) ;!", "not closed"),
    ("cmem m : UInt<8>[4] / read mport p = m[a], clock / connect p, a ;!", "is a source"),
    ("cmem m : UInt<8>[99999999999] ;!", "more than 4 GiB"),
    ("match {|p, q|}(p) : ;! /   p : /     skip", "`q` is not matched"),
    ("wire p : Probe<UInt<1>> ;!", "never defined"),
    ("wire w : UInt<1>[9999][9999] ;!", "at most 1048576 fields and elements"),
    ("wire w : Analog<1> ;!", "`Analog` is not supported"),
    ("wire w : Fixed<4><<2>> ;!", "`Fixed` is not supported"),
    ("intrinsic(circt_verif_assert, io.x) ;!", "`circt_verif_assert`"),
];

#[track_caller]
fn assert_refused(circuit: &str, message: &str) {
    let line = circuit.lines().position(|line| line.contains(";!")).unwrap() + 1;
    let error = Sources::new().text("t.fir", circuit).compile().map(drop).expect_err(message).to_string();
    assert!(
        error.contains(message) && error.contains(&format!("t.fir:{line}:")),
        "not `{message}` at {line}:\n{error:.2000}"
    );
}

#[test]
fn in_a_module() {
    for (statements, message) in IN_A_MODULE {
        assert_refused(&format!("{HEAD}    {}\n", statements.replace(" / ", "\n    ")), message);
    }
}

#[test]
fn in_a_circuit() {
    assert_refused("module top; endmodule ;!", "not a FIRRTL circuit");
    assert_refused("circuit Top : ;!\n  module Other :", "no main module `Top`");
    assert_refused("circuit Top :\n  module Top :\n  module Top : ;!", "declared twice");
    assert_refused("circuit Top :\n  extmodule Box :\n  module Top :\n    inst box of Box ;!", "`Box`");
    assert_refused("circuit Top :\n  extmodule Top :\n    input a : UInt ;!", "must state their widths");
    assert_refused("circuit Top : %[[\n{\"class\": 3}]] ;!\n  module Top :", "annotations are malformed");
    let preset = "circuit Top : %[[\n{\"class\": \"firrtl.annotations.PresetAnnotation\"}]] ;!\n  module Top :";
    assert_refused(preset, "PresetAnnotation` is not supported");
}

#[test]
fn past_the_limits() {
    assert_refused(
        &format!("{HEAD}    node n = {}a{} ;!", "not(".repeat(30_000), ")".repeat(30_000)),
        "nested more than",
    );
    assert_refused(&format!("{HEAD}    wire w : UInt<1>{} ;!", "[1]".repeat(300)), "nested at most 200 deep");
    let mark = |n| if n == 21 { ";!" } else { "" };
    let level = |n| format!("  module M{n} : {}\n    inst a of M{1}\n    inst b of M{1}\n", mark(n), n - 1);
    let doubling = format!("circuit M40 :\n  module M0 :\n{}", (1..=40).map(level).collect::<String>());
    assert_refused(&doubling, "more than 2097152 instances");
}
