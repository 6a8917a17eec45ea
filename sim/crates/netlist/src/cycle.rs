//! One period of a free-running clock, fused into a single step that writes in place.

use fud3_sim_ir::Region;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::action::{self, Action, Target, Write, when};
use crate::graph::{Graph, Memory, NodeId, Op, Rewriter, Slot, deep};
use crate::kernel::{Kernel, Timing};
use crate::netlist::Netlist;
use crate::scratch::{HIGH_TIME, PERIOD, STATUS, Status, TIME};
use crate::transition::{changes, fires};

/// A fall and then a rise of a clock, from just after the commit of a rise. That includes its delayed writes.
pub struct Cycle {
    pub(crate) graph: Graph,
    /// Whether something would happen that needs the scheduler, so that the actions must not be done.
    pub(crate) declines: NodeId,
    pub(crate) actions: Vec<Action>,
    pub(crate) memories: Vec<Memory>,
}

impl Cycle {
    /// `clock` is the word of the state that holds it.
    pub fn new(netlist: &Netlist, clock: u32) -> Self {
        let mut builder = CycleBuilder::new(netlist, Slot::State(clock));
        let mut graph = netlist.graph.sibling();
        // No cycles are asked for unless the clock is high, and a toggle keeps it known.
        builder.words.extend(netlist.owners.known_word(clock).map(|word| (Slot::State(word), graph.flag(true))));
        let actions = builder.build(&mut graph);
        let memories = action::memories(&graph, [&actions[..]]);
        Self { declines: graph.any(builder.side_exits), actions, graph, memories }
    }

    pub fn kernel(&self, netlist: &Netlist) -> Kernel {
        let mut graph = self.graph.clone();
        let actions = unless_declined(&mut graph, self.declines, self.actions.clone());
        netlist.kernel(&graph, actions, &netlist.scratch)
    }

    /// The conditions of which any one declines the cycle.
    pub(crate) fn side_exits(&self) -> Vec<NodeId> {
        self.alternatives().filter(|&id| self.graph[id].op != Op::Or && self.graph.possible(id) != 0).collect()
    }

    /// The nodes that only join side exits.
    pub(crate) fn joints(&self) -> FxHashSet<NodeId> {
        self.alternatives().filter(|&id| self.graph[id].op == Op::Or).collect()
    }

    fn alternatives(&self) -> impl Iterator<Item = NodeId> {
        let mut pending = vec![self.declines];
        let mut seen = FxHashSet::default();
        std::iter::from_fn(move || {
            let id = pending.pop()?;
            if self.graph[id].op == Op::Or {
                pending.extend(self.graph[id].operands.iter().filter(|&&operand| seen.insert(operand)));
            }
            Some(id)
        })
    }

    /// Names the register or the memory that holds a word, by its first word.
    pub(crate) fn storage(&self, slot: Slot) -> Slot {
        action::memory_of(&self.memories, slot).map_or(slot, |memory| Slot::State(memory.base))
    }

    pub(crate) fn read(&self, id: NodeId) -> Option<Slot> {
        match self.graph[id].op {
            Op::Word(slot) => Some(self.storage(slot)),
            Op::Read(memory) => Some(self.storage(Slot::State(memory.base))),
            _ => None,
        }
    }

    pub(crate) fn written(&self, write: &Write) -> Slot {
        self.storage(match write.target {
            Target::Word(slot) => slot,
            Target::Element(memory, _) => Slot::State(memory.base),
        })
    }

    /// All that it writes. Sorted.
    pub(crate) fn storages(&self) -> Vec<Slot> {
        let mut storages = Vec::new();
        action::for_each_write(&self.actions, &mut |write, _| storages.push(self.written(write)));
        storages.sort_unstable();
        storages.dedup();
        storages
    }
}

pub(crate) fn unless_declined(graph: &mut Graph, declines: NodeId, mut actions: Vec<Action>) -> Vec<Action> {
    action::drop_idle_writes(graph, &mut actions);
    let declined = vec![raise(graph, Status::Declined)];
    action::branch(graph, declines, vec![actions, declined])
}

pub(crate) fn raise(graph: &mut Graph, status: Status) -> Action {
    let status = graph.constant(status as u64, Status::WIDTH);
    Write::word(graph, Slot::Scratch(STATUS), status).into()
}

/// Plays the scheduler's part through one period symbolically. Whatever does not depend on the clock comes out as
/// the same node in each phase, and so is computed once.
struct CycleBuilder<'a> {
    netlist: &'a Netlist,
    clock: Slot,
    /// What the period so far has left in the clock, the registers of the falling edge and the moving latches.
    words: FxHashMap<Slot, NodeId>,
    /// The signals when logic last settled.
    signals: Vec<NodeId>,
    /// The latches then, and whether each has moved in this period. One that has not gives the same value again
    /// from what it held at first.
    latches: Vec<(Write, bool)>,
    /// Conditions under which the scheduler is needed.
    side_exits: Vec<NodeId>,
}

impl<'a> CycleBuilder<'a> {
    fn new(netlist: &'a Netlist, clock: Slot) -> Self {
        let words = Default::default();
        let signals = Default::default();
        let latches = Default::default();
        let side_exits = Default::default();
        Self { netlist, clock, words, signals, latches, side_exits }
    }

    fn build(&mut self, graph: &mut Graph) -> Vec<Action> {
        let signals = &self.netlist.logic.signals;
        self.settle_after_commit(graph, true);
        let at_start = self.signals.clone();
        // A signal that the high clock decides was last seen that way, or no cycle would have been asked for.
        for (signal, &now) in signals.iter().zip(&at_start) {
            if graph.value(now).is_none() {
                let seen = graph.word(signal.seen, 1);
                self.side_exits.push(graph.binary(Op::Xor, seen, now));
            }
        }

        self.pass_time(graph, HIGH_TIME);
        let mut actions = self.edge(graph, false);
        self.commit(graph, &mut actions);
        self.settle_after_commit(graph, false);
        let time = self.pass_time(graph, PERIOD);
        actions.extend(self.edge(graph, true));
        actions.extend(time.map(Action::Write));

        actions.extend(self.latches.iter().map(|&(write, _)| Action::Write(write)));
        for ((signal, &now), start) in signals.iter().zip(&self.signals).zip(at_start) {
            actions.extend((now != start).then(|| Action::from(Write::word(graph, signal.seen, now))));
        }
        actions
    }

    /// Moves the time, if anything reads it, to so many ticks after the last rise. Returns the write that keeps it.
    fn pass_time(&mut self, graph: &mut Graph, ticks: u32) -> Option<Write> {
        let slot = Slot::Scratch(TIME);
        self.netlist.graph.ids().find(|&id| self.netlist.graph[id].op == Op::Word(slot))?;
        let [rise, ticks] = [slot, Slot::Scratch(ticks)].map(|slot| graph.word(slot, 64));
        let now = graph.binary(Op::Add, rise, ticks);
        self.words.insert(slot, now);
        Some(Write::word(graph, slot, now))
    }

    /// An edge that a commit brings is for the scheduler, as is a failure.
    fn settle_after_commit(&mut self, graph: &mut Graph, level: bool) {
        let before = std::mem::take(&mut self.signals);
        self.words.insert(self.clock, graph.flag(level));
        let failing = self.settle(graph).copy(graph, self.netlist.logic.failing);
        let edges = before.iter().zip(&self.signals).map(|(&before, &after)| graph.binary(Op::Xor, before, after));
        self.side_exits.extend(edges.chain([failing]));
    }

    /// Goes through the time step in which the clock moves to this level, and returns what is written in it.
    fn edge(&mut self, graph: &mut Graph, level: bool) -> Vec<Action> {
        let before = std::mem::take(&mut self.signals);
        let mut view = Rewriter::new(&self.netlist.graph, FxHashMap::default());
        let mut actions = Vec::new();
        for region in Region::ORDER {
            match region {
                // The clock's own thread is the only one that runs, and it waits for no `#0`.
                Region::Threads => _ = self.words.insert(self.clock, graph.flag(level)),
                Region::Inactive | Region::Observed | Region::Reactive => {}
                Region::Logic => view = self.settle(graph),
                Region::Edges => actions = self.trigger(graph, &before, &mut view),
                Region::NonBlocking => self.update(graph, level, &mut actions),
            }
        }
        actions
    }

    /// What the triggered processes do.
    fn trigger(&self, graph: &mut Graph, before: &[NodeId], view: &mut Rewriter<'_>) -> Vec<Action> {
        let mut copy = |graph: &mut Graph, id| view.copy(graph, id);
        let mut actions = Vec::new();
        for clocked in &self.netlist.logic.clocked {
            let fires = fires(graph, clocked, before, &self.signals, &mut copy);
            if graph.possible(fires) != 0 {
                let own = action::translate(&clocked.actions, graph, &mut copy);
                actions.extend(when(graph, fires, own));
            }
        }
        actions
    }

    fn update(&mut self, graph: &mut Graph, level: bool, actions: &mut Vec<Action>) {
        match (self.netlist.delay(), level) {
            (0, _) => {}
            (_, true) => self.skip_delay(graph, actions),
            (_, false) => self.decline_if_any(graph, actions, |write| write.timing == Timing::Delayed),
        }
        self.write_in_place(graph, actions);
    }

    /// Does the delayed writes of a rise along with the rest. Between the two only latches may move, and anything
    /// more is for the scheduler.
    fn skip_delay(&mut self, graph: &mut Graph, actions: &mut Vec<Action>) {
        let netlist = self.netlist;
        let sensed = self.netlist.sensed_vars();
        let var = |write: &Write| netlist.owners.of_undelayed(write);
        let is_sensed = |write: &Write| var(write).is_some_and(|var| sensed.binary_search(&var).is_ok());
        let is_watched = |write: &Write| var(write).is_some_and(|var| netlist.watched[var.index()]);

        self.decline_if_any(graph, actions, |write| matches!(write.target, Target::Word(Slot::Scratch(_))));
        let is_noticed = |graph: &mut Graph, write: &Write| match write.target {
            _ if !is_watched(write) => graph.flag(false),
            Target::Word(slot) if self.words.contains_key(&slot) => graph.flag(true),
            _ => changes(graph, write),
        };
        let noticed = action::happens(graph, actions, &is_noticed);
        self.side_exits.push(noticed);

        let mut early = actions.clone();
        action::retain(&mut early, &mut |write| is_sensed(write));
        if !early.is_empty() {
            self.commit(graph, &mut early);
            self.settle_after_commit(graph, true);
        }
        netlist.put_delayed_last(actions);
    }

    /// Leaves to the scheduler each cycle in which such a write happens.
    fn decline_if_any(&mut self, graph: &mut Graph, actions: &mut Vec<Action>, test: impl Fn(&Write) -> bool) {
        self.side_exits.push(action::happens(graph, actions, &|graph, write| graph.flag(test(write))));
        action::retain(actions, &mut |write| !test(write));
    }

    /// The netlist as it is with the clock at its present level. Brings the signals and the latches up to date.
    fn settle(&mut self, graph: &mut Graph) -> Rewriter<'a> {
        let netlist = self.netlist;
        let logic = &self.netlist.logic;
        let mut view = self.settle_latches(graph);
        self.signals = logic.signals.iter().map(|signal| view.copy(graph, signal.value)).collect();
        for output in logic.outputs.iter().filter(|output| netlist.is_watched(output.word)) {
            let write = output.write(graph, &mut view);
            self.side_exits.push(changes(graph, &write));
        }
        view
    }

    fn settle_latches(&mut self, graph: &mut Graph) -> Rewriter<'a> {
        let netlist = self.netlist;
        loop {
            for &(write, _) in self.latches.iter().filter(|&&(_, moved)| moved) {
                let Target::Word(slot) = write.target else { unreachable!("a latch is a word") };
                let old = self.current(graph, slot, graph.width(write.value));
                self.words.insert(slot, graph.blend(old, write.value, write.bits));
            }
            let mut view = Rewriter::new(&netlist.graph, self.words.clone());
            let latches = netlist.logic.outputs.iter().filter(|output| output.holds);
            let now: Vec<Write> = latches.map(|latch| latch.write(graph, &mut view)).collect();
            let mut again = false;
            for ((before, moved), now) in self.latches.iter_mut().zip(&now) {
                again |= now.value != before.value && !std::mem::replace(moved, true);
            }
            if !again {
                let moved = self.latches.iter().map(|&(_, moved)| moved).chain(std::iter::repeat(false));
                self.latches = now.into_iter().zip(moved).collect();
                return view;
            }
        }
    }

    fn current(&self, graph: &mut Graph, slot: Slot, width: u32) -> NodeId {
        self.words.get(&slot).copied().unwrap_or_else(|| graph.word(slot, width))
    }

    /// Takes writes out of the log. A change that must be made known ends the run of cycles.
    fn write_in_place(&self, graph: &mut Graph, actions: &mut Vec<Action>) {
        for action in std::mem::take(actions) {
            match action {
                Action::Write(write) => {
                    actions.push(Write { timing: Timing::Now, ..write }.into());
                    if self.netlist.owners.of_target(write.target).is_some_and(|var| self.netlist.watched[var.index()])
                    {
                        let changes = changes(graph, &write);
                        let stop = raise(graph, Status::Effects);
                        actions.extend(when(graph, changes, vec![stop]));
                    }
                }
                Action::Branch(selector, mut arms) => {
                    arms.iter_mut().for_each(|arm| deep(|| self.write_in_place(graph, arm)));
                    actions.push(Action::Branch(selector, arms));
                }
            }
        }
    }

    /// Commits some writes, so that the rest of the period sees them. Only plain registers can be carried forward
    /// like that; an effect or a write to a memory is for the scheduler.
    fn commit(&mut self, graph: &mut Graph, actions: &mut Vec<Action>) {
        let memories = action::memories(
            &self.netlist.graph,
            self.netlist.logic.clocked.iter().map(|clocked| &clocked.actions[..]),
        );
        let awkward = |write: &Write| match write.target {
            Target::Word(slot @ Slot::State(_)) => memories.iter().any(|memory| memory.contains(slot)),
            _ => true,
        };
        self.decline_if_any(graph, actions, awkward);
        let written = action::outcome(graph, actions, &|graph, slot, width| Some(self.current(graph, slot, width)));
        self.words.extend(written);
    }
}
