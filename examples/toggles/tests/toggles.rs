use fud3_sim::{Builder, Engine, Settings, Sources};
use fud3_toggles::Toggles;

const COUNTERS: &str = "
    module top;
      logic clk = 0;
      always #1 clk = !clk;
      logic [3:0] binary = 0, stuck = 9;
      wire [3:0] gray = binary ^ (binary >> 1);
      always @(posedge clk) binary <= binary + 1;
    endmodule";

#[test]
fn a_gray_code_toggles_one_bit_in_each_cycle() {
    let design = Sources::new().text("top.sv", COUNTERS).compile().unwrap();
    let toggles = Toggles::count(&design, "top.clk").unwrap();
    for engine in [Engine::Interpreter, Engine::Jit] {
        let mut simulation = toggles.design.start(Settings::new().engine(engine)).unwrap();
        // Seventeen rises see the counter go round once.
        simulation.run_for(34).unwrap();
        let counts = toggles.read(&mut simulation).unwrap();
        assert_eq!([counts["top.binary"], counts["top.gray"], counts["top.stuck"]], [16 + 8 + 4 + 2, 16, 0]);
    }
}

#[test]
fn a_built_design_is_counted_too() {
    let builder = Builder::new("blink");
    let lights = builder.register("lights", 100, builder.clock("clock", 5), 0);
    lights.drive(!lights);
    let design = builder.finish().unwrap();

    let toggles = Toggles::count(&design, "blink.clock").unwrap();
    let mut simulation = toggles.design.start(Settings::new()).unwrap();
    simulation.run_for(110).unwrap();
    assert_eq!(toggles.read(&mut simulation).unwrap()["blink.lights"], 1000);

    assert_eq!(Toggles::count(&design, "blink.clk").err().unwrap().to_string(), "there is no signal `blink.clk`");
}
