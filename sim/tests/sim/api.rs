//! Compiling once, and then starting, poking, peeking, stepping and saving.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use fud3_sim::{CodeCache, Design, Engine, Settings, Status};

use crate::{ENGINES, compile, run};

const ADDER: &str = "
    module top (input logic [7:0] step);
      logic clk = 0;
      always #5 clk = !clk;
      logic [99:0] total = 0;
      wire [7:0] twice = step << 1;
      logic [7:0] history [4:7];
      real ratio;
      always @(posedge clk) begin
        total <= total + twice;
        history[4 + total[2:1]] <= total[7:0];
      end
    endmodule";

const SEEDED: &str = r#"
    module top;
      logic clk = 0;
      always #1 clk = !clk;
      int n, rounds;
      initial if (!$value$plusargs("N=%d", n)) n = 1;
      always @(posedge clk) begin
        rounds <= rounds + 1;
        if (rounds == 100) begin $display("%0d", n * rounds); $finish; end
      end
    endmodule"#;

#[test]
fn signals_are_poked_and_peeked_by_name() {
    let design = compile(ADDER).unwrap();
    for engine in ENGINES {
        let mut simulation = design.start(Settings::new().engine(engine)).unwrap();
        simulation.poke("top.step", 1).unwrap();
        assert_eq!(simulation.peek("top.twice"), Ok(2));
        assert_eq!(simulation.run_for(1000), Ok(Status::Paused));
        assert_eq!(simulation.is_compiled(), engine == Engine::Jit);
        assert_eq!((simulation.time(), simulation.peek("top.total")), (1000, Ok(200)));
        assert_eq!(simulation.peek("top.history[7]"), Ok(198));

        simulation.poke_wide("top.total", &[u64::MAX, 1]).unwrap();
        simulation.step().unwrap();
        assert_eq!((simulation.time(), simulation.peek_wide("top.total")), (1005, Ok(vec![1, 2])));
    }
}

#[test]
fn a_wrong_name_or_value_is_an_error() {
    let mut simulation = compile(ADDER).unwrap().start(Settings::new()).unwrap();
    simulation.poke_wide("top.total", &[0, 1]).unwrap();
    for (name, wanted) in [
        ("top.totla", "did you mean `top.total`?"),
        ("top.history", "is an array"),
        ("top.history[3]", "not an element"),
        ("top.ratio", "not a vector"),
        ("top.total", "more than 64 bits"),
    ] {
        let error = simulation.peek(name).unwrap_err().to_string();
        assert!(error.contains(wanted), "{error}");
    }
    assert!(simulation.poke("top.step", 256).unwrap_err().to_string().contains("does not fit in the 8 bits"));
}

#[test]
fn a_snapshot_moves_between_engines() {
    let design = compile(ADDER).unwrap();
    let [mut first, mut second] = ENGINES.map(|engine| design.start(Settings::new().engine(engine)).unwrap());
    second.poke("top.step", 3).unwrap();
    second.run_for(500).unwrap();
    first.restore(&second.snapshot().unwrap()).unwrap();
    for simulation in [&mut first, &mut second] {
        simulation.run_for(500).unwrap();
        assert_eq!((simulation.time(), simulation.peek("top.total")), (1000, Ok(600)));
    }
}

#[test]
fn a_run_moves_to_machine_code_by_itself() {
    let mut simulation = compile(ADDER).unwrap().start(Settings::new()).unwrap();
    simulation.poke("top.step", 1).unwrap();
    while !simulation.is_compiled() {
        assert!(simulation.time() < 1_000_000, "it is still interpreted");
        std::thread::sleep(std::time::Duration::from_millis(1));
        simulation.run_for(10).unwrap();
    }
    simulation.run_for(1000).unwrap();
    assert_eq!(simulation.peek("top.total"), Ok(simulation.time() / 5));
}

#[test]
fn threads_share_a_design() {
    let design = &compile(SEEDED).unwrap();
    std::thread::scope(|scope| {
        for (n, engine) in (1..7).zip([Engine::Auto, Engine::Jit, Engine::Interpreter].repeat(2)) {
            let settings = Settings::new().engine(engine).plusarg(format!("+N={n}"));
            scope.spawn(move || assert_eq!(run(design, settings).printed, format!("{n}00\n")));
        }
    });
}

#[test]
fn a_cancelled_run_stops() {
    for engine in ENGINES {
        let flag = Arc::new(AtomicBool::new(false));
        let mut endless = compile(ADDER).unwrap().start(Settings::new().engine(engine).cancel(flag.clone())).unwrap();
        flag.store(true, Ordering::Relaxed);
        assert_eq!(endless.run().unwrap_err().to_string(), "interrupted");
    }
}

#[test]
fn a_design_that_an_earlier_release_compiled_is_refused_and_its_text_is_read() {
    let error = Design::from_bytes(include_bytes!("../saved/0.1.0.bench")).unwrap_err();
    assert_eq!(error.to_string(), "this design was compiled by version 0.1.0; compile it again");
    let text = include_str!("../saved/0.1.0.ir");
    let design: fud3_sim_ir::Design = text.parse().unwrap();
    assert_eq!(design.to_string(), text.replace("(fud3-ir 1)", "(fud3-ir 3)"));
}

#[test]
fn a_saved_design_loads_unless_it_is_damaged_or_of_another_version() {
    let design = compile(SEEDED).unwrap();
    let bytes = design.to_bytes();
    assert_eq!(bytes, compile(SEEDED).unwrap().to_bytes());
    assert!(design.is_saved_in(&bytes) && !compile(ADDER).unwrap().is_saved_in(&bytes));
    let loaded = Design::from_bytes(&[&bytes[..], b"and more"].concat()).unwrap();
    assert_eq!(run(&loaded, Settings::new()).printed, "100\n");

    for at in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[at] ^= 1;
        assert!(Design::from_bytes(&bytes[..at]).is_err() && Design::from_bytes(&flipped).is_err(), "at {at}");
    }
    let error = Design::from_bytes(b"fud3 design 0.0.1\n...").unwrap_err();
    assert_eq!(error.to_string(), "this design was compiled by version 0.0.1; compile it again");
}

#[derive(Default)]
struct Shelf {
    entries: Mutex<HashMap<String, Vec<u8>>>,
    hits: AtomicUsize,
}

impl CodeCache for Shelf {
    fn get(&self, key: &str) -> Option<Vec<u8>> {
        self.entries.lock().unwrap().get(key).cloned().inspect(|_| _ = self.hits.fetch_add(1, Ordering::Relaxed))
    }

    fn put(&self, key: &str, bytes: &[u8]) {
        self.entries.lock().unwrap().insert(key.to_owned(), bytes.to_vec());
    }
}

#[test]
fn the_debugger_takes_its_machine_code_from_the_cache() {
    let shelf = Arc::new(Shelf::default());
    let is_cached = || {
        let design = compile("module t(input clk); int n; always @(posedge clk) n <= n + 1; endmodule").unwrap();
        let settings = Settings::new().engine(Engine::Jit).code_cache(shelf.clone());
        let mut debugger = fud3_sim::debug::Debugger::open(&design, settings, &Default::default()).unwrap();
        debugger.start().unwrap();
        debugger.go_to(100).unwrap();
        assert!(debugger.is_compiled());
        shelf.hits.swap(0, Ordering::Relaxed) > 0
    };
    assert_eq!([is_cached(), is_cached()], [false, true]);
}

#[test]
fn cached_machine_code_serves_only_its_own_design() {
    let shelf = Arc::new(Shelf::default());
    let printed = |text: &str| {
        let settings = Settings::new().engine(Engine::Jit).code_cache(shelf.clone());
        (run(&compile(text).unwrap(), settings).printed, shelf.hits.swap(0, Ordering::Relaxed) > 0)
    };
    assert_eq!(printed(SEEDED), ("100\n".into(), false));
    assert_eq!(printed(&SEEDED.replace("== 100", "== 200")), ("200\n".into(), false));
    assert_eq!(printed(SEEDED), ("100\n".into(), true));
}

#[test]
fn an_unknown_optimization_is_refused() {
    let error = run(&compile(SEEDED).unwrap(), Settings::new().without("magic")).error.unwrap();
    assert!(error.contains("no optimization `magic`") && error.contains("simplify"), "{error}");
}
