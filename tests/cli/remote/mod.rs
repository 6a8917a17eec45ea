//! Sharing results and work through a real server.

pub mod farm;

use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use farm::Farm;

use crate::space::{Space, assert_names, have};

const STAMP: &str = "run = `echo $RANDOM$RANDOM$RANDOM > ${out}`;";
const EXECUTE: &str = "-s remote.execute=true";

fn farm() -> Option<Farm> {
    farm::TOOLS.into_iter().all(have).then(Farm::start)
}

/// A machine whose `step` has this body, and whose `count` gives the size of what `step` makes.
fn machine(body: &str) -> Space {
    let space = Space::with(&format!(
        r#"state a {{ extensions = ["a"]; }} state b {{ extensions = ["b"]; }} state c {{ extensions = ["c"]; }}
        op step (src : a) -> (out : b) {{ {body} }}
        op count (src : b) -> (out : c) {{ run = `wc -c < ${{src}} > ${{out}}`; }}"#
    ));
    space.write("x.a", "one\n");
    space
}

/// The output of a run that must succeed and say nothing.
#[track_caller]
fn silent(space: &Space, arguments: &str) -> String {
    let run = space.run(arguments);
    assert_eq!((run.code, run.stderr.as_str()), (0, ""), "fud3 {arguments}");
    run.stdout
}

#[test]
fn machines_share_results_unless_they_may_only_read() {
    let Some(farm) = farm() else { return };
    let build = |more: &str| silent(&machine(STAMP), &format!("x.a --to b {} {more}", farm.flags));
    let private = build("-s remote.read_only=true");
    let shared = build("");
    assert_ne!(private, shared);
    assert_eq!(build("-s remote.read_only=true"), shared);
    assert_ne!(build("--force-rebuild"), shared);
}

#[test]
fn only_what_is_needed_crosses_the_wire_even_when_it_is_cut() {
    let Some(farm) = farm() else { return };
    let body = "run = `seq 900000 > ${out}`;";
    let wire = &farm.wire;
    let build = |space: &Space, to: &str| silent(space, &format!("x.a --to {to} {}", farm.flags));
    let whole = build(&machine(body), "b");
    let size = build(&machine(body), "c");
    assert!(wire.sent.load(Relaxed) < whole.len() as u64 * 3 / 2, "the large file is sent once");

    let other = machine(body);
    wire.received.store(0, Relaxed);
    assert_eq!(build(&other, "c"), size);
    assert!(wire.received.load(Relaxed) < 10_000, "the file between the steps stays on the server");
    wire.cut_after.store(2_500_000, Relaxed);
    wire.delay_ms.store(10, Relaxed);
    assert!(build(&other, "b -v") == whole && wire.cuts.load(Relaxed) >= 2);
}

#[test]
fn an_upload_that_is_cut_is_finished() {
    let Some(farm) = farm() else { return };
    let body = "run = `seq 900000 > ${out}`;";
    let request = format!("x.a -o y.b {}", farm.flags);
    farm.wire.cut_after.store(2_500_000, Relaxed);
    std::thread::scope(|scope| {
        let first = scope.spawn(|| silent(&machine(body), &request));
        while farm.wire.cuts.load(Relaxed) == 0 && !first.is_finished() {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        farm.wire.cut_after.store(0, Relaxed);
    });
    assert!(farm.wire.cuts.load(Relaxed) > 0);
    silent(&machine(body), &format!("{request} -v"));
}

#[test]
fn a_file_that_the_server_has_lost_or_damaged_is_made_again() {
    fn large_files(folder: &Path, harm: &dyn Fn(&Path)) {
        for entry in std::fs::read_dir(folder).unwrap().flatten() {
            match entry.metadata().unwrap() {
                metadata if metadata.is_dir() => large_files(&entry.path(), harm),
                metadata if metadata.len() == 5000 => harm(&entry.path()),
                _ => {}
            }
        }
    }
    let Some(farm) = farm() else { return };
    let body = "run = `printf %5000s x > ${out}`;";
    let request = |to| format!("x.a --to {to} {} -v", farm.flags);
    machine(body).ok(&request("c"));
    for replacement in [None, Some([b'?'; 5000])] {
        let other = machine(body);
        silent(&other, &request("c"));
        large_files(farm.folder.path(), &|file| {
            std::fs::remove_file(file).unwrap();
            replacement.iter().for_each(|bytes| std::fs::write(file, bytes).unwrap());
        });
        let run = other.run(&request("b"));
        assert_names(&run.stderr, &["printf"]);
        assert_eq!(run.stdout, format!("{:>5000}", "x"));
    }
}

#[test]
fn commands_run_on_a_worker_and_their_failures_are_never_kept() {
    let Some(farm) = farm() else { return };
    let request = format!("x.a --to b {} {EXECUTE}", farm.flags);
    assert_eq!(silent(&machine("run = `uname -n | cat ${src} - > ${out}`;"), &request), "one\nbuildbox\n");
    assert_ne!(silent(&machine("network = true; run = `uname -n > ${out}`;"), &request), "buildbox\n");

    let failing = machine("run = `echo boom$RANDOM$RANDOM >&2; exit 3`;");
    let errors = [(); 2].map(|()| failing.refuses(&request, &["`step`", "exit status 3", "\nboom", "worker"]));
    assert_ne!(errors[0], errors[1]);
    machine("timeout = 0.2; run = `sleep 60`;").refuses(&request, &["timed out", "worker"]);

    let mut own_tool = machine("run = `mine > ${out}`;");
    own_tool.write("../home/bin/mine", "#!/bin/sh\necho mine");
    own_tool.command("chmod").args(["+x", "../home/bin/mine"]).status().unwrap();
    own_tool.path.push(format!(":{}", own_tool.file("../home/bin").display()));
    let run = own_tool.run(&request);
    assert_names(&run.stderr, &["runs here", "`mine`"]);
    assert_eq!(run.stdout, "mine\n");
}

#[test]
fn a_native_runs_on_a_worker_with_the_files_that_it_imports() {
    let Some(farm) = farm() else { return };
    let space = Space::new();
    let main = |width| {
        format!(
            "import \"../home/part.futil\";\ncomponent main() -> () {{ cells {{ p = part{width}(); }} wires {{}} control {{ invoke p()(); }} }}"
        )
    };
    let part = |width| {
        format!(
            "import \"primitives/core.futil\";\ncomponent part{width}() -> () {{ cells {{ r = std_reg({width}); }} wires {{}} control {{ invoke r(in = {width}'d1)(); }} }}"
        )
    };
    let request = format!("p.futil --to verilog {} {EXECUTE} --trace trace.json", farm.flags);
    space.write("p.futil", main(7));
    space.write("../home/part.futil", part(7));
    assert_names(&silent(&space, &request), &["module part7"]);
    assert!(!space.read("trace.json").contains("cancelled"), "it was not taken back to run here");
    space.write("../home/part.futil", part(9));
    space.refuses(&request, &["part7", "worker"]);
}

#[test]
fn a_test_that_fails_on_a_worker_leaves_its_waveform() {
    let Some(farm) = farm() else { return };
    let space = Space::with(
        "test t = map (n: derive { from = verilog ./tb.sv; to = bench-log; set.sim.plusargs = [n]; }) [\"+a\", \"+b\"];",
    );
    space.write("tb.sv", "module tb; logic x = 0; initial #1 if ($test$plusargs(\"b\")) $fatal(1, \"bad\"); endmodule");
    space.refuses(&format!("test {} {EXECUTE}", farm.flags), &["1 passed, 1 failed", "bad", "out/failed/t.1.fst"]);
}

#[test]
fn a_lost_server_gets_one_warning_and_the_build_ends_here() {
    let Some(mut farm) = farm() else { return };
    let space = machine("run = `sleep 0.3; cp ${src} ${out}`;");
    space.write(
        "more.fud",
        "import ./build.fud; target all = map (n: derive { from = a ./${n}.a; to = c; }) (range 0 24);",
    );
    (0..24).for_each(|n| space.write(&format!("{n}.a"), "x".repeat(n)));
    let build = space.fud3(&format!("build --load more.fud -j 8 {} {EXECUTE}", farm.flags)).spawn().unwrap();
    while farm.wire.received.load(Relaxed) == 0 {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    farm.stop();
    let output = build.wait_with_output().unwrap();
    (0..24).for_each(|n| assert_eq!(space.read(&format!("out/all/{n}.c")).trim(), n.to_string()));
    assert_eq!(
        String::from_utf8_lossy(&output.stderr).matches("cannot use grpc://127.0.0.1:").count(),
        1,
        "{output:?}"
    );
}

#[test]
fn settings_that_cannot_work_are_refused() {
    let space = machine(STAMP);
    let url = "-s remote.url=grpc://127.0.0.1:1";
    for (flags, word) in [
        ("-s remote.url=https://127.0.0.1", "grpcs://HOST:PORT"),
        (EXECUTE, "remote.url"),
        (&format!("{url} -s remote.jobs=0"), "remote.jobs"),
        (&format!("{url} -s remote.token_file=absent"), "absent"),
        (&format!("{url} -s remote.client_key=x.a"), "remote.client_cert"),
        (&format!("{url} -s remote.ca_cert=x.a"), "grpcs://"),
    ] {
        space.refuses(&format!("x.a --to b {flags}"), &[word]);
    }
}
