//! A candidate plan: steps and their wiring, not yet checked.

use super::{OpId, Origin, Source};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Node {
    pub op: OpId,
    pub inputs: Vec<Source>,
}

/// Each node stands after those that it reads, and the finished steps stand first.
#[derive(Clone, Debug)]
pub(super) struct Draft {
    pub nodes: Vec<Node>,
    pub wanted: Vec<Source>,
}

impl Source {
    pub(super) fn step(self) -> Option<usize> {
        match self {
            Source::Input(_) => None,
            Source::Output { step, .. } => Some(step),
        }
    }

    pub(super) fn renumbered(self, positions: &[Option<usize>]) -> Self {
        match self {
            Source::Input(_) => self,
            Source::Output { step, port } => {
                let step = positions[step].expect("a step is placed before its readers");
                Source::Output { step, port }
            }
        }
    }
}

impl Node {
    pub fn parents(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.inputs.iter().filter_map(|file| file.step())
    }
}

impl Draft {
    /// Keeps the first `done` nodes and those that `wanted` needs, and puts them in order.
    pub fn sorted(nodes: &[Node], done: usize, wanted: &[Source]) -> Self {
        let mut positions: Vec<_> = (0..nodes.len()).map(|n| (n < done).then_some(n)).collect();
        let mut sorted = nodes[..done].to_vec();
        let mut pending: Vec<_> = wanted.iter().rev().filter_map(|file| file.step()).collect();
        while let Some(&step) = pending.last() {
            let node = &nodes[step];
            if positions[step].is_some() {
                pending.pop();
            } else if node.parents().all(|parent| positions[parent].is_some()) {
                let inputs = node.inputs.iter().map(|file| file.renumbered(&positions)).collect();
                positions[step] = Some(sorted.len());
                sorted.push(Node { op: node.op, inputs });
            } else {
                pending.extend(node.parents().rev());
            }
        }
        let wanted = wanted.iter().map(|file| file.renumbered(&positions)).collect();
        Self { nodes: sorted, wanted }
    }

    /// For each node, whether it is one of `steps` or contributes to one.
    pub fn ancestry(&self, steps: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut marked = vec![false; self.nodes.len()];
        for step in steps {
            marked[step] = true;
        }
        for (step, node) in self.nodes.iter().enumerate().rev() {
            if marked[step] {
                node.parents().for_each(|parent| marked[parent] = true);
            }
        }
        marked
    }

    /// For each node, whether it contributes to a wanted file.
    pub fn live(&self) -> Vec<bool> {
        self.ancestry(self.wanted.iter().filter_map(|file| file.step()))
    }

    /// The nodes that `marked` holds true for, with their positions.
    pub fn among<'a>(&'a self, marked: &'a [bool]) -> impl Iterator<Item = (usize, &'a Node)> {
        self.nodes.iter().enumerate().filter(|&(step, _)| marked[step])
    }

    pub fn origin(&self, file: Source) -> Origin {
        match file {
            Source::Input(input) => Origin::Input(input),
            Source::Output { step, port } => Origin::Output { op: self.nodes[step].op, port },
        }
    }
}
