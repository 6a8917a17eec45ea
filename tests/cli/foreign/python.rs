//! cocotb and FuseSoC, in each way that they reach the simulator.
//!
//! Those ways that need the wheel use its Python from the source tree. `.ci/wheel` tries the wheel itself.

use super::{project, shell};
use crate::space::{FUD3, REPOSITORY, Space, assert_names, have};

const PASSED: &str = "TESTS=2 PASS=2";

/// A project whose Python has the files of the wheel, and the packages of the one that `tool` belongs to.
fn with_wheel(tool: &str) -> Option<Space> {
    if !have(tool) || !have("make") {
        return None;
    }
    let mut space = project("cocotb");
    let found = std::env::split_paths(&space.path).map(|folder| folder.join(tool)).find(|path| path.is_file())?;
    let python = found.with_file_name("python");
    let script = format!(
        r#"set -e
        "{python}" -m venv --without-pip ../venv
        packages='import sysconfig; print(sysconfig.get_path("purelib"))'
        own=$(../venv/bin/python -c "$packages")
        cp -Rs "$("{python}" -c "$packages")"/. "$own"
        cp -R --remove-destination "{REPOSITORY}"/sim/python/. "$own"
        # cocotb finds its makefiles from where its Python really is.
        cp -L --remove-destination "$(readlink "$own/cocotb_tools/config.py")" "$own/cocotb_tools/config.py"
        cp --remove-destination "$(readlink "$own/cocotb_tools/__init__.py")" "$own/cocotb_tools/__init__.py"
        {{ echo '#!'"$PWD/../venv/bin/python"; tail -n +2 "{found}"; }} > ../venv/bin/{tool}
        chmod +x ../venv/bin/{tool}
        ln -s "{FUD3}" ../venv/bin/fud3"#,
        python = python.display(),
        found = found.display(),
    );
    assert_eq!(shell(&space, &script), (0, String::new()));
    let folders = [space.file("../venv/bin")].into_iter();
    space.path = std::env::join_paths(folders.chain(std::env::split_paths(&space.path))).unwrap();
    Some(space)
}

#[test]
fn cocotb_runs_from_the_command_line_and_its_verdict_is_the_exit_code() {
    if !have("cocotb-config") {
        return;
    }
    let space = project("cocotb");
    for engine in ["interp", "jit"] {
        assert_names(&space.ok(&format!("sim dut.sv --engine {engine} --cocotb test_dut")), &[PASSED]);
    }
    space.refuses("sim dut.sv -GWIDTH=9 --cocotb test_dut.py", &["1 of 2", "test_dut.reaches_inside"]);
    space.refuses("sim dut.sv --cocotb test_absent", &["cocotb did not finish"]);
    assert!(!space.file("results.xml").exists());
}

#[test]
fn each_cocotb_test_is_a_case() {
    if !have("cocotb-config") {
        return;
    }
    let space = project("cocotb");
    space.write(
        "build.fud",
        r#"
        let run = width: cocotb-cases (derive {
          from = verilog ./dut.sv;
          to = cocotb-run;
          set = { cocotb.module = ./test_dut.py; sim.flags = ["-GWIDTH=${width}"]; };
        });
        test dut = genMap run [8, 9];
        "#,
    );
    let run = space.run("test");
    assert_eq!(run.code, 1);
    assert_names(
        &(run.stdout + &run.stderr),
        &["3 passed, 1 failed", "dut.9.test_dut.reaches_inside", "assert 9 == 8"],
    );
}

#[test]
fn a_runner_and_a_makefile_change_one_word() {
    let Some(space) = with_wheel("cocotb-config") else { return };
    space.write(
        "run.py",
        "from cocotb_tools.runner import get_runner\n\
         runner = get_runner('fud3')\n\
         runner.build(sources=['dut.sv'], hdl_toplevel='dut', parameters={'WIDTH': 12}, waves=True)\n\
         runner.test('test_dut', 'dut', extra_env={'WIDTH': '12'}, waves=True)\n",
    );
    let (code, printed) = shell(&space, "python run.py && test -s sim_build/dut.fst");
    assert!(code == 0 && printed.contains(PASSED), "{printed}");

    space.write(
        "Makefile",
        "VERILOG_SOURCES = dut.sv\nCOCOTB_TOPLEVEL = dut\nCOCOTB_TEST_MODULES = test_dut\n\
         include $(shell cocotb-config --makefiles)/Makefile.sim\n",
    );
    let (code, printed) = shell(&space, "make SIM=fud3");
    assert!(code == 0 && printed.contains(PASSED), "{printed}");
    assert_ne!(shell(&space, "make SIM=fud3 COMPILE_ARGS=-GWIDTH=9").0, 0);
}

#[test]
fn fusesoc_runs_a_core_by_a_flow_and_by_a_tool() {
    let Some(space) = with_wheel("fusesoc").filter(|_| have("cc")) else { return };
    space.write("f.c", "int twice(int n) { return 2 * n; }");
    space.write(
        "tb.sv",
        "module tb #(NAME = \"\"); import \"DPI-C\" function int twice(int n); int n;\n\
         initial if ($value$plusargs(\"n=%d\", n)) $display(\"%s %0d\", NAME, twice(n)); else $fatal; endmodule",
    );
    space.write(
        "demo.core",
        "CAPI=2:
name: ::demo:1
filesets: {all: {files: [{tb.sv: {file_type: systemVerilogSource}}, {f.c: {file_type: cSource}}]}}
parameters:
  NAME: {datatype: str, paramtype: vlogparam, default: it's $5}
  n: {datatype: int, paramtype: plusarg}
targets:
  flow: {filesets: [all], parameters: [NAME, n], toplevel: tb, flow: sim, flow_options: {tool: fud3}}
  tool: {filesets: [all], parameters: [NAME, n], toplevel: tb, default_tool: fud3}
",
    );
    for target in ["flow", "tool"] {
        let command = format!("fusesoc --cores-root . run --target {target} demo");
        let (code, printed) = shell(&space, &format!("{command} --n 21"));
        assert!(code == 0 && printed.contains("it's $5 42"), "{printed}");
        assert_ne!(shell(&space, &command).0, 0);
    }
}
