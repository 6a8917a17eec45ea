//! Joins flip-flops into the registers that they came from, and clocks them.

use fud3_sim_ir::{Expr, ProcessKind, Stmt, Type};
use fud3_sim_link::structural::{branch, edge, gates};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowering;
use super::flop::{Control, Controls, Flop};
use crate::Result;
use crate::constant::{Bit, to_bits};
use crate::netlist::Module;

/// The most bits under one set of branches, which keeps a process quick to compile.
const MAX_GROUP: usize = 1024;

impl Lowering<'_> {
    /// A named wire whose bits are all flip-flops becomes their variable, so that it can be poked. Afterwards the
    /// flip-flops are sorted by their controls and their homes.
    pub(super) fn place_flops(&mut self, module: &Module, flops: &mut Vec<Flop>) -> Result<()> {
        flops.retain(|flop| !flop.q.is_constant());
        let clocked = flops.iter().enumerate().filter(|(_, flop)| flop.controls.clock.is_some());
        let mut homeless: FxHashMap<Bit, usize> = clocked.map(|(at, flop)| (flop.q, at)).collect();
        let mut is_placed = vec![false; flops.len()];
        let mut wires: Vec<_> = module.wires.iter().filter(|wire| !wire.bits.is_empty()).collect();
        wires.sort_by_key(|wire| (wire.name.starts_with('$'), std::cmp::Reverse(wire.bits.len())));
        for wire in wires {
            let mut seen = FxHashSet::default();
            if wire.bits.iter().all(|bit| homeless.contains_key(bit) && seen.insert(bit)) {
                let members: Vec<usize> = wire.bits.iter().filter_map(|bit| homeless.remove(bit)).collect();
                members.iter().for_each(|&at| is_placed[at] = true);
                self.place_register(&wire.name, &members.iter().map(|&at| flops[at]).collect::<Vec<_>>())?;
            }
        }
        let rest: Vec<Flop> =
            flops.iter().zip(is_placed).filter(|(_, is_placed)| !is_placed).map(|(flop, _)| *flop).collect();
        rest.chunk_by(|a, b| a.span == b.span).try_for_each(|cell| self.place_register("(register)", cell))?;
        flops.sort_by_cached_key(|flop| (flop.controls, self.homes.position(flop.q)));
        Ok(())
    }

    fn place_register(&mut self, name: &str, flops: &[Flop]) -> Result<()> {
        self.wiring.at(flops[0].span);
        let net = self.wiring.add_net(name, Type::Bits(flops.len() as u32));
        let initial = || flops.iter().map(|flop| self.homes.initial.get(&flop.q));
        if initial().any(|level| level.is_some()) {
            self.wiring.initialize(&net, Expr::bits(to_bits(initial().map(|level| level == Some(&true)))));
        }
        flops.iter().zip(0..).try_for_each(|(flop, offset)| self.homes.settle_bit(flop.q, &net, offset, flop.span))
    }

    pub(super) fn flops(&mut self, flops: &[Flop]) {
        // One latch may feed another of the same enable, which must then run again.
        let are_alike =
            |a: &Flop, b: &Flop| a.controls == b.controls && (a.controls.clock.is_some() || a.span == b.span);
        for group in flops.chunk_by(are_alike).flat_map(|group| group.chunks(MAX_GROUP)) {
            let (Controls { clock, clear, set, load, .. }, body) = (group[0].controls, self.next_state(group));
            self.wiring.at(group[0].span);
            if clock.is_none() {
                self.wiring.add_process(ProcessKind::Comb, body);
                continue;
            }
            let edges = [clock, clear, set, load].into_iter().flatten().filter(|&(bit, _)| self.homes.has(bit));
            let triggers: Vec<_> = edges.map(|(bit, level)| edge(self.homes.read(&[bit]), level)).collect();
            // A reset that is active from the start has no edge.
            let levels = [clear, set, load].into_iter().flatten().map(|control| self.is_active(control));
            if let Some(is_held) = levels.reduce(gates::or) {
                let reset = Stmt::if_else(is_held, body.clone(), Vec::new());
                self.wiring.add_process(ProcessKind::Thread, vec![Stmt::Delay(Expr::number(64, 0)), reset]);
            }
            if !triggers.is_empty() {
                self.wiring.on_edges(triggers, body);
            }
        }
    }

    /// They all have the same controls.
    fn next_state(&self, flops: &[Flop]) -> Vec<Stmt> {
        let Controls { clock, clear, set, load, reset, enable, reset_needs_enable } = flops[0].controls;
        let store = |value: fn(&Flop) -> Bit| {
            let store = |run: &[Flop]| {
                let place = self.homes.place(run[0].q, run.len());
                let value = self.homes.read(&run.iter().map(value).collect::<Vec<_>>());
                if clock.is_some() { Stmt::non_blocking(place, value) } else { Stmt::Assign(place, value) }
            };
            flops.chunk_by(|low, high| self.homes.are_neighbours(low.q, high.q)).map(store).collect::<Vec<_>>()
        };
        let is_enabled = enable.map_or(gates::bit(true), |enable| self.is_active(enable));
        let may_reset = if reset_needs_enable { is_enabled.clone() } else { gates::bit(true) };
        let arms = [
            clear.map(|clear| (self.is_active(clear), store(|_| Bit::Zero))),
            set.map(|set| (self.is_active(set), store(|_| Bit::One))),
            load.map(|load| (self.is_active(load), store(|flop| flop.loaded))),
            reset.map(|reset| (gates::and(self.is_active(reset), may_reset), store(|flop| flop.reset_value))),
            Some((is_enabled, store(|flop| flop.d))),
        ];
        branch(arms.into_iter().flatten(), Vec::new())
    }

    fn is_active(&self, (bit, level): Control) -> Expr {
        gates::equal(self.homes.read(&[bit]), gates::bit(level))
    }
}
