//! What a command can see and do.

use std::net::TcpListener;
use std::time::Duration;

use fud3_executor::{Command, Graph, Piece, Redirect, Stream};

use crate::project::*;

/// Whether this kernel has every layer. If not, the build must have said so.
pub fn is_confined(project: &Project) -> bool {
    let is_weaker = project.run(&shell("touch $2")).said.contains("the sandbox is weaker here");
    assert!(
        !(is_weaker && cfg!(target_os = "linux") && std::env::var_os("CI").is_some()),
        "CI needs the whole sandbox"
    );
    if is_weaker {
        eprintln!("skipped: this kernel lacks part of the sandbox");
    }
    !is_weaker
}

#[test]
fn an_undeclared_file_cannot_be_read_and_the_error_says_what_to_do() {
    let mut project = Project::new();
    let absolute = shell(&format!("cat {} > $2", project.write("extra", "extra").display()));
    project.run(&shell("cat extra > $2")).fails_naming(&["needs = [./extra]"]);
    if is_confined(&project) {
        project.run(&absolute).fails_naming(&["needs = [./extra]"]);
        project.options.sandbox = false;
        assert_eq!(project.run(&absolute).text(), "extra");
        project.options.sandbox = true;
        project.run(&absolute).fails_naming(&["extra"]);
    }
}

#[test]
fn a_tool_beside_the_project_does_not_open_it_up() {
    let project = Project::new();
    for tool in ["../bin/peek", "bin/peek", "../peek"] {
        let program = project.write(tool, format!("#!/bin/sh\necho ran; cat {}", project.path("x").display()));
        let mut tool = fud3_executor::Tool::new("peek");
        tool.program = program.canonicalize().unwrap().display().to_string();
        let rule = with(shell(&format!("{} > $2 || true", tool.program)), |rule| rule.tools = vec![tool]);
        if is_confined(&Project::new()) {
            project.run(&rule).fails_naming(&["looked for x", "x: Permission denied"]);
        }
    }
}

#[test]
fn sources_cannot_be_changed() {
    let project = Project::new();
    project.run(&shell("echo damage >> $1; touch $2")).text();
    if is_confined(&project) {
        project.run(&shell(&format!("echo damage >> {}", project.path("x").display()))).fails_naming(&["denied"]);
    }
    assert_eq!(project.read("x"), "one");
}

#[test]
fn the_environment_is_a_fixed_set() {
    let env = Command::Exec {
        words: vec![vec![Piece::Text("env".into())]],
        redirects: vec![Redirect::Write(Stream::Stdout, vec![Piece::Output(0)])],
    };
    let rule = with(shell(""), |rule| (rule.commands, rule.env) = (vec![env], vec![("GIVEN".into(), "yes".into())]));
    let seen = Project::new().run(&rule).text();
    let mut names: Vec<_> = seen.lines().map(|line| line.split_once('=').unwrap().0).collect();
    names.sort();
    assert_eq!(names, ["CARGO_MAKEFLAGS", "GIVEN", "HOME", "LC_ALL", "MAKEFLAGS", "PATH", "TMPDIR"]);
}

#[test]
fn the_network_must_be_declared() {
    let project = Project::new();
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port();
    for protocol in ["tcp", "udp"] {
        let rule = shell(&format!("exec 3<>/dev/{protocol}/127.0.0.1/{port}; touch $2"));
        project.run(&with(rule.clone(), |rule| rule.network = true)).text();
        assert!(!is_confined(&Project::new()) || project.run(&rule).result.is_err());
    }
}

#[test]
fn a_folder_that_is_used_again_is_as_new() {
    let mut project = Project::new();
    project.options.jobs = Some(1);
    let look = "touch $2; find . | sort > $2; ";
    let mut graph = Graph::default();
    let messes = [
        "mkdir -p a/b; touch a/b/c $HOME/h $TMPDIR/t .fud3/in/i; chmod 0 a/b",
        "rmdir $TMPDIR",
        "chmod 555 $HOME",
        "rmdir $HOME; ln -s /usr $HOME",
        "true",
    ];
    let goals = messes.map(|mess| goal(add(&mut graph, &shell(&format!("{look}{mess}")), vec![source("x")]), None));
    let listings = project.build(&graph, &goals).result.unwrap();
    assert!(listings.iter().all(|listing| *listing == listings[0]), "{listings:?}");
}

#[test]
fn steps_can_each_build_a_program_and_run_it() {
    let mut project = Project::new();
    project.options.jobs = Some(16);
    let mut graph = Graph::default();
    let build = shell("echo \"#!/bin/sh\necho $1\" > $2; chmod +x $2");
    let goals: Vec<_> = (0..40)
        .map(|n| {
            project.write(&format!("in/{n}"), "");
            let program = add(&mut graph, &build, vec![source(&format!("in/{n}"))]);
            goal(add(&mut graph, &shell("$1 > $2"), vec![program]), None)
        })
        .collect();
    assert_eq!(project.build(&graph, &goals).text(), (0..40).map(|n| format!("in/{n}\n")).collect::<String>());
}

#[test]
fn commands_without_a_shell_redirect_as_a_shell_would() {
    let project = Project::new();
    project.write("-a b; c", "echo out; echo err >&2; cat");
    let word = |text: &str| vec![Piece::Text(text.into())];
    let append = Redirect::Append(Stream::Stdout, vec![Piece::Output(0)]);
    let commands = vec![
        Command::Exec { words: vec![word("cd"), word(".")], redirects: Vec::new() },
        Command::Exec { words: vec![word("echo"), word("$first")], redirects: vec![append.clone()] },
        Command::Exec {
            words: vec![word("sh"), vec![Piece::Input(0)]],
            redirects: vec![Redirect::Read(vec![Piece::Input(1)]), append, Redirect::Merge(Stream::Stderr)],
        },
    ];
    let rule = with(shell(""), |rule| rule.commands = commands);
    assert_eq!(project.run_on(&rule, &["-a b; c", "x"], None).text(), "$first\nout\nerr\none");
}

#[test]
fn what_a_command_leaves_running_is_ended() {
    let project = Project::new();
    if is_confined(&project) {
        let pid = project.run(&shell("set -m; sleep 60 & echo -n $! > $2")).text();
        assert!(!std::path::Path::new("/proc").join(pid).exists());
    }
}

#[test]
fn a_timeout_ends_the_command_and_shows_its_output() {
    let rule = with(shell("echo begun; sleep 600"), |rule| rule.timeout = Some(Duration::from_millis(700)));
    Project::new().run(&rule).fails_naming(&["timed out", "700ms", "\nbegun"]);
}

#[test]
fn a_kept_folder_has_a_script_that_fails_the_same_way() {
    let mut project = Project::new();
    project.options.keep = Some("kept here".into());
    let rule = with(shell("echo \"$WORD $(cat $1)\"; exit 3"), |rule| rule.env = vec![("WORD".into(), "it's".into())]);
    for script in ["kept here/step-1/rerun.sh", "kept here/step-2/rerun.sh"] {
        project.run(&rule).fails_naming(&[script]);
        let again = std::process::Command::new("sh").arg("-e").arg(project.path(script)).output().unwrap();
        assert_eq!((again.status.code(), &again.stdout[..]), (Some(3), &b"it's one\n"[..]));
    }
}

#[test]
fn commands_never_run_under_a_path_that_make_would_refuse() {
    let mut project = Project::new();
    project.options.cache = project.root.path().join("my cache");
    project.run(&shell("seq 1000 > $2; [[ $PWD != *' '* ]]")).text();
}
