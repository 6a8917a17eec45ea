//! Designs that run in the page, driven by clicks and keys and compared with the interpreter.

use fud3_sim::{Captured, Engine, Settings, Simulation, Sources};
use serde_json::json;

use super::browser::Browser;
use super::viewer::{VALUES, go_to, whole_values};
use crate::space::{REPOSITORY, Space};

const CYCLES: &str = "[aria-label=Cycles]";
const NOTICE: &str = ".notice";
const PROBLEM: &str = ".port [role=alert]";
const PRINTED: &str = "[role=log] > div";

const MIXER: &str = r#"`timescale 1ns/1ps
module mixer (
  input clk, rst_n, write,
  input [3:0] address,
  input signed [15:0] gain,
  input [99:0] key,
  output logic signed [31:0] total = 7,
  output logic [99:0] hash = 0,
  output [7:0] sample,
  output negative
);
  logic [7:0] samples [16];
  initial $readmemh("samples.hex", samples);
  assign sample = samples[address], negative = total < 0;
  always @(posedge clk or negedge rst_n)
    if (!rst_n) {total, hash} <= 0;
    else begin
      total <= total + gain * $signed({1'b0, sample});
      hash <= hash * 31 + (key ^ 100'(total));
    end
  always @(posedge clk) if (write) begin
    samples[address] <= hash[7:0];
    $display("sample %0d becomes %h", address, hash[7:0]);
  end
endmodule"#;

/// A space with the page `t.html`.
fn page_of(design: &str) -> Space {
    let space = Space::new();
    space.write("t.sv", design);
    space.write("samples.hex", "03 14 15 92 65 35 89 79 32 38 46 26 43 38 32 79");
    space.ok("t.sv --to sim-page -o t.html");
    space
}

fn labelled(name: &str) -> String {
    format!("[aria-label={}]", json!(name))
}

fn enter(browser: &mut Browser, name: &str, text: &str) {
    browser.click(&labelled(name), "");
    browser.eval("document.activeElement.select()");
    browser.type_text(text);
    browser.press("Enter");
}

/// The list that a menu opens is not part of the page, so no click reaches it.
fn choose(browser: &mut Browser, menu: &str, option: &str) {
    let menu = json!(labelled(menu));
    let option = json!(option);
    let change = "new Event('change', { bubbles: true })";
    browser
        .eval(&format!("Object.assign(document.querySelector({menu}), {{ value: {option} }}).dispatchEvent({change})"));
    browser.press("Escape");
}

/// Runs so many cycles, or until something pauses the run.
fn step(browser: &mut Browser, cycles: u32) {
    enter(browser, "Cycles in a step", &cycles.to_string());
    browser.until("document.querySelector('.primary').textContent === 'Run'");
    browser.press("Escape");
}

struct Reference {
    simulation: Simulation,
    printed: Captured,
    top: &'static str,
}

impl Reference {
    fn new(space: &Space, top: &'static str) -> Self {
        // A page's inputs start as 0.
        let design = Sources::new().file(space.file("t.sv")).two_state(true).compile().unwrap();
        let printed = Captured::default();
        let settings = Settings::new().engine(Engine::Interpreter).folder(space.file("")).stdout(printed.clone());
        Self { simulation: design.start(settings).unwrap(), printed, top }
    }

    fn set(&mut self, input: &str, value: u128) {
        let words = [value as u64, (value >> 64) as u64];
        self.simulation.poke_wide(&format!("{}.{input}", self.top), &words).unwrap();
    }

    fn step(&mut self, cycles: u32) {
        (0..cycles).flat_map(|_| [1, 0]).for_each(|level| self.set("clk", level));
    }

    fn get(&mut self, signal: &str) -> u128 {
        let words = self.simulation.peek_wide(&format!("{}.{signal}", self.top)).unwrap();
        words.iter().rev().fold(0, |high, &word| high << 64 | u128::from(word))
    }
}

#[track_caller]
fn assert_same_mixer(browser: &mut Browser, reference: &mut Reference) {
    let [total, hash, sample, negative] = ["total", "hash", "sample", "negative"].map(|name| reference.get(name));
    let outputs = [(total as i32).to_string(), format!("{hash:#x}"), sample.to_string(), negative.to_string()];
    assert_eq!(browser.texts(".port output"), outputs);
    let rows = [(total as i32).to_string(), format!("{hash:025x}"), format!("{sample:02x}"), negative.to_string()];
    assert_eq!(whole_values(browser)[6..], rows);
    let samples: Vec<_> = (0..16).map(|n| reference.get(&format!("samples[{n}]")).to_string()).collect();
    assert_eq!(browser.texts("[role=cell]"), samples);
}

#[test]
fn inputs_and_steps_give_what_the_interpreter_gives() {
    let space = page_of(MIXER);
    let Some(browser) = &mut Browser::open(&space, "t.html") else { return };
    let reference = &mut Reference::new(&space, "mixer");
    assert_eq!(browser.text(&labelled("total")), "7");
    assert_same_mixer(browser, reference);

    browser.click(&labelled("rst_n"), "");
    reference.set("rst_n", 1);
    let key = 0xf_edcb_a987_6543_210f_edcb_a987;
    for (address, gain, write, cycles) in [(3, 1200, 0, 1), (10, -30000, 1, 4), (15, 77, 0, 7)] {
        enter(browser, "address", &format!("4'h{address:x}"));
        enter(browser, "gain", &gain.to_string());
        enter(browser, "key", &format!("{:#x}", key >> address));
        if reference.get("write") != write {
            browser.click(&labelled("write"), "");
        }
        let inputs = [("address", address), ("gain", gain as u16 as u128), ("key", key >> address), ("write", write)];
        inputs.into_iter().for_each(|(input, value)| reference.set(input, value));
        assert_same_mixer(browser, reference);
        step(browser, cycles);
        reference.step(cycles);
        assert_same_mixer(browser, reference);
    }
    assert_eq!(browser.texts(PRINTED), reference.printed.take().lines().collect::<Vec<_>>());
    browser.screenshot("sim-mixer");

    // The waveform keeps the past: 7 + 1200 * 0x92 after the first edge.
    go_to(browser, "9 ns");
    assert_eq!(browser.texts(VALUES)[6], "175207");
    browser.press("End Space");
    browser.until("parseInt(document.querySelector('[aria-label=Cycles]').textContent) > 20");
    browser.click("button", "Pause");
    reference.step(browser.text(CYCLES).split(' ').next().unwrap().parse::<u32>().unwrap() - 12);
    assert_same_mixer(browser, reference);

    browser.click(&labelled("rst_n"), "");
    assert_eq!(browser.text(&labelled("total")), "0", "the reset needs no clock");
    browser.click("button", "Reset");
    browser.until("document.querySelector('[aria-label=Cycles]').textContent === '0 cycles'");
    assert_same_mixer(browser, &mut Reference::new(&space, "mixer"));
    assert_eq!((browser.text(&labelled("gain")), browser.texts(PRINTED).len()), ("0".into(), 0));
}

#[test]
fn a_wrong_number_changes_nothing() {
    let space = page_of("module add (input [7:0] a, b, output [8:0] sum); assign sum = a + b; endmodule");
    let Some(browser) = &mut Browser::open(&space, "t.html") else { return };
    enter(browser, "b", "0b1_0000");
    for (text, sum) in [("200", "216"), ("-128", "144"), ("8'd17", "33"), (" 0xFF ", "271")] {
        enter(browser, "a", text);
        assert_eq!(browser.text(&labelled("sum")), sum);
    }
    for (text, problem) in
        [("256", "8 bits"), ("-129", "8 bits"), ("1f", "a number"), ("0b2", "a number"), ("1.5", "a number")]
    {
        enter(browser, "a", text);
        assert!(browser.text(PROBLEM).contains(problem), "{text}");
        assert_eq!(browser.text(&labelled("sum")), "271");
    }
    browser.screenshot("sim-wrong-number");
    browser.press("ArrowUp");
    assert_eq!([browser.text(&labelled("a")), browser.text(PROBLEM)], ["0", ""]);
    // With no clock, each change has a time of its own.
    browser.press("Escape");
    go_to(browser, "10");
    assert_eq!(browser.texts(VALUES), ["80", "10", "090"]);
}

#[test]
fn messages_read_as_the_interpreter_prints_them() {
    let space = page_of(
        r#"`timescale 1ns/1ps
        module t (input clk);
          logic signed [11:0] n = -300;
          logic [69:0] wide = "wide";
          initial $display("hello");
          always @(posedge clk) begin
            {n, wide} <= {n + 12'd201, wide * 70'd3 & 70'h7f3f3f3f | 70'h20202020};
            $display("[%d] [%0d] [%6d] [%-6d] [%06d] [%+d]", n, n, n, n, n, n, n, , wide);
            $display("[%h] [%0h] [%5x] [%05h] [%b] [%0b] [%o] [%-0h]", n, n, n, n, n, n, wide, wide);
            $write("[%s] [%0s] [%12s] [%c] [%6s] 100%% %m ", wide, wide, wide, wide, "text");
            $display("[%t] [%0t]", 64'd12, 64'd12);
            if (n > 0) $error("%0d at %0t", n, $time);
            if (n > 300) $finish;
          end
        endmodule"#,
    );
    let Some(browser) = &mut Browser::open(&space, "t.html") else { return };
    let mut reference = Reference::new(&space, "t");
    step(browser, 2);
    reference.step(2);
    assert_eq!(browser.texts(PRINTED), reference.printed.take().lines().collect::<Vec<_>>());

    step(browser, 100);
    assert_eq!(browser.texts("[role=log] .error"), ["ERROR at 25 ns: t.sv:12: 102 at 25000"]);
    assert_eq!([browser.text(CYCLES), browser.text(NOTICE)], ["3 cycles", "A check failed at t.sv:12."]);
    assert_eq!(browser.text(".failures .message"), "At 25 ns: t.sv:12: 102 at 25000");
    step(browser, 100);
    browser.press("s Space");
    assert_eq!([browser.text(CYCLES), browser.text(NOTICE)], ["4 cycles", "Ended by $finish at t.sv:13."]);
    browser.screenshot("sim-ended");
}

#[test]
fn a_calyx_program_runs_on_its_data_until_it_is_done() {
    let space = Space::new();
    let example = format!("{REPOSITORY}/examples/dot-product");
    let request = format!("'{example}.futil' -s 'sim.data={example}.data'");
    let result: serde_json::Value = serde_json::from_str(&space.ok(&format!("{request} --to dat"))).unwrap();
    assert_eq!(space.run(&format!("{request} --to sim-page -o t.html -q")).stderr, "");
    let Some(browser) = &mut Browser::open(&space, "t.html") else { return };
    browser.click(&labelled("go"), "");
    step(browser, 1000);
    assert_eq!(browser.text(NOTICE), "done has risen.");
    assert_eq!(browser.text(CYCLES), format!("{} cycles", result["cycles"]));
    choose(browser, "Radix of the memory", "signed");
    for (name, words) in result["memories"].as_object().unwrap() {
        choose(browser, "Memory", &format!("main.{name}.mem"));
        let words: Vec<_> = words.as_array().unwrap().iter().map(ToString::to_string).collect();
        assert_eq!(browser.texts("[role=cell]"), words, "{name}");
    }
    browser.screenshot("sim-calyx");
}

#[test]
fn a_firrtl_circuit_needs_no_other_tool() {
    let space = Space::new();
    let circuit = [
        "FIRRTL version 4.0.0",
        "circuit Sum :",
        "  public module Sum :",
        "    input clock : Clock",
        "    output io : { flip in : UInt<8>, out : UInt<8> }",
        "    reg sum : UInt<8>, clock",
        "    connect sum, tail(add(sum, io.in), 1)",
        "    connect io.out, sum",
        r#"    printf(clock, UInt<1>(1), "sum %x\n", sum)"#,
    ];
    space.write("sum.fir", circuit.join("\n"));
    space.ok("sum.fir --to sim-page -o t.html");
    let Some(browser) = &mut Browser::open(&space, "t.html") else { return };
    enter(browser, "io_in", "100");
    step(browser, 3);
    assert_eq!(browser.text(&labelled("io_out")), "44");
    assert_eq!(browser.texts(PRINTED), ["sum 00", "sum 64", "sum c8"]);
}

#[test]
fn names_and_messages_stay_text() {
    let space = page_of(
        r#"module \</title><b> (input clk, \</script> , output logic \<img/src=x> );
             logic [1:0] \<!-- [2];
             always @(posedge clk) begin \<img/src=x> <= \</script> ; $display("</script><i>&amp;"); end
           endmodule"#,
    );
    let Some(browser) = &mut Browser::open(&space, "t.html") else { return };
    browser.click(&labelled("</script>"), "");
    browser.click("button", "Step");
    assert_eq!(browser.texts(".port .name"), ["clk", "</script>", "<img/src=x>"]);
    assert_eq!([browser.text(&labelled("<img/src=x>")), browser.text(PRINTED)], ["1", "</script><i>&amp;"]);
    assert_eq!(browser.eval("[document.title, document.querySelector('b, i, img')]"), json!(["</title><b>", null]));
}

#[test]
fn a_long_run_forgets_its_start() {
    let space = page_of(
        r#"module t (input clk, output int count);
             bit [8191:0] noise [4];
             always @(posedge clk) begin
               count <= count + 1;
               foreach (noise[n]) noise[n] <= ~noise[n];
               $display("%0d", count);
             end
           endmodule"#,
    );
    let Some(browser) = &mut Browser::open(&space, "t.html") else { return };
    step(browser, 15_000);
    assert_eq!(browser.texts(VALUES)[1], "15000");
    assert_eq!(browser.texts(PRINTED), (14_000..15_000).map(|n| n.to_string()).collect::<Vec<_>>());
    browser.press("Home");
    let time: u32 = browser.text(&labelled("Cursor")).replace(',', "").parse().unwrap();
    assert!(time > 50_000, "it has kept all since {time}");
    assert_eq!(browser.texts(VALUES)[1], ((time + 5) / 10).to_string());
}

#[test]
fn a_test_bench_is_refused_with_its_places() {
    let space = Space::new();
    space
        .write("tb.sv", "module tb;\n  logic clk = 0;\n  always #5 clk = !clk;\n  initial $monitor(clk);\nendmodule\n");
    space.refuses("tb.sv --to sim-page -o t.html", &["tb.sv:3: ", "a delay", "tb.sv:4: ", "`$monitor`"]);
    assert!(!space.file("t.html").exists());
}

#[test]
fn a_memory_file_is_a_dependency() {
    let space = page_of(MIXER);
    let before = space.read("t.html");
    space.write("samples.hex", "ff ".repeat(16));
    space.ok("t.sv --to sim-page -o t.html");
    assert_ne!(space.read("t.html"), before);
}

#[test]
fn space_runs_after_a_click_on_a_switch() {
    let space = page_of("module t (input clk, up, output int n); always @(posedge clk) n <= n + up; endmodule");
    let Some(browser) = &mut Browser::open(&space, "t.html") else { return };
    browser.click(&labelled("up"), "");
    browser.press("Space");
    assert_eq!([browser.text(&labelled("up")), browser.text(".primary")], ["1", "Pause"]);
    browser.until("document.querySelector('output[aria-label=n]').textContent > 2");
}

#[test]
fn the_memory_that_changed_is_shown_as_the_data_file_has_it() {
    let space = Space::new();
    let example = format!("{REPOSITORY}/examples/dot-product");
    let mut data: serde_json::Value =
        serde_json::from_slice(&std::fs::read(format!("{example}.data")).unwrap()).unwrap();
    for word in data["a"]["data"].as_array_mut().unwrap() {
        *word = (-word.as_i64().unwrap()).into();
    }
    space.write("whole.data", data.to_string());
    data["dot"]["format"] = json!({ "numeric_type": "fixed_point", "is_signed": true, "width": 32, "frac_width": 4 });
    space.write("fixed.data", data.to_string());
    for name in ["whole", "fixed"] {
        space.ok(&format!("'{example}.futil' -s sim.data={name}.data --to sim-page -o {name}.html"));
    }
    let Some(browser) = &mut Browser::open(&space, "whole.html") else { return };
    for (page, result) in [("fixed.html", "-3.5"), ("whole.html", "-56")] {
        browser.visit(page);
        browser.click(&labelled("go"), "");
        step(browser, 1000);
        assert_eq!(browser.text(&labelled("Memory")), "main.dot.mem");
        assert_eq!(browser.texts("[role=cell]"), [result]);
    }
    browser.screenshot("sim-negative");
}

#[test]
fn a_number_is_taken_only_as_it_was_meant() {
    let space = page_of("module t (input signed [7:0] a, output signed [7:0] same); assign same = a; endmodule");
    let Some(browser) = &mut Browser::open(&space, "t.html") else { return };
    for (text, same) in [("0xc8", "-56"), ("4'shf", "-1"), ("8 'h 7f", "127")] {
        enter(browser, "a", text);
        assert_eq!(browser.text(&labelled("same")), same);
    }
    for (text, problem) in [("1 2", "a number"), ("4'hff", "the 4 bits"), ("200", "-128 to 127")] {
        enter(browser, "a", text);
        assert!(browser.text(PROBLEM).contains(problem), "{text}");
        assert_eq!(browser.text(&labelled("same")), "127");
    }
}

#[test]
fn an_inout_is_driven_and_let_go() {
    let space = page_of(
        "module pad (input clk, speak, inout [7:0] bus, output logic [7:0] held = 0);
           assign bus = speak ? held + 8'd1 : 'z;
           always @(posedge clk) if (!speak) held <= bus;
         endmodule
         module t (input clk, speak, inout [7:0] bus, inout tri1 line, output [7:0] held, output heard);
           pad pad (.*);
           assign line = speak ? 1'b0 : 1'bz, heard = line;
         endmodule",
    );
    let Some(browser) = &mut Browser::open(&space, "t.html") else { return };
    assert_eq!(browser.texts(".port output"), ["z", "1", "0", "1"]);
    enter(browser, "Drive bus", "41");
    enter(browser, "Drive line", "0");
    step(browser, 1);
    assert_eq!(browser.texts(".port output"), ["41", "0", "41", "0"]);
    browser.screenshot("sim-inout");
    enter(browser, "Drive bus", "z");
    enter(browser, "Drive line", "z");
    assert_eq!(browser.texts(".port output"), ["z", "1", "41", "1"]);
    browser.click(&labelled("speak"), "");
    assert_eq!(browser.texts(".port output"), ["42", "0", "41", "0"]);

    enter(browser, "Drive bus", "7");
    browser.click("button", "Reset");
    browser.until("document.querySelector('[aria-label=Cycles]').textContent === '0 cycles'");
    assert_eq!([browser.text(&labelled("Drive bus")), browser.text(&labelled("bus"))], ["z", "z"]);
}

#[test]
fn a_pulse_within_a_cycle_pauses_the_run() {
    let space = page_of(
        "module t (input clk, output done);
           bit [3:0] n;
           always @(posedge clk) n <= n + 1;
           assign done = clk && n == 5;
         endmodule",
    );
    let Some(browser) = &mut Browser::open(&space, "t.html") else { return };
    step(browser, 100);
    assert_eq!([browser.text(CYCLES), browser.text(NOTICE)], ["5 cycles", "done has risen."]);
}
