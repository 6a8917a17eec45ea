//! From command literals and op bodies to rules.

use std::time::Duration;

use expect_test::expect;
use fud3_executor::{Command, Piece};

use super::{Project, STATES, assert_mentions, parse_goal};
use crate::Library;

fn op_with(body: &str) -> Project {
    let mut library = Library::new();
    library.add_native("copy", "{ src : Readable; out : File; }");
    let declarations = "option word : String = \"w\"; tool t { version = [\"-V\"]; }";
    Project::with_library(library, &format!("{STATES}{declarations} op o (src : a) -> (out : b) {{ {body} }}"))
}

fn lowered(run: &str) -> String {
    op_with(&format!("run = {run};")).actions("x.a >b")
}

#[test]
fn a_command_without_shell_syntax_starts_no_shell() {
    let runs = [
        r#"`sort -k ${2} -I${./inc}/x ${["a b", ""]} ${[]} < ${src} > ${out} 2>&1`"#,
        r#"`${tools.t} 'a $b' "" "c ${src}" >> ${out}; cp a b`"#,
        "[`one \\\n two`, `${`three ${1}`} >&2`]",
        r#"`tool ${2} >${out} 2> /dev/null`"#,
        "[native.copy { inherit src out; }, ``]",
    ];
    expect![[r#"
        o: [sort][-k][2][-I<inc>/x][a b][] <[<x.a>] Stdout>[<out.b>] Stderr>&
        o: [<tool t>][a $b][][c <x.a>] Stdout>>[<out.b>]; [cp][a][b]
        o: [one][two]; [three][1] Stdout>&
        o: [tool][2] Stdout>[<out.b>] Stderr>[/dev/null]
        o: native copy ["out", "src"]
    "#]]
    .assert_eq(&runs.map(lowered).concat());
}

#[test]
fn anything_else_goes_to_bash() {
    for run in [
        "a | b", "a && b", "a *", "a $HOME", "a \"$x\"", "X=1 a", "cd d; a", "echo a", "a ~", "a 3> f", "a${2}> f",
        "> f",
    ] {
        assert_mentions(&lowered(&format!("`{run}`")), &["o: bash "]);
    }
}

#[test]
fn bare_programs_are_found_wherever_a_command_can_start() {
    let run = r#"`X="a b" one | two>f; if ! three; then echo "$(four no)"; fi; < f five && xargs -0 six; ${"seven"} | ./made`"#;
    let build = op_with(&format!("run = {run};")).lower(&parse_goal("x.a >b"));
    let tools = &build.graph.iter().next().unwrap().1.rule.tools;
    let names: Vec<_> = tools.iter().map(|tool| &*tool.program).collect();
    assert_eq!(names, ["five", "four", "one", "seven", "six", "three", "two", "xargs"]);
    let build = op_with("run = `timeout 5 slow`;").lower(&parse_goal("x.a >b"));
    assert_eq!(build.graph[build.steps[0]].rule.tools[0].program, "slow");
}

#[test]
fn bare_programs_are_found_in_the_commands_that_others_run() {
    for run in ["bash -c 'inner'", "sh -c 'inner a b'", r#"eval "inner a""#, "find . -exec inner {} +"] {
        let build = op_with(&format!("run = `{run}`;")).lower(&parse_goal("x.a >b"));
        assert!(build.graph[build.steps[0]].rule.tools.iter().any(|tool| tool.program == "inner"), "{run}");
    }
}

/// What real bash prints for a script whose values are all text.
fn printed(script: &str, word: &str) -> String {
    let mut project = op_with(&format!("run = `{script}`;"));
    project.set(&[("word", word)]);
    let build = project.lower(&parse_goal("x.a >b"));
    let Command::Shell { script, parameters } = &build.graph.iter().next().unwrap().1.rule.commands[0] else {
        panic!("`{script}` needs no shell");
    };
    let arguments = parameters.iter().flatten().map(|piece| match piece {
        Piece::Text(text) => text,
        _ => panic!("{piece:?} is no text"),
    });
    let output = std::process::Command::new("bash").args(["-ec", script, "bash"]).args(arguments).output().unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_value_is_one_argument_under_any_quoting() {
    let word = r#" a  $(echo no) `echo no` "q" 'q' * \ ; é"#;
    for (script, expected) in [
        (r#"printf [%s] W "<W>" '<W>' $'<W\t>' -xW"#, "[W][<W>][<W>][<W\t>][-xW]"),
        (r#"printf [%s] "$(printf %s W)" "$(printf %s 'W')""#, "[W][W]"),
        (r#"printf [%s] "<${[config.word, "2"]}>" '${["1", "2"]}'"#, "[<W][2>][1][2]"),
        ("f() { printf [%s] W $1; }; f own", "[W][own]"),
        ("set -- x y; shift; printf [%s] W $1", "[W][y]"),
        (r#"printf [%s] ${`$`}W "${`$`}W""#, "[$W][$W]"),
        ("printf %s $(( 1 - ${-2} )) # it's W\nprintf [%s] W", "3[W]"),
        ("printf %s ${range 1 13}", "123456789101112"),
    ] {
        assert_eq!(printed(&script.replace('W', "${config.word}"), word), expected.replace('W', word), "{script}");
    }
}

#[test]
fn a_spliced_command_cannot_open_arithmetic_around_text() {
    let project = op_with("run = `echo ${`$((`} ${config.word} ))`;");
    assert_mentions(&project.refusal("x.a >b"), &["only an Int", "build.fud:"]);
    let project = op_with("run = `time ${native.copy { inherit src out; }}`;");
    assert_mentions(&project.refusal("x.a >b"), &["native", "list of commands"]);
}

#[test]
fn every_field_of_a_body_reaches_the_rule() {
    let project = op_with(
        r#"
        run = `cc -I${./inc} ${./lib} ${src}`; needs = [./lib, ./more]; searches = [./inc]; depfile = "d.d";
        env = { A = 1; B = ["x", "y"]; }; network = true; cache = false; console = true; cpus = 2; timeout = 1.5;
        pass-env = ["L", "M=1"];"#,
    );
    assert_eq!(project.actions("x.a >b"), "o: [cc][-I<search inc>][<lib>][<x.a>]\n");
    let build = project.lower(&parse_goal("x.a >b"));
    let action = build.graph.iter().next().unwrap().1;
    let rule = &action.rule;
    assert_eq!(action.inputs.len(), 3);
    assert_eq!(rule.env, [("A".into(), "1".into()), ("B".into(), "x y".into())]);
    assert_eq!(rule.pass_env, ["L", "M=1"]);
    assert_eq!((rule.network, rule.cache, rule.console, rule.cpus), (true, false, true, 2));
    assert_eq!((rule.timeout, rule.depfile.as_deref()), (Some(Duration::from_millis(1500)), Some("d.d")));
    assert_mentions(&op_with("run = `a`; cpus = 0;").refusal("x.a >b"), &["`cpus`", "op `o`"]);
}

#[test]
fn a_variable_that_names_a_file_is_exported() {
    let actions = op_with("run = `make`; env = { DATA = ./d.json; };").actions("x.a >b");
    assert_eq!(actions, "o: bash export DATA=\"${1}\"\nmake -- [<d.json>]\n");
}

#[test]
fn a_tools_option_may_hold_arguments_or_a_path_with_spaces() {
    let mut project = op_with("run = `${tools.t} x`;");
    assert_eq!(project.actions("x.a >b"), "o: [<tool t>][x]\n");
    project.set(&[("t.exe", "other -W 'a b'")]);
    assert_eq!(project.actions("x.a >b"), "o: [<tool other>][-W][a b][x]\n");
    project.write("my tools/t", "");
    project.set(&[("t.exe", "my tools/t")]);
    assert_eq!(project.actions("x.a >b"), "o: [<tool my tools/t>][x]\n");
    assert_eq!(project.workspace.check_options(), []);
}
