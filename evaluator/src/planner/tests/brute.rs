//! A planner that tries everything, written from the definition of a valid plan alone.
//!
//! It lists every file that can be made, as a tree of calls with each `any` given each value, and
//! then every way to pick the wanted files from them. Equal trees are one step.

use std::collections::BTreeSet;

use super::*;

/// The values that demands in the random worlds have.
pub const VALUES: std::ops::Range<i64> = 0..2;

#[derive(Clone)]
struct File {
    state: StateId,
    tags: [i64; 2],
    /// For each tag, the `any` that it comes from, as a call and a tag of its outputs.
    chosen_at: [Option<(usize, PortTag)>; 2],
    input: Option<usize>,
    /// The calls that went into it.
    calls: BTreeSet<usize>,
}

struct Call {
    op: OpId,
    inputs: Vec<usize>,
    choices: Vec<(PortTag, i64)>,
    ancestors: BTreeSet<usize>,
    /// For each op, the most calls of it on one path that ends here.
    depths: Vec<usize>,
}

pub struct Brute<'a> {
    world: &'a World,
    request: &'a Request<i64>,
    files: Vec<File>,
    calls: Vec<Call>,
}

fn every<T: Clone>(lists: Vec<Vec<T>>) -> Vec<Vec<T>> {
    lists.into_iter().fold(vec![Vec::new()], |heads, list| {
        let longer = |head: &Vec<T>| {
            list.iter().map(|item| [&head[..], std::slice::from_ref(item)].concat()).collect::<Vec<_>>()
        };
        heads.iter().flat_map(longer).collect()
    })
}

impl<'a> Brute<'a> {
    /// None if there are more than `limit` files to try.
    pub fn new(world: &'a World, request: &'a Request<i64>, limit: usize) -> Option<Self> {
        let mut brute = Self { world, request, files: Vec::new(), calls: Vec::new() };
        for (input, kinds) in request.inputs.iter().enumerate() {
            let mut tags = [0; 2];
            kinds[0].tags.iter().for_each(|&(tag, value)| tags[tag] = value);
            let state = kinds[0].state;
            let input = Some(input);
            let calls = BTreeSet::new();
            brute.files.push(File { state, tags, chosen_at: [None; 2], input, calls });
        }
        let mut tried = BTreeSet::new();
        loop {
            let known = brute.files.len();
            for (op, ports) in world.graph.ops.iter().enumerate() {
                for inputs in every(ports.inputs.iter().map(|port| brute.of_state(port.state)).collect()) {
                    if tried.insert((op, inputs.clone())) {
                        brute.try_call(OpId(op), &inputs);
                    }
                    if brute.files.len() > limit {
                        return None;
                    }
                }
            }
            if brute.files.len() == known {
                return Some(brute);
            }
        }
    }

    fn of_state(&self, state: StateId) -> Vec<usize> {
        (0..self.files.len()).filter(|&file| self.files[file].state == state).collect()
    }

    fn try_call(&mut self, op: OpId, inputs: &[usize]) {
        let rules = &self.world.rules[op.0];
        let value = |at: &PortTag| self.files[inputs[at.port]].tags[at.tag];
        let ancestors: BTreeSet<_> = inputs.iter().flat_map(|&file| &self.files[file].calls).copied().collect();
        let depth = |op: usize| ancestors.iter().map(|&call| self.calls[call].depths[op]).max().unwrap_or(0);
        let mut depths: Vec<_> = (0..self.world.rules.len()).map(depth).collect();
        depths[op.0] += 1;
        let holds = |reads: &Vec<PortTag>| self.world.ranges[op.0].contains(&reads.iter().map(value).sum());
        if inputs.iter().collect::<BTreeSet<_>>().len() < inputs.len()
            || depths[op.0] > self.request.through.iter().filter(|&&named| named == op).count().max(1)
            || rules.demands.iter().any(|(at, demanded)| value(at) != *demanded)
            || !rules.when.as_ref().is_none_or(holds)
        {
            return;
        }
        let anys = rules.tags.iter().filter(|(_, rule)| *rule == TagRule::Any);
        for choices in every(anys.map(|&(at, _)| VALUES.map(|value| (at, value)).collect()).collect()) {
            let inputs = inputs.to_vec();
            let ancestors = ancestors.clone();
            let depths = depths.clone();
            self.calls.push(Call { op, inputs, choices, ancestors, depths });
            for port in 0..self.world.graph.op(op).outputs.len() {
                self.files.push(self.output(self.calls.len() - 1, port));
            }
        }
    }

    fn output(&self, index: usize, port: usize) -> File {
        let call = &self.calls[index];
        let state = self.world.graph.op(call.op).outputs[port].state;
        let carrier = call.inputs.iter().map(|&file| &self.files[file]).find(|file| file.state == state);
        let (mut tags, mut chosen_at) = carrier.map_or(([0; 2], [None; 2]), |file| (file.tags, file.chosen_at));
        for (at, rule) in self.world.rules[call.op.0].tags.iter().filter(|(at, _)| at.port == port) {
            chosen_at[at.tag] = (*rule == TagRule::Any).then_some((index, *at));
            tags[at.tag] = match rule {
                TagRule::Fixed(value) => *value,
                TagRule::Computed(reads) => {
                    1 + reads.iter().map(|at| self.files[call.inputs[at.port]].tags[at.tag]).sum::<i64>()
                }
                TagRule::Any => call.choices.iter().find(|(chosen, _)| chosen == at).unwrap().1,
                TagRule::Late => unreachable!("the random worlds have no late tags"),
            };
        }
        let calls = call.ancestors.iter().copied().chain([index]).collect();
        File { state, tags, chosen_at, input: None, calls }
    }

    /// The cost and the sorted ops of the best plan.
    pub fn best(&self) -> Option<(u32, Vec<OpId>)> {
        let made = |kinds: &Vec<Kind<i64>>| {
            let mut files = self.of_state(kinds[0].state);
            files.retain(|&file| self.files[file].input.is_none());
            files.retain(|&file| kinds[0].tags.iter().all(|&(tag, value)| self.files[file].tags[tag] == value));
            files
        };
        every(self.request.wanted.iter().map(made).collect()).iter().filter_map(|wanted| self.judge(wanted)).min()
    }

    fn judge(&self, wanted: &[usize]) -> Option<(u32, Vec<OpId>)> {
        let calls: BTreeSet<_> = wanted.iter().flat_map(|&file| &self.files[file].calls).copied().collect();
        let reads = calls.iter().flat_map(|&call| &self.calls[call].inputs);
        let used: BTreeSet<_> = reads.filter_map(|&file| self.files[file].input).collect();
        let is_valid = used.len() == self.request.inputs.len()
            && self.choices_are_demanded(&calls, wanted)
            && self.follows_through(&calls);
        let mut ops: Vec<_> = calls.iter().map(|&call| self.calls[call].op).collect();
        ops.sort();
        is_valid.then(|| (ops.iter().map(|op| self.world.rules[op.0].cost).sum(), ops))
    }

    fn choices_are_demanded(&self, calls: &BTreeSet<usize>, wanted: &[usize]) -> bool {
        let mut demanded = BTreeSet::new();
        for call in calls.iter().map(|&call| &self.calls[call]) {
            for (at, _) in &self.world.rules[call.op.0].demands {
                demanded.extend(self.files[call.inputs[at.port]].chosen_at[at.tag]);
            }
        }
        for (&file, kinds) in wanted.iter().zip(&self.request.wanted) {
            demanded.extend(kinds[0].tags.iter().filter_map(|&(tag, _)| self.files[file].chosen_at[tag]));
        }
        calls.iter().all(|&call| {
            self.calls[call].choices.iter().all(|&(at, value)| value == 0 || demanded.contains(&(call, at)))
        })
    }

    fn follows_through(&self, calls: &BTreeSet<usize>) -> bool {
        let through = &self.request.through;
        let places = |call: usize| (0..through.len()).filter(move |&n| through[n] == self.calls[call].op);
        let depends_on_later = calls.iter().any(|&call| {
            let last = places(call).max().unwrap_or(usize::MAX);
            self.calls[call].ancestors.iter().any(|&other| places(other).min().is_some_and(|first| first > last))
        });
        let of_op = |&op: &OpId| calls.iter().copied().filter(|&call| self.calls[call].op == op).collect();
        let is_ordered = |picks: &Vec<usize>| {
            (0..picks.len()).all(|n| {
                picks[n + 1..].iter().all(|later| *later != picks[n] && !self.calls[picks[n]].ancestors.contains(later))
            })
        };
        !depends_on_later && every(through.iter().map(of_op).collect()).iter().any(is_ordered)
    }
}
