//! The whole projects in `examples/`, with their real tools.

use std::path::Path;
use std::process::Command;

use crate::docs::copy_folder;
use crate::space::{REPOSITORY, Space, assert_names, have};

fn example(name: &str) -> Space {
    let space = Space::new();
    copy_folder(&Path::new(REPOSITORY).join("examples").join(name), &space.file(""));
    space
}

/// The first `python3` on `PATH` that has the example's libraries.
fn python() -> Option<String> {
    let has_libraries = |python: &Path| {
        let imported = Command::new(python).args(["-I", "-c", "import numpy, matplotlib"]).output();
        imported.is_ok_and(|output| output.status.success())
    };
    let path = std::env::var_os("PATH").unwrap_or_default();
    let found = std::env::split_paths(&path).map(|folder| folder.join("python3")).find(|python| has_libraries(python));
    (found.is_some() || have("a python3 with NumPy and Matplotlib")).then(|| found.unwrap().display().to_string())
}

#[test]
fn a_sweep_ends_in_a_table_with_a_failed_row_and_a_plot() {
    let Some(python) = python() else { return };
    if !have("yosys") || !have("nextpnr-ice40") {
        return;
    }
    let space = example("dot-sweep");
    space.write("fud3.toml", format!("python = {python:?}"));
    assert_names(&space.run("test").stderr, &["4 passed, 0 failed"]);

    space.ok("build");
    let table = space.read("out/results.csv");
    let rows: Vec<Vec<_>> = table.lines().skip(1).map(|row| row.split(',').collect()).collect();
    let column = |index: usize| rows[..3].iter().map(|row| row[index].parse().unwrap()).collect::<Vec<u32>>();
    assert_eq!(column(0), [1, 2, 4]);
    assert!(column(1).is_sorted() && column(2)[0] > column(2)[2], "more lanes are larger and faster:\n{table}");
    assert!(rows[3][..3] == ["8", "", ""] && rows[3][3].contains("ERROR"), "{table}");
    assert_names(&space.read("out/pareto.svg"), &["<svg", "lanes = 4"]);

    space.write("generate.py", space.read("generate.py").replace("5'd1", "5'd0"));
    space.refuses("test numpy.8", &["0 passed, 1 failed", "Items are not equal", "out/failed/numpy.8.fst"]);
}

#[test]
fn firmware_runs_on_a_soc_with_many_seeds() {
    if !have("riscv64-unknown-elf-gcc") {
        return;
    }
    let space = example("soc");
    let run = space.run("test -v");
    assert_names(&run.stderr, &["50 passed, 0 failed"]);
    let counts = ["compile (", "link (", "compile-file-list (", "run-bench ("].map(|op| run.stderr.matches(op).count());
    assert_eq!(counts, [3, 1, 1, 50], "{}", run.stderr);
    assert_eq!(space.ok("query affected firmware/sort.h"), "firmware\nsorts\n");
    assert_eq!(space.ok("query affected rtl/cpu.sv"), "sorts\n");

    space.write("firmware/sort.c", space.read("firmware/sort.c").replace("place > 0", "place > 1"));
    space.refuses("test sorts.7", &["sorts.7 (", "sim.seed = 7", "expected", "out/failed/sorts.7.fst"]);
    let session = space.pipe("continue", "-C rtl repl ':sim sorts.7'");
    assert_names(&(session.stdout + &session.stderr), &["expected"]);
}

/// UVM is not ours to ship, so this takes a checkout in `UVM_REPO`.
#[test]
fn a_uvm_bench_passes_with_many_seeds_and_finds_a_bug() {
    let Ok(checkout) = std::env::var("UVM_REPO") else { return };
    let space = example("uvm");
    space.write("fud3.toml", format!("packages.uvm = {checkout:?}"));
    let run = space.run("test -v");
    assert_names(&run.stderr, &["10 passed, 0 failed"]);
    assert_eq!(run.stderr.matches("compile-file-list (").count(), 1, "{}", run.stderr);

    space.write("alu.sv", space.read("alu.sv").replace("a - b", "b - a"));
    space.refuses("test random.0", &["0 passed, 1 failed"]);
}
