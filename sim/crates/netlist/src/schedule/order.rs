//! Puts placed tasks in sequence: each value just before its first use, and each write after the reads of what
//! it replaces, where that is possible.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::cluster::{Dependencies, cluster};
use super::hazards::Storage;
use super::place::{Fork, Placement, RegionId, TOP, Task};
use crate::action::{Target, Write};
use crate::graph::{Graph, Memory, NodeId, Op, Operands, Slot, deep};
use crate::kernel::{Address, Operand, Source, Step, Store, Temp};
use crate::scratch::STATUS;

pub(super) fn order(
    graph: &Graph,
    placement: &Placement,
    memories: &[Memory],
    is_cold: &dyn Fn(NodeId, usize) -> bool,
) -> Vec<Step> {
    let mut orderer = Orderer::new(graph, placement, memories, is_cold);
    orderer.block(&(0..orderer.items.len()).collect::<Vec<_>>(), 0)
}

/// A task, or with none the entry to a region, which everything in the region follows.
struct Item {
    task: Option<Task>,
    region: RegionId,
    before: SmallVec<[usize; 4]>,
    reads: SmallVec<[Storage; 2]>,
    writes: Option<Storage>,
}

struct Orderer<'a> {
    graph: &'a Graph,
    placement: &'a Placement,
    is_cold: &'a dyn Fn(NodeId, usize) -> bool,
    items: Vec<Item>,
    /// For each item, its number in the block that is being ordered, if it is there.
    numbers: Vec<Option<usize>>,
}

impl<'a> Orderer<'a> {
    fn new(
        graph: &'a Graph,
        placement: &'a Placement,
        memories: &[Memory],
        is_cold: &'a dyn Fn(NodeId, usize) -> bool,
    ) -> Self {
        let mut makers: Vec<SmallVec<[usize; 2]>> = vec![SmallVec::new(); graph.len()];
        for (n, (task, _)) in placement.tasks.iter().enumerate() {
            if let Task::Compute(id) | Task::Yield { pick: id, .. } = task {
                makers[id.index()].push(n);
            }
        }
        let entry = |region: RegionId| (region != TOP).then(|| placement.tasks.len() + region - 1);
        let item = |task: Option<Task>, region, within, operands: Operands| {
            let word = |id: &NodeId| if let Op::Word(slot) = graph[*id].op { Some(slot) } else { None };
            let mut reads: SmallVec<_> =
                operands.iter().filter_map(word).map(|slot| Storage::of(memories, slot)).collect();
            let mut writes = None;
            match task {
                Some(Task::Compute(id)) if let Op::Read(memory) = graph[id].op => reads.push(Storage::Memory(memory)),
                // Raising the status twice is the same in either order.
                Some(Task::Write(write)) => match write.target {
                    Target::Word(Slot::Scratch(STATUS)) => {}
                    Target::Word(slot) => writes = Some(Storage::of(memories, slot)),
                    Target::Element(memory, _) => writes = Some(Storage::Memory(memory)),
                },
                _ => {}
            }
            let before = operands.iter().flat_map(|id| &makers[id.index()]).copied().chain(entry(within)).collect();
            Item { task, region, before, reads, writes }
        };
        let tasks = placement.tasks.iter().map(|&(task, region)| {
            let operands = match task {
                Task::Compute(id) => graph[id].operands.clone(),
                Task::Yield { value, .. } => [value][..].into(),
                Task::Write(write) => write.operands().collect(),
            };
            item(Some(task), region, region, operands)
        });
        let entries = placement.regions.iter().enumerate().filter_map(|(id, region)| {
            region.arm.map(|(fork, _)| item(None, id, region.parent, [fork.selector][..].into()))
        });
        let items: Vec<Item> = tasks.chain(entries).collect();
        Self { graph, placement, is_cold, numbers: vec![None; items.len()], items }
    }

    /// The arm that an item lies in, within a block at this depth.
    fn arm(&self, item: usize, depth: usize) -> Option<(Fork, usize)> {
        let regions = &self.placement.regions;
        regions[*regions[self.items[item].region].path.get(depth)?].arm
    }

    /// `items` is sorted.
    fn block(&mut self, items: &[usize], depth: usize) -> Vec<Step> {
        let dependencies = self.dependencies(items, depth);
        let units = cluster(&dependencies);
        let mut steps = Vec::new();
        for unit in Sequencer::new(&units, &dependencies, |n| &self.items[items[n]]).run() {
            let first = items[units[unit][0]];
            let Some((fork, _)) = self.arm(first, depth) else {
                steps.extend(self.items[first].task.map(|task| self.step(task)));
                continue;
            };
            let mut arms = vec![Vec::new(); fork.arms];
            for item in units[unit].iter().map(|&n| items[n]) {
                arms[self.arm(item, depth).expect("a unit is of one branch").1].push(item);
            }
            let mut arms: Vec<_> = arms.iter().map(|arm| deep(|| self.block(arm, depth + 1))).collect();
            for (_, arm) in
                arms.iter_mut().enumerate().filter(|(n, arm)| !arm.is_empty() && (self.is_cold)(fork.selector, *n))
            {
                arm.insert(0, Step::Cold);
            }
            steps.extend(
                arms.iter().any(|arm| !arm.is_empty()).then(|| Step::Branch(self.operand(fork.selector), arms)),
            );
        }
        steps
    }

    fn dependencies(&mut self, items: &[usize], depth: usize) -> Dependencies {
        items.iter().enumerate().for_each(|(n, &item)| self.numbers[item] = Some(n));
        let mut forks = FxHashMap::default();
        let mut last_writes = FxHashMap::default();
        let mut before = Vec::new();
        let mut groups = Vec::new();
        for (n, &id) in items.iter().enumerate() {
            let item = &self.items[id];
            let earlier_write = item.writes.and_then(|storage| last_writes.insert(storage, n));
            before.push(item.before.iter().filter_map(|&other| self.numbers[other]).chain(earlier_write).collect());
            let next = forks.len();
            groups.push(self.arm(id, depth).map(|(fork, _)| *forks.entry(fork).or_insert(next)));
        }
        items.iter().for_each(|&item| self.numbers[item] = None);
        Dependencies { before, groups, group_count: forks.len() }
    }

    fn step(&self, task: Task) -> Step {
        match task {
            Task::Compute(id) => {
                let node = &self.graph[id];
                let operands = node.operands.iter().map(|&operand| self.operand(operand)).collect();
                Step::Let { temp: Temp(id.index() as u32), width: node.width, op: node.op, operands }
            }
            Task::Yield { pick, value } => Step::Copy(Temp(pick.index() as u32), self.operand(value)),
            Task::Write(Write { target, bits, value, timing }) => {
                let address = match target {
                    Target::Word(slot) => Address::Word(slot),
                    Target::Element(memory, index) => Address::Element(memory, self.operand(index)),
                };
                Step::Store(Store { address, bits: self.operand(bits), value: self.operand(value), timing })
            }
        }
    }

    fn operand(&self, id: NodeId) -> Operand {
        let source = match self.graph[id].op {
            Op::Const(value) => Source::Const(value),
            Op::Word(slot) => Source::Word(slot),
            _ => Source::Temp(Temp(id.index() as u32)),
        };
        Operand { width: self.graph.width(id), source }
    }
}

/// Orders the units of one block.
struct Sequencer {
    before: Vec<Vec<usize>>,
    writes: Vec<Vec<Storage>>,
    /// For each storage, the units for whose sake it is read.
    readers: FxHashMap<Storage, Vec<usize>>,
    /// The units that write, or whose results only other blocks use.
    goals: Vec<usize>,
    started: Vec<bool>,
    emitted: Vec<bool>,
    sequence: Vec<usize>,
}

impl Sequencer {
    fn new<'a>(units: &[Vec<usize>], dependencies: &Dependencies, item: impl Fn(usize) -> &'a Item) -> Self {
        let mut unit_of = vec![0; dependencies.before.len()];
        units.iter().enumerate().for_each(|(unit, tasks)| tasks.iter().for_each(|&task| unit_of[task] = unit));
        let earlier = |(unit, tasks): (usize, &Vec<usize>)| -> Vec<usize> {
            let before = tasks.iter().flat_map(|&task| &dependencies.before[task]);
            before.map(|&task| unit_of[task]).filter(|&other| other != unit).collect()
        };
        let before: Vec<Vec<usize>> = units.iter().enumerate().map(earlier).collect();
        let written = |tasks: &Vec<usize>| tasks.iter().filter_map(|&task| item(task).writes).collect();
        let writes: Vec<Vec<Storage>> = units.iter().map(written).collect();

        let mut serves = vec![None; units.len()];
        let mut goals = Vec::new();
        let mut readers: FxHashMap<Storage, Vec<usize>> = FxHashMap::default();
        for unit in (0..units.len()).rev() {
            let goal = if writes[unit].is_empty() { serves[unit].unwrap_or(unit) } else { unit };
            goals.extend((goal == unit).then_some(unit));
            before[unit].iter().for_each(|&earlier| serves[earlier] = Some(goal));
            for &storage in units[unit].iter().flat_map(|&task| &item(task).reads) {
                readers.entry(storage).or_default().push(goal);
            }
        }
        // Of a ring, the goal that is started first comes last, and so needs no copies of what it writes.
        goals.sort_unstable_by_key(|&unit| (std::cmp::Reverse(writes[unit].len()), units[unit][0]));
        let unvisited = vec![false; units.len()];
        Self { before, writes, readers, goals, started: unvisited.clone(), emitted: unvisited, sequence: Vec::new() }
    }

    fn run(mut self) -> Vec<usize> {
        std::mem::take(&mut self.goals).into_iter().for_each(|goal| self.reach(goal));
        self.sequence
    }

    /// Emits a goal after those that read what it writes. Where they form a ring, one of them comes too late.
    fn reach(&mut self, goal: usize) {
        if std::mem::replace(&mut self.started[goal], true) {
            return;
        }
        for storage in std::mem::take(&mut self.writes[goal]) {
            for reader in self.readers.remove(&storage).into_iter().flatten() {
                deep(|| self.reach(reader));
            }
        }
        self.emit(goal);
    }

    fn emit(&mut self, unit: usize) {
        if !std::mem::replace(&mut self.emitted[unit], true) {
            std::mem::take(&mut self.before[unit]).into_iter().for_each(|earlier| deep(|| self.emit(earlier)));
            self.sequence.push(unit);
        }
    }
}
