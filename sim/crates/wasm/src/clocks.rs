//! Guesses which inputs are clocks.

use std::collections::{HashMap, HashSet};

use fud3_sim_ir::{Design, Edge, Node, ProcessKind, Usage, VarId};

/// The variables that lead to a clock's edge, directly or through gates.
pub(crate) struct Clocks {
    direct: HashSet<VarId>,
    gated: HashSet<VarId>,
}

/// How much an input looks like a clock.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Likeness {
    /// It may as well be the enable of a clock gate.
    Gated,
    Direct,
    Named,
}

impl Clocks {
    pub fn of(design: &Design) -> Self {
        let (mut direct, mut sources) = (HashSet::new(), HashMap::<VarId, Vec<VarId>>::new());
        for process in &design.processes {
            let body = Usage::of(design, process.body.iter().map(Node::Stmt));
            match &process.kind {
                ProcessKind::Clocked(triggers) => {
                    let edges = triggers.iter().filter(|trigger| trigger.edge != Edge::Change);
                    let edges = Usage::of(design, edges.map(|trigger| Node::Expr(&trigger.value))).reads;
                    // A block reads its asynchronous reset.
                    direct
                        .extend(edges.iter().filter(|var| edges.len() == 1 || body.reads.binary_search(var).is_err()));
                }
                ProcessKind::Comb => {
                    body.writes.iter().for_each(|&var| sources.entry(var).or_default().extend(&body.reads));
                }
                _ => {}
            }
        }
        let (mut gated, mut pending): (HashSet<VarId>, Vec<VarId>) = (HashSet::new(), direct.iter().copied().collect());
        while let Some(var) = pending.pop() {
            pending.extend(sources.remove(&var).into_iter().flatten().filter(|&source| gated.insert(source)));
        }
        Self { direct, gated }
    }

    pub fn likeness(&self, name: &str, var: VarId) -> Option<Likeness> {
        let name = name.to_ascii_lowercase();
        let mut words = name.split(|c: char| !c.is_ascii_alphabetic());
        let is_named = words.clone().any(|word| word.ends_with("clk") || word.ends_with("clock") || word == "clkin")
            && !words.any(|word| ["en", "ena", "enable", "sel", "gate", "rst", "reset"].contains(&word));
        match (self.direct.contains(&var), self.gated.contains(&var)) {
            (true, _) | (_, true) if is_named => Some(Likeness::Named),
            // The enable of latches, or a clock that nothing uses yet.
            _ if ["clk", "clock"].contains(&&*name) => Some(Likeness::Named),
            (true, _) => Some(Likeness::Direct),
            (_, true) => Some(Likeness::Gated),
            _ => None,
        }
    }
}
