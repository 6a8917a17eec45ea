//! The exact search: depth first, backward from the wanted files, with branch and bound.
//!
//! It feeds one open port at a time, from an input, from a step that is already whole, or from a
//! new step whose own ports are then open. Whatever it prunes, [`check`] would refuse or
//! [`Best`] would pass over, so the pruning decides the speed and never the answer.

use std::cmp::Reverse;

use super::check::check;
use super::draft::{Draft, Node};
use super::oracle::{Setter, Val};
use super::problem::{Problem, Rigor, duty};
use super::rank::Best;
use super::tags::Cell;
use super::{OpId, PortTag, Rules, Source, StateId, TagRule};

/// The most ports that a plan from this search has. It bounds the stack.
const MAX_DEPTH: usize = 400;

/// What checking and scoring one step of a draft costs, in the units of the budget.
const CHECK_COST: usize = 16;

/// Searches until every plan is ruled out or `budget` is spent. True if it got to the end.
pub(super) fn search<R: Rules>(problem: &Problem<R>, budget: usize, best: &mut Best) -> bool {
    let mut search = Search::new(problem, budget, best);
    // A late tag lets ops repeat without end. Try few laps first, so that a plan bounds the rest.
    loop {
        search.wants_more_laps = false;
        search.feed_next(0);
        if search.cut_short || !search.wants_more_laps {
            return !search.cut_short;
        }
        search.laps *= 2;
    }
}

/// A port that nothing feeds yet.
struct Open {
    /// The step that has the port, or none for a wanted file.
    reader: Option<usize>,
    port: usize,
    state: StateId,
    /// The port's demands, its own and those passed back by its readers.
    demands: Vec<(usize, Val)>,
    /// The duties that this port, or one below it on the stack, can still fulfil.
    in_reach: u128,
}

struct Search<'a, R: Rules> {
    problem: &'a Problem<'a, R>,
    best: &'a mut Best,
    /// For each state, the most promising maker first.
    makers: Vec<Vec<(OpId, usize)>>,
    /// For each state, the duties that can be fulfilled on the way to it.
    upstream: Vec<u128>,

    nodes: Vec<Node>,
    /// For each new node, the reader that it was added for.
    added_for: Vec<Option<usize>>,
    wanted: Vec<Source>,
    open: Vec<Open>,
    weight: u64,
    input_reads: Vec<usize>,
    /// How many steps there are of each asked op.
    asked_steps: Vec<usize>,

    budget: usize,
    cut_short: bool,
    laps: usize,
    wants_more_laps: bool,
}

impl<'a, R: Rules> Search<'a, R> {
    fn new(problem: &'a Problem<'a, R>, budget: usize, best: &'a mut Best) -> Self {
        let mut search = Self {
            problem,
            best,
            makers: problem.routes.makers.clone(),
            upstream: vec![0; problem.graph.states.len()],
            nodes: problem.done.clone(),
            added_for: Vec::new(),
            wanted: Vec::new(),
            open: Vec::new(),
            weight: 0,
            input_reads: vec![0; problem.inputs.len()],
            asked_steps: vec![0; problem.asked.len()],
            budget,
            cut_short: false,
            laps: 1,
            wants_more_laps: false,
        };
        for makers in &mut search.makers {
            makers.sort_by_cached_key(|&(op, _)| {
                let named = problem.through.iter().rposition(|&named| named == op);
                (Reverse(named), problem.oracle.spec(op).weight + farthest_input(problem, op))
            });
        }
        search.map_duties();
        for node in &problem.done {
            search.count_step(node.op, 1);
            node.inputs.iter().for_each(|&file| search.count_read(file, 1));
        }
        for (port, kind) in problem.wanted.iter().enumerate().rev() {
            search.push_open(None, port, kind.state, kind.tags.clone());
        }
        search
    }

    fn map_duties(&mut self) {
        let problem = self.problem;
        for (input, kind) in problem.inputs.iter().enumerate() {
            self.upstream[kind.state.0] |= duty(input);
        }
        for (index, &(op, _)) in problem.asked.iter().enumerate() {
            if !problem.routes.has(op) {
                continue;
            }
            for output in &problem.graph.op(op).outputs {
                self.upstream[output.state.0] |= duty(problem.inputs.len() + index);
            }
        }
        problem.routes.spread(&mut self.upstream);
    }

    fn count_read(&mut self, file: Source, change: isize) {
        if let Source::Input(input) = file {
            self.input_reads[input] = self.input_reads[input].wrapping_add_signed(change);
        }
    }

    fn count_step(&mut self, op: OpId, change: isize) {
        if let Some(index) = self.problem.asked.iter().position(|&(asked, _)| asked == op) {
            self.asked_steps[index] = self.asked_steps[index].wrapping_add_signed(change);
        }
    }

    fn push_open(&mut self, reader: Option<usize>, port: usize, state: StateId, demands: Vec<(usize, Val)>) {
        let in_reach = self.upstream[state.0] | self.open.last().map_or(0, |open| open.in_reach);
        self.open.push(Open { reader, port, state, demands, in_reach });
    }

    fn spend(&mut self, cost: usize) {
        self.budget = self.budget.saturating_sub(cost);
        self.cut_short |= self.budget == 0;
    }

    /// The duties that are left, and the weight of the asked ops among them.
    fn owed(&self) -> (u128, u64) {
        let problem = self.problem;
        let mut duties = 0;
        let mut weight = 0;
        if problem.rigor >= Rigor::Files {
            let unread = self.input_reads.iter().enumerate().filter(|&(_, &reads)| reads == 0);
            unread.for_each(|(input, _)| duties |= duty(input));
        }
        for (index, &(op, times)) in problem.asked.iter().enumerate() {
            let lacking = times.saturating_sub(self.asked_steps[index]) as u64;
            if lacking > 0 && problem.rigor >= Rigor::AskedOps {
                duties |= duty(problem.inputs.len() + index);
                if problem.routes.has(op) {
                    weight += lacking * problem.oracle.spec(op).weight;
                }
            }
        }
        (duties, weight)
    }

    fn is_too_heavy(&self, more: u64) -> bool {
        self.best.weight().is_some_and(|best| self.weight.saturating_add(more) > best)
    }

    fn feed_next(&mut self, depth: usize) {
        self.spend(4 + self.added_for.len() + self.input_reads.len());
        let (duties, owed_weight) = self.owed();
        let in_reach = self.open.last().map_or(0, |open| open.in_reach);
        if self.cut_short || duties & !in_reach != 0 || self.is_too_heavy(owed_weight) {
            return;
        }
        if depth > MAX_DEPTH {
            self.cut_short = true;
            return;
        }
        let Some(open) = self.open.pop() else {
            return self.finish();
        };
        let chain = self.chain(open.reader);
        let whole = self.whole_files(&chain);
        for file in self.candidates(&open, &whole) {
            self.feed(&open, file, depth);
        }
        // Files that are already paid for bring a state nearer by their own distance at most.
        let head_start = whole.iter().map(|&file| self.distance(file)).max().unwrap_or(0);
        for index in 0..self.makers[open.state.0].len() {
            let (op, port) = self.makers[open.state.0][index];
            self.spend(1);
            let rest = farthest_input(self.problem, op).saturating_sub(head_start);
            if !self.is_too_heavy(self.problem.oracle.spec(op).weight + rest)
                && let Some(demands) = self.demands_of(op, port, &open)
                && self.may_precede(op, &chain)
            {
                self.add_step(&open, (op, port), demands, depth);
            }
        }
        self.open.push(open);
    }

    fn finish(&mut self) {
        self.spend(CHECK_COST * self.nodes.len().min(MAX_DEPTH));
        let draft = Draft::sorted(&self.nodes, self.problem.done.len(), &self.wanted);
        if let Ok(plan) = check(self.problem, draft, self.problem.rigor) {
            self.best.offer(self.problem, plan);
        }
    }

    /// The steps that wait for `reader`, nearest first. Every other step is whole.
    fn chain(&self, reader: Option<usize>) -> Vec<usize> {
        let done = self.problem.done.len();
        std::iter::successors(reader, |&step| self.added_for[step - done]).collect()
    }

    fn whole_files(&self, chain: &[usize]) -> Vec<Source> {
        let mut files = self.problem.done_files.clone();
        // A step is added after the reader that it is added for, so the chain descends.
        let is_waiting = |step: &usize| chain.binary_search_by(|other| step.cmp(other)).is_ok();
        for step in (self.problem.done.len()..self.nodes.len()).filter(|step| !is_waiting(step)) {
            let ports = 0..self.problem.graph.op(self.nodes[step].op).outputs.len();
            files.extend(ports.map(|port| Source::Output { step, port }));
        }
        files
    }

    fn distance(&self, file: Source) -> u64 {
        self.problem.distances[self.problem.state_of(&self.nodes, file).0].unwrap_or(0)
    }

    /// The files that exist and could feed the port: inputs that are still unread come first.
    fn candidates(&self, open: &Open, whole: &[Source]) -> Vec<Source> {
        let problem = self.problem;
        let fits = |file| problem.state_of(&self.nodes, file) == open.state;
        let mut inputs: Vec<_> = (0..problem.inputs.len())
            .filter(|&input| open.reader.is_some() && fits(Source::Input(input)))
            .filter(|&input| self.satisfies(open, |tag| Some(problem.input_tag(input, tag))))
            .collect();
        inputs.sort_by_key(|&input| self.input_reads[input] > 0);
        let made = whole.iter().copied().filter(|&file| fits(file));
        inputs.into_iter().map(Source::Input).chain(made).collect()
    }

    /// Whether no tag that is known goes against a demand.
    fn satisfies(&self, open: &Open, cell: impl Fn(usize) -> Option<Cell>) -> bool {
        let is_met = |&(tag, val): &(usize, Val)| !matches!(cell(tag), Some(Cell::Known(found)) if found != val);
        self.problem.rigor < Rigor::Tags || open.demands.iter().all(is_met)
    }

    /// The demands on the op's inputs if its output `port` is to feed `open`, or none if it cannot.
    fn demands_of(&self, op: OpId, port: usize, open: &Open) -> Option<Vec<(PortTag, Val)>> {
        let oracle = self.problem.oracle;
        let constant = |tag| match oracle.setter(op, PortTag { port, tag }) {
            Setter::Rule(TagRule::Fixed(val)) => Some(Cell::Known(*val)),
            Setter::Default => Some(self.problem.default_tag(open.state, tag)),
            Setter::Rule(_) | Setter::CarriedFrom(_) => None,
        };
        if !self.satisfies(open, constant) {
            return None;
        }
        let mut demands = oracle.spec(op).demands.clone();
        for &(tag, val) in &open.demands {
            if let Setter::CarriedFrom(port) = oracle.setter(op, PortTag { port, tag }) {
                demands.push((PortTag { port, tag }, val));
            }
        }
        Some(demands)
    }

    /// Whether a step of `op` may contribute to the steps of `chain`.
    fn may_precede(&mut self, op: OpId, chain: &[usize]) -> bool {
        let problem = self.problem;
        let is_late = |op| problem.oracle.spec(op).has_late_tag;
        let mut in_all = 0;
        let mut in_lap = 0;
        let mut same_lap = !is_late(op);
        for reader in chain.iter().map(|&step| self.nodes[step].op) {
            if problem.rigor >= Rigor::Order && problem.comes_after(op, reader) {
                return false;
            }
            in_all += usize::from(reader == op);
            in_lap += usize::from(reader == op && same_lap);
            same_lap &= !is_late(reader);
        }
        self.spend(chain.len());
        let allowance = problem.allowance(op);
        let within_laps = in_all < allowance * self.laps;
        self.wants_more_laps |= in_lap < allowance && !within_laps;
        in_lap < allowance && within_laps
    }

    fn add_step(&mut self, open: &Open, (op, port): (OpId, usize), demands: Vec<(PortTag, Val)>, depth: usize) {
        let step = self.nodes.len();
        let below = self.open.len();
        let weight = self.problem.oracle.spec(op).weight;
        self.nodes.push(Node { op, inputs: Vec::new() });
        self.added_for.push(open.reader);
        self.weight += weight;
        self.count_step(op, 1);
        for (port, input) in self.problem.graph.op(op).inputs.iter().enumerate().rev() {
            let own = demands.iter().filter(|(at, _)| at.port == port);
            let own = own.map(|&(at, val)| (at.tag, val)).collect();
            self.push_open(Some(step), port, input.state, own);
        }

        self.feed(open, Source::Output { step, port }, depth);

        self.open.truncate(below);
        self.count_step(op, -1);
        self.weight -= weight;
        self.added_for.pop();
        self.nodes.pop();
    }

    fn feed(&mut self, open: &Open, file: Source, depth: usize) {
        if let Some(reader) = open.reader {
            let Node { op, inputs } = &self.nodes[reader];
            let mut twins = (0..open.port).filter(|&other| inputs[other] == file);
            if twins.any(|other| !self.problem.may_share(*op, [other, open.port])) {
                return;
            }
        }
        self.fed(open).push(file);
        self.count_read(file, 1);
        self.feed_next(depth + 1);
        self.count_read(file, -1);
        self.fed(open).pop();
    }

    /// The files that the port's owner has so far. Its ports are fed in order.
    fn fed(&mut self, open: &Open) -> &mut Vec<Source> {
        match open.reader {
            Some(reader) => &mut self.nodes[reader].inputs,
            None => &mut self.wanted,
        }
    }
}

fn farthest_input<R: Rules>(problem: &Problem<R>, op: OpId) -> u64 {
    let inputs = problem.graph.op(op).inputs.iter();
    inputs.filter_map(|port| problem.distances[port.state.0]).max().unwrap_or(0)
}
