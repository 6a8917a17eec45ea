//! A description made of plain data, and the tests that use it.

mod brute;
mod cases;
mod random;

use super::*;

/// Each state has the tags `a` and `b`, which are numbers and default to 0. A computed tag is the
/// sum of what it reads, plus one. A `when` holds if the sum of what it reads is in its range.
#[derive(Debug, Default)]
struct World {
    graph: Graph,
    rules: Vec<OpRules<i64>>,
    ranges: Vec<std::ops::RangeInclusive<i64>>,
}

const A: PortTag = PortTag { port: 0, tag: 0 };
const B: PortTag = PortTag { port: 0, tag: 1 };

fn sum(reads: &[(PortTag, i64)]) -> i64 {
    reads.iter().map(|(_, value)| value).sum()
}

impl Rules for World {
    type Value = i64;
    type Error = String;

    fn default(&self, _: StateId, _: usize) -> Result<i64, String> {
        Ok(0)
    }

    fn op(&self, op: OpId) -> Result<OpRules<i64>, String> {
        Ok(self.rules[op.0].clone())
    }

    fn when(&self, op: OpId, reads: &[(PortTag, i64)]) -> Result<bool, String> {
        match &self.ranges[op.0] {
            range if range.is_empty() => Err(format!("{} is broken", self.graph.op(op).name)),
            range => Ok(range.contains(&sum(reads))),
        }
    }

    fn tag(&self, _: OpId, _: PortTag, reads: &[(PortTag, i64)]) -> Result<i64, String> {
        Ok(sum(reads) + 1)
    }
}

impl World {
    fn new(states: usize) -> Self {
        let state = |n| State { name: format!("s{n}"), tags: vec!["a".into(), "b".into()] };
        let graph = Graph { states: (0..states).map(state).collect(), ops: Vec::new() };
        Self { graph, rules: Vec::new(), ranges: Vec::new() }
    }

    fn add(&mut self, name: &str, inputs: &[usize], outputs: &[usize], cost: u32) -> &mut OpRules<i64> {
        let ports = |prefix: &str, states: &[usize]| {
            let port = |(n, &state)| Port { name: format!("{prefix}{n}"), state: StateId(state) };
            states.iter().enumerate().map(port).collect()
        };
        self.graph.ops.push(Op { name: name.into(), inputs: ports("i", inputs), outputs: ports("o", outputs) });
        self.ranges.push(0..=0);
        self.rules.push(OpRules { cost, demands: Vec::new(), tags: Vec::new(), when: None });
        self.rules.last_mut().unwrap()
    }

    /// Gives the last op a `when`.
    fn only_when(&mut self, reads: &[PortTag], range: std::ops::RangeInclusive<i64>) {
        self.rules.last_mut().unwrap().when = Some(reads.to_vec());
        *self.ranges.last_mut().unwrap() = range;
    }

    fn id(&self, name: &str) -> OpId {
        OpId(self.graph.ops.iter().position(|op| op.name == name).unwrap())
    }

    fn request(&self, inputs: &[usize], wanted: &[usize], through: &[&str]) -> Request<i64> {
        let kinds = |states: &[usize]| states.iter().map(|&state| vec![kind(state, &[])]).collect();
        Request {
            inputs: kinds(inputs),
            wanted: kinds(wanted),
            through: through.iter().map(|name| self.id(name)).collect(),
            ..Request::default()
        }
    }

    fn plan_within(&self, request: &Request<i64>, budget: usize) -> Result<Plan<i64>, Failure<String>> {
        Planner { oracle: Oracle::new(&self.graph, self), request, budget }.run()
    }

    fn plan(&self, request: &Request<i64>) -> Plan<i64> {
        plan(&self.graph, self, request).unwrap()
    }

    /// The wanted files as nested calls on the inputs `x`, `y` and `z`, or why there are none.
    fn answer(&self, request: &Request<i64>) -> String {
        match plan(&self.graph, self, request) {
            Ok(plan) => self.show(&plan),
            Err(Failure::Rules(error)) => error,
            Err(Failure::NoPlan(why)) => [&[why.message(input_name)], why.notes()].concat().join("\n"),
        }
    }

    fn show(&self, plan: &Plan<i64>) -> String {
        match &plan.end {
            End::Wanted(files) => self.show_files(plan, files),
            End::Waiting(_) => "waiting".into(),
        }
    }

    fn show_files(&self, plan: &Plan<i64>, files: &[Source]) -> String {
        let show = |&file: &Source| match file {
            Source::Input(input) => input_name(input),
            Source::Output { step, port } => {
                let Step { op, inputs, .. } = &plan.steps[step];
                let name = &self.graph.op(*op).name;
                let inputs = self.show_files(plan, inputs);
                format!("{name}({inputs}){}", "'".repeat(port))
            }
        };
        files.iter().map(show).collect::<Vec<_>>().join(" ")
    }

    fn cost(&self, plan: &Plan<i64>) -> u32 {
        plan.steps.iter().map(|step| self.rules[step.op.0].cost).sum()
    }
}

fn kind(state: usize, tags: &[(usize, i64)]) -> Kind<i64> {
    Kind { state: StateId(state), tags: tags.to_vec() }
}

fn input_name(input: usize) -> String {
    ["x", "y", "z"][input].into()
}
