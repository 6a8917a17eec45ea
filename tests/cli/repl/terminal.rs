//! The commands that lead from a failure to its cause, typed into a real terminal.

use super::stepping::TRACED;
use crate::space::{FUD3, Space, have};
use crate::terminal::Terminal;

/// Starts the REPL with a line to answer first, as the `debug` command of a failed test does.
fn open(files: &[(&str, &str)], line: &str, wanted: &str) -> Option<Terminal> {
    if !have("tmux") {
        return None;
    }
    let terminal = Terminal(Space::new());
    files.iter().for_each(|(name, text)| terminal.0.write(name, text));
    terminal.tmux(&["new-session", "-d", "-x", "120", "-y", "60", FUD3, "repl", line]);
    terminal.press(&[""], wanted);
    Some(terminal)
}

#[test]
fn drivers_and_readers_lead_to_a_line_to_stop_at() {
    let Some(terminal) = open(&[("t.sv", TRACED)], ":sim t.sv --clock clocks[1]", "bench @0>") else { return };
    terminal.press(&["dri", "Tab", "dut.ent", "Tab"], "drivers dut.entry");
    terminal.press(&["Enter"], "t.sv:5 in dut: wire [3:0] entry = table_[at];\nbench @0>");
    terminal.press(
        &["rea", "Tab", "at", "Enter"],
        "t.sv:8 in dut: if (at == 2)\nt.sv:19: always @(posedge clocks[1]) at <= at + every;\nbench @0>",
    );
    terminal.press(&["break t.sv:9", "Enter"], "when t.sv:9 runs\nbench @0>");
    terminal.press(&["run", "Enter"], "t.sv:9 has run\nbench @3>");
    terminal.press(&["Up", "Enter"], "t.sv:9 has run\nbench @7>");
    terminal.press(&["back until t.sv:9", "Enter"], "t.sv:9 has run\nbench @3>");
    terminal.press(&["break t.sv:1", "Enter"], "outside classes\nbench @3>");
}

#[test]
fn expressions_reach_what_a_bench_holds() {
    let bench =
        "module b; bit clk; always #5 clk = !clk; int sent[$]; always @(posedge clk) sent.push_back($time); endmodule";
    let Some(terminal) = open(&[("t.sv", TRACED), ("b.sv", bench)], ":sim t.sv --clock clocks[1]", "bench @0>") else {
        return;
    };
    terminal.press(&["cd dut", "Enter"], "bench.dut @0>");
    terminal.press(&["run until seen.count == DEPTH", "Enter"], "bench.dut @4>");
    terminal.press(&["peek $time", "Enter"], "$time = 90\nbench.dut @4>");
    terminal.press(&["peek/s in.da", "Tab", "Enter"], "in.data = \"A\"\nbench.dut @4>");
    terminal.press(&["why sum", "Enter"], "an index is out of range\nbench.dut @4>");
    terminal.press(&[":sim b.sv", "Enter"], "b @0>");
    terminal.press(&["run until sent[$] > 20", "Enter"], "b @3>");
    terminal.press(&["peek sent.size() sent[1]", "Enter"], "sent.size() = 3\nsent[1] = 15\nb @3>");
}

#[test]
fn a_failed_case_opens_at_its_failure_and_is_compared_with_one_that_passes() {
    let bench = r#"module b; bit clk; always #5 clk = !clk; int n, skip;
        initial void'($value$plusargs("skip=%d", skip));
        always @(posedge clk) begin n <= n + 1 + (n == skip); if (n == 8) $finish(0); if (n > 8) $fatal(1, "missed"); end
        endmodule"#;
    let project = r#"let run = skip: derive { from = verilog ./b.sv; to = bench-log; set = { sim.plusargs = ["+skip=${skip}"]; }; };
        test skips = genMap run [7, 20];"#;
    let opened = "cycle 8: just before the failure at b.sv:3: missed\nb @8>";
    let Some(terminal) = open(&[("b.sv", bench), ("build.fud", project)], ":sim skips.7", opened) else { return };
    terminal.press(&["goto 2", "Enter"], "b @2>");
    terminal.press(&["comp", "Tab", "skips.20", "Enter"], "cycle 8: the runs part\n  n = 9, and 8 in skips.20\nb @8>");
    terminal.press(&[":sim skips.20", "Enter"], "reports no failure\nb @0>");
}
