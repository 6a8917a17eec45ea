//! What makes an action run again, and what does not.

use std::fs::{self, File};
use std::time::Duration;

use fud3_executor::{Command, Event, Graph, Piece, Redirect, Rule, Stream, Tool};

use crate::project::*;

const COPY: &str = "cat $1 > $2";

/// Waits until the hashes of the files written so far can be remembered.
fn settle() {
    std::thread::sleep(Duration::from_millis(80));
}

#[test]
fn only_content_matters() {
    let project = Project::new();
    let rule = shell(COPY);
    assert_eq!(project.run(&rule).why, ["it has no earlier result"]);
    project.write("x", "one");
    assert!(project.run(&rule).ran.is_empty());
    project.write("x", "two");
    let edited = project.run(&rule);
    assert_eq!((edited.text(), edited.why), ("two".into(), vec!["x changed".into()]));
    project.write("x", "one");
    let undone = project.run(&rule);
    assert_eq!((undone.text(), undone.ran.len()), ("one".into(), 0));
}

#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    let project = Project::new();
    let rule = shell(COPY);
    let modified = project.path("x").metadata().unwrap().modified().unwrap();
    settle();
    project.run(&rule).text();
    for text in ["two", "six"] {
        File::open(project.write("x", text)).unwrap().set_modified(modified).unwrap();
        assert_eq!(project.run(&rule).text(), text);
    }
}

#[test]
fn an_input_edited_after_it_was_hashed_spoils_no_key() {
    let project = Project::new();
    let rule = shell(COPY);
    let mut graph = Graph::default();
    let goals = [goal(add(&mut graph, &rule, vec![source("x")]), None)];
    let edit = |event: &Event| drop(matches!(event, Event::Started { .. }).then(|| project.write("x", "two")));
    assert_eq!(project.build_watching(&graph, &goals, edit).text(), "two");
    project.write("x", "one");
    assert_eq!(project.run(&rule).text(), "one");
}

#[test]
fn an_input_that_never_settles_is_an_error() {
    let project = Project::new();
    let mut graph = Graph::default();
    let goals = [goal(add(&mut graph, &shell(COPY), vec![source("x")]), None)];
    let edit = |event: &Event| {
        if let Event::Started { .. } = event {
            project.write("x", project.read("x") + "!");
        }
    };
    project.build_watching(&graph, &goals, edit).fails_naming(&["x keeps changing"]);
}

#[test]
fn the_command_and_the_environment_are_in_the_key() {
    let project = Project::new();
    let rule = |flag, word: &str| {
        with(shell(&format!("echo {flag} $WORD > $2")), |rule| rule.env = vec![("WORD".into(), word.into())])
    };
    assert_eq!(project.run(&rule("-e", "p")).text(), "p\n");
    let outcome = project.run(&rule("-e", "q"));
    assert_eq!((outcome.text(), outcome.why), ("q\n".into(), vec!["the variable WORD changed".into()]));
    let outcome = project.run(&rule("-n", "q"));
    assert_eq!(outcome.text(), "q");
    assert_eq!(outcome.why, ["the command changed from `-c echo -e` to `-c echo -n`"]);
}

pub fn exec(first: Piece) -> Rule {
    let redirects = vec![Redirect::Write(Stream::Stdout, vec![Piece::Output(0)])];
    with(shell(""), |rule| rule.commands = vec![Command::Exec { words: vec![vec![first]], redirects }])
}

fn with_toolchain() -> Project {
    let mut project = Project::new();
    let mut path = project.options.project.with_file_name("kit/bin:").into_os_string();
    path.push(&project.options.path);
    project.options.path = path;
    project
}

#[test]
fn a_changed_tool_runs_again_however_it_is_named() {
    let project = with_toolchain();
    let declared = with(exec(Piece::Tool(0)), |rule| rule.tools = vec![Tool::new("greet")]);
    let in_shell = with(shell("greet > $2"), |rule| rule.tools = vec![Tool::new("greet")]);
    for rule in [declared, in_shell, exec(Piece::Text("greet".into()))] {
        for word in ["old", "new"] {
            project.write("../kit/bin/greet", format!("#!/bin/sh\necho {word}"));
            assert_eq!(project.run(&rule).text().trim(), word);
        }
    }
}

#[test]
fn the_interpreter_of_a_script_among_the_inputs_is_a_tool() {
    let project = with_toolchain();
    project.write("script", "#!/usr/bin/env snake");
    for word in ["old", "new"] {
        project.write("../kit/bin/snake", format!("#!/bin/sh\necho {word}"));
        assert_eq!(project.run_on(&exec(Piece::Input(0)), &["script"], None).text().trim(), word);
    }
}

#[test]
fn a_wrapper_is_known_by_its_version() {
    let project = with_toolchain();
    project.write("../kit/bin/wrapper", "#!/bin/sh\ncat \"${0%/*}/../share/version\"");
    let mut tool = Tool::new("wrapper");
    tool.version = Some(vec!["--version".into()]);
    let rule = with(exec(Piece::Tool(0)), |rule| rule.tools = vec![tool]);
    for (version, why) in [("1", "it has no earlier result"), ("2", "the tool wrapper changed")] {
        project.write("../kit/share/version", version);
        let outcome = project.run(&rule);
        assert_eq!((outcome.text(), outcome.why), (version.into(), vec![why.into()]));
    }
}

#[test]
fn missing_tools_are_named_before_anything_starts() {
    let project = Project::new();
    let mut tool = Tool::new("absent-tool");
    tool.install = Some("install its-package".into());
    let mut graph = Graph::default();
    let first = add(&mut graph, &shell(COPY), vec![source("x")]);
    let last =
        add(&mut graph, &with(exec(Piece::Text("absent-too".into())), |rule| rule.tools = vec![tool]), vec![first]);
    let outcome = project.build(&graph, &[goal(last, None)]);
    outcome.fails_naming(&["`absent-tool`", "its-package", "`absent-too`"]);
    assert!(outcome.ran.is_empty());
}

#[test]
fn every_change_in_an_input_folder_is_seen() {
    let project = Project::new();
    let rule = shell("cat $(find -L $1 -type f | sort) > $2");
    let run = || project.run_on(&rule, &["lib"], None).text();
    for (name, text, wanted) in [("lib/1", "a", "a"), ("lib/sub/2", "b", "ab"), ("lib/1", "c", "cb")] {
        project.write(name, text);
        assert_eq!(run(), wanted);
    }
    fs::remove_dir_all(project.path("lib/sub")).unwrap();
    std::os::unix::fs::symlink("../x", project.path("lib/link")).unwrap();
    std::os::unix::fs::symlink("..", project.path("lib/loop")).unwrap();
    assert_eq!(project.run_on(&shell("cat $1/loop/x > $2"), &["lib"], None).text(), "one");
    fs::remove_file(project.path("lib/loop")).unwrap();
    std::os::unix::fs::symlink("nowhere", project.path("lib/dangling")).unwrap();
    assert_eq!(run(), "cone");
    project.write("x", "two");
    assert_eq!(run(), "ctwo");
}

#[test]
fn an_unchanged_output_stops_the_rebuild() {
    let project = Project::new();
    let mut graph = Graph::default();
    let head = add(&mut graph, &named("head", 1, "head -c 3 $1 > $2"), vec![source("x")]);
    let goals = [goal(add(&mut graph, &shell(COPY), vec![head]), None)];
    assert_eq!(project.build(&graph, &goals).ran, ["head", "step"]);
    project.write("x", "one more");
    assert_eq!(project.build(&graph, &goals).ran, ["head"]);
}

/// Includes `h` from the first of two folders that has it, as a compiler would.
fn includer() -> Rule {
    let script = "for h in first/h second/h; do [ -f $h ] && break; done; cat $h > $2; echo \"out: $PWD/$h\" > deps";
    with(shell(script), |rule| {
        rule.searches = vec!["first".into(), "second".into()];
        rule.depfile = Some("deps".into());
    })
}

#[test]
fn a_search_depends_on_its_listing_and_on_what_was_read() {
    let project = Project::new();
    let rule = includer();
    project.write("second/unread", "");
    for (name, text, why) in [
        ("second/h", "1", "it has no earlier result"),
        ("second/h", "2", "second/h changed"),
        ("first/h", "3", "first changed"),
    ] {
        project.write(name, text);
        let outcome = project.run(&rule);
        assert_eq!((outcome.text(), outcome.why), (text.into(), vec![why.into()]));
    }
    project.write("second/unread", "edited");
    assert!(project.run(&rule).ran.is_empty());
    let undeclared = with(includer(), |rule| rule.depfile = None);
    project.run(&undeclared).text();
    project.write("first/h", "4");
    assert_eq!(project.run(&undeclared).text(), "4");
    project.run(&with(includer(), |rule| rule.depfile = Some("other".into()))).fails_naming(&["depfile `other`"]);
}

#[test]
fn checkouts_share_a_result_only_if_what_was_read_matches() {
    let rule = includer();
    let first = Project::new();
    first.write("second/h", "same");
    first.run(&rule).text();
    for (header, runs) in [("other", 1), ("same", 0)] {
        let mut second = Project::new();
        second.options.cache = first.options.cache.clone();
        second.write("second/h", header);
        let outcome = second.run(&rule);
        assert_eq!((outcome.text(), outcome.ran.len()), (header.into(), runs));
    }
}

#[test]
fn outside_files_keep_their_neighbours_and_hide_their_origin() {
    let project = Project::new();
    let rule = named("step", 2, "cat $(dirname $1)/b > $3; echo \" $1\" >> $3");
    for (folder, runs) in [("here", 1), ("there", 0)] {
        let names = ["a", "b"].map(|name| format!("../{folder}/{name}"));
        names.iter().for_each(|name| drop(project.write(name, "text")));
        let outcome = project.run_on(&rule, &[&names[0], &names[1]], None);
        assert_eq!((outcome.text(), outcome.ran.len()), ("text .fud3/in/a\n".into(), runs));
    }
}

#[test]
fn forced_and_uncached_actions_always_run() {
    let mut project = Project::new();
    let uncached = with(shell(COPY), |rule| rule.cache = false);
    for _ in 0..2 {
        assert_eq!(project.run(&uncached).why, ["it is never cached"]);
    }
    let stamp = shell("echo $RANDOM$RANDOM$RANDOM > $2");
    let first = project.run(&stamp).text();
    project.options.force_rebuild = true;
    let forced = project.run(&stamp).text();
    project.options.force_rebuild = false;
    assert_ne!(forced, first);
    assert_eq!(project.run(&stamp).text(), forced);
}

#[test]
fn a_cached_action_shows_its_log_again() {
    let project = Project::new();
    for script in ["echo careful >&2; touch $2", "seq 1000; touch $2"] {
        let first = project.run(&shell(script));
        let second = project.run(&shell(script));
        assert!(second.ran.is_empty() && !second.said.is_empty() && first.said.contains(&second.said));
    }
}
