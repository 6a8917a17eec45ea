//! What the executor promises that only a whole process can show: signals, make, reports.

use std::time::{Duration, Instant};

use crate::space::{FUD3, Space, assert_names, have};

fn project(body: &str) -> Space {
    let space = Space::with(&format!(
        r#"state a {{ extensions = ["a"]; }} state b {{ extensions = ["b"]; }}
        op step (src : a) -> (out : b) {{ {body} }}
        target all = map (n: (ops.step {{ src = a ./${{n}}.a; }}).out) (range 0 4);"#
    ));
    (0..4).for_each(|n| space.write(&format!("{n}.a"), format!("{n}\n")));
    space
}

#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// How many processes run `sleep MARKER`.
#[cfg(target_os = "linux")]
pub fn sleepers(marker: &str) -> usize {
    let processes = std::fs::read_dir("/proc").unwrap().flatten();
    let commands = processes.filter_map(|process| std::fs::read(process.path().join("cmdline")).ok());
    commands.filter(|command| command.ends_with(format!("sleep\0{marker}\0").as_bytes())).count()
}

#[test]
#[cfg(target_os = "linux")]
fn no_command_outlives_a_signal() {
    for (n, signal) in ["INT", "TERM", "KILL"].into_iter().enumerate() {
        let marker = format!("90.{}{n}", std::process::id());
        let space = project(&format!("run = `setsid sleep {marker} & sleep {marker}; cp ${{src}} ${{out}}`;"));
        let mut build = space.fud3("0.a -o y.b").spawn().unwrap();
        wait_until("the command starts", || sleepers(&marker) == 2);
        space.command("sh").arg("-c").arg(format!("kill -{signal} {}", build.id())).status().unwrap();
        assert!(!build.wait().unwrap().success() && !space.file("y.b").exists());
        wait_until(&format!("SIG{signal} ends the command"), || sleepers(&marker) == 0);
    }
}

#[test]
fn the_output_of_parallel_steps_does_not_interleave() {
    let space = project("run = `for i in 1 2 3; do cat ${src}; sleep 0.02; done; touch ${out}`;");
    let said = space.run("build -j 4").stderr.replace('\n', "");
    assert_eq!(said.len(), 12);
    assert_names(&said, &["000", "111", "222", "333"]);
    assert_eq!(space.run("build -q").stderr, "");
}

#[test]
fn why_names_the_step_and_the_change() {
    let space = project("run = `cp ${src} ${out}`;");
    space.ok("build");
    space.write("2.a", "edited");
    assert_eq!(space.run("build --why").stderr, "all.2: step (2.a) runs because 2.a changed\n");
}

#[test]
fn the_trace_has_a_span_for_each_step_and_no_two_overlap_in_a_row() {
    let space = project("run = `cp ${src} ${out}`;");
    space.ok("build -j 2 --trace trace.json");
    let trace: serde_json::Value = serde_json::from_str(&space.read("trace.json")).unwrap();
    let spans = trace["traceEvents"].as_array().unwrap().iter().filter(|span| span["name"] != "build");
    let mut spans: Vec<_> = spans.map(|span| ["tid", "ts", "dur"].map(|field| span[field].as_u64().unwrap())).collect();
    spans.sort();
    assert_eq!((spans.len(), spans[3][0]), (4, 2));
    assert!(spans.windows(2).all(|pair| pair[0][0] != pair[1][0] || pair[0][1] + pair[0][2] <= pair[1][1]));
}

#[test]
fn a_console_step_has_the_users_streams() {
    let space = project("console = true; run = `read word; echo \"got $word\"; cp ${src} ${out}`;");
    for word in ["this", "that"] {
        assert_eq!(space.pipe(&format!("{word}\n"), "0.a -o y.b").stdout, format!("got {word}\n"));
    }
}

#[test]
fn a_build_under_make_keeps_to_its_jobs() {
    if !have("make") {
        return;
    }
    let space = project("run = `sleep 0.3; cp ${src} ${out}`;");
    space.write("Makefile", format!("all:\n\t+'{FUD3}' build --force-rebuild --trace trace.json\n"));
    let output = space.command("make").arg("-j3").output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    let trace = space.read("trace.json");
    assert!(trace.contains(r#""tid":3"#) && !trace.contains(r#""tid":4"#), "{trace}");
}

#[test]
fn a_step_that_runs_make_shares_the_jobs() {
    if !have("make") {
        return;
    }
    // Neither recipe can end before the other has begun.
    let space = project("timeout = 60; run = `make -s -f ${src} one two; touch ${out}`;");
    space.write("0.a", "one two:\n\ttouch $@.on; until [ -e one.on -a -e two.on ]; do sleep 0.01; done\n");
    let run = space.run("0.a -o y.b -j 2");
    assert_eq!((run.code, run.stderr.as_str()), (0, ""));
}

#[test]
fn a_step_that_runs_ninja_keeps_to_the_jobs() {
    if !have("ninja") {
        return;
    }
    // Under one job, each command has the folder `busy` to itself. Ninja alone would start at least two.
    let space = project("run = `ninja --quiet -f ${src}; touch ${out}`;");
    space.write(
        "0.a",
        "rule r\n  command = mkdir busy && sleep 0.1 && rmdir busy\nbuild a: r\nbuild b: r\nbuild c: r\n",
    );
    space.ok("0.a -o y.b -j 1");
    space.refuses("0.a -o y.b -j 3 --force-rebuild", &["File exists"]);
}

#[test]
fn a_step_that_times_out_gives_makes_tokens_back() {
    if !have("make") {
        return;
    }
    let space = project("timeout = 1; run = `make -s -f ${src} one two three; touch ${out}`;");
    space.write("0.a", "one two three:\n\tsleep 60\n");
    space.write("Makefile", format!("all:\n\t+! '{FUD3}' 0.a -o y.b\n"));
    let output = space.command("make").arg("-j3").output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.contains("timed out") && !said.contains("tokens"), "{said}");
}

#[test]
fn a_python_package_that_changes_runs_its_step_again() {
    if !have("python3") {
        return;
    }
    let mut space = project("run = `python3 ${src} > ${out}`;");
    let made = space.command("python3").args(["-m", "venv", "--without-pip", ".venv"]).output().unwrap();
    assert!(made.status.success(), "{made:?}");
    let version = std::fs::read_dir(space.file(".venv/lib")).unwrap().next().unwrap().unwrap().file_name();
    let module = format!(".venv/lib/{}/site-packages/sizes.py", version.display());
    space.path = format!("{}:{}", space.file(".venv/bin").display(), space.path.display()).into();
    space.write("0.a", "import sizes; print(sizes.WIDTH)");
    space.write(&module, "WIDTH = 16");
    assert_eq!(space.ok("0.a --to b"), "16\n");
    assert_eq!(space.run("0.a --to b --why").stderr, "");
    space.write(&module, "WIDTH = 32");
    let run = space.run("0.a --to b --why");
    assert_eq!((run.stdout, run.stderr), ("32\n".into(), format!("step (0.a) runs because {module} changed\n")));
}

#[test]
fn a_licence_server_reaches_the_command_and_not_the_log() {
    let space =
        project(r#"pass-env = ["LICENCE"]; run = `echo "asking $LICENCE"; test -n "$LICENCE"; cp ${src} ${out}`;"#);
    let output = space.fud3("0.a --to b").env("LICENCE", "27000@host").output().unwrap();
    assert_eq!((&output.stdout[..], &output.stderr[..]), (&b"0\n"[..], &b"asking $LICENCE\n"[..]));
}

#[test]
fn a_bench_updates_a_copy_of_a_file_that_it_depends_on() {
    let space = Space::new();
    let body = r#"f = $fopen("count", "r+"); void'($fscanf(f, "%d", n)); $fdisplay(f, "more"); $display("%0d", n);"#;
    space.write("tb.sv", format!("module tb; int f, n; initial begin {body} end endmodule"));
    for count in ["41\n", "42\n"] {
        space.write("count", count);
        assert_eq!(space.ok("tb.sv --to bench-log"), count);
        assert_eq!(space.read("count"), count);
    }
}
