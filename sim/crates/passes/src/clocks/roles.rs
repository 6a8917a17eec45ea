//! Guesses which signals are clocks and which are resets, for whoever drives a design that has no bench.

use fud3_sim_ir::{Design, Edge, ExprKind, Node, ProcessKind, Usage, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

/// What the clocked processes do with the signals whose edges they wait for.
#[derive(Default)]
pub struct Roles {
    /// How many processes each clocks.
    pub clocks: FxHashMap<VarId, usize>,
    /// An asynchronous reset is read as well as waited for. Each has its active level.
    pub resets: FxHashMap<VarId, bool>,
    /// The variables from which logic or an expression computes a clock.
    gated: FxHashSet<VarId>,
}

/// How much a signal looks like a clock.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    /// It may as well be the enable of a clock gate.
    Gated,
    Direct,
    Named,
}

impl Roles {
    pub fn of(design: &Design) -> Self {
        let mut roles = Self::default();
        let mut sources = FxHashMap::<VarId, Vec<VarId>>::default();
        for process in &design.processes {
            let body = Usage::of(design, process.body.iter().map(Node::Stmt));
            if process.kind.is_logic() {
                body.writes.iter().for_each(|&var| sources.entry(var).or_default().extend(&body.reads));
            }
            let ProcessKind::Clocked(triggers) = &process.kind else { continue };
            let is_reset = |var: &VarId| triggers.len() > 1 && body.reads.binary_search(var).is_ok();
            for trigger in triggers.iter().filter(|trigger| trigger.edge != Edge::Change) {
                match trigger.value.kind {
                    ExprKind::Var(var) if is_reset(&var) => _ = roles.resets.insert(var, trigger.edge == Edge::Rise),
                    ExprKind::Var(var) => *roles.clocks.entry(var).or_default() += 1,
                    _ => {
                        let reads = Usage::of(design, [Node::Expr(&trigger.value)]).reads;
                        roles.gated.extend(reads.into_iter().filter(|var| !is_reset(var)));
                    }
                }
            }
        }
        let mut pending: Vec<VarId> = roles.clocks.keys().chain(&roles.gated).copied().collect();
        while let Some(var) = pending.pop() {
            pending.extend(sources.remove(&var).into_iter().flatten().filter(|&source| roles.gated.insert(source)));
        }
        roles
    }

    /// `None` if the signal of this name and variable is no clock.
    pub fn likeness(&self, name: &str, var: VarId) -> Option<Likeness> {
        let by_use = if self.clocks.contains_key(&var) {
            Some(Likeness::Direct)
        } else {
            self.gated.contains(&var).then_some(Likeness::Gated)
        };
        // A signal with just this name is the enable of latches, or a clock that nothing uses yet.
        let is_plainly_named = name.eq_ignore_ascii_case("clk") || name.eq_ignore_ascii_case("clock");
        if is_plainly_named || by_use.is_some() && is_clock_name(name) { Some(Likeness::Named) } else { by_use }
    }
}

pub fn is_clock_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let mut words = name.split(|c: char| !c.is_ascii_alphabetic());
    words.clone().any(|word| word.ends_with("clk") || word.ends_with("clock") || word == "clkin")
        && !words.any(|word| ["en", "ena", "enable", "sel", "gate", "rst", "reset"].contains(&word))
}

/// The active level, if the name is a reset's: `rst`, `aresetn`, `nrst`, `sys_rst_ni` and their like.
pub fn reset_level(name: &str) -> Option<bool> {
    let words: Vec<String> = name.split('_').map(str::to_ascii_lowercase).collect();
    let around = |word: &String| {
        let (before, after) = word.split_once("reset").or_else(|| word.split_once("rst"))?;
        let is_reset = matches!(before, "" | "a" | "h" | "n" | "s") && matches!(after, "" | "n" | "b");
        (is_reset || word == "presetn").then_some(before != "n" && after.is_empty())
    };
    let (at, is_high) = words.iter().enumerate().find_map(|(at, word)| Some((at, around(word)?)))?;
    let is_low = |word: &String| matches!(&**word, "n" | "ni" | "b" | "l");
    let is_suffix = |word: &String| is_low(word) || matches!(&**word, "i" | "in");
    words[at + 1..].iter().all(is_suffix).then(|| is_high && !words.iter().any(is_low))
}

#[cfg(test)]
mod tests {
    use super::reset_level;

    #[test]
    fn a_reset_is_known_by_its_name() {
        let high = ["rst", "reset", "RST", "i_rst", "rst_i", "sys_reset", "areset"];
        let low = ["rst_n", "resetn", "rst_ni", "nrst", "aresetn", "HRESETn", "presetn", "i_rst_n", "n_reset"];
        assert_eq!(high.map(reset_level), [Some(true); 7]);
        assert_eq!(low.map(reset_level), [Some(false); 9]);
        assert_eq!(["first", "burst", "preset", "reset_count", "clk"].map(reset_level), [None; 5]);
    }
}
