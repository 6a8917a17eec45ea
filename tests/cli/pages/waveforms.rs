//! What `--to wave-page` reads, and what it refuses.

use super::browser::Browser;
use super::viewer::{VALUES, go_to, page_of, whole_values};
use crate::space::{REPOSITORY, Space, assert_names};

const BENCH: &str = "module tb;
  logic clk = 0;
  logic [99:0] wide = 1;
  real level = 0.5;
  always #5 clk = !clk;
  always @(posedge clk) begin wide <= wide << 9; level <= level * 2; end
  initial #100 $finish;
endmodule";

#[test]
fn every_kind_of_value_shows_in_every_radix() {
    let space = page_of(&format!(
        "$timescale 244 ps $end $scope module top $end
         $var wire 8 a mixed [7:0] $end $var wire 8 a alias [0:7] $end $var wire 1 b floating $end
         $var real 64 c volts $end $var string 1 d state $end $var event 1 e fired $end $var integer 32 f offset $end
         $var wire 130 g wide $end $var wire 32 h single $end $var wire 4 i vhdl $end $var wire 1 j late $end
         $upscope $end $enddefinitions $end #0 $dumpvars bx a 0b r0 c sIDLE d b0 f b0 g b0 h buuuu i $end
         #10 b1z01zzzz a zb r-1.5e-3 c sREAD\\x20é d 1e b{minus_two} f b1{zeros}1 g b{single:b} h bhl01 i
         #20 b11 a b1000001 a r2.5 c 1e 1j #30\n",
        minus_two = "1".repeat(31) + "0",
        zeros = "0".repeat(128),
        single = 0.1f32.to_bits(),
    ));
    let Some(mut browser) = Browser::open(&space, "t.html") else { return };
    assert_eq!(browser.texts(VALUES)[..7], ["xx", "xx", "0", "0", "IDLE", "", "0"]);
    go_to(&mut browser, "2.44 ns");
    let wide = format!("2{}1", "0".repeat(31));
    assert_eq!(
        whole_values(&mut browser),
        ["Zz", "Zz", "z", "-0.0015", "READ é", "", "-2", &wide, "3dcccccd", "9", ""]
    );
    browser.screenshot("kinds");

    let mut radixes = |name: &str, count: usize| -> Vec<_> {
        browser.click(".pane .row", name);
        let next = |_| {
            browser.press("r");
            browser.eval("document.querySelector('.pane [aria-selected=true] .value').title")
        };
        (0..count).map(next).collect()
    };
    assert_eq!(radixes("mixed", 4), ["Z", "Z", "1z01zzzz", "ZZz"]);
    assert_eq!(
        radixes("wide", 2),
        ["680564733841876926926749214863536422913", "-680564733841876926926749214863536422911"]
    );
    assert_eq!(radixes("single", 6)[5], "0.1");
    browser.click(".pane .row", "mixed");
    browser.press("ArrowRight r");
    assert_eq!([browser.text("[aria-label=Cursor]"), browser.text(VALUES)], ["4.88 ns", "A"]);
}

#[test]
fn the_planner_reaches_a_page_from_a_program_and_from_a_bench() {
    let space = Space::new();
    let example = format!("{REPOSITORY}/examples/dot-product");
    space.ok(&format!("'{example}.futil' -s 'sim.data={example}.data' -o calyx.html"));
    space.write("tb.sv", BENCH);
    space.ok("tb.sv -o bench.html");
    let Some(mut browser) = Browser::open(&space, "bench.html") else { return };
    browser.press("End");
    assert_eq!(whole_values(&mut browser)[1..], [format!("004{}", "0".repeat(22)), "512".into()]);

    browser.visit("calyx.html");
    browser.screenshot("calyx");
    assert_eq!(browser.text(".top .spring"), "740 ticks", "the design has no timescale");
    browser.press("/");
    browser.type_text("main.dot.read_data");
    browser.press("Enter Escape End r");
    assert_eq!(browser.text(".pane [aria-selected=true] .value"), "56");
}

#[test]
fn names_and_values_stay_text() {
    let space = Space::new();
    let name = "<!--<script>&amp;.vcd";
    space.write(
        name,
        "$scope module <img/src=x> $end $var wire 1 ! </script> $end $var string 1 # __proto__ $end $upscope $end
         $enddefinitions $end #0 1! s</script><b> #\n",
    );
    space.ok(&format!("'{name}' -o t.html"));
    let Some(mut browser) = Browser::open(&space, "t.html") else { return };
    assert_eq!(browser.text("h1"), name);
    assert_eq!(browser.texts(".pane .row"), ["<img/src=x>.</script>1", "<img/src=x>.__proto__</script><b>"]);
    assert!(browser.texts("img, b").is_empty());
}

#[test]
fn odd_times_are_exact() {
    let space = Space::new();
    let cases = [
        ("$timescale 100 s $end", "36", "3,600 s"),
        ("$timescale\n10fs\n$end", "123456789", "1.23456789 µs"),
        ("$timescale 1 fs $end", "18000000000000010000", "18,000.00000000001 s"),
        ("", "1234567", "1,234,567"),
    ];
    for (number, (timescale, end, _)) in cases.iter().enumerate() {
        let vcd = format!("{timescale} $var wire 1 ! a $end $enddefinitions $end #0 0! #{end} 1!");
        space.write("t.vcd", vcd);
        space.ok(&format!("t.vcd -o {number}.html"));
    }
    let Some(mut browser) = Browser::open(&space, "0.html") else { return };
    for (number, (.., shown)) in cases.iter().enumerate() {
        browser.visit(&format!("{number}.html"));
        browser.press("ArrowRight");
        assert_eq!([&browser.text("[aria-label=Cursor]"), &browser.text(VALUES)], [shown, "1"]);
    }
}

#[test]
fn however_it_was_saved_a_file_gives_the_same_page() {
    let vcd = "$scope module é $end\n$var wire 2\n! a\n$end\n$upscope $end\n$enddefinitions $end\n#0\nb10 !\n#5\n";
    let space = page_of(vcd);
    let utf16 = format!("\u{feff}{vcd}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [
        vcd.replace("b10", "b0b10").into(),
        format!("\u{feff}{}", vcd.replace('\n', "\r\n")).into(),
        vcd.replace('\n', " ").into_bytes(),
        utf16,
    ] {
        space.write("t.vcd", bytes);
        assert!(space.ok("t.vcd --to wave-page") == space.read("t.html"));
    }
}

#[test]
fn a_bad_vcd_is_refused_with_its_line() {
    let header = "$var wire 2 ! a $end\n$var real 1 % b $end\n$enddefinitions $end\n";
    let whole = |changes: &str| format!("{header}#5\n{changes}");
    let cases = [
        (String::new(), "1: the file ends before"),
        ("\n{\"cycles\": 3}".into(), "2: this is neither"),
        ("$var wire 2 ! a $end\n$var wire".into(), "2: the file ends before"),
        ("$var wire 2 ! a $end\n#0\n".into(), "2: `$enddefinitions` is missing"),
        (format!("\n$upscope $end\n{header}"), "2: there is no scope"),
        (format!("$var wire 4000000000 ? c $end\n{header}"), "1: a width is a number up to"),
        (format!("\n$var cable 1 ? c $end\n{header}"), "2: cannot read this declaration: unknown var type: cable"),
        (format!("\n\n$scope $end\n{header}"), "3: cannot read this declaration"),
        (format!("$timescale 1 fortnight $end\n{header}"), "1: a timescale is"),
        ("$scope module a $end\n".repeat(2000) + header, "1001: scopes are nested"),
        (whole("#4\n"), "5: time goes back from 5 to 4"),
        (whole("#x\n"), "5: `#x` is not a time"),
        (whole("1?\n"), "5: no variable has the code `?`"),
        (whole("b101 !\n"), "5: the variable with the code `!` takes 2 bits"),
        (whole("b12 !\n"), "5: the variable with the code `!` takes 2 bits"),
        (whole("rfast %\n"), "5: the variable with the code `%` takes a real number"),
        (whole("b1"), "5: the value `b1` is for no variable"),
        (whole("$dumpvars\nb1 !\n"), "5: the file ends before the `$end`"),
        (whole("#9007199254740993\n"), " a page can hold no time past"),
    ];
    let space = Space::new();
    for (vcd, message) in cases {
        space.write("t.vcd", vcd);
        space.refuses("t.vcd -o t.html", &[&format!("t.vcd:{message}")]);
        assert!(!space.file("t.html").exists());
    }
}

#[test]
fn a_damaged_fst_is_refused_or_read_but_never_crashes() {
    let space = Space::with(
        "target pages = map (name: (ops.fst-to-wave-page { src = fst name; }).out) (glob ./damaged/*.fst);",
    );
    space.write("tb.sv", BENCH);
    space.ok("tb.sv -o t.fst");
    let sound = std::fs::read(space.file("t.fst")).unwrap();
    space.write("cut.fst", &sound[..sound.len() - 1]);
    space.refuses("cut.fst -o t.html", &["cut.fst: the FST file is cut short"]);

    // The header, which is mostly text, takes 330 bytes.
    for at in (0..80).chain(320..sound.len()) {
        let mut bytes = sound.clone();
        bytes[at] ^= [0x01, 0x7f, 0x80][at % 3];
        space.write(&format!("damaged/{at}.fst"), bytes);
    }
    let errors = space.refuses("build --keep-going", &[]);
    assert_names(&errors, &["is damaged", "is cut short"]);
    assert!(!errors.contains("internal error"), "{errors}");
}
