//! The order and number of actions that run, and how a build stops.

use fud3_executor::{Error, Event, Executor, Goal, Graph, Rule};

use crate::project::*;

fn side_by_side(rules: &[Rule]) -> (Graph, Vec<Goal>) {
    let mut graph = Graph::default();
    let goals = rules.iter().map(|rule| goal(add(&mut graph, rule, vec![source("x")]), Some(&rule.op))).collect();
    (graph, goals)
}

fn most_at_once(project: &Project, change: impl Fn(&mut Rule)) -> usize {
    let rules: Vec<_> =
        (0..6).map(|n| with(named(&n.to_string(), 1, &format!("sleep 0.2; echo {n} > $2")), &change)).collect();
    let (graph, goals) = side_by_side(&rules);
    let mut now = 0;
    let mut most = 0;
    let outcome = project.build_watching(&graph, &goals, |event| match event {
        Event::Started { .. } => (now, most) = (now + 1, most.max(now + 1)),
        Event::Finished { .. } => now -= 1,
        _ => {}
    });
    outcome.text();
    most
}

#[test]
fn jobs_and_cpus_bound_what_runs_at_once() {
    assert_eq!(most_at_once(&Project::new(), |_| {}), 4);
    assert_eq!(most_at_once(&Project::new(), |rule| rule.cpus = 2), 2);
    assert_eq!(most_at_once(&Project::new(), |rule| rule.cpus = 99), 1);
    assert_eq!(most_at_once(&Project::new(), |rule| rule.console = true), 1);
}

#[test]
fn commands_are_offered_the_spare_jobs() {
    let script = "fds=${MAKEFLAGS% -- *}; fds=${fds##*=}; read -n 3 -t 5 tokens <&${fds%,*}; echo -n $tokens >&${fds#*,}; echo ${#tokens} > $2";
    assert_eq!(Project::new().run(&shell(script)).text(), "3\n");
}

#[test]
fn the_longest_path_starts_first() {
    let mut project = Project::new();
    project.options.jobs = Some(1);
    let (mut graph, mut goals) = side_by_side(&[named("short", 1, "touch $2")]);
    let long = add(&mut graph, &named("long", 1, "echo > $2"), vec![source("x")]);
    goals.push(goal(add(&mut graph, &named("after", 1, "cp $1 $2"), vec![long]), None));
    add(&mut graph, &named("unneeded", 1, "false"), vec![source("absent")]);
    assert_eq!(project.build(&graph, &goals).ran, ["long", "short", "after"]);
}

#[test]
fn actions_with_one_key_run_once() {
    let project = Project::new();
    let (graph, goals) = side_by_side(&["a", "b", "c"].map(|op| named(op, 1, "cp $1 $2")));
    assert_eq!(project.build(&graph, &goals).ran, ["a"]);
    assert_eq!(project.read("c"), "one");
}

#[test]
fn nothing_runs_twice_in_a_build_that_is_planned_in_rounds() {
    let project = Project::new();
    let mut executor = Executor::new(project.options.clone()).unwrap();
    let mut graph = Graph::default();
    let mut file = source("x");
    let mut started = 0;
    for round in 1..=3 {
        file = add(&mut graph, &with(shell("cat $1 $1 > $2"), |rule| rule.cache = false), vec![file]);
        let mut count = |event: Event| started += usize::from(matches!(event, Event::Started { .. }));
        let built = executor.build(&graph, &[goal(file.clone(), None)], &mut count).unwrap();
        assert_eq!((executor.read(&built[0]).unwrap().len(), started), (3 << round, round));
    }
    assert_eq!(executor.sources(), [project.path("x")]);
}

#[test]
fn an_action_stopped_by_another_s_failure_runs_again() {
    let project = Project::new();
    let (graph, goals) = side_by_side(&[named("slow", 1, "touch $2; sleep 600"), named("bad", 1, "sleep 0.1; false")]);
    for _ in 0..2 {
        let outcome = project.build(&graph, &goals);
        assert!(matches!(&outcome.result, Err(Error::Failed(failures)) if failures.len() == 1));
        assert_eq!(outcome.ran, ["slow", "bad"]);
    }
}

#[test]
fn keeping_going_finishes_all_that_can_be() {
    let mut project = Project::new();
    (project.options.keep_going, project.options.jobs) = (true, Some(1));
    let rules = [named("bad", 1, "exit 1"), named("worse", 1, "kill -9 $$"), named("good", 1, "cp $1 $2")];
    let (mut graph, mut goals) = side_by_side(&rules);
    goals.push(goal(add(&mut graph, &named("blocked", 1, "cp $1 $2"), vec![goals[0].artifact.clone()]), None));
    let outcome = project.build(&graph, &goals);
    outcome.fails_naming(&["`bad`", "`worse`", "SIGKILL"]);
    assert_eq!((outcome.ran.len(), project.read("good")), (3, "one".into()));
}

#[test]
fn cancelling_stops_a_command() {
    let project = Project::new();
    let (graph, goals) = side_by_side(&[shell("touch $2; sleep 600")]);
    let cancel = |event: &Event| {
        if let Event::Tick = event {
            project.options.cancel.cancel();
        }
    };
    assert!(matches!(project.build_watching(&graph, &goals, cancel).result, Err(Error::Cancelled)));
    assert!(!project.path("step").exists());
}

#[test]
fn checking_determinism_names_every_op_that_differs() {
    let mut project = Project::new();
    project.options.check_determinism = true;
    let (mut graph, mut goals) =
        side_by_side(&[named("steady", 1, "cp $1 $2"), named("folder", 1, "pwd | cksum > $2")]);
    let dice = named("dice", 1, "echo $RANDOM$RANDOM$RANDOM > $2");
    goals.push(goal(add(&mut graph, &dice, vec![goals[1].artifact.clone()]), None));
    let Err(Error::Failed(failures)) = project.build(&graph, &goals).result else { panic!("two ops differ") };
    assert_eq!(failures.iter().map(|failure| &failure.op).collect::<Vec<_>>(), ["folder", "dice"]);
}

#[test]
fn a_rule_that_makes_no_sense_is_refused() {
    let project = Project::new();
    project.run(&named("step", 2, "true")).fails_naming(&["`step`", "input"]);
    project.run(&with(shell("true"), |rule| rule.outputs[0].name = "../x".into())).fails_naming(&["../x"]);
    project.run(&crate::natives::native("absent")).fails_naming(&["no native called `absent`"]);
}

#[test]
fn the_files_in_an_input_folder_are_among_those_to_watch() {
    let project = Project::new();
    project.write("lib/sub/file", "");
    let mut executor = Executor::new(project.options.clone()).unwrap();
    let mut graph = Graph::default();
    let goals = [goal(add(&mut graph, &shell("false"), vec![source("lib")]), None)];
    executor.build(&graph, &goals, &mut |_| {}).unwrap_err();
    assert_eq!(executor.sources(), ["lib", "lib/sub", "lib/sub/file"].map(|name| project.path(name)));
}
