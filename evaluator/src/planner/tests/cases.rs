//! One test for each rule of planning.

use super::*;

fn small() -> World {
    let mut world = World::new(8);
    world.add("twice", &[0], &[0], 1);
    world.add("negate", &[0], &[0], 1);
    world.add("one", &[0], &[1], 1);
    world.add("other", &[0], &[1], 1);
    world.add("join", &[1, 1], &[2], 1);
    world.add("last", &[0], &[3], 1);
    world.add("stray", &[4], &[5], 1);
    world.add("blend", &[0, 4], &[6], 1);
    world.add("split", &[3], &[7, 7], 1);
    world
}

#[track_caller]
fn assert_answer(world: &World, inputs: &[usize], wanted: &[usize], through: &[&str], expected: &str) {
    let answer = world.answer(&world.request(inputs, wanted, through));
    assert!(answer.starts_with(expected), "{answer}");
}

#[test]
fn a_tie_goes_to_the_op_declared_first() {
    assert_answer(&small(), &[0], &[1], &[], "one(x)");
}

#[test]
fn a_free_op_is_not_used_in_vain() {
    let mut world = World::new(2);
    world.add("free", &[0], &[0], 0);
    world.add("make", &[0], &[1], 1);
    assert_answer(&world, &[0], &[1], &[], "make(x)");
}

#[test]
fn through_ops_run_in_order_and_as_often_as_named() {
    let world = small();
    assert_answer(&world, &[0], &[3], &["twice", "negate"], "last(negate(twice(x)))");
    assert_answer(&world, &[0], &[0], &["negate", "twice", "negate"], "negate(twice(negate(x)))");
    assert_eq!(world.plan(&world.request(&[0], &[0], &["twice"; 40])).steps.len(), 40);
}

#[test]
fn every_reader_takes_the_output_of_a_through_op() {
    assert_answer(&small(), &[0], &[1, 3], &["twice"], "one(twice(x)) last(twice(x))");
}

#[test]
fn like_ports_take_their_files_in_order() {
    let world = small();
    assert_answer(&world, &[1, 1], &[2], &[], "join(x y)");
    assert_answer(&world, &[0, 0], &[2], &[], "join(one(x) one(y))");
    assert_answer(&world, &[0], &[2], &["other", "one"], "join(other(x) one(x))");
    assert_answer(&world, &[0, 0], &[1, 1], &[], "one(x) one(y)");
    assert_answer(&world, &[3], &[7, 7], &[], "split(x) split(x)'");
}

#[test]
fn a_bind_overrides_the_order_and_lets_ports_share_a_file() {
    let world = small();
    let bind = |port, input| Bind { op: world.id("join"), port, origin: Origin::Input(input) };
    let swapped = Request { binds: vec![bind(0, 1)], ..world.request(&[1, 1], &[2], &[]) };
    assert_eq!(world.answer(&swapped), "join(y x)");
    let shared = Request { binds: vec![bind(0, 0), bind(1, 0)], ..world.request(&[1], &[2], &[]) };
    assert_eq!(world.answer(&shared), "join(x x)");
}

#[test]
fn a_choice_that_remains_is_reported_with_the_binds_that_settle_it() {
    let world = small();
    let mut request = world.request(&[0, 0], &[1, 3], &[]);
    let plan = world.plan(&request);
    assert_eq!(world.show(&plan), "one(x) last(y)");
    let op = world.id("one");
    let origins = vec![Origin::Input(0), Origin::Input(1)];
    assert_eq!(plan.ambiguities, [Ambiguity { op, port: 0, origins }]);

    request.binds.push(Bind { op, port: 0, origin: Origin::Input(1) });
    let plan = world.plan(&request);
    assert_eq!((world.show(&plan).as_str(), plan.ambiguities.len()), ("one(y) last(x)", 0));
}

#[test]
fn the_first_guess_that_gives_a_plan_is_taken() {
    let world = small();
    let mut request = world.request(&[0], &[5], &[]);
    request.inputs[0].push(kind(4, &[]));
    assert_eq!(world.plan(&request).input_guesses, [1]);
}

#[test]
fn a_preferred_op_is_used_where_it_fits() {
    let world = small();
    let answer = |wanted, through| {
        world.answer(&Request { prefer: vec![world.id("other")], ..world.request(&[0], &[wanted], through) })
    };
    assert_eq!([answer(1, &[]), answer(3, &[]), answer(1, &["one"])], ["other(x)", "last(x)", "one(x)"]);
}

#[test]
fn a_preferred_op_is_not_added_beside_one_that_was_asked_for() {
    let mut world = small();
    world.add("compare", &[1, 1], &[1], 1);
    let request = Request { prefer: vec![world.id("other"), world.id("twice")], ..world.request(&[0], &[1], &["one"]) };
    assert_eq!(world.answer(&request), "one(x)");
}

fn tagged() -> World {
    let mut world = World::new(4);
    world.add("compile", &[0], &[1], 1).tags = vec![(A, TagRule::Any)];
    world.add("tune", &[1], &[1], 1).tags = vec![(B, TagRule::Computed(vec![B]))];
    world.add("profile", &[1], &[2], 1).demands = vec![(A, 1)];
    world.add("ship", &[1], &[3], 1).demands = vec![(A, 0)];
    world
}

#[test]
fn a_demand_travels_back_to_an_any() {
    let world = tagged();
    let plan = world.plan(&world.request(&[0], &[2], &["tune"]));
    assert_eq!(world.show(&plan), "profile(tune(compile(x)))");
    assert_eq!(plan.steps[0].tags, [(A, 1)]);
}

#[test]
fn demands_that_differ_get_a_step_each() {
    let world = tagged();
    assert_eq!(world.plan(&world.request(&[0], &[2, 3], &[])).steps.len(), 4);
}

#[test]
fn a_broken_when_matters_only_to_a_plan_that_uses_it() {
    let mut world = small();
    world.add("broken", &[0], &[3], 2);
    world.only_when(&[], std::ops::RangeInclusive::new(1, 0));
    assert_answer(&world, &[0], &[3], &[], "last(x)");
    assert_answer(&world, &[0], &[3], &["broken"], "broken is broken");
}

/// Plans round by round, giving each late tag the next of `values`.
fn run_late(world: &World, values: &[i64]) -> String {
    let mut request = world.request(&[0], &[2], &[]);
    for &value in values {
        let plan = world.plan(&request);
        let End::Waiting(late) = &plan.end else { panic!("{} needs no value", world.show(&plan)) };
        assert_eq!(late[..], [(plan.steps.len() - 1, A)]);
        request.done = plan.steps;
        request.done.last_mut().unwrap().tags.push((A, value));
    }
    world.answer(&request)
}

fn looping(ends_on: PortTag, range: std::ops::RangeInclusive<i64>) -> World {
    let mut world = World::new(3);
    world.add("read", &[0], &[1], 1).tags = vec![(A, TagRule::Late)];
    world.add("halve", &[1], &[1], 1).tags = vec![(A, TagRule::Late), (B, TagRule::Computed(vec![B]))];
    world.only_when(&[A], 2..=i64::MAX);
    world.add("end", &[1], &[2], 1);
    world.only_when(&[ends_on], range);
    world
}

#[test]
fn late_tags_drive_a_loop() {
    let world = looping(A, 1..=1);
    assert_eq!(run_late(&world, &[1]), "end(read(x))");
    assert_eq!(run_late(&world, &[9, 4, 2, 1]), "end(halve(halve(halve(read(x)))))");
    assert!(run_late(&world, &[2, 0]).starts_with("no plan: the `when` of `end` does not hold with `i0.a = 0`"));
}

#[test]
fn a_plan_may_count_on_several_laps_ahead() {
    assert_eq!(run_late(&looping(B, 3..=3), &[9, 9, 9]), "end(halve(halve(halve(read(x)))))");
}

#[test]
fn a_missing_plan_is_explained() {
    let world = small();
    let gap = "no plan makes `s6` from `s0`\n`blend` makes `s6` from `s0`, but also needs `s4`";
    assert_answer(&world, &[0], &[6], &[], gap);
    assert_answer(&world, &[0], &[5], &[], "no plan makes `s5` from `s0`\nthe routes to `s5` start from `s4`");
    assert_answer(&world, &[0], &[3], &["stray"], "`stray` does not fit this request: it reads `s4`");
    assert_answer(&world, &[0], &[3], &["one"], "`one` does not fit this request: it makes `s1`");
    assert_answer(&world, &[0], &[3], &["last", "twice"], "`last` does not fit before `twice`");
    assert_answer(&world, &[0], &[1], &["one", "other"], "`other` does not fit in one plan with `one`");
    assert_answer(&world, &[0, 1], &[3], &[], "`y` would not be used");
    assert_answer(&world, &[0, 0], &[3], &[], "`y` would not be used");
    assert_answer(&world, &[1], &[2], &[], "`join` needs a different `s1` for each of its ports");
    assert_answer(&tagged(), &[1], &[2], &[], "`x` has the tag `a = 0`, but `profile` demands `a = 1`");
}

#[test]
fn a_search_that_is_cut_short_says_so() {
    let world = tagged();
    let Err(Failure::NoPlan(why)) = world.plan_within(&world.request(&[0], &[2, 3], &[]), 10) else {
        panic!("the fallback takes one `any` for both demands");
    };
    assert_eq!(why.message(input_name), "the search for a plan was cut short");
}
