//! From a graph and its actions to a kernel.

mod cluster;
mod hazards;
mod order;
mod place;
mod split;

use crate::Optimizations;
use crate::action::{self, Action};
use crate::graph::Graph;
use crate::kernel::Kernel;
use crate::scratch::Scratch;

pub(crate) use place::cost;

/// `scratch` holds the words that are taken already.
pub(crate) fn schedule(
    graph: &Graph,
    actions: &[Action],
    mut scratch: Scratch,
    state_words: usize,
    optimizations: Optimizations,
) -> Kernel {
    let memories = action::memories(graph, [actions]);
    let placement = place::place(graph, actions, optimizations.conditional);
    let mut steps = order::order(graph, &placement, &memories);
    hazards::keep_old_values(&mut steps, &memories, graph.len() as u32, optimizations.in_place);
    let parts = split::split(steps, &mut scratch);
    Kernel { parts, state_words, scratch_words: scratch.words }
}
