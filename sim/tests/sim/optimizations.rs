//! What each optimization makes of a small design. Without it, the text must differ. `UPDATE_EXPECT=1` rewrites the
//! snapshots.

use expect_test::expect;
use fud3_sim::{Design, Engine, Settings, Sources};

/// A design with a free clock, and these as its variables 1 and up. Each is a byte, or has 32 bits if it starts with `x`.
fn design(names: &str, processes: &str) -> Design {
    let var = |(id, name): (u32, &str)| {
        format!(r#"(var {name}#{id} "{name}" {})"#, if name.starts_with('x') { 32 } else { 8 })
    };
    let vars: String = (1..).zip(names.split(' ')).map(var).collect();
    let text = format!(
        r#"(fud3-ir 2) (scope #0 "t" "t") (var clk#0 "clk" 1 (init 1'd0)) {vars}
        (process thread (while 1'd1 (delay 64'd5) (assign clk#0 (not clk#0)))) {processes}"#
    );
    Sources::new().text("t.ir", text).compile().unwrap()
}

fn clocked(body: &str) -> String {
    format!("(process (clocked (rise clk#0)) {body})")
}

/// The part of a listing under a title that starts so.
fn section(listing: &str, title: &str) -> String {
    let mut lines = listing.lines().skip_while(|line| !line.starts_with(title));
    let first = lines.next();
    first.into_iter().chain(lines.take_while(|line| line.starts_with(' '))).map(|line| format!("{line}\n")).collect()
}

#[track_caller]
fn kernel(optimization: &str, title: &str, design: &Design) -> String {
    let settings = || Settings::new().prune(optimization == "dead-state");
    // Blocks would hide what the others do to the trigger kernel.
    let settings = || if optimization == "activity" { settings() } else { settings().without("activity") };
    let [on, off] = [settings(), settings().without(optimization)].map(|it| design.dump("kernels", &it).unwrap());
    assert_ne!(section(&on, title), section(&off, title));
    section(&on, title)
}

#[track_caller]
fn versions(optimization: &str, design: &Design) -> String {
    let [on, off] = [Settings::new(), Settings::new().without(optimization)].map(|settings| {
        let mut simulation =
            design.start(settings.engine(Engine::Jit).stdout(std::io::sink()).announce_finish(false)).unwrap();
        simulation.run_for(7_000_000).unwrap();
        simulation.versions().unwrap()
    });
    assert_ne!(on, off);
    on
}

/// Steps through its states, and divides by another number in each.
fn machine(state: &str, data: &str, states: u32) -> String {
    let arm =
        |n| format!("(when (is 8'd{n}) (update {data} (add (shl {data} 2'd2) (div (not {data}) 32'd{}))))", 2 * n + 3);
    let arms: String = (0..states).map(arm).collect();
    clocked(&format!("(update {state} (and (add {state} 8'd1) 8'd{})) (case {state} {arms})", states - 1))
}

#[test]
fn simplify() {
    let design = design("a b q", &clocked("(update q#3 (or (xor a#1 a#1) (and b#2 8'hff)))"));
    expect![[r#"
        cycle of t.clk:
          t.q = t.b
    "#]]
    .assert_eq(&kernel("simplify", "cycle", &design));
}

#[test]
fn dead_state() {
    let counters = clocked("(update shown#1 (add shown#1 8'd1)) (update unseen#2 (add unseen#2 8'd1))");
    let design = design("shown unseen", &(counters + "(process final (eval (builtin unit (print now %d) shown#1)))"));
    expect![[r#"
        cycle of t.clk:
          t3:8 = Add t.shown 1
          t.shown = t3
    "#]]
    .assert_eq(&kernel("dead-state", "cycle", &design));
}

#[test]
fn switches() {
    let arms: String = (0..4).map(|n| format!("(when (is 2'd{n}) (update q#2 (mul q#2 8'd{})))", 2 * n + 3)).collect();
    let design = design("a q", &clocked(&format!("(case (slice 2 a#1 0) {arms})")));
    expect![[r#"
        cycle of t.clk:
          t14:2 = Slice(0) t.a
          branch t14
          0:
            t5:8 = Mul t.q 3
            t.q = t5
          1:
            t7:8 = Mul t.q 5
            t.q = t7
          2:
            t9:8 = Mul t.q 7
            t.q = t9
          3:
            t11:8 = Mul t.q 9
            t.q = t11
    "#]]
    .assert_eq(&kernel("switches", "cycle", &design));
}

#[test]
fn conditional() {
    let design = design("a b q", &clocked("(update q#3 (choose (when (lt b#2 a#1) (div a#1 b#2)) a#1))"));
    expect![[r#"
        cycle of t.clk:
          t3:1 = Less t.b t.a
          branch t3
          0:
            t5:8 = t.a
          1:
            t4:8 = Div t.a t.b
            t5:8 = t4
          t.q = t5
    "#]]
    .assert_eq(&kernel("conditional", "cycle", &design));
}

#[test]
fn in_place() {
    let design = design("a b", &clocked("(update a#1 (add a#1 8'd1)) (update b#2 a#1)"));
    expect![[r#"
        cycle of t.clk:
          t.b = t.a
          t3:8 = Add t.a 1
          t.a = t3
    "#]]
    .assert_eq(&kernel("in-place", "cycle", &design));
}

#[test]
fn reuse() {
    let logic = "(process comb (assign y#2 (mul a#1 a#1))) (process thread (await (change y#2)))";
    let design = design("a y q", &(clocked("(update q#3 y#2)") + logic));
    expect![[r#"
        trigger:
          t3:1 = Not scratch[7]
          t4:1 = And t.clk t3
          t8:1 = Or t4 scratch[8]
          branch t8
          1:
            t.q <= t.y
          scratch[7] = t.clk
    "#]]
    .assert_eq(&kernel("reuse", "trigger", &design));
}

#[test]
fn words() {
    let bit = |n| format!("(and (slice 1 a#1 {n}) (not (slice 1 b#2 {n})))");
    let bits: String = (0..8).rev().map(bit).collect();
    let design = design("a b q", &clocked(&format!("(update q#3 (concat {bits}))")));
    expect![[r#"
        cycle of t.clk:
          t3:8 = Not t.b
          t4:8 = And t.a t3
          t.q = t4
    "#]]
    .assert_eq(&kernel("words", "cycle", &design));
}

#[test]
fn activity() {
    let design = design("a q", &clocked("(update q#2 (mul a#1 a#1))"));
    expect![[r#"
        trigger:
          scratch[10] = 0
          t7:1 = Not scratch[7]
          t8:1 = And t.clk t7
          t10:1 = Or scratch[8] t8
          scratch[16] = t10
          scratch[17] = t10
          scratch[7] = t.clk
          branch scratch[17]
          1:
            branch scratch[16]
            1:
              t18:32 = And scratch[11] 1
              branch t18
              1:
                scratch[11] = 0 under 1
                t15:8 = Mul t.a t.a
                t.q <= t15
    "#]]
    .assert_eq(&kernel("activity", "trigger", &design));
}

#[test]
fn clocks() {
    let other = r#"(var slow#2 "slow" 1) (process thread (while 1'd1 (delay 64'd7) (assign slow#2 (not slow#2))))"#;
    let design = design("q", &(other.to_owned() + "(process (clocked (rise slow#2)) (update q#1 (not q#1)))"));
    let listing = kernel("clocks", "cycle", &design);
    assert!(listing.starts_with("cycle of t.clk and t.slow:") && listing.contains("t.q = "), "{listing}");
}

#[test]
fn benches() {
    let steps = "(await (rise clk#0)) (assign q#1 (add q#1 8'd1)) (await (rise clk#0)) (assign q#1 (mul q#1 8'd3))";
    let design = design("q", &format!("(process thread (while 1'd1 {steps}))"));
    expect![[r#"
        cycle of t.clk:
          t3:1 = Equal position#4 0
          t5:1 = Equal position#4 1
          t8:8 = Mul t.q 3
          t9:8 = Pick t5 t.q t8
          t11:8 = Add t.q 1
          t12:8 = Pick t3 t9 t11
          t.q = t12
          t14:2 = Pick t5 position#4 0
          t15:2 = Pick t3 t14 1
          position#4 = t15
    "#]]
    .assert_eq(&kernel("benches", "cycle", &design));
}

#[test]
fn delays() {
    let design = design("q", &clocked("(update q#1 (add q#1 8'd1) 64'd1)"));
    expect![[r#"
        trigger:
          t2:1 = Not scratch[7]
          t3:1 = And t.clk t2
          t7:1 = Or t3 scratch[8]
          branch t7
          1:
            t11:8 = Add t.q 1
            t.q <= # t11
          scratch[7] = t.clk
    "#]]
    .assert_eq(&kernel("delays", "trigger", &design));
}

#[test]
fn clock_loop() {
    let falling = "(process (clocked (fall clk#0)) (update a#1 (add q#2 8'd1)))";
    let design = design("a q", &(clocked("(update q#2 a#1)") + falling));
    expect![[r#"
        cycle of t.clk:
          t3:8 = Add t.q 1
          t.a = t3
          t.q = t3
    "#]]
    .assert_eq(&kernel("clock-loop", "cycle", &design));
}

#[test]
fn specialize() {
    let design = design("state x", &machine("state#1", "x#2", 8));
    expect![[r#"
        cycle of t.clk when t.state = 0:
          t15:30 = Slice(0) t.x
          t9:32 = Concat 0 t15
          t10:32 = Not t.x
          t12:32 = Div t10 3
          t13:32 = Add t9 t12
          t.x = t13
    "#]]
    .assert_eq(&section(&versions("specialize", &design), "cycle"));
}

#[test]
fn lanes() {
    let listing = versions("lanes", &crate::compile(crate::machine_code::WORKERS).unwrap());
    // A title is `lane 1 of t.clk when t.a = 0, t.b = 2:`, and only its registers are kept.
    let is_name = |word: &&str| word.starts_with("t.") && *word != "t.clk";
    let titles = listing.lines().filter(|line| line.starts_with("lane ") && line.contains(" when "));
    let mut keys: Vec<String> =
        titles.map(|title| title.split(' ').filter(is_name).collect::<Vec<_>>().join(" ")).collect();
    keys.sort();
    keys.dedup();
    expect![[r#"
        t.genblk1[0].w.state
        t.genblk1[10].w.state
        t.genblk1[11].w.state
        t.genblk1[1].w.state
        t.genblk1[2].w.state
        t.genblk1[3].w.state
        t.genblk1[4].w.state
        t.genblk1[5].w.state
        t.genblk1[6].w.state
        t.genblk1[7].w.state
        t.genblk1[9].w.state
        t.halt t.genblk1[8].w.state"#]]
    .assert_eq(&keys.join("\n"));
}

#[test]
fn the_ir_can_be_dumped_after_any_pass() {
    let design = design("a b", "(process always (assign b#2 a#1))");
    let dump = |stage| design.dump(stage, &Settings::new());
    assert!(dump("flatten").unwrap().contains(" always (assign b#2 a#1)"));
    assert!(dump("sensitivity").unwrap().contains(" comb (style waiting) (assign b#2 a#1)"));
    assert!(!dump("copies").unwrap().contains("(assign b#2"));
    assert!(dump("flaten").unwrap_err().to_string().contains("the passes are flatten, counters"));
}

#[test]
fn a_choice_among_very_many_arms_nests_shallowly() {
    let arms = |arm: fn(u32) -> String| (0..1100).map(arm).collect::<String>();
    let text = format!(
        "module t; logic clk = 0; always #1 clk = !clk; logic [15:0] s = 0, next; int x = 1;
         always_comb case (s) {} default: next = 1; endcase
         always @(posedge clk) begin s <= next; {} x <= -x; end
         initial begin #600 $display(s, x); $finish; end endmodule",
        arms(|n| format!("{n}: next = {};", (n * 7 + 3) % 1103)),
        arms(|n| format!("if (s <= {n}) x <= x * 3 + {n}; else ")),
    );
    let design = crate::compile(&text).unwrap();
    assert_eq!(design.interpreted().unwrap(), [""; 0]);
    let listing = design.dump("kernels", &Settings::new()).unwrap();
    assert!(listing.lines().all(|line| line.len() - line.trim_start().len() < 150));
    let [reference, compiled] = crate::ENGINES.map(|engine| crate::run(&design, Settings::new().engine(engine)));
    assert_eq!(compiled, reference);
}

#[test]
fn a_unique_case_counts_its_matches_only_if_its_labels_overlap() {
    let counts = |labels: &str| {
        let text = format!(
            "module t (input clk, input [3:0] a, output int y); always @(posedge clk) unique casez (a) {labels} endcase endmodule"
        );
        crate::compile(&text).unwrap().dump("kernels", &Settings::new()).unwrap().contains("CountOnes")
    };
    assert!(!counts("1, 1: y <= 1; 2: y <= 2; 3: y <= 3;"));
    assert!(!counts("4'b1???: y <= 1; 4'b01??: y <= 2; 4'b00?1: y <= 3;"));
    assert!(counts("4'b1???: y <= 1; 4'b01??: y <= 2; 4'b?0?1: y <= 3;"));
    assert!(counts("1: y <= 1; 2: y <= 2; 1: y <= 3;"));
}
