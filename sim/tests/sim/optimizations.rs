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
          t5:8 = Add t.shown 1
          t.shown = t5
    "#]]
    .assert_eq(&kernel("dead-state", "cycle", &design));
}

#[test]
fn switches() {
    let arms: String = (0..4).map(|n| format!("(when (is 2'd{n}) (update q#2 (mul q#2 8'd{})))", 2 * n + 3)).collect();
    let design = design("a q", &clocked(&format!("(case (slice 2 a#1 0) {arms})")));
    expect![[r#"
        cycle of t.clk:
          t3:2 = Slice(0) t.a
          branch t3
          0:
            t7:8 = Mul t.q 3
            t.q = t7
          1:
            t9:8 = Mul t.q 5
            t.q = t9
          2:
            t11:8 = Mul t.q 7
            t.q = t11
          3:
            t13:8 = Mul t.q 9
            t.q = t13
    "#]]
    .assert_eq(&kernel("switches", "cycle", &design));
}

#[test]
fn conditional() {
    let design = design("a b q", &clocked("(update q#3 (choose (when (lt b#2 a#1) (div a#1 b#2)) a#1))"));
    expect![[r#"
        cycle of t.clk:
          t5:1 = Less t.b t.a
          branch t5
          0:
            t7:8 = t.a
          1:
            t6:8 = Div t.a t.b
            t7:8 = t6
          t.q = t7
    "#]]
    .assert_eq(&kernel("conditional", "cycle", &design));
}

#[test]
fn in_place() {
    let design = design("a b", &clocked("(update a#1 (add a#1 8'd1)) (update b#2 a#1)"));
    expect![[r#"
        cycle of t.clk:
          t.b = t.a
          t5:8 = Add t.a 1
          t.a = t5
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
          t5:8 = Add t.q 1
          t.a = t5
          t.q = t5
    "#]]
    .assert_eq(&kernel("clock-loop", "cycle", &design));
}

#[test]
fn specialize() {
    let design = design("state x", &machine("state#1", "x#2", 8));
    expect![[r#"
        cycle of t.clk when t.state = 0:
          t8:30 = Slice(0) t.x
          t9:32 = Concat 0 t8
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
