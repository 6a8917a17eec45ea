//! The debugger's moves, at random, against a plain list of what each cycle holds.

use fud3_sim::debug::{Debugger, Options, Radix, Reason, Term, Trigger, Watch};
use fud3_sim::{Captured, Engine, Settings};

use crate::{ENGINES, compile};

const LAST: u64 = 300;

/// `x` changes in the very time step of the edge, so a register would never see a value that is poked into it.
const RACING: &str = "module t; bit clk; byte unsigned x; always @(posedge clk) $write; initial forever begin #5 clk = 1; x = x * 5 + 3; #5 clk = 0; end";

/// In each, `x` takes its next value once a cycle.
const BENCHES: [&str; 5] = [
    RACING,
    "module t(input clk); byte unsigned x; always @(posedge clk) x <= x * 5 + 3;",
    "module t; bit clk; byte unsigned x; always #1 clk = !clk; always @(posedge clk) x <= x * 5 + 3;",
    "module t; bit clk; byte unsigned x; int n; always @(posedge clk) x <= x * 5 + 3;
       initial forever begin #(1 + n++ % 7) clk = 1; #2 clk = 0; end",
    "module t; byte unsigned x; initial forever #10 x = x * 5 + 3;",
];

fn term(debugger: &Debugger, text: &str) -> Term {
    debugger.parse("t", text).unwrap().remove(0)
}

/// The value in each cycle.
fn trace(pokes: &[(u64, u8)]) -> Vec<u8> {
    let mut x = 0u8;
    let in_cycle = |cycle| {
        let now = pokes.iter().rfind(|poke| poke.0 == cycle).map_or(x, |poke| poke.1);
        x = now.wrapping_mul(5).wrapping_add(3);
        now
    };
    (0..=LAST).map(in_cycle).collect()
}

#[test]
fn every_move_ends_in_the_right_cycle_with_the_right_values() {
    for (bench, engine) in BENCHES.into_iter().flat_map(|bench| ENGINES.map(|engine| (bench, engine))) {
        let design = compile(&format!("{bench} wire [3:0] top = x[7:4]; endmodule")).unwrap();
        let mut debugger = Debugger::open(&design, Settings::new().engine(engine), &Options::default()).unwrap();
        debugger.start().unwrap();
        let mut random = fastrand::Rng::with_seed(8);
        let mut pokes = Vec::new();
        let mut now = 0;
        for round in 0..120 {
            let values = trace(&pokes);
            let other = random.u64(0..=LAST);
            let (text, trigger) =
                [("top == 5", Trigger::IsTrue), ("x < 9", Trigger::BecomesTrue), ("top[3:2]", Trigger::Changes)]
                    [round / 40];
            let fires = |&cycle: &u64| {
                let [before, x] = [cycle.saturating_sub(1), cycle].map(|cycle| values[cycle as usize]);
                [x >> 4 == 5, x < 9 && before >= 9, x >> 6 != before >> 6][round / 40]
            };
            let (watch, kind) = (
                Watch::new(term(&debugger, text), trigger).unwrap(),
                random.u8(0..if bench == RACING { 3 } else { 4 }),
            );
            let stop = match kind {
                0 => {
                    now = other;
                    debugger.go_to(other)
                }
                1 => {
                    let cycles = LAST - now;
                    now = (now + 1..=LAST).find(fires).unwrap_or(LAST);
                    debugger.forward(cycles, &[watch])
                }
                2 => {
                    now = (0..now).rfind(fires).unwrap_or(now);
                    debugger.back_until(watch)
                }
                _ => {
                    pokes.retain(|poke| poke.0 <= now);
                    pokes.push((now, other as u8));
                    let place = term(&debugger, "x");
                    let value = term(&debugger, &(other as u8).to_string());
                    debugger.poke(&place, &value).map(|poked| poked.0)
                }
            };
            let top = debugger.show(&term(&debugger, "x + 256 * top"), Radix::Unsigned).unwrap();
            let x = u32::from(trace(&pokes)[now as usize]);
            let wanted = (Reason::Arrived, now, (x + 256 * (x >> 4)).to_string());
            assert_eq!(
                (stop.unwrap().reason, debugger.cycle(), top),
                wanted,
                "{engine:?}, move {round} of kind {kind}: {bench}"
            );
        }
    }
}

#[test]
fn machine_code_runs_to_a_breakpoint_and_prints_nothing_past_it() {
    let bench = "module t; bit clk; int n; always #1 clk = !clk;
        always @(posedge clk) begin n <= n + 1; if (n >= 99_999) $display(\"%0d\", n); end endmodule";
    let out = Captured::default();
    let settings = Settings::new().engine(Engine::Jit).stdout(out.clone());
    let mut debugger = Debugger::open(&compile(bench).unwrap(), settings, &Options::default()).unwrap();
    debugger.start().unwrap();
    let watch = Watch::new(term(&debugger, "n == 100_000"), Trigger::BecomesTrue).unwrap();
    assert_eq!(debugger.forward(u64::MAX, &[watch]).unwrap().hits.len(), 1);
    assert_eq!((debugger.cycle(), debugger.is_compiled(), &*out.take()), (100_000, true, "99999\n"));
}

#[test]
fn a_run_stops_before_a_time_step_that_is_an_error() {
    let bench = "module t; bit clk; int n; always #1 clk = !clk; always @(posedge clk) n <= n + 1;
        wire loop = n == 5 ? !loop : 0; endmodule";
    let mut debugger =
        Debugger::open(&compile(bench).unwrap(), Settings::new().engine(Engine::Interpreter), &Options::default())
            .unwrap();
    debugger.start().unwrap();
    assert_eq!(debugger.go_to(4).unwrap().reason, Reason::Arrived);
    assert!(matches!(debugger.go_to(9).unwrap().reason, Reason::Broken(error) if error.contains("loop")));
    assert!(debugger.poke(&term(&debugger, "n"), &term(&debugger, "5")).is_err());
    debugger.poke(&term(&debugger, "n"), &term(&debugger, "6")).unwrap();
    debugger.go_to(9).unwrap();
    assert!(debugger.holds(&term(&debugger, "n == 11")).unwrap());
}

#[test]
fn a_pause_between_two_edges_does_not_shift_them() {
    let bench = "module t; bit clk; int n; always #5 clk = !clk;
        always @(posedge clk) begin n <= n + 1; if (n == 50) $display(\"%0t\", $time); end endmodule";
    let out = Captured::default();
    let mut simulation =
        compile(bench).unwrap().start(Settings::new().engine(Engine::Jit).stdout(out.clone())).unwrap();
    simulation.run_for(107).unwrap();
    simulation.run_for(1000).unwrap();
    assert_eq!(out.take(), "505\n");
}

#[test]
fn the_prompt_has_its_own_operands_and_the_operators_of_verilog() {
    let design = compile(r"module t; byte unsigned \reg = 6, m[2] = '{1, 255}; endmodule").unwrap();
    let mut debugger = Debugger::open(&design, Settings::new(), &Options::default()).unwrap();
    debugger.start().unwrap();
    let terms = debugger.parse("t", "(reg + 0x2) * (m[0] + 1) reg - 1 -7, !reg m == [1 -1] reg[2:1]").unwrap();
    let show = |term: &Term| format!("{} is {}", term.text(), debugger.show(term, Radix::Natural).unwrap());
    assert_eq!(
        terms.iter().map(show).collect::<Vec<_>>(),
        [
            "(reg + 0x2) * (m[0] + 1) is 16",
            "reg - 1 is 5",
            "-7 is -7",
            "!reg is 0",
            "m == [1 -1] is 1",
            "reg[2:1] is 3"
        ]
    );
    for (line, mistake) in [
        ("reg +", "ends too soon"),
        ("(reg", "ends too soon"),
        ("reg)", "`)` cannot stand here"),
        ("reg * * 2", "`*` cannot stand here"),
        ("reg ** 2", "the prompt's operators are"),
        ("reg é", "there is no signal `é`"),
        (&"(".repeat(5000), "as many nested brackets"),
    ] {
        let error = debugger.parse("t", line).err().unwrap().to_string();
        assert!(error.contains(mistake), "{line}: {error}");
    }
}
