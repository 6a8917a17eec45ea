//! What gets compiled, what stays in the interpreter, and the reuse of compiled code.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use fud3_sim::{CodeCache, Engine, Settings};
use fud3_sim_jit::{Jit, Optimizations, Options};

use super::{compile, optimized, run, run_on_both};

/// A bench that prints `shown` in each of 40 cycles, around a body that starts on line 3.
fn bench(body: &str) -> String {
    format!(
        "module t; logic clk = 0; always #5 clk = ~clk; logic [7:0] n = 0; wire [31:0] shown;
        always @(posedge clk) begin n <= n + 1; $display(shown); if (n == 40) $finish; end
        {body}
        endmodule"
    )
}

/// The reasons for which processes stay in the interpreter, outside the clock loop. Both engines must print the same.
#[track_caller]
fn refusals(body: &str) -> Vec<String> {
    let printed = run_on_both(&compile(&bench(body)).unwrap()).printed;
    assert!(printed.lines().any(|line| Some(line) != printed.lines().next()), "nothing changed: {printed}");
    let mut sources = Default::default();
    let tree = fud3_sim_verilog_syntax::parse_text("t.sv", &bench(body), &mut sources).unwrap();
    let mut design = fud3_sim_verilog::elaborate(&tree, &sources, &Default::default()).unwrap().design;
    fud3_sim_passes::run(&mut design, &Default::default(), |_, _| {}).unwrap();
    let mut options = Options::default();
    options.optimizations.benches = false;
    let refused = Jit::new(Arc::new(design), options).refused().unwrap();
    refused.into_iter().map(|(_, reason)| reason).collect()
}

#[test]
fn ordinary_logic_is_compiled() {
    let bodies = [
        // Bits of one vector feed each other.
        "wire [8:0] c; assign c[0] = 1; assign c[8:1] = n & c[7:0]; assign shown = c;",
        // So do two blocks.
        "logic a, b, c; always @* begin a = n[0]; c = ~b; end always @* b = a ^ n[1]; assign shown = c;",
        // Whole arrays are compared, with an X in some.
        "logic [69:0] a[2][2], b[2][2]; always @(posedge clk) begin a[n[0]][n[1]] <= n[4:3]; b <= a; end
         assign shown = {a == b, a != b, a === b, a[0] == b[1]};",
        // A latch gates a clock.
        "logic on; logic [7:0] q = 0; always_latch if (!clk) on = n[1]; wire gated = clk & on;
         always @(posedge gated) q <= q + n; assign shown = q;",
        // So does one with `<=`, behind another gate.
        "logic a, b; logic [7:0] q = 0; wire first = clk & a, second = first & b; assign shown = q;
         always @* if (!clk) a <= n[0]; always @* if (!first) b <= n[1] | q[0]; always @(posedge second) q <= q + n;",
        // The rising edge sees what the falling edge wrote, and a register is a reset.
        "logic [7:0] f = 0, q = 0; always @(negedge clk) f <= n;
         always @(posedge clk or posedge n[3]) if (n[3]) q <= 0; else q <= q + f; assign shown = q;",
        // Loops share a counter, and end early.
        "integer i; logic [7:0] r, k; always @* for (i = 0; i < 8; i++) r[i] = n[7 - i];
         always @* begin k = 9; for (i = 0; i < 8; i++) if (r[i]) begin k = i; break; end end assign shown = k;",
        // Loops fill the scratch variables of a block with a list, all but one element.
        "integer i, left; reg [7:0] r, q, sums [0:4], next [0:4]; assign shown = q;
         always @(n) begin
           for (i = 0; i < 8; i = i + 1) r[i] = n[7 - i];
           for (i = 0; i < 4; i = i + 1) sums[i] = r >> i;
           for (left = 4; left > 1; left = left / 2) begin
             for (i = 0; i < left / 2; i = i + 1) next[i] = sums[2 * i] + sums[2 * i + 1];
             for (i = 0; i < left; i = i + 1) sums[i] = next[i];
           end
           q = sums[0];
         end",
        // A memory is read after it is written, and past its end.
        "logic [7:0] m [5], q; always @(posedge clk) begin m[n[2:0]] <= n; m[n[3:1]][3:0] <= q; q <= m[n[2:0] - 1]; end
         assign shown = q;",
        // A thread pulses a reset at time 0, and later sets it once at a time.
        "logic r; int q; always @(posedge clk or posedge r) q <= r ? 0 : q + 1; assign shown = q;
         initial begin r = 1; r = 0; repeat (9) begin repeat (3) @(negedge clk); if (n[2]) r = 1; else r = 0; end end",
        // Or a thread undoes a write before it waits.
        "logic [1:0] v = 0; int q = 0; always @(posedge v[1]) q <= q + 1; assign shown = q;
         initial begin #32 v = 2; v = 0; end",
        "logic v = 0; int q = 0; always @(negedge v) q <= q + 1; assign shown = q;
         task up; #20 v = 1; endtask initial repeat (9) begin if (n[1]) v = 0; up; end",
        // A register is written with a delay and without.
        "logic [7:0] q = 0; always @(posedge clk) begin q <= #1 q + n; if (n[1]) q <= #0 0; end assign shown = q;",
        // A blocking assignment reaches the next edge through wires.
        "logic [7:0] r = 0; always @(posedge clk) r = r + n; assign shown = r + 1;",
    ];
    for body in bodies {
        assert_eq!(refusals(body), [""; 0], "{body}");
    }
}

#[test]
fn what_dataflow_cannot_say_is_interpreted() {
    let cases = [
        ("wire [7:0] a, b; assign a = n[0] ? b + 1 : n; assign b = n[0] ? n : a + 2; assign shown = a + b;", "loop"),
        (
            "logic half = 0; int q = 0; always @(posedge clk) half = ~half; always @(posedge half) q <= q + n; assign shown = q;",
            "blocking",
        ),
        (
            "int a, q; always @(posedge clk) a <= #1 n; always @(posedge clk) q <= #2 a; assign shown = q;",
            "another delay",
        ),
        ("int q; always @(posedge clk) q <= $random; assign shown = q;", "calls `$random`"),
        (
            "int a, q; always @(posedge clk) a = $random; always @(posedge clk) q <= a; assign shown = q;",
            "must run after",
        ),
        ("wire [99:0] q = {100{n[0]}} / (n + 100'd3); assign shown = q[31:0];", "too wide"),
        (
            "wire [99:0] q = {100{n[0]}} / (n + 100'd3); logic [7:0] held; always_latch if (q[0]) held = n;
             assign shown = held;",
            "keeps state",
        ),
    ];
    for (body, reason) in cases {
        let refusals = refusals(body);
        assert!(refusals.iter().any(|refusal| refusal.contains(reason)), "{body}: {refusals:?}");
    }
}

#[test]
fn an_interpreted_process_prints_in_its_turn_among_compiled_ones() {
    let body = r#"string note; assign shown = n;
        always @(posedge clk) begin $display("%0d", $random); note = $sformatf("%0d", n); end
        always @(posedge clk) $display("compiled ", note);
        always @(posedge clk) $display("%0d", $urandom);
        always @(posedge clk) $display("last");"#;
    assert_eq!(refusals(body).len(), 2);
}

#[test]
fn a_loop_that_nothing_reads_fails_all_the_same() {
    let run = run_on_both(&compile(&bench("wire ring = n == 5 ? !ring : 0; assign shown = n;")).unwrap());
    assert!(run.error.is_some_and(|error| error.contains("ring")));
}

#[test]
fn a_thread_that_polls_sees_the_edges_that_matter() {
    let threads = [
        "while (n < 77) @(posedge clk);",
        "while (!rare) @(negedge clk);",
        "do @(posedge clk); while (!late);",
        "@(posedge clk iff rare);",
        "@(posedge clk iff clk && late);",
        "while (!gated) @(clk);",
        "while (m[2] < 50) @(posedge clk);",
        "forever begin @(posedge clk); if (rare) $display(n, $time); else if (late) break; end",
        "while (n < 90) begin assert (!rare) else $display(n); @(negedge clk); end",
        "forever begin @(posedge clk); if (fell == 2) begin @(posedge clk); break; end end",
        "await(late);",
        "repeat (70) @(negedge clk);",
        "for (int i = -40; i < 50; i++) @(posedge clk);",
        "while (!late && k < 500) begin @(posedge clk); k++; end",
        "while (k > -60 && n < 500) begin k = k - 1; @(posedge clk); end",
        "forever begin @(posedge clk); k++; if (k == 33) $display(n); if (k > 3 * fell + 70) break; end",
        "while (k[5:0] != 50) begin @(posedge clk); k++; end",
        "tiny = 100; while (tiny > 50) begin @(posedge clk); tiny = tiny + 1; end",
        "while (n < 90) begin @(posedge clk); summed++; end",
        "automatic int j = 0; fork begin while (j < 45) @(negedge clk); $display(n); end join_none
         repeat (60) begin @(posedge clk); j++; end",
        "fork forever begin @(negedge clk); k++; end join_none while (k < 45) @(posedge clk);",
    ];
    for thread in threads {
        let text = format!(
            "module t; logic clk = 0, late = 0; always #5 clk = ~clk; int n = 0, fell = 0, m [4];
            int k = 0, summed = 0, sum = 0; byte tiny; always @(negedge clk) sum <= sum + summed;
            wire rare = n % 41 == 40, gated = clk & late;
            always @(posedge clk) begin n <= n + 1; late <= n > 100; if (rare) m[2] <= n; end
            always @(negedge clk) if (rare) fell <= fell + 1;
            task automatic await(ref logic flag); while (!flag) @(posedge clk); endtask
            initial begin {thread} $display(n, fell, k, sum, $time); $finish; end
            endmodule"
        );
        let run = run_on_both(&compile(&text).unwrap());
        assert!(run.error.is_none() && !run.printed.is_empty(), "{thread}: {run:?}");
    }
}

#[test]
fn a_delayed_write_is_seen_at_its_time_and_no_sooner() {
    let observers = [
        ("initial begin wait (late == 50) $write(\"%0d %0d\", $time, soon); $finish; end", "497 50"),
        ("initial begin wait (soon == 50) $write(\"%0d %0d\", $time, late); $finish; end", "495 49"),
        ("initial begin wait (same && soon == 50) $write(\"%0d\", $time); $finish; end", "497"),
        ("initial begin wait (rare) $write(\"%0d %0d\", $time, late); $finish; end", "637 64"),
        ("initial begin #496 $write(\"%0d \", late); #2 $write(\"%0d\", late); $finish; end", "49 50"),
        ("initial begin repeat (50) @(posedge clk); $write(\"%0d %0d\", $time, late); $finish; end", "495 49"),
        ("always @(posedge clk) if (late == 49) $finish; final $write(\"%0d %0d\", $time, late);", "495 49"),
        (
            "int held; always @* if (soon == 20 && late == 19) held = both; initial begin #900 $write(\"%0d\", held); $finish; end",
            "0",
        ),
        (
            "int held; always @* if (late == 19) held = soon; initial begin #900 $write(\"%0d\", held); $finish; end",
            "20",
        ),
        ("always @(posedge rare) begin $write(\"%0d %0d\", $time, both); $finish; end", "637 63"),
        (
            "int fell; always @(negedge clk) if (rare) fell <= #2 late; initial @(fell) begin $write(\"%0d\", $time); $finish; end",
            "642",
        ),
    ];
    for (observer, expected) in observers {
        let text = format!(
            "module t; logic clk = 0; always #5 clk = ~clk; int soon = 0, late = 0, both = 0;
            wire same = soon == late, rare = late[6];
            always @(posedge clk) begin late <= #2 late + 1; soon <= soon + 1; both <= #2 late; both <= 0; end
            {observer}
            endmodule"
        );
        assert_eq!(run_on_both(&compile(&text).unwrap()).printed, expected, "{observer}");
    }
}

/// A state machine whose loop takes another path once `n` is large.
const MACHINE: &str = "module t; logic clk = 0; always #1 clk = ~clk;
    int n = 0, sum = 0, limit; logic [2:0] state = 0; int words [8];
    initial if (!$value$plusargs(\"N=%d\", limit)) limit = 300;
    always @(posedge clk) begin
      n <= n + 1;
      case (state)
        0: state <= sum[0] ? 1 : 2;
        1: begin words[n[2:0]] <= sum; state <= 3; end
        2: begin sum <= sum * 3 + words[sum[4:2]] + 1; state <= n > 150 ? 4 : 0; end
        3: begin sum <= sum + n; state <= 0; end
        default: begin sum <= sum ^ n; state <= state + 1; end
      endcase
      if (n == limit) begin $display(sum); $finish; end
    end
    endmodule";

#[test]
fn no_optimization_changes_the_result() {
    let design = compile(MACHINE).unwrap();
    let reference = run_on_both(&design);
    for &name in Optimizations::NAMES.iter().chain(&["all"]) {
        assert_eq!(run(&design, optimized().without(name)), reference, "without {name}");
    }
}

#[derive(Default)]
struct Cache {
    entries: Mutex<HashMap<String, Vec<u8>>>,
    puts: AtomicUsize,
}

impl CodeCache for Cache {
    fn get(&self, key: &str) -> Option<Vec<u8>> {
        self.entries.lock().unwrap().get(key).cloned()
    }

    fn put(&self, key: &str, bytes: &[u8]) {
        self.puts.fetch_add(1, Ordering::Relaxed);
        self.entries.lock().unwrap().insert(key.into(), bytes.into());
    }
}

#[test]
fn a_long_run_is_specialized_and_a_later_one_compiles_nothing() {
    let cache = Arc::new(Cache::default());
    let settings = || Settings::new().engine(Engine::Jit).plusarg("N=700000");
    let expected = run(&compile(MACHINE).unwrap(), settings().without("specialize"));

    assert_eq!(run(&compile(MACHINE).unwrap(), settings().code_cache(cache.clone())), expected);
    assert!(cache.entries.lock().unwrap().keys().any(|key| key.contains("versions")));
    let puts = cache.puts.load(Ordering::Relaxed);
    assert_eq!(run(&compile(MACHINE).unwrap(), settings().code_cache(cache.clone())), expected);
    assert_eq!(cache.puts.load(Ordering::Relaxed), puts);
}

/// Twelve machines that fall out of step, and that a register halts now and then.
pub const WORKERS: &str = "module worker #(SEED = 1) (input clk, halt, output int sum = SEED);
      logic [4:0] state = 0; int words [16];
      always @(posedge clk) if (!halt) begin
        state <= state + 1 + sum[7];
        for (int k = 0; k < 16; k++) if (state == 2 * k) words[k] <= words[k] * 5 + (sum ^ words[15 - k]) / 3;
        sum <= sum * 69069 + words[state[3:0]] + 1;
      end
    endmodule
    module t; logic clk = 0, halt = 0; always #1 clk = ~clk; int n = 0; wire [31:0] sums [12];
      for (genvar k = 0; k < 12; k++) worker #(k) w (clk, halt, sums[k]);
      always @(posedge clk) begin
        n <= n + 1; halt <= n % 1000 > 990;
        if (n == 700000) begin for (int k = 0; k < 12; k++) $display(sums[k]); $finish; end
      end
    endmodule";

#[test]
fn independent_parts_are_specialized_in_lanes() {
    let design = || compile(WORKERS).unwrap();
    let settings = || Settings::new().engine(Engine::Jit).prune(true);
    let expected = run(&design(), settings().without("specialize"));
    let [with, without] = [settings(), settings().without("lanes")].map(|settings| {
        let cache = Arc::new(Cache::default());
        assert_eq!(run(&design(), settings.code_cache(cache.clone())), expected);
        let entries = cache.entries.lock().unwrap();
        entries.iter().find(|(key, _)| key.contains("versions")).unwrap().1.len()
    });
    assert!(with > 10_000 && without < 100, "versions take {with} bytes with lanes, and {without} without");
}

#[test]
fn versions_from_one_run_serve_another_that_goes_elsewhere() {
    let cache = Arc::new(Cache::default());
    for plusarg in ["N=100", "N=400", "N=50"] {
        let design = compile(MACHINE).unwrap();
        let reference = run(&design, Settings::new().engine(Engine::Interpreter).plusarg(plusarg));
        assert_eq!(run(&design, optimized().code_cache(cache.clone()).plusarg(plusarg)), reference);
    }
}

#[test]
fn a_cut_cache_entry_is_compiled_again() {
    let cache = Arc::new(Cache::default());
    let first = run(&compile(MACHINE).unwrap(), optimized().code_cache(cache.clone()));
    cache.entries.lock().unwrap().values_mut().for_each(|bytes| bytes.truncate(bytes.len() / 2));
    assert_eq!(run(&compile(MACHINE).unwrap(), optimized().code_cache(cache)), first);
}

#[test]
fn a_memory_that_lies_past_two_gigabytes_is_compiled() {
    let body = "logic [7:0] a [1 << 27], b [1 << 27], far [(1 << 27) + 1], q; assign shown = q;
        always @(posedge clk) begin a[n] <= n; b[n] <= a[n - 1]; far[n] <= b[n - 1]; end
        always @(negedge clk) begin far[300] <= n; q <= far[n - 1] + far[300]; end";
    assert_eq!(refusals(body), [""; 0]);
}
