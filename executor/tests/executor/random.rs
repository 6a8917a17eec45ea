//! Random graphs under random edits: after each, the incremental build must equal a clean one.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use fud3_executor::{Artifact, Cache, Command, File, Goal, Graph, Rule, Tool, Value};

use crate::natives::register;
use crate::observed::{install_library, install_program, use_kit};
use crate::project::*;

const SOURCES: usize = 4;
const KITS: [&str; 2] = ["../kit", ".venv"];

#[derive(Clone)]
struct Step {
    kind: u8,
    word: u8,
    /// Sources come first, then the steps before this one.
    inputs: [usize; 2],
}

fn step(rng: &mut Rng, index: usize) -> Step {
    Step { kind: rng.u8(..10), word: rng.u8(..3), inputs: [(); 2].map(|()| rng.usize(..SOURCES + index)) }
}

fn rule(step: &Step) -> Rule {
    let script =
        |script| with(named("program", 2, script), |rule| rule.env = vec![("WORD".into(), step.word.to_string())]);
    let call = |name: &str| {
        let argument =
            Value::List(vec![Value::File(File::input(step.word as usize % 2)), Value::File(File::output(0))]);
        with(named(name, 2, ""), |rule| rule.commands = vec![Command::Native { name: name.into(), argument }])
    };
    match step.kind {
        0 => script("echo $WORD $(<$1) $(<$2) > $3"),
        1 => with(script("h=inc/b/h; [ -f inc/a/h ] && h=inc/a/h; echo $(<$1) $(<$h) > $3; echo o: $h > d"), |rule| {
            (rule.searches, rule.depfile) = (vec!["inc".into()], Some("d".into()));
        }),
        2 | 3 => call("cut"),
        4 | 5 => call("pad"),
        6 | 7 => call("include"),
        _ => with(script("echo $(<$1) $(tool) > $3"), |rule| rule.tools = vec![Tool::new("tool")]),
    }
}

fn describe(steps: &[Step]) -> (Graph, Vec<Goal>) {
    let mut graph = Graph::default();
    let mut files: Vec<Artifact> = (0..SOURCES).map(|n| source(&format!("in/{n}"))).collect();
    for step in steps {
        files.push(add(&mut graph, &rule(step), step.inputs.map(|input| files[input].clone()).into()));
    }
    let wanted = files.into_iter().enumerate().skip(SOURCES + steps.len() / 2);
    (graph, wanted.map(|(n, file)| goal(file, Some(&format!("out/{n}")))).collect())
}

/// A tool that starts a program with a shared library, and takes a module from the first folder that has it.
fn tool(version: &str) -> String {
    format!(
        "#!/bin/sh\ncd ${{0%/*}}/..; echo {version}; speak; ls site; cat site/module 2> /dev/null || cat lib/module"
    )
}

/// Changes one of two installations, or which of them is used. `built` has a program and versions of its library.
fn edit_tools(rng: &mut Rng, project: &mut Project, built: &Path) {
    let text = rng.u8(..2).to_string();
    let kit = KITS[rng.usize(..2)];
    match rng.u8(..7) {
        0 => drop(project.write(&format!("{kit}/bin/tool"), tool(&text))),
        1 => drop(fs::copy(built.join(text).join("lib/libword.so"), project.path(kit).join("lib/libword.so")).unwrap()),
        2 | 3 => {
            drop(project.write(&format!("{kit}/{}", ["lib/module", "site/module", "site/other"][rng.usize(..3)]), text))
        }
        4 => drop(fs::remove_file(project.path(kit).join("site/module"))),
        _ => drop(use_kit(project, kit)),
    }
}

fn edit(rng: &mut Rng, project: &Project, steps: &mut [Step]) {
    let text = rng.u8(..4).to_string();
    let output = format!("out/{}", SOURCES + rng.usize(..steps.len()));
    match rng.u8(..10) {
        0..3 => drop(project.write(&format!("in/{}", rng.usize(..SOURCES)), text)),
        3 | 4 => drop(project.write(["inc/a/h", "inc/b/h"][rng.usize(..2)], text)),
        5 => drop(fs::remove_file(project.path(["inc/a/h", &output][rng.usize(..2)]))),
        6 => drop(project.write(&output, text)),
        7 => drop(Cache::at(&project.options.cache).gc(rng.u64(..100_000)).unwrap()),
        _ => {
            let index = rng.usize(..steps.len());
            steps[index] = step(rng, index);
        }
    }
}

#[test]
fn an_incremental_build_equals_a_clean_one() {
    let built = tempfile::tempdir().unwrap();
    let built = built.path();
    for version in ["0", "1"] {
        install_library(&built.join(version), version);
    }
    install_program(&built.join("0"));
    for seed in 0..8 {
        let rng = &mut Rng::with_seed(seed);
        let mut project = Project::new();
        register(&mut project, "cut", |src, out, context| Ok(context.write(out, &context.read(src)?[..1])?));
        register(&mut project, "pad", |src, out, context| {
            Ok(context.write(out, format!("{:.<600}", context.read_text(src)?))?)
        });
        register(&mut project, "include", |src, out, context| {
            let header = |folder| File::project().join(folder).join("h");
            let found = context.find(&header("inc/a"))?.map_or_else(|| context.read(&header("inc/b")), Ok)?;
            Ok(context.write(out, [found, context.read(src)?].concat())?)
        });
        for name in (0..SOURCES).map(|n| format!("in/{n}")).chain(["inc/b/h".into()]) {
            project.write(&name, "0");
        }
        for kit in KITS {
            project.write(&format!("{kit}/bin/tool"), tool("0"));
            project.write(&format!("{kit}/lib/module"), "0");
            project.write(&format!("{kit}/site/first"), "");
            for file in ["bin/speak", "lib/libword.so"] {
                fs::copy(built.join("0").join(file), project.path(kit).join(file)).unwrap();
            }
            use_kit(&mut project, kit);
        }
        let mut steps: Vec<_> = (0..10).map(|index| step(rng, index)).collect();
        let mut clean = Project::new();
        (clean.options.project, clean.options.natives) = (project.path(""), project.options.natives.clone());
        for round in 0..20 {
            edit(rng, &project, &mut steps);
            edit_tools(rng, &mut project, built);
            clean.options.path = project.options.path.clone();
            let (graph, goals) = describe(&steps);
            project.build(&graph, &goals).text();
            assert!(project.build(&graph, &goals).ran.is_empty(), "seed {seed}, round {round}: needless work");
            let got: Vec<_> =
                goals.iter().map(|goal| project.read(goal.destination.as_ref().unwrap().to_str().unwrap())).collect();
            clean.options.cache = clean.root.path().join(round.to_string());
            let unplaced: Vec<_> = goals.into_iter().map(|wanted| goal(wanted.artifact, None)).collect();
            assert_eq!(got, clean.build(&graph, &unplaced).result.unwrap(), "seed {seed}, round {round}");
        }
    }
}
