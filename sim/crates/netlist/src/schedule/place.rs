//! Conditional evaluation: gives each value the innermost region that holds all its uses.
//!
//! A region is an arm of a branch within another region. Picks and actions with the same selector in the same
//! region share their arms, which recovers the `if`s and `case`s of the source and finds others between modules.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::action::{Action, Write};
use crate::graph::{Graph, NodeId, Op, Operands, deep};

/// A branch that skips less work than this costs more than it saves.
pub(crate) const MIN_SKIPPED: u32 = 10;
/// Picks deeper than this compute all their arms, which keeps scheduling linear.
const MAX_DEPTH: usize = 48;

pub(super) type RegionId = usize;
pub(super) const TOP: RegionId = 0;

/// What the arms of one branch have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Fork {
    pub selector: NodeId,
    pub arms: usize,
}

pub(super) struct Region {
    pub parent: RegionId,
    /// `None` for the top.
    pub arm: Option<(Fork, usize)>,
    /// The enclosing regions below the top, outermost first, and then this one.
    pub path: Vec<RegionId>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Task {
    Compute(NodeId),
    /// Gives a pick the value of the arm that this region stands for.
    Yield {
        pick: NodeId,
        value: NodeId,
    },
    Write(Write),
}

pub(super) struct Placement {
    pub regions: Vec<Region>,
    /// Values in the order of the graph, and then writes in the order of the actions.
    pub tasks: Vec<(Task, RegionId)>,
}

/// Places everything as deep as it can go, sees which branches are worth having, and places again with those.
pub(super) fn place(graph: &Graph, actions: &[Action], conditional: bool) -> Placement {
    let uses = count_uses(graph, actions);
    let choice = |id| choice(graph, &uses, id).filter(|(fork, _)| conditional || fork.arms > 2);
    let mut trial = Placer::new(graph);
    trial.run(actions, &choice);
    let worthwhile = trial.worthwhile(&choice);
    let mut placer = Placer::new(graph);
    placer.run(actions, &|id: NodeId| if worthwhile[id.index()] { choice(id) } else { None });
    Placement { regions: placer.regions, tasks: placer.tasks }
}

/// Roughly in machine instructions.
pub(crate) fn cost(graph: &Graph, id: NodeId) -> u32 {
    let operands = &graph[id].operands;
    let variable = operands.iter().filter(|&&operand| graph.value(operand).is_none()).count() as u32;
    match graph[id].op {
        Op::Const(_) | Op::Word(_) | Op::Net(_) => 0,
        Op::Concat => (2 * variable).saturating_sub(2),
        Op::Pick => 2 * variable,
        Op::Div | Op::SignedDiv | Op::Rem | Op::SignedRem | Op::Call(_) => 20,
        Op::Read(_) | Op::ShiftLeft | Op::ShiftRight | Op::SignedShiftRight | Op::Mul | Op::MulHigh => 3,
        Op::Equal | Op::Less | Op::SignedLess | Op::Slice(_) | Op::SignExtend => 2,
        _ => 1,
    }
}

#[derive(Clone, Copy, Default)]
struct Uses {
    count: u32,
    /// The cost of the node and of those below it that nothing else uses.
    private_cost: u32,
}

fn count_uses(graph: &Graph, actions: &[Action]) -> Vec<Uses> {
    let mut uses = vec![Uses::default(); graph.len()];
    crate::action::roots(actions).into_iter().for_each(|root| uses[root.index()].count += 1);
    for id in graph.ids().rev() {
        if uses[id.index()].count > 0 {
            graph[id].operands.iter().for_each(|operand| uses[operand.index()].count += 1);
        }
    }
    for id in graph.ids() {
        let private = graph[id].operands.iter().map(|operand| uses[operand.index()]).filter(|uses| uses.count == 1);
        uses[id.index()].private_cost =
            private.fold(cost(graph, id), |sum, uses| sum.saturating_add(uses.private_cost));
    }
    uses
}

/// The node as a branch and the value of each arm, if it can be had that way.
fn choice(graph: &Graph, uses: &[Uses], id: NodeId) -> Option<(Fork, Operands)> {
    let node = &graph[id];
    match (node.op, &node.operands[..]) {
        (Op::Pick, &[selector, ref arms @ ..]) if !graph.all_constant(arms) => {
            Some((Fork { selector, arms: arms.len() }, arms.into()))
        }
        // The cheaper operand of a logical operator may spare the other, and is itself the result when it does.
        (op @ (Op::And | Op::Or), &[a, b]) if node.width == 1 => {
            let spared = |id: NodeId| if uses[id.index()].count == 1 { uses[id.index()].private_cost } else { 0 };
            let (test, other) = if spared(a) <= spared(b) { (a, b) } else { (b, a) };
            let (selector, flipped) = graph.negated(test).map_or((test, false), |opposite| (opposite, true));
            let arms = if (op == Op::And) != flipped { [test, other] } else { [other, test] };
            (spared(other) >= MIN_SKIPPED).then(|| (Fork { selector, arms: 2 }, arms[..].into()))
        }
        _ => None,
    }
}

struct Placer<'a> {
    graph: &'a Graph,
    regions: Vec<Region>,
    children: FxHashMap<(RegionId, Fork, usize), RegionId>,
    /// For each node, the region that holds the uses seen so far.
    homes: Vec<Option<RegionId>>,
    tasks: Vec<(Task, RegionId)>,
}

impl<'a> Placer<'a> {
    fn new(graph: &'a Graph) -> Self {
        let regions = vec![Region { parent: TOP, arm: None, path: Vec::new() }];
        Self { graph, regions, children: FxHashMap::default(), homes: vec![None; graph.len()], tasks: Vec::new() }
    }

    fn run(&mut self, actions: &[Action], choice: &impl Fn(NodeId) -> Option<(Fork, Operands)>) {
        self.place_actions(actions, TOP);
        let writes = std::mem::take(&mut self.tasks);
        for id in self.graph.ids().rev() {
            let node = &self.graph[id];
            let Some(home) = self.homes[id.index()] else { continue };
            if node.operands.is_empty() {
                continue;
            }
            match choice(id) {
                Some((fork, arms)) if self.regions[home].path.len() < MAX_DEPTH => {
                    for (n, value) in arms.into_iter().enumerate() {
                        let Some(region) = self.enter(home, fork, n) else { continue };
                        self.need(value, region);
                        self.tasks.push((Task::Yield { pick: id, value }, region));
                    }
                }
                _ => {
                    node.operands.iter().for_each(|&operand| self.need(operand, home));
                    self.tasks.push((Task::Compute(id), home));
                }
            }
        }
        self.tasks.reverse();
        self.tasks.extend(writes);
    }

    fn place_actions(&mut self, actions: &[Action], region: RegionId) {
        for action in actions {
            match action {
                Action::Write(write) => {
                    write.operands().for_each(|operand| self.need(operand, region));
                    self.tasks.push((Task::Write(*write), region));
                }
                Action::Branch(selector, arms) => {
                    let fork = Fork { selector: *selector, arms: arms.len() };
                    for (n, arm) in arms.iter().enumerate().filter(|(_, arm)| !arm.is_empty()) {
                        let Some(inner) = self.enter(region, fork, n) else { continue };
                        deep(|| self.place_actions(arm, inner));
                    }
                }
            }
        }
    }

    /// The region for an arm. If an enclosing region has decided the fork, it is `region` itself or none.
    fn enter(&mut self, region: RegionId, fork: Fork, arm: usize) -> Option<RegionId> {
        let mut enclosing = self.regions[region].path.iter().filter_map(|&outer| self.regions[outer].arm);
        if let Some((_, taken)) = enclosing.find(|&(other, _)| other == fork) {
            return (taken == arm).then_some(region);
        }
        self.need(fork.selector, region);
        Some(*self.children.entry((region, fork, arm)).or_insert_with(|| {
            let path = self.regions[region].path.iter().copied().chain([self.regions.len()]).collect();
            self.regions.push(Region { parent: region, arm: Some((fork, arm)), path });
            self.regions.len() - 1
        }))
    }

    fn need(&mut self, id: NodeId, region: RegionId) {
        let home = &mut self.homes[id.index()];
        *home = Some(home.map_or(region, |other| {
            let shared = self.regions[region].path.iter().zip(&self.regions[other].path).take_while(|(a, b)| a == b);
            shared.last().map_or(TOP, |(&common, _)| common)
        }));
    }

    /// For each node, whether it should be a branch.
    fn worthwhile(&self, choice: &impl Fn(NodeId) -> Option<(Fork, Operands)>) -> Vec<bool> {
        let mut weights = vec![0u32; self.regions.len()];
        for &(task, region) in &self.tasks {
            weights[region] += match task {
                Task::Compute(id) => cost(self.graph, id),
                Task::Yield { .. } => 0,
                // The branch is there anyway.
                Task::Write(_) => MIN_SKIPPED,
            };
        }
        let mut forks: FxHashMap<(RegionId, Fork), u32> = FxHashMap::default();
        for (id, region) in self.regions.iter().enumerate().rev() {
            let Some((fork, _)) = region.arm else { continue };
            weights[region.parent] += weights[id] + 1;
            *forks.entry((region.parent, fork)).or_default() += weights[id];
        }
        let pays = |id: NodeId| {
            let home = self.homes[id.index()]?;
            let (fork, arms) = choice(id)?;
            let Some(&weight) = forks.get(&(home, fork)) else { return Some(true) };
            let deeper = |arm: &NodeId| self.homes[arm.index()] != Some(home) && self.is_within(*arm, home);
            let distinct = arms.iter().collect::<FxHashSet<_>>().len();
            Some(distinct > 3 || weight >= MIN_SKIPPED && (fork.arms > 2 || arms.iter().any(deeper)))
        };
        self.graph.ids().map(|id| pays(id) == Some(true)).collect()
    }

    /// Whether a node has work of its own, in the region or below it.
    fn is_within(&self, id: NodeId, region: RegionId) -> bool {
        let deep_enough = |home: RegionId| self.regions[home].path.len() >= self.regions[region].path.len();
        !self.graph[id].operands.is_empty() && self.homes[id.index()].is_some_and(deep_enough)
    }
}
