//! Compares the results of two simulators, word by word.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::value::RawValue;

#[derive(Deserialize)]
struct Outcome<'a> {
    cycles: u64,
    #[serde(borrow)]
    memories: BTreeMap<String, &'a RawValue>,
}

/// Takes each simulator's name and result, and fails where they first differ.
pub(super) fn compare(results: [(&str, &str); 2]) -> Result<()> {
    let [first, second] = results.map(|(name, text)| {
        serde_json::from_str::<Outcome<'_>>(text)
            .with_context(|| format!("the result of {name} has no `cycles` and `memories`"))
    });
    let ((first, second), [(a, _), (b, _)]) = ((first?, second?), results);
    for memory in first.memories.keys().merge(second.memories.keys()).dedup() {
        let pairs = words(&first, memory).zip_longest(words(&second, memory));
        let mut pairs = pairs.map(|pair| pair.or("nothing", "nothing")).enumerate();
        if let Some((index, (ours, theirs))) = pairs.find(|(_, (ours, theirs))| ours != theirs) {
            bail!(
                "the simulators differ at word {index} of the memory `{memory}`: {a} gives {ours}, and {b} gives {theirs}"
            );
        }
    }
    if first.cycles != second.cycles {
        bail!("the memories agree, but {a} takes {} cycles, and {b} takes {}", first.cycles, second.cycles);
    }
    Ok(())
}

/// A memory's values in row-major order, as they are written, so that wide ones stay exact.
fn words<'a>(outcome: &Outcome<'a>, memory: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let text = outcome.memories.get(memory).map_or("", |&raw| raw.get());
    text.split(|c: char| "[],\"".contains(c) || c.is_whitespace()).filter(|word| !word.is_empty())
}
