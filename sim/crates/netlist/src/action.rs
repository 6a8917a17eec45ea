//! Writes, and the branches that decide which of them happen.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::cells::{Cell, Cells};
use crate::graph::{Graph, Memory, NodeId, Op, Slot, arm, deep};
use crate::kernel::Timing;

/// Every node stands for a value from before the first action. Of two writes to the same bits, the later wins.
#[derive(Clone, Debug)]
pub(crate) enum Action {
    Write(Write),
    /// Runs the arm that the node numbers; past the end, the last.
    Branch(NodeId, Vec<Vec<Action>>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Write {
    pub target: Target,
    /// The bits that are written.
    pub bits: NodeId,
    /// Zero outside `bits`.
    pub value: NodeId,
    pub timing: Timing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    Word(Slot),
    /// A write past the end is dropped.
    Element(Memory, NodeId),
}

impl Write {
    /// Of a whole word, at once.
    pub fn word(graph: &mut Graph, slot: Slot, value: NodeId) -> Self {
        let bits = graph.constant(u64::MAX, graph.width(value));
        Self { target: Target::Word(slot), bits, value, timing: Timing::Now }
    }

    /// Of those bits of `value` that are set in `bits`, at once.
    pub fn part(graph: &mut Graph, slot: Slot, value: NodeId, bits: u64) -> Self {
        let width = graph.width(value);
        let zero = graph.constant(0, width);
        let bits = graph.constant(bits, width);
        Self { target: Target::Word(slot), bits, value: graph.blend(zero, value, bits), timing: Timing::Now }
    }

    pub fn operands(&self) -> impl Iterator<Item = NodeId> + use<> {
        let index = match self.target {
            Target::Element(_, index) => Some(index),
            Target::Word(_) => None,
        };
        [self.value, self.bits].into_iter().chain(index)
    }
}

impl From<Write> for Action {
    fn from(write: Write) -> Self {
        Self::Write(write)
    }
}

/// A branch, or less where the selector is known or nothing depends on it.
pub(crate) fn branch(graph: &Graph, selector: NodeId, mut arms: Vec<Vec<Action>>) -> Vec<Action> {
    if let Some(known) = graph.value(selector) {
        return arms.swap_remove(arm(known, arms.len()));
    }
    if arms.iter().all(Vec::is_empty) {
        return Vec::new();
    }
    match graph.negated(selector) {
        Some(opposite) if graph.width(selector) == 1 && arms.len() == 2 => {
            arms.reverse();
            vec![Action::Branch(opposite, arms)]
        }
        _ => vec![Action::Branch(selector, arms)],
    }
}

pub(crate) fn when(graph: &Graph, condition: NodeId, actions: Vec<Action>) -> Vec<Action> {
    branch(graph, condition, vec![Vec::new(), actions])
}

/// Replaces each node of the actions by one of `graph`. Arms that become unreachable are not visited.
pub(crate) fn translate(
    actions: &[Action],
    graph: &mut Graph,
    copy: &mut impl FnMut(&mut Graph, NodeId) -> NodeId,
) -> Vec<Action> {
    let mut result = Vec::new();
    for action in actions {
        match action {
            Action::Write(write) => result.extend(translate_write(write, graph, copy).map(Action::Write)),
            Action::Branch(selector, arms) => deep(|| {
                let selector = copy(graph, *selector);
                if let Some(known) = graph.value(selector) {
                    return result.extend(translate(&arms[arm(known, arms.len())], graph, copy));
                }
                let arms = arms.iter().map(|arm| translate(arm, graph, copy)).collect();
                result.extend(branch(graph, selector, arms));
            }),
        }
    }
    result
}

fn translate_write(
    write: &Write,
    graph: &mut Graph,
    copy: &mut impl FnMut(&mut Graph, NodeId) -> NodeId,
) -> Option<Write> {
    let bits = Some(copy(graph, write.bits)).filter(|&bits| graph.possible(bits) != 0)?;
    let target = match write.target {
        Target::Word(_) => write.target,
        Target::Element(memory, index) => {
            let index = copy(graph, index);
            element(graph, memory, index)?
        }
    };
    Some(Write { target, bits, value: copy(graph, write.value), timing: write.timing })
}

/// `None` for an index that is known to be past the end.
pub(crate) fn element(graph: &mut Graph, memory: Memory, index: NodeId) -> Option<Target> {
    match graph.value(index) {
        Some(index) => (index < memory.len.into()).then(|| Target::Word(Slot::State(memory.base + index as u32))),
        None => Some(Target::Element(memory, graph.narrowed(index).unwrap_or(index))),
    }
}

/// Keeps the writes that `keep` accepts, after letting it change them.
pub(crate) fn retain(actions: &mut Vec<Action>, keep: &mut impl FnMut(&mut Write) -> bool) {
    actions.retain_mut(|action| match action {
        Action::Write(write) => keep(write),
        Action::Branch(_, arms) => {
            arms.iter_mut().for_each(|arm| deep(|| retain(arm, keep)));
            arms.iter().any(|arm| !arm.is_empty())
        }
    });
}

/// Visits each write with the selectors above it, outermost first.
pub(crate) fn for_each_write(actions: &[Action], visit: &mut impl FnMut(&Write, &[NodeId])) {
    fn walk(actions: &[Action], selectors: &mut Vec<NodeId>, visit: &mut impl FnMut(&Write, &[NodeId])) {
        for action in actions {
            match action {
                Action::Write(write) => visit(write, selectors),
                Action::Branch(selector, arms) => {
                    selectors.push(*selector);
                    arms.iter().for_each(|arm| deep(|| walk(arm, selectors, visit)));
                    selectors.pop();
                }
            }
        }
    }
    walk(actions, &mut Vec::new(), visit);
}

/// Every node that the actions use directly.
pub(crate) fn roots(actions: &[Action]) -> Vec<NodeId> {
    let mut roots = Vec::new();
    for_each_write(actions, &mut |write, selectors| roots.extend(write.operands().chain(selectors.iter().copied())));
    roots
}

/// Whether any write happens whose `test` holds.
pub(crate) fn happens(graph: &mut Graph, actions: &[Action], test: &impl Fn(&mut Graph, &Write) -> NodeId) -> NodeId {
    let flags: Vec<NodeId> = (actions.iter())
        .map(|action| match action {
            Action::Write(write) => test(graph, write),
            Action::Branch(selector, arms) => {
                let arms: Vec<NodeId> = arms.iter().map(|arm| deep(|| happens(graph, arm, test))).collect();
                graph.pick(*selector, &arms)
            }
        })
        .collect();
    graph.any(flags)
}

/// The values that the actions leave in the words that they write, for those that `before` gives a value.
pub(crate) fn outcome(
    graph: &mut Graph,
    actions: &[Action],
    before: &impl Fn(&mut Graph, Slot, u32) -> Option<NodeId>,
) -> FxHashMap<Slot, NodeId> {
    let mut cells = Cells::default();
    for_each_write(actions, &mut |write, _| {
        if let Target::Word(slot) = write.target
            && let Some(value) = before(graph, slot, graph.width(write.value))
        {
            cells.declare(Cell::Word(slot), value);
        }
    });
    perform(graph, actions, &mut cells);
    cells.words().map(|(slot, content)| (slot, content.value)).collect()
}

fn perform(graph: &mut Graph, actions: &[Action], cells: &mut Cells) {
    for action in actions {
        match action {
            Action::Write(Write { target: Target::Word(slot), bits, value, .. }) => {
                if cells.get(Cell::Word(*slot)).is_some() {
                    cells.assign(graph, Cell::Word(*slot), *value, *bits);
                }
            }
            Action::Write(_) => {}
            Action::Branch(selector, arms) => {
                let mut run = |arm: &Vec<Action>| {
                    let mark = cells.mark();
                    deep(|| perform(graph, arm, cells));
                    cells.undo(mark)
                };
                let changes: Vec<_> = arms.iter().map(&mut run).collect();
                cells.merge(graph, *selector, &changes, u32::MAX);
            }
        }
    }
}

/// Drops the writes that a later one always replaces, and those that leave a word as it was.
pub(crate) fn drop_idle_writes(graph: &Graph, actions: &mut Vec<Action>) {
    drop_replaced(graph, actions, &mut FxHashSet::default());
    let mut written = FxHashSet::default();
    let mut computed = Vec::new();
    retain(actions, &mut |write| match write.target {
        Target::Word(slot) => {
            let holds = graph[write.value].op == Op::Word(slot) && is_whole(graph, write);
            let first = !written.contains(&slot) && !computed.iter().any(|memory: &Memory| memory.contains(slot));
            let idle = holds && first;
            written.extend((!idle).then_some(slot));
            !idle
        }
        Target::Element(memory, _) => {
            computed.extend((!computed.contains(&memory)).then_some(memory));
            true
        }
    });
}

fn is_whole(graph: &Graph, write: &Write) -> bool {
    graph.value(write.bits) == Some(crate::graph::mask(graph.width(write.bits)))
}

/// `replaced` holds the words that are wholly written after these actions, whichever way they go.
fn drop_replaced(graph: &Graph, actions: &mut Vec<Action>, replaced: &mut FxHashSet<Slot>) {
    let mut own = Vec::new();
    actions.reverse();
    actions.retain_mut(|action| match action {
        Action::Write(Write { target: Target::Word(slot), .. }) if replaced.contains(slot) => false,
        Action::Write(write) => {
            if let (Target::Word(slot), true) = (write.target, is_whole(graph, write)) {
                replaced.insert(slot);
                own.push(slot);
            }
            true
        }
        Action::Branch(_, arms) => {
            arms.iter_mut().for_each(|arm| deep(|| drop_replaced(graph, arm, replaced)));
            true
        }
    });
    actions.reverse();
    for slot in own {
        replaced.remove(&slot);
    }
}

/// The arrays that the graph reads, or that the actions write, by a computed index. Sorted.
pub(crate) fn memories<'a>(graph: &Graph, actions: impl IntoIterator<Item = &'a [Action]>) -> Vec<Memory> {
    let read = |id| if let Op::Read(memory) = graph[id].op { Some(memory) } else { None };
    let mut memories: Vec<Memory> = graph.ids().filter_map(read).collect();
    for actions in actions {
        for_each_write(actions, &mut |write, _| {
            if let Target::Element(memory, _) = write.target {
                memories.push(memory);
            }
        });
    }
    memories.sort_unstable();
    memories.dedup();
    memories
}

/// The one of the sorted memories that holds a word.
pub(crate) fn memory_of(memories: &[Memory], slot: Slot) -> Option<Memory> {
    let after = memories.partition_point(|memory| Slot::State(memory.base) <= slot);
    memories[..after].last().copied().filter(|memory| memory.contains(slot))
}
