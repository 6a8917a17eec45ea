//! From a graph and its actions to a kernel.

mod cluster;
mod hazards;
mod hoist;
mod order;
mod place;
mod slices;
mod split;

use crate::Optimizations;
use crate::action::{self, Action};
use crate::graph::{Graph, NodeId};
use crate::kernel::{Kernel, Step};
use crate::scratch::Scratch;

pub(crate) use place::{MIN_SKIPPED, cost};
pub(crate) use split::split;

/// `scratch` holds the words that are taken already.
pub(crate) fn schedule(
    graph: &Graph,
    actions: &[Action],
    mut scratch: Scratch,
    state_words: usize,
    optimizations: Optimizations,
) -> Kernel {
    let parts = split(steps(graph, actions, optimizations, &|_, _| false).0, &mut scratch);
    Kernel { parts, state_words, scratch_words: scratch.words }
}

/// The steps in one piece, and how many temporaries they take. `is_cold` takes a selector and an arm.
pub(crate) fn steps(
    graph: &Graph,
    actions: &[Action],
    optimizations: Optimizations,
    is_cold: &dyn Fn(NodeId, usize) -> bool,
) -> (Vec<Step>, u32) {
    let memories = action::memories(graph, [actions]);
    let placement = place::place(graph, actions, optimizations.conditional);
    let mut steps = order::order(graph, &placement, &memories, is_cold);
    let mut temps = graph.len() as u32;
    slices::take_where_used(&mut steps, &mut temps);
    let temps = hazards::keep_old_values(&mut steps, &memories, temps, optimizations.in_place);
    hoist::hoist_stores(&mut steps, &memories);
    (steps, temps)
}
