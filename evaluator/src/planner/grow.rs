//! The search for graphs too large to search exactly: forward from the inputs, cheapest file first,
//! until nothing new can be made.
//!
//! It keeps a few files of each state, so its time is linear in the graph. It counts a shared step
//! once for each reader, so its plan may not be the cheapest, and it may find none where one exists.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::check::check;
use super::draft::{Draft, Node};
use super::oracle::{Setter, Val};
use super::problem::{Problem, duty};
use super::rank::Best;
use super::tags::{Cell, read};
use super::{OpId, PortTag, Rules, Source, StateId, TagRule};

const FILES_PER_STATE: usize = 24;
/// How many ways to feed an op are tried for each new file.
const FEEDS_PER_FILE: usize = 32;
const FEEDS_OF_WANTED: usize = 4096;
const DRAFTS_CHECKED: usize = 16;

/// A file that can be made, and the best way to make it.
#[derive(Clone)]
struct File {
    source: Source,
    state: StateId,
    weight: u64,
    /// The relevant tags. One that is still an `any` is left out.
    tags: Vec<(usize, Cell)>,
    /// A bit for each `--through` name, other asked op and input that went into it.
    duties: u128,
}

/// Offers `best` any plan that growth finds. Returns true if no plan can exist.
pub(super) fn grow<R: Rules>(problem: &Problem<R>, best: &mut Best) -> bool {
    let others = problem.asked.iter().map(|&(op, _)| op).filter(|op| !problem.through.contains(op));
    let mut growth = Growth {
        problem,
        asked: problem.through.iter().copied().chain(others).collect(),
        nodes: problem.done.clone(),
        files: Vec::new(),
        queue: BinaryHeap::new(),
        kept: vec![Vec::new(); problem.graph.states.len()],
        done: problem.done.iter().collect(),
        is_whole: true,
    };
    growth.seed();
    while let Some(Reverse((_, file))) = growth.queue.pop() {
        growth.keep(file);
    }
    let endings = growth.endings();
    for wanted in endings.iter().take(DRAFTS_CHECKED) {
        let draft = Draft::sorted(&growth.nodes, problem.done.len(), wanted);
        if let Ok(plan) = check(problem, draft, problem.rigor) {
            best.offer(problem, plan);
            break;
        }
    }
    growth.is_whole && endings.is_empty()
}

struct Growth<'a, R: Rules> {
    problem: &'a Problem<'a, R>,
    asked: Vec<OpId>,
    nodes: Vec<Node>,
    files: Vec<File>,
    queue: BinaryHeap<Reverse<(u64, usize)>>,
    kept: Vec<Vec<usize>>,
    done: FxHashSet<&'a Node>,
    /// No kind of file was passed over.
    is_whole: bool,
}

impl<R: Rules> Growth<'_, R> {
    fn seed(&mut self) {
        let problem = self.problem;
        let inputs = (0..problem.inputs.len()).map(Source::Input);
        let mut of_done: Vec<u128> = Vec::new();
        for node in &problem.done {
            let before = node.inputs.iter().map(|&file| self.duties_at_hand(&of_done, file));
            let before = before.fold(0, |all, duties| all | duties);
            of_done.push(self.after(node.op, before).unwrap_or(before));
        }
        for source in inputs.chain(problem.done_files.iter().copied()) {
            let state = problem.state_of(&self.nodes, source);
            let tags = problem.relevant[state.0].iter();
            let tags = tags.map(|&tag| (tag, problem.tag_at_hand(source, tag))).collect();
            let duties = self.duties_at_hand(&of_done, source);
            self.offer(File { source, state, weight: 0, tags, duties });
        }
        for &op in &problem.routes.ops {
            if problem.graph.op(op).inputs.is_empty() {
                self.apply(op, &[]);
            }
        }
    }

    fn duties_at_hand(&self, of_done: &[u128], file: Source) -> u128 {
        match file {
            Source::Input(input) => duty(self.asked.len() + input),
            Source::Output { step, .. } => of_done[step],
        }
    }

    /// The duties of an op's outputs, or none if the op would follow a later `--through` op.
    fn after(&self, op: OpId, before: u128) -> Option<u128> {
        let is_met = |index| before & duty(index) != 0;
        let Some(index) = (0..self.asked.len()).find(|&i| self.asked[i] == op && !is_met(i)) else {
            return Some(before);
        };
        let is_late = (index + 1..self.problem.through.len()).any(is_met);
        (!is_late).then_some(before | duty(index))
    }

    fn offer(&mut self, file: File) {
        if self.has_room_for(&file) {
            self.queue.push(Reverse((file.weight, self.files.len())));
            self.files.push(file);
        }
    }

    /// One file of a kind is enough, unless an op has several ports for it.
    fn has_room_for(&self, file: &File) -> bool {
        let kept = &self.kept[file.state.0];
        let is_alike = |other: &File| (other.duties, &other.tags) == (file.duties, &file.tags);
        let alike = kept.iter().map(|&other| &self.files[other]).filter(|other| is_alike(other));
        // An input is no result, so it does not stand in for a made file.
        let alike = alike.filter(|other| other.source.step().is_some()).count();
        let readers = &self.problem.routes.readers[file.state.0];
        let is_at_hand = file.source.step().is_none_or(|step| step < self.problem.done.len());
        let has_twins = || readers.windows(alike + 1).any(|ports| ports[0].0 == ports[alike].0);
        is_at_hand || kept.len() < FILES_PER_STATE && (alike == 0 || has_twins())
    }

    fn keep(&mut self, file: usize) {
        if !self.has_room_for(&self.files[file]) {
            return;
        }
        let problem = self.problem;
        let state = self.files[file].state;
        self.kept[state.0].push(file);
        self.is_whole &= self.kept[state.0].len() < FILES_PER_STATE;
        let only = [file];
        for &(op, port) in &problem.routes.readers[state.0] {
            let ports = problem.graph.op(op).inputs.iter().enumerate();
            let choices = ports.map(|(n, input)| if n == port { &only[..] } else { &self.kept[input.state.0] });
            let feeds = product(&choices.collect::<Vec<_>>(), FEEDS_PER_FILE);
            self.is_whole &= feeds.len() < FEEDS_PER_FILE;
            for inputs in feeds {
                self.apply(op, &inputs);
            }
        }
    }

    fn tag(&self, file: usize, tag: usize) -> Option<Cell> {
        self.files[file].tags.iter().find(|&&(known, _)| known == tag).map(|&(_, cell)| cell)
    }

    fn meets(&self, file: usize, tag: usize, demanded: Val) -> bool {
        !matches!(self.tag(file, tag), Some(Cell::Known(found)) if found != demanded)
    }

    fn input_tag(&self, inputs: &[usize], at: PortTag) -> Cell {
        let file = inputs[at.port];
        let default = || self.problem.default_tag(self.files[file].state, at.tag);
        self.tag(file, at.tag).unwrap_or_else(default)
    }

    fn fits(&self, op: OpId, inputs: &[usize]) -> bool {
        let oracle = self.problem.oracle;
        let spec = oracle.spec(op);
        let is_shared =
            |port: usize| (0..port).any(|n| inputs[n] == inputs[port] && !self.problem.may_share(op, [n, port]));
        let reads = spec.when.as_ref().map(|reads| read(reads, |at| self.input_tag(inputs, at)));
        !(0..inputs.len()).any(is_shared)
            && spec.demands.iter().all(|&(at, val)| self.meets(inputs[at.port], at.tag, val))
            && reads.and_then(Result::ok).is_none_or(|reads| oracle.when(op, reads) != Ok(false))
    }

    fn apply(&mut self, op: OpId, inputs: &[usize]) {
        let problem = self.problem;
        let (weight, before) = self.total(inputs);
        // A demand further on might have set an `any` that the `when` sees here at its default.
        let mut reads = problem.oracle.spec(op).when.iter().flatten();
        self.is_whole &= reads.all(|at| self.tag(inputs[at.port], at.tag).is_some());
        let Some(duties) = self.after(op, before) else { return };
        if !self.fits(op, inputs) {
            return;
        }
        let weight = weight.saturating_add(problem.oracle.spec(op).weight);
        let step = self.nodes.len();
        let sources = inputs.iter().map(|&file| self.files[file].source).collect();
        let node = Node { op, inputs: sources };
        if self.done.contains(&node) {
            return;
        }
        self.nodes.push(node);
        for (port, output) in problem.graph.op(op).outputs.iter().enumerate() {
            let cell = |at: PortTag| match problem.oracle.setter(op, at) {
                Setter::Rule(TagRule::Any) => None,
                Setter::CarriedFrom(port) => self.tag(inputs[port], at.tag),
                // Which step a late tag waits for makes no difference here.
                _ => Some(problem.output_tag((0, op), at, |at| self.input_tag(inputs, at))),
            };
            let tags = problem.relevant[output.state.0].iter();
            let tags = tags.filter_map(|&tag| Some((tag, cell(PortTag { port, tag })?))).collect();
            let source = Source::Output { step, port };
            self.offer(File { source, state: output.state, weight, tags, duties });
        }
    }

    fn total(&self, files: &[usize]) -> (u64, u128) {
        let files = files.iter().map(|&file| &self.files[file]);
        files.fold((0, 0), |(weight, duties), file| (weight.saturating_add(file.weight), duties | file.duties))
    }

    /// The ways to give the wanted files that fulfil every duty, cheapest first.
    fn endings(&mut self) -> Vec<Vec<Source>> {
        let choices: Vec<Vec<usize>> = (self.problem.wanted.iter())
            .map(|kind| {
                let kept = self.kept[kind.state.0].iter().copied();
                kept.filter(|&file| self.files[file].source.step().is_some())
                    .filter(|&file| kind.tags.iter().all(|&(tag, val)| self.meets(file, tag, val)))
                    .collect()
            })
            .collect();
        let duties = 0..self.asked.len() + self.problem.inputs.len();
        let all = duties.fold(0, |all, index| all | duty(index));
        let choices: Vec<_> = choices.iter().map(Vec::as_slice).collect();
        let mut endings = product(&choices, FEEDS_OF_WANTED);
        self.is_whole &= endings.len() < FEEDS_OF_WANTED;
        endings.retain(|files| self.total(files).1 == all);
        endings.sort_by_key(|files| self.total(files).0);
        let sources = |files: &Vec<usize>| files.iter().map(|&file| self.files[file].source).collect();
        endings.iter().map(sources).collect()
    }
}

/// The first `limit` ways to take one item from each list, in dictionary order.
pub(super) fn product(lists: &[&[usize]], limit: usize) -> Vec<Vec<usize>> {
    lists.iter().fold(vec![Vec::new()], |heads, list| {
        let longer = heads.iter().flat_map(|head| list.iter().map(move |&item| [head, &[item][..]].concat()));
        longer.take(limit).collect()
    })
}
