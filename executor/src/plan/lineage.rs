//! What makes an action "the same one" from build to build, whatever has been edited.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Plan;
use crate::{ActionId, Artifact, Goal};

#[derive(Clone, Copy, Default)]
pub(crate) struct Lineage {
    /// Its op, and the name of the source that its first input comes from.
    pub family: u64,
    /// Its family, the destination of the first goal that needs it, and its rank among those that share both. So two
    /// targets on one source each have a past of their own.
    pub role: u64,
    /// Its rule and the names of its inputs, all the way back. A step that two targets share has one identity,
    /// whichever of them is built.
    pub identity: u64,
}

/// By action.
pub(super) fn trace(plan: &Plan, goals: &[Goal]) -> Vec<Lineage> {
    let destinations = destinations(plan, goals);
    let rules: Vec<_> = plan.recipes.iter().map(|recipe| FxBuildHasher.hash_one(recipe.rule)).collect();
    let mut lineages = vec![Lineage::default(); plan.graph.len()];
    let mut ranks: FxHashMap<u64, u32> = FxHashMap::with_capacity_and_hasher(plan.needed.len(), FxBuildHasher);
    for &id in &plan.needed {
        let action = &plan.graph[id];
        let mix = |hash: u64, input: &Artifact, of_maker: fn(&Lineage) -> u64| match input {
            Artifact::Source(path) => FxBuildHasher.hash_one((hash, path.as_os_str())),
            Artifact::Output(maker, _) => FxBuildHasher.hash_one((hash, of_maker(&lineages[maker.index()]))),
            Artifact::Literal { name, .. } => FxBuildHasher.hash_one((hash, name)),
        };
        let op = FxBuildHasher.hash_one(&action.rule.op);
        let family = action.inputs.first().map_or(op, |input| mix(op, input, |maker| maker.family));
        let rule = rules[plan.steps[id.index()].recipe as usize];
        let identity = action.inputs.iter().fold(rule, |hash, input| mix(hash, input, |maker| maker.identity));
        let group = FxBuildHasher.hash_one((family, destinations[id.index()]));
        let rank = ranks.entry(group).or_default();
        lineages[id.index()] = Lineage { family, role: FxBuildHasher.hash_one((group, *rank)), identity };
        *rank += 1;
    }
    lineages
}

/// By action, a hash of where the first goal that needs it goes.
fn destinations(plan: &Plan, goals: &[Goal]) -> Vec<u64> {
    let mut first_goals = vec![usize::MAX; plan.graph.len()];
    for (index, goal) in goals.iter().enumerate().rev() {
        if let Some(maker) = goal.artifact.maker() {
            first_goals[maker.index()] = index;
        }
    }
    for &id in plan.needed.iter().rev() {
        for maker in plan.graph[id].inputs.iter().filter_map(Artifact::maker).map(ActionId::index) {
            first_goals[maker] = first_goals[maker].min(first_goals[id.index()]);
        }
    }
    let destination = |index: usize| Some(goals.get(index)?.destination.as_ref()?.as_os_str());
    first_goals.into_iter().map(|index| FxBuildHasher.hash_one(destination(index))).collect()
}
