//! The costs choose the routes that fud2 chooses, with `native` as the simulator.

use expect_test::expect;
use itertools::Itertools;

use crate::{rendered, request, workspace};

#[test]
fn routes() {
    let mut workspace = workspace();
    let requests = [
        "p.futil dat",
        "p.futil jq",
        "p.futil dat simulate",
        "p.futil dat verilator",
        "p.futil dat icarus",
        "p.futil dat vcs",
        "p.futil dat cider",
        "p.futil dat firrtl",
        "p.futil dat firrtl icarus-refmem",
        "p.futil dat firrtl-with-primitives",
        "p.futil dat firrtl-native",
        "p.futil dat netlist-native",
        "p.fir dat",
        "p.fir bench-log",
        "p.fir bench-log firrtl",
        "p.fir sim-page",
        "p.sv bench-log",
        "p.sv bench-log yosys-netlist",
        "p.json bench-log",
        "p.futil dat axi-wrapped",
        "p.futil jq vcd_json dat-to-jqfile",
        "p.futil sim",
        "p.futil vcd",
        "p.sv vcd",
        "p.sv vcd dump-bench",
        "p.f vcd",
        "p.futil wave-page",
        "p.sv wave-page",
        "p.sv wave-page sim.data=d.json",
        "p.futil verilog",
        "p.futil verilog-noverify",
        "p.futil flamegraph",
        "p.futil json-report",
        "p.futil json-report synthesize",
        "p.futil json-report synthesize synth.tool=vivado",
        "p.futil timing-report",
        "p.futil bitstream",
        "p.futil xclbin",
        "p.futil dat xrt",
        "p.futil cocotb-axi axi-wrapped",
        "p.sv dat",
        "p.sv dat icarus",
        "p.v bitstream",
        "p.sv utilization-report",
        "p.fuse dat",
        "p.py flamegraph",
        "p.json jq",
        "p.rpt flamegraph",
    ];
    let routes = requests.map(|line| {
        let goal = request(&mut workspace, line);
        let plan = workspace.plan(&goal).unwrap_or_else(|error| panic!("{line}: {}", rendered(&error)));
        assert_eq!(plan.ambiguities, [], "{line}");
        format!("{line}: {}\n", plan.steps.iter().map(|step| &step.call.op).join(", "))
    });
    expect![[r#"
        p.futil dat: calyx-to-verilog, native, simulate
        p.futil jq: calyx-to-verilog, native, simulate, dat-to-jq
        p.futil dat simulate: calyx-to-verilog, native, simulate
        p.futil dat verilator: calyx-to-verilog, verilator, simulate
        p.futil dat icarus: calyx-to-verilog, icarus, simulate
        p.futil dat vcs: calyx-to-verilog, vcs, simulate
        p.futil dat cider: calyx-to-cider, cider
        p.futil dat firrtl: calyx-to-firrtl, firrtl, verilator-refmem, simulate
        p.futil dat firrtl icarus-refmem: calyx-to-firrtl, firrtl, icarus-refmem, simulate
        p.futil dat firrtl-with-primitives: firrtl-with-primitives, firrtl, verilator-refmem, simulate
        p.futil dat firrtl-native: calyx-to-firrtl, firrtl-native, simulate
        p.futil dat netlist-native: netlist-native, simulate
        p.fir dat: firrtl, verilator-refmem, simulate
        p.fir bench-log: compile-firrtl, run-bench
        p.fir bench-log firrtl: firrtl, compile-bench, run-bench
        p.fir sim-page: compile-firrtl, bench-to-sim-page
        p.sv bench-log: compile-bench, run-bench
        p.sv bench-log yosys-netlist: yosys-netlist, compile-netlist, run-bench
        p.json bench-log: compile-netlist, run-bench
        p.futil dat axi-wrapped: axi-wrapped, calyx-to-verilog, native, simulate
        p.futil jq vcd_json dat-to-jqfile: calyx-to-verilog, native, trace, vcd_json, dat-to-jqfile
        p.futil sim: calyx-to-verilog, native
        p.futil vcd: calyx-to-verilog, native, trace
        p.sv vcd: native, trace
        p.sv vcd dump-bench: compile-bench, dump-bench
        p.f vcd: compile-file-list, dump-bench
        p.futil wave-page: calyx-to-verilog, native, trace, vcd-to-wave-page
        p.sv wave-page: compile-bench, trace-bench, fst-to-wave-page
        p.sv wave-page sim.data=d.json: native, trace, vcd-to-wave-page
        p.futil verilog: calyx-to-verilog
        p.futil verilog-noverify: calyx-to-verilog
        p.futil flamegraph: profile-cycles
        p.futil json-report: calyx-to-synth-verilog, synth-verilog-to-util-json
        p.futil json-report synthesize: calyx-to-synth-verilog, yosys, synthesize
        p.futil json-report synthesize synth.tool=vivado: calyx-to-synth-verilog, vivado-synthesis, synthesize
        p.futil timing-report: calyx-to-synth-verilog, synth-verilog-to-timing-report
        p.futil bitstream: calyx-to-synth-verilog, yosys-ice40, nextpnr-ice40, icepack
        p.futil xclbin: xo, xclbin
        p.futil dat xrt: xo, xclbin, xrt
        p.futil cocotb-axi axi-wrapped: axi-wrapped, calyx-to-verilog, calyx-to-cocotb-axi
        p.sv dat: native, simulate
        p.sv dat icarus: icarus, simulate
        p.v bitstream: yosys-ice40, nextpnr-ice40, icepack
        p.sv utilization-report: synth-verilog-to-util-report
        p.fuse dat: dahlia-to-calyx, calyx-to-verilog, native, simulate
        p.py flamegraph: calyx-py-profiler
        p.json jq: dat-to-jq
        p.rpt flamegraph: area-report-to-flamegraph
    "#]]
    .assert_eq(&routes.concat());
}

#[test]
fn one_error_names_every_missing_option() {
    let mut workspace = workspace();
    let goal = request(&mut workspace, "p.futil dat xrt");
    let error = rendered(&workspace.lower(&goal).unwrap_err());
    for option in ["sim.data", "xilinx.vivado", "xilinx.vitis", "xilinx.xrt"] {
        assert!(error.contains(option), "{error}");
    }
}
