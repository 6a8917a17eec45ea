//! What commands are seen to read, and what follows from it.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use fud3_executor::{Graph, Rule, Tool};

use crate::project::*;

/// Whether this system can observe commands. If not, the build must have said so.
pub fn is_observed() -> bool {
    let is_blind = Project::new().run(&shell("touch $2")).said.contains("cannot be observed");
    assert!(!(is_blind && cfg!(target_os = "linux") && std::env::var_os("CI").is_some()), "CI must observe commands");
    if is_blind {
        eprintln!("skipped: this system cannot observe commands");
    }
    !is_blind
}

/// Compiles C with the compiler that Rust links with.
pub fn compile(source: &str, output: &Path, flags: &[&str]) {
    let file = output.with_extension("c");
    fs::create_dir_all(output.parent().unwrap()).unwrap();
    fs::write(&file, source).unwrap();
    let mut command = std::process::Command::new("cc");
    assert!(command.arg(&file).arg("-o").arg(output).args(flags).status().unwrap().success());
    fs::remove_file(file).unwrap();
}

/// Installs `lib/libword.so`, which gives a word.
pub fn install_library(kit: &Path, word: &str) {
    compile(
        &format!("const char *word(void) {{ return \"{word}\"; }}"),
        &kit.join("lib/libword.so"),
        &["-shared", "-fPIC"],
    );
}

/// Installs `bin/speak`, which prints the library's word.
pub fn install_program(kit: &Path) {
    let source = "#include <stdio.h>\nconst char *word(void);\nint main(void) { fputs(word(), stdout); }";
    let folder = format!("-L{}", kit.join("lib").display());
    compile(source, &kit.join("bin/speak"), &[&folder, "-lword", "-Wl,-rpath,$ORIGIN/../lib"]);
}

/// Puts the folder `name`, from the project, first on `PATH`, and gives it.
pub fn use_kit(project: &mut Project, name: &str) -> PathBuf {
    let kit = match name.strip_prefix("../") {
        Some(beside) => project.options.project.with_file_name(beside),
        None => project.path(name),
    };
    let folders = [kit.join("bin")]
        .into_iter()
        .chain(std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect::<Vec<_>>());
    project.options.path = std::env::join_paths(folders).unwrap();
    kit
}

fn calling(tool: &str) -> Rule {
    with(shell(&format!("{tool} > $2")), |rule| rule.tools = vec![Tool::new(tool)])
}

/// A tool whose script has its installation as `$kit`.
fn install_script(project: &Project, kit: &Path, script: &str) {
    project.write(kit.join("bin/tool").to_str().unwrap(), format!("#!/bin/sh\nkit={}\n{script}", kit.display()));
}

fn put(project: &Project, path: PathBuf, text: &str) {
    project.write(path.to_str().unwrap(), text);
}

#[test]
fn a_changed_shared_library_runs_its_step_again_and_is_named() {
    if !is_observed() {
        return;
    }
    let mut project = Project::new();
    let kit = use_kit(&mut project, "../kit");
    install_library(&kit, "old");
    install_program(&kit);
    assert_eq!(project.run(&calling("speak")).text(), "old");
    install_library(&kit, "new");
    let outcome = project.run(&calling("speak"));
    assert_eq!(
        (outcome.text(), outcome.why),
        ("new".into(), vec![format!("{}/lib/libword.so changed", kit.display())])
    );
    put(&project, kit.join("lib/unused"), "");
    assert!(project.run(&calling("speak")).ran.is_empty());
}

#[test]
fn whatever_a_tool_learns_of_a_file_is_a_dependency() {
    type Edit = fn(&Path);
    let write: Edit = |kit| fs::write(kit.join("share/a"), "#!/bin/sh\necho longer\n").unwrap();
    let add: Edit = |kit| fs::write(kit.join("share/c"), "").unwrap();
    let relink: Edit =
        |kit| fs::remove_file(kit.join("link")).and_then(|()| symlink("share/b", kit.join("link"))).unwrap();
    let ways = [
        ("cat $kit/share/a", write),
        ("cd $kit/bin; cat ../share/a", write),
        ("$kit/share/a", write),
        ("$kit/share/by-a", write),
        ("ls -l $kit/share/a | awk '{ print $5 }'", write),
        ("ln -s $kit/share here; cat here/a", write),
        ("ls $kit/share", add),
        ("find $kit/share -type f | wc -l", add),
        ("test -e $kit/share/c; echo $?", add),
        ("readlink $kit/link", relink),
    ];
    for observe in [true, false] {
        for (script, edit) in ways {
            let mut project = Project::new();
            project.options.observe = observe;
            let kit = use_kit(&mut project, "../kit");
            put(&project, kit.join("share/a"), "#!/bin/sh\necho short\n");
            put(&project, kit.join("share/b"), "#!/bin/sh\necho short\n");
            put(&project, kit.join("share/by-a"), &format!("#!{}/share/a\n", kit.display()));
            symlink("share/a", kit.join("link")).unwrap();
            install_script(&project, &kit, script);
            let before = project.run(&calling("tool")).text();
            assert!(project.run(&calling("tool")).ran.is_empty(), "{script}");
            edit(&kit);
            assert_ne!(project.run(&calling("tool")).text(), before, "{script}");
            // The fallback hashes much of the system, so one way of each kind must do.
            if !observe {
                break;
            }
        }
    }
}

#[test]
fn a_program_that_a_tool_finds_on_path_is_a_dependency() {
    if !is_observed() {
        return;
    }
    let mut project = Project::new();
    let kit = use_kit(&mut project, "../kit");
    install_script(&project, &kit, "second");
    let usual = project.options.path.clone();
    for name in ["old", "new"] {
        put(&project, kit.join(name).join("second"), &format!("#!/bin/sh\necho {name}"));
        let folders = [kit.join(name)].into_iter().chain(std::env::split_paths(&usual));
        project.options.path = std::env::join_paths(folders).unwrap();
        assert_eq!(project.run(&calling("tool")).text().trim(), name);
    }
}

#[test]
fn equal_installations_share_results_wherever_they_are() {
    if !is_observed() {
        return;
    }
    let first = Project::new();
    for (name, word, runs) in
        [("../kit", "same", 1), ("../far/away", "same", 0), (".venv", "same", 0), ("../kit", "other", 1)]
    {
        let mut project = Project::new();
        project.options.cache = first.options.cache.clone();
        let kit = use_kit(&mut project, name);
        put(&project, kit.join("lib/module"), word);
        put(&project, kit.join("config"), &format!("module={}/lib/module", kit.display()));
        install_script(&project, &kit, ". $kit/config; cat $(realpath $module)");
        let outcome = project.run(&calling("tool"));
        assert_eq!((outcome.text(), outcome.ran.len()), (word.into(), runs), "{name}");
    }
}

#[test]
fn two_installations_in_one_build_are_told_apart() {
    let project = Project::new();
    let mut graph = Graph::default();
    let goals = ["one", "two"].map(|name| {
        let kit = project.options.project.with_file_name(name);
        put(&project, kit.join("word"), name);
        install_script(&project, &kit, "cat $kit/word");
        let mut tool = Tool::new("tool");
        tool.program = kit.join("bin/tool").display().to_string();
        let rule = with(crate::keys::exec(fud3_executor::Piece::Tool(0)), |rule| rule.tools = vec![tool]);
        goal(add(&mut graph, &rule, vec![source("x")]), None)
    });
    assert_eq!(project.build(&graph, &goals).text(), "onetwo");
}

#[test]
fn a_file_that_changes_under_a_command_leaves_no_result() {
    if !is_observed() {
        return;
    }
    let mut project = Project::new();
    project.options.sandbox = false;
    let kit = use_kit(&mut project, "../kit");
    install_script(&project, &kit, "cat $kit/word; printf new > $kit/next; mv $kit/next $kit/word");
    put(&project, kit.join("word"), "old");
    assert_eq!(project.run(&calling("tool")).text(), "old");
    assert_eq!(project.run(&calling("tool")).text(), "new");
}

#[test]
fn a_step_may_not_do_without_a_file_that_it_forgot_to_declare() {
    if !is_observed() {
        return;
    }
    for probe in ["cat sub/width", "test -f sub/width", "(mkdir in; cd in; ls ../sub/width)", "cat PROJECT/sub/width"] {
        let project = Project::new();
        let probe = probe.replace("PROJECT", project.options.project.to_str().unwrap());
        let rule = shell(&format!("{probe} > $2 2> /dev/null || echo 32 > $2"));
        assert_eq!(project.run(&rule).text(), "32\n");
        assert!(project.run(&rule).ran.is_empty());
        project.write("sub/width", "8");
        project.run(&rule).fails_naming(&["looked for sub/width", "needs = [./sub/width]"]);
    }
    let project = Project::new();
    project.write("../other/a", "");
    project.write("../other/b", "");
    project
        .run_on(&shell("test -f ${1%a}b || true; touch $2"), &["../other/a"], None)
        .fails_naming(&["needs = [../other/b]"]);
}

#[test]
fn a_scratch_file_may_share_its_name_with_one_of_the_projects() {
    let project = Project::new();
    for name in ["copy", "gone", "moved", "objects/old.o", "obj_dir/old.o"] {
        project.write(name, "the user's");
    }
    let script = "cp $1 copy; rm -f gone; cp $1 moved; mv moved last; mkdir objects; [ ! -e objects/old.o -a ! -e obj_dir ]; cat copy > $2";
    assert_eq!(project.run(&shell(script)).text(), "one");
}

#[test]
fn a_version_managers_shim_gets_the_projects_choice() {
    let mut project = Project::new();
    let shim = project.write("../manager/shims/snake", "#!/bin/sh\ncat .python-version || printf system");
    project.options.path =
        format!("{}:/usr/bin:/bin", shim.canonicalize().unwrap().with_file_name("").display()).into();
    assert_eq!(project.run(&calling("snake")).text(), "system");
    for version in ["3.11", "3.12"] {
        project.write(".python-version", version);
        assert_eq!(project.run(&calling("snake")).text(), version);
    }
}

#[test]
fn leaving_a_link_by_dots_is_refused() {
    if !is_observed() {
        return;
    }
    let project = Project::new();
    for name in ["rtl/core", "inc/head", "../vendor/rtl/core", "../vendor/inc/head"] {
        project.write(name, name.rsplit('/').next().unwrap());
    }
    let run = || project.run_on(&named("step", 2, "cat rtl/../inc/head > $3"), &["rtl", "inc"], None);
    assert_eq!(run().text(), "head");
    fs::remove_dir_all(project.path("rtl")).unwrap();
    symlink("../vendor/rtl", project.path("rtl")).unwrap();
    run().fails_naming(&["rtl is a link"]);
}

#[test]
fn what_is_read_under_a_searched_folder_counts_whatever_the_depfile_says() {
    for observe in [true, false] {
        for script in [
            "mkdir w; cd w; cat ../inc/h > ../$2; cd ..",
            "mv inc other; cat other/h > $2",
            "ln -s inc l; cat l/h > $2",
        ] {
            let mut project = Project::new();
            project.options.observe = observe;
            let rule = with(shell(&format!("{script}; echo 'o: ../inc/h' > d")), |rule| {
                rule.searches = vec!["inc".into()];
                rule.depfile = Some("d".into());
            });
            for word in ["old", "new"] {
                project.write("inc/h", word);
                assert_eq!(project.run(&rule).text(), word, "{script}");
            }
            if !observe {
                break;
            }
        }
    }
}

#[test]
fn a_signal_does_not_make_a_file_seem_absent() {
    let script = "for i in $(seq 150); do : & for j in 1 2 3 4 5 6; do [ -f x ] || echo missed; done; done; wait";
    assert_eq!(Project::new().run(&shell(&format!("sh -c '{script}' > $2"))).text(), "");
}

#[test]
fn steps_that_saw_the_same_share_one_trace() {
    let project = Project::new();
    let mut graph = Graph::default();
    let goals = [0, 1, 2, 3, 4, 5].map(|n| {
        project.write(&n.to_string(), n.to_string());
        goal(add(&mut graph, &shell("cat $1 > $2"), vec![source(&n.to_string())]), None)
    });
    assert_eq!(project.build(&graph, &goals).text(), "012345");
    let blobs: Vec<_> = fs::read_dir(project.options.cache.join("v1/blobs")).unwrap().collect();
    assert_eq!(blobs.len(), 1);
    fs::remove_file(blobs[0].as_ref().unwrap().path()).unwrap();
    assert!(!project.build(&graph, &goals).ran.is_empty(), "a result without its trace is none");
}

#[test]
fn a_glob_may_not_miss_a_file_of_the_projects() {
    if !is_observed() {
        return;
    }
    for (script, forgotten) in [
        ("cat *.v > $4", "b.v"),
        ("for f in ./rtl/*; do cat $f; done > $4", "rtl/b.v"),
        ("cat \"$(dirname $2)\"/*.v > $4", "rtl/b.v"),
        ("cat $(dirname $2)/?.v > $4", "rtl/b.v"),
        ("(cd rtl; cat *.v) > $4", "rtl/b.v"),
        ("find rtl -name '*.v' > $4", "rtl/b.v"),
        ("shopt -s nullglob; echo *.sv > $4", "b.sv"),
        ("$3 > $4", "b.v"),
    ] {
        let project = Project::new();
        project.write("a.v", "a");
        project.write("rtl/a.v", "a");
        project.write("run", "#!/bin/sh\n# Don't stop here.\ncat *.v");
        let run = || project.run_on(&named("step", 3, script), &["a.v", "rtl/a.v", "run"], None);
        assert!(!run().text().is_empty());
        project.write("notes.md", "");
        assert!(run().ran.is_empty(), "{script}");
        project.write(forgotten, "b");
        run().fails_naming(&[&format!("looked for {forgotten}")]);
    }
}

#[test]
fn a_wildcard_that_is_not_for_the_projects_files_misses_none() {
    let project = Project::new();
    for name in ["a.v", "b.v", "a.c", "old.o", "rtl/a.v", ".hidden.c"] {
        project.write(name, "");
    }
    for script in [
        "touch new.o; cat *.o",
        "rm -f *.o",
        "ls *; echo $((2 * 3)) '*.v' \\*.v ${1%*.v} # *.v",
        "for f in *.c; do case $f in *.v) ;; esac; [[ $f == *.v ]] || true; done",
        "ls; cat $3/*.v",
        "ls; mkdir work; cd work; touch c.v; cat *.v; cd ..",
    ] {
        let rule = named("step", 3, &format!("echo fine > $4; {script}"));
        assert_eq!(project.run_on(&rule, &["a.v", "a.c", "rtl"], None).text(), "fine\n", "{script}");
    }
}

#[test]
fn python_may_not_miss_a_module_of_the_projects() {
    let asked = std::process::Command::new("python3").args(["-c", "import sys; print(sys.executable)"]).output();
    let Some(python) = asked.ok().filter(|asked| asked.status.success() && is_observed()) else {
        return eprintln!("skipped: this needs python3");
    };
    let python = String::from_utf8(python.stdout).unwrap();
    let rule = with(shell(&format!("{} $1 > $2", python.trim())), |rule| rule.tools = vec![Tool::new(python.trim())]);
    let run = |project: &Project| project.run_on(&rule, &["gen/main.py"], None);
    for (code, forgotten) in [
        ("try:\n    from local import width\nexcept ImportError:\n    pass", "gen/local.py"),
        ("def f():\n  try: import os, local as l\n  except ImportError: pass\nf()", "gen/local/__init__.py"),
        ("import json", "gen/json.py"),
        ("import glob\nglob.glob('*.csv')", "data.csv"),
    ] {
        let project = Project::new();
        project.write("gen/main.py", format!("'''\nimport plot\n'''\ndef never():\n    import plot\n{code}\nprint(1)"));
        assert_eq!(run(&project).text(), "1\n");
        project.write("gen/plot.py", "");
        assert!(run(&project).ran.is_empty(), "{code}");
        project.write(forgotten, "");
        run(&project).fails_naming(&[&format!("looked for {forgotten}")]);
    }
    let project = Project::new();
    project.write("gen/main.py", "__import__('local')");
    project.write("gen/local.py", "");
    run(&project).fails_naming(&["needs = [./gen/local.py]"]);
}

#[test]
fn a_virtual_environment_may_hold_the_project_or_be_it() {
    for name in ["..", "."] {
        let mut project = Project::new();
        let kit = project.options.project.join(name).canonicalize().unwrap();
        project.options.path = format!("{}/bin:/usr/bin:/bin", kit.display()).into();
        put(&project, kit.join("pyvenv.cfg"), "home ");
        put(&project, kit.join("lib/python3.12/site-packages/module.py"), "module");
        install_script(&project, &kit, "cat $kit/pyvenv.cfg $kit/lib/python3.12/site-packages/module.py");
        assert_eq!(project.run(&calling("tool")).text(), "home module");
    }
}

#[test]
fn a_program_that_names_its_tools_installation_is_made_again_elsewhere() {
    let first = Project::new();
    for (mode, name, runs) in
        [("+x", "../kit", 1), ("+x", "../far/away", 1), ("-x", "../kit", 1), ("-x", "../far/away", 0)]
    {
        let mut project = Project::new();
        project.options.cache = first.options.cache.clone();
        let kit = use_kit(&mut project, name);
        install_script(&project, &kit, "echo load $kit/lib/runtime");
        let rule = with(shell(&format!("tool > $2; chmod {mode} $2")), |rule| rule.tools = vec![Tool::new("tool")]);
        assert_eq!(project.run(&rule).ran.len(), runs, "{mode} {name}");
        assert!(project.run(&rule).ran.is_empty());
    }
}
