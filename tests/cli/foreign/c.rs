//! The DPI, VPI modules and Verilator harnesses.

use super::{project, shell};
use crate::space::{Space, assert_names, have};

fn prints_what_is_expected(name: &str, code: &str) {
    if !have("c++") {
        return;
    }
    let space = project(name);
    for engine in ["interp", "jit"] {
        assert_eq!(space.ok(&format!("sim --engine {engine} tb.sv {code}")), space.read("expected"), "{engine}");
    }
}

#[test]
fn every_type_crosses_in_both_directions() {
    prints_what_is_expected("types", "model.c");
}

#[test]
fn c_calls_exports_by_scope_and_waits_in_them() {
    prints_what_is_expected("exports", "model.cpp");
}

#[test]
fn a_vpi_module_walks_watches_writes_and_defines_tasks() {
    prints_what_is_expected("vpi", "module.c");
}

#[test]
fn machine_code_calls_c_only_where_the_source_does() {
    prints_what_is_expected("clocked", "model.c");
    if !have("cc") {
        return;
    }
    let space = project("clocked");
    let explained = |flags: &str| {
        let run = space.run(&format!("sim tb.sv model.c --explain {flags}"));
        run.stdout + &run.stderr
    };
    assert!(!explained("").contains("calls C"));
    assert_names(&explained("--no-opt calls"), &["calls C"]);
    space.write("tb.sv", space.read("tb.sv").replace("cycle % 8) > 1", "cycle % 8) > divide(1, cycle - 999)"));
    space.refuses("sim --engine jit tb.sv model.c", &["tb.sv:29: the C function `divide` crashed"]);
}

#[test]
fn a_design_with_c_survives_its_text() {
    if !have("c++") {
        return;
    }
    let space = project("exports");
    space.write("tb.ir", space.ok("sim tb.sv --dump flatten"));
    assert_eq!(space.ok("sim tb.ir model.cpp"), space.read("expected"));
}

/// A bench that prints `before`, lets time pass, and prints what `f` gives.
fn calling(import: &str, code: &str) -> Space {
    let space = Space::new();
    let body = "int n = 1;\ninitial begin $display(\"before\"); #5 n = 2; #5 $display(\"%0d\", f(n)); end";
    space.write("tb.sv", format!("module tb;\n{import}\n{body}\nendmodule\n"));
    space.write("f.c", code);
    space
}

const IMPORT: &str = "import \"DPI-C\" function int f(int n);";

#[test]
fn an_edit_to_a_header_or_a_flag_is_noticed() {
    if !have("cc") {
        return;
    }
    let space =
        calling(IMPORT, "#include \"near.h\"\n#include <far.h>\nint f(int n) { return n + NEAR + FAR + FLAG; }");
    let run = |near, far, flag| {
        space.write("near.h", format!("#define NEAR {near}"));
        space.write("my include/far.h", format!("#define FAR {far}"));
        space.ok(&format!("sim -CFLAGS \"-I 'my include' -DFLAG={flag}\" tb.sv f.c"))
    };
    assert_eq!(run(10, 100, 1000), "before\n1112\n");
    assert_eq!(run(20, 100, 1000), "before\n1122\n");
    assert_eq!(run(20, 300, 1000), "before\n1322\n");
    assert_eq!(run(20, 300, 4000), "before\n4322\n");
}

#[test]
fn libraries_are_linked_or_loaded() {
    if !have("cc") {
        return;
    }
    let space = calling(IMPORT, "int g(int);\nint f(int n) { return g(n); }");
    space.write("lib/g.c", "int g(int n) { return 7 * n; }\nint f(int n) { return n; }");
    assert_eq!(shell(&space, "cc -shared -fPIC lib/g.c -o lib/libg.so"), (0, String::new()));
    assert_eq!(space.ok("sim tb.sv f.c -LDFLAGS '-Llib -lg'"), "before\n14\n");
    assert_eq!(space.ok("sim tb.sv -sv_root lib -sv_lib libg"), "before\n2\n");
    space.refuses("sim tb.sv f.c", &["uses `g`, which nothing defines"]);
    space.refuses("sim tb.sv -sv_lib absent", &["no library", "absent"]);
}

#[test]
fn a_crash_or_an_exit_loses_no_output_and_no_waveform() {
    if !have("cc") {
        return;
    }
    let endings = [
        ("*(volatile int *)0 = n;", 1, "tb.sv:4: the C function `f` crashed at time 10, with SIGSEGV"),
        ("volatile int deep[99] = {n}; return f(n + 1) + deep[0];", 1, "SIGSEGV"),
        ("abort();", 1, "SIGABRT"),
        ("exit(3);", 3, ""),
    ];
    for (ending, code, message) in endings {
        let code_text =
            format!("#include <stdio.h>\n#include <stdlib.h>\nint f(int n) {{ if (n == 2) puts(\"in C\"); {ending} }}");
        let space = calling(IMPORT, &code_text);
        let run = space.run("sim tb.sv f.c --wave w.vcd");
        assert_eq!((run.code, &*run.stdout), (code, "before\nin C\n"), "{ending}: {}", run.stderr);
        assert_names(&run.stderr, &[message]);
        assert_names(&space.read("w.vcd"), &["#5\nb10 "]);
    }
}

#[test]
fn mistakes_have_their_places() {
    if !have("cc") {
        return;
    }
    let export = "export \"DPI-C\" function g; function int g(); return 1; endfunction";
    let calls_g = "int g(void);\nint f(int n) { return g(); }";
    calling(IMPORT, "").refuses("sim tb.sv", &["tb.sv:2: nothing defines the C function `f`"]);
    calling(IMPORT, "int f(int n) {\n  return m;\n}").refuses("sim tb.sv f.c", &["f.c:2", "does not compile"]);
    calling(&format!("{IMPORT} {export}"), calls_g).refuses("sim tb.sv f.c", &["tb.sv:4", "`g`", "`context`"]);
    calling("function int f(int n); return $nothing(n); endfunction", "int unused;")
        .refuses("sim tb.sv f.c", &["tb.sv:2", "`$nothing` is an unknown system task"]);
}

#[test]
fn wrong_declarations_are_refused_with_no_compiler() {
    let cases = [
        ("import \"DPI-C\" function int f(ref int n);", "cannot be a `ref`"),
        ("import \"DPI-C\" function int f(int n[string]);", "cannot be passed to or from C"),
        ("import \"DPI-C\" function logic [7:0] f(int n);", "cannot be returned"),
        ("import \"DPI-C\" function int f(int n); localparam P = f(1);", "not a constant"),
        ("import \"DPI-C\" function int f(int n); import \"DPI-C\" f = function int g(byte n);", "two different ways"),
        ("import \"DPI-C\" function int f(int n); export \"DPI-C\" function g;", "no function or task `g`"),
        ("import \"DPI-C\" function int f(int n); chandle h; initial h = h + 1;", "chandle"),
    ];
    for (import, message) in cases {
        calling(import, "").refuses("sim tb.sv", &["tb.sv:2", message]);
    }
}

#[test]
fn a_bench_with_c_is_a_case_of_a_test() {
    if !have("c++") {
        return;
    }
    let space = calling(IMPORT, "#include \"k.h\"\nint f(int n) { return K * n; }");
    let set = "{ sim.c-sources = [./f.c]; sim.c-includes = [./include]; }";
    space.write(
        "build.fud",
        format!("test t = derive {{ from = verilog ./tb.sv; to = bench-log; set = {set}; }} |> must-match \"^6$\";"),
    );
    space.write("include/k.h", "#define K 3");
    space.ok("test");
    space.write("include/k.h", "#define K 4");
    assert_eq!(space.run("test").code, 1);
}

#[test]
fn a_verilator_harness_builds_unchanged() {
    if !have("c++") || !have("make") {
        return;
    }
    let space = project("harness");
    space.ok("sim --cc --exe --trace top.sv main.cpp");
    assert_eq!(shell(&space, "make -s -C obj_dir -f Vtop.mk"), (0, String::new()));
    assert_eq!(shell(&space, "obj_dir/Vtop +limit=30"), (7, "f fffffffe 300 30\n33\nfinal at 25\n".into()));
    assert_names(&space.read("top.vcd"), &["count", "#25\n", "b100001 "]);

    // This run is long enough for machine code.
    space.write("main.cpp", space.read("main.cpp").replace("trace.dump(context->time());", ""));
    space.ok("sim --cc --exe --build --engine jit -o run top.sv main.cpp");
    assert_eq!(shell(&space, "obj_dir/run +limit=3000"), (7, "f fffffffe 300 3000\n3003\nfinal at 2005\n".into()));

    space.write("main.cpp", space.read("main.cpp").replace("top.count", "top.rootp->top__DOT__limit"));
    space.refuses("sim --cc --exe --build top.sv main.cpp", &["main.cpp:", "`rootp` is not supported"]);
    space.refuses("sim --cc --exe --build -o ../top.sv top.sv main.cpp", &["top.sv", "left alone"]);
}
