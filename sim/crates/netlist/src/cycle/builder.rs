//! Plays the scheduler's part through some time steps symbolically.
//!
//! Whatever does not depend on a clock comes out as the same node in each step, and so is computed once.

use fud3_sim_ir::{Region, VarId};
use fud3_sim_passes::bench::Timetable;
use rustc_hash::FxHashMap;

use super::raise;
use crate::action::{self, Action, Target, Write, when};
use crate::bench::{CompiledBench, word_of};
use crate::graph::{Graph, Memory, NodeId, Op, Pending, Rewriter, Slot, deep};
use crate::kernel::Timing;
use crate::netlist::Netlist;
use crate::scratch::{HIGH_TIME, PERIOD, Status, TIME};
use crate::transition::{changes, fires};

/// With more writes to memories than this, a later read of one would cost too much.
const MAX_FORWARDED: usize = 32;

pub(super) struct Builder<'a> {
    netlist: &'a Netlist,
    bench: &'a CompiledBench,
    /// The word of each clock.
    clocks: Vec<Slot>,
    /// All that are read or written by a computed index. Sorted.
    memories: Vec<Memory>,
    /// What the steps so far have left in the clocks, the registers and the moving latches, and in memories.
    words: FxHashMap<Slot, NodeId>,
    stores: Vec<Pending>,
    /// The signals when logic last settled.
    signals: Vec<NodeId>,
    /// The latches then, and whether each has moved since the start. One that has not gives the same value again
    /// from what it held at first.
    latches: Vec<(Write, bool)>,
    /// Conditions under which the scheduler is needed.
    pub side_exits: Vec<NodeId>,
}

impl<'a> Builder<'a> {
    pub fn new(netlist: &'a Netlist, bench: &'a CompiledBench, graph: &mut Graph) -> Self {
        let offset = |&clock: &VarId| bench.layout.offset(clock).expect("a clock is a bit") as u32;
        let clocks: Vec<u32> = bench.vars.clocks.iter().map(offset).collect();
        // The loop does not start with an unknown clock, and a toggle keeps it known.
        let known = clocks.iter().filter_map(|&clock| netlist.owners.known_word(clock));
        let mut memories = action::memories(&netlist.graph, netlist.logic.clocked.iter().map(|it| &it.actions[..]));
        memories.extend(action::memories(&bench.graph, [&bench.lowered.actions[..]]));
        memories.extend(bench.lowered.stores.iter().map(|store| store.memory));
        memories.sort_unstable();
        memories.dedup();
        Self {
            netlist,
            bench,
            memories,
            words: known.map(|word| (Slot::State(word), graph.flag(true))).collect(),
            clocks: clocks.into_iter().map(Slot::State).collect(),
            stores: Vec::new(),
            signals: Vec::new(),
            latches: Vec::new(),
            side_exits: Vec::new(),
        }
    }

    /// A fall and then a rise of the one clock.
    pub fn period(&mut self, graph: &mut Graph) -> Vec<Action> {
        let [low, high] = [false, true].map(|level| graph.flag(level));
        self.words.insert(self.clocks[0], high);
        let at_start = self.start(graph);
        let after = |graph: &mut Graph, ticks| {
            let [rise, ticks] = [TIME, ticks].map(|word| graph.word(Slot::Scratch(word), 64));
            graph.binary(Op::Add, rise, ticks)
        };

        let fall = after(graph, HIGH_TIME);
        let mut actions = self.edge(graph, fall, &[low]);
        self.commit(graph, &mut actions);
        self.settle_after_commit(graph);
        let rise = after(graph, PERIOD);
        actions.extend(self.edge(graph, rise, &[high]));
        let reads_time = |graph: &Graph| graph.ids().any(|id| graph[id].op == Op::Word(Slot::Scratch(TIME)));
        if reads_time(&self.netlist.graph) || reads_time(&self.bench.graph) {
            actions.push(Write::word(graph, Slot::Scratch(TIME), rise).into());
        }
        self.finish(graph, at_start, actions)
    }

    /// The next time step, in which any of the clocks may move.
    pub fn step(&mut self, graph: &mut Graph, timetable: &Timetable) -> Vec<Action> {
        let at_start = self.start(graph);
        let [now, until] = [timetable.next, timetable.until].map(|word| graph.word(Slot::State(word), 64));
        self.side_exits.push(graph.binary(Op::Less, until, now));

        let mut writes = vec![(timetable.last, now)];
        let mut levels = Vec::new();
        let mut edges = Vec::new();
        for (&clock, words) in self.clocks.iter().zip(&timetable.clocks) {
            let is_due = graph.word(Slot::State(words.is_due), 1);
            let old = graph.word(clock, 1);
            let level = graph.binary(Op::Xor, old, is_due);
            let [edge, low, high] =
                [words.edge, words.durations[0], words.durations[1]].map(|word| graph.word(Slot::State(word), 64));
            let duration = graph.mux(level, high, low);
            let later = graph.binary(Op::Add, edge, duration);
            levels.push(level);
            edges.push(graph.mux(is_due, later, edge));
        }
        let earlier = |a, b| {
            let is_first = graph.binary(Op::Less, a, b);
            graph.mux(is_first, a, b)
        };
        let next = edges.iter().copied().reduce(earlier).expect("there are clocks");
        writes.push((timetable.next, next));
        for (words, &edge) in timetable.clocks.iter().zip(&edges) {
            writes.extend([(words.edge, edge), (words.is_due, graph.binary(Op::Equal, edge, next))]);
        }

        let mut actions = self.edge(graph, now, &levels);
        let writes = writes.into_iter().map(|(word, value)| (Slot::State(word), value));
        for (slot, value) in writes.chain(self.clocks.iter().copied().zip(levels)) {
            actions.push(Write::word(graph, slot, value).into());
        }
        self.finish(graph, at_start, actions)
    }

    /// Finishes the time step of the last commit. Returns the signals.
    fn start(&mut self, graph: &mut Graph) -> Vec<NodeId> {
        self.settle_after_commit(graph);
        // A signal that only the clocks decide was last seen as it is, or the loop would not have been started.
        for (signal, &now) in self.netlist.logic.signals.iter().zip(&self.signals) {
            let is_clock = matches!(graph[now].op, Op::Word(slot) if self.clocks.contains(&slot));
            if graph.value(now).is_none() && !is_clock {
                let seen = graph.word(signal.seen, 1);
                self.side_exits.push(graph.binary(Op::Xor, seen, now));
            }
        }
        self.signals.clone()
    }

    fn finish(&self, graph: &mut Graph, at_start: Vec<NodeId>, mut actions: Vec<Action>) -> Vec<Action> {
        actions.extend(self.latches.iter().map(|&(write, _)| Action::Write(write)));
        for ((signal, &now), start) in self.netlist.logic.signals.iter().zip(&self.signals).zip(at_start) {
            actions.extend((now != start).then(|| Action::from(Write::word(graph, signal.seen, now))));
        }
        actions
    }

    /// An edge that a commit brings is for the scheduler, as is a failure.
    fn settle_after_commit(&mut self, graph: &mut Graph) {
        let before = std::mem::take(&mut self.signals);
        let failing = self.settle(graph).copy(graph, self.netlist.logic.failing);
        let edges = before.iter().zip(&self.signals).map(|(&before, &after)| graph.binary(Op::Xor, before, after));
        self.side_exits.extend(edges.chain([failing]));
    }

    /// Goes through the time step in which the clocks move to these levels, and returns what is written in it.
    fn edge(&mut self, graph: &mut Graph, time: NodeId, levels: &[NodeId]) -> Vec<Action> {
        let before = std::mem::take(&mut self.signals);
        let mut view = Rewriter::new(&self.netlist.graph, FxHashMap::default());
        let mut actions = Vec::new();
        self.words.insert(Slot::Scratch(TIME), time);
        for region in Region::ORDER {
            match region {
                // The clocks' own threads are the only ones that run, and they wait for no `#0`.
                Region::Threads => self.move_clocks(graph, levels),
                Region::Inactive | Region::Observed | Region::Reactive => {}
                Region::Logic => view = self.settle(graph),
                Region::Edges => {
                    let triggered = self.trigger(graph, &before, &mut view);
                    let (blocking, deferred) = self.run_bench(graph, &mut view);
                    self.act_early(graph, &blocking);
                    actions = [blocking, triggered, deferred].concat();
                }
                Region::NonBlocking => self.update(graph, graph.value(levels[0]) == Some(1), &mut actions),
            }
        }
        actions
    }

    fn move_clocks(&mut self, graph: &mut Graph, levels: &[NodeId]) {
        for (n, &level) in levels.iter().enumerate() {
            let old = self.current(graph, self.clocks[n], 1);
            let moves = graph.binary(Op::Xor, old, level);
            for (flag, high) in self.bench.vars.edges[n].iter().zip([old, level]) {
                self.words.insert(Slot::State(word_of(&self.bench.layout, flag)), graph.binary(Op::And, moves, high));
            }
            self.words.insert(self.clocks[n], level);
        }
    }

    /// What the triggered processes do.
    fn trigger(&self, graph: &mut Graph, before: &[NodeId], view: &mut Rewriter<'_>) -> Vec<Action> {
        let mut copy = |graph: &mut Graph, id| view.copy(graph, id);
        let mut actions = Vec::new();
        for clocked in &self.netlist.logic.clocked {
            let fires = fires(graph, &clocked.triggers, before, &self.signals, &mut copy);
            if graph.possible(fires) != 0 {
                let own = action::translate(&clocked.actions, graph, &mut copy);
                actions.extend(when(graph, fires, own));
            }
        }
        actions
    }

    /// The bench's blocking assignments, and all else that it does.
    fn run_bench(&mut self, graph: &mut Graph, logic: &mut Rewriter<'_>) -> (Vec<Action>, Vec<Action>) {
        let CompiledBench { graph: source, lowered, .. } = self.bench;
        let mut view = Rewriter::new(source, self.words.clone()).after(self.stores.clone());
        let outputs = &self.netlist.logic.outputs;
        for id in source.ids() {
            let Op::Net(word) = source[id].op else { continue };
            let mut value = self.current(graph, Slot::State(word), source.width(id));
            let first = outputs.partition_point(|output| output.word < word);
            for output in outputs[first..].iter().take_while(|output| output.word == word) {
                let write = output.write(graph, logic);
                value = graph.blend(value, write.value, write.bits);
            }
            view.replace(id, value);
        }
        self.side_exits.push(view.copy(graph, lowered.exits));

        let mut blocking = Vec::new();
        for driver in &lowered.drivers {
            let slot = Slot::State(driver.word);
            let value = view.copy(graph, driver.value);
            if value != self.current(graph, slot, graph.width(value)) {
                blocking.push(Write::word(graph, slot, value).into());
            }
        }
        for store in &lowered.stores {
            let guard = view.copy(graph, store.guard);
            if graph.possible(guard) != 0 {
                let target = Target::Element(store.memory, store.index);
                let write = Write { target, bits: store.bits, value: store.value, timing: Timing::Now };
                let write = action::translate(&[write.into()], graph, &mut |graph, id| view.copy(graph, id));
                blocking.extend(when(graph, guard, write));
            }
        }
        (blocking, action::translate(&lowered.actions, graph, &mut |graph, id| view.copy(graph, id)))
    }

    /// Lets logic follow some writes before the rest are done. Only latches may move, and anything more is for the
    /// scheduler.
    fn act_early(&mut self, graph: &mut Graph, actions: &[Action]) {
        let netlist = self.netlist;
        let sensed = netlist.sensed_vars();
        let is_sensed =
            |write: &Write| netlist.owners.of_undelayed(write).is_some_and(|it| sensed.binary_search(&it).is_ok());
        let mut early = actions.to_vec();
        action::retain(&mut early, &mut |write| is_sensed(write));
        if !early.is_empty() {
            self.commit(graph, &mut early);
            self.settle_after_commit(graph);
        }
    }

    fn update(&mut self, graph: &mut Graph, is_rise: bool, actions: &mut Vec<Action>) {
        match (self.netlist.delay(), is_rise) {
            (0, _) => {}
            (_, true) => self.skip_delay(graph, actions),
            (_, false) => self.decline_if_any(graph, actions, |write| write.timing == Timing::Delayed),
        }
        self.write_in_place(graph, actions);
    }

    /// Does the delayed writes of a rise along with the rest.
    fn skip_delay(&mut self, graph: &mut Graph, actions: &mut Vec<Action>) {
        let netlist = self.netlist;
        self.decline_if_any(graph, actions, |write| matches!(write.target, Target::Word(Slot::Scratch(_))));
        let is_noticed = |graph: &mut Graph, write: &Write| match (netlist.owners.of_undelayed(write), write.target) {
            (None, _) => graph.flag(false),
            (Some(var), Target::Word(slot)) if self.words.contains_key(&slot) => self.is_heeded(graph, var),
            (Some(_), _) => self.is_heard(graph, write),
        };
        let noticed = action::happens(graph, actions, &is_noticed);
        self.side_exits.push(noticed);
        self.act_early(graph, actions);
        netlist.put_delayed_last(actions);
    }

    /// Leaves to the scheduler each cycle in which such a write happens.
    fn decline_if_any(&mut self, graph: &mut Graph, actions: &mut Vec<Action>, test: impl Fn(&Write) -> bool) {
        self.side_exits.push(action::happens(graph, actions, &|graph, write| graph.flag(test(write))));
        action::retain(actions, &mut |write| !test(write));
    }

    /// Whether anything outside the loop waits for a change of the variable.
    fn is_heeded(&self, graph: &mut Graph, var: VarId) -> NodeId {
        match self.bench.vars.heeded.get(&var) {
            Some(flag) => graph.word(Slot::State(word_of(&self.bench.layout, flag)), 1),
            None => graph.flag(self.netlist.watched[var.index()]),
        }
    }

    /// Whether the scheduler must hear of a write.
    fn is_heard(&self, graph: &mut Graph, write: &Write) -> NodeId {
        match self.netlist.owners.of_target(write.target).filter(|var| self.netlist.watched[var.index()]) {
            Some(var) => {
                let is_heeded = self.is_heeded(graph, var);
                let changes = changes(graph, write);
                graph.binary(Op::And, is_heeded, changes)
            }
            None => graph.flag(false),
        }
    }

    /// The netlist as it is with the clocks at their present levels. Brings the signals and the latches up to date.
    fn settle(&mut self, graph: &mut Graph) -> Rewriter<'a> {
        let netlist = self.netlist;
        let logic = &self.netlist.logic;
        let mut view = self.settle_latches(graph);
        self.signals = logic.signals.iter().map(|signal| view.copy(graph, signal.value)).collect();
        for output in logic.outputs.iter().filter(|output| netlist.is_watched(output.word)) {
            let write = output.write(graph, &mut view);
            self.side_exits.push(self.is_heard(graph, &write));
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
            let mut view = Rewriter::new(&netlist.graph, self.words.clone()).after(self.stores.clone());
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
        self.words.get(&slot).copied().unwrap_or_else(|| {
            let word = graph.word(slot, width);
            graph.forward(word, &self.stores)
        })
    }

    /// Takes writes out of the log. A change that must be made known ends the run of cycles.
    fn write_in_place(&self, graph: &mut Graph, actions: &mut Vec<Action>) {
        for action in std::mem::take(actions) {
            match action {
                Action::Write(write) => {
                    actions.push(Write { timing: Timing::Now, ..write }.into());
                    // A blocking assignment has made its own check.
                    let is_heard =
                        if write.timing == Timing::Now { graph.flag(false) } else { self.is_heard(graph, &write) };
                    let stop = raise(graph, Status::Effects);
                    actions.extend(when(graph, is_heard, vec![stop]));
                }
                Action::Branch(selector, mut arms) => {
                    arms.iter_mut().for_each(|arm| deep(|| self.write_in_place(graph, arm)));
                    actions.push(Action::Branch(selector, arms));
                }
            }
        }
    }

    /// Commits some writes, so that what follows sees them. An effect is for the scheduler.
    fn commit(&mut self, graph: &mut Graph, actions: &mut Vec<Action>) {
        let memories = self.memories.clone();
        let memory_of = |write: &Write| match write.target {
            Target::Word(slot) => action::memory_of(&memories, slot),
            Target::Element(memory, _) => Some(memory),
        };
        let mut count = 0;
        action::for_each_write(actions, &mut |write, _| count += usize::from(memory_of(write).is_some()));
        let is_effect = |write: &Write| matches!(write.target, Target::Word(Slot::Scratch(_)));
        self.decline_if_any(graph, actions, |write| {
            is_effect(write) || count > MAX_FORWARDED && memory_of(write).is_some()
        });

        let is_register = |slot| action::memory_of(&memories, slot).is_none();
        let before = |graph: &mut Graph, slot, width| is_register(slot).then(|| self.current(graph, slot, width));
        let written = action::outcome(graph, actions, &before);
        self.words.extend(written);
        let always = graph.flag(true);
        self.forward_stores(graph, actions, always);
    }

    fn forward_stores(&mut self, graph: &mut Graph, actions: &[Action], guard: NodeId) {
        for action in actions {
            match *action {
                Action::Write(Write { target, bits, value, .. }) => {
                    let (memory, index) = match target {
                        Target::Element(memory, index) => (memory, index),
                        Target::Word(slot @ Slot::State(word))
                            if let Some(memory) = action::memory_of(&self.memories, slot) =>
                        {
                            (memory, graph.constant((word - memory.base).into(), 32))
                        }
                        Target::Word(_) => continue,
                    };
                    self.stores.push(Pending { guard, memory, index, bits, value });
                }
                Action::Branch(selector, ref arms) => {
                    for (n, arm) in arms.iter().enumerate().filter(|(_, arm)| !arm.is_empty()) {
                        let is_taken = graph.chooses(selector, n, arms.len());
                        let guard = graph.binary(Op::And, guard, is_taken);
                        deep(|| self.forward_stores(graph, arm, guard));
                    }
                }
            }
        }
    }
}
