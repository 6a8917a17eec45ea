//! Compares the results of several simulators, word by word.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use itertools::{EitherOrBoth, Itertools};
use serde::Deserialize;
use serde_json::value::RawValue;

#[derive(Deserialize)]
struct Outcome<'a> {
    cycles: u64,
    #[serde(borrow)]
    memories: BTreeMap<String, &'a RawValue>,
}

/// Takes each simulator's name and result, and fails where they first differ.
pub(super) fn compare(results: &[(String, String)]) -> Result<()> {
    let mut outcomes = Vec::new();
    for (name, text) in results {
        let outcome: Outcome<'_> =
            serde_json::from_str(text).with_context(|| format!("the result of {name} is not a `dat` file"))?;
        outcomes.push((name, outcome));
    }
    let ((first_name, first), others) = outcomes.split_first().context("there are no results to compare")?;
    for memory in outcomes.iter().flat_map(|(_, outcome)| outcome.memories.keys()).sorted().dedup() {
        let differences = others.iter().filter_map(|(name, other)| {
            let pairs = words(first, memory).zip_longest(words(other, memory));
            let mut pairs = pairs.map(|pair: EitherOrBoth<_>| pair.or("nothing", "nothing")).enumerate();
            pairs.find(|(_, (ours, theirs))| ours != theirs).map(|(index, pair)| (index, name, pair))
        });
        if let Some((index, name, (ours, theirs))) = differences.min_by_key(|&(index, ..)| index) {
            bail!(
                "the simulators differ at word {index} of the memory `{memory}`: {first_name} gives {ours}, and {name} gives {theirs}"
            );
        }
    }
    if let Some((name, other)) = others.iter().find(|(_, other)| other.cycles != first.cycles) {
        bail!("the memories agree, but {first_name} takes {} cycles, and {name} takes {}", first.cycles, other.cycles);
    }
    Ok(())
}

/// A memory's values in row-major order, as they are written, so that wide ones stay exact.
fn words<'a>(outcome: &Outcome<'a>, memory: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let text = outcome.memories.get(memory).map_or("", |&raw| raw.get());
    text.split(|c: char| "[],\"".contains(c) || c.is_whitespace()).filter(|word| !word.is_empty())
}
