//! `:sim`, through a pipe.

use super::walkthrough::Talk;
use crate::calyx::example;
use crate::space::{Space, assert_names};

const SUMMER: &str = r#"
module summer #(parameter START = 7) (input logic clk_i, rst_ni, en, input logic signed [7:0] d, output logic signed [15:0] q);
  logic [99:0] wide = '1;
  logic [3:0] table_ [1:2][3];
  wire twice = q[0];
  for (genvar i = 0; i < 2; i++) begin : lane
    logic [0:3] x = 4'b1000 >> i;
  end
  always_ff @(posedge clk_i or negedge rst_ni)
    if (!rst_ni) q <= START;
    else if (en) begin
      q <= q + d;
      $display("adding %0d", d);
    end
endmodule"#;

fn summer() -> Space {
    let space = Space::new();
    space.write("summer.sv", SUMMER);
    space
}

/// What a script prints, which must succeed.
#[track_caller]
fn prints(space: &Space, script: &str) -> String {
    let run = space.pipe(script, "repl -q");
    assert_eq!(run.code, 0, "{}{}", run.stdout, run.stderr);
    run.stdout
}

#[test]
fn a_bare_module_is_clocked_and_reset() {
    let script = ":sim summer.sv\npeek q rst_ni\npoke en 1\npoke d = -3\nstep 3\npeek q\nreset\npeek q en\n";
    let wanted = "q = 7\nrst_ni = 1\nadding -3\nadding -3\nadding -3\ncycle 3\nq = -2\ncycle 0\nq = 7\nen = 0\n";
    assert_eq!(prints(&summer(), script), wanted);
}

#[test]
fn values_are_read_and_written_in_any_radix() {
    let script =
        "\u{feff}:sim summer.sv -GSTART=-2\r\npeek/x q\r\npeek/u q\np/b q[3:0]\npeek/o d\npeek wide\nlane[1].x[1]
        poke q 16'h1234  # A comment.\npoke q[15:12] 0b1111\npeek/x q\npoke d 0xff\npeek d, d * d + 255, -d
        poke table_ [[1, 2, 3], [4, 5, 6]]\npoke table_[1] 9\npoke table_[2][0] d & 7\npeek table_ table_[2][1:2]\n";
    let wanted =
        "q = 0xfffe\nq = 65534\nq[3:0] = 0b1110\nd = 0o000\nwide = 0xfffffffffffffffffffffffff\nlane[1].x[1] = 1
q = 0xf234\nd = -1\nd * d + 255 = 256\n-d = 1\ntable_ = [[9, 9, 9], [7, 5, 6]]\ntable_[2][1:2] = [5, 6]\n";
    assert_eq!(prints(&summer(), script), wanted);
}

#[test]
fn objects_are_shown_as_they_were_in_each_cycle() {
    let space = Space::new();
    space.write(
        "list.sv",
        r#"class node; int value; string tag = "a"; node next; endclass
        module list (input clk);
          node head, all[$];
          always @(posedge clk) begin
            automatic node added = new;
            added.value = -all.size();
            added.next = head;
            head = added;
            all.push_back(added);
          end
        endmodule"#,
    );
    let script =
        ":sim list.sv\npeek head\nstep 3\npeek head all\npeek head.next.value all[0].next\nback 2\npeek head\n";
    let wanted = r#"head = null
cycle 3
head = node@3 {value: -2, tag: "a", next: node@2}
all = [node@1, node@2, node@3]
head.next.value = -1
all[0].next = null
cycle 1
head = node@1 {value: 0, tag: "a", next: null}
"#;
    assert_eq!(prints(&space, script), wanted);

    let run =
        space.pipe(":sim list.sv\npeek head.value\nstep\npeek head.size\npeek all[1]\nbreak head.value\n", "repl -q");
    assert_names(
        &run.stderr,
        &["before `.value` is null", "no property `size`", "no such element", "can only be shown"],
    );
}

#[test]
fn a_replay_repeats_the_pokes_and_not_the_output() {
    let script = ":sim summer.sv\npoke en 1\npoke d 1\nstep\npoke d 10\nstep\nback 2\npeek q d\nstep 3\npeek q
        goto 0\npoke d 2\npokes\nstep 2\npeek q\n";
    let wanted = "adding 1\ncycle 1\nadding 10\ncycle 2\ncycle 0\nq = 7\nd = 1\nadding 10\ncycle 3\nq = 28
cycle 0\ncycle 0: en = 1\ncycle 0: d = 1\ncycle 0: d = 2\nadding 2\nadding 2\ncycle 2\nq = 11\n";
    assert_eq!(prints(&summer(), script), wanted);
}

#[test]
fn breakpoints_and_watches() {
    let space = Space::new();
    space.write("c.sv", "module c(input clk, output byte unsigned n); always @(posedge clk) n <= n + 1; endmodule");
    let script = ":sim c.sv\nbreak n[7:4]\nbreak n == 20\nwatch/x n\nrun\nstep 100\ndelete 1\nunwatch\nrun\nbreak
        run until n > 10\nback until change n[3]\nback until n == 255\nwave 4 n n[0]\n";
    let wanted = "breakpoint 1: when n[7:4] changes\nbreakpoint 2: when n == 20 becomes true\n  n = 0x00
cycle 16: breakpoint 1, n[7:4] changed from 0 to 1\n  n = 0x10\ncycle 20: breakpoint 2, n == 20\n  n = 0x14
cycle 276: breakpoint 2, n == 20\nbreakpoint 2: when n == 20 becomes true\ncycle 277: n > 10
cycle 272: n[3] changed from 1 to 0\ncycle 255: n == 255
cycle   252  253  254  255\nn       252 │253 │254 │255\nn[0]   ▁▁▁▁▁╱▔▔▔▔╲▁▁▁▁╱▔▔▔▔\n";
    assert_eq!(prints(&space, script), wanted);
}

#[test]
fn mistakes_name_their_line_and_fail_the_script() {
    let mistakes = [
        ("peek wdie", "there is no signal `wdie`; did you mean `wide`?"),
        ("peek x", "did you mean `lane[0].x`?"),
        ("ls lnae[0]", "did you mean `lane[0]`?"),
        ("stpe", "did you mean `step`?"),
        ("expect q == 8 && !en", "expected `q == 8 && !en` in cycle 0, but q = 7 and en = 0"),
        ("expect q = 7", "write `==` to compare"),
        ("poke d 256", "`256` does not fit in the 8 bits of `d`"),
        ("poke d 1.5", "`1.5` is not a whole number"),
        ("poke twice 1", "`twice` is driven by logic at summer.sv:5"),
        ("poke clk_i 1", "is the clock"),
        ("poke table_[1] [1, 2]", "has 3 elements, and not 2"),
        ("peek table_[0]", "it goes from 1 to 2"),
        ("peek/z q", "there is no radix `/z`"),
        ("step -1", "expected a number of cycles"),
        ("back until en", "`en` was never true before cycle 0"),
        ("break 12", "write a line as `FILE:12`"),
        ("break summer.sv:11 if en", "takes no condition"),
        ("peek \"open", "closing quote"),
        ("break table_", "is a memory"),
        ("groups", "only a Calyx program has groups"),
        ("save a.txt", ".vcd or .fst"),
        ("save absent/a.vcd", "cannot write absent/a.vcd"),
        (&format!("peek {}q", "(".repeat(10_000)), "nested brackets"),
    ];
    let script: String = mistakes.iter().map(|(line, _)| format!("{line}\n")).collect();
    let run = summer().pipe(&format!(":sim summer.sv\n{script}peek q\n"), "repl -q");
    assert_eq!((run.code, &*run.stdout), (1, "q = 7\n"));
    let errors: Vec<_> = run.stderr.split("error: ").skip(1).collect();
    assert_eq!(errors.len(), mistakes.len(), "{}", run.stderr);
    for ((line, error), (_, message)) in (2..).zip(errors).zip(mistakes) {
        assert_names(error, &[&format!("line {line}: "), message]);
    }
}

#[test]
fn a_design_that_does_not_open_ends_the_script() {
    let space = summer();
    space.write("bad.sv", "module bad;\n  assign = 1;\nendmodule");
    space.write("a.json", "{}");
    let subjects = [("absent.sv", "no file absent.sv"), ("bad.sv", "bad.sv:2"), ("summer.sv --clock clk_j", "`clk_i`")];
    for (subject, message) in subjects.into_iter().chain([("1 + 1", "Int"), ("dat ./a.json", "no route")]) {
        let run = space.pipe(&format!(":sim {subject}\n1\n"), "repl");
        assert_eq!((run.code, &*run.stdout), (1, ""), "{subject}");
        assert_names(&run.stderr, &[message]);
    }
}

#[test]
fn a_target_brings_its_options() {
    let space = example();
    space.write("my bench.sv", "module b; int n; initial if (!$value$plusargs(\"N=%d\", n)) n = `N; endmodule");
    space.write("list.f", "-DN=6 \"my bench.sv\"");
    let script = r#"let result = derive { from = calyx ./p.futil; to = dat; set = { sim.data = ./d.json; }; };
        :sim result
        peek a[2]
        :sim calyx ./p.futil
        peek a[2]
        :sim 'my bench.sv' -D N=4
        peek n
        :sim 'my bench.sv' -DN=4 +N=5
        peek n
        :sim -f list.f
        peek n
        :quit
        1 + 1"#;
    let values: Vec<_> =
        prints(&space, script).lines().filter(|line| !line.starts_with("cycle")).map(String::from).collect();
    assert_eq!(values, ["a[2] = -4", "a[2] = 0", "n = 4", "n = 5", "n = 6", "2"]);
}

#[test]
fn memories_have_the_shape_and_the_numbers_of_the_data_file() {
    let space = Space::new();
    let program = r#"import "primitives/core.futil"; import "primitives/memories/comb.futil";
        component main() -> () {
          cells { @external m = comb_mem_d2(8, 2, 2, 1, 1); @external f = comb_mem_d1(32, 1, 1); }
          wires { group g { m.addr0 = 1'd1; m.addr1 = 1'd0; m.write_data = 8'd24; m.write_en = 1'd1; g[done] = m.done; } }
          control { g; }
        }"#;
    let data = r#"{"m": {"data": [[0.5, -1], [0, 2]], "format": {"numeric_type": "fixed_point", "is_signed": true, "width": 8, "int_width": 4}},
        "f": {"data": [0.1], "format": {"numeric_type": "ieee754_float", "is_signed": true, "width": 32}}}"#;
    space.write("p.futil", program);
    space.write("p.data", data);
    let script = ":sim p.futil p.data\npoke m[1][1] -0.25\nrun until m[1][0] > 1.25\npeek m f\npeek/x m[1]
        back\npoke f[0] -2.5e-1\nexpect f[0] == -0.25 && f[0] == 0xbe800000 && m[0] == [0.5, -1]\n";
    let wanted =
        "cycle 1: m[1][0] > 1.25; finished\nm = [[0.5, -1], [1.5, -0.25]]\nf = [0.1]\nm[1] = [0x18, 0xfc]\ncycle 0\n";
    assert_eq!(prints(&space, script), wanted);
}

#[test]
fn a_reload_returns_to_the_cycle_with_the_pokes_that_still_fit() {
    let space = summer();
    let mut talk = Talk::start(&space);
    talk.ask(":sim summer.sv\npoke en 1\npoke d 2\npoke wide 0\nstep 2\npoke d 5\nstep\nwatch q wide");
    space.write("summer.sv", SUMMER.replace("q + d", "q +"));
    assert_names(&talk.ask(":reload"), &["summer.sv:12"]);
    assert_eq!(talk.ask("peek q"), "q = 16\n");
    space.write("summer.sv", SUMMER.replace("q + d", "q - d").replace("wide", "broad"));
    let reloaded = talk.ask(":reload");
    assert_names(
        &reloaded,
        &["dropped the poke wide = 0 of cycle 0", "no longer watching `wide`", "cycle 3\n  q = -2\n"],
    );
    assert!(!reloaded.contains("adding"));
    assert_eq!(talk.ask("step"), "adding 5\ncycle 4\n  q = -7\n");
}

#[test]
fn a_saved_waveform_has_the_pokes() {
    let space = summer();
    let script = ":sim summer.sv\nstep 2\npoke en 1\npoke d 3\nstep 2\nsave all.vcd\nsave last.vcd 1\nsave all.fst\nstep\npeek q\n";
    assert_names(&prints(&space, script), &["last.vcd: cycles 4 to 4\n", "cycles 0 to 4\nadding 3\ncycle 5\nq = 16\n"]);
    let changes = |file: &str| {
        let json = crate::calyx::parsed(&space.ok(&format!("-q {file} --to dat")));
        json["summer"]["q"].to_string()
    };
    assert_eq!(changes("all.vcd"), "[null,7,7,7,7,7,7,7,7,7,7,7,7,7,10,10,13,13,13]");
    assert_eq!(changes("last.vcd"), "[13]");
    assert!(std::fs::metadata(space.file("all.fst")).unwrap().len() > 300);
}

#[test]
fn open_files_go_back_too() {
    let space = Space::new();
    space.write("in.txt", (1..9000).map(|n| format!("{n}\n")).collect::<String>());
    let bench = r#"module b; bit clk; always #5 clk = !clk; int from, to, n;
        initial begin from = $fopen("in.txt", "r"); to = $fopen("out.txt", "w"); $dumpvars; end
        always @(posedge clk) if ($fscanf(from, "%d", n) == 1) begin $fdisplay(to, "%0d", n); if (n == 4000) $error("big"); end
        endmodule"#;
    space.write("b.sv", bench);
    let run = space.pipe(":sim b.sv\nrun\nback 3997\nstep 2\npeek n\n", "repl -q");
    assert!(run.stdout.ends_with("cycle 4000\ncycle 3\ncycle 5\nn = 5\n"), "{}", run.stdout);
    assert_eq!((run.code, &*run.stderr), (1, "error: line 2: the design failed: b.sv:3: big\n"));
    assert_eq!(space.read("out.txt"), "1\n2\n3\n4\n5\n");
    assert!(!space.file("dump.vcd").exists());
}

/// What a script prints for a design.
#[track_caller]
fn session(design: &str, script: &str) -> String {
    let space = Space::new();
    space.write("t.sv", design);
    prints(&space, &format!(":sim t.sv\n{script}\n"))
}

#[test]
fn numbers_keep_their_size_and_their_sign() {
    let design = "module t; logic [7:0] a = 8'hf7; logic signed [7:0] s = -1; logic [6:0] n = 100; endmodule";
    let script = "peek/x a & ~8'h03, a & ~3\nexpect s > 8'sh80 && s == 8'hff && !(a & ~8'hf7)
        poke a ~0\nexpect a == ~0\npeek a, 1 << 70, (1 << n) >> 99";
    let wanted = "a & ~8'h03 = 0xf4\na & ~3 = 0xf4\na = 255\n1 << 70 = 1180591620717411303424\n(1 << n) >> 99 = 2\n";
    assert_eq!(session(design, script), wanted);
}

#[test]
fn packed_types_have_their_elements_members_and_names() {
    let design = "package p; typedef enum logic [1:0] {IDLE, BUSY, DONE} step_t; int count = 3; endpackage
        module t(input clk); typedef struct packed { p::step_t step; logic signed [3:0] gain; logic [0:1][3:0] tags; } job_t;
          logic [3:0][7:0] bytes = 32'h44332211; job_t job = '{p::BUSY, -2, 8'h5a}, jobs [2] = '{default: 0}; logic [1:0] n = 2;
          always @(posedge clk) begin jobs[1] <= job; job.step <= jobs[1].step.next(); end
        endmodule";
    let script = "peek/x bytes[1] bytes[2:1] bytes[n] bytes[3][7:4]\npoke bytes[0] 0\npeek/x bytes
        peek job.step job.gain job.tags[0] p::count\npoke job.tags[1] 7\npoke job.step IDLE
        run until jobs[1].step == p::DONE\nexpect job.step > IDLE && jobs[n - 1].tags == 0x57";
    let wanted = "bytes[1] = 0x22\nbytes[2:1] = 0x3322\nbytes[n] = 0x33\nbytes[3][7:4] = 0x4\nbytes = 0x44332200
job.step = BUSY\njob.gain = -2\njob.tags[0] = 5\np.count = 3\ncycle 4: jobs[1].step == p::DONE\n";
    assert_eq!(session(design, script), wanted);
}

#[test]
fn a_register_is_poked_though_logic_drives_its_neighbour() {
    let design = "module t(input clk, input [3:0] d); logic [3:0] pipe [3];
        assign pipe[0] = d; always @(posedge clk) begin pipe[1] <= pipe[0]; pipe[2] <= pipe[1]; end endmodule";
    assert_eq!(session(design, "poke pipe[1] 3\nstep\npeek pipe"), "cycle 1\npipe = [0, 0, 3]\n");
}

#[test]
fn a_clock_may_start_high_or_wake_only_threads() {
    let high = "module t; logic clk; int n; initial begin clk = 1; forever #5 clk = ~clk; end
        always @(posedge clk) n <= n + 1; endmodule";
    assert_eq!(session(high, "step 2\nback 2\nstep 3"), "cycle 2\ncycle 0\ncycle 3\n");
    let finite = "module t; logic clk = 0; int n; initial repeat (12) #5 clk = ~clk;
        initial forever @(posedge clk) n++; endmodule";
    assert_eq!(session(finite, "run\npeek n"), "cycle 6: nothing more will happen\nn = 6\n");
}

#[test]
fn a_run_ends_when_a_design_with_no_clock_is_still() {
    let design = "module t(input [7:0] a, output [8:0] twice); assign twice = 2 * a; endmodule";
    assert_eq!(
        session(design, "run\nrun until cycle == 9"),
        "cycle 1: nothing more will happen\ncycle 9: cycle == 9\n"
    );
}

#[test]
fn a_poke_keeps_its_sign_when_the_signal_grows() {
    let space = Space::new();
    let design = "module t(input clk); byte n; always @(posedge clk) n <= n + 1; endmodule";
    space.write("t.sv", design);
    let mut talk = Talk::start(&space);
    talk.ask(":sim t.sv\npoke n -3\nstep");
    space.write("t.sv", design.replace("byte", "int"));
    talk.ask("reload");
    assert_eq!(talk.ask("peek n"), "n = -2\n");
}

#[test]
fn fixed_point_words_of_different_formats_meet_by_value() {
    let space = Space::new();
    space.write(
        "p.futil",
        r#"import "primitives/core.futil"; import "primitives/memories/comb.futil";
        component main() -> () {
          cells { @external a = comb_mem_d1(32, 2, 1); @external b = comb_mem_d1(16, 2, 1); r = std_reg(16); }
          wires { group g { b.addr0 = 1'd0; r.in = b.read_data; r.write_en = 1'd1; g[done] = r.done; } }
          control { g; }
        }"#,
    );
    let memory = |data, width, fraction| {
        format!(
            r#"{{"data": {data}, "format": {{"numeric_type": "fixed_point", "is_signed": true, "width": {width}, "frac_width": {fraction}}}}}"#
        )
    };
    space.write("p.data", format!(r#"{{"a": {}, "b": {}}}"#, memory("[2, 0.5]", 32, 16), memory("[2, -100.5]", 16, 4)));
    let script =
        ":sim p.futil p.data\nexpect a[0] == b[0] && b[1] < a[1] && a[0] == 1 + 1\npoke a[1] b[1]\npeek a[1]\n";
    assert_eq!(prints(&space, script), "a[1] = -100.5\n");
}

pub const TRACED: &str = r#"interface link; logic [7:0] data = "A"; endinterface
module sink #(DEPTH = 4) (link in, input clk, input [1:0] at);
  struct { int count; logic [3:0] last; } seen = '{0, 0};
  logic [3:0] table_ [3] = '{1, 2, 3};
  wire [3:0] entry = table_[at];
  always @(posedge clk) begin
    seen.count <= seen.count + 1;
    if (at == 2)
      seen.last <= 9;
  end
  logic [3:0] sum = 0;
  always @(posedge clk) sum <= sum + entry;
endmodule
module bench;
  logic [1:0] clocks = 0, at = 0;
  int every = 1;
  initial void'($value$plusargs("every=%d", every));
  always #5 clocks++;
  always @(posedge clocks[1]) at <= at + every;
  link wires ();
  sink dut (wires, clocks[1], at);
endmodule"#;

fn traced(script: &str) -> String {
    let space = Space::new();
    space.write("t.sv", TRACED);
    prints(&space, &format!(":sim t.sv --clock clocks[1]\ncd dut\n{script}"))
}

#[test]
fn expressions_reach_time_parameters_members_and_interface_ports() {
    let wanted = "cycle 3\n$time = 70\nDEPTH = 4\nseen.count = 3\nin.data = \"A\"\ncycle 5: $time > 100\n";
    assert_eq!(traced("step 3\npeek $time DEPTH seen.count\npeek/s in.data\nrun until $time > 100\n"), wanted);
}

#[test]
fn drivers_and_readers_are_shown_with_their_source() {
    let wanted = "t.sv:5: wire [3:0] entry = table_[at];\nt.sv:12: always @(posedge clk) sum <= sum + entry;\n";
    assert_eq!(traced("drivers entry\nreaders entry\n"), wanted);
}

#[test]
fn a_breakpoint_stops_where_its_line_has_run() {
    let wanted = "cycle 1\nbreakpoint 1: when t.sv:9 runs\ncycle 3: breakpoint 1, t.sv:9 has run\ncycle 7: breakpoint 1, t.sv:9 has run\n";
    assert_eq!(traced("step\nbreak t.sv:9\nrun\nrun\n"), wanted);
}

#[test]
fn an_x_is_followed_back_to_where_it_began() {
    let wanted = "cycle 9\ncycle 9: sum = x, from t.sv:12\ncycle 3: entry = x, from t.sv:5\nan index is out of range\n\
                  sum === 'x = 1\nsum = 0b1x0z\n";
    assert_eq!(traced("step 9\nwhy sum\npeek sum === 'x\npoke sum 4'b1x0z\npeek sum\n"), wanted);
}

#[test]
fn two_runs_are_compared_up_to_where_they_part() {
    let printed = traced("compare t.sv +every=2\n");
    assert!(printed.starts_with("cycle 1: the runs part\n  bench.at = 1, and 2 in t.sv"), "{printed}");
}

#[test]
fn a_failed_case_opens_with_the_values_that_its_check_saw() {
    let checks = [
        ("@(posedge clk) if (n == 7) $error(\"seven\");", "just before"),
        ("@(posedge clk) if (n == 7) $fatal(1, \"seven\");", "just before"),
        ("@(negedge clk) if (n == 7) $error(\"seven\");", "in the cycle of"),
        ("@(posedge clk) #1 if (n == 7) $fatal(1, \"seven\");", "in the cycle of"),
    ];
    for (check, when) in checks {
        let space = Space::with("test counts = derive { from = verilog ./t.sv; to = bench-log; };");
        let counter = "bit clk; always #5 clk = !clk; int n; always @(posedge clk) n <= n + 1;";
        space.write("t.sv", format!("module t; {counter}\nalways {check}\nendmodule"));
        let printed = prints(&space, ":sim counts\npeek n\nback\npeek n\n");
        let wanted = format!("cycle 7: {when} the failure at t.sv:2: seven\nn = 7\ncycle 6\nn = 6\n");
        assert!(printed.ends_with(&wanted), "{printed}");
        assert_eq!(printed.matches("Time:").count(), 1, "{printed}");
    }
}

#[test]
fn drivers_and_readers_are_the_lines_within_a_block_or_a_task() {
    let design = "`define CLEAR n <= 0
        module t(input clk, up); logic [3:0] n, m; int log[$];
          task note(input int value);
            log.push_back(value);
          endtask
          always @(posedge clk)
            if (n <= 3)
              n <= n + 1;
            else if (up) begin
              m <= n; // n <= 0;
              note(m);
            end
          always @(negedge clk) begin
            `CLEAR;
          end
        endmodule";
    let wanted = "t.sv:8: n <= n + 1;\nt.sv:13: always @(negedge clk) begin
t.sv:7: if (n <= 3)\nt.sv:8: n <= n + 1;\nt.sv:10: m <= n; // n <= 0;
t.sv:4 in note: log.push_back(value);\nnothing drives up\n";
    assert_eq!(session(design, "drivers n\nreaders n\ndrivers log\ndrivers up"), wanted);
}

#[test]
fn a_driver_is_found_behind_a_virtual_interface() {
    let design = "interface link; logic valid, ready; endinterface
        class driver; virtual link pins;
          task send();
            pins.ready <= 0;
            pins.valid <= 1;
          endtask
        endclass
        module t; link l(); driver d = new; initial begin d.pins = l; #1 d.send(); end endmodule";
    assert_eq!(session(design, "drivers l.valid"), "t.sv:5 in $unit.driver.send: pins.valid <= 1;\n");
}

#[test]
fn queues_and_unpacked_structs_stand_in_expressions() {
    let design = r#"package p; parameter LAST = 2; typedef enum {READ, WRITE} kind_t; endpackage
        module t(input clk); import p::*; typedef struct { int id; kind_t kind; byte data[1:2]; } job_t;
          job_t jobs[$]; int ages[string]; logic [23:0] tag = "abc";
          always @(posedge clk) begin jobs.push_back('{jobs.size(), WRITE, '{-1, jobs.size()}}); ages["k"]++; end
        endmodule"#;
    let script = r#"peek jobs[0] jobs[$].id
        run until jobs[1].id == 0 || jobs[$].data[2] == LAST
        peek jobs.size() jobs[1] jobs[1].data[1]+1 ages["k"]
        expect jobs[0].kind == WRITE && tag == "abc"
        back until change jobs[1].id
        poke tag "ok"
        peek/s tag"#;
    let wanted = r#"jobs[0] = x
jobs[$].id = x
cycle 3: jobs[1].id == 0 || jobs[$].data[2] == LAST
jobs.size() = 3
jobs[1] = {id: 1, kind: WRITE, data: [-1, 1]}
jobs[1].data[1]+1 = 0
ages["k"] = 3
cycle 2: jobs[1].id changed from x to 1
tag = "ok"
"#;
    assert_eq!(session(design, script), wanted);
}

#[test]
fn a_clock_that_is_a_bit_of_a_vector_is_found_and_driven() {
    let bare =
        "module t(input [0:3] pins, output byte n); always @(posedge pins[1]) if (pins[2]) n <= n + 1; endmodule";
    assert_eq!(session(bare, "step\npoke pins[2] 1\nstep 3\npeek n"), "cycle 1\ncycle 4\nn = 3\n");
    let space = Space::new();
    space.write("t.sv", bare);
    assert_names(
        &space.pipe(":sim t.sv\npoke pins 0\n", "repl").stderr,
        &["drives the clock t.pins[1]", "is the clock"],
    );

    let bench = "module t; bit [1:0] c; always #5 c++; int n; always @(posedge c[1]) n <= n + 1; endmodule";
    assert_eq!(session(bench, "step 3\npeek n"), "cycle 3\nn = 3\n");
}
