//! Divides a cycle into lanes.
//!
//! Logic that a busy control register steers belongs with that register. What is left apart then meets only through
//! data, or through control that seldom changes, such as a reset or the `go` of a long job.

use std::collections::VecDeque;

use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::lane::Lane;
use super::profile::{Profile, SELDOM};
use super::samples::{Among, Samples};
use crate::action::Action;
use crate::cycle::Cycle;
use crate::graph::{NodeId, Op, Slot, deep};
use crate::schedule::cost;
use crate::scratch::TIME;

/// A group with fewer instructions than this is not worth a call, and joins its nearest neighbour.
const MIN_COST: u32 = 24;
const MAX_LANES: usize = 64;

/// No lanes, if there would be only one.
pub(super) fn by_activity(cycle: &Cycle, profile: &Profile) -> Vec<Lane> {
    let flow = Flow::new(cycle, &profile.samples);
    let mut homes = flow.groups(cycle, profile);
    let count = homes.iter().flatten().max().map_or(0, |last| last + 1);
    if count < 3 {
        return Vec::new();
    }
    flow.spread(&mut homes);
    let home = |vertex: usize| homes[vertex].unwrap_or(0);
    let storages = flow.storages.iter().map(|(&slot, &vertex)| (slot, home(vertex)));
    lanes(count, storages, cycle.side_exits().into_iter().map(|id| home(id.index())))
}

/// A division that pays no heed to anything.
pub(super) fn in_turn(cycle: &Cycle) -> Vec<Lane> {
    let turns = || (0..3).cycle();
    lanes(3, cycle.storages().into_iter().zip(turns()), turns().take(cycle.side_exits().len()))
}

fn lanes(
    count: usize,
    storages: impl Iterator<Item = (Slot, usize)>,
    side_exits: impl Iterator<Item = usize>,
) -> Vec<Lane> {
    let mut lanes = vec![Lane::default(); count];
    // The time cannot go through the log, so it moves after all that read it.
    storages
        .for_each(|(slot, lane)| lanes[if slot == Slot::Scratch(TIME) { count - 1 } else { lane }].owned.push(slot));
    (0..).zip(side_exits).for_each(|(n, lane)| lanes[lane].side_exits.push(n));
    lanes.iter_mut().for_each(|lane| lane.owned.sort_unstable());
    lanes.retain(|lane| !lane.owned.is_empty() || !lane.side_exits.is_empty());
    lanes
}

/// What depends on what. The vertices are the nodes of the graph, and then the registers and memories.
struct Flow<'a> {
    samples: &'a Samples,
    storages: FxHashMap<Slot, usize>,
    /// By vertex: those that use it.
    users: Vec<Vec<Use>>,
    /// By node: the samples in which its value mattered.
    matters: Vec<Among>,
}

#[derive(Clone, Copy)]
struct Use {
    user: usize,
    is_frequent: bool,
}

impl<'a> Flow<'a> {
    fn new(cycle: &Cycle, samples: &'a Samples) -> Self {
        let graph = &cycle.graph;
        let storages: FxHashMap<Slot, usize> = cycle.storages().into_iter().zip(graph.len()..).collect();
        let users = vec![Vec::new(); graph.len() + storages.len()];
        let mut flow = Self { samples, storages, users, matters: vec![0; graph.len()] };
        flow.matters[cycle.declines.index()] = samples.all();
        flow.add_actions(cycle, &cycle.actions, samples.all(), &mut Vec::new());
        // Side exits are shared out one by one, so what joins them joins nothing.
        let joints = cycle.joints();
        for id in graph.ids().rev() {
            let among = flow.matters[id.index()];
            let user = (!joints.contains(&id)).then_some(id.index());
            let passes = match (graph[id].op, &graph[id].operands[..]) {
                (Op::And, &[a, b]) => vec![!samples.zeros(b), !samples.zeros(a)],
                (Op::Or, &[a, b]) => vec![!samples.ones(b), !samples.ones(a)],
                (Op::Pick, &[selector, ref arms @ ..]) => [vec![among], samples.choices(selector, arms.len())].concat(),
                (_, operands) => vec![among; operands.len()],
            };
            for (&operand, passes) in graph[id].operands.iter().zip(passes) {
                flow.add_use(operand, user, among & passes);
            }
            if let Some(&storage) = cycle.read(id).and_then(|slot| flow.storages.get(&slot)) {
                flow.users[storage].push(Use { user: id.index(), is_frequent: true });
            }
        }
        flow
    }

    fn add_actions(&mut self, cycle: &Cycle, actions: &[Action], reached: Among, selectors: &mut Vec<NodeId>) {
        for action in actions {
            match action {
                Action::Write(write) => {
                    let storage = self.storages[&cycle.written(write)];
                    write
                        .operands()
                        .chain(selectors.iter().copied())
                        .for_each(|id| self.add_use(id, Some(storage), reached));
                }
                Action::Branch(selector, arms) => {
                    self.add_use(*selector, None, reached);
                    selectors.push(*selector);
                    for (arm, chosen) in arms.iter().zip(self.samples.choices(*selector, arms.len())) {
                        deep(|| self.add_actions(cycle, arm, reached & chosen, selectors));
                    }
                    selectors.pop();
                }
            }
        }
    }

    fn add_use(&mut self, operand: NodeId, user: Option<usize>, among: Among) {
        self.matters[operand.index()] |= among;
        let is_frequent = among.count_ones() * SELDOM > self.samples.all().count_ones();
        self.users[operand.index()].extend(user.map(|user| Use { user, is_frequent }));
    }

    /// The lane of each vertex that is in a large group. Lane 0 is left for what is near none, and runs first.
    fn groups(&self, cycle: &Cycle, profile: &Profile) -> Vec<Option<usize>> {
        let vertices = |busy: bool| {
            let registers = profile.registers.iter().filter(move |register| profile.is_busy(register) == busy);
            registers.filter_map(|register| self.storages.get(&register.slot).copied())
        };
        let quiet: FxHashSet<usize> = vertices(false).collect();
        let mut pending: Vec<usize> = vertices(true).collect();
        let mut sets = UnionFind::new(self.users.len());
        let mut steered = FxHashSet::from_iter(pending.clone());
        while let Some(vertex) = pending.pop() {
            for &Use { user, .. } in
                self.users[vertex].iter().filter(|edge| edge.is_frequent && !quiet.contains(&edge.user))
            {
                sets.union(vertex, user);
                // Data that has been stored steers nothing further.
                pending.extend((steered.insert(user) && user < cycle.graph.len()).then_some(user));
            }
        }
        // A group goes by its first vertex, so that the order of lanes does not depend on how sets are joined.
        let mut firsts = FxHashMap::default();
        let group: Vec<usize> =
            (0..self.users.len()).map(|vertex| *firsts.entry(sets.find_mut(vertex)).or_insert(vertex)).collect();
        let mut costs: FxHashMap<usize, u32> = FxHashMap::default();
        for id in cycle.graph.ids().filter(|id| steered.contains(&id.index())) {
            *costs.entry(group[id.index()]).or_default() += cost(&cycle.graph, id);
        }
        let mut large: Vec<(usize, u32)> = costs.into_iter().filter(|&(_, cost)| cost >= MIN_COST).collect();
        large.sort_unstable_by_key(|&(set, cost)| (std::cmp::Reverse(cost), set));
        let numbers: FxHashMap<usize, usize> = large.into_iter().map(|(set, _)| set).zip(1..MAX_LANES).collect();
        group.iter().map(|first| numbers.get(first).copied()).collect()
    }

    /// Gives each other vertex the lane of the nearest one that it depends on.
    fn spread(&self, homes: &mut [Option<usize>]) {
        let mut queue: VecDeque<usize> = (0..homes.len()).filter(|&vertex| homes[vertex].is_some()).collect();
        while let Some(vertex) = queue.pop_front() {
            for &Use { user, .. } in &self.users[vertex] {
                if homes[user].is_none() {
                    homes[user] = homes[vertex];
                    queue.push_back(user);
                }
            }
        }
    }
}
