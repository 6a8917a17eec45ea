//! What code coverage counts, which must be the same on both engines.

use fud3_sim::coverage::{Coverage, Kind};
use fud3_sim::{Engine, Settings, Sources};

use crate::optimized;

fn coverage_of(text: &str) -> Coverage {
    let design = Sources::new().covered(true).text("t.sv", text).compile().unwrap();
    let reread = Sources::new().text("t.ir", design.to_ir()).compile().unwrap();
    let runs = [(&design, Settings::new().engine(Engine::Interpreter)), (&design, optimized()), (&reread, optimized())];
    let [reference, others @ ..] = runs.map(|(design, settings)| {
        let mut simulation = design.start(settings).unwrap();
        simulation.run().unwrap();
        simulation.coverage()
    });
    others.iter().for_each(|other| assert_eq!(*other, reference));
    assert_eq!(Coverage::from_bytes(&reference.to_bytes()).as_ref(), Ok(&reference));
    reference
}

fn counts(coverage: &Coverage, kind: Kind) -> Vec<String> {
    let points = coverage.points().filter(|(point, _)| point.kind == kind);
    points.map(|(point, hits)| format!("{} {}: {}", point.line, point.name, hits.count)).collect()
}

const MACHINE: &str = "module t;
  typedef enum bit [1:0] {IDLE, RUN, FAULT} state_t;
  bit clk, fault;
  state_t state, next;
  initial repeat (6) #1 clk = !clk;
  always_ff @(posedge clk) state <= next;
  always_comb
    case (state)
      IDLE: next = RUN;
      default: if (fault) next = FAULT; else next = IDLE;
    endcase
  busy: cover property (@(posedge clk) state == RUN ##1 state == IDLE);
  sticky: assert property (@(posedge clk) state == FAULT |=> state == FAULT);
endmodule";

#[test]
fn a_machine_has_points_of_every_kind() {
    let coverage = coverage_of(MACHINE);
    assert_eq!(counts(&coverage, Kind::Line), ["5 : 1", "6 : 3", "8 : 1", "9 : 2", "10 : 2"]);
    assert_eq!(counts(&coverage, Kind::Branch), ["9 IDLE: 2", "10 default: 2", "10 else: 2", "10 if: 0"]);
    let toggles = ["3 clk fall: 3", "3 clk rise: 3", "3 fault fall: 0", "3 fault rise: 0", "4 state[0] fall: 1"];
    assert_eq!(counts(&coverage, Kind::Toggle)[..5], toggles);
    assert_eq!(counts(&coverage, Kind::State), ["4 state: FAULT: 0", "4 state: IDLE: 2", "4 state: RUN: 2"]);
    let moves = ["FAULT -> IDLE: 0", "IDLE -> RUN: 2", "RUN -> FAULT: 0", "RUN -> IDLE: 1"];
    assert_eq!(counts(&coverage, Kind::Transition), moves.map(|name| format!("4 state: {name}")));
    assert_eq!(counts(&coverage, Kind::Cover), ["12 busy: 1"]);
    assert_eq!(counts(&coverage, Kind::Assertion), ["13 sticky: 0"]);
}

#[test]
fn a_change_to_or_from_an_unknown_is_no_toggle() {
    let coverage =
        coverage_of("module t; logic a; initial begin #1 a = 1; #1 a = 0; #1 a = 'z; #1 a = 1; end endmodule");
    assert_eq!(counts(&coverage, Kind::Toggle), ["1 a fall: 1", "1 a rise: 0"]);
}

#[test]
fn a_glitch_covers_nothing() {
    let coverage = coverage_of(
        "module t;
          bit a, y;
          wire b = !a;
          always_comb if (a == b) y = 1; else y = 0;
          initial repeat (4) #1 a = !a;
        endmodule",
    );
    assert_eq!(counts(&coverage, Kind::Branch), ["4 else: 1", "4 if: 0"]);
}

#[test]
fn comments_and_parameters_leave_code_out() {
    let coverage = coverage_of(
        "module t #(parameter P = 0);
          int n;
          initial begin
            if (P)
              n = 1;
            // verilator coverage_off
            n = 2;
            // verilator coverage_on
            n = 3;
          end
        endmodule",
    );
    let lines: Vec<_> = coverage.points().map(|(point, _)| point.line).collect();
    assert_eq!(lines, [4, 9]);
}

#[test]
fn counters_and_automata_run_as_machine_code() {
    let design =
        Sources::new().covered(true).text("t.sv", MACHINE.replace("initial repeat (6)", "always")).compile().unwrap();
    assert_eq!(design.explain(&Settings::new()).unwrap(), [""; 0]);
}
