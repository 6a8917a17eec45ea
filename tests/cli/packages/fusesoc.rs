//! A FuseSoC core to a file list.

use super::server::{LOGIN, Server};
use super::{commit, shell, url};
use crate::space::{Space, have};

const SOC: &str = r#"CAPI=2:
name: acme:demo:soc:1.0
filesets:
  rtl:
    file_type: systemVerilogSource
    files:
      - inc/soc.svh: { is_include_file: true }
      - "tool_icarus? (!fast? (slow.sv))"
      - soc.sv
      - pins.pcf: { file_type: PCF }
    depend: ["^acme:demo:uart:1.2", acme:demo:ram]
  bench: { files: [tb.v], file_type: verilogSource-2005 }
targets:
  default: &default
    filesets: [rtl]
    parameters: ["is_toplevel? (DEPTH)"]
    toplevel: soc
  sim:
    <<: *default
    default_tool: icarus
    filesets_append: [bench]
    parameters_append: [NAME=two words, BAUD=0x10, TRACE, seed=1]
    toplevel: tb
parameters:
  DEPTH: { datatype: int, paramtype: vlogparam, default: 4 }
  NAME: { datatype: str, paramtype: vlogparam }
  TRACE: { datatype: bool, paramtype: vlogdefine, default: true }
  seed: { datatype: int, paramtype: plusarg }
"#;

fn core(space: &Space, folder: &str, name: &str, depend: &str, more: &str) {
    let fileset = format!("rtl: {{ files: [{folder}.v], file_type: verilogSource, depend: [{depend}] }}");
    let targets = "targets: { default: { filesets: [rtl], parameters: [BAUD] } }";
    let parameters = "parameters: { BAUD: { datatype: int, paramtype: vlogdefine } }";
    let text = format!("CAPI=2:\nname: {name}\nfilesets: {{ {fileset} }}\n{targets}\n{parameters}\n{more}");
    space.write(&format!("../cores/{folder}/a.core"), text);
    space.write(&format!("../cores/{folder}/{folder}.v"), "");
}

fn project() -> Space {
    let space = Space::new();
    space.write("soc.core", SOC);
    space.write("fud3.toml", "fusesoc.libraries = [\"../cores\"]");
    shell(&space, "mkdir inc; touch inc/soc.svh slow.sv soc.sv tb.v");
    core(&space, "uart9", "acme:demo:uart:1.9", "", "");
    core(&space, "uart10", "acme:demo:uart:1.10", "fifo", "");
    core(&space, "uart2", "acme:demo:uart:2.0", "", "");
    core(&space, "fifo", "::fifo:0-r1", "", "");
    core(&space, "sram", "acme:demo:sram", "", "virtual: [acme:demo:ram]");
    space.write("../cores/broken.core", "CAPI=2:\nname: [");
    space
}

#[track_caller]
fn list(space: &Space, more: &str) -> String {
    let text = space.ok(&format!("soc.core --to file-list {more}"));
    text.lines().map(|line| line.rsplit('/').next().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_target_and_flags_choose_files_and_parameters() {
    let space = project();
    let sources = "sram.v fifo.v uart10.v";
    assert_eq!(list(&space, ""), format!("+incdir+inc {sources} soc.sv --top-module soc -GDEPTH=4"));
    assert_eq!(list(&space, "-s fusesoc.toplevel=false"), format!("+incdir+inc {sources} soc.sv"));
    let sim = format!(
        r#"+incdir+inc +define+BAUD=16 +define+TRACE=1 {sources} slow.sv soc.sv tb.v --top-module tb -GDEPTH=4 -GNAME=\"two\ words\""#
    );
    assert_eq!(list(&space, "-s fusesoc.target=sim"), sim);
    for more in ["fusesoc.flags=fast", "fusesoc.tool=verilator"] {
        assert_eq!(list(&space, &format!("-s fusesoc.target=sim -s {more}")), sim.replace("slow.sv ", ""));
    }
    core(&space, "sram", "acme:demo:sram", "'<acme:demo:uart:1.10'", "virtual: [acme:demo:ram]");
    assert!(list(&space, "").contains("inc uart9.v sram.v soc.sv"));
}

#[test]
fn a_core_leads_to_a_simulation() {
    let space = project();
    space.write("inc/soc.svh", "`define SUM (DEPTH + `BAUD)");
    let body = "initial $display(\"%0s %0d\", NAME, `SUM);";
    space.write(
        "tb.v",
        format!("`include \"soc.svh\"\nmodule tb #(parameter DEPTH = 0, NAME = \"\"); {body} endmodule"),
    );
    assert_eq!(space.ok("soc.core --to bench-log -s fusesoc.target=sim"), "two words 20\n");
}

#[test]
fn the_files_of_a_provider_are_fetched_and_locked() {
    let Some(space) = have("git").then(project) else { return };
    let first = commit(&space, "upstream", &[("fifo.v", "")]);
    core(
        &space,
        "fifo",
        "::fifo",
        "",
        &format!("provider: {{ name: git, repo: '{}', version: main }}", url(&space, "upstream")),
    );
    shell(&space, "rm ../cores/fifo/fifo.v");
    let before = space.ok("soc.core --to file-list");
    assert!(before.contains("\n.packages/fifo-") && space.read("fud3.lock").contains(&first), "{before}");
    commit(&space, "upstream", &[("fifo.v", "// new")]);
    assert_eq!(space.ok("soc.core --to file-list"), before);
    space.ok("update fifo");
    assert_ne!(space.ok("soc.core --to file-list --locked"), before);
}

#[test]
fn a_provider_is_fetched_as_its_core_spells_it() {
    let Some(space) = have("curl").then(Space::new) else { return };
    space.write("../www/private/fifo.v", "// old");
    let server = Server::start(space.file("../www"));
    let declare = |query: &str| {
        let url = format!("http://{LOGIN}@{}/private/fifo.v?{query}", server.address);
        let files = "filesets: { rtl: { files: [fifo.v], file_type: verilogSource } }";
        let rest = format!("targets: {{ default: {{ filesets: [rtl] }} }}\nprovider: {{ name: url, url: '{url}' }}");
        space.write("fifo.core", format!("CAPI=2:\nname: ::fifo\n{files}\n{rest}"));
    };
    declare("revision=1");
    let before = space.ok("fifo.core --to file-list");
    shell(&space, "rm -r ../cache/*");
    space.ok("fetch --locked");
    space.write("../www/private/fifo.v", "// new");
    assert_eq!(space.ok("fifo.core --to file-list"), before);
    declare("revision=2");
    assert_ne!(space.ok("fifo.core --to file-list"), before);
    let lock = space.read("fud3.lock");
    assert!(!lock.contains("hunter2") && !lock.contains("revision"), "{lock}");
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let space = project();
    space.refuses("soc.core --to file-list -s fusesoc.target=synth", &["no target `synth`", "default, sim"]);
    for (from, to, naming) in [
        (
            "uart:1.2",
            "uart:3",
            &["soc.core:11: no core is `^acme:demo:uart:3`", "uart:2.0", "broken.core:", "fusesoc.libraries"][..],
        ),
        ("- soc.sv", "- absent.sv", &["soc.core:9: there is no file absent.sv"]),
        ("(slow.sv))", "(slow.sv)", &["soc.core:8", "not of the form"]),
        ("[rtl]", "[rtll]", &["soc.core:15: there is no fileset `rtll`"]),
        ("toplevel: soc", "generate: [pll]", &["soc.core:17", "no generator"]),
        ("CAPI=2:", "CAPI=1", &["soc.core:1", "CAPI=2:"]),
    ] {
        space.write("soc.core", SOC.replace(from, to));
        space.refuses("soc.core --to file-list", naming);
    }
}
