//! The variables of code that is being run symbolically: each arm of a branch is run, undone, and then merged.

use rustc_hash::FxHashMap;

use crate::graph::{Graph, NodeId, Operands, Slot};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Cell {
    Word(Slot),
    Local(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Content {
    pub value: NodeId,
    /// The bits that every path so far has assigned.
    pub assigned: u64,
}

/// What one arm of a branch leaves in the cells that it assigns, sorted by cell.
pub(crate) type Changes = Vec<(Cell, Content)>;

#[derive(Default)]
pub(crate) struct Cells {
    contents: FxHashMap<Cell, Content>,
    /// What each assignment replaced.
    trail: Vec<(Cell, Content)>,
}

impl Cells {
    pub fn get(&self, cell: Cell) -> Option<Content> {
        self.contents.get(&cell).copied()
    }

    /// Gives a cell the value that it has on every path until it is assigned, unless it has one.
    pub fn declare(&mut self, cell: Cell, value: NodeId) {
        self.contents.entry(cell).or_insert(Content { value, assigned: 0 });
    }

    /// Assigns some bits of a declared cell.
    pub fn assign(&mut self, graph: &mut Graph, cell: Cell, value: NodeId, bits: NodeId) {
        let old = self.contents[&cell];
        let assigned = old.assigned | graph.value(bits).unwrap_or(0);
        self.set(cell, Content { value: graph.blend(old.value, value, bits), assigned });
    }

    fn set(&mut self, cell: Cell, content: Content) {
        self.trail.extend(self.contents.insert(cell, content).map(|old| (cell, old)));
    }

    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    /// Takes back the assignments since `mark`.
    pub fn undo(&mut self, mark: usize) -> Changes {
        let mut changes: Changes = self.trail[mark..].iter().map(|&(cell, _)| (cell, self.contents[&cell])).collect();
        changes.sort_unstable_by_key(|&(cell, _)| cell);
        changes.dedup();
        self.contents.extend(self.trail.drain(mark..).rev());
        changes
    }

    /// Gives each cell the value of the arm that is selected. The locals from `ended` up are out of scope.
    pub fn merge(&mut self, graph: &mut Graph, selector: NodeId, arms: &[Changes], ended: u32) {
        let mut cells: Vec<Cell> = arms.iter().flatten().map(|&(cell, _)| cell).collect();
        cells.retain(|&cell| cell < Cell::Local(ended));
        cells.sort_unstable();
        cells.dedup();
        for cell in cells {
            let old = self.contents[&cell];
            let content = |arm: &Changes| arm.binary_search_by_key(&cell, |&(cell, _)| cell).map_or(old, |n| arm[n].1);
            let values: Operands = arms.iter().map(|arm| content(arm).value).collect();
            let assigned = arms.iter().fold(u64::MAX, |bits, arm| bits & content(arm).assigned);
            self.set(cell, Content { value: merge_fields(graph, selector, &values), assigned });
        }
    }

    pub fn words(&self) -> impl Iterator<Item = (Slot, Content)> {
        self.contents.iter().filter_map(|(&cell, &content)| match cell {
            Cell::Word(slot) => Some((slot, content)),
            Cell::Local(_) => None,
        })
    }
}

/// Picks only the bits in which the arms differ, so that the other fields of a word do not come to depend on
/// the selector.
fn merge_fields(graph: &mut Graph, selector: NodeId, arms: &[NodeId]) -> NodeId {
    let width = graph.width(arms[0]);
    let differing = arms[1..].iter().fold(0, |bits, &arm| bits | graph.differing_bits(arms[0], arm));
    if differing == 0 {
        return arms[0];
    }
    let low = differing.trailing_zeros();
    let high = 64 - differing.leading_zeros();
    let fields: Operands = arms.iter().map(|&arm| graph.slice(arm, low, high - low)).collect();
    let mut parts = Operands::new();
    parts.extend((low > 0).then(|| graph.slice(arms[0], 0, low)));
    parts.push(graph.pick(selector, &fields));
    parts.extend((high < width).then(|| graph.slice(arms[0], high, width - high)));
    graph.concat(&parts)
}
