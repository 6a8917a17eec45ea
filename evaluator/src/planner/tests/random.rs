//! The planner against the brute-force one, on seeded random graphs with cycles and tags.

use fastrand::Rng;

use super::brute::{Brute, VALUES};
use super::*;

const STATES: usize = 4;

fn some<T>(rng: &mut Rng, counts: &[usize], mut item: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    (0..counts[rng.usize(..counts.len())]).map(|_| item(rng)).collect()
}

fn random_world(rng: &mut Rng) -> World {
    let mut world = World::new(STATES);
    for n in 0..rng.usize(4..8) {
        let inputs = some(rng, &[1, 1, 1, 1, 2, 2], |rng| rng.usize(..STATES - 1));
        let outputs = some(rng, &[1, 1, 1, 2], |rng| rng.usize(..STATES));
        let tag = |rng: &mut Rng, ports: &[usize]| PortTag { port: rng.usize(..ports.len()), tag: rng.usize(..2) };
        let rules = world.add(&format!("op{n}"), &inputs, &outputs, rng.u32(1..4));
        rules.demands = some(rng, &[0, 0, 0, 1], |rng| (tag(rng, &inputs), rng.i64(VALUES)));
        rules.tags = some(rng, &[0, 1, 1], |rng| {
            let rule = match rng.u8(..3) {
                0 => TagRule::Fixed(rng.i64(VALUES)),
                1 => TagRule::Any,
                _ => TagRule::Computed(vec![tag(rng, &inputs)]),
            };
            (tag(rng, &outputs), rule)
        });
        if rng.u8(..5) == 0 {
            let low = rng.i64(0..2);
            world.only_when(&some(rng, &[0, 1, 1, 1], |rng| tag(rng, &inputs)), low..=low + rng.i64(0..2));
        }
    }
    world
}

fn random_request(rng: &mut Rng, world: &World) -> Request<i64> {
    let file = |rng: &mut Rng, states: usize| {
        vec![kind(rng.usize(..states), &some(rng, &[0, 0, 1], |rng| (rng.usize(..2), rng.i64(VALUES))))]
    };
    Request {
        inputs: some(rng, &[1, 1, 1, 2], |rng| file(rng, 2)),
        wanted: some(rng, &[1, 1, 2], |rng| file(rng, STATES)),
        through: some(rng, &[0, 0, 1, 1, 2], |rng| OpId(rng.usize(..world.rules.len()))),
        ..Request::default()
    }
}

#[test]
fn the_plan_is_the_one_that_brute_force_finds() {
    let mut planned = 0;
    let mut refused = 0;
    let mut grown = 0;
    for seed in 0..2500 {
        let rng = &mut Rng::with_seed(seed);
        let world = random_world(rng);
        let request = random_request(rng, &world);
        let Some(brute) = Brute::new(&world, &request, 60) else {
            continue;
        };
        let summary = |plan: Plan<i64>| {
            let mut ops: Vec<_> = plan.steps.iter().map(|step| step.op).collect();
            ops.sort();
            (world.cost(&plan), ops)
        };
        let best = brute.best();
        let ours = plan(&world.graph, &world, &request).ok().map(summary);
        assert_eq!(ours, best, "seed {seed}: {}\n{world:?}\n{request:?}", world.answer(&request));
        *(if best.is_some() { &mut planned } else { &mut refused }) += 1;

        if let Ok(plan) = world.plan_within(&request, 0) {
            assert!(best.is_some_and(|best| best <= summary(plan)), "seed {seed}");
            grown += 1;
        }
    }
    assert!(planned > 200 && refused > 200, "{planned} planned, {refused} refused");
    assert!(grown * 10 > planned * 9, "without a budget, {grown} of {planned} were planned");
}

#[test]
fn a_graph_too_large_for_the_budget_still_gets_a_plan() {
    let rng = &mut Rng::with_seed(1);
    let mut world = World::new(1000);
    for n in 0..3000usize {
        let made = n % 999 + 1;
        let mut inputs = some(rng, &[1, 2], |rng| rng.usize(made.saturating_sub(20)..made));
        inputs.dedup();
        world.add(&format!("op{n}"), &inputs, &[made], rng.u32(1..5));
    }
    let plan = world.plan(&world.request(&[0], &[999], &["op0"]));
    assert!(plan.steps.iter().any(|step| step.op == OpId(0)));
    assert_eq!(world.graph.op(plan.steps.last().unwrap().op).outputs[0].state, StateId(999));
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    let mut world = World::new(10_001);
    for n in 0..10_000 {
        world.add(&format!("op{n}"), &[n], &[n + 1], 1);
    }
    assert_eq!(world.plan(&world.request(&[0], &[10_000], &[])).steps.len(), 10_000);
}
