//! The library's ops on the real tools.

use crate::calyx::{PROGRAM, RUN, answer, example, parsed};
use crate::space::{REPOSITORY, Space, assert_names, have};

/// Verilog that is done after three cycles, and runs `statement` in the second.
fn design(space: &Space, statement: &str) {
    space.write(
        "d.sv",
        format!(
            r#"module main(input logic clk, reset, go, output logic done);
  logic [7:0] m [0:1];
  logic [1:0] count = 0;
  assign done = count == 3;
  always @(posedge clk) if (go) begin
    count <= count + 1;
    if (count == 1) {statement}
  end
  string DATA;
  initial if ($value$plusargs("DATA=%s", DATA)) $readmemh({{DATA, "/m.dat"}}, m);
  final $writememh({{DATA, "/m.out"}}, m);
endmodule
"#
        ),
    );
}

fn reports_what_the_design_says(simulator: &str) {
    let space = Space::new();
    let run = format!("d.sv --to dat --through {simulator}");
    design(&space, r#"$display("count is %0d", count);"#);
    let said = space.run(&run);
    assert_eq!((said.stderr.trim(), &parsed(&said.stdout)["cycles"]), ("count is 1", &3.into()));
    space.ok(&format!("{run} -s sim.cycle_limit=3"));
    space.refuses(&format!("{run} -s sim.cycle_limit=2"), &["sim.cycle_limit"]);
    for task in [r#"$error("too soon");"#, r#"$fatal(1, "too soon");"#] {
        design(&space, task);
        space.refuses(&format!("{run} -q"), &["too soon"]);
    }
    design(&space, "$finish;");
    assert_names(&space.run(&run).stderr, &["$finish", "without raising `done`"]);
}

#[test]
fn native_reports_what_the_design_says() {
    reports_what_the_design_says("native");
}

#[test]
fn icarus_reports_what_the_design_says() {
    if have("iverilog") {
        reports_what_the_design_says("icarus");
    }
}

#[test]
fn icarus_gives_the_same_answer_and_takes_its_own_flags() {
    if !have("iverilog") {
        return;
    }
    let space = example();
    assert_eq!(parsed(&space.ok(&format!("{RUN} --through icarus"))), answer());
    space.ok("p.futil --through icarus -o saved.exe");
    assert_eq!(parsed(&space.ok("saved.exe --to dat -s sim.data=d.json")), answer());
    assert_names(&space.ok("p.futil --to vcd --through icarus"), &["$scope module product"]);
    design(&space, "m[1] <= `WORD;");
    let result = space.ok("d.sv --to dat --through icarus -s \"icarus.args='-DWORD=4 + 5'\"");
    assert_eq!(parsed(&result)["memories"]["m"][1], 9);
}

#[test]
fn icarus_runs_a_bench_as_the_built_in_simulator_does() {
    if !have("iverilog") {
        return;
    }
    let space = example();
    space.write("inc/word.vh", "`define WORD 4'b10zx\n");
    space.write("pad.v", "module pad (input on, output line); assign line = on ? 1'b1 : 1'bz; endmodule");
    space.write(
        "tb.sv",
        "`include \"word.vh\"
         module tb; wire line; pad p (1'b0, line);
           initial #1 begin $display(\"%b %b %0d\", line, `WORD, `N); if ($test$plusargs(\"fail\")) $fatal; end
         endmodule",
    );
    let request = "tb.sv --to bench-log -s sim.sources=pad.v -s icarus.folders=inc -s 'sim.flags=-DN=3 -Iinc'";
    assert_eq!(space.ok(request), "z 10zx 3\n");
    assert_eq!(space.ok(&format!("{request} --through icarus-bench")), "z 10zx 3\n");
    space.refuses(&format!("{request} --through icarus-bench -s sim.plusargs=+fail"), &["z 10zx 3", "FATAL"]);
}

#[test]
fn unknown_bits_are_a_warning_and_a_difference() {
    if !have("iverilog") {
        return;
    }
    let space = example();
    design(&space, "m[1] <= 8'h1x;");
    let run = space.run("d.sv --to dat --through icarus");
    assert_names(&run.stderr, &["`m`", "unknown bits"]);
    assert_eq!(parsed(&run.stdout)["memories"]["m"][1], "1x");

    space.write(
        "none.json",
        r#"{"m": {"data": [0, 0], "format": {"numeric_type": "bitnum", "is_signed": false, "width": 8}}}"#,
    );
    space.write(
        "build.fud",
        "let simulators = [ops.native, ops.icarus];
         target same = compare-simulators { design = calyx ./p.futil; data = ./d.json; inherit simulators; };
         target other = compare-simulators { design = verilog-noverify ./d.sv; data = ./none.json; inherit simulators; };",
    );
    space.ok("build same");
    assert_eq!(parsed(&space.read("out/same.json")), answer());
    space.refuses("build other", &["word 1 of the memory `m`", "native gives 16", "icarus gives 1x"]);
}

/// One build covers it all, since each takes a C++ compiler many seconds.
#[test]
fn verilator_builds_in_folders_with_spaces() {
    if !have("verilator") {
        return;
    }
    let space = Space::new();
    space.write("my project/p.futil", PROGRAM);
    space.write("my project/d.json", example().read("d.json"));
    let run = |more: &str| {
        let flags = "--through verilator -s 'verilator.args=-MAKEFLAGS OPT_GLOBAL=-O0 -MAKEFLAGS OPT_FAST=-O0'";
        let mut command = space.fud3(&format!("p.futil -s sim.data=d.json {flags} {more}"));
        let output = command
            .current_dir(space.file("my project"))
            .env("XDG_CACHE_HOME", space.file("my cache"))
            .output()
            .unwrap();
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
    };
    let [result, log] = run("--to dat");
    assert_eq!(log, "");
    assert_eq!(parsed(&result), answer());
    assert_names(&run("--to vcd")[0], &["$scope module product"]);
    assert_names(&run("--to dat -s sim.cycle_limit=32")[1], &["sim.cycle_limit"]);
}

/// Four bits of counter, and nothing else.
const COUNTER: &str = "module blink(input clk, output reg [3:0] n);\n  always @(posedge clk) n <= n + 1;\nendmodule\n";

#[test]
fn synthesize_has_backends() {
    if !have("yosys") {
        return;
    }
    let space = example();
    space.write("my counter.v", COUNTER);
    let report = |more: &str| {
        parsed(&space.ok(&format!("'my counter.v' --to json-report --through synthesize -s synth.top=blink {more}")))
    };
    for (flags, tool) in
        [(String::new(), "yosys"), (format!("--load '{REPOSITORY}/examples/ecp5.fud' -s synth.tool=ecp5"), "ecp5")]
    {
        let report = report(&flags);
        assert_eq!((&report["tool"], &report["registers"]), (&tool.into(), &4.into()));
    }
    space.write("p.futil", PROGRAM.replace("32", "4"));
    assert!(parsed(&space.ok("p.futil --to json-report --through synthesize"))["luts"].as_u64() > Some(0));
}

#[test]
fn verilog_becomes_an_ice40_bitstream_with_reports() {
    if !["yosys", "nextpnr-ice40", "icepack", "icetime"].into_iter().all(have) {
        return;
    }
    let space = Space::new();
    space.write("blink.v", COUNTER);
    space.write("fud3.toml", "synth.top = 'blink'\nice40 = { device = 'hx1k', package = 'tq144' }");
    space.ok("blink.v -o blink.bin");
    let bitstream = std::fs::read(space.file("blink.bin")).unwrap();
    assert!(bitstream.windows(4).any(|word| word == [0x7e, 0xaa, 0x99, 0x7e]), "there is no synchronization word");
    let area = parsed(&space.ok("blink.v --to json-report --through nextpnr-ice40"));
    assert_eq!(area["utilization"]["SB_IO"]["used"], 5);
    assert_names(&space.ok("blink.v --to timing-report --through icetime"), &["Total path delay", "MHz"]);
}

/// A program that stands in for a tool which the tests do not have.
fn stand_in(space: &Space, name: &str, script: &str) {
    use std::os::unix::fs::PermissionsExt;
    space.write(name, format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(space.file(name), std::fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn another_compiler_sees_the_imports_and_its_library() {
    let space = Space::new();
    stand_in(&space, "../calyx/target/debug/calyx", r#"cat program.futil import* "$2/primitives/core.futil""#);
    space.write("src/p.futil", "import \"../lib/a.futil\";\nimport \"primitives/core.futil\";\n");
    space.write("lib/a.futil", "extern \"a.sv\" {}\n");
    let compile = |verilog: &str, library: &str| {
        space.write("lib/a.sv", verilog);
        space.write("../calyx/primitives/core.futil", library);
        space.ok("src/p.futil --to verilog -s calyx.base=../calyx")
    };
    let imports = "import \"import1-a.futil\";\nimport \"primitives/core.futil\";\nextern \"import2-a.sv\" {}\n";
    for (verilog, library) in [("a", "b"), ("c", "b"), ("c", "d")] {
        assert_eq!(compile(verilog, library), format!("{imports}{verilog}{library}"));
    }
}

#[test]
fn a_program_gives_the_same_result_after_synthesis() {
    if have("yosys") {
        assert_eq!(parsed(&example().ok(&format!("{RUN} --through netlist-native -s yosys.script=prep"))), answer());
    }
}

#[test]
fn memories_are_put_back_around_verilog_from_firrtl() {
    if !have("iverilog") {
        return;
    }
    let space = example();
    // What firtool would give: `main` with the memories as ports, and no primitives.
    let whole = space.ok("p.futil --to synth-verilog");
    space.write("../firtool/main.sv", &whole[whole.find("module main").unwrap()..]);
    stand_in(&space, "../firtool/bin/firtool", r#"cp "${0%/bin/*}/main.sv" "$3""#);
    let firtool = space.file("../firtool/bin/firtool");
    let result =
        space.ok(&format!("{RUN} --through firrtl --through icarus-refmem -s 'firrtl.firtool={}'", firtool.display()));
    assert_eq!(parsed(&result), answer());
}

#[test]
fn the_static_axi_wrapper_names_a_memory_that_it_cannot_take() {
    if !have("python3") {
        return;
    }
    let space = example();
    space.write("scripts/axi_generator.py", "");
    let request = "p.futil --to verilog --through axi-wrapped -s axi.generator=scripts/axi_generator.py";
    space.refuses(request, &["p.futil: the memory `a` is not a `seq_mem_d1`", "dynamic=true"]);
    space.write("p.futil", PROGRAM.replace("comb_mem", "seq_mem").replace("comb.futil", "seq.futil"));
    space.refuses(request, &["p.futil: the memory `dot` differs from `a` in width or size"]);
}

#[test]
fn an_axi_wrapper_keeps_every_component() {
    if !have("python3") {
        return;
    }
    let space = example();
    let helper = "comb component plus(left: 32, right: 32) -> (out: 32) { cells {} wires { out = left; } }\n";
    space.write(
        "p.futil",
        PROGRAM.replace("component main", &format!("{helper}component main")).replace("std_sadd(32)", "plus()"),
    );
    space.write(
        "scripts/wrap.py",
        r#"import json, sys
names = [memory["name"] for memory in json.load(open(sys.argv[1]))["memories"]]
cells = "".join(f"{n} = comb_mem_d1(32, {'1, 1' if n == 'dot' else '8, 3'});" for n in names)
print('import "primitives/memories/comb.futil";')
print(f'component wrapper<"toplevel"=1>() -> () {{ cells {{ {cells} kernel = main(); }} wires {{}}')
print(f"control {{ invoke kernel[{', '.join(f'{n} = {n}' for n in names)}]()(); }} }}")
"#,
    );
    let verilog = space.ok("p.futil --to verilog --through axi-wrapped -s axi.generator=scripts/wrap.py");
    assert_names(&verilog, &["module plus", "module wrapper", "a_read_data"]);
}
