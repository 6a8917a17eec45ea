//! Why an action runs: how its key differs from the one that it last had in this project.

use std::collections::BTreeMap;

use crate::digest::Digest;
use crate::engine::Engine;
use crate::plan::{Keyed, Plan, Recipe};
use crate::store::{Ledger, Topic};
use crate::{found, spelling};

/// An upgrade changes hundreds of a tool's files, and a few say enough.
const FILES_NAMED: usize = 3;

/// The day on which it was noted, a rule's commands as text, and the parts of its key.
type RuleNote = (u32, String, Vec<(String, Digest)>);

pub(super) fn note_rule(recipe: &Recipe, ledger: &Ledger) {
    let key = Topic::Rule.numbered(recipe.digest.short());
    if ledger.get::<u32>(key) != Some(ledger.today) {
        ledger.put(key, &(ledger.today, spelling::outline(recipe.rule), &recipe.parts));
    }
}

pub(crate) fn explain(action: &Keyed, plan: &Plan, engine: &Engine) -> Vec<String> {
    let Engine { options, ledger, files, .. } = engine;
    let recipe = plan.recipe(action.id);
    if options.force_rebuild || options.check_determinism {
        return vec!["every step was asked to run".into()];
    }
    if !recipe.is_cached() {
        return vec!["it is never cached".into()];
    }
    let Some((key, _, entry, before, _)) = super::last_record(action.id, plan, engine) else {
        return vec!["it has no earlier result".into()];
    };
    let now = plan.basis(action.id, &action.inputs, &options.project);
    let mut reasons = Vec::new();
    if let Some((_, commands, parts)) = ledger.get::<RuleNote>(Topic::Rule.numbered(before.rule)) {
        reasons = differences(&parts, &recipe.parts);
        if let (Some(reason), Some(edit)) = (
            reasons.iter_mut().find(|reason| reason.starts_with("the command")),
            edit(&commands, &spelling::outline(recipe.rule)),
        ) {
            reason.push_str(&edit);
        }
    }
    reasons.extend(differences(&before.files, &now.files));
    let changed = found::changed(&entry.found, &plan.graph[action.id], files);
    reasons.extend(changed.map(|(path, change)| format!("{} {change}", path.display())));
    // Under other tools, the trace's names mean other files.
    if let Some(trace) = &entry.trace
        && before.rule == now.rule
    {
        let changes = recipe.toolchain().changes(trace, engine);
        reasons.extend(changes.iter().take(FILES_NAMED).map(|(subject, change)| format!("{subject} {change}")));
        if changes.len() > FILES_NAMED {
            reasons.push(format!("{} more of its tools' files changed", changes.len() - FILES_NAMED));
        }
    }
    if reasons.is_empty() {
        let reason =
            if key == action.key { "its result is no longer in the cache" } else { "its files were rearranged" };
        reasons.push(reason.into());
    }
    reasons
}

fn differences<T: PartialEq>(before: &[(String, T)], now: &[(String, T)]) -> Vec<String> {
    let mut both: BTreeMap<&str, [Vec<&T>; 2]> = BTreeMap::new();
    for (side, parts) in [before, now].into_iter().enumerate() {
        for (name, hash) in parts {
            both.entry(name).or_default()[side].push(hash);
        }
    }
    let describe = |(name, [before, now]): (&str, [Vec<&T>; 2])| match (before.len(), now.len()) {
        (0, _) => Some(format!("{name} is new")),
        (_, 0) => Some(format!("{name} is no longer used")),
        _ => (before != now).then(|| format!("{name} changed")),
    };
    both.into_iter().filter_map(describe).collect()
}

/// The words in which two commands differ, with the two before them.
fn edit(before: &str, now: &str) -> Option<String> {
    let (before, now): (Vec<_>, Vec<_>) = (before.split_whitespace().collect(), now.split_whitespace().collect());
    let head = before.iter().zip(&now).take_while(|(a, b)| a == b).count();
    let tail = before[head..].iter().rev().zip(now[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let middle = |words: &[&str]| {
        let words = &words[head.saturating_sub(2)..words.len() - tail];
        words[..words.len().min(12)].join(" ") + if words.len() > 12 { " …" } else { "" }
    };
    (before != now).then(|| format!(" from `{}` to `{}`", middle(&before), middle(&now)))
}
