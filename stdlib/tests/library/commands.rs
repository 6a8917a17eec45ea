//! Snapshots of the commands whose tools the tests do not have. `UPDATE_EXPECT=1` rewrites them.

use std::collections::HashSet;

use fud3_executor::{Action, Artifact, Command, Piece, Redirect, Value, Word};
use itertools::Itertools;

use crate::{rendered, request, workspace};

const OPTIONS: &str = "calyx.base=/calyx calyx.builtin=true sim.data=d.json xilinx.vivado=/vivado xilinx.vitis=/vitis \
    xilinx.xrt=/xrt yxi.file=p.yxi flamegraph.script=/flame.pl synth-verilog.hier=h.json";

const REQUESTS: &[&str] = &[
    "p.futil verilog calyx.builtin=false calyx.args=--nested",
    "p.futil yxi yxi.exe=/yxi",
    "p.json jq jq.exe=/jq",
    "p.vcd dat vcdump.exe=/vcdump",
    "p.futil dat vcs vcs.args=-debug_access+all",
    "p.futil dat cider",
    "p.futil cider-debug",
    "p.py calyx",
    "p.fuse calyx",
    "p.mrxl calyx",
    "p.ntt calyx",
    "p.systolic calyx",
    "p.relay calyx",
    "p.futil cocotb-axi axi-wrapped dynamic=true waves=true",
    "p.futil sim firrtl",
    "p.futil sim firrtl-with-primitives firrtl-with-primitives-noverify icarus-refmem",
    "p.futil flamegraph",
    "p.futil flamegraph rusted-petal",
    "p.futil flamegraph profiler",
    "p.futil flamegraph profiler-area-util",
    "p.py flamegraph",
    "p.fuse flamegraph",
    "p.sv utilization-report",
    "p.sv timing-report",
    "p.sv json-report synth-verilog-to-hierarchy-json",
    "p.sv json-report synthesize synth.tool=vivado",
    "p.cpp hls-report",
    "p.cpp hls-impl-report",
    "p.futil dat xrt xilinx.mode=hw",
    "p.sv vcd xrt-trace",
];

fn word(action: &Action, word: &Word) -> String {
    let piece = |piece: &Piece| match piece {
        Piece::Text(text) => text.clone(),
        Piece::Input(index) => match &action.inputs[*index] {
            Artifact::Source(path) => path.display().to_string(),
            Artifact::Literal { name, .. } => name.to_string(),
            Artifact::Output(..) => format!("<input {index}>"),
        },
        Piece::Output(index) => action.rule.outputs[*index].name.clone(),
        Piece::Tool(index) => action.rule.tools[*index].program.clone(),
        Piece::Search(index) => action.rule.searches[*index].display().to_string(),
    };
    word.iter().map(piece).collect()
}

fn command(action: &Action, command: &Command) -> String {
    match command {
        Command::Exec { words, redirects } => {
            let redirects = redirects.iter().map(|redirect| match redirect {
                Redirect::Write(_, file) => format!("> {}", word(action, file)),
                other => format!("{other:?}"),
            });
            words.iter().map(|it| word(action, it)).chain(redirects).join(" ")
        }
        Command::Shell { script, parameters } => {
            (1..).zip(parameters).fold(script.trim().into(), |script, (number, it)| {
                let value = word(action, it);
                let spellings =
                    [format!("\"${{{number}}}\""), format!("${{{number}}}"), format!("\"${{fud_values[{number}]}}\"")];
                spellings.iter().fold(script, |script: String, spelling| script.replace(spelling, &value))
            })
        }
        Command::Native { name, argument } => {
            let args = argument.get("args").and_then(|args| args.list().ok()).unwrap_or_default();
            let args = args.iter().filter_map(|arg: &Value| arg.string().ok());
            format!("native.{}", [name.as_str()].into_iter().chain(args).join(" "))
        }
    }
}

#[test]
fn commands() {
    let mut workspace = workspace();
    let mut seen = HashSet::new();
    let mut snapshot = String::new();
    for line in REQUESTS {
        let (start, own) = line.split_at(line.match_indices(' ').nth(1).map_or(line.len(), |(at, _)| at));
        let goal = request(&mut workspace, &format!("{start} {OPTIONS} {own}"));
        let build = workspace.lower(&goal).unwrap_or_else(|error| panic!("{line}: {}", rendered(&error)));
        snapshot += &format!("# {line}\n");
        for (_, action) in build.graph.iter() {
            let text = action.rule.commands.iter().map(|it| command(action, it)).join("\n");
            let shown = format!("{}:\n  {}\n", action.rule.op, text.replace('\n', "\n  "));
            if seen.insert(shown.clone()) {
                snapshot += &shown;
            }
        }
        snapshot += "\n";
    }
    expect_test::expect_file!["commands.txt"].assert_eq(&snapshot);
}
