//! What must not get into results, logs or other users' hands, and what a build does on a poorer system.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use fud3_executor::{Executor, File, Goal, Graph, Output, Target, Tool};

use crate::natives::{native, register};
use crate::observed::{compile, is_observed, use_kit};
use crate::project::*;

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

#[test]
fn the_store_is_private_and_an_output_keeps_its_mode() {
    let project = Project::new();
    let store = project.options.cache.join("v1");
    fs::create_dir_all(&store).unwrap();
    for (script, before, after) in
        [("seq 900 > $2", 0o600, 0o600), ("echo > $2", 0o666, 0o666), ("echo a > $2; chmod +x $2", 0o640, 0o750)]
    {
        fs::set_permissions(project.write("y", ""), fs::Permissions::from_mode(before)).unwrap();
        project.run_on(&shell(script), &["x"], Some("y")).text();
        assert_eq!((mode(&project.path("y")), mode(&store)), (after, 0o700));
    }
}

#[test]
fn a_store_that_cannot_be_written_to_still_gives_what_it_has() {
    let project = Project::new();
    let first = named("first", 1, "seq 1000 > $2");
    project.run(&first).text();
    // Permissions would not stop root.
    let work = project.options.cache.join("v1/work");
    fs::remove_dir(&work).and_then(|()| fs::write(&work, "")).unwrap();
    let mut graph = Graph::default();
    let mut made = add(&mut graph, &first, vec![source("x")]);
    for (op, script) in [("second", "tac $1 > $2"), ("third", "head -n 1 $1 > $2")] {
        made = add(&mut graph, &named(op, 1, script), vec![made]);
    }
    let outcome = project.build(&graph, &[goal(made, None)]);
    assert_eq!((outcome.text(), &outcome.ran), ("1000\n".into(), &vec!["second".into(), "third".into()]));
    assert_eq!(outcome.said.matches("cannot be written to").count(), 1);
}

#[test]
fn the_path_of_a_steps_folder_reaches_no_text() {
    let mut project = Project::new();
    project.options.check_determinism = true;
    let outcome =
        project.run(&shell("printf '%262130s\\n' | tee $2 > /dev/null; realpath $1 | tee -a $2; echo $TMPDIR >> $2"));
    assert_eq!(outcome.text().trim_start(), "./x\n./.fud3/tmp\n");
    assert!(outcome.said.contains("./x\n"));
}

#[test]
fn a_passed_variable_is_in_neither_the_key_nor_the_log() {
    let mut project = Project::new();
    project.options.keep = Some("kept".into());
    let rule = |script: &str, server: &str| {
        let licence = project.write(&format!("../{server}.lic"), server).canonicalize().unwrap();
        let passed = [format!("SERVER={server}"), format!("FILE={}", licence.display()), "NEVER_SET".into()];
        with(shell(script), |rule| rule.pass_env = passed.into())
    };
    let script = "echo asking $SERVER; [ $(cat $FILE) = $SERVER ]; echo ${NEVER_SET-unset} > $2";
    let first = project.run(&rule(script, "27000@one"));
    assert_eq!(first.text(), "unset\n");
    assert!(first.said.contains("asking $SERVER\n"));
    assert!(project.run(&rule(script, "27000@two")).ran.is_empty());
    let failure = project.run(&rule("echo $SERVER; false", "27000@one")).result.unwrap_err().to_string();
    assert!(!(failure + &project.read("kept/step-1/rerun.sh")).contains("27000"));
}

#[test]
fn a_tool_may_read_its_siblings() {
    let mut project = Project::new();
    use_kit(&mut project, "../vendor/compiler");
    project.write("../vendor/compiler/bin/tool", "#!/bin/sh\ncat ${0%/*}/../../router/data");
    let mut tool = Tool::new("tool");
    tool.siblings = vec!["../router".into()];
    let rule = with(shell("tool > $2"), |rule| rule.tools = vec![tool]);
    for word in ["old", "new"] {
        project.write("../vendor/router/data", word);
        assert_eq!(project.run(&rule).text(), word);
    }
}

#[test]
fn builds_work_on_each_version_of_landlock() {
    if !is_observed() || !crate::sandbox::is_confined(&Project::new()) {
        return;
    }
    for (abi, observe, warning) in [
        (0, true, "Landlock"),
        (1, true, "truncate"),
        (1, false, "Landlock"),
        (2, true, "truncate"),
        (3, true, ""),
        (4, true, ""),
    ] {
        let mut project = Project::new();
        project.options.max_landlock_abi = abi;
        project.options.observe = observe;
        let mover = "#include <stdio.h>\nint main(int n, char **names) { return rename(names[1], names[2]); }";
        compile(mover, &project.path("move"), &[]);
        let secret = project.write("../secret", "");
        let script =
            format!("mkdir a; cp $1 a/b; ln a/b c; $2 c $3; cat {} || printf ' confined' >> $3", secret.display());
        let outcome = project.run_on(&named("step", 2, &script), &["x", "move"], None);
        assert_eq!(outcome.text(), if warning == "Landlock" { "one" } else { "one confined" }, "version {abi}");
        assert_eq!(outcome.said.contains("weaker"), !warning.is_empty(), "version {abi}");
        assert!(outcome.said.contains(warning), "version {abi}");
    }
}

#[test]
fn interfaces_can_be_listed_and_a_refused_socket_has_a_hint() {
    if !is_observed() {
        return;
    }
    let project = Project::new();
    let lister = "#include <ifaddrs.h>\nint main(void) { struct ifaddrs *all; return getifaddrs(&all); }";
    compile(lister, &project.path("list"), &[]);
    project.run_on(&shell("$1 > $2"), &["list"], None).text();
    let opener = "#include <sys/socket.h>\nint main(void) { return socket(AF_INET, SOCK_DGRAM, 0) < 0; }";
    compile(opener, &project.path("open"), &[]);
    project.run_on(&shell("$1 > $2"), &["open"], None).fails_naming(&["`network = true;`"]);
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn a_32_bit_program_has_no_network_either() {
    let project = Project::new();
    // socket(AF_INET, SOCK_DGRAM, 0), and an exit that fails if that did.
    let program = r#"__asm__(".globl _start; _start: mov $359, %eax; mov $2, %ebx; mov $2, %ecx; xor %edx, %edx; int $128;"
        "mov %eax, %ebx; shr $31, %ebx; mov $1, %eax; int $128");"#;
    compile(program, &project.path("narrow"), &["-m32", "-nostdlib", "-static"]);
    if !std::process::Command::new(project.path("narrow")).status().is_ok_and(|status| status.success()) {
        return eprintln!("skipped: this kernel runs no 32-bit programs");
    }
    project.run_on(&shell("$1 > $2"), &["narrow"], None).fails_naming(&["exit status 1"]);
}

#[test]
fn a_failed_script_is_shown_with_its_arguments_in() {
    let project = Project::new();
    project.write("my file", "");
    let shown = |script: &str| project.run_on(&shell(script), &["my file"], None);
    shown(r#"cat "${1}" | grep 'a'"${2}"'b' "in ${2}"; ${HOME}"#)
        .fails_naming(&[r#"$ cat 'my file' | grep 'a.fud3/out/out.txtb' "in .fud3/out/out.txt"; ${HOME}"#]);
    shown(&format!(r#"{}grep x "${{fud_values[@]:1:2}}""#, fud3_executor::SAVE_PARAMETERS))
        .fails_naming(&["$ grep x 'my file' .fud3/out/out.txt"]);
}

#[test]
fn the_reason_for_a_run_comes_from_the_steps_own_past() {
    let project = Project::new();
    let build = |target: &str, flag: &str| {
        let mut graph = Graph::default();
        let shared = add(&mut graph, &named("shared", 1, "cat $1 > $2"), vec![source("x")]);
        let own = add(&mut graph, &shell(&format!("echo {flag} | cat - ${{1}} > ${{2}}")), vec![shared]);
        project.build(&graph, &[goal(own, Some(target))]).why
    };
    build("a", "fast");
    project.write("x", "two");
    assert_eq!(build("b", "slow"), ["x changed", "it has no earlier result"]);
    assert_eq!(build("a", "fast"), ["shared/out.txt changed"]);
    assert_eq!(build("b", "slower"), ["the command changed from `echo slow` to `echo slower`"]);
}

#[test]
fn a_native_that_tells_an_outside_files_name_depends_on_it() {
    let mut project = Project::new();
    register(&mut project, "tell", |src, out, context| Ok(context.write(out, context.name(src))?));
    for name in ["../one/same", "../two/same"] {
        project.write(name, "");
        assert_eq!(project.run_on(&native("tell"), &[name], None).text(), name);
    }
}

/// Builds the target `out/app`, as the driver would.
fn build_target(project: &Project, graph: &Graph, goals: &[Goal]) -> Result<(), fud3_executor::Error> {
    let mut executor = Executor::new(project.options.clone())?;
    let built: Vec<_> = executor.build(graph, goals, &mut |_| {})?.into_iter().map(Some).collect();
    let target = Target { path: "out/app".into(), goals: 0..goals.len(), is_whole: true };
    executor.clear_leftovers(&[target], goals, &built, &mut |_| {})
}

#[test]
fn a_target_may_change_between_a_file_a_list_and_a_folder() {
    let project = Project::new();
    let mut graph = Graph::default();
    let file = add(&mut graph, &shell("cp $1 $2"), vec![source("x")]);
    let folder = with(shell("cp $1 $2/in"), |rule| rule.outputs = vec![Output::folder("out", "out")]);
    let folder = add(&mut graph, &folder, vec![source("x")]);
    let forms =
        [(&file, "out/app", ""), (&file, "out/app/0", ""), (&file, "out/app/0/0", ""), (&folder, "out/app", "/in")];
    for index in [0, 1, 2, 1, 0, 3, 0, 2, 0] {
        let (made, destination, inside) = forms[index];
        build_target(&project, &graph, &[goal(made.clone(), Some(destination))]).unwrap();
        assert_eq!(project.read(&format!("{destination}{inside}")), "one");
    }
    project.write("out/app", "the user's");
    build_target(&project, &graph, &[goal(file, Some("out/app/0"))]).unwrap_err();
    assert_eq!(project.read("out/app"), "the user's");
}

#[test]
fn a_step_that_read_a_result_which_the_build_replaces_runs_again() {
    let mut project = Project::new();
    register(&mut project, "bench", |_, out, context| {
        Ok(context.write(out, context.find(&File::project().join("out/app/firmware"))?.unwrap_or_default())?)
    });
    project.write("bench", "");
    let mut graph = Graph::default();
    let firmware = add(&mut graph, &shell("cp $1 $2"), vec![source("x")]);
    let log = add(&mut graph, &native("bench"), vec![source("bench")]);
    let goals = [goal(firmware, Some("out/app/firmware")), goal(log, Some("out/app/log"))];
    for word in ["first", "second"] {
        project.write("x", word);
        build_target(&project, &graph, &goals).unwrap();
        assert_eq!(project.read("out/app/log"), word);
    }
    project.write("out/app/firmware", "by hand");
    assert!(build_target(&project, &graph, &goals).unwrap_err().to_string().contains("would replace the input"));
}

#[test]
fn a_file_that_a_tool_read_is_not_replaced() {
    if !is_observed() {
        return;
    }
    let mut project = Project::new();
    use_kit(&mut project, ".venv");
    project.write(".venv/bin/tool", "#!/bin/sh\nwc -c < ${0%/*}/../module");
    project.write(".venv/module", "code");
    let rule = with(shell("tool > $2"), |rule| rule.tools = vec![Tool::new("tool")]);
    project.run_on(&rule, &["x"], Some(".venv/module")).fails_naming(&["would replace the input"]);
}

#[test]
fn another_builds_temporary_file_is_no_stray() {
    let project = Project::new();
    let rule = with(shell("cp $1 $2/in"), |rule| rule.outputs = vec![Output::folder("out", "out")]);
    project.write(&format!("y/.fud3-{:x}-0123456789ab.tmp", std::process::id()), "");
    assert!(!project.run_on(&rule, &["x"], Some("y")).said.contains("not part"));
}

#[test]
fn a_passed_variable_that_names_another_installation_runs_its_step_again() {
    let project = Project::new();
    for (name, word, runs) in [("one", "old", 1), ("two", "old", 0), ("three", "new", 1)] {
        let data = project.write(&format!("../{name}/data"), word).canonicalize().unwrap();
        let home = format!("KIT={}", data.parent().unwrap().display());
        let outcome = project.run(&with(shell("cat $KIT/data > $2"), |rule| rule.pass_env = vec![home]));
        assert_eq!((outcome.text(), outcome.ran.len()), (word.into(), runs), "{name}");
    }
}

#[test]
fn a_step_that_read_a_result_in_a_folder_that_it_was_given_runs_again() {
    if !is_observed() {
        return;
    }
    for script in ["cat out/app/firmware > $2 || true", "cat out/*/firm* > $2 || true"] {
        let project = Project::new();
        project.write("bench", "");
        let mut graph = Graph::default();
        let firmware = add(&mut graph, &shell("cp $1 $2"), vec![source("x")]);
        let log =
            add(&mut graph, &with(shell(script), |rule| rule.searches = vec!["out".into()]), vec![source("bench")]);
        let goals = [goal(firmware, Some("out/app/firmware")), goal(log, Some("out/app/log"))];
        for word in ["first", "second"] {
            project.write("x", word);
            build_target(&project, &graph, &goals).unwrap();
            assert_eq!(project.read("out/app/log"), word, "{script}");
        }
    }
}

#[test]
fn a_step_that_reads_the_whole_project_replaces_only_its_own_result() {
    if !is_observed() {
        return;
    }
    let project = Project::new();
    let rule = shell("cat * | cksum > $2");
    for _ in 0..3 {
        let outcome = project.run_on(&rule, &["."], Some("sum"));
        assert!(outcome.result.is_ok() && outcome.ran.len() == 1);
    }
    project.run_on(&rule, &["."], Some("x")).fails_naming(&["would replace the input x"]);
    assert_eq!(project.read("x"), "one");
}
