//! Connects each net to the logic that drives it. This is the static schedule: once linked, a value depends only
//! on state, and the order of the graph is an order of evaluation.

use fud3_sim_ir::ProcessId;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Graph, NodeId, Op, Operands, Slot, deep, mask, runs};
use crate::lower::Driver;

pub(crate) type Drivers = FxHashMap<u32, Vec<(ProcessId, Driver)>>;

/// A process, and a word that it drives.
pub(crate) type Link = (ProcessId, u32);

pub(crate) struct Linker<'a> {
    drivers: &'a Drivers,
    /// Processes whose results are linked bit by bit, because as words they seem to form a loop.
    bitwise: &'a FxHashSet<ProcessId>,
    linked: Vec<Option<NodeId>>,
    bits: FxHashMap<(NodeId, u32), NodeId>,
    /// The driven values that are being linked, innermost last.
    path: Vec<(NodeId, Link)>,
    on_path: FxHashSet<NodeId>,
    /// Each loop that was met. If there is one, the results mean nothing.
    pub loops: Vec<Vec<Link>>,
}

impl<'a> Linker<'a> {
    pub fn new(drivers: &'a Drivers, bitwise: &'a FxHashSet<ProcessId>) -> Self {
        let linked = Default::default();
        let bits = Default::default();
        let path = Default::default();
        let on_path = Default::default();
        let loops = Default::default();
        Self { drivers, bitwise, linked, bits, path, on_path, loops }
    }

    pub fn link(&mut self, graph: &mut Graph, id: NodeId) -> NodeId {
        if let Some(&Some(linked)) = self.linked.get(id.index()) {
            return linked;
        }
        let linked = deep(|| self.rebuild(graph, id));
        self.linked.resize(graph.len().max(self.linked.len()), None);
        self.linked[id.index()] = Some(linked);
        linked
    }

    /// Only to find the loops in it.
    pub fn link_the_rest(&mut self, graph: &mut Graph) {
        for (&word, drivers) in self.drivers {
            for (_, Driver { value, bits, .. }) in drivers {
                runs(*bits).for_each(|(offset, width)| _ = self.net(graph, word, graph.width(*value), offset, width));
            }
        }
    }

    fn rebuild(&mut self, graph: &mut Graph, id: NodeId) -> NodeId {
        let node = graph[id].clone();
        let (source, offset) = graph.origin(id);
        if let Op::Net(word) = graph[source].op {
            return self.net(graph, word, graph.width(source), offset, node.width);
        }
        let operands: Operands = node.operands.iter().map(|&operand| self.link(graph, operand)).collect();
        match node.op {
            _ if operands == node.operands => id,
            Op::Pick => graph.pick(operands[0], &operands[1..]),
            op => graph.add(op, node.width, &operands),
        }
    }

    /// A range of the bits of a word. Those that nothing drives are state.
    fn net(&mut self, graph: &mut Graph, word: u32, whole: u32, offset: u32, width: u32) -> NodeId {
        let mut undriven = mask(width) << offset;
        let mut pieces = Vec::new();
        for &(process, driver) in self.drivers.get(&word).into_iter().flatten() {
            for (offset, width) in runs(driver.bits & undriven) {
                if self.bitwise.contains(&process) {
                    for n in offset..offset + width {
                        let bit = self.bit(graph, driver.value, n);
                        pieces.push((n, self.driven(graph, bit, (process, word))));
                    }
                } else {
                    let range = graph.slice(driver.value, offset, width);
                    pieces.push((offset, self.driven(graph, range, (process, word))));
                }
            }
            undriven &= !driver.bits;
        }
        let state = graph.word(Slot::State(word), whole);
        pieces.extend(runs(undriven).map(|(offset, width)| (offset, graph.slice(state, offset, width))));
        pieces.sort_unstable();
        let parts: Operands = pieces.into_iter().map(|(_, piece)| piece).collect();
        graph.concat(&parts)
    }

    fn driven(&mut self, graph: &mut Graph, value: NodeId, link: Link) -> NodeId {
        if !self.on_path.insert(value) {
            let within = self.path.iter().rev().take_while(|&&(other, _)| other != value);
            self.loops.push(within.map(|&(_, link)| link).chain([link]).collect());
            return graph.constant(0, graph.width(value));
        }
        self.path.push((value, link));
        let linked = self.link(graph, value);
        self.path.pop();
        self.on_path.remove(&value);
        linked
    }

    /// Bit `n` of a node, computed from single bits as far down as its operators allow.
    fn bit(&mut self, graph: &mut Graph, id: NodeId, n: u32) -> NodeId {
        if let Some(&bit) = self.bits.get(&(id, n)) {
            return bit;
        }
        let node = graph[id].clone();
        let bit = deep(|| match (node.op, &node.operands[..]) {
            (op @ (Op::Not | Op::And | Op::Or | Op::Xor), operands) => {
                let bits: Operands = operands.iter().map(|&operand| self.bit(graph, operand, n)).collect();
                graph.add(op, 1, &bits)
            }
            (Op::Pick, [selector, arms @ ..]) => {
                let bits: Operands = arms.iter().map(|&arm| self.bit(graph, arm, n)).collect();
                graph.pick(*selector, &bits)
            }
            (Op::Slice(offset), &[whole]) => self.bit(graph, whole, offset + n),
            (Op::SignExtend, &[short]) => self.bit(graph, short, n.min(graph.width(short) - 1)),
            (Op::Concat, parts) => {
                let mut parts = parts;
                let mut n = n;
                while n >= graph.width(parts[0]) {
                    n -= graph.width(parts[0]);
                    parts = &parts[1..];
                }
                self.bit(graph, parts[0], n)
            }
            _ => graph.slice(id, n, 1),
        });
        self.bits.insert((id, n), bit);
        bit
    }
}
