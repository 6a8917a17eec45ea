//! Decides between one key for the whole cycle, a key for each of its lanes, and none.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::choose::{Choice, Scope};
use super::lane::{Lane, Work, log_shared_writes};
use super::profile::{History, Profile};
use super::{Key, divide};
use crate::cycle::Cycle;
use crate::graph::Slot;

/// Versions must take less than this share of the plain time, to be worth compiling and storing.
const WORTHWHILE: f64 = 0.7;
/// With so many lanes that pay, one key would not come close, and is not looked for.
const MANY_LANES: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Plan {
    /// Specializing does not pay.
    #[default]
    Plain,
    Whole(Key),
    Lanes(Vec<Lane>),
}

/// What a version is for. The whole cycle counts as lane 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct State {
    pub lane: u32,
    /// Of the key's registers. A lane also has a version for which none is known.
    pub values: Box<[u64]>,
}

impl Profile {
    /// The plan that is predicted to be quickest, and the states that it was seen in, the most useful first.
    pub fn plan(&self, cycle: &Cycle, may_divide: bool) -> (Plan, Vec<State>) {
        let lanes = if may_divide { divide::by_activity(cycle, self) } else { Vec::new() };
        let choices = self.choose_for_lanes(cycle, &lanes, false);
        let sum = |of: fn(&Choice) -> f64| choices.iter().map(of).sum::<f64>();
        let time = sum(|choice| choice.time);
        let plain = sum(|choice| choice.plain);
        if lanes.len() >= MANY_LANES && time < WORTHWHILE * WORTHWHILE * plain {
            return in_lanes(cycle, lanes, choices);
        }
        let whole = self.choose_for_whole(cycle, false);
        match !lanes.is_empty() && time < WORTHWHILE * whole.time.min(whole.plain) {
            true => in_lanes(cycle, lanes, choices),
            false if whole.time < WORTHWHILE * whole.plain => as_whole(whole),
            false => Default::default(),
        }
    }

    /// Takes every register that spares any work, and deals half of all designs out to lanes blindly. For tests.
    pub fn plan_regardless(&self, cycle: &Cycle, may_divide: bool) -> (Plan, Vec<State>) {
        if may_divide && cycle.graph.len() % 2 == 1 {
            let lanes = divide::in_turn(cycle);
            let choices = self.choose_for_lanes(cycle, &lanes, true);
            return in_lanes(cycle, lanes, choices);
        }
        as_whole(self.choose_for_whole(cycle, true))
    }

    fn choose_for_whole(&self, cycle: &Cycle, regardless: bool) -> Choice {
        let work = &Work::whole(cycle);
        let registers = self.registers.iter().collect();
        self.choose(cycle, Scope { work, registers, lanes: 1, regardless })
    }

    fn choose_for_lanes(&self, cycle: &Cycle, lanes: &[Lane], regardless: bool) -> Vec<Choice> {
        let choose = |lane: &Lane| {
            let work = &lane.work(cycle);
            let cone = cycle.graph.cone(work.roots());
            let mut read: Vec<Slot> =
                cycle.graph.ids().filter(|id| cone[id.index()]).filter_map(|id| cycle.read(id)).collect();
            read.sort_unstable();
            // Each change of a borrowed register costs a search for the next version.
            let may_borrow = |register: &History| {
                let is_read = matches!(register.slot, Slot::State(_)) && read.binary_search(&register.slot).is_ok();
                is_read && (regardless || !self.is_busy(register))
            };
            let registers = self.registers.iter().filter(|register| lane.owns(register.slot) || may_borrow(register));
            self.choose(cycle, Scope { work, registers: registers.collect(), lanes: lanes.len(), regardless })
        };
        lanes.par_iter().map(choose).collect()
    }
}

fn as_whole(choice: Choice) -> (Plan, Vec<State>) {
    if choice.key.0.is_empty() {
        return Default::default();
    }
    (Plan::Whole(choice.key), choice.states.into_iter().map(|values| State { lane: 0, values }).collect())
}

fn in_lanes(cycle: &Cycle, mut lanes: Vec<Lane>, choices: Vec<Choice>) -> (Plan, Vec<State>) {
    let mut ranked = Vec::new();
    for ((number, lane), choice) in (0..).zip(&mut lanes).zip(choices) {
        // No lane can run until all have their general versions.
        let seen = choice.states.into_iter().filter(|values| !values.is_empty());
        ranked.extend((0..).zip([Box::default()].into_iter().chain(seen).map(|values| State { lane: number, values })));
        lane.key = choice.key;
    }
    ranked.sort_by_key(|&(rank, _): &(u32, _)| rank);
    log_shared_writes(cycle, &mut lanes);
    (Plan::Lanes(lanes), ranked.into_iter().map(|(_, state)| state).collect())
}
