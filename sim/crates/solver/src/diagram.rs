//! A finished decision diagram: how many solutions lie below each node, and how to draw one.

use fud3_sim_ir::Bits;

use crate::Generator;
use crate::bdd::{Builder, FALSE, Node, NodeId, TRUE};

/// The position of a variable in its group, and one of its bits.
pub(crate) type Level = (u32, u32);

/// The values that some variables already have, by their positions.
pub(crate) type Given<'g> = [Option<&'g Bits>];

pub(crate) struct Diagram {
    /// Only those below the root, which is the last unless it is a leaf.
    nodes: Vec<Node>,
    root: NodeId,
    levels: Vec<Level>,
    odds: Odds,
}

pub(crate) struct Odds {
    /// By node: how likely a solution below it is to have its bit set.
    of_one: Vec<f64>,
    /// The binary logarithm of the share of all values that are solutions. The share itself could underflow.
    pub log_density: f64,
}

impl Odds {
    pub fn is_possible(&self) -> bool {
        self.log_density > f64::NEG_INFINITY
    }
}

impl Diagram {
    pub fn new(builder: &Builder, root: NodeId, levels: Vec<Level>) -> Self {
        let mut is_used = vec![false; (root as usize + 1).max(2)];
        is_used[root as usize] = true;
        for id in (2..is_used.len()).rev() {
            if is_used[id] {
                builder.nodes[id].children.iter().for_each(|&child| is_used[child as usize] = true);
            }
        }
        let mut nodes = builder.nodes[..2].to_vec();
        let mut new_ids = vec![TRUE; is_used.len()];
        new_ids[FALSE as usize] = FALSE;
        for id in (2..is_used.len()).filter(|&id| is_used[id]) {
            let Node { level, children } = builder.nodes[id];
            new_ids[id] = nodes.len() as NodeId;
            nodes.push(Node { level, children: children.map(|child| new_ids[child as usize]) });
        }
        let root = new_ids[root as usize];
        let odds = odds(&nodes, root, &levels, &[]);
        Self { nodes, root, levels, odds }
    }

    pub fn size(&self) -> usize {
        self.nodes.len() + self.levels.len()
    }

    pub fn odds(&self) -> &Odds {
        &self.odds
    }

    pub fn odds_given(&self, given: &Given) -> Odds {
        odds(&self.nodes, self.root, &self.levels, given)
    }

    /// Sets those bits of random values that it decides on, so that they are a solution. There must be one.
    pub fn descend(&self, odds: &Odds, values: &mut [Bits], generator: &mut Generator) {
        let mut id = self.root;
        while id > TRUE {
            let node = self.nodes[id as usize];
            let chance = odds.of_one[id as usize];
            let is_set = chance == 1.0 || chance > 0.0 && generator.fraction() < chance;
            let (position, bit) = self.levels[node.level as usize];
            values[position as usize].set_bit(bit, is_set);
            id = node.children[usize::from(is_set)];
        }
    }

    /// The bits that are the same in every solution.
    pub fn forced(&self) -> impl Iterator<Item = (Level, bool)> {
        let level_of = |id: NodeId| (self.nodes[id as usize].level as usize).min(self.levels.len());
        let mut taken = vec![[false; 2]; self.levels.len()];
        // For each level, the furthest that an edge into it reaches. Those that it passes over may have either value.
        let mut reaches = vec![0; self.levels.len() + 1];
        reaches[0] = level_of(self.root);
        for node in &self.nodes[2..] {
            let level = node.level as usize;
            for (side, &child) in node.children.iter().enumerate().filter(|(_, child)| **child != FALSE) {
                taken[level][side] = true;
                reaches[level + 1] = reaches[level + 1].max(level_of(child));
            }
        }
        let mut reach = 0;
        (0..self.levels.len()).filter_map(move |level| {
            reach = reach.max(reaches[level]);
            let [may_be_zero, may_be_one] = taken[level];
            (reach <= level && may_be_zero != may_be_one).then_some((self.levels[level], may_be_one))
        })
    }

    /// The values of some variables for which the others have any. It has a level for each of their bits, and no other.
    pub fn project(&self, is_kept: impl Fn(u32) -> bool, steps: u32) -> Option<Self> {
        let mut levels = Vec::new();
        let mut new_levels = Vec::new();
        for &level in &self.levels {
            new_levels.push(is_kept(level.0).then_some(levels.len() as u32));
            levels.extend(is_kept(level.0).then_some(level));
        }
        let mut builder = Builder::new();
        builder.refuel(steps);
        let mut new_ids = vec![FALSE, TRUE];
        for node in &self.nodes[2..] {
            let [low, high] = node.children.map(|child| new_ids[child as usize]);
            new_ids.push(match new_levels[node.level as usize] {
                Some(level) => builder.node(level, [low, high]),
                None => builder.choose(low, TRUE, high),
            });
        }
        (builder.fuel() > 0).then(|| Self::new(&builder, new_ids[self.root as usize], levels))
    }

    /// Numbers its solutions, if it has at most 64 levels.
    pub fn ranks(&self) -> Option<Ranks<'_>> {
        if self.levels.len() > 64 {
            return None;
        }
        let mut ranks = Ranks { diagram: self, counts: vec![0, 1] };
        for node in &self.nodes[2..] {
            let count = node.children.iter().map(|&child| ranks.from(child, node.level + 1)).sum();
            ranks.counts.push(count);
        }
        Some(ranks)
    }
}

fn odds(nodes: &[Node], root: NodeId, levels: &[Level], given: &Given) -> Odds {
    let mut logs = vec![f64::NEG_INFINITY, 0.0];
    let mut of_one = vec![0.0; 2];
    for node in &nodes[2..] {
        let [low, high] = node.children.map(|child| logs[child as usize]);
        let (position, bit) = levels[node.level as usize];
        let (log, chance) = match given.get(position as usize) {
            Some(Some(value)) if value.bit(bit) => (high, 1.0),
            Some(Some(_)) => (low, 0.0),
            _ if low == f64::NEG_INFINITY => (high - 1.0, 1.0),
            _ if high == f64::NEG_INFINITY => (low - 1.0, 0.0),
            _ => {
                let total = 1.0 + (-(low - high).abs()).exp2();
                (low.max(high) + total.log2() - 1.0, if high > low { 1.0 / total } else { 1.0 - 1.0 / total })
            }
        };
        logs.push(log);
        of_one.push(chance);
    }
    Odds { of_one, log_density: logs[root as usize] }
}

/// The solutions of a diagram over one variable, in order.
pub(crate) struct Ranks<'d> {
    diagram: &'d Diagram,
    /// By node, from its own level down.
    counts: Vec<u128>,
}

impl Ranks<'_> {
    /// The solutions below a node, counting the levels from this one down.
    fn from(&self, id: NodeId, level: u32) -> u128 {
        let own = self.diagram.nodes[id as usize].level.min(self.diagram.levels.len() as u32);
        self.counts[id as usize] << (own - level)
    }

    pub fn count(&self) -> u128 {
        self.from(self.diagram.root, 0)
    }

    pub fn value(&self, mut rank: u128) -> Bits {
        let mut value = Bits::zero(self.diagram.levels.len() as u32);
        let mut id = self.diagram.root;
        for (level, &(_, bit)) in (0..).zip(&self.diagram.levels) {
            let node = self.diagram.nodes[id as usize];
            let children = if node.level == level { node.children } else { [id; 2] };
            let with_zero = self.from(children[0], level + 1);
            let is_set = rank >= with_zero;
            if is_set {
                rank -= with_zero;
            }
            value.set_bit(bit, is_set);
            id = children[usize::from(is_set)];
        }
        value
    }
}
