//! The waveforms that each simulator writes: ours with its types and failed checks, and those of Verilator and Icarus.

use super::browser::Browser;
use super::viewer::{CURSOR, NAMES, find, go_to, page_of};
use crate::space::{Space, assert_names, have, skip};

const FAILURE: &str = ".failures .message";

/// All three simulators take it.
const PORTABLE: &str = r#"`timescale 1ns/1ps
module leaf (input clk, output logic [3:0] low = 0);
  always @(posedge clk) low <= low + 3;
endmodule
module tb;
  typedef enum logic [1:0] {IDLE, BUSY, DONE} state_t;
  typedef struct packed { state_t state; logic signed [6:0] delta; logic [11:4] tag; } packet_t;
  logic clk = 0;
  state_t state = IDLE;
  packet_t packet = 0;
  integer balance = 0;
  real level = 0.0;
  logic [99:0] wide = 1;
  wire [3:0] low;
  wire \q[0] = low[0], \q[1] = low[1], \q[10] = low[2], \q[11] = low[3];
  leaf inner (clk, low);
  always #5 clk = !clk;
  always @(posedge clk) begin
    state <= BUSY;
    packet <= {DONE, -7'd3, 8'ha5};
    balance <= balance - 7;
    level <= level + 0.25;
    wide <= wide << 33;
  end
  initial begin
`ifdef FILE
    $dumpfile(`FILE);
    $dumpvars;
`endif
    #32 $finish;
  end
endmodule"#;

const TYPES: &str = r#"module tb;
  typedef enum logic [1:0] {IDLE, BUSY, DONE} state_t;
  typedef struct packed { state_t state; logic signed [6:0] delta; } head_t;
  typedef struct packed { head_t head; logic [1:0][3:0] lanes; logic [69:0] body; } packet_t;
  localparam int OFFSET = -5;
  logic signed [7:0] small_one = -100;
  packet_t packet;
  head_t heads [2];
  struct { state_t state; int count; real gain; head_t head; } loose;
  initial begin
    #10 packet = '{'{BUSY, -3}, 8'h4z, 70'h20_0000_0000_0000_0001};
    heads[1] = '{DONE, 9};
    loose = '{DONE, -2, 1.5, '{BUSY, -64}};
    #10 packet.body = 0;
    #10 packet.head.state = state_t'(3);
    loose.count++;
    #10 $finish;
  end
endmodule"#;

const FAILING: &str = r#"`timescale 1ns/1ps
module tb;
  logic clk = 0;
  int count = 0;
  always #5 clk = !clk;
  always @(posedge clk) count <= count + 1;
  assert property (@(posedge clk) count != 3) else $error("<b>three</b> $end");
  initial #72 $fatal(1, "gave up");
endmodule"#;

/// The value at the cursor of each signal that a search finds first.
fn values<const N: usize>(browser: &mut Browser, names: [&str; N]) -> [String; N] {
    names.map(|name| find(browser, name))
}

/// `balance` is as that integer reads.
#[track_caller]
fn assert_portable(browser: &mut Browser, balance: &str) {
    go_to(browser, "26");
    assert_eq!(browser.text(CURSOR), "26 ns");
    let shown = values(browser, ["balance", "level", "inner.low", "packet", "q[0]", "q[1]", "q[10]", "q[11]"]);
    assert_eq!(shown, [balance, "0.75", "9", "17da5", "1", "0", "0", "1"]);
    find(browser, "wide");
    let wide = browser.eval("document.querySelector('.pane [aria-selected=true] .value').title");
    assert_eq!(wide, format!("8{}", "0".repeat(24)));
    browser.press("ArrowLeft");
    assert_eq!(browser.text(CURSOR), "25 ns");
}

#[track_caller]
fn run_tool(space: &Space, script: &str) {
    let output = space.command("sh").args(["-c", script]).output().unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn ours_gives_enum_names_signs_and_members_in_both_formats() {
    let space = Space::new();
    space.write("tb.sv", TYPES);
    space.ok("tb.sv --to wave-page -o fst.html");
    space.ok("tb.sv --to wave-page --through dump-bench -o vcd.html");
    let Some(browser) = &mut Browser::open(&space, "fst.html") else { return };
    for page in ["vcd.html", "fst.html"] {
        browser.visit(page);
        assert_eq!(browser.texts(NAMES)[1..5], ["packet[86:0]", "head[8:0]", "state[1:0]", "delta[6:0]"]);
        assert_eq!(find(browser, "packet.head.state"), "x");
        browser.press("ArrowRight");
        let packed = values(browser, ["packet.head.state", "packet.head.delta", "lanes[1]", "lanes[0]", "packet.body"]);
        assert_eq!(packed, ["BUSY", "-3", "4", "z", "200000000000000001"]);
        let others = values(browser, ["small_one", "OFFSET", "heads[1].state", "heads[1].delta"]);
        assert_eq!(others, ["-100", "-5", "DONE", "9"]);
        let unpacked = values(browser, ["loose.state", "loose.count", "loose.gain", "loose.head.delta"]);
        assert_eq!(unpacked, ["DONE", "-2", "1.5", "-64"]);

        find(browser, "packet.head.state");
        browser.press("ArrowRight");
        assert_eq!(browser.text(CURSOR), "30", "a member changes only when its own bits do");
        assert_eq!(values(browser, ["packet.head.state", "loose.count"]), ["3", "-1"]);
    }
    browser.click(".tree .parts", "");
    assert_names(&browser.texts(".tree .row").join(" "), &["packet[86:0] head[8:0] lanes[7:0] body[69:0]"]);
    browser.screenshot("types");
}

#[test]
fn ours_marks_failed_checks_in_both_formats() {
    let space = Space::new();
    space.write("tb.sv", FAILING);
    space.refuses("tb.sv --to wave-page -o fst.html", &["three"]);
    space.refuses("tb.sv --to wave-page --through dump-bench -o vcd.html", &["three"]);
    let Some(browser) = &mut Browser::open(&space, "fst.html") else { return };
    for page in ["vcd.html", "fst.html"] {
        browser.visit(page);
        assert_eq!([browser.text(CURSOR), browser.text(".failures strong")], ["35 ns", "2 failed checks"]);
        assert_names(&browser.text(FAILURE), &["At 35 ns: tb.sv:7: <b>three</b> $end"]);
        browser.screenshot("failures");
        browser.press("n");
        assert_eq!([browser.text(CURSOR), browser.text(FAILURE)], ["72 ns", "At 72 ns: tb.sv:8: gave up"]);
    }
    browser.press("Home");
    let marks = browser.eval(
        "{ const canvas = document.querySelector('.ruler');
           const { data } = canvas.getContext('2d').getImageData(0, canvas.height - 6, canvas.width, 1);
           const red = [...Array(canvas.width).keys()].filter((x) => data[4 * x] > 180 && data[4 * x + 1] < 90);
           [...new Set(red.map((x) => Math.round((72 * 1.025 * x) / canvas.width)))] }",
    );
    assert_eq!(marks, serde_json::json!([35, 72]));
}

#[test]
fn of_many_failed_checks_the_first_are_marked() {
    let space = Space::new();
    space.write("tb.sv", "module tb; int n; initial repeat (250) #1 $error(\"%0d\", ++n); endmodule");
    space.refuses("tb.sv --to wave-page -o t.html", &[]);
    let Some(browser) = &mut Browser::open(&space, "t.html") else { return };
    browser.press("N");
    assert_eq!(browser.text(".failures strong"), "The first 100 of 250 failed checks");
    assert_eq!(browser.text(FAILURE), "At 100: tb.sv:1: 100");
}

#[test]
fn notes_that_make_no_sense_are_passed_over() {
    let space = page_of(
        r#"$var wire 2 ! a $end $var wire 3 % b $end $comment fud3 {"form": 3} $end $comment fud3 is here $end
           $comment fud3 {"form": {"number": 0, "width": 2, "signed": false,
             "members": [["own", 0, 0], ["past", 1, 0], ["lost", 0, 9]]}} $end
           $comment fud3 {"variable": {"path": "a", "form": 0}} $end
           $comment fud3 {"variable": {"path": "b", "form": 0}} $end
           $enddefinitions $end #0 b10 ! b101 % #5"#,
    );
    let Some(browser) = &mut Browser::open(&space, "t.html") else { return };
    assert_eq!(browser.texts(".pane .row"), ["a[1:0]2", "b[2:0]5"]);
}

#[test]
fn ours_reads_as_the_others_do() {
    let space = Space::new();
    space.write("tb.sv", PORTABLE);
    space.ok("tb.sv --to wave-page -o t.html");
    let Some(browser) = &mut Browser::open(&space, "t.html") else { return };
    assert_portable(browser, "-21");
}

#[test]
fn those_of_icarus_are_shown() {
    if !have("iverilog") {
        return;
    }
    let space = Space::new();
    space.write("tb.sv", PORTABLE);
    for format in ["vcd", "fst"] {
        run_tool(&space, &format!("iverilog -g2012 '-DFILE=\"w.{format}\"' tb.sv && vvp a.out -{format}"));
        space.ok(&format!("w.{format} -o {format}.html"));
    }
    let Some(browser) = &mut Browser::open(&space, "vcd.html") else { return };
    assert_portable(browser, "-21");
    browser.visit("fst.html");
    assert_portable(browser, "-21");
    browser.screenshot("icarus");
}

/// The page `t.html`, of the file that Verilator writes with these flags.
fn verilated(flags: &str, file: &str) -> Space {
    let space = Space::new();
    space.write("tb.sv", PORTABLE);
    let build = format!("verilator --binary -Wno-fatal -CFLAGS -O0 {flags} '-DFILE=\"{file}\"' --top-module tb tb.sv");
    run_tool(&space, &format!("{build} && obj_dir/Vtb"));
    space.ok(&format!("{file} -o t.html"));
    space
}

#[test]
fn a_vcd_of_verilator_is_shown() {
    if !have("verilator") {
        return;
    }
    let space = verilated("--trace", "w.vcd");
    let Some(browser) = &mut Browser::open(&space, "t.html") else { return };
    // Verilator's VCD declares an integer as a wire, which has no sign.
    assert_portable(browser, "ffffffeb");
}

#[test]
fn an_fst_of_verilator_is_shown_with_its_enums_and_structs() {
    if !have("verilator") {
        return;
    }
    // The compiler that comes with Verilator may not see the system's headers.
    let probe = "printf '#include <%s.h>\n' lz4 zlib | c++ -E -";
    if !Space::new().command("sh").args(["-c", probe]).output().unwrap().status.success() {
        return skip("the headers of LZ4 and zlib are missing");
    }
    let space = verilated("--trace-fst --trace-structs -MAKEFLAGS CXX=c++ -MAKEFLAGS LINK=c++", "w.fst");
    let Some(browser) = &mut Browser::open(&space, "t.html") else { return };
    go_to(browser, "26");
    let shown = values(browser, ["tb.state", "packet.state", "packet.tag", "balance", "level", "q[10]", "q[11]"]);
    assert_eq!(shown, ["BUSY", "DONE", "a5", "-21", "0.75", "0", "1"]);
    browser.screenshot("verilator");
}
