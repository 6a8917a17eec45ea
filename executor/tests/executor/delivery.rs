//! Putting results among the user's files.

use std::fs;
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};

use fud3_executor::{Output, Rule};

use crate::project::*;

fn folder(script: &str) -> Rule {
    with(shell(script), |rule| rule.outputs = vec![Output::folder("out", "out")])
}

#[test]
fn a_hit_keeps_executable_bits_links_and_empty_folders() {
    let project = Project::new();
    let rule = folder("cd $2; mkdir empty; seq 500 > run; chmod +x run; echo > plain; ln -s run link");
    for runs in [1, 0] {
        assert_eq!(project.run_on(&rule, &["x"], Some("y")).ran.len(), runs);
        let is_executable = |name| project.path(name).metadata().unwrap().permissions().mode() & 0o100 != 0;
        assert!(is_executable("y/run") && !is_executable("y/plain") && project.path("y/empty").is_dir());
        assert_eq!(project.path("y/link").read_link().unwrap().to_str(), Some("run"));
        fs::remove_dir_all(project.path("y")).unwrap();
    }
}

#[test]
fn a_deleted_or_edited_output_is_written_again_from_an_unharmed_store() {
    let project = Project::new();
    let rule = shell("seq 1000 > $2");
    project.run_on(&rule, &["x"], Some("y")).text();
    let right = project.read("y");
    let harms: [&dyn Fn(); 2] =
        [&|| drop(project.write("y", right.replace('1', "2"))), &|| fs::remove_file(project.path("y")).unwrap()];
    for harm in harms {
        harm();
        assert!(project.run_on(&rule, &["x"], Some("y")).ran.is_empty());
        assert_eq!(project.read("y"), right);
    }
    let modified = || project.path("y").metadata().unwrap().modified().unwrap();
    let before = modified();
    std::thread::sleep(std::time::Duration::from_millis(12));
    project.run_on(&rule, &["x"], Some("y")).text();
    assert_eq!(modified(), before, "a file that is right is left alone");
}

#[test]
fn a_link_in_an_output_folder_is_replaced_and_never_followed() {
    let project = Project::new();
    project.write("sources/file", "precious");
    fs::create_dir(project.path("y")).unwrap();
    symlink("../sources", project.path("y/sub")).unwrap();
    symlink("../x", project.path("y/top")).unwrap();
    project.run_on(&folder("cd $2; mkdir sub; echo -n new | tee top > sub/file"), &["x"], Some("y")).text();
    assert_eq!(
        ["sources/file", "x", "y/sub/file", "y/top"].map(|name| project.read(name)),
        ["precious", "one", "new", "new"]
    );
}

#[test]
fn an_output_folder_loses_its_old_files_and_keeps_the_users() {
    let project = Project::new();
    project.run_on(&folder("cd $2; mkdir a b; touch a/old b/old edited"), &["x"], Some("y")).text();
    project.write("y/edited", "mine");
    project.write("y/notes", "mine");
    let outcome = project.run_on(&folder("cd $2; touch b"), &["x"], Some("y"));
    assert!(outcome.said.contains("y/edited (and 1 more) is not part of the result"), "{}", outcome.said);
    assert!(!project.path("y/a").exists() && project.path("y/b").is_file());
    assert_eq!([project.read("y/edited"), project.read("y/notes")], ["mine", "mine"]);
}

#[test]
fn a_file_and_a_folder_do_not_replace_each_other() {
    let project = Project::new();
    project.write("y/precious", "");
    project.run_on(&shell("touch $2"), &["x"], Some("y")).fails_naming(&["cannot write y"]);
    project.run_on(&folder("true"), &["x"], Some("x")).fails_naming(&["x"]);
    assert!(project.path("y/precious").exists() && project.read("x") == "one");
    assert_eq!(fs::read_dir(project.path("")).unwrap().count(), 2, "no temporary file is left");
}

#[test]
fn pipes_are_read_and_written_and_not_replaced() {
    let project = Project::new();
    assert!(
        std::process::Command::new("mkfifo")
            .args(["from", "to"])
            .current_dir(project.path(""))
            .status()
            .unwrap()
            .success()
    );
    std::thread::scope(|scope| {
        scope.spawn(|| fs::write(project.path("from"), "piped").unwrap());
        let reader = scope.spawn(|| project.read("to"));
        project.run_on(&shell("cp $1 $2"), &["from"], Some("to")).text();
        assert_eq!(reader.join().unwrap(), "piped");
    });
    assert!(project.path("to").metadata().unwrap().file_type().is_fifo());
}

#[test]
fn a_failure_leaves_the_old_output_and_is_not_remembered() {
    let project = Project::new();
    project.write("y", "precious");
    for _ in 0..2 {
        let outcome = project.run_on(&shell("echo part > $2; echo boom >&2; exit 3"), &["x"], Some("y"));
        outcome.fails_naming(&["`step`", "exit status 3", "echo part", "\nboom"]);
    }
    project.run_on(&shell("true"), &["x"], Some("y")).fails_naming(&["`step`", "output `out`"]);
    project.run_on(&shell("mkdir $2"), &["x"], Some("y")).fails_naming(&["`out` is not a file"]);
    project.run_on(&shell("true"), &["absent"], Some("y")).fails_naming(&["op `step`: cannot read absent"]);
    assert_eq!(project.read("y"), "precious");
}

#[test]
fn an_output_that_links_to_an_input_is_that_input() {
    for script in ["ln -s $PWD/$1 $2", "ln -s $1 $2", "ln -s ../../$1 $2"] {
        assert_eq!(Project::new().run(&shell(script)).text(), "one", "{script}");
    }
    let project = Project::new();
    project.run_on(&folder("mkdir $2/sub; ln -s $1 $2/a; ln -s $PWD/$1 $2/sub/b; ln -s sub/b $2/c"), &["x"], Some("y"));
    assert!(["y/a", "y/sub/b", "y/c"].iter().all(|name| fs::read_to_string(project.path(name)).unwrap() == "one"));
    assert!(project.path("y/c").is_symlink());
}

#[test]
fn what_a_killed_build_was_writing_is_cleared_away() {
    let project = Project::new();
    let [dead, alive] =
        [0x7fff_fff0, std::process::id()].map(|id| project.write(&format!(".fud3-{id:x}-0123456789ab.tmp"), ""));
    project.run_on(&shell("cp $1 $2"), &["x"], Some("y")).text();
    assert!(!dead.exists() && alive.exists());
}
