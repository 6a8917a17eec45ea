//! The reasons that are given for what stays in the interpreter.

use fud3_sim::Settings;

use crate::compile;

/// The reasons for some items, on line 2 of a module with a free clock.
fn explain(items: &str, settings: Settings) -> String {
    let text = format!(
        "module t; logic clk = 0; logic [7:0] a, b, y; real r; int queue[$]; always #5 clk = !clk;\n{items}\nendmodule"
    );
    compile(&text).unwrap().explain(&settings).unwrap().join("\n")
}

#[test]
fn a_reason_names_the_variable_or_the_call() {
    for (items, reason) in [
        ("always @(posedge clk) y <= $urandom;", "t.sv:2: this process in `t` calls `$urandom` at t.sv:2"),
        ("always @(posedge clk) queue.push_back(a);", "changes a queue at t.sv:2"),
        ("always @(posedge clk) $strobe(a);", "calls `$strobe` at t.sv:2"),
        ("real s; always @(posedge clk) r <= s;", "uses `t.s`, which is a real"),
        ("always @(a) y = a + b;", "is no plain logic, because its list leaves out `t.b`"),
        ("always @* y = y + a;", "because it computes `t.y` from its last value"),
        ("assign #2 y = a;", "is a continuous assignment with a delay"),
        ("wire p, q; assign p = !(a[0] & q); assign q = !(a[1] & p);", "is part of a combinational loop through `t."),
        (
            "always @(posedge clk) b = a + 1; always @(posedge clk) y <= b;",
            "passes `t.b` on with a blocking assignment",
        ),
        (
            "always @(posedge clk) y <= $random; always @(posedge clk) y <= a;",
            "after the interpreted process at t.sv:2",
        ),
    ] {
        let reasons = explain(items, Settings::new().without("benches"));
        assert!(reasons.contains(reason), "{items}\n{reasons}");
    }
}

#[test]
fn a_thread_is_listed_if_it_keeps_the_scheduler_busy() {
    for (items, reason) in [
        ("initial forever @(b) a = a * 3;", "wakes for `t.b` in each round of the loop at t.sv:2"),
        ("initial forever @(posedge clk) queue.push_front(a);", "changes a queue at t.sv:2"),
        ("initial forever #7 a = a * 3;", "wakes after a delay"),
        ("initial #7 force a = 1;", "forces `t.a`"),
    ] {
        let reasons = explain(items, Settings::new());
        assert!(reasons.contains(&format!("t.sv:2: this thread in `t` {reason}")), "{items}\n{reasons}");
    }
}

#[test]
fn what_the_clock_loop_runs_is_not_listed() {
    for items in [
        "initial begin #3 a = 1; repeat (99) @(posedge clk); $finish; end",
        "logic other = 0; always #7 other = !other; initial forever @(posedge other) queue.push_back($urandom);",
        "always @(posedge clk) b = $random; always @(negedge clk) if (queue.size() > 0) y <= b + queue.pop_front();",
    ] {
        assert_eq!(explain(items, Settings::new()), "", "{items}");
    }
}

#[test]
fn the_reasons_are_those_of_the_settings() {
    let items = "always @(posedge clk) y <= #1 a;";
    assert_eq!(explain(items, Settings::new()), "");
    assert_eq!(explain(items, Settings::new().without("delays")), "t.sv:2: this process in `t` has a delay");
}

#[test]
fn a_list_of_slices_is_whole_if_it_has_every_bit_that_is_read() {
    let reasons = |block: &str| explain(&format!("always @(posedge clk) a <= a + 1; {block}"), Settings::new());
    assert_eq!(reasons("always @(a[7:4] or a[3:0]) y = a;"), "");
    assert_eq!(reasons("always @(a[5:0]) y = a[4:1];"), "");
    assert!(reasons("always @(a[7:5] or a[3:0]) y = a;").contains("leaves out `t.a`"));
    assert!(reasons("always @(a[5:0]) y = a[6:1];").contains("leaves out `t.a`"));
}
