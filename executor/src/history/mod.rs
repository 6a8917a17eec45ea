//! Each action's last result in this project, as the ledger has it, and whether a result still holds.

mod why;

pub(crate) use why::explain;

use crate::digest::Digest;
use crate::engine::Engine;
use crate::look::Found;
use crate::plan::{Basis, Keyed, Plan};
use crate::store::{Entry, Topic};
use crate::{ActionId, found};

/// What the ledger holds for an action: its key, the day on which the store last confirmed the result, the result,
/// what the key was made from, and its [identity](crate::plan::Lineage).
type Record = (Digest, u32, Entry, Basis, u64);

fn record_key(role: u64) -> u128 {
    Topic::Action.numbered(role.into())
}

/// Under this stands the role in which a family last had a result.
fn family_key(family: u64) -> u128 {
    Topic::Action.numbered(1 << 64 | u128::from(family))
}

/// Whether all that a result was found to depend on is as it was.
pub(crate) fn holds(id: ActionId, entry: &Entry, plan: &Plan, engine: &Engine) -> bool {
    found::changed(&entry.found, &plan.graph[id], &engine.files).next().is_none()
        && trace_holds(id, entry, plan, engine)
}

pub(crate) fn trace_holds(id: ActionId, entry: &Entry, plan: &Plan, engine: &Engine) -> bool {
    let recipe = plan.recipe(id);
    entry.trace.as_ref().is_none_or(|trace| recipe.starts_programs && recipe.toolchain().holds(trace, engine))
}

/// The ledger's result for this key, if it is of today. Going to the store once a day keeps what is in use from being
/// cleaned away.
pub(crate) fn recorded(id: ActionId, key: Digest, plan: &Plan, engine: &Engine) -> Option<Entry> {
    let (known, day, entry) = engine.ledger.get::<(Digest, u32, Entry)>(record_key(plan.lineage(id).role))?;
    (known == key && day == engine.ledger.today).then_some(entry)
}

/// What the action depended on when it last had a result.
pub(crate) fn last_found(id: ActionId, plan: &Plan, engine: &Engine) -> Found {
    last_record(id, plan, engine).map(|(_, _, entry, ..)| entry.found).unwrap_or_default()
}

/// The record of the very same step, even if it was built for another target, or else of the one that had its role.
fn last_record(id: ActionId, plan: &Plan, engine: &Engine) -> Option<Record> {
    let lineage = plan.lineage(id);
    let in_role = |role| engine.ledger.get::<Record>(record_key(role));
    let latest = engine.ledger.get(family_key(lineage.family)).and_then(in_role);
    latest.filter(|(.., identity)| *identity == lineage.identity).or_else(|| in_role(lineage.role))
}

/// Notes a result that is in the store.
pub(crate) fn record(action: &Keyed, entry: &Entry, plan: &Plan, engine: &Engine) {
    let Engine { ledger, options, .. } = engine;
    let lineage = plan.lineage(action.id);
    let basis = plan.basis(action.id, &action.inputs, &options.project);
    why::note_rule(plan.recipe(action.id), ledger);
    ledger.put(record_key(lineage.role), &(action.key, ledger.today, entry, basis, lineage.identity));
    ledger.put(family_key(lineage.family), &lineage.role);
}
