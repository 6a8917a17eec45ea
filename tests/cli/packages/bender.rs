//! `Bender.yml` to a file list.

use super::{commit, shell, url};
use crate::space::{Space, assert_names, have};

/// The list, without the hashes in packages' names.
#[track_caller]
fn list(space: &Space, more: &str) -> Vec<String> {
    let without_hash = |line: &str| match line.split_once(".packages/") {
        Some((flag, rest)) => format!("{flag}{}:{}", rest.split('-').next().unwrap(), rest.split_once('/').unwrap().1),
        None => line.into(),
    };
    space.ok(&format!("Bender.yml --to file-list {more}")).lines().map(without_hash).collect()
}

fn release(space: &Space, name: &str, version: &str, more: &str) -> String {
    let file = format!("{name}_{}.sv", version.replace('.', "_"));
    let manifest = format!("package: {{ name: {name} }}\nsources: [{file}]\n{more}");
    let commit = commit(space, name, &[("Bender.yml", &manifest), (&file, "")]);
    shell(space, &format!("git -C ../{name} tag v{version}"));
    commit
}

#[test]
fn targets_choose_files_folders_and_defines() {
    let space = Space::new();
    space.write(
        "Bender.yml",
        "package: { name: Top }
dependencies:
  cells: { path: ip/cells, pass_targets: [small, { target: fpga, pass: lut }] }
  checks: { path: ip/checks, target: test }
sources:
  - rtl/*.sv
  - target: any(test, all(fpga, not(asic)))
    include_dirs: [tb/inc, { target: never, dir: other }]
    defines: { WIDTH: 1.20, FLAG: ~, SUM: a + b, HIDDEN: { target: never, value: 1 } }
    files: [{ sv: tb/my bench.svp }, tb/old.vhd]
  - { target: patched, override_files: true, files: [tb/cell.sv] }
",
    );
    let cells = "export_include_dirs: [include]\nsources: [cell.sv, { target: 'all(small, lut)', files: [lut.sv] }]";
    space.write("ip/cells/Bender.yml", format!("package: {{ name: cells }}\n{cells}"));
    space.write("ip/checks/Bender.yml", "package: { name: checks }\nsources: [{ external_flists: [f/all.f] }]");
    space.write("ip/checks/f/all.f", "// the checks\n+define+CHECK=2\n../check.sv");
    shell(
        &space,
        "mkdir rtl tb; touch rtl/{b,a}.sv tb/{'my bench.svp',old.vhd,cell.sv} ip/cells/{cell,lut}.sv ip/checks/check.sv",
    );

    let head = ["+incdir+ip/cells/include", "+define+TARGET_FLIST", "+define+TARGET_SMALL"];
    assert_eq!(list(&space, ""), [&head[..], &["ip/cells/cell.sv", "rtl/a.sv", "rtl/b.sv"]].concat());
    assert_eq!(list(&space, "-s bender.targets=patched")[4..], ["tb/cell.sv", "rtl/a.sv", "rtl/b.sv"]);
    let fpga = list(&space, "-s bender.targets=FPGA").join("\n");
    let defines = "+define+WIDTH=1.20\n+define+FLAG\n-DSUM=a\\ +\\ b\n";
    assert_names(&fpga, &["+incdir+tb/inc\n+define", defines, "ip/cells/lut.sv\n"]);
    assert!(fpga.ends_with("tb/my\\ bench.svp") && !fpga.contains("check"), "{fpga}");
    let test = space.run("Bender.yml --to file-list -s bender.targets=test");
    assert_names(&test.stdout, &["+define+CHECK=2\n", "ip/cells/cell.sv\nip/checks/check.sv\nrtl/a.sv"]);
    assert_names(&test.stderr, &["old.vhd is left out"]);
    assert!(!space.file("fud3.lock").exists());
}

#[test]
fn one_version_suits_all_and_stays_locked() {
    let Some(space) = have("git").then(Space::new) else { return };
    let oldest = release(&space, "cells", "1.2.0", "");
    for version in ["1.9.0", "1.10.0", "2.0.0"] {
        release(&space, "cells", version, "");
    }
    let remotes = format!("remotes: {{ here: '{}' }}\n", url(&space, "{}"));
    release(&space, "bus", "0.1.0", &format!("{remotes}dependencies: {{ cells: '<1.10' }}"));
    let manifest =
        |cells: &str| format!("package: {{ name: top }}\n{remotes}dependencies: {{ cells: {cells}, bus: '0.1' }}");
    space.write("Bender.yml", manifest("'1.2'"));
    space.refuses("Bender.yml --to file-list --locked", &["--locked"]);
    assert_eq!(list(&space, "")[1..], ["cells:cells_1_9_0.sv", "bus:bus_0_1_0.sv"]);

    release(&space, "cells", "1.9.1", "");
    assert_eq!(list(&space, "--locked")[1], "cells:cells_1_9_0.sv");
    assert_eq!(space.ok("update cells"), "cells: v1.9.0 -> v1.9.1\n");
    shell(&space, "rm -r ../cache/*");
    space.ok("fetch --locked");
    shell(&space, "mv ../cells ../away");
    assert_eq!(list(&space, "--locked")[1], "cells:cells_1_9_1.sv");
    assert_eq!(list(&space, "--locked -s packages.cells=../away")[1], "../away/cells_1_9_1.sv");
    shell(&space, "mv ../away ../cells");

    space.write("Bender.yml", manifest("'2'"));
    space.refuses("Bender.yml --to file-list", &["`top` wants at 2 and `bus` wants at <1.10"]);
    let locked =
        format!("packages:\n  cells: {{ revision: '{oldest}', source: {{ Git: '{}' }} }}", url(&space, "cells"));
    space.write("Bender.lock", locked);
    assert_eq!(list(&space, "")[1], "cells:cells_1_2_0.sv");
}

#[test]
fn the_manifest_of_a_package_leads_to_a_simulation() {
    let Some(space) = have("git").then(Space::new) else { return };
    let manifest =
        "package: { name: ip }\nexport_include_dirs: [inc]\nsources: [{ defines: { B: 2 }, files: [ip.sv] }]";
    let design = "`include \"a.svh\"\nmodule ip; wire [7:0] sum = `A + `B; endmodule";
    commit(&space, "ip", &[("Bender.yml", manifest), ("inc/a.svh", "`define A 40"), ("ip.sv", design)]);
    space.write("tb.sv", "module tb; ip ip(); initial #1 $display(\"%0d\", ip.sum); endmodule");
    let from = "bender-manifest (packages.ip + \"/Bender.yml\")";
    let target = format!("derive {{ from = {from}; to = bench-log; set = {{ sim.sources = [./tb.sv]; }}; }}");
    space.write("build.fud", format!("package ip {{ git = {:?}; }} target log = {target};", url(&space, "ip")));
    space.ok("build");
    assert_eq!(space.read("out/log.log"), "42\n");
    space.ok(&format!("{} --to lint-report", shell(&space, "echo .packages/ip-*/Bender.yml")));
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let space = Space::new();
    space.write("a/Bender.yml", "package: { name: a }\ndependencies: { b: { path: ../b } }");
    space.write("b/Bender.yml", "package: { name: b }\ndependencies: { a: { path: ../a } }");
    let aliases: String = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    for (text, problem) in [
        ("sources:\n  - absent.sv", "Bender.yml:3: there is no file absent.sv"),
        ("sources:\n  - { target: 'all(a', files: [] }", "Bender.yml:3: `all(a` is no condition"),
        ("sources:\n  - { file: [a.sv] }", "Bender.yml:3: a group of sources needs `files`"),
        ("sources: [a.sv\nx: }", "Bender.yml:3"),
        ("dependencies:\n  a: { git: x }", "Bender.yml:3: `a` needs one of"),
        ("dependencies: { a: { path: a } }", "in a circle: a, b"),
        (&format!("a0: &a0 x\n{aliases}"), "too large"),
        (&format!("a: {}", "[".repeat(200)), "Bender.yml:2"),
    ] {
        space.write("Bender.yml", format!("package: {{ name: top }}\n{text}"));
        space.refuses("Bender.yml --to file-list", &[problem]);
    }
}
