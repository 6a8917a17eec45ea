//! Where the cycles of a Calyx program go.

use crate::calyx::parsed;
use crate::space::{Space, assert_names};

/// `chain` is split by the compiler, `call` becomes an `invoke`, and `pause` has no assignments.
const PROGRAM: &str = r#"
import "primitives/core.futil";
import "primitives/binary_operators.futil";

component worker(n: 8) -> () {
  cells { i = std_reg(8); add = std_add(8); lt = std_lt(8); }
  wires {
    comb group more { lt.left = i.out; lt.right = n; }
    group bump { add.left = i.out; add.right = 8'd1; i.in = add.out; i.write_en = 1'd1; bump[done] = i.done; }
  }
  control { while lt.out with more { bump; } }
}

static<3> component timer() -> (rung: 1) {
  cells { r = std_reg(1); }
  wires { rung = r.out; static<3> group tick { r.in = 1'd1; r.write_en = %0 ? 1'd1; } }
  control { tick; }
}

component main() -> () {
  cells { a = worker(); b = worker(); t = timer(); mul = std_mult_pipe(8); @external r = std_reg(8); }
  wires {
    group call { b.n = 8'd2; b.go = 1'd1; call[done] = b.done; }
    group chain {
      mul.left = !t.rung ? 8'd3; mul.right = 8'd4; mul.go = !mul.done ? 1'd1;
      r.in = mul.out; r.write_en = mul.done; chain[done] = r.done;
    }
    static<5> group pause { }
  }
  control {
    seq {
      par { invoke a(n = 8'd9)(); call; }
      chain;
      static seq { pause; static invoke t()(); }
    }
  }
}"#;

fn space() -> Space {
    let mut space = Space::new();
    space.write("p.futil", PROGRAM);
    space.path = space.file("../home").into();
    space
}

/// The cycles in which each frame of this name was active.
fn active(svg: &str, name: &str) -> Vec<u64> {
    let titles = svg.split("<title>").filter_map(|title| title.strip_prefix(name)?.strip_prefix(' '));
    let cycles = |rest: &str| rest.strip_prefix(['[', '('])?.split([']', ' ']).next()?.replace(',', "").parse().ok();
    titles.filter_map(cycles).collect()
}

#[test]
fn the_total_is_the_cycle_count_under_any_passes() {
    let space = space();
    for passes in ["", "-s calyx.args='-p no-opt'", "-s calyx.args='-d static-promotion' -s sim.engine=jit"] {
        let cycles = parsed(&space.ok(&format!("p.futil --to dat {passes}")))["cycles"].as_u64().unwrap();
        let svg = space.ok(&format!("p.futil --to flamegraph {passes}"));
        let found =
            ["all", "main", "bump", "more", "pause", "invoke t", "t: timer", "tick"].map(|name| active(&svg, name));
        let wanted: [&[u64]; 8] = [&[cycles], &[cycles], &[2, 9], &[3, 10], &[5], &[3], &[3], &[3]];
        assert_eq!(found, wanted, "{passes}");
        assert_eq!(active(&svg, "call"), active(&svg, "b: worker"));
        assert!(matches!(active(&svg, "chain")[..], [3 | 4]));
    }
}

#[test]
fn a_component_lies_under_the_group_that_starts_it() {
    let run = space().pipe(":sim p.futil\nrun until a.bump\ngroups\nrun until t.tick\nstep 2\ngroups\n", "repl -q");
    let outlines = [
        "main\n  invoke a\n    a: worker\n      bump\n  call\n    b: worker\n      bump\n",
        "main\n  invoke t\n    t: timer\n      tick\n",
    ];
    assert_names(&run.stdout, &outlines);
}

#[test]
fn a_long_run_is_counted_whole() {
    let space = space();
    space.write("p.futil", PROGRAM.replace("static seq { pause;", "static seq { static repeat 8000 { pause; }"));
    assert_eq!(active(&space.ok("p.futil --to flamegraph"), "pause"), [40_000]);
    space.refuses("p.futil --to flamegraph -s sim.cycle_limit=100", &["not done after 100 cycles"]);
}
