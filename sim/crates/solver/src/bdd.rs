//! Builds reduced ordered binary decision diagrams, within a budget. Nothing is freed until all are dropped.

use rustc_hash::FxHashMap;

/// The nodes come after their children.
pub(crate) type NodeId = u32;

pub(crate) const FALSE: NodeId = 0;
pub(crate) const TRUE: NodeId = 1;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Node {
    /// The bit that it decides on. Level 0 is nearest the root, and the two leaves are below all.
    pub level: u32,
    /// For when the bit is 0, and 1.
    pub children: [NodeId; 2],
}

pub(crate) struct Builder {
    pub nodes: Vec<Node>,
    unique: FxHashMap<Node, NodeId>,
    choices: FxHashMap<[NodeId; 3], NodeId>,
    /// How many more steps it may take. With none, every result is wrong.
    fuel: u32,
}

impl Builder {
    pub fn new() -> Self {
        let nodes = [FALSE, TRUE].map(|leaf| Node { level: u32::MAX, children: [leaf; 2] }).to_vec();
        Self { nodes, unique: FxHashMap::default(), choices: FxHashMap::default(), fuel: 0 }
    }

    pub fn refuel(&mut self, steps: u32) {
        if self.fuel == 0 {
            self.choices.clear();
        }
        self.fuel = steps;
    }

    pub fn fuel(&self) -> u32 {
        self.fuel
    }

    /// Takes a step, if one is left.
    pub fn spend(&mut self) -> bool {
        self.fuel.checked_sub(1).map(|left| self.fuel = left).is_some()
    }

    pub fn node(&mut self, level: u32, children: [NodeId; 2]) -> NodeId {
        if children[0] == children[1] {
            return children[0];
        }
        let node = Node { level, children };
        *self.unique.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() as NodeId - 1
        })
    }

    /// `condition ? a : b`.
    pub fn choose(&mut self, condition: NodeId, a: NodeId, b: NodeId) -> NodeId {
        if condition == TRUE || a == b {
            return a;
        }
        if condition == FALSE {
            return b;
        }
        if a == TRUE && b == FALSE {
            return condition;
        }
        let key = [condition, a, b];
        if let Some(&known) = self.choices.get(&key) {
            return known;
        }
        if !self.spend() {
            return FALSE;
        }
        let level = key.iter().map(|&id| self.nodes[id as usize].level).min().unwrap_or(0);
        let children = [0, 1].map(|side| {
            let [condition, a, b] = key.map(|id| {
                let node = self.nodes[id as usize];
                if node.level == level { node.children[side] } else { id }
            });
            self.choose(condition, a, b)
        });
        let result = self.node(level, children);
        self.choices.insert(key, result);
        result
    }
}
